//! Single requests and control codes.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use ssdlab_model::request::Op;
use windows_sys::Win32::Foundation::{
    ERROR_CALL_NOT_IMPLEMENTED, ERROR_DEVICE_FEATURE_NOT_SUPPORTED, ERROR_FILE_LEVEL_TRIM_NOT_SUPPORTED,
    ERROR_HANDLE_EOF, ERROR_INVALID_FUNCTION, ERROR_IO_PENDING, ERROR_NOT_SUPPORTED,
};
use windows_sys::Win32::Storage::FileSystem::{ReadFile, WriteFile};
use windows_sys::Win32::System::IO::{DeviceIoControl, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Ioctl::FSCTL_FILE_LEVEL_TRIM;
use windows_sys::Win32::System::Threading::CreateEventW;
use windows_sys::core::BOOL;
use zerocopy::IntoBytes;

use super::{owned, succeeded};
use crate::io::{Member, Request};

thread_local! {
    /// What this thread waits on. Waiting on the file would wake it for other threads' requests too.
    // SAFETY: no pointer is followed, and the handle is new.
    static EVENT: Option<OwnedHandle> = unsafe { owned(CreateEventW(null(), 1, 0, null())) }.ok();
}

/// Carries out one request, and returns the bytes that it covered.
///
/// # Safety
/// For a read or a write, `buffer` must be valid for the request's length and used by nothing else.
pub(in crate::io) unsafe fn perform(member: &Member, request: &Request, buffer: *mut u8) -> io::Result<u64> {
    let file = &*member.file;
    match request.op {
        Op::Trim => trim(file, request.offset, request.length).map(|()| request.length),
        Op::Flush => file.sync_data().map(|()| 0),
        Op::Read | Op::Write => transferred(wait_for(file, |state| {
            // SAFETY: the caller vouches for the buffer, and `wait_for` outlasts the request.
            unsafe { start(file, request, buffer, state) }
        })),
    }
}

/// Starts a read or a write. After an error it is not in flight, and no completion will come.
///
/// # Safety
/// `buffer` must be valid for the request's length, and it and `state` used by nothing else until it completes.
pub(in crate::io) unsafe fn start(
    file: &File,
    request: &Request,
    buffer: *mut u8,
    state: *mut OVERLAPPED,
) -> io::Result<()> {
    // A longer request completes short, which the engine reports.
    let (file, length) = (file.as_raw_handle(), u32::try_from(request.length).unwrap_or(1 << 31));
    // SAFETY: the caller vouches for both pointers.
    started(unsafe {
        (*state).Anonymous.Anonymous.Offset = request.offset as u32;
        (*state).Anonymous.Anonymous.OffsetHigh = (request.offset >> 32) as u32;
        match request.op {
            Op::Read => ReadFile(file, buffer, length, null_mut(), state),
            _ => WriteFile(file, buffer, length, null_mut(), state),
        }
    })
}

/// A read at the end of a file is an error here, and a short read elsewhere.
pub(in crate::io) fn transferred(result: io::Result<u32>) -> io::Result<u64> {
    match result {
        Err(cause) if is_one_of(&cause, &[ERROR_HANDLE_EOF]) => Ok(0),
        other => other.map(u64::from),
    }
}

/// Sends a control code whose buffers hold no pointers, and returns the length of the answer.
pub fn control(file: &File, code: u32, question: &[u8], answer: &mut [u8]) -> io::Result<usize> {
    let (input, input_size) = (if question.is_empty() { null() } else { question.as_ptr() }, question.len());
    let (output, output_size) =
        (if answer.is_empty() { null_mut() } else { answer.as_mut_ptr() }, answer.len());
    let length = wait_for(file, |state| {
        // SAFETY: each buffer is given with its length, and `wait_for` outlasts the request.
        started(unsafe {
            let (input, output) = (input.cast(), output.cast());
            let handle = file.as_raw_handle();
            DeviceIoControl(handle, code, input, input_size as u32, output, output_size as u32, &mut 0, state)
        })
    })?;
    Ok((length as usize).min(output_size))
}

/// Trims the drive's blocks below part of a file, which keeps them. Making a hole would need a sparse file.
pub fn trim(file: &File, offset: u64, length: u64) -> io::Result<()> {
    const CANNOT: [u32; 4] = [
        ERROR_INVALID_FUNCTION,
        ERROR_NOT_SUPPORTED,
        ERROR_DEVICE_FEATURE_NOT_SUPPORTED,
        ERROR_FILE_LEVEL_TRIM_NOT_SUPPORTED,
    ];
    // FILE_LEVEL_TRIM: a key of 0 and a count of 1, then that range.
    match control(file, FSCTL_FILE_LEVEL_TRIM, [1 << 32, offset, length].as_bytes(), &mut []) {
        // The one code that the standard library knows as `Unsupported`.
        Err(cause) if is_one_of(&cause, &CANNOT) => {
            Err(io::Error::from_raw_os_error(ERROR_CALL_NOT_IMPLEMENTED as i32))
        }
        other => other.map(drop),
    }
}

fn is_one_of(cause: &io::Error, codes: &[u32]) -> bool {
    cause.raw_os_error().is_some_and(|code| codes.contains(&(code as u32)))
}

fn started(result: BOOL) -> io::Result<()> {
    match succeeded(result) {
        Err(cause) if is_one_of(&cause, &[ERROR_IO_PENDING]) => Ok(()),
        other => other,
    }
}

/// Starts one request on a handle that has no completion port, and returns its bytes once it has ended.
fn wait_for(file: &File, start: impl FnOnce(*mut OVERLAPPED) -> io::Result<()>) -> io::Result<u32> {
    let event = EVENT.with(|event| event.as_ref().map(AsRawHandle::as_raw_handle));
    let mut state = OVERLAPPED { hEvent: event.ok_or(io::ErrorKind::OutOfMemory)?, ..OVERLAPPED::default() };
    start(&raw mut state)?;
    let mut bytes = 0;
    // SAFETY: `state` is that of a request on this file, and the call returns only when that has ended.
    succeeded(unsafe { GetOverlappedResult(file.as_raw_handle(), &raw const state, &mut bytes, 1) })?;
    Ok(bytes)
}
