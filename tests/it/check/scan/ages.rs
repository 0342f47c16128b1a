//! "Old data has gone slow", from the frozen journal of a scan with other figures put into it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Expect, assert_within, fixture, number, scratch, ssdlab};

const MIB: u64 = 1 << 20;

fn files(count: usize, age_days: f64, mib: u64, mb_per_s: u64) -> Vec<Value> {
    let bytes = mib * MIB;
    let at_drive = json!({ "asked": bytes, "read": { "ios": 2 * mib, "bytes": bytes }, "written": 0 });
    vec![
        json!({ "age_days": age_days, "read": { "bytes": bytes, "time": bytes * 1000 / mb_per_s }, "at_drive": at_drive });
        count
    ]
}

fn aged() -> Vec<Value> {
    [files(15, 1.0, 8, 500), files(275, 400.0, 8, 100)].concat()
}

/// Of a SATA drive that nothing else used, until `change` has had its identity and its measurement.
fn shown(timed: Vec<Value>, change: impl Fn(&mut Value, &mut Value)) -> Value {
    let frozen = fs::read_to_string(fixture("version-1/scan/journal.jsonl")).unwrap();
    let mut lines: Vec<Value> = frozen.lines().map(|line| line.parse().unwrap()).collect();
    let [_, header, _, measurement, _] = &mut lines[..] else { panic!("the sample has changed") };
    let (drive, measurement) =
        (&mut header["header"]["target"]["members"][0]["identity"], &mut measurement["measurement_ended"]);
    drive["interface"] = json!("SATA");
    measurement["activity"]["files"]["timed"] = json!(timed);
    let evidence = &mut measurement["evidence"];
    (evidence["sent_read"]["bytes"], evidence["kernel"]["read"]["bytes"]) =
        (json!(1000 * MIB), json!(1000 * MIB));
    change(drive, measurement);
    let folder = scratch();
    fs::write(
        folder.path().join("journal.jsonl"),
        lines.iter().map(|line| format!("{line}\n")).collect::<String>(),
    )
    .unwrap();
    ssdlab("show --json").arg(folder.path()).json()["tests"]["scan"].take()
}

#[track_caller]
fn assert_finds(test: &Value, id: &str, words: &str) {
    let findings = test["findings"].as_array().unwrap();
    assert!(
        findings.iter().any(|one| one["id"] == id && one["text"].as_str().unwrap().contains(words)),
        "{findings:#?}"
    );
}

#[test]
fn the_usual_speed_is_that_of_most_files_though_they_have_gone_slow() {
    let test = shown(aged(), |_, _| {});
    assert_finds(&test, "old-data-slow", "275 files");
    assert_within(1.0, number(&test["metrics"]["usual_mb_per_s"]), 100.0);
}

#[test]
fn the_drive_is_blamed_only_if_it_is_what_was_measured() {
    for (key, value, words) in [
        ("interface", json!("virtio"), "virtual disk"),
        ("filesystem", json!("fuseblk"), "FUSE"),
        ("layers", json!(["cache"]), "block cache"),
        ("compresses_file", json!(true), "compresses"),
    ] {
        assert_finds(&shown(aged(), |drive, _| drive[key] = value.clone()), "age-unclear", words);
    }
    let counted = |read, written| json!({ "read": { "ios": 1, "bytes": read * MIB }, "write": { "ios": 1, "bytes": written * MIB }, "trim": { "ios": 0, "bytes": 0 }, "time_in_queue": 1 });
    for (kernel, words) in [
        (counted(1000u64, 400u64), "other reads or writes"),
        (counted(500, 0), "a cache"),
        (Value::Null, "does not show"),
    ] {
        assert_finds(
            &shown(aged(), |_, scan| scan["evidence"]["kernel"] = kernel.clone()),
            "age-unclear",
            words,
        );
    }
    // Windows and macOS have no counters, but promise to pass their caches by.
    let elsewhere = shown(aged(), |drive, scan| {
        (drive["file_io"], scan["evidence"]["kernel"]) = (json!({ "bypasses_cache": true }), Value::Null);
    });
    assert_finds(&elsewhere, "old-data-slow", "Look for new firmware");
}

#[test]
fn only_like_files_are_compared() {
    let with = |mut files: Vec<Value>, pointer: &str, value: u64| {
        files.iter_mut().for_each(|file| *file.pointer_mut(pointer).unwrap() = json!(value));
        files
    };
    let (new, old) = (|| files(15, 1.0, 8, 500), || files(50, 400.0, 8, 100));
    for unlike in [
        [files(15, 1.0, 500, 500), files(50, 400.0, 1, 100)],
        [new(), with(old(), "/at_drive/read/ios", 512)],
        [new(), with(old(), "/at_drive/written", 4 * MIB)],
        [with(new(), "/at_drive/read/bytes", 0), old()],
    ] {
        assert_finds(&shown(unlike.concat(), |_, _| {}), "age-unclear", "similar size");
    }
    let mixed = [files(15, 1.0, 500, 500), files(50, 400.0, 1, 100), files(4, 400.0, 300, 480)];
    assert_finds(&shown(mixed.concat(), |_, _| {}), "old-data-fast", "4 files");
}
