//! Numbers with a decimal point or comma, and with their thousands grouped.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark of the first of these numbers that can be read in only one way.
    pub fn shown_by<'a>(numbers: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        numbers.into_iter().find_map(|text| match (read(text, Self::Point), read(text, Self::Comma)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        })
    }

    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// A finite number. `mark` decides only what could be read either way, such as `1,234`.
pub fn parse_number(text: &str, mark: DecimalMark) -> Option<f64> {
    read(text, mark).or_else(|| read(text, mark.other()))
}

/// For what programs print and people type without grouping thousands: a lone mark is the decimal one.
pub fn parse_ungrouped(text: &str) -> Option<f64> {
    parse_number(text, if text.contains(',') { DecimalMark::Comma } else { DecimalMark::Point })
}

pub fn is_ambiguous_number(text: &str) -> bool {
    parse_number(text, DecimalMark::Point) != parse_number(text, DecimalMark::Comma)
}

fn read(text: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, group) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let plain = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    if mark == DecimalMark::Point
        && let Some(number) = plain(text)
    {
        return Some(number);
    }
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([group, ' ', '\'', '’']).collect();
    if let [first, rest @ .., last] = &groups[..] {
        let first = first.trim_start_matches(['-', '+']);
        // India groups by two above the thousands.
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.iter().all(|digits| (2..=3).contains(&digits.len()))
            && last.len() == 3;
        if !is_grouped {
            return None;
        }
    }
    plain(&if fraction.is_empty() { groups.concat() } else { format!("{}.{fraction}", groups.concat()) })
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn a_number_that_shows_its_mark_reads_the_same_in_any_file() {
        for text in ["1570.25", "1570,25", "1,570.25", "1.570,25", "1 570,25", "1'570.25", "1,57025E+03"] {
            assert_eq!([Point, Comma].map(|mark| parse_number(text, mark)), [Some(1570.25); 2], "{text}");
        }
        for text in ["", "inf", "NaN", "1,2,3", "12 5", "1.2.3", "e"] {
            assert_eq!(parse_number(text, Point), None, "{text}");
        }
    }

    #[test]
    fn three_digits_after_a_mark_need_the_rest_of_the_file() {
        assert!(is_ambiguous_number("1,234") && !is_ambiguous_number("0,234"));
        assert_eq!(DecimalMark::shown_by(["7", "1,234", "2,5"]), Some(Comma));
        assert_eq!([Point, Comma].map(|mark| parse_number("1,234", mark)), [Some(1234.0), Some(1.234)]);
    }
}
