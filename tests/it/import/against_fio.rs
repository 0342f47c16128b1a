//! Real job files, shortened, run by fio and by us on a loop device. The kernel's trace is the judge.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::VARIABLES;
use super::tracer::{Request, Tracer};
use crate::support::loop_device::LoopDevice;
use crate::support::{number, sample, scratch, ssdlab};

const DEVICE_MIB: u64 = 256;
const JOBS: [&str; 12] = [
    "fio-iometer-fileserver.fio",
    "fio-ssd-steadystate.fio",
    "fio-ssd-test.fio",
    "fio-steadystate.fio",
    "fiometer-qos.fio",
    "intel-fill-4k.ini",
    "intel-nvme-7030.ini",
    "kbench/iops.fio",
    "pkb-fio.job",
    "sbates-iodepth.fio",
    "stevechang-jesd219.fio",
    "virtualclient-oltp.fio",
];
/// Only these options of a sample reach fio. None of them names a file or a command.
const KEPT: &str = "rw readwrite bs blocksize bssplit blockalign rwmixread rwmixwrite iodepth ioengine direct \
                    numjobs stonewall norandommap random_distribution random_generator refill_buffers thread";

/// The job with a small region and a thousand requests a clone, naming nothing but `device`.
fn shortened(path: &Path, device: &str) -> String {
    let mut job = format!("[global]\nfilename={device}\ndirect=1\nnumber_ios=1000\n");
    let text = fs::read_to_string(path).unwrap();
    let include = |line: &str| match line.strip_prefix("include ") {
        Some(name) => fs::read_to_string(path.with_file_name(name)).unwrap(),
        None => line.to_owned(),
    };
    for line in text.lines().map(include).collect::<Vec<_>>().join("\n").lines().map(str::trim) {
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        match (key, value) {
            ("size", "10*1000*$mb_memory" | "20G") => job += "size=24m\n",
            ("size" | "filesize", _) if value.ends_with(['g', 'G', 'y']) => job += &format!("{key}=192m\n"),
            ("rate_iops", _) => job += &format!("{line}00\n"),
            _ if line.starts_with('[') || key == "size" || KEPT.split(' ').any(|kept| kept == key) => {
                job += &format!("{line}\n");
            }
            _ => {}
        }
    }
    assert_eq!(job.lines().filter(|line| line.contains("/dev") || line.contains("name=")).count(), 1);
    job
}

/// From the start of each job to that of the next measurement. The others fill what is to be read.
fn windows(result: &Path) -> Vec<Range<f64>> {
    let journal = fs::read_to_string(result.join("journal.jsonl")).unwrap();
    let ended =
        journal.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["measurement_ended"].take());
    let measurements: Vec<Value> = ended.filter(Value::is_object).collect();
    let start = |index: usize| {
        measurements.get(index).map_or(f64::MAX, |measurement| number(&measurement["started"]))
    };
    let jobs = (0..measurements.len()).filter(|index| measurements[*index]["tag"]["id"] == "job");
    jobs.map(|index| start(index)..start(index + 1)).collect()
}

/// Each measurement has threads of its own, and one thread does the rest, such as clearing the ends.
fn sent_during(window: &Range<f64>, requests: &[Request]) -> Vec<Request> {
    let mut began = HashMap::new();
    let is_of_job = |request: &&Request| window.contains(began.entry(request.thread).or_insert(request.time));
    requests.iter().filter(is_of_job).copied().collect()
}

/// The share of the requests that write, that are sequential, of each size, and in each part of the device.
fn shares(requests: &[Request]) -> BTreeMap<String, f64> {
    let mut shares = BTreeMap::new();
    let mut ends = HashMap::new();
    for request in requests {
        let is_sequential =
            ends.insert(request.thread, request.sector + request.sectors) == Some(request.sector);
        let traits = [
            Some(format!("size {}", request.sectors * 512)),
            Some(format!("in sixteenth {}", request.sector * 16 / (DEVICE_MIB * 2048))),
            request.is_write.then(|| "writes".to_owned()),
            is_sequential.then(|| "sequential".to_owned()),
            (request.sector % 8 == 0).then(|| "aligned to 4 KiB".to_owned()),
        ];
        for name in traits.into_iter().flatten() {
            *shares.entry(name).or_default() += 1.0 / requests.len() as f64;
        }
    }
    shares
}

/// Returns the largest difference in a share.
fn assert_alike(what: &str, ours: &[Request], theirs: &[Request]) -> f64 {
    let count = theirs.len() as f64;
    assert!(
        (ours.len() as f64 - count).abs() <= count * 0.02,
        "{what}: {} requests, fio {count}",
        ours.len()
    );
    let (our_shares, their_shares) = (shares(ours), shares(theirs));
    let mut largest: f64 = 0.0;
    for name in our_shares.keys().chain(their_shares.keys()) {
        let [our, their] =
            [&our_shares, &their_shares].map(|shares| shares.get(name).copied().unwrap_or(0.0));
        let pooled = (our + their) / 2.0;
        // Five standard errors of a difference, since some thousand shares are compared.
        let margin = 5.0 * (2.0 * (pooled * (1.0 - pooled)).abs() / count).sqrt() + 2.0 / count;
        assert!((our - their).abs() <= margin, "{what}, {name}: {our:.4}, fio {their:.4}");
        largest = largest.max((our - their).abs());
    }
    largest
}

#[test]
#[ignore = "needs root, fio and the shared samples"]
fn jobs_in_the_samples_send_what_fio_sends() {
    let device = LoopDevice::sparse(DEVICE_MIB, "");
    let tracer = Tracer::new(&device);
    for name in JOBS {
        let folder = scratch();
        fs::write(folder.path().join("job.fio"), shortened(&sample("fio-job").join(name), &device.path))
            .unwrap();
        let watch = |command: &mut Command| tracer.watch(command.envs(VARIABLES).current_dir(&folder));
        let (report, theirs) = watch(Command::new("fio").args(["--output-format=json", "job.fio"]));
        let command =
            format!("review {} --destroy {} --plan job.fio --out result --json", device.path, device.name);
        let (review, ours) = watch(&mut ssdlab(&command));

        let groups: Vec<&[Value]> =
            report["jobs"].as_array().unwrap().chunk_by(|a, b| a["groupid"] == b["groupid"]).collect();
        let tests = review["tests"].as_object().unwrap();
        assert_eq!(tests.len(), groups.len(), "{name}");
        let mut theirs = &theirs[..];
        for ((test, group), window) in tests.keys().zip(groups).zip(windows(&folder.path().join("result"))) {
            let count: f64 = group
                .iter()
                .map(|job| number(&job["read"]["total_ios"]) + number(&job["write"]["total_ios"]))
                .sum();
            let sent = theirs.split_off(..count as usize).unwrap();
            let measured = sent_during(&window, &ours);
            let largest = assert_alike(&format!("{name}, {test}"), &measured, sent);
            println!(
                "{name}, {test}: {} and {count} requests, within {:.1} points",
                measured.len(),
                100.0 * largest
            );
        }
    }
}
