//! `check` and `scan` on emulated NVMe, SATA and USB drives.

use serde_json::{Value, json};

use super::super::fixtures::fingerprint;
use super::{BAD_OFFSET, DRIVE_MIB, Guest};
use crate::support::Expect;

fn run(guest: &mut Guest, arguments: &str, status: i32) -> Value {
    let output =
        guest.sh(format!("rm -rf /tmp/checked; ssdlab {arguments} --out /tmp/checked --json")).exits(status);
    serde_json::from_slice(&output.stdout).unwrap()
}

/// After the stick has been plugged in.
pub fn each_interface(guest: &mut Guest) {
    let nvme = guest.node("SPARE");
    for (path, id, link) in
        [(nvme.as_str(), "SPARE", ""), ("/dev/sda", "SATA", "SATA 1.5"), ("/dev/sdb", "STICK", "not use UAS")]
    {
        let check = run(guest, &format!("check {path} --thorough --destroy {id}"), 0);
        let answers = &check["answers"];
        println!("{answers:#}");
        let capacity = &answers["capacity"];
        assert!(
            capacity["verdict"] == "pass"
                && capacity["metrics"]["proved_bytes"].as_u64() >= Some(DRIVE_MIB << 20)
        );
        assert!(
            answers["connection"]["text"].as_str().unwrap().contains(link)
                && answers["speed"]["metrics"]["write_mb_per_s"].is_number()
        );
        assert_eq!(answers["history"]["metrics"]["power_on_hours"].is_number(), id != "STICK");
    }
}

/// After the drive has been made to warn.
pub fn smart_warning(guest: &mut Guest) {
    let path = guest.node("N512");
    let health = &run(guest, &format!("check {path}"), 1)["answers"]["health"];
    assert!(
        health["verdict"] == "fail" && health["text"].as_str().unwrap().contains("reliability"),
        "{health}"
    );
}

pub fn scan(guest: &mut Guest) {
    let (path, before) = (guest.node("FAULTY"), fingerprint(&guest.path("FAULTY")));
    let scan = run(guest, &format!("scan {path}"), 1);
    let unreadable = &scan["tests"]["scan"]["measurements"][0]["unreadable"];
    assert_eq!(*unreadable, json!([{ "offset": BAD_OFFSET, "bytes": 512 }]));
    assert_eq!(fingerprint(&guest.path("FAULTY")), before);
}
