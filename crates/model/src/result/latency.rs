//! A stored latency distribution.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::units::Nanos;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Latency {
    pub total_ns: f64,
    pub min: Nanos,
    pub max: Nanos,
    /// The middle of each occupied bucket and its count, ascending. No bucket is wider than 0.8%.
    pub buckets: Vec<(Nanos, u64)>,
}

impl Latency {
    pub fn count(&self) -> u64 {
        self.buckets.iter().map(|(_, count)| count).sum()
    }

    pub fn mean_us(&self) -> Option<f64> {
        let count = self.count();
        (count > 0).then(|| self.total_ns / count as f64 / 1e3)
    }

    /// The least latency that `percent` of the requests did not exceed.
    pub fn percentile(&self, percent: f64) -> Option<Nanos> {
        // The small margin keeps 99.9% of 1,000 from rounding up to rank 1,000.
        let rank = (percent / 100.0 * self.count() as f64 - 1e-6).ceil().max(1.0) as u64;
        let mut seen = 0;
        let (middle, _) = self.buckets.iter().find(|(_, count)| {
            seen += count;
            seen >= rank
        })?;
        Some((*middle).max(self.min).min(self.max))
    }

    pub fn merge(&mut self, other: &Self) {
        if other.buckets.is_empty() {
            return;
        }
        if self.buckets.is_empty() {
            return self.clone_from(other);
        }
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        self.total_ns += other.total_ns;
        let mut counts: BTreeMap<Nanos, u64> = self.buckets.iter().copied().collect();
        for (middle, count) in &other.buckets {
            *counts.entry(*middle).or_default() += count;
        }
        self.buckets = counts.into_iter().collect();
    }
}
