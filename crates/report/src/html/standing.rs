//! One drive against the like drives, by one metric.

use ssdlab_analysis::compare::{self, difference};
use ssdlab_analysis::{Better, Metric, Tone};

use super::lineup::{Entry, Lineup, TestLineup, by_merit};

pub(super) struct Standing<'a> {
    metric: &'a Metric,
    /// The best first.
    rivals: Vec<Rival<'a>>,
}

struct Rival<'a> {
    drive: usize,
    metric: &'a Metric,
    value: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// From 1.
    pub rank: usize,
    pub of: usize,
    /// If it is first or last, how it stands against the drive nearest to it.
    pub gap: Option<compare::Verdict>,
}

/// A clear lead, or a clear last place.
pub(super) struct Extreme {
    pub tone: Tone,
    /// The size of the gap as a log ratio, by which unlike figures can be sorted.
    pub margin: f64,
    pub text: String,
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
        (!rivals.is_empty()).then_some(Self { metric, rivals })
    }

    pub fn place(&self) -> Place {
        let own = self.metric.as_number().unwrap_or_default();
        let ahead = self.rivals.iter().filter(|rival| by_merit(self.metric.better, rival.value, own).is_lt());
        let (rank, of) = (ahead.count() + 1, self.rivals.len() + 1);
        let nearest = if rank == 1 { self.rivals.first() } else { self.rivals.last().filter(|_| rank == of) };
        Place { rank, of, gap: nearest.map(|rival| difference(rival.metric, self.metric).verdict) }
    }

    pub fn rank(&self) -> String {
        let Place { rank: place, of: count, .. } = self.place();
        let is_level = |rival: &Rival| difference(rival.metric, self.metric).verdict == compare::Verdict::Tie;
        let level = match self.rivals.iter().filter(|rival| is_level(rival)).count() {
            0 => String::new(),
            count => format!(", tied with {count}"),
        };
        format!("{} of {count}{level}", ordinal(place))
    }

    /// Only a clear lead or a clear last place among figures that carry no warning counts.
    pub fn extreme(&self, lineup: &Lineup) -> Option<Extreme> {
        use compare::Verdict::{Better as Ahead, Worse as Behind};
        if !self.metric.warnings.is_empty()
            || self.rivals.iter().any(|rival| !rival.metric.warnings.is_empty())
        {
            return None;
        }
        let is = |verdict| {
            self.rivals.iter().all(|rival| difference(rival.metric, self.metric).verdict == verdict)
        };
        let (tone, word, next) = match () {
            () if is(Ahead) => (Tone::Strength, "Best", self.rivals.first()?),
            () if is(Behind) => (Tone::Weakness, "Last", self.rivals.last()?),
            () => return None,
        };
        let (label, name) = (&self.metric.label, &lineup.drives[next.drive].name);
        let (own, theirs, count) = (self.metric.display(), next.metric.display(), self.rivals.len() + 1);
        let margin = (self.metric.as_number()? / next.value).ln().abs();
        Some(Extreme {
            tone,
            margin,
            text: format!("{label}: {own}. {word} of {count}; the nearest is {name}, at {theirs}."),
        })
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
