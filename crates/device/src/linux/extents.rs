//! The parts of a file that were never written, which read as zeros without touching the drive.

use std::fs::File;
use std::ops::Range;

use ssdlab_model::units::Bytes;

use super::ioctl;
use crate::unix::written_by_seeking;

pub(super) fn unwritten(file: &File, range: Range<u64>) -> Option<Bytes> {
    let range = range.start..range.end.min(file.metadata().ok()?.len());
    if range.is_empty() {
        return Some(Bytes(0));
    }
    // Over preallocated blocks, seeking takes any cached page for data, and the extent map misses
    // dirty ones. Only when they disagree is it worth writing those out.
    let written = match (written_by_seeking(file, &range), written_by_map(file, &range, false)) {
        (Some(sought), Some(mapped)) if sought != mapped => written_by_map(file, &range, true),
        (sought, mapped) => mapped.or(sought),
    };
    Some(Bytes((range.end - range.start).saturating_sub(written?)))
}

fn written_by_map(file: &File, range: &Range<u64>, sync: bool) -> Option<u64> {
    let (mut at, mut written) = (range.start, 0);
    while at < range.end {
        let from = at;
        for extent in ioctl::extents(file, at..range.end, sync).ok()? {
            let end = extent.start.saturating_add(extent.length).min(range.end);
            if !extent.is_unwritten() {
                written += end.saturating_sub(extent.start.max(at));
            }
            at = at.max(end);
        }
        if at == from {
            break;
        }
    }
    Some(written)
}
