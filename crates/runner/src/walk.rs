//! The one walk over a test's steps. The runner does each of them, and the estimator only adds up their cost.

use std::ops::Range;

use ssdlab_model::error::Result;
use ssdlab_model::plan::{CopySource, Judge, Replay, Start, Step, Tag, Test, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{Activity, Skip, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::ageing;
use super::clean_start::CleanStart;
use super::contents::Contents;
use super::fit::{self, Fitted};

pub(crate) trait Walk {
    fn info(&self) -> &TargetInfo;
    fn contents(&self) -> &Contents;
    fn contents_mut(&mut self) -> &mut Contents;
    /// Whether a region that is about to be read may be written first.
    fn may_prepare(&self) -> bool;
    /// The rate of the test's latest measurement with this id.
    fn iops_of(&self, id: &str) -> Option<f64>;
    /// An error ends the walk.
    fn before_step(&self) -> Result<()>;

    fn clean_start(&mut self, start: CleanStart) -> Result<()>;
    fn erase(&mut self) -> Result<()>;
    fn trim(&mut self, pass: Fitted) -> Result<()>;
    fn write_pass(&mut self, pass: Fitted) -> Result<()>;
    fn measure(&mut self, tag: &Tag, workload: Fitted) -> Result<()>;
    /// In place of a measurement that cannot be made on this target.
    fn skip(&mut self, tag: &Tag, activity: Activity, reason: Skip) -> Result<()>;
    fn idle(&mut self, tag: Option<&Tag>, time: Nanos) -> Result<()>;
    fn cool(&mut self, goal: Option<f64>, timeout: Nanos) -> Result<()>;
    fn set_write_cache(&mut self, on: bool) -> Result<()>;
    fn until_steady(&mut self, steps: &[Step], judge: &Judge, max_rounds: u32) -> Result<()>;
    fn replay(&mut self, tag: &Tag, replay: &Replay) -> Result<()>;
    fn copy(&mut self, tag: &Tag, source: &CopySource) -> Result<()>;
    fn verify(&mut self, tag: &Tag, span: Extent) -> Result<()>;
    fn prove(&mut self, tag: &Tag, span: Extent, time: Option<Nanos>) -> Result<()>;
    fn scan(&mut self, tag: &Tag) -> Result<()>;

    fn start_test(&mut self, test: &Test) -> Result<()> {
        match test.start {
            Start::AsFound => Ok(()),
            Start::Clean => {
                self.clean_start(CleanStart::before(&test.steps, self.info(), self.contents(), false))
            }
        }
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        self.before_step()?;
        let done = self.dispatch(step);
        if matches!(step, Step::Replay { .. } | Step::Copy { .. } | Step::Verify { .. } | Step::Prove { .. })
        {
            let target = self.info().clone();
            self.contents_mut().wrote_anywhere(&target);
        }
        done
    }

    fn dispatch(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Erase => self.erase(),
            Step::Fill { span, data, passes } => {
                self.fill(0..fit::span_on(*span, self.info()).0, *data, *passes)
            }
            Step::Trim => {
                self.trim(fit::pass(self.info(), Op::Trim, 0..self.info().capacity.0, Data::Random, 1))
            }
            Step::Workload { tag, workload } => self.workload(tag, workload),
            Step::Idle { tag, time } => self.idle(tag.as_ref(), *time),
            Step::Cool { celsius, timeout } => self.cool(*celsius, *timeout),
            Step::WriteCache { on } => self.set_write_cache(*on),
            Step::UntilSteady { steps, judge, max_rounds } => {
                if let Some((tag, workload)) = ageing::before(steps, judge, self.info(), self.contents()) {
                    self.workload(&tag, &workload)?;
                }
                self.until_steady(steps, judge, *max_rounds)
            }
            Step::Replay { tag, replay } => {
                if step.starts_clean() {
                    let work = std::slice::from_ref(step);
                    self.clean_start(CleanStart::before(work, self.info(), self.contents(), false))?;
                }
                self.replay(tag, replay)
            }
            Step::Copy { tag, source } => self.copy(tag, source),
            Step::Verify { tag, span } => self.verify(tag, *span),
            Step::Prove { tag, span, time } => self.prove(tag, *span, *time),
            Step::Scan { tag } => self.scan(tag),
        }
    }

    fn workload(&mut self, tag: &Tag, workload: &Workload) -> Result<()> {
        let mut reachable = self.info().clone();
        if workload.unprepared && !workload.changes_data() && self.contents().written() > 0 {
            reachable.capacity = Bytes(self.contents().written());
        }
        let fitted = match fit::fit(workload, &reachable, &|id| self.iops_of(id)) {
            Ok(fitted) => fitted,
            Err(reason) => return self.skip(tag, Activity::Workload(workload.clone()), reason),
        };
        if workload.start == Start::Clean {
            let work = [Step::Workload { tag: tag.clone(), workload: workload.clone() }];
            self.clean_start(CleanStart::before(
                &work,
                self.info(),
                self.contents(),
                !workload.changes_data(),
            ))?;
        }
        // Only a folder's test file is ours to empty.
        if workload.new_file && self.info().kind == TargetKind::Folder {
            self.erase()?;
        }
        for stream in
            fitted.streams().filter(|_| !(workload.unprepared || workload.as_found || workload.new_file))
        {
            if let Some(need) = self.contents().needs(stream) {
                self.prepare(need.end, need.data, stream.settings.data)?;
            }
        }
        self.measure(tag, fitted)
    }

    /// Makes sure that the first `end` bytes hold data of this kind, where the target may be written.
    fn ensure_written(&mut self, end: u64, data: Data) -> Result<()> {
        self.prepare(end, Some(data), data)
    }

    /// Fills with `data` what does not yet hold the `wanted` kind of data, or any if none is wanted.
    fn prepare(&mut self, end: u64, wanted: Option<Data>, data: Data) -> Result<()> {
        let TargetInfo { sector, capacity, .. } = *self.info();
        let end = end.next_multiple_of(sector.0).min(capacity.0);
        match self.contents().gap(end, wanted).filter(|_| self.may_prepare()) {
            Some(start) => self.fill(Bytes(start).round_down(sector).0..end, data, 1),
            None => Ok(()),
        }
    }

    fn fill(&mut self, range: Range<u64>, data: Data, passes: u32) -> Result<()> {
        if range.is_empty() {
            Ok(())
        } else {
            self.write_pass(fit::pass(self.info(), Op::Write, range, data, passes))
        }
    }
}
