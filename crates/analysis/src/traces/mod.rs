//! Figures of trace replays and directory copies.

mod copy;
mod degrade;
mod fill_states;
mod pass;
mod storage_bench;

use ssdlab_model::plan::Analysis;
use ssdlab_model::result::{Activity, Review, TestRun};

use super::warnings::add_new;
use super::{Axis, Chart, ChartKind, Finding, Scale, Series, TestAnalysis, Tone, Unit};

pub(super) const SYNTHESISED: &str = "synthesised trace";

/// Adds to `out` what this run shows. It is called for every run, finished or not.
pub(super) fn analyse(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    match review.test_of(run).presentation.analysis {
        Some(Analysis::StorageBench) => storage_bench::analyse(run, out),
        Some(Analysis::FillStates) => fill_states::analyse(run, out),
        Some(Analysis::DegradeRecover) => degrade::analyse(run, out),
        Some(Analysis::DirectoryCopy) => copy::analyse(run, out),
        _ => {}
    }
}

/// Labels and notes that any test with a replay or a copy needs, whatever its analysis.
pub(super) fn describe(run: &TestRun, out: &mut TestAnalysis) {
    for measurement in &run.measurements {
        match &measurement.activity {
            Activity::Replay(facts) => {
                if facts.synthesised {
                    add_new(&mut out.labels, [SYNTHESISED.to_owned()]);
                }
                if !facts.notes.is_empty() {
                    add_new(&mut out.notes, [format!("{}: {}", facts.trace, facts.notes.join(" "))]);
                }
            }
            Activity::Copy(facts) => {
                if facts.modelled {
                    add_new(&mut out.labels, ["modelled copy".to_owned()]);
                }
                add_new(&mut out.notes, facts.notes.iter().cloned());
            }
            _ => {}
        }
    }
}

fn finding(tone: Tone, text: String) -> Finding {
    Finding { tone, text }
}

/// Each series has a value, or none, for each category.
fn bars(
    (id, title): (&str, &str),
    (label, unit): (&str, Unit),
    categories: Vec<String>,
    series: Vec<(&str, Vec<Option<f64>>)>,
) -> Chart {
    let drawn = |(name, values): (&str, Vec<Option<f64>>)| Series {
        name: name.to_owned(),
        points: values
            .into_iter()
            .enumerate()
            .filter_map(|(index, value)| Some((index as f64, value?)))
            .collect(),
    };
    Chart {
        id: id.to_owned(),
        title: title.to_owned(),
        kind: ChartKind::Bars(categories),
        y: Axis::new(label, unit, Scale::Linear),
        series: series.into_iter().map(drawn).collect(),
        ..Chart::default()
    }
}
