//! One measurement with its shape, and what the analyses of speed over time all read from that.

use std::cmp::Ordering;

use ssdlab_model::result::Measurement;

use super::curve::Curve;
use super::facts::{Pattern, RateUnit, ShapeFact};
use super::fall::{Fall, Rule, Verdict, find_apart_from_heat};
use super::heat::Throttling;
use super::shape::{Cycle, PLAIN, SAME, SLIGHT, Segment, Shape};
use super::{mark, metric};
use crate::{Better, Mark, MarkShape, Metric, TestAnalysis, Unit};

/// More than a sentence can carry.
const MOST_PHASES: usize = 4;

pub(super) struct Described<'a> {
    pub measurement: &'a Measurement,
    pub unit: RateUnit,
    pub curve: Curve,
    pub shape: Shape,
    pub heat: Throttling<'a>,
    pub verdict: Verdict,
    /// What follows the fall; all of the shape if there is none.
    pub rest: Shape,
    /// Of the rest.
    pub cycle: Option<Cycle>,
}

impl<'a> Described<'a> {
    pub fn new(measurement: &'a Measurement, curve: Curve, unit: RateUnit, rule: Rule) -> Self {
        let (shape, heat) = (Shape::of(&curve), Throttling::of(measurement));
        let verdict = find_apart_from_heat(&curve, &shape, rule, &heat);
        let rest = shape.after(verdict.fall().map_or(0.0, |fall| fall.at.seconds));
        Self { measurement, unit, cycle: rest.cycle(), curve, shape, heat, verdict, rest }
    }

    /// Takes back a fall, so that all of the shape is the rest.
    pub fn without_fall(self) -> Self {
        Self {
            verdict: Verdict::Flat,
            rest: self.shape.clone(),
            cycle: self.shape.cycle().or(self.cycle),
            ..self
        }
    }

    pub fn fall(&self) -> Option<Fall> {
        self.verdict.fall()
    }

    /// A metric whose key is `stem` and the unit.
    pub fn rate(&self, stem: &str, label: &str, rate: f64) -> Metric {
        metric(&self.unit.key(stem), label, rate, self.unit.unit(), self.measurement)
    }

    /// The lowest speed that the rest holds.
    pub fn floor(&self) -> Option<f64> {
        let (curve, held) = (&self.curve, self.rest.held_seconds());
        // A straight line can miss the end of a curved recovery, and the few samples there are noisy. Their errors
        // are unrelated, so their mean is better than either.
        let low_end = |segment: &Segment| {
            let (start, end) = (segment.start.seconds, segment.end.seconds);
            let span = held.min(end - start);
            let (middle, measured) = match segment.from.total_cmp(&segment.to) {
                Ordering::Equal => return segment.from,
                Ordering::Less => (start + span / 2.0, curve.rate_since(segment.start, start + span)),
                Ordering::Greater => (end - span / 2.0, curve.rate(end - span, end)),
            };
            segment.rate_at(middle).midpoint(measured)
        };
        let lowest = self.rest.held().into_iter().map(low_end).reduce(f64::min)?;
        // A dip that is too brief for a segment of its own comes straight after the fall. A hiccup there is none.
        let opening = self.fall().and(self.rest.segments.first()).and_then(|first| {
            let (from, to) = (first.start.seconds, first.start.seconds + held);
            let mean = curve.rate_since(first.start, to);
            curve.rates(from, to, 5).iter().all(|fifth| fifth * PLAIN > mean).then_some(mean)
        });
        Some(opening.filter(|opening| opening * SAME < lowest).unwrap_or(lowest))
    }

    /// That floor, and the period of the rest if it cycles.
    pub fn add_floor_and_period(&self, floor_label: &str, out: &mut TestAnalysis) {
        let floor = self.floor().filter(|_| self.rest.is_legible());
        out.metrics.extend(floor.map(|floor| self.rate("floor", floor_label, floor)));
        let period = |cycle: Cycle| {
            metric("period_seconds", "Cycles every", cycle.period, Unit::Seconds, self.measurement)
        };
        out.metrics.extend(self.cycle.map(|cycle| period(cycle).better(Better::Neither)));
    }

