//! What a simulated drive is made of. docs/simulator.md explains each key.

mod keys;
mod load;

pub(super) use load::resolve;
pub use load::{profile_file, profiles};

use ssdlab_model::units::{Bytes, Nanos};

/// Decimal megabytes per second.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Rate(pub f64);

impl Rate {
    pub fn nanos_per_byte(self) -> f64 {
        1e3 / self.0
    }
}

/// A low-power state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct PowerState {
    pub after: Nanos,
    pub wake: Nanos,
    pub watts: f64,
}

/// Shares are fractions of 1.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Profile {
    pub model: String,
    pub description: String,
    pub interface: String,
    pub capacity: Bytes,
    pub spare: f64,
    pub trim: bool,
    pub noise: f64,
    pub noise_period: Nanos,

    pub channels: u32,
    pub channel_rate: Rate,
    pub dies: u32,
    pub planes: u32,
    pub page: Bytes,
    pub pages_per_block: u32,
    pub read: Nanos,
    pub program: Nanos,
    pub erase: Nanos,
    pub suspend: Nanos,
    pub cycles: u32,

    pub link_read: Rate,
    pub link_write: Rate,
    pub duplex: bool,
    pub read_iops: u32,
    pub write_iops: u32,
    pub read_latency: Nanos,
    pub write_latency: Nanos,
    pub trim_rate: Rate,
    pub buffer: Bytes,
    pub buffer_protected: bool,
    pub map_cache: f64,
    pub compression: u32,
    pub compress_rate: Option<Rate>,
    pub decompress_rate: Option<Rate>,

    pub gc_efficiency: f64,
    pub gc_variation: f64,
    pub gc_stall: Nanos,
    pub gc_oldest_first: bool,
    pub idle_gc: f64,
    pub idle_delay: Nanos,

    pub slc: Bytes,
    pub slc_floor: f64,
    pub slc_program: Option<Nanos>,
    pub slc_cost: u32,
    pub slc_fold: f64,
    pub slc_resume: f64,

    pub idle_watts: f64,
    pub active_watts: f64,
    pub link_watts: f64,
    pub die_watts: f64,
    pub doze: PowerState,
    pub sleep: PowerState,

    pub ambient: f64,
    pub celsius_per_watt: f64,
    pub heat_time: Nanos,
    pub throttle_at: Option<f64>,
    pub throttle_hysteresis: f64,
    pub throttle_speed: f64,
}

/// A plain drive with no cache, compression, idle work, power states or throttling.
impl Default for Profile {
    fn default() -> Self {
        let unused = PowerState { after: Nanos::NEVER, wake: Nanos::ZERO, watts: 0.1 };
        Self {
            model: String::new(),
            description: String::new(),
            interface: "SATA".to_owned(),
            capacity: Bytes(0),
            spare: 0.28,
            trim: true,
            noise: 0.0,
            noise_period: Nanos::millis(250),
            channels: 8,
            channel_rate: Rate(400.0),
            dies: 16,
            planes: 1,
            page: Bytes::kib(4),
            pages_per_block: 256,
            read: Nanos::micros(50),
            program: Nanos::micros(300),
            erase: Nanos::millis(2),
            suspend: Nanos::NEVER,
            cycles: 3000,
            link_read: Rate(550.0),
            link_write: Rate(520.0),
            duplex: false,
            read_iops: 100_000,
            write_iops: 90_000,
            read_latency: Nanos::micros(20),
            write_latency: Nanos::micros(20),
            trim_rate: Rate(100_000.0),
            buffer: Bytes::mib(4),
            buffer_protected: false,
            map_cache: 1.0,
            compression: 1,
            compress_rate: None,
            decompress_rate: None,
            gc_efficiency: 1.0,
            gc_variation: 0.0,
            gc_stall: Nanos::ZERO,
            gc_oldest_first: false,
            idle_gc: 0.0,
            idle_delay: Nanos::SECOND,
            slc: Bytes(0),
            slc_floor: 0.1,
            slc_program: None,
            slc_cost: 1,
            slc_fold: 0.0,
            slc_resume: 0.5,
            idle_watts: 0.6,
            active_watts: 1.0,
            link_watts: 0.5,
            die_watts: 0.05,
            doze: unused,
            sleep: unused,
            ambient: 25.0,
            celsius_per_watt: 5.0,
            heat_time: Nanos::secs(120),
            throttle_at: None,
            throttle_hysteresis: 3.0,
            throttle_speed: 0.5,
        }
    }
}

impl Profile {
    /// What one die reads or programs at once: a page on each plane.
    pub fn wide_page(&self) -> u64 {
        self.page.0 * u64::from(self.planes)
    }

    /// The times to program a page of the flash and of the cache.
    ///
    /// A cache with no time of its own is four times as fast as the flash. It would be invisible before
    /// flash that keeps up with the link, so such flash is slowed to half of the link's speed.
    pub fn program_times(&self) -> (Nanos, Nanos) {
        match self.slc_program {
            Some(cached) => (self.program, cached),
            None if self.slc.0 == 0 => (self.program, self.program),
            None => {
                let stripe = self.wide_page() * u64::from(self.dies);
                let at_half_link = Nanos((2.0 * stripe as f64 * self.link_write.nanos_per_byte()) as u64);
                (self.program.max(at_half_link), Nanos(self.program.0 / 4))
            }
        }
    }
}
