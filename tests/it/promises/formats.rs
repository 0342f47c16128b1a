//! Every later ssdlab must read `tests/fixtures/version-1` as this one does. Never change a file there: add one.
//! That no field of a journal is lost is checked in `src/result`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use ssdlab::{Review, Status};

use super::among_samples;
use crate::support::{Expect, assert_within, fixture, number, scratch, warning_codes};

fn show(result: impl AsRef<Path>) -> Value {
    among_samples("show --json").arg(result.as_ref()).json()
}

fn stored_plan(result: &Path) -> Value {
    let journal = fs::read_to_string(result.join("journal.jsonl")).unwrap();
    serde_json::from_str::<Value>(journal.lines().nth(1).unwrap()).unwrap()["header"]["plan"].take()
}

/// `now` may have more keys than `then`, and differs in nothing else.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => {
            then.iter().for_each(|(key, then)| assert_holds(&now[key], then, &format!("{path}.{key}")));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, &format!("{path}[]")));
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn a_plan_resolves_to_the_steps_that_it_always_did() {
    let folder = scratch();
    let review =
        among_samples("review sim:drive.toml --plan plan.toml --json --out").arg(folder.path()).json();
    assert_eq!(review["complete"], true);
    assert_holds(&stored_plan(folder.path()), &stored_plan(&fixture("version-1/simulated")), "plan");
}

#[test]
fn a_simulated_result_opens_whole() {
    let review = Review::open(fixture("version-1/simulated")).unwrap();
    assert!(review.simulated && review.complete);
    assert!(review.tests[..3].iter().all(|test| test.status == Status::Done));
    assert_within(5.0, review.tests[1].metrics["zipf_iops"], 20.0);

    let shown = show("simulated");
    assert_holds(
        &shown,
        &json!({ "drive": "Größe 1", "repeats": 2, "resumes": 1, "seed": 7, "notes": ["A note"] }),
        "",
    );
    let measurement = |test: &str, id: &str| {
        shown["tests"][test]["measurements"].as_array().unwrap().iter().find(|one| one["id"] == id).unwrap()
    };
    assert_holds(
        measurement("states", "fresh"),
        &json!({ "drive_state": "fresh", "write": { "bytes": 1 << 19 } }),
        "",
    );
    assert_eq!(measurement("states", "rest")["seconds"], 1.5);
    assert_eq!(measurement("workloads", "too-wide")["status"], "skipped");
    assert_eq!(measurement("others", "copy_write")["copy"]["files"], 4);
    assert_eq!(measurement("others", "asap")["trim"]["ios"], 1);
}

/// Its figures are made up: it holds what only hardware can write.
#[test]
fn a_result_of_a_device_opens_whole() {
    let expected = json!({
        "simulated": false,
        "complete": false,
        "system": { "cpu_threads": 16 },
        "health": { "after": [{ "wear_percent": 3.0, "alerts": ["its spare is low"] }] },
        "tests": {
            "reads": { "status": "done", "metrics": { "read_mb_per_s": 4.096 } },
            "faulty": { "status": "failed", "reason": "3 blocks were bad" },
            "left-out": { "status": "skipped", "reason": "it needs a power meter" },
            "later": { "status": "pending" },
        },
    });
    let shown = show("device");
    assert_holds(&shown, &expected, "");
    let raised = warning_codes(&shown["tests"]["reads"]);
    let codes = "cached unwritten filesystem-compression host-limited depth-not-reached thermal engine-fallback drive-health";
    assert!(codes.split(' ').all(|code| raised.contains(&code)), "{raised:?}");
}

#[test]
fn an_imported_result_opens_whole() {
    let shown = show("imported");
    assert!(shown["imported_from"].as_str().unwrap().starts_with("CrystalDiskMark 8"));
    let rates: Vec<&Value> =
        shown["tests"].as_object().unwrap().values().map(|test| &test["metrics"]["read_mb_per_s"]).collect();
    let source = fs::read_to_string(fixture("import/crystal-8.txt")).unwrap();
    assert!(source.contains(&format!("{:.3} MB/s", number(rates[0]))), "{rates:?}");
}

