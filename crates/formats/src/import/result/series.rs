//! Anyone's log of speed over time, as the result of one of our own tests.

use std::path::PathBuf;

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::plan::{Analysis, Presentation, Tag, Test};
use ssdlab_model::result::{
    Activity, Header, Measurement, Outcome, Review, Sample, Status, TargetInfo, TargetKind, TestRun,
};
use ssdlab_model::text;
use ssdlab_model::units::{Bytes, Nanos};

use super::{MAX_LOG_SIZE, fio_log, imported_header, pasted, series_table};
use crate::import::paths::{file_name, file_stem, modified};

/// The test whose analysis a log gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum SeriesKind {
    /// A long run of random writes
    Consistency,
    /// A long sequential write
    WriteCache,
    /// A long sequential read
    HeatSoak,
}

/// What a log does not say about itself.
#[derive(Debug, Clone, Copy)]
pub struct SeriesOptions<'a> {
    pub kind: SeriesKind,
    pub label: Option<&'a str>,
    /// The range that was written.
    pub capacity: Option<Bytes>,
    pub block: Option<Bytes>,
    pub is_file_based: bool,
}

/// A table, or the logs of the jobs of one run of fio.
pub fn load_series(paths: &[PathBuf], options: SeriesOptions) -> Result<Review> {
    let (mut logs, mut table, mut jobs) = (Vec::new(), None, std::collections::HashSet::new());
    let (mut notes, mut endings) = (Vec::new(), std::collections::HashMap::new());
    for path in paths {
        let bytes = text::read_bytes(path, MAX_LOG_SIZE)?;
        let start = pasted::tidy(&text::decode(&bytes[..bytes.len().min(1 << 16)]));
        if bytes.is_empty() && paths.len() > 1 {
            continue;
        } else if fio_log::recognises(&start) && !series_table::has_heading(&start) {
            let read = fio_log::read_rates(&pasted::tidy(&text::decode(&bytes)), &file_name(path));
            let Some(log) = read.map_err(|error| error.context(path.display()))? else { continue };
            let ending = fio_log::numbered_ending(&file_name(path));
            if let Some(other) = ending.and_then(|ending| endings.insert(ending, path)) {
                return Err(Error::input(format!(
                    "{} and {} have the same job number, so they are of two runs of fio",
                    other.display(),
                    path.display()
                ))
                .fix("import each run by itself; if they ran together on one drive, give the files different numbers"));
            }
            let samples = log.samples;
            notes.extend(log.notes);
            // A log with a line for each request has both counts, so a job's second one would count them twice.
            let has_both = samples.iter().any(|sample| sample.ios() > 0 && sample.mb_per_s() > 0.0);
            if !has_both || jobs.insert(file_name(path).to_lowercase().replace("_iops", "_bw")) {
                logs.push(samples);
            }
        } else if paths.len() > 1 {
            return Err(Error::input(format!(
                "{} is no log of fio's, and only those can be added up",
                path.display()
            ))
            .fix("import a table by itself"));
        } else {
            let is_read = options.kind == SeriesKind::HeatSoak;
            let (measurement, said) =
                series_table::read(bytes, is_read).map_err(|error| error.context(path.display()))?;
            (table, notes) = (Some(measurement), said);
        }
    }
    let tool = if table.is_some() { "a table" } else { "fio" };
    let mut measurement =
        table.unwrap_or_else(|| Measurement { samples: added_up(logs), ..Measurement::default() });
    complete(&mut measurement, options)?;
    let mut review = review(measurement, paths, tool, options);
    notes.dedup();
    review.header.notes = notes;
    Ok(review)
}

/// On the samples of the longest log. A log of bandwidth has only bytes and one of IOPS only requests, so both kinds
/// of one job add up too.
fn added_up(mut logs: Vec<Vec<Sample>>) -> Vec<Sample> {
    logs.sort_by_key(|log| log.last().map(|last| last.end));
    let mut total = logs.pop().unwrap_or_default();
    for sample in logs.iter().flatten() {
        let start = sample.end - sample.length;
        let first = total.partition_point(|own| own.end <= start);
        for own in total[first..].iter_mut().take_while(|own| own.end - own.length < sample.end) {
            let share = (own.end.min(sample.end) - (own.end - own.length).max(start)).as_secs()
                / sample.length.as_secs();
            let add =
                |sum: &mut u64, part: u64| *sum = sum.saturating_add((part as f64 * share).round() as u64);
            add(&mut own.read_ios, sample.read_ios);
            add(&mut own.read_bytes, sample.read_bytes);
            add(&mut own.write_ios, sample.write_ios);
            add(&mut own.write_bytes, sample.write_bytes);
        }
    }
    total
}

