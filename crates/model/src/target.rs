//! What the user typed as a target, taken apart. Nothing else knows how a target is spelled.

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const STRIPE: &str = "raid0:";
const SIMULATED: &str = "sim:";
const NULL: &str = "null:";

/// A target as it was typed, whose paths need not be UTF-8. Its text is for showing and parsing, never for opening.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "PathBuf", into = "PathBuf")]
pub struct TargetName {
    raw: OsString,
    text: String,
}

impl TargetName {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Itself, or those of a stripe, byte by byte.
    pub fn members(&self) -> Vec<OsString> {
        #[cfg(unix)]
        {
            use std::os::unix::ffi::OsStrExt;
            if let Some(list) = self.raw.as_bytes().strip_prefix(STRIPE.as_bytes()) {
                return list
                    .split(|byte| *byte == b'+')
                    .map(|member| OsStr::from_bytes(member).into())
                    .collect();
            }
        }
        #[cfg(not(unix))]
        if let Some(list) = self.text.strip_prefix(STRIPE) {
            return list.split('+').map(OsString::from).collect();
        }
        vec![self.raw.clone()]
    }

    /// Of the members that are neither simulated nor `null:`.
    pub fn paths(&self) -> Vec<PathBuf> {
        let is_path = |member: &OsString| MemberSpec::parse(&member.to_string_lossy()).path().is_some();
        self.members().into_iter().filter(is_path).map(PathBuf::from).collect()
    }
}

impl From<OsString> for TargetName {
    fn from(raw: OsString) -> Self {
        Self { text: raw.to_string_lossy().into_owned(), raw }
    }
}

/// As a path, it is a string in JSON, and one that is not UTF-8 is refused rather than turned into another target.
impl From<TargetName> for PathBuf {
    fn from(name: TargetName) -> Self {
        name.raw.into()
    }
}

impl From<PathBuf> for TargetName {
    fn from(path: PathBuf) -> Self {
        path.into_os_string().into()
    }
}

impl From<String> for TargetName {
    fn from(text: String) -> Self {
        OsString::from(text).into()
    }
}

impl AsRef<OsStr> for TargetName {
    fn as_ref(&self) -> &OsStr {
        &self.raw
    }
}

impl Display for TargetName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// `/mnt/ssd`, `sim:reference,capacity=1GB`, `null:`, or `raid0:` and several of those joined by `+`.
#[derive(Debug, Clone, PartialEq)]
pub struct TargetSpec<'a> {
    pub is_stripe: bool,
    /// Never empty.
    pub members: Vec<MemberSpec<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MemberSpec<'a> {
    Null,
    /// `settings` are the changes to the profile, each with the comma before it.
    Simulated {
        profile: &'a str,
        settings: &'a str,
    },
    Path(&'a str),
}

impl<'a> TargetSpec<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.strip_prefix(STRIPE) {
            Some(list) => Self { is_stripe: true, members: list.split('+').map(MemberSpec::parse).collect() },
            None => Self { is_stripe: false, members: vec![MemberSpec::parse(text)] },
        }
    }

    pub fn is_simulated(&self) -> bool {
        matches!(self.members[0], MemberSpec::Simulated { .. })
    }
}

impl<'a> MemberSpec<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.strip_prefix(SIMULATED) {
            Some(rest) => {
                let (profile, settings) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
                Self::Simulated { profile, settings }
            }
            None if text == NULL => Self::Null,
            None => Self::Path(text),
        }
    }

    pub fn path(self) -> Option<&'a str> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    /// The profile with its settings, as the simulator takes them.
    pub fn simulation(self) -> Option<String> {
        let Self::Simulated { profile, settings } = self else { return None };
        Some(format!("{profile}{settings}"))
    }
}

impl Display for MemberSpec<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str(NULL),
            Self::Simulated { profile, settings } => write!(f, "{SIMULATED}{profile}{settings}"),
            Self::Path(path) => f.write_str(path),
        }
    }
}

/// The spelling of a target with these members.
pub fn join(is_stripe: bool, members: &[String]) -> String {
    format!("{}{}", if is_stripe { STRIPE } else { "" }, members.join("+"))
}

/// The name in reports of a stripe of drives with these names.
pub fn stripe_label(names: &[String]) -> String {
    match names {
        [first, rest @ ..] if rest.iter().all(|name| name == first) => {
            format!("{} × {first}{STRIPE_LABEL}", names.len())
        }
        _ => format!("{}{STRIPE_LABEL}", names.join(" + ")),
    }
}

/// The drive's name in the label of a stripe of `count` like drives, whether we or the user wrote the label.
pub fn member_of_stripe_label(label: &str, count: usize) -> Option<&str> {
    label.strip_prefix(&format!("{count} × "))?.strip_suffix(STRIPE_LABEL)
}

const STRIPE_LABEL: &str = " in RAID 0";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_spelled_again_as_it_was_typed() {
        for typed in
            ["a+b", "null:", "sim:reference,capacity=1GB,trim=off", "raid0:sim:a+sim:b,slc=0", "raid0:"]
        {
            let spec = TargetSpec::parse(typed);
            let members: Vec<String> = spec.members.iter().map(MemberSpec::to_string).collect();
            assert_eq!(join(spec.is_stripe, &members), typed);
        }
        assert_eq!(TargetSpec::parse("a+b").members, [MemberSpec::Path("a+b")]);
    }
}
