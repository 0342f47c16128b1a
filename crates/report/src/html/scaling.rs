//! How speed grows with capacity within a family, and with the members of an array.

use ssdlab_analysis::compare::{self, Scaling, ScalingRow};
use ssdlab_analysis::{Better, Unit};
use ssdlab_formats::prices::{capacity_of, family_of};
use ssdlab_model::units::Bytes;

use super::Extras;
use super::sheet::{Cell, Row, Sheet};
use crate::flag::Flag;
use crate::lineup::{Lineup, ReportedDrive, direction};
use crate::words::beyond_perfect_scaling;

pub(super) fn by_capacity(lineup: &Lineup, extras: &Extras) -> Vec<Sheet> {
    let mut families: Vec<(String, Vec<(Bytes, &ReportedDrive)>)> = Vec::new();
    for drive in &lineup.drives {
        let review = &drive.result.review;
        let name =
            extras.specs.find(review).map(|(family, _)| family.name.clone()).or_else(|| family_of(review));
        let Some((name, capacity)) = name.zip(capacity_of(review)) else { continue };
        match families.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(&name)) {
            Some((_, members)) if members.iter().any(|(size, _)| *size == capacity) => {}
            Some((_, members)) => members.push((capacity, drive)),
            None => families.push((name, vec![(capacity, drive)])),
        }
    }
    families.retain(|(_, members)| members.len() > 1);
    let sheets = families.into_iter().map(|(name, members)| family(lineup, &name, members));
    sheets.filter(|sheet| !sheet.rows.is_empty()).collect()
}

fn family(lineup: &Lineup, name: &str, mut members: Vec<(Bytes, &ReportedDrive)>) -> Sheet {
    members.sort_by_key(|(capacity, _)| *capacity);
    let mut sheet = Sheet::new(name, ["Figure"]);
    sheet.note = "Each figure, and its multiple of the smallest drive's.".to_owned();
    let heading = |(size, drive): &(Bytes, &ReportedDrive)| {
        Cell::new(size.decimal()).detail(&drive.name).flagged(drive.origin.clone())
    };
    sheet.columns.extend(members.iter().map(heading));
    for test in &lineup.tests {
        for metric in test.key_metrics() {
            let figure_of = |drive: &ReportedDrive| {
                test.figures(&metric.key).find(|figure| figure.0.drive == drive.index)
            };
            let figures: Vec<_> = members.iter().map(|(_, drive)| figure_of(drive)).collect();
            let [(base, _, first), _, ..] = figures.iter().flatten().copied().collect::<Vec<_>>()[..] else {
                continue;
            };
            let most = figures.iter().flatten().map(|figure| figure.2).fold(f64::MIN_POSITIVE, f64::max);
            let cells = figures.iter().map(|figure| {
                let Some((entry, own, value)) = figure else { return Cell::none() };
                let codes = own.codes();
                let flags = Flag::labels(entry.test).chain(Flag::warnings(entry.test, &codes));
                let cell = Cell::new(own.display()).flagged(flags);
                if entry.group != base.group {
                    let [a, b] = [base, entry].map(|side| &lineup.results[side.drive].review);
                    return cell.flagged(Flag::unlike(&compare::unlike(a, b, &entry.test.name)));
                }
                let multiple = if first > 0.0 { Unit::Ratio.display(value / first) } else { String::new() };
                Cell { meter: Some(value / most), ..cell.detail(multiple) }
            });
            sheet.rows.push(Row::named(name_cell(&metric.label, test.title(), metric.better), cells));
        }
    }
    sheet
}

fn name_cell(label: &str, test: &str, better: Better) -> Cell {
    let lower = if better == Better::Lower { direction(better) } else { "" };
    Cell::new(label).detail(crate::lineup::dotted(&[test, lower]))
}

pub(super) fn by_members(lineup: &Lineup) -> Vec<Sheet> {
    let sheet = |&(array, single, ref scaling): &(usize, usize, Scaling)| {
        let mut sheet = Sheet::new(&lineup.drives[array].name, ["Figure", "One drive"]);
        let headings = [&format!("{} drives", scaling.members), "Array ÷ one drive", "For each member"];
        sheet.columns.extend(headings.map(Cell::new));
        sheet.flags.extend(lineup.drives[array].origin.clone());
        sheet.note = format!(
            "Against {}. Perfect scaling of a rate would be {}×. A range is a 95% confidence interval.",
            lineup.drives[single].name, scaling.members
        );
        let most = key_rates(scaling).map(|row| row.ratio).fold(0.0, f64::max);
        sheet.note.extend(beyond_perfect_scaling(most, scaling.members).map(|why| format!(" {why}")));
        let row =
            |row| array_row(row, scaling.members as f64, Flag::of_scaling(lineup, [array, single], row));
        sheet.rows.extend(key_rows(scaling).map(row));
        sheet
    };
    lineup.scalings.iter().map(sheet).collect()
}

pub(super) fn key_rates(scaling: &Scaling) -> impl Iterator<Item = &ScalingRow> {
    key_rows(scaling).filter(|row| matches!(row.unit, Unit::MbPerS | Unit::Iops))
}

/// Of each test its headline figures, or else its first few.
fn key_rows(scaling: &Scaling) -> impl Iterator<Item = &ScalingRow> {
    scaling.rows.chunk_by(|a, b| a.test == b.test).flat_map(|rows| {
        let has_headline = rows.iter().any(|row| row.headline);
        rows.iter().filter(move |row| row.headline || !has_headline).take(if has_headline {
            usize::MAX
        } else {
            4
        })
    })
}

fn array_row(row: &ScalingRow, members: f64, flags: Vec<Flag>) -> Row {
    let is_rate = matches!(row.unit, Unit::MbPerS | Unit::Iops);
    let range = row.interval.map(|(low, high)| format!("{low:.2} to {high:.2}")).unwrap_or_default();
    let ratio = Cell {
        meter: is_rate.then(|| row.ratio / members),
        ..Cell::new(format!("{:.2}×", row.ratio)).detail(range).flagged(Flag::unlike(&row.unlike))
    };
    let each = match is_rate {
        true => Cell::new(row.unit.display(row.array / members))
            .detail(format!("{:.0}% of one alone", row.ratio / members * 100.0)),
        false => Cell::none(),
    };

    let [single, array] = [row.single, row.array].map(|value| Cell::new(row.unit.display(value)));
    Row::new([name_cell(&row.label, &row.test_title, row.better).flagged(flags), single, array, ratio, each])
}
