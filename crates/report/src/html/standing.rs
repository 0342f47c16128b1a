//! One drive against the like drives, by one metric.

use ssdlab_analysis::compare::{self, difference};
use ssdlab_analysis::{Better, Metric, Tone};

use super::lineup::{Entry, Lineup, TestLineup, by_merit};

pub(super) struct Standing<'a> {
    metric: &'a Metric,
    /// The best first.
    rivals: Vec<(&'a Entry<'a>, &'a Metric, f64)>,
}

impl<'a> Standing<'a> {
    pub fn of(across: &'a TestLineup, entry: &Entry<'a>, key: &'a str) -> Option<Self> {
        let metric =
            entry.test.metric(key).filter(|metric| metric.better != Better::Neither && entry.is_done())?;
        let is_rival =
            |other: &Entry| other.drive != entry.drive && other.group == entry.group && other.is_done();
        let mut rivals: Vec<_> = across.figures(key).filter(|(other, ..)| is_rival(other)).collect();
        rivals.sort_by(|a, b| by_merit(metric.better, a.2, b.2));
        (!rivals.is_empty()).then_some(Self { metric, rivals })
    }

    /// Its place, and how many are ranked.
    pub fn place(&self) -> (usize, usize) {
        let own = self.metric.as_number().unwrap_or_default();
        let ahead = self.rivals.iter().filter(|rival| by_merit(self.metric.better, rival.2, own).is_lt());
        (ahead.count() + 1, self.rivals.len() + 1)
    }

    /// If it is first or last, how it stands against the drive nearest to it.
    pub fn gap(&self) -> Option<compare::Verdict> {
        let nearest = match self.place() {
            (1, _) => self.rivals.first(),
            (place, count) => self.rivals.last().filter(|_| place == count),
        };
        Some(difference(nearest?.1, self.metric).verdict)
    }

    pub fn rank(&self) -> String {
        let (place, count) = self.place();
        let is_level = |rival: &(&Entry, &Metric, f64)| {
            difference(rival.1, self.metric).verdict == compare::Verdict::Tie
        };
        let level = match self.rivals.iter().filter(|rival| is_level(rival)).count() {
            0 => String::new(),
            count => format!(", tied with {count}"),
        };
        format!("{} of {count}{level}", ordinal(place))
    }

    /// Only a clear lead or a clear last place among figures that carry no warning counts.
    pub fn point(&self, lineup: &Lineup) -> Option<(Tone, f64, String)> {
        use compare::Verdict::{Better as Ahead, Worse as Behind};
        if !self.metric.warnings.is_empty() || self.rivals.iter().any(|rival| !rival.1.warnings.is_empty()) {
            return None;
        }
        let is =
            |verdict| self.rivals.iter().all(|rival| difference(rival.1, self.metric).verdict == verdict);
        let (tone, word, next) = match () {
            () if is(Ahead) => (Tone::Strength, "Best", self.rivals.first()?),
            () if is(Behind) => (Tone::Weakness, "Last", self.rivals.last()?),
            () => return None,
        };
        let (label, name) = (&self.metric.label, &lineup.drives[next.0.drive].name);
        let (own, theirs, count) = (self.metric.display(), next.1.display(), self.rivals.len() + 1);
        let gap = (self.metric.as_number()? / next.2).ln().abs();
        Some((tone, gap, format!("{label}: {own}. {word} of {count}; the nearest is {name}, at {theirs}.")))
    }
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}
