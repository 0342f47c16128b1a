//! The machine that runs a review.

#![allow(unsafe_code)]

use std::ffi::CStr;

use ssdlab_model::hardware::System;
use ssdlab_model::units::Bytes;

use crate::decode::{little_endian, trimmed};
use crate::unix::bare_system;

pub fn system() -> System {
    let text = |name| trimmed(&sysctl(name)?);
    System {
        cpu: text(c"machdep.cpu.brand_string"),
        memory: available_memory(),
        board: text(c"hw.model"),
        os: text(c"kern.osproductversion").map(|version| format!("macOS {version}")),
        ..bare_system()
    }
}

/// All of it, as macOS compresses and swaps other programs to make room.
pub fn available_memory() -> Option<Bytes> {
    sysctl(c"hw.memsize").map(|bytes| Bytes(little_endian(&bytes)))
}

fn sysctl(name: &CStr) -> Option<Vec<u8>> {
    let mut value = vec![0u8; 256];
    let mut length = value.len();
    // SAFETY: the name ends in a NUL, at most `length` bytes are stored, and nothing is set.
    let result = unsafe {
        libc::sysctlbyname(name.as_ptr(), value.as_mut_ptr().cast(), &mut length, std::ptr::null_mut(), 0)
    };
    value.truncate(length);
    (result == 0).then_some(value)
}
