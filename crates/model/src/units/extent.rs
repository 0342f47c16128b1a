//! An amount of a target whose capacity is not yet known.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Bytes;
use crate::error::{Error, Result};

/// Written `8GB`, `up to 8GB` or `75%`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    Exactly(Bytes),
    /// This much, or the whole of a smaller target.
    UpTo(Bytes),
    /// May exceed 100 for an amount to transfer.
    Percent(f64),
}

impl Extent {
    pub const NOTHING: Self = Self::Exactly(Bytes(0));
    pub const WHOLE: Self = Self::Percent(100.0);

    pub fn of(self, whole: Bytes) -> Bytes {
        match self {
            Self::Exactly(bytes) => bytes,
            Self::UpTo(bytes) => bytes.min(whole),
            // In integers, so that 100% is the whole however large it is.
            Self::Percent(percent) => {
                let scaled =
                    u128::from(whole.0).saturating_mul((percent * 1e6).round() as u128) / 100_000_000;
                Bytes(u64::try_from(scaled).unwrap_or(u64::MAX))
            }
        }
    }

    /// Text that parses back to the same value.
    pub fn exact(self) -> String {
        match self {
            Self::Exactly(bytes) => bytes.exact(),
            Self::UpTo(bytes) => format!("up to {}", bytes.exact()),
            Self::Percent(percent) => format!("{percent}%"),
        }
    }
}

/// `28%`, `28` or `7,37 %`; never negative.
pub fn parse_percent(text: &str) -> Result<f64> {
    crate::number::parse_ungrouped(text.trim().trim_end_matches('%').trim())
        .filter(|percent| *percent >= 0.0)
        .ok_or_else(|| Error::input(format!("`{text}` is not a percentage")).fix("write it like 75%"))
}

impl FromStr for Extent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.ends_with('%') {
            return parse_percent(text).map(Self::Percent);
        }
        match text.to_lowercase().strip_prefix("up to") {
            Some(size) => size.trim().parse().map(Self::UpTo),
            None => text.parse().map(Self::Exactly),
        }
    }
}

impl Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(bytes) => write!(f, "{bytes}"),
            Self::UpTo(bytes) => write!(f, "up to {bytes}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_percent_of_two_gib_is_not_zero() {
        assert_eq!("1%".parse::<Extent>().unwrap().of(Bytes::gib(2)), Bytes(21_474_836));
    }

    #[test]
    fn up_to_shrinks_to_a_small_target() {
        let extent: Extent = "up to 8GB".parse().unwrap();
        assert_eq!(extent.of(Bytes::gib(1)), Bytes::gib(1));
        assert_eq!(extent.of(Bytes::gib(100)), Bytes(8_000_000_000));
        assert_eq!(Extent::WHOLE.of(Bytes(u64::MAX - 1)), Bytes(u64::MAX - 1));
    }
}
