//! One CSV table, with a row for each figure.

use ssdlab_analysis::Analysed;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::output::Kind;
use ssdlab_model::text::printable;

use super::sheets::{Cell, Export};

pub const CSV: Kind = Kind {
    name: "a CSV export",
    is_text: true,
    // A user who adds a column has made the table their own.
    is_own: |head, _| {
        let heading = Export::new(&[]).metrics().columns.join(",");
        head.starts_with(format!("{heading}\n").as_bytes())
    },
};

pub fn csv(results: &[Analysed]) -> Result<Vec<u8>> {
    let export = Export::new(results);
    let sheet = export.metrics();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&sheet.columns).map_err(Error::failed)?;
    for row in sheet.rows {
        writer.write_record(row.iter().map(field)).map_err(Error::failed)?;
    }
    writer.into_inner().map_err(Error::failed)
}

fn field(cell: &Cell) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Number(number) => number.to_string(),
        Cell::Flag(flag) => flag.to_string(),
        Cell::Text(text) => {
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
