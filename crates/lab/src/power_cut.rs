//! What a power-cut test needs beyond other reviews: a record on another drive, a test file that outlives the process,
//! and rounds that go on after the drive has been away.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ssdlab_device::{ConsentRule, Question, Risk};
use ssdlab_model::error::{Error, ErrorKind, Result, message};
use ssdlab_model::plan::Plan;
use ssdlab_model::result::{CutEnd, Member, Review, TargetInfo, TargetKind};
use ssdlab_model::target::TargetName;
use ssdlab_runner::{Ended, PowerSwitch};

use crate::prepared::Work;
use crate::result_folder::{Place, first_usable, named_or_dated};
use crate::{Choices, Resume, Stop};

/// Long enough for a drive's capacitors to drain, so that it really starts anew.
const TIME_OFF: Duration = Duration::from_secs(3);
/// After a sudden loss of power, a large drive may take minutes to rebuild its map.
const TIME_TO_COME_BACK: Duration = Duration::from_secs(180);
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

/// A cut can damage any file on the drive, so a plan that has one asks more.
pub(crate) fn consent_rule(plan: &Plan) -> ConsentRule {
    if plan.cuts_power() { ConsentRule::OfPowerCut } else { ConsentRule::default() }
}

/// The folder that the user named, or else a dated one, which for this test is on another drive if there is one.
pub(crate) fn result_folder(
    named: Option<&Path>,
    choices: &Choices,
    targets: &[TargetName],
) -> Result<PathBuf> {
    let paths: Vec<PathBuf> = targets.iter().flat_map(TargetName::paths).collect();
    let is_wanted = named.is_none() && choices.plan.as_deref() == Some(Path::new("power-cut"));
    let elsewhere = || first_usable(&[Place::Working, Place::Home], |place| is_on_any(place, &paths));
    is_wanted.then(elsewhere).flatten().map_or_else(|| named_or_dated(named), |(folder, _)| Ok(folder))
}

fn is_on_any(place: &Path, targets: &[PathBuf]) -> bool {
    targets.iter().any(|target| ssdlab_device::is_on_drive_of(place, target))
}

/// Refuses what would make the test worthless. `paths` are those of the target.
pub(crate) fn check_setup(plan: &Plan, paths: &[PathBuf], out: &Path, has_switch: bool) -> Result<()> {
    match plan.cuts_power() {
        false if has_switch => Err(Error::input(message!("{PowerSwitch} is only for a power-cut test"))
            .fix(message!("add {Plan} power-cut, or leave it out"))),
        true if has_switch && paths.is_empty() => Err(Error::input("this target has no power to switch")
            .fix(message!("leave out {PowerSwitch}; a simulated drive cuts its own power"))),
        true if plan.repeats > 1 => Err(Error::input("the cuts of a power-cut test add up, so it takes no repeats")
            .fix(message!("leave out {Repeats}; use {PowerSwitch} with {Set} cuts=N, or resume with {Again}"))),
        true if is_on_any(out, paths) => Err(Error::input(format!(
            "the result would be in {}, on the drive under test. It holds the record of what the drive acknowledged, \
             and a drive that loses writes would lose that record too",
            out.display()
        ))
        .fix(message!("name a folder on another drive with {Out}"))),
        _ => Ok(()),
    }
}

pub(crate) fn new_file_name() -> String {
    format!("ssdlab-power-cut-{:012x}.bin", ssdlab_runner::default_seed(""))
}

/// What the user must know before cutting a real drive's power.
pub(crate) fn warnings(plan: &Plan, target: &TargetInfo, out: &Path) -> Vec<String> {
    if !plan.cuts_power() || matches!(target.kind, TargetKind::Simulated | TargetKind::Null) {
        return Vec::new();
    }
    let out = std::path::absolute(out).unwrap_or_else(|_| out.to_owned());
    let folder = out.ancestors().find_map(|folder| ssdlab_device::open_folder(folder).ok());
    let note = match folder.is_some_and(|folder| folder.device.is_memory()) {
        true => " That folder is in memory, so cut the power of the drive alone, and not of the machine.",
        false => "",
    };
    vec![
        format!("Warning: {}", ConsentRule::POWER_CUT_WARNING),
        format!("What the drive acknowledges is recorded in {}.{note}", out.display()),
    ]
}

/// The folder that now holds a member's test file. A drive that comes back may be mounted in another place.
pub(crate) fn find_folder(member: &Member) -> Option<PathBuf> {
    let (stored, name) = (member.path(), member.kept_file.as_ref()?);
    let tails: Vec<&Path> = stored.ancestors().filter_map(|top| stored.strip_prefix(top).ok()).collect();
    let mounts = ssdlab_device::attached();
    let elsewhere = mounts.iter().flat_map(|mount| tails.iter().map(|tail| mount.join(tail)));
    std::iter::once(stored.clone()).chain(elsewhere).find(|folder| folder.join(name).is_file())
}

/// The rounds that are made with the user's switch.
pub(crate) struct Rounds {
    pub switch: PowerSwitch,
    /// Those that are yet to begin.
    pub left: u32,
}

impl Rounds {
    pub fn new(command: &str, plan: &Plan, target: &TargetInfo) -> Self {
        let left = plan.tests.iter().find_map(|test| test.power_cut()).map_or(0, |spec| spec.cuts);
        Self { switch: PowerSwitch::new(command, &target.spec), left }
    }

    /// Switches the drive on again, whatever has ended the round. If that was the cut, opens the drive for the next.
    pub fn come_back(&mut self, folder: &Path, ended: &Ended, stop: &Stop) -> Result<Option<Work>> {
        let _ = stop.0.sleep(TIME_OFF);
        self.switch.turn(true)?;
        self.left -= 1;
        let was_cut = ended.review.open_cut().is_some_and(|cut| cut.end == Some(CutEnd::DriveStopped));
        was_cut.then(|| self.wait_for_drive(folder, &ended.review, stop)).transpose()
    }

    /// Waits for the drive of `review`, and takes it through the guard again. The user has already consented to this
    /// drive, and `resume` accepts no other.
    fn wait_for_drive(&self, folder: &Path, review: &Review, stop: &Stop) -> Result<Work> {
        let consent = |question: &Question| match &question.risk {
            Risk::Destroy { id, .. } => Some(id.clone()),
            _ => Some("yes".to_owned()),
        };
        let resume =
            Resume { again: self.left > 0, meter: review.header.meter.clone(), ..Resume::new(folder) };
        let began = Instant::now();
        loop {
            stop.0.sleep(BETWEEN_LOOKS)?;
            // A filesystem that is not mounted yet looks like one that has lost the file.
            let is_away = |member: &Member| member.kept_file.is_some() && find_folder(member).is_none();
            let is_late = began.elapsed() >= TIME_TO_COME_BACK;
            if !is_late && review.header.target.members.iter().any(is_away) {
                continue;
            }
            match resume.prepare_asking(Some(&consent)) {
                Err(error) if !is_late && error.kind() != ErrorKind::Interrupted => {}
                Err(error) => {
                    return Err(Error::failed(format!("the drive did not come back in {} s: {}", TIME_TO_COME_BACK.as_secs(), error.cause()))
                        .fix("connect it, and run `ssdlab resume`; if it stays away, the power cut has destroyed it"));
                }
                Ok(prepared) => return Ok(prepared.work),
            }
        }
    }
}
