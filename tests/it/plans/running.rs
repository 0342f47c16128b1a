//! The synthetic tests, run on a simulated drive, and a user's plan in a folder.

use serde_json::Value;

use crate::support::{Expect, assert_within, fixture, number, scratch, ssdlab};

const DRIVE: &str = "sim:reference,capacity=256MiB";

fn review(arguments: &str) -> Value {
    let folder = scratch();
    ssdlab(&format!("review {DRIVE} {arguments} --json --out")).arg(folder.path().join("result")).json()
}

fn measurements<'a>(test: &'a Value, id: &'a str) -> impl Iterator<Item = &'a Value> {
    test["measurements"].as_array().unwrap().iter().filter(move |measurement| measurement["id"] == id)
}

#[test]
fn every_synthetic_test_gives_its_figures() {
    let expected = [
        ("four-corners", "random_read_mb_per_s"),
        ("four-corners", "random_write_mb_per_s"),
        ("four-corners", "sequential_read_mb_per_s"),
        ("four-corners", "sequential_write_mb_per_s"),
        ("transfer-size", "best_write_mb_per_s"),
        ("queue-depth", "read_qd32_iops"),
        ("response-time", "read_p50_us"),
        ("compressibility", "sequential_write_percent_of_max"),
        ("peak", "random_read_iops"),
        ("mixed", "random_70_30_iops"),
        ("latency-under-load", "read_under_writes_p50_us"),
        ("flush", "flush_mean_us"),
        ("working-set", "whole_span_iops"),
    ];
    let names = expected.map(|(test, _)| test).join(",");
    let result = review(&format!("--only {names} --set time=60ms --set transfer-size.bs=4k,1m"));
    assert_eq!((&result["complete"], &result["simulated"]), (&true.into(), &true.into()));
    for (test, metric) in expected {
        assert!(number(&result["tests"][test]["metrics"][metric]) > 0.0, "{test}: {metric}");
    }
    let working_set = &result["tests"]["working-set"];
    assert_eq!(measurements(working_set, "read").next().unwrap()["status"], "skipped");
    assert!(working_set["notes"].to_string().contains("Skipped"));
}

#[test]
fn depth_rate_and_latency_obey_littles_law() {
    let result = review("--only queue-depth --set queue-depth.qd=1,8 --set queue-depth.time=200ms");
    let reads: Vec<&Value> = measurements(&result["tests"]["queue-depth"], "read").collect();
    assert_eq!(reads.len(), 2);
    for read in reads {
        let in_flight = number(&read["read"]["iops"]) * number(&read["read"]["latency_us"]["mean"]) / 1e6;
        assert_within(3.0, in_flight, number(&read["at"]["qd"]));
    }
}

#[test]
fn the_stored_sample_runs_in_a_folder_and_shows_the_same_again() {
    let folder = scratch();
    let mut command = ssdlab("review . --json --out result --plan");
    let result = command.arg(fixture("plans/version-1.toml")).current_dir(&folder).json();
    let pages = &result["tests"]["pages"];
    assert_eq!(pages["labels"], serde_json::json!(["file-based"]));
    let repeats = pages["metric_repeats"]["best_iops"].as_array().unwrap();
    assert_within(
        1e-6,
        number(&pages["metrics"]["best_iops"]),
        (number(&repeats[0]) + number(&repeats[1])) / 2.0,
    );
    let counts = measurements(pages, "pages").map(|m| number(&m["read"]["ios"]) + number(&m["write"]["ios"]));
    assert_eq!(counts.collect::<Vec<_>>(), [200.0; 6]);
    assert_eq!(measurements(pages, "log").next().unwrap()["streams"][0]["read"]["ios"], 100);

    assert_eq!(ssdlab("show result --json").current_dir(&folder).json(), result);
    let text = ssdlab("show result").current_dir(&folder).succeeds();
    assert!(
        text.contains("Größe und Tiefe") && text.contains("Pages, best depth") && !text.contains('\x1b'),
        "{text}"
    );
    ssdlab("show elsewhere").current_dir(&folder).fails(2, &["there is no result at elsewhere"]);
}

#[test]
fn a_single_run_has_every_key_for_every_kind_of_request() {
    let run = ssdlab(&format!("run {DRIVE} --rw randwrite --bs 4k --qd 4 --ios 500 --json")).json();
    for op in ["read", "write", "trim", "flush"] {
        for key in ["ios", "bytes", "iops", "mb_per_s"] {
            assert_eq!(number(&run[op][key]) > 0.0, op == "write", "{op}.{key}");
        }
        for key in ["mean", "p50", "p95", "p99", "p99.9", "p99.99", "max"] {
            assert_eq!(number(&run[op]["latency_us"][key]) > 0.0, op == "write", "{op}.{key}");
        }
    }
    assert_eq!(run["write"]["too_few_ios_for"], serde_json::json!(["p99", "p99.9", "p99.99"]));
    assert_eq!(run["bytes_touched"], 500 * 4096);
    assert!(run["truth"]["write_amplification"].is_number());
}
