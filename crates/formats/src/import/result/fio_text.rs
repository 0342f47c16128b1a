//! The normal output of fio 2 and 3, whole or in the pieces that people post.
//!
//! Only the phrases that hold figures are looked for, so whatever stands around them does no harm. Each job is put in
//! the shape of fio's JSON, and read as that is.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex_lite::{Captures, Regex};
use serde_json::{Value, json};
use ssdlab_model::error::Result;

use super::fio_json;
use super::pasted::{self, pattern, phrase, power, without_markup};
use super::row::Sheet;

/// In these, `#` is a number and a space is any white space or none.
const PHRASES: [&str; 13] = [
    r"\bfio[- ](?<version>[23]\.\d+(?:\.\d+)?)\b",
    r"(?<started>[^\s:]+): \(g=\d+\): rw=(?<rw>\w+), bs=(?:\(R\) )?(?<least>#\w*)-(?<most>#\w*).*?ioengine=(?<engine>\w+), iodepth=(?<depth>\d+)",
    r"(?<job>[^\s:]+): \(groupid=(?<group>\d+), jobs=(?<jobs>\d+)\): err= (?<error>\d+)(?:.*?pid=(?<pid>\d+))?(?:: (?<date>\w{3} \w{3} \d+ [\d:]+ \d{4}))?",
    r"\b(?<side>read|write|trim|mixed) : IOPS= (?<iops>#[km]?) , BW= (?<rate>#) (?<unit>\w+)/s(?: \((?<other>#)(?<other_unit>\w+)/s\))?(?: \((?<moved>#)(?<moved_unit>\w+)/(?<ms>\d+)msec\))?",
    r"\b(?<old_side>read|write|trim|mixed) : io= (?<old_moved>#) (?<old_moved_unit>\w+), bw= (?<old_rate>#) (?<old_unit>\w+)/s, iops= (?<old_iops>#[km]?) , runt= (?<old_ms>#) msec",
    r"\b(?<latency>slat|clat|lat|sync) \((?<latency_unit>[num])sec\): min= #[km]? , max= (?<max>#[km]?) , avg= (?<mean>#)",
    r"\b(?<table>slat|clat|lat|sync) percentiles \((?<table_unit>[num])sec\)",
    r"\b(?<percent>#)th=\[ (?<time>\d+)\]",
    r"issued[^:]*: total=(?:r=)?(?<reads>\d+)[,/](?:w=)?(?<writes>\d+)(?:[,/](?:d=)?(?<trims>\d+))?",
    r"Run status group (?<status>\d+)",
    r"\b(?<total>read|write|trim|mixed): (?:bw=(?<total_rate>#)(?<total_unit>\w+)/s|io=#\w+, aggrb=(?<old_total>#)(?<old_total_unit>\w+)/s)(?:.*?(?:run=\d+-|maxt= )(?<total_ms>\d+)msec)?",
    r"(?<disk>[^\s:]+): ios=\d",
    r"\b(?<garbled>(?:read|write|trim|mixed) : (?:io|iops|bw)=.*)",
];

static ANY_PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    let any = PHRASES.map(|phrase| format!("(?:{phrase})")).join("|");
    pattern(&format!(
        "(?i){}",
        any.replace("[- ]", r"[-\x20]").replace(' ', r"\s*").replace('#', r"\d+(?:[.,]\d+)*")
    ))
});

/// Looking for every phrase is slow, and most lines of another format have no chance.
fn phrases(text: &str) -> impl Iterator<Item = Captures<'_>> {
    let may_hold_one = |line: &&str| {
        line.contains('=') || ["fio", "percentiles", "Run status"].iter().any(|word| line.contains(word))
    };
    text.lines().filter(may_hold_one).flat_map(|line| ANY_PHRASE.captures_iter(line))
}

pub(super) fn recognises(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    (lower.contains("bw=") || lower.contains("aggrb="))
        && phrases(&without_markup(text))
            .any(|found| ["side", "old_side", "total"].iter().any(|name| found.name(name).is_some()))
}

