//! One drive against the like drives, by one metric.

use ssdlab_analysis::compare::{Verdict, difference};
use ssdlab_analysis::{Better, Metric};

use crate::lineup::{Entry, TestLineup, by_merit};

/// Single runs have no error bar, but no noise between runs makes one figure this many times another.
const PLAIN_GAP: f64 = 1.5;

pub(crate) struct Standing<'a> {
    pub metric: &'a Metric,
    pub value: f64,
    /// The best first. Never empty.
    pub rivals: Vec<Rival<'a>>,
}

pub(crate) struct Rival<'a> {
    pub drive: usize,
    pub metric: &'a Metric,
    pub value: f64,
}

/// A difference that noise does not explain.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Gap {
    pub is_ahead: bool,
    pub has_error_bar: bool,
}

impl<'a> Standing<'a> {
    pub fn of(across: &'a TestLineup, entry: &Entry<'a>, key: &'a str) -> Option<Self> {
        let metric =
            entry.test.metric(key).filter(|metric| metric.better != Better::Neither && entry.is_done())?;
        let is_rival =
            |other: &Entry| other.drive != entry.drive && other.group == entry.group && other.is_done();
        let figures = across.figures(key).filter(|(other, ..)| is_rival(other));
        let mut rivals: Vec<_> =
            figures.map(|(other, metric, value)| Rival { drive: other.drive, metric, value }).collect();
        rivals.sort_by(|a, b| by_merit(metric.better, a.value, b.value));
        (!rivals.is_empty()).then_some(Self { metric, value: metric.as_number()?, rivals })
    }

    /// From 1, and of how many.
    pub fn place(&self) -> (usize, usize) {
        let ahead =
            self.rivals.iter().filter(|rival| by_merit(self.metric.better, rival.value, self.value).is_lt());
        (ahead.count() + 1, self.rivals.len() + 1)
    }

    /// Behind some rival, and ahead of none, by however little.
    pub fn is_last(&self) -> bool {
        self.place().0 > 1
            && self.rivals.iter().all(|rival| by_merit(self.metric.better, rival.value, self.value).is_le())
    }

    pub fn rank(&self) -> String {
        let (place, count) = self.place();
        let is_level = |rival: &Rival| difference(rival.metric, self.metric).verdict == Verdict::Tie;
        let level = match self.rivals.iter().filter(|rival| is_level(rival)).count() {
            0 => String::new(),
            count => format!(", tied with {count}"),
        };
        format!("{} of {count}{level}", ordinal(place))
    }

    /// `None` for a tie, a gap too small to judge, or a figure that carries a warning.
    pub fn gap_to(&self, rival: &Rival) -> Option<Gap> {
        if !self.metric.warnings.is_empty() || !rival.metric.warnings.is_empty() {
            return None;
        }
        let is_ahead = by_merit(self.metric.better, self.value, rival.value).is_lt();
        let (less, more) = (self.value.min(rival.value), self.value.max(rival.value));
        let difference = difference(rival.metric, self.metric);
        match (difference.verdict, difference.basis) {
            (Verdict::Better | Verdict::Worse, _) => Some(Gap { is_ahead, has_error_bar: true }),
            (Verdict::TooLittle, None) if less > 0.0 && more >= less * PLAIN_GAP => {
                Some(Gap { is_ahead, has_error_bar: false })
            }
            _ => None,
        }
    }
}

pub(crate) fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}
