//! Other tools' results, as a review with one test for each measurement.

mod as_ssd;
mod crystal;
mod diskspd_text;
mod diskspd_xml;
mod fio_json;
mod fio_log;
mod fio_terse;
mod fio_text;
mod iometer;
mod pasted;
mod row;
mod series;
pub(super) mod series_table;
#[cfg(test)]
mod tests;
mod yabs;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use fio_log::LatencyUnit;
pub use series::{SeriesKind, SeriesOptions, load_series};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::{UniqueNames, slug};
use ssdlab_model::plan::{Analysis, Plan, Presentation, Tag, Test};
use ssdlab_model::result::{Activity, Event, Header, Measurement, Origin, Outcome, Review, Status, TestRun};
use ssdlab_model::text;
use ssdlab_model::units::Bytes;

use row::{Row, Shape, Sheet};

const MAX_RESULT_SIZE: Bytes = Bytes::mib(64);
/// A log can have a line for every request.
const MAX_LOG_SIZE: Bytes = Bytes::mib(256);
const MAX_ROWS: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Format {
    FioJson,
    DiskspdXml,
    IometerCsv,
    DiskspdText,
    CrystalText,
    FioLog,
    FioText,
    FioTerse,
    AsSsd,
    Yabs,
}

impl Format {
    fn of(text: &str) -> Option<Self> {
        type Recogniser = fn(&str) -> bool;
        let tests: [(Self, Recogniser); 10] = [
            (Self::FioLog, fio_log::recognises),
            (Self::FioJson, fio_json::recognises),
            (Self::FioText, fio_text::recognises),
            (Self::FioTerse, fio_terse::recognises),
            (Self::Yabs, yabs::recognises),
            (Self::AsSsd, as_ssd::recognises),
            (Self::DiskspdXml, diskspd_xml::recognises),
            (Self::IometerCsv, iometer::recognises),
            (Self::DiskspdText, diskspd_text::recognises),
            (Self::CrystalText, crystal::recognises),
        ];
        tests.into_iter().find(|(_, recognises)| recognises(text)).map(|(format, _)| format)
    }

    fn read(self, text: &str, file_name: &str, unit: Option<LatencyUnit>) -> Result<Sheet> {
        match self {
            Self::FioJson => fio_json::read(text),
            Self::FioText => fio_text::read(text),
            Self::FioTerse => fio_terse::read(text),
            Self::AsSsd => as_ssd::read(text),
            Self::Yabs => yabs::read(text),
            Self::FioLog => fio_log::read(text, file_name, unit),
            Self::DiskspdXml => diskspd_xml::read(text),
            Self::DiskspdText => diskspd_text::read(text),
            Self::IometerCsv => iometer::read(text),
            Self::CrystalText => crystal::read(text),
        }
    }
}

/// The files of one drive, as one review.
pub fn load_results(paths: &[PathBuf], label: Option<&str>, unit: Option<LatencyUnit>) -> Result<Review> {
    let mut sheets = Vec::new();
    let mut rows = 0;
    for path in paths {
        let is_log = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("log"));
        let content = text::read_text(path, if is_log { MAX_LOG_SIZE } else { MAX_RESULT_SIZE })?;
        // fio leaves an empty log for what it did not measure, and `*.log` names those too.
        if is_log && content.is_empty() && paths.len() > 1 {
            continue;
        }
        let mut sheet = read_in(&content, path, None, unit).map_err(|error| error.context(path.display()))?;
        sheet.started = sheet.started.or_else(|| {
            Some(
                path.metadata()
                    .ok()?
                    .modified()
                    .ok()?
                    .duration_since(std::time::UNIX_EPOCH)
                    .ok()?
                    .as_secs_f64(),
            )
        });
        rows += sheet.rows.len();
        check_rows(rows)?;
        sheets.push((path.as_path(), sheet));
    }
    if sheets.is_empty() {
        return Err(Error::input("every file is empty").fix("check that they are the right files"));
    }
    Ok(review(sheets, label))
}

#[cfg(any(test, fuzzing))]
pub(super) fn read(content: &str, path: &Path, format: Option<Format>) -> Result<Sheet> {
    read_in(content, path, format, None)
}

/// With no format or unit given, the content decides.
fn read_in(content: &str, path: &Path, format: Option<Format>, unit: Option<LatencyUnit>) -> Result<Sheet> {
    let text = pasted::tidy(content);
    let format = format.or_else(|| Format::of(&text)).ok_or_else(|| unrecognised(&text))?;
    let sheet = format.read(&text, &path.file_name().unwrap_or_default().to_string_lossy(), unit)?;
    if sheet.rows.iter().all(|row| row.figures.0.is_empty()) {
        return Err(Error::input("the file holds no measured figure")
            .fix("check that the test ran, and copy all of it"));
    }
    Ok(sheet)
}

