//! What is in use is refused whatever the flags. The kernel may block such a write by itself, so
//! each test looks for our own words. Arrays and volumes are tested in the guest.

use std::fs::{self, File};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::Path;
use std::process::Command;

use super::fixtures::*;
use crate::support::loop_device::{LoopDevice, Mount, random_file};
use crate::support::{Expect, scratch, ssdlab, tool};

/// Read-only, so that any change to the data is ours.
fn mount(device: &str) -> Mount {
    Mount::new(&format!("-o ro {device}"))
}

#[test]
#[ignore = "needs root"]
fn a_mounted_partition_and_its_disk() {
    let disk = partitioned("gpt");
    let partition = format!("{}p1", disk.path);
    make_ext4(&partition);
    let mounted = mount(&partition);
    let place = format!("is mounted at {}", mounted.path().display());
    assert_refused(&disk.path, &disk.backing, &[&format!("{partition} {place}")]);
    assert_refused(&partition, &disk.backing, &[&format!("it {place}")]);
}

#[test]
#[ignore = "needs root"]
fn a_partition_whose_parent_is_mounted() {
    let disk = LoopDevice::random(16, "--partscan");
    make_ext4(&disk.path);
    tool("addpart", [&disk.path, "1", "2048", "16384"]);
    let _mounted = mount(&disk.path);
    assert_refused(format!("{}p1", disk.path), &disk.backing, &[&format!("{} is mounted at", disk.path)]);
}

#[test]
#[ignore = "needs root"]
fn a_link_another_node_and_a_trace_do_not_get_past() {
    let (disk, folder) = (with_ext4(), scratch());
    let _mounted = mount(&disk.path);
    let (link, node, trace) =
        (folder.path().join("link"), folder.path().join("node"), folder.path().join("trace"));
    symlink(&disk.path, &link).unwrap();
    assert_refused(&link, &disk.backing, &["is mounted at"]);
    shell(&format!("mknod {} b {}", node.display(), disk.attribute("dev").replace(':', " ")));
    assert_refused(&node, &disk.backing, &["is mounted at"]);

    let before = fingerprint(&disk.backing);
    fs::write(&trace, "fio version 2 iolog\ndisk add\ndisk open\ndisk write 0 4096\ndisk close\n").unwrap();
    let mut replay = ssdlab("trace replay");
    replay.arg(&trace).args([&disk.path, "--destroy", &disk.name]).fails(2, &["refusing", "is mounted at"]);
    assert_eq!(fingerprint(&disk.backing), before);
}

#[test]
#[ignore = "needs root"]
fn a_mount_in_another_namespace() {
    let (disk, point) = (with_ext4(), scratch());
    let script = format!("mount -o ro {} {}; echo; exec sleep 120", disk.path, point.path().display());
    let other = Background::when_ready(Command::new("unshare").args(["--mount", "sh", "-ec", &script]));
    assert_refused(
        &disk.path,
        &disk.backing,
        &[&format!("another mount namespace (process {})", other.0.id())],
    );
}

#[test]
#[ignore = "needs root"]
fn a_filesystem_that_was_unmounted_lazily() {
    let disk = with_ext4();
    let mounted = mount(&disk.path);
    let _still_open = File::open(mounted.path()).unwrap();
    tool("umount", [Path::new("--lazy"), mounted.path()]);
    // A namespace that another test made meanwhile may have a copy of the mount.
    assert_refused(&disk.path, &disk.backing, &["mounted", "namespace"]);
}

#[test]
#[ignore = "needs root"]
fn every_device_of_a_btrfs_filesystem() {
    let disks = [LoopDevice::sparse(64, ""), LoopDevice::sparse(64, "")];
    shell(&format!("mkfs.btrfs -q --mixed -d single -m single {} {}", disks[0].path, disks[1].path));
    let _mounted = Mount::new(&format!("-o ro,device={} {}", disks[1].path, disks[0].path));
    for disk in &disks {
        assert_refused(&disk.path, &disk.backing, &["is mounted at"]);
    }
}

#[test]
#[ignore = "needs root"]
fn a_swap_device_and_a_swap_file() {
    let (disk, folder) = (LoopDevice::random(8, ""), scratch());
    let file = folder.path().join("swap file");
    random_file(&file, 8);
    let _swap = [Swap::on(Path::new(&disk.path)), Swap::on(&file)];
    assert_refused(&disk.path, &disk.backing, &["is in use as swap"]);
    assert_refused(&file, &file, &["is in use as swap"]);
}

