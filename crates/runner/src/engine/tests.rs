//! The engine on a drive whose every answer is known: each request takes 100 µs, in virtual time.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};

use ssdlab_device::io::{Backend, Completion, Engine, Queue, QueueSpec, Request};
use ssdlab_model::cancel::Cancel;
use ssdlab_model::plan::{Access, Limit, Pause, Rate, Stream, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Checkpoint, Sample, Stats};
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::*;

const SERVICE: Nanos = Nanos::micros(100);
const SPAN: u64 = 1 << 30;

#[derive(Default)]
struct State {
    now: Nanos,
    stall: Range<Nanos>,
    /// The outcome of the request with this number.
    fault: Option<(usize, Result<u64, i32>)>,
    seen: Vec<(Nanos, Request)>,
    pending: VecDeque<(Nanos, Completion)>,
}

#[derive(Clone, Default)]
struct KnownDrive(Arc<Mutex<State>>);

impl Backend for KnownDrive {
    fn engine(&self) -> Engine {
        Engine::Simulator
    }

    fn now(&self) -> Nanos {
        self.0.lock().unwrap().now
    }

    fn open_queue(&self, _spec: QueueSpec) -> std::io::Result<Box<dyn Queue>> {
        Ok(Box::new(self.clone()))
    }
}

impl Queue for KnownDrive {
    fn now(&self) -> Nanos {
        Backend::now(self)
    }

    fn buffer(&mut self, _start: usize, _length: usize) -> Option<&mut [u8]> {
        None
    }

    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        out: &mut Vec<Completion>,
    ) -> std::io::Result<()> {
        let state = &mut *self.0.lock().unwrap();
        for request in requests {
            let start = if state.stall.contains(&state.now) { state.stall.end } else { state.now };
            let fault = state.fault.filter(|(number, _)| *number == state.seen.len());
            let outcome = fault.map_or(Ok(request.length), |(_, outcome)| outcome);
            state.pending.push_back((start + SERVICE, Completion { tag: request.tag, outcome }));
            state.seen.push((state.now, *request));
        }
        state.now = state.pending.front().map_or(deadline, |(time, _)| deadline.min(*time)).max(state.now);
        while let Some((_, completion)) = state.pending.pop_front_if(|(time, _)| *time <= state.now) {
            out.push(completion);
        }
        Ok(())
    }
}

#[derive(Default)]
struct Seen {
    stats: Stats,
    streams: Vec<Stats>,
    samples: Vec<Sample>,
    checkpoints: Vec<Checkpoint>,
    requests: Vec<(Nanos, Request)>,
    failure: Option<String>,
}

impl Observer for Seen {
    fn began(&mut self) -> crate::Result<()> {
        Ok(())
    }

    fn second(&mut self, sample: Sample, checkpoints: Vec<Checkpoint>) -> crate::Result<ControlFlow<()>> {
        self.samples.push(sample);
        self.checkpoints.extend(checkpoints);
        Ok(ControlFlow::Continue(()))
    }
}

fn run_on(state: State, workload: &Workload, seed: u64) -> Seen {
    let drive = KnownDrive(Arc::new(Mutex::new(state)));
    let backend: Arc<dyn Backend> = Arc::new(drive.clone());
    let settings = Settings {
        ramp: workload.ramp,
        buffered: false,
        io_timeout: Nanos::secs(60),
        end: Bytes(2 * SPAN),
        most_written: Bytes(u64::MAX),
        drives: 1,
        samples_each_job: false,
    };
    // Larger than the engine's end, so that a workload past that end reaches the engine's own check.
    let target = ssdlab_model::result::TargetInfo {
        capacity: Bytes(4 * SPAN),
        sector: Bytes(512),
        ..Default::default()
    };
    let fitted = crate::fit::fit(workload, &target, &|_| None).unwrap();
    let mut seen = Seen::default();
    let run =
        run(&backend, jobs(&fitted, seed), settings, (&Cancel::default(), &Pauses::default()), &mut seen)
            .unwrap();
    let requests = std::mem::take(&mut drive.0.lock().unwrap().seen);
    Seen {
        stats: run.stats,
        streams: run.streams,
        requests,
        failure: run.failure.map(|error| error.to_string()),
        ..seen
    }
}

