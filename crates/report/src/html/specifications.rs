//! What makers claim of their drives, and those claims against what was measured.

use ssdlab_analysis::Unit;
use ssdlab_analysis::judge::Evidence;
use ssdlab_analysis::judge::rating::{self, Outcome};
use ssdlab_model::rating::Rated;

use super::Extras;
use crate::flag::Flag;
use crate::lineup::{Lineup, ReportedDrive};
use crate::table::{Cell, Emphasis, Row, Table};

/// The makers' tables for the families in the report, and the drives' rated figures against the measured.
pub(super) fn tables(lineup: &Lineup, extras: &Extras) -> Vec<Table> {
    let mut tables: Vec<Table> = Vec::new();
    let mut rated =
        Table::new("Rated against measured", ["Figure", "Rated", "Measured", "Of the rating"], Vec::new());
    for drive in &lineup.drives {
        let Some((family, model)) = extras.specs.find(&drive.result.review) else { continue };
        let title = format!("{}, as its maker describes it", family.name);
        if !tables.iter().any(|table| table.title == title) {
            let columns = ["Capacity".to_owned()]
                .into_iter()
                .chain(family.models.iter().map(|m| m.capacity.to_string()));
            let rows = family
                .hardware()
                .into_iter()
                .map(|(name, cells)| Row::named(name, cells.into_iter().map(Cell::text)));
            tables.push(Table::new(title, columns, rows.collect()));
        }
        if !model.rated.is_empty() {
            rated.rows.push(Row::new([drive.cell()]));
            rated.rows.extend(model.rated.iter().map(|rating| rated_row(drive, rating)));
        }
    }
    tables.push(rated);
    tables.retain(|table| !table.rows.is_empty());
    tables
}

fn rated_row(drive: &ReportedDrive, rating: &Rated) -> Row {
    let claimed = Cell::number(rating.value, rating.unit);
    let Some((Evidence { test, metric }, outcome)) = rating::against(drive.result, rating) else {
        let missing = Cell::text("not measured").detail(format!("needs the test {}", rating.test));
        return Row::named(&rating.label, [claimed, missing.emphasis(Emphasis::Faint), Cell::missing()]);
    };
    let share = metric.as_number().unwrap_or_default() / rating.value;
    let of_rating = Cell {
        emphasis: if outcome == Outcome::Short { Emphasis::Bad } else { Emphasis::Plain },
        meter: Some(share),
        ..Cell::number(share * 100.0, Unit::Percent).written(|percent| format!("{percent:.0}%"))
    };
    Row::named(&rating.label, [claimed, Cell::of(metric).flagged(Flag::labels(test)), of_rating])
}
