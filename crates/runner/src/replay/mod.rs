//! Replays a trace as a step of a test.

mod packing;
mod scenario;
mod survey;

use std::ops::Range;
use std::path::Path;

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{ErrorKind, Message, Result};
use ssdlab_model::hardware::Traffic;
use ssdlab_model::plan::{Replay, Tag, Timing};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::result::{Activity, DriveState, ReplayFacts, Skip, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Nanos, thousands};
use ssdlab_trace::{self as trace, Listed, Profile, Record, Scenario, Spool};

use super::estimate::{Estimate, Estimator};
use super::{Conditions, Runner, Walk, fit};
use crate::engine::Job;
use crate::engine::replay::{ASSUMED_SERVICE, LONGEST, PLAIN_DEPTH, ReplaySource, Rules};
use survey::ReadMap;

/// The writes that prepare for a trace's reads.
const PREPARING_BLOCK: u64 = 256 << 10;
/// How many of the ranges that a trace reads are checked for holes.
const RANGES_CHECKED: usize = 4096;

fn can_trim(target: &TargetInfo) -> bool {
    target.kind == TargetKind::Simulated
        || (target.members.iter().all(|member| member.identity.supports_trim != Some(false))
            && target.filesystem_without_trims().is_none())
}

impl Runner<'_> {
    pub(super) fn run_replay(&mut self, tag: &Tag, replay: &Replay) -> Result<()> {
        let Some(limit) = replay.within else { return self.replay_to_its_end(tag, replay) };
        let began = self.log.current().and_then(|run| run.outlook).map(|outlook| outlook.time_spent);
        let deadline = began.unwrap_or_default() + limit;
        let is_late = |runner: &Self| runner.spending.time(runner.target.backend.now()) > deadline;
        if !is_late(self) {
            let of_budget = self.spending.stop_by(deadline);
            let replayed = self.replay_to_its_end(tag, replay);
            self.spending.stop_at(of_budget);
            match replayed {
                // Ctrl-C and the review's budget still end the whole test.
                Err(error) if error.kind() == ErrorKind::Interrupted && is_late(self) => self.may_go_on()?,
                ended => return ended,
            }
        }
        let facts = ReplayFacts { trace: replay.trace.clone(), ..ReplayFacts::default() };
        self.skip(&scenario::titled(tag, replay), Activity::Replay(facts), Skip::OutOfTime { limit })
    }

    fn replay_to_its_end(&mut self, tag: &Tag, replay: &Replay) -> Result<()> {
        match replay.scenario() {
            Some(name) => self.replay_scenario(tag, replay, Scenario::named(name)?),
            None => self.replay_trace(tag, replay),
        }
    }

    fn replay_trace(&mut self, tag: &Tag, replay: &Replay) -> Result<()> {
        let (target, cancel) = (&self.target.info, self.controls.cancel);
        let spool = trace::load(&replay.trace, cancel)?;
        let span = fit::span_on(replay.span, target);
        let mut facts = ReplayFacts {
            trace: spool.description.name.clone(),
            fingerprint: Some(spool.fingerprint(replay.timing, cancel)?),
            durable_writes: spool.totals.durable_writes,
            sizes: spool.totals.sizes(),
            synthesised: spool.description.synthesised,
            timing: Some(replay.timing),
            length: spool.description.length,
            span,
            prepared: Traffic::default(),
            notes: notes(&spool, replay.timing, span, target),
            scenario: None,
        };
        if target.read_only && spool.totals.changes_data() {
            return self.skip(tag, Activity::Replay(facts), Skip::TraceWrites);
        }
        if span == Bytes(0) || spool.totals.all_requests() == 0 {
            return self.skip(tag, Activity::Replay(facts), Skip::EmptyTrace);
        }

        let reach = spool.layout.extent().min(span).0;
        let unwritten = self.prepare_reads(&spool, span, replay.data, &mut facts.prepared)?;
        let job = self.replay_job(&spool, replay.timing, span, replay.data)?;
        let reads = (spool.totals.requests(Op::Read) > 0).then_some(0..reach).into_iter().collect();
        let conditions = Conditions { reads, ..Conditions::default() };
        self.drive(tag, Activity::Replay(facts), vec![job], conditions, |measurement, _| {
            measurement.evidence.unwritten_percent = unwritten.or(measurement.evidence.unwritten_percent);
        })?;
        if spool.totals.requests(Op::Trim) > 0 && can_trim(target) {
            self.contents.spoiled(0, Op::Trim);
        }
        if spool.totals.requests(Op::Write) > 0 && self.contents.gap(1, Some(replay.data)).is_some() {
            self.contents.spoiled(0, Op::Write);
        }
        Ok(())
    }

    pub(super) fn replay_job(
        &mut self,
        spool: &Spool,
        timing: Timing,
        span: Bytes,
        data: Data,
    ) -> Result<Job<ReplaySource>> {
        let target = &self.target.info;
        let rules = Rules {
            timing,
            mapping: spool.layout.onto(span, target.sector),
            longest: Bytes(spool.totals.largest.next_multiple_of(target.sector.0)).min(span),
            has_service_times: spool.totals.with_service > 0,
            can_trim: can_trim(target),
            length: spool.description.length,
        };
        Ok(ReplaySource::job(Box::new(spool.play()?), rules, data, self.next_seed()))
    }

    /// Writes what the trace reads and nothing has yet written, where that is allowed. Writing no more
    /// keeps an empty drive empty, and a worn one worn. Returns the percentage still unwritten, if known.
    fn prepare_reads(
        &mut self,
        spool: &Spool,
        span: Bytes,
        data: Data,
        prepared: &mut Traffic,
    ) -> Result<Option<f64>> {
        let (target, cancel) = (self.target, self.controls.cancel);
        let reach = spool.layout.extent().min(span).0;
        if target.is_ours && target.info.kind.is_file_based() && self.state == DriveState::AsFound {
            // The first write to each block of a new file would also cost the filesystem a journal entry.
            self.ensure_written(reach, data)?;
        }
        let Some(written) = self.contents.gap(reach, None).filter(|_| spool.totals.requests(Op::Read) > 0)
        else {
            return Ok(None);
        };
        let map = ReadMap::of(spool, &spool.layout.onto(span, target.info.sector), span, cancel)?;
        let ranges = || {
            map.ranges().filter(|range| range.end > written).map(|range| range.start.max(written)..range.end)
        };
        if !self.may_prepare {
            let checked: Vec<_> = ranges().step_by(ranges().count() / RANGES_CHECKED + 1).collect();
            let holes = checked.iter().map(|range| Some(target.unwritten(range)?.0)).sum::<Option<u64>>();
            let total: u64 = checked.iter().map(|range| range.end - range.start).sum();
            return Ok(holes.map(|holes| 100.0 * holes as f64 / total.max(1) as f64));
        }
        *prepared = self.write_for_reading(ranges(), &spool.description.name, span, data)?;
        Ok(Some(0.0))
    }

    /// Writes these ranges, which the trace of this name will read.
    fn write_for_reading(
        &mut self,
        ranges: impl Iterator<Item = Range<u64>>,
        name: &str,
        span: Bytes,
        data: Data,
    ) -> Result<Traffic> {
        let writes = ranges.flat_map(|range| {
            let block = move |offset| write_of(offset, PREPARING_BLOCK.min(range.end - offset));
            range.clone().step_by(PREPARING_BLOCK as usize).map(block)
        });
        // Otherwise the trace's first flush would pay for emptying the drive's cache of these.
        let flush = Record { op: Op::Flush, ..write_of(0, 0) };
        let writes = writes.chain([flush]);
        let writes = Spool::of(&mut Listed::new("preparation", writes), self.controls.cancel)?;
        if writes.totals.requests(Op::Write) == 0 {
            return Ok(Traffic::default());
        }
        let tag = Tag::preparing("fill", format!("Writing what {name} reads"));
        let facts = ReplayFacts { trace: writes.description.name.clone(), span, ..ReplayFacts::default() };
        let job = self.replay_job(&writes, Timing::Asap, span, data)?;
        let written =
            self.drive(&tag, Activity::Replay(facts), vec![job], Conditions::default(), |_, _| {})?.write;
        Ok(Traffic { ios: written.ios, bytes: written.bytes })
    }
}

