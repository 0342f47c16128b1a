//! Attaching a power meter's log to a result.

use std::fmt::Write;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_formats::power::{self, Alignment, Log, LogOptions};
use ssdlab_formats::table::{DecimalMark, parse_number};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::result::{PowerLog, Record, Review};
use ssdlab_model::text::printable;
use ssdlab_model::units::{Nanos, Unit, thousands};
use ssdlab_report::style::{FAINT, STRONG};
use ssdlab_report::table::{Cell, Row, Table};
use ssdlab_report::terminal::Page;

use crate::ToText;
use crate::edit::amend;
use crate::review::{folder_of, read_one};

const MAX_LINES: usize = 40;

/// Attaches a power meter's log to a result, in place of any earlier one, as `ssdlab power` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AttachPower {
    /// The folder of a review that ran while the meter was recording
    pub result: PathBuf,
    /// The meter's log: Quarch, Nordic PPK2, Joulescope, INA219 or any table of time and watts
    pub log: PathBuf,
    /// How long the log had been running when the review began; negative if it began later
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "DURATION", allow_hyphen_values = true, group = "alignment")
    )]
    pub offset: Option<String>,
    /// When the log's first row was taken, by the reviewing machine's clock
    #[cfg_attr(feature = "cli", arg(long, value_name = "TIME", group = "alignment"))]
    pub start: Option<String>,
    /// Align by the pattern of idle and load, whatever the log's time stamps say
    #[cfg_attr(feature = "cli", arg(long, group = "alignment"))]
    pub by_load: bool,
    /// The supply's voltage, for a log of current alone
    #[cfg_attr(feature = "cli", arg(long, alias = "voltage"))]
    pub volts: Option<String>,
    /// Names for the log's columns, with units: 'time ms,-,power mW'
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub columns: Option<Vec<String>>,
    /// The time between rows, for a log without a time column
    #[cfg_attr(feature = "cli", arg(long, value_name = "DURATION"))]
    pub interval: Option<Nanos>,
}

/// What a power meter's log says of a result's measurements.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AttachedPower {
    /// Whether the result comes from the simulator.
    pub simulated: bool,
    /// How the meter's clock was set against the review's.
    pub alignment: String,
    /// What was assumed in reading the log.
    pub notes: Vec<String>,
    /// Those that the log covers.
    pub measurements: Vec<PowerDraw>,
    #[serde(skip)]
    text: String,
}

/// What the drive drew during one measurement.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PowerDraw {
    /// The name of its test.
    pub test: String,
    /// What it did, for people.
    pub label: String,
    /// How long it took.
    pub seconds: f64,
    /// The mean power.
    pub watts: f64,
    /// The energy.
    pub joules: f64,
}

impl AttachPower {
    /// Appends the log to the journal, and draws the result's page again. If the log does not fit the review,
    /// `notice` hears what was assumed in reading it.
    ///
    /// # Errors
    /// If the log cannot be read or aligned, or the result cannot be read or added to.
    pub fn run(&self, notice: impl Fn(&str)) -> Result<AttachedPower> {
        let review = read_one(&self.result)?;
        let folder = folder_of(&self.result)?;
        let near = review.header.started;
        let alignment = match (&self.offset, &self.start) {
            (Some(offset), _) => Alignment::Offset(signed_seconds(offset)?),
            (_, Some(start)) => Alignment::Start(power::parse_instant(start, near)?),
            _ if self.by_load => Alignment::ByLoad,
            _ => Alignment::Automatic,
        };
        let volts = self.volts.as_deref().map(volts).transpose()?;
        let log = Log::read(
            &self.log,
            &LogOptions { volts, columns: self.columns.clone(), interval: self.interval, near },
        )?;
        let source = self.log.file_name().unwrap_or_default().to_string_lossy();
        let attached =
            power::attach(&review, &log, &source, alignment).inspect_err(|_| notice(&log.notes.join(" ")))?;
        let (analysed, report) = amend(folder, attached.iter().cloned().map(Record::PowerLog))?;

        let (review, alignment) = (&analysed.review, attached[0].alignment.to_string());
        let measurements = covered(review, &attached);
        let opening = format!(
            "Read {} rows over {}. {}\nThe alignment was {alignment}.\n\n",
            thousands(log.rows),
            Nanos::from_secs_f64(log.seconds()),
            log.notes.join(" ")
        );
        let closing = format!("\nReport: {}", report.display());
        let text = printable(&opening) + &render(review, &measurements) + &printable(&closing);
        Ok(AttachedPower {
            simulated: review.is_simulated(),
            alignment,
            notes: log.notes,
            measurements,
            text,
        })
    }
}

impl ToText for AttachedPower {
    fn styled(&self) -> String {
        self.text.clone()
    }
}

fn covered(review: &Review, attached: &[PowerLog]) -> Vec<PowerDraw> {
    let logs: Vec<&PowerLog> = attached.iter().collect();
    let measurements = review.runs.iter().flat_map(|run| run.measurements.iter().map(move |m| (run, m)));
    (measurements.filter(|(_, measurement)| !measurement.tag.preparation))
        .filter_map(|(run, measurement)| {
            let draw = ssdlab_model::energy::draw(measurement, &logs).filter(|draw| draw.log.is_some())?;
            let (test, label) = (review.test_of(run).name.clone(), measurement.marked_label());
            Some(PowerDraw { test, label, seconds: draw.seconds, watts: draw.watts, joules: draw.joules() })
        })
        .collect()
}

fn render(review: &Review, covered: &[PowerDraw]) -> String {
    let is_unsaid = review.is_simulated() && !review.header.label.contains("simulated");
    let simulated = if is_unsaid { " (simulated)" } else { "" };
    let mut text = format!("{STRONG}{}{simulated}{STRONG:#}\n", printable(&review.header.label));
    let row = |one: &PowerDraw| {
        Row::named(
            format!("{}: {}", one.test, one.label),
            [Cell::number(one.watts, Unit::Watts), Cell::number(one.joules, Unit::Joules)],
        )
    };
    let mut page = Page::default();
    page.table(&Table::of_rows(covered.iter().take(MAX_LINES).map(row)));
    text += &page.finish();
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
        Error::input(format!("`{text}` is not a supply's voltage"))
            .fix(message!("give it in volts, as in {Volts} 3.3"))
    })
}
