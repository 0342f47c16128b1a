//! Drives and disks that fail: exit 1, with the cause and all that was measured.

use std::fs::{self, File};

use serde_json::Value;

use super::kernel_truth::Freezable;
use super::{journal, short_review, start, wait_until};
use crate::support::fake_drive::{FakeDrive, Flaw};
use crate::support::loop_device::{LoopDevice, Mount, random_file};
use crate::support::{Expect, number, scratch, ssdlab};

fn verify(flaw: Flaw, status: i32) -> Value {
    let (drive, out) = (FakeDrive::mount(flaw), scratch());
    let mut command = ssdlab("review drive --only verify --destroy drive --json --out");
    let output = command.arg(out.path()).current_dir(drive.folder()).exits(status);
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["tests"]["verify"].take()
}

fn bad_blocks(test: &Value) -> [f64; 3] {
    ["corrupt_blocks", "lost_blocks", "misplaced_blocks"].map(|key| number(&test["metrics"][key]))
}

#[test]
#[ignore = "needs root"]
fn verify_passes_a_sound_drive_and_finds_a_flipped_bit_and_wrapping_addresses() {
    assert_eq!(verify(Flaw::None, 0)["metrics"]["intact"], true);

    let flipped = verify(Flaw::FlipsBitAt(5 * 4096 + 77), 1);
    assert_eq!(bad_blocks(&flipped), [1.0, 0.0, 0.0]);
    assert!(flipped["reason"].as_str().unwrap().contains("offset 20480"));

    let wrapped = verify(Flaw::WrapsAt(2 << 20), 1);
    assert_eq!(bad_blocks(&wrapped), [0.0, 0.0, 1536.0]);
    assert!(wrapped["findings"].to_string().contains("fake"));
}

#[test]
#[ignore = "needs root"]
fn a_fake_is_headlined_as_a_failed_drive() {
    let (drive, out) = (FakeDrive::mount(Flaw::WrapsAt(2 << 20)), scratch());
    let mut command = ssdlab("review drive --only verify --destroy drive --out");
    let output = command.arg(out.path()).current_dir(drive.folder()).exits(1);
    let page = fs::read_to_string(out.path().join("report.html")).unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("THE DRIVE FAILED") && !printed.contains("INCOMPLETE"), "{printed}");
    assert!(page.contains("The drive failed"));
}

#[test]
#[ignore = "needs root"]
fn a_failed_read_names_its_offset_on_every_engine() {
    let drive = FakeDrive::mount(Flaw::UnreadableAt(1 << 20));
    for engine in ["io_uring", "aio", "threads"] {
        let mut command = ssdlab(&format!("run drive --rw read --time 1min --engine {engine} --json"));
        let output = command.current_dir(drive.folder()).fails(1, &["offset 1048576", "Input/output error"]);
        let run: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(run["read"]["ios"] == 256 && run["complete"] == false);
    }
}

#[test]
fn a_target_that_vanishes_fails_the_test() {
    let folder = scratch();
    let (file, out) = (folder.path().join("file"), folder.path().join("result"));
    random_file(&file, 4);
    let child =
        start(short_review("file", &out).args(["--read-only", "--set", "time=1h"]).current_dir(&folder));
    wait_until(|| journal(&out).contains("\"sample\""));
    File::create(&file).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let test = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["tests"]["third"];
    assert!(test["status"] == "failed" && test["reason"].as_str().unwrap().contains("cut short"), "{test}");
    assert_eq!(test["metrics"], serde_json::json!({}));
}

#[test]
#[ignore = "needs root"]
fn a_hung_request_fails_the_test_at_the_time_limit() {
    let (subject, out) = (Freezable::new(), scratch());
    let LoopDevice { path, name, .. } = &subject.device;
    let child = start(short_review(path, out.path()).args([
        "--destroy",
        name,
        "--io-timeout",
        "3s",
        "--set",
        "second.time=1h",
    ]));
    wait_until(|| journal(out.path()).contains("\"length\":1000000000,\"read_ios\":0"));
    subject.frozen_while(|| wait_until(|| out.path().join("report.html").exists()));
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains("hung") && message.contains("offset"),
        "{message}"
    );
}

#[test]
#[ignore = "needs root"]
fn a_full_result_disk_exits_1_and_prints_the_results() {
    let disk = Mount::new("-t tmpfs -o size=64k none");
    let output = short_review("sim:reference,capacity=256MiB", disk.path())
        .args(["--set", "third.time=20min"])
        .fails(1, &["No space left"]);
    let review: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&review["tests"]["second"]["status"], &review["tests"]["third"]["status"]),
        (&"done".into(), &"failed".into())
    );
    assert_eq!(
        ssdlab("show --json").arg(disk.path()).json()["tests"]["second"]["metrics"],
        review["tests"]["second"]["metrics"]
    );
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_under_the_target_is_named() {
    let disk = Mount::new("-t tmpfs -o size=1m none");
    ssdlab("run . --rw write --ios 1").current_dir(disk.path()).fails(2, &["free space"]);
    File::create(disk.path().join("sparse")).unwrap().set_len(8 << 20).unwrap();
    ssdlab("run sparse --rw write --bytes 100% --destroy sparse")
        .current_dir(disk.path())
        .fails(1, &["the disk is full"]);
    assert_eq!(fs::read_dir(disk.path()).unwrap().count(), 1);
}
