//! `ssdlab check`: is this drive what the box says?

use std::path::PathBuf;

use anstyle::Style;
use ssdlab_analysis::check::Verdict;
use ssdlab_model::number::{DecimalMark, is_ambiguous_number, parse_number, parse_ungrouped};
use ssdlab_model::result::{Claims, TargetKind};
use ssdlab_model::target::TargetName;
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_report::json::review_json;
use ssdlab_report::terminal::{Page, check_text};

use super::target::SafetyArgs;
use super::{Session, output, review};
use crate::api::{Check, check_report};
use crate::{Error, Forecast, Result, Review};

/// The fastest drives are rated near 15 GB/s and the slowest cards near 10 MB/s, so a smaller number could be either.
const LEAST_WITHOUT_UNIT: f64 = 20.0;

const EXAMPLES: &str = "\
Examples:
  ssdlab check . --new --rated-read 7000 --rated-write 6000   the drive that holds this folder
  ssdlab check /media/stick --thorough                        prove all of its free space
  ssdlab check --smartctl paste.txt --new                     a seller's report, before you buy

A fake drive can lose its files when it is written to. So if the drive holds files, ssdlab asks before it writes,
unless the system runs from that drive; --thorough asks there too. Without a yes, a check only reads.

Exit status: 1 if an answer is `fail`; 2 if --thorough gets no yes.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder on the drive, or its device, which is only read unless you add --destroy
    #[arg(required_unless_present = "smartctl")]
    target: Option<TargetName>,
    /// Judge what `smartctl -x` printed, as text or JSON, in place of a drive
    #[arg(long, value_name = "FILE", conflicts_with_all = ["target", "thorough", "destroy", "rated_read", "rated_write"])]
    smartctl: Option<PathBuf>,
    /// The sequential read speed on the box, such as 7000 or 7GB/s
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

/// Without a unit it is in MB/s. Boxes group thousands with a comma or a point, so `7.450` is 7,450.
fn rated_speed(text: &str) -> Result<f64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let readings = [DecimalMark::Point, DecimalMark::Comma].map(|mark| parse_number(number.trim(), mark));
    let grouped = readings.into_iter().flatten().reduce(f64::max);
    let speed = match unit.trim().to_lowercase().as_str() {
        _ if ["Gb/s", "Gbps", "Mbps"].contains(&unit.trim()) => {
            return Err("that is a link's speed in bits; give the drive's, such as 550 or 7GB/s".to_owned());
        }
        "" if grouped.is_some_and(|speed| (0.0..LEAST_WITHOUT_UNIT).contains(&speed)) => {
            return Err(format!(
                "is that {0}GB/s or {0}MB/s? Give the unit, or the speed in MB/s",
                number.trim()
            ));
        }
        "" | "mb/s" => grouped,
        "gb/s" => parse_ungrouped(number.trim()).map(|speed| 1000.0 * speed),
        _ => None,
    };
    speed
        .filter(|speed| (1.0..1e6).contains(speed))
        .ok_or_else(|| "give the speed in MB/s, such as 7000".to_owned())
}

/// On a box, `1T` is a decimal terabyte, and `1.000 GB` or `1,000 GB` is the same.
fn rated_capacity(text: &str) -> Result<Bytes, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let is_grouped = is_ambiguous_number(number.trim()) && !unit.starts_with(['T', 't']);
    let number = if is_grouped { number.replace(['.', ','], "") } else { number.replace(',', ".") };
    let bytes = if unit.len() == 1 && !unit.eq_ignore_ascii_case("b") { "B" } else { "" };
    let size = format!("{number}{unit}{bytes}").parse::<Bytes>().ok().filter(|size| size.0 >= 1_000_000);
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
    let text = format!("Checking {}. It takes {time}, and writes {writes}.", forecast.header.label);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rating_is_read_as_its_box_prints_it() {
        for text in ["7450", "7,450", "7.450", "7 450 MB/s", "7.45GB/s", "7,45 GB/s", "7.450 gb/s"] {
            assert_eq!(rated_speed(text).map(f64::round), Ok(7450.0), "{text}");
        }
        assert_eq!(rated_speed("10MB/s"), Ok(10.0));
        for text in
            ["7.0", "7", "14,5", "0", "-500", "6Gb/s", "10 Gbps", "7000000000", "7000 IOPS", "nan", ""]
        {
            assert!(rated_speed(text).is_err(), "{text}");
        }
        for text in ["1.92T", "1,92 TB", "1.920TB", "1.920 GB", "1,920GB", "1920g"] {
            assert_eq!(rated_capacity(text), Ok(Bytes(1_920_000_000_000)), "{text}");
        }
        assert!(["2", "2.0", "2000", "TB"].iter().all(|text| rated_capacity(text).is_err()));
    }
}
