//! `consistency`: the burst, the cliff, the way from there to the steady level, and stalls.

use ssdlab_model::result::{DriveState, Measurement, Outcome, Sample, TargetInfo};
use ssdlab_model::text::capitalised;
use ssdlab_model::units::Bytes;

use super::curve::{Curve, counts_only_bytes};
use super::described::{Described, stalls};
use super::facts::{ConsistencyFact, Load, Pattern, RateUnit};
use super::fall::{Decline, Rule, Unclear};
use super::level::{Level, not_steady, seconds, steady_from};
use super::uneven;
use crate::catalogue::*;
use crate::series::latency_chart;
use crate::{
    Axis, Chart, ChartKind, Mark, MarkShape, Metric, Roles, Scale, Series, TestAnalysis, Unit, Unsettled,
};

/// As in SNIA's rule.
const NEAR_STEADY: f64 = 0.1;
/// After a cliff, garbage collection dips and overshoots until it has been through all of the flash about twice. It
/// writes at least twice what the host does, so that is over by the time that the host has written one capacity.
const CAPACITIES_AFTER_CLIFF: f64 = 1.0;
/// With no cliff, the drive may have begun empty. SNIA's preconditioning writes twice the capacity for that reason.
const CAPACITIES_WITHOUT_CLIFF: f64 = 2.0;

/// With a small spare area, one round of collection through the flash frees about twice that area (Desnoyers, SYSTOR
/// 2012). So the burst and two rounds take five times what the burst wrote.
const FREE_FLASH_TO_SETTLE: f64 = 5.0;
/// Our rule of thumb, in case the fall had another cause: this is more than any usual spare area.
const LEAST_CAPACITIES: f64 = 0.5;
const FAR_ABOVE_STEADY: f64 = 1.5;

/// What a long run of random writes did.
pub(super) struct LongRun<'a> {
    pub run: Described<'a>,
    pub level: Level,
    is_file_based: bool,
    /// The range that it ran over, where that is known.
    capacity: Option<Bytes>,
    /// Of a run of ours on a whole drive: the least that it must write to use up the free flash and pass through the
    /// rest. A fall before then may be the end of the SLC cache, and not the start of garbage collection.
    least_written: Bytes,
    drive_capacity: Bytes,
}

impl<'a> LongRun<'a> {
    pub fn of(writes: &'a Measurement, target: &TargetInfo) -> Self {
        let is_file_based = target.kind.is_file_based();
        let unit = if counts_only_bytes(writes) { RateUnit::MbPerS } else { RateUnit::Iops };
        let rule = Rule::by_time(is_file_based);
        let mut run = Described::new(writes, Curve::of_requests(writes), unit, rule);
        // A start that is only the first crest of a cycle is no burst.
        let is_a_crest = run.cycle.is_some_and(|cycle| {
            run.fall().is_none_or(|fall| {
                fall.before < 1.2 * cycle.high && fall.at.seconds < 1.5 * cycle.crest_seconds
            })
        });
        if is_a_crest && !run.heat.happened() {
            run = run.without_fall();
        }
        let level = Level::of(writes, &run.curve, run.fall().map(|fall| fall.at.seconds));
        let capacity = writes.span().or(Some(target.capacity)).filter(|capacity| capacity.0 > 0);
        let unfilled = writes.span().map(|span| span.0.saturating_sub(writes.written_before.0));
        // A part of a drive shares the free flash of all of it.
        let drive_capacity = target.drive_capacity().filter(|_| !is_file_based).unwrap_or(target.capacity);
        let least_written = Bytes(unfilled.map_or(0, |unfilled| drive_capacity.0 + unfilled));
        Self { run, level, is_file_based, capacity, least_written, drive_capacity }
    }

    /// Why the level at the end is not steady state, if it is not. A file's writes need never exhaust the drive, and a
    /// longer test would not change that, so only its drift counts, and its level is never called steady.
    pub fn doubt(&self) -> Option<Unsettled> {
        let drift = self.level.drift.filter(|_| self.run.cycle.is_none()).map(Unsettled::Drifting);
        let is_soon = self.run.fall().is_some_and(|fall| 2.0 * fall.at.seconds > self.level.from);
        let has_state = !self.is_file_based && !self.writes_nothing();
        drift
            .or_else(|| self.too_little_written().filter(|_| has_state))
            .or(is_soon.then_some(Unsettled::SoonAfterCliff))
    }

    fn writes_nothing(&self) -> bool {
        self.run.measurement.samples.iter().all(|sample| sample.write_ios == 0 && sample.write_bytes == 0)
    }

