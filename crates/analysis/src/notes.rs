//! What a reader needs to know about the conditions of a test's figures.

use ssdlab_model::distinct;
use ssdlab_model::plan::Step;
use ssdlab_model::result::{Activity, Event, Measurement, Outcome, Review, Skip, TestRun};
use ssdlab_model::units::Bytes;

use super::steadiness::RoundsEnd;
use super::warnings::add_new;
use super::{Conditions, Label, Note, Reach, Shortening, TestAnalysis};

pub(super) fn add(review: &Review, run: &TestRun, rounds: &[RoundsEnd], out: &mut TestAnalysis) {
    let sets_state = |step: &&Step| match step {
        Step::Workload { workload, .. } => workload.new_file,
        step => matches!(step, Step::Erase | Step::Trim | Step::Fill { .. }),
    };
    let test = review.test_of(run);
    let is_imported_series = test.steps.is_empty()
        && !test.presentation.asks_for(ssdlab_model::plan::Analysis::Imported)
        && test.presentation.analysis.is_some();
    if review.header.target.kind.is_file_based()
        && (is_imported_series || Step::flatten(&test.steps).iter().any(sets_state))
    {
        out.labels.push(Label::FileBased);
        out.notes.push(Note::FileBased);
    }
    out.notes.extend(Conditions::of(std::slice::from_ref(run)).map(Note::Conditions));
    out.notes.extend(review.began_after_writes(run).then_some(Note::AfterOtherTests));
    let at_once = run.measurements.iter().map(|measurement| measurement.evidence.drives_at_once).max();
    out.notes.extend(at_once.filter(|drives| *drives > 1).map(Note::SharedHost));
    if let Some(cuts) = Shortening::of(test) {
        out.labels.push(Label::Shortened);
        out.notes.push(Note::Shortened(cuts));
    }
    let is_engine =
        |label: &Label| run.measurements.iter().any(|m| m.evidence.engine.as_deref() == Some(label.name()));
    out.labels.extend([Label::Polled, Label::Passthrough].into_iter().filter(is_engine));
    let addition = review.header.additions.iter().rfind(|addition| addition.tests.contains(&test.name));
    out.notes.extend(addition.map(|added| Note::Added {
        started: added.started,
        is_on_another_system: added.is_on_another_system,
    }));
    add_new(&mut out.notes, run.events.iter().filter_map(event));
    let ageing = run.measurements.iter().filter(|own| own.tag.id == "ageing" && own.tag.preparation);
    out.notes.extend(
        ageing.map(|own| own.stats.write.bytes).reduce(u64::saturating_add).map(Bytes).map(Note::Aged),
    );
    let ends = rounds.iter().map(|end| Note::Rounds { count: end.count, is_steady: end.is_steady });
    add_new(&mut out.notes, ends);
    out.notes.extend(skipped(run));
    for measurement in &run.measurements {
        let label = measurement.tag.label.clone();
        match &measurement.outcome {
            Outcome::Failed(cause) => out.notes.push(Note::Failed { label, cause: cause.to_string() }),
            // A round is meant to be broken off, and its check gives the figures.
            Outcome::Unfinished if measurement.activity == Activity::PowerCut => {}
            Outcome::Unfinished => out.notes.push(Note::Unfinished { label }),
            Outcome::Done | Outcome::Skipped(_) => {}
        }
    }
}

impl Conditions {
    /// Of these runs taken together; `None` if they measured nothing.
    pub fn of(runs: &[TestRun]) -> Option<Self> {
        let is_ours = |m: &&Measurement| !matches!(m.activity, Activity::Imported { .. } | Activity::Idle);
        let finished = runs
            .iter()
            .flat_map(|run| &run.measurements)
            .filter(is_ours)
            .filter(|m| m.outcome == Outcome::Done);
        let (preparing, measuring): (Vec<&Measurement>, Vec<_>) = finished.partition(|m| m.tag.preparation);
        let written = |measurements: &[&Measurement]| {
            let with_ramp = |m: &&Measurement| m.stats.write.bytes.max(m.evidence.sent_write.bytes);
            Bytes(measurements.iter().map(with_ramp).fold(0, u64::saturating_add))
        };
        let states = distinct(measuring.iter().map(|measurement| measurement.state));
        let reach = (measuring.iter())
            .filter_map(|m| Some(Reach { span: m.span()?, touched: m.touched() }))
            .reduce(|a, b| Reach { span: a.span.max(b.span), touched: a.touched.max(b.touched) });
        (!states.is_empty()).then(|| Self {
            states,
            written: written(&measuring),
            written_in_preparation: written(&preparing),
            reach,
        })
    }
}

fn event(event: &Event) -> Option<Note> {
    Some(match event {
        // The test's status says so, or the event of its earlier failure.
        Event::MediaError { .. } => return None,
        Event::FailedBefore { cause } => Note::FailedBefore(cause.to_string()),
        Event::Erased { methods } => Note::Erased(distinct(methods.iter().copied())),
        // Whether they count is not for the event alone to say.
        Event::Rounds { .. } => return None,
        Event::Note(note) => Note::Recorded(note.to_string()),
    })
}

/// Steps that were skipped for the same reason, sizes aside, share a note.
fn skipped(run: &TestRun) -> Vec<Note> {
    let mut groups: Vec<(&Skip, Note)> = Vec::new();
    for measurement in &run.measurements {
        let Outcome::Skipped(reason) = &measurement.outcome else { continue };
        match groups.iter_mut().find(|(first, _)| first.is_like(reason)) {
            Some((_, Note::Skipped { more, .. })) => *more += 1,
            _ => {
                let label = measurement.tag.label.clone();
                groups.push((reason, Note::Skipped { label, more: 0, reason: reason.to_string() }));
            }
        }
    }
    groups.into_iter().map(|(_, note)| note).collect()
}
