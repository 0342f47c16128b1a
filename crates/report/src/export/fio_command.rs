//! What `ssdlab fio` prints and logs in fio's own formats. A figure that we do not measure is left out.

use std::fmt::Write;
use std::ops::Range;

use indexmap::IndexMap;
use serde_json::{Value, json};
use ssdlab_formats::import::{FioRun, ReportedJob, Reporting};
use ssdlab_model::error::ErrorCode;
use ssdlab_model::output::Kind;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Measurement, Outcome, Review, Sample, Stats, Status};
use ssdlab_model::units::{Nanos, per_second};

use super::fio_json::{self, RANGES};

/// fio's users run one command again and again, with fio or with ssdlab, so the output of either is replaced.
pub const FIO_OUTPUT: Kind = Kind {
    name: "the output of fio or of ssdlab",
    is_text: true,
    is_own: |head, _| {
        let text = String::from_utf8_lossy(head);
        // fio prints its remarks first, also into JSON.
        let mut lines =
            text.lines().skip_while(|line| line.starts_with("note: ") || line.starts_with("fio: "));
        let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
        let is_version = |word: &str| word.split('.').count() == 3 && word.split('.').all(is_number);
        let is_terse = |(version, rest): (&str, &str)| {
            is_number(version) && (rest.starts_with("fio-") || rest.starts_with("ssdlab-"))
        };
        first.strip_prefix("ssdlab-").is_some_and(is_version)
            || first.contains(": (g=0): rw=")
            || first.split_once(';').is_some_and(is_terse)
            || (first == "{" && second.trim_start().starts_with("\"fio version\""))
    },
};

/// A log has no place for a mark. Its lines are a time, a value, a direction, a size and perhaps more numbers.
pub const FIO_LOG: Kind = Kind {
    name: "a log of fio or of ssdlab",
    is_text: true,
    is_own: |head, _| {
        let is_entry = |line: &str| {
            let fields: Vec<&str> = line.split(", ").collect();
            matches!(fields[..], [time, value, "0" | "1" | "2", size, ..] if [time, value, size].into_iter().all(is_number))
        };
        String::from_utf8_lossy(head)
            .rsplit_once('\n')
            .is_some_and(|(whole, _)| whole.split('\n').all(is_entry))
    },
};

fn is_number(word: &str) -> bool {
    word.parse::<u64>().is_ok()
}

const SIDES: [Op; 3] = [Op::Read, Op::Write, Op::Trim];
/// Linux's `EIO` and `EINTR`, for a job that failed and one that was stopped.
const FAILED: i32 = 5;
const STOPPED: i32 = 4;
/// `EILSEQ`, which fio gives for data that fails verification.
const WRONG_DATA: i32 = 84;

/// The jobs that ran together.
struct Group<'a> {
    reporting: &'a Reporting,
    /// Over all passes.
    work: Measurement,
    /// With `verify`: the reading back, and the work's own reads if it has any.
    reads: Option<Measurement>,
    error: i32,
}

fn groups<'a>(review: &'a Review, run: &'a FioRun) -> impl Iterator<Item = Group<'a>> {
    review.runs.iter().zip(&run.reporting).filter_map(|(test, reporting)| {
        let has_run = |m: &&Measurement| !m.tag.preparation && !matches!(m.outcome, Outcome::Skipped(_));
        let (read_back, passes): (Vec<_>, Vec<_>) =
            test.measurements.iter().filter(has_run).partition(|m| matches!(m.activity, Activity::Verify(_)));
        let work = in_a_row(&passes).or_else(|| run.only_creates.then(Measurement::default))?;
        let own_reads =
            passes.iter().copied().filter(|pass| pass.stats.read.ios > 0 && !read_back.is_empty());
        let error = match &test.status {
            Status::Failed(failure) if failure.code == ErrorCode::WrongData => WRONG_DATA,
            Status::Failed(_) => FAILED,
            Status::Pending => STOPPED,
            _ => 0,
        };
        let reads = in_a_row(&own_reads.chain(read_back.iter().copied()).collect::<Vec<_>>());
        Some(Group { reporting, work, reads, error })
    })
}

/// Measurements of the same streams, one after the other.
fn in_a_row(measurements: &[&Measurement]) -> Option<Measurement> {
    let (first, rest) = measurements.split_first()?;
    let mut all = (*first).clone();
    for next in rest {
        let before = all.stats.elapsed;
        all.samples.extend(next.samples.iter().map(|sample| Sample { end: before + sample.end, ..*sample }));
        all.stream_samples.clear();
        let totals = [&mut all.stats].into_iter().chain(&mut all.streams);
        for (total, part) in totals.zip([&next.stats].into_iter().chain(&next.streams)) {
            total.elapsed += part.elapsed;
            add_requests(total, part);
        }
    }
    Some(all)
}

