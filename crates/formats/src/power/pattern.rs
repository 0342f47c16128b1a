//! Finds a review in a meter's log: the shift at which the watts are level within each measurement,
//! and higher under load than at idle. It answers only if every shift that fits gives the same watts.

use ssdlab_model::energy::joules_at;
use ssdlab_model::plan::Needs;
use ssdlab_model::result::{Activity, Outcome, Review, TestRun};

use super::Log;

const MAX_STEPS: f64 = 500_000.0;
const FINEST_STEP: f64 = 0.005;
/// The longest of each kind are enough to go by.
const MAX_WINDOWS: usize = 24;
/// The share of the log's variance that may be left within measurements.
const MOST_UNEXPLAINED: f64 = 0.35;
/// Of every load: one that may sit at the idle level would also fit in the time before the review.
const LEAST_LOAD_OVER_IDLE: f64 = 1.1;
/// Of the mean power under load.
const AGREEMENT: f64 = 0.02;

#[derive(Clone, Copy)]
struct Window {
    start: f64,
    length: f64,
    is_load: bool,
}

/// When the log's first row was taken, on the review's clock; else why that cannot be told.
pub(super) fn first_row(review: &Review, log: &Log, began: f64) -> Result<f64, &'static str> {
    let mut whole = windows(review.runs.iter());
    if whole.iter().all(|window| window.is_load) {
        // With no idle measurement to go by, the drive is taken to rest before and after the review.
        let end = whole.iter().map(|window| window.start + window.length).fold(began, f64::max);
        whole.extend([began - 1.5, end + 0.5].map(|start| Window { start, length: 1.0, is_load: false }));
    }
    let for_meter = windows(review.runs.iter().filter(|run| review.test_of(run).needs == Needs::PowerMeter));
    search(&whole, log).or_else(|why| search(&for_meter, log).map_err(|_| why))
}

fn windows<'a>(runs: impl Iterator<Item = &'a TestRun>) -> Vec<Window> {
    let mut all: Vec<Window> = (runs.flat_map(|run| &run.measurements))
        .filter(|m| m.outcome == Outcome::Done && m.stats.elapsed.as_secs() >= 0.2)
        // A workload that mostly waits is neither idle nor a load.
        .filter(|m| m.activity == Activity::Idle || m.stats.busy.0 >= m.stats.elapsed.0 / 2)
        .map(|m| Window {
            start: m.started,
            length: m.stats.elapsed.as_secs(),
            is_load: m.activity != Activity::Idle,
        })
        .collect();
    all.sort_by(|a, b| b.length.total_cmp(&a.length));
    let longest =
        |is_load| all.iter().copied().filter(move |window| window.is_load == is_load).take(MAX_WINDOWS);
    longest(true).chain(longest(false)).collect()
}

fn search(windows: &[Window], log: &Log) -> Result<f64, &'static str> {
    if windows.iter().all(|window| window.is_load) || windows.iter().all(|window| !window.is_load) {
        return Err("the review does not both idle and work");
    }
    let start = windows.iter().map(|window| window.start).fold(f64::INFINITY, f64::min);
    let shortest = windows.iter().map(|window| window.length).fold(f64::INFINITY, f64::min);
    let blur = (shortest / 20.0).min(0.25);
    let grid = Grid::new(log, blur);
    let steps = |seconds: f64| (seconds / grid.step).round() as usize;
    let spans: Vec<Span> = windows
        .iter()
        .map(|w| (steps(w.start - start + blur), steps(w.length - 2.0 * blur).max(1), w.is_load))
        .collect();
    let extent = spans.iter().map(|(from, length, _)| from.saturating_add(*length)).max().unwrap_or(0);
    let last_shift = (grid.sums.len() - 1)
        .checked_sub(extent)
        .ok_or("the log is too short to hold the review and its idle time")?;
    let misfits: Vec<f64> = (0..=last_shift).map(|shift| grid.misfit(&spans, shift)).collect();
    let least = misfits.iter().copied().fold(f64::INFINITY, f64::min);
    if least > MOST_UNEXPLAINED {
        return Err("the log does not show the review's pattern of idle and load");
    }
    let within = |limit: f64| {
        misfits.iter().enumerate().filter(move |(_, misfit)| **misfit <= limit).map(|(shift, _)| shift)
    };
    let best: Vec<usize> = within(least * 1.001 + 1e-7).collect();
    let chosen = best[best.len() / 2];
    let tolerance = AGREEMENT * spans.iter().map(|span| grid.mean(span, chosen)).fold(0.0, f64::max);
    let agrees = |shift| {
        spans.iter().all(|span| (grid.mean(span, shift) - grid.mean(span, chosen)).abs() <= tolerance)
    };
    // A close neighbour is the same answer, blurred; a distant fit is another.
    let near = steps(shortest / 2.0);
    let is_rival =
        |shift: usize| (shift.abs_diff(chosen) > near || misfits[shift] <= least * 1.02) && !agrees(shift);
    let repeats = within(least * 1.25 + 0.002).any(|shift| shift.abs_diff(chosen) > extent / 2);
    if repeats || within(least * 1.25 + 0.002).any(is_rival) {
        return Err("the log fits the review in more than one place");
    }
    Ok(start - chosen as f64 * grid.step)
}

/// A window's first step and length in steps, and whether it is a load.
type Span = (usize, usize, bool);

/// Running sums of the smoothed watts and of their squares, in even steps.
struct Grid {
    step: f64,
    sums: Vec<(f64, f64)>,
}

impl Grid {
    fn new(log: &Log, blur: f64) -> Self {
        let (curve, seconds) = (log.stretches.concat(), log.seconds());
        let step = (seconds / MAX_STEPS).max(FINEST_STEP);
        let blur = blur.max(step / 2.0);
        let mut sums = vec![(0.0, 0.0)];
        for index in 0..(seconds / step) as usize {
            let middle = (index as f64 + 0.5) * step;
            let (from, to) = ((middle - blur).max(0.0), (middle + blur).min(seconds));
            let watts = (joules_at(&curve, to) - joules_at(&curve, from)) / (to - from);
            sums.push((sums[index].0 + watts, sums[index].1 + watts * watts));
        }
        Self { step, sums }
    }

    fn totals(&self, (from, length, _): &Span, shift: usize) -> (f64, f64) {
        let (first, last) = (self.sums[shift + from], self.sums[shift + from + length]);
        (last.0 - first.0, last.1 - first.1)
    }

    fn mean(&self, span: &Span, shift: usize) -> f64 {
        self.totals(span, shift).0 / span.1 as f64
    }

    /// The share of the variance that a level for each window leaves unexplained.
    fn misfit(&self, spans: &[Span], shift: usize) -> f64 {
        let (mut sums, mut counts, mut squares, mut explained) = ([0.0; 2], [0.0; 2], 0.0, 0.0);
        let mut lightest_load = f64::INFINITY;
        for span in spans {
            let (sum, square) = self.totals(span, shift);
            if span.2 {
                lightest_load = lightest_load.min(sum / span.1 as f64);
            }
            sums[usize::from(span.2)] += sum;
            counts[usize::from(span.2)] += span.1 as f64;
            squares += square;
            explained += sum * sum / span.1 as f64;
        }
        let variance = squares - (sums[0] + sums[1]).powi(2) / (counts[0] + counts[1]);
        let is_higher_under_load = lightest_load > LEAST_LOAD_OVER_IDLE * sums[0] / counts[0];
        if is_higher_under_load && variance > 0.0 {
            ((squares - explained) / variance).max(0.0)
        } else {
            f64::INFINITY
        }
    }
}
