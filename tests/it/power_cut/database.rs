//! `postgres` on a drive behind FUSE, whose syncs it can count.

use crate::support::volatile_drive::{Temper, VolatileDrive};
use crate::support::{Expect, number, scratch, ssdlab};

#[test]
#[ignore = "needs root"]
fn each_way_of_syncing_waits_for_the_drive_and_clients_share_a_sync() {
    let (drive, folder) = (VolatileDrive::mount(Temper::Honest, 0), scratch());
    let mut review =
        ssdlab("review --plan postgres --set time=50ms --set clients=1,8 --destroy drive --json");
    let result = review.arg(drive.path()).current_dir(&folder).json();
    let test = &result["tests"]["postgres"];
    let measured = test["measurements"].as_array().unwrap();
    let writes: f64 = measured.iter().map(|own| number(&own["write"]["ios"])).sum();
    assert!(
        (writes..writes + 10.0).contains(&(drive.syncs() as f64)),
        "{writes} writes, {} syncs",
        drive.syncs()
    );
    let shared = measured.iter().find(|own| own["id"] == "fdatasync" && own["at"]["clients"] == 8.0).unwrap();
    let commits = number(&test["metrics"]["fdatasync_8_commits_per_second"]);
    crate::support::assert_within(0.1, commits, 8.0 * number(&shared["write"]["iops"]));
}
