//! The rounds of a power-cut test: write until the power goes, and check what the drive kept.

use std::sync::Arc;

use ssdlab_device::io::uptime;
use ssdlab_model::cancel::POLL_INTERVAL;
use ssdlab_model::error::{Error, ErrorCode, ErrorKind, Result, message};
use ssdlab_model::plan::{PowerCut, Tag};
use ssdlab_model::request::Op;
use ssdlab_model::result::{
    Activity, Cut, CutCheck, CutEnd, CutLayout, Losses, PowerCounters, Promise, Record, Skip, TargetInfo,
    TargetKind,
};
use ssdlab_model::units::{Bytes, Nanos, thousands};

use super::ending::Condition;
use super::monitor::Sensing;
use super::{Conditions, PowerSwitch, Runner, Walk, default_seed, fit, wall_clock};
use crate::engine::{CutReader, CutWriter, Verifier, Witness};

const MIB: Bytes = Bytes::mib(1);
/// The first pass covers this much, and then as much of the span as it can in its time. It is far more than the
/// volatile cache of most drives. A simulated drive holds its data in memory, and gets no more.
const LEAST_SPAN: Bytes = Bytes::mib(64);
/// A drive that has not answered for this long has lost its power. Linux itself waits 30 s before it resets one.
const LONGEST_SILENCE: Nanos = Nanos::secs(20);
/// A drive that was silent for this long when the user pressed Ctrl-C had stopped by itself.
const NOTICEABLE_SILENCE: Nanos = Nanos::secs(2);
/// For a power supply to drain, after the command to switch it off has ended.
const TIME_TO_DIE: Nanos = Nanos::secs(15);
/// The time of boot is worked out from the wall clock, which may be set by this many seconds without a restart.
const CLOCK_STEP: f64 = 10.0;

/// What a power-cut test is to do on a real drive, once it has checked the round before.
#[derive(Clone, Copy, Default)]
pub enum NextRound<'a> {
    /// The user cuts the power.
    #[default]
    ByHand,
    Switched(&'a PowerSwitch),
    None,
}

/// The bytes that a round may use. The ends of a drive stay blank, as random data there can pass for a partition table.
pub(super) fn region(spec: &PowerCut, target: &TargetInfo) -> std::ops::Range<u64> {
    let margin = if target.kind == TargetKind::Device { MIB.0 * target.members.len() as u64 } else { 0 };
    let most = if target.kind == TargetKind::Simulated { LEAST_SPAN } else { target.capacity };
    let room = Bytes(target.capacity.0.saturating_sub(2 * margin));
    margin..margin + fit::span_on(spec.span, target).min(room).min(most).round_down(MIB).0
}

/// The mean. A simulated drive has to make every byte, and fills its cache within milliseconds, so it gets a tenth.
pub(super) fn time_before_cut(spec: &PowerCut, target: &TargetInfo) -> Nanos {
    Nanos(spec.time.0 / if target.kind == TargetKind::Simulated { 10 } else { 1 })
}

/// The time in milliseconds, and then random bits.
fn new_key(target: &TargetInfo) -> u64 {
    let time = if target.kind == TargetKind::Simulated { 0 } else { (wall_clock() * 1e3) as u64 };
    time << 16 | default_seed(&target.spec) & 0xffff
}

fn booted() -> f64 {
    wall_clock() - uptime().as_secs()
}

