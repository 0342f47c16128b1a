//! NVMe passthrough: reads, writes and flushes as the drive's own commands, past the kernel's block layer.
//!
//! That layer is also what cuts long requests, and refuses a write through a read-only handle or a misaligned one. The
//! drive takes any command from root, so all of that is done here. Commands are as in the NVM Command Set Specification.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::sync::Arc;

use io_uring::types::Fixed;
use io_uring::{cqueue, opcode, squeue};
use ssdlab_model::request::Op;
use zerocopy::IntoBytes;

use super::cut::{CutQueue, Cutter};
use super::offload::Offload;
use super::queue::Clock;
use super::threads::ThreadQueue;
use super::uring::{Commands, UringQueue, Waiting};
use super::{Member, Queue, QueueSpec, Request};
use crate::linux::{Namespace, RawCommand};

const FLUSH: u8 = 0x00;
const WRITE: u8 = 0x01;
const READ: u8 = 0x02;
/// In dword 12: the write completes only once it is in the flash.
const FORCE_UNIT_ACCESS: u32 = 1 << 30;

const NVME_URING_CMD_IO: u32 = rustix::ioctl::opcode::read_write::<RawCommand>(b'N', 0x80) as _;

/// Trims still go through the members' block devices, which know how much the drive takes at once.
pub(super) fn open(
    namespaces: &Arc<[Namespace]>,
    members: Arc<[Member]>,
    clock: Clock,
    spec: QueueSpec,
) -> io::Result<Box<dyn Queue>> {
    let open = |spec: QueueSpec| -> io::Result<Box<dyn Queue>> {
        let commands =
            NvmeCommands { namespaces: Arc::clone(namespaces), answers: vec![Ok(0); spec.depth as usize] };
        let ring = UringQueue::open(commands, Waiting::ForInterrupts, clock, spec)?;
        Ok(Box::new(Offload::new(
            ring,
            ThreadQueue::open(members, clock, QueueSpec { memory: 0, ..spec })?,
            false,
        )))
    };
    match namespaces.iter().map(|namespace| namespace.longest_command).min() {
        Some(longest) if longest < spec.largest => Ok(Box::new(CutQueue::open(
            AtMost(longest),
            spec,
            spec.largest.div_ceil(longest),
            longest,
            open,
        )?)),
        _ => open(spec),
    }
}

/// Cuts reads and writes into pieces of this many bytes.
struct AtMost(u64);

impl Cutter for AtMost {
    fn cut(&mut self, request: &Request, pieces: &mut VecDeque<Request>) {
        if !request.op.moves_data() || request.length <= self.0 {
            return pieces.push_back(*request);
        }
        pieces.extend((0..request.length).step_by(self.0 as usize).map(|within| Request {
            offset: request.offset + within,
            length: self.0.min(request.length - within),
            buffer: request.buffer + within as usize,
            ..*request
        }));
    }
}

struct NvmeCommands {
    namespaces: Arc<[Namespace]>,
    /// By tag: the request's outcome, unless the drive fails it. A command's own result has no length.
    answers: Vec<Result<u64, i32>>,
}

impl NvmeCommands {
    /// `None` if the request lies past the end, where it transfers nothing.
    fn command(&self, request: &Request, buffer: *mut u8) -> Result<Option<RawCommand>, i32> {
        let Namespace { id, sector, capacity, is_writable, .. } =
            self.namespaces[usize::from(request.member)];
        let (opcode, flags) = match request.op {
            Op::Flush => {
                return Ok(Some(RawCommand { opcode: FLUSH, namespace: id, ..RawCommand::default() }));
            }
            Op::Read => (READ, 0),
            Op::Write if is_writable => (WRITE, if request.durable { FORCE_UNIT_ACCESS } else { 0 }),
            Op::Write => return Err(libc::EBADF),
            Op::Trim => unreachable!("trims are offloaded"),
        };
        let length = request.length.min(capacity.saturating_sub(request.offset));
        // A sector's size is a power of two.
        if (request.offset | length) & (sector - 1) != 0 {
            return Err(libc::EINVAL);
        }
        let (first, count) = (request.offset >> sector.ilog2(), length >> sector.ilog2());
        assert!(count <= 1 << 16, "a command counts its sectors in 16 bits");
        Ok(count.checked_sub(1).map(|more| RawCommand {
            opcode,
            namespace: id,
            data: buffer.expose_provenance() as u64,
            data_length: length as u32,
            dwords_10_to_15: [first as u32, (first >> 32) as u32, more as u32 | flags, 0, 0, 0],
            ..RawCommand::default()
        }))
    }
}

impl Commands for NvmeCommands {
    type Entry = squeue::Entry128;
    type Done = cqueue::Entry32;

    const ON_OLD_KERNELS: bool = false;

    fn files(&self) -> Vec<RawFd> {
        self.namespaces.iter().map(|namespace| namespace.file.as_raw_fd()).collect()
    }

    fn put<T>(
        &mut self,
        request: &Request,
        buffer: *mut u8,
        is_registered: bool,
        push: impl FnOnce(squeue::Entry128) -> T,
    ) -> T {
        let (tag, command) = (request.tag, self.command(request, buffer));
        self.answers[tag as usize] = match &command {
            Ok(command) => Ok(command.as_ref().map_or(0, |command| command.data_length.into())),
            Err(code) => Err(*code),
        };
        let Ok(Some(command)) = command else {
            return push(opcode::Nop::new().build().user_data(tag.into()).into());
        };
        let mut bytes = [0; 80];
        bytes[..size_of::<RawCommand>()].copy_from_slice(command.as_bytes());
        let entry = opcode::UringCmd80::new(Fixed(request.member.into()), NVME_URING_CMD_IO)
            .buf_index((is_registered && !buffer.is_null()).then_some(0))
            .cmd(bytes)
            .build();
        push(entry.user_data(tag.into()))
    }

    fn outcome(&self, tag: u32, result: i32) -> Result<u64, i32> {
        match result {
            0 => self.answers[tag as usize],
            ..0 => Err(-result),
            status => Err(error_number(status)),
        }
    }
}

/// The number that the block layer gives for the same status, so that a failure reads the same on every engine.
fn error_number(status: i32) -> i32 {
    // The type and the code; the higher bits only say whether to try again.
    match status & 0x7ff {
        // An invalid command, field or namespace.
        0x001 | 0x002 | 0x00b => libc::EOPNOTSUPP,
        // An address out of range, or a namespace that is not ready.
        0x080 | 0x082 => libc::EREMOTEIO,
        0x081 => libc::ENOSPC,
        // A wrong checksum or tag.
        0x282..=0x284 => libc::EILSEQ,
        // The other media errors.
        0x280..=0x287 => libc::ENODATA,
        _ => libc::EIO,
    }
}
