//! Our measurements in the shape of fio 3's JSON, for dashboards that read it.

use serde_json::{Map, Value, json};
use ssdlab_analysis::warnings;
use ssdlab_model::names::{UniqueNames, slug};
use ssdlab_model::output::Kind;
use ssdlab_model::plan::{Access, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Latency, Measurement, Origin, Outcome, Review, Sample};
use ssdlab_model::units::{Nanos, per_second};

/// What fio itself wrote is a measurement, which no export may replace.
pub const FIO_JSON: Kind = Kind {
    name: "a JSON document that ssdlab exported",
    is_text: true,
    is_own: |head, _| head.starts_with(b"{\n  \"fio version\": \"ssdlab-"),
};

/// The percentiles that fio prints by default.
pub(super) const PERCENTILES: [f64; 17] =
    [1.0, 5.0, 10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0, 90.0, 95.0, 99.0, 99.5, 99.9, 99.95, 99.99];
/// The upper ends of fio's latency ranges, in each unit.
pub(super) const RANGES: [u64; 10] = [2, 4, 10, 20, 50, 100, 250, 500, 750, 1000];

/// A document for each measurement, with a relative path like `queue-depth/4k/randread-32-1.json`.
pub fn fio_json_of(review: &Review) -> Vec<(String, Value)> {
    let mut names = UniqueNames::default();
    let file = |(test, job): (&str, Value)| {
        let option = |name: &str| job["job options"][name].as_str().map(slug);
        let name = match [option("bs"), option("rw"), option("iodepth"), option("numjobs")] {
            [Some(bs), Some(rw), Some(depth), Some(jobs)] => format!("{bs}/{rw}-{depth}-{jobs}"),
            _ => slug(job["jobname"].as_str().unwrap_or_default()),
        };
        (format!("{}.json", names.claim(&format!("{}/{name}", slug(test)))), document(review, vec![job]))
    };
    jobs(review).into_iter().map(file).collect()
}

/// One document, with a job for each measurement.
pub fn fio_json_document(review: &Review) -> Value {
    document(review, jobs(review).into_iter().map(|(_, job)| job).collect())
}

pub(super) fn document(review: &Review, jobs: Vec<Value>) -> Value {
    let header = &review.header;
    // Dashboards print this field, so it says where the figures came from.
    let origin = match &header.origin {
        Origin::Real => String::new(),
        Origin::Simulated => " (simulated drive)".to_owned(),
        Origin::Imported { tool } => format!(" (imported from {tool})"),
    };
    let time = jiff::Timestamp::from_second(header.started as i64).unwrap_or_default();
    json!({
        "fio version": format!("ssdlab-{}{origin}", header.ssdlab),
        "timestamp": time.as_second(),
        "timestamp_ms": time.as_millisecond(),
        "time": time.strftime("%a %b %e %H:%M:%S %Y").to_string(),
        "ssdlab": { "drive": header.label, "simulated": review.is_simulated() },
        "jobs": jobs,
    })
}

/// Each finished measurement that is not preparation, with its test's name.
fn jobs(review: &Review) -> Vec<(&str, Value)> {
    let mut jobs = Vec::new();
    for run in &review.runs {
        let test = review.test_of(run).name.as_str();
        let counts = |m: &&Measurement| {
            m.outcome == Outcome::Done && !m.tag.preparation && m.activity != Activity::Idle
        };
        for measurement in run.measurements.iter().filter(counts) {
            let tag = &measurement.tag;
            let place = tag.at.iter().map(|(axis, value)| format!("-{axis}-{value}")).collect::<String>();
            let name = if tag.id == "job" { test.to_owned() } else { format!("{test}-{}{place}", tag.id) };
            jobs.push((test, job(&name, jobs.len(), measurement)));
        }
    }
    jobs
}

