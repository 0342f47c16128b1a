//! The rules for running more tests into a stored result.

use std::path::Path;

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::plan::Plan;
use ssdlab_model::result::{Member, Origin, Review, Status, TargetInfo, TargetKind};
use ssdlab_model::units::Bytes;

const START_ANEW: &str = "start a new review with --out, and set the two side by side with `ssdlab report`";

/// Refuses a result that cannot take more tests.
pub(crate) fn check_stored(stored: &Review, folder: &Path) -> Result<()> {
    let target = &stored.header.target;
    let (what, fix) = match () {
        () if matches!(stored.header.origin, Origin::Imported { .. }) => {
            ("holds another tool's figures", START_ANEW)
        }
        () if stored.header.check.is_some() => ("holds a check, not a review", START_ANEW),
        () if target.kind == TargetKind::Folder && target.read_only => {
            ("was made without a test file", START_ANEW)
        }
        () if !stored.is_complete() => ("is not complete", "finish it first with `ssdlab resume`"),
        () => return Ok(()),
    };
    Err(Error::input(format!("{} {what}", folder.display())).fix(fix))
}

/// Keeps the tests that the result lacks or only skipped, and says which it has already.
pub(crate) fn keep_new_tests(
    plan: &mut Plan,
    stored: &Review,
    asked_repeats: Option<u32>,
) -> Result<Option<String>> {
    plan.repeats = stored.header.plan.repeats.max(1);
    if let Some(asked) = asked_repeats.filter(|asked| *asked != plan.repeats) {
        return Err(Error::input(format!("the result has {} of each test, not {asked}", runs(plan.repeats)))
            .fix(message!("leave out {Repeats}")));
    }
    let is_held = |name: &str| {
        stored
            .runs
            .iter()
            .any(|run| run.status == Status::Done && stored.test_of(run).name.eq_ignore_ascii_case(name))
    };
    if plan.tests.iter().all(|test| test.power_cut().is_some() && is_held(&test.name)) {
        return Err(Error::input("the result already holds a power-cut test")
            .fix(message!("to add a cut to it, use `ssdlab resume` with {Again}")));
    }
    let held: Vec<String> =
        plan.tests.extract_if(.., |test| is_held(&test.name)).map(|test| test.name).collect();
    match (held.join(", "), plan.tests.is_empty()) {
        (held, true) => {
            Err(Error::input(format!("the result already holds {held}, and results are never overwritten"))
                .fix(message!(
                    "choose other tests with {Only}, or give a test another `name` in a plan of your own"
                )))
        }
        (held, false) => {
            Ok((!held.is_empty()).then(|| format!("Not run again, as the result holds them: {held}.")))
        }
    }
}

fn runs(count: u32) -> String {
    if count == 1 { "1 run".to_owned() } else { format!("{count} runs") }
}

/// The size to open a stored target with, so that all of a result's tests cover the same bytes.
pub(crate) fn size_to_reopen(stored: &TargetInfo) -> Option<Bytes> {
    // A size would keep back the last sectors of a stripe's drives, and with them their own erase.
    Some(stored.capacity).filter(|_| stored.size_asked || stored.kind != TargetKind::Device)
}

/// Refuses any target but the drive of the result, reached in the same way. `host` is this machine's name.
pub(crate) fn check_same_drive(stored: &Review, now: &TargetInfo, host: Option<&str>) -> Result<()> {
    let then = &stored.header.target;
    let is_same_host = stored.header.system.host.as_deref() == host;
    let difference = match then.members.len() == now.members.len() {
        true => {
            then.members.iter().zip(&now.members).find_map(|(then, now)| difference(then, now, is_same_host))
        }
        false => Some("is another number of drives".to_owned()),
    };
    let Some(difference) = difference else { return Ok(()) };
    Err(Error::input(format!("the result is of {}, and {} {difference}", then.spec, now.spec))
        .fix(START_ANEW))
}

fn difference(then: &Member, now: &Member, is_same_host: bool) -> Option<String> {
    let marks = |member: &Member| {
        let drive = member.identity.as_listed().clone();
        (drive.model, drive.serial, drive.unique_id, drive.partition, drive.capacity)
    };
    let (was, is) = (then.identity.as_listed(), &now.identity);
    let is_same_drive = marks(then) == marks(now)
        && match then.kind {
            TargetKind::Simulated | TargetKind::Null => then.spec == now.spec,
            _ if was.serial.is_some() => true,
            // Nothing names the drive itself, so it must be in the same place.
            _ => is_same_host && if was.path.is_some() { was.path == is.path } else { then.spec == now.spec },
        };
    Some(match () {
        () if !is_same_drive => "is another drive".to_owned(),
        () if (then.kind, &was.filesystem, &was.layers) != (now.kind, &is.filesystem, &is.layers) => {
            "reaches that drive in another way".to_owned()
        }
        () if was.firmware != is.firmware => {
            let [was, is] = [was, is].map(|drive| drive.firmware.as_deref().unwrap_or("unknown"));
            format!("has firmware {is} now, not {was}")
        }
        () => return None,
    })
}
