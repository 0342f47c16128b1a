//! Erasing by discard, and what a written drive is left with. NVMe format runs in the guest.

use std::fs;

use super::fixtures::*;
use crate::support::loop_device::{LoopDevice, Mount};
use crate::support::{Expect, scratch};

fn is_blank(bytes: &[u8]) -> bool {
    bytes == vec![0; bytes.len()]
}

#[test]
#[ignore = "needs root"]
fn a_device_is_discarded_and_the_method_recorded() {
    let (disk, folder) = (LoopDevice::random(8, "-b 4096"), scratch());
    review(&disk.path, ERASE, folder.path()).args(["--destroy", &disk.name]).succeeds();
    let data = fs::read(&disk.backing).unwrap();
    assert!(is_blank(&data[..4 * MIB]) && is_blank(&data[4 * MIB + 4096..]));
    assert!(fs::read_to_string(folder.path().join("result/report.html")).unwrap().contains("discard"));
}

#[test]
#[ignore = "needs root"]
fn erasing_a_partition_reaches_nothing_beyond_it() {
    let (disk, folder) = (partitioned("gpt"), scratch());
    let before = fs::read(&disk.backing).unwrap();
    let [path, id] = [&disk.path, &disk.name].map(|name| format!("{name}p1"));
    review(path, ERASE, folder.path()).args(["--destroy", &id]).succeeds();
    let after = fs::read(&disk.backing).unwrap();
    assert!(after[..MIB] == before[..MIB] && after[17 * MIB..] == before[17 * MIB..]);
    assert!(is_blank(&after[6 * MIB..17 * MIB]));
}

#[test]
#[ignore = "needs root"]
fn a_device_with_no_way_to_erase_says_so() {
    // ramfs cannot punch holes, so a loop device over it has no discard.
    let (memory, folder) = (Mount::new("-t ramfs none"), scratch());
    let backing = memory.path().join("backing");
    fs::write(&backing, vec![7; 8 * MIB]).unwrap();
    let disk = LoopDevice::over(&backing, "");
    let output = review(&disk.path, ERASE, folder.path()).args(["--destroy", &disk.name]).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(said.contains("cannot be erased: it accepts neither TRIM nor an erase command"), "{said}");
    assert!(fs::read(&backing).unwrap()[MIB..7 * MIB] == vec![7; 6 * MIB]);
}

#[test]
#[ignore = "needs root"]
fn random_data_is_cleared_from_both_ends_after_a_review() {
    let (disk, folder) = (LoopDevice::random(8, ""), scratch());
    let steps = r#"{ rw = "write", bs = "1m", bytes = "100%" }"#;
    review(&disk.path, steps, folder.path()).args(["--destroy", &disk.name]).succeeds();
    let data = fs::read(&disk.backing).unwrap();
    assert!(is_blank(&data[..MIB]) && is_blank(&data[7 * MIB..]) && !is_blank(&data[MIB..2 * MIB]));
}

#[test]
#[ignore = "needs root"]
fn a_review_that_only_reads_changes_nothing() {
    let (disk, folder) = (with_ext4(), scratch());
    let before = disk.counts();
    review(&disk.path, r#"{ rw = "randread", bs = "4k", ios = 100 }"#, folder.path()).succeeds();
    let counts = disk.counts_since(before);
    assert_eq!((counts.reads, counts.bytes_written, counts.trims), (100, 0, 0));
}
