//! Records one measurement: its series as they come, and the evidence for its audit.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::time::Duration;

use ssdlab_device::io::{CPU_CLOCK_STEP, process_cpu_time};
use ssdlab_model::cancel::POLL_INTERVAL;
use ssdlab_model::error::{ErrorKind, Result};
use ssdlab_model::hardware::{KernelCounters, Traffic, Truth};
use ssdlab_model::plan::{Question, Settle, Tag};
use ssdlab_model::request::Op;
use ssdlab_model::result::{
    Activity, Checkpoint, Measurement, MemberShare, Outcome, Record, RunNote, Sample, Stats, TargetKind,
};
use ssdlab_model::steady::has_settled;
use ssdlab_model::units::{Bytes, Nanos};

use super::ending::Condition;
use super::monitor::{Monitor, Sensing};
use super::other_drives::{OtherDrives, Totals};
use super::power_cut::is_sign_of_cut;
use super::{OnPause, Runner, cpu_threads};
use crate::engine::{self, Job, Observer, Pauses, Settings, Source, Witness};

/// How the engine is to run some jobs, and what the audit should expect of them.
#[derive(Clone, Default)]
pub(super) struct Conditions {
    pub ramp: Nanos,
    pub buffered: bool,
    pub settle: Option<Settle>,
    pub until: Option<Question>,
    /// The regions that are read.
    pub reads: Vec<Range<u64>>,
    pub depth_asked: Option<u32>,
    pub sensing: Sensing,
    /// For a peak, each thread takes a checkpoint after every so many of its own bytes.
    pub peak_checkpoint: Option<Bytes>,
    /// Of writes that a power cut is meant to end.
    pub witness: Option<Arc<Witness>>,
    /// In place of the run's own.
    pub io_timeout: Option<Nanos>,
}

/// A cache that outlasts this many checkpoints is seen well enough in the seconds.
const MOST_PEAK_CHECKPOINTS: usize = 1024;

/// Counts taken as a measurement begins.
struct Baseline {
    at: Nanos,
    kernel: Option<KernelCounters>,
    fetched: Option<Bytes>,
    cpu: Nanos,
    truth: Option<Truth>,
    members: Vec<[Traffic; 2]>,
    others: Option<Totals>,
}

/// A measurement under way. Call [`Observer::began`] when its clock starts.
pub(super) struct Recording<'r, 'a> {
    pub runner: &'r mut Runner<'a>,
    pub measurement: Measurement,
    conditions: &'r Conditions,
    /// How many samples there must be before `until` is asked again.
    next_asking: usize,
    pauses: Pauses,
    /// How much of those came before the measurement began.
    paused_before: Nanos,
    /// A pause ends it, since it will be made again.
    gives_way: bool,
    open: Option<(Baseline, Monitor)>,
}

impl<'a> Runner<'a> {
    /// Records whatever `work` does. It fills in the figures and what it sent; the rest of the evidence is
    /// gathered here. What was measured is kept even if it fails.
    pub(super) fn record(
        &mut self,
        tag: &Tag,
        activity: Activity,
        conditions: &Conditions,
        work: impl FnOnce(&mut Recording<'_, 'a>) -> Result<()>,
    ) -> Result<Stats> {
        self.may_go_on()?;
        self.controls.watcher.activity(&tag.label);
        let measurement = self.blank(tag, activity);
        let pauses =
            if self.target.backend.engine().is_virtual() { Pauses::default() } else { Pauses::watch() };
        let gives_way = !measurement.tag.preparation && self.on_pause == OnPause::MeasureAgain;
        if gives_way {
            self.on_pause = OnPause::Keep;
        }
        let mut recording = Recording {
            runner: self,
            measurement,
            conditions,
            next_asking: 0,
            pauses,
            paused_before: Nanos::ZERO,
            gives_way,
            open: None,
        };
        let worked = work(&mut recording);
        let stored = recording.end(&worked);
        worked.and(stored)
    }

