//! A figure of some measurements, as a metric.

use ssdlab_model::plan::{Figure, Pick};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Measurement, Pool};

use super::{LatencySource, Metric, Unit, series};

pub fn unit_of(figure: Figure) -> Unit {
    match figure {
        Figure::MbPerS => Unit::MbPerS,
        Figure::Iops => Unit::Iops,
        _ => Unit::Microseconds,
    }
}

impl Metric {
    /// A figure of one measurement, with its warnings and its second-by-second series.
    pub fn from_measurement(
        key: impl Into<String>,
        label: impl Into<String>,
        measurement: &Measurement,
        figure: Figure,
        op: Option<Op>,
    ) -> Option<Self> {
        Self::pooled(key, label, &[measurement], &Pick { figure, op, ..Pick::default() })
    }

    /// A figure of several measurements, as though they were one.
    pub(super) fn pooled(
        key: impl Into<String>,
        label: impl Into<String>,
        measurements: &[&Measurement],
        pick: &Pick,
    ) -> Option<Self> {
        let value = Pool::of(measurements.iter().copied(), pick).figure(pick.figure)?;
        let mut metric = Self::number(key, label, value, unit_of(pick.figure));
        if pick.figure.is_latency() {
            let tags = measurements.iter().map(|measurement| measurement.tag.clone()).collect();
            metric.source = Some(Box::new(LatencySource { pick: pick.clone(), tags }));
        }
        let is_mean = matches!(pick.figure, Figure::MbPerS | Figure::Iops | Figure::MeanLatency);
        for measurement in measurements {
            metric = metric.audited(measurement);
            // The slow end of a write is no part of its peak.
            let is_cut = pick.peak && measurement.fast_start().is_some();
            if is_mean && pick.stream.is_none() && !is_cut {
                if !pick.figure.is_latency() && crate::drive::uneven::of(measurement).is_some() {
                    crate::warnings::add_codes(&mut metric.warnings, [crate::WarningCode::Uneven]);
                }
                metric
                    .series
                    .extend(series::by_time(measurement, pick.figure, pick.op).iter().map(|point| point.1));
            }
        }
        Some(metric)
    }
}