pub(super) fn write_of(offset: u64, length: u64) -> Record {
    Record { at: Nanos::ZERO, op: Op::Write, durable: false, device: 0, offset, length, service: None }
}

/// What the reader left out, how durable writes are sent, and each part of the mapping rule that changes this trace.
fn notes(spool: &Spool, timing: Timing, span: Bytes, target: &TargetInfo) -> Vec<Message> {
    let of_reader = spool.description.notes.iter().cloned();
    of_reader
        .chain(durable_writes_note(spool, target))
        .chain(changes_to_fit(spool, timing, span, target))
        .collect()
}

/// Windows and macOS have no flag for a single write.
fn lacks_fua(target: &TargetInfo) -> bool {
    !cfg!(target_os = "linux") && target.kind != TargetKind::Simulated
}

fn durable_writes_note(spool: &Spool, target: &TargetInfo) -> Option<Message> {
    let note = format!(
        "Durable (FUA) writes, which complete only once they are safe from a power cut{}: {}.",
        if lacks_fua(target) { ", each sent here as a write and a flush" } else { "" },
        thousands(spool.totals.durable_writes)
    );
    (spool.totals.durable_writes > 0).then(|| note.into())
}

fn changes_to_fit(spool: &Spool, timing: Timing, span: Bytes, target: &TargetInfo) -> Vec<Message> {
    let Spool { totals, layout, .. } = spool;
    let trims = totals.requests(Op::Trim);
    let changes = [
        (
            layout.devices() > 1,
            format!("Its {} devices or files were laid end to end.", thousands(layout.devices() as u64)),
        ),
        (layout.extent() > span, format!("It reaches {}, so its offsets wrap at {span}.", layout.extent())),
        (
            !totals.is_aligned_to(target.sector),
            format!("Offsets were rounded down, and lengths up, to sectors of {}.", target.sector),
        ),
        (totals.largest > span.0, format!("Requests longer than {span} were cut to that.")),
        (
            totals.largest.min(span.0) > LONGEST.0,
            format!("Reads and writes longer than {LONGEST} went in pieces."),
        ),
        (
            trims > 0 && !can_trim(target),
            format!("The target cannot trim, so {} trims were left out.", thousands(trims)),
        ),
        (
            timing == Timing::NoIdle && totals.with_service == 0,
            format!(
                "It has no completions, so requests within {ASSUMED_SERVICE} were taken as concurrent, up to {PLAIN_DEPTH}."
            ),
        ),
    ];
    changes.into_iter().filter_map(|(applies, note)| applies.then(|| note.into())).collect()
}

