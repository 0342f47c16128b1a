//! Iometer's CSV of results. Its columns differ by version, so they are read by name.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::iometer_name;
use ssdlab_model::request::Op;
use ssdlab_model::text::check_width;
use ssdlab_model::units::Bytes;

use super::pasted::{moment, number, phrase};
use super::row::{Row, Shape, Sheet};

/// Iometer writes under a hundred.
const MAX_FIELDS: usize = 1024;
const MIB: f64 = (1 << 20) as f64;

pub(super) fn recognises(text: &str) -> bool {
    delimiter(text).is_some()
}

/// What follows the first column's name.
fn delimiter(text: &str) -> Option<u8> {
    text.lines().find_map(|line| {
        let line = line.to_lowercase();
        let (_, rest) = line.split_once("target type").filter(|(_, rest)| rest.contains("iops"))?;
        rest.bytes().find(|byte| b",;\t|".contains(byte))
    })
}

/// A sheet for each series of tests on the same disks.
pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    let delimiter = delimiter(text).unwrap_or(b',');
    let (mut tool, mut started) = ("Iometer".to_owned(), None);
    // One for each `ALL` row, with the manager and the disks that the rows below it name.
    let mut tests: Vec<Sheet> = Vec::new();
    let mut columns: Vec<String> = Vec::new();
    let mut label = String::new();
    // The rows of the latest access specification.
    let mut accesses: Vec<Vec<String>> = Vec::new();
    let mut parser = csv::ReaderBuilder::new();
    parser.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(1024).trim(csv::Trim::All);
    for (index, line) in text.lines().enumerate() {
        let fields = fields(line, delimiter, &parser);
        let Some(first) = fields.first().map(|first| name_of(first)).filter(|first| !first.is_empty()) else {
            continue;
        };
        let is_header = fields.iter().take(2).any(|field| name_of(field) == "target type");
        match (first.as_str(), label.as_str()) {
            ("timestamp", _) if is_header => {
                return Err(Error::input("these are Iometer's instantaneous results")
                    .fix("import the file of the same name without `inst` in front"));
            }
            _ if is_header => columns = fields.iter().map(|field| name_of(field)).collect(),
            ("all", _) if !columns.is_empty() => {
                let row = Record::new(&columns, fields).and_then(|record| record.row(&accesses));
                let row = row.map_err(|error| error.context(format!("line {}", index + 1)))?;
                tests.push(Sheet { rows: vec![row], ..Sheet::default() });
                super::check_rows(tests.len())?;
            }
            ("manager" | "disk", _) => {
                let (Some(test), Some(name)) = (tests.last_mut(), fields.get(1).map(|name| phrase(name)))
                else {
                    continue;
                };
                if first == "manager" {
                    test.system.host.get_or_insert(name);
                } else if !test.devices.contains(&name) {
                    test.devices.push(name);
                    super::check_rows(test.devices.len())?;
                }
            }
            ("version" | "time stamp" | "size" | "end access specifications", _) => label = first,
            ("access specifications", _) => accesses.clear(),
            (_, "size") if first.starts_with(|c: char| c.is_ascii_digit()) => accesses.push(fields),
            (_, "version") => tool = format!("Iometer {}", phrase(&fields[0])),
            (_, "time stamp") => started = started.or(moment(&first)),
            ("processor" | "worker" | "network", _) => {}
            _ if !columns.is_empty() && fields.iter().filter(|field| number(field).is_some()).count() > 8 => {
                return Err(Error::input(format!(
                    "line {}: `{first}` is no target type of Iometer's",
                    index + 1
                ))
                .fix("a row starts with ALL, MANAGER, PROCESSOR, WORKER, DISK or NETWORK"));
            }
            _ => {}
        }
        if label != "size" && label != name_of(line.split(char::from(delimiter)).next().unwrap_or_default()) {
            label.clear();
        }
    }
    let sheet = |tests: &[Sheet]| {
        let mut sheet = Sheet { tool: tool.clone(), started, ..tests[0].clone() };
        sheet.rows.extend(tests[1..].iter().flat_map(|test| test.rows.clone()));
        match &sheet.devices[..] {
            [] => {}
            [disk] => {
                sheet.drive = disk.split('"').nth(1).filter(|model| !model.is_empty()).map(str::to_owned)
            }
            disks => {
                let note = format!("These are Iometer's sums over {} disks that ran together.", disks.len());
                sheet.rows.iter_mut().for_each(|row| row.notes.push(note.clone()));
            }
        }
        sheet
    };
    let are_alike =
        |test: &Sheet, next: &Sheet| (&test.devices, &test.system.host) == (&next.devices, &next.system.host);
    Ok(tests.chunk_by(are_alike).map(sheet).collect())
}

