//! The SNIA tests, shortened, on a drive whose speeds follow from its timings.

use super::{review, tone};
use crate::support::{Expect, assert_within, number, scratch, ssdlab, warning_codes};

/// Programs 4 KiB every 250 µs.
const DRIVE: &str = "sim:reference,capacity=64MiB,dies=4,channels=4,program=1ms,read=500us,idle_gc=50%";

#[test]
fn both_suites_run_all_six_tests() {
    for suite in ["snia-client", "snia-enterprise"] {
        let folder = scratch();
        let settings = "--set time=200ms --set max_rounds=5 --set cycles=3 --set snia-iops.sizes=8k,4k";
        let mut command = ssdlab(&format!("review {DRIVE} --plan {suite} {settings} --json"));
        let review = command.current_dir(folder.path()).json();
        let tests = review["tests"].as_object().unwrap();
        assert_eq!(tests.len(), 6);
        for (name, test) in tests {
            assert!(test["status"] == "done" && !test["findings"][0].is_null(), "{name}: {test}");
        }
    }
}

#[test]
fn figures_are_those_of_the_last_five_rounds() {
    let test = review(DRIVE, "snia-iops", "time=4s span=100% sizes=4k reads=0%");
    let steady = review(DRIVE, "consistency", "time=60s");
    let iops = number(&test["metrics"]["random_4k_0_percent_read_iops"]);
    assert_within(8.0, iops, number(&steady["metrics"]["steady_iops"]));
    assert!(number(&test["metrics"]["rounds"]) >= 5.0);
    tone(&test, "Steady state is reached");

    let cut_short = review(DRIVE, "snia-iops", "time=4s span=100% sizes=4k reads=0% max_rounds=4");
    assert_eq!(
        (tone(&cut_short, "Steady state"), warning_codes(&cut_short)),
        ("inconclusive", vec!["not-steady"])
    );
}

#[test]
fn saturation_writes_four_capacities() {
    assert_within(0.1, number(&review(DRIVE, "snia-write-saturation", "")["metrics"]["drive_fills"]), 4.0);
}

#[test]
fn idle_time_helps_only_a_drive_that_collects_in_it() {
    let settings = "time=1s cycles=6 idles=1s,10s span=100%";
    assert_eq!(tone(&review(DRIVE, "snia-host-idle-recovery", settings), "uses idle time"), "strength");
    let lazy = DRIVE.replace("idle_gc=50%", "idle_gc=off");
    tone(&review(&lazy, "snia-host-idle-recovery", settings), "recovers nothing");
}

#[test]
fn sequential_speed_returns_after_one_pass() {
    let test = review(DRIVE, "snia-cross-stimulus", "time=40s span=100% sequential_bs=128k sequential_qd=2");
    let metric = |key: &str| number(&test["metrics"][key]);
    assert_within(5.0, metric("recovered_mb_per_s"), metric("sequential_mb_per_s"));
    let pass_seconds = 64.0 * 1.048576 / metric("random_mb_per_s");
    assert!((0.3 * pass_seconds..1.3 * pass_seconds).contains(&metric("recovery_seconds")), "{test}");
}
