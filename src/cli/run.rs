//! `ssdlab run`: one workload.

use ssdlab_model::error::Result;
use ssdlab_model::plan::{self, Limit, Rate, Rw, Step, Stream, Tag, Workload};
use ssdlab_model::request::Data;
use ssdlab_model::target::TargetName;
use ssdlab_model::units::{Bytes, Extent, Nanos, parse_percent};

use super::Session;
use super::target::{TARGET_HELP, TargetArgs};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab run . --rw randread --bs 4k --qd 32 --time 10s")]
pub(super) struct Args {
    #[arg(help = TARGET_HELP.lines().next(), long_help = TARGET_HELP)]
    target: TargetName,
    /// The kind of request and its pattern
    #[arg(long, value_enum, ignore_case = true)]
    rw: Rw,
    /// The block size, 512 to 64m, or a weighted mix such as 4k:70,64k:30
    #[arg(long, value_name = "SIZE", default_value = "4k")]
    bs: String,
    /// Requests in flight on each thread, up to 1024
    #[arg(long, value_name = "N", default_value_t = 1)]
    qd: u32,
    #[command(flatten)]
    limit: LimitArgs,
    /// I/O threads, each with its own queue
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: u32,
    /// The share of reads in randrw and readwrite [default: 50]
    #[arg(long, value_name = "N", value_parser = share)]
    read_percent: Option<f64>,
    /// The share of requests at a random offset; the others follow on
    #[arg(long, value_name = "N", value_parser = share)]
    random_percent: Option<f64>,
    /// Offer this many requests a second; latency then counts from when each was due
    #[arg(long, value_name = "IOPS")]
    rate: Option<f64>,
    /// What writes contain: random, zeros or compressible:PERCENT
    #[arg(long, default_value = "random")]
    data: Data,
    /// Where the span starts, in bytes or percent
    #[arg(long, value_name = "SIZE")]
    offset: Option<Extent>,
    /// How much of the target the requests cover, in bytes or percent
    #[arg(long, value_name = "SIZE")]
    span: Option<Extent>,
    /// Random offsets are multiples of this [default: the smallest block size]
    #[arg(long, value_name = "SIZE", value_parser = Bytes::parse_block)]
    align: Option<Bytes>,
    /// Run this long before measuring
    #[arg(long, value_name = "DURATION")]
    ramp: Option<Nanos>,
    /// Flush after this many writes
    #[arg(long, value_name = "N")]
    flush_every: Option<u32>,
    /// Go through the page cache, as it is found
    #[arg(long)]
    buffered: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: TargetArgs,
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = true)]
struct LimitArgs {
    /// Stop after this long
    #[arg(long, value_name = "DURATION")]
    time: Option<Nanos>,
    /// Stop after this many requests, over all threads
    #[arg(long, value_name = "N")]
    ios: Option<u64>,
    /// Stop after this many bytes, or this percentage of the span
    #[arg(long, value_name = "SIZE")]
    bytes: Option<Extent>,
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    parse_percent(text).ok().filter(|percent| *percent <= 100.0).ok_or("use a percentage from 0 to 100")
}

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    if args.read_percent.is_some() && !args.rw.is_mixed() {
        return Err(crate::Error::input("--read-percent needs both reads and writes")
            .fix("use --rw randrw or readwrite"));
    }
    let stream = Stream {
        mix: plan::mix(
            args.rw,
            &plan::parse_sizes(&args.bs)?,
            args.read_percent,
            args.random_percent,
            args.align,
        ),
        depth: args.qd,
        threads: args.threads,
        offset: args.offset.unwrap_or(Extent::NOTHING),
        span: args.span.unwrap_or(Extent::WHOLE),
        data: args.data,
        limit: Limit { time: args.limit.time, ios: args.limit.ios, bytes: args.limit.bytes },
        rate: args.rate.map(Rate::Iops),
        flush_every: args.flush_every,
        ..Stream::default()
    };
    let workload =
        Workload { ramp: args.ramp.unwrap_or_default(), buffered: args.buffered, ..Workload::single(stream) };
    workload.validate()?;
    let step = Step::Workload {
        tag: Tag { id: "run".to_owned(), label: workload.describe(), ..Tag::default() },
        workload,
    };
    args.access.measure(&args.target, &step, step.changes_data(), args.json, session)
}
