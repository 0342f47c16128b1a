//! Reads the files that are already in a folder.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Instant;

use ssdlab_model::error::Result;
use ssdlab_model::result::{DamagedFile, FileScan, ScanFacts, Timed, TimedFile};
use ssdlab_model::units::Bytes;
use walkdir::WalkDir;

use crate::copy::system::open_direct;
use crate::copy::transfer::Progress;
use crate::engine::is_drives_fault;

/// Only requests of this whole length are timed, so that files of any size can be compared.
const REQUEST: usize = 1 << 20;
/// What direct I/O must be aligned to, and what a failed request is narrowed down to.
const BLOCK: usize = 4096;
/// Each failure can take a drive seconds, so a file's later ones are not narrowed down.
const MOST_NARROWED: u64 = 4 * REQUEST as u64;
const MOST_READ_AGAIN: u64 = 16 * REQUEST as u64;
const MOST_DAMAGED_NAMES: usize = 1000;
const MOST_TIMED: usize = 4000;
const MOST_SLOWEST: usize = 10;

/// Plain files on the folder's own filesystem. Links are not followed. An error is something that cannot be listed.
fn files_in(folder: &Path) -> impl Iterator<Item = Result<(PathBuf, Metadata), walkdir::Error>> {
    let entries = WalkDir::new(folder).same_file_system(true).sort_by_file_name().into_iter();
    let files = entries.filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()));
    files.map(|entry| entry.and_then(|entry| Ok((entry.path().to_owned(), entry.metadata()?))))
}

pub fn bytes_in(folder: &Path) -> Bytes {
    Bytes(files_in(folder).flatten().map(|(_, metadata)| metadata.len()).fold(0, u64::saturating_add))
}

/// Among the first few thousand, so that it is found at once, and only if it is large enough to time a drive by.
pub fn largest_file(folder: &Path) -> Option<PathBuf> {
    let files = files_in(folder).take(5000).flatten();
    let usable =
        files.filter(|(path, metadata)| metadata.len() >= Bytes::mib(16).0 && File::open(path).is_ok());
    usable.max_by_key(|(_, metadata)| metadata.len()).map(|(path, _)| path)
}

pub(super) fn scan(folder: &Path, progress: &Progress) -> Result<ScanFacts> {
    let mut memory = vec![0; REQUEST + BLOCK];
    let aligned = memory.as_ptr().align_offset(BLOCK);
    let mut reader = Reader { buffer: &mut memory[aligned..][..REQUEST], progress };
    let (mut files, mut unreadable_bytes) = (FileScan::default(), Bytes(0));
    // The sample is of every so many files, and is thinned by half whenever it is full.
    let (mut stride, mut timed_count) = (1u64, 0u64);
    for listed in files_in(folder) {
        progress.stop.check()?;
        let (path, outcome) = match &listed {
            Ok((path, metadata)) => (path.as_path(), reader.read(path, metadata.len())?),
            Err(error) => (error.path().unwrap_or(folder), FileOutcome::of_unopened(error.io_error(), 0)),
        };
        let Some(FileOutcome { read, first_bad, bad_bytes }) = outcome else {
            files.closed += 1;
            continue;
        };
        files.read += 1;
        let name = path.strip_prefix(folder).unwrap_or(path).display().to_string();
        if let Some(first_offset) = first_bad {
            (files.damaged, unreadable_bytes.0) = (files.damaged + 1, unreadable_bytes.0 + bad_bytes);
            if files.damaged_files.len() < MOST_DAMAGED_NAMES {
                files.damaged_files.push(DamagedFile { name, first_offset, bytes: Bytes(bad_bytes) });
            }
        } else if let Ok((_, metadata)) = &listed
            && read.bytes > 0
            && !has_holes(metadata)
        {
            // One delay of the host's would put a short file among the slowest, so it gets a second try.
            let is_among_slowest =
                files.slowest.get(MOST_SLOWEST - 1).is_none_or(|last| read.mb_per_s() < last.read.mb_per_s());
            let again = if is_among_slowest && metadata.len() <= MOST_READ_AGAIN {
                reader.again(path, metadata.len())?
            } else {
                read
            };
            let read = if again.mb_per_s() > read.mb_per_s() { again } else { read };
            let file = TimedFile { name: String::new(), age_days: age_days(metadata), read };
            if timed_count.is_multiple_of(stride) {
                files.timed.push(file.clone());
            }
            timed_count += 1;
            if files.timed.len() == MOST_TIMED {
                (files.timed, stride) = (files.timed.into_iter().step_by(2).collect(), 2 * stride);
            }
            let place = files.slowest.partition_point(|other| other.read.mb_per_s() < read.mb_per_s());
            files.slowest.insert(place, TimedFile { name, ..file });
            files.slowest.truncate(MOST_SLOWEST);
        }
    }
    Ok(ScanFacts { files: Some(files), unreadable_bytes, ..ScanFacts::default() })
}

