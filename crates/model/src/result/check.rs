//! What a check was asked, and what proving and scanning found.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::VerifyFacts;
use crate::hardware::Health;
use crate::units::{Bytes, Nanos};

/// What the box and the seller say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claims {
    pub read_mb_per_s: Option<f64>,
    pub write_mb_per_s: Option<f64>,
    pub capacity: Option<Bytes>,
    pub is_new: bool,
}

/// What makes a review a check.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inquiry {
    pub claims: Claims,
    pub is_thorough: bool,
    /// What the drive says that it holds.
    pub stated_capacity: Option<Bytes>,
    /// Before the check wrote anything.
    pub health: Option<Health>,
    /// Why no test file could be made in the folder.
    pub obstacle: Option<String>,
    /// Nothing was written, because the drive holds files and the user gave no yes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_yes: bool,
    /// The running system is on the drive, so some of its free space was left alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_system_drive: bool,
    /// By BitLocker or FileVault, which the target's layers do not show.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_encrypted: bool,
}

/// One pass of a proof of capacity.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProofFacts {
    pub pass: ProofPass,
    pub blocks: VerifyFacts,
    /// The lowest offset that came back wrong.
    pub first_bad: Option<u64>,
    /// Every misplaced block lay a multiple of this from its address.
    pub wraps_every: Option<Bytes>,
    /// The offset of the first request that failed.
    pub first_error: Option<u64>,
    /// It ended before it had sent all its requests.
    pub is_cut_short: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProofPass {
    #[default]
    Write,
    /// Reads back the blocks that were written all over the drive.
    Probe,
    /// Reads back a few of those written so far.
    Sample,
    /// Reads back all that was written in order.
    Whole,
}

impl ProofFacts {
    pub fn is_sound(&self) -> bool {
        self.first_bad.is_none() && self.first_error.is_none()
    }
}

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

/// Reads that succeeded, and what they took.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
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
    pub fn usual_speed(zones: &[Self]) -> Option<f64> {
        let full = zones.iter().filter(|zone| !zone.has_blanks).map(|zone| zone.read);
        Timed::usual_speed(full).or_else(|| Timed::usual_speed(zones.iter().map(|zone| zone.read)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileScan {
    pub read: u64,
    /// Files and folders that could not be opened, which says nothing of the drive.
    pub closed: u64,
    pub damaged: u64,
    /// The first of the damaged ones.
    pub damaged_files: Vec<DamagedFile>,
    /// An even sample of the files that are large enough to time.
    pub timed: Vec<TimedFile>,
    /// Of all those, the slowest first, with their names.
    pub slowest: Vec<TimedFile>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DamagedFile {
    /// Below the folder.
    pub name: String,
    pub first_offset: u64,
    pub bytes: Bytes,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TimedFile {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Since it was last written on this filesystem.
    pub age_days: f64,
    pub read: Timed,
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

    /// The median; or where most of the data has gone slow, the upper quartile, which is still the drive's own speed.
    pub fn usual_speed(reads: impl Iterator<Item = Self>) -> Option<f64> {
        let mut speeds: Vec<f64> = reads.filter_map(Self::mb_per_s).collect();
        speeds.sort_by(f64::total_cmp);
        let (median, quartile) = (*speeds.get(speeds.len() / 2)?, speeds[speeds.len() * 3 / 4]);
        Some(if 2.0 * median < quartile { quartile } else { median })
    }

    /// A read of a few milliseconds is not slow, whatever the others took: the host's own delays are as long.
    pub fn is_slow(self, usual: f64) -> bool {
        self.time >= Nanos::millis(10) && self.mb_per_s().is_some_and(|speed| speed * Self::SLOW < usual)
    }
}
