//! Carries the audit's warnings from measurements to their test, metrics and charts.

use ssdlab_model::result::{Activity, Measurement, Outcome, TestRun};

use super::audit::{Audit, audit};
use super::drive::uneven;
use super::{Chart, Metric, TestAnalysis, Unchecked, Warning, WarningCode};

/// All that is to be said beside a measurement's own totals.
pub fn of(measurement: &Measurement) -> Audit {
    let mut audit = of_conditions(measurement);
    audit.warnings.extend(uneven::of(measurement).map(Warning::from));
    audit
}

/// What puts any figure of a measurement in doubt; nothing for preparation, idling or what did not finish.
fn of_conditions(measurement: &Measurement) -> Audit {
    match measurement.activity {
        _ if measurement.outcome != Outcome::Done || measurement.tag.preparation => Audit::default(),
        Activity::Idle => Audit::default(),
        Activity::Imported { .. } => Audit { not_checked: vec![Unchecked::Imported], ..Audit::default() },
        _ => audit(measurement),
    }
}

impl Metric {
    /// Takes on the warnings of a measurement that it came from.
    pub fn audited(mut self, measurement: &Measurement) -> Self {
        add_codes(
            &mut self.warnings,
            of_conditions(measurement).warnings.iter().map(|warning| warning.code()),
        );
        self
    }
}

impl Chart {
    /// Takes on the warnings of a measurement that it draws.
    pub fn audited(mut self, measurement: &Measurement) -> Self {
        add_codes(
            &mut self.warnings,
            of_conditions(measurement).warnings.iter().map(|warning| warning.code()),
        );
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
pub(super) fn merge(warnings: &mut Vec<Warning>, more: impl IntoIterator<Item = Warning>) {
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
        let labelled = |warning| Warning { measurements: vec![measurement.tag.label.clone()], ..warning };
        merge(&mut out.warnings, audit.warnings.into_iter().map(labelled));
        add_new(&mut out.not_checked, audit.not_checked);
        add_new(&mut out.notes, audit.facts);
    }
}

/// Explains `uneven` on the metrics that are plain means. An analysis that takes levels apart warns for itself.
pub(super) fn explain_uneven(run: &TestRun, out: &mut TestAnalysis) {
    let is_marked = out.metrics.iter().any(|metric| metric.warnings.contains(&WarningCode::Uneven));
    if is_marked && out.warnings.iter().all(|warning| warning.code() != WarningCode::Uneven) {
        let warning = |m: &Measurement| {
            Some(Warning { concern: uneven::of(m)?, measurements: vec![m.tag.label.clone()] })
        };
        merge(&mut out.warnings, run.measurements.iter().filter_map(warning));
    }
}
