//! Getting a check ready. It is a review of a built-in plan, on a target that is chosen with more care.

use std::path::{Path, PathBuf};

use ssdlab_device::{Consent, Space, Volume, Wariness, is_on_drive_of};
use ssdlab_formats::smartctl;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, ErrorCode, Result};
use ssdlab_model::hardware::{Health, Identity};
use ssdlab_model::intermediary::Intermediary;
use ssdlab_model::plan::{self, Selection};
use ssdlab_model::result::{
    self, CheckRequest, Claims, Failure, Header, Journal, Member, Origin, Skip, Status, TargetInfo,
    TargetKind, TestRun,
};
use ssdlab_model::target::{TargetName, TargetSpec};
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_runner::target::{Options, Target};

use super::prepared::Work;
use super::setup::dated_folder;
use super::{Access, Prepared, Review, Setup};
use crate::destination::check_result_folder;

const CHECK: &str = "check";
/// What the plan's quick proof writes.
const QUICK_PROOF: Bytes = Bytes::gib(2);
/// Where making a file takes as long as writing it, as on FAT, or where it takes the machine's memory.
const SMALL_TEST_FILE: Bytes = Bytes::mib(256);
/// Less than this says nothing about a drive.
const SMALLEST_TEST_FILE: Bytes = Bytes::mib(16);
/// The largest file that FAT32 holds, in whole blocks.
const LARGEST_ON_FAT: Bytes = Bytes((4 << 30) - 4096);

#[derive(Debug)]
pub struct Check {
    pub target: TargetName,
    pub claims: Claims,
    pub is_thorough: bool,
    pub out: Option<PathBuf>,
    pub access: Access,
}

