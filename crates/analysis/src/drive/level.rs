//! The level at which a long run of writes ends, its spread, its stalls, and whether it still drifts.

use ssdlab_model::plan::Figure;
use ssdlab_model::result::Measurement;
use ssdlab_model::steady::{mean, slope};

use super::curve::Curve;
use crate::warnings::{add_codes, merge};
use crate::{Concern, TestAnalysis, Unsettled, Warning, WarningCode, series};

/// The share of a run's time that its steady level is taken from.
const STEADY_SHARE: f64 = 0.3;
/// As in SNIA's rule.
const MOST_DRIFT: f64 = 0.1;

#[derive(Debug, Clone, Copy)]
pub(super) struct Level {
    /// When the stretch that it is taken from begins, in seconds.
    pub from: f64,
    /// In the curve's unit.
    pub mean: f64,
    /// The standard deviation of the seconds, over their mean. `None` for fewer than three.
    pub variation: Option<f64>,
    /// The share of the mean by which it is rising, if that is over the limit and beyond chance.
    pub drift: Option<f64>,
}

impl Level {
    /// `fell_at` is the time of a cliff, before which nothing is steady.
    pub fn of(measurement: &Measurement, curve: &Curve, fell_at: Option<f64>) -> Self {
        let end = curve.end().seconds;
        let settled = fell_at.map_or(0.0, f64::ceil).min(end);
        let from = steady_from(end).max(settled);
        let seconds: Vec<f64> =
            seconds(measurement).filter(|point| point.0 > from).map(|point| point.1).collect();
        let variation =
            (seconds.len() >= 3 && mean(&seconds) > 0.0).then(|| deviation(&seconds) / mean(&seconds));
        // A slow recovery hides in the noise of the last stretch alone, so the one before it is tried too.
        let longer = (2.0 * from - end).max(settled);
        let drift = drift(curve, from).or_else(|| drift(curve, longer));
        Self { from, mean: curve.rate(from, end), variation, drift }
    }

    /// Why the level cannot be taken for steady state, if it cannot.
    pub fn doubt(&self, fell_at: Option<f64>) -> Option<Unsettled> {
        match (self.drift, fell_at) {
            (Some(drift), _) => Some(Unsettled::Drifting(drift)),
            (None, Some(at)) if 2.0 * at > self.from => Some(Unsettled::SoonAfterCliff),
            _ => None,
        }
    }
}

/// Where the last 30% of a run begins, on a whole second if it has several.
pub(super) fn steady_from(end: f64) -> f64 {
    let from = end * (1.0 - STEADY_SHARE);
    if end >= 4.0 { (from + 1e-3).floor() } else { from }
}

/// The IOPS of each second, by its end.
pub(super) fn seconds(measurement: &Measurement) -> impl Iterator<Item = (f64, f64)> {
    series::by_time(measurement, Figure::Iops, None).into_iter()
}

pub(super) fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len().max(2) - 1) as f64).sqrt()
}

/// Judged on the means of a few parts, since neighbouring seconds share their noise.
fn drift(curve: &Curve, from: f64) -> Option<f64> {
    const STANDARD_ERRORS: f64 = 3.0;
    let end = curve.end().seconds;
    let count = Some(((end - from) as usize).min(10)).filter(|count| *count >= 4)?;
    let parts = curve.rates(from, end, count);
    let (slope, count) = (slope(&parts), count as f64);
    let residuals: Vec<f64> =
        parts.iter().enumerate().map(|(index, rate)| rate - slope * index as f64).collect();
    // The standard error of a least-squares slope over n evenly spaced points is s·√(12 / (n(n² − 1))), where s
    // divides by n − 2. `deviation` divides by n − 1, which leaves this.
    let error = deviation(&residuals) * (12.0 / (count * (count + 1.0) * (count - 2.0))).sqrt();
    Some(slope * count / mean(&parts))
        .filter(|drift| drift.abs() > MOST_DRIFT && slope.abs() > STANDARD_ERRORS * error)
}

/// Raises `not-steady` on the test and on those of its metrics and charts whose key or id is listed.
pub(super) fn warn_not_steady(
    out: &mut TestAnalysis,
    measurement: &Measurement,
    doubt: Unsettled,
    concerned: &[&str],
) {
    let code = WarningCode::NotSteady;
    merge(
        &mut out.warnings,
        [Warning {
            concern: Concern::LevelNotSteady(doubt),
            measurements: vec![measurement.tag.label.clone()],
        }],
    );
    let metrics = out.metrics.iter_mut().map(|metric| (&metric.key, &mut metric.warnings));
    let charts = out.charts.iter_mut().map(|chart| (&chart.id, &mut chart.warnings));
    for (_, warnings) in metrics.chain(charts).filter(|(name, _)| concerned.contains(&name.as_str())) {
        add_codes(warnings, [code]);
    }
}

/// Runs of whole seconds in which nothing completed, as their start and end. There are none to be put down to
/// the drive if the host paused.
pub(super) fn stalls(measurement: &Measurement) -> Vec<(f64, f64)> {
    let runs = measurement.samples.chunk_by(|a, b| (a.ios() == 0) == (b.ios() == 0));
    let empty = runs.filter(|run| run[0].ios() == 0 && measurement.evidence.paused.is_none());
    let spans =
        empty.map(|run| (run[0].end.as_secs() - run[0].length.as_secs(), run[run.len() - 1].end.as_secs()));
    spans.filter(|(start, end)| end - start > 0.99).collect()
}
