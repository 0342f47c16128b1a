//! `ssdlab show`.

use std::path::PathBuf;

use ssdlab_model::error::Result;
use ssdlab_report::{json, terminal};

use super::{Session, output};
use crate::Review;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The folder that --out named
    result: PathBuf,
    /// Print one JSON document, with every measurement
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    let batch = crate::api::Results::of_batch(&args.result);
    if !batch.paths.is_empty() {
        return super::review::print_batch(
            &args.result,
            &ssdlab_analysis::qualify::qualify(&batch.load()?),
            args.json,
        );
    }
    let review = Review::open(&args.result)?;
    if args.json {
        output::print_json(&json::review_json(review.analysed()))
    } else {
        output::print(&terminal::review_text(review.analysed()))
    }
}
