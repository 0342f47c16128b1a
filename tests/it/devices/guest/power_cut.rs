//! A drive that is unplugged while a power-cut test writes to it.

use serde_json::json;

use super::Guest;
use super::faults::FINISH;
use crate::support::Expect;
use crate::support::loop_device::random_file;

fn plug_in(guest: &mut Guest, serial: &str, id: &str, port: &str) -> String {
    guest.monitor(
        "blockdev-add",
        json!({ "driver": "file", "node-name": id, "filename": guest.path(serial), "locking": "off" }),
    );
    guest.monitor(
        "device_add",
        json!({ "driver": "nvme", "drive": id, "serial": serial, "id": id, "bus": port }),
    );
    guest
        .sh(format!("until grep -qs '^{serial} ' /sys/block/nvme*n1/device/serial; do sleep 0.2; done"))
        .succeeds();
    let path = guest.node(serial);
    guest.sh(format!("until [ -b {path} ]; do sleep 0.2; done")).succeeds();
    path
}

pub fn checked_under_another_name(guest: &mut Guest) {
    ["CUT", "TWIN"].into_iter().for_each(|image| random_file(&guest.path(image), 8));
    let path = plug_in(guest, "CUT", "first", "cut1");
    let review = format!("ssdlab review {path} --plan power-cut --destroy CUT --out /tmp/cut");
    let wait = "until [ $(grep -sc acknowledged /tmp/cut/journal.jsonl) -gt 20 -o -s /tmp/status ] 2>/dev/null; do sleep 0.2; done";
    guest
        .sh(format!("rm -f /tmp/status; ({review} >/tmp/out 2>/tmp/err; echo $? >/tmp/status) & {wait}"))
        .succeeds();
    guest.monitor("device_del", json!({ "id": "first" }));
    guest.sh(FINISH).fails(1, &["Cut the power now", "stopped answering", "ssdlab resume /tmp/cut"]);

    assert_eq!(plug_in(guest, "TWIN", "twin", "cut2"), path);
    guest.sh("ssdlab resume /tmp/cut --destroy TWIN").fails(2, &["not connected", "CUT"]);
    assert_ne!(plug_in(guest, "CUT", "second", "cut1"), path);
    let result = guest.sh("ssdlab resume /tmp/cut --json").json();
    let metrics = &result["tests"]["power-cut"]["metrics"];
    assert!(metrics["checked_writes"].as_f64() > Some(0.0), "{metrics}");
    assert_eq!(["power_cuts", "lost_writes", "corrupt_blocks"].map(|key| &metrics[key]), [1.0, 0.0, 0.0]);
    ["twin", "second"].into_iter().for_each(|id| _ = guest.monitor("device_del", json!({ "id": id })));
    guest
        .sh("while grep -qsE '^(CUT|TWIN) ' /sys/block/nvme*n1/device/serial; do sleep 0.2; done")
        .succeeds();
}
