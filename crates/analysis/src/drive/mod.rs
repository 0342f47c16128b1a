//! Findings that explain a drive: its cliff, spare area, TRIM, cache, compression and heat.
//!
//! They come from the measurements alone, so a simulated drive is judged as a real one is.

mod compression;
mod consistency;
mod curve;
mod fall;
mod heat;
mod heat_soak;
mod idle_wake;
mod level;
mod snia;
mod spare_area;
#[cfg(test)]
mod tests;
mod trim;
mod write_cache;

use ssdlab_model::plan::Analysis;
use ssdlab_model::result::{Measurement, Review, TestRun};

use super::{Axis, Chart, Finding, Mark, MarkShape, Metric, Scale, Series, TestAnalysis, Tone, Unit};

/// Adds to `out` what this run shows. It is called for every run, finished or not.
pub(super) fn analyse(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    match review.test_of(run).presentation.analysis {
        Some(Analysis::Compressibility) => compression::analyse(review, run, out),
        Some(Analysis::Consistency) => consistency::analyse(review, run, out),
        Some(Analysis::SpareArea) => spare_area::analyse(run, out),
        Some(Analysis::Trim) => trim::analyse(run, out),
        Some(Analysis::WriteCache) => write_cache::analyse(review, run, out),
        Some(Analysis::HeatSoak) => heat_soak::analyse(review, run, out),
        Some(Analysis::IdleWake) => idle_wake::analyse(review, run, out),
        Some(Analysis::Snia) => snia::analyse(review, run, out),
        _ => {}
    }
}

fn say(out: &mut TestAnalysis, tone: Tone, text: String) {
    out.findings.push(Finding { tone, text });
}

fn inconclusive(out: &mut TestAnalysis, question: &str, reason: &str) {
    say(out, Tone::Inconclusive, format!("{question} is inconclusive: {reason}."));
}

/// A metric that carries the warnings of the measurement that it came from.
fn metric(key: &str, label: &str, value: f64, unit: Unit, source: &Measurement) -> Metric {
    Metric::number(key, label, value, unit).audited(source)
}

fn mark(label: impl Into<String>, shape: MarkShape) -> Mark {
    Mark { label: label.into(), shape }
}

fn series(name: impl Into<String>, points: Vec<(f64, f64)>) -> Series {
    Series { name: name.into(), points }
}

fn chart(id: &str, title: &str, x: Axis, y: Axis) -> Chart {
    Chart { id: id.to_owned(), title: title.to_owned(), x, y, ..Chart::default() }
}

fn linear(label: &str, unit: Unit) -> Axis {
    Axis::new(label, unit, Scale::Linear)
}

fn time_axis() -> Axis {
    linear("Time", Unit::Seconds)
}

fn speed_axis() -> Axis {
    linear("Speed", Unit::MbPerS)
}

/// The last measurement with this id that has anything to draw, finished or not.
fn drawable<'a>(run: &'a TestRun, id: &str) -> Option<&'a Measurement> {
    run.measurements.iter().rfind(|measurement| measurement.tag.id == id && !measurement.samples.is_empty())
}

fn is_file_based(review: &Review) -> bool {
    review.header.target.kind.is_file_based()
}
