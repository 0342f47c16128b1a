//! One figure of a test: its value, what it is a figure of, and the reasons to doubt it.

pub(crate) mod catalogue;
mod meaning;

pub use catalogue::{may_yield, yields};
pub use meaning::{Meaning, Requests, Statistic};

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_model::plan::{Figure, Pick};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Measurement, Pool};
use ssdlab_model::units::Unit;

use crate::remarks::{Warning, WarningCode};
use crate::{series, warnings};

#[derive(Debug, Clone, PartialEq)]
pub struct Metric {
    /// The JSON key, with its unit in its name. It is for people and their programs: our own code asks `meaning`.
    pub key: String,
    pub label: String,
    pub value: Value,
    pub unit: Unit,
    pub better: Better,
    pub meaning: Meaning,
    /// Belongs on the report's first screen.
    pub headline: bool,
    /// Of its own measurements and no others: one of each code, in the order of the codes.
    pub warnings: Vec<Warning>,
    /// Its value in each finished repeat.
    pub repeats: Vec<f64>,
    /// Where it is the mean of one measurement: that figure second by second, in the first repeat.
    pub series: Vec<f64>,
    /// How a latency was picked from its measurements, so that the requests of all repeats can be pooled.
    pub pick: Option<Box<Pick>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Value {
    Number(f64),
    Flag(bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Better {
    Higher,
    Lower,
    Neither,
}

pub fn unit_of(figure: Figure) -> Unit {
    match figure {
        Figure::MbPerS => Unit::MbPerS,
        Figure::Iops => Unit::Iops,
        _ => Unit::Microseconds,
    }
}

impl Better {
    /// What is wanted of a figure in this unit, unless its metric says otherwise.
    pub fn of(unit: Unit) -> Self {
        match unit {
            Unit::MbPerS | Unit::Iops | Unit::MbPerSPerWatt => Self::Higher,
            Unit::Microseconds | Unit::Watts | Unit::Joules => Self::Lower,
            _ => Self::Neither,
        }
    }

    /// Sorts the better of two values first.
    pub fn order(self, a: f64, b: f64) -> std::cmp::Ordering {
        if self == Self::Lower { a.total_cmp(&b) } else { b.total_cmp(&a) }
    }
}

impl Metric {
    pub fn number(key: impl ToString, label: impl Into<String>, value: f64, unit: Unit) -> Self {
        Self {
            key: key.to_string(),
            label: label.into(),
            value: Value::Number(value),
            unit,
            better: Better::of(unit),
            meaning: Meaning::default(),
            headline: false,
            warnings: Vec::new(),
            repeats: Vec::new(),
            series: Vec::new(),
            pick: None,
        }
    }

    pub fn flag(key: impl ToString, label: impl Into<String>, value: bool) -> Self {
        Self { value: Value::Flag(value), ..Self::number(key, label, 0.0, Unit::Plain) }
    }

    /// A figure of one measurement, with its warnings and its second-by-second series.
    pub(crate) fn from_measurement(
        key: impl ToString,
        label: impl Into<String>,
        measurement: &Measurement,
        figure: Figure,
        op: Option<Op>,
    ) -> Option<Self> {
        Self::pooled(key, label, &[measurement], &Pick { figure, op, ..Pick::default() })
    }

    /// A figure of several measurements, as though they were one.
    pub(crate) fn pooled(
        key: impl ToString,
        label: impl Into<String>,
        measurements: &[&Measurement],
        pick: &Pick,
    ) -> Option<Self> {
        let value = Pool::of(measurements.iter().copied(), pick).figure(pick.figure)?;
        let mut metric = Self::number(key, label, value, unit_of(pick.figure));
        metric.pick = pick.figure.is_latency().then(|| Box::new(pick.clone()));
        let is_mean = Statistic::of(pick.figure) == Statistic::Mean;
        for measurement in measurements {
            metric = metric.taken_from(measurement);
            // The slow end of a write is no part of its peak.
            let is_cut = pick.peak && measurement.fast_start().is_some();
            if is_mean && pick.stream.is_none() && !is_cut {
                if !pick.figure.is_latency() {
                    metric.warn(warnings::uneven(measurement));
                }
                let seconds = series::by_time(measurement, pick.figure, pick.op);
                metric.series.extend(seconds.iter().map(|point| point.1));
            }
        }
        Some(metric.counting(if pick.peak { Statistic::Peak } else { Statistic::of(pick.figure) }, pick.op))
    }

    /// Takes on the requests, the drive's state and the warnings of a measurement that it came from.
    pub(crate) fn taken_from(mut self, measurement: &Measurement) -> Self {
        self.meaning.add(measurement);
        self.warn(warnings::of_conditions(measurement).warnings);
        self
    }

    /// The same, for a figure that is made from the measurement's mean speed.
    pub(crate) fn mean_of(mut self, measurement: &Measurement) -> Self {
        self.warn(warnings::uneven(measurement));
        self.taken_from(measurement)
    }

    /// Says which statistic it is, and of which of its measurements' requests.
    pub(crate) fn counting(mut self, statistic: Statistic, op: Option<Op>) -> Self {
        self.meaning.statistic = statistic;
        self.meaning.requests.take_if(|requests| op.is_some_and(|op| op != requests.op));
        self
    }

    pub fn warn(&mut self, more: impl IntoIterator<Item = Warning>) {
        self.warnings.extend(more);
        self.warnings.sort_by_key(Warning::code);
        self.warnings.dedup_by_key(|warning| warning.code());
    }

    pub fn codes(&self) -> Vec<WarningCode> {
        self.warnings.iter().map(Warning::code).collect()
    }

    pub fn has(&self, code: WarningCode) -> bool {
        self.warnings.iter().any(|warning| warning.code() == code)
    }

    pub fn headline(self) -> Self {
        Self { headline: true, ..self }
    }

    pub fn better(self, better: Better) -> Self {
        Self { better, ..self }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self.value {
            Value::Number(number) => Some(number),
            Value::Flag(_) => None,
        }
    }

    /// The value with its unit, for people.
    pub fn display(&self) -> String {
        match self.value {
            Value::Number(number) => self.unit.display(number),
            Value::Flag(flag) => if flag { "yes" } else { "no" }.to_owned(),
        }
    }
}
