//! `ssdlab resume`.

use std::path::PathBuf;

use super::Session;
use super::review::run_and_print;
use super::target::{EngineChoice, SafetyArgs};
use crate::api::Access;
use crate::{Result, Resume};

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
    let access = Access { engine: args.engine.and_then(EngineChoice::engine), ..args.safety.access() };
    let resume =
        Resume { folder: args.result, meter: args.meter, changes_engine: args.engine.is_some(), access };
    run_and_print(resume.prepare()?, args.json, session)
}
