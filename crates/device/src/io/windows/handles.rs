//! Buffering and a completion port are fixed for a handle's life, so each queue opens handles of its own.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null;
use std::sync::Arc;

use windows_sys::Wdk::Foundation::{NtQueryObject, ObjectBasicInformation};
use windows_sys::Win32::Foundation::{FILETIME, GENERIC_READ, GENERIC_WRITE, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_COMPRESSED, FILE_ATTRIBUTE_ENCRYPTED, FILE_FLAG_NO_BUFFERING, FILE_FLAG_OVERLAPPED,
    FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, FILE_WRITE_ATTRIBUTES, FILE_WRITE_DATA, ReOpenFile,
    SetFileTime,
};
use windows_sys::Win32::System::Ioctl::IOCTL_STORAGE_GET_DEVICE_NUMBER;
use windows_sys::Win32::System::WindowsProgramming::PUBLIC_OBJECT_BASIC_INFORMATION;
use windows_sys::core::BOOL;
use zerocopy::IntoBytes;

use super::control;
use crate::io::Member;

pub const SHARE_ALL: u32 = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

pub(in crate::io) fn succeeded(result: BOOL) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// `handle` must be what a call that makes a new handle has just returned.
pub(in crate::io) unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is valid and new, so nothing else will close it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Opens this very file again, whatever its path has come to name since.
pub fn reopen(file: &File, access: u32, sharing: u32, flags: u32) -> io::Result<File> {
    // SAFETY: the call takes no pointer, and returns a new handle.
    unsafe { owned(ReOpenFile(file.as_raw_handle(), access, sharing, flags)) }.map(File::from)
}

pub fn drive_path(number: u32) -> String {
    format!(r"\\.\PhysicalDrive{number}")
}

/// Overlapped handles, which may write only if the members' own may.
pub(in crate::io) fn for_queue(members: &Arc<[Member]>, direct: bool) -> io::Result<Arc<[Member]>> {
    let flags = FILE_FLAG_OVERLAPPED | if direct { FILE_FLAG_NO_BUFFERING } else { 0 };
    let open = |member: &Member| {
        let file = match member.is_block_device {
            true => reopen_drive(&member.file, flags),
            false if may_write(&member.file) => {
                reopen(&member.file, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, flags)
            }
            false => reopen_unnoticed(&member.file, flags),
        };
        Ok(Member { file: Arc::new(file?), ..*member })
    };
    members.iter().map(open).collect()
}

/// For reads that leave the file's time of access alone, where this user may ask for that. Recording the time is a
/// write, and on a fake drive any write can land on a file.
fn reopen_unnoticed(file: &File, flags: u32) -> io::Result<File> {
    let Ok(reader) = reopen(file, GENERIC_READ | FILE_WRITE_ATTRIBUTES, SHARE_ALL, flags) else {
        return reopen(file, GENERIC_READ, SHARE_ALL, flags);
    };
    let leave_alone = FILETIME { dwLowDateTime: u32::MAX, dwHighDateTime: u32::MAX };
    // SAFETY: the handle is open, and the one time that is given lives across the call.
    unsafe { SetFileTime(reader.as_raw_handle(), null(), &leave_alone, null()) };
    Ok(reader)
}

/// A drive can be opened only by name. It is never opened for writing.
fn reopen_drive(drive: &File, flags: u32) -> io::Result<File> {
    let mut type_number_and_partition = [0u32; 3];
    control(drive, IOCTL_STORAGE_GET_DEVICE_NUMBER, &[], type_number_and_partition.as_mut_bytes())?;
    File::options().read(true).custom_flags(flags).open(drive_path(type_number_and_partition[1]))
}

fn may_write(file: &File) -> bool {
    let mut facts = PUBLIC_OBJECT_BASIC_INFORMATION::default();
    let (answer, size) = ((&raw mut facts).cast(), size_of_val(&facts) as u32);
    // SAFETY: it stores at most `size` bytes. If it fails, no access is shown.
    unsafe { NtQueryObject(file.as_raw_handle(), ObjectBasicInformation, answer, size, &mut 0) };
    facts.GrantedAccess & FILE_WRITE_DATA != 0
}

fn has_attribute(member: &Member, attributes: u32) -> bool {
    !member.is_block_device
        && member.file.metadata().is_ok_and(|metadata| metadata.file_attributes() & attributes != 0)
}

/// NTFS caches a compressed file whatever it is asked.
pub(in crate::io) fn allows_direct(member: &Member) -> bool {
    !has_attribute(member, FILE_ATTRIBUTE_COMPRESSED)
}

/// NTFS finishes each request to a compressed or an encrypted file before it takes the next.
pub(in crate::io) fn is_serialised(member: &Member) -> bool {
    has_attribute(member, FILE_ATTRIBUTE_COMPRESSED | FILE_ATTRIBUTE_ENCRYPTED)
}

/// Opening a file unbuffered empties its cache, unless a buffered handle is open too.
pub(in crate::io) fn drop_cache(member: &Member) -> io::Result<()> {
    if member.is_block_device {
        return Ok(());
    }
    reopen(&member.file, GENERIC_READ, SHARE_ALL, FILE_FLAG_NO_BUFFERING).map(drop)
}
