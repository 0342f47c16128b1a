//! Carries the audit's warnings from measurements to their test, metrics and charts.

use ssdlab_model::result::{Activity, Event, Measurement, Outcome, TestRun};
use ssdlab_model::steady::SNIA_WINDOW;

use super::audit::{Audit, audit};
use super::{Chart, Metric, TestAnalysis, Warning, WarningCode};

/// The audit of a measurement that gives figures; nothing for preparation, idling or what did not finish.
pub fn of(measurement: &Measurement) -> Audit {
    match measurement.activity {
        _ if measurement.outcome != Outcome::Done || measurement.tag.preparation => Audit::default(),
        Activity::Idle => Audit::default(),
        Activity::Imported { .. } => Audit {
            not_checked: vec![
                "Another tool measured these figures, so they could not be audited.".to_owned(),
            ],
            ..Audit::default()
        },
        _ => audit(measurement),
    }
}

impl Metric {
    /// Takes on the warnings of a measurement that it came from.
    pub fn audited(mut self, measurement: &Measurement) -> Self {
        add_codes(&mut self.warnings, of(measurement).warnings.iter().map(|warning| warning.code));
        self
    }
}

impl Chart {
    /// Takes on the warnings of a measurement that it draws.
    pub fn audited(mut self, measurement: &Measurement) -> Self {
        add_codes(&mut self.warnings, of(measurement).warnings.iter().map(|warning| warning.code));
        self
    }
}

pub(super) fn add_codes(codes: &mut Vec<WarningCode>, more: impl IntoIterator<Item = WarningCode>) {
    codes.extend(more);
    codes.sort_unstable();
    codes.dedup();
}

pub(super) fn add_new(sentences: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for sentence in more {
        if !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    }
}

/// Keeps one warning of each code: the first message, and all the measurements.
pub(super) fn merge(warnings: &mut Vec<Warning>, more: impl IntoIterator<Item = Warning>) {
    for warning in more {
        // Each alert of a drive says something else.
        let is_same = |known: &&mut Warning| {
            known.code == warning.code
                && (known.code != WarningCode::DriveHealth || known.message == warning.message)
        };
        match warnings.iter_mut().find(is_same) {
            Some(known) => add_new(&mut known.measurements, warning.measurements),
            None => warnings.push(warning),
        }
    }
}

pub(super) fn collect(run: &TestRun, out: &mut TestAnalysis) {
    for measurement in &run.measurements {
        let audit = of(measurement);
        let labelled = |warning| Warning { measurements: vec![measurement.tag.label.clone()], ..warning };
        merge(&mut out.warnings, audit.warnings.into_iter().map(labelled));
        add_new(&mut out.not_checked, audit.not_checked);
        add_new(&mut out.notes, audit.facts);
    }
}

/// Rounds that never settled put in doubt whatever the test measured, unless its own analysis said which figures.
pub(super) fn doubt_unsteady(run: &TestRun, out: &mut TestAnalysis) {
    let unsettled = run.events.iter().find_map(|event| match event {
        Event::Rounds { values, steady: false, .. } => Some(values.len()),
        _ => None,
    });
    let Some(rounds) = unsettled else { return };
    let code = WarningCode::NotSteady;
    let message = format!(
        "The drive had not reached steady state after {rounds} rounds (the rule looks at the last {SNIA_WINDOW}), so \
         these figures may still drift. Allow more rounds, or longer ones."
    );
    merge(&mut out.warnings, [Warning { code, message, measurements: Vec::new() }]);
    if out.metrics.iter().all(|metric| !metric.warnings.contains(&code)) {
        out.metrics.iter_mut().for_each(|metric| add_codes(&mut metric.warnings, [code]));
        out.charts.iter_mut().for_each(|chart| add_codes(&mut chart.warnings, [code]));
    }
}
