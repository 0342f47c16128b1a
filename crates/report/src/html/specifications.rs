//! What makers claim of their drives, and those claims against what was measured.

use ssdlab_formats::prices::specs::Rated;

use super::Extras;
use super::sheet::{Cell, Row, Sheet};
use crate::flag::Flag;
use crate::lineup::{Lineup, ReportedDrive};
use crate::verdict::falls_short;

/// The makers' tables for the families in the report, and the drives' rated figures against the measured.
pub(super) fn sheets(lineup: &Lineup, extras: &Extras) -> Vec<Sheet> {
    let mut sheets: Vec<Sheet> = Vec::new();
    let mut rated = Sheet::new("Rated against measured", ["Figure", "Rated", "Measured", "Of the rating"]);
    for drive in &lineup.drives {
        let Some((family, model)) = extras.specs.find(&drive.result.review) else { continue };
        let title = format!("{}, as its maker describes it", family.name);
        if !sheets.iter().any(|sheet| sheet.title == title) {
            let columns = ["Capacity".to_owned()]
                .into_iter()
                .chain(family.models.iter().map(|m| m.capacity.to_string()));
            let rows = family
                .hardware()
                .into_iter()
                .map(|(name, cells)| Row::named(Cell::new(name), cells.into_iter().map(Cell::new)));
            sheets.push(Sheet { words: true, rows: rows.collect(), ..Sheet::new(title, columns) });
        }
        if !model.rated.is_empty() {
            rated.rows.push(Row::new([Cell::naming(drive)]));
            rated.rows.extend(model.rated.iter().map(|rating| rated_row(drive, rating)));
        }
    }
    sheets.push(rated);
    sheets.retain(|sheet| !sheet.rows.is_empty());
    sheets
}

fn rated_row(drive: &ReportedDrive, rating: &Rated) -> Row {
    let claimed = [Cell::new(&rating.label), Cell::new(rating.unit.display(rating.value))];
    let measured = drive
        .result
        .test(&rating.test)
        .and_then(|test| test.metric(&rating.metric))
        .and_then(|metric| Some((metric, metric.as_number()?)));
    let Some(((metric, value), test)) = measured.zip(drive.result.test(&rating.test)) else {
        let missing = Cell {
            class: "soft",
            ..Cell::new("not measured").detail(format!("needs the test {}", rating.test))
        };
        return Row::new(claimed.into_iter().chain([missing, Cell::none()]));
    };
    let share = value / rating.value;

    let figures = [
        Cell::new(metric.display()).flagged(Flag::labels(test).chain(Flag::warnings(test, &metric.codes()))),
        Cell {
            class: if falls_short(metric.better, share) { "poor" } else { "" },
            meter: Some(share),
            ..Cell::new(format!("{:.0}%", share * 100.0))
        },
    ];
    Row::new(claimed.into_iter().chain(figures))
}
