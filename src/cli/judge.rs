//! `ssdlab judge`, and how any command with limits ends.

use std::path::PathBuf;

use ssdlab_analysis::qualify::{Qualification, qualify};
use ssdlab_model::limits;
use ssdlab_report::qualification;
use ssdlab_report::terminal::qualification_text;

use super::junit::{Junit, JunitArgs};
use super::output;
use crate::api::Results;
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab judge tray --limits limits.toml --junit junit.xml")]
pub(super) struct Args {
    /// Result folders, or folders of them
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,
    /// A file of minimums and maximums [default: those that each was reviewed with]
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
    #[command(flatten)]
    junit: JunitArgs,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(super) fn require_pass(qualified: &Qualification) -> Result<()> {
    let (all, passed) =
        (qualified.drives.len(), qualified.drives.iter().filter(|drive| drive.has_passed()).count());
    match all {
        _ if passed == all || !qualified.has_limits() => Ok(()),
        1 => Err(Error::failed("the drive did not pass")),
        _ => Err(Error::failed(format!("{} of {all} drives did not pass", all - passed))),
    }
}

pub(super) fn run(args: Args) -> Result<()> {
    args.junit.clone().around(args.limits.clone(), |junit| judge(args, junit))
}

fn judge(args: Args, junit: &Junit) -> Result<()> {
    let limits = args.limits.as_deref().map(limits::read).transpose()?;
    let results = Results { paths: args.results, limits, ..Results::default() }.load()?;
    if let Some(result) = results.iter().find(|result| result.review.header.limits.is_empty()) {
        return Err(Error::input(format!("{} was reviewed with no limits", result.review.header.label))
            .fix("give a file of them with --limits; `ssdlab limits` drafts one from good drives"));
    }
    let qualified = qualify(&results);
    match (junit.is_standard_output(), args.json) {
        (true, _) => {}
        (_, true) => output::print_json(&qualification::json(&qualified))?,
        (_, false) => output::print(&qualification_text(&qualified))?,
    }
    junit.write(&qualified).and_then(|()| require_pass(&qualified))
}
