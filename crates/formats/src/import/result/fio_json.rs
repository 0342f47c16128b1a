//! The JSON output of fio 2 and 3.

use serde_json::Value;
use ssdlab_model::error::{Error, ErrorCode, Result};
use ssdlab_model::names::slug;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Failure, Skip, Stats, Status};
use ssdlab_model::units::{Bytes, Nanos};

use super::pasted::{number, phrase};
use super::row::{Figures, Row, Shape, Sheet, count};

const MARK: &str = "\"fio version\"";
/// fio's key for each side, and ours. `mixed` is from `unified_rw_reporting`.
const SIDES: [(&str, &str); 4] = [("read", "read"), ("write", "write"), ("trim", "trim"), ("mixed", "total")];
const OPTIONS: [&str; 11] = [
    "rw",
    "bs",
    "bssplit",
    "bsrange",
    "iodepth",
    "numjobs",
    "rwmixread",
    "size",
    "runtime",
    "direct",
    "ioengine",
];

pub(super) fn recognises(text: &str) -> bool {
    text.contains(MARK)
}

/// A sheet for each run and, where the jobs of a run are on different devices, for each of those.
pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    let documents =
        documents(text).or_else(|error| documents(&with_decimal_points(text)).map_err(|_| error))?;
    let (mut sheets, mut job_count) = (Vec::<Sheet>::new(), 0);
    for (index, document) in documents.iter().enumerate() {
        if documents.get(index + 1).is_some_and(|next| is_interim(document, next)) {
            continue;
        }
        job_count += jobs(document).len();
        super::check_rows(job_count)?;
        let global = &document["global options"];
        let disks = document["disk_util"].as_array().into_iter().flatten();
        let disks: Vec<String> = disks.filter_map(|disk| disk["name"].as_str()).map(phrase).collect();
        let on_each_device =
            jobs(document).chunk_by(|job, next| devices(job, global) == devices(next, global));
        for some in on_each_device {
            let identity =
                |job: &Value| ["jobname", "groupid", "hostname", "job options"].map(|key| job[key].clone());
            let clones = some.chunk_by(|job, next| identity(job) == identity(next));
            let are_all = some.len() == jobs(document).len();
            sheets.push(Sheet {
                tool: phrase(document["fio version"].as_str().unwrap_or("fio")).replacen('-', " ", 1),
                started: document["timestamp"].as_f64().filter(|time| (0.0..1e10).contains(time)),
                devices: if are_all && !disks.is_empty() { disks.clone() } else { devices(&some[0], global) },
                rows: clones.map(|clones| row(clones, global)).collect(),
                ..Sheet::default()
            });
        }
    }
    let messages = text.lines().filter(|line| line.trim_start().starts_with("fio: ")).take(5);
    let notes = messages.map(|line| format!("The file also says: {}", phrase(line))).collect();
    sheets.push(Sheet { notes, ..Sheet::default() });
    Ok(sheets)
}

