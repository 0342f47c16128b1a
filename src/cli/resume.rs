//! `ssdlab resume`: goes on with a review, on the same drive wherever it now is.

use std::path::PathBuf;

use super::Session;
use super::progress::Progress;
use super::review::{conclude, open_meter, read_one, write_report};
use super::target::SafetyArgs;
use crate::device;
use crate::error::{Error, Result};
use crate::io::Engine;
use crate::result::{self, Header, Journal, Member, TargetKind};
use crate::runner::{self, Controls, Ended};
use crate::target::{Options, Target};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The result folder of the review
    #[arg(value_name = "DIR")]
    result: PathBuf,
    /// The review's power meter, needed again if it is a command: a stored command is never run
    #[arg(long)]
    meter: Option<String>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    safety: SafetyArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    let stored = read_one(&args.result)?;
    let ended =
        if stored.is_complete() { Ended { review: stored, failure: None } } else { go_on(&args, session)? };
    let (analysed, failure) = write_report(ended, &args.result);
    conclude(&analysed, failure, &args.result, args.json)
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
    runner::check_inputs(&stored.header.plan, &session.cancel)?;
    let target = reopen(&stored.header, args)?;
    let progress = Progress::new(&target);
    Ok(runner::resume(
        &target,
        stored,
        journal,
        &Controls { meter, ..args.safety.controls(session, &progress) },
    ))
}

fn reopen(header: &Header, args: &Args) -> Result<Target> {
    let stored = &header.target;
    let locate = |member: &Member| match member.kind {
        TargetKind::Device => Ok(device::find(&member.identity)?.display().to_string()),
        TargetKind::Folder | TargetKind::File if !std::path::Path::new(&member.spec).exists() => {
            Err(Error::input(format!("{}, which was being tested, is gone", member.spec))
                .fix("mount or restore it first"))
        }
        _ => Ok(member.spec.clone()),
    };
    let members = stored.members.iter().map(locate).collect::<Result<Vec<_>>>()?;
    let options = Options {
        size: Some(stored.capacity),
        stripe: stored.stripe,
        engine: [Engine::IoUring, Engine::Aio, Engine::Iocp, Engine::Threads]
            .into_iter()
            .find(|engine| engine.name() == stored.engine),
        writes: !stored.read_only,
        consent: args.safety.consent(Some(&args.result)),
        seed: header.seed,
        ..Options::default()
    };
    let mut target = Target::open_members(&stored.spec, &members, &options)?;
    target.info.size_asked = stored.size_asked;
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
