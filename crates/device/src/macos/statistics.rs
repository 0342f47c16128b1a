//! What a drive's driver has read, from the I/O Registry, where `iostat` finds it too.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null;

use ssdlab_model::units::Bytes;

type Port = u32;
type Object = *const c_void;

const DEFAULT_PORT: Port = 0;
/// `kCFStringEncodingUTF8` and `kCFNumberSInt64Type`.
const UTF_8: u32 = 0x0800_0100;
const SIGNED_64: isize = 4;

#[link(name = "IOKit", kind = "framework")]
unsafe extern "C" {
    fn IOBSDNameMatching(port: Port, options: u32, name: *const c_char) -> Object;
    fn IOServiceGetMatchingService(port: Port, matching: Object) -> Port;
    fn IORegistryEntryGetParentEntry(entry: Port, plane: *const c_char, parent: *mut Port) -> c_int;
    fn IORegistryEntryCreateCFProperty(entry: Port, key: Object, allocator: Object, options: u32) -> Object;
    fn IOObjectRelease(object: Port) -> c_int;
}

#[link(name = "CoreFoundation", kind = "framework")]
unsafe extern "C" {
    fn CFStringCreateWithCString(allocator: Object, text: *const c_char, encoding: u32) -> Object;
    fn CFGetTypeID(object: Object) -> usize;
    fn CFDictionaryGetTypeID() -> usize;
    fn CFNumberGetTypeID() -> usize;
    fn CFDictionaryGetValue(dictionary: Object, key: Object) -> Object;
    fn CFNumberGetValue(number: Object, kind: isize, value: *mut c_void) -> u8;
    fn CFRelease(object: Object);
}

/// An entry of the registry that is ours to release.
struct Entry(Port);

impl Entry {
    fn new(port: Port) -> Option<Self> {
        if port == 0 { None } else { Some(Self(port)) }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        // SAFETY: it is a reference that we own, and it is not used again.
        unsafe { IOObjectRelease(self.0) };
    }
}

/// A Core Foundation object that is ours to release.
struct Owned(Object);

impl Owned {
    fn new(object: Object) -> Option<Self> {
        if object.is_null() { None } else { Some(Self(object)) }
    }

    fn text(text: &CStr) -> Option<Self> {
        // SAFETY: the text ends in a NUL, and is copied.
        Self::new(unsafe { CFStringCreateWithCString(null(), text.as_ptr(), UTF_8) })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: it is not null, we own it, and it is not used again.
        unsafe { CFRelease(self.0) };
    }
}

/// Of a whole drive such as `disk0`, since it was connected. The keys are those of IOBlockStorageDriver.h.
pub(super) fn bytes_read(drive: &str) -> Option<Bytes> {
    let name = CString::new(drive).ok()?;
    // SAFETY: the name ends in a NUL. The search takes over the dictionary, and finds nothing for a null one.
    let media = Entry::new(unsafe {
        IOServiceGetMatchingService(DEFAULT_PORT, IOBSDNameMatching(DEFAULT_PORT, 0, name.as_ptr()))
    })?;
    let mut parent = 0;
    // SAFETY: the entry is alive, the plane's name ends in a NUL, and one port is stored.
    let status = unsafe { IORegistryEntryGetParentEntry(media.0, c"IOService".as_ptr(), &raw mut parent) };
    let driver = Entry::new(if status == 0 { parent } else { 0 })?;
    let (table_key, count_key) = (Owned::text(c"Statistics")?, Owned::text(c"Bytes (Read)")?);
    // SAFETY: the entry and the key are alive.
    let table = Owned::new(unsafe { IORegistryEntryCreateCFProperty(driver.0, table_key.0, null(), 0) })?;
    let mut count = 0i64;
    // SAFETY: each object's type is checked before it is used as one, the number lives as long as the table, and
    // 64 bits are stored.
    let is_read = unsafe {
        CFGetTypeID(table.0) == CFDictionaryGetTypeID() && {
            let number = CFDictionaryGetValue(table.0, count_key.0);
            !number.is_null()
                && CFGetTypeID(number) == CFNumberGetTypeID()
                && CFNumberGetValue(number, SIGNED_64, (&raw mut count).cast()) != 0
        }
    };
    u64::try_from(count).ok().filter(|_| is_read).map(Bytes)
}