    /// From this time on. A log that counts only requests is taken to have the smallest that drives are tested with.
    fn written_from(&self, from: f64) -> f64 {
        let later = self.run.measurement.samples.iter().filter(|sample| sample.end.as_secs() > from);
        let written = |sample: &Sample| {
            let bytes = if sample.write_bytes > 0 {
                sample.write_bytes as f64
            } else {
                sample.write_ios as f64 * 4096.0
            };
            bytes * ((sample.end.as_secs() - from) / sample.length.as_secs()).min(1.0)
        };
        later.map(written).sum()
    }

    /// Whether garbage collection has been through all of the flash twice, by the free flash that the burst has shown.
    /// That holds only straight after a fill, which leaves no SLC cache that the burst could be of. Preconditioning in
    /// the classic way takes no such short cut.
    fn has_collected_twice(&self) -> bool {
        let writes = self.run.measurement;
        let follows_fill = matches!(writes.state, DriveState::Filled { percent } if percent >= 99.5)
            && writes.span().is_some_and(|span| span.0 as f64 >= 0.98 * self.drive_capacity.0 as f64);
        let is_plain =
            follows_fill && !writes.tag.preparation && !self.run.heat.happened() && self.run.cycle.is_none();
        let Some(fall) = self.run.fall().filter(|_| is_plain) else { return false };
        let written = self.written_from(0.0);
        // There may have been several falls on the way.
        let fast = writes.samples.iter().filter(|sample| sample.iops() > FAR_ABOVE_STEADY * self.level.mean);
        let burst = fast.map(|sample| sample.write_bytes as f64).sum::<f64>();
        let free = burst.max(written - self.written_from(fall.at.seconds));
        written >= (FREE_FLASH_TO_SETTLE * free).max(LEAST_CAPACITIES * self.drive_capacity.0 as f64)
    }

    fn too_little_written(&self) -> Option<Unsettled> {
        let Some(capacity) = self.capacity else { return Some(Unsettled::CapacityUnknown) };
        if self.has_collected_twice() {
            return None;
        }
        let cliff = self.run.fall().map(|fall| fall.at.seconds);
        let needed = if cliff.is_some() { CAPACITIES_AFTER_CLIFF } else { CAPACITIES_WITHOUT_CLIFF };
        let since_cliff = self.short_of(needed, capacity, cliff);
        let in_all = self.least_written.0 as f64 / self.drive_capacity.0 as f64;
        let has_floor = self.least_written.0 > 0 && !self.is_file_based;
        since_cliff.or_else(|| self.short_of(in_all, self.drive_capacity, None).filter(|_| has_floor))
    }

    fn short_of(&self, needed: f64, capacity: Bytes, cliff: Option<f64>) -> Option<Unsettled> {
        let capacities = self.written_from(cliff.unwrap_or(0.0)) / capacity.0 as f64;
        let end = self.run.curve.end().seconds;
        let bytes_each_second = self.written_from(self.level.from) / (end - self.level.from);
        let needed_seconds = end + (needed - capacities) * capacity.0 as f64 / bytes_each_second;
        let needed_seconds = Some(needed_seconds).filter(|seconds| seconds.is_finite());
        (capacities < needed).then_some(Unsettled::TooLittleWritten {
            capacities,
            needed,
            since_cliff: cliff.is_some(),
            needed_seconds,
        })
    }

    /// Whether this speed, after a fall, is too far under the level at the end to be near it.
    fn is_dip(&self, rate: f64) -> bool {
        self.run.fall().is_some() && rate < (1.0 - NEAR_STEADY) * self.level.mean
    }

    /// From when it stays near the level at the end, if that is before the stretch that the level is taken from.
    pub fn settled(&self) -> Option<f64> {
        let (rest, level) = (&self.run.rest, self.level.mean);
        // A dip can be too brief for the description to hold it, and still be the floor.
        let dips = self.run.floor().is_some_and(|floor| self.is_dip(floor));
        let dip_end =
            self.run.fall().filter(|_| dips).map_or(0.0, |fall| fall.at.seconds + rest.held_seconds());
        let settled = rest.settled_from(level, NEAR_STEADY).map(|settled| settled.max(dip_end));
        let settled = settled.filter(|_| self.run.cycle.is_none() && self.run.rest.is_legible());
        settled.filter(|settled| *settled <= self.level.from)
    }

    /// Whether more of the same would change nothing.
    pub fn is_settled(&self) -> bool {
        /// So that the level at the end is a mean of enough seconds to have averaged their noise out.
        const LEAST_SECONDS: f64 = 30.0;
        let end = self.run.curve.end().seconds;
        let is_regular = match self.run.cycle {
            Some(cycle) => end - self.level.from >= 3.0 * cycle.period,
            None => self.settled().is_some(),
        };
        let has_written_enough = !self.is_file_based || self.too_little_written().is_none();
        end >= LEAST_SECONDS
            && is_regular
            && has_written_enough
            && self.doubt().is_none()
            && !matches!(self.run.decline, Decline::Unclear(Unclear::FellAtEnd))
    }

