//! The ioctls for block devices and files, behind safe functions.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

use rustix::ioctl::{Opcode, opcode};
use zerocopy::{FromBytes, FromZeros};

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

pub(crate) fn discard(device: &File, range: Range<u64>) -> io::Result<()> {
    // SAFETY: BLKDISCARD reads a start and a length.
    unsafe { call(device, opcode::none(0x12, 119), &mut [range.start, range.end - range.start]) }.map(drop)
}

pub(super) fn zero_out(device: &File, range: Range<u64>) -> io::Result<()> {
    // SAFETY: BLKZEROOUT reads a start and a length.
    unsafe { call(device, opcode::none(0x12, 127), &mut [range.start, range.end - range.start]) }.map(drop)
}

/// Drops the kernel's cached copy of a device's blocks.
pub(crate) fn drop_cache(device: &File) -> io::Result<()> {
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

/// One line of a device-mapper table. It counts in the kernel's sectors.
pub(super) struct MapperTarget {
    pub start: u64,
    pub length: u64,
    pub kind: String,
    pub parameters: String,
}

/// Enough for a volume of a thousand pieces.
const TABLE_BYTES: usize = 64 << 10;

/// `struct dm_ioctl`, with room for its answer.
#[derive(FromZeros)]
#[repr(C)]
struct MapperRequest {
    version: [u32; 3],
    size: u32,
    answer_start: u32,
    targets: u32,
    _open_count: i32,
    flags: u32,
    _event_and_padding: [u32; 2],
    _device: u64,
    name: [u8; 128],
    _uuid_and_padding: [u8; 136],
    answer: [u8; TABLE_BYTES],
}

/// `struct dm_target_spec`, which its parameters follow.
#[derive(FromBytes)]
#[repr(C)]
struct TargetSpec {
    start: u64,
    length: u64,
    _status: i32,
    /// From the start of the answer.
    next: u32,
    kind: [u8; 16],
}

/// The live table of the volume with this name. `control` is `/dev/mapper/control`.
pub(super) fn mapper_table(control: &File, name: &str) -> io::Result<Vec<MapperTarget>> {
    const HEADER_BYTES: usize = 312;
    const TABLE: u32 = 1 << 4;
    const BUFFER_FULL: u32 = 1 << 8;
    /// An encrypted volume's table may hold its key, of which the kernel then keeps no copy.
    const SECURE_DATA: u32 = 1 << 15;

    let mut request = MapperRequest::new_zeroed();
    (request.version, request.flags) = ([4, 0, 0], TABLE | SECURE_DATA);
    (request.size, request.answer_start) = (size_of::<MapperRequest>() as u32, HEADER_BYTES as u32);
    request.name[..127].iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte);
    // SAFETY: DM_TABLE_STATUS reads the header, and writes no more than the `size` that it states.
    unsafe { call(control, opcode::read_write::<[u8; HEADER_BYTES]>(0xfd, 12), &mut request) }?;
    let text = |bytes: &[u8]| Some(CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?.to_owned());
    let mut at = 0;
    let target = |_| {
        let (spec, rest) = TargetSpec::read_from_prefix(request.answer.get(at..)?).ok()?;
        at = spec.next as usize;
        Some(MapperTarget {
            start: spec.start,
            length: spec.length,
            kind: text(&spec.kind)?,
            parameters: text(rest)?,
        })
    };
    let targets = (0..request.targets).map(target).collect::<Option<Vec<_>>>();
    targets.filter(|_| request.flags & BUFFER_FULL == 0).ok_or_else(|| io::ErrorKind::InvalidData.into())
}
