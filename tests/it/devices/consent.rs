//! Nothing that exists is written to without its ID, and the user is told what would be lost.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{FileExt, symlink};
use std::process::{Command, Stdio};

use super::fixtures::*;
use crate::support::loop_device::{LoopDevice, random_file};
use crate::support::{Expect, scratch};

#[test]
fn a_file_needs_its_own_name() {
    let folder = scratch();
    let (path, link) = (folder.path().join("tax's 2024.db"), folder.path().join("link"));
    random_file(&path, 1);
    symlink(&path, &link).unwrap();
    let before = fingerprint(&path);
    let advice = r"--destroy 'tax'\''s 2024.db'";
    run(&path, WRITE).fails(2, &["would destroy everything", "a file of 1 MiB", advice]);
    run(&link, WRITE).args(["--destroy", "link"]).fails(2, &["--destroy link does not name", advice]);
    assert_eq!(fingerprint(&path), before);
    run(&path, WRITE).args(["--destroy", "tax's 2024.db"]).succeeds();
    assert_ne!(fingerprint(&path), before);
}

#[test]
fn containers_are_named_by_their_signatures() {
    let md = b"\xfc\x4e\x2b\xa9".as_slice();
    for (offset, signature, name) in [
        (0, b"LUKS\xba\xbe\0\x02".as_slice(), "LUKS encrypted volume"),
        (4096, md, "md RAID array"),
        (MIB as u64 - 8192, md, "md RAID array"),
        (512, b"LABELONE\x01\0\0\0\0\0\0\0crc3\x20\0\0\0LVM2 001", "LVM physical volume"),
        (3, b"NTFS    ", "NTFS filesystem"),
        (4086, b"SWAPSPACE2", "swap space"),
        (700_000, b"anything", "data of an unknown kind"),
    ] {
        let folder = scratch();
        let path = folder.path().join("image");
        let image = File::create(&path).unwrap();
        image.set_len(MIB as u64).unwrap();
        image.write_all_at(signature, offset).unwrap();
        run(&path, WRITE).fails(2, &[name]);
    }
}

#[test]
#[ignore = "needs mkfs.xfs and mkfs.btrfs"]
fn filesystems_are_named_with_their_labels() {
    for (program, name) in [("ext4", "an ext4"), ("ext2", "an ext2"), ("xfs", "an XFS"), ("btrfs", "a Btrfs")]
    {
        let folder = scratch();
        let path = folder.path().join("image");
        shell(&format!("truncate -s 300M {0}; mkfs.{program} -q -L photos {0}", path.display()));
        run(&path, WRITE).fails(2, &[&format!("{name} filesystem labelled \"photos\"")]);
    }
}

#[test]
#[ignore = "needs root"]
fn a_wrong_id_is_told_what_each_partition_holds() {
    for (table, name) in [("gpt", "a GPT partition table"), ("dos", "an MBR partition table")] {
        let disk = partitioned(table);
        make_ext4(&format!("{}p1", disk.path));
        shell(&format!("mkswap -q {}p2", disk.path));
        let before = fingerprint(&disk.backing);
        let partitions =
            "partition 1, 16 MiB: an ext4 filesystem labelled \"photos\"; partition 2, 16 MiB: swap space";
        let advice = format!("add --destroy {}\n", disk.name);
        run(&disk.path, WRITE).fails(2, &[name, partitions, &advice]);
        // A partition's ID does not give up its disk, nor one partition's another.
        let first = format!("{}p1", disk.name);
        run(&disk.path, WRITE).args(["--destroy", &first]).fails(2, &["does not name", partitions, &advice]);
        run(format!("{}p2", disk.path), WRITE).args(["--destroy", &first]).fails(2, &["holds swap space"]);
        assert_eq!(fingerprint(&disk.backing), before);
    }
}

#[test]
#[ignore = "needs root"]
fn the_guard_itself_reads_nothing_when_given_the_id() {
    let disk = LoopDevice::sparse(8, "");
    let before = disk.counts();
    run(&disk.path, WRITE).args(["--destroy", &disk.name]).succeeds();
    assert_eq!(disk.counts_since(before).reads, 0);
}

#[test]
#[ignore = "needs script"]
fn the_id_can_be_typed_at_a_terminal() {
    let folder = scratch();
    let path = folder.path().join("old.img");
    random_file(&path, 1);
    let before = fingerprint(&path);
    for (typed, status) in [("yes\n", 2), ("\n", 2), ("old.img\n", 0)] {
        let line = format!("{} run {} {WRITE}", env!("CARGO_BIN_EXE_ssdlab"), path.display());
        let mut terminal = Command::new("script");
        terminal.args(["-qec", &line, "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut terminal = terminal.spawn().unwrap();
        let mut keyboard = terminal.stdin.take().unwrap();
        keyboard.write_all(typed.as_bytes()).unwrap();
        let output = terminal.wait_with_output().unwrap();
        let screen = String::from_utf8_lossy(&output.stdout);
        assert!(
            screen.contains("It holds data of an unknown kind") && screen.contains("Type old.img"),
            "{screen}"
        );
        assert_eq!(output.status.code(), Some(status), "{screen}");
        assert_eq!(fingerprint(&path) == before, status == 2);
    }
}

#[test]
fn no_file_is_created_under_dev_or_through_a_broken_link() {
    let folder = scratch();
    let (door, broken) = (folder.path().join("door"), folder.path().join("broken"));
    let missing = format!("/dev/ssdlab-test-{}", std::process::id());
    symlink("/dev", &door).unwrap();
    symlink(&missing, &broken).unwrap();
    let create = format!("{WRITE} --size 1m");
    run(&missing, &create).fails(2, &["/dev"]);
    run(door.join(&missing[5..]), &create).fails(2, &["/dev"]);
    run(&broken, &create).fails(2, &["broken"]);
    assert!(fs::symlink_metadata(&missing).is_err());
}

#[test]
fn a_file_that_cannot_be_sized_is_not_left_behind() {
    let folder = scratch();
    run(folder.path().join("huge"), &format!("{WRITE} --size 900t")).fails(2, &["900 TiB"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
