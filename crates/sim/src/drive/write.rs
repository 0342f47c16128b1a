//! Writes and flushes: compression, the write buffer, and the collection that writes must pay for.

use std::mem;
use std::ops::Range;

use super::{Ssd, Time, later, touched};
use crate::layout::{GRAIN, UNIT, UNIT_GRAINS};
use crate::profile::{PowerLoss, Profile};

/// Pages on their way to the flash. A write completes once it has a place here.
pub(super) struct Buffer {
    /// When each place is free again, used in turn.
    places: Vec<Time>,
    head: usize,
    /// When the page at the head got its place.
    admitted: Time,
    /// The grains in that page so far.
    filled: u32,
    page_grains: u32,
    /// When every page that has left is in the flash.
    durable: Time,
    /// A unit that the last write left incomplete. More of it merges here, at no cost to the flash.
    pub partial: Option<u32>,
}

impl Buffer {
    /// Two pages a die keep the dies busy; a small drive gets no more, or it would pass for a cache.
    pub fn new(profile: &Profile) -> Self {
        let pages = profile.buffer.0.min(profile.capacity.0 / 1024) / profile.wide_page();
        Self {
            places: vec![0.0; pages.max(2 * u64::from(profile.dies)) as usize],
            head: 0,
            admitted: 0.0,
            filled: 0,
            page_grains: (profile.wide_page() / GRAIN) as u32,
            durable: 0.0,
            partial: None,
        }
    }
}

/// Collection that the map has done and the dies have still to spend time on.
#[derive(Default)]
pub(super) struct Debt {
    effort: Time,
    /// What each grain that the host writes pays off.
    per_grain: Time,
}

impl Ssd {
    #[inline]
    pub(super) fn write(&mut self, now: Time, bytes: Range<u64>, compressible_percent: u8) -> Time {
        let length = bytes.end - bytes.start;
        self.host_written += length;
        self.read_ahead = None;
        let mut units = touched(&bytes);
        let grains = self.stored_grains(compressible_percent);
        let packing = self.profile.compress_rate.map_or(0.0, |rate| {
            length as f64 * f64::from(grains) / f64::from(UNIT_GRAINS) * rate.nanos_per_byte()
        });
        let begun = self.controller_free;
        let accepted = self.command(self.writes.command + packing);
        let link = self.transfer(now, self.writes, length);
        let mut ready = self.load_map(begun, &units);
        if (bytes.start | bytes.end).is_multiple_of(UNIT) {
            self.buffer.partial = None;
        } else {
            ready = self.merge(ready, &bytes, &mut units);
        }

        // Pages leave for the flash while the rest of the request is still arriving.
        let per_grain = (link.end - link.start) / f64::from((units.end - units.start).max(1) * grains);
        let mut arrived = link.start;
        while !units.is_empty() {
            if self.map.room() == 0 {
                self.open_block(now);
            }
            let count = self.map.write(units.clone(), grains);
            units.start += count;
            let mut left = count * grains;
            self.flash_written += u64::from(left) * GRAIN;
            while left > 0 {
                let buffer = &mut self.buffer;
                let taken = left.min(buffer.page_grains - buffer.filled);
                left -= taken;
                buffer.filled += taken;
                buffer.admitted = later(buffer.admitted, buffer.places[buffer.head]);
                arrived += f64::from(taken) * per_grain;
                if buffer.filled == buffer.page_grains {
                    self.program(later(arrived, ready));
                }
            }
        }
        let mut done = later(later(accepted, link.end), later(ready, self.buffer.admitted));
        if !self.write_cache {
            done = self.drain(done);
        }
        done + self.writes.latency * self.flash.slowdown
    }

    pub(super) fn flush(&mut self) -> Time {
        let accepted = self.command(self.writes.command);
        self.drain(accepted) + self.writes.latency * self.flash.slowdown
    }

    /// Returns when the drive says that all that was written is safe from a loss of power.
    fn drain(&mut self, at: Time) -> Time {
        if matches!(self.profile.on_power_loss(), PowerLoss::Protected | PowerLoss::Lying) {
            return at;
        }
        self.buffer.partial = None;
        if self.buffer.filled > 0 {
            self.program(at);
        }
        later(at, self.buffer.durable)
    }

    #[inline]
    fn stored_grains(&self, compressible_percent: u8) -> u32 {
        if !self.layout.compresses {
            return UNIT_GRAINS;
        }
        let kept = UNIT_GRAINS * (100 - u32::from(compressible_percent.min(100))) / 100;
        kept.max(UNIT_GRAINS.div_ceil(self.profile.compression))
    }

    /// Reads the old contents of the units that a write covers only in part, and returns when it has them.
    fn merge(&mut self, at: Time, bytes: &Range<u64>, units: &mut Range<u32>) -> Time {
        let head = (!bytes.start.is_multiple_of(UNIT)).then_some(units.start);
        let tail = (!bytes.end.is_multiple_of(UNIT)).then_some(units.end - 1);
        if mem::replace(&mut self.buffer.partial, tail) == Some(units.start) {
            units.start += 1;
        }
        let mut done = at;
        for unit in [head, tail.filter(|_| tail != head)].into_iter().flatten() {
            let run = self.map.locate(unit..unit + 1);
            if let Some(page) = run.page.filter(|_| units.contains(&unit)) {
                done = later(done, self.flash.read(at, page, run.grains));
            }
        }
        done
    }

    /// The collection that frees a block is paid off while the host fills it or, on a drive that
    /// stalls, saved up and done all at once.
    fn open_block(&mut self, now: Time) {
        let work = self.map.open_block();
        self.debt.effort += self.account(work) / self.gc_noise.speed(now);
        let stall = self.profile.gc_stall.0 as f64;
        if stall == 0.0 {
            self.debt.per_grain = self.debt.effort / f64::from(self.map.room());
        } else if self.flash.spread(self.debt.effort) >= stall {
            let end = self.flash.occupy(now, mem::take(&mut self.debt.effort));
            self.busy_until = later(self.busy_until, end);
        }
    }

    /// Sends the page at the head of the buffer to the flash.
    #[inline]
    fn program(&mut self, at: Time) {
        let buffer = &mut self.buffer;
        let grains = mem::take(&mut buffer.filled);
        let collection = (self.debt.per_grain * f64::from(grains)).min(self.debt.effort);
        self.debt.effort -= collection;
        let end = self.flash.program(later(at, buffer.admitted), grains, self.map.is_caching(), collection);
        buffer.places[buffer.head] = end;
        buffer.head = if buffer.head + 1 == buffer.places.len() { 0 } else { buffer.head + 1 };
        buffer.durable = later(buffer.durable, end);
        self.busy_until = later(self.busy_until, end);
    }
}
