//! Our own format: a magic word and a version, then checksummed blocks. `docs/reference/traces.md` has the layout.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};
use ssdlab_model::error::{Error, Message, Result};
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;
use ssdlab_model::upgrade;
use twox_hash::XxHash3_64;

use crate::events::{Parser, Seen, Sink, Stage};
use crate::input::read_up_to;
use crate::provenance::Provenance;
use crate::{Description, Record};

const MAGIC: &[u8] = b"\x89SSDTRACE\n";
/// Version 2 added [`DURABLE`], which a reader of version 1 would pass over.
const VERSION: u16 = 2;
const BLOCK: usize = 8 << 10;
const MAX_BLOCK: usize = 1 << 20;
/// A kind, a length of 32 bits and a checksum of 64.
const FRAME: usize = 13;

// The kinds of block.
const HEADER: u8 = b'H';
const REQUESTS: u8 = b'R';
const TRAILER: u8 = b'T';

// The flags above the operation in a record's first byte.
const HAS_SERVICE: u8 = 1 << 2;
const NEW_DEVICE: u8 = 1 << 3;
const NEW_OFFSET: u8 = 1 << 4;
const NEW_LENGTH: u8 = 1 << 5;
const IN_BYTES: u8 = 1 << 6;
const DURABLE: u8 = 1 << 7;

#[derive(Serialize, Deserialize)]
struct Trailer {
    requests: u64,
    length_ns: Nanos,
    notes: Vec<String>,
    /// The same with their private values apart. The first two releases did not store these.
    marked_notes: Option<Vec<Message>>,
}

pub(crate) fn recognises(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

/// From the first block, which follows the version.
pub(crate) fn provenance(head: &[u8]) -> Option<Provenance> {
    let block = head.strip_prefix(MAGIC)?.get(size_of_val(&VERSION) + FRAME..)?;
    serde_json::Deserializer::from_slice(block).into_iter().next()?.ok()
}

/// What the next record is written relative to. Each block starts from zeros.
#[derive(Default)]
struct Previous {
    at: Nanos,
    device: u32,
    end: u64,
    length: u64,
}

impl Previous {
    #[inline]
    fn of(record: &Record) -> Self {
        let Record { at, device, offset, length, .. } = *record;
        Self { at, device, end: offset.wrapping_add(length), length }
    }
}

pub(crate) struct NativeWriter<W> {
    output: W,
    block: Vec<u8>,
    previous: Previous,
    requests: u64,
}

impl<W: Write> NativeWriter<W> {
    pub fn new(mut output: W, provenance: Provenance) -> io::Result<Self> {
        output.write_all(MAGIC)?;
        output.write_all(&VERSION.to_le_bytes())?;
        let block = serde_json::to_vec(&provenance)?;
        let mut writer = Self { output, block, previous: Previous::default(), requests: 0 };
        writer.end_block(HEADER)?;
        Ok(writer)
    }

    #[inline]
    pub fn push(&mut self, record: &Record) -> io::Result<()> {
        let previous = std::mem::replace(&mut self.previous, Previous::of(record));
        let flag = |flag: u8, holds: bool| if holds { flag } else { 0 };
        let first = record.op as u8
            | flag(DURABLE, record.durable)
            | flag(HAS_SERVICE, record.service.is_some())
            | flag(NEW_DEVICE, record.device != previous.device)
            | flag(NEW_OFFSET, record.offset != previous.end)
            | flag(NEW_LENGTH, record.length != previous.length)
            | flag(IN_BYTES, !(record.offset | record.length).is_multiple_of(512));
        let shift = if first & IN_BYTES == 0 { 9 } else { 0 };
        self.block.push(first);
        put(&mut self.block, (record.at - previous.at).0);
        let optional = [
            (HAS_SERVICE, record.service.unwrap_or_default().0),
            (NEW_DEVICE, record.device.into()),
            (NEW_OFFSET, record.offset >> shift),
            (NEW_LENGTH, record.length >> shift),
        ];
        for (flag, value) in optional {
            if first & flag != 0 {
                put(&mut self.block, value);
            }
        }
        self.requests += 1;
        if self.block.len() >= BLOCK { self.end_block(REQUESTS) } else { Ok(()) }
    }

    pub fn finish(mut self, description: &Description) -> io::Result<W> {
        self.end_block(REQUESTS)?;
        let notes = description.notes.iter().map(Message::text).collect();
        let (requests, marked_notes) = (self.requests, Some(description.notes.clone()));
        self.block =
            serde_json::to_vec(&Trailer { requests, length_ns: description.length, notes, marked_notes })?;
        self.end_block(TRAILER)?;
        Ok(self.output)
    }

    fn end_block(&mut self, kind: u8) -> io::Result<()> {
        self.output.write_all(&[kind])?;
        self.output.write_all(&(self.block.len() as u32).to_le_bytes())?;
        self.output.write_all(&XxHash3_64::oneshot(&self.block).to_le_bytes())?;
        self.output.write_all(&self.block)?;
        self.block.clear();
        self.previous = Previous::default();
        Ok(())
    }
}

#[inline]
fn put(block: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        block.push(value as u8 | 0x80);
        value >>= 7;
    }
    block.push(value as u8);
}

#[inline]
fn take(bytes: &mut std::slice::Iter<u8>) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.next()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

