//! `ssdlab resume`: goes on with a review, on the same drive wherever it now is.

use std::ffi::OsString;
use std::path::PathBuf;

use ssdlab_device as device;
use ssdlab_device::io::Engine;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result::{self, Journal, Member, Review, TargetKind};
use ssdlab_runner::target::{Options, Target};
use ssdlab_runner::{self as runner, Aftercare, Controls, Ended};

use super::Session;
use super::progress::Progress;
use super::review::{conclude, open_meter, read_one, write_report};
use super::target::{EngineChoice, SafetyArgs};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The result folder of the review
    #[arg(value_name = "DIR")]
    result: PathBuf,
    /// The review's power meter, needed again if it is a command: a stored command is never run
    #[arg(long)]
    meter: Option<String>,
    /// How requests reach the kernel, if the review's own engine no longer works [default: that one]
    #[arg(long, value_enum)]
    engine: Option<EngineChoice>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    safety: SafetyArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    let stored = read_one(&args.result)?;
    let ended = if stored.is_complete() {
        Ended { review: stored, failure: None, aftercare: Aftercare::default() }
    } else {
        go_on(&args, session)?
    };
    conclude(write_report(ended, &args.result), &args.result, args.json)
}

fn go_on(args: &Args, session: &Session) -> Result<Ended> {
    let journal = Journal::reopen(&args.result)?;
    // Read again under the lock, in case the review was still running a moment ago.
    let stored = result::read(&args.result)?;
    if stored.header.target.members.is_empty() {
        return Err(Error::input(format!("{} does not say what was being tested", args.result.display()))
            .fix("start a new review"));
    }
    let meter = match (&args.meter, &stored.header.meter) {
        (None, Some(spec)) if spec.starts_with("command:") => {
            return Err(Error::input(format!("the review read its watts from `{spec}`"))
                .fix("give that again with --meter"));
        }
        (given, stored) => open_meter(given.as_deref().or(stored.as_deref()))?,
    };
    let plan = runner::plan_to_resume(&stored, &session.cancel)?;
    let target = reopen(&stored, args, &session.cancel)?;
    runner::check_memory(&plan, &target.info)?;
    let progress = Progress::new(&target);
    Ok(runner::resume(
        &target,
        stored,
        &plan,
        journal,
        &Controls { meter, ..args.safety.controls(session, &progress) },
    ))
}

fn reopen(review: &Review, args: &Args, cancel: &Cancel) -> Result<Target> {
    let (header, stored) = (&review.header, &review.header.target);
    let locate = |member: &Member| match member.kind {
        TargetKind::Device => device::find(&member.identity).map(OsString::from),
        TargetKind::Simulated => {
            runner::simulation_to_resume(review, &member.spec, cancel).map(OsString::from)
        }
        TargetKind::Folder | TargetKind::File if !member.path().exists() => {
            Err(Error::input(format!("{}, which was being tested, is gone", member.spec))
                .fix("mount or restore it first"))
        }
        _ => Ok(member.path().into()),
    };
    let members = stored.members.iter().map(locate).collect::<Result<Vec<_>>>()?;
    let own_engine = || {
        let engines = [Engine::IoUring, Engine::Aio, Engine::Iocp, Engine::Threads];
        engines.into_iter().find(|engine| engine.name() == stored.engine)
    };
    let options = Options {
        // A size would keep back the last sectors of a stripe's drives, and with them their own erase.
        size: Some(stored.capacity).filter(|_| stored.size_asked || stored.kind != TargetKind::Device),
        stripe: stored.stripe,
        engine: args.engine.map_or_else(own_engine, EngineChoice::engine),
        writes: !stored.read_only,
        consent: args.safety.consent(Some(&args.result)),
        seed: header.seed,
        ..Options::default()
    };
    let mut target = Target::open_members(&stored.spec, &members, &options)?;
    target.info.size_asked = stored.size_asked;
    if target.info.capacity != stored.capacity {
        return Err(Error::input(format!(
            "{} held {}, and now holds {}",
            stored.spec, stored.capacity, target.info.capacity
        ))
        .fix("start a new review"));
    }
    for (then, now) in stored.members.iter().zip(&target.info.members) {
        if (then.kind, &then.identity.serial, &then.identity.model)
            != (now.kind, &now.identity.serial, &now.identity.model)
        {
            return Err(Error::input(format!(
                "{} is no longer on the drive that was being tested",
                now.spec
            ))
            .fix("connect and mount that drive again, or start a new review"));
        }
    }
    Ok(target)
}