impl Check {
    pub fn prepare(self) -> Result<Prepared> {
        if TargetSpec::parse(self.target.text()).is_stripe || self.target.text().starts_with("null:") {
            return Err(
                Error::input(format!("{} is not one drive", self.target)).fix("check a folder or a device")
            );
        }
        self.out.as_deref().map_or(Ok(()), check_result_folder)?;
        // This opens nothing for writing, makes no file and lists no folder.
        let as_it_is = Options {
            keeps_folder_as_it_is: true,
            dry_run: true,
            size: Path::new(&self.target).is_dir().then_some(Bytes(0)),
            ..Options::default()
        };
        let target = Target::open(&self.target, &as_it_is)?;
        let (kind, drive) = (target.info.kind, target.info.members[0].identity.clone());
        let mut request = CheckRequest {
            claims: self.claims,
            is_thorough: self.is_thorough,
            stated_capacity: if kind == TargetKind::Folder {
                drive.capacity
            } else {
                Some(target.info.capacity)
            },
            health: health(&target),
            ..CheckRequest::default()
        };
        let (label, capacity) = (target.label(), target.info.capacity);
        drop(target);

        let mut setup = Setup {
            target: self.target.clone(),
            access: self.access.clone(),
            ..Setup::default().plan(CHECK)
        };
        if kind == TargetKind::Folder {
            setup = self.in_folder(Setup { name: Some(label), ..setup }, &drive, &mut request)?;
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
        setup.out = Some(self.result_folder(kind, setup.read_only && !setup.access.yes)?);
        if self.is_thorough {
            setup = setup.set("capacity.span", "100%").set("capacity.time", "none");
        }
        if drive.is_behind_fuse() {
            setup = setup.set("rated-speed.flush", "true").set("rated-speed.read_bytes", "100%");
        }
        // The drive needs time to empty its cache of the proof: about a second for each 400 MB.
        let size = setup.access.size.unwrap_or(capacity);
        let proved = match () {
            () if setup.read_only => Bytes(0),
            () if self.is_thorough => size,
            () => size.min(QUICK_PROOF),
        };
        let rest = Nanos::millis((proved.0 / 400_000).min(60_000));
        let mut prepared = setup.set("rated-speed.rest", &rest.exact()).prepare()?;
        if let Work::Review(part) = &mut prepared.work {
            part.header.check = Some(request);
        }
        Ok(prepared)
    }

    /// Decides whether the folder gets a test file, and writes nothing until it may.
    fn in_folder(&self, mut setup: Setup, drive: &Identity, request: &mut CheckRequest) -> Result<Setup> {
        let folder = Path::new(&self.target);
        let (volume, wariness) = (Volume::of(folder), Wariness::of_check(self.is_thorough));
        let consent = Consent { wariness, ..self.access.consent(None) };
        let space = volume.space()?;
        let size =
            test_file_size(drive, space, self.is_thorough, load_plan()?.file_size.unwrap_or(SMALL_TEST_FILE));
        let mut obstacle = ssdlab_device::check_writable(folder).err().map(|error| Failure::from(&error));
        if size < SMALLEST_TEST_FILE {
            obstacle.get_or_insert_with(|| {
                Failure::new(
                    ErrorCode::NoRoom,
                    format!("{} of free space is too little for a test file", space.free),
                )
            });
        }
        // Nobody is asked for a write that cannot be made, or that could show nothing of a drive.
        let is_worth_asking = obstacle.is_none() && !drive.intermediaries().contains(&Intermediary::Memory);
        let may_write = match self.is_thorough {
            true => consent.to_write_at(folder).map(|()| true)?,
            false => {
                consent.yes || !wariness.needs_yes(&volume) || (is_worth_asking && consent.says_yes(folder))
            }
        };
        if may_write && obstacle.is_none() {
            let tried = ssdlab_device::create_scratch(folder, Bytes::kib(4));
            obstacle = tried.err().map(|error| Failure::from(&error));
        }
        (request.lacks_yes, request.is_system_drive, setup.access.yes) =
            (!may_write, space.is_for_system, may_write);
        request.is_encrypted = volume.is_encrypted_whole();
        if may_write && obstacle.is_none() {
            setup.access.size = Some(size);
            return Ok(setup);
        }
        request.obstacle = obstacle;
        // A file that is already there still gives the speed of reading, and so does the drive's device.
        let file = volume.large_file(!may_write).map(|file| file.into_os_string().into());
        let device =
            || drive.path.clone().filter(|path| ssdlab_device::open_read_only(Path::new(path)).is_ok());
        match file.or_else(|| device().map(TargetName::from)) {
            Some(target) => setup.target = target,
            // With a size, the folder's files are not listed to add up their lengths.
            None => setup.access.size = Some(Bytes(0)),
        }
        Ok(Setup { read_only: true, keeps_folder_as_it_is: true, ..setup })
    }

    /// The working folder is often on the drive under test. That may be full or read-only, a fake may lose the result,
    /// and if it `is_only_read`, the result must not be the write that harms it.
    fn result_folder(&self, kind: TargetKind, is_only_read: bool) -> Result<PathBuf> {
        let is_on_drive = |place: &Path| {
            kind != TargetKind::Simulated
                && is_on_drive_of(place, Path::new(&self.target))
                && !Volume::of(place).is_system()
        };
        if let Some(out) = &self.out {
            return match is_only_read && is_on_drive(out) {
                true => Err(Error::input(format!(
                    "{} is on the drive under test, and a fake drive can lose its files when it is written to",
                    out.display()
                ))
                .fix("name a folder on another drive with --out, or add --yes")),
                false => Ok(out.clone()),
            };
        }
        let is_usable = |place: &&Path| {
            !((is_only_read || self.is_thorough) && is_on_drive(place))
                && ssdlab_device::free_space(place).is_ok_and(|free| free >= Bytes::mib(2))
                && tempfile::tempfile_in(place).is_ok()
        };
        let (here, temporary, home) = (Path::new("."), std::env::temp_dir(), std::env::home_dir());
        match [here, &temporary].into_iter().chain(home.as_deref()).find(is_usable) {
            Some(place) => Ok(dated_folder(if place == here { Path::new("") } else { place })),
            None => Err(Error::input("there is no place for the result")
                .fix("name a folder on another drive with --out")),
        }
    }
}

/// `usual` is the plan's own size.
fn test_file_size(drive: &Identity, space: Space, is_thorough: bool, usual: Bytes) -> Bytes {
    let half = Bytes(space.free.0 / 2).min(space.usable);
    // Other programs go on writing to the system's drive, and any filesystem needs a little to record a large file.
    let slack = Bytes::mib(5).0 + if space.is_for_system { space.usable.0 / 100 } else { 0 };
    let most = Bytes(space.usable.0.saturating_sub(slack));
    let size = match () {
        () if drive.intermediaries().contains(&Intermediary::Memory) => SMALL_TEST_FILE.min(half),
        () if is_thorough => most,
        () if drive.keeps_file_blocks => SMALL_TEST_FILE.min(half),
        // The speed is then measured over what the proof has written, where the queue depth is real.
        () if drive.file_io.extends_in_turn => QUICK_PROOF.min(half),
        () => usual.min(half),
    };
    let is_fat = matches!(drive.filesystem.as_deref(), Some("vfat" | "msdos" | "FAT32" | "FAT"));
    size.min(most).min(if is_fat { LARGEST_ON_FAT } else { size }).round_down(Bytes::mib(1))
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

/// The check of a drive that only smartctl has seen. It is stored if there is an `out`.
pub fn check_report(path: &Path, claims: Claims, out: Option<&Path>) -> Result<Review> {
    let smartctl::Report { tool, identity, health } = smartctl::read(path)?;
    let plan = load_plan()?;
    let skipped = |test| TestRun { test, status: Status::Skipped(Skip::NoDriveAtHand), ..TestRun::default() };
    let runs = (0..plan.tests.len()).map(skipped).collect();
    let header = Header {
        ssdlab: env!("CARGO_PKG_VERSION").to_owned(),
        label: identity.model.clone().unwrap_or_else(|| "unnamed drive".to_owned()),
        started: ssdlab_runner::wall_clock(),
        origin: Origin::Imported { tool },
        check: Some(CheckRequest {
            claims,
            stated_capacity: identity.capacity,
            health,
            ..CheckRequest::default()
        }),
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

#[cfg(test)]
mod tests {
    use ssdlab_device::Platform;

    use super::*;

    fn quick_size(platform: Platform, filesystem: &str) -> Bytes {
        let space = Space { free: Bytes::gib(900), usable: Bytes::gib(891), is_for_system: false };
        let usual = load_plan().unwrap().file_size.unwrap();
        test_file_size(&platform.file_on(Some(filesystem), Identity::default()), space, false, usual)
    }

    #[test]
    fn exfat_gets_a_small_file_on_every_system() {
        let mac = Platform::MacOs { has_nocache_ext: true };
        let windows = Platform::Windows { is_remote: false };
        for (platform, filesystem) in [
            (Platform::Linux, "exfat"),
            (windows, "exFAT"),
            (windows, "FAT32"),
            (mac, "exfat"),
            (mac, "msdos"),
        ] {
            assert_eq!(quick_size(platform, filesystem), Bytes::mib(256), "{platform:?} {filesystem}");
        }
        assert!(
            quick_size(mac, "apfs") > Bytes::gib(14) && quick_size(Platform::Linux, "ext4") > Bytes::gib(14)
        );
    }

    #[test]
    fn on_ntfs_the_proof_has_written_all_of_the_file_before_it_is_timed() {
        let plan = load_plan().unwrap();
        let plan::Step::Prove { span, .. } = &plan.tests[0].steps[0] else { panic!("the proof comes first") };
        let size = quick_size(Platform::Windows { is_remote: false }, "NTFS");
        assert_eq!((span.of(size), size), (size, Bytes::gib(2)));
    }
}
