//! Watching a review as it runs, and stopping it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_device::io::Backend;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::plan::Test;
use ssdlab_model::result::{self, Sample};
use ssdlab_model::units::Nanos;
use ssdlab_runner::target::Target;
use ssdlab_runner::{Controls, Watcher};

use crate::Status;

/// Asks a review to stop, from any thread. Clones share one request.
#[derive(Debug, Clone, Default)]
pub struct Stop(pub(crate) Cancel);

impl Stop {
    /// One that has not been requested.
    pub fn new() -> Self {
        Self::default()
    }

    /// The review ends within a second. What was measured is kept, and it can be [resumed](crate::Resume).
    pub fn request(&self) {
        self.0.request();
    }

    /// Whether the stop has been requested.
    pub fn is_requested(&self) -> bool {
        self.0.is_requested()
    }

    /// From here on, Ctrl-C requests the stop instead of killing the process. On Unix, so do a polite kill, and a
    /// hang-up unless that was ignored from the start, as under `nohup`.
    #[cfg(feature = "cli")]
    pub fn on_signals(&self) -> &Self {
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

            let hang_up = (!ssdlab_device::io::ignores_hang_up()).then_some(SIGHUP);
            for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
                // If this fails, the signal ends the process, which loses nothing that is in the journal.
                let _ = signal_hook::flag::register(signal, self.0.flag());
            }
        }
        // As console events, since the C runtime's signals differ between toolchains.
        #[cfg(windows)]
        {
            let stop = self.clone();
            // A second call is turned down, and the first handler stays.
            let _ = ctrlc::set_handler(move || stop.request());
        }
        self
    }
}

/// What a running review has just recorded, and how far it is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Progress {
    /// What has happened.
    pub event: Event,
    /// From 0 to 1, by the forecast.
    pub share_done: f64,
    /// A likely figure, in real time.
    pub time_left: Duration,
    /// The range of that time. It narrows as the drive's speed becomes known.
    pub time_left_range: std::ops::RangeInclusive<Duration>,
    /// Whether the figures come from the simulator. Say so wherever you show them.
    pub simulated: bool,
}

impl Progress {
    /// The time left in words. It is a range where that is wide, and of more than a few minutes.
    pub fn time_left_text(&self) -> String {
        let (least, most) = (*self.time_left_range.start(), *self.time_left_range.end());
        let minutes = |time: Duration| Nanos::secs(time.as_secs().div_ceil(60).max(1) * 60);
        match most.saturating_sub(least) > Duration::from_secs(300).max(self.time_left / 5) {
            true => format!("{} to {} left", minutes(least), minutes(most)),
            false => format!("{} left", Nanos::secs(self.time_left.as_secs_f64().ceil().max(1.0) as u64)),
        }
    }
}

/// Something that a running review has recorded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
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
pub(crate) struct Relay<'a> {
    observe: RefCell<&'a mut dyn FnMut(&Progress)>,
    clock: Arc<dyn Backend>,
    began: Instant,
    /// The times below are on the target's clock, which a simulated drive runs faster.
    began_on_clock: Nanos,
    test_should_end: Cell<Nanos>,
    outlook: Cell<result::Outlook>,
}

impl<'a> Relay<'a> {
    pub fn new(target: &Target, observe: &'a mut dyn FnMut(&Progress)) -> Self {
        Self {
            observe: RefCell::new(observe),
            clock: Arc::clone(&target.backend),
            began: Instant::now(),
            began_on_clock: target.backend.now(),
            test_should_end: Cell::default(),
            outlook: Cell::default(),
        }
    }

    /// For a run that this watches, with no meter and no other drives.
    pub fn controls<'b>(&'b self, stop: &'b Stop, io_timeout: Nanos) -> Controls<'b> {
        Controls {
            cancel: &stop.0,
            is_answered: ssdlab_analysis::is_answered,
            more_threads: ssdlab_analysis::audit::more_threads,
            watcher: self,
            io_timeout,
            meter: None,
            other_drives: None,
            next_round: Default::default(),
        }
    }

    fn send(&self, event: Event) {
        let now = self.clock.now();
        let done = (now - self.began_on_clock).as_secs();
        let result::Outlook { this_test, later_tests, sooner, later, .. } = self.outlook.get();
        let left = (self.test_should_end.get() - now + later_tests).as_secs();
        let simulated = self.clock.engine().is_virtual();
        let real_seconds_each =
            if simulated { self.began.elapsed().as_secs_f64() / done.max(1.0) } else { 1.0 };
        let real = |seconds: f64| Duration::from(Nanos::from_secs_f64(seconds * real_seconds_each));
        let share_left = (left / (this_test + later_tests).as_secs().max(1e-3)).min(1.0);
        self.observe.borrow_mut()(&Progress {
            event,
            share_done: done / (done + left).max(1e-3),
            time_left: real(left),
            time_left_range: real(left - share_left * sooner.as_secs())
                ..=real(left + share_left * later.as_secs()),
            simulated,
        });
    }
}

impl Watcher for Relay<'_> {
    fn foresee(&self, outlook: &result::Outlook) {
        self.expect(outlook.this_test);
        self.outlook.set(*outlook);
    }

    fn test_began(&self, test: &Test, number: usize, count: usize) {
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
