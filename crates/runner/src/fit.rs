//! Fits a workload to a target: shares become bytes, and what cannot run there gets a reason.

use std::ops::Range;

use ssdlab_device::io::Engine;
use ssdlab_model::plan::{Access, Rate, Stream, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{Skip, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Extent, Nanos};

const FILL_BLOCK: Bytes = Bytes::kib(128);
const FILL_DEPTH: u32 = 32;
const TRIM_BLOCK: Bytes = Bytes::gib(1);

/// A simulated drive ends up the same whatever the size of a fill's requests, and each costs the host time. So a large
/// one gets larger requests, to keep to about this many.
const SIMULATED_FILL_REQUESTS: u64 = 1 << 18;

/// Percentages are rounded down to this, so that no region starts or ends inside a flash page.
const PAGE: Bytes = Bytes::kib(4);

/// A workload for one target: offsets, spans and limits in exact bytes, rates in IOPS, and every block within its
/// span. Only this module can make one, and the engine takes nothing else.
#[derive(Debug, Clone)]
pub struct Fitted {
    workload: Workload,
    /// One for each stream.
    bounds: Vec<Bounds>,
}

#[derive(Debug, Clone, Copy)]
struct Bounds {
    start: u64,
    span: u64,
    byte_limit: Option<u64>,
    iops: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct FittedStream<'a> {
    pub settings: &'a Stream,
    bounds: Bounds,
}

impl Fitted {
    fn new(workload: Workload, bounds: Vec<Bounds>) -> Self {
        assert_eq!(workload.streams.len(), bounds.len());
        let mut fitted = Self { workload, bounds };
        for (stream, bounds) in fitted.workload.streams.iter_mut().zip(&fitted.bounds) {
            assert!(stream.mix.iter().all(|access| access.size.0 <= bounds.span), "a block outside its span");
            (stream.offset, stream.span) =
                (Extent::Exactly(Bytes(bounds.start)), Extent::Exactly(Bytes(bounds.span)));
            stream.limit.bytes = bounds.byte_limit.map(|bytes| Extent::Exactly(Bytes(bytes)));
            stream.rate = bounds.iops.map(Rate::Iops);
        }
        fitted
    }

    /// As the journal stores it.
    pub fn workload(&self) -> &Workload {
        &self.workload
    }

    pub fn streams(&self) -> impl Iterator<Item = FittedStream<'_>> + Clone {
        self.workload
            .streams
            .iter()
            .zip(&self.bounds)
            .map(|(settings, &bounds)| FittedStream { settings, bounds })
    }

    /// Removes the time for which every stream waits to start, and returns it.
    pub fn take_lead(&mut self) -> Nanos {
        let streams = &mut self.workload.streams;
        let lead = streams.iter().map(|stream| stream.start_delay).min().unwrap_or_default();
        streams.iter_mut().for_each(|stream| stream.start_delay = stream.start_delay - lead);
        lead
    }
}

impl FittedStream<'_> {
    pub fn region(&self) -> Range<u64> {
        self.bounds.start..self.bounds.start + self.bounds.span
    }

    pub fn span(&self) -> u64 {
        self.bounds.span
    }

    pub fn byte_limit(&self) -> Option<u64> {
        self.bounds.byte_limit
    }

    /// The rate that it is held to, over all its threads.
    pub fn iops(&self) -> Option<f64> {
        self.bounds.iops
    }
}

/// `iops_of` gives the rate of an earlier measurement.
pub(super) fn fit(
    workload: &Workload,
    target: &TargetInfo,
    iops_of: &dyn Fn(&str) -> Option<f64>,
) -> Result<Fitted, Skip> {
    if target.read_only && workload.changes_data() {
        return Err(Skip::ReadOnly);
    }
    let engine = Engine::named(&target.engine);
    if workload.buffered && engine.is_some_and(Engine::is_only_direct) {
        return Err(Skip::EngineIsOnlyDirect { engine: target.engine.clone() });
    }
    if let Some(filesystem) = target.filesystem_without_trims().filter(|_| workload.does(Op::Trim)) {
        return Err(Skip::FilesystemCannotTrim { filesystem: filesystem.to_owned() });
    }
    let cached_under = target.members.iter().find_map(|member| member.identity.file_io.caches_writes_under);
    if let Some(least) =
        cached_under.filter(|least| !workload.buffered && writes_unflushed_under(workload, *least))
    {
        return Err(Skip::SmallWritesCached { least });
    }
    // The page cache takes requests of any length.
    let sector = if workload.buffered { Bytes(1) } else { target.sector };
    let mut workload = workload.clone();
    let bounds =
        workload.streams.iter_mut().map(|stream| fit_stream(stream, target.capacity, sector, iops_of));
    let bounds = bounds.collect::<Result<_, _>>()?;
    if target.read_only && workload.streams.iter().any(|stream| stream.data.compressible_percent() > 0) {
        return Err(Skip::NeedsCompressibleData);
    }
    Ok(Fitted::new(workload, bounds))
}

fn writes_unflushed_under(workload: &Workload, least: Bytes) -> bool {
    let unflushed =
        workload.streams.iter().filter(|stream| stream.flush_every != Some(1) && !stream.manner.durable);
    unflushed.flat_map(|stream| &stream.mix).any(|access| access.op == Op::Write && access.size < least)
}

