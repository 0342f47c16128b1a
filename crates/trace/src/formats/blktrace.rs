//! blktrace's binary records, versions 7 and 8, in either byte order; one file for each CPU.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{BufReader, Read};

use ssdlab_model::error::{Error, Result};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::rwbs::{BlockEvent, Command};
use crate::BATCH;
use crate::events::{Parser, Sink, Stage};
use crate::input::{Input, Stream, read_up_to};

const MAGIC: u64 = 0x65_6174;
const SHORT_RECORD: usize = 48;
const LONG_RECORD: usize = 64;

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
    /// Its earliest event not yet given: the byte at which it lies, its device and itself.
    next: Option<(u64, u64, BlockEvent)>,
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
        Ok(self.next.as_ref().map(|(.., event)| event.at))
    }

    fn read_record(&mut self) -> Result<bool> {
        let start = self.position;
        let keep_start = format_args!("keep the whole records before it with `head -c {start}`");
        let cut_short = || Error::input("the record is cut short").fix(keep_start);
        let mut bytes = [0; LONG_RECORD];
        match read_up_to(&mut self.input, &mut bytes[..SHORT_RECORD])? {
            0 => return Ok(false),
            SHORT_RECORD => {}
            _ => return Err(cut_short()),
        }
        let big_endian = bytes[..3] == [0x65, 0x61, 0x74];
        let field = |bytes: &[u8], at: usize, width: usize| {
            let digit = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
            let field = bytes[at..at + width].iter();
            if big_endian { field.fold(0, digit) } else { field.rev().fold(0, digit) }
        };
        let magic = field(&bytes, 0, 4);
        let (size, action, device, payload) = match (magic >> 8, magic & 0xff) {
            (MAGIC, 7) => (SHORT_RECORD, field(&bytes, 28, 4), field(&bytes, 36, 4), field(&bytes, 46, 2)),
            (MAGIC, 8) => {
                if read_up_to(&mut self.input, &mut bytes[SHORT_RECORD..])? < LONG_RECORD - SHORT_RECORD {
                    return Err(cut_short());
                }
                (LONG_RECORD, field(&bytes, 32, 8), field(&bytes, 40, 4), field(&bytes, 50, 2))
            }
            (MAGIC, version) => {
                return Err(Error::input(format!("blktrace version {version} is neither 7 nor 8"))
                    .fix("turn it into text with blkparse"));
            }
            _ => return Err(Error::input("no blktrace record starts here").fix(keep_start)),
        };
        self.payload.resize(payload as usize, 0);
        if read_up_to(&mut self.input, &mut self.payload)? < self.payload.len() {
            return Err(cut_short());
        }
        self.position += size as u64 + payload;

        let category = action >> 16;
        let stage = match action & 0xff {
            _ if category & NOTIFY != 0 => return Ok(true),
            1 => Stage::Queued,
            6 => Stage::Requeued,
            7 => Stage::Issued,
            8 => Stage::Completed,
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
            at: Nanos(field(&bytes, 8, 8)),
            command: Command { flush: category & FLUSH != 0, op, fua: category & FUA != 0 },
            offset: field(&bytes, 16, 8).saturating_mul(512),
            length: field(&bytes, 24, 4),
        };
        self.next = Some((start, device, event));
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
            if let Some((byte, device, event)) = file.next.take() {
                if self.device.0 != device {
                    self.device = (device, format!("{},{}", device >> 20, device & 0xf_ffff));
                }
                event.push(self.device.1.as_bytes(), sink).map_err(|error| file.locate(error, byte))?;
            }
            earliest.extend(file.step()?.map(|at| Reverse((at, index))));
        }
        Ok(true)
    }
}
