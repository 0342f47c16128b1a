//! The kernel's block events as text, from tracefs, `trace-cmd report` or `perf script`:
//! `… seconds: block_rq_issue: maj,min RWBS bytes (cmd) sector + sectors …`.

use ssdlab_model::error::Result;
use ssdlab_model::units::Nanos;

use super::LineParser;
use super::rwbs::{BlockEvent, Command, is_device};
use crate::events::{Sink, Stage};
use crate::lines::{Line, find, shown, words};
use crate::numbers::{damaged, digits, sectors, split_fraction, time, whole};

pub(crate) const LOST: &str = "Events that the kernel lost while recording";

pub(super) fn recognises(lines: &[&[u8]]) -> bool {
    lines.iter().take(200).any(|line| {
        line.starts_with(b"# tracer:") || split_event(line).is_some_and(|(_, name, _)| name.ends_with(b":"))
    })
}

/// The time, the event's name and the words after it.
fn split_event(line: &[u8]) -> Option<(&[u8], &[u8], impl Iterator<Item = &[u8]>)> {
    let mut words = words(line);
    let seconds = words.find_map(|word| {
        word.strip_suffix(b":")
            .filter(|number| split_fraction(number).is_some_and(|(whole, _)| digits(whole).is_some()))
    })?;
    let name = words.next()?;
    Some((seconds, name.strip_prefix(b"block:").unwrap_or(name), words))
}

#[derive(Default)]
pub(crate) struct Ftrace {
    among_events: bool,
}

impl Ftrace {
    fn other_line(&self, text: &[u8], sink: &mut Sink) -> Result<()> {
        if let Some(start) =
            find(text, "[LOST ").or_else(|| find(text, " EVENTS DROPPED]").and(find(text, "[")))
        {
            sink.tally(LOST, words(&text[start + 1..]).find_map(digits).unwrap_or(1));
        } else if find(text, "entries-in-buffer/entries-written:").is_some() {
            let counts: Vec<u64> =
                text.split(|byte| !byte.is_ascii_digit()).filter_map(digits).take(2).collect();
            if let [kept, written] = counts[..] {
                sink.tally(LOST, written.saturating_sub(kept));
            }
        } else if !(text.starts_with(b"#") || text.starts_with(b"=>"))
            && (self.among_events || find(text, "block_rq_").is_some())
        {
            return Err(damaged(format!("`{}` is not an event", shown(text))));
        }
        Ok(())
    }
}

impl LineParser for Ftrace {
    fn line(&mut self, line: &Line, sink: &mut Sink) -> Result<()> {
        let Some((seconds, name, mut words)) = split_event(line.text).filter(|_| line.text[0] != b'#') else {
            return self.other_line(line.text, sink);
        };
        self.among_events = true;
        if !line.ended && (name.starts_with(b"block_") && !line.text.ends_with(b"]") || !name.ends_with(b":"))
        {
            return Err(damaged("the event stops short"));
        }
        let stage = match name {
            b"block_rq_issue:" => Stage::Issued,
            b"block_bio_queue:" => Stage::Queued,
            b"block_rq_complete:" | b"block_bio_complete:" => Stage::Completed,
            b"block_rq_requeue:" => Stage::Requeued,
            _ => return Ok(()),
        };
        let device =
            words.next().filter(|word| is_device(word)).ok_or_else(|| damaged("the event has no device"))?;
        let command = Command::parse(words.next().unwrap_or_default())?;
        let sector = words.by_ref().take_while(|word| *word != b"+").last().unwrap_or_default();
        // The count of bytes is 0 on older kernels, and a flush may have the sector 2^64 - 1.
        let length = sectors(words.next().unwrap_or_default(), "number of sectors")?;
        let offset =
            if length > 0 { sectors(sector, "sector")? } else { whole(sector, "sector").map(|_| 0)? };
        let at = time(seconds, Nanos::SECOND, "time")?;
        BlockEvent { stage, at, command, offset, length }.push(device, sink)
    }
}
