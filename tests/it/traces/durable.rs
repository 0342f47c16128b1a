//! Durable (FUA) writes and flushes, from a trace's file to a replay's figures.

use super::replay::{replay, replayed};
use super::reviews::review;
use super::*;
use crate::support::{assert_within, number};

/// One drive whose cache a power cut empties, and one with capacitors.
const DRIVES: [&str; 2] = ["sim:tlc-nvme-1tb,capacity=1GB", "sim:enterprise-nvme-960,capacity=1GB"];

/// 200 durable writes of 8 KiB, one at a time.
fn commits() -> PathBuf {
    fixture("cases/durable-writes.txt")
}

fn converted(from: &Path, folder: &TempDir, name: &str) -> (PathBuf, String) {
    let path = folder.path().join(name);
    let output = ssdlab("trace convert").arg(from).arg("--out").arg(&path).exits(0);
    (path, String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[test]
fn every_format_that_marks_durable_writes_is_read_with_them() {
    let blkparse = "8,0 0 1 0.1 1 D WFS 0 + 8 [a]\n8,0 0 2 0.2 1 D FWS 8 + 8 [a]\n8,0 0 3 0.3 1 D FWFSM 16 + 8 [a]\n\
                    8,0 0 4 0.4 1 D RF 0 + 8 [a]\n";
    let ftrace = ["WFS", "FWS", "FWFSM", "RF"]
        .map(|flags| format!("a-1 [000] ..... 1.5: block_rq_issue: 8,0 {flags} 4096 () 8 + 8 [a]\n"));
    // `struct blk_io_trace` of an issue. The categories are 1 for a read, 2 a write, 4 a flush and 0x8000 FUA.
    let blktrace = [0x8002u32, 0x0006, 0x8006, 0x8001].map(|category| {
        let words = [0x6561_7407, 0, 0, 0, 8, 0, 4096, category << 16 | 7, 1, 8 << 20, 0, 0];
        words.map(u32::to_le_bytes).concat()
    });
    let procmon = [
        "Time of Day,Operation,Path,Detail",
        r#"7:01:06.1 PM,WriteFile,E:\log,"Offset: 0, Length: 512, I/O Flags: Non-cached, Write Through, Priority: Normal""#,
        r#"7:01:06.2 PM,WriteFile,E:\log,"Offset: 0, Length: 512, I/O Flags: Non-cached, Priority: Normal""#,
        r#"7:01:06.3 PM,WriteFile,E:\log,"Offset: 0, Length: 512, I/O Flags: Write Through""#,
        r#"7:01:06.4 PM,ReadFile,E:\log,"Offset: 0, Length: 512, I/O Flags: Write Through""#,
        "",
    ];
    for content in
        [blkparse.into(), ftrace.concat().into_bytes(), blktrace.concat(), procmon.join("\n").into_bytes()]
    {
        let stats = stats(&saved(content).path);
        assert_eq!([&stats["reads"], &stats["writes"], &stats["durable_writes"]], [1, 3, 2], "{stats}");
    }
}

#[test]
fn our_format_keeps_them_and_an_iolog_flushes_after_each() {
    let folder = scratch();
    let (ours, said) = converted(&commits(), &folder, "a.ssdtrace");
    assert!(said.contains("200 writes (200 of them durable)"), "{said}");
    assert_eq!(stats(&ours)["durable_writes"], 200);
    // The readers of version 1 would pass over the flag, and refuse any later version.
    assert_eq!(fs::read(&ours).unwrap()[10..12], [2, 0]);

    let (iolog, said) = converted(&ours, &folder, "a.iolog");
    assert!(
        said.contains("so a flush follows each such write: 200") && said.contains("200 flushes"),
        "{said}"
    );
    let text = fs::read_to_string(iolog).unwrap();
    let actions: Vec<&str> = text.lines().skip(3).filter_map(|line| line.split(' ').nth(2)).collect();
    assert_eq!(actions[..400], ["write", "sync"].repeat(200));
}

#[test]
fn the_frozen_traces_of_both_versions_open() {
    let second = stats(&fixture("version-2/durable.ssdtrace"));
    assert_eq!((counts(&second), &second["durable_writes"]), ([1, 3, 1, 2], &Value::from(2)));
    let first = stats(&trace_fixture("ssdlab"));
    assert_is_the_fixture(&first, "version 1");
    assert_noted(&first, "kept durable (FUA) writes as ordinary ones");
}

#[test]
fn drives_differ_in_durable_writes_as_they_do_in_a_workload_of_them() {
    let [cached, protected] = DRIVES.map(|drive| {
        let document = replay(&commits(), drive, "--timing no-idle").json();
        assert_eq!(replayed(&document), [0, 200, 0, 0]);
        assert_eq!(document["replay"]["durable_writes"], 200);
        assert_noted(&document["replay"], "Durable (FUA) writes");
        let job = format!(
            "fio --name=a --filename={drive} --rw=write --bs=8k --number_ios=200 --direct=1 --sync=dsync"
        );
        let job = ssdlab(&job).arg("--output-format=json").current_dir(scratch().path()).json();
        let mean_us = number(&document["latency_us"]["mean"]);
        assert_within(10.0, mean_us, number(&job["jobs"][0]["write"]["lat_ns"]["mean"]) / 1e3);
        mean_us
    });
    assert!(cached > 5.0 * protected, "{cached} against {protected}");
}

/// A loop device has no FUA, so the kernel follows each durable write with a flush, and counts it.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root"]
fn every_engine_has_the_kernel_make_only_the_durable_writes_durable() {
    let device = crate::support::loop_device::LoopDevice::sparse(16, "");
    let trace = fs::read_to_string(commits()).unwrap();
    // Each write has two lines.
    let files = [0, 60].map(|durable| saved(trace.replacen("WFS", "WS", 2 * (200 - durable))));
    for engine in ["io_uring", "aio", "threads"] {
        let [plain, some] = files.each_ref().map(|file| {
            let (before, options) =
                (device.counts(), format!("--timing no-idle --engine {engine} --destroy {}", device.name));
            assert_eq!(replayed(&replay(&file.path, &device.path, &options).json()), [0, 200, 0, 0]);
            device.counts_since(before).flushes
        });
        // After a blocking write to a device, the kernel flushes once more.
        assert!([60, 120].contains(&(some - plain)), "{engine}: {some} against {plain}");
    }
}

/// A commit of a database: a write, and then a flush.
fn flushing(commits: u64) -> Saved {
    let commit =
        |number: u64| format!("f write {} 8192\nf wait 2000 0\nf sync 0 0\nf wait 2000 0\n", number * 8192);
    saved((0..commits).map(commit).fold("fio version 2 iolog\n".to_owned(), |log, commit| log + &commit))
}

#[test]
fn flushes_count_in_a_replays_latency_and_its_charts() {
    let trace = flushing(1000);
    let [cached, protected] = DRIVES.map(|drive| {
        let (test, report) =
            review(drive, "storage-bench", &[&format!("trace={}", trace.path.display())], "");
        let metric = |key: &str| number(&test["metrics"][key]);
        // One request is in flight at a time, so the latencies add up to the busy time.
        assert_within(0.1, metric("saved_mean_us") * 2000.0, metric("busy_seconds") * 1e6);
        assert_eq!(metric("mean_us"), metric("saved_mean_us"));
        assert!(metric("p99_us") > 0.9 * metric("saved_flush_mean_us"), "{test}");
        assert!(report.contains("Mean of the flushes alone"));
        metric("mean_us")
    });
    assert!(cached > 5.0 * protected, "{cached} against {protected}");
}

#[test]
fn flushes_count_in_each_seconds_latency() {
    let trace = flushing(1000);
    let plan = "version = 1\nname = 'p'\n[[tests]]\nname = 't'\nsteps = [{ do = 'replay', trace = 'saved', timing = 'original' }]";
    fs::write(trace.folder.path().join("p.toml"), plan).unwrap();
    let result =
        ssdlab("review --plan p.toml --out r --json").arg(DRIVES[0]).current_dir(&trace.folder).json();
    let flush_us = number(&result["tests"]["t"]["metrics"]["flush_mean_us"]);
    let journal = fs::read_to_string(trace.folder.path().join("r/journal.jsonl")).unwrap();
    let records = journal.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let second = records.map(|record| record["sample"].clone()).find(Value::is_object).unwrap();
    assert_eq!([&second["write_ios"], &second["timed_flushes"]], [250, 250]);
    assert_within(25.0, number(&second["p99"]) / 1e3, flush_us);
}
