//! Joins the workers' seconds into one series, in bins that all of them share.

use std::collections::VecDeque;

use ssdlab_model::result::{Checkpoint, Latency, Sample};
use ssdlab_model::units::Nanos;

/// What one worker did in one second.
pub(super) struct Second {
    pub worker: usize,
    pub sample: Sample,
    /// Percentiles cannot be added up, so each worker hands over its buckets.
    pub latencies: Latency,
    pub checkpoints: Vec<Checkpoint>,
    pub is_last: bool,
}

pub(super) struct Timeline {
    waiting: Vec<VecDeque<Second>>,
    has_ended: Vec<bool>,
    elapsed: Nanos,
}

impl Timeline {
    pub fn new(workers: usize) -> Self {
        Self {
            waiting: (0..workers).map(|_| VecDeque::new()).collect(),
            has_ended: vec![false; workers],
            elapsed: Nanos::ZERO,
        }
    }

    pub fn add(&mut self, second: Second) {
        assert!(!self.has_ended[second.worker], "a worker sends nothing after its last second");
        self.has_ended[second.worker] = second.is_last;
        self.waiting[second.worker].push_back(second);
    }

    /// The next second that every worker has accounted for.
    pub fn take(&mut self) -> Option<(Sample, Vec<Checkpoint>)> {
        let is_owed =
            self.waiting.iter().zip(&self.has_ended).any(|(seconds, ended)| seconds.is_empty() && !ended);
        if is_owed {
            return None;
        }
        let (mut total, mut checkpoints, mut goes_on) = (Sample::default(), Vec::new(), false);
        let mut latencies = Latency::default();
        for second in self.waiting.iter_mut().filter_map(VecDeque::pop_front) {
            let part = second.sample;
            total.length = total.length.max(part.length);
            total.read_ios += part.read_ios;
            total.read_bytes += part.read_bytes;
            total.write_ios += part.write_ios;
            total.write_bytes += part.write_bytes;
            total.trim_ios += part.trim_ios;
            total.timed_flushes += part.timed_flushes;
            total.total_latency += part.total_latency;
            total.write_latency += part.write_latency;
            total.max_latency = total.max_latency.max(part.max_latency);
            latencies.merge(&second.latencies);
            checkpoints.extend(second.checkpoints);
            goes_on |= !second.is_last;
        }
        [total.p50_latency, total.p99_latency] =
            [50.0, 99.0].map(|percent| latencies.percentile(percent).unwrap_or_default());
        if total.write_ios == total.ios() + total.timed_flushes {
            total.write_latency = Nanos::ZERO;
        }
        if goes_on {
            total.length = Nanos::SECOND;
        }
        self.elapsed += total.length;
        total.end = self.elapsed;
        (total.length > Nanos::ZERO || total.ios() > 0).then_some((total, checkpoints))
    }
}
