//! Generated jobs, run by fio and by `ssdlab fio` on a loop device. The kernel's trace and counters are the judge.

use std::collections::BTreeMap;
use std::process::Command;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use super::tracer::{Request, Tracer};
use crate::support::loop_device::LoopDevice;
use crate::support::{scratch, ssdlab};

const DEVICE_MIB: u64 = 32;

struct Job {
    options: Vec<String>,
    clones: u64,
    /// fio draws each request's direction, or its size.
    is_mixed: bool,
    has_sizes: bool,
    /// fio sends each block of the region equally often.
    covers_evenly: bool,
    /// The kernel merges flushes that meet.
    has_lone_flushes: bool,
}

fn generate(seed: u64) -> Job {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut pick =
        |choices: &str| (*choices.split('|').collect::<Vec<_>>().choose(random).unwrap()).to_owned();
    let rw = pick(
        "read|write|randread|randwrite|randread|randwrite|rw|randrw|randrw|trim|randtrim|trimwrite|randtrimwrite",
    );
    let (is_random, is_mixed, trims) = (rw.starts_with("rand"), rw.ends_with("rw"), rw.contains("trim"));
    let sizes = match trims {
        true => pick("bs=16k|bs=64k"),
        false => {
            pick("bs=4k|bs=4K|bs=8k|bs=12k|blocksize=16kb|bs=64k|bssplit=4k/60:16k/30:32k/10|bsrange=4k-16k")
        }
    };
    let has_sizes = sizes.starts_with("bssplit") || sizes.starts_with("bsrange");
    let engine = pick(
        "ioengine=psync|ioengine=sync|ioengine=libaio iodepth=8|ioengine=io_uring iodepth=4|ioengine=libaio",
    );
    let clones = pick("||||numjobs=2|numjobs=3 offset_increment=6m|numjobs=2 group_reporting");
    let skew = match (is_random, has_sizes, trims) {
        (true, true, _) => "norandommap".to_owned(),
        (true, _, false) => {
            pick("|||norandommap|random_generator=tausworthe64|random_distribution=zoned:60/10:30/30:10/60")
        }
        _ => String::new(),
    };
    let length = pick("|||loops=2|io_size=3m|io_size=12m|number_ios=300");
    let flushes = match rw.ends_with("write") && !trims {
        true => pick("||fsync=1|fdatasync=8|fsync=32|end_fsync=1|sync=1|sync=dsync"),
        false => String::new(),
    };
    let rest = [
        pick("size=6m|size=6M|size=6291456|size=6144kb"),
        pick("||offset=3m|offset=25%"),
        if is_mixed { pick("|rwmixread=70|rwmixwrite=10|rwmixread=30") } else { String::new() },
        pick("||||prio=3|prioclass=2 prio=6|thread|refill_buffers|thinktime=20 thinktime_blocks=64"),
    ];
    // ssdlab cannot add a share of the target to a size.
    let rest =
        rest.map(|option| if clones.contains("increment") { option.replace("25%", "6m") } else { option });
    let options =
        format!("rw={rw} direct=1 {sizes} {engine} {clones} {skew} {length} {flushes} {}", rest.join(" "));
    // fio rounds a share up to a block, and ssdlab down.
    let is_aligned = !(options.contains("12k") && options.contains("25%"));
    let is_whole_passes = ["", "loops=2", "io_size=12m"].contains(&length.as_str());
    Job {
        options: options.split_whitespace().map(|option| format!("--{option}")).collect(),
        clones: clones.split(['=', ' ']).nth(1).map_or(1, |count| count.parse().unwrap()),
        covers_evenly: is_aligned
            && !is_mixed
            && !has_sizes
            && (!is_random || (is_whole_passes && !skew.contains("map") && !skew.contains("zoned"))),
        has_lone_flushes: clones.is_empty() && !engine.contains("iodepth"),
        is_mixed,
        has_sizes,
    }
}

fn kind(request: &Request) -> usize {
    usize::from(request.is_write) + 2 * usize::from(request.is_trim)
}

/// Read, written and trimmed.
fn bytes(requests: &[Request]) -> [u64; 3] {
    [0, 1, 2].map(|wanted| {
        requests.iter().filter(|request| kind(request) == wanted).map(|request| request.sectors * 512).sum()
    })
}

fn counted(document: &Value) -> [u64; 3] {
    let jobs = document["jobs"].as_array().unwrap();
    ["read", "write", "trim"].map(|side| jobs.iter().map(|job| job[side]["io_bytes"].as_u64().unwrap()).sum())
}