struct Job {
    /// What its clones have in common.
    identity: String,
    /// The index of the run that it belongs to.
    part: usize,
    /// From its heading, if it has one.
    process: Option<Process>,
    json: Value,
}

struct Process {
    name: String,
    /// How many jobs had been announced by then. Reports of one run have no announcement between them.
    announced: usize,
    pid: Option<String>,
    printed: Option<DateTime>,
}

impl Job {
    /// With `--status-interval`, fio prints the totals so far again and again. In containers every run may have the
    /// same pid, so the two must also have begun together.
    fn is_interim_of(&self, later: &Self) -> bool {
        /// The date is cut to whole seconds.
        const SLACK_SECONDS: f64 = 2.0;
        let (Some(own), Some(other)) = (&self.process, &later.process) else { return false };
        if own.announced != other.announced || own.name != other.name || self.identity == later.identity {
            return false;
        }
        let [ran, ran_later] = [self, later].map(|job| fio_json::runtime_ms(&job.json) / 1e3);
        let between =
            own.printed.zip(other.printed).map(|(own, other)| other.duration_since(own).as_secs_f64());
        let began_together =
            between.is_some_and(|between| (ran_later - ran - between).abs() <= SLACK_SECONDS);
        let had_not_begun = own.pid.as_deref() == Some("0") && ran == 0.0;
        let had_ended = || self.json == later.json;
        had_not_begun
            || (own.pid.is_some()
                && own.pid == other.pid
                && ((began_together && ran <= ran_later) || had_ended()))
    }
}

#[derive(Default)]
struct Reader {
    version: Option<String>,
    /// Of the jobs that were announced, by name.
    options: HashMap<String, Value>,
    announced: usize,
    jobs: Vec<Job>,
    /// The index of the run that the next job belongs to.
    part: usize,
    /// The disks that each run's last lines name, by its index.
    disks: HashMap<usize, Vec<String>>,
    /// How many times the text has shown that another run begins or ends.
    runs: usize,
    /// The lines that follow belong to the last job.
    is_open: bool,
    has_heading: bool,
    /// Some job's own figures have been given since the last run's totals.
    has_details: bool,
    /// The totals that follow add nothing to such figures.
    are_totals_known: bool,
    /// The sides whose totals have been given, since the last heading of totals or the last job.
    totalled: Vec<String>,
    side: String,
    notes: Vec<String>,
    /// Whose percentiles follow, and their unit in nanoseconds.
    table: Option<(String, f64)>,
}

/// A sheet for each run.
pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    let mut reader = Reader::default();
    for found in phrases(&without_markup(text)) {
        reader.take(&found);
        super::check_rows(reader.jobs.len() + reader.notes.len())?;
    }
    let tool = reader.version.map_or("fio".to_owned(), |version| format!("fio {version}"));
    let row = |clones: &[&Job]| {
        let mut row =
            fio_json::row(&clones.iter().map(|job| job.json.clone()).collect::<Vec<_>>(), &Value::Null);
        row.notes
            .insert(0, "The rates are fio's means over the run, to the few digits of its text.".to_owned());
        row
    };
    let sheet = |jobs: &[&Job]| Sheet {
        tool: tool.clone(),
        devices: reader.disks.get(&jobs[0].part).cloned().unwrap_or_default(),
        rows: jobs.chunk_by(|a, b| a.identity == b.identity).map(row).collect(),
        ..Sheet::default()
    };
    let is_last =
        |(index, job): &(usize, &Job)| !reader.jobs[index + 1..].iter().any(|later| job.is_interim_of(later));
    let jobs: Vec<&Job> = reader.jobs.iter().enumerate().filter(is_last).map(|(_, job)| job).collect();
    let mut sheets: Vec<Sheet> = jobs.chunk_by(|a, b| a.part == b.part).map(sheet).collect();
    sheets.push(Sheet { notes: reader.notes, ..Sheet::default() });
    Ok(sheets)
}

/// Some builds of fio 2 group thousands. It never prints three decimals, so `16,927` is not a fraction.
fn ungrouped(text: &str) -> String {
    let is_grouped =
        text.split(',').skip(1).all(|part| part.bytes().take_while(u8::is_ascii_digit).count() == 3);
    if is_grouped { text.replace(',', "") } else { text.to_owned() }
}

