//! A report of 200 results with series of 24 hours: the time and the memory to build it, and the time to open it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{measure, scratch, spread, ssdlab};

const RESULTS: usize = 200;
const PROFILES: [&str; 4] = ["neutron-240", "mx100-512", "sandforce-100", "tlc-nvme-1tb"];

/// Six tests with their usual points and lengths of series, on a drive small enough to simulate quickly.
fn review(profile: &str, consistency: &str, out: &Path) {
    let options = format!(
        "review sim:{profile},capacity=2GiB --name {profile} \
         --only four-corners,transfer-size,queue-depth,response-time,consistency,write-cache \
         --set transfer-size.time=200ms --set queue-depth.time=200ms --set response-time.time=2s \
         --set four-corners.time=30s {consistency} --out"
    );
    measure(ssdlab(&options).arg(out));
}

/// Simulating a day would take longer than all the other benchmarks, so the 2,000 s of samples are repeated.
fn stretch_to_a_day(journal: &str) -> String {
    let lines: Vec<&str> = journal.lines().collect();
    let is_sample = |line: &&str| line.starts_with("{\"sample\"");
    let measurements = lines.split(|line| line.starts_with("{\"measurement_began\""));
    let longest =
        measurements.max_by_key(|lines| lines.iter().filter(|line| is_sample(line)).count()).unwrap();
    let samples: Vec<&str> = longest.iter().copied().filter(is_sample).take(2000).collect();
    assert_eq!(samples.len(), 2000);
    let mut day = String::new();
    for (second, sample) in (2001..=86_400u64).zip(samples[1000..].iter().cycle()) {
        let mut sample: Value = serde_json::from_str(sample).unwrap();
        sample["sample"]["end"] = (second * 1_000_000_000).into();
        day += &format!("\n{sample}");
    }
    journal.replacen(samples[1999], &format!("{}{day}", samples[1999]), 1)
}

pub fn run() {
    let folder = scratch();
    let journals = PROFILES.map(|profile| {
        let out = folder.path().join(profile);
        review(profile, "--set consistency.bs=64KiB", &out);
        fs::read_to_string(out.join("journal.jsonl")).unwrap()
    });
    let days = journals.each_ref().map(|journal| stretch_to_a_day(journal));
    println!(
        "| {RESULTS} results | build, seconds | build, CPU seconds | build, peak MiB | page, MB | open in Chromium, seconds |"
    );
    println!("|---|---|---|---|---|---|");
    for (name, long) in [("one with a 24-hour series", 1), ("each with a 24-hour series", RESULTS)] {
        let results = scratch();
        for index in 0..RESULTS {
            let journal = &if index < long { &days } else { &journals }[index % journals.len()];
            let result = results.path().join(format!("{index:03}"));
            fs::create_dir_all(&result).unwrap();
            fs::write(result.join("journal.jsonl"), journal).unwrap();
        }
        report(name, results.path());
    }
    println!("| target | at most 10 for the first | | at most 500 | | at most 3 |");
    day_long(&days[0]);
}

/// Reading the journal and all of its analysis, as `show` does it.
fn day_long(journal: &str) {
    let result = scratch();
    fs::write(result.path().join("journal.jsonl"), journal).unwrap();
    let seconds: Vec<f64> =
        (0..5).map(|_| measure(ssdlab("show --json").arg(result.path())).wall_seconds).collect();
    println!(
        "\nA 24-hour series is read and analysed in {} s (target: 1), from {:.1} MB.",
        spread(&seconds),
        journal.len() as f64 / 1e6
    );
}

fn report(name: &str, results: &Path) {
    let folder = scratch();
    let page = folder.path().join("page.html");
    let builds: Vec<_> = (0..3).map(|_| measure(ssdlab("report --out").args([&page, results]))).collect();
    let text = fs::read_to_string(&page).unwrap();
    assert!(text.contains("of 86,400 points"), "the series of a day is not in the page");

    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser");
    let opening = if tools.join("node_modules").exists() {
        let opened = measure(Command::new("node").arg(tools.join("open-time.js")).arg(&page)).json();
        spread(&opened["seconds"].as_array().unwrap().iter().filter_map(Value::as_f64).collect::<Vec<_>>())
    } else {
        "not measured: run .ci/browser first".to_owned()
    };
    let of = |figure: fn(&crate::support::Run) -> f64| spread(&builds.iter().map(figure).collect::<Vec<_>>());
    let [wall, cpu, peak] = [of(|run| run.wall_seconds), of(|run| run.cpu_seconds), of(|run| run.peak_mib)];
    println!("| {name} | {wall} | {cpu} | {peak} | {:.1} | {opening} |", text.len() as f64 / 1e6);
}
