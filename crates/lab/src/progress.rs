//! Watching a review as it runs, and stopping it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ssdlab_device::io::Backend;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::plan::Test;
use ssdlab_model::result::{self, Sample};
use ssdlab_model::units::Nanos;
use ssdlab_runner::target::Target;
use ssdlab_runner::{Estimate, Watcher};

use super::Status;

/// Asks a review to stop, from any thread. Clones share one request.
#[derive(Debug, Clone, Default)]
pub struct Stop(pub Cancel);

impl Stop {
    /// One that has not been requested.
    pub fn new() -> Self {
        Self::default()
    }

    /// The review ends within a second. What was measured is kept, and it can be [resumed](super::Resume).
    pub fn request(&self) {
        self.0.request();
    }
}

/// What a running review has just recorded, and how far it is.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Progress {
    /// What has happened.
    pub event: Event,
    /// From 0 to 1, by the forecast.
    pub share_done: f64,
    /// A likely figure, in real time.
    pub time_left: Duration,
    /// Whether the figures come from the simulator. Say so wherever you show them.
    pub simulated: bool,
}

/// Something that a running review has recorded.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A run of a test begins.
    #[non_exhaustive]
    TestBegan {
        /// Such as `four-corners`.
        name: String,
        /// Such as "Random and sequential speed".
        title: String,
        /// Its place among the runs of all tests and repeats, from 1.
        number: usize,
        /// How many such runs there are.
        count: usize,
    },
    /// A step of that test begins.
    #[non_exhaustive]
    StepBegan {
        /// What it does, for people.
        label: String,
    },
    /// That step has been measured for another second.
    #[non_exhaustive]
    Second {
        /// Millions of bytes in that second.
        mb_per_s: f64,
        /// Requests in that second.
        iops: f64,
    },
    /// The test's run has ended.
    #[non_exhaustive]
    TestEnded {
        /// How far it got.
        status: Status,
    },
    /// Show this to the user before returning: it may be the password that an erase is about to set.
    #[non_exhaustive]
    Notice {
        /// One or more sentences.
        text: String,
    },
}

/// Passes on what the runner says, with the time that is left.
pub struct Relay<'a> {
    observe: RefCell<&'a mut dyn FnMut(&Progress)>,
    clock: Arc<dyn Backend>,
    began: Instant,
    /// The times below are on the target's clock, which a simulated drive runs faster.
    began_on_clock: Nanos,
    test_should_end: Cell<Nanos>,
    later_tests: Cell<Nanos>,
}

impl<'a> Relay<'a> {
    pub fn new(target: &Target, observe: &'a mut dyn FnMut(&Progress)) -> Self {
        Self {
            observe: RefCell::new(observe),
            clock: Arc::clone(&target.backend),
            began: Instant::now(),
            began_on_clock: target.backend.now(),
            test_should_end: Cell::default(),
            later_tests: Cell::default(),
        }
    }

    fn send(&self, event: Event) {
        let now = self.clock.now();
        let done = (now - self.began_on_clock).as_secs();
        let left = (self.test_should_end.get() - now + self.later_tests.get()).as_secs();
        let simulated = self.clock.engine().is_virtual();
        let real_seconds_each =
            if simulated { self.began.elapsed().as_secs_f64() / done.max(1.0) } else { 1.0 };
        self.observe.borrow_mut()(&Progress {
            event,
            share_done: done / (done + left).max(1e-3),
            time_left: Nanos::from_secs_f64(left * real_seconds_each).into(),
            simulated,
        });
    }
}

impl Watcher for Relay<'_> {
    fn test_began(&self, test: &Test, number: usize, count: usize, left: &[Estimate]) {
        self.expect(left.first().map_or(Nanos::ZERO, |estimate| estimate.time));
        self.later_tests.set(left.iter().skip(1).map(|estimate| estimate.time).sum());
        self.send(Event::TestBegan { name: test.name.clone(), title: test.title.clone(), number, count });
    }

    fn expect(&self, time: Nanos) {
        self.test_should_end.set(self.clock.now() + time);
    }

    fn activity(&self, label: &str) {
        self.send(Event::StepBegan { label: label.to_owned() });
    }

    fn sample(&self, sample: &Sample) {
        self.send(Event::Second { mb_per_s: sample.mb_per_s(), iops: sample.iops() });
    }

    fn test_ended(&self, _test: &Test, status: &result::Status) {
        self.send(Event::TestEnded { status: Status::new(status) });
    }

    fn tell(&self, text: &str) {
        self.send(Event::Notice { text: text.to_owned() });
    }
}
