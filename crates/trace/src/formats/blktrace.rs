//! blktrace's binary records, versions 7 and 8, in either byte order; one file for each CPU.
//!
//! The layouts and the numbers are those of the kernel's `include/uapi/linux/blktrace_api.h`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{BufReader, Read};
use std::ops::Range;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::rwbs::{BlockEvent, Command};
use crate::BATCH;
use crate::events::{Parser, Sink, Stage};
use crate::input::{Input, Stream, read_up_to};

const MAGIC: u64 = 0x65_6174;

// The fields that both versions have in the same place.
const MAGIC_AND_VERSION: Range<usize> = 0..4;
const TIME: Range<usize> = 8..16;
const SECTOR: Range<usize> = 16..24;
const BYTES: Range<usize> = 24..28;

/// The size of one version's record, and where its other fields lie.
struct Layout {
    size: usize,
    action: Range<usize>,
    device: Range<usize>,
    /// The length of the data that follows the record.
    pdu_len: Range<usize>,
}

/// `struct blk_io_trace`.
const VERSION_7: Layout = Layout { size: 48, action: 28..32, device: 36..40, pdu_len: 46..48 };
/// `struct blk_io_trace2`.
const VERSION_8: Layout = Layout { size: 64, action: 32..40, device: 40..44, pdu_len: 50..52 };

// The actions.
const QUEUE: u64 = 1;
const REQUEUE: u64 = 6;
const ISSUE: u64 = 7;
const COMPLETE: u64 = 8;

// The categories, which lie above an action's low 16 bits.
const WRITE: u64 = 1 << 1;
const FLUSH: u64 = 1 << 2;
const PASS_THROUGH: u64 = 1 << 9;
const NOTIFY: u64 = 1 << 10;
const DISCARD: u64 = 1 << 13;
const FUA: u64 = 1 << 15;

pub(super) fn recognises(head: &[u8]) -> bool {
    matches!(head, [0..0x20, 0x74, 0x61, 0x65, ..] | [0x65, 0x61, 0x74, 0..9, ..])
}

struct CpuFile {
    /// Shown in errors, if there are several.
    name: Option<String>,
    input: BufReader<Box<dyn Read>>,
    position: u64,
    payload: Vec<u8>,
    next: Option<NextEvent>,
}

struct NextEvent {
    file_offset: u64,
    device: u64,
    event: BlockEvent,
}

impl CpuFile {
    fn new(name: Option<String>, stream: Stream) -> Self {
        Self { name, input: BufReader::new(stream.into_read()), position: 0, payload: Vec::new(), next: None }
    }

    fn locate(&self, error: Error, byte: u64) -> Error {
        let error = error.context(format!("byte {byte}"));
        if let Some(name) = &self.name { error.context(name) } else { error }
    }

    /// Returns the time of the event that is then next.
    fn step(&mut self) -> Result<Option<Nanos>> {
        while self.next.is_none() {
            let start = self.position;
            if !self.read_record().map_err(|error| self.locate(error, start))? {
                break;
            }
        }
        Ok(self.next.as_ref().map(|next| next.event.at))
    }

