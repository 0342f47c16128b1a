//! An axis fitted to its data: where a value falls, and the ticks.

use serde::Serialize;
use ssdlab_analysis::{Axis, Scale, Unit};
use ssdlab_model::units::thousands;

/// The share of a logarithmic axis that is set aside for zeros.
const FLOOR: f64 = 0.08;
/// Over a smaller ratio, a logarithmic scale of heights would pass for a linear one that does not start at zero.
const LEAST_LOG_RANGE: f64 = 10.0;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Ruler {
    /// With the unit of the ticks.
    pub title: String,
    /// With the unit of the data, for tables.
    pub column: String,
    pub log: bool,
    pub min: f64,
    pub max: f64,
    /// Where `min` falls. Below it lie the zeros of a logarithmic axis.
    pub floor: f64,
    /// The ticks of a linear axis count in this many of the data's unit.
    pub divisor: f64,
    /// Between those ticks, in the data's unit. A zoomed view takes its own from this.
    pub step: f64,
    /// The multiples of the unit in which single values are shown, ascending.
    pub units: Vec<(f64, &'static str)>,
    pub ticks: Vec<(f64, String)>,
    /// Rules without a label, whose crowding shows that the scale is logarithmic.
    #[serde(skip)]
    pub fine: Vec<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// Ends where the data ends.
    Tight,
    /// Starts at zero, so that heights can be compared, and ends on a tick.
    FromZero,
}

/// The least and the greatest.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values.into_iter().map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Ruler {
    pub fn new(axis: &Axis, fit: Fit, values: impl Iterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.chain(axis.reach).filter(|value| value.is_finite()).collect();
        let positive = extent(values.iter().copied().filter(|value| *value > 0.0));
        let mut ruler = Self {
            title: axis.label.clone(),
            column: titled(&axis.label, axis.unit.symbol()),
            log: false,
            min: 0.0,
            max: 1.0,
            floor: 0.0,
            divisor: 1.0,
            step: 0.0,
            units: multiples(axis.unit),
            ticks: Vec::new(),
            fine: Vec::new(),
        };
        match positive.filter(|_| axis.scale != Scale::Linear) {
            Some(range) => ruler.fit_log(axis, fit, range, values.iter().any(|value| *value <= 0.0)),
            None => {
                let counts = axis.unit == Unit::Plain && values.iter().all(|value| value.fract() == 0.0);
                ruler.fit_linear(axis, fit, extent(values).unwrap_or((0.0, 1.0)), counts);
            }
        }
        ruler
    }

    /// From 0 at the start of the axis to 1 at its end.
    pub fn at(&self, value: f64) -> f64 {
        let share = match self.log {
            true if value <= 0.0 => return 0.0,
            true => (value / self.min).ln() / (self.max / self.min).ln(),
            false => (value - self.min) / (self.max - self.min),
        };
        (self.floor + (1.0 - self.floor) * share).clamp(0.0, 1.0)
    }

    fn fit_linear(&mut self, axis: &Axis, fit: Fit, (mut min, mut max): (f64, f64), counts: bool) {
        let from_zero = fit == Fit::FromZero && axis.unit != Unit::Celsius;
        if from_zero || min <= (max - min) * 0.1 {
            min = min.min(0.0);
        }
        if max - min <= max.abs() * 1e-9 {
            let room = if max == 0.0 { 1.0 } else { max.abs() * 0.1 };
            (min, max) = (if min == 0.0 { 0.0 } else { min - room }, max + room);
        }
        let (divisor, symbol) = match axis.unit {
            Unit::Seconds if max > 5.0 * 3600.0 => (3600.0, "h"),
            Unit::Seconds if max > 3600.0 => (60.0, "min"),
            _ => self.multiple_for(max / 2.0),
        };
        let step = round_step((max - min) / divisor / if fit == Fit::Tight { 7.0 } else { 5.0 }) * divisor;
        let step = if counts && max - min >= 1.0 { step.max(1.0) } else { step };
        if fit == Fit::FromZero {
            (min, max) = ((min / step).floor() * step, ((max + (max - min) * 0.02) / step).ceil() * step);
        }
        let first = (min / step - 1e-9).ceil();
        let abbreviate = max / divisor >= 10_000.0 && step / divisor >= 500.0;
        self.ticks = (0..20)
            .map(|index| (first + f64::from(index)) * step)
            .take_while(|value| *value <= max + step * 1e-6)
            .map(|value| (value, if abbreviate { short(value / divisor) } else { plain(value / divisor) }))
            .collect();
        (self.min, self.max, self.divisor, self.step) = (min, max, divisor, step);
        self.title = titled(&axis.label, symbol);
    }

    fn fit_log(&mut self, axis: &Axis, fit: Fit, (low, high): (f64, f64), has_zeros: bool) {
        let base: f64 = if axis.scale == Scale::Log2 { 2.0 } else { 10.0 };
        let headroom = if fit == Fit::FromZero { 1.02 } else { 1.0 };
        let is_tall = fit == Fit::FromZero && base == 10.0;
        let low = if is_tall { low.min(high / LEAST_LOG_RANGE) } else { low };
        let first = (low.log(base) + 1e-9).floor() as i32;
        let last = (((high * headroom).log(base) - 1e-9).ceil() as i32).max(first + 1);
        let steps: &[f64] = if base == 10.0 && last - first <= 3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = ((last - first) / if fit == Fit::Tight { 24 } else { 9 } + 1) as usize;
        let mut ticks: Vec<f64> = (first..last + stride as i32)
            .step_by(stride)
            .flat_map(|power| steps.iter().map(move |step| step * base.powi(power)))
            .collect();
        let end = ticks.iter().position(|tick| *tick >= high * headroom * (1.0 - 1e-9));
        ticks.truncate(end.map_or(usize::MAX, |end| end.max(1) + 1));
        if fit == Fit::Tight {
            let start = ticks.iter().rposition(|tick| *tick <= low * (1.0 + 1e-9)).unwrap_or(0);
            ticks.drain(..start.min(ticks.len() - 2));
        }
        (self.log, self.min, self.max) = (true, ticks[0], ticks[ticks.len() - 1]);
        if is_tall && stride == 1 && last - first <= 5 {
            let multiples =
                (first..last).flat_map(|power| (2..10).map(move |n| f64::from(n) * base.powi(power)));
            self.fine = multiples.filter(|value| *value < self.max && !ticks.contains(value)).collect();
        }
        let each_has_unit = self.units.len() > 1;
        let text = |value: f64| match self.multiple_for(value) {
            (size, symbol) if each_has_unit => format!("{} {symbol}", plain(round(value / size, 3))),
            _ => short(value),
        };
        self.ticks = ticks.into_iter().map(|value| (value, text(value))).collect();
        if has_zeros {
            self.floor = FLOOR;
            self.ticks.insert(0, (0.0, "0".to_owned()));
        }
        if !each_has_unit {
            self.title = self.column.clone();
        }
        if axis.scale == Scale::Log {
            self.title += ", log scale";
        }
    }

    fn multiple_for(&self, value: f64) -> (f64, &'static str) {
        *self.units.iter().rfind(|(size, _)| *size <= value * (1.0 + 1e-9)).unwrap_or(&self.units[0])
    }
}

