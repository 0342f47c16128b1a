//! Real requests, cut off by a drive behind FUSE, by a kill, or by the user's own switch.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{claim, metrics};
use crate::support::loop_device::{LoopDevice, Mount};
use crate::support::volatile_drive::{Counts, Temper, VolatileDrive};
use crate::support::{Background, Expect, scratch, ssdlab, tool, wait_until};

fn journal(folder: &Path) -> String {
    fs::read_to_string(folder.join("result/journal.jsonl")).unwrap_or_default()
}

fn resume(folder: &Path, status: i32) -> Value {
    serde_json::from_slice(&ssdlab("resume result --json").current_dir(folder).exits(status).stdout).unwrap()
}

fn kill_in_mid_write(command: &mut Command, folder: &Path) {
    let before = journal(folder).matches("acknowledged").count();
    let _running =
        Background(command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| journal(folder).matches("acknowledged").count() > before + 5);
}

/// `SSDLAB_CUTS=200` makes the full number.
#[test]
#[ignore = "needs root"]
fn the_counts_equal_those_of_a_drive_whose_cache_is_dropped() {
    let cuts = std::env::var("SSDLAB_CUTS").map_or(16, |count| count.parse().unwrap());
    for seed in 0..cuts {
        let temper = [Temper::Honest, Temper::Lying, Temper::Reordering, Temper::Tearing][seed as usize % 4];
        let (drive, folder) = (VolatileDrive::mount(temper, seed), scratch());
        drive.arm();
        let promise = ["flush", "fua"][seed as usize / 4 % 2];
        let mut review =
            ssdlab(&format!("review --plan power-cut --set promise={promise} --destroy drive --out result"));
        review
            .arg(drive.path())
            .current_dir(&folder)
            .fails(1, &["stopped answering", "ssdlab resume result"]);
        let truth = drive.restore_power();
        assert_eq!(truth.lost == 0, temper == Temper::Honest);
        let result = resume(folder.path(), (truth.lost > 0).into());
        let count = |key: &str| metrics(&result)[key].as_f64().unwrap() as u64;
        let found = Counts {
            lost: count("lost_writes"),
            torn: count("torn_writes"),
            out_of_order: count("out_of_order_writes"),
        };
        assert_eq!(
            (found, count("corrupt_blocks"), count("power_cuts")),
            (truth, 0, 1),
            "{temper:?}, seed {seed}"
        );
    }
}

#[test]
#[ignore = "needs root"]
fn a_killed_process_proves_nothing_and_its_drive_is_only_read() {
    let (device, folder) = (LoopDevice::sparse(64, "--direct-io=on"), scratch());
    let consent = format!("--destroy {}", device.name);
    kill_in_mid_write(
        ssdlab(&format!("review --plan power-cut --out result {consent}")).arg(&device.path),
        folder.path(),
    );
    let torn = journal(folder.path()) + r#"{"acknowledged":{"writes":99999"#;
    fs::write(folder.path().join("result/journal.jsonl"), torn).unwrap();
    let before = device.counts();
    let result = ssdlab(&format!("resume result --json {consent}")).current_dir(&folder).json();
    assert_eq!(device.counts_since(before).bytes_written, 0);
    assert!(metrics(&result)["checked_writes"].as_f64() > Some(0.0) && metrics(&result)["power_cuts"] == 0.0);
    assert!(claim(&result, "no-power-cut").contains("proves nothing"));

    // A second round adds up. Its eighth block is at rest.
    ssdlab("resume result --again").current_dir(&folder).fails(2, &["--destroy"]);
    kill_in_mid_write(&mut ssdlab(&format!("resume result --again {consent}")), folder.path());
    let drive = File::options().write(true).open(&device.path).unwrap();
    drive.write_all_at(b"rot", (1 << 20) + 7 * 16384 + 100).and_then(|()| drive.sync_all()).unwrap();
    drop(drive);
    let result = resume(folder.path(), 1);
    assert_eq!([&metrics(&result)["lost_writes"], &metrics(&result)["corrupt_blocks"]], [0.0, 1.0]);
    let text = claim(&result, "loses-flushed-data");
    assert!(
        text.contains("in 1 of 2 rounds") && text.contains("at rest") && text.contains("no sign"),
        "{text}"
    );
    assert_eq!(result["assessment"]["uses"]["server"]["verdict"], "poor");
}

