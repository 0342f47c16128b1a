//! One number from finished measurements.

use super::{Activity, Latency, Measurement, Outcome, Stats};
use crate::plan::{Figure, Pick};
use crate::request::Op;
use crate::units::{Bytes, Extent, mb_per_s, per_second};

/// With fewer requests than this beyond it, a percentile says more about chance than about the drive.
const LEAST_BEYOND: f64 = 10.0;

/// `None` if there are too few requests to bear it.
pub fn percentile_us(latency: &Latency, percent: f64) -> Option<f64> {
    let beyond = latency.count() as f64 * (100.0 - percent) / 100.0;
    latency.percentile(percent).filter(|_| beyond + 1e-6 >= LEAST_BEYOND).map(|time| time.as_micros())
}

/// The requests of some kind in any number of measurements, as though these were one.
#[derive(Default)]
pub struct Pool {
    seconds: f64,
    ios: u64,
    bytes: u64,
    pub latency: Latency,
}

impl Pool {
    pub fn of<'a>(measurements: impl IntoIterator<Item = &'a Measurement>, pick: &Pick) -> Self {
        let mut pool = Self::default();
        for measurement in measurements {
            let Some(stats) = stats_of(measurement, pick.stream.as_deref()) else { continue };
            if let Some(start) = pick.peak.then(|| measurement.fast_start()).flatten() {
                pool.seconds += start.time.as_secs();
                pool.bytes = pool.bytes.saturating_add(start.bytes.0);
                pool.ios = pool.ios.saturating_add(measurement.ios_in(start).round() as u64);
                continue;
            }
            // A program waits for the flushes of a trace as it does for its other requests.
            if pick.op.is_none() && matches!(measurement.activity, Activity::Replay(_)) {
                pool.latency.merge(&stats.flush.latency);
            }
            pool.seconds += stats.elapsed.as_secs();
            for op in pick.op.map_or(vec![Op::Read, Op::Write, Op::Trim], |op| vec![op]) {
                let part = stats.op(op);
                pool.ios = pool.ios.saturating_add(part.ios);
                // Trimmed bytes are not transferred, so they count only when asked for by name.
                if op.moves_data() || pick.op.is_some() {
                    pool.bytes = pool.bytes.saturating_add(part.bytes);
                }
                pool.latency.merge(&part.latency);
            }
        }
        pool
    }

    pub fn figure(&self, figure: Figure) -> Option<f64> {
        if self.ios == 0 || self.seconds <= 0.0 {
            return None;
        }
        match figure {
            Figure::MbPerS => (self.bytes > 0).then(|| mb_per_s(self.bytes, self.seconds)),
            Figure::Iops => Some(per_second(self.ios, self.seconds)),
            Figure::MeanLatency => self.latency.mean_us(),
            Figure::Percentile(percent) => percentile_us(&self.latency, percent),
            Figure::MaxLatency => (self.latency.count() > 0).then(|| self.latency.max.as_micros()),
        }
    }
}

fn stats_of<'a>(measurement: &'a Measurement, stream: Option<&str>) -> Option<&'a Stats> {
    match (&measurement.outcome, stream, &measurement.activity) {
        (Outcome::Done, None, _) => Some(&measurement.stats),
        (Outcome::Done, Some(name), Activity::Workload(workload)) => {
            let index = workload.streams.iter().position(|stream| stream.name == name)?;
            if workload.streams.len() == 1 {
                Some(&measurement.stats)
            } else {
                measurement.streams.get(index)
            }
        }
        _ => None,
    }
}

impl Measurement {
    /// Of one kind of request or, with no `op`, of all. `None` unless it finished and has such requests.
    pub fn figure(&self, figure: Figure, op: Option<Op>) -> Option<f64> {
        Pool::of([self], &Pick { op, ..Pick::default() }).figure(figure)
    }

    /// Of all its requests, which for a replay includes the flushes. Empty unless it finished.
    pub fn latency(&self) -> Latency {
        Pool::of([self], &Pick::default()).latency
    }

    pub fn is_synthesised(&self) -> bool {
        matches!(&self.activity, Activity::Replay(facts) if facts.synthesised)
    }

    /// Its label, for where it stands among measurements that are not synthesised.
    pub fn marked_label(&self) -> String {
        format!("{}{}", self.tag.label, if self.is_synthesised() { " (synthesised)" } else { "" })
    }

    /// From the lowest offset that a workload could reach to the highest.
    pub fn span(&self) -> Option<Bytes> {
        let Activity::Workload(workload) = &self.activity else { return None };
        let (mut starts, mut ends) = (Vec::new(), Vec::new());
        for stream in &workload.streams {
            let (Extent::Exactly(offset), Extent::Exactly(span)) = (stream.offset, stream.span) else {
                return None;
            };
            starts.push(offset.0);
            ends.push(offset.0.saturating_add(span.0));
        }
        Some(Bytes(ends.iter().max()? - starts.iter().min()?))
    }

    /// The most of its span that it can have reached; random requests that repeat reach less.
    pub fn touched(&self) -> Bytes {
        let stats = &self.stats;
        let moved =
            Bytes(stats.read.bytes.saturating_add(stats.write.bytes).saturating_add(stats.trim.bytes));
        self.span().map_or(moved, |span| span.min(moved))
    }
}
