//! Several drives in one review, limits, and fitness for a job.

#[cfg(target_os = "linux")]
mod devices;
mod endings;
mod fitness;
mod limits;
mod metrics;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Background, Expect, number, scratch, ssdlab, wait_until};

const DRIVE: &str = "sim:reference,capacity=64MiB,read_iops=2000";
const SLOW: &str = "sim:reference,capacity=64MiB,read_iops=1700";
const READS: &str = "{ rw = 'randread', bs = '4k', qd = 8, span = '1MiB', ios = 500 }";

/// A folder with `plan.toml`, whose tests are these steps, named `first`, `second` and so on.
fn with_plan(steps: &[&str]) -> TempDir {
    let folder = scratch();
    let test = |(name, steps)| format!("[[tests]]\nname = '{name}'\nsteps = [{steps}]\n");
    let plan: String = ["first", "second", "third"].iter().zip(steps).map(test).collect();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    folder
}

fn inside(folder: &TempDir, arguments: &str) -> Command {
    let mut command = ssdlab(arguments);
    command.current_dir(folder);
    command
}

#[track_caller]
fn json_at(status: i32, mut command: Command) -> Value {
    serde_json::from_slice(&command.arg("--json").exits(status).stdout).unwrap()
}

/// What each drive has under a JSON pointer.
fn of_each(document: &Value, pointer: &str) -> Value {
    document["drives"].as_array().unwrap().iter().map(|drive| drive.pointer(pointer).cloned()).collect()
}

fn journal(result: &Path) -> String {
    fs::read_to_string(result.join("journal.jsonl")).unwrap_or_default()
}

#[test]
fn each_drive_gets_the_result_that_it_would_alone_and_the_slow_one_is_named() {
    let folder = with_plan(&[READS]);
    let alone = inside(&folder, &format!("review {SLOW} --plan plan.toml --out alone --json")).json();
    let review = format!("review {DRIVE} {DRIVE} {SLOW} {DRIVE} --plan plan.toml --out tray");
    let tray = json_at(0, inside(&folder, &review));
    let third = &tray["drives"][2];
    assert_eq!(third["result"]["tests"]["first"]["metrics"], alone["tests"]["first"]["metrics"]);
    assert_eq!(third["result"]["batch"], json!({ "drives": 4, "number": 3, "in_turn": false }));
    assert_eq!(of_each(&tray, "/differences/0/metric"), json!([null, null, "first.read_iops", null]));
    assert!(of_each(&tray, "/result/tests/first/notes").to_string().contains("It shared the host"));

    let shown = inside(&folder, "show tray").succeeds();
    assert!(shown.contains("15% below") && shown.contains("differs from its siblings"), "{shown}");
    let page = || fs::read_to_string(folder.path().join("tray/report.html")).unwrap();
    assert!(page().contains("15% below the median of 4 drives"));
    inside(&folder, &format!("edit {} --name Renamed", third["folder"].as_str().unwrap())).succeeds();
    assert!(page().contains("Renamed"));
    inside(&folder, "edit tray --name All").fails(2, &["results of a batch", "give one of them"]);
}

#[test]
fn drives_in_turn_do_not_overlap_in_time_and_share_a_budget() {
    let folder = with_plan(&["{ rw = 'randread', bs = '4k', rate = 100, time = '300ms' }"]);
    let tray = json_at(0, inside(&folder, "review null: null: --plan plan.toml --in-turn --out tray"));
    let [first, second] = [0, 1].map(|drive| {
        let records = journal(&folder.path().join(tray["drives"][drive]["folder"].as_str().unwrap()));
        let mut records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        records.find_map(|record| record["measurement_began"]["started"].as_f64()).unwrap()
    });
    assert!(second >= first + 0.29, "{first} {second}");
    assert!(!tray.to_string().contains("shared the host"));

    let seconds = |order: &str| {
        let review = format!("review {DRIVE} {DRIVE} --only four-corners --within 4min --dry-run {order}");
        let forecast = json_at(0, inside(&folder, &review));
        [number(&forecast["estimated_seconds"]), number(&forecast["drives"][0]["estimated_seconds"])]
    };
    let ([together, each], [in_turn, each_in_turn]) = (seconds(""), seconds("--in-turn"));
    assert!(together <= 241.0 && in_turn <= 242.0 && each_in_turn < each, "{together} {in_turn}");
}

#[test]
fn nothing_is_written_or_made_until_every_target_is_given_up() {
    let folder = with_plan(&["{ rw = 'write', bs = '64k', ios = 4 }"]);
    let content = vec![7; 1 << 20];
    ["a", "b", "c"].iter().for_each(|name| fs::write(folder.path().join(name), &content).unwrap());
    let review = |more: &str| {
        inside(&folder, &format!("review new a b c --size 1MiB --plan plan.toml --out tray {more}"))
    };
    review("--destroy a").fails(2, &["2 targets were refused", "--destroy b", "--destroy c"]);
    assert_eq!(fs::read(folder.path().join("a")).unwrap(), content);
    assert!(!folder.path().join("new").exists() && !folder.path().join("tray").exists());

    let tray = json_at(0, review("--destroy a --destroy b --destroy c"));
    assert_eq!(of_each(&tray, "/result/complete"), json!([true, true, true, true]));
    assert_ne!(fs::read(folder.path().join("c")).unwrap(), content);
}

#[test]
fn two_names_for_one_target_are_refused() {
    let folder = with_plan(&[READS]);
    fs::write(folder.path().join("a"), vec![7; 1 << 20]).unwrap();
    fs::hard_link(folder.path().join("a"), folder.path().join("link")).unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for targets in ["a link", "sub ./sub/../sub", "new sub/../new", "null: a raid0:sub+link"] {
        let review = format!("review {targets} --size 1MiB --plan plan.toml --out tray");
        inside(&folder, &review).fails(2, &["the same storage"]);
    }
    inside(&folder, "review null: null: --meter log").fails(2, &["--meter is for one target"]);
    assert!(!folder.path().join("tray").exists());
}

#[test]
fn one_resume_takes_up_a_killed_batch_also_the_drives_whose_turn_had_not_come() {
    let paced = "{ rw = 'randread', bs = '4k', rate = 100, time = '1s' }";
    for order in ["", "--in-turn"] {
        let folder = with_plan(&[READS, paced]);
        let mut review =
            inside(&folder, &format!("review null: null: --name N --plan plan.toml --out tray {order}"));
        let review = Background(review.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        wait_until(|| journal(&folder.path().join("tray/1-n")).contains("\"test\":1"));
        drop(review);
        assert_eq!(json_at(0, inside(&folder, "show tray"))["complete"], false);
        let resumed = json_at(0, inside(&folder, "resume tray"));
        assert_eq!(of_each(&resumed, "/complete"), json!([true, true]));
        assert_eq!(json_at(0, inside(&folder, "resume tray")), resumed);
    }
}

#[test]
fn a_published_batch_names_no_path() {
    let folder = with_plan(&[READS]);
    ["secretone", "secrettwo"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
    inside(&folder, "review secretone ./secrettwo --name Acme --size 1MiB --plan plan.toml --out tray")
        .succeeds();
    assert!(!inside(&folder, "report tray --anonymise --out -").succeeds().contains("secret"));
}
