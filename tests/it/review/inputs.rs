//! A resumed review has the inputs that it began with.

use std::fs;
use std::path::Path;

use super::journal;
use crate::support::{Expect, fixture, scratch, ssdlab};

const PLAN: &str = r#"version = 1
name = "replays"
[[tests]]
name = "first"
steps = [{ do = "replay", id = "replay", trace = "first.csv", timing = "asap" }]
[[tests]]
name = "second"
steps = [{ do = "replay", id = "replay", trace = "second.csv", timing = "asap" }]
"#;

fn write_trace(path: &Path, reads: u32) {
    fs::write(path, (0..reads).map(|row| format!("{row},host,0,Read,4096,4096,100\n")).collect::<String>())
        .unwrap();
}

/// Leaves the result as a kill before its last test would have.
fn forget_last_test(result: &Path) {
    let whole = journal(result);
    fs::write(result.join("journal.jsonl"), &whole[..whole.rfind("{\"test_began\"").unwrap()]).unwrap();
}

#[test]
fn inputs_are_found_from_any_folder_and_known_by_their_content() {
    let (home, elsewhere) = (scratch(), scratch());
    let result = home.path().join("r");
    fs::write(home.path().join("plan.toml"), PLAN).unwrap();
    fs::copy(fixture("version-1/drive.toml"), home.path().join("drive.toml")).unwrap();
    for name in ["first.csv", "second.csv"] {
        write_trace(&home.path().join(name), 10);
        write_trace(&elsewhere.path().join(name), 7);
    }
    ssdlab("review sim:drive.toml --plan plan.toml --out r").current_dir(&home).succeeds();
    fs::remove_file(home.path().join("first.csv")).unwrap();
    let resume = || {
        let mut command = ssdlab("resume --json");
        command.arg(&result).current_dir(&elsewhere);
        command
    };
    let replays_ten = || {
        let measurements = &resume().json()["tests"]["second"]["measurements"];
        assert_eq!(measurements.as_array().unwrap().last().unwrap()["read"]["ios"], 10);
    };
    forget_last_test(&result);
    replays_ten();

    forget_last_test(&result);
    write_trace(&home.path().join("second.csv"), 11);
    resume().fails(2, &["second.csv", "has changed"]);
    fs::remove_file(home.path().join("second.csv")).unwrap();
    resume().fails(2, &["second.csv", "is gone"]);
    // It has moved, with the user.
    write_trace(&elsewhere.path().join("second.csv"), 10);
    replays_ten();

    ssdlab("export r --format result --anonymise --out public").current_dir(&home).succeeds();
    let home_name = home.path().file_name().unwrap().to_str().unwrap();
    assert!(!journal(&home.path().join("public")).contains(home_name));
}

#[test]
fn a_review_can_go_on_with_another_engine() {
    let folder = scratch();
    let result = folder.path().join("r");
    super::short_review(".", &result).current_dir(&folder).succeeds();
    forget_last_test(&result);
    let resumed = ssdlab("resume --engine threads --json").arg(&result).json();
    let is_noted = resumed["tests"]["third"]["notes"].to_string().contains("the threads engine");
    assert_eq!(is_noted, resumed["target"]["engine"] != "threads");
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_whose_name_is_not_utf8_is_found_again() {
    use std::os::unix::ffi::OsStrExt;

    let parent = scratch();
    let (folder, result) =
        (parent.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9")), parent.path().join("r"));
    fs::create_dir(&folder).unwrap();
    super::short_review(".", &result).current_dir(&folder).succeeds();
    forget_last_test(&result);
    assert_eq!(ssdlab("resume --json").arg(&result).json()["complete"], true);
}
