//! `--within` and `--max-write`.

use std::fs;
use std::path::Path;

use serde_json::Value;
use ssdlab_model::result;

use crate::report::readable;
use crate::support::{Expect, number, scratch, ssdlab};

/// Slow, so that hours take few requests. Its time for a fill is what the forecast cannot know.
fn drive(megabytes_per_second: u32, capacity: &str) -> String {
    let (speed, iops) = (megabytes_per_second, megabytes_per_second * 10);
    format!(
        "sim:reference,capacity={capacity},read_iops={iops},write_iops={iops},link_read={speed}MB/s,link_write={speed}MB/s"
    )
}

/// By the simulator's clock, which starts with the review.
fn seconds_taken(out: &Path) -> f64 {
    result::read(out).unwrap().runs.iter().filter_map(|run| run.last_heard()).fold(0.0, f64::max)
}

/// By the drive's own counter.
fn written(review: &Value) -> f64 {
    number(&review["health"]["after"][0]["host_written"])
        - number(&review["health"]["before"][0]["host_written"])
}

#[test]
fn full_fits_two_hours_on_drives_of_different_speeds_and_says_what_was_cut() {
    for (speed, capacity) in [(3, "1GiB"), (10, "2GiB"), (50, "1GiB")] {
        let folder = scratch();
        let review =
            ssdlab(&format!("review {} --plan full --within 2h --json --out", drive(speed, capacity)))
                .arg(folder.path())
                .json();
        let hours = seconds_taken(folder.path()) / 3600.0;
        println!("{speed} MB/s: {hours:.3} h");
        assert!((1.0..=2.2).contains(&hours) && review["complete"] == true, "{speed} MB/s took {hours} h");
        let tests = &review["tests"];
        assert_eq!([&tests["peak"]["status"], &tests["peak"]["labels"][0]], ["done", "shortened"]);
        assert_eq!(tests["degrade-recover"]["reason"], "it was left out, to fit the review in 2 h");
        let page = readable(&folder.path().join("report.html"));
        assert!(
            page.contains("The review was cut to fit in 2 h. Shortened: peak,")
                && page.contains("degrade-recover."),
            "{page}"
        );
    }
}

#[test]
fn a_test_that_outlasts_its_forecast_is_broken_off() {
    let folder = scratch();
    // Its link promises far more than its flash gives.
    let slow = "sim:reference,capacity=1GiB,read_iops=20,write_iops=20";
    let review = ssdlab(&format!("review {slow} --only trim --set time=5s --within 100s --json --out"))
        .arg(folder.path())
        .fails(1, &["no test could finish"]);
    let review: Value = serde_json::from_slice(&review.stdout).unwrap();
    assert_eq!(review["tests"]["trim"]["reason"], "it was broken off, to fit the review in 1 min 40 s");
    assert!((100.0..=110.0).contains(&seconds_taken(folder.path())));
}

