//! One analysis from the repeats of a test.

use std::collections::HashMap;

use super::steady::mean;
use super::warnings::{self, add_codes, add_new};
use super::{Metric, TestAnalysis, Value};
use crate::plan::Test;
use crate::result::Status;

pub(super) fn merge(test: &Test, mut runs: Vec<TestAnalysis>) -> TestAnalysis {
    let (status, planned) = (status(&runs), runs.len());
    let finished = runs.iter().filter(|run| run.status == Status::Done).count();
    // Runs that did not finish count only when there is nothing better.
    if finished > 0 {
        runs.retain(|run| run.status == Status::Done);
    } else {
        runs.truncate(1);
    }
    let mut merged =
        TestAnalysis { name: test.name.clone(), title: test.title.clone(), status, ..Default::default() };
    let mut samples: Vec<Vec<Metric>> = Vec::new();
    let mut index_of = HashMap::new();
    for (repeat, run) in runs.into_iter().enumerate() {
        for metric in run.metrics {
            let index = *index_of.entry(metric.key.clone()).or_insert(samples.len());
            samples.resize_with(samples.len().max(index + 1), Vec::new);
            // Within one run, a later metric replaces an earlier one of the same key.
            samples[index].truncate(repeat);
            samples[index].push(metric);
        }
        warnings::merge(&mut merged.warnings, run.warnings);
        add_new(&mut merged.not_checked, run.not_checked);
        add_new(&mut merged.labels, run.labels);
        if repeat == 0 {
            (merged.findings, merged.notes, merged.charts, merged.tables) =
                (run.findings, run.notes, run.charts, run.tables);
        }
    }
    if planned > 1 && finished > 0 {
        let which = match finished == planned {
            true => format!("{planned} repeats"),
            false => format!("the {finished} of {planned} repeats that finished"),
        };
        merged.notes.push(format!("Figures are means of {which}; all else is of the first."));
    }
    for repeats in samples {
        match average(repeats, finished > 0) {
            Ok(metric) => merged.metrics.extend(metric),
            Err(label) => merged.notes.push(format!("Inconclusive, since the repeats disagree: {label}.")),
        }
    }
    merged
}

fn status(runs: &[TestAnalysis]) -> Status {
    let gravity = |status: &&Status| match status {
        Status::Failed(_) => 0,
        Status::Pending => 1,
        Status::Done => 2,
        Status::Skipped(_) => 3,
    };
    runs.iter().map(|run| &run.status).min_by_key(gravity).cloned().unwrap_or_default()
}

/// Fails with the label of a yes-or-no metric on which the repeats disagree.
fn average(repeats: Vec<Metric>, are_finished: bool) -> Result<Option<Metric>, String> {
    let numbers: Vec<f64> = repeats.iter().filter_map(Metric::as_number).collect();
    let mut repeats = repeats.into_iter();
    let Some(mut metric) = repeats.next() else { return Ok(None) };
    for other in repeats {
        if numbers.is_empty() && other.value != metric.value {
            return Err(metric.label);
        }
        add_codes(&mut metric.warnings, other.warnings);
    }
    if !numbers.is_empty() {
        metric.value = Value::Number(mean(&numbers));
        metric.repeats = if are_finished { numbers } else { Vec::new() };
    }
    Ok(Some(metric))
}
