//! The short labels that travel with a figure: where it came from, and why to doubt it.

use crate::words::Words;
use askama::Template;
use serde::Serialize;
use ssdlab_analysis::Label;
use ssdlab_analysis::compare::ScalingRow;
use ssdlab_analysis::{TestAnalysis, WarningCode};
use ssdlab_model::result::Status;

use crate::lineup::Lineup;

/// The reasons for the labels that mean the same wherever they stand, by how their text begins. A page gives each
/// once, as it may hold thousands of such labels.
pub(crate) const GLOSSARY: [(&str, &str); 9] = [
    (
        "simulated",
        "From ssdlab's model of an SSD, not from a real drive. For figures to quote, review the drive itself.",
    ),
    (
        "imported from",
        "Another tool measured this, so ssdlab's audit has not checked it. To check it, review the drive with ssdlab.",
    ),
    (
        "no drive",
        "The null target completes every request at once, so this is ssdlab's own cost. Review a drive or a folder.",
    ),
    (
        "file-based",
        "The test ran in a file, so it could not erase or fill the whole drive. For known states, review the device itself.",
    ),
    (
        "synthesised trace",
        "The workload was made from statistics, not recorded, so it cannot be set against published scores. To use your own, record a trace.",
    ),
    (
        "modelled copy",
        "A simulated drive has no filesystem, so the copy's requests were modelled. For a real copy, review a folder.",
    ),
    (
        "power log's alignment assumed",
        "Nothing showed how the meter's clock aligns with the review's. Attach the log again with --offset or --start.",
    ),
    (
        "shortened",
        "The test was cut to fit --within or --max-write, and a shorter test may flatter a drive. Run it with no budget to compare it with full ones.",
    ),
    (
        "no error bar",
        "This rests on one run of each drive, whose noise is unknown. Review them with --repeats 3 to learn it.",
    ),
];

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Template)]
#[template(
    ext = "html",
    source = r#" <span class="flag {{ kind }}" tabindex="0" role="button"{% if !detail.is_empty() %} title="{{ detail }}"{% endif %}>{{ text }}</span>"#
)]
pub(crate) struct Flag {
    pub text: String,
    /// Its style class.
    pub kind: &'static str,
    pub detail: String,
}

impl Flag {
    pub fn new(kind: &'static str, text: impl Into<String>) -> Self {
        Self { text: text.into(), kind, detail: String::new() }
    }

    pub fn origin(text: impl Into<String>) -> Self {
        Self::new("origin", text)
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new("plain", text)
    }

    pub fn caution(text: impl Into<String>) -> Self {
        Self::new("caution", text)
    }

    pub fn because(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn no_error_bar() -> Self {
        Self::plain("no error bar")
    }

    /// Of a ratio between these two results.
    pub fn of_scaling(lineup: &Lineup, drives: [usize; 2], row: &ScalingRow) -> Vec<Self> {
        let mut flags: Vec<Self> = Vec::new();
        for test in drives.into_iter().filter_map(|drive| lineup.results[drive].test(&row.test)) {
            let codes = test.metric(&row.key).map(|metric| metric.codes()).unwrap_or_default();
            let new: Vec<Self> = Self::labels(test)
                .chain(Self::warnings(test, &codes))
                .filter(|flag| !flag.is_in(&flags))
                .collect();
            flags.extend(new);
        }
        flags
    }

    pub fn unlike(differences: &[String]) -> Option<Self> {
        (!differences.is_empty()).then(|| Self::caution("not like with like").because(differences.join("; ")))
    }

    pub fn status(status: &Status) -> Option<Self> {
        match status {
            Status::Done => None,
            Status::Pending => {
                Some(Self::caution("incomplete").because("The review stopped before this test ended."))
            }
            Status::Skipped(reason) => Some(Self::plain("skipped").because(&reason.to_string())),
            Status::Failed(reason) => Some(Self::new("bad", "failed").because(&reason.to_string())),
        }
    }

    pub fn labels(test: &TestAnalysis) -> impl Iterator<Item = Self> {
        let label = |label: &Label| match label {
            Label::SynthesisedTrace => Self::origin(label.name()),
            _ => Self::plain(label.name()),
        };
        test.labels.iter().map(label).chain(Self::status(&test.status))
    }

    pub fn warnings(test: &TestAnalysis, codes: &[WarningCode]) -> impl Iterator<Item = Self> {
        codes.iter().map(|code| {
            let warning = test.warnings.iter().find(|warning| warning.code() == *code);
            Self::caution(code.name()).because(warning.map(Words::words).unwrap_or_default())
        })
    }

    /// Those that all of these have.
    pub fn common<'a>(mut sets: impl Iterator<Item = &'a [Self]>) -> Vec<Self> {
        let mut common = sets.next().unwrap_or_default().to_vec();
        sets.for_each(|set| common.retain(|flag| flag.is_in(set)));
        common
    }

    /// Each distinct one, saying so where only some have it.
    pub fn summarise<'a>(sets: impl Iterator<Item = &'a [Self]> + Clone) -> Vec<Self> {
        let mut distinct: Vec<Self> = Vec::new();
        for flag in sets.clone().flatten() {
            if !flag.is_in(&distinct) {
                distinct.push(flag.clone());
            }
        }
        for flag in distinct.iter_mut().filter(|flag| !sets.clone().all(|set| flag.is_in(set))) {
            flag.text = format!("some: {}", flag.text);
        }
        distinct
    }

    pub fn is_in(&self, set: &[Self]) -> bool {
        set.iter().any(|other| other.text == self.text)
    }
}