    /// A floor below the steady level on the way to it, and perhaps a peak above it after that.
    fn dip(&self) -> Option<Pattern> {
        let (rest, level, settled) = (&self.run.rest, self.level.mean, self.settled()?);
        let (floor, drawn) = (self.run.floor()?, rest.floor()?);
        if !self.is_dip(floor.max(drawn)) {
            return None;
        }
        let held = rest.held();
        let lowest = held.iter().position(|segment| segment.low() == drawn)?;
        let is_on_the_way_down = |segment: &&super::shape::Segment| segment.to <= segment.from * 1.0001;
        let peak = held[lowest..].iter().map(|segment| segment.to).fold(0.0, f64::max);
        // A drive that goes up and down more than that is better told phase by phase.
        let turns = held[lowest..]
            .windows(2)
            .filter(|pair| pair[0].high() >= level && pair[1].low() < (1.0 - NEAR_STEADY) * level)
            .count();
        let overshoot = Some(peak).filter(|peak| *peak > (1.0 + NEAR_STEADY) * level);
        let is_simple = turns <= 1 && held[..lowest].iter().all(is_on_the_way_down) && lowest <= 2;
        is_simple.then_some(Pattern::Dips { floor, overshoot, level, settled })
    }
}

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    if let Some(writes) = roles.drawable("load") {
        report(writes, &roles.review.header.target, out);
    }
}

pub(super) fn report(writes: &Measurement, target: &TargetInfo, out: &mut TestAnalysis) {
    let long_run = LongRun::of(writes, target);
    let (run, unit) = (&long_run.run, long_run.run.unit);
    let title = format!(
        "{} {}",
        if unit == RateUnit::Iops { "IOPS" } else { "Speed" },
        match run.shape.sample_seconds {
            ..1.5 => "each second",
            _ => "by time",
        }
    );
    if writes.outcome != Outcome::Done {
        return out.charts.push(scatter(run, "whole", &title, 0.0, Scale::Log, Vec::new()));
    }
    let mut marks = cliff(&long_run, out);
    let doubt = long_run.doubt();
    let pattern = match run.pattern() {
        None | Some(Pattern::Phases { .. }) if doubt.is_none() && long_run.dip().is_some() => long_run.dip(),
        pattern => pattern,
    };
    pattern.into_iter().for_each(|pattern| run.report(pattern, out));
    let steady_marks = steady(&long_run, out);
    marks.extend(steady_marks.first().cloned());
    run.add_floor_and_period("Lowest level held", out);
    if let Some(settled) = long_run.settled() {
        out.metrics.push(SETTLING.measured("Within 10% of steady from", settled, writes));
    }
    marks.extend(run.heat.onset_mark());
    marks.extend(stalling(writes, out));
    if let Some(at) = run.heat.onset() {
        out.find(ConsistencyFact::Throttles(run.heat.moment(at)), [PEAK_TEMPERATURE]);
    }
    let from = steady_from(writes.stats.elapsed.as_secs());
    out.charts.push(Chart {
        levels: run.levels_by_time(),
        ..scatter(run, "whole", &title, 0.0, Scale::Log, marks)
    });
    out.charts.extend(latency_chart(writes));
    out.charts.extend([
        scatter(run, "steady-log", "The last 30%, log scale", from, Scale::Log, steady_marks.clone()),
        scatter(run, "steady-linear", "The last 30%, linear scale", from, Scale::Linear, steady_marks),
    ]);
    let (steady_key, Level { from, mean, .. }) = (unit.choose(STEADY_IOPS, STEADY_SPEED), long_run.level);
    uneven::warn(uneven::within(&run.shape.after(from), mean, unit), writes, &steady_key, out);
    if let Some(doubt) = doubt {
        out.warn(not_steady(writes, doubt), [steady_key, SPREAD, SETTLING]);
        out.warn(not_steady(writes, doubt), ["steady-log", "steady-linear"]);
    }
}

