//! `trace replay`.

use super::*;
use crate::support::{assert_within, number, warning_codes};

/// A read, a write, a trim and a flush, far beyond any target here and not aligned.
const EVERY_KIND: &str = "fio version 2 iolog\nf write 5000000000100 1000\nf wait 200000 0\nf sync 0 0\n\
                          f read 65536 8192\nf trim 131072 65536\nf wait 100000 0\n";

pub(super) fn replay(trace: &Path, target: impl AsRef<std::ffi::OsStr>, options: &str) -> Command {
    let mut command = ssdlab(&format!("trace replay --json {options}"));
    command.arg(trace).arg(target);
    command
}

pub(super) fn replayed(document: &Value) -> [u64; 4] {
    ["read", "write", "trim", "flush"].map(|op| document[op]["ios"].as_u64().unwrap())
}

#[test]
fn every_timing_sends_every_request() {
    let trace = saved(EVERY_KIND);
    for timing in ["original", "no-idle", "asap"] {
        let document =
            replay(&trace.path, "sim:reference,capacity=64MiB", &format!("--timing {timing}")).json();
        assert_eq!(replayed(&document), [1; 4], "{timing}");
        assert_eq!(document["read"]["bytes"], 8192);
        assert_eq!(document["simulated"], true);
        assert!(document["lateness_us"]["max"].is_number());
        assert_eq!(number(&document["seconds"]) >= 0.3, timing == "original", "{document}");
        assert!(document["replay"]["notes"].to_string().contains("wrap"), "{document}");
    }
}

#[test]
fn removing_idle_time_keeps_the_concurrency() {
    let profile = fixture("traces/profile-v1.toml");
    let target = "sim:reference,capacity=256MiB";
    let [timed, no_idle, asap] = ["original", "no-idle", "asap"]
        .map(|timing| replay(&profile, target, &format!("--timing {timing}")).json());
    assert_within(0.5, number(&timed["seconds"]), number(&stats(&profile)["seconds"]));
    assert_within(0.1, number(&no_idle["busy_seconds"]), number(&no_idle["seconds"]));
    assert_within(35.0, number(&no_idle["mean_queue_depth"]), 4.0);
    assert!(number(&asap["mean_queue_depth"]) > 12.0);
    assert_eq!(replayed(&asap), [7000, 3000, 0, 0]);
    assert_eq!(asap["synthesised"], true);
}

#[test]
fn a_trace_that_writes_needs_consent_and_one_that_reads_changes_nothing() {
    let target = saved("");
    fs::File::options().write(true).open(&target.path).unwrap().set_len(4 << 20).unwrap();
    for changes in ["write", "trim"] {
        let trace = saved(format!("fio version 2 iolog\nf read 0 4096\nf {changes} 0 4096\n"));
        replay(&trace.path, &target.path, "").fails(2, &["--destroy"]);
    }
    let reads = saved("fio version 2 iolog\nf read 0 4096\nf read 1048576 4096\n");
    assert!(warning_codes(&replay(&reads.path, &target.path, "").json()).contains(&"unwritten"));
    assert!(fs::read(&target.path).unwrap().iter().all(|byte| *byte == 0));

    // With consent, what it reads is written first, and nothing else.
    let document = replay(&reads.path, &target.path, "--destroy saved").json();
    assert_eq!(replayed(&document), [2, 0, 0, 0]);
    assert!(!warning_codes(&document).contains(&"unwritten"));
    let bytes = fs::read(&target.path).unwrap();
    let written = bytes.chunks(4096).enumerate().filter(|(_, page)| page.iter().any(|byte| *byte != 0));
    assert_eq!(written.map(|(index, _)| index).collect::<Vec<_>>(), [0, 256]);
}

#[test]
fn names_inside_a_trace_are_never_opened_and_a_folder_is_left_empty() {
    let (named, folder) = (saved("precious"), scratch());
    let name = named.path.display();
    let trace = saved(format!("fio version 2 iolog\n{name} add\n{name} open\n{name} write 0 4096\n"));
    assert_eq!(replayed(&replay(&trace.path, folder.path(), "--size 8MiB").json()), [0, 1, 0, 0]);
    assert_eq!(fs::read(&named.path).unwrap(), b"precious");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_damaged_trace_is_refused_before_the_target_is_touched() {
    let (trace, folder) = (saved(format!("{EVERY_KIND}f write oops\n")), scratch());
    replay(&trace.path, folder.path().join("new"), "--size 8MiB").fails(2, &["line 8"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let own_target = saved(EVERY_KIND.to_owned() + &"\n".repeat(1 << 20));
    replay(&own_target.path, &own_target.path, "--destroy saved").fails(2, &["also the target"]);
}
