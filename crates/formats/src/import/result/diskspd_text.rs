//! DiskSpd's text output. Its `MB/s` and `MiB/s` are both binary.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;
use ssdlab_model::request::Op;
use ssdlab_model::units::Bytes;

use super::pasted::{integers, moment, number, phrase};
use super::row::{Figures, Row, Shape, Sheet};

/// What the input parameters say of one time span.
#[derive(Clone, Copy, Default)]
struct Parameters {
    targets: u32,
    random: bool,
    read_percent: f64,
    size: Option<Bytes>,
    depth: Option<u32>,
}

/// The results of one time span.
#[derive(Default)]
struct Span {
    row: Row,
    parameters: Parameters,
    seconds: Option<f64>,
    threads: Option<u32>,
    /// Which table is being read.
    table: Option<Op>,
    columns: Vec<String>,
    totals_read: u32,
    is_in_total_table: bool,
    /// Of reads and writes together, which counts only if it is all that was posted.
    total: Figures,
}

pub(super) fn recognises(text: &str) -> bool {
    let has = |title: &str| text.lines().any(|line| phrase(line).eq_ignore_ascii_case(title));
    has("read io") || has("total io") || has("input parameters:")
}

/// A sheet for each run.
pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    let blank = || Sheet { tool: "DiskSpd".to_owned(), ..Sheet::default() };
    let (mut sheets, mut sheet) = (Vec::new(), blank());
    let mut parameters: Vec<Parameters> = Vec::new();
    let mut command = None;
    let mut span = Span::default();
    // After several time spans come their sums, which are no measurement of their own.
    let mut is_summary = false;
    for line in text.lines() {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let (key, value) = line.split_once(':').unwrap_or((&line, ""));
        let (key, value) = (key.trim().to_lowercase(), value.trim());
        match key.as_str() {
            "command line" | "input parameters" | "total results" => {
                std::mem::take(&mut span).finish(&mut sheet)?;
                is_summary = key == "total results";
                if !is_summary && !sheet.rows.is_empty() {
                    sheets.push(std::mem::replace(&mut sheet, blank()));
                    super::check_rows(sheets.len())?;
                }
                parameters.clear();
                command = Some(phrase(value)).filter(|text| !text.is_empty()).or(command);
            }
            "timespan" => parameters.push(Parameters::default()),
            "computer name" => sheet.system.host = Some(phrase(value)),
            "start time" => sheet.started = sheet.started.or(moment(value)),
            _ if key.starts_with("results for timespan") => {
                std::mem::take(&mut span).finish(&mut sheet)?;
                is_summary = false;
                let index = integers(&key).next().unwrap_or(1).saturating_sub(1);
                span.parameters = parameters.get(index as usize).copied().unwrap_or_default();
                span.row.command.clone_from(&command);
            }
            _ if is_summary => {}
            _ => {
                if let Some(parameters) = parameters.last_mut() {
                    parameters.take(&key, value);
                }
                sheet
                    .devices
                    .extend(volume(value).filter(|volume| key == "path" && !sheet.devices.contains(volume)));
                if span.has_had(&key) {
                    std::mem::take(&mut span).finish(&mut sheet)?;
                }
                span.take(&key, value);
            }
        }
    }
    span.finish(&mut sheet)?;
    sheets.push(sheet);
    Ok(sheets)
}

/// Of a target's path: its drive letter, or a physical drive such as `#1`.
pub(super) fn volume(path: &str) -> Option<String> {
    match path.trim_matches(['\'', ' ']).as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => {
            Some(format!("{}:", letter.to_ascii_uppercase() as char))
        }
        [b'#', ..] => integers(path).next().map(|number| format!("#{number}")),
        _ => None,
    }
}

impl Parameters {
    fn take(&mut self, key: &str, value: &str) {
        match key {
            "path" => self.targets += 1,
            "performing read test" => self.read_percent = 100.0,
            "performing write test" => self.read_percent = 0.0,
            "block size" => self.size = Bytes::parse_block(value).ok(),
            _ if key.starts_with("performing mix test") => {
                self.read_percent = integers(value).next().unwrap_or(0).min(100).into();
            }
            _ if key.starts_with("using random i/o") => self.random = true,
            _ if key.starts_with("number of outstanding i/o operations") => {
                self.depth = integers(value).next()
            }
            _ => {}
        }
    }
}

