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

use super::paths::{extension, file_name, file_stem, modified};
use row::{Row, Shape, Sheet};

const MAX_RESULT_SIZE: Bytes = Bytes::mib(64);
/// A log can have a line for every request.
const MAX_LOG_SIZE: Bytes = Bytes::mib(256);
const MAX_ROWS: usize = 4096;

/// A kind of result that ssdlab reads.
pub(super) struct Format {
    /// Its fuzz target has this name too.
    pub id: &'static str,
    name: &'static str,
    recognises: fn(&str) -> bool,
    reader: Reader,
}

#[derive(Clone, Copy)]
enum Reader {
    /// For a tool that runs the jobs that it is given.
    Jobs(fn(&str) -> Result<Vec<Sheet>>),
    /// For a tool that runs one fixed set of tests.
    FixedSet(fn(&str) -> Result<Vec<Sheet>>),
    /// For a log of fio's, whose text does not say what it holds.
    Log,
}

use Reader::{FixedSet, Jobs, Log};

/// Of those that a text may hold, the likeliest comes first.
pub(super) static FORMATS: [Format; 11] = [
    Format::new("fio_log", "a log of fio's", fio_log::recognises, Log),
    Format::new("yabs_json", "yabs's JSON", yabs::recognises_json, FixedSet(yabs::read_json)),
    Format::new("fio_json", "fio's JSON", fio_json::recognises, Jobs(fio_json::read)),
    Format::new("fio_text", "fio's normal output", fio_text::recognises, Jobs(fio_text::read)),
    Format::new("fio_terse", "fio's terse output", fio_terse::recognises, Jobs(fio_terse::read)),
    Format::new("yabs", "a table of yabs", yabs::recognises, FixedSet(yabs::read)),
    Format::new("as_ssd", "AS SSD's text", as_ssd::recognises, FixedSet(as_ssd::read)),
    Format::new("diskspd_xml", "DiskSpd's XML", diskspd_xml::recognises, Jobs(diskspd_xml::read)),
    Format::new("iometer_csv", "Iometer's CSV", iometer::recognises, Jobs(iometer::read)),
    Format::new("diskspd_text", "DiskSpd's text", diskspd_text::recognises, Jobs(diskspd_text::read)),
    Format::new("crystal_text", "CrystalDiskMark's text", crystal::recognises, FixedSet(crystal::read)),
];

impl Format {
    const fn new(id: &'static str, name: &'static str, recognises: fn(&str) -> bool, reader: Reader) -> Self {
        Self { id, name, recognises, reader }
    }

    /// The parts of the text: one for each run, or for each drive of a run.
    fn read(&self, text: &str, file_name: &str, unit: Option<LatencyUnit>) -> Result<Vec<Sheet>> {
        let parts = match self.reader {
            Jobs(read) | FixedSet(read) => read(text),
            Log => fio_log::read(text, file_name, unit).map(|sheet| vec![sheet]),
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
        let is_log = extension(path) == "log";
        let content = text::read_text(path, if is_log { MAX_LOG_SIZE } else { MAX_RESULT_SIZE })?;
        // fio leaves an empty log for what it did not measure, and `*.log` names those too.
        if is_log && content.is_empty() && paths.len() > 1 {
            continue;
        }
        let mut sheet = read_in(&content, path, None, latency_unit)
            .and_then(|(format, all)| parts::choose(all, wanted, matches!(format.reader, FixedSet(_))))
            .map_err(|error| error.context(path.display()))?;
        sheet.started = sheet.started.or_else(|| modified(path));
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
pub(super) fn read(content: &str, path: &Path, format: Option<&'static Format>) -> Result<Sheet> {
    read_in(content, path, format, None).map(|(_, all)| parts::joined(all))
}

/// With no format or unit given, the content decides.
fn read_in(
    content: &str,
    path: &Path,
    format: Option<&'static Format>,
    unit: Option<LatencyUnit>,
) -> Result<(&'static Format, Vec<Sheet>)> {
    let (text, file_name) = (pasted::tidy(content), file_name(path));
    let mut formats = FORMATS.iter().filter(|format| (format.recognises)(&text));
    let format = format.or_else(|| formats.next()).ok_or_else(|| unrecognised(&text))?;
    let mut parts = format.read(&text, &file_name, unit)?;
    // Nobody pastes a log beside another result, and it can be too long to search again.
    if !matches!(format.reader, Log) {
        let others =
            formats.filter(|other| other.id != format.id && other.read(&text, &file_name, unit).is_ok());
        let note = |other: &Format| {
            format!(
                "Only {} was imported. The file also holds {}: to import that, save it as a file of its own.",
                format.name, other.name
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
    let mut tools: Vec<&str> = sheets.iter().map(|(_, sheet)| sheet.tool.as_str()).collect();
    tools.sort_unstable();
    tools.dedup();
    let tool = tools.join(", ");
    let drive = sheets.iter().find_map(|(_, sheet)| sheet.drive.clone());
    let label = label.map(str::to_owned).or(drive).or(sheets.first().map(|(path, _)| file_stem(path)));
    let mut header = Header {
        label: label.unwrap_or_default(),
        started: sheets.iter().filter_map(|(_, sheet)| sheet.started).reduce(f64::min).unwrap_or_default(),
        system: sheets.first().map(|(_, sheet)| sheet.system.clone()).unwrap_or_default(),
        ..imported_header(&tool, format!("Results of {tool}"), Vec::new())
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
        for mut row in sheet.rows {
            if file_of[&row.name].is_none() {
                row.name = format!("{}-{}", slug(&file_stem(path)), row.name);
                row.title = format!("{}: {}", file_stem(path), row.title);
            }
            let name = names.claim(&row.name);
            if let Some(number) = name.strip_prefix(&format!("{}-", row.name)) {
                row.title = format!("{} ({number})", row.title);
            }
            header.plan.tests.push(Test {
                name,
                title: row.title.clone(),
                method: format!("Measured by {} and read from {}.", sheet.tool, file_name(path)),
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

fn imported_header(tool: &str, title: String, tests: Vec<Test>) -> Header {
    Header {
        ssdlab: env!("CARGO_PKG_VERSION").to_owned(),
        plan: Plan { name: "import".to_owned(), title, repeats: 1, tests, ..Plan::default() },
        origin: Origin::Imported { tool: tool.to_owned() },
        ..Header::default()
    }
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
