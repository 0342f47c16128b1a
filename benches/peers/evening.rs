//! The plan `evening` on simulated drives of full size: its time, its wear, and its figures against each test alone.

use serde_json::Value;

use crate::support::{measure, scratch, ssdlab};

const DRIVES: [&str; 4] = ["tlc-nvme-1tb", "mx100-512", "qlc-dramless-500", "tlc-nvme-1tb,capacity=4TB"];
/// The tests that share states or reach them quickly, each with the settings that make it classic, and its key figures.
const CLASSIC: [(&str, &str, &[&str]); 5] = [
    ("write-cache", "--set burst=8%", &["cache_bytes", "cached_mb_per_s", "sustained_mb_per_s"]),
    ("consistency", "--set time=90min", &["burst_iops", "steady_iops"]),
    (
        "trim",
        "--set from_steady=true --set preconditioning=classic --set span=15% --set time=3min",
        &["fresh_write_mb_per_s", "dirty_write_mb_per_s", "dirty_read_mb_per_s", "trimmed_write_mb_per_s"],
    ),
    (
        "fill-states",
        "--set preconditioning=classic",
        &["empty_mb_per_s", "filled_mb_per_s", "steady_mb_per_s"],
    ),
    ("apps-used", "--set preconditioning=classic", &["score"]),
];

/// The JSON, and the simulated hours.
fn review(drive: &str, options: &str) -> (Value, f64) {
    let folder = scratch();
    let json =
        measure(ssdlab(&format!("review sim:{drive} {options} --out r --json")).current_dir(&folder)).json();
    let stored = ssdlab_model::result::read(&folder.path().join("r")).unwrap();
    let last = stored.runs.iter().flat_map(|run| &run.measurements).next_back().unwrap();
    (json, (last.started + last.stats.elapsed.as_secs()) / 3600.0)
}

/// `SSDLAB_DRIVES` names others, with spaces between.
pub fn run() {
    let drives = std::env::var("SSDLAB_DRIVES").unwrap_or(DRIVES.join(" "));
    for drive in drives.split(' ') {
        let (evening, hours) = review(drive, "--plan evening");
        let tests = evening["tests"].as_object().unwrap();
        let named = |holds: &dyn Fn(&Value) -> bool| {
            tests.iter().filter(|(_, test)| holds(test)).map(|(name, _)| name.as_str()).collect::<Vec<_>>()
        };
        let measurements = || tests.values().flat_map(|test| test["measurements"].as_array()).flatten();
        let written: f64 = measurements().filter_map(|own| own["write"]["bytes"].as_f64()).sum();
        println!(
            "`{drive}`: {hours:.2} h and {:.2} TB. Left out: {:?}. Cut short: {:?}. Not steady: {:?}.\n",
            written / 1e12,
            named(&|test| test["status"] != "done"),
            named(&|test| test["labels"].to_string().contains("shortened")),
            named(&|test| test["warnings"].to_string().contains("not-steady")),
        );
        println!("| figure | in `evening` | alone, classic | difference |\n|---|---|---|---|");
        for (test, settings, keys) in CLASSIC.iter().filter(|(test, ..)| tests[*test]["status"] == "done") {
            let (alone, _) = review(drive, &format!("--plan {test} {settings}"));
            for key in *keys {
                match [&evening, &alone].map(|result| result["tests"][test]["metrics"][key].as_f64()) {
                    [Some(own), Some(classic)] => println!(
                        "| {test}.{key} | {own:.0} | {classic:.0} | {:+.1}% |",
                        100.0 * (own / classic - 1.0)
                    ),
                    [own, classic] => println!("| {test}.{key} | {own:?} | {classic:?} | |"),
                }
            }
        }
        println!();
    }
}
