//! Times of day and dates as meters and people write them.

use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use ssdlab_model::error::{Error, Result};

use crate::table::{DateReading, find_date};

/// Seconds since 1970 of `2025-03-01 14:05:09.5`, with a zone or in local time; of a bare `14:05:09`, on
/// the nearest day; or of such a count itself. Whatever is left open is taken as near as can be to `near`.
pub fn parse_instant(text: &str, near: f64) -> Result<f64> {
    let text = text.trim();
    let today = || {
        let day = TimeZone::system().to_datetime(jiff::Timestamp::from_second(near as i64).ok()?).date();
        let days = [day.yesterday().ok()?, day, day.tomorrow().ok()?];
        nearest(&days, text, near)
    };
    let counted = text.parse::<f64>().ok().filter(|seconds| (1e9..1e10).contains(seconds));
    counted.or_else(|| dated(text, near)).or_else(today).ok_or_else(|| {
        Error::input(format!("`{text}` is not a time"))
            .fix("write it like 2025-03-01T14:05:09Z, or 14:05:09 in local time")
    })
}

pub(super) fn dated(text: &str, near: f64) -> Option<f64> {
    let (reading, place) = find_date(text)?;
    let days = match reading {
        DateReading::Day(day, _) => [day; 2],
        DateReading::Either { day_first, month_first } => [day_first, month_first],
        DateReading::Month(_) => return None,
    };
    nearest(&days, text[place.end..].trim_start_matches(['T', 't', ' ', ',', '_']), near)
}

/// The instant of a spreadsheet's count of local days, if that falls within a few days of `near`.
pub(super) fn spreadsheet_day(days: f64, near: f64) -> Option<f64> {
    const DAYS_BEFORE_1970: f64 = 25_569.0;
    let local = (days - DAYS_BEFORE_1970) * 86_400.0;
    let offset = TimeZone::system().to_offset(jiff::Timestamp::from_second(near as i64).ok()?);
    ((local - near).abs() < 4.0 * 86_400.0).then(|| local - f64::from(offset.seconds()))
}

fn nearest(days: &[Date], time: &str, near: f64) -> Option<f64> {
    let (clock, zone) = time.split_at(time.find(['Z', 'z', '+', '-', 'U', 'G']).unwrap_or(time.len()));
    let seconds = time_of_day(clock).filter(|seconds| *seconds < 86_400.0)?;
    let zone = if zone.is_empty() { TimeZone::system() } else { TimeZone::fixed(offset(zone)?) };
    let whole = seconds as i32;
    let time = Time::new((whole / 3600) as i8, (whole / 60 % 60) as i8, (whole % 60) as i8, 0).ok()?;
    let instants = days.iter().filter_map(|day| zone.to_timestamp(day.to_datetime(time)).ok());
    instants
        .map(|instant| instant.as_second() as f64 + seconds.fract())
        .min_by(|a, b| (a - near).abs().total_cmp(&(b - near).abs()))
}

fn offset(zone: &str) -> Option<Offset> {
    let digits = zone.trim_start_matches(|c: char| "ZzUTCGM".contains(c)).replace(':', "");
    let number: i32 = if digits.is_empty() { 0 } else { digits.parse().ok()? };
    let minutes = if digits.len() <= 3 { number * 60 } else { number / 100 * 60 + number % 100 };
    Offset::from_seconds(minutes.checked_mul(60)?).ok()
}

/// Seconds since midnight of `14:05:09.5`, `2:05:09 PM` or `140509.5`.
pub(super) fn time_of_day(text: &str) -> Option<f64> {
    let clock = text.trim().trim_end_matches(char::is_alphabetic);
    let half_day = text.trim()[clock.len()..].to_lowercase();
    let clock = clock.trim();
    let [hours, minutes, seconds] = match clock.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => [hours, minutes, seconds],
        [hours, minutes] => [hours, minutes, "0"],
        _ if clock.split(['.', ',']).next()?.len() == 6 => {
            [clock.get(..2)?, clock.get(2..4)?, clock.get(4..)?]
        }
        _ => return None,
    };
    let hours = match (half_day.as_str(), hours.parse::<u16>().ok()?) {
        ("", hours) => hours,
        ("am", hours) => hours % 12,
        ("pm", hours) => hours % 12 + 12,
        _ => return None,
    };
    let minutes = minutes.parse::<u8>().ok().filter(|minutes| *minutes < 60)?;
    let seconds =
        ssdlab_model::number::parse_ungrouped(seconds).filter(|seconds| (0.0..60.0).contains(seconds))?;
    Some(f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_instant_in_many_notations() {
        let instant = 1_740_837_909.5;
        let ways = "2025-03-01T14:05:09.5Z|2025-03-01 15:05:09,5+01:00|20250301T140509.5Z|01.03.2025 14:05:09.5 UTC|\
                    3/1/2025 9:05:09.5 AM -0500|1/3/2025 2:05:09.5 PM GMT|14:05:09.5Z|1740837909.5";
        for text in ways.split('|') {
            assert_eq!(parse_instant(text, instant + 600.0), Ok(instant), "{text}");
        }
        assert!(parse_instant("25:00", instant).is_err());
    }
}
