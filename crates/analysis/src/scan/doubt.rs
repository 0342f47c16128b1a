//! Why a speed that a scan measured may not be the drive's.

use serde::{Deserialize, Serialize};
use ssdlab_model::result::{AtDrive, Measurement, TargetInfo, TimedFile};

use crate::{WarningCode, warnings};

/// What reached the drive may differ by this share from a file's length, for the filesystem's own records. It is the
/// audit's margin for a cache.
const MARGIN: f64 = 0.1;
/// Our rule of thumb: a file is fragmented if its requests reached the drive this many times shorter than another's.
const FRAGMENTED: u64 = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum SpeedDoubt {
    /// The name of a virtual disk, a filesystem or another layer.
    Through(String),
    Cached,
    /// There are no counters, and no promise of the system's that its cache was passed by.
    NotKnownToReachTheDrive,
    OtherIo,
    Throttled,
    HostPaused,
    Fragmented,
}

impl SpeedDoubt {
    /// Of a whole scan.
    pub(super) fn of(target: &TargetInfo, measurement: &Measurement) -> Option<Self> {
        let drives = || target.members.iter().map(|member| &member.identity);
        let through = drives().flat_map(|drive| drive.intermediaries()).next();
        let of_audit = warnings::of(measurement).warnings.iter().find_map(|warning| match warning.code() {
            WarningCode::Cached => Some(Self::Cached),
            WarningCode::ForeignIo => Some(Self::OtherIo),
            WarningCode::Thermal => Some(Self::Throttled),
            WarningCode::HostPaused => Some(Self::HostPaused),
            _ => None,
        });
        let evidence = &measurement.evidence;
        let is_known = evidence.has_no_drive
            || evidence.kernel.is_some()
            || !target.kind.is_file_based()
            || drives().all(|drive| drive.file_io.bypasses_cache);
        let through = through.map(|intermediary| Self::Through(intermediary.name().to_owned()));
        through.or(of_audit).or((!is_known).then_some(Self::NotKnownToReachTheDrive))
    }
}

/// Judges single files by what the kernel counted while each was read.
pub(super) struct FileDoubts {
    longest_requests: u64,
}

fn mean_request(seen: &AtDrive) -> u64 {
    seen.read.bytes / seen.read.ios.max(1)
}

fn of_traffic(seen: &AtDrive) -> Option<SpeedDoubt> {
    let share = |bytes: u64| bytes as f64 / seen.asked as f64;
    match () {
        () if share(seen.read.bytes) < 1.0 - MARGIN => Some(SpeedDoubt::Cached),
        () if share(seen.read.bytes.saturating_add(seen.written)) > 1.0 + MARGIN => Some(SpeedDoubt::OtherIo),
        () => None,
    }
}

impl FileDoubts {
    pub fn among(files: &[TimedFile]) -> Self {
        let alone =
            files.iter().filter_map(|file| file.at_drive.as_ref()).filter(|seen| of_traffic(seen).is_none());
        Self { longest_requests: alone.map(mean_request).max().unwrap_or(0) }
    }

    pub fn of(&self, file: &TimedFile) -> Option<SpeedDoubt> {
        let seen = file.at_drive.as_ref()?;
        let is_fragmented = mean_request(seen) < self.longest_requests / FRAGMENTED;
        of_traffic(seen).or(is_fragmented.then_some(SpeedDoubt::Fragmented))
    }
}
