//! fio's values: its lists, its units, which are not ours, and its arithmetic.

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::text::suggest;
use ssdlab_model::units::{Bytes, Extent, Nanos};

const MAX_NESTING: usize = 32;

/// fio separates names by colons, unless a backslash comes first.
pub(super) fn split_list(list: &str) -> Vec<String> {
    let names = list.replace("\\:", "\0");
    names.split(':').filter(|name| !name.is_empty()).map(|name| name.replace('\0', ":")).collect()
}

/// fio's `kb_base`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Base {
    /// `k` and `kB` are 1024, and `KiB` is 1000.
    #[default]
    Legacy,
    Standard,
}

impl Base {
    pub fn number(self, text: &str) -> Result<u64> {
        // fio reads a number up to the first sign that it does not know.
        evaluate(
            text.strip_suffix('%').unwrap_or(text),
            &|suffix| self.multiplier(suffix),
            "write it like 512, 4k or (2*1g)",
        )
    }

    pub fn extent(self, text: &str) -> Result<Extent> {
        match text.strip_suffix('%') {
            Some(percent) => Ok(Extent::Percent(self.number(percent)? as f64)),
            None => Ok(Extent::Exactly(Bytes(self.number(text)?))),
        }
    }

    fn multiplier(self, suffix: &str) -> Option<f64> {
        if matches!(suffix, "" | "b") {
            return Some(1.0);
        }
        let power = "kmgtp".find(suffix.get(..1)?)? as i32 + 1;
        let is_binary = match &suffix[1..] {
            "" | "b" | "i" => self == Self::Legacy,
            "ib" => self == Self::Standard,
            _ => return None,
        };
        Some(if is_binary { 1024f64 } else { 1000f64 }.powi(power))
    }
}

/// `bare` is the unit of a number that has none. In parentheses, that is always a microsecond.
pub(super) fn time(text: &str, bare: Nanos) -> Result<Nanos> {
    let bare = if text.starts_with('(') { 1.0 } else { bare.as_micros() };
    let has_unit = text.contains(|c: char| c.is_ascii_alphabetic());
    let micros = |suffix: &str| match suffix {
        "" | "us" | "usec" => Some(1.0),
        "ms" | "msec" => Some(1e3),
        "s" | "sec" => Some(1e6),
        "m" => Some(6e7),
        "h" => Some(3.6e9),
        "d" => Some(8.64e10),
        _ => None,
    };
    let value = evaluate(text, &micros, "write it like 30, 500ms, 10m or 2h")?;
    Ok(Nanos::micros(if has_unit { value } else { value.saturating_mul(bare as u64) }))
}

pub(super) fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        placeholder(text).unwrap_or_else(|| {
            Error::input("ssdlab cannot follow this value").fix(suggest(text, choices.iter().map(|c| c.0)))
        })
    })
}

pub(super) fn flag(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "" | "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => {
            Err(placeholder(text)
                .unwrap_or_else(|| Error::input("this is neither on nor off").fix("use 1 or 0")))
        }
    }
}

pub(super) fn fraction(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| Error::input("a number is missing or malformed").fix("write it like 1.2"))
}

/// Splits at the separators that are outside parentheses.
pub(super) fn split<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && separators.contains(&c)
    });
    parts.map(str::trim).collect()
}

/// `low-high` or `low:high`, in either order, or one value for both.
pub(super) fn range<T: Ord + Copy>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<(T, T)> {
    match split(text, &['-', ':'])[..] {
        [only] => parse(only).map(|value| (value, value)),
        [first, second] => {
            let (first, second) = (parse(first)?, parse(second)?);
            Ok((first.min(second), first.max(second)))
        }
        _ => Err(Error::input("this is not a range").fix("write it like 4k-64k")),
    }
}

/// A value for reads, writes and trims. The last one carries on, and an empty one leaves the default.
pub(super) fn per_direction<T: Clone>(
    text: &str,
    parse: impl Fn(&str) -> Result<T>,
) -> Result<[Option<T>; 3]> {
    let parts = split(text, &[',']);
    if parts.len() > 3 || parts.iter().all(|part| part.is_empty()) {
        return Err(Error::input("this needs one to three values").fix("write them like READ,WRITE,TRIM"));
    }
    let parsed = parts.iter().map(|part| (!part.is_empty()).then(|| parse(part)).transpose());
    let parsed = parsed.collect::<Result<Vec<_>>>()?;
    Ok([0, 1, 2].map(|index| parsed[index.min(parsed.len() - 1)].clone()))
}

/// The error for a value like `BLKSIZE`, which some script was meant to replace.
pub(super) fn placeholder(text: &str) -> Option<Error> {
    let name = text.trim_matches(['<', '>', '@', '%', '$', '{', '}', '_']);
    let is_placeholder = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && (name != text || !name.contains(|c: char| c.is_ascii_lowercase()));
    is_placeholder.then(|| {
        Error::input("this is a placeholder, so the file is a template and not a job")
            .fix(message!("put a value in its place, or write ${{{name}}} and give {Var} {name}=VALUE"))
    })
}