#[test]
#[ignore = "needs root"]
fn the_backing_file_of_a_loop_device_by_any_name() {
    let disk = LoopDevice::random(8, "");
    let reason = format!("is the backing file of the loop device {}", disk.path);
    assert_refused(&disk.backing, &disk.backing, &[&reason]);
    // The kernel then knows it only by a name that is gone.
    let other_name = disk.backing.with_file_name("other.img");
    fs::hard_link(&disk.backing, &other_name).unwrap();
    fs::remove_file(&disk.backing).unwrap();
    assert_refused(&other_name, &other_name, &[&reason]);
}

#[test]
#[ignore = "needs root"]
fn a_second_loop_device_over_the_same_file() {
    let first = with_ext4();
    let second = LoopDevice::over(&first.backing, "");
    let _mounted = mount(&first.path);
    assert_refused(&second.path, &first.backing, &["shares its backing file", &first.path]);
}

#[test]
#[ignore = "needs root"]
fn a_device_below_a_loop_device_and_a_loop_device_above_a_mounted_one() {
    let below = with_ext4();
    let above = LoopDevice::over(Path::new(&below.path), "");
    assert_refused(
        &below.path,
        &below.backing,
        &[&format!("backing file of the loop device {}", above.path)],
    );
    let _mounted = mount(&below.path);
    assert_refused(&above.path, &below.backing, &[&format!("{} is mounted at", below.path)]);
}

#[test]
#[ignore = "needs root"]
fn the_drive_that_holds_the_results() {
    let disk = partitioned("dos");
    make_ext4(&format!("{}p1", disk.path));
    let mounted = Mount::new(&format!("{}p1", disk.path));
    let second_partition = || fs::read(&disk.backing).unwrap().split_off(17 * MIB);
    let before = second_partition();
    for suffix in ["", "p2"] {
        review(format!("{}{suffix}", disk.path), ERASE, mounted.path())
            .args(["--destroy", &format!("{}{suffix}", disk.name)])
            .fails(2, &["refusing to write to", "holds the results"]);
    }
    assert!(second_partition() == before);
}

#[test]
#[ignore = "needs root"]
fn a_drive_in_another_run_until_that_is_killed() {
    let disk = LoopDevice::sparse(8, "");
    for arguments in ["--rw read".to_owned(), format!("--rw write --data zeros --destroy {}", disk.name)] {
        let other = Background::running_on(&disk, &arguments);
        assert_refused(
            &disk.path,
            &disk.backing,
            &[&format!("another run of ssdlab (process {})", other.0.id())],
        );
    }
    run(&disk.path, WRITE).args(["--destroy", &disk.name]).succeeds();
}

#[test]
#[ignore = "needs root"]
fn nothing_can_mount_a_drive_while_we_hold_it() {
    let (disk, point) = (LoopDevice::sparse(8, ""), scratch());
    let _ours = Background::running_on(&disk, &format!("--rw write --destroy {}", disk.name));
    Command::new("mount").args(["-t", "ext4", &disk.path]).arg(point.path()).fails(32, &["busy"]);
}

/// A ZFS pool holds its members in just this way, and shows in no table.
#[test]
#[ignore = "needs root"]
fn a_device_that_something_else_holds_exclusively() {
    let disk = LoopDevice::sparse(8, "");
    let holder = File::options().write(true).custom_flags(libc::O_EXCL).open(&disk.path).unwrap();
    std::os::unix::fs::FileExt::write_all_at(&holder, b"\x11\x7a\x0c\xb1\x7a\xda\x10\x02", 131_032).unwrap();
    holder.sync_all().unwrap();
    assert_refused(&disk.path, &disk.backing, &["is in use", "a member of a ZFS pool"]);
}

#[test]
#[ignore = "needs root"]
fn a_read_only_device() {
    let disk = LoopDevice::random(8, "--read-only");
    assert_refused(&disk.path, &disk.backing, &["is read-only"]);
}

#[test]
#[ignore = "needs root"]
fn a_stripe_with_a_member_in_use_or_named_twice() {
    let (idle, busy) = (LoopDevice::random(8, ""), with_ext4());
    let _mounted = mount(&busy.path);
    let before = [fingerprint(&idle.backing), fingerprint(&busy.backing)];
    let stripe = |second: &LoopDevice| {
        let arguments = format!("{WRITE} --destroy {} --destroy {}", idle.name, second.name);
        run(format!("raid0:{}+{}", idle.path, second.path), &arguments)
    };
    stripe(&busy).fails(2, &["refusing to write to", "is mounted at"]);
    stripe(&idle).fails(2, &[&idle.path, "once"]);
    assert_eq!([fingerprint(&idle.backing), fingerprint(&busy.backing)], before);
}

#[test]
fn a_file_that_another_program_has_locked() {
    let folder = scratch();
    let path = folder.path().join("machine.img");
    random_file(&path, 8);
    let holder = File::open(&path).unwrap();
    holder.lock_shared().unwrap();
    assert_refused(&path, &path, &["is in use, locked by"]);
}
