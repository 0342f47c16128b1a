//! The stretch at the start of a write that the drive's cache absorbed.

use super::{Activity, Checkpoint, Measurement};
use crate::plan::Stream;
use crate::units::{Bytes, Nanos};

/// Left out at the start: the drive's RAM buffer takes about this much at the speed of the link.
const BUFFER: Bytes = Bytes::mib(32);
/// A stretch must get this far ahead of the mean, which is two checkpoints. It must also lead by twice the bytes in
/// flight, so that requests that complete in batches cannot pass for a cache.
const LEAST_LEAD: Bytes = Bytes::mib(32);
/// Our rule of thumb, as for any write cache: a start that is less fast than this against the rest is noise.
const LEAST_RATIO: f64 = 1.2;

/// Part of a measurement.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stretch {
    pub bytes: Bytes,
    pub time: Nanos,
}

impl Stretch {
    fn bytes_per_second(self) -> f64 {
        self.bytes.0 as f64 / self.time.as_secs()
    }
}

impl Measurement {
    /// Its fast start, if it slowed down after one, as a write does when the cache is full.
    ///
    /// The fall is where the bytes done are furthest ahead of the mean's, which is the CUSUM estimate of a change
    /// point (Page, 1954). A drive can fall in steps, so the search is repeated on what lies before the fall.
    pub fn fast_start(&self) -> Option<Stretch> {
        let mut progress = self.progress();
        // The checkpoints of several threads lag a little behind the samples, which are exact.
        progress.dedup_by(|later, earlier| later.bytes < earlier.bytes);
        let first = progress.iter().position(|point| point.bytes >= BUFFER)?;
        let since_first = |point: &Checkpoint| Stretch {
            bytes: Bytes(point.bytes.0 - progress[first].bytes.0),
            time: point.at - progress[first].at,
        };
        let mut stretches: Vec<Stretch> =
            progress[first..].iter().map(since_first).filter(|stretch| stretch.time > Nanos::ZERO).collect();
        let least_lead = LEAST_LEAD.0.max(self.bytes_in_flight().saturating_mul(2)) as f64;
        let mut found = None;
        while let Some(&whole) = stretches.last() {
            let mean = whole.bytes_per_second();
            let lead = |stretch: &Stretch| stretch.bytes.0 as f64 - mean * stretch.time.as_secs();
            let (fall, before) =
                stretches.iter().enumerate().max_by(|a, b| lead(a.1).total_cmp(&lead(b.1)))?;
            let after =
                Stretch { bytes: Bytes(whole.bytes.0 - before.bytes.0), time: whole.time - before.time };
            if lead(before) < least_lead || before.bytes_per_second() < LEAST_RATIO * after.bytes_per_second()
            {
                break;
            }
            found = Some(*before);
            stretches.truncate(fall + 1);
        }
        found
    }

    /// The requests a second of its fast start, or else of all of it.
    pub fn peak_iops(&self) -> f64 {
        self.fast_start().map_or(self.stats.iops(), |start| self.ios_in(start) / start.time.as_secs())
    }

    /// If they had its mean size.
    pub(super) fn ios_in(&self, stretch: Stretch) -> f64 {
        stretch.bytes.0 as f64 * self.stats.ios() as f64 / self.stats.bytes() as f64
    }

    fn bytes_in_flight(&self) -> u64 {
        let Activity::Workload(workload) = &self.activity else { return 0 };
        let of_stream = |stream: &Stream| {
            let largest = stream.mix.iter().map(|access| access.size.0).max().unwrap_or(0);
            largest.saturating_mul(u64::from(stream.depth) * u64::from(stream.threads))
        };
        workload.streams.iter().map(of_stream).fold(0, u64::saturating_add)
    }

    /// Its checkpoints and the ends of its samples, in order.
    pub fn progress(&self) -> Vec<Checkpoint> {
        let mut bytes = 0u64;
        let ends = self.samples.iter().map(|sample| {
            bytes = bytes.saturating_add(sample.read_bytes).saturating_add(sample.write_bytes);
            Checkpoint { at: sample.end, bytes: Bytes(bytes) }
        });
        let mut all: Vec<Checkpoint> = ends.chain(self.checkpoints.iter().copied()).collect();
        all.sort_by_key(|point| (point.at, point.bytes));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Phases of so many MiB at so many MiB/s, with a checkpoint for each 16 MiB.
    fn write(phases: &[(u64, f64)]) -> Measurement {
        let (mut seconds, mut done, mut checkpoints) = (0.0, 0, Vec::new());
        for (mebibytes, speed) in phases {
            for _ in 0..mebibytes / 16 {
                (seconds, done) = (seconds + 16.0 / speed, done + 16);
                checkpoints.push(Checkpoint { at: Nanos::from_secs_f64(seconds), bytes: Bytes::mib(done) });
            }
        }
        Measurement { checkpoints, ..Measurement::default() }
    }

    fn speed(phases: &[(u64, f64)]) -> Option<f64> {
        write(phases).fast_start().map(|start| (start.bytes_per_second() / (1 << 20) as f64).round())
    }

    #[test]
    fn the_first_level_is_found_however_many_follow() {
        assert_eq!(speed(&[(1600, 5000.0), (16_000, 1400.0)]), Some(5000.0));
        assert_eq!(speed(&[(800, 5000.0), (8000, 1500.0), (4000, 400.0)]), Some(5000.0));
        assert_eq!(speed(&[(1600, 2000.0), (320, 1400.0)]), Some(2000.0));
        assert_eq!(speed(&[(32, 7000.0), (208, 3000.0), (9600, 500.0)]), Some(3000.0));
    }

    #[test]
    fn a_buffer_or_a_level_run_has_no_fast_start() {
        assert_eq!(speed(&[(8000, 500.0)]), None);
        assert_eq!(speed(&[(48, 5000.0), (8000, 200.0)]), None);
        assert_eq!(speed(&[(4000, 520.0), (4000, 480.0)]), None);
    }
}
