//! Seeks a drive's peak: adds threads while the processor is the limit, and ends a sweep that gains no more.

use ssdlab_model::error::Result;
use ssdlab_model::plan::{Step, Tag, Workload};
use ssdlab_model::result::{Measurement, Outcome, Record, RunNote};

use super::Runner;

/// A smaller difference than this is within the noise between two measurements of a few seconds.
const WORTHWHILE: f64 = 1.05;

impl Runner<'_> {
    /// Runs one of a test's steps, as often as helps. `state` brings the drive back to where that step found it.
    pub(super) fn seek(&mut self, steps: &[Step], index: usize, state: &[Step]) -> Result<()> {
        let is_rest = |step: &&Step| matches!(step, Step::Idle { tag: None, .. });
        let step = &steps[index];
        let served = if is_rest(&step) { steps.get(index + 1) } else { Some(step) };
        if matches!(served, Some(Step::Workload { tag, workload }) if workload.while_faster && self.has_levelled(tag))
        {
            return Ok(());
        }
        self.step_unpaused(step, state)?;
        match step {
            Step::Workload { tag, workload } => {
                self.add_threads(tag, workload, steps[..index].last().filter(is_rest))
            }
            _ => Ok(()),
        }
    }

    /// Whether the last measurement with this id was no faster than those before it.
    fn has_levelled(&self, tag: &Tag) -> bool {
        let rates: Vec<f64> = self
            .log
            .current()
            .into_iter()
            .flat_map(|run| run.done(&tag.id))
            .map(Measurement::peak_iops)
            .collect();
        rates.split_last().is_some_and(|(last, before)| before.iter().any(|rate| *last < WORTHWHILE * rate))
    }

    /// The measurement that has just ended and its place in the test, unless it was skipped.
    fn latest(&self) -> Option<(usize, &Measurement)> {
        let mut all = self.log.current()?.measurements.iter().enumerate();
        all.next_back().filter(|(_, latest)| latest.outcome == Outcome::Done)
    }

    /// Measures the step that has just run again, each time after the same `rest`, and keeps one of the tries.
    fn add_threads(&mut self, tag: &Tag, workload: &Workload, rest: Option<&Step>) -> Result<()> {
        let Some(most) = workload.most_threads() else { return Ok(()) };
        let asked = workload.streams[0].threads;
        let (mut threads, mut slower_on) = (asked, None);
        while let Some((before, measurement)) = self.latest()
            && let Some(more) = (self.controls.more_threads)(measurement).map(|more| more.min(most))
            && more > threads
        {
            let rate_before = measurement.peak_iops();
            rest.into_iter().try_for_each(|rest| self.step_unpaused(rest, &[]))?;
            let tag = Tag { label: format!("{}, over {more} threads", tag.label), ..tag.clone() };
            self.step_unpaused(&Step::Workload { tag, workload: workload.on_threads(more) }, &[])?;
            let Some((again, measurement)) = self.latest() else { break };
            // A try that is only as fast is kept too, as it shows that the thread was not the limit.
            let gain = measurement.peak_iops() / rate_before;
            let is_slower = gain * WORTHWHILE < 1.0;
            self.log.add(Record::SetAside { measurement: if is_slower { again } else { before } })?;
            if is_slower {
                slower_on = Some(more)
            } else {
                threads = more
            }
            if gain < WORTHWHILE {
                break;
            }
        }
        let step = tag.label.clone();
        match slower_on {
            _ if threads > asked => self.note(RunNote::MoreThreads { step, threads }),
            Some(threads) => self.note(RunNote::MoreThreadsSlower { step, threads }),
            None => Ok(()),
        }
    }
}
