//! Rules for when a series has stopped changing.

use crate::plan::{SPREAD_ID, Settle};
use crate::result::{Activity, DriveState, Measurement, Sample, TargetInfo, TargetKind};

/// SNIA's rule looks at this many rounds.
pub const SNIA_WINDOW: usize = 5;

/// Over the last five rounds, the range is within 20% of the mean and the fitted line moves by at most 10%.
pub fn snia_steady(rounds: &[f64]) -> bool {
    let Some(window) = rounds.last_chunk::<SNIA_WINDOW>() else { return false };
    let mean = mean(window);
    let range =
        window.iter().copied().fold(f64::MIN, f64::max) - window.iter().copied().fold(f64::MAX, f64::min);
    mean > 0.0 && range <= 0.2 * mean && slope(window).abs() * (SNIA_WINDOW - 1) as f64 <= 0.1 * mean
}

/// Why garbage collection may not be at work, however level the speed is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shortfall {
    /// A file, a partition or a `--size` leaves the rest of the flash as it was found.
    PartOfDrive,
    /// Only this share of the capacity was written in the way that is being judged.
    Written(f64),
    NoWrites,
}

/// What is lacking before the rounds at the end of `measurements` can be called steady.
///
/// Collection begins when the free flash is used up: the spare area, and all that the test leaves empty. It has settled
/// when it has also been through the rest. Together those are at least the capacity. That much must be written before
/// the rounds that count, and at random if they are random, since a sequential fill leaves nothing to collect.
pub fn shortfall(measurements: &[Measurement], target: &TargetInfo) -> Option<Shortfall> {
    let round = |measurement: &Measurement| measurement.tag.at.get("round").copied();
    let last = round(measurements.last()?)?;
    let mut later = last;
    let in_window = measurements.iter().rev().take_while(|measurement| match round(measurement) {
        Some(round) => round <= std::mem::replace(&mut later, round) && round > last - SNIA_WINDOW as f64,
        // A fill in the middle of a round is part of it.
        None => measurement.tag.id.ends_with("fill"),
    });
    let (before, window) = measurements.split_at(measurements.len() - in_window.count());
    let window: Vec<&Measurement> =
        window.iter().filter(|m| round(m).is_some() && m.stats.write.bytes > 0).collect();
    if window.is_empty() {
        return Some(Shortfall::NoWrites);
    }
    // Quick preconditioning has its own measurement of whether garbage collection is at work and level.
    let since_erase = before.iter().rposition(|measurement| measurement.written_before.0 == 0).unwrap_or(0);
    let was_spread =
        before[since_erase..].iter().any(|own| own.tag.preparation && own.tag.id.ends_with(SPREAD_ID));
    if was_spread && target.is_whole_drive() && matches!(window[0].state, DriveState::Steady { .. }) {
        return None;
    }
    shortfall_after(before, window.iter().any(|measurement| is_random(measurement)), target)
}

/// What is lacking after these measurements, for writes that are random or sequential.
pub fn shortfall_after(before: &[Measurement], for_random: bool, target: &TargetInfo) -> Option<Shortfall> {
    match target.kind {
        TargetKind::Null => return None,
        _ if !target.is_whole_drive() => return Some(Shortfall::PartOfDrive),
        _ => {}
    }
    let since_erase = before.iter().rposition(|measurement| measurement.written_before.0 == 0).unwrap_or(0);
    let counted = before[since_erase..].iter().filter(|measurement| !for_random || is_random(measurement));
    let written: f64 = counted.map(|m| m.stats.write.bytes.max(m.evidence.sent_write.bytes) as f64).sum();
    let capacities = written / target.capacity.0 as f64;
    (capacities < 1.0).then_some(Shortfall::Written(capacities))
}

fn is_random(measurement: &Measurement) -> bool {
    match &measurement.activity {
        Activity::Workload(workload) => workload.streams.iter().any(|stream| !stream.is_sequential()),
        _ => true,
    }
}

impl TargetInfo {
    /// Whether all of each drive is under test, give or take what rounding to stripes and sectors leaves.
    pub fn is_whole_drive(&self) -> bool {
        let drives = self.drive_capacity().unwrap_or(self.capacity);
        !self.kind.is_file_based() && self.capacity.0 as f64 >= 0.98 * drives.0 as f64
    }
}

/// fio's rule, over the latest window of one-second samples.
pub fn has_settled(rule: &Settle, samples: &[Sample]) -> bool {
    let judged = &samples[samples.partition_point(|sample| sample.end <= rule.after)..];
    let Some(first) = judged.len().checked_sub((rule.window.as_secs() as usize).max(2)) else { return false };
    let rate = |sample: &Sample| if rule.bandwidth { sample.mb_per_s() * 1e6 } else { sample.iops() };
    let rates: Vec<f64> = judged[first..].iter().map(rate).collect();
    let mean = mean(&rates);
    let movement = if rule.slope {
        slope(&rates).abs()
    } else {
        rates.iter().map(|rate| (rate - mean).abs()).fold(0.0, f64::max)
    };
    mean > 0.0 && movement <= if rule.relative { rule.tolerance / 100.0 * mean } else { rule.tolerance }
}

/// Zero if there are no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// The sample variance, with Bessel's correction; zero for a single value.
pub fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len().max(2) - 1) as f64
}

/// The least-squares slope, per step.
pub fn slope(values: &[f64]) -> f64 {
    let middle = (values.len() as f64 - 1.0) / 2.0;
    let (covariance, variance) =
        values.iter().enumerate().fold((0.0, 0.0), |(covariance, variance), (index, value)| {
            let distance = index as f64 - middle;
            (covariance + distance * value, variance + distance * distance)
        });
    if variance > 0.0 { covariance / variance } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_the_range_and_the_slope_must_be_small() {
        assert!(snia_steady(&[900.0, 100.0, 109.0, 91.0, 105.0, 100.0]));
        assert!(!snia_steady(&[100.0, 112.0, 88.0, 110.0, 100.0]), "a range of 24%");
        assert!(!snia_steady(&[106.0, 103.0, 100.0, 97.0, 94.0]), "a drift of 12%");
        assert!(!snia_steady(&[100.0; 4]), "too few rounds");
    }
}