fn measure(stream: Stream) -> Seen {
    run_on(State::default(), &Workload::single(stream), 1)
}

fn stream(op: Op, depth: u32, limit: Limit) -> Stream {
    let mix = vec![Access::new(op, Bytes(4096), true)];
    Stream { mix, depth, limit, span: Extent::Exactly(Bytes(SPAN)), ..Stream::default() }
}

fn seconds(count: u64) -> Limit {
    Limit { time: Some(Nanos::secs(count)), ..Limit::default() }
}

fn ios(count: u64) -> Limit {
    Limit { ios: Some(count), ..Limit::default() }
}

#[test]
fn rate_depth_and_busy_time_follow_littles_law_after_a_ramp() {
    let workload = Workload { ramp: Nanos::millis(500), ..Workload::single(stream(Op::Read, 4, seconds(2))) };
    let Seen { stats, samples, requests, .. } = run_on(State::default(), &workload, 1);
    assert!((stats.iops() - 40_000.0).abs() < 5.0, "{}", stats.iops());
    assert_eq!((stats.elapsed, stats.busy, stats.mean_queue_depth), (Nanos::secs(2), Nanos::secs(2), 4.0));
    assert_eq!(stats.read.latency.percentile(99.0), Some(SERVICE));
    assert_eq!((samples.len(), requests.len()), (2, 100_000));
    assert_eq!(samples.iter().map(Sample::ios).sum::<u64>(), stats.ios());
}

#[test]
fn a_count_is_shared_exactly_between_threads() {
    let seen = measure(Stream { threads: 7, ..stream(Op::Write, 3, ios(1000)) });
    assert_eq!((seen.stats.write.ios, seen.requests.len()), (1000, 1000));
}

#[test]
fn a_seed_repeats_a_run_and_another_does_not() {
    let offsets = |seed| -> Vec<u64> {
        let seen = run_on(State::default(), &Workload::single(stream(Op::Read, 8, ios(100))), seed);
        seen.requests.iter().map(|(_, request)| request.offset).collect()
    };
    assert_eq!(offsets(5), offsets(5));
    assert_ne!(offsets(5), offsets(6));
}

#[test]
fn a_mix_keeps_its_weights_alignment_and_region() {
    let access =
        |weight, op, size, random| Access { weight, op, size: Bytes(size), align: Bytes(8192), random };
    let mix = vec![
        access(60.0, Op::Read, 4096, true),
        access(30.0, Op::Write, 65536, false),
        access(10.0, Op::Trim, 512, true),
    ];
    let seen =
        measure(Stream { mix, offset: Extent::Exactly(Bytes(SPAN)), ..stream(Op::Read, 8, ios(20_000)) });
    assert!(seen.stats.read.ios.abs_diff(12_000) < 250 && seen.stats.trim.ios.abs_diff(2000) < 150);
    for pair in seen.requests.windows(2) {
        let (before, request) = (pair[0].1, pair[1].1);
        assert!(request.offset >= SPAN && request.offset + request.length <= 2 * SPAN);
        let follows = request.offset == before.offset + before.length || request.offset == SPAN;
        assert!(if request.op == Op::Write { follows } else { request.offset % 8192 == 0 });
    }
}

#[test]
fn a_pass_covers_every_byte_once_on_any_number_of_threads() {
    let span = Extent::Exactly(Bytes(5000 * 65536 + 512));
    for threads in [1, 3] {
        let mix = vec![Access::new(Op::Write, Bytes(65536), false)];
        let limit = Limit { bytes: Some(span), ..Limit::default() };
        let mut seen = measure(Stream { mix, span, threads, ..stream(Op::Write, 1, limit) });
        seen.requests.sort_by_key(|(_, request)| request.offset);
        let end = seen
            .requests
            .iter()
            .try_fold(0, |end, (_, request)| (request.offset == end).then_some(end + request.length));
        assert_eq!(end, Some(span.of(Bytes(0)).0));
        assert_eq!(seen.checkpoints.len(), if threads == 1 { 1000 } else { 0 });
    }
}

