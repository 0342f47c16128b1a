//! `ssdlab resume`.

use std::path::PathBuf;

use super::Session;
use super::junit::JunitArgs;
use super::review::{run_and_print, run_batch};
use super::target::{EngineChoice, SafetyArgs};
use crate::api::{Access, PreparedBatch};
use crate::{Result, Resume};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The result folder of the review, or the folder of a whole batch
    #[arg(value_name = "DIR")]
    result: PathBuf,
    /// The review's power meter, needed again if it is a command: a stored command is never run
    #[arg(long)]
    meter: Option<String>,
    /// How requests reach the kernel, if the review's own engine no longer works [default: that one]
    #[arg(long, value_enum)]
    engine: Option<EngineChoice>,
    #[command(flatten)]
    junit: JunitArgs,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    safety: SafetyArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    let access = Access { engine: args.engine.and_then(EngineChoice::engine), ..args.safety.access() };
    let resume = Resume {
        folder: args.result,
        meter: args.meter,
        changes_engine: args.engine.is_some(),
        access,
        ..Resume::default()
    };
    args.junit.around(None, |junit| match PreparedBatch::resume(&resume)? {
        Some(batch) => run_batch(batch, junit, args.json, session),
        None => run_and_print(resume.prepare()?, junit, args.json, session),
    })
}
