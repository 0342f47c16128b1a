//! How a test's measurements become metrics and charts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Analysis;
use crate::request::Op;

/// With nothing declared, every measurement gets its usual figures and a chart.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presentation {
    pub analysis: Option<Analysis>,
    /// Those after the first. They are stored apart, since the first release stored one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub further_analyses: Vec<Analysis>,
    /// The id of the steps that play each role, where the plan binds one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub roles: BTreeMap<String, String>,
    pub metrics: Vec<MetricSpec>,
    pub charts: Vec<ChartSpec>,
}

/// One figure of the measurements with an id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pick {
    pub id: String,
    /// Coordinates that are not given match anything.
    pub at: BTreeMap<String, f64>,
    pub figure: Figure,
    /// Otherwise reads, writes and trims together.
    pub op: Option<Op>,
    /// The name of one of several streams.
    pub stream: Option<String>,
    /// Of a measurement that slows down after a fast start, only that start counts: the speed in the write cache.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub peak: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    #[default]
    MbPerS,
    Iops,
    MeanLatency,
    Percentile(f64),
    MaxLatency,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MetricSpec {
    pub key: String,
    pub label: String,
    pub pick: Pick,
    pub combine: Combine,
    /// Gives the figure as a percentage of the earlier metric with this key.
    pub percent_of: Option<String>,
    pub headline: bool,
}

/// How several measurements become one figure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Combine {
    /// As though they were one long measurement.
    #[default]
    Together,
    Best,
    Worst,
    Last,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChartSpec {
    pub id: String,
    pub title: String,
    pub plot: Plot,
    pub log_y: bool,
    pub series: Vec<SeriesSpec>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SeriesSpec {
    pub name: String,
    /// Of bars: the category that this one stands in. Without one, it has its own.
    pub category: Option<String>,
    pub pick: Pick,
}

/// What a chart has on its horizontal axis.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plot {
    #[default]
    Bars,
    /// A coordinate of a sweep.
    Curve {
        x: String,
        label: String,
        unit: CoordinateUnit,
        log: bool,
    },
    Time,
    Position,
    Percentiles,
    LatencyIops,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CoordinateUnit {
    #[default]
    Plain,
    Bytes,
    Seconds,
    Percent,
}

impl Figure {
    pub fn is_latency(self) -> bool {
        !matches!(self, Self::MbPerS | Self::Iops)
    }

    /// As a plan writes it.
    pub fn name(self) -> String {
        match self {
            Self::MbPerS => "mb_per_s".to_owned(),
            Self::Iops => "iops".to_owned(),
            Self::MeanLatency => "mean".to_owned(),
            Self::Percentile(percent) => format!("p{percent}"),
            Self::MaxLatency => "max".to_owned(),
        }
    }
}

impl Plot {
    /// A curve with the axis that a coordinate of this name usually has.
    pub fn curve(x: &str) -> Self {
        let (label, unit, log) = match x {
            "bs" => ("Block size", CoordinateUnit::Bytes, true),
            "span" => ("Span", CoordinateUnit::Bytes, true),
            "qd" => ("Queue depth", CoordinateUnit::Plain, true),
            "threads" => ("Threads", CoordinateUnit::Plain, true),
            "read_percent" => ("Reads", CoordinateUnit::Percent, false),
            "random_percent" => ("Random requests", CoordinateUnit::Percent, false),
            "time" => ("Time", CoordinateUnit::Seconds, false),
            "round" => ("Round", CoordinateUnit::Plain, false),
            "run" => ("Run", CoordinateUnit::Plain, false),
            other => (other, CoordinateUnit::Plain, false),
        };
        Self::Curve { x: x.to_owned(), label: label.to_owned(), unit, log }
    }
}

impl Presentation {
    pub fn analyses(&self) -> impl Iterator<Item = Analysis> {
        self.analysis.iter().chain(&self.further_analyses).copied()
    }

    pub fn asks_for(&self, analysis: Analysis) -> bool {
        self.analyses().any(|asked| asked == analysis)
    }
}
