//! A number of bytes.

use std::fmt::{self, Display};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{scale, short_figure, split_quantity};
use crate::error::{Error, Result};

/// Parses as a capacity or span (`MB` is decimal). For a block size, use [`Bytes::parse_block`].
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
#[schemars(description = "In bytes.")]
pub struct Bytes(pub u64);

impl Bytes {
    pub const fn kib(count: u64) -> Self {
        Self(count << 10)
    }

    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }

    pub const fn gib(count: u64) -> Self {
        Self(count << 30)
    }

    /// A block size, in which every unit is binary: `4KB` is 4096 bytes.
    pub fn parse_block(text: &str) -> Result<Self> {
        Self::parse(text, 1024)
    }

    fn parse(text: &str, si_base: u64) -> Result<Self> {
        let (number, unit) = split_quantity(text);
        let power = unit.chars().next().and_then(|prefix| "kmgtp".find(prefix)).map(|index| index as u32 + 1);
        let multiplier = match (power, unit.get(1..)) {
            _ if matches!(unit.as_str(), "" | "b" | "byte" | "bytes") => Some(1),
            (Some(power), Some("" | "i" | "ib")) => Some(1024u64.pow(power)),
            (Some(1), Some("b")) => Some(1024),
            (Some(power), Some("b")) => Some(si_base.pow(power)),
            _ => None,
        };
        multiplier.and_then(|multiplier| scale(number, multiplier)).map(Self).ok_or_else(|| {
            Error::input(format!("`{text}` is not a possible size"))
                .fix("write it like 512, 4k, 1.5GiB or 8GB")
        })
    }

    /// In the decimal units in which drives are sold: `256 GB`.
    pub fn decimal(self) -> String {
        self.in_units(1000.0, ["B", "kB", "MB", "GB", "TB", "PB"])
    }

    /// Text that parses back to the same value, as a size or as a block size.
    pub fn exact(self) -> String {
        [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")]
            .into_iter()
            .find(|(shift, _)| self.0 > 0 && self.0.trailing_zeros() >= *shift)
            .map_or_else(|| self.0.to_string(), |(shift, unit)| format!("{}{unit}", self.0 >> shift))
    }

    pub fn round_down(self, multiple: Bytes) -> Self {
        Self(self.0 - self.0 % multiple.0.max(1))
    }

    fn in_units(self, base: f64, units: [&str; 6]) -> String {
        let mut value = self.0 as f64;
        let mut index = 0;
        // What would round up to a whole next unit is written in that unit.
        while value.round() >= base && index + 1 < units.len() {
            value /= base;
            index += 1;
        }
        format!("{} {}", short_figure(value), units[index])
    }
}

impl FromStr for Bytes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, 1000)
    }
}

/// Binary units, unless the value is a round decimal one such as `8 GB`.
impl Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 > 0 && self.0.is_multiple_of(1_000_000) && !self.0.is_multiple_of(1 << 20) {
            return f.pad(&self.decimal());
        }
        f.pad(&self.in_units(1024.0, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_sizes_are_binary() {
        for text in ["4k", "4K", "4KB", "4KiB", "4 kib", "4096"] {
            assert_eq!(Bytes::parse_block(text), Ok(Bytes(4096)), "{text}");
        }
        assert_eq!(Bytes::parse_block("4MB"), Ok(Bytes::mib(4)));
        assert_eq!(Bytes::parse_block("0.5k"), Ok(Bytes(512)));
    }

    #[test]
    fn a_size_just_under_a_unit_is_written_in_it() {
        assert_eq!([999_997_440, 999_000_000].map(|size| Bytes(size).decimal()), ["1 GB", "999 MB"]);
    }

    #[test]
    fn only_mb_gb_and_tb_are_decimal_in_a_span() {
        assert_eq!("4MiB".parse(), Ok(Bytes(4_194_304)));
        assert_eq!("4m".parse(), Ok(Bytes(4_194_304)));
        assert_eq!("8GB".parse(), Ok(Bytes(8_000_000_000)));
        assert_eq!("1,5 GB".parse(), Ok(Bytes(1_500_000_000)));
    }

    #[test]
    fn impossible_and_ambiguous_sizes_are_refused() {
        for text in ["", "k", "-1", "4x", "4é", "1.2.3", "99999999p", "1,024", "1e3"] {
            assert!(text.parse::<Bytes>().is_err(), "{text}");
        }
    }

    #[test]
    fn display_and_exact_text() {
        assert_eq!(Bytes(4096).to_string(), "4 KiB");
        assert_eq!(Bytes(8_000_000_000).to_string(), "8 GB");
        assert_eq!(Bytes::mib(1536).to_string(), "1.5 GiB");
        for bytes in [0, 512, 4096, 8_000_000_000, 1 << 42].map(Bytes) {
            assert_eq!(bytes.exact().parse(), Ok(bytes));
        }
    }
}
