//! Small results for tests.

#![allow(dead_code, reason = "each crate that includes this uses a part of it")]

use ssdlab_model::hardware::{Identity, System};
use ssdlab_model::plan::{Access, Plan, Step, Stream, Tag, Test, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::result::{
    Activity, Header, Latency, Measurement, Member, OpStats, Outcome, Review, Sample, Status, TargetInfo,
    TargetKind, TestRun,
};
use ssdlab_model::units::{Bytes, Extent, Nanos};

pub const BEGAN: f64 = 1_740_837_900.0;

/// A whole real drive, with one finished test `reads` of 10 s at 500 MB/s.
pub fn review(label: &str, gigabytes: u64) -> Review {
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

pub fn step(span: Extent) -> Step {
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
pub fn idle(id: &str, start: f64, seconds: f64) -> Measurement {
    let tag = Tag { id: id.to_owned(), label: id.to_owned(), ..Tag::default() };
    let mut measurement =
        Measurement { tag, started: BEGAN + start, outcome: Outcome::Done, ..Measurement::default() };
    measurement.stats.elapsed = Nanos::from_secs_f64(seconds);
    measurement
}

pub fn load(id: &str, start: f64, seconds: f64) -> Measurement {
    let mut measurement =
        Measurement { activity: Activity::Workload(workload(Extent::WHOLE)), ..idle(id, start, seconds) };
    measurement.stats.busy = measurement.stats.elapsed;
    measurement.stats.read.bytes = (500e6 * seconds) as u64;
    measurement.stats.read.ios = measurement.stats.read.bytes >> 20;
    measurement
}

/// Three seconds of `iops` requests a second, each of which took `1 / iops`.
pub fn measured(step: &Step, iops: u64) -> Measurement {
    let mut measurement = Measurement { outcome: Outcome::Done, ..Measurement::default() };
    measurement.tag = step.tag().cloned().unwrap_or_default();
    let Step::Workload { workload, .. } = step else { return measurement };
    let access = workload.streams[0].mix[0];
    let (ios, each) = (3 * iops, Nanos(1_000_000_000 / iops.max(1)));
    let latency =
        Latency { total_ns: (ios * each.0) as f64, min: each, max: each, buckets: vec![(each, ios)] };
    measurement.stats.elapsed = Nanos::secs(3);
    *measurement.stats.op_mut(access.op) =
        OpStats { ios, bytes: ios * access.size.0, busy: Nanos::secs(3), latency };
    let mut sample = Sample { length: Nanos::SECOND, ..Sample::default() };
    match access.op {
        Op::Read => (sample.read_ios, sample.read_bytes) = (iops, iops * access.size.0),
        _ => (sample.write_ios, sample.write_bytes) = (iops, iops * access.size.0),
    }
    measurement.samples = (1..=3).map(|second| Sample { end: Nanos::secs(second), ..sample }).collect();
    measurement.activity = Activity::Workload(workload.clone());
    measurement
}
