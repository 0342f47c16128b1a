//! A table of speed over time: `seconds`, `mb_per_s` or `iops` or both, and perhaps `celsius`.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::Sensors;
use ssdlab_model::result::{Measurement, Reading, Sample};
use ssdlab_model::units::Nanos;

use crate::table::{DecimalMark, Row, is_ambiguous_number, is_missing, parse_number, sheets_of};

/// A year.
const MOST_SECONDS: f64 = 365.0 * 86_400.0;
const SECONDS: [&str; 3] = ["seconds", "times", "timeseconds"];

/// The places of the columns.
struct Columns {
    seconds: usize,
    mb_per_s: Option<usize>,
    iops: Option<usize>,
    celsius: Option<usize>,
}

/// A heading without its case, spaces and signs.
fn plain(heading: &str) -> String {
    heading.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// Whole numbers in four columns could also be a log of fio's.
pub(super) fn has_heading(start: &str) -> bool {
    start
        .lines()
        .take(20)
        .any(|line| line.split([',', ';', '\t']).any(|cell| SECONDS.contains(&plain(cell).as_str())))
}

impl Columns {
    fn of(row: &Row) -> Option<Self> {
        let find = |names: &[&str]| row.cells.iter().position(|cell| names.contains(&plain(cell).as_str()));
        let (mb_per_s, iops) = (find(&["mbpers", "mbs"]), find(&["iops"]));
        mb_per_s.or(iops)?;
        Some(Self { seconds: find(&SECONDS)?, mb_per_s, iops, celsius: find(&["celsius"]) })
    }
}

/// Its samples and readings. A table does not say whether it is of reads.
pub(crate) fn read(bytes: Vec<u8>, is_read: bool) -> Result<Measurement> {
    let sheets = sheets_of(bytes)?;
    let found = sheets.iter().find_map(|sheet| {
        sheet
            .rows
            .iter()
            .enumerate()
            .find_map(|(index, row)| Some((Columns::of(row)?, row.width, &sheet.rows[index + 1..])))
    });
    let (columns, width, rows) = found.ok_or_else(|| {
        Error::input("this is neither a log of fio's nor a table of speed over time")
            .fix("give a table the headings `seconds` and `mb_per_s` or `iops`")
    })?;
    let places = [Some(columns.seconds), columns.mb_per_s, columns.iops, columns.celsius];
    let cells = || rows.iter().flat_map(|row| places.into_iter().flatten().map(|place| row.cell(place)));
    let mark = DecimalMark::shown_by(cells());
    if let Some(cell) = cells().find(|cell| mark.is_none() && cell.contains(',') && is_ambiguous_number(cell))
    {
        return Err(Error::input(format!("the comma in `{cell}` could mark decimals or thousands"))
            .fix("write the numbers with a decimal point, and no separator of thousands"));
    }
    let mut measurement = Measurement::default();
    let mut counted = Counted::default();
    // Text may follow the table, such as a row of means.
    let last = rows
        .iter()
        .rposition(|row| row.cell(columns.seconds).starts_with(|c: char| c.is_ascii_digit()))
        .map_or(0, |last| last + 1);
    for row in &rows[..last] {
        let added = row.check_under(width).and_then(|()| {
            add(row, &columns, mark.unwrap_or(DecimalMark::Point), &mut counted, &mut measurement)
        });
        added.map_err(|error| error.context(format!("line {}", row.line)))?;
    }
    for sample in measurement.samples.iter_mut().filter(|_| is_read) {
        (sample.read_ios, sample.read_bytes) =
            (std::mem::take(&mut sample.write_ios), std::mem::take(&mut sample.write_bytes));
    }
    Ok(measurement)
}

/// Which of the two rates the first row had. The others must have the same.
#[derive(Default)]
struct Counted(Option<[bool; 2]>);

fn add(
    row: &Row,
    columns: &Columns,
    mark: DecimalMark,
    counted: &mut Counted,
    to: &mut Measurement,
) -> Result<()> {
    let number =
        |place: Option<usize>| match place.map(|place| row.cell(place)).filter(|cell| !is_missing(cell)) {
            None => Ok(None),
            Some(cell) => parse_number(cell, mark).map(Some).ok_or_else(|| {
                Error::input(format!("`{}` is not a number", cell.chars().take(40).collect::<String>()))
                    .fix("leave units out of the cells")
            }),
        };
    let start = to.samples.last().map_or(Nanos::ZERO, |last| last.end);
    let seconds = number(Some(columns.seconds))?.filter(|seconds| (0.0..MOST_SECONDS).contains(seconds));
    let end = match seconds.map(Nanos::from_secs_f64) {
        // Some loggers begin with a row for the moment at which they started.
        Some(Nanos::ZERO) if to.samples.is_empty() => return Ok(()),
        Some(end) if end > start => end,
        _ => {
            return Err(Error::input(
                "its time is missing, over a year, or not after that of the row before",
            )
            .fix("`seconds` is when each row's interval ends, counted from the start of the run"));
        }
    };
    let rates = [number(columns.mb_per_s)?, number(columns.iops)?];
    let has = rates.map(|rate| rate.is_some());
    if has == [false; 2]
        || *counted.0.get_or_insert(has) != has
        || rates.iter().flatten().any(|rate| *rate < 0.0)
    {
        return Err(Error::input("its speed is missing or negative")
            .fix("give every row the same rates; a stall is 0"));
    }
    let length = end - start;
    let [megabytes, requests] = rates.map(|rate| rate.unwrap_or_default() * length.as_secs());
    let (write_bytes, write_ios) = ((megabytes * 1e6).round() as u64, requests.round() as u64);
    to.samples.push(Sample { end, length, write_bytes, write_ios, ..Sample::default() });
    let reading =
        |celsius| Reading { at: end, sensors: Sensors { celsius: Some(celsius), ..Sensors::default() } };
    to.readings.extend(number(columns.celsius)?.map(reading));
    Ok(())
}
