//! What every reader of results produces: rows of figures, in our units.

use std::collections::BTreeMap;

use ssdlab_model::hardware::System;
use ssdlab_model::plan::{Access, Stream, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Sample, Stats, Status};
use ssdlab_model::units::{Bytes, Nanos};

/// One file's results, or one part of them.
#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::import) struct Sheet {
    /// With its version, where the file gives one.
    pub tool: String,
    pub drive: Option<String>,
    /// What the system called the drives that it ran on, such as `sda` or `D:`.
    pub devices: Vec<String>,
    /// In seconds since 1970.
    pub started: Option<f64>,
    pub system: System,
    pub notes: Vec<String>,
    pub rows: Vec<Row>,
}

/// One measurement.
#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::import) struct Row {
    /// As it was typed, with the names of its files.
    pub command: Option<String>,
    pub name: String,
    pub title: String,
    /// Shared by the rows of one sweep over queue depths.
    pub sweep: Option<(String, u32)>,
    pub params: BTreeMap<String, String>,
    pub figures: Figures,
    pub shape: Option<Shape>,
    /// Only the time and the counts, where the file gives them.
    pub stats: Stats,
    /// Of each clone of a fio job.
    pub clones: Vec<Stats>,
    pub samples: Vec<Sample>,
    pub notes: Vec<String>,
    /// Where it is not simply done.
    pub status: Option<Status>,
}

/// By metric name.
#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::import) struct Figures(pub BTreeMap<String, f64>);

/// The percentiles of latency that results keep.
pub(super) const PERCENTILES: [(f64, &str); 5] =
    [(50.0, "p50"), (95.0, "p95"), (99.0, "p99"), (99.9, "p99.9"), (99.99, "p99.99")];

impl Figures {
    /// `side` is `read`, `write`, `trim`, `flush` or, where a tool adds them up, `total`. Tools print zero for what they
    /// did not measure, so that is left out.
    pub fn set(&mut self, side: &str, figure: &str, value: Option<f64>) {
        if let Some(value) = value.filter(|value| *value > 0.0 && *value < 1e18) {
            self.0.insert(format!("{side}_{figure}"), value);
        }
    }

    pub fn set_latency(&mut self, side: &str, statistic: &str, microseconds: Option<f64>) {
        self.set(side, &format!("{statistic}_us"), microseconds);
    }

    pub fn set_percentile(&mut self, side: &str, percent: f64, microseconds: Option<f64>) {
        if let Some((_, name)) = PERCENTILES.iter().find(|(known, _)| (known - percent).abs() < 1e-6) {
            self.set_latency(side, name, microseconds);
        }
    }
}

impl Row {
    pub fn param(&mut self, name: &str, value: Option<impl ToString>) {
        self.params.extend(value.map(|value| (name.to_owned(), value.to_string())));
    }

    pub fn set_seconds(&mut self, seconds: Option<f64>) {
        self.stats.elapsed = Nanos::from_secs_f64(seconds.unwrap_or_default());
    }

    pub fn set_counts(&mut self, op: Op, ios: Option<f64>, bytes: Option<f64>) {
        let stats = self.stats.op_mut(op);
        (stats.ios, stats.bytes) = (count(ios.unwrap_or_default()), count(bytes.unwrap_or_default()));
    }
}

/// Small enough that adding thousands of them cannot overflow.
pub(super) fn count(value: f64) -> u64 {
    (value.round() as u64).min(1 << 51)
}

/// A workload of one block size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::import) struct Shape {
    pub random: bool,
    pub read_percent: f64,
    pub size: Bytes,
    pub depth: u32,
    pub threads: u32,
}

impl Shape {
    /// Such as `RND4K Q32T1`.
    pub fn title(self) -> String {
        let pattern = if self.random { "RND" } else { "SEQ" };
        let size = self.size.exact().replace("iB", "");
        format!("{pattern}{size} Q{}T{}", self.depth, self.threads)
    }

    pub fn workload(self) -> Workload {
        let shares = [(Op::Read, self.read_percent), (Op::Write, 100.0 - self.read_percent)];
        let used = shares.into_iter().filter(|(_, weight)| *weight > 0.0);
        let mix =
            used.map(|(op, weight)| Access { weight, ..Access::new(op, self.size, self.random) }).collect();
        Workload::single(Stream { mix, depth: self.depth, threads: self.threads, ..Stream::default() })
    }
}