fn number(text: &str) -> Option<f64> {
    pasted::number(&ungrouped(text))
}

fn scaled(text: &str) -> Option<f64> {
    pasted::scaled(&ungrouped(text))
}

/// fio 3 writes `KiB` for 1,024 bytes and `kB` for 1,000. fio 2 writes `KB` for 1,024.
fn bytes(digits: &str, unit: &str, is_old: bool) -> Option<f64> {
    let base: f64 = if is_old || unit.contains(['i', 'I']) { 1024.0 } else { 1000.0 };
    let per_byte = if unit.to_lowercase().ends_with("bit") { 8.0 } else { 1.0 };
    Some(number(digits)? * base.powi(power(unit)?) / per_byte)
}

fn nanoseconds(prefix: &str) -> f64 {
    match prefix {
        "n" | "N" => 1.0,
        "u" | "U" => 1e3,
        _ => 1e6,
    }
}

impl Reader {
    fn take(&mut self, found: &Captures) -> Option<()> {
        let text = |name: &str| found.name(name).map(|part| part.as_str());
        let size = |digits: &str, unit: &str| bytes(text(digits)?, text(unit)?, digits.starts_with("old"));
        if let Some(version) = text("version") {
            self.version.get_or_insert(version.to_owned());
        } else if let Some(name) = text("started") {
            (self.runs, self.is_open) = (self.runs + 1, false);
            (self.announced, self.part) = (self.announced + 1, self.part + 1);
            let [least, most] = [text("least")?, text("most")?].map(|size| size.replace(".0", ""));
            let size = if least == most { ("bs", least) } else { ("bsrange", format!("{least}-{most}")) };
            let options = json!({ "rw": text("rw"), size.0: size.1, "ioengine": text("engine"), "iodepth": text("depth") });
            self.options.insert(name.to_owned(), options);
        } else if let Some(name) = text("job") {
            // Clones are printed in the same second. With neither a date nor a pid, nothing shows that it is one.
            let printed = text("date").or(text("pid")).map_or(self.jobs.len().to_string(), str::to_owned);
            self.begin(format!("{} {name} {:?} {printed}", self.runs, text("group")), name, true);
            let job = self.jobs.last_mut()?;
            job.process = Some(Process {
                name: name.to_owned(),
                announced: self.announced,
                pid: text("pid").map(str::to_owned),
                printed: text("date")
                    .and_then(|date| DateTime::strptime("%a %b %e %H:%M:%S %Y", phrase(date)).ok()),
            });
            let job = &mut job.json;
            job["error"] = json!(text("error")?.parse::<i64>().ok());
            if let Some(options) = self.options.get(name) {
                job["job options"] = options.clone();
                job["job options"]["numjobs"] = json!(text("jobs"));
            }
            self.count_clones();
        } else if let Some(side) = text("side") {
            // Of the two rates, the one with more digits is nearer the truth.
            let digits =
                |name: &str| text(name).map(|digits| digits.replace(['.', ','], "").parse::<u64>().ok());
            let rate = if digits("other") > digits("rate") {
                size("other", "other_unit")
            } else {
                size("rate", "unit")
            };
            self.add_side(side, text("iops").and_then(scaled), rate, size("moved", "moved_unit"), text("ms"));
        } else if let Some(side) = text("old_side") {
            let (rate, moved) = (size("old_rate", "old_unit"), size("old_moved", "old_moved_unit"));
            self.add_side(side, text("old_iops").and_then(scaled), rate, moved, text("old_ms"));
        } else if let Some(kind) = text("latency") {
            let unit = nanoseconds(text("latency_unit")?);
            let latency = self.latency(kind)?;
            (latency["max"], latency["mean"]) =
                (json!(scaled(text("max")?)? * unit), json!(number(text("mean")?)? * unit));
        } else if let Some(kind) = text("table") {
            self.table = Some((kind.to_owned(), nanoseconds(text("table_unit")?)));
        } else if let Some(percent) = text("percent") {
            let (kind, unit) = self.table.clone()?;
            self.latency(&kind)?["percentile"][number(percent)?.to_string()] =
                json!(number(text("time")?)? * unit);
        } else if text("reads").is_some() && self.is_open {
            let job = &mut self.jobs.last_mut()?.json;
            for (side, count) in [("read", "reads"), ("write", "writes"), ("trim", "trims")] {
                job.get_mut(side)
                    .into_iter()
                    .for_each(|side| side["total_ios"] = json!(text(count).and_then(number)));
            }
        } else if let Some(group) = text("status") {
            // The totals of all a run's groups come after all its jobs.
            self.are_totals_known =
                std::mem::take(&mut self.has_details) || (self.are_totals_known && group != "0");
            (self.runs, self.is_open) = (self.runs + 1, false);
            self.totalled.clear();
        } else if let Some(side) = text("total") {
            let side = side.to_lowercase();
            // A run has one total for each side, so a second is that of another run, posted without its jobs.
            if self.totalled.contains(&side) {
                (self.has_details, self.are_totals_known, self.is_open) = (false, false, false);
                self.totalled.clear();
            }
            if self.has_details || self.are_totals_known {
                self.is_open = false;
            } else {
                let rate = size("total_rate", "total_unit").or(size("old_total", "old_total_unit"));
                self.add_side(&side, None, rate, None, text("total_ms"));
                self.has_details = false;
            }
            self.totalled.push(side);
        } else if let Some(disk) = text("disk") {
            let part = self.jobs.last()?.part;
            self.disks.entry(part).or_default().push(phrase(disk));
            self.part = self.part.max(part + 1);
        } else if let Some(line) = text("garbled") {
            // The latencies below it must not pass for those of the side before.
            self.side.clear();
            self.notes.push(format!("This line could not be read: {}", phrase(line)));
        }
        Some(())
    }

