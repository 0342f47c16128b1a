//! The refusals that need drivers which a build machine may lack.

use std::fs;

use super::super::fixtures::{ERASE, MIB, WRITE, fingerprint};
use super::Guest;
use crate::support::Expect;

#[track_caller]
pub fn assert_refused(guest: &mut Guest, path: &str, id: &str, image: &str, reason: &str) {
    guest.sh("sync").succeeds();
    let before = fingerprint(&guest.path(image));
    let erase = guest.plan("refused", &[("erase", ERASE)]);
    for command in [format!("run {path} {WRITE}"), format!("review {path} {erase}")] {
        guest.sh(format!("ssdlab {command} --destroy {id}")).fails(2, &["refusing to write to", reason]);
    }
    assert_eq!(fingerprint(&guest.path(image)), before);
}

pub fn lvm_and_swap(guest: &mut Guest) {
    let lvm = |arguments: &str| {
        format!("lvm {arguments} --config 'activation {{ udev_sync=0 udev_rules=0 monitoring=0 }}'")
    };
    guest.sh(lvm("vgcreate -y -s 1m group /dev/sda")).succeeds();
    guest.sh(lvm("lvcreate -y -L 8m -n home group")).succeeds();
    assert_refused(guest, "/dev/sda", "SATA", "SATA", "is a member of the LVM volume group-home");
    // The volume itself can be tested, but the drive's serial number does not name it.
    let volume = format!("ssdlab run /dev/mapper/group-home {WRITE} --destroy");
    guest.sh(format!("{volume} SATA")).fails(2, &["does not name", "--destroy group-home"]);
    guest.sh(format!("{volume} group-home")).succeeds();
    guest.sh(lvm("vgchange -an group")).succeeds();
    guest
        .sh(format!("ssdlab run /dev/sda {WRITE} --destroy sda"))
        .fails(2, &["QEMU HARDDISK", "LVM physical volume", "--destroy SATA"]);

    guest.sh("mkswap /dev/sda && swapon /dev/sda").succeeds();
    assert_refused(guest, "/dev/sda", "SATA", "SATA", "is in use as swap");
}

/// The drive has a format command, which would take the other partition with it.
pub fn partition(guest: &mut Guest) {
    let disk = guest.node("N512");
    let keys = r"o\nn\np\n1\n2048\n18431\nn\np\n2\n18432\n\nw\n";
    guest
        .sh(format!(
            "dd if=/dev/urandom of={disk} bs=1M seek=9 count=7; printf '{keys}' | fdisk -u {disk}; sync"
        ))
        .succeeds();
    let before = fs::read(guest.path("N512")).unwrap();
    let arguments = guest.plan("partition", &[("erase", ERASE)]);
    guest.sh(format!("ssdlab review {disk}p1 {arguments} --destroy N512")).succeeds();
    let after = fs::read(guest.path("N512")).unwrap();
    assert!(after[..MIB] == before[..MIB] && after[9 * MIB..] == before[9 * MIB..]);
    assert!(after[6 * MIB..9 * MIB] == vec![0; 3 * MIB]);
}

pub fn namespaces(guest: &mut Guest) {
    // The kernel numbers namespaces as it finds them, which need not be the order of their IDs.
    let [first, second] = [1, 2].map(|id| {
        let stem = guest.node("SHARED").replace("/dev/", "").replace("n1", "n");
        let found = guest.sh(format!("grep -lx {id} /sys/block/{stem}?/nsid")).succeeds();
        found.split('/').nth(3).unwrap().to_owned()
    });
    guest.sh(format!("mkswap /dev/{second} && swapon /dev/{second} && sync")).succeeds();
    let sibling = fingerprint(&guest.path("SHARED2"));

    // Giving up the sibling brings it under the guard too.
    let both = format!("SHARED --destroy {second}");
    assert_refused(
        guest,
        &format!("/dev/{first}"),
        &both,
        "SHARED1",
        &format!("/dev/{second}: it is in use as swap"),
    );

    let arguments =
        guest.plan("namespace", &[("erase", ERASE), ("read", r#"{ rw = "read", bs = "64k", ios = 100 }"#)]);
    let result = guest.sh(format!("ssdlab review /dev/{first} {arguments} --destroy SHARED")).json();
    assert!(!crate::support::warning_codes(&result["tests"]["read"]).contains(&"cached"), "{result:#}");
    assert!(guest.journal("namespace").contains("nvme_format"));
    assert_eq!(fingerprint(&guest.path("SHARED2")), sibling);
}
