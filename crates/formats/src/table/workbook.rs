//! xlsx workbooks, as the text that a spreadsheet would show.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Bytes;

use super::{Row, Sheet, check_cells, tidy};

const MAX_UNPACKED: Bytes = Bytes::mib(64);

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Sheet>> {
    check_unpacked_size(bytes)?;
    let damaged = |cause: XlsxError| {
        Error::input(format!("cannot read it as an xlsx workbook: {cause}"))
            .fix("save it again as xlsx or CSV")
    };
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let shown = workbook
        .sheets_metadata()
        .iter()
        .filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible);
    let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let (mut sheets, mut cells) = (Vec::new(), 0);
    for name in names {
        // Cell by cell: a whole range is as large as the distance between its corners.
        let mut reader = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
        let mut rows: BTreeMap<u32, Vec<String>> = BTreeMap::new();
        while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
            let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
            let mut text = String::new();
            tidy(&shown_as(cell.get_value(), format.map_or("", |format| &format.format_code)), &mut text);
            let (line, column) = cell.get_position();
            if !text.is_empty() {
                let row = rows.entry(line).or_default();
                let added = (column as usize + 1).saturating_sub(row.len());
                cells += added + text.len() / 64;
                check_cells(cells)?;
                row.resize(row.len() + added, String::new());
                row[column as usize] = text;
            }
        }
        let rows = rows
            .into_iter()
            .map(|(line, cells)| Row { line: u64::from(line) + 1, cells, width: None })
            .collect();
        sheets.push(Sheet { name, rows });
    }
    Ok(sheets)
}

/// Unpacks every part once, to nowhere, since the sizes that an archive states need not be true.
fn check_unpacked_size(bytes: &[u8]) -> Result<()> {
    let mut left = MAX_UNPACKED.0;
    for (at, header) in bytes.windows(30).enumerate().filter(|(_, header)| header.starts_with(b"PK\x03\x04"))
    {
        let field = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
        let packed = bytes.get(at + 30 + field(26) + field(28)..).unwrap_or_default();
        let mut part = flate2::bufread::DeflateDecoder::new(packed).take(left);
        let _ = io::copy(&mut part, &mut io::sink());
        left = part.limit().saturating_sub(part.get_ref().total_in().max(Bytes::kib(4).0));
        if left == 0 {
            return Err(Error::input(format!("it unpacks to more than the limit of {MAX_UNPACKED}"))
                .fix("save the one sheet that is needed in a workbook of its own"));
        }
    }
    Ok(())
}

fn shown_as(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::Int(number) => format!("{number}{}", unit_in(format)),
        DataRef::Float(number) => {
            let digits = number.to_string();
            // A fourth decimal keeps it from looking like a group of thousands.
            let padding = if super::is_ambiguous_number(&digits) { "0" } else { "" };
            format!("{digits}{padding}{}", unit_in(format))
        }
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(time) if (0.0..1e6).contains(&time.as_f64()) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::DateTime(time) => time.as_f64().to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// The currency or unit that a number format adds: `[$€-407]`, `"GB"` or a bare `$`.
fn unit_in(format: &str) -> String {
    let positive = format.split(';').next().unwrap_or_default();
    let mut unit = String::new();
    let mut chars = positive.chars();
    while let Some(c) = chars.next() {
        match c {
            '[' => {
                let inside: String = chars.by_ref().take_while(|c| *c != ']').collect();
                unit.extend(inside.strip_prefix('$').and_then(|rest| rest.split('-').next()));
            }
            '"' => unit.extend(chars.by_ref().take_while(|c| *c != '"')),
            '\\' => unit.extend(chars.next()),
            '_' | '*' => drop(chars.next()),
            _ if c == '$' || !c.is_ascii() => unit.push(c),
            _ => {}
        }
    }
    if unit.trim().is_empty() { String::new() } else { format!(" {}", unit.trim()) }
}
