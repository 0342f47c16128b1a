//! A review survives being killed at any moment.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use super::{journal, short_review, start, wait_until};
use crate::support::loop_device::LoopDevice;
use crate::support::{Expect, number, scratch, ssdlab};

/// How much of the measurement that was under way at `killed` has no sample.
fn seconds_lost(journal: &str, killed: f64) -> f64 {
    let mut covered_until = None;
    for record in journal.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        if let Some(started) = record["measurement_began"]["started"].as_f64() {
            covered_until = Some(started);
        } else if record["sample"].is_object() {
            covered_until = covered_until.map(|until| until + number(&record["sample"]["length"]) / 1e9);
        } else if record["measurement_ended"].is_object() {
            covered_until = None;
        }
    }
    covered_until.map_or(0.0, |until| killed - until)
}

fn kill_and_resume(after: Duration) {
    let (tested, results) = (scratch(), scratch());
    let out = results.path();
    let mut child = start(short_review(".", out).args(["--set", "second.time=4s"]).current_dir(&tested));
    wait_until(|| journal(out).contains("test_began"));
    std::thread::sleep(after);
    let killed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64();
    child.kill().unwrap();
    child.wait().unwrap();
    let kept = journal(out);
    assert!(seconds_lost(&kept, killed) <= 2.0, "killed after {after:?}");

    let before = ssdlab("show --json").arg(out).json();
    let resumed = ssdlab("resume --json").arg(out).json();
    assert_eq!(resumed["complete"], true);
    assert!(journal(out).starts_with(&kept));
    for (name, test) in
        before["tests"].as_object().unwrap().iter().filter(|(_, test)| test["status"] == "done")
    {
        assert_eq!(resumed["tests"][name]["metrics"], test["metrics"]);
    }
}

#[test]
fn twenty_kills_each_lose_at_most_two_seconds_and_resume_to_a_complete_result() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(20);
    let moments: Vec<_> = (0..20).map(|_| Duration::from_millis(random.random_range(0..4600))).collect();
    for batch in moments.chunks(10) {
        std::thread::scope(|scope| {
            batch.iter().for_each(|after| _ = scope.spawn(|| kill_and_resume(*after)))
        });
    }
}

#[test]
fn a_resumed_test_gets_the_state_that_earlier_tests_set_even_after_a_torn_record() {
    let folder = scratch();
    short_review("sim:reference,capacity=256MiB", folder.path()).succeeds();
    let whole = journal(folder.path());
    std::fs::write(folder.path().join("journal.jsonl"), &whole[..whole.rfind("\"test_began\"").unwrap() + 5])
        .unwrap();
    assert_eq!(ssdlab("resume --json").arg(folder.path()).json()["complete"], true);
    let journal = journal(folder.path());
    let resumed = &journal[journal.find("\"resumed\"").unwrap()..];
    assert!(
        resumed.contains("\"erased\"")
            && resumed.contains("restore_fill")
            && resumed.contains("\"filled\":{\"percent\":100.0}")
    );
    assert_eq!(ssdlab("show --json").arg(folder.path()).json()["complete"], true);
}

#[test]
#[ignore = "needs root"]
fn a_drive_is_found_by_its_identity_and_guarded_again() {
    let (images, results) = (scratch(), scratch());
    let [ours, other] = ["ours", "other"].map(|name| images.path().join(name));
    for image in [&ours, &other] {
        std::fs::write(image, vec![9; 8 << 20]).unwrap();
    }
    let device = LoopDevice::over(&ours, "");
    let mut child = start(short_review(&device.path, results.path()).args([
        "--destroy",
        &device.name,
        "--set",
        "second.time=3s",
    ]));
    wait_until(|| journal(results.path()).contains("test_ended"));
    child.kill().unwrap();
    child.wait().unwrap();
    drop(device);
    wait_until(|| crate::support::tool("losetup", ["--associated", ours.to_str().unwrap()]).is_empty());
    let _usurper = LoopDevice::over(&other, "");
    let moved = LoopDevice::over(&ours, "");
    ssdlab("resume").arg(results.path()).fails(2, &[&format!("--destroy {}", moved.name)]);
    let resumed = ssdlab("resume --json --destroy").arg(&moved.name).arg(results.path()).json();
    assert_eq!(resumed["complete"], true);
    assert!(std::fs::read(&other).unwrap() == vec![9; 8 << 20]);
}
