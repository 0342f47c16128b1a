//! Reads from a shape where its opening level gives way to a lasting lower one: a cliff, or the end of a cache.

use std::ops::Range;

use super::curve::{Curve, Point};
use super::heat::Throttling;
use super::shape::{LASTING_SECONDS, PLAIN, SLIGHT, Shape};

/// A filesystem and its other users also change a file's speed, but not by this ratio, and not in one clean step.
const STEEP: f64 = 2.0;
/// Halfway between levels this many deviations of the noise apart, about one sample in 40 is on the wrong side.
const CLEAN_DEVIATIONS: f64 = 4.0;
/// Our rule of thumb: a throttled drive that is this many times slower may have run out of its cache as well.
const MOST_FOR_HEAT: f64 = 4.0;
/// Fewer cannot show that a level is even.
const LEAST_LEVEL_SAMPLES: usize = 3;

/// What a first level must have to count.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rule {
    pub least_amount: f64,
    /// In a file, a first level must last a few seconds or do this much.
    pub sure_amount: f64,
    /// The least time that the lower level must be seen for.
    pub least_seconds: f64,
    /// A slow patch of the flash may be this large, and take any time. Zero unless the requests go along the drive.
    pub patch_amount: f64,
    pub is_file_based: bool,
}

impl Rule {
    /// For a run whose speed follows from time, and not from the place that it has come to.
    pub fn by_time(is_file_based: bool) -> Self {
        Self {
            least_amount: 0.0,
            sure_amount: f64::INFINITY,
            least_seconds: 1.0,
            patch_amount: 0.0,
            is_file_based,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Fall {
    /// Where in the measurement the first level ended.
    pub at: Point,
    pub before: f64,
    /// The mean of all that follows.
    pub after: f64,
    /// Throttled seconds are cut from a curve. If the fall lies in such a cut, that is at most a tenth of what came
    /// before it, so that we know where it was.
    is_sharp: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Decline {
    Fell(Fall),
    /// There is no such fall, whatever else the speed does.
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
    /// It changes, but not as one level that gives way to a lower one.
    Varies,
}

impl Decline {
    pub fn fall(self) -> Option<Fall> {
        if let Self::Fell(fall) = self { Some(fall) } else { None }
    }
}

/// As [`find`], but a slowdown that the drive put down to heat is no fall.
pub(super) fn find_apart_from_heat(curve: &Curve, shape: &Shape, rule: Rule, heat: &Throttling) -> Decline {
    if !heat.happened() {
        return match find(curve, shape, rule) {
            Decline::Fell(fall) if heat.may_explain(fall.at.seconds) => Decline::Unclear(Unclear::Hot),
            decline => decline,
        };
    }
    let cool = curve.only(|seconds| heat.is_clear_at(seconds));
    let hot = curve.only(|seconds| heat.is_sure_at(seconds));
    // What is cut from a curve says nothing of how much of the drive is slow.
    let rule = Rule { patch_amount: 0.0, ..rule };
    let within = |part: &Curve| find(part, &Shape::of(part), rule);
    let is_only_throttled = || hot.len() == 0 || cool.mean() < MOST_FOR_HEAT * hot.mean();
    match (within(&cool), within(&hot).fall().filter(|fall| fall.is_sharp)) {
        (Decline::Fell(fall), _) if fall.is_sharp => Decline::Fell(fall),
        (Decline::Fell(fall), Some(hot)) => Decline::Fell(Fall { at: hot.at, ..fall }),
        // All of the cool part may lie within a cache, so the rest must look like the work of heat alone.
        (Decline::Flat, None) if cool.end().amount >= curve.end().amount / 10.0 && is_only_throttled() => {
            Decline::Flat
        }
        (Decline::Flat, Some(hot)) if hot.before <= cool.mean() => {
            Decline::Fell(Fall { before: cool.mean(), ..hot })
        }
        _ => Decline::Unclear(Unclear::Throttling),
    }
}

/// The first step down from the opening level that lasts.
pub(super) fn find(curve: &Curve, shape: &Shape, rule: Rule) -> Decline {
    if curve.len() < 4 || shape.segments.is_empty() {
        return Decline::Unclear(Unclear::TooShort);
    }
    /// A fall from the opening level is among the first steps, and each try looks at the whole shape.
    const MOST_TRIED: usize = 200;
    let mut doubt = None;
    for index in (1..shape.segments.len()).take(MOST_TRIED) {
        match judge(curve, shape, index, rule) {
            Decline::Fell(fall) => return Decline::Fell(fall),
            Decline::Unclear(reason) => doubt = doubt.or(Some(reason)),
            Decline::Flat => {}
        }
    }
    doubt.map_or(Decline::Flat, Decline::Unclear)
}

/// Whether the opening level ends where this segment begins.
fn judge(curve: &Curve, shape: &Shape, index: usize, rule: Rule) -> Decline {
    let (last, next) = (&shape.segments[index - 1], &shape.segments[index]);
    let (edge, end) = (next.start, curve.end().seconds);
    let (at, awake) = (edge.seconds, curve.awake());
    if at <= awake.seconds {
        return Decline::Flat;
    }
    let opening = (edge.amount - awake.amount) / (at - awake.seconds);
    // A drive's buffer takes the first requests at the speed of the link, so the mean alone could flatter.
    let upper = opening.min(last.high().max(curve.rate(awake.seconds.midpoint(at), at)));
    let since = |until: f64| {
        let until = curve.point_from(until.max(next.start.seconds + 1e-9));
        (until.amount - edge.amount) / (until.seconds - at)
    };
    // Soon after a cliff a drive may be at its slowest, or still on its way down.
    let (soon, later) = (since(1.5 * at), since(3.0 * at));
    let lower = soon.min(later);
    let (ratio, halfway) = (upper / lower, (upper + lower) / 2.0);
    // The step may be drawn as a brief slide.
    let was_high = last.to > halfway || (last.from > halfway && last.seconds() <= at / 3.0);
    let is_step = was_high && next.from < halfway && soon < halfway;
    let had_risen =
        curve.rate(at / 2.0, at) > PLAIN.sqrt() * curve.rate(0.0, at / 2.0) && at >= 2.0 * LASTING_SECONDS;
    // A dip passes, and a drive that was often slow before has had no opening level.
    // Between stalls a drive may run as fast as ever, and still do much less in every quarter of the rest.
    let (high_before, high_after) =
        (shape.share_above(halfway, awake.seconds..at), shape.share_above(halfway, at..end));
    let is_slow_throughout = || quarters(curve, edge).iter().all(|rate| *rate < upper / PLAIN);
    let lasts = || high_before >= 2.0 / 3.0 && (high_after < 0.5 || is_slow_throughout());
    if ratio < SLIGHT || !is_step || had_risen || edge.amount < rule.least_amount || !lasts() {
        return Decline::Flat;
    }
    let left = curve.end().amount - edge.amount;
    if rule.patch_amount > 0.0 {
        let [slow, fast] = shape.after(at).work_under_and_over(halfway);
        // The cache goes on behind a patch that lies within it.
        let resumes = slow.first().zip(fast.first()).is_some_and(|(slow, fast)| {
            *slow < rule.patch_amount && *fast >= (10.0 * slow).max(edge.amount / 4.0)
        });
        if resumes || (are_patches(&slow, left) && !is_slow_throughout()) {
            return Decline::Flat;
        }
    }
    let is_lasting = at >= LASTING_SECONDS - 0.1;
    // Two levels that hardly overlap. The further apart they are, the more often the first may come back.
    let is_clean = high_before >= 0.9
        && curve.within(0.0, at).len() >= LEAST_LEVEL_SAMPLES
        && is_even(&curve.rates(awake.seconds, at, 4))
        && high_after <= if ratio >= PLAIN { 0.25 } else { 0.05 }
        && ratio.ln() >= CLEAN_DEVIATIONS * shape.jitter
        && is_lasting;
    let stands_in_a_file = ratio >= STEEP || is_clean;
    if end - at < (at / 10.0).max(rule.least_seconds)
        || left < (edge.amount / 10.0).min(rule.patch_amount)
        || (rule.is_file_based && stands_in_a_file && end - at < at)
    {
        Decline::Unclear(Unclear::FellAtEnd)
    } else if rule.is_file_based && !(stands_in_a_file && (is_lasting || edge.amount >= rule.sure_amount)) {
        Decline::Unclear(Unclear::SlightForAFile)
    } else if ratio < PLAIN && (!is_lasting || is_often_matched(curve, at, halfway)) {
        Decline::Unclear(Unclear::Slight)
    } else {
        let Range { start, end: gap_end } = curve.gap_near(at);
        let is_sharp = gap_end.amount - start.amount <= start.amount / 10.0;
        Decline::Fell(Fall { at: curve.place_of(edge), before: opening, after: since(end), is_sharp })
    }
}

/// Whether many later stretches as long as the opening are above this rate too, as when the opening is only noise.
fn is_often_matched(curve: &Curve, opening_seconds: f64, rate: f64) -> bool {
    /// With fewer, a recovery would pass for noise.
    const LEAST_STRETCHES: usize = 10;
    const MOST_STRETCHES: usize = 1000;
    let count = ((curve.end().seconds / opening_seconds - 1.0) as usize).min(MOST_STRETCHES);
    let later = curve.rates(opening_seconds, opening_seconds * (count + 1) as f64, count);
    count >= LEAST_STRETCHES && 5 * later.iter().filter(|later| **later > rate).count() > count
}

fn is_even(rates: &[f64]) -> bool {
    rates.iter().all(|one| rates.iter().all(|other| *one < SLIGHT * other))
}

/// The rates of the four quarters of the work that follows. Quarters of the time could all lie in one slow patch.
fn quarters(curve: &Curve, edge: Point) -> [f64; 4] {
    let (end, quarter) = (curve.end(), (curve.end().amount - edge.amount) / 4.0);
    let time = |quarters: u8| match quarters {
        0 => edge.seconds,
        4 => end.seconds,
        _ => curve.seconds_for(edge.amount + quarter * f64::from(quarters)),
    };
    [0, 1, 2, 3].map(|index| curve.rate(time(index), time(index + 1)))
}

/// Whether the slow spells, each given by its work, are only patches in what is `left` of a fast drive. A cache that
/// comes back may also take most of the writes, but then it runs out again and again.
fn are_patches(lulls: &[f64], left: f64) -> bool {
    let share = if lulls.len() == 1 { 1.0 / 3.0 } else { 0.05 };
    lulls.iter().sum::<f64>() < share * left
}
