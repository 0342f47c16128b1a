//! The keys of a profile, as a file and a target both write them, with the range of each.

use std::fmt::Display;
use std::ops::RangeInclusive;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::text::{printable, suggest};
use ssdlab_model::units::{Bytes, Nanos, parse_percent};

use super::{Profile, Rate};

type Setter = fn(&mut Profile, &str) -> Result<()>;

/// `key = parser`, or `key in field = parser` where the field has another name.
macro_rules! keys {
    ($($key:ident $(in $($field:ident).+)? = $parse:expr,)*) => {
        &[$((stringify!($key), |profile, text| {
            keys!(@field profile $key $($($field).+)?) = $parse(text)?;
            Ok(())
        })),*]
    };
    (@field $profile:ident $key:ident) => { $profile.$key };
    (@field $profile:ident $key:ident $($field:ident).+) => { $profile.$($field).+ };
}

const KEYS: &[(&str, Setter)] = keys![
    model = label,
    description = label,
    interface = label,
    capacity = str::parse::<Bytes>,
    spare = share(0.0..=1000.0),
    trim = switch,
    noise = share(0.0..=50.0),
    noise_period = time(Nanos::millis(1)..=HOUR),
    channels = count(1..=64),
    channel_rate = rate,
    dies = count(1..=1024),
    planes = count(1..=16),
    page = page,
    pages_per_block = count(16..=16_384),
    read = time(OPERATION),
    program = time(OPERATION),
    erase = time(OPERATION),
    suspend = or_never(time(DELAY)),
    cycles = count(1..=1_000_000),
    link_read = rate,
    link_write = rate,
    duplex = switch,
    read_iops = count(1..=100_000_000),
    write_iops = count(1..=100_000_000),
    read_latency = time(DELAY),
    write_latency = time(DELAY),
    trim_rate = rate,
    buffer = |text| within(Bytes::parse_block(text)?, &(Bytes(0)..=Bytes::gib(4))),
    buffer_protected = switch,
    map_cache = share(0.0..=100.0),
    compression = |text| or_off(count(1..=8))(text).map(|ratio| ratio.unwrap_or(1)),
    compress_rate = or_off(rate),
    decompress_rate = or_off(rate),
    gc_efficiency = share(1.0..=100.0),
    gc_variation = share(0.0..=50.0),
    gc_stall = |text| or_off(time(Nanos::ZERO..=HOUR))(text).map(Option::unwrap_or_default),
    idle_gc = |text| or_off(share(0.0..=100.0))(text).map(Option::unwrap_or_default),
    idle_delay = or_never(time(IDLE)),
    slc = |text| or_off(str::parse::<Bytes>)(text).map(Option::unwrap_or_default),
    slc_floor = share(0.0..=100.0),
    slc_program = or_off(time(OPERATION)),
    slc_cost = count(1..=5),
    slc_fold = share(0.0..=1000.0),
    slc_resume = share(1.0..=100.0),
    gc_oldest_first = switch,
    idle_watts = number(WATTS),
    active_watts = number(WATTS),
    link_watts = number(WATTS),
    die_watts = number(WATTS),
    doze_after in doze.after = or_never(time(IDLE)),
    doze_wake in doze.wake = time(DELAY),
    doze_watts in doze.watts = number(WATTS),
    sleep_after in sleep.after = or_never(time(IDLE)),
    sleep_wake in sleep.wake = time(DELAY),
    sleep_watts in sleep.watts = number(WATTS),
    ambient = number(CELSIUS),
    celsius_per_watt = number(0.0..=1000.0),
    heat_time = time(Nanos::millis(100)..=HOUR),
    throttle_at = or_off(number(CELSIUS)),
    throttle_hysteresis = number(0.0..=50.0),
    throttle_speed = share(1.0..=100.0),
];