/// Fills in what the block size tells and the totals, and refuses a log that the analysis could not read.
fn complete(measurement: &mut Measurement, options: SeriesOptions) -> Result<()> {
    /// Far more than any drive does, and far less than would overflow.
    const MOST: u64 = 1 << 60;
    let stats = &mut measurement.stats;
    for sample in &mut measurement.samples {
        let sides = [
            (&mut sample.read_ios, &mut sample.read_bytes, &mut stats.read),
            (&mut sample.write_ios, &mut sample.write_bytes, &mut stats.write),
        ];
        for (ios, bytes, total) in sides {
            match options.block.filter(|block| block.0 > 0) {
                Some(block) if *bytes == 0 => *bytes = ios.saturating_mul(block.0),
                Some(block) if *ios == 0 => *ios = (*bytes as f64 / block.0 as f64).round() as u64,
                _ => {}
            }
            (total.ios, total.bytes) = (total.ios.saturating_add(*ios), total.bytes.saturating_add(*bytes));
        }
    }
    let totals = [stats.read.ios, stats.read.bytes, stats.write.ios, stats.write.bytes];
    if totals.iter().any(|total| *total > MOST) {
        return Err(
            Error::input("its rates add up to more than any drive has ever done").fix("check their unit")
        );
    }
    stats.elapsed = measurement.samples.last().map_or(Nanos::ZERO, |last| last.end);
    if stats.ios() == 0 && stats.bytes() == 0 {
        return Err(Error::input("the log shows no I/O")
            .fix("give fio's bandwidth or IOPS logs, or a table of speed by time"));
    }
    if options.kind != SeriesKind::HeatSoak && stats.write.ios == 0 && stats.write.bytes == 0 {
        return Err(Error::input("the log has only reads, and this test is of writes")
            .fix(message!("import it with {As} heat-soak")));
    }
    if options.kind != SeriesKind::Consistency && stats.bytes() == 0 {
        return Err(Error::input("the log counts requests, and this test needs bytes")
            .fix(message!("give their size with {Bs}, or import the bandwidth log")));
    }
    Ok(())
}

fn review(measurement: Measurement, paths: &[PathBuf], tool: &str, options: SeriesOptions) -> Review {
    let (analysis, title, label) = match options.kind {
        SeriesKind::Consistency => (Analysis::Consistency, "Performance consistency", "Imported log"),
        SeriesKind::WriteCache => (Analysis::WriteCache, "Write cache", "As imported"),
        SeriesKind::HeatSoak => (Analysis::HeatSoak, "Heat soak", "Imported log"),
    };
    let description = analysis.description();
    let names: Vec<String> = paths.iter().map(|path| file_name(path)).collect();
    let stated = [("capacity", options.capacity), ("bs", options.block)];
    let test = Test {
        name: description.name.to_owned(),
        title: title.to_owned(),
        method: format!(
            "Another tool ran this workload. ssdlab read its speed over time from {}.",
            names.join(", ")
        ),
        params: stated.into_iter().filter_map(|(key, size)| Some((key.to_owned(), size?.exact()))).collect(),
        presentation: Presentation { analysis: Some(analysis), ..Presentation::default() },
        ..Test::default()
    };
    // `complete` has refused a log with no I/O, so there is a file.
    let header = Header {
        label: options.label.map_or_else(|| file_stem(&paths[0]), str::to_owned),
        started: modified(&paths[0]).unwrap_or_default(),
        target: TargetInfo {
            kind: if options.is_file_based { TargetKind::File } else { TargetKind::Device },
            capacity: options.capacity.unwrap_or_default(),
            ..TargetInfo::default()
        },
        ..imported_header(tool, title.to_owned(), vec![test])
    };
    let id = header.plan.tests[0].bindings(analysis)[0].id.to_owned();
    let measurement = Measurement {
        tag: Tag { id, label: label.to_owned(), ..Tag::default() },
        activity: Activity::Imported { figures: Default::default(), workload: None },
        started: header.started,
        outcome: Outcome::Done,
        ..measurement
    };
    let run = TestRun { status: Status::Done, measurements: vec![measurement], ..TestRun::default() };
    Review { header, runs: vec![run], ..Review::default() }
}