fn unrecognised(text: &str) -> Error {
    if text.trim().is_empty() {
        return Error::input("the file is empty").fix("check that it is the right file");
    }
    if super::job::is_job(text) {
        return Error::input("this is a job file, not a result")
            .fix("run it with `ssdlab review TARGET --plan FILE`");
    }

    Error::input("this is not a result that ssdlab can read").fix(
        "it reads fio's output and logs, the text of CrystalDiskMark, AS SSD and yabs, Iometer's CSV, and DiskSpd's XML and text; a table of speed over time needs --as",
    )
}

fn check_rows(count: usize) -> Result<()> {
    if count <= MAX_ROWS {
        return Ok(());
    }
    Err(Error::input(format!("there are more than the limit of {MAX_ROWS} measurements"))
        .fix("import them in parts"))
}

pub(super) fn review(sheets: Vec<(&Path, Sheet)>, label: Option<&str>) -> Review {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut tools: Vec<&str> = sheets.iter().map(|(_, sheet)| sheet.tool.as_str()).collect();
    tools.sort_unstable();
    tools.dedup();
    let tool = tools.join(", ");
    let drive = sheets.iter().find_map(|(_, sheet)| sheet.drive.clone());
    let mut header = Header {
        ssdlab: env!("CARGO_PKG_VERSION").to_owned(),
        label: label
            .map(str::to_owned)
            .or(drive)
            .or(sheets.first().map(|(path, _)| stem(path)))
            .unwrap_or_default(),
        started: sheets.iter().filter_map(|(_, sheet)| sheet.started).reduce(f64::min).unwrap_or_default(),
        system: sheets.first().map(|(_, sheet)| sheet.system.clone()).unwrap_or_default(),
        plan: Plan {
            name: "import".to_owned(),
            title: format!("Results of {tool}"),
            repeats: 1,
            ..Plan::default()
        },
        origin: Origin::Imported { tool },
        ..Header::default()
    };

    // A folder of results often has one job's name in every file, and then the files tell them apart.
    let mut file_of: HashMap<String, Option<usize>> = HashMap::new();
    for (index, (_, sheet)) in sheets.iter().enumerate() {
        for row in &sheet.rows {
            let file = file_of.entry(row.name.clone()).or_insert(Some(index));
            *file = file.filter(|first| *first == index);
        }
    }
    let mut names = UniqueNames::default();
    let mut runs = Vec::new();
    for (path, sheet) in sheets {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        for mut row in sheet.rows {
            if file_of[&row.name].is_none() {
                row.name = format!("{}-{}", slug(&stem(path)), row.name);
                row.title = format!("{}: {}", stem(path), row.title);
            }
            let name = names.claim(&row.name);
            if let Some(number) = name.strip_prefix(&format!("{}-", row.name)) {
                row.title = format!("{} ({number})", row.title);
            }
            header.plan.tests.push(Test {
                name,
                title: row.title.clone(),
                method: format!("Measured by {} and read from {file_name}.", sheet.tool),
                params: std::mem::take(&mut row.params),
                presentation: Presentation { analysis: Some(Analysis::Imported), ..Presentation::default() },
                ..Test::default()
            });
            runs.push(run(row, runs.len(), sheet.started.unwrap_or_default()));
        }
        header.notes.extend(sheet.notes);
    }
    Review { header, runs, ..Review::default() }
}

fn run(row: Row, test: usize, started: f64) -> TestRun {
    let status = row.status.unwrap_or(Status::Done);
    let (label, at) = match row.sweep {
        Some((sweep, depth)) => (sweep, [("qd".to_owned(), f64::from(depth))].into()),
        None => (row.title, Default::default()),
    };
    let measurement = Measurement {
        tag: Tag { id: "job".to_owned(), label, at, ..Tag::default() },
        activity: Activity::Imported { figures: row.figures.0, workload: row.shape.map(Shape::workload) },
        started,
        outcome: match &status {
            Status::Failed(reason) => Outcome::Failed(reason.clone()),
            Status::Skipped(reason) => Outcome::Skipped(reason.clone()),
            _ => Outcome::Done,
        },
        stats: row.stats,
        streams: row.clones,
        samples: row.samples,
        ..Measurement::default()
    };
    let events = row.notes.into_iter().map(|text| Event::Note { text }).collect();
    TestRun { test, status, measurements: vec![measurement], events, ..TestRun::default() }
}
