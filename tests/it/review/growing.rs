//! `edit` and `review --add-to`.

use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use super::journal;
use crate::report::readable;
use crate::support::{Expect, fixture, scratch, ssdlab};

const DRIVE: &str = "sim:reference,capacity=64MiB";

fn within(folder: &TempDir, arguments: &str) -> Command {
    let mut command = ssdlab(arguments);
    command.current_dir(folder);
    command
}

fn reviewed(target: &str, options: &str) -> TempDir {
    let folder = scratch();
    fs::create_dir(folder.path().join("drive")).unwrap();
    within(
        &folder,
        &format!("review {target} --only flush,power --set time=50ms {options} --name Typo --out result"),
    )
    .succeeds();
    folder
}

#[test]
fn an_edit_only_appends_and_shows_everywhere() {
    let folder = reviewed(DRIVE, "--note First");
    let (result, note) = (folder.path().join("result"), "<b>Second</b> & \"third\"");
    let before = journal(&result);
    within(&folder, "edit result --name Right --note").arg(note).succeeds();
    within(&folder, "edit result/journal.jsonl --note Last").succeeds();
    assert!(journal(&result).starts_with(&before));
    let shown = within(&folder, "show result --json").json();
    assert_eq!([&shown["drive"], &shown["notes"]], [&json!("Right"), &json!(["First", note, "Last"])]);
    let page = fs::read_to_string(result.join("report.html")).unwrap();
    assert!(
        page.contains("<h1>Right</h1>")
            && !page.contains("Typo")
            && page.contains("Second")
            && !page.contains("<b>Second")
    );

    let edited = journal(&result);
    within(&folder, "edit result").fails(2, &["--name", "--note"]);
    within(&folder, "edit result --name").arg(" ").fails(2, &["1 to 200 characters"]);
    within(&folder, "edit drive --name X").fails(2, &["no result at"]);
    assert_eq!(journal(&result), edited);
}

#[test]
fn added_tests_join_the_result_and_leave_the_others_as_they_were() {
    let folder = reviewed("drive", "--size 16m --repeats 2");
    let before = within(&folder, "show result --json").json();
    assert_eq!(before["tests"]["power"]["status"], "skipped");
    let add = "review drive --add-to result --only flush,power,response-time --set time=50ms --set rest=0s --set idle_time=50ms --meter log";
    let add = format!("{add} --set traces={}", fixture("version-1/synthesised.ssdtrace").display());
    let forecast = within(&folder, &format!("{add} --dry-run --json")).json();
    assert_eq!(forecast["tests"].as_object().unwrap().keys().collect::<Vec<_>>(), ["response-time", "power"]);
    within(&folder, &add).fails(0, &["Not run again, as the result holds them: flush.", "[1/4]"]);

    let after = within(&folder, "show result --json").json();
    assert_eq!(
        [&after["drive"], &after["complete"], &after["tests"]["flush"]],
        [&before["drive"], &json!(true), &before["tests"]["flush"]]
    );
    assert_eq!(after["tests"]["power"]["status"], "done");
    assert_eq!(
        after["tests"]["response-time"]["metric_repeats"]["read_mean_us"].as_array().unwrap().len(),
        2
    );
    assert!(readable(&folder.path().join("result/report.html")).contains("Added to the result on"));
    within(&folder, "export result --format result --out copy").succeeds();
    assert_eq!(within(&folder, "show copy --json").json()["tests"], after["tests"]);
    assert_eq!(fs::read_dir(folder.path().join("drive")).unwrap().count(), 0);
}

#[test]
fn an_addition_that_was_cut_short_resumes_without_the_earlier_tests_states() {
    let folder = scratch();
    within(&folder, &format!("review {DRIVE} --only consistency --set time=1s --out result")).succeeds();
    within(&folder, &format!("review {DRIVE} --only flush --set time=50ms --add-to result")).succeeds();
    let whole = journal(&folder.path().join("result"));
    fs::write(folder.path().join("result/journal.jsonl"), &whole[..whole.rfind("{\"test_ended").unwrap()])
        .unwrap();
    within(&folder, &format!("review {DRIVE} --only mixed --add-to result"))
        .fails(2, &["not complete", "ssdlab resume"]);
    let resumed = within(&folder, "resume result --json").json();
    assert!(
        resumed["complete"] == true && !resumed["tests"]["flush"].to_string().contains("restore_"),
        "{resumed:#}"
    );
}

#[test]
fn another_drive_and_other_conditions_are_refused_with_nothing_changed() {
    let folder = reviewed(DRIVE, "");
    within(&folder, "import --out imported").arg(fixture("import/crystal-8.txt")).succeeds();
    let before = journal(&folder.path().join("result"));
    let cases = [
        ("sim:reference,capacity=128MiB --only mixed --add-to result", "is another drive"),
        ("sim:reference,capacity=64MiB,read_iops=9 --only mixed --add-to result", "is another drive"),
        ("drive --only mixed --add-to result", "is another drive"),
        ("raid0:$+$ --only mixed --add-to result", "another number of drives"),
        ("$ --only mixed --size 32m --add-to result", "the same 64 MiB"),
        ("$ --only mixed --repeats 2 --add-to result", "has 1 run of each test"),
        ("$ --only flush --add-to result", "already holds flush"),
        ("$ --only flush --add-to imported", "another tool's figures"),
        ("$ --only flush --add-to nowhere", "no result at nowhere"),
    ];
    for (arguments, cause) in cases {
        within(&folder, &format!("review {}", arguments.replace('$', DRIVE))).fails(2, &[cause]);
    }
    assert_eq!(journal(&folder.path().join("result")), before);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn another_device_is_refused_even_with_consent() {
    let [own, other] = [(); 2].map(|()| crate::support::loop_device::LoopDevice::sparse(16, ""));
    let folder = reviewed(&own.path, &format!("--destroy {}", own.name));
    let add = |path: &str, consent: &str| {
        within(
            &folder,
            &format!("review {path} --only response-time --set time=20ms --add-to result {consent}"),
        )
    };
    let before = other.counts();
    add(&other.path, &format!("--destroy {}", other.name)).fails(2, &["is another drive"]);
    assert_eq!(other.counts_since(before).bytes_written, 0);
    add(&own.path, "").fails(2, &["--destroy"]);
    add(&own.path, &format!("--destroy {}", own.name)).succeeds();
}
