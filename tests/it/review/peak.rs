//! Threads that `peak` adds by itself. Its gain from them is a benchmark.

use serde_json::Value;

use crate::support::{Expect, fixture, scratch, ssdlab};

/// The threads of each finished measurement with this id.
pub fn threads_of(test: &Value, id: &str) -> Vec<u64> {
    let measurements =
        test["measurements"].as_array().unwrap().iter().filter(|measurement| measurement["id"] == id);
    measurements.map(|measurement| measurement["threads"].as_u64().unwrap()).collect()
}

#[test]
fn a_sweep_ends_once_threads_stop_helping_and_a_simulated_drive_needs_no_more() {
    let folder = scratch();
    let review = "review sim:reference,capacity=256MiB --only peak --set time=100ms --set qd=2 --json";
    let peak = &ssdlab(review).current_dir(&folder).json()["tests"]["peak"];
    assert_eq!(threads_of(peak, "sequential_read"), [1]);
    let reads = peak["measurements"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|measurement| measurement["id"] == "random_read");
    let rates: Vec<f64> = reads.map(|measurement| measurement["read"]["iops"].as_f64().unwrap()).collect();
    let gains: Vec<bool> = rates.windows(2).map(|pair| pair[1] >= 1.05 * pair[0]).collect();
    assert!(gains.len() > 1 && gains[..gains.len() - 1].iter().all(|gains| *gains), "{rates:?}");
    let deep = &ssdlab(&review.replace("qd=2", "qd=128")).current_dir(&folder).json()["tests"]["peak"];
    assert_eq!(threads_of(deep, "random_read"), [1, 2]);
}

#[test]
fn one_thread_is_kept_to_when_it_is_asked_for() {
    let folder = scratch();
    let review = "review null: --only peak --set time=150ms --set rest=1ms --set threads=1 --json";
    let peak = &ssdlab(review).current_dir(&folder).json()["tests"]["peak"];
    assert_eq!(peak["measurements"].as_array().unwrap().len(), 4);
}

/// On `null:`, one thread was tried and then two. Its engine, polling and placement are made up.
#[test]
fn a_stored_try_that_was_set_aside_is_no_part_of_the_figure() {
    let peak = &ssdlab("show --json").arg(fixture("version-1/peak")).json()["tests"]["peak"];
    assert_eq!([threads_of(peak, "try_sequential_read"), threads_of(peak, "sequential_read")], [[1], [2]]);
    assert_eq!([&peak["labels"][0], &peak["measurements"][3]["status"]], ["polled", "skipped"]);
    assert_eq!(peak["measurements"][1]["placement"]["numa_node"], 1);
    assert_eq!(peak["metrics"]["sequential_read_mb_per_s"], peak["measurements"][1]["read"]["mb_per_s"]);
}
