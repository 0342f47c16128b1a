//! One CSV table, with a row for each figure.

use ssdlab_analysis::Analysed;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::output::Kind;
use ssdlab_model::text::printable;

use super::sheets;
use crate::lineup::Lineup;
use crate::table::{Cell, Content, Row, Table};

pub const CSV: Kind = Kind {
    name: "a CSV export",
    is_text: true,
    // A user who adds a column has made the table their own.
    is_own: |head, _| csv(&[]).is_ok_and(|heading| head.starts_with(&heading)),
};

pub fn csv(results: &[Analysed]) -> Result<Vec<u8>> {
    write_table(sheets::metrics(&Lineup::new(results)))
}

fn write_table(table: Table<impl IntoIterator<Item = Row>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [Row::new(table.columns)].into_iter().chain(table.rows) {
        writer.write_record(row.cells.iter().map(field)).map_err(Error::failed)?;
    }
    writer.into_inner().map_err(Error::failed)
}

fn field(cell: &Cell) -> String {
    debug_assert!(cell.flags.is_empty(), "labels need a column of their own here, or they would be lost");
    match &cell.content {
        Content::Missing => String::new(),
        Content::Number { value, .. } => value.to_string(),
        Content::YesNo(is_so) => is_so.to_string(),
        Content::Text(text) => {
            // A spreadsheet computes what begins like a formula, and in many countries begins a cell at a semicolon.
            let guarded = |part: &str| {
                if part.trim_start().starts_with(['=', '+', '-', '@']) {
                    format!("'{part}")
                } else {
                    part.to_owned()
                }
            };
            printable(text).replace('\n', " ").split(';').map(guarded).collect::<Vec<_>>().join(";")
        }
    }
}
