//! Reads the files that are already in a folder.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::Sender;
use std::time::Instant;

use ssdlab_device::Device;
use ssdlab_model::error::Result;
use ssdlab_model::hardware::Traffic;
use ssdlab_model::result::{AtDrive, Damage, DamagedFile, FileScan, ScanFacts, SkipCause, TimedFile};
use ssdlab_model::units::Bytes;

use super::folder::is_in_use;
use super::tree::{Met, walk};
use crate::copy::transfer::Progress;
use crate::engine::is_media_error;

/// Only requests of this whole length are timed, so that files of any size can be compared.
const REQUEST: usize = 1 << 20;
/// What direct I/O must be aligned to, and what a failed request is narrowed down to.
const BLOCK: usize = 4096;
/// Each failure can take a drive seconds, so a file's later ones are not narrowed down.
const MOST_NARROWED: u64 = 4 * REQUEST as u64;
const MOST_READ_AGAIN: u64 = 16 * REQUEST as u64;
const MOST_TIMED: usize = 4000;
const MOST_SLOWEST: usize = 10;

/// All that was found, also by a scan that was stopped.
pub(super) struct Scanned {
    pub facts: ScanFacts,
    /// With second tries, and in whole blocks, as the drive sees it.
    pub sent: Traffic,
    pub ending: Result<()>,
}