    /// Runs jobs on the engine. `describe` may add what their sources found to the measurement.
    pub(super) fn drive<S: Source>(
        &mut self,
        tag: &Tag,
        activity: Activity,
        jobs: Vec<Job<S>>,
        conditions: Conditions,
        describe: impl FnOnce(&mut Measurement, Vec<S>),
    ) -> Result<Stats> {
        let (target, controls) = (self.target, self.controls);
        let settings = Settings {
            ramp: conditions.ramp,
            buffered: conditions.buffered,
            io_timeout: conditions.io_timeout.unwrap_or(controls.io_timeout),
            end: target.info.capacity,
            most_written: self.spending.may_write(),
            samples_each_job: matches!(&activity, Activity::Workload(own) if own.as_found && own.streams.len() == jobs.len() && jobs.len() > 1),
            drives: controls.other_drives.map_or(1, OtherDrives::at_work).max(1),
        };
        let unwritten = self.unwritten_percent(&conditions.reads);
        let is_known_written = conditions.reads.iter().all(|range| range.end <= self.contents.written());
        self.record(tag, activity, &conditions, |recording| {
            let pauses = recording.pauses.clone();
            let run = engine::run(&target.backend, jobs, settings, (controls.cancel, &pauses), recording)?;
            let measurement = &mut recording.measurement;
            let evidence = &mut measurement.evidence;
            [evidence.sent_read, evidence.sent_write, evidence.sent_trim, _] = run.sent;
            evidence.thread_cpu = run.thread_cpu;
            evidence.thread_system_cpu = run.thread_system_cpu;
            evidence.thread_sleeps = run.thread_sleeps;
            evidence.thread_spin = run.thread_spin;
            evidence.placement = run.placement;
            evidence.engine = target.backend.engine().is_only_direct().then(|| target.info.engine.clone());
            evidence.depth_asked = conditions.depth_asked;
            evidence.interface_depth = target.info.interface_depth();
            evidence.through_page_cache = conditions.buffered || target.backend.is_always_buffered();
            evidence.unwritten_percent = match target.info.kind {
                TargetKind::Null => None,
                _ if is_known_written => Some(0.0),
                // A drive answers a read of a block that it does not hold with a blank one.
                TargetKind::Device => unwritten.or(run.blank_percent),
                _ => unwritten,
            };
            (measurement.stats, measurement.stream_samples) = (run.stats, run.job_samples);
            measurement.streams = if run.streams.len() > 1 { run.streams } else { Vec::new() };
            describe(measurement, run.sources);
            run.failure.map_or(Ok(()), Err)
        })
    }

    fn unwritten_percent(&self, reads: &[Range<u64>]) -> Option<f64> {
        let unknown = reads.iter().filter(|range| range.end > self.contents.written());
        let unwritten: u64 =
            unknown.map(|range| Some(self.target.unwritten(range)?.0)).sum::<Option<u64>>()?;
        let total: u64 = reads.iter().map(|range| range.end - range.start).sum();
        Some(100.0 * unwritten as f64 / total.max(1) as f64)
    }
}

impl Recording<'_, '_> {
    fn paused(&self) -> Option<Nanos> {
        Some(self.pauses.total() - self.paused_before).filter(|paused| *paused > Nanos::ZERO)
    }

    /// Makes the checkpoints of all threads one series.
    fn count_together(&self, checkpoints: &mut Vec<Checkpoint>, every: Bytes) {
        let open = self.runner.log.current().and_then(|run| run.measurements.last());
        let earlier = open.map_or(0, |open| open.checkpoints.len());
        checkpoints.sort_by_key(|checkpoint| checkpoint.at);
        checkpoints.truncate(MOST_PEAK_CHECKPOINTS.saturating_sub(earlier));
        for (checkpoint, number) in checkpoints.iter_mut().zip(earlier as u64 + 1..) {
            checkpoint.bytes = Bytes(number * every.0);
        }
    }

