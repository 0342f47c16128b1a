//! Nanoseconds: a length of time, or an instant on a target's own clock.

use std::fmt::{self, Display};
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{scale, short_figure, split_quantity};
use crate::error::{Error, Result};

/// Arithmetic saturates, so [`Nanos::NEVER`] stays never and no difference is negative.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
#[schemars(description = "In nanoseconds.")]
pub struct Nanos(pub u64);

const UNITS: [(u64, &[&str]); 7] = [
    (86_400_000_000_000, &["d", "day", "days"]),
    (3_600_000_000_000, &["h", "hr", "hour", "hours"]),
    (60_000_000_000, &["min", "m", "mins", "minute", "minutes"]),
    (1_000_000_000, &["s", "", "sec", "secs", "second", "seconds"]),
    (1_000_000, &["ms", "msec"]),
    (1_000, &["us", "µs", "μs", "usec"]),
    (1, &["ns"]),
];

impl Nanos {
    pub const ZERO: Self = Self(0);
    pub const SECOND: Self = Self::secs(1);
    pub const NEVER: Self = Self(u64::MAX);

    pub const fn secs(count: u64) -> Self {
        Self(count.saturating_mul(1_000_000_000))
    }

    pub const fn millis(count: u64) -> Self {
        Self(count.saturating_mul(1_000_000))
    }

    pub const fn micros(count: u64) -> Self {
        Self(count.saturating_mul(1_000))
    }

    pub fn from_secs_f64(seconds: f64) -> Self {
        Self((seconds * 1e9).round() as u64)
    }

    pub fn as_secs(self) -> f64 {
        self.0 as f64 / 1e9
    }

    pub fn as_micros(self) -> f64 {
        self.0 as f64 / 1e3
    }

    /// Text that parses back to the same value.
    pub fn exact(self) -> String {
        UNITS
            .iter()
            .find(|(size, _)| self.0 > 0 && self.0.is_multiple_of(*size))
            .map_or_else(|| "0s".to_owned(), |(size, names)| format!("{}{}", self.0 / size, names[0]))
    }
}

impl Add for Nanos {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Nanos {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Nanos {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl std::iter::Sum for Nanos {
    fn sum<I: Iterator<Item = Self>>(times: I) -> Self {
        times.fold(Self::ZERO, Add::add)
    }
}

impl From<Duration> for Nanos {
    #[inline]
    fn from(duration: Duration) -> Self {
        Self(u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX))
    }
}

impl From<Nanos> for Duration {
    fn from(time: Nanos) -> Self {
        Duration::from_nanos(time.0)
    }
}

/// `30` (seconds), `1.5s`, `20min`, `1h30m`.
impl FromStr for Nanos {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal = || {
            Error::input(format!("`{text}` is not a duration")).fix("write it like 500ms, 30s, 20min or 2h")
        };
        let mut total = Self::ZERO;
        let mut rest = text.to_owned();
        loop {
            let (number, tail) = split_quantity(&rest);
            let (unit, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
            // A bare number is seconds only on its own: `1h30` is not 1 h 30 s.
            if unit.is_empty() && (total > Self::ZERO || !tail.is_empty()) {
                return Err(refusal());
            }
            let (size, _) =
                UNITS.iter().find(|(_, names)| names.contains(&unit.trim())).ok_or_else(refusal)?;
            total += Self(scale(number, *size).ok_or_else(refusal)?);
            if tail.is_empty() {
                return Ok(total);
            }
            rest = tail.to_owned();
        }
    }
}

impl Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pair = |large: u64, large_unit: &str, small: u64, small_unit: &str| match small {
            0 => format!("{large} {large_unit}"),
            _ => format!("{large} {large_unit} {small} {small_unit}"),
        };
        let seconds = self.as_secs().round() as u64;
        let minutes = (seconds + 30) / 60;
        f.pad(&match self.0 {
            0 => "0 s".to_owned(),
            1..1_000 => format!("{} ns", self.0),
            1_000..1_000_000 => format!("{} µs", short_figure(self.as_micros())),
            1_000_000..1_000_000_000 => format!("{} ms", short_figure(self.as_micros() / 1e3)),
            _ if seconds < 60 => format!("{} s", short_figure(self.as_secs())),
            _ if seconds < 3600 => pair(seconds / 60, "min", seconds % 60, "s"),
            _ => pair(minutes / 60, "h", minutes % 60, "min"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_parse_as_people_write_them() {
        for (text, seconds) in
            [("30", 30.0), ("1.5s", 1.5), ("20 min", 1200.0), ("1h30m", 5400.0), ("100µs", 1e-4)]
        {
            assert_eq!(text.parse(), Ok(Nanos::from_secs_f64(seconds)), "{text}");
        }
        for text in ["", "s", "-1s", "5 parsecs", "1h30", "1 2"] {
            assert!(text.parse::<Nanos>().is_err(), "{text}");
        }
    }

    #[test]
    fn durations_display_in_their_natural_unit() {
        let shown = [Nanos(85_300), Nanos::millis(1500), Nanos::secs(90), Nanos::secs(7200)]
            .map(|time| time.to_string());
        assert_eq!(shown, ["85.3 µs", "1.5 s", "1 min 30 s", "2 h"]);
        assert_eq!(Nanos::millis(1500).exact(), "1500ms");
    }
}
