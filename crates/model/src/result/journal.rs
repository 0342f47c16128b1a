//! The stored format: one JSON record a line, appended and never rewritten.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{
    Acknowledged, Checkpoint, Cut, CutCheck, CutEnd, Damage, Event, Header, Measurement, Outlook, PowerLog,
    Reading, Review, Sample, Status,
};
use crate::error::{Error, ErrorCode, Result, message};
use crate::hardware::Health;
use crate::units::Nanos;

pub const JOURNAL_FILE: &str = "journal.jsonl";
/// Rises with any change but a new field that older readers can do without.
pub(super) const VERSION: u32 = 2;
/// [`Journal::is_being_written`] holds the lock for an instant, so a writer tries for this long.
const PATIENCE_FOR_LOCK: Duration = Duration::from_millis(200);

/// The first line, and the line before records of a later version than those above it.
#[derive(Serialize, Deserialize)]
pub(super) struct Preamble {
    pub ssdlab_journal: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Header(Box<Header>),
    /// Begins an attempt at a test, which replaces any earlier one.
    TestBegan {
        test: usize,
        repeat: u32,
        health: Vec<Option<Health>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        outlook: Option<Outlook>,
    },
    Event(Event),
    /// The samples, checkpoints and readings that follow belong to it.
    MeasurementBegan(Box<Measurement>),
    Sample(Sample),
    Checkpoints(Vec<Checkpoint>),
    Reading(Reading),
    /// Replaces the forecast in the outlook that the running test began with.
    Outlook(Outlook),
    /// The running test now expects to need this much longer, by the drive's own speed.
    Expected {
        left: Nanos,
    },
    /// Of the scan that is running.
    Damage(Damage),
    /// A round of a power-cut test has written its data at rest.
    CutBegan(Box<Cut>),
    /// These three are of the round that began last.
    Acknowledged(Acknowledged),
    CutEnded(CutEnd),
    CutChecked(CutCheck),
    /// Without the series, if they were recorded as they came.
    MeasurementEnded(Box<Measurement>),
    /// Another try of the same step stands for this one of the test's measurements, which becomes preparation.
    SetAside {
        measurement: usize,
    },
    TestEnded {
        status: Status,
        health: Vec<Option<Health>>,
    },
    Resumed {
        /// In seconds since 1970. A copy of a result keeps only that it was resumed.
        at: Option<f64>,
    },
    PowerLog(PowerLog),
    /// A new name for the drive, or more notes.
    Edited {
        label: Option<String>,
        notes: Vec<String>,
    },
    /// More tests on the same drive, under the header that they would have had as a review of their own.
    Added(Box<Header>),
}

/// An open journal, locked against other runs.
pub struct Journal {
    file: File,
    path: PathBuf,
    last_sync: Instant,
    /// Whether the records at its end are known to be of this version.
    is_current: bool,
}

impl Journal {
    /// Starts a result in `folder`, which must be new or empty.
    pub fn create(folder: &Path, header: &Header) -> Result<Self> {
        check_unused(folder)?;
        let path = folder.join(JOURNAL_FILE);
        let file = fs::create_dir_all(folder).and_then(|()| appending().create_new(true).open(&path));
        let mut journal = Self::locked(file, path)?;
        journal.append(&Record::Header(Box::new(header.clone())))?;
        journal.sync()?;
        // Makes the file's name durable too. Not every system can open a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(journal)
    }

    /// Opens an existing journal to add to it.
    pub fn reopen(folder: &Path) -> Result<Self> {
        let path = folder.join(JOURNAL_FILE);
        // Records after no header would belong to nothing, and after half a first line would spoil the file.
        let (version, header) = super::read::version_and_header(&path)?;
        if header == Header::default() {
            return Err(Error::input(format!(
                "{} holds no review: it ended before it had recorded anything",
                path.display()
            ))
            .fix("start a new review, or restore the file from a copy"));
        }
        let open = || Self::locked(appending().read(true).open(&path), path.clone());
        let mut journal = open().or_else(|_| {
            std::thread::sleep(PATIENCE_FOR_LOCK);
            open()
        })?;
        journal.is_current = version == VERSION;
        journal.end_torn_line().map_err(|cause| journal.failure(&cause))?;
        Ok(journal)
    }

