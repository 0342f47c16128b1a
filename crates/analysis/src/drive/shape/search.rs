//! Chooses how finely to cut a series.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cut::{Sums, join};
use super::{SLIGHT, is_stall, noise};

/// One way to cut the logarithms of a series.
pub(super) struct Cutting<'a> {
    logs: &'a [f64],
    pub sums: &'a Sums,
    /// The squared error that a cut must save to be made. A slope must save half as much.
    penalty: f64,
    /// What that would be if the noise were white.
    white_penalty: f64,
    /// The start and the end of each stretch within which slopes are judged by `white_penalty`.
    expected: BTreeMap<usize, usize>,
    pub parts: Vec<Range<usize>>,
}

impl<'a> Cutting<'a> {
    /// Cuts finely, then joins in rounds with twice the penalty each, and keeps the round that scores best.
    pub fn best(logs: &'a [f64], sums: &'a Sums, jitter: f64) -> Self {
        // Schwarz's penalty for a level and its place. It takes the noise for white, and so cuts too often.
        let penalty = 2.0 * (logs.len().max(2) as f64).ln() * jitter.powi(2);
        let mut round = Self {
            logs,
            sums,
            penalty,
            white_penalty: penalty,
            expected: BTreeMap::new(),
            parts: Vec::new(),
        };
        let mut edges: Vec<usize> = sums.levels(penalty).iter().map(|part| part.end).chain([0]).collect();
        let stall_edges: Vec<usize> = (1..logs.len()).filter(|edge| round.is_stall_edge(*edge)).collect();
        edges.extend(&stall_edges);
        edges.sort_unstable();
        edges.dedup();
        round.parts = edges.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let mut best = (f64::INFINITY, penalty, round.parts.clone());
        loop {
            let added = |left: &Range<usize>, right: &Range<usize>| match round.is_stall_edge(left.end) {
                true => f64::INFINITY,
                false => round.error(&(left.start..right.end)) - round.error(left) - round.error(right),
            };
            round.parts = join(&round.parts, 1, |left, right| added(left, right) / round.penalty);
            let score = round.score(jitter);
            if score < best.0 {
                best = (score, round.penalty, round.parts.clone());
            }
            if round.parts.len() == stall_edges.len() + 1
                && round.parts.iter().all(|part| round.slope(part) == 0.0)
            {
                let (_, penalty, parts) = best;
                return Self { penalty, parts, ..round };
            }
            round.penalty *= 2.0;
        }
    }

    /// A stall is a fact and not noise, so it is always a part of its own.
    pub fn is_stall_edge(&self, edge: usize) -> bool {
        is_stall(self.logs[edge - 1]) != is_stall(self.logs[edge])
    }

    /// Within this stretch, a slope is no longer suspected of being noise that wanders.
    pub fn expect_trends(&mut self, within: Range<usize>) {
        self.expected.insert(within.start, within.end);
    }

    /// For each sample; zero unless the part is a trend.
    pub fn slope(&self, part: &Range<usize>) -> f64 {
        let slope = self.sums.slope(part);
        let saved = self.sums.level_error(part) - self.sums.line_error(part);
        let is_expected =
            self.expected.range(..=part.start).next_back().is_some_and(|(_, end)| part.end <= *end);
        let penalty = if is_expected { self.white_penalty } else { self.penalty };
        // Any few points lie near a line, so a short or a steep one is a step.
        if part.len() >= 4 && slope.abs() < SLIGHT.ln() && saved > penalty / 2.0 { slope } else { 0.0 }
    }

    /// The fit at a part's first sample and at its last.
    pub fn ends(&self, part: &Range<usize>) -> [f64; 2] {
        let half_rise = self.slope(part) * (part.len() - 1) as f64 / 2.0;
        [self.sums.mean(part) - half_rise, self.sums.mean(part) + half_rise]
    }

    /// How far each of a part's samples lies above its fit.
    pub fn residuals(&self, part: &Range<usize>) -> impl Iterator<Item = f64> {
        let ([first, _], slope) = (self.ends(part), self.slope(part));
        self.logs[part.clone()].iter().enumerate().map(move |(index, log)| log - first - slope * index as f64)
    }

    fn error(&self, part: &Range<usize>) -> f64 {
        if self.slope(part) == 0.0 {
            self.sums.level_error(part)
        } else {
            self.sums.line_error(part) + self.penalty / 2.0
        }
    }

    /// The Bayesian information criterion with autoregressive noise, as in Chakar, Lebarbier, Lévy-Leduc and Robin
    /// (Bernoulli, 2017). Lower is better. A cut counts three times, as in Zhang and Siegmund (Biometrics, 2007).
    fn score(&self, jitter: f64) -> f64 {
        /// In a shorter series chance looks so much like a step that a cut is charged as if it were this long.
        const LEAST_LENGTH: f64 = 400.0;
        /// The largest deviation, in logarithms, that noise which wanders may account for. Without a limit, a square
        /// wave passes for it, since each sample is much like the one before. Our rule of thumb.
        const MOST_WANDERING: f64 = 0.3;
        let logs = self.logs;
        let mut residuals = Vec::with_capacity(logs.len());
        let mut parameters = 3 * (self.parts.len() - 1);
        for part in &self.parts {
            residuals.extend(self.residuals(part));
            parameters += if self.slope(part) == 0.0 { 0 } else { 2 };
        }
        let count = logs.len() as f64;
        // Enough cuts fit anything, but no fit can be better than the jitter allows.
        let variance = (noise::unexplained(&residuals) / count).max(jitter.powi(2));
        let all = residuals.iter().map(|residual| residual * residual).sum::<f64>() / count;
        let variance = variance.max(all - MOST_WANDERING.powi(2));
        count * variance.ln() + parameters as f64 * count.max(LEAST_LENGTH).ln()
    }
}
