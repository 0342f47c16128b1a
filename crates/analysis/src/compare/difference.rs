//! Whether two figures differ by more than their noise.

use schemars::JsonSchema;
use serde::Serialize;

use super::Basis;
use super::interval::Spread;
use crate::{Better, Metric, Value};

/// A smaller difference is a tie, however repeatable it is.
const NEGLIGIBLE_PERCENT: f64 = 0.5;

/// A tie says that neither figure is much ahead, so its whole interval must lie within this share of the
/// baseline. Two single runs that are perfectly level already leave 5.5%.
const WIDEST_TIE: f64 = 0.15;

/// A figure set against a baseline.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Difference {
    /// Of the baseline; `None` for a yes or no, or a baseline of zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<f64>,
    /// The 95% confidence interval of `percent`.
    #[serde(rename = "interval_percent", skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Better,
    Worse,
    /// Beyond the noise, in a figure of which neither more nor less is better.
    Differs,
    Tie,
    /// There is no interval, or one too wide to show either a difference or a tie.
    TooLittle,
    /// Measured under different conditions. [`difference`] cannot know that; its caller does.
    Unlike,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::Differs => "differs",
            Self::Tie => "tie",
            Self::TooLittle => "needs repeats",
            Self::Unlike => "not ranked",
        }
    }

    fn of_change(better: Better, rose: bool) -> Self {
        match (better, rose) {
            (Better::Neither, _) => Self::Differs,
            (Better::Higher, true) | (Better::Lower, false) => Self::Better,
            _ => Self::Worse,
        }
    }
}

/// How `other` stands against `baseline`.
pub fn difference(baseline: &Metric, other: &Metric) -> Difference {
    let bare = |verdict| Difference { percent: None, interval: None, basis: None, verdict };
    let (before, after) = match (baseline.value, other.value) {
        (Value::Number(before), Value::Number(after)) => (before, after),
        (before, after) if before == after => return bare(Verdict::Tie),
        (_, after) => return bare(Verdict::of_change(baseline.better, after == Value::Flag(true))),
    };
    let as_percent = |change: f64| (before != 0.0).then(|| change / before.abs() * 100.0);
    let percent = as_percent(after - before);
    let negligible = before == after || percent.is_some_and(|percent| percent.abs() < NEGLIGIBLE_PERCENT);
    let (Some((spread_before, basis_before)), Some((spread_after, basis_after))) =
        (Spread::of(baseline), Spread::of(other))
    else {
        return Difference { percent, ..bare(if negligible { Verdict::Tie } else { Verdict::TooLittle }) };
    };
    let (low, high) = if before > 0.0 && after > 0.0 {
        // On a log scale, so that the baseline's own error counts in full.
        let factor = spread_before.relative_to(before).plus(spread_after.relative_to(after)).margin().exp();
        (after / factor - before, after * factor - before)
    } else {
        let margin = spread_before.plus(spread_after).margin();
        (after - before - margin, after - before + margin)
    };
    let is_narrow = before == after || low.abs().max(high.abs()) <= WIDEST_TIE * before.abs();
    let verdict = if negligible || (low <= 0.0 && high >= 0.0) {
        if is_narrow { Verdict::Tie } else { Verdict::TooLittle }
    } else {
        Verdict::of_change(baseline.better, after > before)
    };
    let interval = as_percent(low).zip(as_percent(high));
    Difference { percent, interval, basis: Some(basis_before.min(basis_after)), verdict }
}
