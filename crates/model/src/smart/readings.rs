//! What a drive says of itself, as it says it. Whoever fills these in interprets nothing.

use crate::units::Bytes;

/// All that was read from one drive, or from one report on it. What it did not give is left empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Readings {
    /// The drive's own assessment of its health: ATA's SMART RETURN STATUS, or SCSI's informational exceptions.
    pub passed: Option<bool>,
    pub nvme: Option<NvmeLog>,
    pub statistics: Statistics,
    pub attributes: Vec<Attribute>,
    pub scsi: Option<ScsiLogs>,
    pub summary: Summary,
    /// The latest that ran to its end. Only a report gives it.
    pub self_test: Option<SelfTest>,
}

/// An entry in a drive's log of the tests that it was asked to run on itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SelfTest {
    pub has_failed: bool,
    /// The drive's power-on hours at the time.
    pub hour: Option<u64>,
}

/// NVMe's SMART / Health Information log. A paste may lack any line of it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NvmeLog {
    pub critical_warning: Option<u8>,
    pub celsius: Option<f64>,
    pub spare_percent: Option<u64>,
    pub spare_threshold: Option<u64>,
    pub percent_used: Option<u64>,
    /// In data units of 512,000 bytes.
    pub units_read: Option<u64>,
    pub units_written: Option<u64>,
    pub power_cycles: Option<u64>,
    pub unsafe_shutdowns: Option<u64>,
    pub power_on_hours: Option<u64>,
    pub media_errors: Option<u64>,
    /// Spent above the critical temperature.
    pub minutes_critical: Option<u64>,
}

/// ATA's Device Statistics log, which is meant to read the same on every maker's drives.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Statistics {
    pub power_cycles: Option<u64>,
    pub power_on_hours: Option<u64>,
    /// In logical sectors.
    pub sectors_written: Option<u64>,
    pub sectors_read: Option<u64>,
    pub uncorrectable_errors: Option<u64>,
    pub celsius: Option<f64>,
    pub link_errors: Option<u64>,
    pub percent_used: Option<u64>,
}

impl Statistics {
    /// Takes the statistic at `offset` of `page`, if it is one of ours. The places are those of ACS-3, section 9.5.
    pub fn set(&mut self, page: u64, offset: u64, value: i64) {
        let count = u64::try_from(value).ok();
        match (page, offset) {
            (1, 8) => self.power_cycles = count,
            (1, 16) => self.power_on_hours = count,
            (1, 24) => self.sectors_written = count,
            (1, 40) => self.sectors_read = count,
            (4, 8) => self.uncorrectable_errors = count,
            (5, 8) => self.celsius = Some(value as f64),
            (6, 24) => self.link_errors = count,
            (7, 8) => self.percent_used = count,
            _ => {}
        }
    }
}

/// One of a SATA drive's SMART attributes. No standard says what it means.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Attribute {
    pub id: u8,
    /// What smartctl calls it. It is empty for any other source.
    pub name: String,
    /// Whether reaching the threshold predicts failure, and not only old age. `None` if the source does not say.
    pub is_prefailure: Option<bool>,
    /// Falls from 100 or more towards the threshold.
    pub normalised: Option<u8>,
    /// Zero is none.
    pub threshold: u8,
    /// All 48 bits; or, if it has a `name`, the first number that smartctl prints for them.
    pub raw: u64,
}

/// SCSI's log pages, as a SAS drive keeps them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ScsiLogs {
    pub celsius: Option<f64>,
    pub percent_used: Option<u64>,
    pub power_on_hours: Option<u64>,
    pub start_stop_cycles: Option<u64>,
    pub read: Option<Bytes>,
    pub written: Option<Bytes>,
    /// Of reads, writes and verifies together.
    pub uncorrected_errors: Option<u64>,
    pub grown_defects: Option<u64>,
}

/// What another tool has made of the drive's counters, as at the head of CrystalDiskInfo's text. It counts only where
/// the counters themselves are missing or cannot be read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Summary {
    pub status: Option<SummaryStatus>,
    pub life_left_percent: Option<u64>,
    pub celsius: Option<f64>,
    pub power_on_hours: Option<u64>,
    pub power_cycles: Option<u64>,
    pub read: Option<Bytes>,
    pub written: Option<Bytes>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SummaryStatus {
    Good,
    Caution,
    Bad,
}
