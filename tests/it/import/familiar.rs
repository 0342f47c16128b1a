//! The familiar plans, on a simulated drive.

use std::path::Path;

use serde_json::Value;

use crate::support::{Expect, assert_within, fixture, number, scratch, ssdlab};

/// What the review printed, and its tests.
fn review(folder: &Path, arguments: &str) -> (String, Value) {
    let command = format!("review sim:reference,capacity=1GiB --out ours --plan {arguments}");
    let text = ssdlab(&command).current_dir(folder).succeeds();
    (text, ssdlab("show ours --json").current_dir(folder).json()["tests"].take())
}

#[track_caller]
fn assert_shows(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}

#[test]
fn crystal_shows_the_best_run_and_lines_up_with_an_import() {
    let folder = scratch();
    let (text, tests) = review(folder.path(), "crystal-nvme --set time=20ms --set span=64MiB");
    assert_shows(&text, &["SEQ1M Q8T1", "SEQ128K Q32T1", "RND4K Q32T16", "RND4K Q1T1", "Median"]);
    let row = &tests["rnd4k-q1t1-read"];
    let measurements = row["measurements"].as_array().unwrap().iter();
    let mut runs: Vec<f64> =
        measurements.filter(|m| m["id"] == "run").map(|m| number(&m["read"]["mb_per_s"])).collect();
    runs.sort_by(f64::total_cmp);
    assert_eq!(runs.len(), 5);
    assert_within(0.001, number(&row["metrics"]["read_mb_per_s"]), runs[4]);
    assert_within(0.001, number(&row["metrics"]["read_median_mb_per_s"]), runs[2]);

    ssdlab("import --out theirs").arg(fixture("import/crystal-8.txt")).current_dir(&folder).succeeds();
    let comparison = ssdlab("compare ours theirs").current_dir(&folder).succeeds();
    assert_shows(&comparison, &["3,146", "CrystalDiskMark"]);
}

#[test]
fn as_ssd_scores_follow_its_formula() {
    let folder = scratch();
    let (text, tests) = review(folder.path(), "as-ssd --only as-ssd --set time=50ms --set span=64MiB");
    assert_shows(&text, &["Seq", "4K-64Thrd", "Acc.time", "Score"]);
    let metrics = &tests["as-ssd"]["metrics"];
    let mib = |row: &str| number(&metrics[format!("{row}_mb_per_s")]) * 1e6 / 1_048_576.0;
    let side = |side: &str| ["seq", "4k", "4k64"].map(|row| mib(&format!("{row}_{side}")));
    let ([seq_read, read, deep_read], [seq_write, write, deep_write]) = (side("read"), side("write"));
    for (score, expected) in [
        ("read_score", 0.1 * seq_read + read + deep_read),
        ("write_score", 0.1 * seq_write + write + deep_write),
        (
            "total_score",
            0.1 * seq_read + 0.15 * seq_write + 2.0 * read + write + 1.5 * deep_read + deep_write,
        ),
    ] {
        assert!((number(&metrics[score]) - expected).abs() < 0.51, "{score}: {metrics} against {expected}");
    }
}

#[test]
fn as_ssd_copies_three_kinds_of_folder() {
    let folder = scratch();
    let command = "review . --plan as-ssd --only as-ssd-copy --size 16MiB --set size=8MiB --set program_files=300 \
                   --set game_files=60 --out result --json";
    let result = ssdlab(command).current_dir(&folder).json();
    let metrics = &result["tests"]["as-ssd-copy"]["metrics"];
    for copy in ["iso", "program", "game"] {
        let megabytes =
            number(&metrics[format!("{copy}_mb_per_s")]) * number(&metrics[format!("{copy}_seconds")]);
        assert_within(1.0, megabytes, 8.388608);
    }
}

#[test]
fn atto_anvil_and_hdtach_have_their_layouts() {
    let (text, tests) =
        review(scratch().path(), "atto --set time=10ms --set bs=4k,64k,1MiB --set span=16MiB");
    assert_shows(&text, &["I/O size", "4 KiB", "1 MiB"]);
    let metrics = &tests["atto"]["metrics"];
    assert!(number(&metrics["read_4k_mb_per_s"]) < number(&metrics["read_1m_mb_per_s"]));

    let (text, tests) = review(scratch().path(), "anvil --set time=20ms --set span=16MiB");
    assert_shows(&text, &["Seq 4MB", "4K QD16", "128K", "MB written"]);
    let metrics = tests["anvil"]["metrics"].as_object().unwrap();
    assert_eq!(metrics.keys().filter(|key| key.ends_with("_iops")).count(), 10);
    assert_within(
        5.0,
        number(&metrics["4k_qd4_read_iops"]) * number(&metrics["4k_qd4_read_mean_us"]) / 1e6,
        4.0,
    );

    let (text, tests) = review(scratch().path(), "hdtach --set time=20ms --set zone=1MiB");
    assert_shows(&text, &["Average read", "Random access", "Burst speed"]);
    let zones = tests["hdtach"]["measurements"].as_array().unwrap().iter().filter(|m| m["id"] == "zone");
    assert_eq!(zones.count(), 100);
}
