//! A drive never passes on work that was not done, or on a failure that was forgotten.

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use super::limits::write_limits;
use super::{DRIVE, READS, inside, journal, json_at, with_plan};
use crate::support::{Background, Expect, wait_until};

#[test]
fn no_earlier_junit_file_is_left_to_pass_for_a_run_that_was_refused_or_killed() {
    let folder = with_plan(&[READS]);
    write_limits(&folder, &["metric = 'first.read_iops'; min = 1"]);
    let (batch, file) = (
        format!("review {DRIVE} {DRIVE} --plan plan.toml --limits limits.toml"),
        folder.path().join("j.xml"),
    );
    let junit = || fs::read_to_string(&file).unwrap();
    inside(&folder, &format!("{batch} --out tray --junit j.xml")).succeeds();
    let passing = junit();
    inside(&folder, &format!("{batch} --dry-run --junit j.xml")).succeeds();
    assert!(junit() == passing && passing.contains(r#"failures="0" errors="0""#));
    for (refused, cause) in [
        (format!("{batch} --out tray"), "never overwritten"),
        (format!("{batch} sim:none"), "none"),
        (format!("{batch} --within soon"), "soon"),
        ("review nowhere/at/all".to_owned(), "does not exist"),
        ("judge tray --limits lost.toml".to_owned(), "lost.toml"),
        ("resume nothing".to_owned(), "no result"),
    ] {
        fs::write(&file, &passing).unwrap();
        inside(&folder, &format!("{refused} --junit j.xml")).exits(2);
        assert!(
            junit().contains(r#"tests="1" failures="0" errors="1""#) && junit().contains(cause),
            "{refused}: {}",
            junit()
        );
    }
    fs::write(&file, &passing).unwrap();
    fs::write(
        folder.path().join("long.toml"),
        "steps = [{ rw = 'read', bs = '4k', rate = 10, time = '1h' }]",
    )
    .unwrap();
    let mut long = inside(&folder, "review null: --plan long.toml --out long --junit j.xml");
    let running = Background(long.stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| journal(&folder.path().join("long")).contains("test_began"));
    drop(running);
    assert!(junit().contains("killed"), "{}", junit());
}

#[test]
fn a_drive_whose_every_test_was_skipped_does_not_pass() {
    let folder = with_plan(&["{ rw = 'randwrite', bs = '4k', ios = 5 }"]);
    fs::write(folder.path().join("image"), vec![1; 1 << 20]).unwrap();
    inside(&folder, "review image --read-only --plan plan.toml --junit j.xml").succeeds();
    let junit = fs::read_to_string(folder.path().join("j.xml")).unwrap();
    assert!(junit.contains(r#"errors="1""#) && junit.contains("nothing was measured"), "{junit}");
}

#[test]
fn a_media_error_that_an_earlier_release_recorded_in_words_outlasts_a_resume() {
    let folder = with_plan(&[READS]);
    write_limits(&folder, &["metric = 'first.read_iops'; min = 1"]);
    inside(&folder, &format!("review {DRIVE} --plan plan.toml --limits limits.toml --out result")).succeeds();
    let mut lines: Vec<Value> =
        journal(&folder.path().join("result")).lines().map(|line| line.parse().unwrap()).collect();
    let read = "a read of 4 KiB at offset 0 failed";
    for (system, cause, status) in [
        ("Linux 6.1", format!("{read}: Input/output error (os error 5)"), 1),
        ("Linux 6.1", format!("{read}: media error: No data available (os error 61)"), 1),
        ("Linux 6.1", "the target did not return what was written: 1 corrupt".to_owned(), 1),
        ("Linux 6.1", format!("the drive was disconnected: {read}: Input/output error (os error 5)"), 0),
        ("Linux 6.1", format!("{read}: No space left on device (os error 28)"), 0),
        ("Windows NT", format!("{read}: Data error (cyclic redundancy check). (os error 23)"), 1),
        ("Windows NT", format!("{read}: Access is denied. (os error 5)"), 0),
    ] {
        lines[0]["ssdlab_journal"] = 1.into();
        lines[1]["header"]["system"] = serde_json::json!({ "kernel": system });
        lines.last_mut().unwrap()["test_ended"]["status"] = serde_json::json!({ "failed": cause });
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        fs::write(folder.path().join("result/journal.jsonl"), text).unwrap();
        assert_eq!(json_at(status, inside(&folder, "resume result"))["complete"], true, "{cause}");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root"]
fn a_block_that_gave_eio_or_wrong_data_is_remembered_when_it_reads_again() {
    use crate::support::fake_drive::{FakeDrive, Flaw};

    for (flaw, step) in [
        (Flaw::UnreadableAt(8192), "{ rw = 'read', bs = '4k', ios = 8 }"),
        (Flaw::FlipsBitAt(9000), "{ do = 'verify', span = '1MiB' }"),
    ] {
        let (folder, bad, mended) =
            (with_plan(&[step]), FakeDrive::mount(flaw), FakeDrive::mount(Flaw::None));
        let link = folder.path().join("link");
        std::os::unix::fs::symlink(bad.folder(), &link).unwrap();
        inside(&folder, "review link/drive --plan plan.toml --destroy drive --out result").exits(1);
        fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(mended.folder(), &link).unwrap();
        inside(&folder, "resume result --destroy drive --junit j.xml").succeeds();
        let junit = fs::read_to_string(folder.path().join("j.xml")).unwrap();
        assert!(junit.contains(r#"failures="1""#) && junit.contains("In an earlier try"), "{junit}");
        assert!(journal(&folder.path().join("result")).contains(r#""kind":"media_error""#));
    }
}
