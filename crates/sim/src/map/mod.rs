//! The flash translation layer: page mapping, greedy collection and the SLC cache. It knows no time.

mod deferred;
mod tables;
#[cfg(test)]
mod tests;
mod victims;

use std::collections::VecDeque;
use std::ops::{AddAssign, Range};

use self::tables::Tables;
use super::layout::{GRAIN, Layout, UNIT_GRAINS};
use super::profile::Profile;

/// What collection asked of the flash.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Work {
    pub pages_read: u64,
    pub grains_moved: u64,
    pub erases: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.pages_read += other.pages_read;
        self.grains_moved += other.grains_moved;
        self.erases += other.erases;
    }
}

/// Units at the start of a range that lie side by side in one page, or that all hold nothing.
pub(super) struct Run {
    pub units: u32,
    pub grains: u32,
    /// Pages written one after another have consecutive numbers.
    pub page: Option<u32>,
}

/// A block that is being filled. The host and collection each have one, which keeps old data from new.
#[derive(Debug, Clone, Copy, Default)]
struct Frontier {
    /// 0 when none is open.
    block: usize,
    next: usize,
    /// The block is full once this many grains are used; its last unit may spill over.
    limit: u32,
    used: u32,
    pages_opened: u32,
}

impl Frontier {
    fn room(&self) -> u32 {
        self.limit.saturating_sub(self.used)
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Block {
    first_page: u32,
    is_cache: bool,
    /// How many blocks had been opened, this one included; 0 while it is free.
    opened: u64,
}

/// Sizes are in grains.
struct Cache {
    size: u64,
    floor: f64,
    cost: u32,
    /// Closed blocks, oldest first, with what was written to each. Room comes back only as they leave.
    filled: VecDeque<(usize, u32)>,
    used: u64,
    /// Under load, a full cache folds this much for each grain that the host writes past it.
    fold: f64,
    /// It takes writes again once this share of it is free.
    resume: f64,
    /// While it folds under load: what the host's writes have paid for and is not yet folded.
    fold_credit: Option<f64>,
}

pub(super) struct Map {
    layout: Layout,
    tables: Tables,
    blocks: Vec<Block>,
    free: Vec<u32>,
    host: Frontier,
    /// The host's slots from here on are staged. Committing many at once is several times faster.
    staged: usize,
    moved: Frontier,
    cache: Cache,
    idle_gc: f64,
    /// For a drive that collects its oldest block first: the blocks in the order in which they were opened, each with
    /// its [`Block::opened`] then.
    by_age: Option<VecDeque<(usize, u64)>>,
    blocks_opened: u64,
}

impl Map {
    pub fn new(profile: &Profile, layout: Layout) -> Self {
        Self {
            layout,
            tables: Tables::new(&layout),
            blocks: vec![Block::default(); layout.blocks as usize + 1],
            free: (1..=layout.blocks).rev().collect(),
            host: Frontier::default(),
            staged: 0,
            moved: Frontier::default(),
            cache: Cache {
                size: profile.slc.0 / GRAIN,
                floor: profile.slc_floor,
                cost: profile.slc_cost,
                filled: VecDeque::new(),
                used: 0,
                fold: profile.slc_fold,
                resume: profile.slc_resume,
                fold_credit: None,
            },
            idle_gc: profile.idle_gc,
            by_age: profile.gc_oldest_first.then(VecDeque::new),
            blocks_opened: 0,
        }
    }

    /// The grains that the host can write before it needs [`Self::open_block`].
    #[inline]
    pub fn room(&self) -> u32 {
        self.host.room()
    }

    #[inline]
    pub fn is_caching(&self) -> bool {
        self.blocks[self.host.block].is_cache
    }

    /// Gives the host a new block, after whatever collection that takes.
    pub fn open_block(&mut self) -> Work {
        self.close_host();
        let mut work = self.fold_under_load();
        while self.free.len() < 2 {
            let victim = self.oldest().or_else(|| self.tables.victims.emptiest());
            work += self.collect(victim.expect("the spare area holds closed blocks"));
        }
        let whole = self.layout.block_grains();
        debug_assert!(
            self.tables.stored <= u64::from(self.layout.units) * u64::from(UNIT_GRAINS),
            "a unit is stored twice"
        );
        let cache_room = self.cache_room().min(u64::from(whole / self.cache.cost)) as u32;
        let is_cache = cache_room >= UNIT_GRAINS && self.cache.fold_credit.is_none();
        self.host = self.open(self.host, if is_cache { cache_room } else { whole }, is_cache);
        self.staged = self.host.next;
        work
    }

    /// A full cache is emptied into the flash while the host writes past it, until enough of it is free again.
    fn fold_under_load(&mut self) -> Work {
        let mut work = Work::default();
        let is_full = self.cache.used > 0 && self.cache_room() < u64::from(UNIT_GRAINS);
        let Some(mut credit) = self.cache.fold_credit.or((is_full && self.cache.fold > 0.0).then_some(0.0))
        else {
            return work;
        };
        credit += self.cache.fold * f64::from(self.layout.block_grains());
        while let Some(&(block, grains)) = self.cache.filled.front()
            && credit >= f64::from(grains)
        {
            credit -= f64::from(grains);
            self.release_oldest();
            if self.blocks[block].is_cache {
                work += self.collect(block);
            }
        }
        let room = self.cache_room() as f64;
        self.cache.fold_credit =
            (room < self.cache.resume * (room + self.cache.used as f64)).then_some(credit);
        work
    }

    /// The closed block that was opened first, on a drive that collects in that order.
    fn oldest(&mut self) -> Option<usize> {
        let most_live = self.most_worth_moving();
        let by_age = self.by_age.as_mut()?;
        for _ in 0..by_age.len() {
            let (block, opened) = *by_age.front()?;
            // A block that was folded or collected while idle has left its place in the order.
            if self.blocks[block].opened != opened {
                by_age.pop_front();
            } else if block == self.moved.block {
                return None;
            } else if self.tables.victims.live(block) > most_live {
                // Or one write would wait while all the data that never changes is moved.
                by_age.rotate_left(1);
            } else {
                return Some(block);
            }
        }
        None
    }

    /// Moving a block that is nearly all valid is wear for nothing. This is the most grains that are not so.
    fn most_worth_moving(&self) -> u32 {
        (u64::from(self.layout.block_grains()) * 31 / 32) as u32
    }

    /// Writes as many of `units` as there is room for, each of `grains`, and returns how many.
    #[inline]
    pub fn write(&mut self, units: Range<u32>, grains: u32) -> u32 {
        debug_assert!(self.room() > 0 && units.end <= self.layout.units);
        let count = match units.end - units.start {
            1 => 1,
            count => count.min(self.room().div_ceil(grains)),
        };
        let slots = self.host.next..self.host.next + count as usize;
        self.host.next = slots.end;
        self.host.used += count * grains;
        if self.staged == slots.start
            && self.tables.defer(self.host.block, slots.clone(), units.start, grains)
        {
            self.staged = slots.end;
        } else {
            self.tables.stage(slots, units.start, grains);
        }
        count
    }

    /// The first run of `units`, which must not be empty.
    #[inline]
    pub fn locate(&mut self, units: Range<u32>) -> Run {
        self.commit();
        self.tables.enter_units(units.clone());
        let slots = &self.tables.slot_of[units.start as usize..units.end as usize];
        let first = slots[0];
        if first == 0 {
            let units = slots.iter().take_while(|slot| **slot == 0).count() as u32;
            return Run { units, grains: 0, page: None };
        }
        let Layout { block_slots, page_units, .. } = self.layout;
        let (block, index) = (first / block_slots, first % block_slots);
        let most = slots.len().min((page_units - index % page_units) as usize);
        let mut count = 1;
        while count < most && slots[count] == first + count as u32 {
            count += 1;
        }
        Run {
            units: count as u32,
            grains: self.tables.grains(first as usize..first as usize + count),
            page: Some(self.blocks[block as usize].first_page.wrapping_add(index / page_units)),
        }
    }

    pub fn unmapped(&mut self, units: Range<u32>) -> u64 {
        self.commit();
        self.tables.enter_units(units.clone());
        let slots = &self.tables.slot_of[units.start as usize..units.end as usize];
        match self.tables.stored {
            0 => slots.len() as u64,
            _ => slots.iter().filter(|slot| **slot == 0).count() as u64,
        }
    }

    pub fn trim(&mut self, units: Range<u32>) {
        self.commit();
        self.tables.unmap(units.start as usize..units.end as usize);
        // Cache blocks with nothing left to fold are free at once.
        while let Some(&(block, _)) = self.cache.filled.front()
            && (!self.blocks[block].is_cache || self.tables.victims.live(block) == 0)
        {
            if !self.is_caching() {
                self.close_host();
            }
            self.release_oldest();
        }
    }

    pub fn has_chores(&mut self) -> bool {
        self.is_caching() || !self.cache.filled.is_empty() || self.idle_victim().is_some()
    }

    /// One piece of idle work: folds the oldest block of the cache, else collects one ahead of need.
    pub fn do_chore(&mut self) -> Option<Work> {
        if self.is_caching() || !self.cache.filled.is_empty() {
            self.close_host();
        }
        while let Some(block) = self.release_oldest() {
            if self.blocks[block].is_cache {
                return Some(self.collect(block));
            }
        }
        self.idle_victim().map(|block| self.collect(block))
    }

    fn idle_victim(&mut self) -> Option<usize> {
        if self.idle_gc == 0.0 {
            return None;
        }
        self.commit();
        let block = u64::from(self.layout.block_grains());
        let unused = (u64::from(self.layout.blocks) * block).saturating_sub(self.tables.stored);
        if (self.free.len() as u64 * block) as f64 >= self.idle_gc * unused as f64 {
            return None;
        }
        let victims = &self.tables.victims;
        victims.emptiest().filter(|victim| victims.live(*victim) <= self.most_worth_moving())
    }

    /// The cache shrinks towards its floor as data outside it fills the drive.
    fn cache_room(&self) -> u64 {
        let Cache { size, floor, used, .. } = self.cache;
        let capacity = f64::from(self.layout.units) * f64::from(UNIT_GRAINS);
        let fullness = self.tables.stored.saturating_sub(used) as f64 / capacity;
        ((size as f64 * (1.0 - (1.0 - floor) * fullness)) as u64).saturating_sub(used)
    }

    fn release_oldest(&mut self) -> Option<usize> {
        let (block, grains) = self.cache.filled.pop_front()?;
        self.cache.used -= u64::from(grains);
        Some(block)
    }

    #[inline]
    fn commit(&mut self) {
        if self.staged < self.host.next {
            self.tables.commit(self.host.block, self.staged..self.host.next);
            self.staged = self.host.next;
        }
    }

    fn close_host(&mut self) {
        self.commit();
        if self.is_caching() {
            self.cache.filled.push_back((self.host.block, self.host.used));
            self.cache.used += u64::from(self.host.used);
        }
        if self.host.block != 0 {
            self.tables.victims.close(self.host.block);
        }
        self.host = Frontier { pages_opened: self.host.pages_opened, ..Frontier::default() };
    }

    fn open(&mut self, previous: Frontier, limit: u32, is_cache: bool) -> Frontier {
        let block = self.free.pop().expect("one block is kept in reserve") as usize;
        self.blocks_opened += 1;
        self.blocks[block] =
            Block { first_page: previous.pages_opened, is_cache, opened: self.blocks_opened };
        if let Some(by_age) = &mut self.by_age {
            by_age.push_back((block, self.blocks_opened));
        }
        let pages = limit.div_ceil(self.layout.page_units * UNIT_GRAINS);
        let next = block * self.layout.block_slots as usize;
        Frontier { block, next, limit, used: 0, pages_opened: previous.pages_opened.wrapping_add(pages) }
    }

    /// Moves what is valid out of a closed block, and erases it.
    fn collect(&mut self, victim: usize) -> Work {
        self.tables.enter_block(victim);
        let (mut units, mut grains_moved) = (0, 0);
        for word in self.tables.words_of(victim) {
            while self.tables.valid[word] != 0 {
                if self.moved.room() == 0 {
                    if self.moved.block != 0 {
                        self.tables.victims.close(self.moved.block);
                    }
                    self.moved = self.open(self.moved, self.layout.block_grains(), false);
                }
                let (slots, grains) =
                    self.tables.relocate(word, self.moved.block, self.moved.next, self.moved.room());
                self.moved.next += slots;
                self.moved.used += grains;
                units += slots as u64;
                grains_moved += u64::from(grains);
            }
        }
        let cost = if self.blocks[victim].is_cache { self.cache.cost } else { 1 };
        let pages = self.layout.block_units.div_ceil(self.layout.page_units * cost);
        assert_eq!(
            grains_moved,
            u64::from(self.tables.victims.live(victim)),
            "all live data moves before an erase"
        );
        self.tables.victims.free(victim);
        (self.blocks[victim].is_cache, self.blocks[victim].opened) = (false, 0);
        self.free.push(victim as u32);
        Work { pages_read: units.min(pages.into()), grains_moved, erases: 1 }
    }
}
