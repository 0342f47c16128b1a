//! A measurement's progress over time, from which the rate of any stretch can be read.

use std::ops::Range;

use ssdlab_model::result::Measurement;
use ssdlab_model::units::Nanos;

/// How far a measurement had come: `amount` is in requests or in megabytes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Point {
    pub seconds: f64,
    pub amount: f64,
}

/// Stretches of one measurement laid end to end. Stretch `i` lies between points `i` and `i + 1`.
#[derive(Debug, Clone)]
pub(super) struct Curve {
    points: Vec<Point>,
    /// Where each stretch lies in the measurement, which differs once some are left out.
    places: Vec<Range<Point>>,
}

/// As a log of bandwidth does.
pub(super) fn counts_only_bytes(measurement: &Measurement) -> bool {
    measurement.samples.iter().all(|sample| sample.ios() == 0) && measurement.stats.bytes() > 0
}

impl Curve {
    /// In requests or, from a log that counts none, in megabytes.
    pub fn of_requests(measurement: &Measurement) -> Self {
        let in_bytes = counts_only_bytes(measurement);
        let mut amount = 0.0;
        Self::through(measurement.samples.iter().map(|sample| {
            amount += if in_bytes {
                (sample.read_bytes as f64 + sample.write_bytes as f64) / 1e6
            } else {
                sample.ios() as f64
            };
            Point { seconds: sample.end.as_secs(), amount }
        }))
        .without_slivers(f64::INFINITY)
    }

    /// Seconds resolve a small cache on a large drive, and checkpoints one that fills within a second. So do the rows
    /// of an imported table that has several to a second.
    pub fn of_megabytes(measurement: &Measurement) -> Self {
        let all = measurement.progress();
        let bytes = measurement
            .samples
            .iter()
            .flat_map(|sample| [sample.read_bytes, sample.write_bytes])
            .fold(0, u64::saturating_add);
        let brief = measurement.samples.iter().filter(|sample| sample.length < Nanos::millis(500)).count();
        let is_fine = !measurement.checkpoints.is_empty() || brief > 1;
        let latest = all.chunk_by(|a, b| a.at == b.at).filter_map(<[_]>::last).filter(|c| c.at > Nanos::ZERO);
        Self::through(latest.map(|c| Point { seconds: c.at.as_secs(), amount: c.bytes.0 as f64 / 1e6 }))
            .without_slivers(if is_fine { bytes as f64 / 1e6 / 500.0 } else { f64::INFINITY })
    }

    /// The rate of a sliver is mostly chance. So each stretch is made to last half a second, or to do this much.
    fn without_slivers(self, enough: f64) -> Self {
        let mut kept = vec![Point::default()];
        for &point in &self.points[1..] {
            let last = kept[kept.len() - 1];
            if point.seconds - last.seconds >= 0.5 || point.amount - last.amount >= enough * 0.999 {
                kept.push(point);
            }
        }
        // What is left at the end joins the last stretch.
        kept.truncate(kept.len().max(2) - 1);
        Self::through(kept.into_iter().chain([self.end()]))
    }

    pub fn through(points: impl Iterator<Item = Point>) -> Self {
        let mut previous = Point::default();
        Self::joining(points.filter_map(|point| {
            let is_later = point.seconds > previous.seconds && point.amount >= previous.amount;
            is_later.then(|| std::mem::replace(&mut previous, point)..point)
        }))
    }

    fn joining(places: impl Iterator<Item = Range<Point>>) -> Self {
        let places: Vec<_> = places.collect();
        let mut total = Point::default();
        let mut points = vec![total];
        for Range { start, end } in &places {
            total.seconds += end.seconds - start.seconds;
            total.amount += end.amount - start.amount;
            points.push(total);
        }
        Self { points, places }
    }

    /// Only the stretches whose middle, in the measurement's seconds, passes the test.
    pub fn only(&self, keeps: impl Fn(f64) -> bool) -> Self {
        let is_kept = |place: &&Range<Point>| keeps((place.start.seconds + place.end.seconds) / 2.0);
        Self::joining(self.places.iter().filter(is_kept).cloned())
    }

