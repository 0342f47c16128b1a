//! Makes a profile's requests: runs of one kind and size, issued in bursts of one depth, with pauses between.
//!
//! Kinds and sizes are drawn without replacement, so their counts are exact. Each run and burst leans
//! towards whatever the sequential share, the mean depth and the duration still lack.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ssdlab_model::error::{Message, Result};
use ssdlab_model::units::Nanos;

use super::profile::{MAX_DEPTH, Profile};
use crate::concurrency::Occupancy;
use crate::{BATCH, Description, Outstanding, Record, Trace};

/// The imagined drive, a SATA SSD: the time of a request alone, and of each of its bytes.
const ACCESS_NS: f64 = 90_000.0;
const NS_PER_BYTE: f64 = 2.0;
/// Between two requests of one burst, and the least between two bursts.
const THINK: Nanos = Nanos::micros(2);
const PAUSE: Nanos = Nanos::micros(20);
const MEAN_RUN: f64 = 12.0;
const MEAN_BURST: f64 = 60.0;
const PAGE: u64 = 4096;
/// The span is cut into this many regions, of which a fifth are hot.
const REGIONS: u64 = 1021;

#[derive(Default)]
struct Run {
    class: usize,
    left: u64,
    sequential: bool,
    /// Where its scattered requests fall.
    region: u64,
}

struct Generator {
    /// Its mix holds what is still to come.
    profile: Profile,
    seed: u64,
    random: Xoshiro256PlusPlus,
    total: u64,
    left: u64,
    sequential_left: u64,
    run: Run,
    previous_end: Option<u64>,
    burst_left: u64,
    burst_depth: usize,
    burst_ends: BinaryHeap<Reverse<Nanos>>,
    now: Nanos,
    outstanding: Outstanding,
    occupancy: Occupancy,
    at_depth_one: u64,
}

impl Profile {
    pub fn synthesise(&self, seed: u64) -> impl Trace + use<> {
        Generator::new(self.clone(), seed)
    }
}

impl Generator {
    fn new(profile: Profile, seed: u64) -> Self {
        let total = profile.mix.requests();
        Self {
            seed,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            total,
            left: total,
            sequential_left: (profile.sequential * total as f64).round() as u64,
            run: Run::default(),
            previous_end: None,
            burst_left: 0,
            burst_depth: 1,
            burst_ends: BinaryHeap::new(),
            now: Nanos::ZERO,
            outstanding: Outstanding::up_to(MAX_DEPTH),
            occupancy: Occupancy::default(),
            at_depth_one: 0,
            profile,
        }
    }

    fn exponential(&mut self, mean: f64) -> f64 {
        -mean * (1.0 - self.random.random::<f64>()).ln()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.random::<f64>() < probability
    }

    fn sequential_need(&self) -> f64 {
        self.sequential_left as f64 / self.left as f64
    }

    fn start_run(&mut self) {
        let mut ticket = self.random.random_range(0..self.left);
        let classes = &self.profile.mix.0;
        let drawn =
            |class: &super::mix::Class| ticket.checked_sub(class.count).map(|rest| ticket = rest).is_none();
        let class = classes.iter().position(drawn).unwrap_or_default();
        // Large requests are the likelier to be sequential.
        let reluctance = (32_768.0 / classes[class].size as f64).sqrt().clamp(0.25, 3.0);
        let hot = self.chance(self.profile.locality);
        let rank = self.random.random_range(if hot { 0..REGIONS / 5 } else { REGIONS / 5..REGIONS });
        self.run = Run {
            class,
            left: 1 + self.exponential(MEAN_RUN) as u64,
            sequential: self.chance(self.sequential_need().powf(reluctance)),
            // Scatters the hot regions over the span.
            region: rank * 389 % REGIONS,
        };
    }

    fn offset(&mut self, size: u64, starts_run: bool) -> u64 {
        let (span, need) = (self.profile.span.0, self.sequential_need());
        let continues =
            need >= 1.0 || need > 0.0 && self.run.sequential && (!starts_run || self.chance(need.powi(4)));
        let offset = match self.previous_end {
            Some(end) if continues && end + size <= span => end,
            _ => {
                let region = (span - size) / REGIONS;
                (self.run.region * region + self.random.random_range(0..=region)) / PAGE * PAGE
            }
        };
        self.sequential_left =
            self.sequential_left.saturating_sub(u64::from(self.previous_end == Some(offset)));
        self.previous_end = Some(offset + size);
        offset
    }

