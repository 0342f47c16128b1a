//! The polled and passthrough engines, and threads on a drive's NUMA node, in a guest with two nodes.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::super::fixtures::{WRITE, fingerprint};
use super::{BAD_OFFSET, Guest, folder_with_fault, reviews, run_scenarios};
use crate::support::loop_device::random_file;
use crate::support::{Expect, fixture, warning_codes};

const ENGINES: [&str; 2] = ["polled", "passthrough"];

/// WHOLE takes 128 KiB in a command, and FAR hangs on the second node.
const DEVICES: &str = "
    -object memory-backend-ram,id=near,size=512M -numa node,nodeid=0,cpus=0,memdev=near
    -object memory-backend-ram,id=far,size=512M -numa node,nodeid=1,cpus=1,memdev=far
    -device nvme,drive=WHOLE,serial=WHOLE,mdts=5
    -device nvme,drive=HALF1,serial=HALF1,logical_block_size=4096,physical_block_size=4096
    -device nvme,drive=HALF2,serial=HALF2
    -device nvme,drive=N4K,serial=N4K,logical_block_size=4096,physical_block_size=4096
    -device nvme,drive=FAULTY,serial=FAULTY
    -device nvme,serial=TAGGED,id=tagged -device nvme-ns,drive=TAGGED,bus=tagged,ms=8
    -device ide-hd,drive=SATA,serial=SATA,bus=ide.0
    -device pxb-pcie,id=bridge,bus_nr=128,numa_node=1 -device pcie-root-port,id=bay,bus=bridge,chassis=1
    -device nvme,drive=FAR,serial=FAR,bus=bay";

const ALL_APPEAR: &str = "until [ $(ls /dev/nvme*n1 /dev/sda | wc -l) = 8 ]; do sleep 0.2; done";

fn boot() -> Guest {
    let folder = folder_with_fault();
    let drives = ["WHOLE", "HALF1", "HALF2", "N4K", "FAULTY", "TAGGED", "SATA", "FAR"].map(|image| {
        let path = folder.path().join(image);
        match image {
            "WHOLE" => random_file(&path, 1),
            "HALF1" | "HALF2" => fs::write(path, vec![0; 512 << 10]).unwrap(),
            _ => random_file(&path, 16),
        }
        let filter = if image == "FAULTY" { "blkdebug:fault:" } else { "" };
        let throttle = if image == "FAR" { ",throttling.iops-total=100" } else { "" };
        format!(
            "-drive file={filter}{image},if=none,id={image},format=raw,discard=unmap,cache=unsafe{throttle} "
        )
    });
    let mut guest = Guest::boot(folder, &(drives.concat() + DEVICES));
    guest.sh(ALL_APPEAR).succeeds();
    guest
}

/// The rest need the poll queues that this turns on.
fn what_is_lacking_is_named(guest: &mut Guest) {
    let (plain, tagged) = (guest.node("N4K"), guest.node("TAGGED"));
    for (target, engine, words) in [
        (plain.as_str(), "polled", "nvme.poll_queues="),
        ("/dev/sda", "polled", "use an NVMe drive"),
        ("/dev/sda", "passthrough", "an NVMe drive itself"),
        (tagged.as_str(), "passthrough", "metadata"),
        (&plain.replace("nvme", "ng"), "auto", "--engine passthrough"),
    ] {
        guest.sh(format!("ssdlab run {target} --rw read --ios 1 --engine {engine}")).fails(2, &[words]);
    }
    guest.sh(format!("rmmod nvme && insmod /modules/nvme.ko poll_queues=1 && {ALL_APPEAR}")).succeeds();
}

fn conformance(guest: &mut Guest) {
    let built = Command::new(env!("CARGO"))
        .args(["test", "--lib", "--no-run", "--message-format", "json"])
        .succeeds();
    let mut artifacts = built.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let suite =
        artifacts.find(|made| made["target"]["name"] == "ssdlab_runner" && made["executable"].is_string());
    fs::copy(suite.unwrap()["executable"].as_str().unwrap(), guest.path("suite")).unwrap();
    let drives =
        ["WHOLE", "HALF1", "HALF2"].map(|serial| format!("{}={serial}", guest.node(serial))).join(" ");
    let line = format!(
        "cp suite /tmp && SSDLAB_CONFORMANCE_DRIVES='{drives}' /tmp/suite conformance --test-threads 1"
    );
    assert!(guest.sh(line).succeeds().contains("a_misaligned_write_changes_no_other_bytes ... ok"));
}