fn decode(block: &[u8], records: &mut Vec<Record>) -> Option<()> {
    let mut bytes = block.iter();
    let mut previous = Previous::default();
    while let Some(&first) = bytes.next() {
        let has = |flag: u8| first & flag != 0;
        let unit = if has(IN_BYTES) { 1 } else { 512 };
        let record = Record {
            op: Op::ALL[usize::from(first & 3)],
            durable: has(DURABLE),
            at: previous.at + Nanos(take(&mut bytes)?),
            service: if has(HAS_SERVICE) { Some(Nanos(take(&mut bytes)?)) } else { None },
            device: if has(NEW_DEVICE) { take(&mut bytes)?.try_into().ok()? } else { previous.device },
            offset: if has(NEW_OFFSET) { take(&mut bytes)?.checked_mul(unit)? } else { previous.end },
            length: if has(NEW_LENGTH) { take(&mut bytes)?.checked_mul(unit)? } else { previous.length },
        };
        previous = Previous::of(&record);
        records.push(record);
    }
    Some(())
}

/// Gives the records of one block at a time, exactly as they were written.
pub(crate) struct NativeReader<R> {
    input: R,
    block: Vec<u8>,
    /// Where the current block starts, and where the next does.
    start: u64,
    position: u64,
    requests: u64,
    version: u16,
    synthesised: bool,
    trailer: Option<Trailer>,
}

impl<R: Read> NativeReader<R> {
    pub fn open(mut input: R) -> Result<Self> {
        let mut start = [0; MAGIC.len() + 2];
        let position = read_up_to(&mut input, &mut start)? as u64;
        let version = u16::from_le_bytes([start[MAGIC.len()], start[MAGIC.len() + 1]]);
        let mut reader = Self {
            input,
            version,
            block: Vec::new(),
            start: 0,
            position,
            requests: 0,
            synthesised: false,
            trailer: None,
        };
        if !recognises(&start) {
            return Err(reader.damaged("it does not start as an ssdlab trace"));
        }
        if version > VERSION {
            return Err(Error::newer_format(version, VERSION));
        }
        let header = (reader.read_block()? == HEADER)
            .then(|| serde_json::from_slice::<Provenance>(&reader.block).ok());
        reader.synthesised =
            header.flatten().ok_or_else(|| reader.damaged("the header is damaged"))?.synthesised;
        Ok(reader)
    }

    /// Replaces `records`; leaves it empty at the end.
    pub fn read(&mut self, records: &mut Vec<Record>) -> Result<()> {
        records.clear();
        while records.is_empty() && self.trailer.is_none() {
            match self.read_block()? {
                REQUESTS => decode(&self.block, records),
                TRAILER => serde_json::from_slice::<Trailer>(&self.block)
                    .ok()
                    .filter(|trailer| trailer.requests == self.requests)
                    .map(|trailer| self.trailer = Some(trailer)),
                _ => None,
            }
            .ok_or_else(|| self.damaged("a block is damaged or missing"))?;
            if self.trailer.is_some() && read_up_to(&mut self.input, &mut [0])? > 0 {
                self.start = self.position;
                return Err(self.damaged("something follows the end of the trace"));
            }
        }
        self.requests += records.len() as u64;
        Ok(())
    }

    fn read_block(&mut self) -> Result<u8> {
        self.start = self.position;
        let mut frame = [0; FRAME];
        if read_up_to(&mut self.input, &mut frame)? < FRAME {
            return Err(self.damaged("the trace is cut short"));
        }
        let [kind, a, b, c, d, checksum @ ..] = frame;
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        if length > MAX_BLOCK {
            return Err(self.damaged("the block is damaged"));
        }
        self.block.resize(length, 0);
        if read_up_to(&mut self.input, &mut self.block)? < length {
            return Err(self.damaged("the block is cut short"));
        }
        // A fuzzer cannot guess a checksum, and would never reach the records.
        if !cfg!(fuzzing) && XxHash3_64::oneshot(&self.block).to_le_bytes() != checksum {
            return Err(self.damaged("the block is damaged"));
        }
        self.position += (FRAME + length) as u64;
        Ok(kind)
    }

    fn damaged(&self, cause: &str) -> Error {
        Error::input(format!("byte {}: {cause}", self.start)).fix("copy, convert or record the trace again")
    }
}

/// Checks and selects from a file as from any other format.
pub(super) struct NativeParser {
    reader: NativeReader<Box<dyn Read>>,
    records: Vec<Record>,
    /// The last device, and its name.
    device: (u32, String),
}

impl NativeParser {
    pub fn open(input: Box<dyn Read>) -> Result<Self> {
        Ok(Self { reader: NativeReader::open(input)?, records: Vec::new(), device: (0, "0".to_owned()) })
    }
}

impl Parser for NativeParser {
    fn advance(&mut self, sink: &mut Sink) -> Result<bool> {
        sink.synthesised = self.reader.synthesised;
        sink.start = Some(Nanos::ZERO);
        self.reader.read(&mut self.records)?;
        let may_lack_durable_writes = self.reader.version == 1 && !self.reader.synthesised;
        if may_lack_durable_writes && self.records.iter().any(|record| record.op == Op::Write) {
            sink.note(
                "The ssdlab that stored this trace kept durable (FUA) writes as ordinary ones. If it had any, convert \
                 or record it again.",
            );
        }
        for &Record { at, op, durable, device, offset, length, service } in &self.records {
            if device != self.device.0 {
                self.device = (device, device.to_string());
            }
            let seen = Seen { at, op, durable, offset, length, service };
            sink.push(Stage::Issued, self.device.1.as_bytes(), seen)
                .map_err(|error| self.reader.damaged(error.cause()))?;
        }
        let Some(trailer) = &self.reader.trailer else { return Ok(true) };
        sink.end = trailer.length_ns;
        let upgraded = || trailer.notes.iter().map(|note| upgrade::old_note(note)).collect();
        for note in trailer.marked_notes.clone().unwrap_or_else(upgraded).into_iter().take(100) {
            sink.note(Message::from("Of its source: ").and(note));
        }
        Ok(false)
    }
}
