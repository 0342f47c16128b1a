//! Nothing is written beside a user's files without a yes, and the system's drive is never filled.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use super::answers;
use super::disk::{Disk, Format, MIB};
use crate::devices::fixtures::{make_ext4, partitioned};
use crate::support::fake_drive::Flaw;
use crate::support::loop_device::{LoopDevice, Mount};
use crate::support::{Expect, number, scratch, ssdlab};

const CLAIMED: u64 = 160 * MIB;
const REAL: u64 = 40 * MIB + 12_288;
const FAKES: [Flaw; 3] = [Flaw::WrapsAt(REAL), Flaw::DropsFrom(REAL), Flaw::FullAt(REAL)];
const SHORT_REVIEW: &str = "--only four-corners --size 8MiB --set time=20ms --set sequential_time=20ms";

fn fakes_are_spared_without_a_yes_and_caught_with_one(format: Format) {
    for flaw in FAKES {
        let fake = |options| Disk::fake(format, CLAIMED, flaw, options).with_photos();
        let disk = fake("--direct-io=on");
        let before = disk.bytes_written();
        let read = answers(&mut disk.run("check ."));
        assert!(read["capacity"]["text"].as_str().unwrap().contains("--yes"), "{read}");
        assert!(number(&read["speed"]["metrics"]["read_mb_per_s"]) > 0.0, "{read}");
        disk.run("check . --thorough").fails(2, &["has files on it", "another drive", "--yes"]);
        assert_eq!(disk.bytes_written(), before, "{flaw:?}");

        // The second is also behind the page cache of its loop device's file.
        for (disk, options) in [(disk, ""), (fake(""), "--thorough")] {
            let mut command = disk.run(&format!("check . --yes {options} --out"));
            let capacity = answers(command.arg(disk.elsewhere.path().join("out")))["capacity"].take();
            assert_eq!(capacity["verdict"], "fail", "{flaw:?} {options}: {capacity}");
            assert!(number(&capacity["metrics"]["proved_bytes"]) <= REAL as f64, "{flaw:?}: {capacity}");
        }
    }
}

#[test]
#[ignore = "needs root"]
fn fakes_under_ext4_are_spared_without_a_yes_and_caught_with_one() {
    fakes_are_spared_without_a_yes_and_caught_with_one(Format::Ext4);
}

#[test]
#[ignore = "needs root, exfat-fuse and exfatprogs"]
fn fakes_under_exfat_over_fuse_are_spared_without_a_yes_and_caught_with_one() {
    fakes_are_spared_without_a_yes_and_caught_with_one(Format::ExfatOverFuse);
}

#[test]
#[ignore = "needs root, exfat-fuse, exfatprogs and ntfs-3g"]
fn not_even_a_time_of_access_or_a_result_is_written_without_a_yes() {
    for format in [Format::Ext4, Format::ExfatOverFuse, Format::NtfsOverFuse] {
        let disk = Disk::honest(format, 96).with_photos();
        let before = disk.bytes_written();
        // This user owns none of the files, and so may not ask to read them unnoticed.
        let speed = answers(&mut disk.run_as_a_user("check ."))["speed"].take();
        assert!(speed["text"].as_str().unwrap().contains("without changing the drive"), "{speed}");
        disk.run("check DCIM --out result").fails(2, &["is on the drive under test"]);
        disk.run("review . --dry-run").succeeds();
        disk.run("review . --read-only").fails(2, &["only through a file that ssdlab writes"]);
        assert_eq!(disk.bytes_written(), before, "{format:?}");
        let results = fs::read_dir(&disk.elsewhere).unwrap().flatten();
        assert_eq!(results.filter(|entry| entry.path().join("report.html").exists()).count(), 1);
    }
}

