//! Picks random blocks of a span of any size, in constant memory.

use rand::{Rng, RngExt};
use rand_distr::{StandardNormal, Zipf};
use rand_xoshiro::Xoshiro256PlusPlus;
use ssdlab_model::plan::{Distribution, Zone};
use ssdlab_model::units::Bytes;

pub(super) type Random = Xoshiro256PlusPlus;

/// A number below `count`, without a division. The bias is below `count` ÷ 2^64.
#[inline]
pub(super) fn below(count: u64, random: &mut Random) -> u64 {
    ((u128::from(random.next_u64()) * u128::from(count)) >> 64) as u64
}

/// Picks among `count` blocks.
pub(super) struct Picker {
    count: u64,
    shape: Shape,
}

enum Shape {
    Uniform,
    Permutation {
        order: Shuffle,
        taken: u64,
    },
    /// The shuffles scatter the popular blocks over the span.
    Zipf(Zipf<f64>, Shuffle),
    Pareto {
        exponent: f64,
        order: Shuffle,
    },
    Normal {
        deviation: f64,
    },
    /// Each zone's cumulative share of the requests, its first block and its blocks.
    Zoned(Vec<(f64, u64, u64)>),
}

impl Picker {
    pub fn new(distribution: &Distribution, count: u64, block: Bytes, random: &mut Random) -> Self {
        let order = Shuffle::new(count, random);
        let shape = match distribution {
            Distribution::Uniform => Shape::Uniform,
            Distribution::Permutation => Shape::Permutation { order, taken: 0 },
            Distribution::Zipf { theta } => {
                Zipf::new(count as f64, *theta).map_or(Shape::Uniform, |zipf| Shape::Zipf(zipf, order))
            }
            Distribution::Pareto { h } => Shape::Pareto { exponent: h.ln() / (1.0 - h).ln(), order },
            Distribution::Normal { deviation_percent } => {
                Shape::Normal { deviation: deviation_percent / 100.0 }
            }
            Distribution::Zoned(zones) => Shape::Zoned(lay_out(zones, count, block)),
        };
        Self { count, shape }
    }

    #[inline]
    pub fn pick(&mut self, random: &mut Random) -> u64 {
        if matches!(self.shape, Shape::Uniform) {
            below(self.count, random)
        } else {
            self.pick_shaped(random)
        }
    }

    fn pick_shaped(&mut self, random: &mut Random) -> u64 {
        let count = self.count;
        let at_share = |share: f64| ((share * count as f64) as u64).min(count - 1);
        match &mut self.shape {
            Shape::Uniform => below(count, random),
            Shape::Permutation { order, taken } => {
                if *taken == count {
                    (*order, *taken) = (Shuffle::new(count, random), 0);
                }
                *taken += 1;
                order.apply(*taken - 1)
            }
            Shape::Zipf(zipf, order) => order.apply((random.sample(*zipf) as u64).clamp(1, count) - 1),
            Shape::Pareto { exponent, order } => {
                order.apply(at_share(random.random::<f64>().powf(*exponent)))
            }
            Shape::Normal { deviation } => {
                at_share((0.5 + random.sample::<f64, _>(StandardNormal) * *deviation).rem_euclid(1.0))
            }
            Shape::Zoned(zones) => {
                let draw: f64 = random.random();
                let zone = zones.iter().find(|(share, ..)| draw < *share).or(zones.last());
                let (_, first, blocks) = zone.copied().unwrap_or((1.0, 0, count));
                first + below(blocks, random)
            }
        }
    }
}

fn lay_out(zones: &[Zone], count: u64, block: Bytes) -> Vec<(f64, u64, u64)> {
    let all_requests: f64 = zones.iter().map(|zone| zone.request_percent).sum();
    let (mut share, mut end) = (0.0, 0u64);
    let place = |zone: &Zone| {
        let first = (end / block.0).min(count - 1);
        end = end.saturating_add(zone.size.of(Bytes(count * block.0)).0);
        share += zone.request_percent / all_requests;
        (share, first, (end / block.0).clamp(first + 1, count) - first)
    };
    zones.iter().map(place).collect()
}

