//! A figure is what its label says. The drive is `sim:reference`, which does 10,240 random reads a second at QD1.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Expect, assert_within, fixture, number, scratch, ssdlab, warning_codes};

const DRIVE: &str = "sim:reference,capacity=64MiB";

fn review(plan: &Path, out: &Path) -> Command {
    let mut command = ssdlab(&format!("review {DRIVE} --plan"));
    command.arg(plan).arg("--out").arg(out);
    command
}

fn job(name: &str) -> Value {
    review(&fixture(&format!("cases/{name}")), &scratch().path().join("r")).arg("--json").json()
}

fn own_plan(steps: &str, arguments: &str) -> Value {
    let folder = scratch();
    let plan = folder.path().join("plan.toml");
    fs::write(&plan, format!("version = 1\nname = \"probe\"\nsteps = [{steps}]\n")).unwrap();
    let mut command = review(&plan, &folder.path().join("r"));
    command.arg("--json").args(arguments.split_whitespace()).json()["tests"]["probe"].take()
}

fn last_measurement(test: &Value) -> &Value {
    test["measurements"].as_array().unwrap().last().unwrap()
}

fn import(name: &str, arguments: &str) -> Value {
    let mut command = ssdlab(&format!("import --json {arguments}"));
    command.arg(fixture(&format!("cases/{name}"))).arg("--out").arg(scratch().path().join("r")).json()
}

#[test]
fn waiting_to_start_is_not_measured_time() {
    for name in ["startdelay-dilutes.fio", "startdelay-eats-ramp.fio"] {
        let test = &job(name)["tests"]["reads"];
        assert_within(0.1, number(&test["metrics"]["read_iops"]), 10_240.0);
        assert_within(0.1, number(&last_measurement(test)["read"]["ios"]), 20_480.0);
    }
    let stonewalled = job("startdelay-stonewall.fio");
    for test in ["first", "second", "third"] {
        assert_within(1.0, number(&stonewalled["tests"][test]["metrics"]["read_iops"]), 100.0);
    }
    let mut dry_run = review(&fixture("cases/startdelay-stonewall.fio"), &scratch().path().join("r"));
    dry_run.arg("--dry-run").fails(0, &["fio counts from its own start"]);
}

