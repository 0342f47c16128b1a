//! Proves a capacity, or catches the fake. docs/methods/checking.md explains the method.

use std::ops::Range;

use ssdlab_model::error::{Error, ErrorCode, Result};
use ssdlab_model::plan::Tag;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, ProofFacts, ProofPass, Skip, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::{Conditions, Runner, Walk, default_seed, fit};
use crate::engine::Verifier;
use crate::pace::Pace;

const BLOCK: u64 = Verifier::BLOCK.0;
const MIB: u64 = Bytes::mib(1).0;
/// With the single blocks, this keeps the probe of a fake of 64 TB near a gigabyte.
const LONGEST_HEAD: u64 = 256 * MIB;
/// These many of the single blocks are written before the others, in case the time runs out.
const FIRST_BLOCKS: usize = 64;
const FIRST_ROUND: u64 = 64 * MIB;
/// A drive that has lost a twentieth of its blocks passes this many with a chance of two in a million.
const SAMPLE_BLOCKS: u64 = 256;

/// A solid head, and single blocks no further apart than its length. If addresses wrap at any size, the first block
/// past that size lands in the head. A file's blocks lie where its filesystem puts them, so a folder is not probed.
pub(super) fn probes(target: &TargetInfo) -> Vec<Range<u64>> {
    let end = target.capacity.round_down(Verifier::BLOCK).0;
    if target.kind == TargetKind::Folder || end < 2 * MIB {
        return Vec::new();
    }
    // A single block takes about as long as 64 KiB in a row, and at this length both parts take as long.
    let head = (end.isqrt() * 256).next_multiple_of(MIB).min(LONGEST_HEAD);
    let mut starts: Vec<u64> = (head..end - BLOCK).step_by(head as usize).chain([end - BLOCK]).collect();
    starts.reverse();
    let stride = starts.len().div_ceil(FIRST_BLOCKS);
    let blocks = |are_first: bool| {
        let chosen = starts.iter().enumerate().filter(move |(index, _)| (index % stride == 0) == are_first);
        chosen.map(|(_, start)| *start..start + BLOCK)
    };
    blocks(true).chain(std::iter::once(0..head)).chain(blocks(false)).collect()
}

pub(super) fn length(extents: &[Range<u64>]) -> u64 {
    extents.iter().map(|extent| extent.end - extent.start).sum()
}

/// The first `bytes` of them.
fn first(extents: &[Range<u64>], mut bytes: u64) -> Vec<Range<u64>> {
    let cut = |extent: &Range<u64>| {
        let taken = bytes.min(extent.end - extent.start);
        bytes -= taken;
        extent.start..extent.start + taken
    };
    extents.iter().map(cut).collect()
}

/// Evenly spread over what was written, from its first block on.
fn sample(end: u64) -> Vec<Range<u64>> {
    let stride = (end / SAMPLE_BLOCKS).next_multiple_of(BLOCK).max(BLOCK);
    (0..end).step_by(stride as usize).map(|start| start..start + BLOCK).collect()
}

struct Proof<'r, 'a> {
    runner: &'r mut Runner<'a>,
    tag: &'r Tag,
    key: u64,
    is_sound: bool,
}

