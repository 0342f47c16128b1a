//! Which columns of a meter's log hold the time and the power, and in which units.

use ssdlab_model::error::{Error, Message, Result, message};

use crate::table::check_bare_heading;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    Time,
    Date,
    Power,
    Current,
    Voltage,
}

/// A unit's quantity, and its size in SI units.
pub(super) fn unit(word: &str) -> Option<(Quantity, f64)> {
    let word = word.to_lowercase().replace(['µ', 'μ'], "u");
    let base = |name: &str| match name {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(Quantity::Time),
        "w" | "watt" | "watts" => Some(Quantity::Power),
        "a" | "amp" | "amps" => Some(Quantity::Current),
        "v" | "volt" | "volts" => Some(Quantity::Voltage),
        _ => None,
    };
    let prefixes =
        [("", 1.0), ("m", 1e-3), ("u", 1e-6), ("n", 1e-9), ("k", 1e3), ("milli", 1e-3), ("micro", 1e-6)];
    prefixes.into_iter().find_map(|(prefix, scale)| Some((base(word.strip_prefix(prefix)?)?, scale)))
}

#[derive(Debug, Clone)]
pub(super) struct Column {
    pub index: usize,
    pub heading: String,
    /// Its unit in SI units, if the heading gives one.
    pub scale: Option<f64>,
    quantity: Quantity,
    /// The heading's other words, such as `5v` or `total`.
    rail: String,
}

impl Column {
    fn of(index: usize, heading: &str) -> Option<Self> {
        let lower = heading.to_lowercase();
        let mut words: Vec<&str> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
        if words.iter().any(|word| {
            ["min", "max", "peak", "std", "stdev", "p2p", "shunt", "factor", "range"].contains(word)
        }) {
            return None;
        }
        // A prefix may stand apart from its unit.
        let length = if matches!(words[..], [.., "m" | "u" | "µ" | "milli" | "micro", _]) { 2 } else { 1 };
        let last = words.len().checked_sub(length)?;
        let mut given = unit(&words[last..].concat());
        words.truncate(if given.is_some() { last } else { words.len() });
        let mut named = None;
        words.retain(|word| {
            let is_hwmon = lower.contains("_input") || lower.contains("_average");
            let (quantity, hwmon_scale) = match word.trim_end_matches(|c: char| c.is_ascii_digit()) {
                "time" | "timestamp" | "datetime" | "elapsed" | "t" | "tick" | "zeit" | "epoch" => {
                    (Quantity::Time, 1.0)
                }
                "date" => (Quantity::Date, 1.0),
                "power" | "p" | "pwr" => (Quantity::Power, 1e-6),
                "current" | "curr" | "i" => (Quantity::Current, 1e-3),
                "voltage" => (Quantity::Voltage, 1e-3),
                "in" if is_hwmon => (Quantity::Voltage, 1e-3),
                other => return !["in", "input", "average", "avg", "mean", "bus"].contains(&other),
            };
            named = named.filter(|named| *named != Quantity::Date).or(Some(quantity));
            given = given.or(is_hwmon.then_some((quantity, hwmon_scale)));
            false
        });
        let quantity = given.map(|(quantity, _)| quantity).or(named)?;
        Some(Self {
            index,
            heading: heading.to_owned(),
            scale: given.map(|(_, scale)| scale),
            quantity,
            rail: words.join(" "),
        })
    }

    fn is_total(&self) -> bool {
        self.rail.split(' ').any(|word| word == "tot" || word == "total")
    }

    /// Named for a supply, as `5V` and `3v3 aux` are.
    fn is_rail(&self) -> bool {
        self.rail.starts_with(|c: char| c.is_ascii_digit()) && self.rail.contains('v')
    }
}

/// The watts are the sum of these terms.
#[derive(Debug, Clone)]
pub(super) enum Term {
    Power(Column),
    Product { current: Column, voltage: Column },
    AtVolts { current: Column, volts: f64 },
}

#[derive(Debug, Clone)]
pub(super) struct Columns {
    pub time: Option<Column>,
    /// Where the day stands apart from the time.
    pub date: Option<usize>,
    pub terms: Vec<Term>,
}

