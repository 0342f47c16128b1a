//! What the user typed as a target.

use std::ffi::OsString;
use std::path::PathBuf;

use ssdlab_model::error::{Error, Result};

const STRIPE_MEMBERS: std::ops::RangeInclusive<usize> = 2..=8;

/// One member, or those of a stripe.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Members {
    Null,
    /// What follows each `sim:`.
    Simulated(Vec<String>),
    Paths(Vec<PathBuf>),
}

pub(super) fn split(spec: &str) -> Result<Vec<String>> {
    let Some(list) = spec.strip_prefix("raid0:") else { return Ok(vec![spec.to_owned()]) };
    let members: Vec<String> = list.split('+').map(str::to_owned).collect();
    if STRIPE_MEMBERS.contains(&members.len()) && members.iter().all(|member| !member.starts_with("raid0:")) {
        return Ok(members);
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
    let profiles: Vec<String> = members
        .iter()
        .filter_map(|member| member.to_str()?.strip_prefix("sim:"))
        .map(str::to_owned)
        .collect();
    let nulls = members.iter().filter(|member| *member == "null:").count();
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
