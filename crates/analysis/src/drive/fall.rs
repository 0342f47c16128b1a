//! Finds where a rate first falls from one level to a lasting lower one: a cliff, or the end of a cache.

use super::curve::{Curve, Point};
use super::heat::Throttling;

/// A smaller ratio between two levels is no fall.
const SLIGHT: f64 = 1.2;
/// A ratio that timing noise does not reach, however brief the first level.
const PLAIN: f64 = 1.5;
/// A ratio that stands even if the rate later touches the first level, as it does between stalls.
const STEEP: f64 = 2.0;
/// A first level that lasts this long has averaged out timing noise.
const LASTING_SECONDS: f64 = 3.0;

/// What a first level must have to count.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rule {
    pub least_amount: f64,
    /// Also the least time that the lower level must be seen for.
    pub least_seconds: f64,
    /// A filesystem and its other users also change a file's speed, so a fall must be steep and lasting.
    pub is_file_based: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Fall {
    /// Where in the measurement the first level ended.
    pub at: Point,
    pub before: f64,
    /// The mean of all that follows.
    pub after: f64,
    /// The number of the curve's stretches at the first level.
    index: usize,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Verdict {
    Fell(Fall),
    Flat,
    Unclear(Unclear),
}

/// Why it cannot be told whether the speed fell.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Unclear {
    TooShort,
    Throttling,
    Hot,
    FellAtEnd,
    SlightForAFile,
    Slight,
}

/// As [`find`], but a slowdown that the drive put down to heat is no fall.
pub(super) fn find_apart_from_heat(curve: &Curve, rule: Rule, heat: &Throttling) -> Verdict {
    if !heat.happened() {
        return match find(curve, rule) {
            Verdict::Fell(fall) if heat.may_explain(fall.at.seconds) => Verdict::Unclear(Unclear::Hot),
            verdict => verdict,
        };
    }
    let cool = curve.only(|seconds| heat.is_clear_at(seconds));
    let hot = curve.only(|seconds| heat.is_sure_at(seconds));
    let while_hot = match find(&hot, rule) {
        Verdict::Fell(fall) if is_sharp(&hot, &fall) => Some(fall),
        _ => None,
    };
    match (find(&cool, rule), while_hot) {
        (Verdict::Fell(fall), _) if is_sharp(&cool, &fall) => Verdict::Fell(fall),
        (Verdict::Fell(fall), Some(hot)) => Verdict::Fell(Fall { at: hot.at, ..fall }),
        (Verdict::Flat, None) if cool.end().amount >= curve.end().amount / 10.0 => Verdict::Flat,
        (Verdict::Flat, Some(hot)) if hot.before <= cool.mean() => {
            Verdict::Fell(Fall { before: cool.mean(), ..hot })
        }
        _ => Verdict::Unclear(Unclear::Throttling),
    }
}

/// Throttled seconds are cut from the curve. If the fall lies in such a cut, the cut must be small for us to know
/// where it was: at most a tenth of what came before.
fn is_sharp(curve: &Curve, fall: &Fall) -> bool {
    let gap = curve.gap(fall.index);
    gap.end.amount - gap.start.amount <= gap.start.amount / 10.0
}

pub(super) fn find(curve: &Curve, rule: Rule) -> Verdict {
    if curve.len() < 4 || curve.end().amount <= 0.0 {
        return Verdict::Unclear(Unclear::TooShort);
    }
    let candidates: Vec<(Fall, f64)> =
        knees(curve).into_iter().filter_map(|knee| settle(curve, knee, rule)).collect();
    let first_plain = candidates.iter().rfind(|(_, ratio)| *ratio >= PLAIN);
    let Some(&(fall, ratio)) = first_plain.or_else(|| candidates.iter().max_by(|a, b| a.1.total_cmp(&b.1)))
    else {
        return Verdict::Flat;
    };
    judge(curve, fall, ratio, rule)
}

/// The point furthest ahead of the mean rate, then the same within all that precedes it, and so on.
fn knees(curve: &Curve) -> Vec<usize> {
    let earlier = |&end: &usize| {
        let last = curve.point(end);
        furthest_ahead(curve, end, last.amount / last.seconds)
    };
    std::iter::successors(Some(curve.len()), earlier).skip(1).take(64).collect()
}

/// Of the points between the start and `end`.
fn furthest_ahead(curve: &Curve, end: usize, rate: f64) -> Option<usize> {
    let lead = |index: &usize| curve.point(*index).amount - rate * curve.point(*index).seconds;
    (1..end).max_by(|a, b| lead(a).total_cmp(&lead(b))).filter(|index| lead(index) > 0.0)
}

/// Moves a knee to where the rate crosses between the levels on its two sides, and gives their ratio.
fn settle(curve: &Curve, knee: usize, rule: Rule) -> Option<(Fall, f64)> {
    const MOST_MOVES: usize = 8;
    let end = curve.end().seconds;
    let levels = |index: usize| {
        let at = curve.point(index).seconds;
        // The second half, since the drive's buffer takes the first requests at the speed of the link.
        let before = curve.rate(0.0, at).min(curve.rate(at / 2.0, at));
        (before, curve.rate(at, (3.0 * at).max(at + 3.0 * rule.least_seconds).min(end)))
    };
    let mut index = knee;
    // A knee inside the first level needs several moves to reach its end.
    for _ in 0..MOST_MOVES {
        let ((before, next), reach) = (levels(index), 3.0 * curve.point(index).seconds);
        let horizon = (index + 2..curve.len()).find(|&later| curve.point(later).seconds > reach);
        let moved = furthest_ahead(curve, horizon.unwrap_or(curve.len()), (before + next) / 2.0)?;
        if std::mem::replace(&mut index, moved) == moved {
            break;
        }
    }
    let (before, next) = levels(index);
    let at = curve.point(index);
    let after = curve.rate(at.seconds, end);
    let ratio = before / next.max(after);
    let is_seen =
        at.amount >= rule.least_amount && at.seconds.min(end - at.seconds) >= rule.least_seconds * 0.99;
    (is_seen && ratio >= SLIGHT).then(|| (Fall { at: curve.gap(index).start, before, after, index }, ratio))
}

fn judge(curve: &Curve, fall: Fall, ratio: f64, rule: Rule) -> Verdict {
    const MOST_WINDOWS: f64 = 2000.0;
    let (at, end) = (curve.point(fall.index).seconds, curve.end().seconds);
    let fastest = |windows: f64| {
        curve.rates(at, end, windows.clamp(1.0, MOST_WINDOWS) as usize).into_iter().fold(0.0, f64::max)
    };
    // The fastest later stretch that is as long as the first level.
    let rival = fastest((end - at) / at);
    let between = (fall.before + fall.before / ratio) / 2.0;
    let is_clear = match rule.is_file_based {
        true => ratio >= STEEP && at >= LASTING_SECONDS && end - at >= at && rival < between,
        false if ratio >= STEEP => fastest(((end - at) / at).min(4.0)) < between,
        false => rival < between && (ratio >= PLAIN || at >= LASTING_SECONDS),
    };
    if end - at < at / 10.0 {
        Verdict::Unclear(Unclear::FellAtEnd)
    } else if is_clear {
        Verdict::Fell(fall)
    } else if rival >= 0.9 * fall.before {
        Verdict::Flat
    } else if rule.is_file_based {
        Verdict::Unclear(Unclear::SlightForAFile)
    } else {
        Verdict::Unclear(Unclear::Slight)
    }
}
