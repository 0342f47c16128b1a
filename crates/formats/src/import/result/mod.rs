//! Other tools' results, as a review with one test for each measurement.

mod as_ssd;
mod clock;
mod crystal;
mod diskspd_text;
mod diskspd_xml;
mod fio_json;
mod fio_log;
mod fio_terse;
mod fio_text;
mod iometer;
mod parts;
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
use ssdlab_model::error::{Error, Message, Result, message};
use ssdlab_model::names::{UniqueNames, slug};
use ssdlab_model::plan::{Analysis, Plan, Presentation, Tag, Test};
use ssdlab_model::result::{
    Activity, Event, Header, Measurement, Origin, Outcome, Review, RunNote, Status, TestRun,
};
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
    /// Each that the text may hold, the likeliest first.
    fn all_in(text: &str) -> impl Iterator<Item = Self> {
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
        tests.into_iter().filter(move |(_, recognises)| recognises(text)).map(|(format, _)| format)
    }

    fn name(self) -> &'static str {
        match self {
            Self::FioJson => "fio's JSON",
            Self::FioText => "fio's normal output",
            Self::FioTerse => "fio's terse output",
            Self::FioLog => "a log of fio's",
            Self::AsSsd => "AS SSD's text",
            Self::Yabs => "a table of yabs",
            Self::DiskspdXml => "DiskSpd's XML",
            Self::DiskspdText => "DiskSpd's text",
            Self::IometerCsv => "Iometer's CSV",
            Self::CrystalText => "CrystalDiskMark's text",
        }
    }

    /// Whether the tool runs one fixed set of tests, and not the jobs that it is given.
    fn is_fixed_set(self) -> bool {
        matches!(self, Self::AsSsd | Self::Yabs | Self::CrystalText)
    }

    /// The parts of the text: one for each run, or for each drive of a run.
    fn read(self, text: &str, file_name: &str, unit: Option<LatencyUnit>) -> Result<Vec<Sheet>> {
        let parts = match self {
            Self::FioJson => fio_json::read(text),
            Self::FioText => fio_text::read(text),
            Self::FioTerse => fio_terse::read(text).map(|sheet| vec![sheet]),
            Self::AsSsd => as_ssd::read(text),
            Self::Yabs => yabs::read(text),
            Self::FioLog => fio_log::read(text, file_name, unit).map(|sheet| vec![sheet]),
            Self::DiskspdXml => diskspd_xml::read(text),
            Self::DiskspdText => diskspd_text::read(text),
            Self::IometerCsv => iometer::read(text),
            Self::CrystalText => crystal::read(text),
        };
        let parts = parts::with_rows(parts?);
        check_rows(parts.iter().map(|part| part.rows.len()).sum())?;
        if parts.iter().flat_map(|part| &part.rows).all(|row| row.figures.0.is_empty()) {
            return Err(Error::input("the file holds no measured figure")
                .fix("check that the test ran, and copy all of it"));
        }
        Ok(parts)
    }
}

/// What the files do not say about themselves.
#[derive(Debug, Clone, Copy, Default)]
pub struct ResultOptions<'a> {
    pub label: Option<&'a str>,
    pub latency_unit: Option<LatencyUnit>,
    /// Which of the results in one file to take, counted from 1. With none, all must be of one drive.
    pub parts: &'a [usize],
}

/// The files of one drive, as one review.
pub fn load_results(paths: &[PathBuf], options: ResultOptions) -> Result<Review> {
    let ResultOptions { label, latency_unit, parts: wanted } = options;
    if !wanted.is_empty() && paths.len() > 1 {
        return Err(Error::input(message!(
            "{Part} chooses among the results of one file, and several files were given"
        ))
        .fix("import that file by itself"));
    }
    let mut sheets = Vec::new();
    let mut rows = 0;
    for path in paths {
        let is_log = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("log"));
        let content = text::read_text(path, if is_log { MAX_LOG_SIZE } else { MAX_RESULT_SIZE })?;
        // fio leaves an empty log for what it did not measure, and `*.log` names those too.
        if is_log && content.is_empty() && paths.len() > 1 {
            continue;
        }
        let mut sheet = read_in(&content, path, None, latency_unit)
            .and_then(|(format, all)| parts::choose(all, wanted, format.is_fixed_set()))
            .map_err(|error| error.context(path.display()))?;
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
    if label.is_none() {
        parts::check_one_drive(&sheets.iter().map(|(_, sheet)| sheet).collect::<Vec<_>>())?;
    }
    Ok(review(sheets, label))
}

#[cfg(any(test, fuzzing))]
pub(super) fn read(content: &str, path: &Path, format: Option<Format>) -> Result<Sheet> {
    read_in(content, path, format, None).map(|(_, all)| parts::joined(all))
}

/// With no format or unit given, the content decides.
fn read_in(
    content: &str,
    path: &Path,
    format: Option<Format>,
    unit: Option<LatencyUnit>,
) -> Result<(Format, Vec<Sheet>)> {
    let (text, file_name) = (pasted::tidy(content), path.file_name().unwrap_or_default().to_string_lossy());
    let mut formats = Format::all_in(&text);
    let format = format.or_else(|| formats.next()).ok_or_else(|| unrecognised(&text))?;
    let mut parts = format.read(&text, &file_name, unit)?;
    // Nobody pastes a log beside another result, and it can be too long to search again.
    if format != Format::FioLog {
        let others = formats.filter(|other| *other != format && other.read(&text, &file_name, unit).is_ok());
        let note = |other: Format| {
            format!(
                "Only {} was imported. The file also holds {}: to import that, save it as a file of its own.",
                format.name(),
                other.name()
            )
        };
        parts[0].notes.extend(others.map(note));
    }
    Ok((format, parts))
}

fn unrecognised(text: &str) -> Error {
    if text.trim().is_empty() {
        return Error::input("the file is empty").fix("check that it is the right file");
    }
    if super::job::is_job(text) {
        return Error::input("this is a job file, not a result")
            .fix("run it with `ssdlab review TARGET --plan FILE`");
    }

    Error::input("this is not a result that ssdlab can read").fix(message!("it reads fio's output and logs, the text of CrystalDiskMark, AS SSD and yabs, Iometer's CSV, and DiskSpd's XML and text; a table of speed over time needs {As}"),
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
    let command = row.command.map(|command| Message::from("Command: ").and(Message::private(command)));
    let notes = row.notes.into_iter().map(Message::from).chain(command);
    let events = notes.map(|message| Event::Note(RunNote::Told { message })).collect();
    TestRun { test, status, measurements: vec![measurement], events, ..TestRun::default() }
}
