//! Fits a workload to a target: shares become bytes, and what cannot run there gets a reason.

use ssdlab_model::plan::{Access, Limit, Rate, Stream, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::TargetInfo;
use ssdlab_model::units::{Bytes, Extent};

const FILL_BLOCK: Bytes = Bytes::kib(128);
const FILL_DEPTH: u32 = 32;
const TRIM_BLOCK: Bytes = Bytes::gib(1);

/// Percentages are rounded down to this, so that no region starts or ends inside a flash page.
const PAGE: Bytes = Bytes::kib(4);

/// `iops_of` gives the rate of an earlier measurement. The error says why the workload must be skipped.
pub(super) fn fit(
    workload: &Workload,
    target: &TargetInfo,
    iops_of: &dyn Fn(&str) -> Option<f64>,
) -> Result<Workload, String> {
    if target.read_only && workload.changes_data() {
        return Err("it writes, and the target was opened for reading only".to_owned());
    }
    let trims = workload.streams.iter().any(|stream| stream.does(Op::Trim));
    if let Some(filesystem) = target.filesystem_without_trims().filter(|_| trims) {
        return Err(format!("it needs TRIM, and {filesystem} cannot trim a file"));
    }
    let sector = if workload.buffered { Bytes(512) } else { target.sector };
    let streams = workload.streams.iter().map(|stream| fit_stream(stream, target.capacity, sector, iops_of));
    Ok(Workload { streams: streams.collect::<Result<_, _>>()?, ..workload.clone() })
}

/// An extent of the target in whole sectors.
pub(super) fn bytes_of(extent: Extent, capacity: Bytes, sector: Bytes) -> Bytes {
    let bytes = extent.of(capacity);
    bytes.round_down(if bytes < capacity && matches!(extent, Extent::Percent(_)) {
        sector.max(PAGE)
    } else {
        sector
    })
}

fn fit_stream(
    stream: &Stream,
    capacity: Bytes,
    sector: Bytes,
    iops_of: &dyn Fn(&str) -> Option<f64>,
) -> Result<Stream, String> {
    let mut fitted = stream.clone();
    for access in &mut fitted.mix {
        if !access.size.0.is_multiple_of(sector.0) {
            return Err(format!(
                "a block of {} is not a multiple of the target's {sector} sectors",
                access.size
            ));
        }
        access.align = Bytes(access.align.0.max(1).next_multiple_of(sector.0));
    }
    let mut offset = bytes_of(stream.offset, capacity, sector);
    if matches!(stream.offset, Extent::Percent(_)) {
        offset = offset.round_down(fitted.mix.iter().map(|access| access.align).min().unwrap_or(sector));
    }
    let room = Bytes(capacity.0.saturating_sub(offset.0));
    let span = bytes_of(stream.span, capacity, sector);
    if span > room && matches!(stream.span, Extent::Exactly(_)) {
        return Err(format!("a span of {span} from offset {offset} does not fit in the target's {capacity}"));
    }
    let span = span.min(room);
    let largest = fitted.mix.iter().map(|access| access.size).max().unwrap_or(sector);
    if largest > span {
        return Err(format!("a block of {largest} is larger than the span of {span}"));
    }
    (fitted.offset, fitted.span) = (Extent::Exactly(offset), Extent::Exactly(span));
    fitted.limit.bytes = stream.limit.bytes.map(|bytes| Extent::Exactly(bytes.of(span).max(Bytes(1))));
    fitted.rate = match &stream.rate {
        None => None,
        Some(Rate::Iops(iops)) => Some(*iops),
        Some(Rate::BytesPerSecond(rate)) => Some(rate / mean_size(stream, |_| true)),
        Some(Rate::PercentOf { id, percent }) => {
            let iops = iops_of(id).filter(|iops| *iops > 0.0);
            Some(
                iops.ok_or_else(|| format!("its rate is a share of `{id}`, which was not measured"))?
                    * percent
                    / 100.0,
            )
        }
    }
    .map(Rate::Iops);
    Ok(fitted)
}

/// The bytes that the chosen kinds of access contribute to the average request.
pub(super) fn mean_size(stream: &Stream, counts: impl Fn(&Access) -> bool) -> f64 {
    let weights: f64 = stream.mix.iter().map(|access| access.weight).sum();
    stream
        .mix
        .iter()
        .filter(|access| counts(access))
        .map(|access| access.weight * access.size.0 as f64)
        .sum::<f64>()
        / weights
}

/// A fitted pass that writes or trims every byte of `range`, `passes` times.
pub(super) fn pass(op: Op, range: std::ops::Range<u64>, data: Data, passes: u32) -> Workload {
    let span = Bytes(range.end - range.start);
    let (block, depth) = if op == Op::Trim { (TRIM_BLOCK, 1) } else { (FILL_BLOCK, FILL_DEPTH) };
    Workload::single(Stream {
        mix: vec![Access::new(op, block.min(span), false)],
        depth,
        offset: Extent::Exactly(Bytes(range.start)),
        span: Extent::Exactly(span),
        data,
        limit: Limit {
            bytes: Some(Extent::Exactly(Bytes(span.0.saturating_mul(passes.into())))),
            ..Limit::default()
        },
        flush_at_end: op == Op::Write,
        ..Stream::default()
    })
}