/// Those that a job names as its files. The name of a plain file does not tell which drive it is on.
fn devices(job: &Value, global: &Value) -> Vec<String> {
    let names = job["job options"]["filename"].as_str().or(global["filename"].as_str()).unwrap_or_default();
    let devices =
        names.split(':').filter_map(|name| name.strip_prefix("/dev/").or(name.strip_prefix(r"\\.\")));
    devices.filter(|name| !name.starts_with("shm/")).map(phrase).collect()
}

/// fio's own messages can stand before, between and after its documents.
fn documents(text: &str) -> Result<Vec<Value>> {
    let mut documents = Vec::new();
    let mut position = 0;
    while let Some(mark) = text[position..].find(MARK) {
        let start = position + open_brace(&text[position..position + mark]).unwrap_or(mark);
        let mut stream = serde_json::Deserializer::from_str(text[start..].trim_end()).into_iter::<Value>();
        let Some(document) = stream.next() else { break };
        documents.push(document.map_err(|cause| {
            let line = text[..start].matches('\n').count() + cause.line();
            let what = if cause.is_eof() { "is cut short" } else { "is malformed" };
            Error::input(format!("line {line}: fio's JSON {what}"))
                .fix("copy the whole of it; fio's --output=FILE keeps its messages out")
        })?);
        position = (start + stream.byte_offset()).max(position + mark + MARK.len());
        super::check_rows(documents.len() / 16)?;
    }
    Ok(documents)
}

/// The last brace that is still open. Other keys come before the version once a tool has sorted them.
fn open_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().rposition(|byte| {
        depth += i64::from(byte == b'}') - i64::from(byte == b'{');
        depth < 0
    })
}

/// fio puts a space or a line end after each comma of its own.
fn with_decimal_points(text: &str) -> String {
    let is_digit_at = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    let is_decimal = |index: usize| index > 0 && is_digit_at(index - 1) && is_digit_at(index + 1);
    text.char_indices().map(|(index, c)| if c == ',' && is_decimal(index) { '.' } else { c }).collect()
}

fn jobs(document: &Value) -> &[Value] {
    document["jobs"].as_array().or(document["client_stats"].as_array()).map_or(&[], Vec::as_slice)
}

pub(super) fn runtime_ms(job: &Value) -> f64 {
    SIDES.iter().filter_map(|(side, _)| job[side]["runtime"].as_f64()).fold(0.0, f64::max)
}

/// With `--status-interval`, fio prints the totals so far: the next document's run began before this one. So did
/// that of another fio, on another drive at the same time, but its options or its start differ.
fn is_interim(document: &Value, next: &Value) -> bool {
    let names = |document| jobs(document).iter().map(|job| (&job["jobname"], &job["job options"]));
    let start = |document| jobs(document).first()?["job_start"].as_u64().filter(|start| *start > 0);
    let groups = jobs(next).chunk_by(|job, other| job["groupid"] == other["groupid"]);
    let ran_ms: f64 = groups.map(|group| group.iter().map(runtime_ms).fold(0.0, f64::max)).sum();
    let printed = |document: &Value| document["timestamp_ms"].as_f64();
    names(document).eq(names(next))
        && document["global options"] == next["global options"]
        && start(document).zip(start(next)).is_none_or(|(this, next)| this == next)
        && printed(document)
            .zip(printed(next))
            .is_some_and(|(this, next)| this <= next && next - ran_ms < this)
}

/// One side of one job.
struct Side<'a>(&'a Value);

impl Side<'_> {
    fn figure(&self, key: &str) -> Option<f64> {
        self.0[key].as_f64()
    }

    fn bytes_per_second(&self) -> Option<f64> {
        self.figure("bw_bytes").or(self.figure("bw").map(|kib| kib * 1024.0))
    }

    /// `io_bytes` was in KiB until `io_kbytes` appeared.
    fn bytes(&self) -> Option<f64> {
        Some(self.figure("io_bytes")? * if self.0["io_kbytes"].is_null() { 1024.0 } else { 1.0 })
    }

    fn ios(&self) -> Option<f64> {
        self.figure("total_ios").or_else(|| Some(self.figure("iops")? * self.figure("runtime")? / 1e3))
    }

    /// The statistics of `lat` or `clat`, and their unit in microseconds.
    fn latency(&self, kind: &str) -> (&Value, f64) {
        match &self.0[format!("{kind}_ns")] {
            Value::Null => (&self.0[kind], 1.0),
            statistics => (statistics, 1e-3),
        }
    }

    fn latency_us(&self, statistic: &str) -> Option<f64> {
        // People often post only the completion latency.
        let (statistics, unit) =
            Some(self.latency("lat")).filter(|(all, _)| all.is_object()).unwrap_or(self.latency("clat"));
        Some(statistics[statistic].as_f64()? * unit)
    }
}

/// The clones that `numjobs` makes are one measurement, however fio lists them.
pub(super) fn row(clones: &[Value], global: &Value) -> Row {
    let job = &clones[0];
    let host = job["hostname"].as_str().filter(|_| job["jobname"] != "All clients").unwrap_or_default();
    let title = phrase(&format!("{host} {}", job["jobname"].as_str().unwrap_or("job")));
    let mut row = Row { name: slug(&title), title, stats: stats(clones), ..Row::default() };
    for (key, name) in SIDES {
        let sides: Vec<Side> = clones.iter().map(|job| Side(&job[key])).collect();
        add_figures(&mut row.figures, name, &sides);
        let [side] = &sides[..] else { continue };
        let has_percentiles = |kind: &&str| side.latency(kind).0["percentile"].is_object();
        let Some(kind) = ["lat", "clat"].into_iter().find(has_percentiles) else { continue };
        let (statistics, unit) = side.latency(kind);
        add_percentiles(&mut row.figures, name, statistics, |time| time * unit);
        if kind == "clat" && row.notes.is_empty() {
            row.notes.push(
                "The percentiles are of fio's completion latency, without the time to submit.".to_owned(),
            );
        }
    }
    let lacks_total =
        |side: &Side| side.latency("lat").0.is_null() && !side.latency("clat").0["mean"].is_null();
    if SIDES.iter().any(|(key, _)| lacks_total(&Side(&job[key]))) {
        row.notes.push("The latencies are fio's completion latency, without the time to submit.".to_owned());
    }
    add_flushes(&mut row.figures, clones);
    if clones.len() > 1 {
        row.clones = clones.chunks(1).map(stats).collect();
        row.notes.push(format!(
            "The rates are the sums of {} jobs of this name. For percentiles, run fio with group_reporting.",
            clones.len()
        ));
    }
    for name in OPTIONS {
        row.param(name, job["job options"][name].as_str().or(global[name].as_str()).map(phrase));
    }
    row.shape = shape(&row);
    row.status = match clones.iter().filter_map(|job| job["error"].as_i64()).find(|error| *error != 0) {
        Some(error) => Some(Status::Failed(Failure::new(
            ErrorCode::Other,
            format!("fio ended this job with error {error}"),
        ))),
        None if row.figures.0.is_empty() => Some(Status::Skipped(Skip::NoIo)),
        None => None,
    };
    row
}

