//! Describing and running one workload.

use std::time::Duration;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{self, Limit, Rate, Rw, Step, Stream, Tag};
use ssdlab_model::result::TargetKind;
use ssdlab_model::units::Bytes;

use super::access::Access;
use super::single::{MeasuredStep, PreparedStep};
use super::{Measured, Stop};

/// The kind of request and where it falls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pattern {
    /// Reads, each starting where the last one ended.
    SequentialRead,
    /// Writes, each starting where the last one ended.
    SequentialWrite,
    /// Reads at uniformly random offsets.
    RandomRead,
    /// Writes at uniformly random offsets.
    RandomWrite,
    /// Reads and writes at uniformly random offsets, with this percentage of reads, up to 100.
    RandomMix(u8),
}

/// Direct I/O with incompressible data, as `ssdlab run` does it. It needs a [time](Self::time) or a
/// [number of requests](Self::ios).
#[derive(Debug, Clone)]
#[must_use]
pub struct Workload {
    pattern: Pattern,
    stream: Stream,
    access: Access,
}

impl Workload {
    /// One thread with one request of `block_bytes` in flight.
    pub fn new(pattern: Pattern, block_bytes: u64) -> Self {
        let (rw, read_percent) = match pattern {
            Pattern::SequentialRead => (Rw::Read, None),
            Pattern::SequentialWrite => (Rw::Write, None),
            Pattern::RandomRead => (Rw::Randread, None),
            Pattern::RandomWrite => (Rw::Randwrite, None),
            Pattern::RandomMix(reads) => (Rw::Randrw, Some(reads.into())),
        };
        let mix = plan::mix(rw, &[(Bytes(block_bytes), 1.0)], read_percent, None, None);
        Self {
            pattern,
            stream: Stream { mix, limit: Limit::default(), ..Stream::default() },
            access: Access::default(),
        }
    }

    /// Requests in flight on each thread, up to 1,024.
    pub fn queue_depth(mut self, depth: u32) -> Self {
        self.stream.depth = depth;
        self
    }

    /// I/O threads, each with its own queue.
    pub fn threads(mut self, threads: u32) -> Self {
        self.stream.threads = threads;
        self
    }

    /// Stops after this long.
    pub fn time(mut self, time: Duration) -> Self {
        self.stream.limit.time = Some(time.into());
        self
    }

    /// Stops after this many requests, over all threads.
    pub fn ios(mut self, ios: u64) -> Self {
        self.stream.limit.ios = Some(ios);
        self
    }

    /// Offers this many requests a second. Latency then counts from when each was due.
    pub fn rate(mut self, iops: f64) -> Self {
        self.stream.rate = Some(Rate::Iops(iops));
        self
    }

    /// The size of the test file, or how much of an existing target to use.
    pub fn size(mut self, bytes: u64) -> Self {
        self.access.size = Some(Bytes(bytes));
        self
    }

    /// Makes the offsets and the data repeat from run to run.
    pub fn seed(mut self, seed: u64) -> Self {
        self.access.seed = Some(seed);
        self
    }

    /// Allows everything on the drive or file with this ID to be destroyed, as `--destroy` does.
    pub fn destroy(mut self, id: impl Into<String>) -> Self {
        self.access.destroy.push(id.into());
        self
    }

    /// Writes beside other files where that needs a yes, as `--yes` does. A fake drive can lose those files.
    pub fn write_beside_files(mut self) -> Self {
        self.access.yes = true;
        self
    }

    /// Runs on a target, written as on the command line: a folder, a file, a device, `null:`, `sim:PROFILE`
    /// or `raid0:A+B`.
    ///
    /// # Errors
    /// If the workload is impossible, the target cannot be opened or is refused, or a request fails.
    pub fn run(&self, target: &str) -> Result<Measured> {
        if let Pattern::RandomMix(reads @ 101..) = self.pattern {
            return Err(
                Error::input(format!("{reads}% of the requests cannot be reads")).fix("give 0 to 100")
            );
        }
        let workload = plan::Workload::single(self.stream.clone());
        workload.validate()?;
        let step = Step::Workload { tag: Tag::default(), workload };
        let prepared = PreparedStep::new(target, &step, step.changes_data(), &self.access)?;
        let MeasuredStep { target, measurement, failure, .. } = prepared.run(&Stop::new(), |_| {})?;
        failure.map_or_else(|| Ok(Measured::new(&measurement, target.kind == TargetKind::Simulated)), Err)
    }
}
