//! Exactly how many reads and writes there are of each size.

use std::collections::BTreeMap;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::request::Op;
use ssdlab_model::units::Bytes;

/// The strongest preference of writes for large or small sizes that is tried.
const MAX_TILT: f64 = 20.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Class {
    pub op: Op,
    pub size: u64,
    pub count: u64,
}

#[derive(Debug, Clone)]
pub(super) struct Mix(pub Vec<Class>);

impl Mix {
    /// `shares` are of all requests. To reach `written`, the writes take more of the large or the small sizes.
    pub fn new(shares: &BTreeMap<u64, f64>, reads: u64, writes: u64, written: Option<Bytes>) -> Result<Self> {
        let sizes: Vec<u64> = shares.keys().copied().collect();
        let counts = apportion(&shares.values().copied().collect::<Vec<_>>(), reads + writes);
        let writes_at = |tilt: f64| -> Vec<f64> {
            let with_level = |level: f64| {
                let share = move |size: u64| 1.0 / (1.0 + (-level - tilt * (size as f64).ln()).exp());
                sizes.iter().zip(&counts).map(move |(size, count)| *count as f64 * share(*size))
            };
            with_level(solve(30.0 * MAX_TILT, writes as f64, |level| with_level(level).sum())).collect()
        };
        let bytes_at =
            |tilt: f64| writes_at(tilt).iter().zip(&sizes).map(|(count, size)| count * *size as f64).sum();
        let tilt = match written {
            None => 0.0,
            Some(bytes) => {
                let (least, most): (f64, f64) = (bytes_at(-MAX_TILT), bytes_at(MAX_TILT));
                if !((least * 0.995).floor()..=most * 1.005).contains(&(bytes.0 as f64)) {
                    let [least, most] = [least, most].map(|bytes| Bytes(bytes as u64).decimal());
                    return Err(Error::input(format!(
                        "{writes} writes of these sizes cannot come to {}",
                        bytes.decimal()
                    ))
                    .fix(format!("give `written` from {least} to {most}, or change the sizes")));
                }
                solve(MAX_TILT, bytes.0 as f64, bytes_at)
            }
        };
        let classes = sizes.iter().zip(&counts).zip(apportion(&writes_at(tilt), writes));
        let both = |((&size, &all), writes): ((&u64, &u64), u64)| {
            [
                Class { op: Op::Read, size, count: all.saturating_sub(writes) },
                Class { op: Op::Write, size, count: writes },
            ]
        };
        Ok(Self(classes.flat_map(both).filter(|class| class.count > 0).collect()))
    }

    pub fn requests(&self) -> u64 {
        self.0.iter().map(|class| class.count).sum()
    }
}

/// Where a rising function meets `target`, between `-bound` and `bound`.
fn solve(bound: f64, target: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (-bound, bound);
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        if function(middle) < target { low = middle } else { high = middle }
    }
    low
}

/// Whole numbers in proportion to `weights` that come to `total`, by the largest remainder.
fn apportion(weights: &[f64], total: u64) -> Vec<u64> {
    let sum = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let exact: Vec<f64> = weights.iter().map(|weight| weight / sum * total as f64).collect();
    let mut counts: Vec<u64> = exact.iter().map(|share| *share as u64).collect();
    let mut by_remainder: Vec<usize> = (0..exact.len()).collect();
    by_remainder.sort_by(|a, b| exact[*b].fract().total_cmp(&exact[*a].fract()));
    let missing = total.saturating_sub(counts.iter().sum());
    by_remainder.iter().take(missing as usize).for_each(|index| counts[*index] += 1);
    counts
}
