//! The result folder and its journal.

use std::fs;

use serde_json::json;
use ssdlab::{Review, Status};

use super::short_review;
use crate::support::{Expect, fixture, number, scratch, ssdlab};

#[test]
fn a_folder_review_leaves_only_its_result_which_show_prints_and_nothing_overwrites() {
    let folder = scratch();
    let out = folder.path().join("result");
    let review =
        short_review(".", &out).args(["--name", "Mine", "--note", "No heatsink"]).current_dir(&folder).json();
    assert_eq!(
        (&review["drive"], &review["complete"], &review["simulated"]),
        (&json!("Mine"), &json!(true), &json!(false))
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(ssdlab("show --json").arg(&out).json(), review);
    assert!(fs::read_to_string(out.join("report.html")).unwrap().contains("No heatsink"));

    let journal = super::journal(&out);
    short_review("null:", &out).fails(2, &["never overwritten"]);
    assert_eq!(super::journal(&out), journal);
}

#[test]
fn a_dry_run_gives_time_and_writes_and_creates_nothing() {
    let folder = scratch();
    let forecast = ssdlab("review . --dry-run --json").current_dir(&folder).json();
    assert!((30.0..110.0).contains(&number(&forecast["estimated_seconds"])));
    assert!((1e9..1e11).contains(&number(&forecast["max_bytes_written"])));
    let text = ssdlab("review new --size 16m --plan full --dry-run").current_dir(&folder).succeeds();
    assert!(text.contains("may write up to") && text.contains("skipped"), "{text}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_journal_of_version_1_opens_whole() {
    let review = Review::open(fixture("review/version-1")).unwrap();
    assert!(review.complete && review.simulated);
    assert_eq!(review.tests.iter().map(|test| &test.status).collect::<Vec<_>>(), [&Status::Done; 3]);
    let iops = review.tests[1].metrics.iter().find(|(key, _)| key.ends_with("iops")).unwrap();
    assert!((iops.1 - 500.0).abs() < 5.0);
}

#[test]
fn a_journal_cut_at_any_byte_opens() {
    let whole = fs::read(fixture("review/version-1/journal.jsonl")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal.jsonl");
    fs::write(&path, &whole).unwrap();
    let file = fs::File::options().write(true).open(&path).unwrap();
    let mut done_later = usize::MAX;
    for length in (0..whole.len() - 1).rev() {
        file.set_len(length as u64).unwrap();
        let review = Review::open(&folder).unwrap();
        let done = review.tests.iter().filter(|test| test.status == Status::Done).count();
        assert!(!review.complete && done <= done_later);
        done_later = done;
    }
    assert_eq!(done_later, 0);
}

#[test]
fn a_newer_damaged_or_foreign_journal_says_so() {
    let folder = scratch();
    for (content, phrase) in [
        ("{\"ssdlab_journal\":3}\n", "upgrade ssdlab"),
        ("{\"ssdlab_journal\":1}\nnonsense\n{}\n", "line 2"),
        ("a,b\n", "not an ssdlab journal"),
    ] {
        fs::write(folder.path().join("journal.jsonl"), content).unwrap();
        ssdlab("show").arg(folder.path()).fails(2, &[phrase]);
    }
}

#[test]
fn one_command_reports_a_stripes_scaling() {
    let folder = scratch();
    let member = "sim:reference,capacity=256MiB";
    let arguments = "--scaling --only transfer-size --set time=100ms --set bs=1m --out result --json";
    let review = ssdlab(&format!("review raid0:{member}+{member} {arguments}")).current_dir(&folder).json();
    let best = review["scaling"]["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| number(&row["ratio"]))
        .fold(0.0, f64::max);
    assert!((1.8..2.2).contains(&best), "{best}");
    for file in ["report.html", "single/journal.jsonl", "stripe/journal.jsonl"] {
        assert!(folder.path().join("result").join(file).exists());
    }
}
