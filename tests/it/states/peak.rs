//! A peak is the speed in the write cache.

use super::review;
use crate::support::{assert_within, number};

/// The profile's link takes 5,000 MB/s and its controller 500,000 writes a second. Past the cache it does 1,442 MB/s.
#[test]
fn a_peak_write_is_the_speed_in_the_cache_however_soon_that_fills() {
    for capacity in ["16GB", "2GiB"] {
        let tests =
            review(&format!("sim:tlc-nvme-1tb,capacity={capacity}"), "tests = ['peak']", "--set time=2s");
        let peak = &tests["peak"];
        assert_within(3.0, number(&peak["metrics"]["sequential_write_mb_per_s"]), 5000.0);
        assert_within(3.0, number(&peak["metrics"]["random_write_iops"]), 500_000.0);
        assert!(peak["warnings"].as_array().unwrap().is_empty(), "{}", peak["warnings"]);
    }
}

/// Its 16 dies program 189 MB/s, by the closed form of their pages and times, and its link takes 511.
#[test]
fn a_drive_with_no_cache_is_not_given_the_speed_of_its_buffer() {
    let tests = review("sim:neutron-120,capacity=8GB", "tests = ['peak']", "--set time=2s");
    assert_within(5.0, number(&tests["peak"]["metrics"]["sequential_write_mb_per_s"]), 189.0);
}
