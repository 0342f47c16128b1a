//! Energy, temperature and throttling: one thermal mass that the drive's power warms and the air cools.

use ssdlab_model::hardware::Sensors;

use super::Time;
use crate::profile::Profile;

/// How often the temperature is brought up to date.
const STEP: Time = 10e6;

/// Energy is in watts times nanoseconds.
pub(super) struct Heat {
    ambient: f64,
    celsius_per_watt: f64,
    time_constant: Time,
    throttle_at: f64,
    hysteresis: f64,
    /// The time up to which energy is counted.
    pub now: Time,
    pub celsius: f64,
    pub is_throttling: bool,
    pub throttle_events: u64,
    pub throttled_time: Time,
    since_step: Tally,
    since_reading: Tally,
    throttled_since_reading: bool,
    watts: f64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    start: Time,
    energy: f64,
}

impl Heat {
    /// Starts at the temperature of a drive that has long been idle.
    pub fn new(profile: &Profile) -> Self {
        let states = profile.power_states();
        let used = states.iter().filter(|state| state.after != ssdlab_model::units::Nanos::NEVER);
        let watts = used.map(|state| state.watts).fold(profile.idle_watts, f64::min);
        Self {
            ambient: profile.ambient,
            celsius_per_watt: profile.celsius_per_watt,
            time_constant: profile.heat_time.0 as f64,
            throttle_at: profile.throttle_at.unwrap_or(f64::INFINITY),
            hysteresis: profile.throttle_hysteresis,
            now: 0.0,
            celsius: profile.ambient + watts * profile.celsius_per_watt,
            is_throttling: false,
            throttle_events: 0,
            throttled_time: 0.0,
            since_step: Tally::default(),
            since_reading: Tally::default(),
            throttled_since_reading: false,
            watts,
        }
    }

    #[inline]
    pub fn spend(&mut self, energy: f64) {
        self.since_step.energy += energy;
    }

    /// Draws `watts` up to `until`, if that is still ahead.
    #[inline]
    pub fn draw(&mut self, watts: f64, until: Time) {
        if until > self.now {
            self.spend(watts * (until - self.now));
            self.now = until;
            if until - self.since_step.start >= STEP {
                self.step();
            }
        }
    }

    fn step(&mut self) {
        let elapsed = self.now - self.since_step.start;
        if elapsed <= 0.0 {
            return;
        }
        let goal = self.ambient + self.celsius_per_watt * self.since_step.energy / elapsed;
        let release = self.throttle_at - self.hysteresis;
        let before = self.celsius;
        self.celsius = goal + (before - goal) * (-elapsed / self.time_constant).exp();
        if self.is_throttling {
            self.throttled_since_reading = true;
            self.is_throttling = self.celsius >= release;
            self.throttled_time += match self.is_throttling {
                true => elapsed,
                false => self.time_constant * ((before - goal) / (release - goal)).ln(),
            };
        } else if self.celsius >= self.throttle_at {
            self.is_throttling = true;
            self.throttle_events += 1;
        }
        self.since_reading.energy += self.since_step.energy;
        self.since_step = Tally { start: self.now, energy: 0.0 };
    }

    pub fn read(&mut self) -> Sensors {
        self.step();
        if self.now > self.since_reading.start {
            self.watts = self.since_reading.energy / (self.now - self.since_reading.start);
            self.since_reading = Tally { start: self.now, energy: 0.0 };
        }
        Sensors {
            celsius: Some(self.reported_celsius()),
            throttled: Some(std::mem::take(&mut self.throttled_since_reading) || self.is_throttling),
            watts: Some(self.watts),
        }
    }

    pub fn reported_celsius(&self) -> f64 {
        (self.celsius * 10.0).round() / 10.0
    }
}
