//! Our figures against the kernel's counters, its throttle and a frozen filesystem.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::{start, wait_until};
use crate::support::loop_device::{LoopDevice, Mount, random_file};
use crate::support::{Expect, assert_within, number, ssdlab, tool, warning_codes};

/// A cgroup that limits reads from some devices.
struct Throttle(PathBuf);

impl Throttle {
    fn new(devices: &[&LoopDevice], iops: u32) -> Self {
        let group = PathBuf::from(format!("/sys/fs/cgroup/blkio/ssdlab-{}", devices[0].name));
        fs::create_dir_all(&group).unwrap();
        for device in devices {
            fs::write(
                group.join("blkio.throttle.read_iops_device"),
                format!("{} {iops}", device.attribute("dev")),
            )
            .unwrap();
        }
        Self(group)
    }

    fn run(&self, arguments: &str) -> Value {
        let mut command = Command::new("sh");
        command
            .args(["-c", "echo $$ > \"$0/cgroup.procs\" && exec \"$@\""])
            .arg(&self.0)
            .arg(env!("CARGO_BIN_EXE_ssdlab"));
        command.args(arguments.split_whitespace()).json()
    }
}

impl Drop for Throttle {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

/// A loop device whose backing filesystem can be frozen, which stalls its writes.
pub struct Freezable {
    pub device: LoopDevice,
    pub mount: Mount,
    _below: LoopDevice,
}

impl Freezable {
    pub fn new() -> Self {
        let below = LoopDevice::sparse(64, "");
        tool("mkfs.ext4", ["-q", &below.path]);
        let mount = Mount::new(&below.path);
        random_file(&mount.path().join("image"), 8);
        Self { device: LoopDevice::over(&mount.path().join("image"), ""), mount, _below: below }
    }

