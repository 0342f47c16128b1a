//! What a target is known to hold, so that no workload reads blocks that were never written.

use ssdlab_model::plan::{Stream, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{TargetInfo, TargetKind};
use ssdlab_model::units::Bytes;

#[derive(Debug, Clone)]
pub(super) struct Contents {
    /// Every byte before this has been written by us.
    written: u64,
    /// Every byte before this compresses by `compressible` percent.
    uniform: u64,
    compressible: u8,
    /// A preallocated file, whose first write to each block also costs the filesystem a journal entry.
    is_preallocated: bool,
    holds_nothing_ever: bool,
}

impl Contents {
    pub fn new(target: &TargetInfo, is_ours: bool) -> Self {
        let is_preallocated = is_ours && target.kind.is_file_based();
        Self {
            written: 0,
            uniform: 0,
            compressible: 0,
            is_preallocated,
            holds_nothing_ever: target.kind == TargetKind::Null,
        }
    }

    pub fn written(&self) -> u64 {
        self.written
    }

    /// After an erase the plan wants an empty target, so writes are no longer prepared for.
    pub fn emptied(&mut self) {
        (self.written, self.uniform, self.is_preallocated) = (0, 0, false);
    }

    /// Where a fill must begin for the first `end` bytes to be written, with data of this kind if one is given.
    pub fn gap(&self, end: u64, data: Option<Data>) -> Option<u64> {
        let start = match data {
            None => self.written,
            Some(data) if data.compressible_percent() == self.compressible => self.uniform,
            Some(_) => 0,
        };
        (start < end && !self.holds_nothing_ever).then_some(start)
    }

    /// What must be written before a fitted stream runs: how far, and whether the kind of data matters.
    pub fn needs(&self, stream: &Stream) -> Option<(u64, Option<Data>)> {
        let end = region(stream).end;
        if stream.does(Op::Read) {
            Some((end, Some(stream.data)))
        } else {
            (stream.does(Op::Trim) || self.is_preallocated).then_some((end, None))
        }
    }

    /// Takes note of a fitted workload that wrote `bytes` in all.
    pub fn ran(&mut self, workload: &Workload, bytes: u64) {
        for stream in &workload.streams {
            let region = region(stream);
            if stream.does(Op::Trim) {
                self.spoiled(region.start, Op::Trim);
            }
            if !stream.does(Op::Write) {
                continue;
            }
            let is_pass = workload.streams.len() == 1
                && stream.threads == 1
                && stream.mix.len() == 1
                && stream.is_sequential();
            let reached =
                if is_pass { region.end.min(region.start.saturating_add(bytes)) } else { region.start };
            // A time-limited pass goes round again without the tail that is shorter than a block.
            let tail = if stream.limit.bytes.is_none() {
                (region.end - region.start) % stream.mix[0].size.0
            } else {
                0
            };
            let reached = reached.min(region.end - tail);
            if stream.data.compressible_percent() != self.compressible {
                self.spoiled(region.start, Op::Write);
                if self.uniform == 0 {
                    self.compressible = stream.data.compressible_percent();
                }
            }
            if region.start <= self.written {
                self.written = self.written.max(reached);
            }
            if region.start <= self.uniform && stream.data.compressible_percent() == self.compressible {
                self.uniform = self.uniform.max(reached);
            }
        }
    }

    /// From `offset` on, blocks were trimmed, or written with other data.
    pub fn spoiled(&mut self, offset: u64, by: Op) {
        self.uniform = self.uniform.min(offset);
        if by == Op::Trim {
            self.written = self.written.min(offset);
        }
    }
}

/// Of a fitted stream.
pub(super) fn region(stream: &Stream) -> std::ops::Range<u64> {
    let start = stream.offset.of(Bytes(0)).0;
    start..start + stream.span.of(Bytes(0)).0
}
