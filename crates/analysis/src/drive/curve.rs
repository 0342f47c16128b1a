//! A measurement's progress over time, from which the rate of any stretch can be read.

use std::ops::Range;

use ssdlab_model::result::{Checkpoint, Measurement};
use ssdlab_model::units::{Bytes, Nanos};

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

    /// Seconds resolve a small cache on a large drive, and checkpoints one that fills within a second.
    pub fn of_megabytes(measurement: &Measurement) -> Self {
        let mut bytes = 0u64;
        let ends = measurement.samples.iter().map(|sample| {
            bytes = bytes.saturating_add(sample.read_bytes).saturating_add(sample.write_bytes);
            Checkpoint { at: sample.end, bytes: Bytes(bytes) }
        });
        let mut all: Vec<Checkpoint> = ends.chain(measurement.checkpoints.iter().copied()).collect();
        all.sort_by_key(|checkpoint| (checkpoint.at, checkpoint.bytes));
        let latest = all.chunk_by(|a, b| a.at == b.at).filter_map(<[_]>::last).filter(|c| c.at > Nanos::ZERO);
        Self::through(latest.map(|c| Point { seconds: c.at.as_secs(), amount: c.bytes.0 as f64 / 1e6 }))
            .without_slivers(if measurement.checkpoints.is_empty() {
                f64::INFINITY
            } else {
                bytes as f64 / 1e6 / 500.0
            })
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

    /// The same from a step within a stretch, whose amount is known better than by interpolation.
    pub fn rate_since(&self, step: Point, to: f64) -> f64 {
        let whole = self.point_from(step.seconds);
        let to = to.max(whole.seconds);
        if to > step.seconds { (self.amount_at(to) - step.amount) / (to - step.seconds) } else { 0.0 }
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
