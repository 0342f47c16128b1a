//! What a simulated drive is made of. docs/reference/simulator.md explains each key.

mod load;
mod values;

pub(super) use load::resolve;
pub use load::{profile_file, profiles};
pub(super) use values::Rate;

use ssdlab_model::error::Result;
use ssdlab_model::units::{Bytes, Nanos};
use values::*;

/// A low-power state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct PowerState {
    pub after: Nanos,
    pub wake: Nanos,
    pub watts: f64,
}

/// What becomes of the write buffer when the power goes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum PowerLoss {
    /// A flush waits for the flash, and only what was not flushed is lost.
    Honest,
    /// Capacitors save the buffer, so a flush need not wait.
    Protected,
    /// A flush returns at once, and the buffer is lost all the same.
    Lying,
    /// A flush waits, but the writes that reached the flash last are spoilt in part.
    Tearing,
}

/// Reads a value into its field.
type Setter = fn(&mut Profile, &str) -> Result<()>;

/// Declares [`Profile`] and [`KEYS`] from a line for each key: `key: type = default, parser;`.
macro_rules! profile {
    ($($key:ident: $type:ty = $default:expr, $parse:expr;)*) => {
        /// Shares are fractions of 1.
        #[derive(Debug, Clone, PartialEq)]
        pub(super) struct Profile {
            $(pub $key: $type,)*
        }

        /// A plain drive with no cache, compression, idle work, power states or throttling.
        impl Default for Profile {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        const KEYS: &[(&str, Setter)] =
            &[$((stringify!($key), |profile, text| $parse(text).map(|value| profile.$key = value)),)*];
    };
}

profile! {
    model: String = String::new(), label;
    description: String = String::new(), label;
    interface: String = "SATA".to_owned(), label;
    capacity: Bytes = Bytes(0), str::parse::<Bytes>;
    spare: f64 = 0.28, share(0.0..=1000.0);
    trim: bool = true, switch;
    noise: f64 = 0.0, share(0.0..=50.0);
    noise_period: Nanos = Nanos::millis(250), time(Nanos::millis(1)..=HOUR);

    channels: u32 = 8, count(1..=64);
    channel_rate: Rate = Rate(400.0), rate;
    dies: u32 = 16, count(1..=1024);
    planes: u32 = 1, count(1..=16);
    page: Bytes = Bytes::kib(4), page;
    pages_per_block: u32 = 256, count(16..=16_384);
    read: Nanos = Nanos::micros(50), time(OPERATION);
    program: Nanos = Nanos::micros(300), time(OPERATION);
    erase: Nanos = Nanos::millis(2), time(OPERATION);
    suspend: Nanos = Nanos::NEVER, off_is(Nanos::NEVER, time(DELAY));
    cycles: u32 = 3000, count(1..=1_000_000);

    link_read: Rate = Rate(550.0), rate;
    link_write: Rate = Rate(520.0), rate;
    duplex: bool = false, switch;
    read_iops: u32 = 100_000, count(1..=100_000_000);
    write_iops: u32 = 90_000, count(1..=100_000_000);
    read_latency: Nanos = Nanos::micros(20), time(DELAY);
    write_latency: Nanos = Nanos::micros(20), time(DELAY);
    trim_rate: Rate = Rate(100_000.0), rate;
    buffer: Bytes = Bytes::mib(4), |text| within(Bytes::parse_block(text)?, &(Bytes(0)..=Bytes::gib(4)));
    buffer_protected: bool = false, switch;
    power_loss: PowerLoss = PowerLoss::Honest, power_loss;
    map_cache: f64 = 1.0, share(0.0..=100.0);
    compression: u32 = 1, off_is(1, count(1..=8));
    compress_rate: Option<Rate> = None, or_off(rate);
    decompress_rate: Option<Rate> = None, or_off(rate);

    gc_efficiency: f64 = 1.0, share(1.0..=100.0);
    gc_variation: f64 = 0.0, share(0.0..=50.0);
    gc_stall: Nanos = Nanos::ZERO, off_is(Nanos::ZERO, time(Nanos::ZERO..=HOUR));
    idle_gc: f64 = 0.0, off_is(0.0, share(0.0..=100.0));
    idle_delay: Nanos = Nanos::SECOND, off_is(Nanos::NEVER, time(IDLE));

    slc: Bytes = Bytes(0), off_is(Bytes(0), str::parse::<Bytes>);
    slc_floor: f64 = 0.1, share(0.0..=100.0);
    slc_program: Option<Nanos> = None, or_off(time(OPERATION));
    slc_cost: u32 = 1, count(1..=5);
    slc_fold: f64 = 0.0, share(0.0..=1000.0);
    slc_resume: f64 = 0.5, share(1.0..=100.0);
    gc_oldest_first: bool = false, switch;

    idle_watts: f64 = 0.6, number(WATTS);
    active_watts: f64 = 1.0, number(WATTS);
    link_watts: f64 = 0.5, number(WATTS);
    die_watts: f64 = 0.05, number(WATTS);
    doze_after: Nanos = Nanos::NEVER, off_is(Nanos::NEVER, time(IDLE));
    doze_wake: Nanos = Nanos::ZERO, time(DELAY);
    doze_watts: f64 = 0.1, number(WATTS);
    sleep_after: Nanos = Nanos::NEVER, off_is(Nanos::NEVER, time(IDLE));
    sleep_wake: Nanos = Nanos::ZERO, time(DELAY);
    sleep_watts: f64 = 0.1, number(WATTS);

    ambient: f64 = 25.0, number(CELSIUS);
    celsius_per_watt: f64 = 5.0, number(0.0..=1000.0);
    heat_time: Nanos = Nanos::secs(120), time(Nanos::millis(100)..=HOUR);
    throttle_at: Option<f64> = None, or_off(number(CELSIUS));
    throttle_hysteresis: f64 = 3.0, number(0.0..=50.0);
    throttle_speed: f64 = 0.5, share(1.0..=100.0);
}

impl Profile {
    /// A state that the drive never enters has an `after` of [`Nanos::NEVER`].
    pub fn power_states(&self) -> [PowerState; 2] {
        [
            PowerState { after: self.doze_after, wake: self.doze_wake, watts: self.doze_watts },
            PowerState { after: self.sleep_after, wake: self.sleep_wake, watts: self.sleep_watts },
        ]
    }

    pub fn on_power_loss(&self) -> PowerLoss {
        match self.power_loss {
            PowerLoss::Honest if self.buffer_protected => PowerLoss::Protected,
            behaviour => behaviour,
        }
    }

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