impl Runner<'_> {
    /// So that what is read back comes from the drive.
    pub(super) fn drop_every_cache(&self) -> Result<()> {
        self.drop_cache()?;
        let devices = self.target.devices.clone();
        self.controls
            .cancel
            .outlast(None, move || devices.iter().for_each(|device| device.drop_backing_cache()))
    }

    pub(super) fn run_proof(&mut self, tag: &Tag, span: Extent, time: Option<Nanos>) -> Result<()> {
        let span = fit::span_on(span, &self.target.info).round_down(Verifier::BLOCK).0;
        if span == 0 {
            return self.skip(tag, Activity::Proof(ProofFacts::default()), Skip::NothingToVerify);
        }
        self.contents.spoiled(0, Op::Write);
        let probes = probes(&self.target.info);
        self.pace = time.is_none().then(|| Pace::of(2 * (length(&probes) + span)));
        // Never the review's seed: blocks left by an earlier run must not pass for this one's.
        let mut proof = Proof { runner: self, tag, key: default_seed(""), is_sound: true };
        let time = time.unwrap_or(Nanos::NEVER);
        let is_sound =
            proof.probe(&probes, time).and_then(|()| proof.fill(span, time)).map(|()| proof.is_sound);
        self.pace = None;
        match is_sound? {
            true => Ok(()),
            false => Err(Error::failed("the drive did not keep what was written")
                .coded(ErrorCode::WrongData)
                .fix("do not trust it with data")),
        }
    }
}

impl Proof<'_, '_> {
    fn probe(&mut self, probes: &[Range<u64>], time: Nanos) -> Result<()> {
        if probes.is_empty() {
            return Ok(());
        }
        let written = self.pass(ProofPass::Write, "Writing all over the drive", probes, time)?;
        if !self.is_sound {
            return Ok(());
        }
        self.pass(ProofPass::Probe, "Reading that back", &first(probes, written), time).map(drop)
    }

    /// Each round adds half of what is there, so a fake is caught before it has taken twice what it holds.
    fn fill(&mut self, span: u64, time: Nanos) -> Result<()> {
        let clock = &self.runner.target.backend;
        let (began, mut end) = (clock.now(), 0);
        let left = || time - (clock.now() - began);
        while self.is_sound && end < span && left() > Nanos::ZERO {
            let goal = span.min(end + (end / 2).next_multiple_of(MIB).max(FIRST_ROUND));
            let label = format!("Writing up to {}", Bytes(goal).decimal());
            end += self.pass(ProofPass::Write, &label, std::slice::from_ref(&(end..goal)), left())?;
            if self.is_sound && end < span {
                self.pass(ProofPass::Sample, "Reading a sample back", &sample(end), left())?;
            }
        }
        if end == 0 {
            return Ok(());
        }
        let label = format!("Reading {} back", Bytes(end).decimal());
        self.pass(ProofPass::Whole, &label, std::slice::from_ref(&(0..end)), time).map(drop)
    }

    /// Returns the bytes that it transferred.
    fn pass(&mut self, pass: ProofPass, label: &str, extents: &[Range<u64>], time: Nanos) -> Result<u64> {
        // Its speed is that of making and checking blocks, and no figure of the drive's.
        let tag = Tag { label: label.to_owned(), preparation: true, ..self.tag.clone() };
        self.runner.drop_every_cache()?;
        let jobs = vec![Verifier::proof(pass, extents, time, self.key)];
        let activity = Activity::Proof(ProofFacts { pass, ..ProofFacts::default() });
        let stats =
            self.runner.drive(&tag, activity, jobs, Conditions::default(), |measurement, sources| {
                let facts = sources.into_iter().next().map(Verifier::into_facts).unwrap_or_default();
                self.is_sound &= facts.is_sound();
                measurement.activity = Activity::Proof(facts);
            })?;
        Ok(stats.bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wherever_addresses_wrap_two_probes_meet() {
        for capacity in [64 * MIB, 1_000_204_886_016, 16_000_000_000_000] {
            let target =
                TargetInfo { kind: TargetKind::Device, capacity: Bytes(capacity), ..TargetInfo::default() };
            let probes = probes(&target);
            let head = probes.iter().find(|extent| extent.start == 0).unwrap().end;
            assert!(length(&probes) < 512 * MIB && probes.iter().all(|extent| extent.end <= capacity));
            for real in (1..200).map(|step| capacity / 200 * step / BLOCK * BLOCK) {
                let lands_in_head = |extent: &Range<u64>| extent.end > real && extent.start % real < head;
                assert!(probes.iter().any(lands_in_head), "{real} of {capacity}");
            }
        }
    }
}
