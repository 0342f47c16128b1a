//! Logs and tables of known shapes, through `import --as`.

use std::fs;

use serde_json::Value;

use super::{ids, tone};
use crate::support::{Expect, assert_within, number, scratch, ssdlab, warning_codes};

fn import(files: &[(&str, Vec<u8>)], flags: &str) -> (tempfile::TempDir, std::process::Command) {
    let folder = scratch();
    files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
    let mut command = ssdlab(&format!("import {flags} --out result --json"));
    command.args(files.iter().map(|(name, _)| name)).current_dir(&folder);
    (folder, command)
}

fn test_of(files: &[(&str, Vec<u8>)], flags: &str) -> Value {
    let (_folder, mut command) = import(files, flags);
    command.json()["tests"].as_object().unwrap().values().next().unwrap().clone()
}

/// 2,000 MB/s for 20 s, and then 250.5.
fn cache_table(heading: &str, row: impl Fn(u32, f64) -> String) -> Vec<u8> {
    let rows: String =
        (1..=120).map(|second| row(second, if second <= 20 { 2000.0 } else { 250.5 }) + "\r\n").collect();
    format!("{heading}\r\n{rows}").into_bytes()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = cache_table("seconds,mb_per_s", |second, speed| format!("{second},{speed}"));
    let test = test_of(&[("a.csv", clean.clone())], "--as write-cache");
    assert_within(0.1, number(&test["metrics"]["cache_bytes"]), 40e9);
    assert_within(0.1, number(&test["metrics"]["typical_mb_per_s"]), 250.5);
    let utf16 = format!("\u{feff}{}", String::from_utf8(clean).unwrap())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let european = cache_table("My drive\r\n\r\nMB/s;Note;Seconds", |second, speed| {
        format!("{speed};;{second}").replace('.', ",")
    });
    for saved in [utf16, european] {
        assert_eq!(test_of(&[("a.csv", saved)], "--as write-cache")["metrics"], test["metrics"]);
    }
}

#[test]
fn the_logs_of_several_jobs_are_added_up() {
    let log = |fast: u32, slow: u32| {
        (1..=100)
            .map(|s| format!("{}, {}, 1, 0, 0\n", 1000 * s + s % 2, if s <= 10 { fast } else { slow }))
            .collect::<String>()
            .into_bytes()
    };
    let files = [
        ("w_iops.1.log", log(40_000, 5000)),
        ("w_iops.2.log", log(20_000, 4000)),
        ("w_bw.1.log", log(160_000, 20_000)),
        ("w_bw.2.log", log(80_000, 16_000)),
        ("w_lat.1.log", log(9000, 90_000)),
    ];
    let test = test_of(&files, "--as consistency --capacity 2GB");
    assert_within(1.0, number(&test["metrics"]["burst_iops"]), 60_000.0);
    assert_within(1.0, number(&test["metrics"]["steady_iops"]), 9000.0);
    assert_eq!((ids(&test), warning_codes(&test)), (vec!["cliff", "steady"], vec![]));

    // Steady state rests on how much was written, and no block size is ever guessed.
    for flags in ["--as consistency", "--as consistency --capacity 1TB"] {
        assert_eq!(warning_codes(&test_of(&files, flags)), ["not-steady"]);
    }
    let in_bytes = test_of(&files[2..4], "--as consistency");
    assert_within(1.0, number(&in_bytes["metrics"]["steady_mb_per_s"]), 36.864);
    assert!(in_bytes["metrics"].get("steady_iops").is_none());
    assert_within(
        1.0,
        number(&test_of(&files[2..4], "--as consistency --bs 4k")["metrics"]["steady_iops"]),
        9000.0,
    );
}

#[test]
fn a_level_part_of_a_drive_gives_no_sustained_speed() {
    let level = [("a.csv", cache_table("seconds,mb_per_s", |second, _| format!("{second},1000")))];
    assert_eq!(test_of(&level, "--as write-cache --capacity 120GB")["metrics"]["sustained_mb_per_s"], 1000);
    for flags in ["--capacity 2TB", "--file-based", ""] {
        let test = test_of(&level, &format!("--as write-cache {flags}"));
        assert!(test["metrics"].get("sustained_mb_per_s").is_none());
        assert_eq!(tone(&test, "no cache ran out in the 120 GB"), "inconclusive");
    }
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    for (text, cause) in [
        ("time,speed\n1,2\n", "headings `seconds`"),
        ("seconds,iops\n1,500\n2,500\n", "--bs"),
        ("seconds,mb_per_s\n2,5\n1,5\n", "line 3"),
        ("seconds,mb_per_s\n1,5\n2,-5\n", "negative"),
        ("seconds,mb_per_s\n1,fast\n", "`fast` is not a number"),
        ("seconds,mb_per_s\n1,250,5\n", "more than the 2"),
        ("seconds;mb_per_s\n1;1,250\n", "decimals or thousands"),
        ("seconds,mb_per_s\n1,1e300\n", "check their unit"),
        ("seconds,mb_per_s\n", "no I/O"),
    ] {
        let (folder, mut command) = import(&[("a.csv", text.into())], "--as write-cache");
        command.fails(2, &[cause]);
        assert!(!folder.path().join("result").exists());
    }
}
