//! Logs and tables with lines missing, against the I/O that they were made from.

use std::fs;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::support::{Expect, assert_within, fixture, number, scratch, ssdlab};

fn import(name: &str, text: &str, flags: &str) -> Value {
    let folder = scratch();
    fs::write(folder.path().join(name), text).unwrap();
    ssdlab(&format!("import {name} --out result --json {flags}")).current_dir(&folder).json()
}

fn test_of(result: &Value) -> &Value {
    result["tests"].as_object().unwrap().values().next().unwrap()
}

fn metric(result: &Value, key: &str) -> f64 {
    number(&test_of(result)["metrics"][key])
}

fn case(name: &str) -> Value {
    import(name, &fs::read_to_string(fixture("cases").join(name)).unwrap(), "")
}

#[test]
fn seconds_with_no_line_had_no_io() {
    // 37 lines of 10 MiB in 60 s.
    assert_within(0.1, metric(&case("gaps_bw.1.log"), "write_mb_per_s"), 37.0 * 10.48576 / 60.0);
}

#[test]
fn averaged_lines_with_a_block_size_are_not_single_requests() {
    assert_within(1.0, metric(&case("drift4096_iops.1.log"), "write_iops"), 20_000.0);
    let log = |first: u32| {
        (0..60).map(|line| format!("{}, 80000, 1, 4096\n", first + 1011 * line)).collect::<String>()
    };
    assert_within(0.1, metric(&import("a_bw.1.log", &log(1011), ""), "write_mb_per_s"), 81.92);
    // The same lines from the first moment on are those of a job that sends one request a second.
    assert_within(2.0, metric(&import("a_bw.1.log", &log(0), ""), "write_iops"), 1.0);
}

#[test]
fn any_share_of_a_logs_lines_may_be_missing() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (window, share) in [(1000, 0.9), (1000, 0.5), (1000, 0.2), (250, 0.3), (5000, 0.4)] {
        let kept: Vec<u32> = (3..=300).filter(|line| *line == 300 || random.random_bool(share)).collect();
        let log: String = kept
            .iter()
            .map(|line| format!("{}, 1000, 1, 0, 0\n", line * window + random.random_range(0..3)))
            .collect();
        let truth = 1000.0 * kept.len() as f64 / 300.0;
        assert_within(0.5, metric(&import("a_iops.1.log", &log, ""), "write_iops"), truth);
    }
    let every_other: String =
        (0..50).map(|line| format!("{}, 1000, 1, 0, 0\n", 1000 + 2000 * line)).collect();
    assert_within(0.1, metric(&import("a_iops.1.log", &every_other, ""), "write_iops"), 50_000.0 / 99.0);
}

#[test]
fn an_excerpt_does_not_begin_with_a_stall() {
    let log: String = (3601..3660).map(|second| format!("{second}000, 1000, 1, 0, 0\n")).collect();
    assert_within(0.1, metric(&import("a_iops.1.log", &log, ""), "write_iops"), 1000.0);
    let rows: String = (1..=60)
        .map(|second| format!("{},{}\n", 3600 + second, if second <= 10 { 2000 } else { 200 }))
        .collect();
    let result = import("a.csv", &format!("seconds,mb_per_s\n{rows}"), "--as write-cache");
    assert_within(0.1, metric(&result, "cache_bytes"), 20e9);
    assert!(result.to_string().contains("begins 3600 s into its run"), "{result}");
}

#[test]
fn rows_missing_from_a_table_had_no_io_unless_it_keeps_no_clock() {
    let written = |rows: Vec<(u32, u32)>| {
        let rows: String = rows.iter().map(|(second, speed)| format!("{second},{speed}\n")).collect();
        let folder = scratch();
        fs::write(folder.path().join("a.csv"), format!("seconds,mb_per_s\n{rows}")).unwrap();
        let result = ssdlab("import a.csv --as consistency --out r --json").current_dir(&folder).json();
        let stored = ssdlab_model::result::read(&folder.path().join("r")).unwrap();
        let stalled = test_of(&result)["metrics"]["stalled_seconds"].as_f64().unwrap_or_default();
        (stored.runs[0].measurements[0].stats.write.bytes as f64 / 1e6, stalled)
    };
    let gapped = (1..=100).filter(|second| second % 10 < 4).map(|second| (second, 100));
    assert_eq!(written(gapped.collect()), (4000.0, 60.0));
    // A row for each gigabyte.
    let mut now = 0;
    let by_amount = [1, 1, 1, 5, 5, 5].repeat(5).into_iter().map(|seconds| {
        now += seconds;
        (now, 1000 / seconds)
    });
    assert_eq!(written(by_amount.collect()), (30_000.0, 0.0));
    let rarer = (1..=20).chain([30, 40, 60, 120]).map(|second| (second, 100));
    assert_eq!(written(rarer.collect()), (12_000.0, 0.0));
}

#[test]
fn two_series_are_not_taken_for_one() {
    let folder = scratch();
    for name in ["old_bw.1.log", "new_bw.1.log"] {
        fs::copy(fixture("import/a_bw.log"), folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("a.csv"), "seconds,MB/s,MB/s\n1,500,3000\n2,500,3000\n").unwrap();
    for (files, cause) in [("old_bw.1.log new_bw.1.log", "two runs"), ("a.csv", "more than one series")] {
        ssdlab(&format!("import {files} --as write-cache --out result"))
            .current_dir(&folder)
            .fails(2, &[cause]);
    }
}