    fn knows_enough(&mut self) -> bool {
        let Some(open) = self.runner.log.current().and_then(|run| run.measurements.last()) else {
            return false;
        };
        if let Some(question) = self.conditions.until.filter(|_| open.samples.len() >= self.next_asking) {
            // Each asking reads the whole series, so they are spaced by a share of its length.
            self.next_asking = open.samples.len() + open.samples.len() / 30 + 1;
            if (self.runner.controls.is_answered)(question, open, &self.runner.target.info) {
                return true;
            }
        }
        self.conditions.settle.is_some_and(|rule| has_settled(&rule, &open.samples))
    }

    fn end(mut self, worked: &Result<()>) -> Result<Stats> {
        let target = self.runner.target;
        let mut stored = Ok(());
        if let Some((baseline, monitor)) = self.open.take() {
            self.gather_evidence(baseline);
            self.measurement.evidence.paused = self.paused();
            for reading in monitor.finish(worked.is_ok() || !self.runner.controls.cancel.has_pending_calls())
            {
                stored = stored.and(self.runner.log.add(Record::Reading(reading)));
            }
        }
        let Self { runner, mut measurement, gives_way, conditions, .. } = self;
        measurement.evidence.layers = target.info.layers().unwrap_or_default();
        measurement.evidence.in_memory = target.devices.iter().any(|device| device.is_memory());
        measurement.evidence.filesystem_compresses =
            target.info.members.iter().any(|member| member.identity.compresses_file);
        measurement.evidence.fallback = runner.fallback.clone();
        measurement.outcome = match worked {
            Ok(()) => Outcome::Done,
            Err(error) if conditions.witness.is_some() && is_sign_of_cut(error, &target.info) => {
                Outcome::Done
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => Outcome::Unfinished,
            Err(error) => Outcome::Failed(error.into()),
        };
        runner.written_since_erase.0 += measurement.evidence.sent_write.bytes;
        runner.spending.written.0 += measurement.evidence.sent_write.bytes;
        if matches!(measurement.outcome, Outcome::Failed(_)) {
            runner.condition = runner.condition.max(Condition::Doubtful);
        }
        if let Some(paused) = measurement.evidence.paused.filter(|_| gives_way && worked.is_ok()) {
            (measurement.superseded, measurement.outcome, runner.on_pause) =
                (true, Outcome::Unfinished, OnPause::Dropped);
            let written = Bytes(measurement.evidence.sent_write.bytes);
            let note = RunNote::Paused { time: paused, step: measurement.tag.label.clone(), written };
            runner
                .controls
                .watcher
                .tell(&format!("  The host paused for {paused}; measuring that step again."));
            stored = stored.and(runner.note(note));
        }
        let stats = measurement.stats.clone();
        stored.and(runner.log.add(Record::MeasurementEnded(Box::new(measurement)))).map(|()| stats)
    }

    fn gather_evidence(&mut self, before: Baseline) {
        let target = self.runner.target;
        let evidence = &mut self.measurement.evidence;
        evidence.elapsed = target.backend.now() - before.at;
        evidence.kernel = target.counters().zip(before.kernel).map(|(after, before)| KernelCounters {
            read: after.read - before.read,
            write: after.write - before.write,
            trim: after.trim - before.trim,
            time_in_queue: after.time_in_queue - before.time_in_queue,
        });
        evidence.fetched = target
            .bytes_fetched()
            .zip(before.fetched)
            .map(|(after, before)| Bytes(after.0.saturating_sub(before.0)));
        evidence.caches_writes_under =
            target.info.members.iter().find_map(|member| member.identity.file_io.caches_writes_under);
        evidence.truth = target.truth().zip(before.truth).map(|(after, before)| Truth {
            host_written: Bytes(after.host_written.0.saturating_sub(before.host_written.0)),
            flash_written: Bytes(after.flash_written.0.saturating_sub(before.flash_written.0)),
        });
        if let Some((other_drives, before)) = self.runner.controls.other_drives.zip(before.others) {
            evidence.shared_links = other_drives.moved_since(before);
        }
        evidence.has_no_drive = matches!(target.info.kind, TargetKind::Null | TargetKind::Simulated);
        if !target.backend.engine().is_virtual() {
            let is_exact_enough = evidence.elapsed >= Nanos(20 * CPU_CLOCK_STEP.0);
            evidence.process_cpu = is_exact_enough.then(|| process_cpu_time() - before.cpu);
            evidence.cpu_threads = cpu_threads();
        }
        let share = |(after, before): ([Traffic; 2], [Traffic; 2])| MemberShare {
            read: after[Op::Read as usize] - before[Op::Read as usize],
            write: after[Op::Write as usize] - before[Op::Write as usize],
        };
        self.measurement.members =
            target.backend.member_traffic().into_iter().zip(before.members).map(share).collect();
    }

    /// Journals what the sensors have said so far.
    pub fn take_readings(&mut self) -> Result<()> {
        let readings = self.open.as_mut().map(|(_, monitor)| monitor.take()).unwrap_or_default();
        readings.into_iter().try_for_each(|reading| self.runner.log.add(Record::Reading(reading)))
    }
}

impl Observer for Recording<'_, '_> {
    fn began(&mut self) -> Result<()> {
        let target = self.runner.target;
        self.measurement.started = self.runner.time_stamp() + self.conditions.ramp.as_secs();
        self.runner.log.add(Record::MeasurementBegan(Box::new(self.measurement.clone())))?;
        let Conditions { ramp, sensing, .. } = *self.conditions;
        let monitor = Monitor::start(target, self.runner.controls.meter.clone(), ramp, sensing);
        self.paused_before = self.pauses.total();
        let other_drives = self.runner.controls.other_drives;
        self.measurement.evidence.drives_at_once = other_drives.map_or(0, OtherDrives::at_work);
        let baseline = Baseline {
            others: other_drives.map(OtherDrives::totals),
            kernel: target.counters(),
            fetched: target.bytes_fetched(),
            truth: target.truth(),
            members: target.backend.member_traffic(),
            cpu: process_cpu_time(),
            at: target.backend.now(),
        };
        self.open = Some((baseline, monitor));
        Ok(())
    }

