//! Each test on a simulated drive that was built to show one thing.

use super::{review, tone};
use crate::support::{assert_within, number, warning_codes};

/// Writes 4 KiB every 250 µs, or 16.4 MB/s.
const SLOW: &str = "sim:reference,capacity=256MiB,dies=4,channels=4,program=1ms";

#[test]
fn the_cliff_comes_when_the_spare_area_is_used_up() {
    let test = review(SLOW, "consistency", "time=60s");
    assert_within(3.0, number(&test["metrics"]["burst_iops"]), 4000.0);
    assert_within(5.0, number(&test["metrics"]["cliff_seconds"]), 0.28 * 65536.0 / 4000.0);
    assert!(number(&test["metrics"]["steady_cv"]) < 0.05);
    assert_eq!((tone(&test, "settles at"), warning_codes(&test)), ("strength", vec![]));
}

#[test]
fn a_test_that_ends_too_soon_is_not_steady() {
    let before = review(SLOW, "consistency", "time=4s");
    assert!(before["metrics"].get("cliff_seconds").is_none());
    assert_eq!((tone(&before, "has a cliff"), warning_codes(&before)), ("inconclusive", vec!["not-steady"]));
    assert_eq!(warning_codes(&review(SLOW, "consistency", "time=10s")), ["not-steady"]);
}

#[test]
fn stalls_are_named_and_leave_the_cliff_visible() {
    let test = review(&format!("{SLOW},gc_stall=2500ms"), "consistency", "time=60s");
    assert_eq!(tone(&test, "Writes stall"), "weakness");
    assert!(
        number(&test["metrics"]["stalled_seconds"]) > 10.0 && number(&test["metrics"]["steady_cv"]) > 0.5
    );
    assert!((4.0..7.0).contains(&number(&test["metrics"]["cliff_seconds"])), "{test}");
}

#[test]
fn an_erased_share_is_as_good_as_spare_area() {
    let test = review(&format!("{SLOW},spare=10%"), "spare-area", "time=50s spare=0%,25%");
    let built_in = review(&format!("{SLOW},spare=46.7%"), "consistency", "time=50s");
    let roomy = number(&test["metrics"]["steady_iops_25_percent"]);
    assert_within(5.0, roomy, number(&built_in["metrics"]["steady_iops"]));
    assert!(roomy > 2.0 * number(&test["metrics"]["steady_iops_0_percent"]));
    tone(&test, "Spare area buys speed");
}

#[test]
fn trim_restores_only_a_drive_that_honours_it() {
    for settings in ["time=20s", "time=20s sequential_pass=true"] {
        assert_eq!(review(SLOW, "trim", settings)["metrics"]["trim_restores"], true);
        assert_eq!(review(&format!("{SLOW},trim=off"), "trim", settings)["metrics"]["trim_restores"], false);
    }
    let unharmed = review(&format!("{SLOW},trim=off"), "trim", "time=1s");
    assert!(unharmed["metrics"].get("trim_restores").is_none());
    assert_eq!(tone(&unharmed, "little to restore"), "inconclusive");
}

#[test]
fn a_cache_has_a_size_that_shrinks_and_comes_back() {
    let test = review("sim:reference,capacity=1GiB,slc=256MiB,slc_floor=10%", "write-cache", "");
    let metric = |key: &str| number(&test["metrics"][key]);
    assert_within(2.0, metric("cache_bytes"), 256.0 * 1024.0 * 1024.0);
    assert_within(5.0, metric("filled_cache_bytes") / metric("cache_bytes"), 1.0 - 0.9 * 0.75);
    assert!(metric("cached_mb_per_s") > 2.0 * metric("sustained_mb_per_s"));
    assert_eq!(metric("recovery_seconds"), 5.0, "the drive starts to fold after a second");
}

#[test]
fn heat_is_not_taken_for_a_cache() {
    let hot = format!("{SLOW},heat_time=10s,throttle_at=31,throttle_speed=40%");
    let test = review(&hot, "write-cache", "");
    assert!(test["metrics"].get("cache_bytes").is_none(), "{test}");
    assert_eq!(tone(&test, "throttles for heat"), "weakness");
    let both = review(&format!("{hot},slc=64MiB"), "write-cache", "");
    assert_within(5.0, number(&both["metrics"]["cache_bytes"]), 64.0 * 1024.0 * 1024.0);
}

#[test]
fn a_soak_finds_when_the_temperature_reaches_its_limit() {
    // From 25 °C, 2 W at 30 °C a watt reach 55 °C, half of their rise, after ln 2 time constants.
    let drive = format!(
        "{SLOW},read=1ms,idle_watts=0,active_watts=2,link_watts=0,die_watts=0,celsius_per_watt=30,heat_time=20s"
    );
    let test = review(&format!("{drive},throttle_at=55"), "heat-soak", "time=60s cool_time=5min");
    assert_within(8.0, number(&test["metrics"]["throttle_seconds"]), 20.0 * 2f64.ln());
    assert_within(
        5.0,
        number(&test["metrics"]["final_mb_per_s"]) / number(&test["metrics"]["initial_mb_per_s"]),
        0.5,
    );
    assert_eq!(review(&drive, "heat-soak", "time=120s")["metrics"]["throttles"], false);
    assert_eq!(tone(&review(&drive, "heat-soak", "time=10s"), "finish warming"), "inconclusive");
}

#[test]
fn each_power_state_shows_as_its_time_to_wake() {
    let sleepy = format!("{SLOW},doze_after=50ms,doze_wake=1ms,sleep_after=2s,sleep_wake=30ms");
    let test = review(&sleepy, "idle-wake", "");
    assert_within(2.0, number(&test["metrics"]["wake_us"]) - number(&test["metrics"]["awake_us"]), 30_000.0);
    assert_eq!(test["metrics"]["sleep_after_seconds"], 0.1);
    assert_eq!(tone(&test, "after 3 s of idle"), "weakness");
    assert!(review(SLOW, "idle-wake", "")["metrics"].get("sleep_after_seconds").is_none());
}

#[test]
fn a_cache_is_not_taken_for_compression() {
    let cached = "sim:reference,capacity=1GiB,slc=192MiB,link_write=400MB/s";
    let rested = review(cached, "compressibility", "time=1s span=64MiB");
    assert_within(3.0, number(&rested["metrics"]["sequential_write_percent_of_max"]), 100.0);
    let hurried = review(cached, "compressibility", "time=1s rest=0s span=64MiB");
    assert!(hurried["metrics"].get("sequential_write_percent_of_max").is_none(), "{hurried}");
    assert!([rested, hurried].iter().all(|test| test["metrics"]["compresses"] == false));
}
