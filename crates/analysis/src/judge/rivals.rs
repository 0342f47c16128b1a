//! A drive's places among the drives that were tested alike, and its margins to them.
//!
//! Each pair of figures is judged by [`difference`], as `ssdlab compare` judges it. A rival that is slower can therefore
//! never take a lead away: it is not ahead, and it changes no other pair.

use std::collections::BTreeMap;

use statrs::statistics::{Data, Median};

use super::{Claim, Evidence, Statement, Trust, limits};
use crate::compare::{Difference, Likeness, Verdict, difference};
use crate::{Analysed, Better, Label, Metric, Tone, Unit};

/// One figure of one drive, among the same figure of the others.
#[derive(Debug, Clone)]
pub struct Place<'a> {
    pub own: &'a Metric,
    /// The best first. Never empty.
    pub rivals: Vec<Rival<'a>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Rival<'a> {
    /// Its index among the results.
    pub drive: usize,
    pub metric: &'a Metric,
    /// How many times as good the drive's own figure is. `None` if either is zero.
    pub advantage: Option<f64>,
    pub is_ahead: bool,
    /// Of the drive's own figure from this one.
    pub difference: Difference,
}

/// The drive's usual margin to each rival. It is empty if no speed was measured alike and can be trusted.
#[derive(Debug, Clone)]
pub struct Overall {
    /// The fastest rival first.
    pub margins: Vec<Margin>,
}

#[derive(Debug, Clone, Copy)]
pub struct Margin {
    pub drive: usize,
    /// How many times as fast the drive is as this rival, in the median of their key speeds and latencies.
    pub ratio: f64,
    pub figures: usize,
}

impl Margin {
    pub fn is_level(&self) -> bool {
        self.ratio.max(self.ratio.recip()) < *limits().level
    }
}

impl Rival<'_> {
    pub fn is_level(&self) -> bool {
        match self.difference.verdict {
            Verdict::TooLittle => {
                self.advantage.is_some_and(|ratio| ratio.max(ratio.recip()) < *limits().level)
            }
            verdict => verdict == Verdict::Tie,
        }
    }
}

impl<'a> Place<'a> {
    /// `likeness` is that of the evidence's test.
    pub fn of(
        results: &'a [Analysed],
        drive: usize,
        Evidence { test, metric: own }: Evidence<'a>,
        likeness: &Likeness,
    ) -> Option<Self> {
        let value = own.as_number().filter(|_| own.better != Better::Neither && test.is_finished())?;
        let group = likeness.groups.iter().find(|group| group.members.contains(&drive))?;
        let rival = |other: &usize| {
            let metric =
                results[*other].test(&test.name).filter(|test| test.is_finished())?.metric(&own.key)?;
            let theirs = metric.as_number()?;
            let ratio = if own.better == Better::Lower { theirs / value } else { value / theirs };
            let (advantage, is_ahead) = (
                Some(ratio).filter(|_| value > 0.0 && theirs > 0.0),
                own.better.order(theirs, value).is_lt(),
            );
            Some((
                theirs,
                Rival { drive: *other, metric, advantage, is_ahead, difference: difference(metric, own) },
            ))
        };
        let mut rivals: Vec<_> =
            group.members.iter().filter(|other| **other != drive).filter_map(rival).collect();
        rivals.sort_by(|a, b| own.better.order(a.0, b.0));
        (!rivals.is_empty())
            .then(|| Self { own, rivals: rivals.into_iter().map(|(_, rival)| rival).collect() })
    }

    /// From 1.
    pub fn rank(&self) -> usize {
        1 + self.rivals.iter().filter(|rival| rival.is_ahead).count()
    }

    pub fn drives(&self) -> usize {
        self.rivals.len() + 1
    }

    /// The best rival that it is clearly ahead of, if it is first or level with the first.
    pub fn leads(&self) -> Option<&Rival<'a>> {
        let is_on_top = self.rivals.iter().all(|rival| !rival.is_ahead || rival.is_level());
        let is_beaten = |rival: &&Rival| {
            rival.difference.verdict == Verdict::Better && !Trust::of(rival.metric).may_be_held_back
        };
        self.rivals.iter().find(is_beaten).filter(|_| is_on_top && !Trust::of(self.own).may_flatter)
    }

    /// The best rival that is clearly ahead of it, if it is outside the better half.
    pub fn trails(&self) -> Option<&Rival<'a>> {
        let is_better = |rival: &&Rival| {
            rival.difference.verdict == Verdict::Worse && !Trust::of(rival.metric).may_flatter
        };
        self.rivals
            .iter()
            .find(is_better)
            .filter(|_| 2 * self.rank() > self.drives() && !Trust::of(self.own).may_be_held_back)
    }
}

/// The overall standing, and then each key figure in which the drive leads or trails. Each test has its say before any
/// has a second, and wide gaps come before narrow ones.
pub fn claims<'a>(
    results: &'a [Analysed],
    drive: usize,
    likeness_of: impl Fn(&str) -> &'a Likeness,
) -> Vec<Claim<'a>> {
    let mut advantages: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
    let mut told = Vec::new();
    for test in results[drive].finished() {
        let is_made_up =
            test.labels.iter().any(|label| matches!(label, Label::SynthesisedTrace | Label::ModelledCopy));
        let mut own = Vec::new();
        for evidence in Evidence::of_key_metrics(test) {
            let Some(place) = Place::of(results, drive, evidence, likeness_of(&test.name)) else { continue };
            let is_speed =
                matches!(place.own.unit, Unit::MbPerS | Unit::Iops | Unit::Microseconds) && !is_made_up;
            let is_sound = |metric| is_speed && Trust::of(metric) == Trust::default();
            for rival in place.rivals.iter().filter(|rival| is_sound(place.own) && is_sound(rival.metric)) {
                advantages.entry(rival.drive).or_default().extend(rival.advantage.map(f64::ln));
            }
            let (tone, rival) = match (place.leads(), place.trails()) {
                (Some(rival), _) => (Tone::Strength, rival),
                (_, Some(rival)) => (Tone::Weakness, rival),
                _ => continue,
            };
            let gap = rival.advantage.map_or(0.0, |ratio| ratio.ln().abs());
            own.push((gap, Claim::new(Statement::Place(place), tone, [evidence])));
        }
        own.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (index, (gap, claim)) in own.iter().enumerate() {
            let turn = own[..index].iter().filter(|(_, earlier)| earlier.tone == claim.tone).count();
            told.push((turn, *gap, claim.clone()));
        }
    }
    told.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    // The median of logarithms is the same from either drive's side, and no single figure can sway it.
    let margin = |(drive, logs): (usize, Vec<f64>)| Margin {
        drive,
        figures: logs.len(),
        ratio: Data::new(logs).median().exp(),
    };
    let mut margins: Vec<Margin> =
        advantages.into_iter().map(margin).filter(|margin| margin.figures > 0).collect();
    margins.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
    let has_something_to_say = results.len() > 1 && (told.is_empty() || !margins.is_empty());
    let overall =
        has_something_to_say.then(|| Claim::new(Statement::Overall(Overall { margins }), Tone::Neutral, []));
    overall.into_iter().chain(told.into_iter().map(|(.., claim)| claim)).collect()
}
