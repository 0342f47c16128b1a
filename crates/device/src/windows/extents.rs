//! The parts of a file that were never written: those past its valid data length, and a sparse file's holes.

use std::fs::File;
use std::ops::Range;

use windows_sys::Win32::System::Ioctl::{
    FILE_REGION_USAGE_VALID_CACHED_DATA, FILE_REGION_USAGE_VALID_NONCACHED_DATA,
    FSCTL_QUERY_ALLOCATED_RANGES, FSCTL_QUERY_FILE_REGIONS,
};
use zerocopy::IntoBytes;

use crate::io::windows::control;

/// A file in more pieces than fit in this many words is not judged.
const ANSWER_WORDS: usize = 1 << 17;

/// How far the file has been written. Beyond that, reads are answered with zeros and no I/O.
pub(super) fn valid_length(file: &File, length: u64) -> Option<u64> {
    // NTFS answers the first question, and ReFS the second.
    let usages = [FILE_REGION_USAGE_VALID_CACHED_DATA, FILE_REGION_USAGE_VALID_NONCACHED_DATA];
    let answer =
        usages.iter().find_map(|usage| ask(file, FSCTL_QUERY_FILE_REGIONS, &[0, length, (*usage).into()]))?;
    // FILE_REGION_OUTPUT: two words, then each region's offset, length and usage, which is 0 if it is not valid.
    let valid = answer.get(2..)?.as_chunks().0.iter().filter(|[_, _, usage]| *usage as u32 != 0);
    Some(valid.map(|[offset, length, _]| offset.saturating_add(*length)).max().unwrap_or(0))
}

/// The bytes of a sparse file's `range` that lie in no hole.
pub(super) fn allocated(file: &File, range: &Range<u64>) -> Option<u64> {
    let answer = ask(file, FSCTL_QUERY_ALLOCATED_RANGES, &[range.start, range.end - range.start])?;
    let inside = |[offset, length]: &[u64; 2]| {
        offset.saturating_add(*length).min(range.end).saturating_sub(range.start.max(*offset))
    };
    Some(answer.as_chunks().0.iter().map(inside).sum())
}

fn ask(file: &File, code: u32, question: &[u64]) -> Option<Vec<u64>> {
    let mut answer = vec![0u64; ANSWER_WORDS];
    let length = control(file, code, question.as_bytes(), answer.as_mut_bytes()).ok()?;
    answer.truncate(length / size_of::<u64>());
    Some(answer)
}
