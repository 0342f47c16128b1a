//! Real drives: their queues in [`io`], and here identity, the guard, erasing, health and the kernel's counters.
//!
//! One folder for each system gives `platform`. What lies beside them is shared.

#[cfg(target_os = "linux")]
mod ata;
mod awake;
mod beside;
mod consent;
mod content;
mod decode;
#[cfg(not(target_os = "linux"))]
mod file_guard;
mod filesystem;
mod holdings;
mod interface;
pub mod io;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
mod nvme;
#[cfg(any(target_os = "linux", windows))]
mod nvme_health;
mod place;
#[cfg(target_os = "linux")]
mod protocol;
mod search;
mod test_file;
#[cfg(unix)]
mod unix;
mod volume;
#[cfg(windows)]
mod windows;

// No Mac runs the tests, so the reading of its reports is tested on the others.
#[cfg(all(test, not(target_os = "macos")))]
#[path = "macos/reports.rs"]
mod macos_reports;

use std::fs::File;
use std::sync::Arc;

pub use awake::Awake;
pub use beside::ConsentRule;
pub use consent::{Consent, Prompt, Question, Risk, as_argument};
#[cfg(not(target_os = "linux"))]
pub use file_guard::{check_not_in_use, claim};
pub use filesystem::Platform;
pub use interface::Device;
#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(target_os = "linux")]
pub use linux::{check_not_in_use, claim, overlap, placement, take_place};
#[cfg(target_os = "macos")]
use macos as platform;
pub use place::Place;
pub use platform::{available_memory, list, open_read_only, system};
pub use search::find;
pub use test_file::{check_writable, create_file, create_scratch, folder_for, free_space, open_folder};
pub use volume::{Space, Volume, is_on_drive_of};
#[cfg(windows)]
use windows as platform;

use ssdlab_model::hardware::{EraseMethod, Health, Identity};

/// Whether two paths name one file or folder. Whole drives are only read on this system.
#[cfg(not(target_os = "linux"))]
pub fn overlap(a: &std::path::Path, b: &std::path::Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or(false)
}

/// This system's scheduler is left to place the I/O threads.
#[cfg(not(target_os = "linux"))]
pub fn placement(_node: Option<u32>, _threads: usize) -> Option<ssdlab_model::result::Placement> {
    None
}

/// An open file or block device.
pub struct Opened {
    /// Opened for writing only by the guard. Direct I/O is switched on later, by the back end.
    pub file: Arc<File>,
    /// Keeps the guard's exclusive hold for as long as it lives.
    pub device: Arc<dyn Device>,
    pub is_block_device: bool,
}

impl Opened {
    pub fn member(&self) -> io::Member {
        io::Member { file: Arc::clone(&self.file), is_block_device: self.is_block_device }
    }
}

/// One of this machine's drives.
pub struct Listing {
    pub identity: Identity,
    /// What `--destroy` needs.
    pub id: String,
    /// Why the drive was not asked for its health and its erase commands, if it could say more.
    pub unasked: Option<&'static str>,
    /// Best first.
    pub erase_methods: Vec<EraseMethod>,
    pub erase_obstacle: Option<&'static str>,
    pub health: Option<Health>,
    pub contents: Option<String>,
    /// Why it may not be written to.
    pub refusal: Option<String>,
}

#[cfg(not(target_os = "linux"))]
impl Listing {
    /// A drive that may be read, and whose folders may be tested.
    fn read_only(identity: Identity, health: Option<Health>, contents: Option<String>) -> Self {
        Self {
            id: identity.serial.clone().or(identity.path.clone()).unwrap_or_default(),
            identity,
            unasked: health.is_none().then_some("SMART cannot be read from this drive on this system"),
            erase_methods: Vec::new(),
            erase_obstacle: None,
            health,
            contents,
            refusal: Some("writing to a whole drive needs Linux; read it, or name a folder on it".to_owned()),
        }
    }
}
