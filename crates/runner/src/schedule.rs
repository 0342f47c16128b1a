//! Which tests run and in what order, and how a resumed review regains its drive's state.

use std::collections::BTreeSet;
use std::sync::Arc;

use ssdlab_model::cancel::POLL_INTERVAL;
use ssdlab_model::error::{Error, ErrorCode, ErrorKind, Result};
use ssdlab_model::hardware::Health;
use ssdlab_model::plan::{Needs, Plan, Start, Step, Test};
use ssdlab_model::result::{
    DriveState, Event, Outcome, Record, Review, RunNote, Skip, Status, TargetInfo, TargetKind,
};

use super::budget::Turn;
use super::ending::switches_cache;
use super::{NextRound, Runner, Walk};

const POLLS_TO_VANISH: u32 = 10;

/// Why a test cannot run on this target, if it cannot.
pub fn skip_reason(test: &Test, target: &TargetInfo, has_meter: bool) -> Option<Skip> {
    let steps = Step::flatten(&test.steps);
    let only_reads =
        |step: &&Step| matches!(step, Step::Workload { .. } | Step::Scan { .. }) && !step.changes_data();
    let sets_state = |step: &&Step| step.changes_data() && !matches!(step, Step::Workload { .. });
    // On Linux, trimming a file makes a hole in it whatever the drive can do.
    let lacks_trim = (target.kind == TargetKind::Device || !cfg!(target_os = "linux"))
        && target.members.iter().any(|member| member.identity.supports_trim == Some(false));
    let no_trims = target.filesystem_without_trims().filter(|_| steps.contains(&&Step::Trim));
    let is_folder = target.kind == TargetKind::Folder && target.members.len() == 1;
    let only_copies = !steps.is_empty() && steps.iter().all(|step| matches!(step, Step::Copy { .. }));
    let verifies = steps.iter().any(|step| step.verifies());
    let only_scans = steps.iter().all(|step| matches!(step, Step::Scan { .. }));
    Some(match test.needs {
        Needs::WholeDrive if target.kind.is_file_based() => Skip::NeedsWholeDrive,
        Needs::PowerMeter if !has_meter && target.kind != TargetKind::Simulated => Skip::NeedsMeter,
        _ if target.read_only && target.kind == TargetKind::Folder && !only_scans => Skip::NoTestFile,
        _ if target.read_only && (steps.iter().any(sets_state) || !steps.iter().any(only_reads)) => {
            Skip::ReadOnly
        }
        _ if no_trims.is_some() => Skip::FilesystemCannotTrim { filesystem: no_trims?.to_owned() },
        _ if lacks_trim && steps.contains(&&Step::Trim) => Skip::DriveCannotTrim,
        _ if test.power_cut().is_some() && target.kind == TargetKind::Null => Skip::KeepsNoData,
        _ if verifies && matches!(target.kind, TargetKind::Null | TargetKind::Simulated) => Skip::KeepsNoData,
        _ if only_copies && !is_folder && target.kind != TargetKind::Simulated => Skip::NeedsFolder,
        _ => return too_small(&steps, target),
    })
}

/// If the target has no room for any of these steps. A dry run can then say so.
fn too_small(steps: &[&Step], target: &TargetInfo) -> Option<Skip> {
    let misfit = |step: &&Step| match step {
        Step::Workload { workload, .. } => {
            super::fit::fit(workload, target, &|_| None).err().filter(Skip::is_for_size)
        }
        _ => None,
    };
    let work = steps.iter().filter(|step| !matches!(step, Step::Idle { .. }));
    work.map(misfit).collect::<Option<Vec<Skip>>>()?.into_iter().next()
}