fn add_requests(total: &mut Stats, part: &Stats) {
    for op in Op::ALL {
        let (total, one) = (total.op_mut(op), part.op(op));
        (total.ios, total.bytes) = (total.ios + one.ios, total.bytes + one.bytes);
        total.latency.merge(&one.latency);
    }
}

/// With `bins`, as `json+` has them.
pub fn fio_command_json(review: &Review, run: &FioRun, notices: &[String], bins: bool) -> Value {
    let mut jobs = Vec::new();
    for Group { reporting, work, reads, error } in groups(review, run) {
        for reported in &reporting.jobs {
            let mut entry = job(&work, reported, bins);
            if let Some(reads) = &reads {
                entry["read"] = job(reads, reported, bins)["read"].take();
            }
            entry["error"] = error.into();
            jobs.push(entry);
        }
    }
    let mut document = fio_json::document(review, jobs);
    document["ssdlab"]["notices"] = json!(notices);
    if !run.global_options.is_empty() {
        document["global options"] = run.global_options.iter().cloned().collect();
    }
    document
}

/// The part of a measurement that is these streams'.
fn part(whole: &Measurement, streams: &Range<usize>) -> Measurement {
    let mut part = whole.clone();
    let Some(own) = whole.streams.get(streams.clone()).filter(|own| own.len() < whole.streams.len()) else {
        return part;
    };
    part.samples.clear();
    for seconds in whole.stream_samples.get(streams.clone()).unwrap_or_default() {
        part.samples.resize(part.samples.len().max(seconds.len()), Sample::default());
        for (total, own) in part.samples.iter_mut().zip(seconds) {
            total.length = total.length.max(own.length);
            (total.read_ios, total.read_bytes) =
                (total.read_ios + own.read_ios, total.read_bytes + own.read_bytes);
            (total.write_ios, total.write_bytes) =
                (total.write_ios + own.write_ios, total.write_bytes + own.write_bytes);
            total.trim_ios += own.trim_ios;
        }
    }
    part.stats = Stats {
        elapsed: own.iter().map(|stream| stream.elapsed).max().unwrap_or_default(),
        ..Stats::default()
    };
    own.iter().for_each(|stream| add_requests(&mut part.stats, stream));
    let of_threads = |times: &[Nanos]| times.get(streams.clone()).unwrap_or_default().to_vec();
    part.evidence.thread_cpu = of_threads(&whole.evidence.thread_cpu);
    part.evidence.thread_system_cpu = of_threads(&whole.evidence.thread_system_cpu);
    part.evidence.thread_sleeps =
        whole.evidence.thread_sleeps.get(streams.clone()).unwrap_or_default().to_vec();
    part
}

fn job(whole: &Measurement, reported: &ReportedJob, bins: bool) -> Value {
    let measurement = part(whole, &reported.streams);
    let mut job = fio_json::job(&reported.name, reported.group, &measurement);
    job["job options"] = reported.options.iter().cloned().collect();
    job["ssdlab"]["warnings"] =
        json!(crate::json::Warning::each(&ssdlab_analysis::warnings::of(whole).warnings));
    // fio adds up the times of a group's jobs.
    let times = whole.streams.get(reported.streams.clone()).unwrap_or(std::slice::from_ref(&whole.stats));
    job["job_runtime"] = json!(times.iter().map(|stats| stats.elapsed).sum::<Nanos>().0 / 1_000_000);
    if let (true, Some(keys)) = (measurement.evidence.thread_system_cpu.is_empty(), job.as_object_mut()) {
        keys.retain(|key, _| key != "usr_cpu" && key != "sys_cpu");
    }
    for op in Op::ALL {
        let latency = &measurement.stats.op(op).latency;
        let side = &mut job[if op == Op::Flush { "sync" } else { op.name() }];
        for key in ["clat_ns", "lat_ns"].into_iter().filter(|_| latency.count() > 0) {
            let Some(figures) = side.get_mut(key) else { continue };
            if !reported.percentiles.is_empty() {
                let each = reported
                    .percentiles
                    .iter()
                    .map(|percent| (format!("{percent:.6}"), json!(latency.percentile(*percent))));
                figures["percentile"] = each.collect();
            }
            if bins {
                figures["bins"] =
                    latency.buckets.iter().map(|(time, count)| (time.0.to_string(), *count)).collect();
            }
        }
    }
    job
}