    fn tick_interval(&self) -> Duration {
        if self.conditions.witness.is_some() { Witness::INTERVAL.into() } else { POLL_INTERVAL }
    }

    fn tick(&mut self) -> Result<()> {
        self.conditions.witness.as_ref().map_or(Ok(()), |witness| self.runner.record_acknowledged(witness))
    }

    fn second(&mut self, sample: Sample, mut checkpoints: Vec<Checkpoint>) -> Result<ControlFlow<()>> {
        let left = self.runner.pace.as_mut().and_then(|pace| pace.left_after(&sample));
        left.inspect(|left| self.runner.controls.watcher.expect(*left));
        self.runner.controls.watcher.sample(&sample);
        self.runner.log.add(Record::Sample(sample))?;
        // For whoever follows the journal: soon, and then now and again.
        let second = sample.end.as_secs().round() as u64;
        if let Some(left) = left.filter(|_| second < 5 || second.is_multiple_of(5)) {
            self.runner.log.add(Record::Expected { left })?;
        }
        if let Some(every) = self.conditions.peak_checkpoint {
            self.count_together(&mut checkpoints, every);
        }
        if !checkpoints.is_empty() {
            self.runner.log.add(Record::Checkpoints(checkpoints))?;
        }
        self.take_readings()?;
        if self.measurement.tag.preparation {
            self.runner.revise_outlook()?;
        }
        self.runner.spending.check(self.runner.target.backend.now())?;
        let is_settled = self.knows_enough();
        let is_void = self.gives_way && self.paused().is_some();
        Ok(if is_settled || is_void { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
