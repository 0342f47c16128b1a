//! The tests that replay traces, on simulated drives.

use super::*;
use crate::support::{assert_within, number};

/// Returns the test's JSON, and the report.
pub(super) fn review(
    target: impl AsRef<std::ffi::OsStr>,
    test: &str,
    settings: &[&str],
    options: &str,
) -> (Value, String) {
    let out = scratch();
    let mut command = ssdlab(&format!("review --json --only {test} {options}"));
    command.arg(target).arg("--out").arg(out.path().join("result"));
    for setting in settings {
        command.arg("--set").arg(format!("{test}.{setting}"));
    }
    let document = command.json();
    (document["tests"][test].clone(), fs::read_to_string(out.path().join("result/report.html")).unwrap())
}

fn small_profile() -> String {
    format!("trace={}", fixture("traces/profile-v1.toml").display())
}

#[test]
fn storage_bench_marks_a_synthesised_trace_and_not_the_users() {
    let target = "sim:reference,capacity=256MiB";
    let (test, report) = review(target, "storage-bench", &[&small_profile()], "");
    let (metrics, trace) = (&test["metrics"], stats(&fixture("traces/profile-v1.toml")));
    let bytes = number(&trace["bytes_read"]) + number(&trace["bytes_written"]);
    assert_within(
        0.01,
        number(&metrics["data_rate_mb_per_s"]) * number(&metrics["busy_seconds"]),
        bytes / 1e6,
    );
    assert_within(
        0.01,
        number(&metrics["profile_v1_read_iops"]) * number(&metrics["profile_v1_read_busy_seconds"]),
        7000.0,
    );
    assert!(report.contains("synthesised trace"));

    let (test, report) =
        review(target, "storage-bench", &[&format!("trace={}", trace_fixture("msr").display())], "");
    assert!(test["metrics"]["msr_trace_write_mb_per_s"].is_number(), "{test}");
    assert!(!report.contains("synthesised trace"));
}

#[test]
fn a_missing_trace_is_refused_before_anything_runs() {
    let folder = scratch();
    let mut command =
        ssdlab("review sim:reference --only degrade-recover --set degrade-recover.trace=heavy2010 --out");
    command.arg(folder.path().join("result")).fails(2, &["did you mean `heavy-2010`"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_worn_drive_is_slower_than_an_empty_one() {
    let settings = [&small_profile(), "time=300ms"];
    let (test, _) = review("sim:mx100-512,capacity=128MiB", "fill-states", &settings, "");
    let [empty, filled, steady] =
        ["empty", "filled", "steady"].map(|state| number(&test["metrics"][format!("{state}_mb_per_s")]));
    assert!(empty > 1.05 * steady && filled > steady, "{test}");
}

#[test]
fn degrade_recover_runs_its_whole_schedule_and_shows_the_fall_and_the_recovery() {
    // A very slow drive, so that 470 minutes of its time are few requests.
    let target = "sim:reference,capacity=256MiB,dies=1,channels=1,program=100ms,idle_gc=90%";
    let (test, report) = review(target, "degrade-recover", &[&small_profile()], "");
    let metric = |key: &str| number(&test["metrics"][key]);
    assert_eq!(metric("passes"), 18.0);
    assert_within(5.0, metric("degrade_seconds"), 470.0 * 60.0);
    assert!(metric("steady_mb_per_s") < 0.9 * metric("initial_mb_per_s"), "{test}");
    assert!(metric("recovered_mb_per_s") > 1.1 * metric("steady_mb_per_s"), "{test}");
    assert!(metric("passes_to_degrade") >= 1.0 && metric("passes_to_recover") >= 1.0);
    assert!(report.contains("Bandwidth by pass"));
}
