//! A seeded factor that wanders about 1.

use rand_distr::{Distribution, Exp1, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

use super::Time;

/// Each value holds for a random while: noise drawn for every request would average out within a sample.
pub(super) struct Noise {
    generator: Xoshiro256PlusPlus,
    deviation: f64,
    period: Time,
    until: Time,
    speed: f64,
}

impl Noise {
    pub fn new(deviation: f64, period: Time, seed: u64) -> Self {
        let until = if deviation > 0.0 { 0.0 } else { Time::INFINITY };
        Self { generator: Xoshiro256PlusPlus::seed_from_u64(seed), deviation, period, until, speed: 1.0 }
    }

    /// Log-normal with a mean of 1, so that noise leaves the mean speed as it was.
    #[inline]
    pub fn speed(&mut self, now: Time) -> f64 {
        if now >= self.until {
            let normal: f64 = StandardNormal.sample(&mut self.generator);
            let wait: f64 = Exp1.sample(&mut self.generator);
            self.speed = (self.deviation * (normal - self.deviation / 2.0)).exp();
            self.until = now + self.period * wait;
        }
        self.speed
    }
}
