//! Finds the spells of high speed in a shape, and whether they come regularly.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{PLAIN, Shape, Step};

/// Two gaps can agree by chance, so it takes three.
const LEAST_GAPS: usize = 3;
/// A gap within this share of the median one is regular, and at least two in three must be.
const REGULAR: f64 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cycle {
    pub period: f64,
    /// The usual bottom and top.
    pub low: f64,
    pub high: f64,
    pub falls: usize,
    /// In seconds.
    pub first_fall: f64,
    /// How long it usually stays in its upper half.
    pub crest_seconds: f64,
}

impl Shape {
    /// The spells above this rate, in seconds. A blip, or a notch in a spell, is nothing beside the usual spell.
    pub(in crate::drive) fn spells_above(&self, rate: f64) -> Vec<Range<f64>> {
        let raw = bridged(
            self.steps().filter(|step| step.rate > rate).map(|step| step.start..step.start + step.seconds),
            1e-6,
        );
        let usual =
            |spells: &[Range<f64>]| quantile(spells.iter().map(|spell| (length(spell), length(spell))), 0.5);
        let lulls: Vec<_> = raw.windows(2).map(|pair| pair[0].end..pair[1].start).collect();
        let mut spells = bridged(raw.iter().cloned(), usual(&raw).min(usual(&lulls)) / 3.0);
        let least = usual(&spells) / 2.0;
        spells.retain(|spell| length(spell) >= least);
        spells
    }

    pub(in crate::drive) fn cycle(&self) -> Option<Cycle> {
        // Brief bursts do much of the work, and deep troughs take time though they do none.
        let high = quantile(self.steps().map(|step| (step.rate, step.rate * step.seconds)), 0.9);
        let low = quantile(self.steps().map(|step| (step.rate, step.seconds)), 0.05);
        let end = self.segments.last().filter(|_| high >= PLAIN * low)?.end.seconds;
        let crests = self.spells_above((low + high) / 2.0);
        // A false start belongs to the crest that follows it.
        let lulls = crests.windows(2).map(|pair| pair[1].start - pair[0].end);
        let mut crests = bridged(crests.iter().cloned(), median(lulls) / 3.0);
        crests.retain(|crest| crest.end < end - 1e-6);
        let gaps: Vec<f64> = crests.windows(2).map(|pair| pair[1].end - pair[0].end).collect();
        let usual = median(gaps.iter().copied());
        let regular: Vec<f64> =
            gaps.iter().copied().filter(|gap| (gap - usual).abs() <= REGULAR * usual).collect();
        // A drive that has stopped cycling has only been through a transient.
        let goes_on = crests.last().is_some_and(|last| end - last.end <= 2.0 * usual);
        if regular.len() < LEAST_GAPS || 3 * regular.len() < 2 * gaps.len() || !goes_on {
            return None;
        }
        let steps: Vec<Step> = self.steps().collect();
        // The extreme twentieth of a spell, so that one odd sample is not its top or its bottom.
        let within = |spell: Range<f64>, share| {
            let [first, last] =
                [spell.start, spell.end].map(|at| steps.partition_point(|step| step.start < at - 1e-6));
            quantile(steps[first..last].iter().map(|step| (step.rate, step.seconds)), share)
        };
        Some(Cycle {
            period: regular.iter().sum::<f64>() / regular.len() as f64,
            low: median(crests.windows(2).map(|pair| within(pair[0].end..pair[1].start, 0.05))),
            high: median(crests.iter().map(|crest| within(crest.clone(), 0.95))),
            falls: crests.len(),
            first_fall: crests[0].end,
            crest_seconds: median(crests.iter().map(length)),
        })
    }
}

fn length(spell: &Range<f64>) -> f64 {
    spell.end - spell.start
}

/// Joins spells that are at most `gap` apart.
fn bridged(spells: impl Iterator<Item = Range<f64>>, gap: f64) -> Vec<Range<f64>> {
    let mut joined: Vec<Range<f64>> = Vec::new();
    for spell in spells {
        match joined.last_mut() {
            Some(last) if spell.start - last.end <= gap => last.end = spell.end,
            _ => joined.push(spell),
        }
    }
    joined
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(values.map(|value| (value, 1.0)), 0.5)
}

/// Of values with their weights; zero if there are none.
fn quantile(weighted: impl Iterator<Item = (f64, f64)>, share: f64) -> f64 {
    let mut weighted: Vec<_> = weighted.collect();
    weighted.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let mut left = share * weighted.iter().map(|(_, weight)| weight).sum::<f64>();
    let found = weighted.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    found.or(weighted.last()).map_or(0.0, |(value, _)| *value)
}
