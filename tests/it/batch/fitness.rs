//! Flush latency, and the plans `etcd`, `ceph-journal` and `yabs`.

use std::fs;

use serde_json::{Value, json};

use super::inside;
use crate::support::{Expect, assert_within, number, scratch};

/// The one test of a plan.
fn run(target: &str, plan: &str, more: &str) -> Value {
    inside(&scratch(), &format!("review {target} --plan {plan} --json {more}")).json()["tests"][plan].take()
}

/// A flush waits for one page to be programmed.
fn programming_in(time: &str) -> String {
    format!("sim:reference,capacity=1GiB,program={time}")
}

fn findings(test: &Value) -> Vec<[&str; 2]> {
    let findings = test["findings"].as_array().unwrap().iter();
    findings.map(|finding| ["id", "tone"].map(|key| finding[key].as_str().unwrap())).collect()
}

#[test]
fn etcd_is_fit_up_to_a_flush_of_10_ms() {
    for (micros, is_fit) in [(2000.0, true), (9500.0, true), (10_500.0, false), (40_000.0, false)] {
        let test = run(&programming_in(&format!("{micros}us")), "etcd", "");
        assert_within(3.0, number(&test["metrics"]["flush_p99_us"]), micros + 50.0);
        assert_eq!(test["metrics"]["fit"], is_fit);
        assert_eq!(findings(&test), [["etcd", if is_fit { "strength" } else { "weakness" }]]);
        let sent = &test["measurements"][0];
        assert_eq!([&sent["write"]["bytes"], &sent["flush"]["ios"]], [10_029 * 2300, 10_029]);
    }
}

#[test]
fn ceph_is_answered_by_one_threads_rate_and_an_instant_flush_is_questioned() {
    let ceph = |target: &str| run(target, "ceph-journal", "--set time=200ms --set threads=1,4");
    let poor = ceph(&programming_in("2ms"));
    assert_within(10.0, number(&poor["metrics"]["one_thread_iops"]), 500.0);
    assert_eq!(findings(&poor), [["ceph-journal", "weakness"]]);
    assert_eq!(findings(&ceph(&programming_in("200us"))), [["ceph-journal", "neutral"]]);
    let protected = ceph("sim:enterprise-nvme-960,capacity=2GiB");
    assert_eq!(findings(&protected), [["ceph-journal", "strength"], ["flush-too-fast", "inconclusive"]]);
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_never_called_fit() {
    let memory = tempfile::tempdir_in("/dev/shm").unwrap();
    let test = run(memory.path().to_str().unwrap(), "etcd", "");
    assert_eq!(
        (findings(&test), &test["metrics"]["fit"]),
        (vec![["fitness-unproven", "inconclusive"]], &json!(null))
    );
}

#[test]
fn a_job_and_an_imported_result_have_their_flush_latency() {
    let folder = scratch();
    fs::write(folder.path().join("log.fio"), "[log]\nrw=write\nbs=2300\nsize=3m\nfdatasync=1\n").unwrap();
    let review = format!("review {} --plan log.fio --json", programming_in("3ms"));
    let job = inside(&folder, &review).json()["tests"]["log"]["metrics"].take();
    ["flush_mean_us", "flush_p99_us"].iter().for_each(|key| assert_within(3.0, number(&job[key]), 3050.0));

    let flushes =
        json!({ "lat_ns": { "N": 9, "mean": 2.5e6, "max": 8e6, "percentile": { "99.000000": 7e6 } } });
    let job = json!({ "jobname": "log", "write": { "iops": 300.0, "runtime": 30 }, "sync": flushes });
    fs::write(
        folder.path().join("fio.json"),
        json!({ "fio version": "fio-3.41", "jobs": [job] }).to_string(),
    )
    .unwrap();
    inside(&folder, "import fio.json --out imported").succeeds();
    let imported = inside(&folder, "show imported --json").json()["tests"]["log"]["metrics"].take();
    assert_eq!(["flush_mean_us", "flush_p99_us"].map(|key| number(&imported[key])), [2500.0, 7000.0]);
}

#[test]
fn only_buffered_requests_may_have_any_length() {
    let folder = scratch();
    let run = |more: &str| inside(&folder, &format!("run . --size 1MiB --ios 100 --bs 777 --json {more}"));
    run("--rw write").fails(2, &["777 bytes", "buffered"]);
    for (pattern, side) in [("write", "write"), ("randwrite --qd 4", "write"), ("randread", "read")] {
        assert_eq!(run(&format!("--buffered --rw {pattern}")).json()[side]["bytes"], 77_700);
    }
}