impl Runner<'_> {
    pub(super) fn run_power_cut(&mut self, tag: &Tag, spec: &PowerCut) -> Result<()> {
        if region(spec, &self.target.info).is_empty() {
            let reason = Skip::BlockTooLarge { block: MIB, span: fit::span_on(spec.span, &self.target.info) };
            return self.skip(tag, Activity::PowerCut, reason);
        }
        if self.target.info.kind == TargetKind::Simulated {
            return (0..spec.cuts).try_for_each(|_| self.simulated_round(tag, spec));
        }
        self.check_cut(tag, None, self.target.has_lost_kept_file)?;
        let switch = match self.controls.next_round {
            NextRound::None => return Ok(()),
            NextRound::ByHand => None,
            NextRound::Switched(switch) => Some(switch),
        };
        let layout = self.begin_round(tag, spec)?;
        let witness = Arc::new(Witness::default());
        let written = match switch {
            Some(switch) => {
                let delay = self.random_delay(spec);
                std::thread::scope(|scope| {
                    let switching = scope.spawn(|| switch_off(switch, delay, &witness));
                    let written = self.write_until_cut(tag, spec, layout, &witness);
                    witness.dismiss();
                    let switched = switching.join().expect("switching does not panic");
                    written
                        .and_then(|end| if end == CutEnd::Stopped { switched.and(Ok(end)) } else { Ok(end) })
                })
            }
            None => {
                self.controls.watcher.tell(
                    "  Cut the power now, or at any moment from now on: pull the drive's power cable, or the plug of \
                     the machine.\n  When it is back, run `ssdlab resume` with this result's folder.",
                );
                self.write_until_cut(tag, spec, layout, &witness)
            }
        };
        if written? == CutEnd::Stopped {
            return self.check_cut(tag, None, false);
        }
        self.condition = self.condition.max(Condition::Doubtful);
        let writes = self.log.review().open_cut().map_or(0, |cut| cut.acknowledged().writes);
        let cause = format!("the drive stopped answering, after {} acknowledged writes", thousands(writes));
        Err(Error::failed(cause).coded(ErrorCode::Disconnected))
    }

    /// The check follows at once, since a simulated drive's data ends with the process.
    fn simulated_round(&mut self, tag: &Tag, spec: &PowerCut) -> Result<()> {
        let layout = self.begin_round(tag, spec)?;
        let at = self.target.backend.now() + self.random_delay(spec);
        self.target.devices.iter().for_each(|device| device.lose_power_at(at));
        let written = self.write_until_cut(tag, spec, layout, &Arc::default());
        let losses: Vec<Losses> =
            self.target.devices.iter().filter_map(|device| device.restore_power()).collect();
        written?;
        let [lost, torn] = [|own: &Losses| own.lost, |own: &Losses| own.torn]
            .map(|count: fn(&Losses) -> u64| losses.iter().map(count).sum());
        self.check_cut(tag, Some(Losses { lost, torn }), false)
    }

    /// From half of the plan's time to one and a half, so that cuts do not all fall at the same point of the drive's work.
    fn random_delay(&mut self, spec: &PowerCut) -> Nanos {
        let Nanos(mean) = time_before_cut(spec, &self.target.info);
        Nanos(mean / 2 + self.next_seed() % mean.max(1))
    }

    fn power_counters(&self) -> Result<PowerCounters> {
        // Below a filesystem or behind a USB bridge, only an examination reaches the drive.
        self.ask(|devices| match devices {
            [only] => PowerCounters::of(only.health().or_else(|| only.examine().health.ok()).as_ref()),
            _ => PowerCounters::default(),
        })
    }

    /// Writes every block once, and records where they lie.
    fn begin_round(&mut self, tag: &Tag, spec: &PowerCut) -> Result<CutLayout> {
        let (review, target) = (self.log.review(), self.target);
        let test = self.log.current().map_or(0, |run| run.test);
        let (last, region) = (review.cuts.last().map(|cut| cut.layout), region(spec, &target.info));
        let round = last.map_or(1, |last| last.round + 1);
        let mut layout = CutLayout {
            // Never the review's seed: blocks left by another result must not pass for this one's.
            key: last.map_or_else(|| new_key(&target.info), |last| last.key),
            round,
            start: region.start,
            blocks: 0,
            promise: spec.promise.unwrap_or(if round % 2 == 1 { Promise::Flush } else { Promise::Fua }),
        };
        if target.info.kind == TargetKind::Device {
            // A desktop would mount what is left of an old filesystem when the drive comes back, and write to it.
            let ends = target.ends.clone();
            self.ask(move |all| all.iter().zip(ends).try_for_each(|(device, end)| device.clear_ends(end)))??;
        }
        let counters = self.power_counters()?;
        self.contents.spoiled(0, Op::Write);
        let sure = region.end.min(region.start + LEAST_SPAN.0);
        for (part, time) in [(region.start..sure, Nanos::NEVER), (sure..region.end, spec.fill_time)] {
            if !part.is_empty() {
                let tag = self.part_of(tag, "fill", round, "Writing data that is to stay at rest");
                let jobs = vec![Verifier::first_pass(&layout, part, time)];
                let stats = self.drive(&tag, Activity::PowerCut, jobs, Conditions::default(), |_, _| {})?;
                layout.blocks += stats.write.bytes / CutLayout::BLOCK.0;
            }
        }
        let booted = if target.info.kind == TargetKind::Simulated { 0.0 } else { booted() };
        self.log.add(Record::CutBegan(Box::new(Cut { test, layout, booted, counters, ..Cut::default() })))?;
        Ok(layout)
    }

    /// Their speeds are no figures of the test.
    fn part_of(&self, tag: &Tag, part: &str, round: u32, label: &str) -> Tag {
        let mut tag = Tag { id: format!("{}_{part}", tag.id), label: label.to_owned(), ..tag.clone() };
        tag.at.insert("cut".to_owned(), round.into());
        Tag { preparation: true, ..tag }
    }

    fn write_until_cut(
        &mut self,
        tag: &Tag,
        spec: &PowerCut,
        layout: CutLayout,
        witness: &Arc<Witness>,
    ) -> Result<CutEnd> {
        let how = if layout.promise == Promise::Flush { "flushes" } else { "FUA" };
        let label = format!("Round {}: writing with {how} until the power is cut", layout.round);
        let conditions = Conditions {
            witness: Some(Arc::clone(witness)),
            io_timeout: Some(LONGEST_SILENCE.min(self.controls.io_timeout)),
            sensing: Sensing::Never,
            ..Conditions::default()
        };
        let jobs = vec![CutWriter::job(layout, spec.max_time, Arc::clone(witness))];
        let (tag, began) = (self.part_of(tag, "writes", layout.round, &label), self.target.backend.now());
        let driven = self.drive(&tag, Activity::PowerCut, jobs, conditions, |_, _| {});
        self.record_acknowledged(witness)?;
        let last = self.log.review().open_cut().map_or(Nanos::ZERO, |cut| cut.acknowledged().at);
        let is_silent = self.target.backend.now() - began - last > NOTICEABLE_SILENCE;
        let end = match &driven {
            Err(error) if is_sign_of_cut(error, &self.target.info) => CutEnd::DriveStopped,
            Err(error) if error.kind() == ErrorKind::Interrupted && is_silent => CutEnd::DriveStopped,
            _ => CutEnd::Stopped,
        };
        self.log.add(Record::CutEnded(end))?;
        // The end of a budget only ends the writing.
        let is_real = |error: &Error| match error.kind() {
            ErrorKind::Interrupted => self.controls.cancel.is_requested(),
            _ => !is_sign_of_cut(error, &self.target.info),
        };
        driven.err().filter(is_real).map_or(Ok(end), Err)
    }

    pub(super) fn record_acknowledged(&mut self, witness: &Witness) -> Result<()> {
        let marks = witness.take();
        marks.iter().try_for_each(|mark| self.log.add(Record::Acknowledged(*mark)))?;
        if marks.is_empty() || self.target.backend.engine().is_virtual() { Ok(()) } else { self.log.sync() }
    }

    /// Of the round that is open, if one is. `truth` is a simulated drive's own count.
    fn check_cut(&mut self, tag: &Tag, truth: Option<Losses>, is_file_gone: bool) -> Result<()> {
        let Some(cut) = self.log.review().open_cut().cloned() else { return Ok(()) };
        let CutLayout { round, blocks, .. } = cut.layout;
        if blocks == 0 || !blocks.is_multiple_of(8) || cut.layout.end() > self.target.info.capacity.0 {
            return Err(Error::input("the record of the last round does not fit the drive")
                .coded(ErrorCode::Damaged)
                .fix("start a new review"));
        }
        let is_same_host = self.log.review().header.system.host == ssdlab_device::system().host;
        let has_restarted = truth.is_none() && is_same_host && booted() - cut.booted > CLOCK_STEP;
        let reader = CutReader::new(cut);
        let found = if is_file_gone { reader.find_nothing() } else { self.read_back(tag, round, reader)? };
        let counters = self.power_counters()?;
        self.log.add(Record::CutChecked(CutCheck { has_restarted, counters, truth, ..found }))
    }

    fn read_back(&mut self, tag: &Tag, round: u32, reader: CutReader) -> Result<CutCheck> {
        self.drop_every_cache()?;
        // Writing that is not checked would be wasted, so no budget cuts this short.
        self.spending.lift_time_limit();
        let tag = self.part_of(tag, "check", round, &format!("Round {round}: reading back"));
        let mut finished = None;
        self.drive(&tag, Activity::PowerCut, vec![reader.job()], Conditions::default(), |_, mut sources| {
            finished = sources.pop();
        })?;
        // A drive that is pulled fails its reads as a damaged one does.
        let is_there = self.target.info.kind != TargetKind::Device
            || self.target.devices.iter().all(|device| device.counters().is_some());
        let reader = finished.filter(|reader| is_there && !reader.could_read_nothing()).ok_or_else(|| {
            Error::failed("the drive cannot be read at all, so nothing was checked")
                .coded(ErrorCode::Disconnected)
                .fix("connect it again, and resume; if it stays unreadable, the power cut has destroyed it")
        })?;
        if reader.is_overwritten() {
            return Err(Error::input(
                "a later power-cut test has written over this round, so it cannot be checked",
            )
            .fix("go on with the result of that later test"));
        }
        Ok(reader.into_check())
    }
}

