//! The level at which a long run of writes ends, its spread, and whether it still drifts.

use ssdlab_model::plan::Figure;
use ssdlab_model::result::Measurement;
use ssdlab_model::steady::{mean, slope, variance};

use super::curve::{Curve, counts_only_bytes};
use crate::{Concern, Unsettled, Warning, series};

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
    /// The share by which it rose late in the run, if that is over the limit and beyond chance.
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
}

/// Where the last 30% of a run begins, on a whole second if it has several.
pub(super) fn steady_from(end: f64) -> f64 {
    let from = end * (1.0 - STEADY_SHARE);
    if end >= 4.0 { (from + 1e-3).floor() } else { from }
}

/// The rate of each second, by its end, in the unit of [`Curve::of_requests`].
pub(super) fn seconds(measurement: &Measurement) -> impl Iterator<Item = (f64, f64)> {
    let figure = if counts_only_bytes(measurement) { Figure::MbPerS } else { Figure::Iops };
    series::by_time(measurement, figure, None).into_iter()
}

pub(super) fn deviation(values: &[f64]) -> f64 {
    variance(values).sqrt()
}

/// Judged on the means of a few parts, since neighbouring seconds share their noise.
fn drift(curve: &Curve, from: f64) -> Option<f64> {
    const STANDARD_ERRORS: f64 = 3.0;
    let end = curve.end().seconds;
    let samples = (end - from) / (end / curve.len().max(1) as f64).max(1.0);
    let count = Some((samples as usize).min(10)).filter(|count| *count >= 4)?;
    let parts = curve.rates(from, end, count);
    let (slope, count) = (slope(&parts), count as f64);
    let residuals: Vec<f64> =
        parts.iter().enumerate().map(|(index, rate)| rate - slope * index as f64).collect();
    // The standard error of a least-squares slope over n evenly spaced points is s·√(12 / (n(n² − 1))), where s
    // divides by n − 2. `deviation` divides by n − 1, which leaves this.
    let error = deviation(&residuals) * (12.0 / (count * (count + 1.0) * (count - 2.0))).sqrt();
    let is_drifting =
        (slope * count / mean(&parts)).abs() > MOST_DRIFT && slope.abs() > STANDARD_ERRORS * error;
    // A line overshoots a step, so the size is taken from the ends themselves.
    let (first, last) = (mean(&parts[..2]), mean(&parts[parts.len() - 2..]));
    (is_drifting && first > 0.0).then(|| last / first - 1.0)
}

pub(super) fn not_steady(measurement: &Measurement, doubt: Unsettled) -> Warning {
    Warning::about(measurement, Concern::LevelNotSteady(doubt))
}
