//! Writes self-describing blocks over a span, and only then reads them all back.

use ssdlab_model::error::{Error, ErrorCode, Result};
use ssdlab_model::plan::Tag;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Skip, VerifyFacts};
use ssdlab_model::units::Extent;

use super::{Conditions, Runner, Walk, default_seed, fit};
use crate::engine::Verifier;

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
        let VerifyFacts { corrupt, lost, misplaced, .. } = found;
        let Some(first) = found.examples.iter().map(|bad| bad.offset).min() else { return Ok(()) };
        Err(Error::failed(format!(
            "the target did not return what was written: {corrupt} corrupt, {lost} lost and {misplaced} misplaced blocks, \
             the first at offset {first}"
        ))
        .coded(ErrorCode::WrongData)
        .fix("do not trust this drive with data"))
    }
}
