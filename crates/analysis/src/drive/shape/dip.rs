//! Looks more closely at what follows a fall.
//!
//! Garbage collection starts at its worst and recovers along a smooth curve, which the search can take for noise that
//! wanders. That doubt is right for a curve found anywhere in a series, but the place of this one is known beforehand,
//! so weaker evidence will do.

use std::ops::Range;

use super::search::Cutting;
use super::{PLAIN, SAME};

/// The fewest samples of a piece: enough for it to count as held.
const LEAST: usize = 6;
/// Fewer samples than this may lie to one side by chance.
const LEAST_APART: usize = 3;
/// Standard errors, as for the other tests of a drift.
const SURE: f64 = 3.0;
/// A dip, its recovery and an overshoot need no more.
const MOST_CUTS: usize = 8;

/// Cuts each part that follows a plain fall, until its opening fits.
pub(super) fn uncover(cutting: &mut Cutting, parts: &[Range<usize>], jitter: f64) -> Vec<Range<usize>> {
    let mut finer: Vec<Range<usize>> = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let follows_fall =
            index > 0 && cutting.ends(&parts[index - 1])[1] - cutting.ends(part)[0] >= PLAIN.ln();
        // The very first sample may hold some of the level before.
        let (mut opening, mut rest) = (part.start + 1..part.end, Vec::new());
        while follows_fall
            && rest.len() < MOST_CUTS
            && opening.len() >= 2 * LEAST
            && opens_apart(cutting, &opening, jitter)
            && let Some(edge) = best_edge(cutting, &opening)
        {
            // The last piece is the drive's usual level, and its slope stays as much in doubt as any other.
            if rest.is_empty() {
                cutting.expect_trends(part.start..edge);
            }
            rest.push(edge..opening.end);
            opening.end = edge;
        }
        finer.push(part.start..opening.end);
        finer.extend(rest.into_iter().rev());
    }
    finer
}

/// Whether some run of its first samples lies clearly to one side of the part's fit.
fn opens_apart(cutting: &Cutting, part: &Range<usize>, jitter: f64) -> bool {
    let mut total = 0.0;
    cutting.residuals(part).zip(1usize..).any(|(residual, count)| {
        total += residual;
        let (off, count_root) = ((total / count as f64).abs(), (count as f64).sqrt());
        count >= LEAST_APART && off >= SAME.ln() && off * count_root >= SURE * jitter
    })
}

/// Where two straight lines fit best.
fn best_edge(cutting: &Cutting, part: &Range<usize>) -> Option<usize> {
    let error = |edge: &usize| {
        cutting.sums.line_error(&(part.start..*edge)) + cutting.sums.line_error(&(*edge..part.end))
    };
    (part.start + LEAST..=part.end - LEAST).min_by(|a, b| error(a).total_cmp(&error(b)))
}
