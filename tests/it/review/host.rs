//! What the host does is not put down to the drive.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Child;
use std::time::Duration;

use serde_json::Value;

use super::endings::signal;
use super::{journal, short_review, start, wait_until};
use crate::support::loop_device::{LoopDevice, Mount};
use crate::support::{Expect, assert_within, number, scratch, ssdlab, tool, warning_codes};

fn pause(child: &Child) {
    signal(child, "STOP");
    std::thread::sleep(Duration::from_millis(2100));
    signal(child, "CONT");
}

fn document(child: Child) -> Value {
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    crate::support::schema::document(&output)
}

#[test]
fn a_pause_is_named_and_is_no_hang() {
    let folder = scratch();
    let mut command = ssdlab("run . --size 4m --rw randread --bs 4k --qd 8 --time 4s --io-timeout 1s --json");
    let child = start(command.current_dir(&folder));
    let threads = format!("/proc/{}/task", child.id());
    let names = || {
        fs::read_dir(&threads)
            .unwrap()
            .filter_map(|task| fs::read_to_string(task.ok()?.path().join("comm")).ok())
    };
    wait_until(|| names().any(|name| name.trim() == "ssdlab-io"));
    std::thread::sleep(Duration::from_secs(1));
    pause(&child);
    assert!(warning_codes(&document(child)).contains(&"host-paused"));
}

#[test]
fn a_review_measures_a_paused_step_again_from_the_same_state() {
    let folder = scratch();
    let (plan, out) = (folder.path().join("plan.toml"), folder.path().join("r"));
    let steps = r#"{ state = "full" }, { id = "random_write", rw = "randwrite", bs = "4k", rate = 100, time = "3s" }"#;
    fs::write(&plan, format!("version = 1\nname = \"paused\"\nsteps = [{steps}]\n")).unwrap();
    let child = start(ssdlab("review null: --size 8m --json --plan").arg(plan).arg("--out").arg(&out));
    wait_until(|| journal(&out).matches("{\"sample\"").count() >= 2);
    pause(&child);
    let live = document(child);
    assert_eq!(live, ssdlab("show --json").arg(&out).json());
    let test = &live["tests"]["paused"];
    let measurements = test["measurements"].as_array().unwrap();
    let ids: Vec<&Value> = measurements.iter().map(|measurement| &measurement["id"]).collect();
    assert_eq!(ids, ["fill", "restore_fill", "random_write"]);
    assert!(number(&measurements[2]["write"]["latency_us"]["max"]) < 1e6, "{test:#}");
    assert!(
        test["notes"].to_string().contains("measured again") && !warning_codes(test).contains(&"host-paused")
    );
}

#[test]
fn a_second_pause_is_a_warning_and_no_stall() {
    let folder = scratch();
    let out = folder.path().join("r");
    let mut command = ssdlab("review null: --size 8m --only consistency --set time=5s --json --out");
    let child = start(command.arg(&out));
    for tries in 1..=2 {
        // Each try has a fill before it.
        wait_until(|| {
            journal(&out)
                .split("{\"measurement_began\"")
                .nth(2 * tries)
                .is_some_and(|rest| rest.contains("{\"sample\""))
        });
        pause(&child);
    }
    let test = &document(child)["tests"]["consistency"];
    assert!(warning_codes(test).contains(&"host-paused"), "{test:#}");
    assert!(test["metrics"]["stalled_seconds"].is_null() && !test["findings"].to_string().contains("stall"));
}

/// The system's tool is stood in for by a script that says when it starts and when it is let go.
#[test]
fn sleep_is_held_off_for_as_long_as_a_drive_is_tested() {
    let folder = scratch();
    let (tool, log) = (folder.path().join("systemd-inhibit"), folder.path().join("log"));
    fs::write(&tool, "#!/bin/sh\necho \"$@\" >log\ncat\necho released >>log\n").unwrap();
    fs::set_permissions(&tool, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap());
    let review = |target, out| {
        short_review(target, &folder.path().join(out)).current_dir(&folder).env("PATH", &path).succeeds()
    };
    review("sim:reference,capacity=64MiB", "simulated");
    assert!(!log.exists());
    review(".", "real");
    assert!(fs::read_to_string(&log).unwrap().starts_with("--what=sleep"));
    wait_until(|| fs::read_to_string(&log).unwrap().contains("released"));
}

#[test]
#[ignore = "needs root"]
fn blocks_of_one_bits_are_unwritten_too() {
    let folder = scratch();
    let image = folder.path().join("image");
    fs::write(&image, vec![0xff; 4 << 20]).unwrap();
    // Over another device there is no file whose holes could be looked up, as on a real drive.
    let below = LoopDevice::over(&image, "");
    let drive = LoopDevice::over(below.path.as_ref(), "");
    let run = ssdlab(&format!("run {} --rw randread --bs 4k --qd 1 --ios 500 --json", drive.path)).json();
    assert!(warning_codes(&run).contains(&"unwritten"), "{run:#}");
}

fn ext4(options: &str) -> (Mount, LoopDevice) {
    let disk = LoopDevice::sparse(256, "");
    tool("mkfs.ext4", ["-q", "-b4096", "-Elazy_itable_init=0,lazy_journal_init=0", &disk.path]);
    (Mount::new(&format!("{options} {}", disk.path)), disk)
}

#[test]
#[ignore = "needs root"]
fn throttling_that_cannot_be_seen_is_not_checked() {
    let (folder, (mount, _disk)) = (scratch(), ext4(""));
    let out = folder.path().join("r");
    let result = short_review(mount.path().to_str().unwrap(), &out).json();
    assert!(result["tests"]["first"]["not_checked"].to_string().contains("Throttling"), "{result:#}");
    assert!(!fs::read_to_string(out.join("report.html")).unwrap().contains("no reason to doubt"));
}

#[test]
#[ignore = "needs root"]
fn a_data_journal_is_named() {
    let (mount, _disk) = ext4("-o data=journal");
    let run = ssdlab("run --size 8m --rw randread --bs 4k --qd 1 --ios 5000 --json").arg(mount.path()).json();
    let warnings = run["warnings"].to_string();
    assert!(warnings.contains("data=journal") && !warnings.contains("such as ext4"), "{warnings}");
}

#[test]
#[ignore = "needs root"]
fn a_copy_writes_no_more_than_its_forecast_says() {
    let (folder, (mount, disk)) = (scratch(), ext4(""));
    let review = || {
        let mut command = ssdlab(
            "review --only directory-copy --set bytes=60MB --set files=2000 --set folders=200 --size 100m --json",
        );
        command.arg(mount.path()).arg("--out").arg(folder.path().join("r"));
        command
    };
    let bound = number(&review().arg("--dry-run").json()["max_bytes_written"]);
    let before = disk.counts();
    let copied = number(&review().json()["tests"]["directory-copy"]["measurements"][0]["write"]["bytes"]);
    tool("sync", ["-f".as_ref(), mount.path().as_os_str()]);
    let written = disk.counts_since(before).bytes_written as f64;
    assert_within(0.1, copied, 60e6);
    assert!(written <= bound, "{written} against {bound}");
}
