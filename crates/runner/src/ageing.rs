//! The writes that put garbage collection to work before rounds are judged for steady state.
//!
//! SNIA's rule only asks whether five rounds are level. On a drive of real size they are, long before its free flash is
//! used up. So the rounds' own writes are sent first, as fast as the drive takes them, until it has settled.

use ssdlab_model::plan::{Access, Distribution, Judge, Limit, Question, Step, Stream, Tag, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::result::{TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Extent};

use super::contents::Contents;

/// SNIA's preconditioning writes twice the capacity, and no drive has that much free flash.
const MOST_CAPACITIES: u64 = 2;
/// Our rule of thumb: the most generous usual spare area is 28%, which is under a third of the capacity.
const LEAST_CAPACITY_TO_SPARE: u64 = 3;
const LEAST_DEPTH: u32 = 32;
const MOST_DEPTH: u32 = 1024;
/// The flash is mapped in units of this size, so smaller writes would age it no differently, and far more slowly.
const LEAST_BLOCK: Bytes = Bytes::kib(4);

/// The step that ages the drive for these rounds. `None` if they write nothing, if enough has been written, or if the
/// target is not a whole drive: the rest of the flash is then out of reach, and the figures say that they are not steady.
pub(super) fn before(
    rounds: &[Step],
    judge: &Judge,
    target: &TargetInfo,
    contents: &Contents,
) -> Option<(Tag, Workload)> {
    let streams = rounds.iter().flat_map(Step::streams);
    let writers: Vec<&Stream> = streams.filter(|stream| stream.does(Op::Write)).collect();
    let first = writers.first().filter(|_| target.is_whole_drive() && target.kind != TargetKind::Null)?;
    let is_random = writers.iter().any(|stream| !stream.is_sequential());
    let missing = target.capacity.0.saturating_sub(contents.written_towards_steady(is_random));
    if missing == 0 {
        return None;
    }
    let bytes = if is_random { MOST_CAPACITIES * target.capacity.0 } else { missing };
    let stream = Stream {
        mix: mix_of(&writers, target.sector),
        depth: (first.depth * first.threads).clamp(LEAST_DEPTH, MOST_DEPTH),
        offset: first.offset,
        span: first.span,
        distribution: first.distribution.clone(),
        data: first.data,
        // A step's limit is rounded down to whole requests.
        limit: Limit {
            bytes: Some(Extent::Exactly(Bytes(bytes + Bytes::mib(64).0.min(bytes / 8)))),
            ..Limit::default()
        },
        ..Stream::default()
    };
    let label = format!("Writing until garbage collection is at work: {}", stream.describe());
    let tag = Tag { id: "ageing".to_owned(), label, at: judge.at.clone(), preparation: true };
    Some((tag, Workload { until: is_random.then_some(Question::Steady), ..Workload::single(stream) }))
}

/// The mathematics of quick preconditioning is that of uniform random writes of one size, over all that a fill wrote.
pub(super) fn can_be_quick(writes: &Stream, target: &TargetInfo, contents: &Contents) -> bool {
    matches!(writes.mix[..], [Access { random: true, .. }])
        && writes.distribution == Distribution::Uniform
        && writes.offset.of(target.capacity).0 == 0
        && super::fit::span_on(writes.span, target).0 == contents.written()
        && !contents.is_scattered()
}

/// Whether random writes have used up all the flash that can have been free: what was left empty, and the spare area.
pub(super) fn is_collecting(target: &TargetInfo, contents: &Contents) -> bool {
    let free = target.capacity.0 - contents.written() + target.capacity.0 / LEAST_CAPACITY_TO_SPARE;
    contents.written_towards_steady(true) >= free
}

/// Each stream of a round runs for a time and not for a count, so each kind of write gets a like share of the bytes.
fn mix_of(writers: &[&Stream], sector: Bytes) -> Vec<Access> {
    let mut mix: Vec<Access> = Vec::new();
    for stream in writers {
        let bytes: f64 =
            stream.mix.iter().map(|access| access.weight * access.size.max(LEAST_BLOCK).0 as f64).sum();
        for access in stream.mix.iter().filter(|access| access.op == Op::Write) {
            let size = Bytes(access.size.max(LEAST_BLOCK).0.next_multiple_of(sector.0));
            let weight = access.weight / bytes;
            match mix.iter_mut().find(|known| (known.size, known.random) == (size, access.random)) {
                Some(known) => known.weight += weight,
                None => mix.push(Access { weight, size, align: access.align.max(LEAST_BLOCK), ..*access }),
            }
        }
    }
    mix
}
