//! One drive in time. A request books the controller, the link and the dies, so its end is known at once.

mod flash;
mod heat;
mod idle;
mod noise;
mod read;
mod write;

use std::mem;
use std::ops::Range;

use ssdlab_device::io::Request;
use ssdlab_model::hardware::{Health, Sensors, Truth};
use ssdlab_model::request::Op;
use ssdlab_model::units::{Bytes, Nanos};

use self::flash::Flash;
use self::heat::Heat;
use self::noise::Noise;
use self::read::MapCache;
use self::write::{Buffer, Debt};
use super::contents::Contents;
use super::layout::{Layout, UNIT};
use super::map::{Map, Work};
use super::profile::{Profile, Rate};

/// Nanoseconds on the shared clock, or a length of time. Fractions matter at gigabytes a second.
type Time = f64;

/// `f64::max` without its care for NaN, which costs time on every request.
#[inline(always)]
fn later(a: Time, b: Time) -> Time {
    if a > b { a } else { b }
}

/// What reads or writes cost before the flash.
#[derive(Clone, Copy)]
struct Costs {
    command: Time,
    per_byte: Time,
    latency: Time,
    /// Reads and writes share lane 0 of a half-duplex link.
    lane: usize,
}

pub(super) struct Ssd {
    pub profile: Profile,
    pub layout: Layout,
    pub write_cache: bool,
    pub contents: Contents,
    map: Map,
    flash: Flash,
    heat: Heat,
    seed: u64,
    noise: Noise,
    gc_noise: Noise,
    reads: Costs,
    writes: Costs,
    controller_free: Time,
    link_free: [Time; 2],
    /// When everything that the host asked for is done, in the flash too.
    busy_until: Time,
    chores_until: Time,
    buffer: Buffer,
    debt: Debt,
    map_cache: MapCache,
    /// Where the last read ended and when it began. The flash starts on what follows without being asked.
    read_ahead: Option<(u64, Time)>,
    host_read: u64,
    host_written: u64,
    flash_written: u64,
}

impl Ssd {
    pub fn new(profile: Profile, layout: Layout, seed: u64) -> Self {
        let costs = |iops: u32, link: Rate, latency: Nanos, lane| Costs {
            command: 1e9 / f64::from(iops),
            per_byte: link.nanos_per_byte(),
            latency: latency.0 as f64,
            lane,
        };
        let (noise, gc_noise) = noises(&profile, seed);
        let write_lane = usize::from(profile.duplex);
        Self {
            layout,
            write_cache: true,
            contents: Contents::new(&profile, seed),
            map: Map::new(&profile, layout),
            flash: Flash::new(&profile, &layout),
            heat: Heat::new(&profile),
            seed,
            noise,
            gc_noise,
            reads: costs(profile.read_iops, profile.link_read, profile.read_latency, 0),
            writes: costs(profile.write_iops, profile.link_write, profile.write_latency, write_lane),
            controller_free: 0.0,
            link_free: [0.0; 2],
            busy_until: 0.0,
            chores_until: 0.0,
            buffer: Buffer::new(&profile),
            debt: Debt::default(),
            map_cache: MapCache::new(&profile, &layout),
            read_ahead: None,
            host_read: 0,
            host_written: 0,
            flash_written: 0,
            profile,
        }
    }

    /// Takes a request that lies within the drive, and returns when it completes.
    #[inline]
    pub fn submit(&mut self, now: Nanos, request: &Request) -> Nanos {
        let now = now.0 as f64;
        let awake = now + self.catch_up(now);
        let speed = self.noise.speed(now) * self.throttle();
        self.flash.slowdown = 1.0 / speed;
        self.controller_free = later(self.controller_free, awake);
        let bytes = request.offset..request.offset.wrapping_add(request.length);
        let done = match request.op {
            Op::Read => self.read(awake, bytes),
            Op::Write => self.write(awake, bytes, request.compressible_percent),
            Op::Trim => self.trim(bytes),
            Op::Flush => self.flush(),
        };
        self.heat.spend(mem::take(&mut self.flash.effort) * self.profile.die_watts);
        debug_assert!(done >= now, "a request completed before it was sent");
        // Rounded up, or the next request of a busy host would find the drive idle.
        let done = done as i64 + 1;
        self.busy_until = later(self.busy_until, done as f64);
        Nanos(done as u64)
    }

    pub fn restart_noise(&mut self, repeat: u32) {
        (self.noise, self.gc_noise) = noises(&self.profile, self.seed ^ (u64::from(repeat) << 48));
    }

