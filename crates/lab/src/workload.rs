//! Describing and running one workload.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::plan::{self, Limit, Rate, Rw, Step, Stream, Tag};
use ssdlab_model::request::Data;
use ssdlab_model::target::TargetName;
use ssdlab_model::units::{Bytes, Extent, Nanos};

use crate::{Access, Ask, Measured, PreparedRun, Stop};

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
#[must_use]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", command(group = clap::ArgGroup::new("end").required(true).multiple(true)))]
#[non_exhaustive]
pub struct Workload {
    /// The kind of request and its pattern
    #[cfg_attr(feature = "cli", arg(long, value_enum, ignore_case = true))]
    pub rw: Rw,
    /// The block size, 512 to 64m, or a weighted mix such as 4k:70,64k:30
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", default_value = "4k"))]
    pub bs: String,
    /// Requests in flight on each thread, up to 16,384
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = 1))]
    pub qd: u32,
    /// Stop after this long
    #[cfg_attr(feature = "cli", arg(long, value_name = "DURATION", group = "end"))]
    pub time: Option<Nanos>,
    /// Stop after this many requests, over all threads
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", group = "end"))]
    pub ios: Option<u64>,
    /// Stop after this many bytes, or this percentage of the span
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", group = "end"))]
    pub bytes: Option<Extent>,
    /// I/O threads, each with its own queue
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = 1))]
    pub threads: u32,
    /// The share of reads in randrw and readwrite [default: 50]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = share))]
    pub read_percent: Option<f64>,
    /// The share of requests at a random offset; the others follow on
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = share))]
    pub random_percent: Option<f64>,
    /// Offer this many requests a second; latency then counts from when each was due
    #[cfg_attr(feature = "cli", arg(long, value_name = "IOPS"))]
    pub rate: Option<f64>,
    /// What writes contain: random, zeros or compressible:PERCENT
    #[cfg_attr(feature = "cli", arg(long, default_value = "random"))]
    pub data: Data,
    /// Where the span starts, in bytes or percent
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE"))]
    pub offset: Option<Extent>,
    /// How much of the target the requests cover, in bytes or percent
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE"))]
    pub span: Option<Extent>,
    /// Random offsets are multiples of this [default: the smallest block size]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", value_parser = Bytes::parse_block))]
    pub align: Option<Bytes>,
    /// Run this long before measuring
    #[cfg_attr(feature = "cli", arg(long, value_name = "DURATION"))]
    pub ramp: Option<Nanos>,
    /// Flush after this many writes
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub flush_every: Option<u32>,
    /// Go through the page cache, as it is found
    #[cfg_attr(feature = "cli", arg(long))]
    pub buffered: bool,
    /// How the target is reached, and what may be lost
    #[cfg_attr(feature = "cli", command(flatten))]
    pub access: Access,
}

/// Runs one workload, with no result folder, as `ssdlab run` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Run {
    /// A folder, a file, a block device, null:, sim:PROFILE or raid0:A+B
    pub target: TargetName,
    /// What to send it
    #[cfg_attr(feature = "cli", command(flatten))]
    pub workload: Workload,
}

#[cfg(feature = "cli")]
fn share(text: &str) -> Result<f64, &'static str> {
    let percent = ssdlab_model::units::parse_percent(text).ok();
    percent.filter(|percent| *percent <= 100.0).ok_or("use a percentage from 0 to 100")
}

impl Default for Workload {
    fn default() -> Self {
        Self::new(Pattern::RandomRead, 4096)
    }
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
        Self {
            rw,
            bs: block_bytes.to_string(),
            qd: 1,
            time: None,
            ios: None,
            bytes: None,
            threads: 1,
            read_percent,
            random_percent: None,
            rate: None,
            data: Data::Random,
            offset: None,
            span: None,
            align: None,
            ramp: None,
            flush_every: None,
            buffered: false,
            access: Access::default(),
        }
    }

    /// Requests in flight on each thread, up to 1,024.
    pub fn queue_depth(mut self, depth: u32) -> Self {
        self.qd = depth;
        self
    }

    /// I/O threads, each with its own queue.
    pub fn threads(mut self, threads: u32) -> Self {
        self.threads = threads;
        self
    }

    /// Stops after this long.
    pub fn time(mut self, time: Duration) -> Self {
        self.time = Some(time.into());
        self
    }

    /// Stops after this many requests, over all threads.
    pub fn ios(mut self, ios: u64) -> Self {
        self.ios = Some(ios);
        self
    }

    /// Offers this many requests a second. Latency then counts from when each was due.
    pub fn rate(mut self, iops: f64) -> Self {
        self.rate = Some(iops);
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
        self.access.safety.destroy.push(id.into());
        self
    }

    /// Writes beside other files where that needs a yes, as `--yes` does. A fake drive can lose those files.
    pub fn write_beside_files(mut self) -> Self {
        self.access.safety.yes = true;
        self
    }

    /// Runs on a target, written as on the command line: a folder, a file, a device, `null:`, `sim:PROFILE`
    /// or `raid0:A+B`.
    ///
    /// # Errors
    /// If the workload is impossible, the target cannot be opened or is refused, or a request fails.
    pub fn run(&self, target: &str) -> Result<Measured> {
        let run = Run { target: target.to_owned().into(), workload: self.clone() };
        let measured = run.prepare(None)?.run(&Stop::new(), |_| {})?;
        measured.failure.clone().map_or(Ok(measured), Err)
    }

    fn step(&self) -> Result<Step> {
        for (percent, what) in [(self.read_percent, "reads"), (self.random_percent, "random")] {
            if let Some(percent) = percent.filter(|percent| !(0.0..=100.0).contains(percent)) {
                return Err(
                    Error::input(format!("{percent}% of the requests cannot be {what}")).fix("give 0 to 100")
                );
            }
        }
        if self.read_percent.is_some() && !self.rw.is_mixed() {
            return Err(Error::input(message!("{ReadPercent} needs both reads and writes"))
                .fix(message!("use {Rw} randrw or readwrite")));
        }
        let stream = Stream {
            mix: plan::mix(
                self.rw,
                &plan::parse_sizes(&self.bs)?,
                self.read_percent,
                self.random_percent,
                self.align,
            ),
            depth: self.qd,
            threads: self.threads,
            offset: self.offset.unwrap_or(Extent::NOTHING),
            span: self.span.unwrap_or(Extent::WHOLE),
            data: self.data,
            limit: Limit { time: self.time, ios: self.ios, bytes: self.bytes },
            rate: self.rate.map(Rate::Iops),
            flush_every: self.flush_every,
            ..Stream::default()
        };
        let workload = plan::Workload {
            ramp: self.ramp.unwrap_or_default(),
            buffered: self.buffered,
            ..plan::Workload::single(stream)
        };
        workload.validate()?;
        let tag = Tag { id: "run".to_owned(), label: workload.describe(), ..Tag::default() };
        Ok(Step::Workload { tag, workload })
    }
}

impl Run {
    /// Opens the target through the guard, which holds it from here on.
    ///
    /// # Errors
    /// If the workload is impossible, or the target cannot be opened or is refused.
    pub fn prepare(&self, ask: Ask) -> Result<PreparedRun> {
        let step = self.workload.step()?;
        let writes = step.changes_data();
        PreparedRun::new(&self.target, step, writes, &self.workload.access, ask)
    }
}
