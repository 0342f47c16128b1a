//! Getting a check or a scan ready. Each is a review of a built-in plan, on a target that is chosen with more care.

use std::path::{Path, PathBuf};

use ssdlab_formats::smartctl;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::Health;
use ssdlab_model::plan::{self, Selection};
use ssdlab_model::result::{
    self, Claims, Header, Inquiry, Journal, Member, Origin, Skip, Status, TargetInfo, TargetKind, TestRun,
};
use ssdlab_model::target::TargetSpec;
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_runner::target::{Options, Target};

use super::prepared::Work;
use super::setup::dated_folder;
use super::{Access, Prepared, Review, Setup};
use crate::destination::check_result_folder;

const CHECK: &str = "check";
/// Where making a file takes as long as writing it, as on FAT, or where it takes the machine's memory.
const SMALL_TEST_FILE: Bytes = Bytes::mib(256);
/// The largest file that FAT32 holds, in whole blocks.
const LARGEST_ON_FAT: Bytes = Bytes((4 << 30) - 4096);
/// What a thorough check leaves free, at least, for its own result and for other programs.
const LEFT_FREE: Bytes = Bytes::mib(8);

#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) target: String,
    pub(crate) claims: Claims,
    pub(crate) is_thorough: bool,
    pub(crate) out: Option<PathBuf>,
    pub(crate) access: Access,
}

impl Check {
    pub(crate) fn prepare(self) -> Result<Prepared> {
        if TargetSpec::parse(&self.target).is_stripe || self.target.starts_with("null:") {
            return Err(
                Error::input(format!("{} is not one drive", self.target)).fix("check a folder or a device")
            );
        }
        let mut setup = Setup {
            access: self.access,
            out: Some(result_folder(self.out)),
            ..Setup::new(&self.target).plan(CHECK)
        };
        // This opens nothing for writing, and makes no file.
        let as_it_is = Options {
            keeps_folder_as_it_is: true,
            dry_run: true,
            size: Path::new(&self.target).is_dir().then_some(Bytes(0)),
            ..Options::default()
        };
        let target = Target::open(&self.target, &as_it_is)?;
        let (kind, drive) = (target.info.kind, target.info.members[0].identity.clone());
        let mut inquiry = Inquiry {
            claims: self.claims,
            is_thorough: self.is_thorough,
            stated_capacity: if kind == TargetKind::Folder {
                drive.capacity
            } else {
                Some(target.info.capacity)
            },
            health: health(&target),
            obstacle: None,
        };
        let (label, is_memory, mut size) =
            (target.label(), target.devices[0].is_memory(), target.info.capacity);
        drop(target);

        if kind == TargetKind::Folder {
            let folder = Path::new(&self.target);
            let free = ssdlab_device::free_space(folder)?;
            size = match self.is_thorough {
                true if is_memory => SMALL_TEST_FILE.min(Bytes(free.0 / 2)),
                true => Bytes(free.0.saturating_sub(LEFT_FREE.0.max(free.0 / 100) + Bytes::mib(1).0)),
                false if is_memory || drive.keeps_file_blocks => SMALL_TEST_FILE.min(Bytes(free.0 / 2)),
                false => load_plan()?.file_size.unwrap_or(SMALL_TEST_FILE).min(Bytes(free.0 / 2)),
            };
            if matches!(drive.filesystem.as_deref(), Some("vfat" | "msdos" | "FAT32")) {
                size = size.min(LARGEST_ON_FAT);
            }
            // Without a size, this refuses a folder that is too full for a telling test.
            match setup.forecast() {
                Ok(_) => setup.access.size = Some(size.round_down(Bytes::mib(1))),
                Err(error) if check_result_folder(setup.out.as_deref().unwrap_or(folder)).is_err() => {
                    return Err(error);
                }
                Err(error) => {
                    inquiry.obstacle = Some(error.cause().to_owned());
                    // A file that is already there still gives the speed of reading.
                    let file = ssdlab_runner::largest_file(folder)
                        .and_then(|file| file.into_os_string().into_string().ok());
                    setup = Setup {
                        target: file.unwrap_or(self.target),
                        name: Some(label),
                        read_only: true,
                        keeps_folder_as_it_is: true,
                        ..setup
                    };
                }
            }
        } else if kind != TargetKind::Simulated && setup.access.destroy.is_empty() {
            if self.is_thorough {
                return Err(Error::input(format!(
                    "proving all of {} overwrites all that is on it",
                    self.target
                ))
                .fix("check a folder on it, or add --destroy with the ID that `ssdlab drives` gives"));
            }
            setup.read_only = true;
        }
        if self.is_thorough {
            setup = setup.set("capacity.span", "100%").set("capacity.time", "none");
        }
        // The drive needs time to empty its cache of the proof: about a second for each 400 MB.
        let proved = if setup.read_only {
            0
        } else if self.is_thorough {
            size.0
        } else {
            size.min(Bytes::gib(2)).0
        };
        let rest = Nanos::millis((proved / 400_000).min(60_000));
        let mut prepared = setup.set("rated-speed.rest", &rest.exact()).prepare()?;
        if let Work::Review(part) = &mut prepared.work {
            part.header.check = Some(inquiry);
        }
        Ok(prepared)
    }
}

