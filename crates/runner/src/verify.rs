//! Writes self-describing blocks, over a span or as a workload asks, and only then reads them all back.

use ssdlab_model::error::{Error, ErrorCode, Result};
use ssdlab_model::plan::{Stream, Tag};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Skip, Stats, VerifyFacts};
use ssdlab_model::units::Extent;

use super::fit::Fitted;
use super::{Conditions, OnPause, Runner, Walk, default_seed, fit};
use crate::engine::{self, Verifier, Verifying};

impl Runner<'_> {
    pub(super) fn run_verify(&mut self, tag: &Tag, span: Extent) -> Result<()> {
        let target = &self.target.info;
        let span = fit::span_on(span, target).round_down(Verifier::BLOCK);
        if span.0 == 0 {
            return self.skip(tag, Activity::Verify(VerifyFacts::default()), Skip::NothingToVerify);
        }
        // Never the review's seed: blocks left by an earlier run must not pass for this one's.
        let key = default_seed("");
        self.contents.spoiled(0, Op::Write);
        let mut found = VerifyFacts::default();
        for op in [Op::Write, Op::Read] {
            let label = if op == Op::Write { "Writing self-describing blocks" } else { "Reading them back" };
            let tag = Tag { id: format!("{}_{}", tag.id, op.name()), label: label.to_owned(), ..tag.clone() };
            self.drop_every_cache()?;
            let (activity, jobs) =
                (Activity::Verify(VerifyFacts::default()), vec![Verifier::job(op, span, key)]);
            self.drive(&tag, activity, jobs, Conditions::default(), |measurement, sources| {
                found = sources.into_iter().next().map(Verifier::into_facts).unwrap_or_default().blocks;
                measurement.activity = Activity::Verify(found.clone());
            })?;
        }
        require_intact(&found)
    }

    /// Returns the figures of the last pass.
    pub(super) fn run_verified(
        &mut self,
        tag: &Tag,
        activity: Activity,
        fitted: &Fitted,
        passes: u32,
        conditions: Conditions,
    ) -> Result<Stats> {
        // Reading back would miss what a second try had written.
        self.on_pause = OnPause::Keep;
        let workload = fitted.workload();
        let mut stats = Stats::default();
        for pass in 0..passes {
            // The offsets repeat from run to run, as fio's do, so that a later run can check them. The data never does.
            let jobs = || engine::jobs(fitted, pass.into());
            let (mut done, mut found) = (Vec::new(), VerifyFacts::default());
            let working = Verifying::working(fitted, jobs(), default_seed(""));
            stats =
                self.drive(tag, activity.clone(), working, conditions.clone(), |measurement, sources| {
                    found = facts_of(&sources);
                    let says_something =
                        found.good > 0 || (workload.does(Op::Write) && !found.examples.is_empty());
                    measurement.verified = says_something.then(|| found.clone());
                    done = sources;
                })?;
            self.contents.ran(fitted, stats.write.bytes);
            if found.good == 0 && !found.examples.is_empty() && !workload.does(Op::Write) {
                let is_pattern =
                    workload.streams.iter().flat_map(|own| &own.verify).all(|rule| !rule.pattern.is_empty());
                return Err(Error::failed("nothing that was read holds the data that `verify` writes").fix(match is_pattern {
                    true => "write it first with the same `verify_pattern`",
                    false => "write it first with the same options, and with ssdlab: it cannot check fio's own checksums",
                }));
            }
            if workload.streams.iter().any(Stream::is_read_back) {
                self.drop_every_cache()?;
                let tag = Tag {
                    id: format!("{}_read", tag.id),
                    label: format!("Reading back: {}", tag.label),
                    ..tag.clone()
                };
                let (reading, buffered) =
                    (Verifying::reading_back(fitted, jobs(), &done), conditions.buffered);
                let conditions = Conditions { buffered, ..Conditions::default() };
                self.drive(
                    &tag,
                    Activity::Verify(VerifyFacts::default()),
                    reading,
                    conditions,
                    |measurement, sources| {
                        let facts = facts_of(&sources);
                        found.merge(&facts);
                        measurement.activity = Activity::Verify(facts);
                    },
                )?;
            }
            require_intact(&found).map_err(|error| match workload.does(Op::Write) {
                true => error,
                false => error.fix("if an earlier job wrote all of this, and nothing has since, do not trust this drive with data"),
            })?;
        }
        Ok(stats)
    }
}

fn facts_of(sources: &[Verifying]) -> VerifyFacts {
    let mut all = VerifyFacts::default();
    sources.iter().for_each(|source| all.merge(source.facts()));
    all
}

fn require_intact(found: &VerifyFacts) -> Result<()> {
    let VerifyFacts { block, corrupt, lost, misplaced, .. } = *found;
    let Some(first) = found.examples.iter().map(|bad| bad.offset).min() else { return Ok(()) };
    Err(Error::failed(format!(
        "the target did not return what was written: {corrupt} corrupt, {lost} lost and {misplaced} misplaced blocks of \
         {block}, the first at offset {first}"
    ))
    .coded(ErrorCode::WrongData)
    .fix("do not trust this drive with data"))
}