    /// Whether some process has the journal at `path` open to add to it.
    pub fn is_being_written(path: &Path) -> bool {
        let mut options = OpenOptions::new();
        keep_out_writers(options.read(true));
        match options.open(path) {
            Ok(file) => cfg!(unix) && matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)),
            Err(cause) => is_held_on_windows(&cause),
        }
    }

    /// Stores a review that is already whole, such as an imported or a redacted one.
    pub fn store(folder: &Path, review: &Review) -> Result<()> {
        let mut journal = Self::create(folder, &review.header)?;
        for run in &review.runs {
            let health = run.health_before.clone();
            let (test, repeat, outlook) = (run.test, run.repeat, run.outlook);
            journal.append(&Record::TestBegan { test, repeat, health, outlook })?;
            for event in &run.events {
                journal.append(&Record::Event(event.clone()))?;
            }
            for measurement in &run.measurements {
                journal.append(&Record::MeasurementEnded(Box::new(measurement.clone())))?;
            }
            journal.append(&Record::TestEnded {
                status: run.status.clone(),
                health: run.health_after.clone(),
            })?;
        }
        for cut in &review.cuts {
            journal.append(&Record::CutBegan(Box::new(cut.clone())))?;
        }
        for _ in 0..review.resumes {
            journal.append(&Record::Resumed { at: None })?;
        }
        for log in &review.power_logs {
            journal.append(&Record::PowerLog(log.clone()))?;
        }
        journal.sync()
    }

    /// The record survives the death of the process once this returns.
    pub fn append(&mut self, record: &Record) -> Result<()> {
        if !self.is_current {
            // An older ssdlab does not know this line, and so asks to be upgraded rather than misread what follows.
            self.write_line(&Preamble { ssdlab_journal: VERSION })?;
            self.is_current = true;
        }
        self.write_line(record)
    }

    /// What was appended survives a power cut once this returns.
    pub fn sync(&mut self) -> Result<()> {
        self.last_sync = Instant::now();
        self.file.sync_data().map_err(|cause| self.failure(&cause))
    }

    pub fn sync_if_older_than(&mut self, age: Duration) -> Result<()> {
        if self.last_sync.elapsed() >= age { self.sync() } else { Ok(()) }
    }

    fn locked(file: io::Result<File>, path: PathBuf) -> Result<Self> {
        let busy = || {
            let busy = Error::input(format!("another ssdlab is writing {}", path.display()));
            busy.coded(ErrorCode::InUse).about(&path).fix("wait for it to end")
        };
        let file = file.map_err(|cause| {
            if is_held_on_windows(&cause) {
                return busy();
            }
            let text = format!("cannot open {} for writing: {cause}", path.display());
            let error = if cause.kind() == StorageFull { Error::failed(text) } else { Error::input(text) };
            error
                .because(&cause)
                .about(&path)
                .fix("keep results in a folder that you may write to and that has room")
        })?;
        if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(busy());
        }
        Ok(Self { file, path, last_sync: Instant::now(), is_current: false })
    }

    /// A crash can leave half a record. It stays, closed by a mark that readers know.
    fn end_torn_line(&mut self) -> io::Result<()> {
        let mut last = [0];
        self.file.seek(SeekFrom::End(-1))?;
        self.file.read_exact(&mut last)?;
        if last == *b"\n" { Ok(()) } else { self.file.write_all(&[TORN_MARK, b"\n"].concat()) }
    }

    fn write_line(&mut self, value: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(value).map_err(Error::failed)?;
        debug_assert!(!line.contains(&b'\n'), "a record is one line, so that a torn one spoils no other");
        line.push(b'\n');
        self.file.write_all(&line).map_err(|cause| self.failure(&cause))
    }

    fn failure(&self, cause: &io::Error) -> Error {
        let is_full = matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge);
        let remedy = if is_full { "make room there" } else { "check the drive that holds it" };
        Error::failed(format!("cannot write the results to {}: {cause}", self.path.display()))
            .because(cause)
            .about(&self.path)
            .fix(message!("{remedy}, or choose another folder with {Out}"))
    }
}

fn appending() -> OpenOptions {
    let mut options = OpenOptions::new();
    keep_out_writers(options.append(true));
    options
}

/// A lock on Windows would keep out readers too, so other writers are kept out this way.
fn keep_out_writers(_options: &mut OpenOptions) {
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(
        _options,
        windows_sys::Win32::Storage::FileSystem::FILE_SHARE_READ,
    );
}

fn is_held_on_windows(_cause: &io::Error) -> bool {
    #[cfg(windows)]
    return _cause.raw_os_error() == Some(windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION as i32);
    #[cfg(not(windows))]
    false
}

pub(super) const TORN_MARK: &[u8] = b" <torn>";

/// Refuses a result folder that already holds anything.
pub fn check_unused(folder: &Path) -> Result<()> {
    let is_used =
        fs::read_dir(folder).map_or_else(|_| folder.exists(), |mut entries| entries.next().is_some());
    if !is_used {
        return Ok(());
    }
    let what =
        if folder.join(JOURNAL_FILE).exists() { "already holds a result" } else { "is not an empty folder" };
    Err(Error::input(format!("{} {what}, and results are never overwritten", folder.display()))
        .coded(ErrorCode::OutputExists)
        .about(folder)
        .fix(message!("name a new folder with {Out}")))
}
