//! `ssdlab scan`: what cannot be read, and what reads slowly.

use std::path::PathBuf;

use ssdlab_analysis::findings::{Fact, ScanFact};
use ssdlab_model::units::Nanos;
use ssdlab_report::json::review_json;
use ssdlab_report::terminal::review_text;

use super::{Session, output, review};
use crate::api::{Access, prepare_scan};
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 1 if a block cannot be read.")]
pub(super) struct Args {
    /// A device, a file, or a folder whose files are read; nothing is written to any of them
    path: String,
    /// The result folder, which must be new or empty [default: ssdlab-DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Fail when a request to a device takes longer than this [default: 2min]
    #[arg(long, value_name = "DURATION")]
    io_timeout: Option<Nanos>,
}

pub(super) fn run(Args { path, out, json, io_timeout }: Args, session: &Session) -> Result<()> {
    let prepared = prepare_scan(path, out, Access { io_timeout, ..Access::default() })?;
    output::note(&format!(
        "Reading {}. Nothing is written to it.",
        prepared.forecast().header.target.capacity.decimal()
    ));
    review::run_then(prepared, session, |outcome| {
        let analysed = outcome.review().analysed();
        if json {
            output::print_json(&review_json(analysed))?
        } else {
            output::print(&review_text(analysed))?
        }
        let mut facts = analysed.tests.iter().flat_map(|test| &test.findings).map(|finding| &finding.fact);
        match facts.any(|fact| {
            matches!(fact, Fact::Scan(ScanFact::Unreadable { .. } | ScanFact::DamagedFiles { .. }))
        }) {
            true => Err(Error::failed("some blocks cannot be read")),
            false => Ok(()),
        }
    })
}
