//! "Steady" is claimed only once garbage collection is at work. Shrunken drives hide this, so real sizes are tried.

use serde_json::Value;

use super::{measurements, notes, review};
use crate::support::{Expect, assert_within, fixture, number, ssdlab, warning_codes};

fn iops(test: &Value, id: &str) -> f64 {
    number(&measurements(test, id).last().unwrap()["write"]["iops"])
}

fn is_marked(test: &Value, key: &str) -> bool {
    test["metric_warnings"][key].as_array().is_some_and(|codes| codes.contains(&"not-steady".into()))
}

#[test]
#[ignore = "simulates 1.5 TB of writes"]
fn a_full_size_drive_is_steady_when_it_is_said_to_be() {
    let plan = std::fs::read_to_string(fixture("cases/steady-too-early.toml")).unwrap();
    let test = &review("sim:mx100-512", &plan, "")["early"];
    assert_within(10.0, iops(test, "first"), iops(test, "last"));
    assert_within(10.0, iops(test, "first"), 52_000.0);
    assert!(notes(test).contains("75% steady") && warning_codes(test).is_empty(), "{}", notes(test));
}

/// Five of these rounds write a thirtieth of the drive, as rounds of a minute do on a large one.
#[test]
fn level_rounds_on_a_drive_that_still_has_free_flash_are_not_taken_for_steady_state() {
    for (target, share) in [("mx100-512", "75%"), ("tlc-nvme-1tb", "75%"), ("enterprise-nvme-960", "100%")] {
        let writes = format!("rw = 'randwrite', bs = '4k', qd = 32, span = '{share}'");
        let plan = format!(
            "name = 'early'\nsteps = [{{ state = '{share} steady', time = '10ms' }}, {{ id = 'first', {writes}, bytes = '50%' }}, \
             {{ id = 'long', {writes}, bytes = '250%' }}, {{ id = 'last', {writes}, bytes = '50%' }}]"
        );
        let test = &review(&format!("sim:{target},capacity=2GB,gc_variation=0%,throttle_at=off"), &plan, "")
            ["early"];
        assert_within(10.0, iops(test, "first"), iops(test, "last"));
    }
}

#[test]
fn a_test_file_is_never_said_to_be_in_steady_state() {
    let plan = "name = 'file'\nsteps = [{ state = 'steady', time = '50ms', max_rounds = 5 }, \
                { id = 'after', rw = 'randwrite', bs = '4k', ios = 100 }]";
    let test = &review(".", plan, "--size 8MiB")["file"];
    assert!(test["warnings"].to_string().contains("Only a file or a part of the drive was written"));
    assert!(
        !notes(test).contains("state: steady") && measurements(test, "ageing").count() == 0,
        "{}",
        notes(test)
    );
}

/// This drive starts empty, so its SLC cache ends long before its free flash does. Collection later costs it a fifth.
#[test]
fn the_end_of_a_write_cache_is_not_taken_for_the_start_of_garbage_collection() {
    let target = "sim:tlc-nvme-1tb,capacity=8GB,slc=400MB,slc_floor=100%,slc_cost=1,program=28ms,write_iops=40000,throttle_at=off";
    let tests = review(target, "tests = ['snia-write-saturation']", "--set span=50% --set time=80s");
    let test = &tests["snia-write-saturation"];
    assert!(number(&test["metrics"]["cliff_seconds"]) < 5.0);
    assert!(is_marked(test, "steady_iops"), "{}", test["warnings"]);
}

#[test]
fn degrading_that_wrote_too_little_is_not_called_steady() {
    let degrade = |time: &str| {
        let options = format!(
            "--set time={time} --set trace=light-2010 --set degrade_rounds=2 --set steady_rounds=1 --set recovery_rounds=1"
        );
        review("sim:mx100-512,capacity=4GB", "tests = ['degrade-recover']", &options)["degrade-recover"]
            .take()
    };
    let (brief, long) = (degrade("20ms"), degrade("5s"));
    assert!(is_marked(&brief, "steady_mb_per_s") && !is_marked(&brief, "initial_mb_per_s"));
    assert!(!is_marked(&long, "steady_mb_per_s"), "{}", long["warnings"]);
}

/// The release that wrote this result took five level rounds for steady state.
#[test]
fn a_stored_result_that_claimed_steady_state_too_early_is_marked() {
    let test = &ssdlab("show --json").arg(fixture("version-1/steady-too-early")).json()["tests"]["early"];
    assert_eq!(warning_codes(test), ["not-steady"]);
    assert!(notes(test).contains("Not steady after 5 rounds"), "{}", notes(test));
}

/// Each steady state, against the same workload after two more capacities of writes. Full-size drives take hours, so
/// they run only when asked: `SSDLAB_FULL_SIZE=all`, or a list of targets.
#[test]
#[ignore = "can simulate tens of terabytes of writes"]
fn every_steady_state_holds_after_two_more_capacities() {
    const ALL: &str =
        "neutron-240 qlc-dramless-500 mx100-512 enterprise-nvme-960 tlc-nvme-1tb tlc-nvme-1tb,capacity=4TB";
    let asked = std::env::var("SSDLAB_FULL_SIZE").unwrap_or("mx100-512,capacity=2GB".to_owned());
    for target in if asked == "all" { ALL } else { &asked }.split_whitespace() {
        for (name, share) in [("75% steady", 75.0), ("steady", 100.0)] {
            let writes = format!("rw = 'randwrite', bs = '4k', qd = 32, span = '{share}%'");
            let plan = format!(
                "name = 'state'\nsteps = [{{ state = '{name}' }}, {{ id = 'first', {writes}, time = '5min' }}, \
                 {{ id = 'long', {writes}, bytes = '{}%' }}, {{ id = 'last', {writes}, time = '5min' }}]",
                200.0 * 100.0 / share
            );
            let test = &review(&format!("sim:{target}"), &plan, "")["state"];
            let (first, last) = (iops(test, "first"), iops(test, "last"));
            let is_claimed = !warning_codes(test).contains(&"not-steady");
            println!("{target}, {name}: {first:.0} IOPS, and later {last:.0}; claimed: {is_claimed}");
            assert!(!is_claimed || (first - last).abs() <= 0.1 * last);
        }
    }
}

#[test]
fn only_the_steady_figures_of_fill_states_are_in_doubt_when_its_rounds_are() {
    let options = "--set time=100ms --set max_rounds=2";
    let test = &review("sim:mx100-512,capacity=512MB", "tests = ['fill-states']", options)["fill-states"];
    assert!(is_marked(test, "steady_mb_per_s") && !is_marked(test, "empty_mb_per_s"));
}

#[test]
fn a_drive_that_is_filled_further_is_no_longer_called_steady() {
    let plan = "name = 'both'\nsteps = [{ state = '50% steady', time = '100ms' }, { id = 'all', rw = 'read', bs = '1m', ios = 9 }]";
    let test = &review("sim:reference,capacity=256MiB", plan, "")["both"];
    assert!(notes(test).contains("Drive state: full."), "{}", notes(test));
}
