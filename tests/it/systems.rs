//! What differs between systems, as Linux shows it. `.ci/windows` tests the Windows build.

use std::fs;
use std::path::Path;

use crate::support::{Expect, scratch, ssdlab};

#[test]
fn another_systems_engine_is_refused_with_the_choices_here() {
    let folder = scratch();
    ssdlab("run . --rw read --size 1m --ios 1 --engine iocp")
        .current_dir(&folder)
        .fails(2, &["no iocp engine", "io_uring, aio, threads"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_dry_run_refuses_a_new_file_in_shared_memory_as_the_review_does() {
    let (folder, path) = (scratch(), format!("/dev/shm/ssdlab-test-{}", std::process::id()));
    for flag in ["--dry-run", "--json"] {
        ssdlab(&format!("review {path} --size 1m {flag}")).current_dir(&folder).fails(2, &["under /dev"]);
    }
    assert!(!Path::new(&path).exists());
}