impl Span {
    /// Whether this line can only begin another span's results, which were posted without their heading.
    fn has_had(&self, key: &str) -> bool {
        match key {
            "actual test time" | "total io" => self.totals_read > 0 || !self.total.0.is_empty(),
            "read io" => self.totals_read == 2,
            _ => false,
        }
    }

    fn take(&mut self, key: &str, value: &str) {
        let cells = |text: &str| text.split('|').map(|cell| cell.trim().to_owned()).collect::<Vec<_>>();
        match key {
            "actual test time" => self.seconds = number(value.trim_end_matches('s')),
            "thread count" => self.threads = integers(value).next(),
            "total io" => self.is_in_total_table = true,
            "read io" => self.table = Some(Op::Read),
            "write io" => self.table = Some(Op::Write),
            "total" => self.take_total(&cells(value)),
            _ if key.starts_with("thread |") || key.starts_with("thread|") => self.columns = cells(key),
            _ => self.take_percentile(&cells(key)),
        }
    }

    fn take_total(&mut self, cells: &[String]) {
        // The row's name stands where the first column would.
        let cell = |name: &str| {
            let index = self.columns.iter().position(|column| column == name)?;
            number(cells.get(index.checked_sub(1)?)?)
        };
        let (op, is_total) = (self.table.take(), std::mem::take(&mut self.is_in_total_table));
        let Some(iops) = cell("i/o per s").filter(|_| op.is_some() || is_total) else { return };
        // The printed rate has only two decimals, which is too few for a slow drive.
        let exact = cell("bytes").zip(self.seconds).map(|(bytes, seconds)| bytes / seconds / 1e6);
        let printed = cell("mib/s").or(cell("mb/s")).map(|rate| rate * 1.048576);
        let (figures, side) = op.map_or((&mut self.total, "total"), |op| (&mut self.row.figures, op.name()));
        figures.set(side, "mb_per_s", exact.or(printed));
        figures.set(side, "iops", Some(iops));
        figures.set_latency(side, "mean", cell("avglat").map(|ms| ms * 1e3));
        let Some(op) = op else { return };
        self.row.set_counts(op, cell("i/os"), cell("bytes"));
        self.totals_read += 1;
    }

    /// Each target can have a table, and the one for all of them comes last.
    fn take_percentile(&mut self, cells: &[String]) {
        let [name, read, write, _] = cells else { return };
        for (side, cell) in [("read", read), ("write", write)] {
            let microseconds = number(cell).map(|ms| ms * 1e3);
            let percent = match name.as_str() {
                "3-nines" => Some(99.9),
                "4-nines" => Some(99.99),
                name => name.strip_suffix("th").and_then(number),
            };
            match percent {
                Some(percent) => self.row.figures.set_percentile(side, percent, microseconds),
                None if name == "max" => self.row.figures.set_latency(side, "max", microseconds),
                None => {}
            }
        }
    }

    fn finish(mut self, sheet: &mut Sheet) -> Result<()> {
        match self.totals_read {
            0 if self.columns.is_empty() => return Ok(()),
            0 if !self.total.0.is_empty() && self.table.is_none() => {
                self.row.figures.0.append(&mut self.total.0);
                self.row
                    .notes
                    .push("Only DiskSpd's means over reads and writes together were posted.".to_owned());
            }
            2 => {}
            _ => {
                return Err(Error::input(
                    "DiskSpd's `Read IO` and `Write IO` tables need one `total:` row each",
                )
                .fix("copy the whole of the output"));
            }
        }
        let Parameters { targets, random, read_percent, size, depth } = self.parameters;
        let shape = size.zip(depth).zip(self.threads).filter(|_| targets == 1);
        let shape =
            shape.map(|((size, depth), threads)| Shape { random, read_percent, size, depth, threads });
        self.row.set_seconds(self.seconds);
        sheet.rows.push(named(self.row, shape));
        super::check_rows(sheet.rows.len())
    }
}

/// DiskSpd's runs have no names, so one is made from the workload.
pub(super) fn named(row: Row, shape: Option<Shape>) -> Row {
    let title = match shape {
        Some(shape) => format!("DiskSpd {} {}% writes", shape.title(), 100.0 - shape.read_percent),
        None => "DiskSpd".to_owned(),
    };
    Row { name: slug(&title), title, shape, ..row }
}