#[test]
fn a_budget_that_leaves_out_every_test_is_refused() {
    let folder = scratch();
    for target in ["sim:tlc-nvme-1tb", "."] {
        ssdlab(&format!("review {target} --plan evening --max-write 1MB"))
            .current_dir(&folder)
            .fails(2, &["no test fits", "--max-write"]);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_dry_run_shows_the_outcome() {
    let dry_run = |options: &str| ssdlab(&format!("review null: --size 4TB --dry-run {options}"));
    let forecast = dry_run("--plan full --within 2h --max-write 3TB --json").json();
    assert!((3600.0..=7200.0).contains(&number(&forecast["most_seconds"])), "{forecast:#}");
    assert_eq!(number(&forecast["max_bytes_written"]), 3e12);
    assert!(
        forecast["tests"]["four-corners"]["shortened"]
            .as_str()
            .unwrap()
            .contains("sequential span up to 64GiB, not 100%")
    );
    assert_eq!(forecast["tests"]["spare-area"]["status"], "skipped");
    assert!(dry_run("--plan full --within 2h").succeeds().contains("left out"));
    assert!(number(&dry_run("--plan evening --json").json()["most_seconds"]) <= 4.0 * 3600.0);
    assert!(dry_run("--within 1h --json").json()["tests"]["four-corners"]["shortened"].is_null());
    dry_run("--only consistency --within 1min")
        .fails(2, &["no test fits in 1 min", "`consistency` takes about"]);
}

#[test]
fn a_shortened_test_is_ranked_apart_in_words() {
    let folder = scratch();
    for (out, budget) in [("full", ""), ("short", "--within 5min")] {
        ssdlab(&format!(
            "review {} --only four-corners {budget} --name {out} --out {out}",
            drive(10, "64MiB")
        ))
        .current_dir(&folder)
        .succeeds();
    }
    ssdlab("report full short --out page.html").current_dir(&folder).succeeds();
    let page = readable(&folder.path().join("page.html"));
    assert!(
        page.contains(
            "Ranked separately: sequential time 20s, not 1min; time 1min, not 3min short shortened"
        ),
        "{page}"
    );
}

#[test]
fn the_limit_on_writes_holds_by_the_drives_own_counter() {
    // The first drive is far faster than the forecast takes it to be, so only stopping a test keeps the limit.
    let fast = "sim:tlc-nvme-1tb,capacity=1GiB,slc=512MiB";
    for (target, options, limit) in [
        (fast, "--only transfer-size --set bs=1MiB --set span=16MiB", 1e9),
        (&drive(50, "512MiB"), "--plan full --set flush.time=1s", 6e9),
    ] {
        let folder = scratch();
        let review = ssdlab(&format!("review {target} {options} --max-write {limit} --json --out"))
            .arg(folder.path())
            .json();
        let runs = result::read(folder.path()).unwrap().runs;
        let counted: u64 = runs
            .iter()
            .flat_map(|run| &run.measurements)
            .filter_map(|m| Some(m.evidence.truth?.host_written.0))
            .sum();
        assert!((limit / 2.0..=limit).contains(&(counted as f64)), "{counted} of {limit}");
        assert!(written(&review) <= limit && review["complete"] == true);
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn the_limit_on_writes_holds_by_the_kernels_counter_through_a_kill_and_a_resume() {
    let (device, folder) = (crate::support::loop_device::LoopDevice::sparse(64, ""), scratch());
    let plan = folder.path().join("plan.toml");
    let write_plan = |tests: &[(&str, &str)]| {
        let test = |(name, rest): &(&str, &str)| {
            format!("[[tests]]\nname = '{name}'\nsteps = [{{ rw = 'randwrite', bs = '64k', {rest} }}]\n")
        };
        fs::write(&plan, tests.iter().map(test).collect::<String>()).unwrap();
    };
    write_plan(&[
        ("paced", "rate = 50, time = '3s'"),
        ("threads", "threads = 4, qd = 8, time = '5ms', ramp = '5ms'"),
        ("more", "qd = 8, time = '5ms'"),
    ]);
    let (before, out) = (device.counts(), folder.path().join("result"));
    let mut review =
        ssdlab(&format!("review {} --destroy {} --max-write 80MB --plan", device.path, device.name));
    let mut child = super::start(review.arg(&plan).arg("--out").arg(&out));
    super::wait_until(|| super::journal(&out).contains("{\"sample"));
    child.kill().and_then(|()| child.wait()).unwrap();
    ssdlab(&format!("resume --destroy {}", device.name)).arg(&out).succeeds();
    assert!((9_000_000..=80_000_000).contains(&device.counts_since(before).bytes_written));

    // One write that no forecast could fit to the byte. A fast machine has it broken off and a slow one does not, so
    // a small test goes first: a review that measured nothing would exit 1.
    write_plan(&[
        ("small", "bytes = '1MB'"),
        ("flood", "threads = 4, qd = 8, time = '1ms', ramp = '10ms', bytes = '1MB'"),
    ]);
    let before = device.counts();
    let mut review =
        ssdlab(&format!("review {} --destroy {} --max-write 30MB --json --plan", device.path, device.name));
    review.arg(&plan).arg("--out").arg(folder.path().join("flood")).succeeds();
    assert!((2_000_000..=30_000_000).contains(&device.counts_since(before).bytes_written));
}
