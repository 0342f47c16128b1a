//! `ssdlab report`.

use std::path::PathBuf;

use ssdlab_model::text::printable;

use super::results::ResultArgs;
use super::{Session, output};
use crate::destination::is_standard_output;
use crate::{Report, Result};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab report mine rivals/ --prices prices.csv --out review.html")]
pub(super) struct Args {
    #[command(flatten)]
    chosen: ResultArgs,
    /// The page to write; - is standard output
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Replace a file that is read-only, or that is not an earlier report
    #[arg(long)]
    force: bool,
    /// A list or a grid of prices in CSV, TSV or xlsx; may be repeated
    #[arg(long, value_name = "FILE")]
    prices: Vec<PathBuf>,
    /// Makers' specifications and rated figures in TOML; may be repeated
    #[arg(long, value_name = "FILE")]
    specs: Vec<PathBuf>,
    /// Show which drives pass these limits [default: those that each was reviewed with]
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    let limits = args.limits.as_deref().map(ssdlab_model::limits::read).transpose()?;
    let report = Report {
        results: crate::api::Results { limits, ..args.chosen.into() },
        prices: args.prices,
        specs: args.specs,
        limits_file: args.limits,
        force: args.force,
    };
    let (notices, verdict) = report.write_and_judge(&args.out)?;
    notices.iter().for_each(|notice| output::note(notice));
    if is_standard_output(&args.out) {
        return Ok(());
    }
    output::print(&format!("{verdict}Wrote {}", printable(&args.out.display().to_string())))
}
