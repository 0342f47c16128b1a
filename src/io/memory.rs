//! Page-aligned memory that requests read into and write from.

#![allow(unsafe_code)]

use std::io;

use memmap2::{MmapOptions, MmapRaw};

const PAGE: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;

/// Starts as zeros, and takes no RAM until it is touched.
pub(super) struct Memory {
    map: Option<MmapRaw>,
    start: *mut u8,
    length: usize,
}

// SAFETY: the mapping is owned, and the pointer into it is tied to no thread.
unsafe impl Send for Memory {}

impl Memory {
    pub fn new(length: usize) -> io::Result<Self> {
        // Whole, aligned huge pages make each buffer one segment for the drive and one entry for the TLB.
        let map =
            MmapRaw::from(MmapOptions::new().len(length.next_multiple_of(HUGE_PAGE) + HUGE_PAGE).map_anon()?);
        let start = map.as_mut_ptr().wrapping_add(map.as_ptr().align_offset(HUGE_PAGE));
        Ok(Self { map: Some(map), start, length })
    }

    #[cfg(target_os = "linux")]
    pub fn len(&self) -> usize {
        self.length
    }

    /// The address of a range, for the kernel.
    #[inline]
    pub fn pointer(&self, start: usize, length: usize) -> *mut u8 {
        assert!(
            start <= self.length && length <= self.length - start,
            "a buffer lies outside its queue's memory"
        );
        self.start.wrapping_add(start)
    }

    #[inline]
    pub fn slice(&mut self, start: usize, length: usize) -> &mut [u8] {
        // SAFETY: `pointer` checks the bounds, and `Queue::buffer` forbids a range that is in flight.
        unsafe { std::slice::from_raw_parts_mut(self.pointer(start, length), length) }
    }

    /// Takes the page faults now, so that no request pays for one. Call it before storing anything.
    pub fn make_resident(&mut self) {
        #[cfg(target_os = "linux")]
        if let Some(map) = &self.map {
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        for page in self.slice(0, self.length).chunks_mut(PAGE) {
            page[0] = std::hint::black_box(0);
        }
    }

    /// Keeps the mapping for ever, because a request that never completed may still write to it.
    pub fn leak(&mut self) {
        std::mem::forget(self.map.take());
    }
}