    fn begin(&mut self, identity: String, name: &str, has_heading: bool) {
        self.jobs.push(Job {
            identity,
            part: self.part,
            process: None,
            json: json!({ "jobname": phrase(name) }),
        });
        self.totalled.clear();
        (self.is_open, self.has_heading, self.table) = (true, has_heading, None);
        self.side.clear();
    }

    /// Without `group_reporting`, each clone says that it is one job.
    fn count_clones(&mut self) {
        let Some(last) = self.jobs.last() else { return };
        let clones = self.jobs.iter().rev().take_while(|other| other.identity == last.identity).count();
        let first = self.jobs.len() - clones;
        if let Some(options) = self.jobs[first].json.get_mut("job options").filter(|_| clones > 1) {
            options["numjobs"] = json!(clones.to_string());
        }
    }

    fn add_side(
        &mut self,
        side: &str,
        iops: Option<f64>,
        rate: Option<f64>,
        moved: Option<f64>,
        ms: Option<&str>,
    ) {
        let (side, runtime) = (side.to_lowercase(), json!(ms.and_then(number)));
        // With no heading, the sides of one job are known by having run for the same time.
        let belongs =
            |job: &Value| job[&side].is_null() && (self.has_heading || job[&self.side]["runtime"] == runtime);
        if !(self.is_open && self.jobs.last().is_some_and(|job| belongs(&job.json))) {
            self.begin(format!("line {}", self.jobs.len()), "job", false);
        }
        if let Some(Job { json: job, .. }) = self.jobs.last_mut() {
            let kib = moved.map(|bytes| bytes / 1024.0);
            job[&side] = json!({ "iops": iops, "bw_bytes": rate, "io_bytes": moved, "io_kbytes": kib, "runtime": runtime });
        }
        (self.side, self.table, self.has_details) = (side, None, true);
    }

    fn latency(&mut self, kind: &str) -> Option<&mut Value> {
        let job = &mut self.jobs.last_mut().filter(|_| self.is_open)?.json;
        Some(match kind.to_lowercase().as_str() {
            "sync" => &mut job["sync"]["lat_ns"],
            kind => &mut job.get_mut(&self.side)?[format!("{kind}_ns")],
        })
    }
}