#[test]
#[ignore = "needs root, exfat-fuse, exfatprogs and ntfs-3g"]
fn a_freshly_formatted_drive_needs_no_yes() {
    for format in [Format::Ext4, Format::ExfatOverFuse, Format::NtfsOverFuse] {
        let disk = Disk::honest(format, 64);
        for folder in
            ["System Volume Information", "$RECYCLE.BIN", ".Trashes", ".fseventsd", ".Spotlight-V100"]
        {
            fs::create_dir(disk.path().join(folder)).unwrap();
            fs::write(disk.path().join(folder).join("record"), "the system's own").unwrap();
        }
        fs::create_dir(disk.path().join("empty")).unwrap();
        let capacity = answers(&mut disk.run("check empty --thorough"))["capacity"].take();
        assert_eq!(capacity["verdict"], "pass", "{format:?}: {capacity}");
    }
}

#[test]
#[ignore = "needs root and script"]
fn a_terminal_is_asked_and_a_resumed_check_asks_again() {
    let disk = Disk::honest(Format::Ext4, 96).with_photos();
    let out = disk.elsewhere.path().join("out");
    let kept = format!("--out {}", out.display());
    for (options, typed, status) in [("", "\n", 0), ("--thorough", "no\n", 2), (&kept, "yes\n", 0)] {
        let (before, agrees) = (disk.bytes_written(), typed == "yes\n");
        let mut terminal = disk.within(Command::new("script"));
        terminal.args(["-qec", &format!("{} check . {options}", env!("CARGO_BIN_EXE_ssdlab")), "/dev/null"]);
        let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut keyboard = terminal.stdin.take().unwrap();
        keyboard.write_all(typed.as_bytes()).unwrap();
        let output = terminal.wait_with_output().unwrap();
        let screen = String::from_utf8_lossy(&output.stdout);
        assert!(screen.contains("cannot be recovered") && screen.contains("copy the files"), "{screen}");
        assert_eq!((output.status.code(), disk.bytes_written() > before), (Some(status), agrees), "{screen}");
    }

    // As if it had been killed before its first test.
    let journal = fs::read_to_string(out.join("journal.jsonl")).unwrap();
    fs::write(out.join("journal.jsonl"), journal.split_inclusive('\n').take(2).collect::<String>()).unwrap();
    let before = disk.bytes_written();
    disk.run("resume").arg(&out).fails(2, &["--yes"]);
    assert_eq!(disk.bytes_written(), before);
    assert_eq!(disk.run("resume --yes --json").arg(&out).json()["complete"], true);
}

#[test]
#[ignore = "needs root"]
fn whatever_writes_to_a_removable_drive_with_files_needs_a_yes() {
    let (disk, other) = (Disk::honest(Format::Ext4, 96).with_photos(), scratch());
    let flag = disk.elsewhere.path().join("removable");
    fs::write(&flag, "1\n").unwrap();
    let hidden = format!("/sys/block/{}/removable", disk.device.name);
    let on_stick = |arguments: &str| disk.run_with_bound(&flag, &hidden, arguments);
    let (review, other) = (format!("review . {SHORT_REVIEW}"), other.path().display());
    let before = disk.bytes_written();
    for arguments in [
        review.clone(),
        format!("review {other} . {SHORT_REVIEW}"),
        format!("review raid0:{other}+. {SHORT_REVIEW}"),
        "run . --rw read --ios 1".to_owned(),
        "run new --size 1m --rw write --ios 1".to_owned(),
        "run DCIM/1.jpg --destroy 1.jpg --rw write --ios 1".to_owned(),
        "fio --name=a --size=1m --rw=write".to_owned(),
    ] {
        on_stick(&arguments).fails(2, &["removable drive", "--yes"]);
    }
    assert_eq!(on_stick("review . --dry-run --json").json()["needs_yes"], true);
    assert_eq!(disk.bytes_written(), before);
    on_stick(&format!("{review} --yes")).succeeds();
    disk.run(&review).succeeds();
}