/// Returns the marks of the burst and the cliff.
fn cliff(long_run: &LongRun, out: &mut TestAnalysis) -> Vec<Mark> {
    let (run, is_file_based) = (&long_run.run, long_run.is_file_based);
    let writes = run.measurement;
    let written = Some(Bytes(writes.stats.write.bytes)).filter(|written| written.0 > 0);
    let Some(fall) = run.fall() else {
        let fact = match run.decline {
            Decline::Unclear(reason) => ConsistencyFact::CliffUnclear(reason),
            // Each of its falls is in the finding of the cycle.
            _ if run.cycle.is_some() => return Vec::new(),
            _ if run.shape.has_fallen() => ConsistencyFact::CliffUnclear(Unclear::Varies),
            _ if !is_file_based && long_run.too_little_written().is_some() => {
                ConsistencyFact::NoCliffYet { written }
            }
            _ => ConsistencyFact::NoCliff { written, is_file_based },
        };
        out.find(fact, std::iter::empty::<&str>());
        return Vec::new();
    };
    // The cliff came so soon that the first second may already hold slower writes.
    let is_burst_a_bound = fall.at.seconds < 1.05;
    let label = if is_burst_a_bound { "Burst, at least" } else { "Burst" };
    let burst = run.unit.choose(BURST_IOPS, BURST_SPEED);
    out.metrics.push(burst.measured(label, fall.before, writes));
    out.metrics.push(CLIFF.measured("Cliff after", fall.at.seconds, writes));
    let fact = ConsistencyFact::Cliff {
        load: Load::of(writes),
        unit: run.unit,
        burst: fall.before,
        seconds: fall.at.seconds,
        written: written.map(|all| Bytes((all.0 as f64 * fall.at.amount / run.curve.end().amount) as u64)),
        is_burst_a_bound,
        is_file_based,
    };
    out.find(fact, [CLIFF, burst]);
    let time = Unit::Seconds.display((fall.at.seconds * 10.0).round() / 10.0);
    vec![
        run.level_mark(label, fall.before),
        Mark::new(format!("Cliff at {time}"), MarkShape::AtX(fall.at.seconds)),
    ]
}

/// Returns the marks of the level and of its spread.
fn steady(long_run: &LongRun, out: &mut TestAnalysis) -> Vec<Mark> {
    let (run, Level { from, mean, variation, .. }) = (&long_run.run, long_run.level);
    let (writes, load) = (run.measurement, Load::of(run.measurement));
    if mean <= 0.0 {
        out.find(ConsistencyFact::NothingCompleted(load), [STALLED]);
        return Vec::new();
    }
    let holds_it = run.cycle.is_none() && run.shape.after(from).uneven_bands().is_none();
    let is_steady = holds_it && !long_run.is_file_based && long_run.doubt().is_none();
    let label = match long_run.is_file_based {
        true => format!("{}, last 30%", capitalised(&load.name())),
        false => format!("Steady {}", load.name()),
    };
    let each_second = seconds(writes).filter(|point| point.0 > from).map(|point| point.1).collect();
    let steady = run.unit.choose(STEADY_IOPS, STEADY_SPEED);
    out.metrics.push(Metric { series: each_second, ..steady.measured(label, mean, writes).headline() });
    let mut marks = vec![run.level_mark(if is_steady { "Steady" } else { "Last 30%" }, mean)];
    if let Some(variation) = variation {
        let label = "Its spread (deviation ÷ mean)";
        out.metrics.push(SPREAD.measured(label, variation, writes));
        let band = MarkShape::BetweenY(mean * (1.0 - variation).max(0.0), mean * (1.0 + variation));
        marks.extend((variation < 1.0).then(|| Mark::new("± 1 deviation", band)));
    }
    let burst = run.fall().filter(|fall| fall.at.seconds >= 1.05).map(|fall| fall.before);
    let (unit, sample_seconds) = (run.unit, run.shape.sample_seconds.round().max(1.0));
    let fact = ConsistencyFact::Ends { load, unit, level: mean, is_steady, burst, variation, sample_seconds };
    out.find(fact, [steady, SPREAD]);
    marks
}

/// Returns the mark of the longest stall.
fn stalling(writes: &Measurement, out: &mut TestAnalysis) -> Option<Mark> {
    // Longer samples would hide a stall.
    let can_tell = writes.evidence.paused.is_none() && writes.samples.first()?.length.as_secs() < 1.5;
    let stalls = Some(stalls(writes)).filter(|stalls| can_tell || !stalls.is_empty())?;
    let total: f64 = stalls.iter().map(|(start, end)| end - start).sum();
    let load = Load::of(writes);
    let label = &format!("Seconds with no {} completed", load.request());
    out.metrics.push(STALLED.measured(label, total.abs(), writes));
    let &(start, end) = stalls.iter().rev().max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)))?;
    let slowest = Some(writes.stats.latency().max).filter(|slowest| slowest.0 > 0);
    out.find(ConsistencyFact::Stalls { load, count: stalls.len(), seconds: total, slowest }, [STALLED]);
    Some(Mark::new("Longest stall", MarkShape::BetweenX(start, end)))
}

fn scatter(run: &Described, id: &str, title: &str, from: f64, scale: Scale, marks: Vec<Mark>) -> Chart {
    let writes = run.measurement;
    let points = seconds(writes).filter(|(end, _)| *end > from).collect();
    let requests = Axis::new(format!("{}s", capitalised(Load::of(writes).request())), run.unit.unit(), scale);
    let plot = Chart::new(id, title, Axis::time(), requests);
    Chart { kind: ChartKind::Scatter, marks, ..plot }
        .with([Series::new(&writes.tag.label, points).audited(writes)])
}
