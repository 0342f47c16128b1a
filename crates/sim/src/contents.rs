//! The data of a simulated drive, with the volatile cache that a power cut empties.
//!
//! Only a test that reads its data back makes the drive keep any.

use std::collections::{HashMap, VecDeque};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ssdlab_model::result::Losses;
use ssdlab_model::units::Nanos;

use super::profile::{PowerLoss, Profile};

const SECTOR: usize = super::queue::SECTOR as usize;
const LEAST_CACHE: u64 = 256 << 10;
/// The cache empties onto several dies, so any of its oldest so many writes may be the next to reach the flash.
const REORDERED: usize = 8;
/// A tearing drive spoils so many of the writes that reached the flash last.
const TORN: usize = 2;

struct Write {
    offset: usize,
    data: Vec<u8>,
    /// From 1, in the order of completion.
    number: u64,
}

/// What a write replaced in the flash.
struct Replaced {
    offset: usize,
    data: Vec<u8>,
    numbers: Vec<u64>,
}

pub(super) struct Contents {
    behaviour: PowerLoss,
    random: Xoshiro256PlusPlus,
    flash: Vec<u8>,
    /// Of the write that each sector of the flash holds.
    numbers: Vec<u64>,
    cache: VecDeque<Write>,
    cache_size: usize,
    cached: usize,
    replaced: VecDeque<Replaced>,
    writes: u64,
    /// The offset, the length and the number of each write since the last flush.
    unflushed: Vec<(usize, usize, u64)>,
    /// By offset, the length and the number of the last write that the drive has called safe.
    promised: HashMap<usize, (usize, u64)>,
    loses_power_at: Nanos,
}

impl Contents {
    pub fn new(profile: &Profile, seed: u64) -> Self {
        Self {
            behaviour: profile.on_power_loss(),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            flash: Vec::new(),
            numbers: Vec::new(),
            cache: VecDeque::new(),
            cache_size: profile.buffer.0.min(profile.capacity.0 / 1024).max(LEAST_CACHE) as usize,
            cached: 0,
            replaced: VecDeque::new(),
            writes: 0,
            unflushed: Vec::new(),
            promised: HashMap::new(),
            loses_power_at: Nanos::NEVER,
        }
    }

    pub fn write(&mut self, offset: usize, data: &[u8], is_durable: bool) {
        self.writes += 1;
        let write = Write { offset, data: data.to_vec(), number: self.writes };
        if is_durable {
            self.promised.insert(offset, (data.len(), write.number));
        } else {
            self.unflushed.push((offset, data.len(), write.number));
        }
        if is_durable && self.behaviour != PowerLoss::Lying {
            return self.program(write);
        }
        self.cached += data.len();
        self.cache.push_back(write);
        while self.cached > self.cache_size {
            let index = self.random.random_range(0..self.cache.len().min(REORDERED));
            let write = self.cache.remove(index).expect("the index is within the cache");
            self.cached -= write.data.len();
            self.program(write);
        }
    }

    pub fn flush(&mut self) {
        self.promised
            .extend(self.unflushed.drain(..).map(|(offset, length, number)| (offset, (length, number))));
        if self.behaviour != PowerLoss::Lying {
            self.take_cache().into_iter().for_each(|write| self.program(write));
        }
    }

    pub fn read(&mut self, offset: usize, data: &mut [u8]) {
        self.reach(offset + data.len());
        data.copy_from_slice(&self.flash[offset..offset + data.len()]);
        for write in &self.cache {
            let shared = write.offset.max(offset)..(write.offset + write.data.len()).min(offset + data.len());
            for at in shared.step_by(SECTOR).filter(|at| self.numbers.get(at / SECTOR) < Some(&write.number))
            {
                data[at - offset..][..SECTOR].copy_from_slice(&write.data[at - write.offset..][..SECTOR]);
            }
        }
    }

    pub fn lose_power_at(&mut self, at: Nanos) {
        self.loses_power_at = at;
    }

    pub fn has_power(&self, now: Nanos) -> bool {
        now < self.loses_power_at
    }

    /// Returns how many of its promises the drive has broken.
    pub fn restore_power(&mut self, now: Nanos) -> Losses {
        if !self.has_power(now) {
            self.die();
        }
        self.loses_power_at = Nanos::NEVER;
        let mut losses = Losses::default();
        for (offset, (length, number)) in std::mem::take(&mut self.promised) {
            self.reach(offset + length);
            let sectors = &self.numbers[offset / SECTOR..(offset + length) / SECTOR];
            let kept = sectors.iter().filter(|held| **held >= number).count();
            losses.lost += u64::from(kept < sectors.len());
            losses.torn += u64::from((1..sectors.len()).contains(&kept));
        }
        losses
    }

    fn die(&mut self) {
        self.unflushed.clear();
        let cached = self.take_cache();
        match self.behaviour {
            PowerLoss::Protected => cached.into_iter().for_each(|write| self.program(write)),
            PowerLoss::Lying => {}
            // Any part of what it has not promised may arrive.
            PowerLoss::Honest => {
                for mut write in cached {
                    write.data.truncate(self.random.random_range(0..=write.data.len() / SECTOR) * SECTOR);
                    self.program(write);
                }
            }
            // The shorn writes of Zheng and others (FAST 2013): the end of a block still holds what was there before.
            PowerLoss::Tearing => {
                while let Some(Replaced { offset, data, numbers }) = self.replaced.pop_back() {
                    let kept = numbers.len() / 2;
                    self.flash[offset + kept * SECTOR..offset + data.len()]
                        .copy_from_slice(&data[kept * SECTOR..]);
                    self.numbers[offset / SECTOR..][kept..numbers.len()].copy_from_slice(&numbers[kept..]);
                }
            }
        }
    }

    fn take_cache(&mut self) -> VecDeque<Write> {
        self.cached = 0;
        std::mem::take(&mut self.cache)
    }

    fn program(&mut self, Write { offset, data, number }: Write) {
        let end = offset + data.len();
        self.reach(end);
        if self.behaviour == PowerLoss::Tearing {
            let numbers = self.numbers[offset / SECTOR..end / SECTOR].to_vec();
            self.replaced.push_back(Replaced { offset, data: self.flash[offset..end].to_vec(), numbers });
            self.replaced.drain(..self.replaced.len().saturating_sub(TORN));
        }
        for (at, sector) in (offset..).step_by(SECTOR).zip(data.chunks(SECTOR)) {
            if self.numbers[at / SECTOR] < number {
                self.numbers[at / SECTOR] = number;
                self.flash[at..at + SECTOR].copy_from_slice(sector);
            }
        }
    }

    fn reach(&mut self, end: usize) {
        if self.flash.len() < end {
            self.flash.resize(end, 0);
            self.numbers.resize(end / SECTOR, 0);
        }
    }
}
