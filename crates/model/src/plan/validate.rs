//! What makes a workload impossible on any target.

use std::fmt::Display;

use super::{
    Access, Distribution, MAX_BLOCK, MAX_DEPTH, MAX_FILES, MAX_THREADS, MIN_BLOCK, Rate, Stream, Workload,
};
use crate::error::{Error, Result};
use crate::request::Op;
use crate::units::{Bytes, Extent, Nanos};

const MAX_STREAMS: usize = 256;
const MAX_TRIM: Bytes = Bytes::gib(1);

/// An error, and the key of a plan that it concerns.
pub(super) type Fault = (&'static str, Error);

fn demand(holds: bool, key: &'static str, cause: impl Display, fix: impl Display) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((key, Error::input(cause).fix(fix))) }
}

fn is_positive(value: f64) -> bool {
    value.is_finite() && value > 0.0
}

pub(super) fn is_empty(extent: Extent) -> bool {
    match extent {
        Extent::Exactly(bytes) | Extent::UpTo(bytes) => bytes.0 == 0,
        Extent::Percent(percent) => !is_positive(percent),
    }
}

pub(super) fn check_span(span: Extent) -> Result<(), Fault> {
    let is_possible = !is_empty(span) && !matches!(span, Extent::Percent(percent) if percent > 100.0);
    let cause = format_args!("a span of {span} is not possible");
    demand(is_possible, "span", cause, "give a size above zero, or a share up to 100%")
}

impl Workload {
    pub fn validate(&self) -> Result<()> {
        let streams = || self.streams.iter().try_for_each(Stream::check);
        streams().and_then(|()| self.check_whole()).map_err(|(_, error)| error)
    }

    /// What no stream shows on its own.
    pub(super) fn check_whole(&self) -> Result<(), Fault> {
        let count = self.streams.len();
        let cause = format_args!("the workload has {count} streams");
        let fix = format_args!("give it 1 to {MAX_STREAMS}");
        demand((1..=MAX_STREAMS).contains(&count), "streams", cause, fix)?;
        demand(
            self.add_threads.is_none_or(|most| self.streams.len() == 1 && (1..=MAX_THREADS).contains(&most)),
            "add_threads",
            "threads cannot be added to this workload",
            "give it one stream, and a number from 1 to 256",
        )?;
        // The page cache takes reads and writes of any length.
        let is_cached = |stream: &Stream| self.buffered && !stream.does(Op::Trim) && stream.verify.is_none();
        let mut accesses =
            self.streams.iter().filter(|stream| !is_cached(stream)).flat_map(|stream| &stream.mix);
        accesses.try_for_each(Access::check_sectors)?;
        let passes = |stream: &Stream| stream.verify.as_ref().map_or(1, |rule| rule.passes);
        demand(
            self.streams.iter().all(|stream| passes(stream) == self.verified_passes().unwrap_or(1).max(1)),
            "verify",
            "streams that run together must all be verified in the same number of passes, or `loops`",
            "give them the same number, or run them one after the other",
        )?;
        demand(
            self.streams.iter().any(|stream| !stream.background),
            "background",
            "every stream is in the background, so the workload would never end",
            "give one stream a limit instead",
        )?;
        demand(
            self.settle.is_none_or(|rule| {
                rule.tolerance.is_finite() && rule.tolerance >= 0.0 && rule.window >= Nanos::SECOND
            }),
            "settle",
            "the rule for settling can never hold",
            "give it a tolerance of zero or more, and a window of at least 1s",
        )
    }
}

impl Stream {
    pub(super) fn check(&self) -> Result<(), Fault> {
        self.mix.iter().try_for_each(Access::check)?;
        demand(
            is_positive(self.mix.iter().map(|access| access.weight).sum()),
            "mix",
            "the stream has no requests to make",
            "give it `rw` and `bs`, or a `mix`",
        )?;
        let from_one_to = |most: u32, count: u32, key, cause| {
            demand((1..=most).contains(&count), key, cause, format_args!("choose from 1 to {most}"))
        };
        let Self { depth, threads, .. } = *self;
        from_one_to(MAX_DEPTH, depth, "qd", format!("a queue depth of {depth} is not possible"))?;
        from_one_to(MAX_THREADS, threads, "threads", format!("{threads} threads are not possible"))?;
        check_span(self.span)?;
        let is_inside = !matches!(self.offset, Extent::Percent(percent) if !(0.0..100.0).contains(&percent));
        demand(is_inside, "offset", "the offset is at or past the end of the target", "keep it under 100%")?;
        self.check_limit()?;
        let rate_is_possible = match self.rate {
            Some(Rate::Iops(rate) | Rate::BytesPerSecond(rate) | Rate::PercentOf { percent: rate, .. }) => {
                is_positive(rate)
            }
            None => true,
        };
        demand(rate_is_possible, "rate", "the rate is not above zero", "raise it, or leave it out")?;
        let pauses_after_work = self.pause.is_none_or(|pause| pause.every > 0);
        demand(pauses_after_work, "pause", "a pause cannot come every 0 requests", "use 1 or more")?;
        let flushes_after_work = self.flush_every != Some(0);
        demand(flushes_after_work, "flush_every", "a flush cannot come every 0 writes", "use 1 or more")?;
        let refills = self.low_depth.is_none_or(|low| low < self.depth);
        demand(refills, "qd_low", "the queue would never fall to `qd_low`", "keep it below `qd`")?;
        let drops_after_work = !self.drop_cache_every.is_some_and(is_empty);
        demand(
            drops_after_work,
            "drop_cache_every",
            "the cache cannot be dropped every 0 bytes",
            "raise it",
        )?;
        let has_turns = self
            .files
            .as_ref()
            .is_none_or(|files| (1..=MAX_FILES).contains(&files.count) && files.open > 0 && files.turn > 0);
        let fix = format_args!("give 1 to {MAX_FILES}, with `open` and `turn` above 0");
        demand(has_turns, "files", "these files cannot take turns", fix)?;
        let is_in_sectors = |extent| !matches!(extent, Extent::Exactly(Bytes(bytes)) | Extent::UpTo(Bytes(bytes)) if bytes % MIN_BLOCK.0 > 0);
        let can_verify = self.verify.as_ref().is_none_or(|rule| {
            rule.backlog != Some(0) && is_in_sectors(self.offset) && is_in_sectors(self.span)
        });
        demand(
            can_verify,
            "verify",
            "this cannot be verified",
            "use an offset and a size of whole sectors, and a backlog above 0",
        )?;
        let has_level = self.manner.priority.is_none_or(|priority| priority.level <= 7);
        demand(has_level, "priority", "a priority has no such level", "use 0, the highest, to 7")?;
        self.distribution.check()
    }

    fn check_limit(&self) -> Result<(), Fault> {
        let limit = self.limit;
        demand(
            self.background || limit.time.is_some() || limit.ios.is_some() || limit.bytes.is_some(),
            "time",
            "the workload has no limit, so it would never end",
            "give it a `time`, a number of `ios` or an amount of `bytes`",
        )?;
        for (key, is_zero) in [
            ("time", limit.time == Some(Nanos::ZERO)),
            ("ios", limit.ios == Some(0)),
            ("bytes", limit.bytes.is_some_and(is_empty)),
        ] {
            demand(!is_zero, key, format_args!("a limit of zero `{key}` measures nothing"), "raise it")?;
        }
        Ok(())
    }
}

impl Access {
    fn check(&self) -> Result<(), Fault> {
        demand(self.op != Op::Flush, "mix", "a flush cannot be part of a mix", "use `flush_every`")?;
        let has_weight = self.weight.is_finite() && self.weight >= 0.0;
        demand(has_weight, "mix", "a weight in the mix is below zero", "use weights of zero or more")?;
        let largest = if self.op == Op::Trim { MAX_TRIM } else { MAX_BLOCK };
        let cause = format_args!("a block size of {} is not possible", self.size);
        let fix = format_args!("choose a multiple of {MIN_BLOCK}, from {MIN_BLOCK} to {largest}");
        demand((Bytes(1)..=largest).contains(&self.size), "bs", cause, fix)?;
        demand(self.align.0 > 0, "align", "an alignment of zero is not possible", "raise it, or leave it out")
    }

    fn check_sectors(&self) -> Result<(), Fault> {
        let fix = format_args!("choose a multiple of {MIN_BLOCK}");
        demand(
            self.size.0.is_multiple_of(MIN_BLOCK.0),
            "bs",
            format_args!("a block size of {} bytes is not possible with direct I/O", self.size.0),
            format_args!("{fix}; only buffered reads and writes may have any length"),
        )?;
        let cause = format_args!("an alignment of {} is not possible", self.align);
        demand(self.align.0.is_multiple_of(MIN_BLOCK.0), "align", cause, fix)
    }
}

impl Distribution {
    fn check(&self) -> Result<(), Fault> {
        let (holds, fix) = match self {
            Self::Uniform | Self::Permutation => return Ok(()),
            Self::Zipf { theta } => (is_positive(*theta), "give zipf an exponent above zero, like zipf:1.2"),
            Self::Pareto { h } => {
                (*h > 0.0 && *h < 1.0, "give pareto a share between 0 and 1, like pareto:0.2")
            }
            Self::Normal { deviation_percent } => {
                (is_positive(*deviation_percent), "give normal a deviation above zero, like normal:10%")
            }
            Self::Zoned(zones) => {
                let requests: f64 = zones.iter().map(|zone| zone.request_percent).sum();
                let share = |size| if let Extent::Percent(percent) = size { percent } else { 0.0 };
                let covered: f64 = zones.iter().map(|zone| share(zone.size)).sum();
                (
                    (requests - 100.0).abs() < 0.01
                        && covered < 100.01
                        && !zones.iter().any(|z| is_empty(z.size)),
                    "make the zones' requests add up to 100%, and their sizes to no more than that",
                )
            }
        };
        demand(holds, "distribution", "this distribution is not possible", fix)
    }
}
