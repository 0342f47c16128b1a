//! Numbers with units: what sweeps step through and `${...}` computes with.

use std::fmt::{self, Display};

use crate::error::{Error, Result};
use crate::plan::CoordinateUnit as Unit;
use crate::units::{Bytes, Nanos, parse_percent};

const MAX_RANGE: usize = 10_000;

/// Sizes are in bytes and times in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Quantity {
    pub value: f64,
    pub unit: Unit,
}

impl Quantity {
    /// `name` is that of the key or variable: in one called `bs`, `MB` is binary, as in any block size.
    pub fn parse(text: &str, name: &str) -> Option<Self> {
        let text = text.trim();
        let (value, unit) = if let Ok(number) = text.parse::<f64>() {
            (number, Unit::Plain)
        } else if text.ends_with('%') {
            (parse_percent(text).ok()?, Unit::Percent)
        } else if let Ok(size) = if name == "bs" { Bytes::parse_block(text) } else { text.parse() }
            && !(name == "time" && text.ends_with('m'))
        {
            (size.0 as f64, Unit::Bytes)
        } else {
            (text.parse::<Nanos>().ok()?.as_secs(), Unit::Seconds)
        };
        value.is_finite().then_some(Self { value, unit })
    }

    pub fn require(text: &str, name: &str) -> Result<Self> {
        Self::parse(text, name).ok_or_else(|| {
            Error::input(format!("`{}` is not a number", text.trim())).fix("write it like 32, 4k, 10s or 25%")
        })
    }

    /// As a label shows it: `4 KiB` rather than `4KiB`.
    pub fn for_people(self) -> String {
        match self.unit {
            Unit::Bytes if self.value >= 0.0 => Bytes(self.value as u64).to_string(),
            Unit::Seconds if self.value >= 0.0 => Nanos::from_secs_f64(self.value).to_string(),
            _ => self.to_string(),
        }
    }

    /// A plain number takes the unit of the other side; a percentage multiplies as a share.
    pub fn apply(self, operator: char, other: Self) -> Result<Self> {
        let (a, b) = (self.value, other.value);
        let (value, unit) = match (operator, self.unit, other.unit) {
            ('+' | '-', left, right) if left == right || left == Unit::Plain || right == Unit::Plain => {
                (if operator == '+' { a + b } else { a - b }, if left == Unit::Plain { right } else { left })
            }
            ('*', unit, Unit::Plain) | ('*', Unit::Plain, unit) => (a * b, unit),
            ('*', unit, Unit::Percent) | ('*', Unit::Percent, unit) => (a * b / 100.0, unit),
            ('/', unit, Unit::Plain) => (a / b, unit),
            ('/', left, right) if left == right => (a / b, Unit::Plain),
            _ => {
                return Err(Error::input(format!("`{self} {operator} {other}` mixes units"))
                    .fix("write minutes as `min`, since `m` is MiB here"));
            }
        };
        if !value.is_finite() {
            return Err(Error::input(format!("`{self} {operator} {other}` has no value")));
        }
        // Hides the error of binary fractions, so that 0.1 + 0.2 is the coordinate 0.3.
        let value = if value.abs() < 1e6 { (value * 1e9).round() / 1e9 } else { value };
        Ok(Self { value: if unit == Unit::Bytes { value.floor() } else { value }, unit })
    }
}

/// Parses back to the same value.
impl Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.value < 0.0 { "-" } else { "" }, self.value.abs());
        match self.unit {
            Unit::Plain => write!(f, "{sign}{size}"),
            Unit::Percent => write!(f, "{sign}{size}%"),
            Unit::Seconds => write!(f, "{sign}{}", Nanos::from_secs_f64(size).exact()),
            Unit::Bytes => {
                let text = Bytes(size as u64).exact();
                write!(f, "{sign}{text}{}", if text.ends_with('B') { "" } else { "B" })
            }
        }
    }
}

