//! blkparse's default text: `maj,min cpu seq seconds pid action RWBS sector + sectors [command]`.

use ssdlab_model::error::Result;
use ssdlab_model::units::Nanos;

use super::rwbs::{BlockEvent, Command, is_device};
use super::{HEADROOM, LineParser};
use crate::events::{Sink, Stage};
use crate::lines::{Line, shown, words};
use crate::numbers::{damaged, digits, sectors, split_fraction, time};

/// blkparse prints a time before its first event as 2^64 ns less that much, with the seconds cut to 32 bits.
const WRAP: Nanos = Nanos(1_266_874_889_709_551_616);

pub(super) fn recognises(lines: &[&[u8]]) -> bool {
    lines.iter().take(2000).any(|line| {
        let [device, cpu, _, seconds, pid, action] = first_words(line);
        is_device(device)
            && digits(cpu).and(digits(pid)).is_some()
            && split_fraction(seconds).is_some()
            && action.first().is_some_and(u8::is_ascii_alphabetic)
    })
}

fn first_words<const N: usize>(line: &[u8]) -> [&[u8]; N] {
    let mut words = words(line);
    std::array::from_fn(|_| words.word())
}

#[derive(Default)]
pub(super) struct Blkparse {
    /// False in the headings before the events, and in the summary after them.
    among_events: bool,
}

impl Blkparse {
    fn other_line(&mut self, text: &[u8]) -> Result<()> {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix.as_bytes()));
        if starts(&["CPU", "Total", "Throughput", "==="]) || text.ends_with(b")") {
            self.among_events = false;
        }
        let looks_like_event = words(text).any(|word| word == b"+") && text.ends_with(b"]");
        if (self.among_events || looks_like_event) && !starts(&["#", "Input file", "Bad ", "^C"]) {
            return Err(damaged(format!("`{}` is not an event", shown(text))));
        }
        Ok(())
    }
}

impl LineParser for Blkparse {
    fn line(&mut self, line: &Line, sink: &mut Sink) -> Result<()> {
        let [device, _, _, seconds, _, action, rwbs, sector, plus, count] = first_words(line.text);
        if !is_device(device) {
            return self.other_line(line.text);
        }
        self.among_events = true;
        let mut at = time(seconds, Nanos::SECOND, "time")? + HEADROOM;
        if (WRAP..=WRAP + HEADROOM).contains(&at) {
            at = at - WRAP;
            sink.tally("Wrapped timestamps, read as times before the first event", 1);
        }
        let stage = match action {
            b"D" => Stage::Issued,
            b"Q" => Stage::Queued,
            b"C" => Stage::Completed,
            b"R" => Stage::Requeued,
            [b'A'..=b'Z' | b'a'..=b'z', ..] if action.len() <= 2 && !rwbs.is_empty() => {
                let whole = line.ended || line.text.ends_with(b"]") || !matches!(action, b"I" | b"G" | b"M");
                return if whole { Ok(()) } else { Err(damaged("the event stops short")) };
            }
            _ => return Err(damaged(format!("`{}` is not an event", shown(line.text)))),
        };
        // Some people cut the command off every line; a line without a line end must have it.
        if !line.text.ends_with(b"]") && (!line.ended || plus != b"+") {
            return Err(damaged("the event stops short"));
        }
        let command = Command::parse(rwbs)?;
        let (offset, length) = match plus {
            b"+" => (sectors(sector, "sector")?, sectors(count, "number of sectors")?),
            // A flush has no sectors, and a pass-through command has a payload instead.
            [b'[' | b'(', ..] => (0, 0),
            _ if matches!(sector, [b'[' | b'(', ..]) => (0, 0),
            _ => return Err(damaged("the event has no `sector + sectors`")),
        };
        BlockEvent { stage, at, command, offset, length }.push(device, sink)
    }
}
