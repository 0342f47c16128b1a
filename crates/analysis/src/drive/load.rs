//! What kind of work a measurement was, so that its figures are labelled by what ran.

use serde::{Deserialize, Serialize};
use ssdlab_model::plan::Access;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Measurement};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Load {
    /// `None` for a mix of both, or where it is not known.
    pub is_random: Option<bool>,
    pub ops: Ops,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Ops {
    Reads,
    Writes,
    Trims,
    Mixed { read_percent: f64 },
}

impl Load {
    pub(crate) fn of(measurement: &Measurement) -> Self {
        let mix: Vec<&Access> = match &measurement.activity {
            Activity::Workload(workload) | Activity::Imported { workload: Some(workload), .. } => {
                workload.streams.iter().flat_map(|stream| &stream.mix).collect()
            }
            _ => Vec::new(),
        };
        let is_random =
            mix.first().map(|first| first.random).filter(|first| mix.iter().all(|a| a.random == *first));
        let stats = &measurement.stats;
        let did =
            |op: Op| mix.iter().any(|access| access.op == op) || stats.op(op).ios + stats.op(op).bytes > 0;
        let ops = match [Op::Read, Op::Write, Op::Trim].map(did) {
            [true, false, false] => Ops::Reads,
            [false, _, false] => Ops::Writes,
            [false, false, true] => Ops::Trims,
            _ => Ops::Mixed { read_percent: 100.0 * stats.read.ios as f64 / stats.ios().max(1) as f64 },
        };
        Self { is_random, ops }
    }

    /// One of its requests: `write`.
    pub fn request(self) -> &'static str {
        match self.ops {
            Ops::Reads => "read",
            Ops::Writes => "write",
            Ops::Trims => "trim",
            Ops::Mixed { .. } => "request",
        }
    }

    /// For the labels of metrics: `random write`, `sequential I/O with 70% reads`.
    pub fn name(self) -> String {
        let pattern =
            self.is_random.map_or("", |is_random| if is_random { "random " } else { "sequential " });
        match self.ops {
            Ops::Mixed { read_percent } => format!("{pattern}I/O with {read_percent:.0}% reads"),
            _ => format!("{pattern}{}", self.request()),
        }
    }
}