#[test]
fn a_result_that_was_cut_edited_and_added_to_opens_whole() {
    let expected = json!({
        "drive": "Typo", "notes": ["A later note"], "complete": true,
        "tests": {
            "reads": { "status": "done", "labels": ["shortened"] },
            "long": { "status": "skipped" },
            "later": { "status": "done" },
        },
    });
    assert_holds(&show("grown"), &expected, "");
    assert!(show("grown")["tests"]["later"]["notes"].to_string().contains("the whole review wrote 81.9 kB."));
}

/// The second drive's link and its earlier failure are made up.
#[test]
fn a_batch_and_its_limits_open_whole() {
    let judge = |arguments: &str| {
        let output = among_samples(&format!("judge batch --json {arguments}")).exits(1);
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let limits = json!([
        { "metric": "etcd.fit", "equals": true, "verdict": "pass" },
        { "metric": "etcd.flush_p99_us", "min": 100.0, "max": 10000.0, "verdict": "pass" },
        { "metric": "yabs.total_4k_iops", "min": 1e6, "accept": ["uneven"], "verdict": "fail" },
    ]);
    assert_holds(&judge("")["drives"][0]["limits"], &limits, "");
    assert_eq!(judge("--limits limits.toml"), judge(""));
    let second = show("batch/2-tray");
    assert_holds(&second["batch"], &json!({ "drives": 2, "number": 2 }), "");
    assert!(second["problems"].to_string().contains("media error"));
    assert!(second["tests"]["yabs"]["warnings"].to_string().contains("share a link of PCIe 1.0 x1"));
}

#[test]
fn a_result_of_a_fio_command_opens_whole() {
    let expected = json!([{ "write": { "ios": 32 }, "trim": { "ios": 32 }, "flush": { "ios": 8 } }]);
    assert_holds(&show("fio")["tests"]["a"]["measurements"], &expected, "");
}

#[test]
fn a_copy_of_a_result_loses_nothing() {
    for result in ["simulated", "device", "stripe", "imported", "grown", "batch/2-tray", "peak"] {
        let folder = scratch();
        among_samples(&format!("export {result} --format result --out")).arg(folder.path()).succeeds();
        assert_eq!(show(folder.path()), show(result));
    }
}

#[test]
fn traces_open_whole() {
    let stats = |arguments: &str| among_samples(&format!("trace stats --json {arguments}")).json();
    let unaligned = json!({
        "format": "ssdlab", "synthesised": false, "reads": 2, "writes": 2, "trims": 1, "flushes": 1,
        "bytes_read": 8192, "bytes_written": 1000 + 65536, "bytes_trimmed": 1 << 20,
    });
    assert_holds(&stats("unaligned.ssdtrace"), &unaligned, "");
    assert_holds(&stats("unaligned.ssdtrace --device 1"), &json!({ "reads": 0, "bytes_written": 65536 }), "");

    for trace in ["synthesised.ssdtrace", "trace-profile.toml"] {
        let stats = stats(trace);
        assert_holds(&stats, &json!({ "synthesised": true, "reads": 1400, "writes": 600 }), trace);
        assert_within(2.0, number(&stats["bytes_written"]), 12e6);
        assert_within(2.0, number(&stats["seconds"]), 20.0);
        assert_within(2.0, number(&stats["size_percent"]["16384"]), 30.0);
        assert_within(10.0, number(&stats["sequential_percent"]), 15.0);
        assert_within(10.0, number(&stats["mean_queue_depth"]), 2.0);
        assert_within(10.0, number(&stats["queue_depth_percent"]["1"]), 50.0);
    }
}

#[test]
fn a_drive_profile_gives_the_drive_that_it_describes() {
    for (workload, op, figure, limit) in [
        ("--rw read --bs 128k", "read", "mb_per_s", 300.0),
        ("--rw write --bs 128k", "write", "mb_per_s", 100.0),
        ("--rw randread --bs 4k", "read", "iops", 20_000.0),
        ("--rw randwrite --bs 4k", "write", "iops", 10_000.0),
    ] {
        let run = among_samples(&format!("run sim:drive.toml --qd 32 --time 200ms --json {workload}")).json();
        assert_within(10.0, number(&run[op][figure]), limit);
        assert_eq!(run["span_bytes"], 256 << 20);
    }
}

#[test]
fn specifications_reach_the_report() {
    let folder = scratch();
    let out = folder.path().join("page.html");
    among_samples("report device --specs specs.toml --out").arg(&out).succeeds();
    let page = fs::read_to_string(out).unwrap();
    let hardware = "Controller C8,176-layer TLC,Toggle 5.0,2 of 16 dies,Four lanes,M.2 2280,Opal 2.01,5 years,1 GB LPDDR4,600 TBW";
    for value in
        hardware.split(',').chain(["731 MB/s", "523 MB/s", "911 IOPS", "877 IOPS", "6.19 W", "557 MB/s"])
    {
        assert!(page.contains(value), "{value}");
    }
}

#[test]
fn a_file_of_a_newer_version_says_so_whatever_else_it_holds() {
    let toml = b"novelty = [{ a = 1 }]\nversion = 2\n";
    let cases: [(&str, &[u8], &str); 7] = [
        ("limits.toml", b"novelty = 1\nssdlab_limits = 2\n", "review null: --limits limits.toml"),
        ("journal.jsonl", b"{\"ssdlab_journal\":3,\"novelty\":1}\n\xff\n", "show journal.jsonl"),
        ("new.ssdtrace", b"\x89SSDTRACE\n\x03\x00novelty", "trace stats new.ssdtrace"),
        ("plan.toml", toml, "review null: --plan plan.toml"),
        ("drive.toml", toml, "review sim:drive.toml"),
        ("profile.toml", toml, "trace synth profile.toml --out out"),
        ("specs.toml", b"novelty = 1\nssdlab_specs = 2\n", "report . --specs specs.toml --out out.html"),
    ];
    for (file, content, command) in cases {
        let folder = scratch();
        fs::write(folder.path().join(file), content).unwrap();
        let newer = format!(
            "format version {}, newer than",
            if file.ends_with("ssdtrace") || file.ends_with("jsonl") { 3 } else { 2 }
        );
        among_samples(command).current_dir(&folder).fails(2, &[file, &newer, "upgrade ssdlab"]);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "{command}");
    }
}

