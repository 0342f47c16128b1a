//! The writes of a power-cut test, and the count of those that the drive has promised to keep.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use ssdlab_model::error::Result;
use ssdlab_model::request::{Manner, Op};
use ssdlab_model::result::{Acknowledged, CutLayout, Promise, WriteOrder};
use ssdlab_model::units::Nanos;

use super::stamp::{SECTOR, Stamp};
use super::{Job, Next, Planned, Source};

/// Passes acknowledgements from the I/O thread to the thread that records them, so that the writes never wait for the
/// record. The record can therefore lag, and can never run ahead.
#[derive(Default)]
pub struct Witness {
    marks: Mutex<Vec<Acknowledged>>,
    is_dismissed: AtomicBool,
}

impl Witness {
    /// How often the record is made safe. A cut of the whole machine hides the losses of about so long.
    pub const INTERVAL: Nanos = Nanos::millis(20);

    /// What has been acknowledged since the last call, once for each interval.
    pub fn take(&self) -> Vec<Acknowledged> {
        std::mem::take(&mut self.marks.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Ends the writes.
    pub fn dismiss(&self) {
        self.is_dismissed.store(true, Ordering::Relaxed);
    }

    pub fn is_dismissed(&self) -> bool {
        self.is_dismissed.load(Ordering::Relaxed)
    }

    fn tell(&self, mark: Acknowledged) {
        let mut marks = self.marks.lock().unwrap_or_else(PoisonError::into_inner);
        marks.pop_if(|last| last.at.0 / Self::INTERVAL.0 == mark.at.0 / Self::INTERVAL.0);
        marks.push(mark);
    }
}

pub struct CutWriter {
    layout: CutLayout,
    order: WriteOrder,
    stamp: Stamp,
    witness: Arc<Witness>,
    time: Nanos,
    issued: u64,
    completed: u64,
    promised: u64,
    is_flushing: bool,
}

impl CutWriter {
    pub fn job(layout: CutLayout, time: Nanos, witness: Arc<Witness>) -> Job<Self> {
        let source = Self {
            layout,
            order: layout.order(),
            stamp: Stamp::new(layout.key, SECTOR),
            witness,
            time,
            issued: 0,
            completed: 0,
            promised: 0,
            is_flushing: false,
        };
        Job {
            longest_write: CutLayout::BLOCK.0,
            manner: Manner { durable: layout.promise == Promise::Fua, ..Manner::default() },
            ..Job::new(source, layout.promise.batch() as u32, layout.key)
        }
    }
}

impl Source for CutWriter {
    const HANDLES_DATA: bool = true;

    fn next(&mut self, now: Nanos, in_flight: u32, _tag: u32) -> Result<Next> {
        if self.issued == self.promised && (now >= self.time || self.witness.is_dismissed()) {
            return Ok(Next::Finished);
        }
        Ok(if self.issued < self.promised + self.layout.promise.batch() {
            self.issued += 1;
            let offset = self.order.offset_of(self.issued - 1);
            Next::Issue(Planned { op: Op::Write, offset, length: CutLayout::BLOCK.0, due: None })
        } else if in_flight > 0 {
            Next::AfterCompletion
        } else {
            // A flush covers only the writes that had completed when it was sent.
            assert_eq!(self.completed, self.issued);
            self.is_flushing = true;
            Next::Issue(Planned { op: Op::Flush, offset: 0, length: 0, due: None })
        })
    }

    fn completed(&mut self, _tag: u32, now: Nanos) {
        let was_flush = std::mem::take(&mut self.is_flushing);
        self.completed += u64::from(!was_flush);
        if was_flush || self.layout.promise == Promise::Fua {
            self.promised = self.completed;
            self.witness.tell(Acknowledged { writes: self.promised, at: now });
        }
    }

    fn compose(&mut self, offset: u64, buffer: &mut [u8]) {
        let write = self.order.last_write_at(offset, self.issued);
        debug_assert!(write.is_some_and(|write| write >= self.promised), "it is a write of this batch");
        self.stamp.write(offset, self.layout.generation(write), buffer);
    }

    fn wind_down(&mut self) {
        self.time = Nanos::ZERO;
    }
}
