//! `ssdlab import`.

use std::path::PathBuf;

use super::{Session, output};
use crate::analysis::analyse;
use crate::error::Result;
use crate::import::load_results;
use crate::report::{html, json, terminal};
use crate::result::{Journal, check_unused};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// One drive's results: fio JSON or logs, CrystalDiskMark text, Iometer CSV, DiskSpd XML or text
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A new folder for the result and its report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The drive's name in reports [default: as the file names it, else the file's name]
    #[arg(long, value_name = "LABEL")]
    name: Option<String>,
    /// Print one JSON document, as `show` does
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    check_unused(&args.out)?;
    let review = load_results(&args.files, args.name.as_deref())?;
    Journal::store(&args.out, &review)?;
    let analysed = [analyse(review)];
    if args.json {
        output::print_json(&json::review_json(&analysed[0]))?;
    } else {
        output::print(&terminal::review_text(&analysed[0]))?;
    }
    let report = args.out.join("report.html");
    html::write(&analysed, &html::Extras::default(), &report)?;
    output::note(&format!("Report: {}", report.display()));
    Ok(())
}
