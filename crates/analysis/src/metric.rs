//! One figure of a test.

use serde::Serialize;
use ssdlab_model::plan::{Pick, Tag};
use ssdlab_model::units::Unit;

use crate::remarks::WarningCode;

#[derive(Debug, Clone, PartialEq)]
pub struct Metric {
    /// The JSON key, with its unit in its name.
    pub key: String,
    pub label: String,
    pub value: Value,
    pub unit: Unit,
    pub better: Better,
    /// Belongs on the report's first screen.
    pub headline: bool,
    /// Of the measurements that it came from.
    pub warnings: Vec<WarningCode>,
    /// Its value in each finished repeat.
    pub repeats: Vec<f64>,
    /// Where it is the mean of one measurement: that figure second by second, in the first repeat.
    pub series: Vec<f64>,
    /// Where a latency came from, until the repeats are merged.
    pub source: Option<Box<LatencySource>>,
}

/// The requests behind a latency, by which the same ones are found in the other repeats.
#[derive(Debug, Clone, PartialEq)]
pub struct LatencySource {
    pub pick: Pick,
    pub tags: Vec<Tag>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Number(f64),
    Flag(bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Better {
    Higher,
    Lower,
    Neither,
}

impl Metric {
    pub fn number(key: impl Into<String>, label: impl Into<String>, value: f64, unit: Unit) -> Self {
        let better = match unit {
            Unit::MbPerS | Unit::Iops | Unit::MbPerSPerWatt => Better::Higher,
            Unit::Microseconds | Unit::Watts | Unit::Joules => Better::Lower,
            _ => Better::Neither,
        };
        Self {
            key: key.into(),
            label: label.into(),
            value: Value::Number(value),
            unit,
            better,
            headline: false,
            warnings: Vec::new(),
            repeats: Vec::new(),
            series: Vec::new(),
            source: None,
        }
    }

    pub fn flag(key: impl Into<String>, label: impl Into<String>, value: bool) -> Self {
        Self { value: Value::Flag(value), ..Self::number(key, label, 0.0, Unit::Plain) }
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
