//! `ssdlab show`.

use std::path::PathBuf;

use ssdlab_analysis::analyse;
use ssdlab_model::error::Result;
use ssdlab_report::{json, terminal};

use super::review::read_one;
use super::{Session, output};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The folder that --out named
    result: PathBuf,
    /// Print one JSON document, with every measurement
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    let analysed = analyse(read_one(&args.result)?);
    if args.json {
        output::print_json(&json::review_json(&analysed))
    } else {
        output::print(&terminal::review_text(&analysed))
    }
}
