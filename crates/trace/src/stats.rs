//! Describes a workload as the reviews do.

use std::collections::BTreeMap;

use serde::Serialize;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::Result;
use ssdlab_model::request::Op;
use ssdlab_model::units::{Bytes, Nanos};

use super::concurrency::Occupancy;
use super::footprint::Footprint;
use super::{Outstanding, Record, Totals, Trace, for_each};

/// Further sizes share no row; only file-level traces have so many.
const MAX_SIZES: usize = 20_000;
const MAX_DEPTH: u32 = 65_536;

/// Sizes, sequential share and footprint are of reads and writes.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
pub struct TraceStats {
    pub format: &'static str,
    pub synthesised: bool,
    pub reads: u64,
    pub writes: u64,
    /// Those of the writes that complete only once they are on stable storage (FUA).
    pub durable_writes: u64,
    pub trims: u64,
    pub flushes: u64,
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub bytes_trimmed: u64,
    pub seconds: f64,
    pub sequential_percent: f64,
    pub size_percent: BTreeMap<u64, f64>,
    /// Distinct 4 KiB pages.
    pub footprint_bytes: Bytes,
    pub footprint_is_estimate: bool,
    /// Absent for a trace without completions.
    #[serde(flatten)]
    pub queue: Option<QueueStats>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
pub struct QueueStats {
    /// Weighted by time, over the busy time.
    pub mean_queue_depth: f64,
    /// Requests by the depth that they met, themselves included.
    pub queue_depth_percent: BTreeMap<u32, f64>,
    pub busy_seconds: f64,
    pub idle_seconds: f64,
}

#[derive(Default)]
struct Tally {
    totals: Totals,
    sizes: BTreeMap<u64, u64>,
    sequential: u64,
    /// The device and the end of the previous read or write.
    previous: Option<(u32, u64)>,
    footprint: Footprint,
    depths: BTreeMap<u32, u64>,
    occupancy: Occupancy,
}

impl Tally {
    fn add(&mut self, record: &Record, outstanding: &mut Outstanding) {
        self.totals.add(record);
        if let Some(service) = record.service {
            *self.depths.entry(outstanding.issue(record.at, service)).or_default() += 1;
            self.occupancy.add(record.at, service);
        }
        if record.op.moves_data() {
            self.sequential += u64::from(self.previous == Some((record.device, record.offset)));
            self.previous = Some((record.device, record.offset + record.length));
            self.footprint.add(record);
            if self.sizes.len() < MAX_SIZES || self.sizes.contains_key(&record.length) {
                *self.sizes.entry(record.length).or_default() += 1;
            }
        }
    }
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

fn shares<K: Ord>(counts: BTreeMap<K, u64>, whole: u64) -> BTreeMap<K, f64> {
    counts.into_iter().map(|(key, count)| (key, percent(count, whole))).collect()
}

impl TraceStats {
    pub fn of(trace: &mut dyn Trace, cancel: &Cancel) -> Result<Self> {
        let mut tally = Tally::default();
        let mut outstanding = Outstanding::up_to(MAX_DEPTH);
        for_each(trace, cancel, |record| {
            tally.add(record, &mut outstanding);
            Ok(())
        })?;
        let Tally { totals, occupancy, .. } = tally;
        let mut description = trace.description();
        if tally.sizes.len() == MAX_SIZES {
            description.notes.push(format!("Only the first {MAX_SIZES} distinct sizes are listed.").into());
        }
        let transfers = totals.requests(Op::Read) + totals.requests(Op::Write);
        let idle: Nanos = description.length.max(occupancy.until) - occupancy.busy;
        Ok(Self {
            format: description.format,
            synthesised: description.synthesised,
            reads: totals.requests(Op::Read),
            writes: totals.requests(Op::Write),
            durable_writes: totals.durable_writes,
            trims: totals.requests(Op::Trim),
            flushes: totals.requests(Op::Flush),
            bytes_read: totals.bytes(Op::Read),
            bytes_written: totals.bytes(Op::Write),
            bytes_trimmed: totals.bytes(Op::Trim),
            seconds: description.length.as_secs(),
            sequential_percent: percent(tally.sequential, transfers),
            size_percent: shares(tally.sizes, transfers),
            footprint_bytes: tally.footprint.bytes(),
            footprint_is_estimate: !tally.footprint.is_exact(),
            queue: occupancy.mean_depth().map(|mean_queue_depth| QueueStats {
                mean_queue_depth,
                queue_depth_percent: shares(tally.depths, totals.with_service),
                busy_seconds: occupancy.busy.as_secs(),
                idle_seconds: idle.as_secs(),
            }),
            notes: description.notes.iter().map(|note| note.text()).collect(),
        })
    }
}