    fn read_record(&mut self) -> Result<bool> {
        let start = self.position;
        let keep_start = format_args!("keep the whole records before it with `head -c {start}`");
        let cut_short = || Error::input("the record is cut short").fix(keep_start);
        let mut bytes = [0; VERSION_8.size];
        match read_up_to(&mut self.input, &mut bytes[..VERSION_7.size])? {
            0 => return Ok(false),
            length if length < VERSION_7.size => return Err(cut_short()),
            _ => {}
        }
        let big_endian = bytes[..3] == [0x65, 0x61, 0x74];
        let field = |bytes: &[u8], place: Range<usize>| {
            let digit = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
            if big_endian {
                bytes[place].iter().fold(0, digit)
            } else {
                bytes[place].iter().rev().fold(0, digit)
            }
        };
        let magic = field(&bytes, MAGIC_AND_VERSION);
        let layout = match (magic >> 8, magic & 0xff) {
            (MAGIC, 7) => VERSION_7,
            (MAGIC, 8) => VERSION_8,
            (MAGIC, version) => {
                return Err(Error::input(format!("blktrace version {version} is neither 7 nor 8"))
                    .fix("turn it into text with blkparse"));
            }
            _ => return Err(Error::input("no blktrace record starts here").fix(keep_start)),
        };
        let rest = &mut bytes[VERSION_7.size..layout.size];
        if read_up_to(&mut self.input, rest)? < rest.len() {
            return Err(cut_short());
        }
        self.payload.resize(field(&bytes, layout.pdu_len) as usize, 0);
        if read_up_to(&mut self.input, &mut self.payload)? < self.payload.len() {
            return Err(cut_short());
        }
        self.position += (layout.size + self.payload.len()) as u64;

        let action = field(&bytes, layout.action);
        let category = action >> 16;
        let stage = match action & 0xff {
            _ if category & NOTIFY != 0 => return Ok(true),
            QUEUE => Stage::Queued,
            REQUEUE => Stage::Requeued,
            ISSUE => Stage::Issued,
            COMPLETE => Stage::Completed,
            _ => return Ok(true),
        };
        let op = match category {
            _ if category & PASS_THROUGH != 0 => None,
            _ if category & DISCARD != 0 => Some(Op::Trim),
            _ if category & WRITE != 0 => Some(Op::Write),
            _ => Some(Op::Read),
        };
        let event = BlockEvent {
            stage,
            at: Nanos(field(&bytes, TIME)),
            command: Command { flush: category & FLUSH != 0, op, fua: category & FUA != 0 },
            offset: field(&bytes, SECTOR).saturating_mul(512),
            length: field(&bytes, BYTES),
        };
        self.next = Some(NextEvent { file_offset: start, device: field(&bytes, layout.device), event });
        Ok(true)
    }
}

/// The files of one run, merged by time.
pub(super) struct Merged {
    files: Vec<CpuFile>,
    /// Each file's next event; `None` before the first is read.
    earliest: Option<BinaryHeap<Reverse<(Nanos, usize)>>>,
    /// The last device, and its name.
    device: (u64, String),
}

impl Merged {
    fn new(files: Vec<CpuFile>) -> Self {
        Self { files, earliest: None, device: (u64::MAX, String::new()) }
    }

    pub fn of_one(stream: Stream) -> Self {
        Self::new(vec![CpuFile::new(None, stream)])
    }

    pub fn open(inputs: &[Input]) -> Result<Self> {
        let open = |(index, input): (usize, &Input)| {
            let name = input.path.display().to_string();
            if inputs[..index].iter().any(|earlier| earlier.path == input.path) {
                return Err(Error::input(format!("{name} is named twice")).fix("name each file once"));
            }
            let stream = input.stream().map_err(|error| error.context(&name))?;
            // A CPU that saw no I/O leaves an empty file.
            if !stream.head.is_empty() && !recognises(&stream.head) {
                return Err(Error::input(format!("{name} is not a blktrace file"))
                    .fix("name one trace; only the per-CPU files of a blktrace run can be merged"));
            }
            Ok(CpuFile::new(Some(name), stream))
        };
        inputs.iter().enumerate().map(open).collect::<Result<_>>().map(Self::new)
    }
}

impl Parser for Merged {
    fn advance(&mut self, sink: &mut Sink) -> Result<bool> {
        let Some(earliest) = &mut self.earliest else {
            let earliest = self.earliest.insert(BinaryHeap::new());
            for (index, file) in self.files.iter_mut().enumerate() {
                earliest.extend(file.step()?.map(|at| Reverse((at, index))));
            }
            return Ok(true);
        };
        for _ in 0..BATCH {
            let Some(Reverse((_, index))) = earliest.pop() else { return Ok(false) };
            let file = &mut self.files[index];
            if let Some(NextEvent { file_offset, device, event }) = file.next.take() {
                if self.device.0 != device {
                    self.device = (device, format!("{},{}", device >> 20, device & 0xf_ffff));
                }
                event
                    .push(self.device.1.as_bytes(), sink)
                    .map_err(|error| file.locate(error, file_offset))?;
            }
            earliest.extend(file.step()?.map(|at| Reverse((at, index))));
        }
        Ok(true)
    }
}
