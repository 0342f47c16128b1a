//! Each mechanism, seen from the host's side of the queue.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;
use ssdlab_device::io::{Completion, QueueSpec, Request};
use ssdlab_model::cancel::Cancel;
use ssdlab_model::request::{Data, Op};
use ssdlab_model::units::{Bytes, Nanos};

use super::*;

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

struct Host {
    simulation: Simulation,
    generator: Xoshiro256PlusPlus,
    data: Data,
}

impl Host {
    fn new(spec: &str) -> Self {
        Self::seeded(spec, 1)
    }

    fn seeded(spec: &str, seed: u64) -> Self {
        let generator = Xoshiro256PlusPlus::seed_from_u64(7);
        Self { simulation: open(&[spec], seed).unwrap(), generator, data: Data::Random }
    }

    fn device(&self) -> &dyn Device {
        &*self.simulation.devices[0]
    }

    fn capacity(&self) -> u64 {
        self.device().capacity().0
    }

    fn sleep(&self, time: Nanos) {
        self.simulation.backend.sleep(time);
    }

    /// Returns each completion, with the time since the start.
    fn run(&self, op: Op, length: u64, depth: u32, offsets: &[u64]) -> Vec<(Nanos, Completion)> {
        let spec = QueueSpec { depth, memory: 0, largest: length, ..QueueSpec::default() };
        let mut queue = self.simulation.backend.open_queue(spec).unwrap();
        let (start, mut waiting, mut log) = (queue.now(), offsets.iter(), Vec::new());
        let mut done: Vec<_> = (0..depth).map(|tag| Completion { tag, outcome: Ok(0) }).collect();
        let template =
            Request { compressible_percent: self.data.compressible_percent(), ..Request::new(op, 0, length) };
        while log.len() < offsets.len() {
            let requests: Vec<_> = (done.drain(..).zip(&mut waiting))
                .map(|(free, offset)| Request { tag: free.tag, offset: *offset, ..template })
                .collect();
            queue.exchange(&requests, Nanos::NEVER, &mut done).unwrap();
            log.extend(done.iter().map(|completion| (queue.now() - start, *completion)));
        }
        log
    }

    fn latency(&self, op: Op, offset: u64, length: u64) -> Nanos {
        self.run(op, length, 1, &[offset])[0].0
    }

    fn scan(&self, op: Op, bytes: u64) -> Vec<Nanos> {
        let offsets: Vec<u64> = (0..bytes / MIB).map(|index| index * MIB).collect();
        self.run(op, MIB, 4, &offsets).into_iter().map(|(time, _)| time).collect()
    }

    /// In MB/s.
    fn sequential(&self, op: Op, bytes: u64) -> f64 {
        bytes as f64 / 1e6 / self.scan(op, bytes).last().unwrap().as_secs()
    }

    fn fill(&self) -> f64 {
        self.sequential(Op::Write, self.capacity())
    }

    fn scatter(&mut self, op: Op, depth: u32, count: u64, span: u64) -> Vec<Nanos> {
        let offsets: Vec<u64> =
            (0..count).map(|_| self.generator.random_range(0..span / 4096) * 4096).collect();
        self.run(op, 4096, depth, &offsets).into_iter().map(|(time, _)| time).collect()
    }

    /// In IOPS, over the whole drive.
    fn random(&mut self, op: Op, depth: u32, count: u64) -> f64 {
        count as f64 / self.scatter(op, depth, count, self.capacity()).last().unwrap().as_secs()
    }

    fn dirty(&mut self) {
        self.fill();
        self.random(Op::Write, 32, self.capacity() / 4096 * 3 / 2);
    }

    /// The MiB of a sequential write that go at more than `mb_per_s`, before it first falls below.
    fn fast_mib(&self, bytes: u64, mb_per_s: f64) -> f64 {
        let slow = |times: &[Nanos]| 8.0 * MIB as f64 / 1e6 / (times[8] - times[0]).as_secs() < mb_per_s;
        self.scan(Op::Write, bytes).windows(9).position(slow).unwrap() as f64
    }
}

#[track_caller]
fn assert_near(measured: f64, expected: f64, percent: f64) {
    assert!((measured / expected - 1.0).abs() * 100.0 <= percent, "{measured} is not near {expected}");
}

#[test]
fn every_shipped_profile_works_when_scaled_down() {
    for (name, description) in profiles() {
        let mut host = Host::new(&format!("{name},capacity=32MiB"));
        host.dirty();
        assert!(!description.is_empty() && host.device().identity().model.unwrap().contains("simulated"));
        assert_eq!(host.device().unwritten(0..u64::MAX), Some(Bytes(0)));
    }
}