pub(super) fn job(name: &str, group: usize, measurement: &Measurement) -> Value {
    let (stats, evidence) = (&measurement.stats, &measurement.evidence);
    let workload = match &measurement.activity {
        Activity::Imported { workload, .. } => workload.as_ref(),
        Activity::Workload(workload) => Some(workload),
        _ => None,
    };
    let mut options = workload.map(options).unwrap_or_default();
    options.insert("name".to_owned(), name.into());
    // fio gives the mean over its threads. Where the system does not tell the two apart, all counts as the kernel's.
    let percent = |times: &[Nanos]| {
        per_second(times.iter().copied().sum::<Nanos>().0, evidence.elapsed.as_secs())
            / 1e7
            / times.len().max(1) as f64
    };
    let cpu = percent(&evidence.thread_cpu);
    let system = if evidence.thread_system_cpu.is_empty() {
        cpu
    } else {
        percent(&evidence.thread_system_cpu).min(cpu)
    };
    let mut job = json!({
        "jobname": name,
        "groupid": group,
        "error": 0,
        "desc": measurement.tag.label,
        "elapsed": stats.elapsed.as_secs().ceil() as u64,
        "job options": options,
        "read": side(measurement, Op::Read),
        "write": side(measurement, Op::Write),
        "trim": side(measurement, Op::Trim),
        "sync": { "total_ios": stats.flush.ios, "lat_ns": latency(&stats.flush.latency) },
        "job_runtime": stats.elapsed.0 / 1_000_000,
        "usr_cpu": cpu - system,
        "sys_cpu": system,
        "ssdlab": { "warnings": crate::json::Warning::each(&warnings::of(measurement).warnings) },
    });
    add_latency_ranges(&mut job, &stats.latency());
    job
}

fn options(workload: &Workload) -> Map<String, Value> {
    let mix: Vec<&Access> = workload.streams.iter().flat_map(|stream| &stream.mix).collect();
    let Some(first) = mix.first() else { return Map::new() };
    let pattern = if mix.iter().any(|access| access.random) { "rand" } else { "" };
    let is_one_op = mix.iter().all(|access| access.op == first.op);
    let size = |access: &&Access| access.size.exact().replace("iB", "").to_lowercase();
    let (smallest, largest) = (mix.iter().min_by_key(|a| a.size), mix.iter().max_by_key(|a| a.size));
    let mut sizes: Vec<String> = smallest.into_iter().chain(largest).map(size).collect();
    sizes.dedup();
    let mut options = vec![
        ("rw", format!("{pattern}{}", if is_one_op { first.op.name() } else { "rw" })),
        ("bs", sizes.join("-")),
        ("iodepth", workload.streams.iter().map(|stream| stream.depth).max().unwrap_or(1).to_string()),
        ("numjobs", workload.streams.iter().map(|stream| u64::from(stream.threads)).sum::<u64>().to_string()),
        ("direct", u8::from(!workload.buffered).to_string()),
    ];
    if !is_one_op && workload.streams.len() == 1 {
        let weight = |reads_only: bool| {
            mix.iter().filter(|a| a.op == Op::Read || !reads_only).map(|a| a.weight).sum::<f64>()
        };
        options.push(("rwmixread", format!("{:.0}", 100.0 * weight(true) / weight(false))));
    }
    options.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect()
}

