//! Signals, and what goes to which stream.

use std::fs;

use super::{journal, short_review, start, wait_until};
use crate::support::{Expect, scratch, ssdlab, tool};

#[test]
fn ctrl_c_keeps_what_was_measured() {
    let folder = scratch();
    let out = folder.path().join("result");
    let child = start(short_review(".", &out).args(["--set", "second.time=1h"]).current_dir(&folder));
    wait_until(|| journal(&out).contains("\"length\":1000000000,\"read_ios\":0"));
    tool("sh", ["-c", &format!("kill -INT {}", child.id())]);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stderr).contains("ssdlab resume"));
    let review = crate::support::schema::document(&output);
    assert_eq!(
        (&review["tests"]["first"]["status"], &review["tests"]["second"]["status"]),
        (&"done".into(), &"pending".into())
    );
    assert!(review["complete"] == false && out.join("report.html").exists());
}

#[test]
fn the_test_file_does_not_outlive_a_kill() {
    let (tested, results) = (scratch(), scratch());
    let mut child = start(short_review(".", results.path()).args(["--set", "time=1h"]).current_dir(&tested));
    wait_until(|| journal(results.path()).contains("\"sample\""));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(&tested).unwrap().count(), 0);
}

#[test]
fn progress_is_plain_lines_on_standard_error_and_colour_obeys_no_color() {
    let folder = scratch();
    let output = short_review("sim:reference,capacity=256MiB", folder.path()).exits(0);
    let progress = String::from_utf8(output.stderr).unwrap();
    assert!(progress.contains("[3/3]") && !progress.contains(['\r', '\x1b']), "{progress}");
    let show = |no_color| {
        ssdlab("show").arg(folder.path()).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).succeeds()
    };
    assert!(show("").contains('\x1b') && !show("1").contains('\x1b'));
}