/// Version 3, from that JSON.
pub fn fio_terse(document: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().replace([';', '\n'], " ");
    let whole = |value: &Value, unit: f64| {
        value.as_f64().map(|number| format!("{:.0}", (number / unit).floor())).unwrap_or_default()
    };
    let decimal = |value: &Value, unit: f64| {
        value.as_f64().map(|number| format!("{:.6}", number / unit)).unwrap_or_default()
    };
    let percent = |value: &Value| value.as_f64().map(|number| format!("{number:.6}%")).unwrap_or_default();
    let latency = |of: &Value| {
        [
            whole(&of["min"], 1e3),
            whole(&of["max"], 1e3),
            decimal(&of["mean"], 1e3),
            decimal(&of["stddev"], 1e3),
        ]
    };
    let line = |job: &Value| {
        let mut fields = vec!["3".to_owned(), text(&document["fio version"]), text(&job["jobname"])];
        fields.extend([&job["groupid"], &job["error"]].map(Value::to_string));
        for side in [&job["read"], &job["write"]] {
            fields.extend(["io_kbytes", "bw", "iops", "runtime"].map(|key| whole(&side[key], 1.0)));
            fields.extend([latency(&side["slat_ns"]), latency(&side["clat_ns"])].concat());
            let percentiles = side["clat_ns"]["percentile"].as_object().into_iter().flatten();
            let percentiles = percentiles.map(|(percent, time)| format!("{percent}%={}", whole(time, 1e3)));
            fields.extend(percentiles.chain(std::iter::repeat("0%=0".to_owned())).take(20));
            fields.extend(latency(&side["lat_ns"]));
            fields.extend([whole(&side["bw_min"], 1.0), whole(&side["bw_max"], 1.0), String::new()]);
            fields.extend([decimal(&side["bw_mean"], 1.0), decimal(&side["bw_dev"], 1.0)]);
        }
        fields.extend([percent(&job["usr_cpu"]), percent(&job["sys_cpu"])]);
        // Context switches, two kinds of page fault, and seven shares of queue depth.
        fields.extend(vec![String::new(); 10]);
        let milliseconds =
            RANGES.map(|end| end.to_string()).into_iter().chain(["2000", ">=2000"].map(str::to_owned));
        fields.extend(RANGES.map(|end| percent(&job["latency_us"][end.to_string()])));
        fields.extend(milliseconds.map(|end| percent(&job["latency_ms"][end])));
        // The last field is the job's description, which is free text.
        let warnings = job["ssdlab"]["warnings"].as_array().into_iter().flatten();
        let remarks = document["ssdlab"]["notices"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|own| format!("note: {}.", text(own)));
        let remarks: Vec<String> = remarks
            .chain(warnings.map(|own| format!("warning: {}: {}", text(&own["code"]), text(&own["message"]))))
            .collect();
        fields.extend((!remarks.is_empty()).then(|| remarks.join(" ")));
        fields.join(";") + "\n"
    };
    document["jobs"].as_array().into_iter().flatten().map(line).collect()
}

/// Each file's name and content: a line for each second and direction, in KiB/s, IOPS or nanoseconds.
pub fn fio_logs(review: &Review, run: &FioRun) -> IndexMap<String, String> {
    let mut logs: IndexMap<String, String> = IndexMap::new();
    for Group { work: ref measurement, reporting, .. } in groups(review, run) {
        for (kind, name) in
            reporting.logs.iter().enumerate().filter_map(|(kind, name)| Some((kind, name.as_ref()?)))
        {
            let log = logs.entry(name.clone()).or_default();
            // What is left over at the end is too short to give a rate, unless it is all there is.
            let is_whole =
                |sample: &&Sample| sample.length >= Nanos::millis(500) || measurement.samples.len() == 1;
            for (sample, op) in
                measurement.samples.iter().filter(is_whole).flat_map(|sample| SIDES.map(|op| (sample, op)))
            {
                if let Some(value) = figures(measurement, sample, op)[kind.min(2)] {
                    let _ = writeln!(log, "{}, {value:.0}, {}, 0, 0", sample.end.0 / 1_000_000, op as usize);
                }
            }
        }
    }
    logs
}

/// The bandwidth, the IOPS and the mean latency.
fn figures(measurement: &Measurement, sample: &Sample, op: Op) -> [Option<f64>; 3] {
    let all = measurement.stats.op(op);
    let Some(mean_size) = all.bytes.checked_div(all.ios) else { return [None; 3] };
    let of_others = sample.total_latency - sample.write_latency;
    let (ios, bytes, latency) = match op {
        Op::Write if sample.write_ios == sample.ios() => {
            (sample.write_ios, sample.write_bytes, Some(sample.total_latency))
        }
        Op::Write => (sample.write_ios, sample.write_bytes, Some(sample.write_latency)),
        Op::Read => (sample.read_ios, sample.read_bytes, (sample.trim_ios == 0).then_some(of_others)),
        _ => (sample.trim_ios, sample.trim_ios * mean_size, (sample.read_ios == 0).then_some(of_others)),
    };
    let seconds = sample.length.as_secs();
    let mean_latency = latency.and_then(|total| total.0.checked_div(ios)).map(|nanos| nanos as f64);
    [Some(per_second(bytes, seconds) / 1024.0), Some(per_second(ios, seconds)), mean_latency]
}