    fn start_burst(&mut self) {
        let (target, done) = (self.profile.queue_depth, (self.total - self.left) as f64);
        let too_shallow = self.occupancy.mean_depth().is_some_and(|depth| depth < target);
        let single = match self.profile.at_depth_one {
            Some(share) => self.at_depth_one as f64 <= share * done,
            None => !too_shallow && self.chance(0.5 / target.sqrt()),
        };
        let (least, most) = match too_shallow {
            _ if single || target == 1.0 => (1.0, 1.0),
            true => (target + 1.0, (5.0 * target).min(MAX_DEPTH.into())),
            false => (if self.profile.at_depth_one.is_some() { 2.0 } else { 1.0 }, target),
        };
        self.burst_depth = self.random.random_range(least as usize..=f64::max(least, most) as usize);
        // Bursts shorten towards the end, so that the last cannot upset the means.
        let length = (self.exponential(MEAN_BURST) as u64).min(self.left / 20);
        self.burst_left = (2 * self.burst_depth as u64 + length).min(self.left);
        self.burst_ends.clear();
        if done > 0.0 {
            let busy_to_come = self.occupancy.busy.0 as f64 / done * self.left as f64;
            let idle = ((self.profile.duration - self.occupancy.until).0 as f64 - busy_to_come).max(0.0);
            let mean = idle * self.burst_left as f64 / self.left as f64;
            // Most pauses are short, and one in ten is long.
            let weight = if self.chance(0.1) { 9.1 } else { 0.1 };
            let pause =
                if self.burst_left == self.left { idle } else { self.exponential(mean * weight).min(idle) };
            self.now = self.occupancy.until + PAUSE + Nanos(pause as u64);
        }
    }

    fn next(&mut self) -> Record {
        let starts_run = self.run.left == 0 || self.profile.mix.0[self.run.class].count == 0;
        if starts_run {
            self.start_run();
        }
        let class = self.profile.mix.0[self.run.class];
        let offset = self.offset(class.size, starts_run);
        if self.burst_left == 0 {
            self.start_burst();
        } else {
            let freed = (self.burst_ends.len() >= self.burst_depth).then(|| self.burst_ends.pop()).flatten();
            self.now = self.now.max(freed.unwrap_or_default().0) + THINK;
        }
        let crowding = (self.burst_depth as f64).powf(0.8) * self.random.random_range(0.8..1.2);
        let service = Nanos(((ACCESS_NS + NS_PER_BYTE * class.size as f64) * crowding) as u64);
        self.burst_ends.push(Reverse(self.now + service));
        self.at_depth_one += u64::from(self.outstanding.issue(self.now, service) == 1);
        self.occupancy.add(self.now, service);
        self.profile.mix.0[self.run.class].count -= 1;
        self.run.left -= 1;
        self.burst_left -= 1;
        self.left -= 1;
        let (at, op, length) = (self.now, class.op, class.size);
        Record { at, op, durable: false, device: 0, offset, length, service: Some(service) }
    }
}

impl Trace for Generator {
    fn read(&mut self, batch: &mut Vec<Record>) -> Result<()> {
        batch.clear();
        batch.extend((0..self.left.min(BATCH as u64)).map(|_| self.next()));
        Ok(())
    }

    fn description(&self) -> Description {
        let Profile { name, queue_depth, duration, .. } = &self.profile;
        let source = Message::from("Synthesised from the profile ").and(Message::private(name));
        let mut notes = vec![source.and(format!(" with seed {}, not recorded.", self.seed))];
        if let Some(depth) =
            self.occupancy.mean_depth().filter(|depth| (depth / queue_depth - 1.0).abs() > 0.05)
        {
            notes.push(
                format!("The mean queue depth came to {depth:.2}, not the profile's {queue_depth}.").into(),
            );
        }
        if self.now.as_secs() > 1.05 * duration.as_secs() {
            notes.push(
                format!(
                    "The requests take {} on the imagined drive, not the profile's {duration}.",
                    self.now
                )
                .into(),
            );
        }
        Description { name: name.clone(), format: "profile", synthesised: true, length: self.now, notes }
    }
}
