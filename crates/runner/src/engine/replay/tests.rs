use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ssdlab_model::cancel::Cancel;
use ssdlab_trace::{Listed, Spool};

use super::*;

fn record(micros: u64, op: Op, offset: u64, length: u64, service: Option<u64>) -> Record {
    Record {
        at: Nanos::micros(micros),
        op,
        durable: false,
        device: 0,
        offset,
        length,
        service: service.map(Nanos::micros),
    }
}

/// Each request with when it was issued and when it completed, on a drive that takes `service` for each.
fn play(
    records: Vec<Record>,
    timing: Timing,
    mut service: impl FnMut() -> Nanos,
) -> Vec<(Planned, Nanos, Nanos)> {
    let spool = Spool::of(&mut Listed::new("test", records.into_iter()), &Cancel::default()).unwrap();
    let rules = Rules {
        timing,
        mapping: spool.layout.onto(Bytes::gib(8), Bytes(512)),
        longest: Bytes(spool.totals.largest),
        has_service_times: spool.totals.with_service > 0,
        can_trim: true,
        length: Nanos::ZERO,
    };
    let Job { mut source, depth, .. } =
        ReplaySource::job(Box::new(spool.play().unwrap()), rules, Data::Random, 0);
    let (mut now, mut log) = (Nanos::ZERO, Vec::new());
    let mut ends = vec![Nanos::NEVER; depth as usize];
    loop {
        let in_flight = ends.iter().filter(|end| **end != Nanos::NEVER).count() as u32;
        let free = ends.iter().position(|end| *end == Nanos::NEVER);
        let wake = match free.map(|tag| (tag, source.next(now, in_flight, tag as u32).unwrap())) {
            Some((tag, Next::Issue(planned))) => {
                ends[tag] = now + service();
                log.push((planned, now, ends[tag]));
                continue;
            }
            Some((_, Next::Finished)) => return log,
            Some((_, Next::At(time))) => time,
            Some((_, Next::Invalidate)) => unreachable!("a replay goes past the page cache"),
            Some((_, Next::AfterCompletion)) | None => Nanos::NEVER,
        };
        now = ends.iter().copied().fold(wake, Nanos::min);
        assert_ne!(now, Nanos::NEVER, "it waits with nothing in flight");
        for (tag, end) in ends.iter_mut().enumerate().filter(|(_, end)| **end == now) {
            *end = Nanos::NEVER;
            source.completed(tag as u32, now);
        }
    }
}

#[test]
fn each_timing_keeps_what_it_promises() {
    // Three at once, a second of idling, then two in turn.
    let trace = [0, 1, 2, 1_000_000, 1_000_100].map(|at| record(at, Op::Read, at * 4096, 4096, Some(50)));
    let issued = |timing| -> Vec<u64> {
        play(trace.to_vec(), timing, || Nanos::micros(10)).iter().map(|(_, at, _)| at.0 / 1000).collect()
    };
    assert_eq!(issued(Timing::Original), [0, 1, 2, 1_000_000, 1_000_100]);
    assert_eq!(issued(Timing::NoIdle), [0, 0, 0, 10, 20]);
    assert_eq!(issued(Timing::Asap), [0; 5]);
}

#[test]
fn requests_that_conflict_are_never_in_flight_together() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for timing in [Timing::Original, Timing::NoIdle, Timing::Asap] {
        let request = |at| {
            let op = Op::ALL[random.random_range(0..3)];
            record(at, op, random.random_range(0..400) * 512, random.random_range(1..16) * 512, Some(40))
        };
        let trace: Vec<Record> = (0..600).map(request).collect();
        let log = play(trace.clone(), timing, || Nanos::micros(random.random_range(1..200)));
        assert!(
            log.iter().map(|(sent, ..)| (sent.op, sent.offset)).eq(trace.iter().map(|r| (r.op, r.offset)))
        );
        let mut concurrent = 0;
        for (index, (later, issued, _)) in log.iter().enumerate() {
            for (earlier, ..) in log[..index].iter().filter(|(.., completed)| completed > issued) {
                let overlap = earlier.offset < later.offset + later.length
                    && later.offset < earlier.offset + earlier.length;
                assert!(!overlap || (earlier.op, later.op) == (Op::Read, Op::Read), "{earlier:?} {later:?}");
                concurrent += 1;
            }
        }
        assert!(concurrent > 600);
    }
}

#[test]
fn a_long_write_is_split_a_long_trim_is_not_and_a_flush_follows_them() {
    let trace = vec![
        record(0, Op::Write, 0, 20 << 20, None),
        record(0, Op::Trim, 1 << 30, 4 << 30, None),
        record(0, Op::Flush, 0, 0, None),
    ];
    let log = play(trace, Timing::Asap, || Nanos(7));
    let sent: Vec<_> = log.iter().map(|(sent, at, _)| (sent.offset >> 20, sent.length >> 20, at.0)).collect();
    assert_eq!(sent, [(0, 16, 0), (16, 4, 0), (1024, 4096, 0), (0, 0, 7)]);
}
