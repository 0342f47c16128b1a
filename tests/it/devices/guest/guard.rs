//! The refusals that need drivers which a build machine may lack.

use std::fs;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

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

/// The drive has a format command, which would take the rest with it.
pub fn size(guest: &mut Guest) {
    let (disk, before) = (guest.node("SPARE"), fs::read(guest.path("SPARE")).unwrap());
    let arguments = guest.plan("size", &[("erase", ERASE)]);
    let result = guest.sh(format!("ssdlab review {disk} {arguments} --size 8m --destroy SPARE")).json();
    assert_eq!(result["tests"]["erase"]["erase_methods"][0], "discard");
    let after = fs::read(guest.path("SPARE")).unwrap();
    assert!(after[8 * MIB..] == before[8 * MIB..] && after[5 * MIB..8 * MIB] == vec![0; 3 * MIB]);
}

/// A master boot record with these starts and lengths, in sectors. No partitioning tool would write it.
fn boot_record(partitions: &[(u32, u32)]) -> Vec<u8> {
    let mut sector = vec![0; 512];
    for (entry, (start, length)) in sector[446..].chunks_exact_mut(16).zip(partitions) {
        entry[4] = 0x83;
        entry[8..].copy_from_slice(&[start.to_le_bytes(), length.to_le_bytes()].concat());
    }
    sector[510..].copy_from_slice(&[0x55, 0xaa]);
    sector
}

pub fn overlapping_partitions(guest: &mut Guest) {
    let disk = guest.node("SPARE");
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut any = || [(); 4].map(|()| (random.random_range(1..40) * 2048, random.random_range(4..24) * 2048));
    let layouts = [[(2048, 32_768), (16_384, 65_536), (34_816, 8192), (98_304, 8192)], any(), any()];
    for (index, layout) in layouts.iter().enumerate() {
        fs::write(guest.path("table"), boot_record(layout)).unwrap();
        guest.sh(format!("dd if=table of={disk} conv=fsync && blockdev --rereadpt {disk}")).succeeds();
        let id = |number: usize| format!("{}p{number}", disk.trim_start_matches("/dev/"));
        if index == 0 {
            let stripe = format!("raid0:{disk}p1+{disk}p2 {WRITE} --destroy SPARE");
            guest.sh(format!("ssdlab run {stripe}")).fails(2, &["overlaps", &id(1)]);
        }
        guest.sh(format!("mke2fs {disk}p1 && mount -t ext4 -o ro {disk}p1 /mnt")).succeeds();
        let statuses = (2..=4).map(|number| {
            format!("ssdlab run {disk}p{number} {WRITE} --destroy {} >&2; echo $?", id(number))
        });
        let statuses =
            guest.sh(format!("{}; umount /mnt", statuses.collect::<Vec<_>>().join("; "))).succeeds();
        let overlaps =
            |(start, length): &(u32, u32)| *start < layout[0].0 + layout[0].1 && layout[0].0 < start + length;
        let expected: Vec<_> =
            layout[1..].iter().map(|other| if overlaps(other) { "2" } else { "0" }).collect();
        assert_eq!(statuses.lines().collect::<Vec<_>>(), expected, "{layout:?}");
    }
    guest
        .sh(format!("dd if=/dev/zero of={disk} count=1 conv=fsync && blockdev --rereadpt {disk}"))
        .succeeds();
}

pub fn overlapping_volumes(guest: &mut Guest) {
    let disk = guest.node("SPARE");
    for (name, start) in [("used", 0), ("over", 8192), ("apart", 32_768)] {
        let table = format!("0 16384 linear {disk} {start}");
        guest
            .sh(format!("dmsetup --noudevsync create {name} --table '{table}' && dmsetup mknodes"))
            .succeeds();
    }
    guest.sh("mke2fs /dev/mapper/used && mount -t ext4 -o ro /dev/mapper/used /mnt").succeeds();
    let write = |name: &str| format!("ssdlab run /dev/mapper/{name} {WRITE} --destroy {name}");
    let refused = format!(
        "{}; status=$?; {} || exit; umount /mnt; dmsetup --noudevsync remove used over apart; exit $status",
        write("over"),
        write("apart")
    );
    guest.sh(refused).fails(2, &["overlaps", "is mounted at /mnt"]);
}
