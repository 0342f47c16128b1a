//! What each step of a test does.

use std::cell::RefCell;
use std::collections::VecDeque;

use ssdlab_model::cancel::POLL_INTERVAL;
use ssdlab_model::error::{ErrorKind, Message, Result};
use ssdlab_model::hardware::EraseMethod;
use ssdlab_model::plan::{Judge, Step, Stream, Tag};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{
    Activity, DriveState, Event, Measurement, Outcome, Record, RunNote, Skip, TargetInfo,
};
use ssdlab_model::steady::{shortfall, snia_steady};
use ssdlab_model::units::{Bytes, Nanos};

use super::clean_start::CleanStart;
use super::contents::Contents;
use super::ending::Condition;
use super::fit::{self, Fitted};
use super::monitor::{Sensing, read_sensors};
use super::{Conditions, OnPause, Runner, Walk, ageing};
use crate::engine::Observer;

const COOLING_POLL: Nanos = Nanos::secs(5);

/// A drive has stopped cooling when it has lost less than `COOLING_DEGREES` over this many polls.
const COOLING_POLLS: usize = 12;
const COOLING_DEGREES: f64 = 0.5;

impl Runner<'_> {
    /// Runs a step, and once more if the host paused while it measured. `state` are the steps that bring the
    /// drive back to where the first try found it.
    pub(super) fn step_unpaused(&mut self, step: &Step, state: &[Step]) -> Result<()> {
        // Verifying is not timed, a scan takes too long to repeat, and rounds look after their own steps.
        let is_timed = !matches!(
            step,
            Step::Verify { .. }
                | Step::Prove { .. }
                | Step::Scan { .. }
                | Step::UntilSteady { .. }
                | Step::PowerCut { .. }
        );
        self.on_pause = if is_timed { OnPause::MeasureAgain } else { OnPause::Keep };
        self.step(step)?;
        if std::mem::replace(&mut self.on_pause, OnPause::Keep) != OnPause::Dropped {
            return Ok(());
        }
        if step.changes_data() {
            self.restore(state)?;
        }
        self.step(step)
    }

    /// Runs steps again for the state that they leave, and not for their figures.
    pub(super) fn restore(&mut self, steps: &[Step]) -> Result<()> {
        let was_restoring = std::mem::replace(&mut self.is_restoring, true);
        let restored = steps.iter().try_for_each(|step| self.step(step));
        self.is_restoring = was_restoring;
        restored
    }

    fn trim(&mut self) -> Result<()> {
        let target = &self.target.info;
        let pass = fit::pass(target, Op::Trim, 0..target.capacity.0, Data::Random, 1);
        self.run_fitted(&Tag::preparing("trim_all", "Trimming everything"), pass)?;
        self.contents.emptied();
        self.state = DriveState::Trimmed;
        Ok(())
    }

    fn idle(&mut self, tag: Option<&Tag>, time: Nanos) -> Result<()> {
        let Some(tag) = tag else {
            self.controls.watcher.activity(&format!("Idle for {time}"));
            return self.wait(time);
        };
        let conditions = Conditions { sensing: Sensing::Never, ..Conditions::default() };
        let backend = &self.target.backend;
        self.record(tag, Activity::Idle, &conditions, |recording| {
            recording.began()?;
            let start = backend.now();
            while backend.now() - start < time {
                recording.runner.wait(Nanos::SECOND.min(start + time - backend.now()))?;
                recording.measurement.stats.elapsed = backend.now() - start;
                recording.take_readings()?;
            }
            Ok(())
        })
        .map(drop)
    }

    fn cool(&mut self, goal: Option<f64>, timeout: Nanos) -> Result<()> {
        self.controls.watcher.activity("Waiting for the drive to cool");
        let start = self.target.backend.now();
        let mut recent = VecDeque::new();
        loop {
            let Some(celsius) = self.ask(read_sensors)?.celsius else {
                return self.note(RunNote::NoThermometer);
            };
            recent.push_back(celsius);
            let has_levelled = recent.len() > COOLING_POLLS
                && recent.pop_front().is_some_and(|then| then - celsius < COOLING_DEGREES);
            let waited = self.target.backend.now() - start;
            if goal.map_or(has_levelled, |goal| celsius <= goal) {
                return self.note(RunNote::Cooled { celsius, waited });
            }
            if waited >= timeout {
                return self.note(RunNote::StillCooling { celsius, waited });
            }
            self.wait(COOLING_POLL.min(timeout - waited))?;
        }
    }

    fn set_write_cache(&mut self, on: bool) -> Result<()> {
        self.has_switched_cache = true;
        let switched: Result<Vec<bool>> =
            self.ask(move |devices| devices.iter().map(|device| device.set_write_cache(on)).collect())?;
        self.note(match switched?.contains(&false) {
            false => RunNote::WriteCacheSwitched { on },
            true => RunNote::WriteCacheNotSwitched { on },
        })
    }

    fn until_steady(&mut self, steps: &[Step], judge: &Judge, max_rounds: u32) -> Result<()> {
        let mut values = Vec::new();
        for round in 1..=max_rounds {
            let first = self.log.current().map_or(0, |run| run.measurements.len());
            for step in steps {
                self.step_unpaused(&in_round(step, round), &[])?;
            }
            let id = self.blank(&Tag { id: judge.id.clone(), ..Tag::default() }, Activity::Idle).tag.id;
            let judged = self
                .log
                .current()
                .and_then(|run| run.find(&id, &judge.at).filter(|_| run.measurements.len() > first));
            let Some(stats) = judged.map(|measurement| &measurement.stats) else {
                return self.note(RunNote::OnlyOneRound);
            };
            values.push(if judge.latency { stats.latency().mean_us().unwrap_or(0.0) } else { stats.iops() });
            if snia_steady(&values) {
                break;
            }
        }
        let so_far = self.log.current().map_or(&[][..], |run| &run.measurements);
        let steady = snia_steady(&values) && shortfall(so_far, &self.target.info).is_none();
        if steady {
            self.state = DriveState::Steady { percent: self.percent_written() };
        } else if let DriveState::Steady { percent } = self.state {
            self.state = DriveState::Filled { percent };
        }
        self.log.add(Record::Event(Event::Rounds { judge: judge.clone(), values, steady }))
    }

    /// Lets the target's time pass.
    pub(super) fn wait(&self, time: Nanos) -> Result<()> {
        let backend = &self.target.backend;
        let slice = if backend.engine().is_virtual() { Nanos::secs(60) } else { POLL_INTERVAL.into() };
        let end = backend.now() + time;
        while backend.now() < end {
            self.may_go_on()?;
            backend.sleep(slice.min(end - backend.now()));
        }
        Ok(())
    }
}

