//! Real traces against totals that were computed elsewhere.

use super::*;
use crate::support::{number, sample};

#[test]
#[ignore = "needs the shared samples"]
fn samples_give_the_expected_totals() {
    let table = fs::read_to_string(sample("EXPECTED.tsv")).unwrap();
    let mut seen = Vec::new();
    for row in table.lines().skip(1) {
        let fields: Vec<&str> = row.split('\t').collect();
        let file = sample(fields[0].trim_end_matches(".0+1"));
        let events = fields[1].strip_suffix(" events, length>0").map(|kind| format!("--events {kind}"));
        let found = stats_command(&file, events.as_deref().unwrap_or_default()).json();
        let keys = ["reads", "writes", "trims", "bytes_read", "bytes_written", "bytes_trimmed"];
        assert_eq!(keys.map(|key| found[key].to_string()), fields[2..8], "{row}");
        if let Ok(seconds) = fields[8].parse::<f64>() {
            assert!((number(&found["seconds"]) - seconds).abs() < 2e-9, "{} in {row}", found["seconds"]);
        }
        if fields[1].starts_with("D events") {
            assert_eq!(counts(&stats(&file)), counts(&found), "{row}");
        }
        seen.push(fields[0]);
    }
    assert!(seen.len() > 30);
}

#[test]
#[ignore = "needs the shared samples"]
fn samples_of_a_known_workload_give_what_was_sent() {
    for file in ["blktrace/own-discards.bin", "blkparse/own-discards.txt", "ftrace/own-discards.txt"] {
        for options in ["", "--events queued", "--events completed"] {
            assert_eq!(
                counts(&stats_command(&sample(file), options).json()),
                [96, 104, 10, 2],
                "{file} {options}"
            );
        }
    }
    let wrapped = stats(&sample("blkparse/shl812-complete-only.txt"));
    assert!((30.0..31.0).contains(&number(&wrapped["seconds"])), "{wrapped}");
}
