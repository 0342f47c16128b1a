//! Takes a target through a plan, and journals what it measures as it goes.

mod ageing;
mod budget;
mod clean_start;
#[cfg(test)]
mod conformance;
mod contents;
mod copy;
mod ending;
mod engine;
mod estimate;
mod fit;
mod inputs;
mod log;
mod measure;
mod memory;
pub mod meter;
mod monitor;
mod other_drives;
mod outlook;
mod pace;
mod peak;
mod power_cut;
mod power_switch;
mod prove;
mod quick_steady;
mod replay;
mod scan;
mod schedule;
mod sharing;
mod steps;
pub mod target;
#[cfg(test)]
mod tests;
mod verify;
mod walk;
mod workload;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

pub use budget::shorten;
pub use ending::{Cleanup, Ended, note_settings};
pub use estimate::{Cost, Estimate, estimate, estimate_step};
pub use inputs::{check_inputs, plan_to_resume, record_inputs, simulation_to_resume};
use measure::Conditions;
pub use memory::check_memory;
pub use other_drives::OtherDrives;
pub use power_cut::NextRound;
pub use power_switch::PowerSwitch;
pub use schedule::{finished_runs, skip_reason};

use ssdlab_device::{Awake, Device};
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Plan, Step, Tag, Test};
use ssdlab_model::result::{
    Activity, DriveState, Event, Header, Journal, Measurement, Outcome, Record, Review, RunNote, Sample,
    Status, TargetKind,
};
use ssdlab_model::target::TargetSpec;
use ssdlab_model::units::{Bytes, Nanos};

use self::budget::Spending;
use self::contents::Contents;
use self::ending::Condition;
use self::log::Log;
use self::walk::Walk;
use crate::meter::Meter;
use crate::target::Target;

pub const DEFAULT_IO_TIMEOUT: Nanos = Nanos::secs(120);

/// Hears what a run is doing, to show it.
pub trait Watcher {
    fn test_began(&self, _test: &Test, _number: usize, _count: usize) {}

    /// Before each test, and whenever the forecast is made anew.
    fn foresee(&self, _outlook: &ssdlab_model::result::Outlook) {}

    fn activity(&self, _label: &str) {}

    fn sample(&self, _sample: &Sample) {}

    /// The running test should take this much longer, whatever was estimated.
    fn expect(&self, _time: Nanos) {}

    fn test_ended(&self, _test: &Test, _status: &Status) {}

    /// Must reach the user before it returns.
    fn tell(&self, _text: &str) {}
}

/// Shows nothing.
impl Watcher for () {}

pub struct Controls<'a> {
    pub cancel: &'a Cancel,
    pub watcher: &'a dyn Watcher,
    pub io_timeout: Nanos,
    /// Whether a running measurement has answered its workload's `until`. That is for analysis to say.
    pub is_answered:
        fn(ssdlab_model::plan::Question, &Measurement, &ssdlab_model::result::TargetInfo) -> bool,
    /// How many threads to try, if the processor held a measurement back. That is for the audit to say.
    pub more_threads: fn(&Measurement) -> Option<u32>,
    pub meter: Option<Arc<Mutex<Meter>>>,
    /// The drives that are tested side by side with this one.
    pub other_drives: Option<&'a OtherDrives>,
    pub next_round: NextRound<'a>,
}

/// How many threads this process may run at once. It reads the files of its control group.
fn cpu_threads() -> u32 {
    std::thread::available_parallelism().map_or(1, |count| count.get() as u32)
}

struct Runner<'a> {
    target: &'a Target,
    controls: &'a Controls<'a>,
    log: Log,
    contents: Contents,
    state: DriveState,
    written_since_erase: Bytes,
    /// When the last clean start ended, on the target's clock.
    rested_at: Nanos,
    /// The temperature at which the review found the drive.
    resting_celsius: Option<f64>,
    spending: Spending,
    /// Whether a region that is about to be read may be written first.
    may_prepare: bool,
    /// Marks every measurement as preparation, while a drive's state is restored.
    is_restoring: bool,
    /// Why the best engine is not in use.
    fallback: Option<String>,
    seed: u64,
    condition: Condition,
    has_switched_cache: bool,
    on_pause: OnPause,
    ahead: Option<outlook::Ahead>,
    /// Of a step that is long, and whose bytes are known.
    pace: Option<pace::Pace>,
    _awake: Option<Awake>,
}

/// What becomes of the step's first measurement if the host pauses during it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum OnPause {
    /// It is kept, with a warning.
    Keep,
    MeasureAgain,
    /// That has happened, and the step is to be run again.
    Dropped,
}

/// Runs the header's plan from its start.
pub fn review(target: &Target, header: Header, journal: Option<Journal>, controls: &Controls) -> Ended {
    let plan = header.plan.clone();
    let mut runner = Runner::new(target, Log::start(header, journal), controls);
    let outcome = runner.run_tests(&plan);
    runner.end(outcome)
}

/// Runs the tests of a stored review that are not finished. `plan` is what [`plan_to_resume`] made of its own.
pub fn resume(target: &Target, stored: Review, plan: &Plan, journal: Journal, controls: &Controls) -> Ended {
    let mut runner = Runner::new(target, Log::resume(stored, journal), controls);
    let resumed = runner.log.add(Record::Resumed { at: Some(wall_clock()) });
    let outcome = resumed.and_then(|()| runner.undo_settings(plan)).and_then(|()| runner.run_tests(plan));
    runner.end(outcome)
}

