//! Numbers, dates and text as they arrive from forums, spreadsheets and other locales.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use regex_lite::Regex;
use ssdlab_model::number::parse_ungrouped;

/// Undoes what pages, mail and terminals do to text: odd spaces and quotes, colours, and `> ` before lines.
pub(super) fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    for line in text.lines() {
        let plain = line.contains('\u{1b}').then(|| anstream::adapter::strip_str(line).to_string());
        let mut rest = plain.as_deref().unwrap_or(line);
        while let Some(quoted) = rest.trim_start().strip_prefix('>') {
            rest = quoted;
        }
        tidied.extend(rest.chars().filter_map(|c| match c {
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => Some(' '),
            '\u{200b}' | '\u{feff}' => None,
            '“' | '”' => Some('"'),
            '‘' | '’' => Some('\''),
            other => Some(other),
        }));
        tidied.push('\n');
    }
    tidied
}

/// Without the tags and marks of forums and web pages, for text in which they can mean nothing else.
pub(super) fn without_markup(text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)(<br ?/?>|</p>)|\[/?(?:code|quote|b|i|u|size|color|font|spoiler)(?:=[^\]\n]*)?\]|</?[a-z]+(?: [^<>\n]*)?>|\*\*|`+|\\(?:\B|$)",
        )
    });
    let plain = MARKUP
        .replace_all(text, |found: &regex_lite::Captures| if found.get(1).is_some() { "\n" } else { "" });
    plain.replace("&nbsp;", " ").replace("&gt;", ">").replace("&#61;", "=").replace("\\_", "_")
}

pub(super) fn pattern(expression: &str) -> Regex {
    Regex::new(expression).expect("the expression is written here")
}

/// A number that may end in `k` or `M`, each a power of 1,000.
pub(super) fn scaled(text: &str) -> Option<f64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    Some(number(digits)? * 1000f64.powi(power(&text[digits.len()..])?))
}

/// Of a unit that starts with no prefix, `k`, `M`, `G`, `T` or `P`.
pub(super) fn power(unit: &str) -> Option<i32> {
    match unit.to_ascii_lowercase().chars().next() {
        None | Some('b') => Some(0),
        Some(prefix) => "kmgtp".find(prefix).map(|index| index as i32 + 1),
    }
}

/// These tools never group thousands, so a comma on its own is a decimal one.
pub(super) fn number(text: &str) -> Option<f64> {
    parse_ungrouped(text.trim()).filter(|value| *value >= 0.0)
}

/// The digits that stand just before `unit`, as in `[ 509.6 IOPS]`.
pub(super) fn digits_before<'a>(text: &'a str, unit: &str) -> Option<&'a str> {
    let before = text[..text.find(unit)?].trim_end();
    let rest = before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
    Some(&before[rest.len()..]).filter(|digits| !digits.is_empty())
}

/// Every whole number in the text.
pub(super) fn integers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// `2021/06/22 16:34:54` with any separators, taken as UTC, in seconds since 1970.
pub(super) fn moment(text: &str) -> Option<f64> {
    let parts: Vec<u32> = integers(text).take(6).collect();
    let small = |index: usize| i8::try_from(*parts.get(index)?).ok();
    let year = i16::try_from(*parts.first()?).ok().filter(|year| *year >= 1990)?;
    let moment = DateTime::new(year, small(1)?, small(2)?, small(3)?, small(4)?, small(5)?, 0).ok()?;
    Some(moment.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp().as_second() as f64)
}

/// With single spaces, and cut to a length fit for a name or a note.
pub(super) fn phrase(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(200).collect()
}

/// The note for a line that holds a figure, and gives no row.
pub(super) fn left_out(line: &str) -> String {
    format!("This line was not imported: {}", phrase(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_the_same_in_any_locale() {
        for text in ["3500.125", "3500,125", "3,500.125", "3.500,125", " 3500.125 "] {
            assert_eq!(number(text), Some(3500.125), "{text}");
        }
        for text in ["", "N/A", "nan", "inf", "-1", "1,2,3"] {
            assert_eq!(number(text), None, "{text}");
        }
    }
}