/// Below a folder, the drive is asked if the user may open it. Only NVMe and SATA drives answer, so no other is opened.
fn health(target: &Target) -> Option<Health> {
    let (device, drive) = (target.devices[0].clone(), target.info.members[0].identity.clone());
    let is_below =
        target.info.kind == TargetKind::Folder && matches!(drive.interface.as_deref(), Some("NVMe" | "SATA"));
    let below = move || {
        ssdlab_device::open_read_only(Path::new(&drive.path.filter(|_| is_below)?)).ok()?.device.health()
    };
    Cancel::default().outlast(Some(Nanos::secs(20)), move || device.health().or_else(below)).ok()?
}

fn load_plan() -> Result<plan::Plan> {
    plan::load(&Selection { plan: Some(CHECK.to_owned()), ..Selection::default() })
}

/// The folder under test is often the working one, and may be full or read-only.
fn result_folder(asked: Option<PathBuf>) -> PathBuf {
    let here = Path::new(".");
    let is_usable = || {
        ssdlab_device::free_space(here).is_ok_and(|free| free >= Bytes::mib(2))
            && tempfile::tempfile_in(here).is_ok()
    };
    asked.unwrap_or_else(|| dated_folder(&if is_usable() { PathBuf::new() } else { std::env::temp_dir() }))
}

pub(crate) fn prepare_scan(path: String, out: Option<PathBuf>, access: Access) -> Result<Prepared> {
    let setup = Setup::new(path).plan("scan").read_only();
    Setup { access, out: Some(result_folder(out)), ..setup }.prepare()
}

/// The check of a drive that only smartctl has seen. It is stored if there is an `out`.
pub(crate) fn check_report(path: &Path, claims: Claims, out: Option<&Path>) -> Result<Review> {
    let smartctl::Report { tool, identity, health } = smartctl::read(path)?;
    let plan = load_plan()?;
    let skipped = |test| TestRun {
        test,
        status: Status::Skipped(Skip::NoDriveAtHand.to_string()),
        ..TestRun::default()
    };
    let runs = (0..plan.tests.len()).map(skipped).collect();
    let header = Header {
        ssdlab: env!("CARGO_PKG_VERSION").to_owned(),
        label: identity.model.clone().unwrap_or_else(|| "unnamed drive".to_owned()),
        started: ssdlab_runner::wall_clock(),
        origin: Origin::Imported { tool },
        check: Some(Inquiry { claims, stated_capacity: identity.capacity, health, ..Inquiry::default() }),
        target: TargetInfo {
            kind: TargetKind::Device,
            capacity: identity.capacity.unwrap_or_default(),
            members: vec![Member { kind: TargetKind::Device, identity, ..Member::default() }],
            ..TargetInfo::default()
        },
        plan,
        ..Header::default()
    };
    let analysed = ssdlab_analysis::analyse(result::Review { header, runs, ..result::Review::default() });
    if let Some(out) = out {
        check_result_folder(out)?;
        Journal::store(out, &analysed.review)?;
        crate::page::write_all(&analysed, out)?;
    }
    Ok(Review::new(analysed))
}