/// A random one-to-one mapping of the numbers below `count` onto themselves.
pub(super) struct Shuffle {
    count: u64,
    bits: u32,
    keys: [u64; 4],
}

impl Shuffle {
    pub fn new(count: u64, random: &mut Random) -> Self {
        Self { count, bits: count.next_power_of_two().trailing_zeros().max(1), keys: random.random() }
    }

    /// Each step is reversible within the next power of two; results past `count` are walked on.
    pub fn apply(&self, mut index: u64) -> u64 {
        let mask = (1 << self.bits) - 1;
        loop {
            for key in self.keys {
                index = (index ^ (key >> 32)).wrapping_mul(key | 1) & mask;
                index ^= index >> self.bits.div_ceil(2);
            }
            if index < self.count {
                return index;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::SeedableRng;
    use ssdlab_model::units::Extent;

    use super::*;

    fn picks(distribution: Distribution, count: u64, draws: usize) -> Vec<u64> {
        let mut random = Random::seed_from_u64(count);
        let mut picker = Picker::new(&distribution, count, Bytes(4096), &mut random);
        (0..draws).map(|_| picker.pick(&mut random)).collect()
    }

    fn share_of_most_popular(picks: &[u64], count: usize, top: usize) -> f64 {
        let mut hits = vec![0; count];
        picks.iter().for_each(|block| hits[*block as usize] += 1);
        hits.sort_unstable();
        hits[count - top..].iter().sum::<usize>() as f64 / picks.len() as f64
    }

    #[test]
    fn a_64_tb_span_is_covered_evenly_without_repeats() {
        let count = 64_000_000_000_000 / 4096;
        for distribution in [Distribution::Uniform, Distribution::Permutation] {
            let picks = picks(distribution, count, 100_000);
            assert!(picks.iter().collect::<HashSet<_>>().len() > 99_990);
            for bin_of in [|block: u64, count: u64| block * 100 / count, |block, _| block % 100] {
                let mut bins = [0.0f64; 100];
                picks.iter().for_each(|block| bins[bin_of(*block, count) as usize] += 1.0);
                let chi_squared: f64 = bins.iter().map(|hits| (hits - 1000.0).powi(2) / 1000.0).sum();
                assert!(
                    chi_squared < 149.0,
                    "beyond the 99.9th percentile for 99 degrees of freedom: {chi_squared}"
                );
            }
        }
    }

    #[test]
    fn a_permutation_visits_each_block_once_a_pass() {
        for count in [1, 2, 3, 1000, 1024, 1025] {
            for pass in picks(Distribution::Permutation, count, 2 * count as usize).chunks_mut(count as usize)
            {
                pass.sort_unstable();
                assert!(pass.iter().copied().eq(0..count));
            }
        }
    }

    #[test]
    fn skewed_distributions_have_their_closed_form_shares() {
        let pareto = picks(Distribution::Pareto { h: 0.2 }, 100, 50_000);
        assert!((share_of_most_popular(&pareto, 100, 20) - 0.8).abs() < 0.01);

        let harmonic: f64 = (1..=100).map(|rank| f64::from(rank).powf(-1.2)).sum();
        let zipf = picks(Distribution::Zipf { theta: 1.2 }, 100, 50_000);
        assert!((share_of_most_popular(&zipf, 100, 1) - 1.0 / harmonic).abs() < 0.01);

        let within = |picks: Vec<u64>, range: std::ops::Range<u64>| {
            picks.iter().filter(|block| range.contains(block)).count()
        };
        assert!(
            within(picks(Distribution::Normal { deviation_percent: 10.0 }, 1000, 10_000), 400..600)
                .abs_diff(6827)
                < 150
        );

        let zone = |request_percent, size| Zone { request_percent, size: Extent::Percent(size) };
        let zoned = Distribution::Zoned(vec![zone(50.0, 5.0), zone(30.0, 15.0), zone(20.0, 80.0)]);
        assert!(within(picks(zoned, 1000, 10_000), 50..200).abs_diff(3000) < 150);
    }
}