#[test]
fn a_stall_shows_in_the_percentiles_of_a_fixed_rate_and_as_seconds_of_zeros() {
    let state = State { stall: Nanos::secs(3)..Nanos::secs(6), ..State::default() };
    let workload =
        Workload::single(Stream { rate: Some(Rate::Iops(100.0)), ..stream(Op::Read, 1, seconds(30)) });
    let Seen { stats, samples, .. } = run_on(state, &workload, 1);
    assert_eq!(stats.read.ios, 3000);
    // A tenth of the requests were due during the stall, so the 95th percentile waited for half of it.
    assert!((stats.read.latency.percentile(95.0).unwrap().as_secs() - 1.5).abs() < 0.03);
    assert_eq!(samples[2..7].iter().map(Sample::ios).collect::<Vec<_>>(), [100, 0, 0, 0, 400]);
}

#[test]
fn concurrent_streams_share_time_bins_and_a_background_one_ends_with_the_others() {
    let writer = Stream { background: true, ..stream(Op::Write, 2, Limit::default()) };
    let workload = Workload { streams: vec![stream(Op::Read, 1, seconds(2)), writer], ..Workload::default() };
    let seen = run_on(State::default(), &workload, 1);
    assert!(seen.stats.elapsed < Nanos::millis(2010));
    assert_eq!((seen.streams[0].write.ios, seen.streams[1].read.ios), (0, 0));
    assert!(seen.samples[..2].iter().all(|sample| sample.write_ios.abs_diff(2 * sample.read_ios) <= 4));
}

#[test]
fn a_flush_waits_for_its_writes_and_a_pause_leaves_the_drive_idle() {
    let seen = measure(Stream { flush_every: Some(2), flush_at_end: true, ..stream(Op::Write, 8, ios(5)) });
    let steps: Vec<_> =
        seen.requests.iter().map(|(at, request)| (at.0 / SERVICE.0, request.op == Op::Flush)).collect();
    assert_eq!(
        steps,
        [(0, false), (0, false), (1, true), (2, false), (2, false), (3, true), (4, false), (5, true)]
    );

    let pause = Some(Pause { time: Nanos::millis(10), every: 1 });
    let seen = measure(Stream { pause, ..stream(Op::Read, 1, ios(3)) });
    assert_eq!(seen.requests[2].0 - seen.requests[1].0, Nanos::millis(10) + SERVICE);
    assert_eq!(seen.stats.busy, Nanos::micros(300));
}

#[test]
fn failed_short_and_hung_requests_end_the_run_and_are_not_counted() {
    let faulty = |outcome| State { fault: Some((10, outcome)), ..State::default() };
    let hung = State { stall: Nanos::millis(1)..Nanos::NEVER, ..State::default() };
    for (state, cause) in [(faulty(Err(5)), "failed"), (faulty(Ok(512)), "cut short"), (hung, "hung")] {
        let seen = run_on(state, &Workload::single(stream(Op::Read, 1, seconds(600))), 1);
        let failure = seen.failure.unwrap();
        assert!(
            failure.contains(cause) && failure.contains(&seen.requests[10].1.offset.to_string()),
            "{failure}"
        );
        assert_eq!((seen.stats.read.ios, seen.requests.len()), (10, 11));
    }
}

#[test]
#[cfg(unix)]
fn a_request_that_is_sent_again_is_timed_from_its_first_try() {
    for code in [libc::EAGAIN, libc::EINTR] {
        let workload = Workload::single(stream(Op::Write, 1, Limit { ios: Some(10), ..Limit::default() }));
        let seen = run_on(State { fault: Some((3, Err(code))), ..State::default() }, &workload, 1);
        assert_eq!((seen.failure, seen.stats.write.ios, seen.requests.len()), (None, 10, 11));
        assert_eq!(
            (seen.requests[3].1, seen.stats.write.latency.max),
            (seen.requests[4].1, SERVICE + SERVICE)
        );
    }
}

#[test]
fn no_request_is_sent_past_the_end() {
    let mut beyond = stream(Op::Write, 1, Limit { ios: Some(10), ..Limit::default() });
    beyond.offset = Extent::Exactly(Bytes(2 * SPAN));
    let seen = measure(beyond);
    assert!(seen.requests.is_empty() && seen.failure.unwrap().contains("was not sent"));
}
