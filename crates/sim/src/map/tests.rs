//! The map's invariants, against a plain record of what was written.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::profile::resolve;

const UNITS: u32 = 4096;

#[derive(Debug, Clone)]
enum Action {
    Write {
        start: u32,
        count: u32,
        grains: u32,
    },
    /// Single units a stride apart, which leaves blocks partly valid and so forces moves.
    Scatter {
        start: u32,
        stride: u32,
        grains: u32,
    },
    Trim {
        start: u32,
        count: u32,
    },
    Idle {
        chores: u32,
    },
}

fn action() -> impl Strategy<Value = Action> {
    let grains = || prop_oneof![Just(UNIT_GRAINS), 32..=UNIT_GRAINS];
    prop_oneof![
        3 => (0..UNITS, 1..1500u32, grains())
            .prop_map(|(start, count, grains)| Action::Write { start, count, grains }),
        4 => (0..UNITS, 0..UNITS, grains())
            .prop_map(|(start, stride, grains)| Action::Scatter { start, stride, grains }),
        1 => (0..UNITS, 1..900u32).prop_map(|(start, count)| Action::Trim { start, count }),
        2 => (1..80u32).prop_map(|chores| Action::Idle { chores }),
    ]
}

struct Checked {
    map: Map,
    /// The grains of each unit's last write; 0 if it holds nothing.
    expected: Vec<u32>,
}

impl Checked {
    fn new(keys: &str) -> Self {
        let profile = resolve(&format!("reference,capacity=16MiB,{keys}")).unwrap();
        Self { map: Map::new(&profile, Layout::of(&profile).unwrap()), expected: vec![0; UNITS as usize] }
    }

    fn write(&mut self, mut units: Range<u32>, grains: u32) -> Work {
        let grains = if self.map.layout.compresses { grains } else { UNIT_GRAINS };
        self.expected[units.start as usize..units.end as usize].fill(grains);
        let mut work = Work::default();
        while !units.is_empty() {
            if self.map.room() == 0 {
                work += self.map.open_block();
            }
            units.start += self.map.write(units.clone(), grains);
        }
        work
    }

    fn apply(&mut self, action: &Action) {
        match *action {
            Action::Write { start, count, grains } => {
                self.write(start..UNITS.min(start + count), grains);
            }
            Action::Scatter { start, stride, grains } => {
                for unit in (0..400).map(|index| (start + index * stride) % UNITS) {
                    self.write(unit..unit + 1, grains);
                }
            }
            Action::Trim { start, count } => {
                let end = UNITS.min(start + count);
                self.map.trim(start..end);
                self.expected[start as usize..end as usize].fill(0);
            }
            Action::Idle { chores } => (0..chores).for_each(|_| _ = self.map.do_chore()),
        }
    }

    fn check(&mut self) {
        self.map.commit();
        self.map.tables.enter_units(0..UNITS);
        let Map { tables, layout, free, host, moved, cache, blocks, .. } = &self.map;
        let mut live = vec![0; blocks.len()];
        for (unit, &grains) in self.expected.iter().enumerate() {
            let slot = tables.slot_of[unit] as usize;
            assert_eq!(slot != 0, grains != 0, "unit {unit} is mapped only if it was written");
            if slot != 0 {
                assert_eq!(tables.unit_in[slot] as usize, unit, "the two maps agree");
                assert_eq!(tables.valid[slot / 64] >> (slot % 64) & 1, 1, "a mapped slot is valid");
                assert_eq!(tables.grains(slot..slot + 1), grains, "the slot holds the last write");
                live[slot / layout.block_slots as usize] += grains;
            }
        }
        let valid: u32 = tables.valid.iter().map(|word| word.count_ones()).sum();
        assert_eq!(valid as usize, self.expected.iter().filter(|grains| **grains != 0).count());
        assert_eq!(tables.stored, live.iter().map(|grains| u64::from(*grains)).sum::<u64>());

        let mut is_closed = vec![true; blocks.len()];
        is_closed[0] = false;
        for block in free.iter().map(|block| *block as usize) {
            assert_eq!(live[block], 0, "a free block holds nothing");
            assert!(std::mem::take(&mut is_closed[block]), "a block is free only once");
        }
        for block in [host.block, moved.block].into_iter().filter(|block| *block != 0) {
            assert!(std::mem::take(&mut is_closed[block]), "an open block is not free, nor open twice");
        }
        for (block, grains) in live.iter().enumerate() {
            assert_eq!(tables.victims.live(block), *grains);
            assert!(*grains < layout.block_grains() + UNIT_GRAINS, "no block is overfull");
        }
        let least = live.iter().zip(&is_closed).filter(|(_, closed)| **closed).map(|(live, _)| *live).min();
        assert_eq!(tables.victims.emptiest().map(|block| live[block]), least, "collection is greedy");
        assert!(!free.is_empty(), "the reserve is kept");
        assert_eq!(cache.used, cache.filled.iter().map(|(_, grains)| u64::from(*grains)).sum::<u64>());
        assert!(cache.used < cache.size + u64::from(UNIT_GRAINS), "the cache keeps to its size");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_mapping_holds_through_writes_trims_collection_and_folding(
        spare in prop_oneof![Just(1), 2..60u32],
        slc in 0..4u32,
        slc_cost in 1..=4u32,
        compression in prop_oneof![Just(1), Just(4)],
        idle_gc in 0..=100u32,
        starts_full: bool,
        oldest_first in prop_oneof![Just("on"), Just("off")],
        actions in prop::collection::vec(action(), 1..40),
    ) {
        let mut drive = Checked::new(&format!(
            "spare={spare}%,slc={slc}MiB,slc_cost={slc_cost},compression={compression},idle_gc={idle_gc}%,\
             gc_oldest_first={oldest_first}"
        ));
        if starts_full {
            drive.write(0..UNITS, UNIT_GRAINS);
        }
        for action in &actions {
            drive.apply(action);
            drive.check();
        }
        let chores = std::iter::from_fn(|| drive.map.do_chore()).take(10_000).count();
        prop_assert!(chores < 10_000 && !drive.map.has_chores(), "idle work comes to an end");
        prop_assert!(drive.map.blocks.iter().all(|block| !block.is_cache), "idle folds the whole cache");
        drive.check();
    }
}

#[test]
fn rewriting_in_order_moves_nothing() {
    let mut drive = Checked::new("spare=7%");
    for _ in 0..3 {
        assert_eq!(drive.write(0..UNITS, UNIT_GRAINS).grains_moved, 0);
    }
}

#[test]
fn collecting_the_oldest_block_first_leaves_data_that_never_changes_alone() {
    let mut drive = Checked::new("spare=7%,gc_oldest_first=on");
    drive.write(0..UNITS, UNIT_GRAINS);
    for _ in 0..20 {
        assert_eq!(drive.write(0..UNITS / 8, UNIT_GRAINS).grains_moved, 0);
    }
}
