//! Finds the spells of high speed in a shape, and whether they come regularly.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use ssdlab_model::steady::mean;

use super::{LASTING_SECONDS, PLAIN, Shape, Step};

/// Two gaps can agree by chance, so it takes three.
const LEAST_GAPS: usize = 3;
/// A gap within this share of the median one is regular, and at least two in three must be.
const REGULAR: f64 = 0.3;
/// Brief spikes are many, and a few of their gaps agree by chance. So it takes this many in a row, agreeing this well.
const LEAST_GAPS_OF_SPIKES: usize = 5;
const REGULAR_FOR_SPIKES: f64 = 0.15;
/// A first crest that lasts this many times as long as the usual one is something else than the cycle.
const UNLIKE: f64 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cycle {
    pub period: f64,
    /// The usual bottom and top.
    pub low: f64,
    pub high: f64,
    /// With one that the end of the run cuts short.
    pub crests: usize,
    /// In seconds.
    pub first_fall: f64,
    /// How long it usually stays in its upper half.
    pub crest_seconds: f64,
}

/// A time for which the speed is back.
pub(in crate::drive) struct Spell {
    pub time: Range<f64>,
    pub mean: f64,
    pub peak: f64,
}

impl Spell {
    pub fn seconds(&self) -> f64 {
        length(&self.time)
    }
}

impl Shape {
    /// Each time that it rises past halfway from `low` to `high`. A spell ends only when it is back near `low`, so one
    /// that wavers about halfway counts once.
    pub(in crate::drive) fn returns(&self, low: f64, high: f64) -> Vec<Spell> {
        let steps: Vec<Step> = self.steps().collect();
        let is_up = |step: &Step| step.rate > low + (high - low) / 4.0;
        let is_high = |step: &Step| step.rate > low.midpoint(high);
        let spell = |steps: &[Step]| {
            let steps = &steps[steps.iter().position(is_high)?..=steps.iter().rposition(is_high)?];
            let time = steps[0].start..steps.last().map(|last| last.start + last.seconds)?;
            let mean = steps.iter().map(|step| step.rate * step.seconds).sum::<f64>() / length(&time);
            Some(Spell { time, mean, peak: steps.iter().map(|step| step.rate).fold(0.0, f64::max) })
        };
        // It must have been down before it can come back.
        let down = steps.iter().position(|step| !is_up(step)).unwrap_or(steps.len());
        steps[down..]
            .chunk_by(|a, b| is_up(a) == is_up(b))
            .filter_map(spell)
            .filter(|spell| spell.mean.is_finite())
            .collect()
    }

    /// In seconds.
    fn spells_above(&self, rate: f64) -> Vec<Range<f64>> {
        bridged(
            self.steps().filter(|step| step.rate > rate).map(|step| step.start..step.start + step.seconds),
            1e-6,
        )
    }

    /// Those spells, less each blip and each notch that is nothing beside the usual spell.
    fn crests_above(&self, rate: f64) -> Vec<Range<f64>> {
        let raw = self.spells_above(rate);
        let usual =
            |spells: &[Range<f64>]| quantile(spells.iter().map(|spell| (length(spell), length(spell))), 0.5);
        let lulls: Vec<_> = raw.windows(2).map(|pair| pair[0].end..pair[1].start).collect();
        let mut spells = bridged(raw.iter().cloned(), usual(&raw).min(usual(&lulls)) / 3.0);
        let least = usual(&spells) / 2.0;
        spells.retain(|spell| length(spell) >= least);
        spells
    }

    pub(in crate::drive) fn cycle(&self) -> Option<Cycle> {
        self.waves().or_else(|| self.spikes())
    }

    /// Halfway between its bottom and the rate under which it does this share of its work, if those are far apart.
    /// Brief bursts do much of the work, and deep troughs take time though they do none.
    fn halfway(&self, share: f64) -> Option<f64> {
        let high = quantile(self.steps().map(|step| (step.rate, step.rate * step.seconds)), share);
        let low = quantile(self.steps().map(|step| (step.rate, step.seconds)), 0.05);
        (high >= PLAIN * low).then_some(low.midpoint(high))
    }

    /// A cycle of the main crests.
    fn waves(&self) -> Option<Cycle> {
        let crests = self.crests_above(self.halfway(0.9)?);
        // A false start belongs to the crest that follows it.
        let lulls = crests.windows(2).map(|pair| pair[1].start - pair[0].end);
        self.cycle_of(&bridged(crests.iter().cloned(), median(lulls) / 3.0))
    }

    /// A cycle of crests too brief to be the main ones, or one that sets in late.
    fn spikes(&self) -> Option<Cycle> {
        let (all, end) = (self.spells_above(self.halfway(0.99)?), self.segments.last()?.end.seconds);
        let spells = &all[..all.partition_point(|spell| spell.end < end - 1e-6)];
        let gaps = || spells.windows(2).rev().map(|pair| pair[1].end - pair[0].end);
        let usual = median(gaps().take(LEAST_GAPS_OF_SPIKES));
        let regular = gaps().take_while(|gap| (gap - usual).abs() <= REGULAR_FOR_SPIKES * usual).count();
        // At a finer grain than that, spikes are the rhythm in which requests complete.
        let is_cycle =
            regular >= LEAST_GAPS_OF_SPIKES && usual >= LASTING_SECONDS.max(4.0 * self.sample_seconds);
        is_cycle.then(|| self.cycle_of(&all[spells.len() - regular - 1..]))?
    }

    fn cycle_of(&self, all: &[Range<f64>]) -> Option<Cycle> {
        let end = self.segments.last()?.end.seconds;
        let crests = &all[..all.partition_point(|crest| crest.end < end - 1e-6)];
        let longest = UNLIKE * median(crests.iter().map(length));
        let farthest = 2.0 * median(crests.windows(2).map(|pair| pair[1].end - pair[0].end));
        // Crests of another length, or long before the rest, came before the cycle.
        let begins =
            |pair: &[Range<f64>]| length(&pair[0]) <= longest && pair[1].end - pair[0].end <= farthest;
        let first = crests.windows(2).position(begins)?;
        let crests = &crests[first..];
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
            period: mean(&regular),
            low: median(crests.windows(2).map(|pair| within(pair[0].end..pair[1].start, 0.05))),
            high: median(crests.iter().map(|crest| within(crest.clone(), 0.95))),
            crests: all.len() - first,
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
