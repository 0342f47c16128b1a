//! Real drives: their queues in [`io`], and here identity, the guard, erasing, health and the kernel's counters.
//!
//! One folder for each system gives `platform`. What lies beside them is shared.

#[cfg(any(target_os = "linux", windows))]
mod answer;
#[cfg(any(target_os = "linux", windows))]
mod ata;
mod awake;
mod beside;
mod consent;
mod content;
mod decode;
mod examination;
#[cfg(not(target_os = "linux"))]
mod file_guard;
mod filesystem;
mod folders;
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
#[cfg(any(target_os = "linux", windows))]
mod scsi;
mod search;
mod test_file;
#[cfg(unix)]
mod unix;
#[cfg(any(target_os = "linux", windows))]
mod usb;
mod volume;
#[cfg(windows)]
mod windows;

// No Mac runs the tests, so the reading of its reports is tested on the others.
#[cfg(all(test, not(target_os = "macos")))]
#[path = "macos/reports.rs"]
mod macos_reports;

// Wine has no drives, so all that Windows' drivers are sent and answer is tested on Linux too.
#[cfg(all(test, target_os = "linux"))]
#[path = "windows/health/mod.rs"]
mod windows_health;

use std::fs::File;
use std::sync::Arc;

pub use awake::Awake;
pub use beside::ConsentRule;
pub use consent::{Consent, Prompt, Question, Risk, as_argument};
pub use examination::{Examination, missing_rights, with_names_of};
#[cfg(not(target_os = "linux"))]
pub use file_guard::{check_not_in_use, claim};
pub use filesystem::Platform;
pub use folders::{Folder, attached, folders_on};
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
pub use test_file::{
    check_writable, create_file, create_scratch, folder_for, free_space, make_durable, open_folder,
    reuse_file,
};
pub use volume::{Space, Volume, is_on_drive_of};
#[cfg(windows)]
use windows as platform;
#[cfg(windows)]
pub use windows::has_console_to_itself;

use ssdlab_model::hardware::{EraseMethod, Health, Identity};
use ssdlab_model::no_health::NoHealth;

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
    pub unasked: Option<Unasked>,
    /// Best first.
    pub erase_methods: Vec<EraseMethod>,
    pub erase_obstacle: Option<&'static str>,
    pub health: Option<Health>,
    pub contents: Option<String>,
    /// Why it may not be written to.
    pub refusal: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unasked {
    /// A listing sends no command to a drive that is in use.
    InUse,
    /// Only a check asks this USB drive.
    LeftToCheck,
    Failed(NoHealth),
}

#[cfg(not(target_os = "linux"))]
impl Listing {
    /// A drive that may be read, and whose folders may be tested.
    fn read_only(identity: Identity, health: Result<Health, Unasked>, contents: Option<String>) -> Self {
        Self {
            id: identity.serial.clone().or(identity.path.clone()).unwrap_or_default(),
            identity,
            unasked: health.as_ref().err().copied(),
            erase_methods: Vec::new(),
            erase_obstacle: None,
            health: health.ok(),
            contents,
            refusal: Some("writing to a whole drive needs Linux; read it, or name a folder on it".to_owned()),
        }
    }
}