/// A request failed or hung, as against a full filesystem or a record that cannot be written. A drive that has gone has a
/// size of zero, so Linux answers a write to it with "no space".
pub(super) fn is_sign_of_cut(error: &Error, target: &TargetInfo) -> bool {
    let is_full = error.code() == ErrorCode::NoRoom && target.kind.is_file_based();
    error.code() == ErrorCode::Hung || (error.fields().request.is_some() && !is_full)
}

/// Ends the writes if the drive outlives the switch.
fn switch_off(switch: &PowerSwitch, delay: Nanos, witness: &Witness) -> Result<()> {
    let is_writing_after = |time: Nanos| {
        let end = std::time::Instant::now() + time.into();
        while !witness.is_dismissed()
            && let Some(left) = end.checked_duration_since(std::time::Instant::now())
        {
            std::thread::sleep(left.min(POLL_INTERVAL));
        }
        !witness.is_dismissed()
    };
    if !is_writing_after(delay) {
        return Ok(());
    }
    switch.turn(false).inspect_err(|_| witness.dismiss())?;
    if !is_writing_after(TIME_TO_DIE) {
        return Ok(());
    }
    witness.dismiss();
    Err(Error::failed(format!("the drive still answered {TIME_TO_DIE} after its power was switched off"))
        .fix(message!("check that the command of {PowerSwitch} switches this drive's own power")))
}
