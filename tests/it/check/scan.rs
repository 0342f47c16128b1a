//! `scan`, on drives whose flaws are known.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::fake_drive::{FakeDrive, Flaw};
use crate::support::loop_device::{LoopDevice, random_file};
use crate::support::{Expect, scratch, ssdlab};

fn scan(path: impl AsRef<Path>, out: &Path, status: i32) -> Value {
    let output = ssdlab("scan --json --out").arg(out).arg(path.as_ref()).exits(status);
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["tests"]["scan"].take()
}

#[test]
#[ignore = "needs root"]
fn a_bad_sector_is_found_at_its_offset_and_the_rest_is_read() {
    const BAD: u64 = (5 << 20) + 7 * 4096;
    let drive = FakeDrive::mount(Flaw::UnreadableAt(BAD));
    let device = LoopDevice::over(&drive.folder().join("drive"), "--direct-io=on --sector-size 4096");
    let (before, out) = (device.counts(), scratch());
    let test = scan(&device.path, out.path(), 1);
    assert_eq!(test["measurements"][0]["unreadable"], json!([{ "offset": BAD, "bytes": 4096 }]));
    assert_eq!(test["measurements"][0]["read"]["bytes"], (8 << 20) - 4096);
    assert_eq!(device.counts_since(before).bytes_written, 0);

    // The same flaw in a folder's file, whose name must not outlive anonymising.
    let out = scratch();
    let test = scan(drive.folder(), &out.path().join("a"), 1);
    assert_eq!(
        test["measurements"][0]["damaged_files"],
        json!([{ "name": "drive", "first_offset": BAD, "bytes": 4096 }])
    );
    ssdlab("export a --format result --anonymise --out b").current_dir(&out).succeeds();
    let copy = ssdlab("show b --json").current_dir(&out).json();
    assert_eq!(copy["tests"]["scan"]["measurements"][0]["damaged_files"][0]["name"], "[path]");
}

#[test]
#[ignore = "needs root"]
fn a_slow_region_is_named_and_is_no_failure() {
    let (drive, out) = (FakeDrive::claiming(16 << 20, Flaw::SlowAt(9 << 20)), scratch());
    let test = scan(drive.folder().join("drive"), out.path(), 0);
    let finding = &test["findings"][1];
    assert!(
        finding["id"] == "slow-reads" && finding["text"].as_str().unwrap().contains("at byte 9,437,184"),
        "{finding}"
    );
}

#[test]
fn a_folders_files_are_read_and_left_as_they_are() {
    let (folder, out) = (scratch(), scratch());
    fs::create_dir(folder.path().join("inner")).unwrap();
    random_file(&folder.path().join("inner/large"), 3);
    fs::write(folder.path().join("small"), "12345").unwrap();
    std::os::unix::fs::symlink("/dev/zero", folder.path().join("link")).unwrap();
    let changed = || {
        ["", "inner", "inner/large", "small"]
            .map(|name| folder.path().join(name).metadata().unwrap().modified().unwrap())
    };
    let before = changed();
    let test = scan(folder.path(), out.path(), 0);
    assert!(test["metrics"]["files_read"] == 2 && test["metrics"]["unreadable_bytes"] == 0, "{test}");
    assert_eq!(test["measurements"][0]["read"]["bytes"], (3 << 20) + 5);
    assert_eq!(changed(), before);
    assert!(fs::read_to_string(out.path().join("report.html")).unwrap().contains("by its age"));
}
