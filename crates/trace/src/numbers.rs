//! Numbers in traces, in any locale, read exactly.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Nanos;

use super::lines::shown;

const SECTOR: u64 = 512;

/// Plain digits and nothing else.
#[inline(always)]
pub(super) fn digits(field: &[u8]) -> Option<u64> {
    atoi_simd::parse_pos::<u64, true>(field).ok()
}

/// `40960`, `40,960`, `40 960`, `40960.0` or `0xa000`. `what` names it in an error.
#[inline(always)]
pub(super) fn whole(field: &[u8], what: &str) -> Result<u64> {
    digits(field).or_else(|| spelled_whole(field)).ok_or_else(|| not_a_number(field, what))
}

#[cold]
fn spelled_whole(field: &[u8]) -> Option<u64> {
    if let [b'0', b'x' | b'X', hex @ ..] = field {
        return u64::from_str_radix(std::str::from_utf8(hex).ok()?, 16).ok();
    }
    grouped(field).or_else(|| {
        let (integer, fraction) = split_fraction(field)?;
        grouped(integer).filter(|_| fraction.iter().all(|byte| *byte == b'0'))
    })
}

/// Digits in groups of three (or of two, as in India), with one mark throughout.
fn grouped(field: &[u8]) -> Option<u64> {
    let runs: Vec<&[u8]> = field.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
    let [first, mark, .., last] = runs[..] else { return digits(field) };
    let is_mark = matches!(mark, b"," | b"." | b" " | b"'" | b"_" | b"\xa0" | b"\x92")
        || ["\u{a0}", "\u{202f}", "\u{2009}", "\u{2019}"].iter().any(|known| known.as_bytes() == mark);
    let regular = runs[1..]
        .chunks(2)
        .all(|pair| matches!(pair, [each, group] if *each == mark && (2..=3).contains(&group.len())));
    if !(is_mark && regular && first.len() <= 3 && first[0] != b'0' && last.len() == 3) {
        return None;
    }
    digits(&field.iter().copied().filter(u8::is_ascii_digit).collect::<Vec<u8>>())
}

/// Splits at a decimal point or comma: the last mark, if it occurs only once.
pub(super) fn split_fraction(field: &[u8]) -> Option<(&[u8], &[u8])> {
    let point = field.iter().rposition(|byte| matches!(byte, b'.' | b','))?;
    let (integer, fraction) = (&field[..point], &field[point + 1..]);
    (!integer.contains(&field[point]) && !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit))
        .then_some((integer, fraction))
}

/// A count of 512-byte sectors, in bytes.
#[inline]
pub(super) fn sectors(field: &[u8], what: &str) -> Result<u64> {
    whole(field, what)?.checked_mul(SECTOR).ok_or_else(|| not_a_number(field, what))
}

/// A number of `unit`s, which may have a fraction.
#[inline(always)]
pub(super) fn time(field: &[u8], unit: Nanos, what: &str) -> Result<Nanos> {
    match digits(field) {
        Some(count) => count.checked_mul(unit.0),
        None => fractional_time(field, unit.0),
    }
    .map(Nanos)
    .ok_or_else(|| not_a_number(field, what))
}

fn fractional_time(field: &[u8], unit: u64) -> Option<u64> {
    // Microseconds and ticks are counted whole, so `10,000` of them is not ten.
    if let Some(count) = (unit <= Nanos::micros(1).0).then(|| grouped(field)).flatten() {
        return count.checked_mul(unit);
    }
    // Programs print small times as `1e-05`. A large one in that notation has lost its digits.
    if super::lines::find(field, "e-").is_some() {
        let value = ssdlab_model::number::parse_ungrouped(std::str::from_utf8(field).ok()?)?;
        return (0.0..1.0).contains(&value).then(|| (value * unit as f64).round() as u64);
    }
    let Some((integer, fraction)) = split_fraction(field) else { return grouped(field)?.checked_mul(unit) };
    let integer = if integer.is_empty() { 0 } else { digits(integer).or_else(|| grouped(integer))? };
    let fraction = &fraction[..fraction.len().min(9)];
    integer.checked_mul(unit)?.checked_add(digits(fraction)? * unit / 10u64.pow(fraction.len() as u32))
}

#[cold]
fn not_a_number(field: &[u8], what: &str) -> Error {
    if field.is_empty() {
        return damaged(format!("the {what} is missing"));
    }
    if field[0].is_ascii_digit() && super::lines::find(field, "e+").is_some() {
        return Error::input(format!("the {what} `{}` was rounded by a spreadsheet", shown(field)))
            .fix("use the original file, or save the column with all its digits");
    }
    damaged(format!("`{}` is not a possible {what}", shown(field)))
}

#[cold]
pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::input(cause).fix("the trace is cut short or damaged there: correct or delete that line")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_read_the_same_in_every_locale() {
        for text in
            ["1040960", "1,040,960", "1.040.960", "1\u{a0}040\u{a0}960", "10,40,960", "1040960.0", "0xFE240"]
        {
            assert_eq!(whole(text.as_bytes(), "size"), Ok(1_040_960), "{text}");
        }
        for text in ["", "-1", "1.5", "0.512", "12x456", "1,234.567", "1,", "1E+17", "99999999999999999999"] {
            assert!(whole(text.as_bytes(), "size").is_err(), "{text}");
        }
    }

    #[test]
    fn times_are_exact() {
        let seconds = |text: &str| time(text.as_bytes(), Nanos::SECOND, "time");
        assert_eq!(seconds("7269912.982162001"), Ok(Nanos(7_269_912_982_162_001)));
        assert_eq!(seconds("1.234,5"), Ok(Nanos::millis(1_234_500)));
        assert_eq!(seconds("1e-05"), Ok(Nanos::micros(10)));
        assert!(seconds("1.5E+9").unwrap_err().cause().contains("spreadsheet"));
        assert_eq!(seconds("10,000"), Ok(Nanos::secs(10)));
        for text in ["10,000", "10.000", "10000,0"] {
            assert_eq!(time(text.as_bytes(), Nanos::micros(1), "time"), Ok(Nanos::millis(10)), "{text}");
        }
    }
}