#[test]
fn a_record_that_a_later_ssdlab_added_is_not_called_damage() {
    let folder = scratch();
    let journal = fs::read_to_string(fixture("version-1/device/journal.jsonl")).unwrap();
    fs::write(folder.path().join("journal.jsonl"), journal.replace("\"label\":", "\"novelty\":1,\"label\":"))
        .unwrap();
    assert_eq!(show(folder.path()), show("device"));
    fs::write(folder.path().join("journal.jsonl"), journal + "{\"novelty\":{}}\n").unwrap();
    among_samples("show").arg(folder.path()).fails(2, &["novelty", "upgrade ssdlab"]);
}

#[test]
fn starts_and_peaks_keep_their_meaning() {
    let folder = scratch();
    let review = "review sim:tlc-nvme-1tb,capacity=512MiB,slc=128MiB,slc_floor=100% --plan clean.toml --out";
    among_samples(review).arg(folder.path()).succeeds();
    assert_holds(&stored_plan(folder.path()), &stored_plan(&fixture("version-1/clean")), "plan");
    let tests = &show("clean")["tests"];
    assert_within(1.0, number(&tests["pour"]["metrics"]["peak_mb_per_s"]), 5000.0);
    assert!(tests["after"]["notes"].to_string().contains("began on what the tests before it had written"));
}
