//! Checks that a target's members can stand together.

use std::ffi::OsString;
use std::path::PathBuf;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::target::{MemberSpec, TargetName, TargetSpec};

const STRIPE_MEMBERS: std::ops::RangeInclusive<usize> = 2..=8;

/// One member, or those of a stripe.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Members {
    Null,
    /// What follows each `sim:`.
    Simulated(Vec<String>),
    Paths(Vec<PathBuf>),
}

pub(super) fn split(spec: &TargetName) -> Result<Vec<OsString>> {
    let TargetSpec { is_stripe, members } = TargetSpec::parse(spec.text());
    let is_plain = |member: &MemberSpec| !TargetSpec::parse(&member.to_string()).is_stripe;
    if !is_stripe || (STRIPE_MEMBERS.contains(&members.len()) && members.iter().all(is_plain)) {
        return Ok(spec.members());
    }
    Err(Error::input(format!("`{spec}` is not a stripe of 2 to 8 plain targets"))
        .fix("write it like raid0:A+B"))
}

pub(super) fn classify(members: &[OsString]) -> Result<Members> {
    if members.iter().any(|member| member.is_empty()) {
        return Err(
            Error::input("a target is empty").fix("name a folder, a file, a device, null: or sim:PROFILE")
        );
    }
    let parsed = || members.iter().filter_map(|member| Some(MemberSpec::parse(member.to_str()?)));
    let profiles: Vec<String> = parsed().filter_map(MemberSpec::simulation).collect();
    let nulls = parsed().filter(|member| *member == MemberSpec::Null).count();
    match (profiles.len(), nulls) {
        (0, 0) => Ok(Members::Paths(members.iter().map(PathBuf::from).collect())),
        (count, _) if count == members.len() => Ok(Members::Simulated(profiles)),
        (_, count) if count == members.len() => Ok(Members::Null),
        _ => {
            Err(Error::input("a stripe's members must be all real or all simulated, as they share one clock")
                .fix("name only paths, or only sim: profiles"))
        }
    }
}
