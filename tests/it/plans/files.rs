//! `ssdlab plans`, and plan files as people write them.

use std::fs;

use crate::support::{Expect, fixture, scratch, ssdlab};

#[test]
fn the_list_names_suites_and_tests() {
    let list = ssdlab("plans").succeeds();
    for name in ["quick", "full", "four-corners", "latency-under-load", "working-set", "verify"] {
        assert!(list.lines().any(|line| line.trim_start().starts_with(name)), "{name} is not in:\n{list}");
    }
    ssdlab("plans four-conrers").fails(2, &["did you mean `four-corners`?"]);
}

#[test]
fn a_printed_plan_is_a_plan_of_ones_own() {
    let folder = scratch();
    let file = folder.path().join("mine.toml");
    for printing in ["plans queue-depth", "plans queue-depth --resolved"] {
        fs::write(&file, ssdlab(printing).succeeds()).unwrap();
        assert_eq!(ssdlab("plans").arg(&file).succeeds(), ssdlab("plans queue-depth --resolved").succeeds());
    }
}

#[test]
fn a_plan_saved_on_windows_reads_the_same() {
    let sample = fixture("plans/version-1.toml");
    let text = format!("\u{feff}{}", fs::read_to_string(&sample).unwrap().replace('\n', "\r\n"));
    let folder = scratch();
    let file = folder.path().join("saved.toml");
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        fs::write(&file, bytes).unwrap();
        assert_eq!(ssdlab("plans").arg(&file).succeeds(), ssdlab("plans").arg(&sample).succeeds());
    }
}

#[test]
fn a_mistyped_plan_is_refused_before_anything_is_made() {
    let folder = scratch();
    let plan = "version = 1\n\n[[steps]]\nrw = \"randraed\"\nbs = \"4k\"\ntime = \"1s\"\n";
    fs::write(folder.path().join("typo.toml"), plan).unwrap();
    ssdlab("review . --plan typo.toml --out result")
        .current_dir(&folder)
        .fails(2, &["typo.toml, line 4", "rw = \"randraed\"", "^^^^^^^^^^", "did you mean `randread`?"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = scratch();
    let file = folder.path().join("huge.toml");
    fs::File::create(&file).unwrap().set_len(1 << 30).unwrap();
    ssdlab("plans").arg(&file).fails(2, &["limit of 4 MiB"]);
}