#[test]
#[ignore = "needs root"]
fn the_systems_drive_keeps_a_tenth_free_and_only_a_thorough_check_asks_there() {
    let disk = Disk::honest(Format::Ext4, 128).with_photos();
    let as_system = |arguments: &str| disk.run_with_bound(disk.path(), "/var", arguments);
    let space = || rustix::fs::statvfs(disk.path()).unwrap();
    let usable = || (space().f_bavail - space().f_blocks / 10) * space().f_frsize;

    assert!(number(&answers(&mut as_system("check ."))["capacity"]["metrics"]["proved_bytes"]) > 0.0);
    as_system("check . --thorough").fails(2, &["--yes"]);
    let most = usable();
    let capacity = answers(&mut as_system("check . --thorough --yes"))["capacity"].take();
    assert!((most / 2..most).contains(&(number(&capacity["metrics"]["bytes_written"]) as u64)), "{capacity}");
    assert!(capacity["text"].as_str().unwrap().contains("the running system"), "{capacity}");

    let too_large = format!("run . --rw write --ios 1 --size {}", usable() + MIB);
    as_system(&too_large).fails(2, &["left for the running system"]);
    disk.run(&too_large).succeeds();

    let most = usable();
    let copy = as_system("review . --only directory-copy --json").json();
    let test_file = number(&copy["target"]["capacity"]);
    let copied = number(&copy["tests"]["directory-copy"]["measurements"][0]["write"]["bytes"]);
    assert!(copied > 0.0 && test_file + copied <= most as f64, "{test_file} + {copied} of {most}");
}

#[test]
fn a_rating_that_could_be_in_gigabytes_is_refused() {
    for flag in ["--rated-read", "--rated-write"] {
        ssdlab(&format!("check sim:neutron-240,capacity=1GiB {flag} 7.0")).fails(2, &["7.0GB/s"]);
    }
}

#[test]
#[ignore = "needs root"]
fn files_on_another_partition_of_the_drive_need_a_yes_too() {
    let disk = partitioned("gpt");
    let [first, second] = [1, 2].map(|number| format!("{}p{number}", disk.path));
    [&first, &second].into_iter().for_each(|partition| make_ext4(partition));
    let (empty, folder) = (Mount::new(&first), scratch());
    let thorough = || {
        let mut command = ssdlab("check --thorough");
        command.arg(empty.path()).current_dir(&folder);
        command
    };
    // What is not mounted cannot be looked through.
    thorough().fails(2, &["--yes"]);
    let other = Mount::new(&second);
    fs::write(other.path().join("photo.jpg"), "a photo").unwrap();
    thorough().fails(2, &["--yes"]);
    fs::remove_file(other.path().join("photo.jpg")).unwrap();
    assert!(!String::from_utf8_lossy(&thorough().output().unwrap().stderr).contains("--yes"));
}

#[test]
#[ignore = "needs root"]
fn a_drive_is_not_blamed_for_a_file_that_lies_in_pieces() {
    let disk = LoopDevice::sparse(96, "--direct-io=on");
    make_ext4(&format!("-b 4096 {}", disk.path));
    let (mount, folder) = (Mount::new(&disk.path), scratch());
    let file = fs::File::create(mount.path().join("film")).unwrap();
    // Each block is put in front of the last, so that none follows its neighbour on the drive.
    for _ in 0..4500 {
        if file.metadata().unwrap().len() > 0 {
            rustix::fs::fallocate(&file, rustix::fs::FallocateFlags::INSERT_RANGE, 0, 4096).unwrap();
        }
        std::os::unix::fs::FileExt::write_all_at(&file, &[7; 4096], 0).unwrap();
    }
    file.sync_all().unwrap();
    let speed =
        answers(ssdlab("check --rated-read 60000").arg(mount.path()).current_dir(&folder))["speed"].take();
    assert!(
        speed["verdict"] == "not-checked" && speed["text"].as_str().unwrap().contains("small pieces"),
        "{speed}"
    );
}
