//! What a target is known to hold, so that no workload reads blocks that were never written, or that an earlier
//! one has scattered.

use super::fit::{Fitted, FittedStream};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{TargetInfo, TargetKind};
use ssdlab_model::units::Bytes;

/// A pass in smaller requests than this may leave the flash's pages partly filled, which a fill does not.
const LEAST_TIDY_BLOCK: Bytes = Bytes::kib(128);

/// What must have been written before a stream runs.
pub(super) struct Need {
    /// Every byte before this.
    pub end: u64,
    /// The kind of data, if that matters.
    pub data: Option<Data>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Contents {
    /// Every byte before this has been written by us.
    written: u64,
    /// Every byte before this compresses by `compressible` percent.
    uniform: u64,
    compressible: u8,
    /// A preallocated file, whose first write to each block also costs the filesystem a journal entry.
    is_preallocated: bool,
    /// We have emptied or trimmed it.
    has_holes: bool,
    holds_nothing_ever: bool,
    /// No byte from here on holds data, ours or another's.
    reach: u64,
    /// Since the last clean start: the bytes written, and whether anything but whole passes wrote them.
    unrested: u64,
    is_disturbed: bool,
    /// Since it was last emptied: all bytes written, and those written at random.
    total: u64,
    random: u64,
    /// Since then it has been written at random. A forecast knows this much, even where it cannot count the bytes.
    is_scattered: bool,
    /// Quick preconditioning made it so.
    pub is_quickly_aged: bool,
    /// It has been emptied by us, so those counts are all that it has had.
    is_counted: bool,
    /// The last thing that it did was to take a pass of large writes in order.
    is_in_pass: bool,
}

impl Contents {
    pub fn new(target: &TargetInfo, is_ours: bool) -> Self {
        Self {
            is_preallocated: is_ours && target.kind.is_file_based(),
            holds_nothing_ever: target.kind == TargetKind::Null,
            reach: if target.kind == TargetKind::Simulated { 0 } else { target.capacity.0 },
            ..Self::default()
        }
    }

    pub fn reach(&self) -> u64 {
        self.reach
    }

    /// The most that can lie in the drive's write cache.
    pub fn unrested(&self) -> u64 {
        self.unrested.min(self.reach)
    }

    pub fn is_disturbed(&self) -> bool {
        self.is_disturbed
    }

    pub fn written_towards_steady(&self, at_random: bool) -> u64 {
        if at_random { self.random } else { self.total }
    }

    /// Whether all that it has had since it was emptied is one pass of such data from its start, which has only just stopped.
    pub fn is_in_first_pass(&self, data: Data) -> bool {
        let is_one_pass = self.is_counted && self.total == self.written && !self.is_disturbed;
        is_one_pass && self.is_in_pass && self.written > 0 && self.gap(self.written, Some(data)).is_none()
    }

    pub fn paused(&mut self) {
        self.is_in_pass = false;
    }

    /// As far as workloads wrote it. `None` unless we have emptied it.
    pub fn written_since_emptied(&self) -> Option<u64> {
        self.is_counted.then_some(self.total)
    }

    pub fn is_scattered(&self) -> bool {
        self.is_scattered
    }

    /// After a clean start that could not empty the target. What was scattered is written in order again before it is
    /// read, and a file's holes are filled before they are written, as in a new test file.
    pub fn rested(&mut self, target: &TargetInfo) {
        if self.is_disturbed {
            self.uniform = 0;
        }
        self.is_preallocated |= target.kind.is_file_based() && self.has_holes;
        (self.unrested, self.is_disturbed) = (0, false);
    }

    /// For a forecast, which does not know how far a workload with a time limit gets.
    pub fn may_have_cached(&mut self, bytes: u64) {
        self.unrested = self.unrested.saturating_add(bytes);
    }

    /// Takes note of a step that may have written anywhere.
    pub fn wrote_anywhere(&mut self, target: &TargetInfo) {
        (self.reach, self.unrested, self.is_disturbed) = (target.capacity.0, target.capacity.0, true);
    }

    /// Takes note of a replay that may have written anywhere before `end`, and of the bytes that it left in the cache.
    pub fn replayed(&mut self, end: u64, bytes: u64, data: Data) {
        (self.reach, self.is_disturbed) = (self.reach.max(end), true);
        self.unrested = self.unrested.saturating_add(bytes);
        if data.compressible_percent() != self.compressible {
            self.spoiled(0, Op::Write);
        }
    }

    pub fn written(&self) -> u64 {
        self.written
    }

    /// After an erase the plan wants an empty target, so writes are no longer prepared for.
    pub fn emptied(&mut self) {
        (self.written, self.uniform, self.is_preallocated) = (0, 0, false);
        (self.reach, self.unrested, self.total, self.random) = (0, 0, 0, 0);
        (self.has_holes, self.is_disturbed, self.is_scattered) = (true, false, false);
        (self.is_counted, self.is_quickly_aged) = (true, false);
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

    pub fn needs(&self, stream: FittedStream) -> Option<Need> {
        let (end, settings) = (stream.region().end, stream.settings);
        if settings.does(Op::Read) {
            Some(Need { end, data: Some(settings.data) })
        } else {
            (settings.does(Op::Trim) || self.is_preallocated).then_some(Need { end, data: None })
        }
    }

    /// Takes note of a workload that wrote `bytes` in all.
    pub fn ran(&mut self, fitted: &Fitted, bytes: u64) {
        let workload = fitted.workload();
        self.is_in_pass = false;
        self.unrested = self.unrested.saturating_add(bytes);
        self.total = self.total.saturating_add(bytes);
        if workload.streams.iter().any(|stream| !stream.is_sequential()) {
            self.random = self.random.saturating_add(bytes);
        }
        for stream in fitted.streams() {
            let (region, stream) = (stream.region(), stream.settings);
            if stream.does(Op::Trim) {
                self.spoiled(region.start, Op::Trim);
            }
            if !stream.does(Op::Write) {
                continue;
            }
            let is_pass = workload.streams.len() == 1
                && stream.threads == 1
                && stream.mix.len() == 1
                && stream.files.is_none()
                && stream.is_sequential();
            self.is_in_pass = is_pass && stream.rate.is_none() && stream.pause.is_none();
            self.reach = self.reach.max(region.end);
            self.is_scattered |= !stream.is_sequential();
            self.is_disturbed |= !is_pass || stream.mix[0].size < LEAST_TIDY_BLOCK;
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
            (self.has_holes, self.is_disturbed) = (true, true);
        }
    }
}
