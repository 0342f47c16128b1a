//! `ssdlab import`.

use std::path::PathBuf;

use ssdlab_analysis::analyse;
use ssdlab_formats::import::{
    LatencyUnit, ResultOptions, SeriesKind, SeriesOptions, load_results, load_series,
};
use ssdlab_model::error::Result;
use ssdlab_model::result::{Input, Journal};
use ssdlab_model::units::Bytes;
use ssdlab_report::{json, terminal};

use super::{Session, output};
use crate::destination::check_result_folder;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// One drive's results: fio's output or logs, the text of CrystalDiskMark, AS SSD or yabs, Iometer's CSV, or
    /// DiskSpd's XML or text
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A new folder for the result and its report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The drive's name in reports [default: as the file names it, else the file's name]
    #[arg(long, value_name = "LABEL")]
    name: Option<String>,
    /// Of a file with several drives or runs: which to import, counted from 1 [default: all, if they are of one drive]
    #[arg(long, value_name = "N", value_delimiter = ',', conflicts_with = "kind")]
    part: Vec<usize>,
    /// Analyse speed over time as this test does: from fio's bandwidth or IOPS logs, or from a table with `seconds` and `mb_per_s` or `iops`
    #[arg(long = "as", value_name = "TEST", ignore_case = true, conflicts_with = "latency_unit")]
    kind: Option<SeriesKind>,
    /// With --as: the range that was written, against which steady state is judged
    #[arg(long, value_name = "SIZE", requires = "kind")]
    capacity: Option<Bytes>,
    /// With --as: the size of the requests, for a log that has only MB/s or only IOPS
    #[arg(long, value_name = "SIZE", requires = "kind")]
    bs: Option<Bytes>,
    /// With --as: the log is of a file, not of a whole drive
    #[arg(long, requires = "kind")]
    file_based: bool,
    /// The unit of fio's latency logs [default: ns, unless the figures can only be us]
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    latency_unit: Option<LatencyUnit>,
    /// Print one JSON document, as `show` does
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    check_result_folder(&args.out)?;
    let (label, capacity, block, is_file_based) =
        (args.name.as_deref(), args.capacity, args.bs, args.file_based);
    let mut review = match args.kind {
        Some(kind) => {
            load_series(&args.files, SeriesOptions { kind, label, capacity, block, is_file_based })?
        }
        None => load_results(
            &args.files,
            ResultOptions { label, latency_unit: args.latency_unit, parts: &args.part },
        )?,
    };
    // So that anonymising knows which of the result's words are the names of files.
    let input = |file: &PathBuf| Input { name: file.display().to_string(), ..Input::default() };
    review.header.inputs = Some(args.files.iter().map(input).collect());
    Journal::store(&args.out, &review)?;
    let analysed = [analyse(review)];
    if args.json {
        output::print_json(&json::review_json(&analysed[0]))?;
    } else {
        output::print(&terminal::review_text(&analysed[0]))?;
    }
    let report = args.out.join("report.html");
    crate::page::write(&analysed, &report)?;
    output::note(&format!("Report: {}", report.display()));
    Ok(())
}