#[test]
fn a_late_stream_is_measured_from_its_own_start() {
    let stream = |more: &str| format!(r#"{{ rw = "randread", bs = "4k", rate = 100, time = "2s", {more} }}"#);
    // With a gap between the two, and without.
    for (delay, together) in [("5s", 100.0), ("1s", 400.0 / 3.0)] {
        let streams = [stream(r#"name = "a""#), stream(&format!(r#"name = "b", start_delay = "{delay}""#))];
        let test = own_plan(&format!(r#"{{ ramp = "1s", streams = [{}] }}"#, streams.join(", ")), "");
        let measured = last_measurement(&test);
        assert_within(1.0, number(&measured["streams"][1]["read"]["ios"]), 200.0);
        assert_within(1.0, number(&measured["streams"][1]["read"]["iops"]), 100.0);
        assert_within(1.0, number(&measured["read"]["iops"]), together);
    }
}

#[test]
fn repeats_pool_their_latencies() {
    // The first repeat fits in the cache, and the others are too slow to have a p99 of their own.
    let folder = scratch();
    let plan = folder.path().join("job.fio");
    fs::write(&plan, "[w]\ndirect=1\nrw=write\nbs=1m\ntime_based\nruntime=1\n").unwrap();
    let mut command = ssdlab(
        "review sim:tlc-nvme-1tb,capacity=8GiB,slc=2GiB,slc_floor=100%,program=14ms --repeats 3 --json --plan",
    );
    let test = &command.arg(plan).arg("--out").arg(folder.path().join("r")).json()["tests"]["w"];
    let runs: Vec<&Value> =
        test["measurements"].as_array().unwrap().iter().map(|run| &run["write"]).collect();
    let counts: Vec<f64> = runs.iter().map(|run| number(&run["ios"])).collect();
    assert!(counts[0] > 1000.0 && counts[2] < 1000.0, "{counts:?}");
    let metric = |key: &str| number(&test["metrics"][key]);
    // At QD1 the latencies add up to the time.
    assert_within(2.0, metric("write_mean_us"), 3e6 / counts.iter().sum::<f64>());
    assert!(metric("write_p99_us") > 0.9 * 1e6 / counts[2], "{test:#}");
    assert!(test["metric_repeats"]["write_p99_us"].is_null());
}

#[test]
fn a_size_that_the_target_cuts_short_is_said() {
    let plan = fixture("cases/size-shrunk.fio");
    review(&plan, &scratch().path().join("r")).arg("--dry-run").fails(0, &["10 GiB is cut to the 64 MiB"]);
    assert!(job("size-shrunk.fio")["notes"].to_string().contains("10 GiB"));
}

#[test]
fn a_size_beyond_the_filesize_reads_the_file_once() {
    assert_eq!(last_measurement(&job("size-over-filesize.fio")["tests"]["r"])["read"]["bytes"], 4 << 20);
}

#[test]
fn an_import_names_its_tool_and_its_statistic() {
    for (name, tool, statistic, read) in [
        ("kdiskmark.txt", "KDiskMark 3.2.0", "the mean of its runs.", 524.288),
        ("amorphous.txt", "AmorphousDiskMark 4.0.1", "the median", 524.29),
        ("cdm9-zero-fill.txt", "CrystalDiskMark 9.0.1", "The data was zeros", 524.288),
    ] {
        let result = import(name, "");
        let test = &result["tests"]["seq1m-q8t1-read"];
        assert_eq!(
            (&result["imported_from"], number(&test["metrics"]["read_mb_per_s"])),
            (&tool.into(), read)
        );
        assert!(test["notes"].to_string().contains(statistic), "{test:#}");
        let mut shown = ssdlab("import");
        let shown = shown
            .arg(fixture(&format!("cases/{name}")))
            .arg("--out")
            .arg(scratch().path().join("r"))
            .succeeds();
        assert_eq!(shown.contains("the best"), tool.starts_with("Crystal"), "{shown}");
    }
}

#[test]
fn fio_2s_latencies_are_microseconds() {
    let mean = |arguments| {
        number(&import("fio2_lat.log", arguments)["tests"]["fio2_lat"]["metrics"]["read_mean_us"])
    };
    assert_eq!([mean(""), mean("--latency-unit us"), mean("--latency-unit ns")], [950.0, 950.0, 0.95]);
}

#[test]
fn no_table_is_read_with_its_columns_shifted() {
    let folder = scratch();
    let (result, file) = (folder.path().join("r"), folder.path().join("table.csv"));
    review(&fixture("cases/one.fio"), &result).args(["--meter", "log"]).succeeds();
    let mut power = ssdlab("power --offset 1s");
    power.arg(&result).arg(fixture("cases/power-unquoted-decimal-comma.csv"));
    power.fails(2, &["line 2", "3 cells, more than the 2", "decimal comma"]);

    fs::write(&file, "drive,capacity,price\nAcme,1TB,99,50\n").unwrap();
    ssdlab("report --out - --prices")
        .arg(&file)
        .arg(&result)
        .fails(2, &["line 2", "4 cells, more than the 3"]);
    let heading = "Time of Day,Operation,Path,Duration,Detail";
    fs::write(&file, format!("{heading}\n10:00:00.1,ReadFile,a,0,25,\"Offset: 0, Length: 512\"\n")).unwrap();
    ssdlab("trace stats").arg(&file).fails(2, &["6 cells, more than the 5"]);
}

#[test]
fn a_wide_interval_is_no_tie() {
    // One run that crosses a cliff: its seconds differ so much that its mean is hardly known.
    let folder = scratch();
    let plan = folder.path().join("job.fio");
    fs::write(&plan, "[w]\ndirect=1\nrw=write\nbs=1m\ntime_based\nruntime=30\n").unwrap();
    for (name, cache) in [("a", "1GiB"), ("b", "6GiB")] {
        let drive = format!("sim:tlc-nvme-1tb,capacity=32GiB,slc={cache},program=50ms");
        ssdlab(&format!("review {drive} --out {name} --plan job.fio")).current_dir(&folder).succeeds();
    }
    let compare =
        |more| ssdlab(&format!("compare a b --metric write_mb_per_s {more}")).current_dir(&folder).succeeds();
    let document: Value = serde_json::from_str(&compare("--json")).unwrap();
    let metric = &document["comparisons"][0]["tests"][0]["metrics"][0];
    assert!(number(&metric["percent"]) > 100.0 && number(&metric["interval_percent"][0]) < 0.0, "{metric:#}");
    assert_eq!(metric["verdict"], "too-little");
    assert!(compare("").contains("needs repeats"));
}

#[test]
fn idle_power_above_that_of_work_is_doubted() {
    let folder = scratch();
    let at = |arguments: &str| ssdlab(arguments).current_dir(&folder).json();
    let short = "--set time=3s --set rest=0s --set traces=none --set sweep_time=1s --set depths=1";
    at(&format!("review {DRIVE} --only power {short} --meter log --out r --json"));
    // Still at work while it idles, and done by the time that it is read.
    let rows: String = (0..400)
        .map(|tenth| format!("{},{}\n", f64::from(tenth) / 10.0, if tenth < 31 { 5 } else { 3 }))
        .collect();
    fs::write(folder.path().join("log.csv"), format!("time s,power W\n{rows}")).unwrap();
    at("power r log.csv --offset 0s --json");
    let test = &at("show r --json")["tests"]["power"];
    assert!(number(&test["metrics"]["idle_watts"]) > number(&test["metrics"]["sequential_read_watts"]));
    assert_eq!(
        test["metric_warnings"]["idle_watts"],
        serde_json::json!(["not-steady"]),
        "{:?}",
        warning_codes(test)
    );
}

#[test]
fn a_test_with_a_line_deleted_is_not_finished() {
    let folder = scratch();
    let result = folder.path().join("r");
    review(&fixture("review/short.toml"), &result).succeeds();
    let journal = fs::read_to_string(result.join("journal.jsonl")).unwrap();
    let lines: Vec<&str> = journal.lines().collect();
    for record in ["measurement_ended", "measurement_began", "test_began", "test_ended"] {
        let mut kept = lines.clone();
        kept.remove(lines.iter().rposition(|line| line.starts_with(&format!("{{\"{record}\""))).unwrap());
        fs::write(result.join("journal.jsonl"), kept.join("\n") + "\n").unwrap();
        let shown = ssdlab("show --json").arg(&result).json();
        let tests = &shown["tests"];
        assert_eq!([&tests["second"]["status"], &tests["third"]["status"]], ["done", "pending"], "{record}");
        assert_eq!(tests["second"]["measurements"].as_array().unwrap().len(), 1, "{record}");
    }
}

#[test]
fn the_library_says_whether_a_percentile_has_enough_requests() {
    let reads = ssdlab::Workload::new(ssdlab::Pattern::RandomRead, 4096).ios(100).run(DRIVE).unwrap().read;
    assert!(reads.latency_percentile(99.99).is_some());
    assert_eq!([90.0, 99.0].map(|percent| reads.has_enough_for_percentile(percent)), [true, false]);
}

#[test]
fn a_forecast_says_what_will_run_and_where_it_writes() {
    let forecast = ssdlab("review null: --only write-cache --dry-run").succeeds();
    assert!(
        forecast.starts_with("Test `write-cache` on") && forecast.contains("writes to no drive"),
        "{forecast}"
    );
    assert!(!forecast.contains("writes up to"), "{forecast}");
}

#[test]
fn crystals_rows_reuse_their_data() {
    let mut command =
        ssdlab(&format!("review {DRIVE} --plan crystal-row --set op=write --set time=10ms --json --out"));
    assert_eq!(
        command.arg(scratch().path().join("r")).json()["tests"]["crystal-row"]["params"]["data"],
        "reused"
    );
}

#[test]
fn power_refuses_before_it_attaches_a_log_that_it_could_not_show() {
    let folder = scratch();
    let result = folder.path().join("r");
    review(&fixture("cases/one.fio"), &result).args(["--meter", "log"]).succeeds();
    fs::write(folder.path().join("log.csv"), "time s,power W\n0,3\n3,3\n6,3\n9,3\n").unwrap();
    fs::remove_file(result.join("report.html")).unwrap();
    fs::create_dir(result.join("report.html")).unwrap();
    let before = fs::read(result.join("journal.jsonl")).unwrap();
    ssdlab("power r log.csv --offset 0s").current_dir(&folder).fails(2, &["report.html is a folder"]);
    assert_eq!(fs::read(result.join("journal.jsonl")).unwrap(), before);
}
