//! Series whose plain reading is known, and which are easily misread.

use std::fs;

use serde_json::Value;

use super::{ids, review, tone};
use crate::support::{Expect, assert_within, fixture, number, scratch, ssdlab};

fn import(table: &str, flags: &str) -> Value {
    let folder = scratch();
    fs::write(folder.path().join("a.csv"), table).unwrap();
    let result = ssdlab(&format!("import a.csv --out result --json {flags}")).current_dir(&folder).json();
    result["tests"].as_object().unwrap().values().next().unwrap().clone()
}

fn case(name: &str, flags: &str) -> Value {
    import(&fs::read_to_string(fixture("cases").join(name)).unwrap(), flags)
}

/// A row for each 4 MiB of these stretches, which are given in MiB and MB/s.
fn along(stretches: &[(u32, f64)]) -> String {
    let (mut table, mut now) = ("seconds,mb_per_s\n".to_owned(), 0.0);
    for &(length, speed) in stretches {
        for _ in 0..length / 4 {
            now += 4.194304 / speed;
            table += &format!("{now:.9},{speed}\n");
        }
    }
    table
}

const IN_A_FILE: &str = "--as write-cache --file-based";

#[test]
fn the_floor_is_not_under_the_lowest_sample() {
    let test = case("floor-below-samples.csv", "--as consistency --capacity 960GB --bs 4k");
    assert!((201_305.0..205_000.0).contains(&number(&test["metrics"]["floor_iops"])), "{}", test["metrics"]);
}

#[test]
fn every_comeback_is_counted() {
    let test = case("comebacks.csv", IN_A_FILE);
    assert_eq!(ids(&test), ["cache", "comeback"]);
    tone(&test, "comes back 6 times");
    tone(&test, "16 s at the longest");
}

#[test]
fn spikes_that_follow_a_comeback_are_a_cycle() {
    let test = case("cycle-spikes.csv", IN_A_FILE);
    assert_eq!(ids(&test), ["cache", "comeback", "cycle"]);
    assert_within(1.0, number(&test["metrics"]["period_seconds"]), 15.0);
    tone(&test, "comes back once");
    tone(&test, "14 times");

    // Crests like the cycle's own, but long before it.
    let speed = |second: u32| {
        if second <= 10 || (51..56).contains(&second) || (second > 160 && second % 20 < 5) {
            2000
        } else {
            500
        }
    };
    let rows: String = (1..=310).map(|second| format!("{second},{}\n", speed(second))).collect();
    let late = import(&format!("seconds,mb_per_s\n{rows}"), "--as write-cache");
    assert_eq!(ids(&late), ["cache", "comeback", "cycle"]);
    tone(&late, "peaks 8 times");
}

#[test]
fn a_plain_cache_is_found_in_a_file_at_any_ratio() {
    for (name, bytes, cached, after) in
        [("cache-1.9x.csv", 7.6e9, 950.0, 500.0), ("cache-2.1x-shoulder.csv", 7.8e9, 400.0, 190.0)]
    {
        let metrics = &case(name, IN_A_FILE)["metrics"];
        for (key, truth) in
            [("cache_bytes", bytes), ("cached_mb_per_s", cached), ("sustained_mb_per_s", after)]
        {
            assert_within(5.0, number(&metrics[key]), truth);
        }
    }
    let speed = |second: u32| if second <= 10 || (60..70).contains(&second) { 800 } else { 500 };
    let rows: String = (1..=120).map(|second| format!("{second},{}\n", speed(second))).collect();
    assert_eq!(ids(&import(&format!("seconds,mb_per_s\n{rows}"), IN_A_FILE)), ["cache", "comeback"]);
}

#[test]
fn a_slow_patch_is_not_the_end_of_a_cache() {
    let fast = |length| (length, 3000.0);
    for slow in [1.0, 10.0, 100.0] {
        let patch = (16, slow);
        for stretches in [
            &[fast(400), patch, fast(608)][..],
            &[fast(64), patch, fast(176)],
            &[fast(300), patch, fast(300), patch, fast(1400)],
            &[fast(1008), patch],
            &[fast(6000), patch, fast(2000)],
        ] {
            for flags in ["--as write-cache", IN_A_FILE] {
                let test = import(&along(stretches), flags);
                assert!(test["metrics"].get("cache_bytes").is_none(), "{stretches:?}: {}", test["findings"]);
            }
        }
    }
    let told = import(&along(&[fast(6000), (16, 1.0), fast(2000)]), "--as write-cache");
    tone(&told, "1.00 MB/s until 19 s, then holds about 3,000 MB/s");
    let within = import(&along(&[fast(2000), (16, 5.0), fast(2000), (8000, 500.0)]), "--as write-cache");
    assert!(within["metrics"]["cache_bytes"].as_f64().is_none_or(|bytes| bytes > 4e9), "{within}");
    let cached = import(&along(&[fast(400), (300, 500.0), (16, 1.0), (308, 500.0)]), "--as write-cache");
    assert_within(1.0, number(&cached["metrics"]["cache_bytes"]), 400.0 * 1_048_576.0);
}

