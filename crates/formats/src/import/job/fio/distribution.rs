//! fio's `random_distribution`, and its lists of percentages.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Distribution, Zone};
use ssdlab_model::units::{Bytes, Extent};

use super::value::{self, Base, choose, fraction};

const MAX_ZONES: usize = 256;

#[derive(Clone, Copy)]
enum Model {
    Random,
    Zipf,
    Pareto,
    Normal,
    Zoned,
    ZonedAbsolute,
}

/// `None` is fio's default, which depends on the random map.
pub(super) fn parse(text: &str, base: Base) -> Result<Option<Distribution>> {
    let (name, rest) = text.split_once(':').unwrap_or((text, ""));
    let models = [
        ("random", Model::Random),
        ("zipf", Model::Zipf),
        ("pareto", Model::Pareto),
        ("normal", Model::Normal),
        ("zoned", Model::Zoned),
        ("zoned_abs", Model::ZonedAbsolute),
    ];
    let parameter = |is_valid: fn(f64) -> bool, advice: &str| {
        if rest.contains(':') {
            return Err(Error::input("ssdlab cannot move the centre of a distribution")
                .fix("remove the second number, or use zoned"));
        }
        let number = fraction(rest)?;
        if is_valid(number) {
            Ok(number)
        } else {
            Err(Error::input("the number is out of range").fix(advice))
        }
    };
    Ok(Some(match choose(name.trim(), &models)? {
        Model::Random => return Ok(None),
        Model::Zipf => {
            Distribution::Zipf { theta: parameter(|t| t > 0.0 && t != 1.0, "use more than 0, but not 1")? }
        }
        Model::Pareto => {
            Distribution::Pareto { h: parameter(|h| h > 0.0 && h < 1.0, "use between 0 and 1")? }
        }
        Model::Normal => Distribution::Normal {
            deviation_percent: parameter(|d| d > 0.0 && d < 100.0, "use between 0 and 100")?,
        },
        Model::Zoned => zones(rest, base, |size| Extent::Percent(size as f64))?,
        Model::ZonedAbsolute => zones(rest, base, |size| Extent::Exactly(Bytes(size)))?,
    }))
}

/// `60/10:40/90`: a share of the requests, and the size of the zone that gets it.
fn zones(text: &str, base: Base, extent: fn(u64) -> Extent) -> Result<Distribution> {
    let directions = value::split(text, &[',']);
    if directions.iter().any(|other| *other != directions[0]) {
        return Err(Error::input("ssdlab cannot give reads and writes different zones in one job")
            .fix("make them two jobs"));
    }
    let mut parts = Vec::new();
    for part in value::split(directions[0], &[':']) {
        let (share, size) = part.split_once('/').unwrap_or((part, ""));
        let share = (!share.is_empty()).then(|| base.number(share)).transpose()?;
        parts.push((if size.is_empty() { 0 } else { base.number(size)? }, share.map(|share| share as f64)));
    }
    // The last zone may leave its size blank, and takes the rest.
    let given = parts.iter().fold(0u64, |sum, (size, _)| sum.saturating_add(*size));
    if let Some((size @ 0, _)) = parts.last_mut().filter(|_| matches!(extent(0), Extent::Percent(_))) {
        *size = 100u64.saturating_sub(given);
    }
    let total_size: f64 = parts.iter().map(|(size, _)| *size as f64).sum();
    let is_relative = matches!(extent(0), Extent::Percent(_));
    if parts.len() > MAX_ZONES
        || parts.iter().any(|(size, _)| *size == 0)
        || is_relative && total_size > 100.0
    {
        return Err(Error::input("the zones do not fit the target")
            .fix(format!("give up to {MAX_ZONES}, none of them empty, that together cover at most 100%")));
    }
    let zones = complete_shares(parts)?.into_iter();
    Ok(Distribution::Zoned(
        zones.map(|(size, request_percent)| Zone { request_percent, size: extent(size) }).collect(),
    ))
}

/// Blank percentages share what the others leave.
pub(super) fn complete_shares<T>(parts: Vec<(T, Option<f64>)>) -> Result<Vec<(T, f64)>> {
    let given: f64 = parts.iter().filter_map(|(_, percent)| *percent).sum();
    let blanks = parts.iter().filter(|(_, percent)| percent.is_none()).count();
    if given > 100.0 || (given < 100.0 && blanks == 0) {
        return Err(Error::input(format!("the percentages add up to {given}"))
            .fix("make them add up to 100, or leave one blank to take the rest"));
    }
    Ok(parts
        .into_iter()
        .map(|(item, percent)| (item, percent.unwrap_or((100.0 - given) / blanks as f64)))
        .collect())
}
