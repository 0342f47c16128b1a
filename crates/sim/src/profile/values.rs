//! The values of a profile, as a file and a target both write them.

use std::fmt::Display;
use std::ops::RangeInclusive;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::text::printable;
use ssdlab_model::units::{Bytes, Nanos, parse_percent};

pub const HOUR: Nanos = Nanos::secs(3600);
pub const OPERATION: RangeInclusive<Nanos> = Nanos(100)..=Nanos::millis(500);
pub const DELAY: RangeInclusive<Nanos> = Nanos::ZERO..=Nanos::millis(500);
pub const IDLE: RangeInclusive<Nanos> = Nanos::micros(1)..=HOUR;
pub const WATTS: RangeInclusive<f64> = 0.0..=100.0;
pub const CELSIUS: RangeInclusive<f64> = -40.0..=150.0;

/// Decimal megabytes per second.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rate(pub f64);

impl Rate {
    pub fn nanos_per_byte(self) -> f64 {
        1e3 / self.0
    }
}

pub fn within<T: PartialOrd + Display>(value: T, range: &RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::input(format!("{value} is out of range")).fix(format!(
        "give a value from {} to {}",
        range.start(),
        range.end()
    )))
}

pub fn label(text: &str) -> Result<String> {
    if text.chars().count() > 200 {
        return Err(Error::input("the text is longer than 200 characters").fix("shorten it"));
    }
    Ok(printable(&text.replace('\n', " ")))
}

pub fn switch(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Ok(true),
        "off" | "false" | "no" | "0" => Ok(false),
        _ => Err(Error::input(format!("`{text}` is not a switch")).fix("write on or off")),
    }
}

pub(super) fn power_loss(text: &str) -> Result<super::PowerLoss> {
    use super::PowerLoss::*;
    match text.to_lowercase().as_str() {
        "honest" => Ok(Honest),
        "protected" => Ok(Protected),
        "lying" => Ok(Lying),
        "tearing" => Ok(Tearing),
        _ => Err(Error::input(format!("`{text}` is not a way to lose power"))
            .fix("write honest, protected, lying or tearing")),
    }
}

pub fn or_off<T>(parse: impl Fn(&str) -> Result<T>) -> impl Fn(&str) -> Result<Option<T>> {
    move |text| match text.to_lowercase().as_str() {
        "off" | "false" | "no" | "none" | "never" => Ok(None),
        _ => parse(text).map(Some),
    }
}

/// For a key whose `off` stands for a value of its own, such as a size of 0.
pub fn off_is<T: Copy>(off: T, parse: impl Fn(&str) -> Result<T>) -> impl Fn(&str) -> Result<T> {
    move |text| or_off(&parse)(text).map(|value| value.unwrap_or(off))
}

pub fn time(range: RangeInclusive<Nanos>) -> impl Fn(&str) -> Result<Nanos> {
    move |text| within(text.parse()?, &range)
}

pub fn count(range: RangeInclusive<u32>) -> impl Fn(&str) -> Result<u32> {
    move |text| match text.replace('_', "").parse() {
        Ok(count) => within(count, &range),
        Err(_) => Err(Error::input(format!("`{text}` is not a possible count")).fix(format!(
            "give a whole number from {} to {}",
            range.start(),
            range.end()
        ))),
    }
}

pub fn number(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64> {
    move |text| match text.parse() {
        Ok(number) => within(number, &range),
        Err(_) => {
            Err(Error::input(format!("`{text}` is not a number")).fix("write it like 2.5, with no unit"))
        }
    }
}

pub fn share(percent: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64> {
    move |text| match parse_percent(text)? {
        // A bare `0.28` could as well mean 28%.
        value if value > 0.0 && value < 1.0 && !text.ends_with('%') => {
            Err(Error::input(format!("`{text}` could be a fraction or a percentage"))
                .fix("write it with a percent sign, like 28%"))
        }
        value => within(value, &percent).map(|value| value / 100.0),
    }
}

pub fn rate(text: &str) -> Result<Rate> {
    let lower = text.to_lowercase();
    let (digits, unit) = match lower.strip_suffix("gb/s") {
        Some(digits) => (digits, 1e3),
        None => (lower.strip_suffix("mb/s").unwrap_or(&lower), 1.0),
    };
    let value: f64 = digits.trim().parse().map_err(|_| {
        Error::input(format!("`{text}` is not a rate")).fix("write it like 550MB/s or 3.5GB/s")
    })?;
    within(value * unit, &(1.0..=1e6)).map(Rate).map_err(|error| error.context("in MB/s"))
}

pub fn page(text: &str) -> Result<Bytes> {
    let size = within(Bytes::parse_block(text)?, &(Bytes::kib(4)..=Bytes::kib(128)))?;
    if size.0.is_multiple_of(4096) {
        return Ok(size);
    }
    Err(Error::input(format!("{size} is not a multiple of 4 KiB")).fix("use 4KiB, 8KiB or 16KiB"))
}
