//! Dates in a cell or a title.

use std::ops::Range;

use jiff::civil::Date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DayOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateReading {
    /// With the order of its numbers, if it shows one, as `18/12/2012` does.
    Day(Date, Option<DayOrder>),
    /// `1/2/2024`.
    Either { day_first: Date, month_first: Date },
    /// The first day of a month that was named without one.
    Month(Date),
}

/// The first date in `text`, and where it stands.
pub fn find_date(text: &str) -> Option<(DateReading, Range<usize>)> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut last_kind = None;
    for (at, c) in text.char_indices() {
        let kind = c.is_alphanumeric().then_some(c.is_ascii_digit());
        match parts.last_mut() {
            Some(part) if kind.is_some() && kind == last_kind => part.end = at + c.len_utf8(),
            _ if kind.is_some() => parts.push(at..at + c.len_utf8()),
            _ => {}
        }
        last_kind = kind;
    }
    let word = |part: &Range<usize>| &text[part.clone()];
    parts.retain(|part| !["st", "nd", "rd", "th", "of"].contains(&word(part)));
    let day = parts.windows(3).find_map(|three| {
        let gaps = [&text[three[0].end..three[1].start], &text[three[1].end..three[2].start]];
        Some((read_day([&three[0], &three[1], &three[2]].map(word), gaps)?, three[0].start..three[2].end))
    });
    let compact = || {
        parts.iter().filter(|part| part.len() == 8).find_map(|part| {
            let digits = word(part);
            let day = date(digits.get(..4)?, digits.get(4..6)?.parse().ok()?, digits.get(6..)?)?;
            Some((DateReading::Day(day, None), part.clone()))
        })
    };
    let month = || {
        parts.windows(2).filter(|two| two[1].len() == 4).find_map(|two| {
            let first = date(word(&two[1]), month_named(word(&two[0]))?, "1")?;
            Some((DateReading::Month(first), two[0].start..two[1].end))
        })
    };
    day.or_else(compact).or_else(month)
}

fn read_day([a, b, c]: [&str; 3], gaps: [&str; 2]) -> Option<DateReading> {
    let certain = |day: Option<Date>| day.map(|day| DateReading::Day(day, None));
    match (month_named(a), month_named(b)) {
        (Some(month), _) => return certain(date(c, month, b)),
        (_, Some(month)) if a.len() == 4 => return certain(date(a, month, c)),
        (_, Some(month)) => return certain(date(c, month, a)),
        _ => {}
    }
    if gaps[0] != gaps[1] || !["/", "-", ".", ". ", "_"].contains(&gaps[0]) {
        return None;
    }
    if a.len() == 4 {
        return certain(date(a, b.parse().ok()?, c));
    }
    Some(match (date(c, b.parse().ok()?, a), date(c, a.parse().ok()?, b)) {
        // Nobody puts the month first between dots.
        (Some(day), other) if gaps[0].starts_with('.') || other == Some(day) => DateReading::Day(day, None),
        (Some(day_first), Some(month_first)) => DateReading::Either { day_first, month_first },
        (Some(day), None) => DateReading::Day(day, Some(DayOrder::DayFirst)),
        (None, day) => DateReading::Day(day?, Some(DayOrder::MonthFirst)),
    })
}

fn month_named(word: &str) -> Option<i8> {
    let word = word.to_lowercase();
    MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(&word)).map(|index| index as i8 + 1)
}

fn date(year: &str, month: i8, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, year) => 2000 + year,
        (4, year @ 1970..2200) => year,
        _ => return None,
    };
    Date::new(year, month, day.parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn the_usual_ways_to_write_a_day_agree() {
        let ways = "2012-12-18|2012/12/18|18.12.2012|Prices (12/18/2012)|18/12/12|18 Dec 2012|18-Dec-12|\
                    as of December 18th, 2012|20121218T0612|2012-12-18T10:00:00Z";
        for text in ways.split('|') {
            assert!(
                matches!(find_date(text), Some((DateReading::Day(day, _), _)) if day == date(2012, 12, 18)),
                "{text}"
            );
        }
    }

    #[test]
    fn what_is_unsure_or_no_date_is_not_taken_for_a_day() {
        let either = DateReading::Either { day_first: date(2012, 1, 12), month_first: date(2012, 12, 1) };
        assert_eq!(find_date("12/1/2012"), Some((either, 0..9)));
        assert_eq!(find_date("Prices, May 2024"), Some((DateReading::Month(date(2024, 5, 1)), 8..16)));
        for text in ["120/128GB", "31/31/2012", "Samsung 840", "10:11:12"] {
            assert_eq!(find_date(text), None, "{text}");
        }
    }
}