impl Columns {
    /// How much these cells look like a log's heading: 0 not at all, 1 without a time, 2 with one.
    pub fn likeness(cells: &[String]) -> u8 {
        let found = classify(cells);
        let has = |wanted: [Quantity; 2]| found.iter().any(|column| wanted.contains(&column.quantity));
        let has_number = cells.iter().any(|cell| cell.parse::<f64>().is_ok());
        if has_number || !has([Quantity::Power, Quantity::Current]) {
            return 0;
        }
        1 + u8::from(has([Quantity::Time, Quantity::Date]))
    }

    pub fn of(headings: &[String], volts: Option<f64>) -> Result<Self> {
        let found = classify(headings);
        let mut bare = found.iter().filter(|column| column.scale.is_none());
        bare.try_for_each(|column| check_bare_heading(&column.heading))?;
        let all =
            |quantity| found.iter().filter(|column| column.quantity == quantity).cloned().collect::<Vec<_>>();
        let mut time = all(Quantity::Time).into_iter().next();
        let mut date = all(Quantity::Date).into_iter().next();
        if time.is_none() {
            time = date.take();
        }
        let (powers, currents, voltages) =
            (all(Quantity::Power), all(Quantity::Current), all(Quantity::Voltage));
        // Quarch's short heading leaves the unit off its time alone.
        let is_quarch = found.iter().any(|column| column.is_rail() && column.scale == Some(1e-6))
            || powers.iter().any(|column| column.rail == "tot" && column.scale == Some(1e-6));
        if let Some(time) = time.as_mut().filter(|_| is_quarch) {
            time.scale.get_or_insert(1e-6);
        }
        let term = |current: Column| {
            let own = voltages.iter().find(|voltage| voltage.rail == current.rail);
            match (own.or(voltages.first().filter(|_| voltages.len() == 1 && currents.len() == 1)), volts) {
                (Some(voltage), _) => Ok(Term::Product { current, voltage: voltage.clone() }),
                (None, Some(volts)) if currents.len() == 1 => Ok(Term::AtVolts { current, volts }),
                _ => Err(Error::input(format!(
                    "`{}` is a current, and the log has no voltage for it",
                    current.heading
                ))
                .fix(message!("give the supply's voltage, as in {Volts} 3.3"))),
            }
        };
        let terms = match (powers.is_empty(), currents.is_empty()) {
            (false, _) => whole(powers)?.into_iter().map(Term::Power).collect(),
            (_, false) => whole(currents.clone())?.into_iter().map(term).collect::<Result<_>>()?,
            _ => return Err(Error::input("no column holds power or current").fix(name_them())),
        };
        Ok(Self { time, date: date.map(|date| date.index), terms })
    }

    /// How the watts are read, for the user to check.
    pub fn describe(&self) -> String {
        let term = |term: &Term| match term {
            Term::Power(power) => format!("`{}`", power.heading),
            Term::Product { current, voltage } => format!("`{}` × `{}`", current.heading, voltage.heading),
            Term::AtVolts { current, volts } => format!("`{}` × {volts} V", current.heading),
        };
        self.terms.iter().map(term).collect::<Vec<_>>().join(" + ")
    }
}

pub(super) fn name_them() -> Message {
    message!(
        "name the columns with their units, and `-` for those to skip, as in {Columns} 'time ms,-,power mW'"
    )
}

fn classify(headings: &[String]) -> Vec<Column> {
    headings.iter().enumerate().filter_map(|(index, heading)| Column::of(index, heading)).collect()
}

/// The columns that add up to the whole drive: a total, the only one, or one for each supply.
fn whole(columns: Vec<Column>) -> Result<Vec<Column>> {
    if let Some(total) = columns.iter().find(|column| column.is_total()) {
        return Ok(vec![total.clone()]);
    }
    let is_first =
        |(place, column): (usize, &Column)| columns[..place].iter().all(|other| other.rail != column.rail);
    if columns.len() == 1 || (columns.iter().all(Column::is_rail) && columns.iter().enumerate().all(is_first))
    {
        return Ok(columns);
    }
    let headings: Vec<&str> = columns.iter().map(|column| column.heading.as_str()).take(8).collect();
    Err(Error::input(format!("it is unclear which of these is the drive's: {}", headings.join(", ")))
        .fix(name_them()))
}
