use std::fs;
use std::path::Path;

use serde_json::Value;

use super::{simulate, within};
use crate::support::{Expect, assert_within, number, scratch};

const SHORT: &str = "--only power --set power.traces=none --set power.depths=1 --set power.span=16MiB --json";

fn review_folder(folder: &Path, flags: &str) -> Value {
    let short = "--set power.time=300ms --set power.sweep_time=50ms --set power.qd=2";
    within(folder, &format!("review . --size 16MiB {SHORT} {short} {flags}")).json()["tests"]["power"].take()
}

#[test]
fn the_simulator_idles_at_the_watts_it_was_given() {
    let folder = scratch();
    let review =
        format!("review sim:reference,capacity=256MiB,idle_watts=0.8 --out a {SHORT} --set power.time=300ms");
    let metrics = within(folder.path(), &review).json()["tests"]["power"]["metrics"].take();
    assert_within(1.0, number(&metrics["idle_watts"]), 0.8);
    assert!(number(&metrics["load_watts"]) > 1.8);
}

#[test]
fn a_drive_that_is_still_folding_its_cache_is_not_idle() {
    let folder = scratch();
    let plan = r#"tests = [
      { name = "fill", steps = [{ rw = "write", bs = "1m", qd = 4, bytes = "64MiB" }] },
      { use = "power", start = "as found", params = { time = "50ms", idle_time = "10s", traces = "none", depths = 1, span = "16MiB" } },
    ]"#;
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    for (rest, warnings) in [("1s", Value::from(["not-steady"])), ("1min", Value::Null)] {
        let review = format!(
            "review sim:reference,capacity=256MiB,slc=64MiB,program=4ms --plan plan.toml --set rest={rest} --json"
        );
        assert_eq!(
            within(folder.path(), &review).json()["tests"]["power"]["metric_warnings"]["idle_watts"],
            warnings
        );
    }
}

#[test]
fn without_a_meter_it_is_skipped_and_with_a_sensor_it_is_measured() {
    let folder = scratch();
    let skipped = review_folder(folder.path(), "--out a");
    assert_eq!(skipped["status"], "skipped");
    assert!(skipped["metrics"]["idle_watts"].is_null());
    fs::write(folder.path().join("power1_input"), "2500000\n").unwrap();
    let metrics =
        review_folder(folder.path(), "--out b --meter hwmon:. --set power.idle_time=2s")["metrics"].take();
    assert_within(0.01, number(&metrics["idle_watts"]), 2.5);
}

#[test]
fn a_log_is_attached_afterwards_by_its_time_stamps() {
    let folder = scratch();
    let began = jiff::Timestamp::now().as_second() - 1;
    let waiting = review_folder(folder.path(), "--out a --meter log");
    assert!(waiting["status"] == "done" && waiting["metrics"]["idle_watts"].is_null());
    let rows = (began..jiff::Timestamp::now().as_second() + 2).map(|second| format!("{second};1,75\r\n"));
    fs::write(folder.path().join("log.csv"), format!("Timestamp;Power (W)\r\n{}", rows.collect::<String>()))
        .unwrap();
    assert!(within(folder.path(), "power a log.csv").succeeds().contains("by the log's time stamps"));
    let metrics = within(folder.path(), "show a --json").json()["tests"]["power"]["metrics"].take();
    assert_within(0.01, number(&metrics["load_watts"]), 1.75);
    assert!(fs::read_to_string(folder.path().join("a/report.html")).unwrap().contains("1.75"));
}

#[test]
fn a_refused_log_changes_nothing_and_a_second_attempt_replaces_the_first() {
    let scratch = scratch();
    let folder = scratch.path();
    simulate(folder, "a", "drive", "");
    let rows: String = (0..4000)
        .map(|tick| format!("{},{}\n", tick * 10, if tick < 2000 { 500_000 } else { 1_000_000 }))
        .collect();
    fs::write(folder.join("ppk2.csv"), format!("Timestamp(ms),Current(uA)\n{rows}")).unwrap();
    let journal = fs::read(folder.join("a/journal.jsonl")).unwrap();
    within(folder, "power a ppk2.csv").fails(2, &["--volts"]);
    within(folder, "power a ppk2.csv --volts 3.3 --offset -1h").fails(2, &["covers no measurement"]);
    assert!(fs::read(folder.join("a/journal.jsonl")).unwrap() == journal);
    for (offset, joules) in [("1s", 16.5), ("25s", 33.0)] {
        within(folder, &format!("power a ppk2.csv --volts 3,3 --offset {offset}")).succeeds();
        assert_within(
            1.0,
            number(&within(folder, "show a --json").json()["tests"]["reads"]["metrics"]["read_joules"]),
            joules,
        );
    }
}

#[test]
fn a_log_and_a_price_reach_a_stripe_and_its_member() {
    let scratch = scratch();
    let (folder, drive) = (scratch.path(), "sim:reference,capacity=64MiB");
    let review =
        format!("review raid0:{drive}+{drive} --scaling --only flush --set time=1s --name Acme --out a");
    within(folder, &review).succeeds();
    let rows: String = (0..60).map(|second| format!("{second},7.25\n")).collect();
    fs::write(folder.join("log.csv"), format!("Time (s),Power (W)\n{rows}")).unwrap();
    within(folder, "power a log.csv").fails(2, &["two results", "stripe"]);
    within(folder, "power a/stripe log.csv --offset 1s").succeeds();
    assert!(fs::read_to_string(folder.join("a/report.html")).unwrap().contains("7.25 W"));
    fs::write(folder.join("prices.csv"), "drive,capacity,price\nAcme,64MiB,$5\n").unwrap();
    within(folder, "report a --prices prices.csv --out page.html").succeeds();
    let page = fs::read_to_string(folder.join("page.html")).unwrap();
    assert!(
        page.split_once("for the money")
            .unwrap()
            .1
            .split("</figure>")
            .next()
            .unwrap()
            .contains("2 × Acme in RAID 0")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_meters_command_dies_with_a_killed_review() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let scratch = scratch();
    let folder = scratch.path();
    crate::support::tool("mkfifo", [folder.join("pipe")]);
    let mut review = within(folder, "review . --size 16MiB --only power --set power.traces=none --out a");
    review.args(["--meter", "command:exec 4>pipe; echo alive >&4; echo 2; sleep 600"]);
    let mut review = review.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let pipe = folder.join("pipe");
    std::thread::spawn(move || {
        BufReader::new(fs::File::open(pipe).unwrap()).lines().try_for_each(|line| sender.send(line.unwrap()))
    });
    let next = || lines.recv_timeout(std::time::Duration::from_secs(60));
    let first = next();
    review.kill().unwrap();
    review.wait().unwrap();
    assert_eq!(
        (first, next()),
        (Ok("alive".to_owned()), Err(std::sync::mpsc::RecvTimeoutError::Disconnected))
    );
}
