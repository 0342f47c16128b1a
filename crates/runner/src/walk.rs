//! The one walk over a test's steps. The runner does each of them, and the estimator only adds up their cost.

use std::ops::Range;

use ssdlab_model::error::Result;
use ssdlab_model::plan::{Preconditioning, Start, Step, Stream, Tag, Test, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{Activity, Skip, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Extent};

use super::clean_start::CleanStart;
use super::contents::Contents;
use super::fit::{self, Fitted, FittedStream};
use super::{ageing, sharing};

pub(crate) trait Walk {
    fn info(&self) -> &TargetInfo;
    fn contents(&self) -> &Contents;
    fn contents_mut(&mut self) -> &mut Contents;
    /// Whether a region that is about to be read may be written first.
    fn may_prepare(&self) -> bool;
    /// The rate of the test's latest measurement with this id.
    fn iops_of(&self, id: &str) -> Option<f64>;
    /// Whether random writes have used up the drive's free flash since it was last emptied.
    fn is_aged(&self) -> bool;
    /// `None` unless we have emptied the drive.
    fn written_since_erase(&self) -> Option<u64>;
    /// An error ends the walk.
    fn before_step(&self) -> Result<()>;

    fn clean_start(&mut self, start: CleanStart) -> Result<()>;
    fn erase(&mut self) -> Result<()>;
    /// In place of the steps that would make the state which the drive is in.
    fn take_over_state(&mut self) -> Result<()>;
    /// Of a drive that has just been filled. Returns whether it is now in steady state.
    fn precondition_quickly(&mut self, tag: &Tag, writes: &Stream) -> Result<bool>;
    fn write_pass(&mut self, pass: Fitted) -> Result<()>;
    fn measure(&mut self, tag: &Tag, workload: Fitted) -> Result<()>;
    /// In place of a measurement that cannot be made on this target.
    fn skip(&mut self, tag: &Tag, activity: Activity, reason: Skip) -> Result<()>;
    /// The step itself, once [`Walk::step`] has done what must come before it.
    fn perform(&mut self, step: &Step) -> Result<()>;

    fn start_test(&mut self, test: &Test) -> Result<()> {
        if test.start == Start::Clean { self.start_clean(&test.steps, false) } else { Ok(()) }
    }

    /// A test, from the step `index` on. `step` does the step of an index.
    fn walk(
        &mut self,
        test: &Test,
        mut index: usize,
        step: &dyn Fn(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        while index < test.steps.len() {
            match sharing::shortcut(self, test, index) {
                // It begins with no rest, as it would have none after making the state itself.
                Some(shortcut) => {
                    self.take_over_state()?;
                    self.fill(shortcut.rest, shortcut.data, 1)?;
                    index += shortcut.steps;
                }
                None => {
                    if index == 0 {
                        self.start_test(test)?;
                    }
                    step(self, index)?;
                    index += 1;
                }
            }
        }
        Ok(())
    }

    /// `keeps_fills` is as for [`CleanStart::before`].
    fn start_clean(&mut self, work: &[Step], keeps_fills: bool) -> Result<()> {
        self.clean_start(CleanStart::before(work, self.info(), self.contents(), keeps_fills))
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        self.before_step()?;
        let done = self.lead_up_to(step).and_then(|()| self.perform(step));
        if matches!(step, Step::Idle { .. } | Step::Cool { .. }) {
            self.contents_mut().paused();
        }
        // A scenario takes note of how far it reached.
        if matches!(
            step,
            Step::Replay { .. }
                | Step::Copy { .. }
                | Step::Verify { .. }
                | Step::Prove { .. }
                | Step::PowerCut { .. }
        ) && !step.replays_scenario()
        {
            let target = self.info().clone();
            self.contents_mut().wrote_anywhere(&target);
        }
        done
    }

    fn lead_up_to(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::UntilSteady { steps, judge, preconditioning, .. } => {
                let ageing = |walk: &Self| ageing::before(steps, judge, walk.info(), walk.contents());
                if let Some((tag, classic)) =
                    ageing(self).filter(|_| *preconditioning == Preconditioning::Quick)
                    && ageing::can_be_quick(&classic.streams[0], self.info(), self.contents())
                    && self.precondition_quickly(&tag, &classic.streams[0])?
                {
                    self.contents_mut().is_quickly_aged = true;
                    return Ok(());
                }
                ageing(self).map_or(Ok(()), |(tag, workload)| self.workload(&tag, &workload))
            }
            Step::Replay { .. } if step.starts_clean() => self.start_clean(std::slice::from_ref(step), false),
            _ => Ok(()),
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
            self.start_clean(&work, !workload.changes_data())?;
        }
        // Only a folder's test file is ours to empty.
        if workload.new_file && self.info().kind == TargetKind::Folder {
            self.erase()?;
        }
        // What it is to check must not be overwritten first.
        let is_checked = |own: &FittedStream| own.settings.verify.is_some() && !own.settings.does(Op::Write);
        for stream in fitted.streams().filter(|stream| {
            !(workload.unprepared || workload.as_found || workload.new_file || is_checked(stream))
        }) {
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

    fn fill_span(&mut self, span: Extent, data: Data, passes: u32) -> Result<()> {
        self.fill(0..fit::span_on(span, self.info()).0, data, passes)
    }

    fn fill(&mut self, range: Range<u64>, data: Data, passes: u32) -> Result<()> {
        if range.is_empty() {
            Ok(())
        } else {
            self.write_pass(fit::pass(self.info(), Op::Write, range, data, passes))
        }
    }
}
