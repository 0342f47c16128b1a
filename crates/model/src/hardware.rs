//! Plain descriptions of drives and machines: what devices report and results store.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::link::{Junction, Link};
use crate::smart::Caveat;
use crate::units::{Bytes, Nanos};

/// What NVMe's counts of data read and written are in.
pub const NVME_DATA_UNIT: Bytes = Bytes(512_000);

/// The drive behind a target. Whatever could not be found out is `None`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Identity {
    pub path: Option<String>,
    pub model: Option<String>,
    pub serial: Option<String>,
    /// Tells apart the namespaces of one NVMe drive, and names a drive that has no serial number.
    pub unique_id: Option<String>,
    /// The number of the partition, where only that is tested.
    pub partition: Option<u32>,
    pub firmware: Option<String>,
    pub capacity: Option<Bytes>,
    pub logical_sector: Option<Bytes>,
    pub physical_sector: Option<Bytes>,
    pub interface: Option<String>,
    pub link: Option<String>,
    pub driver: Option<String>,
    pub scheduler: Option<String>,
    pub write_cache: Option<bool>,
    pub supports_trim: Option<bool>,
    /// ASPM, APST or the SATA link policy.
    pub link_power: Option<String>,
    /// The filesystem that holds the test file.
    pub filesystem: Option<String>,
    /// Whether that filesystem may compress the test file.
    pub compresses_file: bool,
    /// Whether that filesystem can neither trim a file nor empty one without slowing the writes that follow.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_file_blocks: bool,
    #[serde(skip_serializing_if = "crate::is_zero")]
    pub file_io: FileIo,
    pub array: Option<Array>,
    /// What stands between the target and the drive, from the top down. `None` where that was not looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<Layer>>,
    /// The most requests that the interface passes to the drive at once, where that is few enough to matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue_depth: Option<u32>,
    /// Who an NVMe drive's controller says that it was made by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pci_vendor: Option<u16>,
    /// The maker's IEEE OUI, from an NVMe controller or from a SATA or SAS drive's World Wide Name. Many cheap drives
    /// give zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oui: Option<u32>,
    /// How fast a hard disk says that it spins. An SSD has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rpm: Option<u32>,
    /// Of an NVMe drive with all its namespaces and what none of them uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_capacity: Option<Bytes>,
    /// The drive's own link, and then each one on the way to the processor.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// Only to find what drives that are open together share, so it is not stored.
    #[serde(skip)]
    pub junctions: Vec<Junction>,
    /// The drive takes trims, but a layer above it does not pass them on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_trim_blocked: bool,
    /// Whether a USB device says that it takes trims, which Linux may not have enabled even so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offers_trim: Option<bool>,
    /// What the system itself shows for the target, where a check learned more: through a USB bridge or Intel RST,
    /// below ZFS, or below a container's overlay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed_as: Option<Box<Identity>>,
}

impl Identity {
    /// As the system shows it without asking the drive. A stored target is recognised by this.
    pub fn as_listed(&self) -> &Self {
        self.listed_as.as_deref().unwrap_or(self)
    }
}

/// What Windows and macOS do with direct I/O to a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FileIo {
    /// The file is on a server, whatever the name of its filesystem.
    pub is_remote: bool,
    /// The system promises that no cache of its own answers.
    pub bypasses_cache: bool,
    /// Writes past all that the file has held go one at a time, whatever the queue depth.
    pub extends_in_turn: bool,
    /// A shorter write goes to the cache even so.
    pub caches_writes_under: Option<Bytes>,
}

/// Software between a target and its drive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Overlay,
    Encryption,
    /// ext4 writes every block twice, and has no direct I/O.
    DataJournal,
    Integrity,
    Deduplication,
    Cache,
    /// LVM, or any other use of the device mapper.
    Volume,
}

impl Layer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Overlay => "an overlay",
            Self::Encryption => "encryption",
            Self::DataJournal => "data=journal",
            Self::Integrity => "integrity checks",
            Self::Deduplication => "deduplication",
            Self::Cache => "a block cache",
            Self::Volume => "a logical volume",
        }
    }
}

