//! The figures and findings that a claim can rest on.

use ssdlab_analysis::{Analysed, Finding, Metric, Tone, WarningCode};

use super::Claim;
use crate::flag::Flag;
use crate::html::chart_anchor;
use crate::lineup::{Entry, Lineup, TestLineup};
use crate::standing::Standing;
use crate::words::Words;

/// The drive that is judged, among the others.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub lineup: &'a Lineup<'a>,
    pub drive: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Figure<'a> {
    pub across: &'a TestLineup<'a>,
    pub entry: &'a Entry<'a>,
    pub metric: &'a Metric,
    pub value: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub across: &'a TestLineup<'a>,
    pub entry: &'a Entry<'a>,
    pub finding: &'a Finding,
}

impl<'a> Subject<'a> {
    pub(super) fn result(self) -> &'a Analysed {
        &self.lineup.results[self.drive]
    }

    /// Only what finished is judged.
    pub(super) fn tests(self) -> impl Iterator<Item = (&'a TestLineup<'a>, &'a Entry<'a>)> {
        self.lineup.tests_of(self.drive).filter(|(_, entry)| entry.is_done())
    }

    /// From each test that has a number with this key.
    pub(super) fn figures(self, key: &str) -> impl Iterator<Item = Figure<'a>> {
        self.tests().filter_map(move |(across, entry)| Figure::of(across, entry, key))
    }

    pub(super) fn findings(self) -> impl Iterator<Item = Found<'a>> {
        self.tests().flat_map(|(across, entry)| {
            entry.test.findings.iter().map(move |finding| Found { across, entry, finding })
        })
    }
}

impl<'a> Figure<'a> {
    pub(super) fn of(across: &'a TestLineup<'a>, entry: &'a Entry<'a>, key: &str) -> Option<Self> {
        let metric = entry.test.metric(key)?;
        Some(Self { across, entry, metric, value: metric.as_number()? })
    }

    /// Whether the audit saw something that makes a drive seem faster than it is.
    pub(super) fn may_be_inflated(&self) -> bool {
        use WarningCode::{Cached, FilesystemCompression, Unwritten};
        self.metric.codes().iter().any(|code| matches!(code, Cached | Unwritten | FilesystemCompression))
    }

    pub(super) fn standing(&self) -> Option<Standing<'a>> {
        Standing::of(self.across, self.entry, &self.metric.key)
    }
}

impl Claim {
    /// Takes on the figure's labels and chart. Nothing is a strength in which the drive is last.
    pub(super) fn resting_on(mut self, figure: Figure) -> Self {
        let Figure { across, entry, metric, .. } = figure;
        if self.tone == Tone::Strength && figure.standing().is_some_and(|standing| standing.is_last()) {
            self.tone = Tone::Neutral;
        }
        self.figures.push((entry.test.name.clone(), metric.key.clone()));
        self.flagged(Flag::labels(entry.test).chain(Flag::warnings(&metric.warnings)))
            .linked(&chart_anchor(across, entry, Some(metric)), across.title())
    }
}

impl Found<'_> {
    pub fn claim(self, topic: &'static str) -> Claim {
        let Self { across, entry, finding } = self;
        let claim = Claim::new(topic, finding.tone(), finding.words())
            .flagged(Flag::labels(entry.test))
            .linked(&chart_anchor(across, entry, None), across.title());
        let figures: Vec<Figure> =
            finding.metrics.iter().filter_map(|key| Figure::of(across, entry, key)).collect();
        // With no figure of its own, it shares all the doubts of its test.
        let doubts = if figures.is_empty() { &entry.test.warnings[..] } else { &[] };
        figures.into_iter().fold(claim.flagged(Flag::warnings(doubts)), Claim::resting_on)
    }
}