/// A copy keeps the time of the original's last change, but its data is only as old as the copy.
fn age_days(metadata: &Metadata) -> f64 {
    let written = metadata.modified().ok().max(metadata.created().ok());
    written.and_then(|time| time.elapsed().ok()).map_or(0.0, |age| age.as_secs_f64() / 86_400.0)
}

/// A hole is read without the drive.
fn has_holes(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::blocks(metadata).saturating_mul(512) < metadata.len() / 2;
    #[cfg(windows)]
    {
        use windows_sys::Win32::Storage::FileSystem::FILE_ATTRIBUTE_SPARSE_FILE;
        std::os::windows::fs::MetadataExt::file_attributes(metadata) & FILE_ATTRIBUTE_SPARSE_FILE != 0
    }
}

fn is_damage(error: &io::Error) -> bool {
    error.raw_os_error().is_some_and(|code| is_drives_fault(Err(code)))
}

#[derive(Default)]
struct FileOutcome {
    read: Timed,
    first_bad: Option<u64>,
    bad_bytes: u64,
}

impl FileOutcome {
    /// `None` unless it was the drive that kept the file from being opened.
    fn of_unopened(error: Option<&io::Error>, length: u64) -> Option<Self> {
        error.is_some_and(is_damage).then(|| Self {
            first_bad: Some(0),
            bad_bytes: length,
            ..Self::default()
        })
    }

    fn lost(&mut self, offset: u64, bytes: u64) {
        self.first_bad.get_or_insert(offset);
        self.bad_bytes += bytes;
    }
}

struct Reader<'a> {
    buffer: &'a mut [u8],
    progress: &'a Progress,
}

impl Reader<'_> {
    /// This is not counted as progress.
    fn again(&mut self, path: &Path, length: u64) -> Result<Timed> {
        let mut reader = Reader { buffer: self.buffer, progress: &Progress::default() };
        Ok(reader.read(path, length)?.unwrap_or_default().read)
    }

    /// `None` if it may not be read.
    fn read(&mut self, path: &Path, length: u64) -> Result<Option<FileOutcome>> {
        let file = match open_direct(path) {
            Ok(file) => file,
            Err(error) => return Ok(FileOutcome::of_unopened(Some(&error), length)),
        };
        let mut outcome = FileOutcome::default();
        for offset in (0..length).step_by(REQUEST) {
            let (start, end) = (Instant::now(), length.min(offset + REQUEST as u64));
            match self.read_at(&file, offset, REQUEST) {
                Ok(bytes) => {
                    if bytes == REQUEST {
                        outcome.read.add(bytes as u64, start.elapsed().into());
                    }
                    self.progress.add(bytes)?;
                }
                Err(error) if !is_damage(&error) => {
                    return Ok(outcome.first_bad.is_some().then_some(outcome));
                }
                Err(_) if outcome.bad_bytes >= MOST_NARROWED => outcome.lost(offset, end - offset),
                Err(_) => {
                    for block in (offset..end).step_by(BLOCK) {
                        match self.read_at(&file, block, BLOCK) {
                            Ok(bytes) => self.progress.add(bytes)?,
                            Err(_) => outcome.lost(block, (end - block).min(BLOCK as u64)),
                        }
                        self.progress.stop.check()?;
                    }
                }
            }
            self.progress.stop.check()?;
        }
        Ok(Some(outcome))
    }

    /// Fills as much as the file has. A read that meets a bad block may first return what lies before it.
    fn read_at(&mut self, mut file: &File, offset: u64, length: usize) -> io::Result<usize> {
        file.seek(SeekFrom::Start(offset))?;
        let mut filled = 0;
        while filled < length {
            let bytes = file.read(&mut self.buffer[filled..length])?;
            filled += bytes;
            // Only the end of the file leaves a read unaligned.
            if bytes == 0 || !bytes.is_multiple_of(BLOCK) {
                break;
            }
        }
        Ok(filled)
    }
}