#[test]
fn dies_and_their_timings_set_the_write_speed() {
    // 16 KiB in 1,300 µs and 82 µs on the channel, on each die.
    assert_near(Host::new("neutron-240,capacity=1GiB").fill(), 379.4, 1.0);
    assert_near(Host::new("neutron-120,capacity=1GiB").fill(), 189.7, 1.0);
    assert_near(Host::new("neutron-240,capacity=1GiB,channel_rate=20MB/s").fill(), 160.0, 1.0);
    assert_near(Host::new("neutron-gtx-480,capacity=1GiB").fill(), 511.0, 1.0);
}

#[test]
fn a_seed_decides_everything() {
    let times = |seed| Host::seeded("neutron-240,capacity=256MiB,noise=10%", seed).scan(Op::Write, 256 * MIB);
    assert_eq!(times(5), times(5));
    assert_ne!(times(5), times(6));
}

#[test]
fn noise_leaves_the_mean_speed_alone() {
    let speed = |keys| Host::new(&format!("reference,capacity=1GiB{keys}")).fill();
    assert_near(speed(",noise=10%,noise_period=20ms"), speed(""), 3.0);
}

#[test]
fn trim_and_erase_restore_a_dirty_drive_unless_trims_are_ignored() {
    for (trim, restores) in [("on", true), ("off", false)] {
        let mut host = Host::new(&format!("neutron-120,capacity=128MiB,trim={trim}"));
        let fresh = host.fill();
        host.dirty();
        host.latency(Op::Trim, 0, host.capacity());
        assert_eq!(host.device().unwritten(0..MIB), Some(Bytes(if restores { MIB } else { 0 })));
        let after = host.fill() / fresh;
        assert!(if restores { after > 0.95 } else { after < 0.6 }, "trim={trim}: {after}");
        host.device().erase(Bytes(u64::MAX), &Cancel::default(), &|_| {}).unwrap();
        assert_near(host.fill(), fresh, 0.1);
    }
}

#[test]
fn idle_collection_buys_a_burst() {
    let gain = |keys| {
        let mut host = Host::new(&format!("neutron-240,capacity=128MiB,gc_variation=0{keys}"));
        host.dirty();
        let steady = host.random(Op::Write, 32, 2000);
        host.sleep(Nanos::secs(10));
        host.random(Op::Write, 32, 2000) / steady
    };
    assert!(gain("") > 4.0 && gain(",idle_gc=off") < 1.3, "{} {}", gain(""), gain(",idle_gc=off"));
}

#[test]
fn saved_up_collection_stalls_the_host() {
    let longest_gap = |keys| {
        let mut host = Host::new(&format!("reference,capacity=64MiB{keys}"));
        host.fill();
        let times = host.scatter(Op::Write, 32, 30_000, 64 * MIB);
        times.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap()
    };
    assert!(longest_gap("") < Nanos::millis(5));
    assert_near(longest_gap(",gc_stall=200ms").as_secs(), 0.2, 5.0);
}

#[test]
fn any_profile_shows_the_cache_it_is_given() {
    for (name, _) in profiles() {
        let host = Host::new(&format!("{name},capacity=2GiB,slc=400MiB"));
        let cached = Host::new(&format!("{name},capacity=2GiB,slc=400MiB")).sequential(Op::Write, 200 * MIB);
        assert_near(host.fast_mib(600 * MIB, cached * 0.75), 400.0, 4.0);
    }
}

#[test]
fn the_cache_folds_back_when_idle_and_shrinks_as_the_drive_fills() {
    let host = Host::new("tlc-nvme-1tb,capacity=2GiB,slc=400MiB,slc_floor=0");
    host.sequential(Op::Write, 1024 * MIB);
    assert!(host.sequential(Op::Write, 100 * MIB) < 1600.0, "no idle, so no cache");
    let before = host.device().truth().unwrap();
    host.sleep(Nanos::secs(30));
    let folded = host.device().truth().unwrap().flash_written.0 - before.flash_written.0;
    assert_eq!(folded, 300 * MIB, "what was overwritten is not folded");
    // Half full, it holds 200 MiB; more as the write takes its own old data out of the flash.
    let fast = host.fast_mib(1024 * MIB, 3000.0);
    assert_near(fast, 200.0 / (1.0 - 400.0 / 2048.0), 6.0);
}