fn multiples(unit: Unit) -> Vec<(f64, &'static str)> {
    match unit {
        Unit::Microseconds => vec![(1.0, "µs"), (1e3, "ms"), (1e6, "s")],
        Unit::Seconds => vec![(1e-6, "µs"), (1e-3, "ms"), (1.0, "s")],
        Unit::Bytes => (0..).map(|n| 1024f64.powi(n)).zip(["B", "KiB", "MiB", "GiB", "TiB"]).collect(),
        _ => vec![(1.0, unit.symbol())],
    }
}

pub(in crate::html) fn titled(label: &str, symbol: &str) -> String {
    match (label, symbol) {
        ("", _) => symbol.to_owned(),
        _ if symbol.is_empty() || label == symbol || label.ends_with(&format!(" {symbol}")) => {
            label.to_owned()
        }
        _ => format!("{label} ({symbol})"),
    }
}

/// The nearest of 1, 2 and 5 times a power of ten.
fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let steps = [(1.4, 1.0), (3.2, 2.0), (7.0, 5.0)];
    power * steps.iter().find(|(below, _)| rough / power < *below).map_or(10.0, |(_, step)| *step)
}

/// To this many significant digits.
pub(super) fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

fn plain(value: f64) -> String {
    let value = round(value, 10);
    if value.fract() == 0.0 { thousands(value as i64) } else { value.to_string() }
}

fn short(value: f64) -> String {
    let suffix = [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(size, _)| value.abs() >= *size);
    match suffix {
        Some((size, suffix)) if round(value, 4) % 100.0 == 0.0 => format!("{}{suffix}", plain(value / size)),
        _ => plain(value),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ruler(unit: Unit, scale: Scale, fit: Fit, values: &[f64]) -> Ruler {
        Ruler::new(&Axis::new("Figure", unit, scale), fit, values.iter().copied())
    }

    fn texts(ruler: &Ruler) -> String {
        ruler.ticks.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn a_stall_lies_below_every_other_value_of_a_log_axis() {
        let ruler = ruler(Unit::Iops, Scale::Log, Fit::FromZero, &[0.0, 10.0, 80_000.0]);
        assert_eq!(texts(&ruler), "0|10|100|1k|10k|100k");
        assert_eq!((ruler.at(0.0), ruler.at(10.0), ruler.at(1e5)), (0.0, FLOOR, 1.0));
    }

    #[test]
    fn ticks_are_round_in_the_unit_shown() {
        let sizes = ruler(Unit::Bytes, Scale::Log2, Fit::Tight, &[512.0, 4096.0]);
        assert_eq!(texts(&sizes), "512 B|1 KiB|2 KiB|4 KiB");
        let day = ruler(Unit::Seconds, Scale::Linear, Fit::Tight, &[1.0, 86_400.0]);
        assert_eq!((day.title.as_str(), texts(&day).as_str()), ("Figure (h)", "0|5|10|15|20"));
        let speed = ruler(Unit::MbPerS, Scale::Linear, Fit::FromZero, &[3400.0, 3450.0]);
        assert_eq!(texts(&speed), "0|500|1,000|1,500|2,000|2,500|3,000|3,500|4,000");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn every_value_is_on_its_axis(
            values in prop::collection::vec(prop_oneof![Just(0.0), (-6.0..14.0).prop_map(|e| 10f64.powf(e))], 0..4),
            scale in prop::sample::select(vec![Scale::Linear, Scale::Log, Scale::Log2]),
            unit in prop::sample::select(vec![Unit::Bytes, Unit::Seconds, Unit::Iops, Unit::Celsius]),
            fit in prop::sample::select(vec![Fit::Tight, Fit::FromZero]),
        ) {
            let ruler = ruler(unit, scale, fit, &values);
            prop_assert!(ruler.min < ruler.max && ruler.ticks.len() >= 2, "{ruler:?}");
            for value in values.into_iter().filter(|value| *value > 0.0) {
                prop_assert!(ruler.min <= value * 1.000001 && value <= ruler.max * 1.000001, "{ruler:?}");
            }
        }
    }
}
