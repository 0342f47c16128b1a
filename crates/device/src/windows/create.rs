//! New test files. All their handles are unbuffered, so that the cache has no part in their I/O.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::ptr::null_mut;

use ssdlab_model::units::Bytes;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_COMPRESSED, FILE_ATTRIBUTE_NOT_CONTENT_INDEXED, FILE_FLAG_DELETE_ON_CLOSE,
    FILE_FLAG_NO_BUFFERING, GetDiskFreeSpaceExW,
};
use windows_sys::Win32::System::Ioctl::FSCTL_SET_COMPRESSION;

use super::names::{names_device, wide};
use super::open::{HOLD_ACCESS, HOLD_SHARING};
use crate::io::windows::control;

/// Windows removes it when its last handle closes. Its name says what it is, as a power cut leaves it there.
pub(crate) fn create_vanishing(folder: &Path) -> io::Result<File> {
    let mut names = tempfile::Builder::new();
    names.prefix("ssdlab-test-file-").suffix(".tmp").disable_cleanup(true);
    Ok(names.make_in(folder, |path| create(path, FILE_FLAG_DELETE_ON_CLOSE))?.into_file())
}

pub(crate) fn create_kept(path: &Path) -> io::Result<File> {
    create(path, 0)
}

fn create(path: &Path, flags: u32) -> io::Result<File> {
    File::options()
        .write(true)
        .create_new(true)
        .access_mode(HOLD_ACCESS)
        .share_mode(HOLD_SHARING)
        .attributes(FILE_ATTRIBUTE_NOT_CONTENT_INDEXED)
        .custom_flags(FILE_FLAG_NO_BUFFERING | flags)
        .open(path)
}

/// Gives a new file its blocks, and takes away the compression that it may have from its folder.
pub(crate) fn allocate(file: &File, size: Bytes) -> io::Result<()> {
    if file.metadata()?.file_attributes() & FILE_ATTRIBUTE_COMPRESSED != 0 {
        // If this fails, the audit warns.
        let _ = control(file, FSCTL_SET_COMPRESSION, &0u16.to_le_bytes(), &mut []);
    }
    file.set_len(size.0)
}

pub(crate) fn free_space(folder: &Path) -> io::Result<Option<Bytes>> {
    // A network share is known only with a backslash at its end.
    let (folder, mut free) = (wide(std::path::absolute(folder)?.join("")), 0);
    // SAFETY: the name ends in a NUL, and one number is stored.
    match unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &mut free, null_mut(), null_mut()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(Some(Bytes(free))),
    }
}

pub(crate) fn holds_device_nodes(folder: &Path) -> bool {
    names_device(folder)
}