fn add_figures(figures: &mut Figures, name: &str, sides: &[Side]) {
    let sum = |figure: &dyn Fn(&Side) -> Option<f64>| sides.iter().map(figure).sum::<Option<f64>>();
    figures.set(name, "mb_per_s", sum(&|side| side.bytes_per_second()).map(|rate| rate / 1e6));
    figures.set(name, "iops", sum(&|side| side.figure("iops")));
    let mean = match sides {
        [side] => side.latency_us("mean"),
        _ => sum(&|side| Some(side.latency_us("mean")? * side.ios()?))
            .zip(sum(&|side| side.ios()))
            .map(|(total, ios)| total / ios),
    };
    figures.set_latency(name, "mean", mean);
    figures.set_latency(name, "max", sides.iter().filter_map(|side| side.latency_us("max")).reduce(f64::max));
}

/// fio times `fsync` and `fdatasync` in a block of their own.
fn add_flushes(figures: &mut Figures, clones: &[Value]) {
    let latencies = || clones.iter().map(|job| &job["sync"]["lat_ns"]);
    let count = |latency: &Value| latency["N"].as_f64().unwrap_or(1.0);
    let total: f64 = latencies().filter_map(|latency| Some(latency["mean"].as_f64()? * count(latency))).sum();
    figures.set_latency("flush", "mean", Some(total / latencies().map(count).sum::<f64>() / 1e3));
    let longest = latencies().filter_map(|latency| latency["max"].as_f64()).reduce(f64::max);
    figures.set_latency("flush", "max", longest.map(|nanos| nanos / 1e3));
    if let [job] = clones {
        add_percentiles(figures, "flush", &job["sync"]["lat_ns"], |nanos| nanos / 1e3);
    }
}

fn add_percentiles(figures: &mut Figures, side: &str, latency: &Value, in_microseconds: impl Fn(f64) -> f64) {
    for (percent, time) in latency["percentile"].as_object().into_iter().flatten() {
        figures.set_percentile(side, number(percent).unwrap_or(0.0), time.as_f64().map(&in_microseconds));
    }
}

fn stats(clones: &[Value]) -> Stats {
    let seconds = clones.iter().map(runtime_ms).fold(0.0, f64::max) / 1e3;
    let mut stats = Stats { elapsed: Nanos::from_secs_f64(seconds), ..Stats::default() };
    for op in [Op::Read, Op::Write, Op::Trim] {
        let sides = || clones.iter().map(|job| Side(&job[op.name()]));
        stats.op_mut(op).ios = count(sides().filter_map(|side| side.ios()).sum());
        stats.op_mut(op).bytes = count(sides().filter_map(|side| side.bytes()).sum());
    }
    stats
}

/// fio leaves out the options that have their default.
fn shape(row: &Row) -> Option<Shape> {
    let option = |name: &str, default: &'static str| row.params.get(name).map_or(default, String::as_str);
    if row.params.is_empty() || ["bssplit", "bsrange"].iter().any(|name| row.params.contains_key(*name)) {
        return None;
    }
    let rw = option("rw", "read");
    let read_percent = match rw.trim_start_matches("rand") {
        "read" => 100.0,
        "write" => 0.0,
        "rw" | "readwrite" => (100.0 * row.stats.read.ios as f64 / row.stats.ios().max(1) as f64).round(),
        _ => return None,
    };
    Some(Shape {
        random: rw.starts_with("rand"),
        read_percent,
        size: Bytes::parse_block(option("bs", "4k")).ok()?,
        depth: option("iodepth", "1").parse().ok()?,
        threads: option("numjobs", "1").parse().ok()?,
    })
}