fn reviews_and_counters(guest: &mut Guest) {
    let path = guest.node("N4K");
    let commits = "{ rw = 'write', bs = '4k', ios = 20, flush_every = 2 }, { rw = 'write', bs = '4k', qd = 2, ios = 9, durable = true }";
    let cached = "{ rw = 'read', bs = '4k', ios = 9, buffered = true }";
    for engine in ENGINES {
        let plan = guest.plan(
            engine,
            &[("verify", "{ do = 'erase' }, { do = 'verify' }"), ("commits", commits), ("cached", cached)],
        );
        let result = guest.sh(format!("ssdlab review {path} {plan} --engine {engine} --destroy N4K")).json();
        let statuses = ["verify", "commits", "cached"].map(|test| &result["tests"][test]["status"]);
        assert_eq!(statuses, ["done", "done", "skipped"], "{result:#}");
        assert_eq!(result["tests"]["commits"]["labels"], json!([engine]));
        assert!(!warning_codes(&result["tests"]["verify"]).contains(&"cached"), "{result:#}");
        reviews::byte_counts_by(guest, engine);
    }
    let compared = guest.sh("ssdlab compare /tmp/polled /tmp/passthrough").succeeds();
    assert!(compared.contains("different I/O engines: passthrough; polled"), "{compared}");
}

/// Unlike a loop device, an NVMe drive has FUA, so the kernel's events show the flag.
fn durable_writes_are_replayed_and_recorded(guest: &mut Guest) {
    fs::copy(fixture("cases/durable-writes.txt"), guest.path("commits")).unwrap();
    let path = guest.node("N4K");
    let replays = ["io_uring", "polled"].map(|engine| {
        format!(
            "ssdlab trace replay commits {path} --timing no-idle --engine {engine} --destroy N4K >/dev/null"
        )
    });
    let record = format!("ssdlab trace record {path} --buffer 1m --out /tmp/recorded >/dev/null 2>/tmp/said");
    let started = "until grep -qs Recording /tmp/said; do kill -0 $! || exit 1; sleep 0.1; done";
    guest.sh(format!("{record} & {started}; {}; kill -TERM $!; wait", replays.join("; "))).succeeds();
    assert_eq!(guest.sh("ssdlab trace stats --json /tmp/recorded").json()["durable_writes"], 400);
}

fn media_errors(guest: &mut Guest) {
    let path = guest.node("FAULTY");
    for engine in ENGINES {
        let read = format!("ssdlab run {path} --rw read --bs 1m --qd 2 --bytes 100% --engine {engine}");
        guest.sh(read).fails(1, &["media error", &BAD_OFFSET.to_string()]);
    }
}

fn a_mounted_drive(guest: &mut Guest) {
    let path = guest.node("N4K");
    guest.sh(format!("mke2fs -b 4096 {path} && mount -t ext4 {path} /mnt")).succeeds();
    // A folder on it can be polled.
    guest.sh(format!("ssdlab run /mnt --size 2m {WRITE} --engine polled")).succeeds();
    guest
        .sh(format!("ssdlab run /mnt/new --size 2m {WRITE} --engine passthrough"))
        .fails(2, &["an NVMe drive itself"]);
    guest.sh("test ! -e /mnt/new && mount -o remount,ro /mnt").succeeds();
    let before = fingerprint(&guest.path("N4K"));
    for engine in ENGINES {
        guest
            .sh(format!("ssdlab run {path} {WRITE} --engine {engine} --destroy N4K"))
            .fails(2, &["is mounted at /mnt"]);
    }
    assert_eq!(fingerprint(&guest.path("N4K")), before);
    let partition = format!(
        "umount /mnt; printf 'o\\nn\\np\\n1\\n\\n\\nw\\n' | fdisk -b 4096 {path}; ssdlab run {path}p1"
    );
    guest.sh(format!("{partition} {WRITE} --engine passthrough --destroy N4K")).fails(2, &["partitions"]);
}

fn placement_and_waiting(guest: &mut Guest) {
    let read = format!("ssdlab run {} --rw randread --json", guest.node("FAR"));
    let polled = guest.sh(format!("{read} --time 2s --engine polled")).json();
    assert_eq!(polled["placement"], json!({ "cpus": [1], "numa_node": 1, "fast_cores": false }));
    assert!(!warning_codes(&polled).contains(&"host-limited"), "polling a slow drive is waiting: {polled:#}");
    // The node has one processor, and the user's own choice stands.
    for line in [format!("{read} --ios 2 --threads 2"), format!("taskset 1 {read} --ios 2")] {
        assert_eq!(guest.sh(line).json()["placement"], Value::Null);
    }
    // The kernel's word for it.
    let watch =
        "until grep -sh Cpus_allowed_list $(dirname $(grep -sl ssdlab-io /proc/$!/task/*/comm) 2>&-)/status";
    let line = format!(
        "{read} --time 3s >/dev/null & {watch} | grep -w '1$' | grep -v 0-; do kill -0 $! || exit 1; done; wait"
    );
    guest.sh(line).succeeds();
}

#[test]
#[ignore = "needs the QEMU guest"]
fn polled_and_passthrough_in_a_guest() {
    run_scenarios(
        &mut boot(),
        &[
            ("what is lacking", what_is_lacking_is_named),
            ("conformance", conformance),
            ("reviews and counters", reviews_and_counters),
            ("durable writes", durable_writes_are_replayed_and_recorded),
            ("media errors", media_errors),
            ("a mounted drive", a_mounted_drive),
            ("placement and waiting", placement_and_waiting),
        ],
    );
}
