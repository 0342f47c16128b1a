//! Dies and channels, each a timeline that says when it is next free.

use super::{Time, later};
use crate::layout::{GRAIN, Layout};
use crate::map::Work;
use crate::profile::Profile;

#[derive(Clone, Copy, Default)]
struct Die {
    /// When all the work given so far is done.
    free: Time,
    /// When the reads are done, which go ahead of waiting programs.
    reads_done: Time,
    /// The page in its register, which can be read again without sensing.
    held: Option<u32>,
    channel: usize,
}

/// Programs are booked far ahead of reads, so a channel limits the rate of each separately.
#[derive(Clone, Copy, Default)]
struct Channel {
    reads_done: Time,
    programs_done: Time,
}

pub(super) struct Flash {
    dies: Vec<Die>,
    channels: Vec<Channel>,
    next_die: usize,
    sense: Time,
    program: Time,
    cache_program: Time,
    erase: Time,
    suspend: Time,
    per_grain: Time,
    page_grains: f64,
    /// Multiplies every duration: noise and throttling.
    pub slowdown: f64,
    /// The time that dies have worked since this was last taken, at full speed. It costs energy.
    pub effort: Time,
}

impl Flash {
    pub fn new(profile: &Profile, layout: &Layout) -> Self {
        let (program, cache_program) = profile.program_times();
        let channels = profile.channels as usize;
        Self {
            dies: (0..profile.dies as usize)
                .map(|die| Die { channel: die % channels, ..Die::default() })
                .collect(),
            channels: vec![Channel::default(); channels],
            next_die: 0,
            sense: profile.read.0 as f64,
            program: program.0 as f64,
            cache_program: cache_program.0 as f64,
            erase: profile.erase.0 as f64 * layout.block_scale,
            suspend: profile.suspend.0 as f64,
            per_grain: profile.channel_rate.nanos_per_byte() * GRAIN as f64,
            page_grains: (profile.wide_page() / GRAIN) as f64,
            slowdown: 1.0,
            effort: 0.0,
        }
    }

    /// Returns when the data has reached the controller.
    #[inline]
    pub fn read(&mut self, at: Time, page: u32, grains: u32) -> Time {
        let index = page % self.dies.len() as u32;
        let die = &mut self.dies[index as usize];
        let transfer = f64::from(grains) * self.per_grain;
        let effort = transfer + if die.held.replace(page) == Some(page) { 0.0 } else { self.sense };
        self.effort += effort;
        let start = if die.reads_done >= at || die.free <= at {
            later(die.reads_done, at)
        } else {
            // Only the program in progress is waited for.
            at + ((die.free - at) % (self.program * self.slowdown)).min(self.suspend)
        };
        die.reads_done = start + effort * self.slowdown;
        die.free = later(die.free, start) + effort * self.slowdown;
        let channel = &mut self.channels[die.channel].reads_done;
        *channel = later(*channel, at) + transfer * self.slowdown;
        later(die.reads_done, *channel)
    }

    /// Programs a page on the next die in turn, after that die has done `collection`. Returns when it ends.
    #[inline]
    pub fn program(&mut self, at: Time, grains: u32, to_cache: bool, collection: Time) -> Time {
        let index = self.next_die;
        self.next_die = if index + 1 == self.dies.len() { 0 } else { index + 1 };
        let die = &mut self.dies[index];
        let transfer = f64::from(grains) * self.per_grain;
        let program = if to_cache { self.cache_program } else { self.program };
        self.effort += collection + transfer + program;
        let channel = &mut self.channels[die.channel].programs_done;
        *channel = later(*channel, at) + transfer * self.slowdown;
        let loaded = later(later(die.free, at) + (collection + transfer) * self.slowdown, *channel);
        die.free = loaded + program * self.slowdown;
        die.held = None;
        die.free
    }

    /// Shares `effort` among all dies, and returns when the last is done.
    pub fn occupy(&mut self, at: Time, effort: Time) -> Time {
        self.effort += effort;
        let each = self.spread(effort) * self.slowdown;
        self.dies.iter_mut().fold(at, |end, die| {
            die.free = later(die.free, at) + each;
            later(end, die.free)
        })
    }

    /// How long `effort` takes on all dies together.
    pub fn spread(&self, effort: Time) -> Time {
        effort / self.dies.len() as f64
    }

    /// The time that one die would need for `work`, or be kept waiting by the channels.
    pub fn effort_of(&self, work: Work) -> Time {
        let grains = work.grains_moved as f64;
        let transfers = 2.0 * grains * self.per_grain;
        let on_dies = work.pages_read as f64 * self.sense
            + grains / self.page_grains * self.program
            + work.erases as f64 * self.erase;
        later(on_dies + transfers, transfers * self.dies.len() as f64 / self.channels.len() as f64)
    }
}
