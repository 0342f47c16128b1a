//! `ssdlab check`: is this drive what the box says?

use std::path::PathBuf;

use anstyle::Style;
use ssdlab_analysis::check::Verdict;
use ssdlab_model::number::{DecimalMark, parse_number};
use ssdlab_model::result::{Claims, TargetKind};
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_report::json::review_json;
use ssdlab_report::terminal::{Page, check_text};

use super::target::SafetyArgs;
use super::{Session, output, review};
use crate::api::{Check, check_report};
use crate::{Error, Forecast, Result, Review};

const EXAMPLES: &str = "\
Examples:
  ssdlab check . --new --rated-read 7000 --rated-write 6000   the drive that holds this folder
  ssdlab check /media/stick --thorough                        prove all of its free space
  ssdlab check --smartctl paste.txt --new                     a seller's report, before you buy

Exit status: 1 if an answer is `fail`.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder on the drive, or its device, which is only read unless you add --destroy
    #[arg(required_unless_present = "smartctl")]
    target: Option<String>,
    /// Judge what `smartctl -x` printed, as text or JSON, in place of a drive
    #[arg(long, value_name = "FILE", conflicts_with_all = ["target", "thorough", "destroy", "rated_read", "rated_write"])]
    smartctl: Option<PathBuf>,
    /// The sequential read speed on the box
    #[arg(long, value_name = "MB_PER_S", value_parser = rated_speed)]
    rated_read: Option<f64>,
    /// The sequential write speed on the box
    #[arg(long, value_name = "MB_PER_S", value_parser = rated_speed)]
    rated_write: Option<f64>,
    /// The capacity on the box, such as 2TB
    #[arg(long, value_name = "SIZE", value_parser = rated_capacity)]
    rated_capacity: Option<Bytes>,
    /// It was sold as new
    #[arg(long)]
    new: bool,
    /// Prove all of the device, or all of a folder's free space; that can take hours
    #[arg(long)]
    thorough: bool,
    /// The result folder, which must be new or empty [default: ssdlab-DATE-TIME; none with --smartctl]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    safety: SafetyArgs,
}

/// Boxes group thousands with a comma or a point, and no drive is rated at 7.45 MB/s.
fn rated_speed(text: &str) -> Result<f64, String> {
    let lower = text.to_lowercase();
    let number = lower.trim_end_matches("mb/s").trim();
    let readings = [DecimalMark::Point, DecimalMark::Comma].map(|mark| parse_number(number, mark));
    let speed = readings.into_iter().flatten().reduce(f64::max).filter(|speed| *speed >= 1.0);
    speed.ok_or_else(|| "give the speed in MB/s, such as 7000".to_owned())
}

/// On a box, `1T` is a decimal terabyte.
fn rated_capacity(text: &str) -> Result<Bytes, String> {
    let unit = if text.ends_with(['M', 'G', 'T', 'm', 'g', 't']) { "B" } else { "" };
    let size = format!("{text}{unit}").parse::<Bytes>().ok().filter(|size| size.0 >= 1_000_000);
    size.ok_or_else(|| "give the capacity with its unit, such as 500GB or 2TB".to_owned())
}

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    let claims = Claims {
        read_mb_per_s: args.rated_read,
        write_mb_per_s: args.rated_write,
        capacity: args.rated_capacity,
        is_new: args.new,
    };
    if let Some(path) = &args.smartctl {
        return print(&check_report(path, claims, args.out.as_deref())?, args.json);
    }
    let (target, access) = (args.target.unwrap_or_default(), args.safety.access());
    let prepared = Check { target, claims, is_thorough: args.thorough, out: args.out, access }.prepare()?;
    announce(prepared.forecast(), args.thorough);
    review::run_then(prepared, session, |outcome| print(outcome.review(), args.json))
}

fn announce(forecast: &Forecast, is_thorough: bool) {
    let time = match is_thorough {
        true => format!("about {} at 500 MB/s", Nanos::secs(forecast.time.as_secs() + 1)),
        false => "under two minutes".to_owned(),
    };
    let writes = match (forecast.target_kind(), forecast.max_bytes_written) {
        (TargetKind::Simulated, _) => "to no real drive".to_owned(),
        (_, 0) => "nothing".to_owned(),
        (_, bytes) => format!("up to {}", Bytes(bytes).decimal()),
    };
    let mut text = format!("Checking {}. It takes {time}, and writes {writes}.", forecast.header.label);
    if is_thorough && forecast.target_kind() == TargetKind::Folder && forecast.max_bytes_written > 0 {
        text += " A fake can lose the files that are already on it when it fills up. If you have no copy of them, press Ctrl-C now.";
    }
    let mut page = Page::default();
    page.paragraph("", Style::new(), &text);
    output::note(page.finish().trim_end());
}

fn print(review: &Review, json: bool) -> Result<()> {
    let analysed = review.analysed();
    let check = analysed.check.as_ref().ok_or_else(|| Error::failed("the result is not a check"))?;
    if json {
        output::print_json(&review_json(analysed))?
    } else {
        output::print(&check_text(analysed, check))?
    }
    if check.verdict() == Verdict::Fail { Err(Error::failed("the drive failed the check")) } else { Ok(()) }
}