impl Runner<'_> {
    /// A review that was killed could not put back what it had changed.
    pub(super) fn undo_settings(&mut self, plan: &Plan) -> Result<()> {
        if switches_cache(plan) && !self.target.info.read_only { self.put_back_caches() } else { Ok(()) }
    }

    fn put_back_caches(&mut self) -> Result<()> {
        let caches = self.caches_as_found();
        self.ask(move |_| caches.iter().try_for_each(|(device, on)| device.set_write_cache(*on).map(drop)))?
    }

    pub(super) fn run_tests(&mut self, plan: &Plan) -> Result<()> {
        let review = self.log.review();
        let (has_meter, seed, resumes) = (review.header.meter.is_some(), review.header.seed, review.resumes);
        let (first, count) = (finished_runs(review), review.runs.len());
        let earlier = count - review.latest_runs().len();
        let mut to_restore = state_steps(review, plan);
        let turns = turns_left(review);
        let plan = Arc::new(plan.clone());
        for (index, turn) in turns.iter().enumerate() {
            let (test, number) = (&plan.tests[turn.test], first + index);
            self.controls.cancel.check()?;
            let (fits, estimates) = self.fit_to_budget(&plan, &turns[index..]);
            self.controls.watcher.foresee(&self.outlook(&estimates));
            self.controls.watcher.test_began(test, number + 1 - earlier, count - earlier);
            // A real drive must never see the same data twice. A simulated one keeps none, and repeats exactly.
            let is_repeatable = self.target.info.kind == TargetKind::Simulated && test.start == Start::Clean;
            let draw = if is_repeatable { turn.repeat.into() } else { number as u64 };
            self.seed = seed ^ (draw << 48) ^ (u64::from(resumes) << 32);
            if is_repeatable {
                self.target.devices.iter().for_each(|device| device.restart_noise(turn.repeat));
            }
            // What a round has written is checked, whatever else may be done.
            let only_checks =
                test.power_cut().is_some() && matches!(self.controls.next_round, NextRound::None);
            let fits = fits || only_checks;
            let reason = skip_reason(test, &self.target.info, has_meter).filter(|_| !only_checks);
            let health = if reason.is_some() || !fits { Ok(Vec::new()) } else { self.health() };
            let began = Record::TestBegan {
                test: turn.test,
                repeat: turn.repeat,
                health: health.clone().unwrap_or_default(),
                outlook: Some(self.outlook(&estimates)),
            };
            let failures = self.log.review().runs[number].failures_to_keep();
            let has_counters = self.target.counters().is_some();
            let result = self.log.add(began).and(health).and_then(|_| {
                failures.into_iter().try_for_each(|failure| self.log.add(Record::Event(failure)))?;
                let budget = self.spending.budget;
                let status = match reason {
                    Some(reason) => Status::Skipped(reason),
                    None if !fits => Status::Skipped(Skip::LeftOut { budget }),
                    None => match self.run_test(test, &std::mem::take(&mut to_restore)) {
                        Err(error)
                            if error.kind() == ErrorKind::Interrupted
                                && !self.controls.cancel.is_requested() =>
                        {
                            Status::Skipped(Skip::BrokenOff { budget })
                        }
                        ran => ran.map(|()| self.status_at_end())?,
                    },
                };
                let has_run = matches!(status, Status::Done | Status::Skipped(Skip::BrokenOff { .. }));
                let health = if has_run { self.health()? } else { Vec::new() };
                Ok((status, health))
            });
            let is_cut = self.log.review().open_cut().is_some_and(|cut| cut.test == turn.test);
            let result = result
                .map_err(|error| if has_counters && !is_cut { self.blame_unplugging(error) } else { error });
            let (status, health) = match &result {
                Ok(ended) => ended.clone(),
                // A drive that has failed or is being erased may not answer.
                Err(error) if error.kind() == ErrorKind::Interrupted || is_cut => {
                    (Status::Pending, Vec::new())
                }
                Err(error) => (Status::Failed(error.into()), Vec::new()),
            };
            self.controls.watcher.test_ended(test, &status);
            let media_error = result.as_ref().err().filter(|error| error.code() == ErrorCode::MediaError);
            let noted = media_error.map_or(Ok(()), |error| {
                self.log.add(Record::Event(Event::MediaError { cause: error.into() }))
            });
            let ended = noted.and(self.log.add(Record::TestEnded { status, health }));
            result.map_err(|error| {
                if error.kind() == ErrorKind::Interrupted || is_cut {
                    error
                } else {
                    error.context(&test.name)
                }
            })?;
            ended?;
        }
        Ok(())
    }

    /// A drive that is pulled fails its requests as a faulty one does, and leaves the kernel's tables a moment later.
    fn blame_unplugging(&self, error: Error) -> Error {
        let is_gone = |_| {
            self.target.counters().is_none() || {
                std::thread::sleep(POLL_INTERVAL);
                false
            }
        };
        let may_be_gone = error.kind() == ErrorKind::Failed && self.target.info.kind == TargetKind::Device;
        match may_be_gone && (0..POLLS_TO_VANISH).any(is_gone) {
            true => error
                .context("the drive was disconnected")
                .coded(ErrorCode::Disconnected)
                .fix("connect it again, and go on with `ssdlab resume`"),
            false => error,
        }
    }

    fn run_test(&mut self, test: &Test, to_restore: &[Step]) -> Result<()> {
        if test.power_cut().is_some() {
            // No state is made or restored, as that would destroy what is to be checked.
            return self.step(&test.steps[0]);
        }
        // An erase undoes all but the settings, and a clean start undoes those too.
        let is_needed = |step: &&Step| {
            test.start == Start::AsFound
                && (!test.begins_with_erase() || matches!(step, Step::WriteCache { .. }))
        };
        let to_restore: Vec<Step> = to_restore.iter().filter(is_needed).cloned().collect();
        if !to_restore.is_empty() {
            self.note(RunNote::StateRestored)?;
            self.restore(&to_restore)?;
        }
        let (began_with, engine) = (&self.log.review().header.target.engine, &self.target.info.engine);
        if began_with != engine {
            self.note(RunNote::OtherEngine { engine: engine.clone(), began_with: began_with.clone() })?;
        }
        if test.start == Start::Clean && self.has_switched_cache {
            self.put_back_caches()?;
        }
        self.walk(test, 0, &|runner, index| {
            if index == 0 && runner.state == DriveState::Fresh && runner.written_since_erase.0 > 0 {
                // An earlier test has written to the erased drive.
                runner.state = DriveState::AsFound;
            }
            runner.seek(&test.steps, index, state_before(&test.steps[..index]))?;
            runner.step_ended(index + 1)
        })
    }

    /// A test whose every measurement was skipped is skipped itself.
    fn status_at_end(&self) -> Status {
        let measured =
            self.log.current().into_iter().flat_map(|run| &run.measurements).filter(|m| !m.tag.preparation);
        let reasons: Option<Vec<&Skip>> = measured
            .map(|m| if let Outcome::Skipped(reason) = &m.outcome { Some(reason) } else { None })
            .collect();
        reasons.and_then(|reasons| reasons.first().copied().cloned()).map_or(Status::Done, Status::Skipped)
    }

    fn health(&self) -> Result<Vec<Option<Health>>> {
        self.ask(|devices| devices.iter().map(|device| device.health()).collect())
    }
}

