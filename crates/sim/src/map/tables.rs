//! Which slot of the flash holds each unit, and which unit each slot holds.

use std::mem;
use std::ops::Range;

use ssdlab_device::io::prefer_huge_pages;

use super::deferred::{Deferred, Run};
use super::victims::Victims;
use crate::layout::{Layout, UNIT_GRAINS};

/// Every large table starts as zeros, so the system supplies its memory only as it is used.
pub(super) struct Tables {
    /// 0 for a unit that holds nothing. This and `unit_in` lack the deferred runs, which are entered before they are read.
    pub slot_of: Vec<u32>,
    pub unit_in: Vec<u32>,
    /// One bit for each slot that holds the current copy of its unit.
    pub valid: Vec<u64>,
    /// The grains in each slot; empty on a drive that does not compress.
    sizes: Vec<u8>,
    pub victims: Victims,
    /// The grains of all valid slots.
    pub stored: u64,
    /// No unit from this one on has ever been written.
    reached: u32,
    deferred: Deferred,
    block_words: u32,
}

#[inline]
fn count_from(first: u32, entries: &mut [u32]) {
    for (index, entry) in entries.iter_mut().enumerate() {
        *entry = first + index as u32;
    }
}

impl Tables {
    pub fn new(layout: &Layout) -> Self {
        let slots = layout.slots();
        let large = |length| {
            let mut table = vec![0; length];
            prefer_huge_pages(&mut table);
            table
        };
        Self {
            slot_of: large(layout.units as usize),
            unit_in: large(slots),
            valid: vec![0; slots / 64],
            sizes: vec![0; if layout.compresses { slots } else { 0 }],
            victims: Victims::new(layout.blocks as usize + 1),
            stored: 0,
            reached: 0,
            deferred: Deferred::new(layout.blocks as usize + 1),
            block_words: layout.block_slots / 64,
        }
    }

    pub fn words_of(&self, block: usize) -> Range<usize> {
        let words = self.block_words as usize;
        block * words..(block + 1) * words
    }

    #[inline]
    pub fn grains(&self, slots: Range<usize>) -> u32 {
        if self.sizes.is_empty() {
            return slots.len() as u32 * UNIT_GRAINS;
        }
        self.sizes[slots].iter().map(|size| u32::from(*size)).sum()
    }

    /// Puts consecutive units into `slots`. They count for nothing until [`Self::commit`].
    #[inline]
    pub fn stage(&mut self, slots: Range<usize>, first_unit: u32, grains: u32) {
        self.describe(slots.clone(), first_unit, grains);
        count_from(first_unit, &mut self.unit_in[slots]);
    }

    /// Stages and commits units that were never written before, but leaves the two large tables for when they are read.
    /// Returns false, having done nothing, if they have to be staged.
    #[inline]
    pub fn defer(&mut self, block: usize, slots: Range<usize>, first_unit: u32, grains: u32) -> bool {
        let run = Run { first_unit, first_slot: slots.start as u32, length: slots.len() as u32, block };
        if first_unit < self.reached || !self.deferred.add(run) {
            return false;
        }
        self.describe(slots.clone(), first_unit, grains);
        self.store(block, slots);
        true
    }

    /// Brings the entries of these units up to date.
    #[inline]
    pub fn enter_units(&mut self, units: Range<u32>) {
        while let Some(run) = self.deferred.take_among(units.clone()) {
            self.enter(run);
        }
    }

    /// Brings the entries of this block's slots, and of their units, up to date.
    pub fn enter_block(&mut self, block: usize) {
        self.deferred.take_in(block).into_iter().for_each(|run| self.enter(run));
    }

    #[cold]
    fn enter(&mut self, Run { first_unit, first_slot, length, .. }: Run) {
        count_from(first_slot, &mut self.slot_of[first_unit as usize..][..length as usize]);
        count_from(first_unit, &mut self.unit_in[first_slot as usize..][..length as usize]);
    }

    #[inline]
    fn describe(&mut self, slots: Range<usize>, first_unit: u32, grains: u32) {
        self.reached = self.reached.max(first_unit + slots.len() as u32);
        if !self.sizes.is_empty() {
            self.sizes[slots].fill(grains as u8);
        }
    }

