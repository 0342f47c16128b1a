//! Which tests run and in what order, and how a resumed review regains its drive's state.

use super::{Ended, Runner, estimate};
use crate::error::{ErrorKind, Result};
use crate::hardware::Health;
use crate::plan::{Needs, Step, Test};
use crate::result::{DriveState, Header, Outcome, Record, Status, TargetInfo, TargetKind};

/// Why a test cannot run on this target, if it cannot.
pub(crate) fn skip_reason(test: &Test, target: &TargetInfo, has_meter: bool) -> Option<String> {
    let steps = Step::flatten(&test.steps);
    let only_reads =
        |step: &&Step| matches!(step, Step::Workload { workload, .. } if !workload.changes_data());
    let sets_state = |step: &&Step| step.changes_data() && !matches!(step, Step::Workload { .. });
    // On Linux, trimming a file makes a hole in it whatever the drive can do.
    let lacks_trim = (target.kind == TargetKind::Device || !cfg!(target_os = "linux"))
        && target.members.iter().any(|member| member.identity.supports_trim == Some(false));
    Some(String::from(match test.needs {
        Needs::WholeDrive if target.kind.is_file_based() => {
            "it needs a whole drive, which a file cannot stand for; name an unused device, with --destroy"
        }
        Needs::PowerMeter if !has_meter && target.kind != TargetKind::Simulated => {
            "there is no power meter, and power is never estimated; name one with --meter"
        }
        _ if target.read_only && (steps.iter().any(sets_state) || !steps.iter().any(only_reads)) => {
            "it writes, and the target was opened for reading only"
        }
        _ if lacks_trim && steps.contains(&&Step::Trim) => "the drive does not support TRIM",
        _ if steps.iter().any(|step| matches!(step, Step::Verify { .. }))
            && matches!(target.kind, TargetKind::Null | TargetKind::Simulated) =>
        {
            "this target keeps no data that could be read back"
        }
        _ if target.kind == TargetKind::Simulated => return None,
        _ if target.members.len() > 1 || target.kind != TargetKind::Folder => {
            let only_copies = !steps.is_empty() && steps.iter().all(|step| matches!(step, Step::Copy { .. }));
            only_copies.then_some("it copies files, so it needs a folder as its target")?
        }
        _ => return None,
    }))
}

impl Runner<'_> {
    pub(super) fn run_plan(mut self) -> Ended {
        let mut failure = self.run_tests().err();
        // A drive that has failed or hung is sent nothing more.
        let is_sound = self
            .log
            .current()
            .is_none_or(|run| run.measurements.iter().all(|m| !matches!(m.outcome, Outcome::Failed(_))));
        if is_sound && self.written_since_erase.0 > 0 {
            for device in &self.target.devices {
                failure = failure.or(device.clear_ends().err());
            }
        }
        Ended { review: self.log.into_review(), failure }
    }

    fn run_tests(&mut self) -> Result<()> {
        let review = self.log.review();
        let Header { plan, meter, seed, .. } = review.header.clone();
        let is_finished = |status: &Status| matches!(status, Status::Done | Status::Skipped(_));
        let first = review.runs.iter().take_while(|run| is_finished(&run.status)).count();
        let earlier = review.runs[..first].iter().filter(|run| run.status == Status::Done);
        let mut to_restore = state_steps(earlier.map(|run| &plan.tests[run.test]));
        let order: Vec<(usize, u32)> = review.runs.iter().map(|run| (run.test, run.repeat)).collect();
        let estimates = estimate(&plan, self.target, meter.is_some());
        let resumes = review.resumes;
        for (number, &(index, repeat)) in order.iter().enumerate().skip(first) {
            let test = &plan.tests[index];
            self.controls.cancel.check()?;
            self.controls.watcher.test_began(test, number + 1, order.len(), &estimates[number..]);
            self.seed = seed ^ ((number as u64) << 48) ^ (u64::from(resumes) << 32);
            let reason = skip_reason(test, &self.target.info, meter.is_some());
            let health = if reason.is_some() { Vec::new() } else { self.health() };
            let began = self.log.add(Record::TestBegan { test: index, repeat, health });
            let result = began.and_then(|()| match reason {
                Some(reason) => Ok(Status::Skipped(reason)),
                None => self.run_test(test, &std::mem::take(&mut to_restore)).map(|()| self.status_at_end()),
            });
            let (status, health) = match &result {
                Ok(Status::Skipped(reason)) => (Status::Skipped(reason.clone()), Vec::new()),
                Ok(status) => (status.clone(), self.health()),
                // A drive that has failed or is being erased may not answer.
                Err(error) if error.kind() == ErrorKind::Interrupted => (Status::Pending, Vec::new()),
                Err(error) => (Status::Failed(error.cause().to_owned()), Vec::new()),
            };
            self.controls.watcher.test_ended(test, &status);
            let ended = self.log.add(Record::TestEnded { status, health });
            result.map_err(|error| {
                if error.kind() == ErrorKind::Interrupted { error } else { error.context(&test.name) }
            })?;
            ended?;
        }
        Ok(())
    }

    fn run_test(&mut self, test: &Test, to_restore: &[Step]) -> Result<()> {
        let sets_own_state =
            test.steps.iter().find(|step| step.changes_data() || step.tag().is_some()) == Some(&Step::Erase);
        if !sets_own_state && !to_restore.is_empty() {
            self.note(
                "The review was resumed here, so the state that earlier tests had set was set again first.",
            )?;
            self.is_restoring = true;
            let restored = to_restore.iter().try_for_each(|step| self.step(step));
            self.is_restoring = false;
            restored?;
        }
        if self.state == DriveState::Fresh && self.written_since_erase.0 > 0 {
            // An earlier test has written to the erased drive.
            self.state = DriveState::AsFound;
        }
        test.steps.iter().try_for_each(|step| self.step(step))
    }

    /// A test whose every measurement was skipped is skipped itself.
    fn status_at_end(&self) -> Status {
        let measured =
            self.log.current().into_iter().flat_map(|run| &run.measurements).filter(|m| !m.tag.preparation);
        let reasons: Option<Vec<&String>> = measured
            .map(|m| if let Outcome::Skipped(reason) = &m.outcome { Some(reason) } else { None })
            .collect();
        reasons.and_then(|reasons| reasons.first().copied().cloned()).map_or(Status::Done, Status::Skipped)
    }

    fn health(&self) -> Vec<Option<Health>> {
        self.target.devices.iter().map(|device| device.health()).collect()
    }
}

/// The steps that set the drive's state, from the last erase on.
fn state_steps<'a>(tests: impl Iterator<Item = &'a Test>) -> Vec<Step> {
    let mut steps = Vec::new();
    for step in tests.flat_map(|test| &test.steps) {
        match step {
            Step::Erase => steps.retain(|step| matches!(step, Step::WriteCache { .. })),
            Step::Fill { .. } | Step::Trim | Step::UntilSteady { .. } | Step::WriteCache { .. } => {}
            Step::Workload { tag, workload } if tag.preparation && workload.changes_data() => {}
            _ => continue,
        }
        steps.push(step.clone());
    }
    steps
}
