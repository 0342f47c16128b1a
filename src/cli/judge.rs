//! `ssdlab judge`, and how any command with limits ends.

use std::path::PathBuf;

use ssdlab_analysis::qualify::{Qualification, qualify};
use ssdlab_model::limits;
use ssdlab_report::qualification;
use ssdlab_report::terminal::qualification_text;

use super::output;
use crate::api::Results;
use crate::destination::{Destination, Terms, is_standard_output};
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

#[derive(Debug, clap::Args)]
pub(super) struct JunitArgs {
    /// Also write which drives pass as JUnit XML, for a CI system
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
}

/// Where the JUnit file goes, if one was asked for.
pub(super) struct Junit<'a>(Option<Destination<'a>>);

impl JunitArgs {
    pub fn claim<'a>(&self, inputs: &'a [PathBuf]) -> Result<Junit<'a>> {
        let claim =
            |path| Destination::claim(path, qualification::JUNIT, Terms { inputs, ..Terms::default() });
        // The usual advice is about --out and --force.
        let advise = |error: Error| error.fix("name a file of its own with --junit, such as junit.xml");
        self.junit.as_deref().map(claim).transpose().map(Junit).map_err(advise)
    }
}

impl Junit<'_> {
    pub fn write(self, qualified: &Qualification) -> Result<()> {
        self.0.map_or(Ok(()), |place| place.write(qualification::junit(qualified).as_bytes()))
    }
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
    let junit = args.junit.claim(args.limits.as_slice())?;
    let limits = args.limits.as_deref().map(limits::read).transpose()?;
    let results = Results { paths: args.results, limits, ..Results::default() }.load()?;
    if let Some(result) = results.iter().find(|result| result.review.header.limits.is_empty()) {
        return Err(Error::input(format!("{} was reviewed with no limits", result.review.header.label))
            .fix("give a file of them with --limits; `ssdlab limits` drafts one from good drives"));
    }
    let qualified = qualify(&results);
    match (args.junit.junit.as_deref().is_some_and(is_standard_output), args.json) {
        (true, _) => {}
        (_, true) => output::print_json(&qualification::json(&qualified))?,
        (_, false) => output::print(&qualification_text(&qualified))?,
    }
    junit.write(&qualified).and_then(|()| require_pass(&qualified))
}
