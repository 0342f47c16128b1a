//! Journals of version 2, and what happens where the two versions meet.

use std::fs;

use crate::support::{Expect, fixture, scratch, ssdlab};

/// The second release began it and was cut off, and its first 19 lines are as that left them.
const RESUMED: &str = "version-2/resumed/journal.jsonl";

#[test]
fn a_review_that_a_release_began_goes_on_in_todays_version() {
    let frozen = fs::read_to_string(fixture(RESUMED)).unwrap();
    let (old, _) = frozen.split_once("{\"ssdlab_journal\":2}\n").unwrap();
    let folder = scratch();
    fs::write(folder.path().join("journal.jsonl"), old).unwrap();
    let resumed = ssdlab("resume --json").arg(folder.path()).json();
    let journal = fs::read_to_string(folder.path().join("journal.jsonl")).unwrap();
    // Both releases ask to be upgraded at a line that they do not know.
    assert!(journal.strip_prefix(old).unwrap().starts_with("{\"ssdlab_journal\":2}\n{\"resumed\""));

    for result in [resumed, ssdlab("show --json").arg(fixture(RESUMED)).json()] {
        assert_eq!(result["complete"], true);
        for test in ["first", "second"] {
            let skipped = result["tests"][test]["measurements"].as_array().unwrap().last().unwrap();
            assert_eq!(
                skipped["reason"],
                "a span of 1 TB from offset 0 B does not fit in the target's 64 MiB"
            );
        }
    }
}

#[test]
fn every_kind_of_failure_skip_and_note_is_shown_and_can_be_published() {
    let troubles = fixture("version-2/troubles");
    let shown = ssdlab("show --json").arg(&troubles).json();
    assert!(
        shown["tests"]["failures"]["reason"].as_str().unwrap().ends_with("No data available (os error 61)")
    );
    assert!(shown["tests"]["notes"]["notes"].to_string().contains("--device picks one of `zqx0` `zqx1`."));

    let folder = scratch();
    ssdlab("export --anonymise --format result").arg(&troubles).arg("--out").arg(folder.path()).succeeds();
    let journal = fs::read_to_string(folder.path().join("journal.jsonl")).unwrap();
    assert!(!journal.contains("zqx"), "{journal}");
    let published = ssdlab("show --json").arg(folder.path()).json();
    assert_eq!(
        published["tests"]["failures"]["reason"],
        "a read of 4 KiB at offset 8192 failed: the drive reported a media error (os error 61)"
    );
    assert_eq!(published["tests"]["skips"]["reason"], shown["tests"]["skips"]["reason"]);
}