const HOUR: Nanos = Nanos::secs(3600);
const OPERATION: RangeInclusive<Nanos> = Nanos(100)..=Nanos::millis(500);
const DELAY: RangeInclusive<Nanos> = Nanos::ZERO..=Nanos::millis(500);
const IDLE: RangeInclusive<Nanos> = Nanos::micros(1)..=HOUR;
const WATTS: RangeInclusive<f64> = 0.0..=100.0;
const CELSIUS: RangeInclusive<f64> = -40.0..=150.0;

/// Keys are read in any case, and with `-` for `_`.
pub(super) fn normal(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    KEYS.iter().map(|(name, _)| *name)
}

/// `key` is [`normal`]. `others` are further keys that the caller knows, for the suggestion.
pub(super) fn set(profile: &mut Profile, key: &str, value: &str, others: &[&str]) -> Result<()> {
    let (_, setter) = KEYS.iter().find(|(name, _)| *name == key).ok_or_else(|| {
        Error::input(format!("`{key}` is not a key of a simulated drive"))
            .fix(suggest(key, names().chain(others.iter().copied())))
    })?;
    setter(profile, value.trim()).map_err(|error| error.context(key))
}

fn within<T: PartialOrd + Display>(value: T, range: &RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::input(format!("{value} is out of range")).fix(format!(
        "give a value from {} to {}",
        range.start(),
        range.end()
    )))
}

fn label(text: &str) -> Result<String> {
    if text.chars().count() > 200 {
        return Err(Error::input("the text is longer than 200 characters").fix("shorten it"));
    }
    Ok(printable(&text.replace('\n', " ")))
}

fn switch(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Ok(true),
        "off" | "false" | "no" | "0" => Ok(false),
        _ => Err(Error::input(format!("`{text}` is not a switch")).fix("write on or off")),
    }
}

fn or_off<T>(parse: impl Fn(&str) -> Result<T>) -> impl Fn(&str) -> Result<Option<T>> {
    move |text| match text.to_lowercase().as_str() {
        "off" | "false" | "no" | "none" | "never" => Ok(None),
        _ => parse(text).map(Some),
    }
}

fn or_never(parse: impl Fn(&str) -> Result<Nanos>) -> impl Fn(&str) -> Result<Nanos> {
    move |text| or_off(&parse)(text).map(|time| time.unwrap_or(Nanos::NEVER))
}

fn time(range: RangeInclusive<Nanos>) -> impl Fn(&str) -> Result<Nanos> {
    move |text| within(text.parse()?, &range)
}

fn count(range: RangeInclusive<u32>) -> impl Fn(&str) -> Result<u32> {
    move |text| match text.replace('_', "").parse() {
        Ok(count) => within(count, &range),
        Err(_) => Err(Error::input(format!("`{text}` is not a possible count")).fix(format!(
            "give a whole number from {} to {}",
            range.start(),
            range.end()
        ))),
    }
}

fn number(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64> {
    move |text| match text.parse() {
        Ok(number) => within(number, &range),
        Err(_) => {
            Err(Error::input(format!("`{text}` is not a number")).fix("write it like 2.5, with no unit"))
        }
    }
}

fn share(percent: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64> {
    move |text| match parse_percent(text)? {
        // A bare `0.28` could as well mean 28%.
        value if value > 0.0 && value < 1.0 && !text.ends_with('%') => {
            Err(Error::input(format!("`{text}` could be a fraction or a percentage"))
                .fix("write it with a percent sign, like 28%"))
        }
        value => within(value, &percent).map(|value| value / 100.0),
    }
}

fn rate(text: &str) -> Result<Rate> {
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

fn page(text: &str) -> Result<Bytes> {
    let size = within(Bytes::parse_block(text)?, &(Bytes::kib(4)..=Bytes::kib(128)))?;
    if size.0.is_multiple_of(4096) {
        return Ok(size);
    }
    Err(Error::input(format!("{size} is not a multiple of 4 KiB")).fix("use 4KiB, 8KiB or 16KiB"))
}
