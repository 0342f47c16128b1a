//! `ssdlab edit`.

use std::path::PathBuf;

use ssdlab_model::text::printable;

use super::output;
use crate::{Result, api};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  ssdlab edit result --name 'Acme X1 2TB' --note 'Under the heatsink of the board, at 23 °C'",
    group = clap::ArgGroup::new("change").required(true).multiple(true)
)]
pub(super) struct Args {
    /// The folder that --out named
    result: PathBuf,
    /// The drive's name in reports from now on
    #[arg(long, value_name = "LABEL", group = "change")]
    name: Option<String>,
    /// A remark for the report; may be repeated
    #[arg(long, value_name = "TEXT", group = "change")]
    note: Vec<String>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let report = api::edit(&args.result, args.name, args.note)?;
    output::print(&printable(&format!("Saved.\nReport: {}", report.display())))
}
