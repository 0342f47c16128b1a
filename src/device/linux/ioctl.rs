//! The ioctls for block devices and files, behind safe functions.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

use rustix::ioctl::{Opcode, opcode};
use zerocopy::FromZeros;

/// Returns the call's non-negative result.
///
/// # Safety
/// `argument` must have the layout that `request` expects, and any address in it must be valid for
/// what the kernel does with it.
pub(super) unsafe fn call<T>(file: &File, request: Opcode, argument: &mut T) -> io::Result<u32> {
    // SAFETY: the descriptor is open, and the caller answers for the argument.
    let result = unsafe { libc::ioctl(file.as_raw_fd(), request as _, std::ptr::from_mut(argument)) };
    u32::try_from(result).map_err(|_| io::Error::last_os_error())
}

pub(super) fn discard(device: &File, range: Range<u64>) -> io::Result<()> {
    // SAFETY: BLKDISCARD reads a start and a length.
    unsafe { call(device, opcode::none(0x12, 119), &mut [range.start, range.end - range.start]) }.map(drop)
}

pub(super) fn zero_out(device: &File, range: Range<u64>) -> io::Result<()> {
    // SAFETY: BLKZEROOUT reads a start and a length.
    unsafe { call(device, opcode::none(0x12, 127), &mut [range.start, range.end - range.start]) }.map(drop)
}

/// Drops the kernel's cached copy of a device's blocks.
pub(super) fn drop_cache(device: &File) -> io::Result<()> {
    // SAFETY: BLKFLSBUF ignores its argument.
    unsafe { call(device, opcode::none(0x12, 97), &mut ()) }.map(drop)
}

pub(super) fn reread_partitions(device: &File) -> io::Result<()> {
    // SAFETY: BLKRRPART ignores its argument.
    unsafe { call(device, opcode::none(0x12, 95), &mut ()) }.map(drop)
}

/// The filesystem and inode of a loop device's backing file, and its device number if it is a device.
pub(super) fn loop_backing(device: &File) -> io::Result<[u64; 3]> {
    let mut status = [0u64; 29];
    // SAFETY: LOOP_GET_STATUS64 fills a `loop_info64`, which is 232 bytes and starts with these three.
    unsafe { call(device, 0x4c05, &mut status) }?;
    Ok([status[0], status[1], status[2]])
}

/// `struct fiemap_extent`.
#[derive(Clone, Copy, FromZeros)]
#[repr(C)]
pub(super) struct Extent {
    pub start: u64,
    _physical: u64,
    pub length: u64,
    _reserved: [u64; 2],
    flags: u32,
    _more_reserved: [u32; 3],
}

impl Extent {
    pub fn is_unwritten(&self) -> bool {
        self.flags & 0x800 != 0
    }
}

const EXTENTS_PER_CALL: usize = 256;

/// `struct fiemap`, with room for its extents.
#[derive(FromZeros)]
#[repr(C)]
struct ExtentMap {
    start: u64,
    length: u64,
    flags: u32,
    filled: u32,
    room: u32,
    _reserved: u32,
    extents: [Extent; EXTENTS_PER_CALL],
}

/// The first extents that overlap `range`. `sync` writes the file's dirty pages first.
pub(super) fn extents(file: &File, range: Range<u64>, sync: bool) -> io::Result<Vec<Extent>> {
    let mut map = ExtentMap {
        start: range.start,
        length: range.end - range.start,
        flags: sync.into(),
        room: EXTENTS_PER_CALL as u32,
        ..ExtentMap::new_zeroed()
    };
    // SAFETY: FS_IOC_FIEMAP reads the 32-byte header and writes at most `room` extents after it.
    unsafe { call(file, opcode::read_write::<[u8; 32]>(b'f', 11), &mut map) }?;
    Ok(map.extents.into_iter().take(map.filled as usize).collect())
}