/// The end of `earlier` that makes a known state from an erase, with nothing measured since. Empty if the
/// drive's state is the work of other measurements, which one more try does not change in kind.
fn state_before(earlier: &[Step]) -> &[Step] {
    let since =
        earlier.iter().rposition(|step| *step == Step::Erase).map_or(&[][..], |erase| &earlier[erase..]);
    let is_measured = |step: &&Step| step.changes_data() && step.tag().is_some_and(|tag| !tag.preparation);
    if Step::flatten(since).iter().any(is_measured) { &[] } else { since }
}

/// A review goes on from its first run that is not finished.
pub fn finished_runs(review: &Review) -> usize {
    review.runs.iter().take_while(|run| run.is_over()).count()
}

pub(super) fn turns_left(review: &Review) -> Vec<Turn> {
    review.runs[finished_runs(review)..]
        .iter()
        .map(|run| Turn { test: run.test, repeat: run.repeat })
        .collect()
}

/// Every step that resuming `review` may run.
pub(super) fn steps_left(review: &Review) -> Vec<Step> {
    let plan = &review.header.plan;
    let tests: BTreeSet<usize> = turns_left(review).iter().map(|turn| turn.test).collect();
    let steps = tests.into_iter().flat_map(|test| plan.tests[test].steps.iter().cloned());
    state_steps(review, plan).into_iter().chain(steps).collect()
}

/// The steps of the finished runs that set the drive's state, from the last erase on.
fn state_steps(review: &Review, plan: &Plan) -> Vec<Step> {
    let done =
        review.latest_runs().iter().take_while(|run| run.is_over()).filter(|run| run.status == Status::Done);
    let tests = done.map(|run| &plan.tests[run.test]);
    let mut steps = Vec::new();
    for test in tests {
        if test.start == Start::Clean {
            steps.clear();
        }
        for step in test.steps.iter().filter(|step| step.sets_state()) {
            if *step == Step::Erase {
                steps.retain(|step| matches!(step, Step::WriteCache { .. }));
            }
            steps.push(step.clone());
        }
    }
    steps
}
