//! What parsers yield, and where they put it.

use std::collections::HashMap;

use ssdlab_model::error::{Error, Message, Result, message};
use ssdlab_model::request::Op;
use ssdlab_model::units::{Bytes, Nanos, thousands};
use twox_hash::XxHash3_64;

use super::Record;
use super::lines::shown;
use super::numbers::damaged;

pub(super) const MAX_DEVICES: usize = 250_000;
const MAX_TRANSFER: Bytes = Bytes::gib(4);
const MAX_OFFSET: u64 = 1 << 60;
const NAMES_SHOWN: usize = 8;

/// A point in a request's life. Formats without such events have only `Issued`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// Sent to the device (D)
    #[cfg_attr(feature = "clap", value(alias = "d"))]
    Issued,
    /// Handed to the block layer, before merging and splitting (Q)
    #[cfg_attr(feature = "clap", value(alias = "q"))]
    Queued,
    /// Completed by the device (C)
    #[cfg_attr(feature = "clap", value(alias = "c"))]
    Completed,
    /// Handed back by the driver, to be issued again.
    #[cfg_attr(feature = "clap", value(skip))]
    #[serde(skip)]
    Requeued,
}

impl Stage {
    pub fn name(self) -> &'static str {
        ["issue (D)", "queue (Q)", "completion (C)", "requeue (R)"][self as usize]
    }
}

/// A record whose time is still on the source's own clock.
#[derive(Debug, Clone, Copy)]
pub(super) struct Event {
    pub stage: Stage,
    pub record: Record,
}

/// A request as a parser sees it.
pub(super) struct Seen {
    pub at: Nanos,
    pub op: Op,
    /// Means nothing unless it is a write.
    pub durable: bool,
    pub offset: u64,
    pub length: u64,
    pub service: Option<Nanos>,
}

/// A source of events.
pub(super) trait Parser {
    /// Reads on a little. False at the end.
    fn advance(&mut self, sink: &mut Sink) -> Result<bool>;
}

#[derive(Default)]
pub(super) struct Sink {
    pub events: Vec<Event>,
    pub devices: Devices,
    /// The trace's start and end on the source's clock, where they are not its first and last request.
    pub start: Option<Nanos>,
    pub end: Nanos,
    pub synthesised: bool,
    /// The stage whose events are counted as requests, once that is decided.
    pub counted: Option<Stage>,
    notes: Vec<Message>,
    tallies: Vec<(&'static str, u64)>,
}

impl Sink {
    pub fn selecting(device: Option<&str>) -> Self {
        let wanted = device.map(|name| name.as_bytes().to_vec());
        Self { devices: Devices { wanted, ..Devices::default() }, ..Self::default() }
    }

    #[inline(always)]
    pub fn push(&mut self, stage: Stage, device: &[u8], seen: Seen) -> Result<()> {
        let Seen { at, op, durable, offset, length, service } = seen;
        let durable = durable && op == Op::Write;
        let (offset, length) = if op == Op::Flush { (0, 0) } else { (offset, length) };
        if offset.saturating_add(length) > MAX_OFFSET || op.moves_data() && length > MAX_TRANSFER.0 {
            return Err(impossible(op, offset, length));
        }
        match self.devices.index(device)? {
            Some(_) if length == 0 && op != Op::Flush => {
                self.leave_out(stage, "Requests of no length, left out")
            }
            Some(device) => {
                let record = Record { at, op, durable, device, offset, length, service };
                self.events.push(Event { stage, record });
            }
            None => self.leave_out(stage, "Requests to other devices, left out"),
        }
        Ok(())
    }

    /// Tallies an event that would otherwise have counted as a request.
    pub fn leave_out(&mut self, stage: Stage, what: &'static str) {
        if self.counted == Some(stage) {
            self.tally(what, 1);
        }
    }

    pub fn tally(&mut self, what: &'static str, count: u64) {
        match self.tallies.iter_mut().find(|(known, _)| *known == what) {
            Some((_, total)) => *total = total.saturating_add(count),
            None if count > 0 => self.tallies.push((what, count)),
            None => {}
        }
    }

    pub fn note(&mut self, sentence: impl Into<Message>) {
        let sentence = sentence.into();
        if !self.notes.contains(&sentence) {
            self.notes.push(sentence);
        }
    }

    #[cfg(target_os = "linux")]
    pub fn forget_tally(&mut self, what: &str) {
        self.tallies.retain(|(known, _)| *known != what);
    }

    pub fn notes(&self) -> Vec<Message> {
        let tallies = self.tallies.iter().map(|(what, count)| format!("{what}: {}.", thousands(*count)));
        self.notes.iter().cloned().chain(tallies.map(Message::from)).collect()
    }
}

#[cold]
fn impossible(op: Op, offset: u64, length: u64) -> Error {
    damaged(format!(
        "a {} of {length} bytes at {offset} is past the limits of {MAX_TRANSFER} a transfer and {} a device",
        op.name(),
        Bytes(MAX_OFFSET)
    ))
}

/// Numbers the devices or files that a trace names. The names are only ever compared and shown.
#[derive(Default)]
pub(super) struct Devices {
    wanted: Option<Vec<u8>>,
    /// By the hash of the name, so that long names cost nothing. `None` if not wanted.
    known: HashMap<u64, Option<u32>>,
    last: Option<(Vec<u8>, Option<u32>)>,
    first_names: Vec<String>,
    pub selected: u32,
}

impl Devices {
    #[inline]
    fn index(&mut self, name: &[u8]) -> Result<Option<u32>> {
        match &self.last {
            Some((last, index)) if last == name => Ok(*index),
            _ => self.look_up(name),
        }
    }

    fn look_up(&mut self, name: &[u8]) -> Result<Option<u32>> {
        let hash = XxHash3_64::oneshot(name);
        let index = match self.known.get(&hash) {
            Some(index) => *index,
            None if self.known.len() == MAX_DEVICES => {
                let limit = thousands(MAX_DEVICES as u64);
                return Err(Error::input(format!("the trace names more than {limit} devices or files"))
                    .fix(message!("split it, or take a part with {End}")));
            }
            None => {
                let index =
                    self.wanted.as_ref().is_none_or(|wanted| selects(wanted, name)).then_some(self.selected);
                self.selected += u32::from(index.is_some());
                self.known.insert(hash, index);
                if self.first_names.len() < NAMES_SHOWN {
                    self.first_names.push(shown(name));
                }
                index
            }
        };
        let (last, last_index) = self.last.get_or_insert_default();
        name.clone_into(last);
        *last_index = index;
        Ok(index)
    }

    /// The names met so far; `None` if there were none.
    pub fn listed(&self) -> Option<String> {
        let more = if self.known.len() > NAMES_SHOWN { " …" } else { "" };
        (!self.known.is_empty()).then(|| format!("`{}`{more}", self.first_names.join("` `")))
    }
}

/// The whole name (`8:16` is `8,16`), a folder that holds the file, or the disk of a `host_disk`.
fn selects(wanted: &[u8], name: &[u8]) -> bool {
    let plain = |text: &[u8]| -> Vec<u8> {
        text.iter().map(|byte| if *byte == b':' { b',' } else { byte.to_ascii_lowercase() }).collect()
    };
    let (wanted, name) = (plain(wanted.strip_suffix(b"\\").unwrap_or(wanted)), plain(name));
    name.strip_prefix(&wanted[..]).is_some_and(|rest| matches!(rest, [] | [b'\\' | b'/', ..]))
        || name.strip_suffix(&wanted[..]).is_some_and(|rest| rest.ends_with(b"_"))
}
