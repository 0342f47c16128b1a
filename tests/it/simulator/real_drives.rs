//! The published results, on drives scaled down to 512 MiB.

use super::published::{Kind, Lab, Row};
use crate::support::{Expect, scratch, ssdlab};

#[track_caller]
fn reproduces(group: impl Fn(&Lab) -> Vec<Row>) {
    let run = |arguments: &str| {
        let folder = scratch();
        ssdlab(arguments).current_dir(folder.path()).json()
    };
    let rows = group(&Lab { ssdlab: &run, is_full_size: false });
    assert!(rows.iter().any(|row| matches!(row.kind, Kind::Prediction)), "a fit alone proves little");
    for row in rows {
        assert!(row.holds(), "{}: {} against {:?}", row.finding, row.simulated, row.published);
    }
}

#[test]
fn rated_sequential_speeds_alone_and_in_raid_0() {
    reproduces(|lab| lab.sequential());
}

#[test]
fn steady_state_with_more_and_less_spare_area() {
    reproduces(|lab| lab.consistency());
}

#[test]
fn small_requests_across_the_neutron_family() {
    reproduces(|lab| lab.low_depth());
}

#[test]
fn a_sandforce_with_random_data() {
    reproduces(|lab| lab.compression());
}

#[test]
fn a_sandforce_dirty_and_trimmed() {
    reproduces(|lab| lab.trim());
}
