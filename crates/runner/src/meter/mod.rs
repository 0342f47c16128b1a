//! A live meter. A thread of its own reads it, so asking for the watts never waits.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

mod command;
mod hwmon;
#[cfg(test)]
mod tests;
pub(crate) use command::shell;
use ssdlab_model::error::{Error, Result};

const FIRST_READING: Duration = Duration::from_secs(10);
/// A meter may miss a reading; this many misses in a row mean that it is gone.
const MAX_FAILURES: u32 = 5;

pub struct Meter {
    feed: Arc<Feed>,
}

impl Meter {
    /// Opens `hwmon:PATH` or a bare path, `command:COMMAND`, or `log`, which never gives a reading.
    /// Waits for the first reading, so that a meter that does not work is refused before any test.
    pub fn open(spec: &str) -> Result<Self> {
        let meter = Self { feed: Arc::default() };
        let feed = Arc::clone(&meter.feed);
        let source: Box<dyn FnOnce() + Send> = match spec.split_once(':') {
            _ if spec == "log" => return Ok(meter),
            Some(("command", line)) => {
                let line = line.to_owned();
                Box::new(move || command::feed(&line, &feed))
            }
            other => {
                let path = other.filter(|(kind, _)| *kind == "hwmon").map_or(spec, |(_, path)| path);
                let sensor = hwmon::Sensor::find(Path::new(path))?;
                Box::new(move || sensor.feed(&feed))
            }
        };
        std::thread::Builder::new().name("meter".to_owned()).spawn(source).map_err(Error::failed)?;
        let waiting = |state: &mut State| state.weight == 0.0 && state.failures == 0;
        let waited = meter.feed.changed.wait_timeout_while(meter.feed.state(), FIRST_READING, waiting);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let (first, cause) = (state.take_mean(), state.failure.clone());
        drop(state);
        match (first, cause) {
            (Some(_), _) => Ok(meter),
            (None, cause) => Err(Error::input(format!(
                "the meter `{spec}` gives no watts: {}",
                cause.unwrap_or_else(|| format!("no reading came in {} s", FIRST_READING.as_secs()))
            ))
            .fix("a sensor must be readable; a command must print lines such as `3.2` or `3200 mW`, unbuffered")),
        }
    }

    /// The mean since the last call; `None` if no reading has come since. An error while the meter keeps failing.
    pub fn watts(&mut self) -> Result<Option<f64>> {
        let mut state = self.feed.state();
        match (state.take_mean(), &state.failure) {
            (None, Some(cause)) if state.failures >= MAX_FAILURES => {
                Err(Error::failed(format!("the power meter stopped: {cause}")).fix("check its connection"))
            }
            (mean, _) => Ok(mean),
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        let mut state = self.feed.state();
        state.closed = true;
        state.lifeline = None;
        self.feed.changed.notify_all();
    }
}

/// Where a meter's thread leaves its readings.
#[derive(Default)]
pub(super) struct Feed {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    weighted_watts: f64,
    weight: f64,
    failure: Option<String>,
    failures: u32,
    closed: bool,
    lifeline: Option<command::Lifeline>,
}

impl State {
    fn take_mean(&mut self) -> Option<f64> {
        let (sum, weight) = (std::mem::take(&mut self.weighted_watts), std::mem::take(&mut self.weight));
        (weight > 0.0).then(|| sum / weight)
    }
}

impl Feed {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn reading(&self, watts: f64, weight: f64) {
        let mut state = self.state();
        state.weighted_watts += watts * weight;
        state.weight += weight;
        state.failures = 0;
        self.changed.notify_all();
    }

    pub fn failure(&self, cause: String) {
        let mut state = self.state();
        state.failure = Some(cause);
        state.failures = state.failures.saturating_add(1);
        self.changed.notify_all();
    }

    /// Keeps a command alive for as long as the meter is open, and ends the one before.
    pub fn hold(&self, lifeline: Option<command::Lifeline>) {
        let mut state = self.state();
        state.lifeline = lifeline.filter(|_| !state.closed);
    }

    /// Waits, and says whether the meter is still open.
    pub fn pause(&self, time: Duration) -> bool {
        let waited = self.changed.wait_timeout_while(self.state(), time, |state| !state.closed);
        !waited.unwrap_or_else(PoisonError::into_inner).0.closed
    }
}
