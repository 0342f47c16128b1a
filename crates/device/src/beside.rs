//! Consent to write beside a user's files. A fake drive can put any write on top of them.

use std::path::Path;

use ssdlab_model::error::{Error, ErrorCode, Result, message};
use ssdlab_model::text::printable;

use super::{Consent, Question, Risk, Volume};

/// When writing to a filesystem that holds files needs a yes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ConsentRule {
    /// A review: fakes are nearly all on USB or memory cards.
    #[default]
    OfRemovableDrives,
    /// A check: its drive is in doubt, unless the system has been running from it.
    OfOtherDrives,
    /// A thorough check, which fills the drive.
    OfEveryDrive,
    /// A power-cut test, which can harm any drive.
    OfPowerCut,
}

impl ConsentRule {
    pub const POWER_CUT_WARNING: &str = "cutting the power can destroy a drive, and can damage any file on it. If you \
        cut the power of the whole machine, the same holds for its other drives. Back them up first.";

    pub fn of_check(is_thorough: bool) -> Self {
        if is_thorough { Self::OfEveryDrive } else { Self::OfOtherDrives }
    }

    pub fn needs_yes(self, volume: &Volume) -> bool {
        let is_in_doubt = match self {
            Self::OfRemovableDrives => volume.is_removable(),
            Self::OfOtherDrives => !volume.is_system(),
            Self::OfEveryDrive => true,
            // Whoever gives up an existing file by its name is warned as they do.
            Self::OfPowerCut if volume.path.is_file() => volume.is_removable(),
            Self::OfPowerCut => return true,
        };
        is_in_doubt && volume.holds_files()
    }

    fn danger(self) -> &'static str {
        match self {
            Self::OfRemovableDrives | Self::OfPowerCut => {
                "it is a removable drive, and a fake one can lose all its files when it is written to"
            }
            Self::OfOtherDrives => "a fake drive can lose all its files when it is written to",
            Self::OfEveryDrive => {
                "a thorough check fills its free space, which can make a fake drive lose all its files"
            }
        }
    }
}

impl Consent<'_> {
    /// Asks at the prompt, unless the yes was given beforehand. `path` is on a filesystem that needs one.
    pub fn says_yes(&self, path: &Path) -> bool {
        let ask = |prompt: super::Prompt| {
            let otherwise = match self.rule {
                ConsentRule::OfOtherDrives => {
                    "If you say no, ssdlab only reads, and tells you what that shows."
                }
                _ => "If you say no, nothing is written.",
            };
            let of_a_fake = format!(
                "ssdlab needs to write a test file to the drive that holds {}.\n\
                 That drive has files on it. A genuine drive keeps them, but a fake one can\n\
                 overwrite them with the test file, and they cannot be recovered.\n\
                 To be safe, copy the files to another drive first, or test the drive empty.\n\
                 {otherwise}\n\
                 Write to the drive? Type yes or no: ",
                path.display()
            );
            let question = match self.rule {
                ConsentRule::OfPowerCut => format!(
                    "ssdlab will write a test file to the drive that holds {}, and ask you to cut its power.\n\
                     Be warned: {}\nGo on? Type yes or no: ",
                    path.display(),
                    ConsentRule::POWER_CUT_WARNING
                ),
                _ => of_a_fake,
            };
            let risk = Risk::WriteBesideFiles { path: path.display().to_string() };
            let typed = prompt(&Question { risk, text: printable(&question) }).unwrap_or_default();
            matches!(typed.trim().to_lowercase().as_str(), "yes" | "y")
        };
        self.yes || self.prompt.is_some_and(ask)
    }

    /// Refuses to write at `path` if that needs a yes, and none is given.
    pub fn to_write_at(&self, path: &Path) -> Result<()> {
        if self.yes || !self.rule.needs_yes(&Volume::of(path)) || self.says_yes(path) {
            return Ok(());
        }
        let reason = match self.rule {
            ConsentRule::OfPowerCut => {
                "cutting the power can destroy a drive, and can damage any file on it".to_owned()
            }
            rule => format!("the drive that holds {} has files on it: {}", path.display(), rule.danger()),
        };
        Err(Error::input(format!("nothing was written, because {reason}"))
            .coded(ErrorCode::NeedsConsent)
            .about(path)
            .fix(message!("copy the files to another drive first, and then add {Yes}")))
    }
}
