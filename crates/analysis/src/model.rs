//! What analysis hands to reports: metrics, findings, warnings, charts and tables, with no markup.

use serde::Serialize;
pub use ssdlab_model::units::Unit;

use ssdlab_model::plan::{Pick, Tag};
use ssdlab_model::result::{Review, Status};

use crate::findings::Finding;
use crate::remarks::{Label, Note, Unchecked, Warning, WarningCode};

/// A review with its analysis.
#[derive(Debug, Clone)]
pub struct Analysed {
    pub review: Review,
    /// In the plan's order.
    pub tests: Vec<TestAnalysis>,
    /// If the review is a check.
    pub check: Option<crate::check::Check>,
}

/// One test over all its repeats: latencies are of all their requests, other metrics and the figures of findings
/// are their means, and the rest is of the first finished run.
#[derive(Debug, Clone, Default)]
pub struct TestAnalysis {
    pub name: String,
    pub title: String,
    pub status: Status,
    pub metrics: Vec<Metric>,
    pub findings: Vec<Finding>,
    /// Each distinct warning of its measurements.
    pub warnings: Vec<Warning>,
    pub not_checked: Vec<Unchecked>,
    pub labels: Vec<Label>,
    pub notes: Vec<Note>,
    pub charts: Vec<Chart>,
    pub tables: Vec<Table>,
}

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

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chart {
    /// Unique in its test, and the same for every drive, so that drives can be overlaid.
    pub id: String,
    pub title: String,
    pub kind: ChartKind,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Some of its series had no points and are gone, so that a lone one needs its name.
    pub lost_series: bool,
    /// For each series that a report has thinned, its name and how many points are gone.
    pub left_out: Vec<(String, usize)>,
    pub marks: Vec<Mark>,
    /// The corners of the levels and trends that were found in its series.
    pub levels: Vec<(f64, f64)>,
    /// Of the measurements that it draws.
    pub warnings: Vec<WarningCode>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum ChartKind {
    #[default]
    Line,
    Scatter,
    /// A point's `x` is an index into these categories.
    Bars(Vec<String>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Axis {
    /// Without the unit.
    pub label: String,
    pub unit: Unit,
    pub scale: Scale,
    /// It reaches at least this far, so that charts which are read together can share a scale.
    pub reach: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scale {
    #[default]
    Linear,
    /// Zeros are still drawn, on the floor of the chart.
    Log,
    /// For sizes and depths, which double.
    Log2,
}

/// Never thinned here; a report thins what it draws.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

/// A finding's place on its chart.
#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    pub label: String,
    pub shape: MarkShape,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MarkShape {
    AtX(f64),
    AtY(f64),
    BetweenX(f64, f64),
    BetweenY(f64, f64),
}

/// The first column names the row; the others are figures.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// It is the test's main display, which the terminal shows in place of the metrics.
    pub primary: bool,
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

impl Axis {
    pub fn new(label: impl Into<String>, unit: Unit, scale: Scale) -> Self {
        Self { label: label.into(), unit, scale, reach: None }
    }
}

impl Analysed {
    /// The finding that the drive did not give back what was written, which outweighs all else.
    pub fn data_loss(&self) -> Option<&Finding> {
        use crate::findings::{Fact, VerifyFact};
        let is_loss = |finding: &&Finding| {
            matches!(
                finding.fact,
                Fact::Verify(
                    VerifyFact::FakeCapacity { .. } | VerifyFact::Corrupt { .. } | VerifyFact::Errors { .. }
                )
            )
        };
        self.tests.iter().flat_map(|test| &test.findings).find(is_loss)
    }
    pub fn test(&self, name: &str) -> Option<&TestAnalysis> {
        self.tests.iter().find(|test| test.name == name)
    }
}

impl TestAnalysis {
    pub fn metric(&self, key: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.key == key)
    }
}
