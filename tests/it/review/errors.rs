//! Bad input gets its cause, its fix and the contract's exit status, and changes nothing.

use std::fs;

use crate::support::{Expect, scratch, ssdlab};

#[test]
fn impossible_workloads_and_targets_are_refused() {
    let folder = scratch();
    for (arguments, phrase) in [
        ("null: --rw read --bs 100", "512"),
        ("null: --rw read --bs 128m", "64 MiB"),
        ("null: --rw read --qd 0", "16384"),
        ("null: --rw read --rate 0", "rate"),
        ("null: --rw read --read-percent 70", "randrw"),
        ("null: --rw read --size 8k --bs 1m", "larger than the span"),
        (". --rw read --size 4000t", "free space"),
        ("new --rw read --size 4000t", "free space"),
        ("missing --rw read", "does not exist"),
        ("missing/file --rw read --size 1m", "does not exist"),
        ("raid0:null: --rw read", "2 to 8"),
        ("raid0:.+sim:reference --rw read", "all real or all simulated"),
        ("null: --rw read --bs 64m --qd 1024 --threads 200", "buffers"),
    ] {
        ssdlab(&format!("run {arguments} --ios 1")).current_dir(&folder).fails(2, &[phrase, "help:"]);
    }
    ssdlab("run null: --rw read --ios 1 --size 4q").fails(2, &["not a possible size", "write it like"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn an_existing_file_is_read_freely_and_never_written_without_its_id() {
    let folder = scratch();
    let (path, content) = (folder.path().join("precious"), vec![7; 1 << 20]);
    fs::write(&path, &content).unwrap();
    let command = |arguments: &str| {
        let mut command = ssdlab(arguments);
        command.current_dir(&folder);
        command
    };
    for arguments in
        ["run precious --rw write --ios 9", "run precious --rw trim --ios 9", "review precious --out refused"]
    {
        command(arguments).fails(2, &["--destroy precious"]);
    }
    command("run precious --rw read --ios 9 --size 2m").fails(2, &["holds only 1 MiB"]);
    assert_eq!(command("run precious --rw randread --ios 9 --json").json()["read"]["ios"], 9);
    let review = command("review precious --read-only --only four-corners,flush --set time=50ms --set sequential_time=50ms --json").json();
    assert!(review["tests"]["four-corners"]["metrics"]["random_read_mb_per_s"].is_number());
    assert!(review["tests"]["four-corners"]["metrics"]["random_write_mb_per_s"].is_null());
    assert_eq!(review["tests"]["flush"]["status"], "skipped");
    assert!(fs::read(&path).unwrap() == content && !folder.path().join("refused").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_may_not_be_written_is_refused() {
    ssdlab("run /proc --rw read --ios 1").fails(2, &["/proc", "help:"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root"]
fn an_ordinary_user_is_told_of_missing_permission() {
    use std::os::unix::process::CommandExt;

    let folder = tempfile::tempdir().unwrap();
    crate::support::tool("install", [env!("CARGO_BIN_EXE_ssdlab"), folder.path().to_str().unwrap()]);
    crate::support::tool("chmod", ["755", folder.path().to_str().unwrap()]);
    let mut command = std::process::Command::new(folder.path().join("ssdlab"));
    command
        .args(["review", "."])
        .current_dir(&folder)
        .uid(65534)
        .gid(65534)
        .fails(2, &["ermission", "help:"]);
}
