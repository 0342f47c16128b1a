//! `ssdlab power`.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::json;
use ssdlab_analysis as analysis;
use ssdlab_formats::power::{self, Alignment, Log, LogOptions};
use ssdlab_formats::table::{DecimalMark, parse_number};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result::{Journal, PowerLog, Record, Review};
use ssdlab_model::text::printable;
use ssdlab_model::units::{Nanos, figure, thousands};
use ssdlab_report::style::{FAINT, STRONG};
use ssdlab_report::terminal::Page;

use super::{Session, output};
use crate::api::{folder_of, read_one};
use crate::page;

const MAX_LINES: usize = 40;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Without --offset, --start or --by-load, the clocks are aligned by the log's time stamps if it has them, else by \
the pattern of idle and load, else the log is assumed to begin with the review. Attaching a log again replaces it.")]
pub(super) struct Args {
    /// The folder of a review that ran while the meter was recording
    result: PathBuf,
    /// The meter's log: Quarch, Nordic PPK2, Joulescope, INA219 or any table of time and watts
    log: PathBuf,
    /// How long the log had been running when the review began; negative if it began later
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true, group = "alignment")]
    offset: Option<String>,
    /// When the log's first row was taken, by the reviewing machine's clock
    #[arg(long, value_name = "TIME", group = "alignment")]
    start: Option<String>,
    /// Align by the pattern of idle and load, whatever the log's time stamps say
    #[arg(long, group = "alignment")]
    by_load: bool,
    /// The supply's voltage, for a log of current alone
    #[arg(long, alias = "voltage")]
    volts: Option<String>,
    /// Names for the log's columns, with units: 'time ms,-,power mW'
    #[arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true)]
    columns: Option<Vec<String>>,
    /// The time between rows, for a log without a time column
    #[arg(long, value_name = "DURATION")]
    interval: Option<Nanos>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    let mut review = read_one(&args.result)?;
    let folder = folder_of(&args.result)?;
    let near = review.header.started;
    let alignment = match (&args.offset, &args.start) {
        (Some(offset), _) => Alignment::Offset(signed_seconds(offset)?),
        (_, Some(start)) => Alignment::Start(power::parse_instant(start, near)?),
        _ if args.by_load => Alignment::ByLoad,
        _ => Alignment::Automatic,
    };
    let volts = args.volts.as_deref().map(volts).transpose()?;
    let log =
        Log::read(&args.log, &LogOptions { volts, columns: args.columns, interval: args.interval, near })?;
    let source = args.log.file_name().unwrap_or_default().to_string_lossy();
    let attached = power::attach(&review, &log, &source, alignment)
        .inspect_err(|_| output::note(&log.notes.join(" ")))?;
    let report = folder.join("report.html");
    page::claim(&report)?.draft()?;
    let mut journal = Journal::reopen(folder)?;
    attached.iter().try_for_each(|stretch| journal.append(&Record::PowerLog(stretch.clone())))?;
    journal.sync()?;
    review.power_logs.extend(attached.iter().cloned());
    let analysed = analysis::analyse(review);
    page::write_all(&analysed, folder)?;

    let (review, alignment) = (&analysed.review, &attached[0].alignment);
    let covered = covered(review, &attached);
    if args.json {
        let simulated = review.is_simulated();
        return output::print_json(
            &json!({ "simulated": simulated, "alignment": alignment, "notes": log.notes, "measurements": covered }),
        );
    }
    let mut text = format!(
        "Read {} rows over {}. {}\n",
        thousands(log.rows),
        Nanos::from_secs_f64(log.seconds()),
        log.notes.join(" ")
    );
    let _ = writeln!(text, "The alignment was {alignment}.\n");
    let text = printable(&text) + &render(review, &covered);
    output::print(&format!("{text}\nReport: {}", printable(&report.to_string_lossy())))
}

#[derive(serde::Serialize)]
struct Covered<'a> {
    test: &'a str,
    label: String,
    seconds: f64,
    watts: f64,
    joules: f64,
}

fn covered<'a>(review: &'a Review, attached: &[PowerLog]) -> Vec<Covered<'a>> {
    let logs: Vec<&PowerLog> = attached.iter().collect();
    let measurements = review.runs.iter().flat_map(|run| run.measurements.iter().map(move |m| (run, m)));
    (measurements.filter(|(_, measurement)| !measurement.tag.preparation))
        .filter_map(|(run, measurement)| {
            let draw = ssdlab_model::energy::draw(measurement, &logs).filter(|draw| draw.log.is_some())?;
            let (test, label) = (&review.test_of(run).name, measurement.marked_label());
            Some(Covered { test, label, seconds: draw.seconds, watts: draw.watts, joules: draw.joules() })
        })
        .collect()
}

fn render(review: &Review, covered: &[Covered]) -> String {
    let is_unsaid = review.is_simulated() && !review.header.label.contains("simulated");
    let simulated = if is_unsaid { " (simulated)" } else { "" };
    let mut text = format!("{STRONG}{}{simulated}{STRONG:#}\n", printable(&review.header.label));
    let row = |one: &Covered| {
        let [watts, joules] =
            [(one.watts, "W"), (one.joules, "J")].map(|(value, unit)| format!("{} {unit}", figure(value)));
        [format!("{}: {}", one.test, one.label), watts, joules]
            .map(|cell| (anstyle::Style::new(), cell))
            .to_vec()
    };
    text += &Page::table(&covered.iter().take(MAX_LINES).map(row).collect::<Vec<_>>(), |column| column > 0);
    if covered.len() > MAX_LINES {
        let _ = writeln!(text, "  {FAINT}and {} more measurements{FAINT:#}", covered.len() - MAX_LINES);
    }
    text
}

fn signed_seconds(text: &str) -> Result<f64> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    Ok(sign * text.trim_start_matches(['-', '+']).parse::<Nanos>()?.as_secs())
}

fn volts(text: &str) -> Result<f64> {
    let number = parse_number(text.trim_end_matches(['v', 'V']).trim(), DecimalMark::Point);
    number.filter(|volts| *volts > 0.0 && *volts <= 260.0).ok_or_else(|| {
        Error::input(format!("`{text}` is not a supply's voltage")).fix("give it in volts, as in --volts 3.3")
    })
}
