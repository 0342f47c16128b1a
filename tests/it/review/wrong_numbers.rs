//! Ways in which benchmarks mislead. Each is prevented, or carries a warning.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use serde_json::Value;

use crate::support::fake_drive::{FakeDrive, Flaw};
use crate::support::loop_device::{LoopDevice, Mount, random_file};
use crate::support::{Expect, number, scratch, ssdlab, tool, warning_codes};

fn run_in(folder: &Path, arguments: &str) -> Value {
    ssdlab(&format!("run {arguments} --json")).current_dir(folder).json()
}

#[track_caller]
fn assert_warns(run: &Value, code: &str) {
    assert!(warning_codes(run).contains(&code), "no `{code}` in {}", run["warnings"]);
}

#[test]
fn sparse_and_preallocated_files_warn_and_our_own_is_filled_first() {
    let folder = scratch();
    File::create(folder.path().join("sparse")).unwrap().set_len(8 << 20).unwrap();
    tool("fallocate", ["-l", "8m", folder.path().join("preallocated").to_str().unwrap()]);
    for file in ["sparse", "preallocated"] {
        assert_warns(&run_in(folder.path(), &format!("{file} --rw randread --ios 200")), "unwritten");
    }
    assert!(
        !warning_codes(&run_in(folder.path(), "new --size 8m --rw randread --ios 200"))
            .contains(&"unwritten")
    );
    assert!(fs::read(folder.path().join("new")).unwrap().chunks(4096).all(|block| block != [0; 4096]));
}

#[test]
fn tmpfs_warns_of_a_cache() {
    assert_warns(&run_in(Path::new("/dev/shm"), ". --size 4m --rw randread --ios 200"), "cached");
}

#[test]
#[ignore = "needs root"]
fn the_page_cache_warns_and_unreadable_counters_are_not_checked() {
    let device = LoopDevice::sparse(64, "");
    tool("mkfs.ext4", ["-q", &device.path]);
    let mount = Mount::new(&device.path);
    random_file(&mount.path().join("file"), 8);
    assert_warns(&run_in(mount.path(), "file --rw randread --ios 2000 --buffered"), "cached");
    assert!(!warning_codes(&run_in(mount.path(), "file --rw randread --ios 2000")).contains(&"cached"));

    let fuse = FakeDrive::mount(Flaw::None);
    let run = run_in(fuse.folder(), "drive --rw read --ios 200");
    assert!(run["not_checked"][0].as_str().unwrap().contains("not checked"), "{run}");
}

#[test]
#[ignore = "needs root and btrfs-progs"]
fn our_file_on_btrfs_is_not_compressed_and_another_warns() {
    let device = LoopDevice::sparse(256, "");
    tool("mkfs.btrfs", ["-q", &device.path]);
    let mount = Mount::new(&format!("-o compress-force=zstd {}", device.path));
    let before = device.counts();
    let ours = run_in(mount.path(), ". --size 16m --rw write --bs 1m --ios 16 --data zeros");
    assert!(device.counts_since(before).bytes_written >= 32 << 20);
    assert!(!warning_codes(&ours).contains(&"filesystem-compression"));

    let mut file = File::create(mount.path().join("theirs")).unwrap();
    file.write_all(&vec![b'x'; 8 << 20]).and_then(|()| file.sync_all()).unwrap();
    assert_warns(&run_in(mount.path(), "theirs --rw read --bs 1m --ios 8"), "filesystem-compression");
}

#[test]
fn written_data_neither_compresses_nor_repeats_and_compressible_data_is_as_asked() {
    let folder = scratch();
    let saved_percent = |bytes: &[u8]| {
        let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(bytes).unwrap();
        100.0 - 100.0 * encoder.finish().unwrap().len() as f64 / bytes.len() as f64
    };
    let mut blocks = HashSet::new();
    for (name, options, percent) in [
        ("small", "--bs 4k --qd 8 --threads 2", 0.0),
        ("large", "--bs 256k --qd 2", 0.0),
        ("mixed", "--bs 8k:3,64k:1 --qd 4", 0.0),
        ("deep", "--bs 1m --qd 32", 0.0),
        ("twenty", "--bs 256k --data compressible:20", 20.0),
    ] {
        // Every buffer must be used again.
        let (size, passes) = if name == "deep" { (8, 20) } else { (2, 3) };
        run_in(folder.path(), &format!("{name} --size {size}m --rw write --bytes {passes}00% {options}"));
        for block in fs::read(folder.path().join(name)).unwrap().chunks(4096) {
            assert!((saved_percent(block) - percent).abs() < 5.0, "{name}");
            assert!(blocks.insert(block.to_vec()), "{name} repeats a block");
        }
    }
}

#[test]
fn a_queue_that_stays_shallow_reports_its_real_depth() {
    let folder = scratch();
    for limit in ["--ios 2000 --engine aio --buffered", "--ios 1"] {
        let run = run_in(folder.path(), &format!(". --size 4m --rw randread --qd 32 {limit}"));
        assert_eq!(number(&run["mean_queue_depth"]), 1.0);
        assert_warns(&run, "depth-not-reached");
    }
}

#[test]
fn a_run_says_how_much_it_touched_and_wrote_and_in_what_state() {
    let folder = scratch();
    let text = ssdlab("run null: --size 64g --rw read --bs 1m --ios 10").succeeds();
    assert!(text.replace("\n ", "").contains("10 MiB of a span of 64 GiB"), "{text}");
    super::short_review("sim:reference,capacity=256MiB", folder.path()).succeeds();
    let text = ssdlab("show").arg(folder.path()).succeeds();
    assert!(text.contains("Drive state: full") && text.contains("Wrote"), "{text}");
}

#[test]
#[ignore = "needs root"]
fn a_512_byte_step_on_4_kib_sectors_is_skipped_with_the_reason() {
    let (device, out) = (LoopDevice::random(8, "-b 4096"), scratch());
    ssdlab(&format!("run {} --rw read --bs 512 --ios 1", device.path)).fails(2, &["4 KiB sectors"]);
    let arguments = "--read-only --only transfer-size --set time=50ms --set bs=512,4k --out";
    let text = ssdlab(&format!("review {} {arguments}", device.path)).arg(out.path()).succeeds();
    assert!(text.contains("sectors"), "{text}");
}