pub(super) fn scan(
    folder: &Path,
    device: &dyn Device,
    progress: &Progress,
    journal: Sender<Damage>,
) -> Scanned {
    let mut memory = vec![0; REQUEST + BLOCK];
    let aligned = memory.as_ptr().align_offset(BLOCK);
    let mut scan = Scan {
        buffer: &mut memory[aligned..][..REQUEST],
        device,
        progress,
        journal,
        facts: ScanFacts { files: Some(FileScan::default()), ..ScanFacts::default() },
        sent: Traffic::default(),
        timed_count: 0,
        stride: 1,
    };
    let _ = walk(folder, |path, met| {
        let name = if path.as_os_str().is_empty() { ".".to_owned() } else { path.display().to_string() };
        match met {
            Met::File { folder, name: own, length } => match folder.open_direct(own) {
                Ok(file) => scan.file(&file, name, length),
                Err(error) => {
                    scan.failed(DamagedFile { name, bytes: Bytes(length), ..DamagedFile::default() }, &error)
                }
            },
            Met::Hindered { is_folder, why } => scan.files().leave_out(name, is_folder, why),
            Met::Failed { is_folder, error } => {
                scan.failed(DamagedFile { name, is_folder, ..DamagedFile::default() }, &error)
            }
        }
        if progress.stop.is_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    Scanned { facts: scan.facts, sent: scan.sent, ending: progress.stop.check() }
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

struct Scan<'a> {
    buffer: &'a mut [u8],
    device: &'a dyn Device,
    progress: &'a Progress,
    journal: Sender<Damage>,
    facts: ScanFacts,
    sent: Traffic,
    /// The sample is of every `stride`th file that was timed, and is thinned by half whenever it is full.
    timed_count: u64,
    stride: u64,
}

/// One reading of one file.
#[derive(Default)]
struct Pass {
    timed: TimedFile,
    damage: DamagedFile,
    /// What ended it, if that was no damage.
    error: Option<io::Error>,
    /// It adds to the progress, and tells the journal of damage.
    is_first: bool,
}

impl Scan<'_> {
    fn files(&mut self) -> &mut FileScan {
        self.facts.files.get_or_insert_default()
    }

    fn tell(&mut self, file: &DamagedFile) {
        if self.files().has_room_for_damage() {
            // Nobody listens once the run has given this thread up.
            let _ = self.journal.send(Damage::File(file.clone()));
        }
    }

    fn damaged(&mut self, file: DamagedFile) {
        self.tell(&file);
        self.facts.add(Damage::File(file));
    }

    /// Of a file or a folder that is lost whole if the error is the drive's.
    fn failed(&mut self, whole: DamagedFile, error: &io::Error) {
        let why = match error.kind() {
            _ if is_media_error(error) => return self.damaged(whole),
            _ if is_in_use(error) => SkipCause::InUse,
            io::ErrorKind::PermissionDenied => SkipCause::NoPermission,
            io::ErrorKind::NotFound => SkipCause::Gone,
            _ => SkipCause::Error(error.to_string()),
        };
        self.files().leave_out(whole.name, whole.is_folder, why);
    }

    fn file(&mut self, file: &File, name: String, length: u64) {
        let damage = DamagedFile { name, ..DamagedFile::default() };
        let Pass { timed, damage, error, .. } =
            self.read(file, length, Pass { damage, is_first: true, ..Pass::default() });
        let is_whole = error.is_none() && !self.progress.stop.is_requested();
        self.files().read += u64::from(is_whole);
        if damage.bytes.0 > 0 {
            self.damaged(damage);
        } else if let Some(error) = error {
            self.failed(damage, &error);
        } else if is_whole
            && timed.read.bytes > 0
            && let Ok(metadata) = file.metadata()
            && !has_holes(&metadata)
        {
            let timed = self.better_try(file, length, timed);
            self.keep(TimedFile { age_days: age_days(&metadata), ..timed }, damage.name);
        }
    }

    /// One delay of the host's would put a short file among the slowest, so it gets a second try.
    fn better_try(&mut self, file: &File, length: u64, first: TimedFile) -> TimedFile {
        let last = self.files().slowest.get(MOST_SLOWEST - 1);
        if length > MOST_READ_AGAIN || last.is_some_and(|last| first.read.mb_per_s() >= last.read.mb_per_s())
        {
            return first;
        }
        // On a filesystem without direct I/O, the first try has filled the cache.
        #[cfg(unix)]
        let _ = ssdlab_device::io::evict(file);
        let again = self.read(file, length, Pass::default()).timed;
        let is_better = again.read.bytes == first.read.bytes && again.read.time < first.read.time;
        if is_better { again } else { first }
    }

    fn keep(&mut self, file: TimedFile, name: String) {
        let files = self.facts.files.get_or_insert_default();
        if self.timed_count.is_multiple_of(self.stride) {
            files.timed.push(file.clone());
        }
        self.timed_count += 1;
        if files.timed.len() == MOST_TIMED {
            (files.timed, self.stride) = (files.timed.iter().step_by(2).cloned().collect(), 2 * self.stride);
        }
        let place = files.slowest.partition_point(|other| other.read.mb_per_s() < file.read.mb_per_s());
        files.slowest.insert(place, TimedFile { name, ..file });
        files.slowest.truncate(MOST_SLOWEST);
    }

    fn read(&mut self, file: &File, length: u64, mut pass: Pass) -> Pass {
        let before = (length >= REQUEST as u64).then(|| self.device.counters()).flatten();
        for offset in (0..length).step_by(REQUEST) {
            let (start, end) = (Instant::now(), length.min(offset + REQUEST as u64));
            match self.read_at(file, offset, REQUEST, &pass) {
                Ok(REQUEST) => pass.timed.read.add(REQUEST as u64, start.elapsed().into()),
                Ok(_) => {}
                Err(error) if !is_media_error(&error) => return Pass { error: Some(error), ..pass },
                Err(_) if pass.damage.bytes.0 >= MOST_NARROWED => self.lose(offset, end, &mut pass),
                Err(_) => {
                    let stop = &self.progress.stop;
                    for block in (offset..end).step_by(BLOCK).take_while(|_| !stop.is_requested()) {
                        if self.read_at(file, block, BLOCK, &pass).is_err() {
                            self.lose(block, end.min(block + BLOCK as u64), &mut pass);
                        }
                    }
                }
            }
            if self.progress.stop.is_requested() {
                break;
            }
        }
        pass.timed.at_drive = before.and_then(|before| {
            let after = self.device.counters()?;
            Some(AtDrive {
                asked: length,
                read: after.read - before.read,
                written: (after.write - before.write).bytes,
            })
        });
        pass
    }

    fn lose(&mut self, start: u64, end: u64, pass: &mut Pass) {
        let is_first_loss = pass.damage.bytes.0 == 0;
        pass.damage.bytes.0 += end - start;
        if is_first_loss {
            pass.damage.first_offset = start;
            if pass.is_first {
                self.tell(&pass.damage);
            }
        }
    }

    /// Fills as much as the file has. A read that meets a bad block may first return what lies before it.
    fn read_at(&mut self, mut file: &File, offset: u64, length: usize, pass: &Pass) -> io::Result<usize> {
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
        self.sent += Traffic { ios: 1, bytes: filled.next_multiple_of(BLOCK) as u64 };
        if pass.is_first {
            // Its error is the request to stop, which the callers look for themselves.
            let _ = self.progress.add(filled);
        }
        Ok(filled)
    }
}