/// Line by line, so that a stray quote in the text around the table cannot swallow it.
fn fields(line: &str, delimiter: u8, parser: &csv::ReaderBuilder) -> Vec<String> {
    if !line.contains('"') {
        return line
            .split(char::from(delimiter))
            .take(MAX_FIELDS)
            .map(|field| field.trim().to_owned())
            .collect();
    }
    let record = parser.from_reader(line.as_bytes()).into_records().next().and_then(Result::ok);
    record.iter().flatten().take(MAX_FIELDS).map(str::to_owned).collect()
}

fn name_of(field: &str) -> String {
    phrase(field.trim_matches(['\'', '"', ' '])).to_lowercase()
}

/// An `ALL` row: the sum over every worker.
struct Record<'a> {
    columns: &'a [String],
    fields: Vec<String>,
}

impl<'a> Record<'a> {
    fn new(columns: &'a [String], mut fields: Vec<String>) -> Result<Self> {
        let position = |name: &str| columns.iter().position(|column| column == name);
        // A name with the separator in it has been split, and pushes the count of managers along.
        if let Some(managers) = position("# managers").filter(|index| *index > 0) {
            while fields.len() > columns.len()
                && !fields[managers].is_empty()
                && number(&fields[managers]).is_none()
            {
                let piece = fields.remove(managers);
                fields[managers - 1] = format!("{} {piece}", fields[managers - 1]);
            }
        }
        // So has each rate and time, where the separator is also the decimal mark. They have six decimals.
        let fractions = position("iops").unwrap_or(0)..position("errors").unwrap_or(0);
        for index in fractions {
            let is_decimals =
                |field: &String| field.len() == 6 && field.bytes().all(|byte| byte.is_ascii_digit());
            if fields.len() > columns.len()
                && !fields[index].contains(['.', ','])
                && is_decimals(&fields[index + 1])
            {
                let decimals = fields.remove(index + 1);
                fields[index] = format!("{}.{decimals}", fields[index]);
            }
        }
        if fields.len() < position("queue depth").map_or(columns.len(), |index| index + 1) {
            return Err(Error::input("the row is cut short").fix("copy the whole of it, or remove it"));
        }
        check_width(
            fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1),
            columns.len(),
        )?;
        Ok(Self { columns, fields })
    }

    fn text(&self, column: &str) -> Option<&str> {
        self.fields.get(self.columns.iter().position(|known| known == column)?).map(String::as_str)
    }

    fn figure(&self, column: &str) -> Option<f64> {
        self.text(column).and_then(number)
    }

    fn row(&self, accesses: &[Vec<String>]) -> Result<Row> {
        let specification = phrase(self.text("access specification name").unwrap_or_default());
        let count = |column| self.figure(column).map(|count| count as u32).filter(|count| *count > 0);
        let (depth, workers) = (count("queue depth"), count("# workers").unwrap_or(1));
        let (name, title) = iometer_name(&specification, depth, workers);
        let sweep = depth.map(|depth| (iometer_name(&specification, None, workers).1, depth));
        let mut row = Row { name, title, sweep, shape: shape(accesses, depth, workers), ..Row::default() };
        for (op, bytes) in [(Op::Read, "bytes read"), (Op::Write, "bytes written")] {
            let side = op.name();
            let figure = |column: &str| self.figure(&column.replace('*', side));
            // Before it printed both, Iometer's MBps was binary.
            let binary = ["* mibps (binary)", "* mbps (binary)", "* mbps"].into_iter().find_map(figure);
            let rate = figure("* mbps (decimal)").or(binary.map(|rate| rate * MIB / 1e6));
            let iops = figure("* iops").ok_or_else(|| {
                Error::input(format!("the row has no number for {side} IOps"))
                    .fix("save the results again from Iometer")
            })?;
            row.figures.set(side, "mb_per_s", rate);
            row.figures.set(side, "iops", Some(iops));
            row.figures.set_latency(side, "mean", figure("average * response time").map(|ms| ms * 1e3));
            row.figures.set_latency(side, "max", figure("maximum * response time").map(|ms| ms * 1e3));
            row.set_counts(op, figure("* i/os"), self.figure(bytes));
        }
        row.set_seconds(
            self.figure("iops").filter(|iops| *iops > 0.0).map(|iops| row.stats.ios() as f64 / iops),
        );
        row.param("depth", depth);
        row.param("workers", Some(workers));
        row.notes
            .extend(count("errors").map(|errors| format!("Iometer counted {errors} errors in this test.")));
        Ok(row)
    }
}

/// Of a specification with one row that is all random or all sequential.
fn shape(accesses: &[Vec<String>], depth: Option<u32>, threads: u32) -> Option<Shape> {
    let [access] = accesses else { return None };
    let field = |index: usize| number(access.get(index)?);
    let random = field(3).filter(|percent| [0.0, 100.0].contains(percent))? > 0.0;
    let read_percent = field(2).filter(|percent| *percent <= 100.0)?;
    Some(Shape { random, read_percent, size: Bytes(field(0)? as u64), depth: depth?, threads })
}