#[test]
fn only_a_compressing_controller_stores_less() {
    for (name, share) in [("sandforce-100", 0.5), ("neutron-240", 1.0)] {
        let mut host = Host::new(&format!("{name},capacity=64MiB"));
        host.data = Data::Compressible(50);
        host.fill();
        let truth = host.device().truth().unwrap();
        assert_eq!(truth.flash_written.0 as f64 / truth.host_written.0 as f64, share);
    }
}

#[test]
fn reads_outside_the_mapping_cache_cost_a_second_read() {
    let mut host = Host::new("reference,capacity=1GiB,map_cache=10%");
    host.fill();
    let mut micros = |span| host.scatter(Op::Read, 1, 4000, span).last().unwrap().as_micros() / 4000.0;
    // Nine reads in ten miss, and a miss takes 50 µs to sense and 10 µs to transfer.
    assert_near(micros(1024 * MIB) - micros(64 * MIB), 0.9 * 60.24, 3.0);
}

#[test]
fn a_small_write_reads_the_rest_of_its_unit() {
    let host = Host::new("reference,capacity=64MiB");
    let empty = host.latency(Op::Write, 512, 512);
    host.fill();
    host.sleep(Nanos::SECOND);
    assert!(host.latency(Op::Write, 8 * MIB + 512, 512) > empty + Nanos::micros(45));
    let before = host.device().truth().unwrap().flash_written.0;
    host.run(Op::Write, 512, 1, &(0..64).map(|sector| sector * 512).collect::<Vec<_>>());
    assert_eq!(host.device().truth().unwrap().flash_written.0 - before, 32 * KIB, "neighbours merge");
}

#[test]
fn a_flush_or_no_write_cache_waits_for_the_flash() {
    let host = Host::new("neutron-240,capacity=64MiB");
    assert!(host.latency(Op::Write, 0, 4096) < Nanos::micros(100));
    assert!(host.latency(Op::Flush, 0, 0) > Nanos::micros(1300));
    assert!(host.latency(Op::Flush, 0, 0) < Nanos::micros(100));
    assert_eq!(host.device().set_write_cache(false), Ok(true));
    assert!(host.latency(Op::Write, 0, 4096) > Nanos::micros(1300));
}

#[test]
fn a_deeper_sleep_draws_less_and_wakes_later() {
    let host = Host::new("tlc-nvme-1tb,capacity=64MiB,slc=off");
    let after = |idle| {
        host.device().sensors();
        host.sleep(idle);
        (host.device().sensors().watts.unwrap(), host.latency(Op::Read, 0, 4096).as_micros())
    };
    let [awake, dozing, asleep] = [Nanos::millis(10), Nanos::SECOND, Nanos::secs(100)].map(after);
    assert_near(awake.0, 0.9, 0.1);
    assert_near(dozing.0, 0.05 * 0.9 + 0.95 * 0.05, 0.1);
    assert!(asleep.0 < 0.01);
    assert_near(dozing.1 - awake.1, 1200.0, 0.1);
    assert_near(asleep.1 - awake.1, 9000.0, 0.1);
}

#[test]
fn a_hot_drive_throttles_until_it_has_cooled() {
    let host = Host::new("tlc-nvme-1tb,capacity=1GiB,heat_time=500ms,throttle_at=65,throttle_hysteresis=20");
    host.fill();
    host.sleep(Nanos::secs(60));
    let pass = || (host.sequential(Op::Read, 1024 * MIB), host.device().sensors().throttled.unwrap());
    let passes: Vec<_> = (0..8).map(|_| pass()).collect();
    assert!(!passes[0].1 && passes[7].1);
    assert_near(passes[7].0, 0.55 * 7000.0, 1.0);
    host.sleep(Nanos::secs(60));
    let health = host.device().health().unwrap();
    assert_eq!((health.throttle_events, health.celsius), (Some(1), Some(30.0)));
    assert!((0.5..3.0).contains(&health.throttled_time.unwrap().as_secs()));
    assert_near(pass().0, passes[0].0, 0.1);
}

#[test]
fn misaligned_requests_and_those_past_the_end_fail() {
    let host = Host::new("reference,capacity=64MiB");
    let outcomes = host.run(Op::Read, 4096, 1, &[0, 100, 64 * MIB, u64::MAX - 511]);
    let outcomes: Vec<_> = outcomes.iter().map(|(_, completion)| completion.outcome).collect();
    assert_eq!(outcomes, [Ok(4096), Err(22), Err(22), Err(22)]);
}