    fn store(&mut self, block: usize, slots: Range<usize>) {
        let grains = self.grains(slots.clone());
        self.validate(block, slots, grains);
        self.stored += u64::from(grains);
    }

    /// Points the units staged in `slots` at them, and retires their old copies.
    pub fn commit(&mut self, block: usize, slots: Range<usize>) {
        self.store(block, slots.clone());
        if !self.deferred.is_empty() {
            slots.clone().for_each(|slot| self.enter_units(self.unit_in[slot]..self.unit_in[slot] + 1));
        }
        // Nothing in the first loop waits for a load, so its cache misses overlap.
        let mut old = [0; 64];
        for first in slots.clone().step_by(old.len()) {
            let units = &self.unit_in[first..slots.end.min(first + old.len())];
            let (count, slot_of) = (units.len(), &mut self.slot_of[..]);
            for index in 0..count {
                old[index] = mem::replace(&mut slot_of[units[index] as usize], (first + index) as u32);
            }
            self.retire(&old[..count]);
        }
    }

    pub fn unmap(&mut self, units: Range<usize>) {
        self.enter_units(units.start as u32..units.end as u32);
        let mut old = [0; 64];
        for first in units.clone().step_by(old.len()) {
            let entries = &mut self.slot_of[first..units.end.min(first + old.len())];
            let old = &mut old[..entries.len()];
            // Writing zeros over zeros would make the system supply the memory.
            if *entries != [0; 64][..old.len()] {
                old.copy_from_slice(entries);
                entries.fill(0);
                self.retire(old);
            }
        }
    }

    /// Moves the valid slots of `word` to `block` from slot `first` on, until `room` grains are taken.
    /// Returns the slots and the grains moved.
    #[inline]
    pub fn relocate(&mut self, word: usize, block: usize, first: usize, room: u32) -> (usize, u32) {
        let (mut bits, mut to, mut grains) = (self.valid[word], first, 0);
        let (unit_in, slot_of, sizes) = (&mut self.unit_in[..], &mut self.slot_of[..], &mut self.sizes[..]);
        while bits != 0 && grains < room {
            let from = word * 64 + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            let unit = unit_in[from];
            unit_in[to] = unit;
            slot_of[unit as usize] = to as u32;
            if sizes.is_empty() {
                grains += UNIT_GRAINS;
            } else {
                sizes[to] = sizes[from];
                grains += u32::from(sizes[to]);
            }
            to += 1;
        }
        self.valid[word] = bits;
        self.validate(block, first..to, grains);
        (to - first, grains)
    }

    fn validate(&mut self, block: usize, slots: Range<usize>, grains: u32) {
        let mut slot = slots.start;
        while slot < slots.end {
            let count = (64 - slot % 64).min(slots.end - slot);
            self.valid[slot / 64] |= (u64::MAX >> (64 - count)) << (slot % 64);
            slot += count;
        }
        self.victims.add(block, grains);
    }

    /// Neighbouring slots, which large writes leave behind, are retired a word at a time.
    #[inline]
    fn retire(&mut self, slots: &[u32]) {
        let (mut word, mut bits, mut count) = (0, 0, 0);
        for &slot in slots {
            if slot / 64 != word {
                self.retire_word(word, bits, count);
                (word, bits, count) = (slot / 64, 0, 0);
            }
            bits |= 1 << (slot % 64);
            count += 1;
        }
        self.retire_word(word, bits, count);
    }

    #[inline]
    fn retire_word(&mut self, word: u32, mut bits: u64, count: u32) {
        if word == 0 {
            return;
        }
        self.valid[word as usize] &= !bits;
        let mut grains = count * UNIT_GRAINS;
        if !self.sizes.is_empty() {
            grains = 0;
            while bits != 0 {
                grains += u32::from(self.sizes[word as usize * 64 + bits.trailing_zeros() as usize]);
                bits &= bits - 1;
            }
        }
        self.victims.subtract((word / self.block_words) as usize, grains);
        self.stored -= u64::from(grains);
    }
}