/// Its cache is used up within 15 ms, and it takes 9 ms to wake. The release that stored the result found 70.2 MiB.
#[test]
fn a_brief_cache_is_found_on_a_drive_that_slept() {
    let test = review("sim:tlc-nvme-1tb,capacity=2GiB", "write-cache", "");
    let awake =
        review("sim:tlc-nvme-1tb,capacity=2GiB,doze_after=never,sleep_after=never", "write-cache", "");
    let stored = ssdlab("show --json").arg(fixture("version-1/brief-cache")).json();
    for test in [&test, &stored["tests"]["write-cache"]] {
        assert_within(5.0, number(&test["metrics"]["filled_cache_bytes"]), 70.2 * 1_048_576.0);
        for key in ["filled_cache_bytes", "cached_mb_per_s", "recovery_seconds"] {
            assert_within(5.0, number(&test["metrics"][key]), number(&awake["metrics"][key]));
        }
    }
}

#[test]
fn a_start_as_small_as_a_buffer_is_not_told_as_no_cache() {
    let test = import(&along(&[(24, 3000.0), (4072, 500.0)]), "--as write-cache --capacity 4GiB");
    tone(&test, "Only the first 24 MiB are written faster");
}

#[test]
fn noise_neither_hides_a_cache_nor_makes_one() {
    for (drive, truth) in [
        // It folds, in a square wave whose lower level has a rhythm of its own.
        (
            "sim:reference,capacity=256MiB,spare=7%,dies=2,channels=2,page=4KiB,program=1253us,\
             read=72us,erase=7ms,gc_efficiency=81%,idle_gc=25%,trim=on,compression=off,noise=2%,\
             noise_period=278ms,gc_variation=0%,slc=39845888,slc_cost=1,heat_time=8s,\
             throttle_at=95,slc_fold=83%,slc_resume=32%,slc_floor=51%",
            Some(39_845_888.0),
        ),
        // Noise slows the last of its cache, so that the step looks like a slide.
        (
            "sim:reference,capacity=256MiB,spare=22%,dies=4,channels=2,page=4KiB,program=1464us,\
             read=82us,erase=4ms,gc_efficiency=100%,idle_gc=25%,trim=on,compression=off,noise=8%,\
             noise_period=474ms,gc_variation=5%,slc=34603008,slc_cost=1,heat_time=6s,\
             throttle_at=95",
            Some(34_603_008.0),
        ),
        // It throttles just after its cache has ended.
        (
            "sim:reference,capacity=384MiB,spare=37%,dies=2,channels=1,page=4KiB,program=2043us,\
             read=107us,erase=8ms,gc_efficiency=56%,idle_gc=0%,trim=on,compression=2,noise=2%,\
             noise_period=53ms,gc_variation=11%,slc=39845888,slc_cost=1,heat_time=4s,\
             throttle_at=32,throttle_hysteresis=1,slc_fold=104%,slc_resume=36%,slc_floor=58%",
            Some(39_845_888.0),
        ),
        // It has none, and noise makes its first seconds fast.
        (
            "sim:reference,capacity=384MiB,spare=33%,dies=2,channels=1,page=4KiB,program=2202us,\
             read=44us,erase=6ms,gc_efficiency=100%,idle_gc=0%,trim=off,compression=off,noise=10%,\
             noise_period=290ms,gc_variation=8%,slc_cost=1,heat_time=8s,throttle_at=95,\
             slc_fold=118%,slc_resume=54%,slc_floor=83%",
            None,
        ),
    ] {
        let test = review(drive, "write-cache", "time=20s");
        match truth {
            Some(truth) => assert_within(10.0, number(&test["metrics"]["cache_bytes"]), truth),
            None => assert!(test["metrics"].get("cache_bytes").is_none(), "{}", test["findings"]),
        }
    }
}
