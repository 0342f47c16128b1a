//! The text of an Iometer configuration: labels that start with `'`, each followed by its values.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{MAX_DEPTH, MAX_THREADS, Pause};
use ssdlab_model::units::{Bytes, Nanos};

use super::super::{MAX_JOBS, block_size, excerpt, within};

/// Iometer counts a span in sectors, and the file does not say how large they were.
const SECTOR: u64 = 512;
const MAX_ROWS: usize = 100;

#[derive(Debug, Default)]
pub(super) struct Configuration {
    pub description: String,
    /// Zero runs until stopped by hand.
    pub time: Nanos,
    pub ramp: Nanos,
    pub worker_cycle: Cycle,
    pub depth_cycle: Cycle,
    /// With its line.
    pub test_type: Option<(usize, String)>,
    pub specifications: Vec<Specification>,
    pub workers: Vec<Worker>,
    /// Their names.
    pub managers: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cycle {
    pub start: u32,
    pub end: u32,
    pub step: u32,
    pub exponential: bool,
}

#[derive(Debug)]
pub(super) struct Specification {
    pub name: String,
    pub line: usize,
    /// Iometer gives it to every new disk worker.
    pub is_default: bool,
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub(super) struct Row {
    pub line: usize,
    pub size: u64,
    pub percent: u32,
    pub read_percent: u32,
    pub random_percent: u32,
    pub pause: Option<Pause>,
    /// Zero aligns to sectors.
    pub align: u64,
    pub reply: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum DataPattern {
    #[default]
    RepeatingBytes,
    PseudoRandom,
    FullRandom,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Worker {
    pub name: String,
    pub line: usize,
    pub is_network: bool,
    pub depth: u32,
    /// The line that asks to reopen the target every few requests.
    pub reconnects: Option<usize>,
    pub start: Bytes,
    /// Zero is the whole target.
    pub size: Bytes,
    pub data: DataPattern,
    /// Each with its line, in running order.
    pub assigned: Vec<(usize, String)>,
    /// Each after its manager's name and a slash.
    pub targets: Vec<String>,
}

impl Row {
    pub fn size_and_alignment(&self) -> Result<(Bytes, Bytes)> {
        Ok((block_size(self.size)?, block_size(if self.align == 0 { SECTOR } else { self.align })?))
    }
}

pub(super) fn parse(content: &str) -> Result<Configuration> {
    let mut configuration = Configuration::default();
    let mut label = String::new();
    let mut open_section = None;
    for (index, line) in content.lines().map(str::trim).enumerate() {
        match line.strip_prefix('\'') {
            Some(text) => {
                let text = text.trim_end_matches(['=', ' ']).to_lowercase();
                let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                if SECTIONS.contains(&text.as_str()) {
                    open_section = Some(text.clone());
                } else if text.strip_prefix("end ").is_some_and(|name| SECTIONS.contains(&name)) {
                    open_section = None;
                }
                // A second label that names the columns, as under `'Run Time`, leaves the first in force.
                if !text.starts_with("hours ") && !text.starts_with("start ") {
                    label = text;
                }
            }
            None if line.is_empty()
                || open_section.as_deref().is_none_or(|name| name == "results display") => {}
            None => configuration
                .take(&label, line, index + 1)
                .map_err(|error| error.context(format!("line {}: `{}`", index + 1, excerpt(line))))?,
        }
    }
    match open_section {
        Some(name) => Err(Error::input(format!("the file is cut short: its section `{name}` has no end"))
            .fix("save it again from Iometer")),
        None => Ok(configuration),
    }
}

const SECTIONS: [&str; 4] = ["test setup", "results display", "access specifications", "manager list"];

/// Labels whose values do not change what a disk worker does.
const HARMLESS: [&str; 10] = [
    "default disk workers to spawn",
    "default network workers to spawn",
    "default workers to spawn",
    "record results",
    "disk cycling",
    "manager network address",
    "local network interface",
    "vi outstanding ios",
    "target type",
    "target manager id",
];

impl Configuration {
    fn take(&mut self, label: &str, text: &str, line: usize) -> Result<()> {
        let fields = Fields(text.split([',', ';', ' ', '\t']).filter(|field| !field.is_empty()).collect());
        match label.split(',').next().unwrap_or_default().trim() {
            "test description" => text.clone_into(&mut self.description),
            "run time" => {
                let part = |index, seconds| fields.count(index, 0, u32::MAX).map(|n| u64::from(n) * seconds);
                self.time = Nanos::secs(part(0, 3600)? + part(1, 60)? + part(2, 1)?);
            }
            "ramp up time (s)" => self.ramp = Nanos::secs(fields.number(0)?),
            "worker cycling" => self.worker_cycle = fields.cycle(false)?,
            "queue depth cycling" => self.depth_cycle = fields.cycle(true)?,
            "test type" => self.test_type = Some((line, text.to_uppercase())),
            "access specification name" => {
                limit(self.specifications.len(), MAX_JOBS, "access specifications")?;
                let (name, assignment) = text.rsplit_once(',').unwrap_or((text, ""));
                let is_default =
                    ["ALL", "DISK", "1", "2"].contains(&assignment.trim().to_uppercase().as_str());
                let name = name.trim().to_owned();
                self.specifications.push(Specification { name, line, is_default, rows: Vec::new() });
            }
            "size" => {
                let rows =
                    &mut self.specifications.last_mut().ok_or_else(|| misplaced("specification"))?.rows;
                limit(rows.len(), MAX_ROWS, "rows in a specification")?;
                rows.push(fields.row(line)?);
            }
            "manager id" => {
                limit(self.managers.len(), MAX_JOBS, "managers")?;
                self.managers.push(text.split_once(',').map_or(text, |(_, name)| name).trim().to_owned());
            }
            "worker" => {
                limit(self.workers.len(), MAX_JOBS, "workers")?;
                self.workers.push(Worker { name: text.to_owned(), line, depth: 1, ..Worker::default() });
            }
            "worker type" => self.worker()?.is_network = text.to_uppercase().starts_with("NET"),
            "number of outstanding ios" => {
                let worker = self.worker()?;
                worker.depth = fields.count(0, 1, MAX_DEPTH)?;
                let is_on = |field: &&str| field.eq_ignore_ascii_case("enabled") || *field == "1";
                worker.reconnects = fields.0.get(1).is_some_and(is_on).then_some(line);
            }
            "disk maximum size" => {
                let worker = self.worker()?;
                worker.size = Bytes(fields.number(0)?.saturating_mul(SECTOR));
                worker.start = Bytes(fields.number(1)?.saturating_mul(SECTOR));
                if fields.0.len() > 2 {
                    let patterns =
                        [DataPattern::RepeatingBytes, DataPattern::PseudoRandom, DataPattern::FullRandom];
                    worker.data = patterns[fields.count(2, 0, 2)? as usize];
                }
            }
            "assigned access specs" => {
                let assigned = &mut self.worker()?.assigned;
                limit(assigned.len(), MAX_JOBS, "specifications for a worker")?;
                assigned.push((line, text.to_owned()));
            }
            "target" => {
                let name = format!("{}/{text}", self.managers.last().map_or("", String::as_str));
                let targets = &mut self.worker()?.targets;
                limit(targets.len(), MAX_JOBS, "targets for a worker")?;
                targets.push(name);
            }
            name if HARMLESS.contains(&name) => {}
            name => {
                return Err(Error::input(format!(
                    "ssdlab does not know the label `{}` above this",
                    excerpt(name)
                ))
                .fix("remove both lines, or save the file again from Iometer"));
            }
        }
        Ok(())
    }

    fn worker(&mut self) -> Result<&mut Worker> {
        self.workers.last_mut().ok_or_else(|| misplaced("worker"))
    }
}

fn misplaced(owner: &str) -> Error {
    Error::input(format!("this belongs to no {owner}")).fix("save the file again from Iometer")
}

fn limit(count: usize, most: usize, what: &str) -> Result<()> {
    if count < most {
        return Ok(());
    }
    Err(Error::input(format!("there are more than the limit of {most} {what}")).fix("remove some"))
}

struct Fields<'a>(Vec<&'a str>);

impl Fields<'_> {
    fn number(&self, index: usize) -> Result<u64> {
        self.0.get(index).and_then(|field| field.parse().ok()).ok_or_else(|| {
            Error::input(format!("value {} is missing or not a whole number", index + 1))
                .fix("give the values that the label above it names; a template must be filled in first")
        })
    }

    fn count(&self, index: usize, least: u32, most: u32) -> Result<u32> {
        within(self.number(index)?, least, most)
    }

    fn cycle(&self, has_end: bool) -> Result<Cycle> {
        let any = |index| self.count(index, 0, u32::MAX);
        let exponential =
            match self.0.get(2 + usize::from(has_end)).map(|kind| kind.to_uppercase()).as_deref() {
                None | Some("LINEAR") => false,
                Some("EXPONENTIAL") => true,
                Some(_) => {
                    return Err(Error::input("the step type is not known").fix("use LINEAR or EXPONENTIAL"));
                }
            };
        Ok(Cycle {
            start: any(0)?,
            end: if has_end { any(1)? } else { MAX_THREADS },
            step: any(1 + usize::from(has_end))?,
            exponential,
        })
    }

    fn row(&self, line: usize) -> Result<Row> {
        ssdlab_model::text::check_width(self.0.len(), 8)?;
        let delay = Nanos::millis(self.number(4)?);
        let every = self.count(5, 0, u32::MAX)?.max(1);
        // The oldest files end a row after its burst length.
        let optional = |index| if self.0.len() > index { self.number(index) } else { Ok(0) };
        Ok(Row {
            line,
            size: self.number(0)?,
            percent: self.count(1, 0, 100)?,
            read_percent: self.count(2, 0, 100)?,
            random_percent: self.count(3, 0, 100)?,
            pause: (delay > Nanos::ZERO).then_some(Pause { time: delay, every }),
            align: optional(6)?,
            reply: optional(7)?,
        })
    }
}
