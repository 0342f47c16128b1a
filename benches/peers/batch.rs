//! 24 throttled loop devices: each one's figure in a batch against its figure alone, and the batch's memory.

use std::fs;
use std::path::PathBuf;

use crate::support::{Run, command, measure, scratch};

const DRIVES: usize = 24;
const PLAN: &str =
    "name = 'reads'\nsteps = [{ rw = 'randread', bs = '4k', qd = 8, time = '4s', ramp = '500ms' }]";

/// Loop devices in a control group, each throttled to a rate of its own.
struct Tray {
    devices: Vec<String>,
    group: PathBuf,
}

impl Drop for Tray {
    fn drop(&mut self) {
        self.devices
            .iter()
            .for_each(|device| drop(command("losetup", &format!("--detach {device}")).status()));
        let _ = fs::remove_dir(&self.group);
    }
}

pub fn run() {
    let folder = scratch();
    let mut tray = Tray { devices: Vec::new(), group: "/sys/fs/cgroup/blkio/ssdlab-batch".into() };
    fs::create_dir_all(&tray.group).expect("root, and version 1 of control groups");
    for index in 0..DRIVES {
        let image = folder.path().join(format!("{index}.img"));
        fs::write(&image, vec![1; 8 << 20]).unwrap();
        let device = measure(command("losetup", "--find --show").arg(image)).stdout.trim().to_owned();
        let number = fs::read_to_string(device.replace("/dev/", "/sys/block/") + "/dev").unwrap();
        tray.devices.push(device);
        let limit = format!("{} {}", number.trim(), 500 + 50 * index);
        fs::write(tray.group.join("blkio.throttle.read_iops_device"), limit).unwrap();
    }
    fs::write(folder.path().join("plan.toml"), PLAN).unwrap();
    let review = |devices: &[String]| -> Run {
        let mut review = command("sh", "-c");
        review
            .arg("echo $$ > \"$0/cgroup.procs\" && exec \"$@\"")
            .arg(&tray.group)
            .arg(env!("CARGO_BIN_EXE_ssdlab"));
        measure(
            review
                .args(["review", "--plan", "plan.toml", "--read-only", "--json"])
                .args(devices)
                .current_dir(&folder),
        )
    };
    let iops =
        |result: &serde_json::Value| result["tests"]["reads"]["metrics"]["read_iops"].as_f64().unwrap();
    let alone: Vec<Run> = tray.devices.chunks(1).map(review).collect();
    let batches = [6, 12, DRIVES].map(|count| review(&tray.devices[..count]));
    let together = batches[2].json();
    let difference = |(index, alone): (usize, &Run)| {
        100.0 * (iops(&together["drives"][index]["result"]) / iops(&alone.json()) - 1.0)
    };
    let widest = alone.iter().enumerate().map(difference).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap();
    let memory: Vec<String> =
        alone[..1].iter().chain(&batches).map(|run| format!("{:.0}", run.peak_mib)).collect();
    println!("| case | measured | target |\n|---|---|---|");
    println!("| the widest difference from a drive's IOPS alone | {widest:+.2}% | 3% |");
    println!(
        "| peak MiB with 1, 6, 12 and {DRIVES} drives | {} | no faster growth than the drives |",
        memory.join(", ")
    );
}
