//! How fast a drive is taken to be.

use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Measurement, Member, TargetInfo, TestRun};

const TYPICAL: Speed = Speed { bytes: Speeds::TYPICAL_BYTES_PER_SECOND, iops_per_request: 10e3, iops: 100e3 };
const FASTEST: Speed = Speed { bytes: 15e9, iops_per_request: 120e3, iops: 3.5e6 };
const FASTEST_SATA: Speed = Speed { bytes: 600e6, iops_per_request: 50e3, iops: 110e3 };
/// Of a mid-range NVMe drive, over a whole measurement.
const LIKELY_WRITES: Speed = Speed { bytes: 2e9, iops_per_request: 50e3, iops: 200e3 };

/// In bytes and requests a second.
#[derive(Clone, Copy)]
pub(super) struct Speed {
    pub bytes: f64,
    /// For each request that is outstanding.
    pub iops_per_request: f64,
    pub iops: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Speeds {
    /// Times the work that ends at a number of bytes or requests.
    pub(super) typical: Speed,
    /// Sizes the work that ends at a time. It is of one member.
    pub(super) fastest: Speed,
    /// Writes that only may happen are counted too.
    pub(super) is_bound: bool,
}

impl Speeds {
    pub const TYPICAL_BYTES_PER_SECOND: f64 = 500e6;

    /// For a likely time, and an upper bound on the writes.
    pub fn bounds(target: &TargetInfo) -> Self {
        Self {
            typical: TYPICAL,
            fastest: if is_sata(target) { FASTEST_SATA } else { FASTEST },
            is_bound: true,
        }
    }

    /// For a likely figure of both, by what the drive has done in these runs.
    pub fn likely(target: &TargetInfo, runs: &[TestRun]) -> Self {
        let mut fastest = if is_sata(target) { FASTEST_SATA } else { LIKELY_WRITES };
        let mut typical = TYPICAL;
        let members = target.members.len().max(1) as f64;
        let writes = |sequential: bool| {
            let all = runs.iter().flat_map(|run| &run.measurements);
            all.filter(move |measurement| is_deep_write(measurement, sequential))
                .map(|measurement| &measurement.stats)
        };
        let bytes: f64 = writes(true).map(|stats| stats.write.bytes as f64).sum();
        let seconds: f64 = writes(true).map(|stats| stats.elapsed.as_secs()).sum();
        if bytes > 0.0 && seconds > 0.0 {
            // A write cache can take a third of the drive, and what follows it is far slower.
            let is_past_cache = writes(true).any(|stats| stats.write.bytes > target.capacity.0 / 3);
            typical.bytes = bytes / seconds / if is_past_cache { 1.0 } else { 2.0 };
            fastest.bytes = writes(true).map(|stats| stats.mb_per_s() * 1e6).fold(1.0, f64::max) / members;
        }
        if let Some(iops) = writes(false).map(|stats| stats.iops()).reduce(f64::max) {
            fastest.iops = (iops / members).max(1.0);
        }
        Self { typical, fastest, is_bound: false }
    }

    pub fn fastest_bytes_per_second(&self) -> f64 {
        self.fastest.bytes
    }
}

fn is_sata(target: &TargetInfo) -> bool {
    let is_sata =
        |member: &Member| member.identity.interface.as_deref().is_some_and(|name| name.contains("SATA"));
    target.members.iter().all(is_sata)
}

/// Whether only the drive held its writes back: large and sequential ones, or small and random ones.
fn is_deep_write(measurement: &Measurement, sequential: bool) -> bool {
    let Activity::Workload(workload) = &measurement.activity else { return false };
    let [stream] = &workload.streams[..] else { return false };
    let is_of_kind = stream.mix.iter().all(|access| {
        access.op == Op::Write && access.random != sequential && (access.size.0 >= 128 << 10) == sequential
    });
    let is_free = stream.depth >= 8 && stream.rate.is_none() && stream.pause.is_none();
    is_of_kind && is_free && measurement.stats.write.bytes > 0
}
