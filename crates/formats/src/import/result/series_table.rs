//! A table of speed over time: `seconds`, `mb_per_s` or `iops` or both, and perhaps `celsius`.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::Sensors;
use ssdlab_model::result::{Measurement, Reading, Sample};
use ssdlab_model::units::Nanos;

use super::clock;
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
    /// One of them comes twice, as when two drives stand side by side.
    has_double: bool,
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
        let places = |names: &[&str]| -> Vec<usize> {
            (0..row.cells.len()).filter(|place| names.contains(&plain(row.cell(*place)).as_str())).collect()
        };
        let all = [places(&SECONDS), places(&["mbpers", "mbs"]), places(&["iops"]), places(&["celsius"])];
        let has_double = all[1].len().max(all[2].len()) > 1;
        let [seconds, mb_per_s, iops, celsius] = all.map(|places| places.first().copied());
        mb_per_s.or(iops)?;
        Some(Self { seconds: seconds?, mb_per_s, iops, celsius, has_double })
    }
}

/// One row of the table.
struct Point {
    end: Nanos,
    mb_per_s: Option<f64>,
    iops: Option<f64>,
    celsius: Option<f64>,
}

/// Its samples and readings, and notes on how it was read. A table does not say whether it is of reads.
pub(crate) fn read(bytes: Vec<u8>, is_read: bool) -> Result<(Measurement, Vec<String>)> {
    let sheets = sheets_of(bytes)?;
    let mut tables = sheets.iter().flat_map(|sheet| {
        let headed = sheet.rows.iter().enumerate();
        headed.filter_map(|(index, row)| Some((Columns::of(row)?, row.width, &sheet.rows[index + 1..])))
    });
    let (columns, width, rows) = tables.next().ok_or_else(|| {
        Error::input("this is neither a log of fio's nor a table of speed over time")
            .fix("give a table the headings `seconds` and `mb_per_s` or `iops`")
    })?;
    if columns.has_double || tables.next().is_some() {
        return Err(Error::input("the file holds more than one series of speeds, and an import is of one")
            .fix("save each series as a file of its own"));
    }
    let places = [Some(columns.seconds), columns.mb_per_s, columns.iops, columns.celsius];
    let cells = || rows.iter().flat_map(|row| places.into_iter().flatten().map(|place| row.cell(place)));
    let mark = DecimalMark::shown_by(cells());
    if let Some(cell) = cells().find(|cell| mark.is_none() && cell.contains(',') && is_ambiguous_number(cell))
    {
        return Err(Error::input(format!("the comma in `{cell}` could mark decimals or thousands"))
            .fix("write the numbers with a decimal point, and no separator of thousands"));
    }
    let mut points = Vec::new();
    // Text may follow the table, such as a row of means.
    let last = rows
        .iter()
        .rposition(|row| row.cell(columns.seconds).starts_with(|c: char| c.is_ascii_digit()))
        .map_or(0, |last| last + 1);
    for row in &rows[..last] {
        let added = row
            .check_under(width)
            .and_then(|()| add(row, &columns, mark.unwrap_or(DecimalMark::Point), &mut points));
        added.map_err(|error| error.context(format!("line {}", row.line)))?;
    }
    let (mut measurement, notes) = measured(&points);
    for sample in measurement.samples.iter_mut().filter(|_| is_read) {
        (sample.read_ios, sample.read_bytes) =
            (std::mem::take(&mut sample.write_ios), std::mem::take(&mut sample.write_bytes));
    }
    Ok((measurement, notes))
}

/// The interval of a table that was logged by a clock, in which a longer gap means that rows are missing. In other
/// tables a row stands for all the time since the one before: those with a row for each gigabyte, those that are read
/// off a plot, and those whose rows come more rarely as the run goes on.
fn interval(points: &[Point]) -> Option<f64> {
    /// Fewer show no clock, and this many equal gaps in a row show another.
    const REGULAR_ROWS: usize = 10;
    let gaps: Vec<f64> = points.windows(2).map(|pair| (pair[1].end - pair[0].end).as_secs()).collect();
    let interval = clock::shortest_usual(&gaps)
        .filter(|interval| gaps.len() >= REGULAR_ROWS && clock::keeps_time(&gaps, *interval))?;
    let is_long = |gap: f64| gap > clock::MISSING * interval;
    if !gaps.iter().any(|gap| is_long(*gap)) {
        return Some(interval);
    }
    let usual_amount = |of_long: bool| {
        let rows = gaps.iter().zip(&points[1..]).filter(|(gap, _)| is_long(**gap) == of_long);
        let mut amounts: Vec<f64> =
            rows.map(|(gap, point)| gap * point.mb_per_s.or(point.iops).unwrap_or_default()).collect();
        amounts.sort_by(f64::total_cmp);
        amounts.get(amounts.len() / 2).copied().unwrap_or_default()
    };
    let is_by_amount = (0.75..1.33).contains(&(usual_amount(true) / usual_amount(false)));
    let resumes = gaps.windows(2).any(|pair| is_long(pair[0]) && !is_long(pair[1]));
    let mut equal = gaps.chunk_by(|a, b| (a / interval).round() == (b / interval).round());
    let has_other_clock = equal.any(|run| is_long(run[0]) && run.len() >= REGULAR_ROWS);
    (resumes && !is_by_amount && !has_other_clock).then_some(interval)
}

