//! One rule for every output file.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Expect, fixture, scratch, ssdlab};

const THESIS: &[u8] = b"Three years of work";

/// A folder with a result `r`, a trace `recorded` and a profile `p.toml`.
fn desk() -> TempDir {
    let folder = scratch();
    fs::create_dir(folder.path().join("r")).unwrap();
    for (from, to) in [
        ("version-1/simulated/journal.jsonl", "r/journal.jsonl"),
        ("version-1/trace-profile.toml", "p.toml"),
        ("traces/msr.trace", "msr.trace"),
    ] {
        fs::copy(fixture(from), folder.path().join(to)).unwrap();
    }
    folder
}

fn at(folder: &TempDir, arguments: &str) -> Command {
    let mut command = ssdlab(arguments);
    command.current_dir(folder);
    command
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

const WRITERS: [&str; 7] = [
    "export r --format csv",
    "export r --format md",
    "export r --format xlsx",
    "report r",
    "trace synth p.toml",
    "trace synth p.toml --to iolog",
    "trace convert msr.trace",
];

#[test]
fn a_file_of_the_users_is_replaced_only_by_force() {
    let folder = desk();
    for (writer, name) in WRITERS.iter().flat_map(|writer| [(writer, "thesis.docx"), (writer, "index.html")])
    {
        fs::write(folder.path().join(name), THESIS).unwrap();
        at(&folder, &format!("{writer} --out {name}")).fails(2, &[name, "exists, and is not", "--force"]);
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), THESIS, "{writer}");
        at(&folder, &format!("{writer} --out {name} --force")).succeeds();
        assert_ne!(fs::read(folder.path().join(name)).unwrap(), THESIS, "{writer}");
    }
    fs::create_dir(folder.path().join("man")).unwrap();
    fs::write(folder.path().join("man/ssdlab-run.1"), THESIS).unwrap();
    at(&folder, "man --out man").fails(2, &["ssdlab-run.1", "--force"]);
    assert_eq!(names(&folder.path().join("man")), ["ssdlab-run.1"]);
}

#[test]
fn an_empty_file_its_own_output_and_a_matching_ending_are_replaced() {
    let folder = desk();
    for writer in WRITERS {
        fs::write(folder.path().join("out.dat"), "").unwrap();
        for _ in 0..2 {
            at(&folder, &format!("{writer} --out out.dat")).succeeds();
        }
    }
    for (format, name) in [
        ("csv", "old.CSV"),
        ("md", "old.md"),
        ("xlsx", "old.xlsx"),
        ("svg", "old.svg"),
        ("fio-json", "old.json"),
    ] {
        fs::write(folder.path().join(name), THESIS).unwrap();
        at(&folder, &format!("export r --format {format} --out {name}")).succeeds();
    }
    for _ in 0..2 {
        at(&folder, "man --out man").succeeds();
    }
}

#[test]
fn a_trace_of_real_requests_is_not_synthesised_over() {
    let folder = desk();
    for name in ["real.ssdtrace", "real.iolog"] {
        at(&folder, &format!("trace convert msr.trace --out {name}")).succeeds();
        let before = fs::read(folder.path().join(name)).unwrap();
        at(&folder, &format!("trace synth p.toml --out {name}")).fails(2, &["--force"]);
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), before);
    }
}

#[test]
fn force_replaces_no_input_no_result_and_nothing_in_use() {
    let folder = desk();
    at(&folder, "trace convert msr.trace --out msr.trace --force").fails(2, &["input"]);
    at(&folder, "export r --format csv --out r/journal.jsonl --force").fails(2, &["belongs to a result"]);
    fs::write(folder.path().join("held.csv"), THESIS).unwrap();
    let held = fs::File::open(folder.path().join("held.csv")).unwrap();
    held.lock().unwrap();
    at(&folder, "export r --format csv --out held.csv --force").fails(2, &["in use"]);
}

#[test]
#[cfg(unix)]
fn a_link_is_judged_by_the_file_that_it_leads_to_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = desk();
    let mode = |name: &str| fs::metadata(folder.path().join(name)).unwrap().permissions().mode();
    fs::write(folder.path().join("thesis.docx"), THESIS).unwrap();
    symlink("thesis.docx", folder.path().join("link.csv")).unwrap();
    at(&folder, "export r --format csv --out link.csv").fails(2, &["thesis.docx"]);
    at(&folder, "export r --format csv --out new.csv").succeeds();
    assert_eq!(mode("new.csv"), mode("thesis.docx"));
    fs::set_permissions(folder.path().join("new.csv"), PermissionsExt::from_mode(0o600)).unwrap();
    at(&folder, "export r --format csv --out new.csv").succeeds();
    assert_eq!(mode("new.csv") & 0o777, 0o600);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root"]
fn the_backing_file_of_a_loop_device_is_never_replaced() {
    use crate::support::loop_device::{LoopDevice, random_file};

    let folder = desk();
    let image = folder.path().join("disk.csv");
    random_file(&image, 1);
    let _disk = LoopDevice::over(&image, "");
    at(&folder, "export r --format csv --out disk.csv").fails(2, &["backing file"]);
    for writer in WRITERS {
        at(&folder, &format!("{writer} --out disk.csv --force")).fails(2, &["backing file"]);
    }
    assert_eq!(image.metadata().unwrap().len(), 1 << 20);
}

#[test]
fn a_dash_is_standard_output_for_text() {
    let folder = desk();
    let before = names(folder.path());
    for (writer, start) in [
        ("export r --format csv", "drive,origin,"),
        ("export r --format md", "# "),
        ("export r --format svg", "<"),
        ("export r --format fio-json", "{"),
        ("report r", "<!doctype html>"),
        ("trace convert msr.trace", "fio version 3 iolog"),
    ] {
        let printed = at(&folder, &format!("{writer} --out -")).succeeds();
        assert!(printed.starts_with(start) && !printed.contains("Wrote -"), "{writer}: {printed:.80}");
    }
    for writer in
        ["export r --format xlsx", "export r --format png", "export r --format result", "review null:"]
    {
        at(&folder, &format!("{writer} --out -")).fails(2, &["standard output"]);
    }
    assert_eq!(names(folder.path()), before);
}

#[test]
#[cfg(unix)]
fn a_conversion_that_is_killed_leaves_nothing() {
    use std::io::Write;
    use std::process::Stdio;

    let folder = desk();
    let before = names(folder.path());
    let mut child =
        at(&folder, "trace convert /dev/stdin --out new.ssdtrace").stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the conversion has begun when this returns.
    let rows: String = (0..20_000).map(|row| format!("{row},host,0,Read,4096,4096,100\n")).collect();
    child.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(names(folder.path()), before);
}