/// An md array that is tested as one device.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Array {
    pub level: String,
    pub chunk: Option<Bytes>,
    pub members: Vec<Identity>,
}

/// The machine that ran a review.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct System {
    pub host: Option<String>,
    pub cpu: Option<String>,
    pub cpu_threads: Option<u32>,
    /// Governor, boost and idle states.
    pub cpu_power: Option<String>,
    pub memory: Option<Bytes>,
    pub board: Option<String>,
    pub os: Option<String>,
    pub kernel: Option<String>,
}

/// A drive's own account of itself (SMART), cumulative over its life.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Health {
    /// What the drive warns of, in words; empty when it is healthy.
    pub alerts: Vec<String>,
    pub celsius: Option<f64>,
    pub wear_percent: Option<f64>,
    pub spare_percent: Option<f64>,
    pub host_read: Option<Bytes>,
    pub host_written: Option<Bytes>,
    pub flash_written: Option<Bytes>,
    /// The step in which the counts of written bytes rise. On some drives it is a whole GiB.
    pub written_step: Option<Bytes>,
    pub media_errors: Option<u64>,
    pub power_on_hours: Option<u64>,
    pub throttle_events: Option<u64>,
    pub throttled_time: Option<Nanos>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power_cycles: Option<u64>,
    /// How often a live NVMe drive has lost its power without notice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsafe_shutdowns: Option<u64>,
    /// Spent above the drive's critical temperature.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minutes_too_hot: Option<u64>,
    /// Sectors or blocks that have gone bad and been replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reallocated: Option<u64>,
    /// Sectors that could not be read, and wait to be replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending: Option<u64>,
    /// Transfers that were damaged on the SATA cable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_errors: Option<u64>,
    /// Why a figure is missing, or is less sure than it looks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<Caveat>,
}

/// What a drive's sensors say now.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sensors {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub celsius: Option<f64>,
    /// Whether the drive has slowed itself for heat since the last reading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throttled: Option<bool>,
    /// The mean since the last reading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watts: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Traffic {
    /// Completed requests plus those merged into them.
    pub ios: u64,
    pub bytes: u64,
}

/// The kernel's cumulative counts for the drive behind a target.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelCounters {
    pub read: Traffic,
    pub write: Traffic,
    pub trim: Traffic,
    /// The time that requests spent in flight, added up; over the elapsed time, the mean queue depth.
    pub time_in_queue: Nanos,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EraseMethod {
    NvmeSanitize,
    NvmeFormat,
    AtaSecureErase,
    Discard,
    /// A file's blocks were given back to its filesystem; the drive itself was not erased.
    FileDeallocated,
    /// The drive's blocks below a file were trimmed.
    FileTrimmed,
    /// A file could not be trimmed, and emptying it would have slowed the writes that follow.
    FileKept,
    Simulated,
}

impl EraseMethod {
    pub fn name(self) -> &'static str {
        match self {
            Self::NvmeSanitize => "NVMe sanitize",
            Self::NvmeFormat => "NVMe format",
            Self::AtaSecureErase => "ATA secure erase",
            Self::Discard => "discard",
            Self::FileDeallocated => "test file emptied (the drive was not erased)",
            Self::FileTrimmed => "test file trimmed (the drive was not erased)",
            Self::FileKept => "none (the test file cannot be trimmed, so its blocks still hold data)",
            Self::Simulated => "simulated erase",
        }
    }
}

/// What only a simulator can know. It proves findings, and is never used to make them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Truth {
    pub host_written: Bytes,
    pub flash_written: Bytes,
}

impl std::ops::AddAssign for Traffic {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.ios += other.ios;
        self.bytes += other.bytes;
    }
}

impl std::ops::Sub for Traffic {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { ios: self.ios.saturating_sub(other.ios), bytes: self.bytes.saturating_sub(other.bytes) }
    }
}