fn measured(points: &[Point]) -> (Measurement, Vec<String>) {
    /// With more rows missing than this, each gap is one sample.
    const MOST_FILLED: f64 = 1e6;
    let (mut measurement, mut notes) = (Measurement::default(), Vec::new());
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return (measurement, notes) };
    let interval = interval(points);
    // When the time that a row's rates stand for begins.
    let start_of = |point: &Point, previous: Nanos| match interval {
        Some(interval) if (point.end - previous).as_secs() > clock::MISSING * interval => {
            point.end - Nanos::from_secs_f64(interval)
        }
        _ => previous,
    };
    let lead = start_of(first, Nanos::ZERO);
    let longest = points.windows(2).map(|pair| pair[1].end - pair[0].end).max().unwrap_or_default();
    let origin = if clock::begins_with_stall(lead, longest, last.end - lead) { Nanos::ZERO } else { lead };
    notes.extend((origin > Nanos::ZERO).then(|| clock::excerpt_note(origin)));
    let step = interval.filter(|interval| (last.end - origin).as_secs() / interval <= MOST_FILLED);
    let (mut previous, mut missing) = (origin, 0.0);
    for point in points {
        let start = start_of(point, previous);
        let (from, gap) = (previous, (start - previous).as_secs());
        let pieces =
            if gap > 0.0 { step.map_or(1.0, |step| (gap / step).round().max(1.0)) as u32 } else { 0 };
        for piece in 1..=pieces {
            let end = start.min(from + Nanos::from_secs_f64(gap * f64::from(piece) / f64::from(pieces)));
            measurement.samples.push(Sample {
                end: end - origin,
                length: end - previous,
                ..Sample::default()
            });
            previous = end;
        }
        missing += gap;
        let (end, length) = (point.end - origin, point.end - previous);
        let [megabytes, requests] =
            [point.mb_per_s, point.iops].map(|rate| rate.unwrap_or_default() * length.as_secs());
        let (write_bytes, write_ios) = ((megabytes * 1e6).round() as u64, requests.round() as u64);
        measurement.samples.push(Sample { end, length, write_bytes, write_ios, ..Sample::default() });
        let reading =
            |celsius| Reading { at: end, sensors: Sensors { celsius: Some(celsius), ..Sensors::default() } };
        measurement.readings.extend(point.celsius.map(reading));
        previous = point.end;
    }
    if let Some(interval) = interval.filter(|_| missing > 0.0) {
        let [interval, missing] = [interval, missing].map(|seconds| (seconds * 1e3).round() / 1e3);
        notes.push(format!(
            "The table has a row every {interval} s, and none for {missing} s in all. That time counts as time without I/O."
        ));
    }
    (measurement, notes)
}

fn add(row: &Row, columns: &Columns, mark: DecimalMark, to: &mut Vec<Point>) -> Result<()> {
    let number =
        |place: Option<usize>| match place.map(|place| row.cell(place)).filter(|cell| !is_missing(cell)) {
            None => Ok(None),
            Some(cell) => parse_number(cell, mark).map(Some).ok_or_else(|| {
                Error::input(format!("`{}` is not a number", cell.chars().take(40).collect::<String>()))
                    .fix("leave units out of the cells")
            }),
        };
    let start = to.last().map_or(Nanos::ZERO, |last| last.end);
    let seconds = number(Some(columns.seconds))?.filter(|seconds| (0.0..MOST_SECONDS).contains(seconds));
    let end = match seconds.map(Nanos::from_secs_f64) {
        // Some loggers begin with a row for the moment at which they started.
        Some(Nanos::ZERO) if to.is_empty() => return Ok(()),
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
        || to.first().is_some_and(|first| [first.mb_per_s.is_some(), first.iops.is_some()] != has)
        || rates.iter().flatten().any(|rate| *rate < 0.0)
    {
        return Err(Error::input("its speed is missing or negative")
            .fix("give every row the same rates; a stall is 0"));
    }
    let [mb_per_s, iops] = rates;
    to.push(Point { end, mb_per_s, iops, celsius: number(columns.celsius)? });
    Ok(())
}
