//! The findings, warnings and notes of seeded simulated drives, so that a change of wording shows in review.
//! To accept a change: `INSTA_UPDATE=always cargo test snapshot`, and read the diff.

use std::fmt::Write;

use crate::support::{Expect, scratch, ssdlab};

/// It writes 4,000 blocks of 4 KiB a second, which is quick to simulate.
const SLOW: &str = "sim:reference,capacity=256MiB,dies=4,channels=4,program=1ms";

/// Each case is what is changed in the drive, and the test's settings.
fn assert_sentences(test: &str, cases: &[(&str, &str)]) {
    let mut text = String::new();
    for (drive, settings) in cases {
        let options: String =
            settings.split_whitespace().map(|setting| format!(" --set {test}.{setting}")).collect();
        let mut review = ssdlab(&format!("review {SLOW}{drive} --plan {test}{options} --seed 1 --json"));
        let folder = scratch();
        let result = &review.current_dir(&folder).json()["tests"][test];
        let _ = writeln!(text, "# {}{drive} {settings}", result["title"].as_str().unwrap());
        let each = |key: &str| result[key].as_array().unwrap().iter();
        let findings = each("findings").map(|finding| (&finding["tone"], &finding["text"]));
        for (kind, sentence) in
            findings.chain(each("warnings").map(|warning| (&warning["code"], &warning["message"])))
        {
            let _ = writeln!(text, "{}: {}", kind.as_str().unwrap(), sentence.as_str().unwrap());
        }
        text.extend(each("notes").map(|note| format!("note: {}\n", note.as_str().unwrap())));
        text.push('\n');
    }
    insta::assert_snapshot!(test, text);
}

#[test]
fn consistency() {
    assert_sentences("consistency", &[("", "time=60s"), ("", "time=4s"), (",gc_stall=2500ms", "time=60s")]);
}

#[test]
fn spare_area() {
    assert_sentences("spare-area", &[(",spare=10%", "time=50s spare=0%,25%")]);
}

#[test]
fn trim() {
    assert_sentences("trim", &[("", "time=20s"), (",trim=off", "time=20s"), (",trim=off", "time=1s")]);
}

#[test]
fn write_cache() {
    assert_sentences("write-cache", &[(",slc=64MiB", ""), ("", "")]);
}

#[test]
fn heat_soak() {
    assert_sentences("heat-soak", &[("", "time=10s")]);
}

#[test]
fn idle_wake() {
    assert_sentences("idle-wake", &[("", "")]);
}

#[test]
fn compressibility() {
    assert_sentences("compressibility", &[("", "time=1s sweep_time=200ms rest=0s span=64MiB")]);
}