fn side(measurement: &Measurement, op: Op) -> Value {
    let (stats, seconds) = (measurement.stats.op(op), measurement.stats.elapsed.as_secs());
    let mut latency = latency(&stats.latency);
    let (mut bytes_per_second, mut iops) = (per_second(stats.bytes, seconds), per_second(stats.ios, seconds));
    if let Activity::Imported { figures, .. } = &measurement.activity {
        let figure = |name: &str| figures.get(&format!("{}_{name}", op.name())).copied();
        (bytes_per_second, iops) = (figure("mb_per_s").unwrap_or(0.0) * 1e6, figure("iops").unwrap_or(0.0));
        for statistic in ["mean", "max"] {
            latency[statistic] = (figure(&format!("{statistic}_us")).unwrap_or(0.0) * 1e3).into();
        }
        for (percent, value) in PERCENTILES.iter().filter_map(|p| Some((p, figure(&format!("p{p}_us"))?))) {
            latency["percentile"][format!("{percent:.6}")] = ((value * 1e3).round() as u64).into();
        }
    }
    let mut side = json!({
        "io_bytes": stats.bytes,
        "io_kbytes": stats.bytes / 1024,
        "bw_bytes": bytes_per_second.round() as u64,
        "bw": (bytes_per_second / 1024.0).round() as u64,
        "iops": iops,
        "runtime": if stats.ios > 0 { (seconds * 1e3).round() as u64 } else { 0 },
        "total_ios": stats.ios,
        "short_ios": 0,
        "drop_ios": 0,
        // Our latency runs from submission to completion, so there is no separate time to submit.
        "slat_ns": self::latency(&Latency::default()),
        "clat_ns": latency,
        "lat_ns": latency,
    });
    let counts = |sample: &Sample| match op {
        Op::Read => (sample.read_ios, sample.read_bytes),
        Op::Write => (sample.write_ios, sample.write_bytes),
        _ => (sample.trim_ios, 0),
    };
    let whole = || measurement.samples.iter().filter(|sample| sample.length >= Nanos::millis(500));
    let rates =
        |amount: &dyn Fn(&Sample) -> f64| whole().map(|s| amount(s) / s.length.as_secs()).collect::<Vec<_>>();
    add_spread(&mut side, "bw", "dev", &rates(&|sample| counts(sample).1 as f64 / 1024.0));
    add_spread(&mut side, "iops", "stddev", &rates(&|sample| counts(sample).0 as f64));
    side
}

fn add_spread(side: &mut Value, prefix: &str, deviation: &str, values: &[f64]) {
    let extreme =
        |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap_or(0.0).round() as u64;
    let mean = values.iter().sum::<f64>().abs() / values.len().max(1) as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    side[format!("{prefix}_min")] = extreme(f64::min).into();
    side[format!("{prefix}_max")] = extreme(f64::max).into();
    side[format!("{prefix}_mean")] = mean.into();
    side[format!("{prefix}_{deviation}")] = (squares.abs() / (values.len().max(2) - 1) as f64).sqrt().into();
    side[format!("{prefix}_samples")] = values.len().into();
}

fn latency(latency: &Latency) -> Value {
    let (count, mean) = (latency.count(), latency.mean_us().unwrap_or(0.0) * 1e3);
    let squares: f64 =
        latency.buckets.iter().map(|(at, count)| (at.0 as f64 - mean).powi(2) * *count as f64).sum();
    // An empty sum is minus zero.
    let stddev = (squares.abs() / (count.max(2) - 1) as f64).sqrt();
    let mut value =
        json!({ "min": latency.min, "max": latency.max, "mean": mean, "stddev": stddev, "N": count });
    for (percent, time) in
        PERCENTILES.iter().filter_map(|percent| Some((percent, latency.percentile(*percent)?)))
    {
        value["percentile"][format!("{percent:.6}")] = time.0.into();
    }
    value
}

/// The percentage of the requests in each of fio's ranges.
fn add_latency_ranges(job: &mut Value, latency: &Latency) {
    let units = [("latency_ns", 1), ("latency_us", 1_000), ("latency_ms", 1_000_000)];
    let ranges =
        units.into_iter().flat_map(|(key, unit)| RANGES.map(|end| (key, end.to_string(), end * unit)));
    let last = [("2000", 2_000_000_000), (">=2000", u64::MAX)]
        .map(|(name, end)| ("latency_ms", name.to_owned(), end));
    let (mut start, total) = (0, latency.count().max(1) as f64);
    for (key, name, end) in ranges.chain(last) {
        let inside = latency.buckets.iter().filter(|(at, _)| (start..end).contains(&at.0));
        job[key][name] = (100.0 * inside.map(|(_, count)| count).sum::<u64>() as f64 / total).into();
        start = end;
    }
}
