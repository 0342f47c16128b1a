//! The short labels that travel with a figure: where it came from, and why to doubt it.

use crate::words::Words;
use askama::Template;
use serde::Serialize;
use ssdlab_analysis::Label;
use ssdlab_analysis::{TestAnalysis, WarningCode};
use ssdlab_model::result::Status;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Template)]
#[template(
    ext = "html",
    source = r#" <span class="flag {{ kind }}"{% if !detail.is_empty() %} title="{{ detail }}"{% endif %}>{{ text }}</span>"#
)]
pub(super) struct Flag {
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

    pub fn unlike(differences: &[String]) -> Option<Self> {
        (!differences.is_empty()).then(|| Self::caution("not like with like").because(differences.join("; ")))
    }

    pub fn status(status: &Status) -> Option<Self> {
        match status {
            Status::Done => None,
            Status::Pending => {
                Some(Self::caution("incomplete").because("The review stopped before this test ended."))
            }
            Status::Skipped(reason) => Some(Self::plain("skipped").because(reason)),
            Status::Failed(reason) => Some(Self::new("bad", "failed").because(reason)),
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
                distinct.push(Self::new(flag.kind, &flag.text));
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