    pub fn frozen_while(&self, work: impl FnOnce()) {
        let folder = self.mount.path().to_str().unwrap();
        tool("fsfreeze", ["--freeze", folder]);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        tool("fsfreeze", ["--unfreeze", folder]);
        outcome.unwrap();
    }
}

#[test]
#[ignore = "needs root"]
fn counts_equal_the_kernels_on_every_engine() {
    let device = LoopDevice::random(32, "");
    for engine in ["io_uring", "aio", "threads"] {
        for workload in [
            "--rw randread --qd 32 --ios 5001 --threads 3",
            "--rw randrw --read-percent 70 --bs 4k:3,32k:1 --qd 128 --time 300ms",
            "--rw write --bs 64k --qd 4 --bytes 100%",
        ] {
            let before = device.counts();
            let run = ssdlab(&format!(
                "run {} {workload} --engine {engine} --destroy {} --json",
                device.path, device.name
            ))
            .json();
            let kernel = device.counts_since(before);
            let ours = [("read", "ios"), ("read", "bytes"), ("write", "ios"), ("write", "bytes")]
                .map(|(op, key)| run[op][key].as_u64().unwrap());
            assert_eq!(
                ours,
                [kernel.reads, kernel.bytes_read, kernel.writes, kernel.bytes_written],
                "{engine} {workload}"
            );
            assert_eq!(run["engine"], engine);
        }
        let before = device.counts();
        ssdlab(&format!(
            "run {} --rw trim --bs 64k --qd 4 --ios 100 --engine {engine} --destroy {}",
            device.path, device.name
        ))
        .succeeds();
        assert_eq!(device.counts_since(before).trims, 100);
    }
}

#[test]
#[ignore = "needs root and the cgroup v1 blkio controller"]
fn a_throttle_of_2000_iops_measures_within_2_percent() {
    let device = LoopDevice::random(16, "");
    let run = Throttle::new(&[&device], 2000)
        .run(&format!("run {} --rw randread --qd 32 --ramp 1s --time 8s --json", device.path));
    assert_within(2.0, number(&run["read"]["iops"]), 2000.0);
}

#[test]
#[ignore = "needs root and the cgroup v1 blkio controller"]
fn a_stripe_of_two_throttled_members_is_at_least_1_9_times_one() {
    let [a, b] = [(); 2].map(|()| LoopDevice::random(16, ""));
    let throttle = Throttle::new(&[&a, &b], 1000);
    let iops = |target: &str| {
        let run = throttle.run(&format!("run {target} --rw randread --qd 128 --ramp 1s --time 5s --json"));
        number(&run["read"]["iops"])
    };
    let (one, both) = (iops(&a.path), iops(&format!("raid0:{}+{}", a.path, b.path)));
    println!("a stripe gave {both:.0} IOPS and one member {one:.0}");
    assert!(both >= 1.9 * one);
}

#[test]
#[ignore = "needs root"]
fn a_one_second_stall_in_a_ten_second_run_shows_in_p95() {
    let subject = Freezable::new();
    let LoopDevice { path, name, .. } = &subject.device;
    let child = start(&mut ssdlab(&format!(
        "run {path} --rw randwrite --rate 100 --time 10s --destroy {name} --json"
    )));
    let before = subject.device.counts();
    wait_until(|| subject.device.counts_since(before).writes > 100);
    subject.frozen_while(|| std::thread::sleep(Duration::from_secs(1)));
    let run = crate::support::schema::document(&child.wait_with_output().unwrap());
    let latency = &run["write"]["latency_us"];
    assert!(number(&latency["p95"]) > 400e3 && number(&latency["p50"]) < 100e3, "{latency}");
}

#[test]
#[ignore = "needs root"]
fn a_clean_run_has_no_warning_and_a_busy_neighbour_gives_one() {
    let device = LoopDevice::random(16, "");
    let run =
        || ssdlab(&format!("run {} --rw randread --rate 500 --qd 8 --time 1s --json", device.path)).json();
    let clean = run();
    // A loop device has no sensors.
    let is_of_heat = |sentence: &Value| sentence.as_str().unwrap().starts_with("Throttling");
    assert!(
        warning_codes(&clean).is_empty() && clean["not_checked"].as_array().unwrap().iter().all(is_of_heat),
        "{clean}"
    );

    let mut neighbour =
        start(&mut ssdlab(&format!("run {} --rw read --bs 1m --rate 100 --time 1min", device.path)));
    let before = device.counts();
    wait_until(|| device.counts_since(before).reads > 0);
    let disturbed = run();
    neighbour.kill().unwrap();
    neighbour.wait().unwrap();
    assert_eq!(warning_codes(&disturbed), ["foreign-io"]);
}

#[test]
#[ignore = "needs strace"]
fn a_blocked_io_uring_falls_back_and_says_so() {
    let folder = crate::support::scratch();
    let without = |blocked: &str, arguments: &str| {
        let mut command = Command::new("strace");
        command.args([
            "-f",
            "-o",
            "/dev/null",
            "-e",
            &format!("inject={blocked}:error=EPERM"),
            env!("CARGO_BIN_EXE_ssdlab"),
        ]);
        command.args(arguments.split(' ')).current_dir(&folder);
        command
    };
    let run = |blocked: &str, engine: &str| {
        without(blocked, &format!("run . --size 1m --rw read --ios 9 --engine {engine} --json"))
    };
    for (blocked, engine) in [("io_uring_setup", "aio"), ("io_uring_setup,io_setup", "threads")] {
        let run = run(blocked, "auto").json();
        assert!(run["engine"] == engine && warning_codes(&run).contains(&"engine-fallback"), "{run}");
    }
    run("io_uring_setup", "io_uring").fails(2, &["io_uring is not available", "--engine auto"]);

    let (plan, out) = (crate::support::fixture("review/short.toml"), folder.path().join("out"));
    without("io_uring_setup", "review . --out out --plan").arg(plan).succeeds();
    let whole = super::journal(&out);
    std::fs::write(out.join("journal.jsonl"), &whole[..whole.rfind("{\"test_began\"").unwrap()]).unwrap();
    let resumed = ssdlab("resume --json").arg(&out).json();
    let last = resumed["tests"].as_object().unwrap().values().next_back().unwrap();
    assert!(warning_codes(last).contains(&"engine-fallback"), "{resumed}");
}

#[test]
#[ignore = "needs root and the cgroup v1 blkio controller"]
fn peak_keeps_no_thread_that_a_throttled_drive_does_not_need() {
    let (device, folder) = (LoopDevice::random(16, ""), crate::support::scratch());
    let result = Throttle::new(&[&device], 200).run(&format!(
        "review {} --only peak --read-only --set time=3s --set ramp=500ms --set rest=1ms --set qd=4 --json --out {}",
        device.path,
        folder.path().display()
    ));
    let threads = |id| super::peak::threads_of(&result["tests"]["peak"], id);
    // It takes one deeper queue to show that depth does not help.
    assert_eq!(
        [threads("try_sequential_read"), threads("sequential_read"), threads("random_read")],
        [&[][..], &[1], &[1, 2]]
    );
}
