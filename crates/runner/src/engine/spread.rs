//! Overwrites that leave a freshly filled drive with the spread of valid data that it has in steady state.
//!
//! Under uniform random writes, a block of flash of age `a` (as a share of a round of garbage collection) keeps the share
//! `exp(-x·a)` of its data valid. The mean of that is the share of the flash that holds data, which gives `x` (Desnoyers,
//! "Analytic Modeling of SSD Write Performance", SYSTOR 2012). After one fill in order, a block's age follows from its
//! address, and the overwrites themselves are the youngest data.
//!
//! At every moment, the spread is that of a drive whose free flash is just what has been overwritten so far. So it is right
//! whenever the real free flash runs out, and that need not be known.

use rand::SeedableRng;

use super::offsets::{Random, Shuffle, below};

const ZONES: usize = 32;
/// The shares of the zones are worked out anew so many times while as much as the span is overwritten.
const STAGES: u64 = 128;
/// A request's zone is drawn from so many lots.
const LOTS: usize = 1 << 14;

/// The share of each zone's data that is overwritten, from the oldest. `free` is the free flash, as a share of the data.
fn overwritten(free: f64) -> [f64; ZONES] {
    // Newton's method, on x = (1 + free)(1 - exp(-x)). It comes down to the root that is not zero.
    let step = |x: f64, _| x - (x - (1.0 + free) * -(-x).exp_m1()) / (1.0 - (1.0 + free) * (-x).exp());
    let x = if free > 0.0 { (0..20).fold(2.0 * free, step) } else { 0.0 };
    let youngest = free / (1.0 + free);
    let age = |zone: usize| 1.0 - (1.0 - youngest) * (zone as f64 + 0.5) / ZONES as f64;
    std::array::from_fn(|zone| -(-x * age(zone)).exp_m1())
}

pub struct Spread {
    block: u64,
    zone_blocks: u64,
    /// The order in which each zone's blocks are overwritten, and how many have been.
    orders: Vec<(Shuffle, u64)>,
    stage: u64,
    left_in_stage: u64,
    /// A zone for each lot. The lots past the end fall on an earlier overwrite.
    lots: Vec<u8>,
    random: Random,
}

impl Spread {
    /// `None` if the span is too small for its zones.
    pub fn new(span: u64, block: u64, seed: u64) -> Option<Self> {
        let zone_blocks =
            Some(span / block / ZONES as u64).filter(|blocks| blocks * ZONES as u64 >= STAGES)?;
        let mut random = Random::seed_from_u64(seed);
        let orders = (0..ZONES).map(|_| (Shuffle::new(zone_blocks, &mut random), 0)).collect();
        Some(Self { block, zone_blocks, orders, stage: 0, left_in_stage: 0, lots: Vec::new(), random })
    }

    #[cold]
    fn begin_stage(&mut self) {
        let [before, after] = [0, 1].map(|ahead| overwritten((self.stage + ahead) as f64 / STAGES as f64));
        let mut share = 0.0;
        self.lots.clear();
        for (zone, (before, after)) in (0..).zip(before.iter().zip(after)) {
            share += (after - before) * STAGES as f64 / ZONES as f64;
            self.lots.resize((share * LOTS as f64).round() as usize, zone);
        }
        (self.stage, self.left_in_stage) = (self.stage + 1, self.zone_blocks * ZONES as u64 / STAGES);
    }

    #[inline]
    pub(super) fn next_offset(&mut self) -> u64 {
        if self.left_in_stage == 0 {
            self.begin_stage();
        }
        self.left_in_stage -= 1;
        let drawn =
            self.lots.get(below(LOTS as u64, &mut self.random) as usize).map(|zone| usize::from(*zone));
        let zone = drawn.unwrap_or_else(|| below(ZONES as u64, &mut self.random) as usize);
        let (order, taken) = &mut self.orders[zone];
        let index = if drawn.is_some() { *taken } else { below(*taken, &mut self.random) };
        *taken += u64::from(drawn.is_some());
        (zone as u64 * self.zone_blocks + order.apply(index % self.zone_blocks)) * self.block
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// With 28% spare, the oldest block is 40.3% invalid: Desnoyers' write amplification of 2.48.
    #[test]
    fn the_oldest_data_is_as_valid_as_in_steady_state() {
        let blocks = 1 << 18;
        let mut spread = Spread::new(blocks, 1, 7).unwrap();
        let hit: HashSet<u64> = (0..blocks * 28 / 100).map(|_| spread.next_offset()).collect();
        let oldest = hit.iter().filter(|block| **block < blocks / 32).count() as f64 / (blocks / 32) as f64;
        assert!((oldest - 0.403).abs() < 0.02, "{oldest}");
    }
}
