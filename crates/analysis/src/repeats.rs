//! One analysis from the repeats of a test.

use std::collections::HashMap;

use ssdlab_model::plan::Test;
use ssdlab_model::result::Pool;
use ssdlab_model::result::{Status, TestRun};
use ssdlab_model::steady::mean;

use super::warnings::{self, add_codes, add_new};
use super::{Metric, TestAnalysis, Unit, Value};

pub(super) fn merge(test: &Test, mut runs: Vec<(&TestRun, TestAnalysis)>) -> TestAnalysis {
    let (status, planned) = (status(&runs), runs.len());
    let finished = runs.iter().filter(|(run, _)| run.status == Status::Done).count();
    // Runs that did not finish count only when there is nothing better.
    if finished > 0 {
        runs.retain(|(run, _)| run.status == Status::Done);
    } else {
        runs.truncate(1);
    }
    let mut merged =
        TestAnalysis { name: test.name.clone(), title: test.title.clone(), status, ..Default::default() };
    let (runs, analyses): (Vec<&TestRun>, Vec<TestAnalysis>) = runs.into_iter().unzip();
    // Each metric, as each repeat has it.
    let mut samples: Vec<Vec<Option<Metric>>> = Vec::new();
    let mut index_of = HashMap::new();
    for (repeat, run) in analyses.into_iter().enumerate() {
        for metric in run.metrics {
            let index = *index_of.entry(metric.key.clone()).or_insert(samples.len());
            samples.resize_with(samples.len().max(index + 1), || vec![None; runs.len()]);
            // Within one run, a later metric replaces an earlier one of the same key.
            samples[index][repeat] = Some(metric);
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
        merged.notes.push(format!("Figures are means of {which}, with the latencies of all their requests taken together; all else is of the first."));
    }
    for repeats in samples {
        let metric = combine(&runs, repeats, &mut merged.notes);
        merged.metrics.extend(metric.map(|metric| Metric { source: None, ..metric }));
    }
    merged
}

fn status(runs: &[(&TestRun, TestAnalysis)]) -> Status {
    let gravity = |status: &&Status| match status {
        Status::Failed(_) => 0,
        Status::Pending => 1,
        Status::Done => 2,
        Status::Skipped(_) => 3,
    };
    runs.iter().map(|(run, _)| &run.status).min_by_key(gravity).cloned().unwrap_or_default()
}

/// One metric from its repeats. A note says where that is not simply a figure of them all.
fn combine(runs: &[&TestRun], repeats: Vec<Option<Metric>>, notes: &mut Vec<String>) -> Option<Metric> {
    let pooled = pooled_latency(runs, &repeats);
    let having: Vec<Metric> = repeats.into_iter().flatten().collect();
    let numbers: Vec<f64> = having.iter().filter_map(Metric::as_number).collect();
    let (count, all) = (having.len(), runs.len());
    let mut having = having.into_iter();
    let mut metric = having.next()?;
    for other in having {
        if numbers.is_empty() && other.value != metric.value {
            notes.push(format!("Inconclusive, since the repeats disagree: {}.", metric.label));
            return None;
        }
        add_codes(&mut metric.warnings, other.warnings);
    }
    if count < all && pooled.is_none() {
        // A slow repeat is the one that has too few requests for a percentile, so the rest would flatter.
        if metric.unit == Unit::Microseconds {
            notes.push(format!(
                "Left out, since it is from only {count} of the {all} repeats: {}.",
                metric.label
            ));
            return None;
        }
        notes.push(format!(
            "From only {count} of the {all} repeats, since the rest lack it: {}.",
            metric.label
        ));
    }
    if !numbers.is_empty() {
        metric.value = Value::Number(pooled.unwrap_or_else(|| mean(&numbers)));
        // The spread of some repeats is no error bar for a figure of all.
        let is_of_these = count == all || pooled.is_none();
        metric.repeats = if is_of_these && runs[0].status == Status::Done { numbers } else { Vec::new() };
    }
    Some(metric)
}

/// A latency over the requests of every repeat, also of one that has too few to bear the figure alone.
fn pooled_latency(runs: &[&TestRun], repeats: &[Option<Metric>]) -> Option<f64> {
    let first = repeats.iter().flatten().next()?.source.as_ref().filter(|_| runs.len() > 1)?;
    let measurements = runs.iter().zip(repeats).flat_map(|(run, metric)| {
        let source = metric.as_ref().and_then(|metric| metric.source.as_ref()).unwrap_or(first);
        run.measurements.iter().filter(|measurement| source.tags.contains(&measurement.tag))
    });
    Pool::of(measurements, &first.pick).figure(first.pick.figure)
}
