//! What a kernel block event asks for.

use ssdlab_model::error::Result;
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use crate::events::{Seen, Sink, Stage};
use crate::lines::shown;
use crate::numbers::{damaged, digits};

pub(super) struct BlockEvent {
    pub stage: Stage,
    pub at: Nanos,
    pub command: Command,
    pub offset: u64,
    pub length: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Command {
    /// The cache is flushed first.
    pub flush: bool,
    /// `None` for a flush alone, and for a command that is not a read, a write or a trim.
    pub op: Option<Op>,
    /// Force unit access: the data goes past the drive's cache.
    pub fua: bool,
}

impl Command {
    /// From the kernel's flags, such as `FWFS`: an `F` before the operation is a flush, and one after it is FUA
    /// (`blk_fill_rwbs` in Linux's kernel/trace/blktrace.c).
    pub fn parse(rwbs: &[u8]) -> Result<Self> {
        if rwbs.is_empty() || !rwbs.iter().all(u8::is_ascii_alphabetic) {
            return Err(damaged(format!("`{}` is not a kind of request", shown(rwbs))));
        }
        let flush = rwbs[0].eq_ignore_ascii_case(&b'F');
        let op = match rwbs.get(usize::from(flush)).map(u8::to_ascii_uppercase) {
            Some(b'R') => Some(Op::Read),
            Some(b'W') => Some(Op::Write),
            Some(b'D' | b'E') => Some(Op::Trim),
            Some(b'N' | b'F' | b'Z' | b'B' | b'S') | None => None,
            Some(_) => return Err(damaged(format!("`{}` is not a kind of request", shown(rwbs)))),
        };
        let fua = rwbs.get(usize::from(flush) + 1).is_some_and(|flag| flag.eq_ignore_ascii_case(&b'F'));
        Ok(Self { flush, op, fua })
    }
}

impl BlockEvent {
    pub fn push(self, device: &[u8], sink: &mut Sink) -> Result<()> {
        let Self { stage, at, command, offset, length } = self;
        let seen = |op| Seen { at, op, durable: command.fua, offset, length, service: None };
        if command.flush {
            sink.push(stage, device, seen(Op::Flush))?;
        }
        match command.op {
            Some(op) if length > 0 => sink.push(stage, device, seen(op))?,
            // The empty write that carried a flush completes after it.
            Some(Op::Write) if stage == Stage::Completed => {}
            _ if command.flush => {}
            _ => sink.leave_out(stage, "Commands other than reads, writes, trims and flushes, left out"),
        }
        Ok(())
    }
}

/// `major,minor`.
pub(super) fn is_device(word: &[u8]) -> bool {
    let mut parts = word.split(|byte| *byte == b',');
    [parts.next(), parts.next()].iter().all(|part| part.and_then(digits).is_some()) && parts.next().is_none()
}