/// The values of `1..256 x2`, `0%..100% +10%` or `1..5`; `None` if the text is no range.
pub(super) fn range(text: &str, name: &str) -> Result<Option<Vec<Quantity>>> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(None) };
    let Some(first) = Quantity::parse(first, name) else { return Ok(None) };
    let refusal = |cause: &str| {
        Error::input(format!("the range `{text}` {cause}")).fix("write it like 1..256 x2 or 0%..100% +10%")
    };
    let (last, operator, step) = match rest.char_indices().find(|(_, c)| "x×*+-".contains(*c)) {
        Some((at, sign)) => {
            let operator = if "+-".contains(sign) { sign } else { '*' };
            (&rest[..at], operator, Quantity::require(&rest[at + sign.len_utf8()..], name)?)
        }
        None => (rest, '+', Quantity { value: 1.0, unit: Unit::Plain }),
    };
    let last = Quantity::require(last, name)?;
    let distance = last.apply('-', first)?;
    let mut values = vec![Quantity { unit: distance.unit, ..first }];
    while let Some(&current) = values.last().filter(|current| current.value != last.value) {
        let next = current.apply(operator, step)?;
        if (next.value - current.value) * distance.value <= 0.0 {
            return Err(refusal("never reaches its end"));
        }
        if (next.value - last.value) * distance.value > 0.0 {
            break;
        }
        if values.len() == MAX_RANGE {
            return Err(refusal(&format!("has more than the limit of {MAX_RANGE} values")));
        }
        values.push(next);
    }
    Ok(Some(values))
}

/// Computes `+`, `-`, `*` and `/`, with brackets, over quantities and names.
pub(super) fn evaluate(expression: &str, lookup: &dyn Fn(&str) -> Result<Quantity>) -> Result<Quantity> {
    const MAX_LENGTH: usize = 200;
    if expression.len() > MAX_LENGTH {
        return Err(Error::input(format!("the sum is longer than the limit of {MAX_LENGTH} characters")));
    }
    let expression = expression.trim();
    for operators in ["+-", "*/"] {
        let mut depth = 0;
        for (at, c) in expression.char_indices().rev() {
            depth += i32::from(c == ')') - i32::from(c == '(');
            if depth == 0 && operators.contains(c) {
                return evaluate(&expression[..at], lookup)?
                    .apply(c, evaluate(&expression[at + 1..], lookup)?);
            }
        }
    }
    match expression.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
        Some(inner) => evaluate(inner, lookup),
        None if expression.is_empty() => {
            Err(Error::input("a value is missing from the sum").fix("write it like ${100% - spare}"))
        }
        None if expression.starts_with(|c: char| c.is_ascii_digit()) => Quantity::require(expression, ""),
        None => lookup(expression.trim_start_matches('$')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(text: &str) -> Result<String> {
        Ok(range(text, "")?.unwrap().iter().map(Quantity::to_string).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn ranges_double_and_step_in_their_unit() {
        assert_eq!(listed("512..4k x2").unwrap(), "512B 1KiB 2KiB 4KiB");
        assert_eq!(listed("100%..0% -50%").unwrap(), "100% 50% 0%");
        assert_eq!(listed("1ms..1s x10").unwrap(), "1ms 10ms 100ms 1s");
        assert_eq!(listed("0..0.3 +0.1").unwrap(), "0 0.1 0.2 0.3");
        assert_eq!(listed("1..10 x3").unwrap(), "1 3 9");
        for endless in ["0..8 x2", "1..8 +0", "8..1 x2", "1..1000000", "1s..4k"] {
            assert!(listed(endless).is_err(), "{endless}");
        }
    }

    #[test]
    fn sums_keep_precedence_and_units() {
        let sum = |text| evaluate(text, &|_| Quantity::require("12%", "")).map(|value| value.to_string());
        assert_eq!(sum("100% - spare").unwrap(), "88%");
        assert_eq!(sum("5min + 5min * (3 - 1)").unwrap(), "15min");
        assert_eq!(sum("10 - 2 - 3").unwrap(), "5");
        assert_eq!(sum("100s * spare").unwrap(), "12s");
        for wrong in ["1s + 4k", "1 / 0", "1 +", "()"] {
            assert!(sum(wrong).is_err(), "{wrong}");
        }
    }
}
