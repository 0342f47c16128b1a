//! What a scan found.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hardware::Traffic;
use crate::is_zero;
use crate::units::{Bytes, Nanos};

/// Past these, damage is only counted.
const MOST_RANGES: usize = 4096;
const MOST_DAMAGED_NAMES: usize = 100_000;
/// For each reason.
const MOST_LEFT_OUT_NAMES: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScanFacts {
    /// Of a drive or one file, in order.
    pub zones: Vec<Zone>,
    /// In order, and only the first thousands.
    pub unreadable: Vec<Range<u64>>,
    pub unreadable_bytes: Bytes,
    /// Of a folder.
    pub files: Option<FileScan>,
}

/// What cannot be read. It is journalled as it is found, since a failing drive may not last to the end of the scan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Damage {
    Blocks(Range<u64>),
    /// A file is told at its first bad block, and again once it has been read.
    File(DamagedFile),
}

impl ScanFacts {
    pub fn has_damage(&self) -> bool {
        !self.unreadable.is_empty()
            || self.files.as_ref().is_some_and(|files| !files.damaged_files.is_empty())
    }

    pub fn add(&mut self, damage: Damage) {
        let mut total = self.unreadable_bytes.0;
        match damage {
            Damage::Blocks(range) => {
                total = total.saturating_add(range.end.saturating_sub(range.start));
                let has_room = self.unreadable.len() < MOST_RANGES;
                match self.unreadable.last_mut() {
                    Some(last) if last.end == range.start => last.end = range.end,
                    _ if has_room => self.unreadable.push(range),
                    _ => {}
                }
            }
            Damage::File(file) => {
                let files = self.files.get_or_insert_default();
                match files.damaged_files.pop_if(|last| last.name == file.name) {
                    Some(earlier) => total = total.saturating_sub(earlier.bytes.0),
                    None if file.is_folder => files.damaged_folders += 1,
                    None => files.damaged += 1,
                }
                total = total.saturating_add(file.bytes.0);
                if files.has_room_for_damage() {
                    files.damaged_files.push(file);
                }
            }
        }
        self.unreadable_bytes = Bytes(total);
    }
}

/// Reads that succeeded, and what they took.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timed {
    pub bytes: u64,
    pub time: Nanos,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub range: Range<u64>,
    pub read: Timed,
    /// Some of it came back blank, which a drive answers without reading its flash.
    pub has_blanks: bool,
}

impl Zone {
    /// Of the zones that are full of data, if there are any. Against blank ones, all of those would seem slow.
    pub fn speeds(zones: &[Self]) -> Option<ReadSpeeds> {
        let full = zones.iter().filter(|zone| !zone.has_blanks).map(|zone| zone.read);
        ReadSpeeds::of(full).or_else(|| ReadSpeeds::of(zones.iter().map(|zone| zone.read)))
    }
}

/// Of many zones or files, in MB/s.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ReadSpeeds {
    /// The median.
    pub usual: f64,
    /// The upper quartile, where most of the data has gone slow and that is over twice the median.
    pub of_faster: Option<f64>,
}

impl ReadSpeeds {
    pub fn of(reads: impl Iterator<Item = Timed>) -> Option<Self> {
        let mut speeds: Vec<f64> = reads.filter_map(Timed::mb_per_s).collect();
        speeds.sort_by(f64::total_cmp);
        let (usual, quartile) = (*speeds.get(speeds.len() / 2)?, speeds[speeds.len() * 3 / 4]);
        Some(Self { usual, of_faster: (2.0 * usual < quartile).then_some(quartile) })
    }

    /// What the drive has shown that it can do, against which a read is slow.
    pub fn yardstick(self) -> f64 {
        self.of_faster.unwrap_or(self.usual)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileScan {
    pub read: u64,
    /// Files and folders that were left out, which says nothing of the drive.
    pub closed: u64,
    /// Those, by their reason. Not every release recorded it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    pub damaged: u64,
    /// Folders that could not be listed to their end.
    #[serde(skip_serializing_if = "is_zero")]
    pub damaged_folders: u64,
    /// The first of the damaged files and folders.
    pub damaged_files: Vec<DamagedFile>,
    /// An even sample of the files that are large enough to time.
    pub timed: Vec<TimedFile>,
    /// Of all those, the slowest first, with their names.
    pub slowest: Vec<TimedFile>,
}

impl FileScan {
    pub fn has_room_for_damage(&self) -> bool {
        self.damaged_files.len() < MOST_DAMAGED_NAMES
    }

    pub fn leave_out(&mut self, name: String, is_folder: bool, why: SkipCause) {
        self.closed += 1;
        let place = self.left_out.iter().position(|group| group.why == why).unwrap_or_else(|| {
            self.left_out.push(LeftOut { why, files: 0, folders: 0, names: Vec::new() });
            self.left_out.len() - 1
        });
        let group = &mut self.left_out[place];
        *(if is_folder { &mut group.folders } else { &mut group.files }) += 1;
        if group.names.len() < MOST_LEFT_OUT_NAMES {
            group.names.push(name);
        }
    }

    /// Every name of a file or a folder that it holds.
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let damaged = self.damaged_files.iter_mut().map(|file| &mut file.name);
        let slowest = self.slowest.iter_mut().map(|file| &mut file.name);
        damaged.chain(slowest).chain(self.left_out.iter_mut().flat_map(|group| &mut group.names))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub why: SkipCause,
    pub files: u64,
    /// Each with all that is in it.
    pub folders: u64,
    /// The first of them.
    pub names: Vec<String>,
}

/// Why a file or a folder was not read, other than damage.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkipCause {
    NoPermission,
    OtherFilesystem,
    /// A placeholder, whose reading would download it and so write to the drive.
    InTheCloud,
    /// Another program holds it, as Windows does its page file.
    InUse,
    /// It was deleted or moved during the scan.
    Gone,
    /// In the system's words.
    Error(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DamagedFile {
    /// Below the folder.
    pub name: String,
    pub first_offset: u64,
    /// 0 where not even its length could be read.
    pub bytes: Bytes,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_folder: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TimedFile {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Since it was last written on this filesystem.
    pub age_days: f64,
    pub read: Timed,
    /// `None` where the system has no counters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_drive: Option<AtDrive>,
}

/// What the kernel counted at the drive while one file was read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AtDrive {
    /// The file's length.
    pub asked: u64,
    pub read: Traffic,
    pub written: u64,
}

impl Timed {
    pub fn add(&mut self, bytes: u64, time: Nanos) {
        (self.bytes, self.time) = (self.bytes.saturating_add(bytes), self.time + time);
    }

    /// How many times slower than usual a zone or a file must be to count as slow. Healthy flash varies by less than
    /// two, between its cache and the rest; the Samsung 840 EVO's old data read five to ten times slower.
    pub const SLOW: f64 = 3.0;

    pub fn mb_per_s(self) -> Option<f64> {
        (self.bytes > 0 && self.time.0 > 0).then(|| crate::units::mb_per_s(self.bytes, self.time.as_secs()))
    }

    /// A read of a few milliseconds is not slow, whatever the others took: the host's own delays are as long.
    pub fn is_slow(self, speeds: ReadSpeeds) -> bool {
        self.time >= Nanos::millis(10)
            && self.mb_per_s().is_some_and(|speed| speed * Self::SLOW < speeds.yardstick())
    }
}
