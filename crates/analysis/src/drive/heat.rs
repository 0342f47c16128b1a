//! What a drive's sensors say of one measurement.

use std::ops::Range;

use ssdlab_model::result::{Measurement, Reading};

use super::facts::Moment;
use crate::{Axis, Chart, Mark, MarkShape, Series, Unit};

/// Few drives throttle below this.
const HOT_CELSIUS: f64 = 68.0;

pub(super) struct Throttling<'a> {
    readings: &'a [Reading],
    /// In seconds, each from the last reading that reported none to the last that reported some.
    spells: Vec<Range<f64>>,
    /// The time between readings, within which a spell's edges are unknown.
    blur: f64,
}

impl<'a> Throttling<'a> {
    pub fn of(measurement: &'a Measurement) -> Self {
        let readings = &measurement.readings[..];
        let end = measurement.samples.last().map_or(0.0, |sample| sample.end.as_secs());
        let mut spells: Vec<Range<f64>> = Vec::new();
        let mut previous = 0.0;
        for (index, reading) in readings.iter().enumerate() {
            let at = if index + 1 == readings.len() {
                end.max(reading.at.as_secs())
            } else {
                reading.at.as_secs()
            };
            if reading.sensors.throttled == Some(true) && at > previous {
                match spells.last_mut().filter(|spell| spell.end == previous) {
                    Some(spell) => spell.end = at,
                    None => spells.push(previous..at),
                }
            }
            previous = at;
        }
        Self { readings, spells, blur: (end / readings.len().max(1) as f64).max(1.0) }
    }

    pub fn happened(&self) -> bool {
        !self.spells.is_empty()
    }

    pub fn is_reported(&self) -> bool {
        self.readings.iter().any(|reading| reading.sensors.throttled.is_some())
    }

    pub fn onset(&self) -> Option<f64> {
        self.spells.first().map(|spell| (spell.start + self.blur / 2.0).min(spell.end))
    }

    pub fn seconds(&self) -> f64 {
        self.spells.iter().map(|spell| spell.end - spell.start).sum()
    }

    fn spell_at(&self, seconds: f64) -> Option<&Range<f64>> {
        let index = self.spells.partition_point(|spell| spell.end < seconds);
        self.spells.get(index).filter(|spell| spell.start <= seconds)
    }

    pub fn is_clear_at(&self, seconds: f64) -> bool {
        self.spell_at(seconds).is_none()
    }

    /// Throttled, and not in the reading in which that began or ended.
    pub fn is_sure_at(&self, seconds: f64) -> bool {
        self.spell_at(seconds)
            .is_some_and(|spell| (spell.start + self.blur..spell.end - self.blur).contains(&seconds))
    }

    /// For a drive that gives only its temperature.
    pub fn may_explain(&self, seconds: f64) -> bool {
        !self.is_reported() && self.celsius_at(seconds).is_some_and(|celsius| celsius >= HOT_CELSIUS)
    }

    pub fn temperatures(&self) -> impl Iterator<Item = (f64, f64)> {
        self.readings.iter().filter_map(|reading| Some((reading.at.as_secs(), reading.sensors.celsius?)))
    }

    /// The nearest reading.
    pub fn celsius_at(&self, seconds: f64) -> Option<f64> {
        let distance = |point: &(f64, f64)| (point.0 - seconds).abs();
        self.temperatures().min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|point| point.1)
    }

    pub fn peak_celsius(&self) -> Option<f64> {
        self.temperatures().map(|point| point.1).reduce(f64::max)
    }

    /// For a chart by time.
    pub fn onset_mark(&self) -> Option<Mark> {
        self.onset().map(|at| Mark::new("Throttling starts", MarkShape::AtX(at)))
    }

    pub fn chart(&self, title: &str) -> Chart {
        let points: Vec<_> = self.temperatures().collect();
        Chart {
            series: if points.len() > 1 { vec![Series::new("Temperature", points)] } else { Vec::new() },
            marks: self.onset_mark().into_iter().collect(),
            ..Chart::new("temperature", title, Axis::time(), Axis::linear("Temperature", Unit::Celsius))
        }
    }

    pub fn moment(&self, seconds: f64) -> Moment {
        Moment { seconds, celsius: self.celsius_at(seconds) }
    }
}