/// How many requests are of each kind, of each size and in each part of the device.
fn classes(requests: &[Request]) -> BTreeMap<(&str, u64), f64> {
    let mut counts = BTreeMap::new();
    for request in requests {
        for class in
            [("kind", kind(request) as u64), ("size", request.sectors), ("part", request.sector / 4096)]
        {
            *counts.entry(class).or_default() += 1.0;
        }
    }
    counts
}

fn differences(job: &Job, [theirs, ours]: &[(Value, Vec<Request>, u64); 2]) -> Vec<String> {
    let mut found = Vec::new();
    let mut expect = |holds: bool, what: String| found.extend((!holds).then_some(what));
    let [their_bytes, our_bytes] = [bytes(&theirs.1), bytes(&ours.1)];
    let totals = [their_bytes, our_bytes].map(|sides| sides.iter().sum::<u64>());
    let is_counted = job.options.iter().any(|option| option.contains("number_ios"));
    let agree = match (job.has_sizes, job.is_mixed) {
        (true, _) if is_counted => theirs.1.len() == ours.1.len(),
        // The last request of each pass is a matter of chance.
        (true, _) => totals[0].abs_diff(totals[1]) <= job.clones * 2 * (32 << 10),
        (false, true) => totals[0] == totals[1],
        (false, false) => their_bytes == our_bytes && theirs.1.len() == ours.1.len(),
    };
    expect(agree, format!("bytes {their_bytes:?} and {our_bytes:?}"));
    expect(
        counted(&ours.0) == our_bytes,
        format!("we printed {:?} and sent {our_bytes:?}", counted(&ours.0)),
    );
    let entries = [theirs, ours].map(|side| side.0["jobs"].as_array().unwrap().len());
    expect(entries[0] == entries[1], format!("jobs in the JSON: {entries:?}"));
    let is_comparable = job.has_lone_flushes && !job.has_sizes;
    let flushes_agree = if is_comparable { theirs.2 == ours.2 } else { (theirs.2 == 0) == (ours.2 == 0) };
    expect(flushes_agree, format!("flushes {} and {}", theirs.2, ours.2));
    let [their_classes, our_classes] = [classes(&theirs.1), classes(&ours.1)];
    if job.covers_evenly {
        let sorted = |requests: &[Request]| {
            let mut places: Vec<_> =
                requests.iter().map(|request| (request.sector, request.sectors, kind(request))).collect();
            places.sort_unstable();
            places
        };
        expect(sorted(&theirs.1) == sorted(&ours.1), "other blocks".to_owned());
    }
    let (n, m) = (theirs.1.len() as f64, ours.1.len() as f64);
    for class in their_classes.keys().chain(our_classes.keys()) {
        let [a, b] = [&their_classes, &our_classes].map(|counts| counts.get(class).copied().unwrap_or(0.0));
        let pooled = (a + b) / (n + m);
        let error = (pooled * (1.0 - pooled) * (1.0 / n + 1.0 / m)).sqrt();
        expect((a / n - b / m).abs() <= 5.0 * error + 1e-9, format!("{class:?}: {a} of {n} and {b} of {m}"));
    }
    found.dedup();
    found
}

/// `SSDLAB_JOBS=200` runs them all.
#[test]
#[ignore = "needs root and fio"]
fn generated_jobs_send_what_fio_sends() {
    let count = std::env::var("SSDLAB_JOBS").map_or(40, |count| count.parse().unwrap());
    let (device, folder) = (LoopDevice::random(DEVICE_MIB, ""), scratch());
    let tracer = Tracer::new(&device);
    let mut failed = 0;
    for seed in 0..count {
        let job = generate(seed);
        let runs =
            [Command::new("fio"), ssdlab(&format!("fio --destroy {}", device.name))].map(|mut command| {
                command
                    .args(["--name=job", "--output-format=json", "--filename", &device.path])
                    .args(&job.options);
                let before = device.counts();
                let (document, requests) = tracer.watch(command.current_dir(&folder));
                (document, requests, device.counts_since(before).flushes)
            });
        let found = differences(&job, &runs);
        if !found.is_empty() {
            failed += 1;
            println!("{seed}: {}\n    {}", job.options.join(" "), found[..found.len().min(3)].join("; "));
        }
    }
    assert_eq!(failed, 0, "of {count} jobs");
}
