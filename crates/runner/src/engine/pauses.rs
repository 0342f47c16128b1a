//! Notices time in which this process did not run: it was stopped, or the machine slept.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ssdlab_device::io::uptime;
use ssdlab_model::cancel::POLL_INTERVAL;
use ssdlab_model::units::Nanos;

/// A thread that only sleeps is woken far sooner than this, however busy the machine is.
const SHORTEST: Nanos = Nanos::millis(500);

/// A thread looks at the clock at each poll until the last clone is dropped. The default watches nothing.
#[derive(Debug, Clone, Default)]
pub struct Pauses(Option<Arc<Mutex<Tally>>>);

#[derive(Debug)]
struct Tally {
    last_look: Nanos,
    total: Nanos,
}

impl Pauses {
    pub fn watch() -> Self {
        let tally = Arc::new(Mutex::new(Tally { last_look: uptime(), total: Nanos::ZERO }));
        let watched = Arc::downgrade(&tally);
        let look = move || {
            while watched.upgrade().map(|tally| lock(&tally).look(uptime())).is_some() {
                std::thread::sleep(POLL_INTERVAL);
            }
        };
        Self(std::thread::Builder::new().spawn(look).is_ok().then_some(tally))
    }

    /// Includes a pause that has only just ended, whichever thread wakes first.
    pub fn total(&self) -> Nanos {
        self.0.as_ref().map_or(Nanos::ZERO, |tally| lock(tally).look(uptime()))
    }
}

fn lock(tally: &Mutex<Tally>) -> MutexGuard<'_, Tally> {
    tally.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tally {
    fn look(&mut self, now: Nanos) -> Nanos {
        let gap = now - std::mem::replace(&mut self.last_look, now);
        if gap > SHORTEST {
            self.total += gap;
        }
        self.total
    }
}