    /// Returns when it is awake.
    pub fn wake(&mut self, now: Nanos) -> Nanos {
        let awake = now.0 as f64 + self.catch_up(now.0 as f64);
        self.busy_until = later(self.busy_until, awake.ceil());
        Nanos(awake.ceil() as u64)
    }

    pub fn erase(&mut self, now: Nanos) {
        self.catch_up(now.0 as f64);
        self.map = Map::new(&self.profile, self.layout);
        self.flash = Flash::new(&self.profile, &self.layout);
        self.buffer = Buffer::new(&self.profile);
        self.debt = Debt::default();
        self.read_ahead = None;
        self.busy_until = now.0 as f64;
    }

    pub fn unwritten(&mut self, bytes: Range<u64>) -> Bytes {
        let end = bytes.end.min(self.layout.capacity().0);
        let start = bytes.start.min(end);
        Bytes((self.map.unmapped(touched(&(start..end))) * UNIT).min(end - start))
    }

    pub fn sensors(&mut self, now: Nanos) -> Sensors {
        self.catch_up(now.0 as f64);
        self.heat.read()
    }

    pub fn truth(&mut self, now: Nanos) -> Truth {
        self.catch_up(now.0 as f64);
        Truth { host_written: Bytes(self.host_written), flash_written: Bytes(self.flash_written) }
    }

    pub fn health(&mut self, now: Nanos) -> Health {
        self.catch_up(now.0 as f64);
        let flash = self.layout.capacity().0 as f64 * (1.0 + self.profile.spare);
        Health {
            alerts: Vec::new(),
            celsius: Some(self.heat.reported_celsius()),
            wear_percent: Some(100.0 * self.flash_written as f64 / flash / f64::from(self.profile.cycles)),
            spare_percent: Some(100.0),
            host_read: Some(Bytes(self.host_read)),
            host_written: Some(Bytes(self.host_written)),
            flash_written: Some(Bytes(self.flash_written)),
            media_errors: Some(0),
            power_on_hours: Some(now.0 / Nanos::secs(3600).0),
            throttle_events: Some(self.heat.throttle_events),
            throttled_time: Some(Nanos(self.heat.throttled_time as u64)),
            ..Health::default()
        }
    }

    /// Only whole units are unmapped.
    fn trim(&mut self, bytes: Range<u64>) -> Time {
        let mut effort = self.writes.command;
        let units = bytes.start.div_ceil(UNIT) as u32..(bytes.end / UNIT) as u32;
        if self.profile.trim && !units.is_empty() {
            self.map.trim(units);
            self.buffer.partial = None;
            effort += (bytes.end - bytes.start) as f64 * self.profile.trim_rate.nanos_per_byte();
        }
        self.command(effort) + self.writes.latency * self.flash.slowdown
    }

    /// The controller takes one command at a time. Returns when it is done with this one.
    #[inline]
    fn command(&mut self, effort: Time) -> Time {
        self.controller_free += effort * self.flash.slowdown;
        self.controller_free
    }

    /// Books the link, and returns when the transfer starts and ends.
    #[inline]
    fn transfer(&mut self, at: Time, costs: Costs, bytes: u64) -> Range<Time> {
        let effort = bytes as i64 as f64 * costs.per_byte;
        self.heat.spend(effort * self.profile.link_watts);
        let start = later(self.link_free[costs.lane], at);
        self.link_free[costs.lane] = start + effort * self.flash.slowdown;
        start..self.link_free[costs.lane]
    }

    #[inline]
    fn throttle(&self) -> f64 {
        if self.heat.is_throttling { self.profile.throttle_speed } else { 1.0 }
    }

    /// Counts what collection wrote, and returns its effort.
    fn account(&mut self, work: Work) -> Time {
        self.flash_written += work.grains_moved * super::layout::GRAIN;
        self.flash.effort_of(work) / self.profile.gc_efficiency
    }
}

/// Of every request, and of garbage collection.
fn noises(profile: &Profile, seed: u64) -> (Noise, Noise) {
    let period = profile.noise_period.0 as f64;
    (Noise::new(profile.noise, period, seed), Noise::new(profile.gc_variation, period, !seed))
}

/// Every unit that `bytes` covers in whole or in part.
#[inline]
fn touched(bytes: &Range<u64>) -> Range<u32> {
    (bytes.start / UNIT) as u32..bytes.end.div_ceil(UNIT) as u32
}