pub(super) fn estimate(replay: &Replay, estimator: &mut Estimator) -> Result<Estimate> {
    if let Some(name) = replay.scenario() {
        return Scenario::named(name)
            .map_or(Ok(Estimate::default()), |own| scenario::estimate(own, replay, estimator));
    }
    let name = Path::new(&replay.trace);
    let work = if Profile::is_named_by(name) {
        Profile::load(name).map(|profile| {
            (profile.bytes(Op::Read), profile.bytes(Op::Write), profile.span, profile.duration)
        })
    } else {
        trace::load(&replay.trace, &Cancel::default()).map(|Spool { totals, layout, description, .. }| {
            // Each request may grow to whole sectors.
            let sector = estimator.target.sector;
            let padding = if totals.is_aligned_to(sector) { 0 } else { sector.0 };
            let bytes = |op| Bytes(totals.bytes(op).saturating_add(totals.requests(op) * padding));
            (bytes(Op::Read), bytes(Op::Write), layout.extent(), description.length)
        })
    };
    let Ok((read, written, extent, length)) = work else { return Ok(Estimate::default()) };
    let reach = extent.min(fit::span_on(replay.span, estimator.target));
    let preparation = match estimator.target.kind {
        TargetKind::Folder => {
            estimator.ensure_written(reach.0, replay.data)?;
            Estimate::default()
        }
        _ if estimator.target.read_only => Estimate::default(),
        // At most; nothing is written for what a fill has covered.
        _ => estimator.transfer(Bytes(0), read.min(reach)),
    };
    let transfer = estimator.transfer(read, written);
    let time = if replay.timing == Timing::Original { transfer.time.max(length) } else { transfer.time };
    Ok(preparation + Estimate { time, ..transfer })
}