impl Walk for Runner<'_> {
    fn info(&self) -> &TargetInfo {
        &self.target.info
    }

    fn contents(&self) -> &Contents {
        &self.contents
    }

    fn contents_mut(&mut self) -> &mut Contents {
        &mut self.contents
    }

    fn clean_start(&mut self, start: CleanStart) -> Result<()> {
        self.run_clean_start(start)
    }

    fn may_prepare(&self) -> bool {
        self.may_prepare
    }

    fn iops_of(&self, id: &str) -> Option<f64> {
        Some(self.log.current()?.done(id).last()?.stats.iops())
    }

    fn is_aged(&self) -> bool {
        ageing::is_collecting(&self.target.info, &self.contents)
    }

    fn written_since_erase(&self) -> Option<u64> {
        self.contents.written_since_emptied().map(|_| self.written_since_erase.0)
    }

    fn take_over_state(&mut self) -> Result<()> {
        if !matches!(self.state, DriveState::Steady { .. }) {
            let percent = self.percent_written();
            self.state =
                if self.is_aged() { DriveState::Steady { percent } } else { DriveState::Filled { percent } };
        }
        self.note(RunNote::StateShared { is_quickly_aged: self.contents.is_quickly_aged })
    }

    fn precondition_quickly(&mut self, tag: &Tag, writes: &Stream) -> Result<bool> {
        let before = self.written_since_erase;
        let has_held = self.build_steady_state(tag, writes)?;
        if has_held {
            self.state = DriveState::Steady { percent: self.percent_written() };
        }
        let written = Bytes(self.written_since_erase.0 - before.0);
        self.note(RunNote::QuickSteadyState { written, has_held }).map(|()| has_held)
    }

    fn before_step(&self) -> Result<()> {
        self.may_go_on()
    }

    fn write_pass(&mut self, pass: Fitted) -> Result<()> {
        self.run_fill(pass)
    }

    fn measure(&mut self, tag: &Tag, workload: Fitted) -> Result<()> {
        self.run_fitted(tag, workload).map(drop)
    }

    fn skip(&mut self, tag: &Tag, activity: Activity, reason: Skip) -> Result<()> {
        let skipped = Measurement { outcome: Outcome::Skipped(reason), ..self.blank(tag, activity) };
        self.log.add(Record::MeasurementEnded(Box::new(skipped)))
    }

    fn perform(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Erase => self.erase(),
            Step::Fill { span, data, passes } => self.fill_span(*span, *data, *passes),
            Step::Trim => self.trim(),
            Step::Workload { tag, workload } => self.workload(tag, workload),
            Step::Idle { tag, time } => self.idle(tag.as_ref(), *time),
            Step::Cool { celsius, timeout } => self.cool(*celsius, *timeout),
            Step::WriteCache { on } => self.set_write_cache(*on),
            Step::UntilSteady { steps, judge, max_rounds, .. } => {
                self.until_steady(steps, judge, *max_rounds)
            }
            Step::Replay { tag, replay } => self.run_replay(tag, replay),
            Step::Copy { tag, source } => self.run_copy(tag, source),
            Step::Verify { tag, span } => self.run_verify(tag, *span),
            Step::Prove { tag, span, time } => self.run_proof(tag, *span, *time),
            Step::Scan { tag } => self.run_scan(tag),
            Step::PowerCut { tag, spec } => self.run_power_cut(tag, spec),
        }
    }

    fn erase(&mut self) -> Result<()> {
        let watcher = self.controls.watcher;
        watcher.activity("Erasing");
        let told = RefCell::new(Vec::new());
        let tell = |text: &str| {
            watcher.tell(text);
            told.borrow_mut().push(RunNote::Told { message: Message::private(text) });
        };
        let members = self.target.devices.iter().zip(&self.target.ends);
        let methods: Result<Vec<_>> =
            members.map(|(device, end)| device.erase(*end, self.controls.cancel, &tell)).collect();
        self.contents.emptied();
        if let Err(error) = &methods {
            let condition =
                if error.kind() == ErrorKind::Failed { Condition::Unknown } else { Condition::Doubtful };
            self.condition = self.condition.max(condition);
            // What the user was told may be the only way to unlock the drive.
            told.into_inner().into_iter().try_for_each(|note| self.note(note))?;
        }
        let methods = methods?;
        self.state =
            if methods.contains(&EraseMethod::FileKept) { DriveState::AsFound } else { DriveState::Fresh };
        self.written_since_erase = Bytes(0);
        let is_partial = methods.contains(&EraseMethod::Discard)
            && self
                .target
                .devices
                .iter()
                .zip(&self.target.ends)
                .any(|(device, end)| *end < device.capacity());
        self.log.add(Record::Event(Event::Erased { methods }))?;
        if is_partial {
            self.note(RunNote::PartlyErased { tested: self.target.info.capacity })?;
        }
        Ok(())
    }
}

fn in_round(step: &Step, round: u32) -> Step {
    let mut step = step.clone();
    if let Step::Workload { tag, .. } | Step::Replay { tag, .. } | Step::Idle { tag: Some(tag), .. } =
        &mut step
    {
        tag.at.insert("round".to_owned(), round.into());
    }
    step
}
