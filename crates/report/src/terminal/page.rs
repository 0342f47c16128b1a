//! Lines, wrapped paragraphs and aligned columns. All text passes through here, so none can drive the terminal.

use anstyle::Style;
use ssdlab_analysis::Unchecked;
use ssdlab_model::text::printable;
use unicode_width::UnicodeWidthStr;

use crate::style::{BAD, CAUTION, FAINT, GOOD, STRONG};
use crate::table::{Cell, Emphasis, Row, Table, labels_of};
use crate::words::Words;

const WIDTH: usize = 80;
/// A longer cell pushes its own row out of line, rather than widening every row.
const MAX_COLUMN: usize = 56;

#[derive(Default)]
pub struct Page(String);

fn one_line(text: &str) -> String {
    printable(&text.replace(['\n', '\t'], " "))
}

fn width(text: &str) -> usize {
    UnicodeWidthStr::width(text)
}

/// The words of a text, each figure together with its unit.
fn unbreakable(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let unit = word.trim_end_matches(['.', ',', ';', ':', ')']);
        let is_unit =
            unit.ends_with('B') || ["MB/s", "IOPS", "µs", "ms", "s", "min", "h", "W", "°C"].contains(&unit);
        match words.last_mut().filter(|last| is_unit && last.ends_with(|c: char| c.is_ascii_digit())) {
            Some(figure) => *figure += &format!(" {word}"),
            None => words.push(word.to_owned()),
        }
    }
    words
}

impl Page {
    pub fn blank(&mut self) {
        self.0.push('\n');
    }

    /// The parts that are not empty, two spaces apart.
    pub fn line(&mut self, parts: &[(Style, &str)]) {
        let parts = parts.iter().filter(|(_, text)| !text.is_empty());
        let parts: Vec<_> =
            parts.map(|(style, text)| format!("{style}{}{style:#}", one_line(text))).collect();
        self.0 += &(parts.join("  ") + "\n");
    }

    /// Wraps `text` after `lead`, which holds its indent and any bullet.
    pub fn paragraph(&mut self, lead: &str, style: Style, text: &str) {
        self.wrap((style, lead), style, text);
    }

    /// A paragraph of which only the lead is styled.
    pub fn labelled(&mut self, lead: &str, style: Style, text: &str) {
        self.wrap((style, lead), Style::new(), text);
    }

    fn wrap(&mut self, (lead_style, lead): (Style, &str), style: Style, text: &str) {
        let text = one_line(text);
        let mut lines: Vec<String> = Vec::new();
        for word in unbreakable(&text) {
            match lines.last_mut().filter(|line| width(lead) + width(line) + 1 + width(&word) <= WIDTH) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word),
            }
        }
        let indent = " ".repeat(width(lead));
        for (index, line) in lines.iter().enumerate() {
            let lead = if index == 0 { lead } else { &indent };
            self.0 += &format!("{lead_style}{lead}{lead_style:#}{style}{line}{style:#}\n");
        }
    }

    /// The table's headings and rows, indented. Each row ends with its labels.
    pub fn table(&mut self, table: &Table) {
        let styled = |cell: &Cell| {
            let style = match cell.emphasis {
                Emphasis::Plain => Style::new(),
                Emphasis::Faint => FAINT,
                Emphasis::Strong => STRONG,
                Emphasis::Good => GOOD,
                Emphasis::Bad => BAD,
            };
            (style, cell.display_in_full())
        };
        let line = |row: &Row| {
            let labels = labels_of(row, &table.columns);
            let labels = (!labels.is_empty()).then(|| (CAUTION, format!("! {labels}")));
            row.cells.iter().map(styled).chain(labels).collect()
        };
        let headings: Vec<_> = table.columns.iter().map(|heading| (FAINT, heading.display())).collect();
        let headings = Some(headings).filter(|headings| !headings.is_empty());
        let lines: Vec<Vec<(Style, String)>> =
            headings.into_iter().chain(table.rows.iter().map(line)).collect();
        let widest = |column: usize| lines.iter().filter_map(|line| Some(width(&line.get(column)?.1))).max();
        let widths: Vec<usize> = (0..).map_while(widest).collect();
        let has_figures: Vec<bool> = (0..widths.len()).map(|column| table.has_figures_in(column)).collect();
        for row in &lines {
            let used = row.iter().rposition(|(_, text)| !text.is_empty()).map_or(0, |last| last + 1);
            for (column, (style, text)) in
                row[..used].iter().enumerate().filter(|(column, _)| widths[*column] > 0)
            {
                let text = one_line(text);
                let pad = " ".repeat(widths[column].min(MAX_COLUMN).saturating_sub(width(&text)));
                self.0 += &match has_figures[column] {
                    true => format!("  {pad}{style}{text}{style:#}"),
                    false if column + 1 == used => format!("  {style}{text}{style:#}"),
                    false => format!("  {style}{text}{style:#}{pad}"),
                };
            }
            self.blank();
        }
    }

    pub(super) fn warning(&mut self, code: &str, message: &str) {
        self.paragraph("  ! ", CAUTION, &format!("{code}: {message}"));
    }

    pub(super) fn not_checked(&mut self, check: Unchecked) {
        // Each of the other sentences says "not checked" itself.
        let lead = if check == Unchecked::Imported { "not checked: " } else { "" };
        self.paragraph("  ? ", FAINT, &format!("{lead}{}", check.words()));
    }

    pub fn finish(self) -> String {
        self.0
    }
}
