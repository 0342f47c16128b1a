//! A drive gets neither the credit nor the blame for what stands above it.

use std::fs::File;

use serde_json::Value;

use super::answers;
use super::disk::{Disk, Format, MIB};
use crate::support::fake_drive::Flaw;
use crate::support::loop_device::Mount;
use crate::support::{number, scratch, ssdlab, tool};

/// No machine is that fast, and none is that slow.
const UNREACHABLE: &str = "--rated-read 900000 --rated-write 900000";
const REACHABLE: &str = "--rated-read 1MB/s --rated-write 1MB/s";

#[track_caller]
fn assert_not_checked(answer: &Value, layer: &str) {
    let text = answer["text"].as_str().unwrap();
    assert!(
        answer["verdict"] == "not-checked" && text.contains(layer) && !text.contains("seller"),
        "{answer}"
    );
}

#[test]
#[ignore = "needs root and ntfs-3g"]
fn memory_proves_nothing_and_accuses_nobody_also_through_fuse() {
    let (memory, results) = (Mount::new("-t tmpfs -o size=128m none"), scratch());
    let check = |mount: &Mount, options: &str| {
        answers(ssdlab(&format!("check {options}")).arg(mount.path()).current_dir(&results))
    };
    assert_not_checked(&check(&memory, UNREACHABLE)["speed"], "tmpfs");

    let image = memory.path().join("image");
    File::create(&image).unwrap().set_len(64 * MIB).unwrap();
    tool("mkfs.ntfs", ["--quick", "--quiet", "--force", image.to_str().unwrap()]);
    // mount(8) would put a loop device in between.
    let fuse = Mount::new(&format!("-t fuse ntfs-3g#{}", image.display()));
    let answers = check(&fuse, &format!("--thorough {REACHABLE}"));
    assert_not_checked(&answers["capacity"], "FUSE");
    assert_not_checked(&answers["speed"], "FUSE");
    assert_eq!(answers["capacity"]["metrics"]["proved_bytes"], 0);
}

#[test]
#[ignore = "needs root, exfat-fuse, exfatprogs and ntfs-3g"]
fn an_honest_drive_behind_fuse_can_pass_and_is_never_called_slow() {
    for format in [Format::ExfatOverFuse, Format::NtfsOverFuse] {
        let disk = Disk::honest(format, 64);
        let before = disk.device.counts();
        let passed = answers(&mut disk.run(&format!("check . --thorough {REACHABLE}")));
        let proved = number(&passed["capacity"]["metrics"]["proved_bytes"]);
        assert!(passed["capacity"]["verdict"] == "pass" && passed["speed"]["verdict"] == "pass", "{passed}");
        assert!(!passed["speed"]["text"].as_str().unwrap().contains("FUSE"), "{passed}");
        // Once for the proof, and once for the speed.
        assert!(disk.device.counts_since(before).bytes_read as f64 >= 2.0 * proved);
        assert_not_checked(&answers(&mut disk.run(&format!("check . {UNREACHABLE}")))["speed"], "ntfs-3g");
    }
}

#[test]
#[ignore = "needs root, exfat-fuse and exfatprogs"]
fn a_user_who_cannot_empty_the_cache_behind_fuse_gets_no_pass_from_it() {
    let disk = Disk::fake(Format::ExfatOverFuse, 96 * MIB, Flaw::DropsFrom(24 * MIB), "--direct-io=on");
    let answers = answers(&mut disk.run_as_a_user(&format!("check . --thorough {REACHABLE}")));
    assert_not_checked(&answers["capacity"], "as root");
    assert_eq!(answers["capacity"]["metrics"]["proved_bytes"], 0);
}

#[test]
#[ignore = "needs root"]
fn a_drive_whose_counters_are_off_is_proved_by_what_the_process_fetched() {
    let disk = Disk::honest(Format::Ext4, 64);
    let off = disk.elsewhere.path().join("iostats");
    std::fs::write(&off, "0\n").unwrap();
    let hidden = format!("/sys/block/{}/queue/iostats", disk.device.name);
    let answers =
        answers(&mut disk.run_with_bound(&off, &hidden, &format!("check . --thorough {REACHABLE}")));
    assert!(answers["capacity"]["verdict"] == "pass" && answers["speed"]["verdict"] == "pass", "{answers}");
}
