//! However a run ends, its figures are saved first, and a drive that does not answer is left alone.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use super::kernel_truth::Freezable;
use super::{journal, short_review, start, wait_until};
use crate::support::fake_drive::{FakeDrive, Flaw};
use crate::support::{Expect, scratch, ssdlab, tool};

pub fn signal(child: &Child, name: &str) {
    tool("sh", ["-c", &format!("kill -{name} {}", child.id())]);
}

#[test]
fn a_hang_up_ends_a_review_as_ctrl_c_does_unless_it_was_ignored() {
    for (launcher, status) in [("--default-signal=HUP", 130), ("--ignore-signal=HUP", 0)] {
        let folder = scratch();
        let out = folder.path().join("r");
        let review = short_review("null:", &out);
        let mut command = Command::new("env");
        command.arg(launcher).arg(review.get_program()).args(review.get_args()).args([
            "--size",
            "8m",
            "--set",
            "second.time=3s",
        ]);
        let child = start(&mut command);
        wait_until(|| journal(&out).contains("\"test\":1"));
        signal(&child, "HUP");
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert!(out.join("report.html").exists() && output.stdout.starts_with(b"{"));
    }
}

#[test]
#[ignore = "needs root"]
fn a_stuck_drive_holds_up_neither_the_figures_nor_the_report() {
    let writes = r#"{ rw = "randwrite", bs = "4k", qd = 4, rate = 200, time = "100s" }"#;
    let before_erase =
        r#"{ rw = "write", bs = "4k", ios = 9 }, { do = "idle", time = "4s" }, { do = "erase" }"#;
    for (steps, wait) in [(writes, 300), (before_erase, 5000)] {
        let (drive, folder) = (Freezable::new(), scratch());
        let (plan, out) = (folder.path().join("plan.toml"), folder.path().join("r"));
        let first = r#"{ rw = "write", bs = "4k", ios = 9 }"#;
        let tests = format!(
            "[[tests]]\nname = \"a\"\nsteps = [{first}]\n[[tests]]\nname = \"b\"\nsteps = [{steps}]\n"
        );
        fs::write(&plan, format!("version = 1\nname = \"stuck\"\n{tests}")).unwrap();
        // A loop device's discards pass a frozen filesystem, and a file's do not.
        let target = if steps == writes { drive.device.path.as_ref() } else { drive.mount.path() };
        let mut command =
            ssdlab(&format!("review {} --size 8m --destroy {}", target.display(), drive.device.name));
        let mut child = start(command.arg("--plan").arg(plan).arg("--out").arg(&out));
        wait_until(|| journal(&out).matches("{\"sample\"").count() >= 3);
        drive.frozen_while(|| {
            std::thread::sleep(Duration::from_millis(wait));
            signal(&child, "INT");
            wait_until(|| out.join("report.html").exists());
            let said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
            let said: String = said.take_while(|line| !line.starts_with("stopped:")).collect();
            assert!(
                said.contains("Report: ") && (steps != writes || said.contains("does not answer")),
                "{said}"
            );
        });
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("INCOMPLETE"));
        let data = fs::read(&drive.device.path).unwrap();
        assert!(steps != writes || data[data.len() - 65_536..] != [0; 65_536], "its end was cleared");
    }
}

#[test]
#[ignore = "needs root"]
fn a_request_that_the_system_asks_for_again_is_sent_again() {
    for engine in ["io_uring", "aio", "threads"] {
        let read = |flaw, more: &str| {
            let drive = FakeDrive::mount(flaw);
            let mut command = ssdlab(&format!(
                "run drive --rw read --bs 4k --qd 2 --ios 90 --json --engine {engine} {more}"
            ));
            command.current_dir(drive.folder()).output().unwrap()
        };
        let output = read(Flaw::AnswersOneIn(3), "");
        assert!(output.status.success(), "{engine}: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["read"]["ios"], 90);
        let never = read(Flaw::AnswersOneIn(u64::MAX), "--io-timeout 200ms");
        assert!(
            String::from_utf8_lossy(&never.stderr).contains("did not complete within 200 ms"),
            "{engine}"
        );
    }
}

/// A control group with a limit on its memory.
struct Cramped(PathBuf);

impl Cramped {
    fn to(bytes: u64) -> Self {
        let name = format!("ssdlab-{}", std::process::id());
        let (group, limit) = match PathBuf::from("/sys/fs/cgroup/memory") {
            first if first.exists() => (first.join(name), "memory.limit_in_bytes"),
            _ => (PathBuf::from("/sys/fs/cgroup").join(name), "memory.max"),
        };
        fs::create_dir_all(&group).unwrap();
        fs::write(group.join(limit), bytes.to_string()).unwrap();
        Self(group)
    }

    fn ssdlab(&self, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", "echo $$ > \"$0/cgroup.procs\" && exec \"$@\""]).arg(&self.0);
        command.arg(env!("CARGO_BIN_EXE_ssdlab")).args(arguments.split_whitespace());
        command
    }
}

impl Drop for Cramped {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

#[test]
#[ignore = "needs root"]
fn work_that_a_control_group_has_no_room_for_is_refused_at_once() {
    let (group, folder) = (Cramped::to(500_000_000), scratch());
    let refused = |arguments| group.ssdlab(arguments).current_dir(&folder).fails(2, &["memory"]);
    refused("run null: --rw write --bs 16m --qd 256 --time 1s");
    refused("review sim:tlc-nvme-1tb,capacity=2TB --only consistency --out r");
    refused("review . --only flush,mixed --set mixed.bs=16m --set mixed.qd=256 --size 64m --out r");
    assert!(!folder.path().join("r").exists());
    group.ssdlab("run null: --rw write --bs 1m --qd 32 --ios 100").succeeds();
}