    /// What the rest does, unless it holds one level.
    pub fn pattern(&self) -> Option<Pattern> {
        let phases = || {
            self.rest.varies_by(SLIGHT).then(|| Pattern::Phases {
                phases: self.rest.outline(MOST_PHASES),
                brief_peak: self.rest.brief_peak(),
            })
        };
        self.cycle.map(Pattern::Cycles).or_else(|| self.comeback()).or_else(phases)
    }

    /// The speed from before the fall, back for a while. After throttling, that would only be the drive cooling.
    fn comeback(&self) -> Option<Pattern> {
        let fall = self.fall().filter(|_| !self.heat.happened() && self.rest.is_legible())?;
        let typical = self.rest.bands().first()?.rate;
        let halfway = (fall.before + typical) / 2.0;
        let mut spells = self.rest.spells_above(halfway);
        // A moment's peak, or the overshoot of garbage collection, is no return of the burst.
        spells.retain(|spell| {
            spell.end - spell.start >= fall.at.seconds / 10.0 && fall.before >= 2.0 * typical
        });
        let seconds: f64 = spells.iter().map(|spell| spell.end - spell.start).sum();
        let in_spell = |segment: &&Segment| {
            let middle = (segment.start.seconds + segment.end.seconds) / 2.0;
            segment.high() > halfway && spells.iter().any(|spell| spell.contains(&middle))
        };
        let fast = self.rest.segments.iter().filter(in_spell);
        let (work, time) = fast
            .fold((0.0, 0.0), |(work, time), s| (work + s.end.amount - s.start.amount, time + s.seconds()));
        let first_at = spells.first().filter(|_| time > 0.0)?.start;
        Some(Pattern::ComesBack { times: spells.len(), rate: work / time, first_at, seconds })
    }

    pub fn report(&self, pattern: Pattern, out: &mut TestAnalysis) {
        let stems = match pattern {
            Pattern::Cycles(_) => vec!["period_seconds".to_owned(), self.unit.key("floor")],
            Pattern::Dips { .. } => vec![self.unit.key("floor"), "settle_seconds".to_owned()],
            _ => vec![self.unit.key("typical"), self.unit.key("floor")],
        };
        out.find(ShapeFact { unit: self.unit, is_after_fall: self.fall().is_some(), pattern }, stems);
    }

    /// For a chart by time.
    pub fn levels_by_time(&self) -> Vec<(f64, f64)> {
        self.levels(|segment| [segment.start.seconds, segment.end.seconds])
    }

    /// For a chart by bytes.
    pub fn levels_by_bytes(&self) -> Vec<(f64, f64)> {
        self.levels(|segment| [segment.start.amount * 1e6, segment.end.amount * 1e6])
    }

    fn levels(&self, place: impl Fn(&Segment) -> [f64; 2]) -> Vec<(f64, f64)> {
        let corners = |segment: &Segment| place(segment).into_iter().zip([segment.from, segment.to]);
        self.shape.segments.iter().flat_map(corners).collect()
    }

    pub fn level_mark(&self, label: &str, rate: f64) -> Mark {
        mark(format!("{label} {}", self.unit.unit().display(rate)), MarkShape::AtY(rate))
    }
}

/// Runs of samples in which nothing completed for a second or more, as their start and end. There are none to be
/// put down to the drive if the host paused.
pub(super) fn stalls(measurement: &Measurement) -> Vec<(f64, f64)> {
    let is_empty = |sample: &ssdlab_model::result::Sample| {
        sample.ios() == 0 && sample.read_bytes == 0 && sample.write_bytes == 0
    };
    let runs = measurement.samples.chunk_by(|a, b| is_empty(a) == is_empty(b));
    let empty = runs.filter(|run| is_empty(&run[0]) && measurement.evidence.paused.is_none());
    let spans =
        empty.map(|run| (run[0].end.as_secs() - run[0].length.as_secs(), run[run.len() - 1].end.as_secs()));
    spans.filter(|(start, end)| end - start > 0.99).collect()
}
