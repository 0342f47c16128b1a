use ssdlab_model::hardware::Array;
use ssdlab_model::result::{Activity, DriveState, Origin, Review, Status, TargetKind};
use ssdlab_model::units::{Bytes, Extent};

use crate::analyse;
use crate::compare::{likeness, names, scalings, unlike};
use crate::fixtures::{review, step};

fn changed(change: impl FnOnce(&mut Review)) -> Review {
    let mut review = review("B", 500);
    change(&mut review);
    review
}

fn with_time(time: &str) -> Review {
    changed(|review| review.header.plan.tests[0].params = [("time".to_owned(), time.to_owned())].into())
}

#[test]
fn each_difference_of_conditions_is_named() {
    let cases = [
        (changed(|b| b.header.origin = Origin::Simulated), "simulated, not real"),
        (
            changed(|b| b.header.origin = Origin::Imported { tool: "fio-3.41".to_owned() }),
            "imported from fio, not real",
        ),
        (changed(|b| b.header.target.kind = TargetKind::Folder), "file-based, not on the whole drive"),
        (changed(|b| b.header.target.capacity = Bytes::gib(8)), "span 8 GiB, not the whole drive"),
        (changed(|b| b.runs[0].measurements[0].state = DriveState::Fresh), "drive state fresh, not as found"),
        (
            changed(|b| b.header.plan.tests[0].steps.push(step(Extent::WHOLE))),
            "a different workload under the same name",
        ),
    ];
    for (other, reason) in cases {
        assert_eq!(unlike(&review("A", 250), &other, "reads")[0], reason);
    }
    assert_eq!(unlike(&with_time("60s"), &with_time("20s"), "reads"), ["time 20s, not 60s"]);
    let imported = changed(|b| b.header.origin = Origin::Imported { tool: "fio-3.41".to_owned() });
    assert_eq!(unlike(&with_time("60s"), &imported, "reads"), ["imported from fio, not real"]);
    assert_eq!(unlike(&with_time("60s"), &with_time("1min"), "reads"), [""; 0]);
}

#[test]
fn a_span_that_shrank_to_a_small_target_is_another_span() {
    let capped = |gigabytes| {
        let mut review = review("A", gigabytes);
        review.header.plan.tests[0].steps = vec![step(Extent::UpTo(Bytes::gib(8)))];
        review
    };
    assert!(unlike(&capped(250), &capped(500), "reads").is_empty());
    assert_eq!(unlike(&capped(250), &capped(4), "reads"), ["span the whole drive, not 8 GiB"]);
}

#[test]
fn a_copy_that_shrank_is_another_copy() {
    let copy = |bytes| {
        changed(|review| {
            let measurement = &mut review.runs[0].measurements[0];
            (measurement.activity, measurement.stats.write.bytes) =
                (Activity::Copy(Default::default()), bytes);
        })
    };
    assert_eq!(unlike(&copy(28_600_000_000), &copy(8_000_000_000), "reads"), ["a copy of 8 GB, not 28.6 GB"]);
}

#[test]
fn the_same_share_or_the_same_amount_of_data_is_the_same_state() {
    let filled = |gigabytes, percent| {
        let mut review = review("A", gigabytes);
        review.runs[0].measurements[0].state = DriveState::Filled { percent };
        review
    };
    assert!(unlike(&filled(250, 75.0), &filled(500, 75.0), "reads").is_empty());
    assert!(unlike(&filled(250, 3.4), &filled(2000, 0.4), "reads").is_empty());
    assert_eq!(unlike(&filled(250, 4.0), &filled(500, 75.0), "reads"), ["drive state 75% full, not 4% full"]);
}

#[test]
fn capacity_and_host_split_nothing_and_unfinished_tests_are_left_out() {
    let results = [
        review("A", 250),
        changed(|b| b.header.origin = Origin::Simulated),
        changed(|b| b.header.system.host = Some("attic".to_owned())),
        changed(|b| b.runs[0].status = Status::Pending),
    ];
    let found = likeness(&results, "reads");
    assert_eq!(found.groups.iter().map(|group| &group.members[..]).collect::<Vec<_>>(), [&[0, 2][..], &[1]]);
    assert_eq!(found.remarks, ["Measured with different hosts: attic; bench."]);
}

#[test]
fn namesakes_are_told_apart() {
    let firmware =
        |version: &str| changed(|b| b.header.target.members[0].identity.firmware = Some(version.to_owned()));
    assert_eq!(
        names(&[firmware("1"), review("A", 1), firmware("2")]),
        ["B (firmware 1)", "A", "B (firmware 2)"]
    );
    assert_eq!(names(&[firmware("1"), firmware("1")]), ["B", "B #2"]);
}

#[test]
fn a_stripe_and_an_md_array_are_set_against_their_own_model() {
    let faster = |array: &mut Review| array.runs[0].measurements[0].stats.read.bytes *= 2;
    let stripe = changed(|array| {
        array.header.target.members.extend(array.header.target.members.clone());
        array.header.target.capacity.0 *= 2;
        array.header.target.stripe = Some(Bytes::kib(64));
        faster(array);
    });
    let md = changed(|array| {
        let identity = &mut array.header.target.members[0].identity;
        identity.array = Some(Array { members: vec![identity.clone(); 3], ..Array::default() });
        faster(array);
    });
    let results = [review("A", 500), review("B", 250), stripe, review("B", 500), md].map(analyse);
    let found = scalings(&results);
    assert_eq!(
        found.iter().map(|(array, single, s)| (*array, *single, s.members)).collect::<Vec<_>>(),
        [(2, 3, 2), (4, 3, 3)]
    );
    let speed = found[0].2.rows.iter().find(|row| row.key == "read_mb_per_s").unwrap();
    assert_eq!((speed.ratio, speed.unlike.len()), (2.0, 0));
}
