//! `ssdlab drives`.

use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use super::fixtures::*;
use crate::support::loop_device::{LoopDevice, Mount};
use crate::support::{Expect, ssdlab};

#[track_caller]
pub fn entry(listing: &Value, key: &str, value: &str) -> Value {
    let found = listing["drives"].as_array().unwrap().iter().find(|drive| drive[key] == value);
    found.unwrap_or_else(|| panic!("no drive has the {key} {value}: {listing:#}")).clone()
}

#[test]
fn every_drive_is_testable_or_has_a_reason() {
    for drive in ssdlab("drives --json").json()["drives"].as_array().unwrap() {
        assert_eq!(drive["testable"] == true, drive["reason"].is_null(), "{drive}");
    }
    assert!(ssdlab("drives").succeeds().contains("ssdlab review FOLDER"));
}

#[test]
#[ignore = "needs root"]
fn an_idle_and_a_mounted_drive_are_described_with_no_io() {
    let (idle, busy) = (LoopDevice::sparse(8, "-b 4096"), with_ext4());
    make_ext4(&idle.path);
    let mounted = Mount::new(&format!("-o ro {}", busy.path));
    let before = [idle.counts(), busy.counts()];
    let (listing, text) = (ssdlab("drives --json").json(), ssdlab("drives").succeeds());
    assert_eq!([idle.counts(), busy.counts()], before);

    let drive = entry(&listing, "path", &idle.path);
    assert_eq!([&drive["capacity_bytes"], &drive["logical_sector_bytes"]], [8 << 20, 4096]);
    assert_eq!(
        [&drive["id"], &drive["erase"], &drive["testable"]],
        [&json!(idle.name), &json!(["discard"]), &json!(true)]
    );
    assert_eq!(drive["contents"], "an ext4 filesystem labelled \"photos\"");
    let reason = format!("{} is mounted at {}", busy.path, mounted.path().display());
    assert_eq!(entry(&listing, "path", &busy.path)["reason"], reason);
    assert!(text.contains(&reason) && text.contains(&format!("--destroy {}\n", idle.name)), "{text}");
}

#[test]
#[ignore = "needs root"]
fn it_is_useful_without_root() {
    let disk = with_ext4();
    let mounted = Mount::new(&format!("-o ro {}", disk.path));
    // The build folder may be out of an ordinary user's reach.
    let reachable = tempfile::tempdir().unwrap();
    shell(&format!("chmod 755 {0}; cp {1} {0}", reachable.path().display(), env!("CARGO_BIN_EXE_ssdlab")));
    let listing =
        Command::new(reachable.path().join("ssdlab")).args(["drives", "--json"]).uid(65534).gid(65534).json();
    let drive = entry(&listing, "path", &disk.path);
    assert_eq!((&drive["capacity_bytes"], &drive["testable"]), (&json!(8 << 20), &json!(false)));
    assert!(
        drive["contents"].as_str().unwrap().ends_with(&format!("at {}", mounted.path().display())),
        "{drive}"
    );
}
