//! Small results for tests.

use crate::hardware::{Identity, System};
use crate::plan::{Access, Plan, Step, Stream, Tag, Test, Workload};
use crate::request::Op;
use crate::result::{
    Activity, Header, Measurement, Member, Outcome, Review, Status, TargetInfo, TargetKind, TestRun,
};
use crate::units::{Bytes, Extent, Nanos};

pub(crate) const BEGAN: f64 = 1_740_837_900.0;

/// A whole real drive, with one finished test `reads` of 10 s at 500 MB/s.
pub(crate) fn review(label: &str, gigabytes: u64) -> Review {
    let capacity = Bytes(gigabytes * 1_000_341_000);
    let identity =
        Identity { model: Some(label.to_owned()), capacity: Some(capacity), ..Identity::default() };
    let members =
        vec![Member { spec: "/dev/sdx".to_owned(), kind: TargetKind::Device, identity, ..Member::default() }];
    let reads = load("reads", 1.0, 10.0);
    let test = Test { name: "reads".to_owned(), steps: vec![step(Extent::WHOLE)], ..Test::default() };
    let header = Header {
        label: label.to_owned(),
        started: BEGAN,
        target: TargetInfo { kind: TargetKind::Device, capacity, members, ..TargetInfo::default() },
        system: System { host: Some("bench".to_owned()), ..System::default() },
        plan: Plan { repeats: 1, tests: vec![test], ..Plan::default() },
        ..Header::default()
    };
    let run = TestRun { status: Status::Done, measurements: vec![reads], ..TestRun::default() };
    Review { header, runs: vec![run], ..Review::default() }
}

pub(crate) fn step(span: Extent) -> Step {
    Step::Workload { tag: Tag::default(), workload: workload(span) }
}

fn workload(span: Extent) -> Workload {
    Workload::single(Stream {
        mix: vec![Access::new(Op::Read, Bytes::mib(1), false)],
        span,
        ..Stream::default()
    })
}

/// `start` is in seconds since the review began.
pub(crate) fn idle(id: &str, start: f64, seconds: f64) -> Measurement {
    let tag = Tag { id: id.to_owned(), label: id.to_owned(), ..Tag::default() };
    let mut measurement =
        Measurement { tag, started: BEGAN + start, outcome: Outcome::Done, ..Measurement::default() };
    measurement.stats.elapsed = Nanos::from_secs_f64(seconds);
    measurement
}

pub(crate) fn load(id: &str, start: f64, seconds: f64) -> Measurement {
    let mut measurement =
        Measurement { activity: Activity::Workload(workload(Extent::WHOLE)), ..idle(id, start, seconds) };
    measurement.stats.busy = measurement.stats.elapsed;
    measurement.stats.read.bytes = (500e6 * seconds) as u64;
    measurement.stats.read.ios = measurement.stats.read.bytes >> 20;
    measurement
}