#[test]
#[ignore = "needs root"]
fn losses_are_dated_past_the_last_lap_and_a_later_test_is_no_loss() {
    let (device, folders) = (LoopDevice::sparse(64, "--direct-io=on"), [scratch(), scratch()]);
    let review = format!(
        "review {} --plan power-cut --set span=1MiB --out result --destroy {}",
        device.path, device.name
    );
    for folder in &folders {
        kill_in_mid_write(&mut ssdlab(&review), folder.path());
    }
    ssdlab("resume result").current_dir(&folders[0]).fails(2, &["a later power-cut test"]);

    let drive = File::options().write(true).open(&device.path).unwrap();
    drive.write_all_at(&vec![0; 1 << 20], 1 << 20).and_then(|()| drive.sync_all()).unwrap();
    drop(drive);
    let stored = ssdlab_model::result::read(&folders[1].path().join("result")).unwrap();
    let whole_round = stored.open_cut().unwrap().age_of(0).as_secs();
    let found = metrics(&resume(folders[1].path(), 1))["oldest_loss_seconds"].as_f64().unwrap();
    assert!((found - whole_round).abs() < 1e-3, "{found} for {whole_round}");
}

#[test]
#[ignore = "needs root"]
fn a_folder_is_found_where_it_is_mounted_next_and_an_empty_mount_point_is_no_loss() {
    let (device, folder) = (LoopDevice::sparse(64, ""), scratch());
    tool("mkfs.ext4", ["-q", &device.path]);
    let (first, place) = (Mount::new(&device.path), |mount: &Mount| mount.path().to_owned());
    let review = || ssdlab("review --plan power-cut --size 16MiB --out result");
    review().arg(place(&first)).current_dir(&folder).fails(2, &["cutting the power", "--yes"]);
    kill_in_mid_write(review().arg("--yes").arg(place(&first)), folder.path());
    wait_until(|| {
        Command::new("umount").arg(place(&first)).stderr(Stdio::null()).status().unwrap().success()
    });
    ssdlab("resume result").current_dir(&folder).fails(2, &["mount that drive again"]);
    let second = Mount::new(&device.path);
    assert_eq!(metrics(&resume(folder.path(), 0))["lost_writes"], 0.0);
    assert_eq!(fs::read_dir(place(&second)).unwrap().count(), 2, "the test file and lost+found");
}

#[test]
#[ignore = "needs root"]
fn the_users_switch_makes_rounds_unattended() {
    let (drive, folder) = (VolatileDrive::mount(Temper::Lying, 1), scratch());
    let switch = "switch() { touch $1; while [ -e $1 ]; do sleep 0.02; done; }; switch";
    let mut review =
        ssdlab("review --plan power-cut --set cuts=2 --set time=300ms --destroy drive --out result");
    review.arg(drive.path()).args(["--power-switch", switch]).current_dir(&folder);
    let mut running = Background(review.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let mut lost = 0;
    for position in ["off", "on", "off", "on"] {
        let asked = folder.path().join(position);
        wait_until(|| asked.exists());
        if position == "off" {
            drive.cut_now()
        } else {
            lost += drive.restore_power().lost
        }
        fs::remove_file(asked).unwrap();
    }
    assert_eq!(running.0.wait().unwrap().code(), Some(1));
    let result = ssdlab("show result --json").current_dir(&folder).json();
    assert_eq!([&metrics(&result)["power_cuts"], &metrics(&result)["lost_writes"]], [2.0, lost as f64]);
}
