//! Warns of a mean that is taken over several levels.

use ssdlab_model::result::{Activity, Measurement, Outcome};

use super::curve::{Curve, counts_only_bytes};
use super::facts::RateUnit;
use super::shape::{LASTING_SECONDS, Shape};
use crate::catalogue::Kind;
use crate::{Concern, TestAnalysis, Warning};

/// Of a whole measurement. One that is meant to vary is not judged: a trace, a copy of unlike files, a workload
/// that pauses, or streams that start or end apart.
pub(crate) fn of(measurement: &Measurement) -> Option<Concern> {
    let (is_even_by_design, is_random) = match &measurement.activity {
        Activity::Workload(workload) => {
            let first = workload.streams.first()?;
            let is_even = workload.streams.iter().all(|stream| {
                let ends_with_the_rest = stream.background
                    || workload.streams.len() == 1
                    || (stream.limit == first.limit
                        && stream.limit.bytes.is_none()
                        && stream.limit.ios.is_none());
                stream.pause.is_none() && stream.start_delay == first.start_delay && ends_with_the_rest
            });
            (is_even, !first.is_sequential())
        }
        Activity::Imported { .. } => (true, measurement.stats.bytes() == 0),
        _ => (false, false),
    };
    let is_judged = is_even_by_design && measurement.outcome == Outcome::Done && !measurement.tag.preparation;
    let is_long_enough = measurement.samples.last()?.end.as_secs() >= 2.0 * LASTING_SECONDS - 0.5;
    if !is_judged || !is_long_enough || measurement.evidence.paused.is_some() {
        return None;
    }
    let has_requests = measurement.samples.iter().any(|sample| sample.ios() > 0);
    let has_bytes =
        counts_only_bytes(measurement) || measurement.samples.iter().any(|sample| sample.mb_per_s() > 0.0);
    let (curve, unit) = match has_requests && (is_random || !has_bytes) {
        true => (Curve::of_requests(measurement), RateUnit::Iops),
        false => (Curve::of_megabytes(measurement), RateUnit::MbPerS),
    };
    within(&Shape::of(&curve), curve.mean(), unit)
}

pub(super) fn within(shape: &Shape, mean: f64, unit: RateUnit) -> Option<Concern> {
    shape.uneven_bands().map(|bands| Concern::Uneven { mean, unit, bands })
}

/// Raises it on the test, and on the metric that is that mean.
pub(super) fn warn(concern: Option<Concern>, measurement: &Measurement, mean: &Kind, out: &mut TestAnalysis) {
    concern.into_iter().for_each(|concern| out.warn(Warning::about(measurement, concern), [mean]));
}
