//! `directory-copy`.

use super::reviews::review;
use super::*;
use crate::support::number;

#[test]
fn a_generated_tree_fits_the_size_and_leaves_nothing() {
    let folder = scratch();
    let (test, report) = review(folder.path(), "directory-copy", &[], "--size 32MiB");
    let metrics = &test["metrics"];
    assert!((30e6..=33_554_432.0).contains(&number(&metrics["copied_bytes"])), "{test}");
    assert!(number(&metrics["write_mb_per_s"]) > 0.0 && number(&metrics["read_mb_per_s"]) > 0.0);
    assert!(metrics["source_limited"].is_boolean());
    assert!(report.contains("shrunk from 28.6 GB"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_users_tree_is_only_read() {
    let (source, folder) = (saved(vec![7; 3 << 20]), scratch());
    let setting = format!("source={}", source.folder.path().display());
    let state =
        || [source.folder.path(), &source.path].map(|path| path.metadata().unwrap().modified().unwrap());
    let before = state();
    let (test, _) = review(folder.path(), "directory-copy", &[&setting], "--size 8MiB");
    assert_eq!(test["metrics"]["copied_bytes"], f64::from(3 << 20));
    let (test, _) = review(folder.path(), "directory-copy", &[&setting], "--size 2MiB");
    assert!(test["reason"].as_str().unwrap().contains("needs 3 MiB"), "{test}");
    assert_eq!(state(), before);
    let (test, _) = review(source.folder.path(), "directory-copy", &[&setting], "--size 8MiB");
    assert!(test["reason"].as_str().unwrap().contains("inside the source"), "{test}");
    assert_eq!(source.folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn without_a_filesystem_it_is_modelled_or_skipped() {
    let (test, report) =
        review("sim:mx100-512,capacity=256MiB", "directory-copy", &["bytes=100MB", "files=50"], "");
    assert!((400.0..520.0).contains(&number(&test["metrics"]["write_mb_per_s"])), "{test}");
    assert!(report.contains("modelled copy"));
    assert_eq!(review("null:", "directory-copy", &[], "").0["status"], "skipped");
}

#[cfg(unix)]
#[test]
fn a_killed_copy_is_removed() {
    use std::process::Stdio;
    use std::time::{Duration, Instant};

    let (folder, out) = (scratch(), scratch());
    let wait_until = |what: &str, holds: &dyn Fn() -> bool| {
        let start = Instant::now();
        while !holds() {
            assert!(start.elapsed() < Duration::from_secs(60), "{what}");
            std::thread::sleep(Duration::from_millis(2));
        }
    };
    let entries = || folder.path().read_dir().unwrap().flatten();
    let mut command = ssdlab("review --only directory-copy --size 1GiB --out");
    let mut child =
        command.arg(out.path().join("result")).arg(folder.path()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the copy never began", &|| {
        entries().any(|entry| entry.path().join("tree/folder-0").exists())
    });
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until("the copy was left behind", &|| entries().count() == 0);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn the_copy_is_on_the_drive_when_its_clock_stops_and_is_read_from_there() {
    use crate::support::loop_device::{LoopDevice, Mount};

    let device = LoopDevice::sparse(96, "");
    crate::support::tool("mkfs.ext4", ["-q", "-E", "lazy_itable_init=0,lazy_journal_init=0", &device.path]);
    let mount = Mount::new(&device.path);
    let before = device.counts();
    // With no --size, the free space is the limit.
    let (test, _) = review(mount.path(), "directory-copy", &[], "");
    let (sent, copied) = (device.counts_since(before), number(&test["metrics"]["copied_bytes"]));
    assert!(copied > 20e6 && sent.bytes_written as f64 >= copied && sent.flushes > 0, "{sent:?} {test}");
    assert!(sent.bytes_read as f64 >= copied * 6.0 / 28.6 - 4096.0, "{sent:?} {test}");
    assert!(!crate::support::warning_codes(&test).contains(&"cached"), "{test}");
}
