//! What a reader needs to know about the conditions of a test's figures.

use ssdlab_model::plan::Step;
use ssdlab_model::result::{Activity, Event, Measurement, Outcome, Review, TestRun};
use ssdlab_model::units::Bytes;

use super::warnings::add_new;
use super::{Analysed, TestAnalysis};

const CONDITIONS: &str = "Drive state: ";

impl Analysed {
    /// For tests that are the rows of one table: their conditions taken together, and each other note once.
    pub fn notes_on_rows(&self, rows: &[&TestAnalysis]) -> Vec<String> {
        let mut notes: Vec<String> = conditions(&self.review.runs).into_iter().collect();
        for test in rows {
            let named = |note: &String| match rows.iter().all(|other| other.notes.contains(note)) {
                true => note.clone(),
                false => format!("{}: {note}", test.title),
            };
            add_new(&mut notes, test.notes.iter().filter(|note| !note.starts_with(CONDITIONS)).map(named));
        }
        notes
    }
}

pub(super) fn add(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    let sets_state = |step: &&Step| matches!(step, Step::Erase | Step::Trim | Step::Fill { .. });
    if review.header.target.kind.is_file_based()
        && Step::flatten(&review.test_of(run).steps).iter().any(sets_state)
    {
        out.labels.push("file-based".to_owned());
        out.notes
            .push("File-based: the states are those of the test file, not of the whole drive.".to_owned());
    }
    out.notes.extend(conditions(std::slice::from_ref(run)));
    add_new(&mut out.notes, run.events.iter().map(event));
    out.notes.extend(skipped(run));
    for measurement in &run.measurements {
        let label = &measurement.tag.label;
        match &measurement.outcome {
            Outcome::Failed(cause) => out.notes.push(format!("{label} failed: {}", sentence(cause))),
            Outcome::Unfinished => out.notes.push(format!("{label} did not finish, and gives no figure.")),
            Outcome::Done | Outcome::Skipped(_) => {}
        }
    }
}

fn sentence(text: &str) -> String {
    format!("{}.", text.trim_end_matches('.'))
}

/// The drive's state, and how much was written and touched: a short test may measure only a cache.
fn conditions(runs: &[TestRun]) -> Option<String> {
    let is_ours = |m: &&Measurement| !matches!(m.activity, Activity::Imported { .. } | Activity::Idle);
    let finished =
        runs.iter().flat_map(|run| &run.measurements).filter(is_ours).filter(|m| m.outcome == Outcome::Done);
    let (preparing, measuring): (Vec<&Measurement>, Vec<_>) = finished.partition(|m| m.tag.preparation);
    let written = |measurements: &[&Measurement]| {
        let with_ramp = |m: &&Measurement| m.stats.write.bytes.max(m.evidence.sent_write.bytes);
        Bytes(measurements.iter().map(with_ramp).fold(0, u64::saturating_add))
    };
    let mut states = Vec::new();
    add_new(&mut states, measuring.iter().map(|measurement| measurement.state.to_string()));
    let mut text =
        format!("{CONDITIONS}{}.", Some(states.join(", then ")).filter(|states| !states.is_empty())?);
    text += &match (written(&measuring), written(&preparing)) {
        (Bytes(0), Bytes(0)) => " Wrote nothing.".to_owned(),
        (Bytes(0), preparation) => format!(" Wrote {} in preparation.", preparation.decimal()),
        (measured, Bytes(0)) => format!(" Wrote {}.", measured.decimal()),
        (measured, preparation) => {
            format!(" Wrote {}, and {} in preparation.", measured.decimal(), preparation.decimal())
        }
    };
    let ranges = || measuring.iter().filter_map(|m| Some((m.touched(), m.span()?)));
    // A decimal capacity that was rounded to whole blocks is best known by its decimal name.
    let name = |span: Bytes| match span.0.is_multiple_of(Bytes::mib(1).0) || span < Bytes::mib(1) {
        true => span.to_string(),
        false => span.decimal(),
    };
    text += &match ranges().map(|range| range.0).max().zip(ranges().map(|range| range.1).max()) {
        Some((touched, span)) if touched < span => {
            format!(" Ranged over {}; no measurement touched more than {}.", name(span), touched.decimal())
        }
        Some((_, span)) => format!(" Ranged over {}.", name(span)),
        None => String::new(),
    };
    Some(text)
}

fn event(event: &Event) -> String {
    match event {
        Event::Erased { methods } => {
            let mut names = Vec::new();
            add_new(&mut names, methods.iter().map(|method| method.name().to_owned()));
            format!("Erase: {}.", names.join(", "))
        }
        Event::Rounds { values, steady: true, .. } => {
            format!("Steady after {} rounds, by SNIA's rule.", values.len())
        }
        Event::Rounds { values, .. } => format!("Not steady after {} rounds, by SNIA's rule.", values.len()),
        Event::Note { text } => text.clone(),
    }
}

/// Steps that were skipped for the same reason, sizes aside, share a note.
fn skipped(run: &TestRun) -> Vec<String> {
    let gist = |reason: &str| -> String {
        reason.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == 'B')).collect()
    };
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for measurement in &run.measurements {
        let Outcome::Skipped(reason) = &measurement.outcome else { continue };
        match groups.iter_mut().find(|(first, _)| gist(first) == gist(reason)) {
            Some((_, labels)) => labels.push(&measurement.tag.label),
            None => groups.push((reason, vec![&measurement.tag.label])),
        }
    }
    let note = |(reason, labels): (&str, Vec<&str>)| match labels.len() {
        1 => format!("Skipped {}: {}", labels[0], sentence(reason)),
        count => format!("Skipped {} and {} more like it: {}", labels[0], count - 1, sentence(reason)),
    };
    groups.into_iter().map(note).collect()
}
