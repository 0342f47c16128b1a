//! `ssdlab export`.

use std::path::PathBuf;

use super::results::ResultArgs;
use super::{Session, output};
use crate::Result;
use crate::api::{Export, ExportFormat};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    chosen: ResultArgs,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: ExportFormat,
    /// The file or folder to write; - is standard output, for csv, md, summary, svg and fio-json
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Replace a file that is no such export, and whose ending is not the format's
    #[arg(long)]
    force: bool,
    /// For svg and png: only the charts whose file name contains this
    #[arg(long, value_name = "NAME")]
    chart: Option<String>,
}

pub(super) fn run(Args { chosen, format, out, force, chart }: Args, _session: &Session) -> Result<()> {
    let export = Export { results: chosen.into(), format, out, force, chart };
    output::wrote(&export.out, &format!("Wrote {}", export.write(output::note)?))
}