    /// The number of stretches.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn point(&self, index: usize) -> Point {
        self.points[index]
    }

    pub fn end(&self) -> Point {
        self.points[self.len()]
    }

    /// The first point at or after this time, or the last one.
    pub fn point_from(&self, seconds: f64) -> Point {
        self.points[self.points.partition_point(|point| point.seconds < seconds).min(self.len())]
    }

    /// Where a point of this curve lies in the measurement.
    pub fn place_of(&self, point: Point) -> Point {
        let index =
            self.points.partition_point(|other| other.seconds < point.seconds - 1e-9).clamp(1, self.len())
                - 1;
        let (own, place) = (self.points[index], self.places[index].start);
        Point {
            seconds: place.seconds + point.seconds - own.seconds,
            amount: place.amount + point.amount - own.amount,
        }
    }

    /// What the measurement did at the edge of two stretches that is nearest to this time: nothing, unless some are
    /// left out.
    pub fn gap_near(&self, seconds: f64) -> Range<Point> {
        let middles = self.points.windows(2).map(|pair| (pair[0].seconds + pair[1].seconds) / 2.0);
        let index = middles.take_while(|middle| *middle < seconds).count().clamp(1, self.len() - 1);
        self.places[index - 1].end..self.places[index].start
    }

    /// The mean rate of these stretches.
    pub fn rate_of(&self, stretches: Range<usize>) -> f64 {
        let (start, end) = (self.points[stretches.start], self.points[stretches.end]);
        (end.amount - start.amount) / (end.seconds - start.seconds)
    }

    /// The mean rate between two times on this curve's own clock.
    pub fn rate(&self, from: f64, to: f64) -> f64 {
        if to > from { (self.amount_at(to) - self.amount_at(from)) / (to - from) } else { 0.0 }
    }

    /// The stretches that lie wholly between two times.
    pub fn within(&self, from: f64, to: f64) -> Range<usize> {
        let start = self.points.partition_point(|point| point.seconds < from - 1e-6).min(self.len());
        let end = self.points.partition_point(|point| point.seconds <= to + 1e-6).saturating_sub(1);
        start..end.max(start)
    }

    /// Those at the start of these stretches that last about this long; at least one.
    pub fn first_of(&self, stretches: &Range<usize>, seconds: f64) -> Range<usize> {
        let from = self.points[stretches.start].seconds;
        stretches.start..self.nearest(from + seconds).clamp(stretches.start + 1, stretches.end)
    }

    /// The same at their end.
    pub fn last_of(&self, stretches: &Range<usize>, seconds: f64) -> Range<usize> {
        let to = self.points[stretches.end].seconds;
        self.nearest(to - seconds).clamp(stretches.start, stretches.end - 1)..stretches.end
    }

    /// The index of the point that is nearest to this time.
    fn nearest(&self, seconds: f64) -> usize {
        let next = self.points.partition_point(|point| point.seconds < seconds).clamp(1, self.len());
        next - usize::from(seconds < self.points[next - 1].seconds.midpoint(self.points[next].seconds))
    }

    /// From the lowest rate of these stretches to the highest.
    pub fn extremes(&self, stretches: Range<usize>) -> Range<f64> {
        let rates = stretches.map(|index| self.rate_of(index..index + 1));
        rates.fold(f64::INFINITY..0.0, |seen, rate| seen.start.min(rate)..seen.end.max(rate))
    }

    /// Where the drive is under way. One that slept takes milliseconds to wake, which can be as long as a small cache
    /// lasts, and says nothing of its speed.
    pub fn awake(&self) -> Point {
        /// The deepest power states of NVMe drives take some tens of milliseconds to leave.
        const LONGEST_SECONDS: f64 = 0.25;
        let was_waking = self.len() >= 4
            && self.points[1].seconds < LONGEST_SECONDS
            && super::shape::PLAIN * self.rate_of(0..1) < self.rate_of(1..3);
        self.points[usize::from(was_waking)]
    }

    /// When this much had been done.
    pub fn seconds_for(&self, amount: f64) -> f64 {
        let next = self.points.partition_point(|point| point.amount < amount).clamp(1, self.len());
        let (before, after) = (self.points[next - 1], self.points[next]);
        let share = if after.amount > before.amount {
            (amount - before.amount) / (after.amount - before.amount)
        } else {
            0.0
        };
        before.seconds + share.clamp(0.0, 1.0) * (after.seconds - before.seconds)
    }

    pub fn mean(&self) -> f64 {
        self.rate(0.0, self.end().seconds)
    }

    /// The rates of `count` equal parts of that time.
    pub fn rates(&self, from: f64, to: f64, count: usize) -> Vec<f64> {
        let edge = |part: usize| from + (to - from) * part as f64 / count as f64;
        (0..count).map(|part| self.rate(edge(part), edge(part + 1))).collect()
    }

    fn amount_at(&self, seconds: f64) -> f64 {
        let next = self.points.partition_point(|point| point.seconds <= seconds).max(1);
        let before = self.points[next - 1];
        self.points.get(next).map_or(before.amount, |after| {
            let share = (seconds - before.seconds) / (after.seconds - before.seconds);
            before.amount + share * (after.amount - before.amount)
        })
    }

    /// MB/s by the bytes done, in about `count` steps that each outlast the drive's own rhythm of completions.
    pub fn by_position(&self, count: usize) -> Vec<(f64, f64)> {
        const SHORTEST_SECONDS: f64 = 0.01;
        const LONGEST_SECONDS: f64 = 5.0;
        let step = self.end().amount / count as f64;
        let mut from = Point::default();
        let mut drawn = Vec::new();
        for &to in &self.points[1..] {
            let (amount, seconds) = (to.amount - from.amount, to.seconds - from.seconds);
            let is_due = amount >= step * 0.999 || (seconds >= LONGEST_SECONDS && amount >= step / 8.0);
            if is_due && seconds >= SHORTEST_SECONDS.min(self.end().seconds / 20.0) {
                drawn.push(((from.amount + to.amount) / 2.0 * 1e6, amount / seconds));
                from = to;
            }
        }
        drawn
    }
}
