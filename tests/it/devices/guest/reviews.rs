//! Reviews that erase, fill, measure and verify.

use serde_json::json;

use super::super::drives::entry;
use super::{DRIVE_MIB, Guest};
use crate::support::{Expect, number};

const TESTS: [(&str, &str); 2] = [
    ("mixed", r#"{ state = "full" }, { rw = "randrw", bs = "4k", qd = 8, ios = 400 }"#),
    ("verify", r#"{ do = "verify" }"#),
];

/// Returns the journal.
fn review(guest: &mut Guest, path: &str, id: &str, erase_method: &str) -> String {
    let arguments = guest.plan(id, &TESTS);
    let result = guest.sh(format!("ssdlab review {path} {arguments} --destroy {id}")).json();
    assert_eq!(result["complete"], true, "{result:#}");
    for (test, _) in TESTS {
        let test = &result["tests"][test];
        assert_eq!(test["status"], "done", "{result:#}");
        // An emulated processor is slow, but the kernel's counts must agree with ours.
        let audited = ["cached", "unwritten", "foreign-io"];
        assert!(!crate::support::warning_codes(test).iter().any(|code| audited.contains(code)), "{result:#}");
    }
    guest.sh(format!("test -s /tmp/{id}/report.html")).succeeds();
    let journal = guest.journal(id);
    assert!(journal.contains(&format!("[\"{erase_method}\"]")), "{id} was not erased by {erase_method}");
    journal
}

pub fn listing(guest: &mut Guest) {
    let listing = guest.sh("ssdlab drives --json").json();
    for (serial, model, interface, sector, erase) in [
        ("N512", "QEMU NVMe Ctrl", "NVMe", 512, json!(["nvme_format", "discard"])),
        ("N4K", "QEMU NVMe Ctrl", "NVMe", 4096, json!(["nvme_format", "discard"])),
        ("SHARED", "QEMU NVMe Ctrl", "NVMe", 512, json!(["nvme_format", "discard"])),
        ("SATA", "QEMU HARDDISK", "SATA", 512, json!(["discard"])),
    ] {
        let drive = entry(&listing, "serial", serial);
        assert_eq!([&drive["id"], &drive["model"], &drive["interface"]], [serial, model, interface]);
        assert_eq!([&drive["capacity_bytes"], &drive["logical_sector_bytes"]], [DRIVE_MIB << 20, sector]);
        assert_eq!([&drive["erase"], &drive["health"]["alerts"]], [&erase, &json!([])], "{drive:#}");
        assert!(drive["firmware"].is_string() && drive["health"]["celsius"].is_number(), "{drive:#}");
    }
    assert_eq!(entry(&listing, "serial", "PULLED")["link"], "PCIe 1.0 x1");
    assert_eq!(entry(&listing, "serial", "SATA")["link"], "SATA 1.5 Gb/s");
    println!("{}", guest.sh("ssdlab drives").succeeds());
}

pub fn nvme_and_sata(guest: &mut Guest) {
    for serial in ["N512", "N4K"] {
        let path = guest.node(serial);
        // QEMU's drives are always at 323 K.
        assert!(review(guest, &path, serial, "nvme_format").contains("\"celsius\":50"));
    }
    assert_eq!(guest.drive("N4K")["logical_sector_bytes"], 4096, "the format changed the sector size");
    review(guest, "/dev/sda", "SATA", "discard");
}

pub fn byte_counts_by(guest: &mut Guest, engine: &str) {
    let emulated = |guest: &mut Guest| {
        let all = guest.monitor("query-blockstats", json!({}));
        all.as_array().unwrap().iter().find(|drive| drive["device"] == "N4K").unwrap()["stats"].clone()
    };
    let path = guest.node("N4K");
    let unlisted = emulated(guest);
    let before = (guest.drive("N4K"), emulated(guest));
    let ours = guest
        .sh(format!(
            "ssdlab run {path} --rw randrw --bs 128k --qd 4 --ios 800 --engine {engine} --destroy N4K --json"
        ))
        .json();
    let (exact, smart) = (emulated(guest), guest.drive("N4K"));
    for (op, smart_key, exact_key) in
        [("read", "bytes_read", "rd_bytes"), ("write", "bytes_written", "wr_bytes")]
    {
        let bytes = number(&ours[op]["bytes"]);
        assert_eq!(number(&exact[exact_key]) - number(&before.1[exact_key]), bytes, "{op}");
        // SMART counts in steps of 512,000 bytes, and includes what the first listing went on to read.
        let listed = number(&before.1[exact_key]) - number(&unlisted[exact_key]);
        let counted = number(&smart["health"][smart_key]) - number(&before.0["health"][smart_key]) - listed;
        assert!(
            bytes > 40e6 && (counted - bytes).abs() <= 512e3,
            "{op}: {bytes} against the drive's {counted}"
        );
    }
}

pub fn write_cache(guest: &mut Guest) {
    let steps = r#"{ do = "write-cache", on = false }, { rw = "write", bs = "4k", ios = 10 }"#;
    for (path, serial) in [(guest.node("N512"), "N512"), ("/dev/sda".into(), "SATA")] {
        let name = format!("cache-{serial}");
        let arguments = guest.plan(&name, &[("uncached", steps)]);
        let result = guest.sh(format!("ssdlab review {path} {arguments} --destroy {serial}")).json();
        assert_eq!(result["tests"]["uncached"]["status"], "done", "{result:#}");
    }
    let log = guest.sh("dmesg | grep 'Write cache'").succeeds();
    let states: Vec<_> = log.lines().map(|line| line.contains("Write cache: enabled")).collect();
    assert_eq!(states, [true, false, true], "it is switched off, and on again afterwards:\n{log}");
}

pub fn md_array(guest: &mut Guest) {
    let members = ["LEFT", "RIGHT"].map(|serial| guest.node(serial));
    guest
        .sh(format!("mdadm --create /dev/md0 --run --level 0 --chunk 64 -n 2 {}", members.join(" ")))
        .succeeds();
    super::guard::assert_refused(guest, &members[0], "LEFT", "LEFT", "is a member of the md array /dev/md0");
    let array = entry(&guest.sh("ssdlab drives --json").json(), "path", "/dev/md0")["array"].clone();
    assert_eq!((&array["level"], &array["chunk_bytes"]), (&json!("raid0"), &json!(65536)));
    assert!(
        members.iter().all(|member| array["members"].as_array().unwrap().contains(&json!(member))),
        "{array}"
    );

    let journal = review(guest, "/dev/md0", "md0", "discard");
    assert!(journal.contains("\"LEFT\"") && journal.contains("\"RIGHT\""));
    // The members' own superblocks lie outside the array, and must have survived its erase.
    guest
        .sh(format!(
            "mdadm --stop /dev/md0 && mdadm --assemble /dev/md0 {} && mdadm --stop /dev/md0",
            members.join(" ")
        ))
        .succeeds();
    guest
        .sh(format!("ssdlab run {} --rw write --bs 4k --qd 1 --ios 1", members[0]))
        .fails(2, &["md RAID array"]);
}
