//! CSV and its relatives, a row at a time.

use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::text;
use ssdlab_model::units::Bytes;

use super::{Row, tidy};

const HEAD: Bytes = Bytes::kib(64);
const MAX_ROW: Bytes = Bytes::mib(1);
/// Commas come last: they also stand in numbers and in titles.
const SEPARATORS: [u8; 4] = *b"\t;|,";

pub struct Rows {
    reader: csv::Reader<Lines>,
    record: csv::ByteRecord,
    separator: u8,
}

impl Rows {
    /// Streams a file of any size.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = text::open_file(path)?;
        let mut head = Vec::new();
        (&mut file)
            .take(HEAD.0)
            .read_to_end(&mut head)
            .map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display())))?;
        text::check_is_text(&head).map_err(|error| error.context(path.display()))?;
        Ok(Self::new(head, Box::new(file)))
    }

    /// The encoding and the separator are told from `head`.
    pub fn new(head: Vec<u8>, rest: Box<dyn Read>) -> Self {
        let encoding = text::detect_encoding(&head[..head.len().min(HEAD.0 as usize)]);
        let separator = separator_of(&encoding.decode(&head[..head.len().min(HEAD.0 as usize)]).0);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .strip_bom(true)
            .build(Cursor::new(head).chain(rest));
        let lines = Lines { text: Box::new(decoded.chain(&b"\n"[..])), after_return: false, in_row: 0 };
        Self { reader: reader(separator).from_reader(lines), record: csv::ByteRecord::new(), separator }
    }

    pub fn is_comma_separated(&self) -> bool {
        self.separator == b','
    }

    /// Fills `row` with the next row that is not empty; false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            self.reader.get_mut().in_row = 0;
            let line = self.reader.position().line();
            let more = self.reader.read_byte_record(&mut self.record).map_err(|cause| {
                Error::input(format!("line {line}: {cause}"))
                    .fix("check that it is a table saved as text, with every quote closed")
            })?;
            if !more {
                return Ok(false);
            }
            row.line = self.reader.position().line() - 1;
            let mut count = 0;
            for field in self.record.iter().filter(|field| self.separator != b' ' || !field.is_empty()) {
                row.cells.resize(row.cells.len().max(count + 1), String::new());
                tidy(&String::from_utf8_lossy(field), &mut row.cells[count]);
                count += 1;
            }
            row.width = Some(count);
            row.cells.truncate(
                row.cells[..count].iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1),
            );
            // A table pasted from a chat or a wiki keeps its fence.
            if !row.cells.is_empty() && !row.cells[0].starts_with("```") {
                return Ok(true);
            }
        }
    }
}

fn reader(separator: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

fn separator_of(head: &str) -> u8 {
    if let Some(stated) =
        head.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.bytes().next())
    {
        return stated;
    }
    let rows_split_by = |separator: u8| {
        let records = reader(separator).from_reader(head.as_bytes()).into_byte_records().flatten();
        records.take(500).filter(|record| record.len() > 1 && !record[0].starts_with(b"#")).count()
    };
    let counts = SEPARATORS.map(rows_split_by);
    let most = counts.into_iter().max().unwrap_or(0);
    let is_spaced =
        |line: &&str| line.split_whitespace().filter(|word| word.parse::<f64>().is_ok()).count() > 1;
    if head.lines().take(500).filter(is_spaced).count() > most * 2 {
        return b' ';
    }
    SEPARATORS
        .into_iter()
        .zip(counts)
        .find(|(_, count)| count * 4 >= most * 3)
        .map_or(b',', |(separator, _)| separator)
}

/// Makes every line end a `\n`, so that lines are counted alike, and bounds the length of a row.
struct Lines {
    text: Box<dyn Read>,
    after_return: bool,
    in_row: u64,
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(buffer)?;
            self.in_row += length as u64;
            if self.in_row > MAX_ROW.0 {
                return Err(io::Error::other(format!("a row is longer than the limit of {MAX_ROW}")));
            }
            let mut kept = 0;
            for index in 0..length {
                let byte = buffer[index];
                if !(std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::sheets_of;

    fn rows(bytes: &[u8]) -> Vec<(u64, String)> {
        let sheet = sheets_of(bytes.to_vec()).unwrap().remove(0);
        sheet.rows.into_iter().map(|row| (row.line, row.cells.join("|"))).collect()
    }

    #[test]
    fn rows_keep_their_line_numbers_under_any_line_end() {
        for end in ["\n", "\r\n", "\r"] {
            let text = ["Prices, net", "", "a;b", ";", "c; 1,5 ;", "d;2,5"].join(end);
            let expected = [(1, "Prices, net"), (3, "a|b"), (5, "c|1,5"), (6, "d|2,5")];
            assert_eq!(rows(text.as_bytes()), expected.map(|(line, cells)| (line, cells.to_owned())));
        }
    }

    #[test]
    fn a_spreadsheets_western_code_page_is_read() {
        assert_eq!(rows(b"drive;price\nA;140 \x80\n")[1].1, "A|140 €");
    }

    #[test]
    fn a_sign_that_was_misread_does_not_pass_for_no_currency() {
        for list in [&b"drive,Price (\xa3)\nA 1TB,140\n"[..], b"drive,price\nA 1TB,\xa3140\n"] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, list).unwrap();
            let refusal = crate::prices::read(&[file.path().to_owned()]).err().unwrap();
            assert!(format!("{refusal:?}").contains("save it as UTF-8"), "{refusal:?}");
        }
    }

    #[test]
    fn an_unclosed_quote_is_refused_at_the_limit() {
        let text = format!("a,b\n\"{}", "c,d\n".repeat(300_000));
        assert!(sheets_of(text.into_bytes()).unwrap_err().cause().contains("line 2"));
    }
}
