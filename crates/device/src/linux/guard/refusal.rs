//! Why a target may not be written, and what the user can do about it.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use ssdlab_model::error::{Error, ErrorCode, Message, message};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Reason {
    HoldsResults(PathBuf),
    Mounted(PathBuf),
    MountedElsewhere {
        point: PathBuf,
        process: u32,
    },
    /// The filesystem is alive, but no mount table that we can read shows it.
    MountedUnseen,
    Swap,
    /// Completes "is a member of".
    Member(String),
    BacksLoop(PathBuf),
    /// It is a loop device, which something may be using.
    Attached,
    SharesBacking {
        other: PathBuf,
        backing: PathBuf,
    },
    OtherRun(u32),
    ThisRun,
    /// With the program that has the lock, if it is known.
    Locked(Option<String>),
    /// With what is on the device, if it can be read.
    Held(Option<String>),
    Running,
    ReadOnly,
}

/// The subject may be the target, or something that shares its blocks.
#[derive(Debug, Clone, PartialEq)]
pub(in super::super) struct Refusal {
    subject: PathBuf,
    reason: Reason,
    /// The subject is no part of the target, nor the target of it: they only overlap.
    is_beside: bool,
}

impl Refusal {
    pub(super) fn of(subject: &Path, reason: Reason) -> Self {
        Self { subject: subject.to_owned(), reason, is_beside: false }
    }

    pub(super) fn beside(subject: &Path, reason: Reason) -> Self {
        Self { is_beside: true, ..Self::of(subject, reason) }
    }

    pub(super) fn into_error(self, target: &Path) -> Error {
        let cause = if self.subject == target { format!("it {}", self.reason) } else { self.to_string() };
        let code = if self.reason == Reason::ReadOnly { ErrorCode::ReadOnly } else { ErrorCode::InUse };
        Error::input(format!("refusing to write to {}: {cause}", target.display()))
            .coded(code)
            .about(target)
            .fix(self.reason.advice())
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_beside {
            true => write!(f, "it overlaps {}, which {}", self.subject.display(), self.reason),
            false => write!(f, "{} {}", self.subject.display(), self.reason),
        }
    }
}

impl Reason {
    fn advice(&self) -> Message {
        Message::from(match self {
            Self::HoldsResults(_) => {
                return message!("put the results on another drive with {Out}, or name a folder on this one");
            }
            Self::Mounted(_) => "name a folder on it instead, which keeps its files, or unmount it first",
            Self::MountedElsewhere { .. } => "stop that process or container first",
            Self::MountedUnseen => "stop the programs or containers that still use it",
            Self::Swap => "turn it off with swapoff first",
            Self::Member(_) => "test the array or volume itself, or take it apart first",
            Self::BacksLoop(_) => "test the loop device instead, or detach it with losetup -d",
            Self::SharesBacking { .. } | Self::Attached => "detach one of them with losetup -d",
            Self::OtherRun(_) => "wait for that run to end, or stop it",
            Self::ThisRun => "name each drive once, and no two that overlap",
            Self::Locked(_) | Self::Running => "stop that program first",
            Self::Held(_) => "unmount it, export its pool or stop the program that holds it",
            Self::ReadOnly => "run only tests that read, or make it writable",
        })
    }
}

/// Follows the subject's name.
impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HoldsResults(folder) => {
                write!(f, "holds the results ({}) and is mounted", folder.display())
            }
            Self::Mounted(point) => write!(f, "is mounted at {}", point.display()),
            Self::MountedElsewhere { point, process } => {
                write!(f, "is mounted at {} in another mount namespace (process {process})", point.display())
            }
            Self::MountedUnseen => {
                f.write_str("is still mounted, after a lazy unmount or in another namespace")
            }
            Self::Attached => f.write_str("is a loop device that is attached"),
            Self::Swap => f.write_str("is in use as swap"),
            Self::Member(whole) => write!(f, "is a member of {whole}"),
            Self::BacksLoop(device) => {
                write!(f, "is the backing file of the loop device {}", device.display())
            }
            Self::SharesBacking { other, backing } => {
                write!(
                    f,
                    "shares its backing file {} with the loop device {}",
                    backing.display(),
                    other.display()
                )
            }
            Self::OtherRun(process) => write!(f, "is in use by another run of ssdlab (process {process})"),
            Self::ThisRun => f.write_str("is already in use by this run"),
            Self::Locked(Some(program)) => write!(f, "is in use, locked by {program}"),
            Self::Locked(None) => {
                f.write_str("is in use, locked by another program or another run of ssdlab")
            }
            Self::Held(content) => {
                f.write_str(
                    "is in use: mounted out of our sight, or held by a storage pool or another program",
                )?;
                content.iter().try_for_each(|content| write!(f, "; it holds {content}"))
            }
            Self::Running => f.write_str("is in use as a running program or as swap"),
            Self::ReadOnly => f.write_str("is read-only"),
        }
    }
}
