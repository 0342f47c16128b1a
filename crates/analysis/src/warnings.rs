//! Carries the audit's warnings from measurements to their test, metrics, charts and tables.

use std::borrow::Borrow;
use std::ops::RangeInclusive;

use ssdlab_model::result::{Activity, Measurement, Outcome, TestRun};

use super::audit::{Audit, audit};
use super::{Chart, Metric, PlacedWarning, Row, Series, TestAnalysis, Unchecked, Warning, WarningCode};

pub(crate) const EVERY_POINT: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;

/// All that is to be said beside a measurement's own totals.
pub fn of(measurement: &Measurement) -> Audit {
    let mut audit = of_conditions(measurement);
    audit.warnings.extend(uneven(measurement));
    audit
}

/// Puts a measurement's mean in doubt, but not the figures that take its levels apart.
pub(crate) fn uneven(measurement: &Measurement) -> Option<Warning> {
    Some(Warning::about(measurement, crate::drive::uneven::of(measurement)?))
}

/// What puts any figure of a measurement in doubt; nothing for preparation, idling or what did not finish.
pub(crate) fn of_conditions(measurement: &Measurement) -> Audit {
    let mut audit = match measurement.activity {
        _ if measurement.outcome != Outcome::Done || measurement.tag.preparation => Audit::default(),
        Activity::Idle => Audit::default(),
        Activity::Imported { .. } => Audit { not_checked: vec![Unchecked::Imported], ..Audit::default() },
        _ => audit(measurement),
    };
    audit.warnings.iter_mut().for_each(|warning| warning.measurements = vec![measurement.tag.label.clone()]);
    audit
}

impl TestAnalysis {
    /// Raises a warning on the test, and on those of its metrics and charts whose key or id is listed.
    pub(crate) fn warn<K: ToString>(&mut self, warning: Warning, concerned: impl IntoIterator<Item = K>) {
        let concerned: Vec<String> = concerned.into_iter().map(|key| key.to_string()).collect();
        for metric in self.metrics.iter_mut().filter(|metric| concerned.contains(&metric.key)) {
            metric.warn([warning.clone()]);
        }
        for chart in self.charts.iter_mut().filter(|chart| concerned.contains(&chart.id)) {
            chart.warn(EVERY_POINT, std::slice::from_ref(&warning));
        }
        merge(&mut self.warnings, [warning]);
    }
}

impl Chart {
    /// Takes on the warnings of the one measurement that all of it draws.
    pub(crate) fn audited(mut self, measurement: &Measurement) -> Self {
        self.warn(EVERY_POINT, &of_conditions(measurement).warnings);
        self
    }

    pub(crate) fn warn(&mut self, x: RangeInclusive<f64>, warnings: &[Warning]) {
        self.series.iter_mut().for_each(|series| series.warn(x.clone(), warnings));
    }
}

impl Series {
    /// A bar or a point for each metric, at its x and with its warnings.
    pub(crate) fn of_metrics<M: Borrow<Metric>>(
        name: impl Into<String>,
        metrics: impl IntoIterator<Item = (f64, M)>,
    ) -> Self {
        let mut series = Self::new(name, Vec::new());
        metrics.into_iter().for_each(|(x, metric)| series.add(x, metric.borrow()));
        series
    }

    pub(crate) fn add(&mut self, x: f64, metric: &Metric) {
        self.points.extend(metric.as_number().map(|y| (x, y)));
        self.warn(x..=x, &metric.warnings);
    }

    /// Takes on the warnings of the one measurement that all of it draws.
    pub(crate) fn audited(mut self, measurement: &Measurement) -> Self {
        self.warn(EVERY_POINT, &of_conditions(measurement).warnings);
        self
    }

    /// Adds points that were drawn from one measurement, with its warnings.
    pub(crate) fn extend(&mut self, points: impl IntoIterator<Item = (f64, f64)>, measurement: &Measurement) {
        let earlier = self.points.len();
        self.points.extend(points);
        if let (Some(first), Some(last)) = (self.points.get(earlier), self.points.last()) {
            self.warn(first.0..=last.0, &of_conditions(measurement).warnings);
        }
    }

    pub(crate) fn warn(&mut self, x: RangeInclusive<f64>, warnings: &[Warning]) {
        let placed = |warning: &Warning| PlacedWarning { x: x.clone(), warning: warning.clone() };
        self.warnings.extend(warnings.iter().map(placed));
    }
}

impl Row {
    /// Each of its figures takes on the warnings of the one measurement that they all came from.
    pub(crate) fn audited(mut self, measurement: &Measurement) -> Self {
        let warnings = of_conditions(measurement).warnings;
        self.cells
            .iter_mut()
            .filter(|cell| cell.is_figure())
            .for_each(|cell| cell.flags.extend_from_slice(&warnings));
        self
    }
}

pub(super) fn add_codes(codes: &mut Vec<WarningCode>, more: impl IntoIterator<Item = WarningCode>) {
    codes.extend(more);
    codes.sort_unstable();
    codes.dedup();
}

pub fn add_new<T: PartialEq>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}

/// Keeps one warning of each code: the first one's figures, and all the measurements.
pub fn merge(warnings: &mut Vec<Warning>, more: impl IntoIterator<Item = Warning>) {
    for warning in more {
        match warnings.iter_mut().find(|known| known.is_like(&warning)) {
            Some(known) => add_new(&mut known.measurements, warning.measurements),
            None => warnings.push(warning),
        }
    }
}

pub(super) fn collect(run: &TestRun, out: &mut TestAnalysis) {
    for measurement in &run.measurements {
        let audit = of_conditions(measurement);
        merge(&mut out.warnings, audit.warnings);
        add_new(&mut out.not_checked, audit.not_checked);
        add_new(&mut out.notes, audit.facts);
    }
}

/// Lists `uneven` among the test's warnings for each measurement whose mean is one of its metrics.
pub(super) fn gather_uneven(out: &mut TestAnalysis) {
    let warnings = out.metrics.iter().flat_map(|metric| &metric.warnings);
    merge(&mut out.warnings, warnings.filter(|warning| warning.code() == WarningCode::Uneven).cloned());
}
