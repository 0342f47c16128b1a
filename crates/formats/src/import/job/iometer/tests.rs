use ssdlab_model::plan::{Pause, Step, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::read;
use crate::import::job::Job;

const MAIL: &str = include_str!("../../../../../../tests/fixtures/import/job.icf");

fn tests(job: &Job) -> Vec<(&str, &Workload)> {
    let workloads = job.plan.tests.iter().map(|test| match &test.steps[..] {
        [Step::Workload { workload, .. }] => (test.name.as_str(), workload),
        steps => panic!("{steps:?}"),
    });
    workloads.collect()
}

fn names(text: &str) -> Vec<String> {
    read(text, &[]).unwrap().plan.tests.into_iter().map(|test| test.name).collect()
}

#[test]
fn workers_run_their_specifications_in_step() {
    let job = read(MAIL, &[]).unwrap();
    let [("mail-4k-and-32k-qd4-2-workers", mail), ("log-qd4", log)] = tests(&job)[..] else {
        panic!("{job:?}")
    };
    let mix: Vec<_> =
        mail.streams[0].mix.iter().map(|a| (a.weight, a.op, a.size.0, a.align.0, a.random)).collect();
    let expected = [
        (40.0, Op::Read, 4096, 4096, true),
        (40.0, Op::Write, 4096, 4096, true),
        (5.0, Op::Read, 32_768, 512, true),
        (15.0, Op::Read, 32_768, 512, false),
    ];
    assert_eq!(mix, expected);
    let second = &mail.streams[1];
    assert_eq!((second.offset, second.span), (Extent::Exactly(Bytes::mib(1)), Extent::UpTo(Bytes::mib(64))));
    assert_eq!((mail.streams[0].data, second.data), (Data::Reused, Data::Random));
    assert_eq!((mail.ramp, second.limit.time), (Nanos::secs(5), Some(Nanos::secs(90))));
    assert_eq!(log.streams[0].pause, Some(Pause { time: Nanos::millis(10), every: 4 }));
    assert_eq!(job.plan.file_size, Some(Bytes::mib(65)));
}

#[test]
fn each_step_of_a_cycle_is_a_test() {
    assert_eq!(
        names(&MAIL.replace("NORMAL", "CYCLE_OUTSTANDING_IOS"))[4..],
        ["log-qd1", "log-qd2", "log-qd4", "log-qd8"]
    );
    let expected = ["mail-4k-and-32k-qd4", "mail-4k-and-32k-qd4-2-workers", "log-qd4"];
    assert_eq!(names(&MAIL.replace("NORMAL", "CYCLE_WORKERS")), expected);
}

#[test]
fn specifications_alone_need_a_time() {
    let alone = &MAIL[MAIL.find("'ACCESS").unwrap()..MAIL.find("'MANAGER").unwrap()];
    assert!(read(alone, &[]).unwrap_err().to_string().contains("--var time="));
    let job = read(alone, &[("time".into(), "3s".into()), ("depth".into(), "32".into())]).unwrap();
    assert_eq!(tests(&job)[1].1.describe(), "64 KiB sequential write, QD32");
}

#[test]
fn what_cannot_be_followed_is_refused_by_line() {
    for (from, to, phrase) in [
        ("10,4,0,0", "10,4,0,512", "line 28: ssdlab cannot follow a `reply`"),
        ("4096,80,", "4096,70,", "line 21: the rows of `Mail; 4k and 32k` add up to 90%"),
        ("4096,80,", "SIZE,80,", "line 23: `SIZE,80"),
        ("4,DISABLED", "4,ENABLED", "line 39: ssdlab cannot follow `test connection rate`"),
        ("\tDISK", "\tNETWORK,TCP", "line 34: ssdlab has no network workers"),
        ("\tIdle", "\tLgo", "there is no access specification `Lgo`"),
        ("EXPONENTIAL", "EXPONENTAIL", "the step type is not known"),
        ("NORMAL", "INCREMENT_TARGETS_SERIAL", "line 17: ssdlab cannot follow the test type"),
        ("'Number of", "'Count of", "line 39: `4,DISABLED,1,DISABLED,0`: ssdlab does not know the label"),
        ("'END manager list\nVersion 1.1.0", "", "cut short"),
    ] {
        let message = read(&MAIL.replace(from, to), &[]).unwrap_err().to_string();
        assert!(message.contains(phrase), "`{phrase}` is not in: {message}");
    }
}

#[test]
fn workers_of_different_targets_do_not_load_ours_together() {
    let apart = MAIL.replacen("PHYSICALDRIVE:9", "D: \"data\"", 1);
    let refusal = read(&apart, &[]).unwrap_err().to_string();
    assert!(refusal.contains("--var target=NAME") && refusal.contains("LAB/PHYSICALDRIVE:9"), "{refusal}");
    for (target, workers) in [("d:", "Worker 1"), ("PHYSICALDRIVE:9", "Worker 2")] {
        let job = read(&apart, &[("target".into(), target.into())]).unwrap();
        assert_eq!(tests(&job)[0].1.streams.iter().map(|stream| &stream.name).collect::<Vec<_>>(), [workers]);
    }
}

#[test]
fn a_depth_that_is_given_holds_against_a_cycle() {
    let job =
        read(&MAIL.replace("NORMAL", "CYCLE_OUTSTANDING_IOS"), &[("depth".into(), "32".into())]).unwrap();
    assert_eq!(
        tests(&job).iter().map(|(_, workload)| workload.streams[0].depth).collect::<Vec<_>>(),
        [32, 32]
    );
}
