//! Cuts a series where its level changes by more than its noise allows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Running sums, from which the fit of any part of the series is had at once.
pub(in crate::drive) struct Sums {
    values: Vec<f64>,
    squares: Vec<f64>,
    /// Each value times its index.
    moments: Vec<f64>,
}

impl Sums {
    pub fn of(values: &[f64]) -> Self {
        let running = |term: fn(f64, f64) -> f64| {
            let mut total = 0.0;
            let totals = values.iter().enumerate().map(|(index, value)| {
                total += term(index as f64, *value);
                total
            });
            std::iter::once(0.0).chain(totals).collect()
        };
        Self { values: running(|_, y| y), squares: running(|_, y| y * y), moments: running(|x, y| x * y) }
    }

    pub fn mean(&self, part: &Range<usize>) -> f64 {
        (self.values[part.end] - self.values[part.start]) / part.len() as f64
    }

    /// The squared error of one level.
    pub fn level_error(&self, part: &Range<usize>) -> f64 {
        self.squares[part.end] - self.squares[part.start] - self.mean(part).powi(2) * part.len() as f64
    }

    /// By least squares, for each step of the index.
    pub fn slope(&self, part: &Range<usize>) -> f64 {
        let middle = (part.start + part.end - 1) as f64 / 2.0;
        let covariance =
            self.moments[part.end] - self.moments[part.start] - middle * self.mean(part) * part.len() as f64;
        if part.len() > 1 { covariance / index_spread(part) } else { 0.0 }
    }

    /// The squared error of one straight line.
    pub fn line_error(&self, part: &Range<usize>) -> f64 {
        self.level_error(part) - self.slope(part).powi(2) * index_spread(part)
    }

    /// The levels with the least squared error plus `penalty` for each, by PELT (Killick, Fearnhead and Eckley,
    /// JASA, 2012).
    pub fn levels(&self, penalty: f64) -> Vec<Range<usize>> {
        /// PELT takes quadratic time within a level, so a longer one is found in pieces, for the caller to join.
        const LONGEST: usize = 200;
        let count = self.values.len() - 1;
        // The least cost of the first so many values, and where their last level begins.
        let (mut least, mut last_start) = (vec![0.0; count + 1], vec![0; count + 1]);
        // Starts are pruned only from the oldest on, which keeps the rest side by side in memory.
        let mut oldest = 0;
        for end in 1..=count {
            // The squares are left out, since they add up to the same for every way of cutting.
            let cost = |start: usize, least: &[f64]| {
                let sum = self.values[end] - self.values[start];
                least[start] - sum * sum / f64::from((end - start) as u32)
            };
            let mut best = f64::INFINITY;
            for start in oldest..end {
                let cost = cost(start, &least);
                if cost < best {
                    (best, last_start[end]) = (cost, start);
                }
            }
            least[end] = best + penalty;
            while oldest < end && (end - oldest >= LONGEST || cost(oldest, &least) > least[end]) {
                oldest += 1;
            }
        }
        let mut parts = Vec::new();
        let mut end = count;
        while end > 0 {
            parts.push(last_start[end]..end);
            end = last_start[end];
        }
        parts.reverse();
        parts
    }
}

/// The sum of the squared distances of its indices from their middle.
fn index_spread(part: &Range<usize>) -> f64 {
    let count = part.len() as f64;
    count * (count * count - 1.0) / 12.0
}

/// Joins neighbours, the cheapest pair first, for as long as that costs under 1 and more than `fewest` are left.
/// This is the bottom-up method of Keogh, Chu, Hart and Pazzani (ICDM, 2001).
pub(super) fn join(
    parts: &[Range<usize>],
    fewest: usize,
    cost: impl Fn(&Range<usize>, &Range<usize>) -> f64,
) -> Vec<Range<usize>> {
    let mut edges: std::collections::BTreeSet<usize> =
        parts.iter().flat_map(|part| [part.start, part.end]).collect();
    // The bits of numbers that are not negative sort as the numbers do.
    let offer = |[start, edge, end]: [usize; 3]| {
        Reverse((cost(&(start..edge), &(edge..end)).max(0.0).to_bits(), [start, edge, end]))
    };
    let around = |edges: &std::collections::BTreeSet<usize>, edge: usize| {
        Some([*edges.range(..edge).next_back()?, *edges.get(&edge)?, *edges.range(edge + 1..).next()?])
    };
    let mut offers: BinaryHeap<_> =
        edges.iter().filter_map(|edge| around(&edges, *edge)).map(offer).collect();
    while edges.len() > fewest + 1
        && let Some(Reverse((bits, [start, edge, end]))) = offers.pop()
        && f64::from_bits(bits) < 1.0
    {
        // An offer lapses when one of its two parts has been joined to something else.
        if around(&edges, edge) == Some([start, edge, end]) {
            edges.remove(&edge);
            offers.extend([start, end].into_iter().filter_map(|edge| around(&edges, edge)).map(offer));
        }
    }
    edges.iter().zip(edges.iter().skip(1)).map(|(start, end)| *start..*end).collect()
}
