//! What the drive costs, and what several of them gain.

use ssdlab_analysis::compare::{Scaling, ScalingRow};
use ssdlab_analysis::{Tone, Unit};
use ssdlab_formats::prices::PriceTable;

use super::{Line, Subject};
use crate::flag::Flag;
use crate::words::beyond_perfect_scaling;
use crate::words::claims::times;

pub(super) fn price(subject: Subject, tables: &[PriceTable]) -> Option<Line> {
    let offer_in = |table: &PriceTable| table.offers.iter().position(|offer| offer.result == subject.drive);
    let table = tables
        .iter()
        .rev()
        .filter(|table| offer_in(table).is_some())
        .max_by_key(|table| table.offers.len())?;
    let own = &table.offers[offer_in(table)?];
    let cheapest = table.cheapest_other(own.row);
    let rival = table.offers.iter().find(|offer| Some(offer.row) == cheapest).map(|offer| offer.result);
    let rate = |per_gb: f64| table.currency.rate(per_gb);
    let (tone, standing) = match cheapest {
        None => (Tone::Neutral, String::new()),
        Some(other) => {
            let (row, per_gb) = (&table.rows[other], table.highest_per_gb(&table.rows[other]));
            let listed = || format!("{} {}", row.drive, row.capacity);
            let name = rival.map_or_else(listed, |rival| subject.lineup.drives[rival].name.clone());
            let gap = format!("{} {name} ({})", times(own.per_gb, per_gb), rate(per_gb));
            match (table.is_cheapest(own.row), table.is_cheapest(other)) {
                (true, true) => (Tone::Neutral, format!(", as does {name}")),
                (true, false) => (Tone::Strength, format!(": the cheapest per GB here, at {gap}")),
                (false, _) => (Tone::Neutral, format!(": {gap}, the cheapest per GB here")),
            }
        }
    };
    let text =
        format!("It costs {}, or {} per GB{standing}.", table.currency.amount(own.amount), rate(own.per_gb));
    Some(Line::new("Price", tone, text).linked("prices", "Prices"))
}

/// For the array that the drive is, or each that it is a member of.
pub(super) fn arrays(subject: Subject) -> Vec<Line> {
    let claim = |(array, single, scaling): &(usize, usize, Scaling)| {
        let name = |drive: &usize| &subject.lineup.drives[*drive].name;
        let opening = match subject.drive {
            drive if drive == *array => {
                format!("Against one of its {} drives ({}), the array gives", scaling.members, name(single))
            }
            drive if drive == *single => format!("An array of {} ({}) gives", scaling.members, name(array)),
            _ => return None,
        };
        let is_rate =
            |row: &&ScalingRow| matches!(row.unit, Unit::MbPerS | Unit::Iops) && row.unlike.is_empty();
        let has_headline = scaling.rows.iter().filter(is_rate).any(|row| row.headline);
        let mut rows: Vec<&ScalingRow> =
            scaling.rows.iter().filter(is_rate).filter(|row| row.headline || !has_headline).collect();
        rows.sort_by(|a, b| b.ratio.total_cmp(&a.ratio));
        let mut ends = vec![*rows.first()?, *rows.last()?];
        ends.dedup_by_key(|row| format!("{:.1}", row.ratio));
        let gain = |row: &ScalingRow| format!("{:.2}× in “{}”", row.ratio, row.label);
        let gains = match ends[..] {
            [most, least] => format!("from {} to {}", gain(least), gain(most)),
            _ => gain(ends[0]),
        };
        let why = beyond_perfect_scaling(ends[0].ratio, scaling.members)
            .map(|why| format!(" {why}"))
            .unwrap_or_default();
        let flags = ends.iter().flat_map(|row| Flag::of_scaling(subject.lineup, [*array, *single], row));
        let claim = Line::new("In an array", Tone::Neutral, format!("{opening} {gains}.{why}"));
        Some(claim.flagged(flags).linked("raid", "RAID scaling"))
    };
    subject.lineup.scalings.iter().filter_map(claim).collect()
}
