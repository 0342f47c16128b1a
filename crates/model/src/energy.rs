//! What a measurement drew, from a meter's readings or an attached log. Nothing is estimated.

use crate::result::{Measurement, Outcome, PowerLog, Review};

/// A log must span this much of a measurement.
const LOG_COVERAGE: f64 = 0.98;
/// A live meter that says nothing for longer has missed what happened meanwhile.
const LONGEST_SILENCE: f64 = 10.0;
/// A live meter's last reading may come this long before the end, or 5% of the measurement.
const LAST_READING: f64 = 1.5;

#[derive(Debug, Clone, PartialEq)]
pub struct Draw<'a> {
    pub watts: f64,
    pub seconds: f64,
    /// Seconds since the measurement began, and the mean watts up to then; about one a second.
    pub by_time: Vec<(f64, f64)>,
    /// `None` for a live meter.
    pub log: Option<&'a PowerLog>,
}

impl Draw<'_> {
    pub fn joules(&self) -> f64 {
        self.watts * self.seconds
    }
}

/// Newest first. Attaching a file again, aligned otherwise, replaces it; its stretches are logs of their own.
pub fn current_logs(review: &Review) -> Vec<&PowerLog> {
    let mut current: Vec<&PowerLog> = Vec::new();
    for log in review.power_logs.iter().rev() {
        let newer = current.iter().find(|newer| newer.source == log.source);
        if newer.is_none_or(|newer| newer.alignment == log.alignment) {
            current.push(log);
        }
    }
    current
}

/// `None` unless it finished and the meter covers it. A log takes the place of live readings.
pub fn draw<'a>(measurement: &Measurement, logs: &[&'a PowerLog]) -> Option<Draw<'a>> {
    let seconds = measurement.stats.elapsed.as_secs();
    if measurement.outcome != Outcome::Done || seconds <= 0.0 {
        return None;
    }
    let logged = logs.iter().find_map(|log| from_log(log, measurement.started, seconds));
    logged.or_else(|| from_readings(measurement, seconds)).filter(|draw| draw.watts > 0.0)
}

fn from_log(log: &PowerLog, start: f64, seconds: f64) -> Option<Draw<'_>> {
    let (from, to) = (log.energy.first()?.0.max(start), log.energy.last()?.0.min(start + seconds));
    if to - from < seconds * LOG_COVERAGE {
        return None;
    }
    let mean = |from: f64, to: f64| (joules_at(&log.energy, to) - joules_at(&log.energy, from)) / (to - from);
    let steps = (to - from).clamp(1.0, 100_000.0).floor();
    let edge = |step: u32| from + (to - from) * f64::from(step) / steps;
    let by_time =
        (1..=steps as u32).map(|step| (edge(step) - start, mean(edge(step - 1), edge(step)))).collect();
    Some(Draw { watts: mean(from, to), seconds, by_time, log: Some(log) })
}

fn from_readings(measurement: &Measurement, seconds: f64) -> Option<Draw<'static>> {
    let (mut joules, mut covered, mut since) = (0.0, 0.0, 0.0);
    let mut by_time = Vec::new();
    for reading in &measurement.readings {
        let Some(watts) = reading.sensors.watts else { continue };
        let at = reading.at.as_secs().min(seconds);
        let length = at - std::mem::replace(&mut since, at);
        if length > 0.0 && length <= LONGEST_SILENCE {
            joules += watts * length;
            covered += length;
            by_time.push((at, watts));
        }
    }
    let may_miss = (seconds * 0.05).max(LAST_READING).min(seconds / 2.0);
    (seconds - covered <= may_miss).then(|| Draw { watts: joules / covered, seconds, by_time, log: None })
}

/// Between two points the power is taken as even; outside them there is none.
pub fn joules_at(curve: &[(f64, f64)], time: f64) -> f64 {
    let next = curve.partition_point(|(at, _)| *at <= time);
    match (next.checked_sub(1).map(|index| curve[index]), curve.get(next)) {
        (Some((t0, e0)), Some((t1, e1))) => e0 + (e1 - e0) * (time - t0) / (t1 - t0),
        (before, after) => before.or(after.copied()).map_or(0.0, |(_, joules)| joules),
    }
}