/// The start of the target, in whole sectors.
pub(super) fn span_on(extent: Extent, target: &TargetInfo) -> Bytes {
    bytes_of(extent, target.capacity, target.sector).min(target.capacity)
}

/// An extent of the target in whole sectors.
fn bytes_of(extent: Extent, capacity: Bytes, sector: Bytes) -> Bytes {
    let bytes = extent.of(capacity);
    bytes.round_down(if bytes < capacity && matches!(extent, Extent::Percent(_)) {
        sector.max(PAGE)
    } else {
        sector
    })
}

/// Also aligns the stream's requests to the sectors.
fn fit_stream(
    stream: &mut Stream,
    capacity: Bytes,
    sector: Bytes,
    iops_of: &dyn Fn(&str) -> Option<f64>,
) -> Result<Bounds, Skip> {
    for access in &mut stream.mix {
        if !access.size.0.is_multiple_of(sector.0) {
            return Err(Skip::UnalignedBlock { block: access.size, sector });
        }
        access.align = Bytes(access.align.0.max(1).next_multiple_of(sector.0));
    }
    let mut offset = bytes_of(stream.offset, capacity, sector);
    if matches!(stream.offset, Extent::Percent(_)) {
        offset = offset.round_down(stream.mix.iter().map(|access| access.align).min().unwrap_or(sector));
    }
    let room = Bytes(capacity.0.saturating_sub(offset.0));
    let span = bytes_of(stream.span, capacity, sector);
    if span > room && matches!(stream.span, Extent::Exactly(_)) {
        return Err(Skip::SpanTooLarge { span, offset, capacity });
    }
    let span = span.min(room);
    let block = stream.mix.iter().map(|access| access.size).max().unwrap_or(sector);
    if block > span {
        return Err(Skip::BlockTooLarge { block, span });
    }
    let iops = match &stream.rate {
        None => None,
        Some(Rate::Iops(iops)) => Some(*iops),
        Some(Rate::BytesPerSecond(rate)) => Some(rate / mean_size(stream, |_| true)),
        Some(Rate::PercentOf { id, percent }) => {
            let measured = iops_of(id).filter(|iops| *iops > 0.0);
            Some(measured.ok_or_else(|| Skip::RateNotMeasured { id: id.clone() })? * percent / 100.0)
        }
    };
    let byte_limit = stream.limit.bytes.map(|bytes| bytes.of(span).0.max(1));
    Ok(Bounds { start: offset.0, span: span.0, byte_limit, iops })
}

/// The bytes that the chosen kinds of access contribute to the average request.
pub(super) fn mean_size(stream: &Stream, counts: impl Fn(&Access) -> bool) -> f64 {
    let weights: f64 = stream.mix.iter().map(|access| access.weight).sum();
    let counted = stream.mix.iter().filter(|access| counts(access));
    counted.map(|access| access.weight * access.size.0 as f64).sum::<f64>() / weights
}

/// A fitted pass that writes or trims every byte of `range`, `passes` times.
pub(super) fn pass(target: &TargetInfo, op: Op, range: Range<u64>, data: Data, passes: u32) -> Fitted {
    let span = Bytes(range.end - range.start);
    let (block, depth) = match (op, target.kind) {
        (Op::Trim, _) => (TRIM_BLOCK, 1),
        (_, TargetKind::Simulated) => {
            let block = Bytes((span.0 / SIMULATED_FILL_REQUESTS).next_power_of_two()).max(FILL_BLOCK);
            // As many bytes are in flight as ever, in at least two requests.
            (block, (u64::from(FILL_DEPTH) * FILL_BLOCK.0 / block.0).max(2) as u32)
        }
        _ => (FILL_BLOCK, FILL_DEPTH),
    };
    let stream = Stream {
        mix: vec![Access::new(op, block.min(span), false)],
        depth,
        data,
        flush_at_end: op == Op::Write,
        ..Stream::default()
    };
    let byte_limit = Some(span.0.saturating_mul(passes.into()));
    Fitted::new(
        Workload::single(stream),
        vec![Bounds { start: range.start, span: span.0, byte_limit, iops: None }],
    )
}

#[cfg(test)]
mod tests {
    use ssdlab_device::Platform;
    use ssdlab_model::hardware::Identity;
    use ssdlab_model::result::Member;

    use super::*;

    #[test]
    fn writes_that_an_older_macos_would_cache_give_no_figure() {
        let skip = |has_nocache_ext, op, kib, flush_every| {
            let identity = Platform::MacOs { has_nocache_ext }.file_on(Some("apfs"), Identity::default());
            let target = TargetInfo {
                capacity: Bytes::gib(1),
                sector: Bytes::kib(4),
                members: vec![Member { identity, ..Member::default() }],
                ..TargetInfo::default()
            };
            let stream = Stream {
                mix: vec![Access::new(op, Bytes::kib(kib), true)],
                flush_every,
                ..Stream::default()
            };
            fit(&Workload::single(stream), &target, &|_| None).err()
        };
        assert_eq!(skip(false, Op::Write, 4, None), Some(Skip::SmallWritesCached { least: Bytes::kib(16) }));
        let measured = [
            skip(true, Op::Write, 4, None),
            skip(false, Op::Read, 4, None),
            skip(false, Op::Write, 16, None),
            skip(false, Op::Write, 4, Some(1)),
        ];
        assert_eq!(measured, [None, None, None, None]);
    }
}
