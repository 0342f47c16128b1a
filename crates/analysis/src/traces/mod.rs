//! Figures of trace replays and directory copies.

pub mod copy;
pub mod degrade;
pub mod facts;
pub mod fill_states;
mod pass;
pub mod storage_bench;

use ssdlab_model::result::{Activity, TestRun};

use super::warnings::add_new;
use super::{Axis, Chart, ChartKind, Label, Note, Scale, Series, TestAnalysis, Unit};

/// Labels and notes that any test with a replay or a copy needs, whatever its analysis.
pub(super) fn describe(run: &TestRun, out: &mut TestAnalysis) {
    for measurement in &run.measurements {
        match &measurement.activity {
            Activity::Replay(facts) => {
                if facts.synthesised {
                    add_new(&mut out.labels, [Label::SynthesisedTrace]);
                }
                if !facts.notes.is_empty() {
                    add_new(
                        &mut out.notes,
                        [Note::OfTrace {
                            trace: facts.trace.clone(),
                            notes: facts.notes.iter().map(|note| note.text()).collect(),
                        }],
                    );
                }
            }
            Activity::Copy(facts) => {
                if facts.modelled {
                    add_new(&mut out.labels, [Label::ModelledCopy]);
                }
                add_new(&mut out.notes, facts.notes.iter().cloned().map(Note::Recorded));
            }
            _ => {}
        }
    }
}

/// Each series has a value, or none, for each category.
fn bars(
    (id, title): (&str, &str),
    (label, unit): (&str, Unit),
    categories: Vec<String>,
    series: Vec<(&str, Vec<Option<f64>>)>,
) -> Chart {
    let drawn = |(name, values): (&str, Vec<Option<f64>>)| {
        let points = values.into_iter().enumerate().filter_map(|(index, value)| Some((index as f64, value?)));
        Series::new(name, points.collect())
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