/// Runs the tests of `added` into a stored review that is complete.
pub fn add(target: &Target, stored: Review, added: Header, journal: Journal, controls: &Controls) -> Ended {
    let mut log = Log::resume(stored, journal);
    let logged = log.add(Record::Added(Box::new(added)));
    let plan = log.review().header.plan.clone();
    let mut runner = Runner::new(target, log, controls);
    let outcome = logged.and_then(|()| runner.run_tests(&plan));
    runner.end(outcome)
}

/// Runs one workload or replay with no journal, and returns its measurement, which may be of a failed run.
///
/// A workload sends an existing target exactly what it asks for; only a target of our own is filled first.
pub fn single(
    target: &Target,
    step: &Step,
    seed: u64,
    controls: &Controls,
) -> Result<(Measurement, Option<Error>)> {
    memory::check(std::slice::from_ref(step), &target.info, memory::limit())?;
    let mut header = Header { seed, ..Header::default() };
    header.plan.tests.push(Test::default());
    let mut runner = Runner::new(target, Log::start(header, None), controls);
    runner.may_prepare = target.is_ours || (!target.info.read_only && !matches!(step, Step::Workload { .. }));
    runner.log.add(Record::TestBegan { test: 0, repeat: 0, health: Vec::new(), outlook: None })?;
    let failure = runner.step(step).err();
    let last = runner.log.into_review().runs.pop().and_then(|mut run| run.measurements.pop());
    match (last.filter(|measurement| !measurement.tag.preparation), failure) {
        (Some(Measurement { outcome: Outcome::Skipped(reason), .. }), _) => {
            Err(Error::input(reason.message()).fix("change the block size, the span or the target"))
        }
        (Some(measurement), failure) if failure.is_none() || measurement.stats.elapsed > Nanos::ZERO => {
            Ok((measurement, failure))
        }
        (_, failure) => Err(failure.unwrap_or_else(|| Error::failed("nothing was measured"))),
    }
}

/// A new one for each run, so that no drive sees the same data twice; a simulation repeats exactly.
pub fn default_seed(target: &str) -> u64 {
    // Small enough to survive as a JSON number.
    if TargetSpec::parse(target).is_simulated() { 1 } else { RandomState::new().hash_one(()) >> 16 }
}

/// In seconds since 1970.
pub fn wall_clock() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

impl<'a> Runner<'a> {
    fn new(target: &'a Target, log: Log, controls: &'a Controls<'a>) -> Self {
        // A resumed review asks for its engine by name, so only the journal still knows why.
        let mut earlier = log.review().latest_runs().iter().flat_map(|run| &run.measurements);
        let fallback =
            target.backend.fallback().or_else(|| earlier.find_map(|m| m.evidence.fallback.clone()));
        Self {
            target,
            controls,
            contents: Contents::new(&target.info, target.is_ours),
            state: if target.info.kind == TargetKind::Simulated {
                DriveState::Fresh
            } else {
                DriveState::AsFound
            },
            written_since_erase: Bytes(0),
            rested_at: target.backend.now(),
            resting_celsius: None,
            spending: Spending::new(log.review(), &target.info, target.backend.now()),
            may_prepare: !target.info.read_only,
            is_restoring: false,
            fallback,
            seed: log.review().header.seed,
            condition: Condition::Sound,
            has_switched_cache: false,
            on_pause: OnPause::Keep,
            pace: None,
            ahead: None,
            _awake: (!matches!(target.info.kind, TargetKind::Null | TargetKind::Simulated)).then(Awake::keep),
            log,
        }
    }

    /// Fails after Ctrl-C, and once the test has had its share of the budget's time.
    fn may_go_on(&self) -> Result<()> {
        self.controls.cancel.check().and(self.spending.check(self.target.backend.now()))
    }

    /// Now, as the journal counts it.
    fn time_stamp(&self) -> f64 {
        let backend = &self.target.backend;
        if backend.engine().is_virtual() { backend.now().as_secs() } else { wall_clock() }
    }

    /// A drive that has been asleep, or that is behind a slow bridge, takes seconds over its first command.
    fn command_timeout(&self) -> Nanos {
        self.controls.io_timeout.max(Nanos::secs(10))
    }

    /// Asks something of the members, without being held by one that is stuck.
    fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&[Arc<dyn Device>]) -> T + Send + 'static,
    ) -> Result<T> {
        let devices = self.target.devices.clone();
        self.controls.cancel.outlast(Some(self.command_timeout()), move || call(&devices))
    }

    /// Writing out the page cache may take any time.
    fn drop_cache(&self) -> Result<()> {
        let (backend, devices) = (Arc::clone(&self.target.backend), self.target.devices.clone());
        self.controls.cancel.outlast(None, move || {
            backend.drop_cache();
            devices.iter().for_each(|device| device.drop_filesystem_cache());
        })
    }

    fn next_seed(&mut self) -> u64 {
        self.seed = twox_hash::XxHash3_64::oneshot(&self.seed.to_le_bytes());
        self.seed
    }

    fn note(&mut self, note: RunNote) -> Result<()> {
        self.log.add(Record::Event(Event::Note(note)))
    }

    fn blank(&self, tag: &Tag, activity: Activity) -> Measurement {
        let mut tag = tag.clone();
        if self.is_restoring {
            (tag.id, tag.preparation) = (format!("restore_{}", tag.id), true);
        }
        Measurement {
            tag,
            activity,
            state: self.state,
            written_before: self.written_since_erase,
            ..Measurement::default()
        }
    }
}