fn evaluate(text: &str, unit: &dyn Fn(&str) -> Option<f64>, advice: &str) -> Result<u64> {
    let text = text.trim();
    // fio stops reading at the point, and would take `1.5g` for one byte.
    if text.contains('.') && !text.starts_with('(') {
        return Err(
            Error::input("fio reads only whole numbers here").fix("use a smaller unit, like 1536m for 1.5g")
        );
    }
    let lower = text.to_lowercase();
    let mut expression = Expression { rest: &lower, unit, depth: 0 };
    let value = expression.sum().filter(|_| expression.rest.trim().is_empty());
    if expression.depth > MAX_NESTING {
        return Err(
            Error::input(format!("this nests deeper than the limit of {MAX_NESTING}")).fix("simplify it")
        );
    }
    match value {
        Some(value) if (0.0..=2f64.powi(62)).contains(&value) => Ok(value as u64),
        Some(_) => Err(Error::input("this is negative, undefined or too large").fix(advice)),
        None => Err(placeholder(text).unwrap_or_else(|| Error::input("this is not a number").fix(advice))),
    }
}

struct Expression<'a> {
    rest: &'a str,
    unit: &'a dyn Fn(&str) -> Option<f64>,
    depth: usize,
}

impl Expression<'_> {
    fn take(&mut self, symbols: &str) -> Option<char> {
        self.rest = self.rest.trim_start();
        let symbol = self.rest.chars().next().filter(|c| symbols.contains(*c))?;
        self.rest = &self.rest[1..];
        Some(symbol)
    }

    fn sum(&mut self) -> Option<f64> {
        let mut value = self.product()?;
        while let Some(symbol) = self.take("+-") {
            value += if symbol == '+' { self.product()? } else { -self.product()? };
        }
        Some(value)
    }

    fn product(&mut self) -> Option<f64> {
        let mut value = self.power()?;
        while let Some(symbol) = self.take("*/%") {
            let other = self.power()?;
            value = match symbol {
                '*' => value * other,
                '%' => value % other,
                _ if value.fract() == 0.0 && other.fract() == 0.0 => (value / other).trunc(),
                _ => value / other,
            };
        }
        Some(value)
    }

    fn power(&mut self) -> Option<f64> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return None;
        }
        let base = match self.take("(-") {
            Some('(') => self.sum().filter(|_| self.take(")").is_some())?,
            Some(_) => -self.power()?,
            None => self.quantity()?,
        };
        let value = if self.take("^").is_some() { base.powf(self.power()?) } else { base };
        self.depth -= 1;
        Some(value)
    }

    fn quantity(&mut self) -> Option<f64> {
        let number = match self.rest.strip_prefix("0x") {
            Some(digits) => {
                self.rest = digits;
                u64::from_str_radix(self.run(|c| c.is_ascii_hexdigit()), 16).ok()? as f64
            }
            None => self.run(|c| c.is_ascii_digit() || c == '.').parse().ok()?,
        };
        self.rest = self.rest.trim_start();
        let unit = self.unit;
        Some(number * unit(self.run(|c| c.is_ascii_alphabetic()))?)
    }

    fn run(&mut self, accepts: fn(char) -> bool) -> &str {
        let (run, rest) = self.rest.split_at(self.rest.find(|c| !accepts(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        run
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures are those that `fio --parse-only --debug=parse` prints.
    #[test]
    fn units_are_those_of_fio() {
        for (text, bytes) in [
            ("50MB", 52_428_800),
            ("50MiB", 50_000_000),
            ("50mi", 52_428_800),
            ("0x1000", 4096),
            ("010k", 10_240),
        ] {
            assert_eq!(Base::Legacy.number(text), Ok(bytes), "{text}");
        }
        assert_eq!(Base::Standard.number("50MB"), Ok(50_000_000));
        assert_eq!(Base::Standard.number("50MiB"), Ok(52_428_800));
    }

    #[test]
    fn arithmetic_has_the_usual_precedence() {
        for (text, value) in
            [("(2+3*4)", 14), ("(2^3^2)", 512), ("(7/2*2)", 6), ("( 1.5 * 1k )", 1536), ("10*(9%5-1)", 30)]
        {
            assert_eq!(Base::Legacy.number(text), Ok(value), "{text}");
        }
        for text in ["", "(1/0)", "(1-2)", "(1", "1.5g", "4q", "4é", "(9^99)", &"(".repeat(9000)] {
            assert!(Base::Legacy.number(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_bare_time_is_in_microseconds_only_in_parentheses() {
        let times =
            ["90", "2m", "250ms", "(1000*3)", "(1m+2*15s)"].map(|text| time(text, Nanos::SECOND).unwrap());
        assert_eq!(times, [90_000, 120_000, 250, 3, 90_000].map(Nanos::millis));
    }

    #[test]
    fn the_last_direction_carries_on_unless_a_comma_ends_it() {
        let sizes = |text| per_direction(text, |part| Base::Legacy.number(part)).unwrap();
        assert_eq!(sizes("1,2"), [Some(1), Some(2), Some(2)]);
        assert_eq!(sizes("1,2,"), [Some(1), Some(2), None]);
        assert_eq!(sizes(",2"), [None, Some(2), Some(2)]);
    }
}
