//! Finding the drive behind a file, whatever is stacked between them.

use std::fs;
use std::path::Path;

use super::fixtures::*;
use crate::support::loop_device::{LoopDevice, Mount};
use crate::support::{Expect, scratch, tool, warning_codes};

/// Reviews a folder, and returns the journal, which describes the drive.
fn journal_of(target: &Path) -> String {
    let folder = scratch();
    let steps = r#"{ rw = "randread", bs = "4k", ios = 200 }"#;
    review(target, steps, folder.path()).args(["--size", "4m"]).succeeds();
    shell(&format!("cat {}/result/journal*", folder.path().display()))
}

#[test]
#[ignore = "needs root"]
fn the_whole_disk_is_found_behind_a_partition_and_an_overlay() {
    let disk = partitioned("dos");
    make_ext4(&format!("{}p1", disk.path));
    let ext4 = Mount::new(&format!("{}p1", disk.path));
    let base = ext4.path().display();
    shell(&format!("cd {base}; mkdir lower upper work"));
    let overlay = Mount::new(&format!(
        "-t overlay -o lowerdir={base}/lower,upperdir={base}/upper,workdir={base}/work none"
    ));
    for mount in [&ext4, &overlay] {
        let journal = journal_of(mount.path());
        assert!(journal.contains(&format!("\"{}\"", disk.path)) && journal.contains("\"ext4\""), "{journal}");
    }
}

#[test]
#[ignore = "needs root"]
fn on_btrfs_our_files_are_written_in_place_and_other_files_may_be_compressed() {
    let disk = LoopDevice::sparse(256, "");
    shell(&format!("mkfs.btrfs -q {}", disk.path));
    let btrfs = Mount::new(&format!("-o compress-force=zlib {}", disk.path));
    let folder = btrfs.path().join("compressed");
    shell(&format!("mkdir {0}; chattr +c {0}", folder.display()));
    assert!(journal_of(&folder).contains(&format!("\"{}\"", disk.path)));

    let (ours, theirs) = (folder.join("ours"), folder.join("theirs"));
    let zeros = "--rw write --bs 1m --qd 1 --ios 8 --data zeros --json";
    let figures = run(&ours, zeros).args(["--size", "8m"]).json();
    assert!(!warning_codes(&figures).contains(&"filesystem-compression"), "{figures}");
    assert!(tool("lsattr", [&ours]).split(' ').next().unwrap().contains('C'));
    fs::write(&theirs, vec![0; 8 * MIB]).unwrap();
    let figures = run(&theirs, zeros).args(["--destroy", "theirs"]).json();
    assert!(warning_codes(&figures).contains(&"filesystem-compression"), "{figures}");
}
