//! The unit of a metric or an axis.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Bytes, Nanos, figure, thousands};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    MbPerS,
    Iops,
    Microseconds,
    Seconds,
    Bytes,
    Percent,
    Celsius,
    Watts,
    Joules,
    MbPerSPerWatt,
    Ratio,
    /// A count, a depth or a score.
    #[default]
    Plain,
}

impl Unit {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::MbPerS => "MB/s",
            Self::Iops => "IOPS",
            Self::Microseconds => "µs",
            Self::Seconds => "s",
            Self::Bytes => "B",
            Self::Percent => "%",
            Self::Celsius => "°C",
            Self::Watts => "W",
            Self::Joules => "J",
            Self::MbPerSPerWatt => "MB/s per W",
            Self::Ratio => "×",
            Self::Plain => "",
        }
    }

    pub fn display(self, value: f64) -> String {
        match self {
            Self::Microseconds if value > 0.0 => Nanos::from_secs_f64(value / 1e6).to_string(),
            Self::Seconds if value >= 0.0 => Nanos::from_secs_f64(value).to_string(),
            Self::Bytes if value >= 0.0 => Bytes(value as u64).to_string(),
            Self::Watts if value > 0.0 && value < 0.1 => format!("{} mW", figure(value * 1e3)),
            Self::Plain if value.fract() == 0.0 => thousands(value as i64),
            Self::Plain | Self::Percent | Self::Ratio => format!("{}{}", figure(value), self.symbol()),
            _ => format!("{} {}", figure(value), self.symbol()),
        }
    }
}
