//! A Markdown document, for a forum or a pull request.

use std::fmt::Write;

use ssdlab_analysis::compare::{self, Group, Likeness};
use ssdlab_analysis::{Analysed, Metric, TestAnalysis};
use ssdlab_model::output::Kind;
use ssdlab_model::result::Status;

use super::sheets::{Cell, Export, codes, status};
use crate::seal::{self, Seal};
use crate::words::{Words, each};
use ssdlab_analysis::Label;

const MARGINS: &str = "A figure after ± is half its 95% confidence interval.";
/// A link's definition, which CommonMark never shows. Forums that allow no HTML would show an HTML comment.
const SEAL: Seal = Seal("[//]: # (", ")");

pub const MARKDOWN: Kind = Kind {
    name: "an unedited Markdown export",
    is_text: true,
    is_own: |head, path| {
        let text = if head.starts_with(b"# ") { seal::text_of(path) } else { String::new() };
        if text.contains(seal::OPENING) { SEAL.is_unbroken(&text) } else { is_laid_out_as_an_export(&text) }
    },
};

/// An export without a seal has a title, the table of drives with its dates, and then only headings, tables and
/// points. Prose would be the user's.
fn is_laid_out_as_an_export(text: &str) -> bool {
    let has_drives = |line: &str| line.starts_with("| drive |") && line.contains("| date |");
    let is_ours = |line: &str| {
        line.is_empty()
            || ["#", "| ", "- ", "**Not comparable", MARGINS].iter().any(|start| line.starts_with(start))
    };
    text.lines().nth(2).is_some_and(has_drives) && text.contains("\n| Figure | ") && text.lines().all(is_ours)
}

pub fn markdown(results: &[Analysed]) -> String {
    let export = Export::new(results);
    let title =
        if results.len() == 1 { export.full_name(0) } else { format!("{} drives compared", results.len()) };
    let mut text = format!("# {}\n\n", escape(&title));
    write_drives(&mut text, &export);
    if results
        .iter()
        .flat_map(|result| &result.tests)
        .flat_map(|test| &test.metrics)
        .any(|metric| margin(metric).is_some())
    {
        let _ = writeln!(text, "{MARGINS}\n");
    }
    for (test, likeness) in &export.tests {
        write_test(&mut text, &export, test, likeness);
    }
    text.truncate(text.trim_end().len() + 1);
    SEAL.add_to(&text)
}

fn write_drives(text: &mut String, export: &Export) {
    let sheet = export.drives();
    let words = |cell| if let Cell::Text(text) = cell { escape(&text) } else { String::new() };
    let rows: Vec<Vec<String>> = sheet.rows.map(|row| row.into_iter().map(words).collect()).collect();
    let used = |row: &[String]| {
        let is_used = |column: &usize| rows.iter().any(|row| !row[*column].is_empty());
        (0..row.len()).filter(is_used).map(|column| row[column].clone()).collect::<Vec<_>>()
    };
    write_table(text, &used(&sheet.columns), rows.iter().map(|row| used(row)), "---");
}

fn write_test(text: &mut String, export: &Export, first: &TestAnalysis, likeness: &Likeness) {
    let _ =
        writeln!(text, "## {}\n", escape(if first.title.is_empty() { &first.name } else { &first.title }));
    for group in &likeness.groups {
        write_group(text, export, &first.name, group);
    }
    let mut points: Vec<String> = likeness.remarks.iter().map(|remark| escape(remark)).collect();
    for (index, result) in export.results.iter().enumerate() {
        let Some(test) = result.test(&first.name) else { continue };
        let whose = if export.results.len() > 1 {
            format!("{}: ", escape(&export.full_name(index)))
        } else {
            String::new()
        };
        let ending = (test.status != Status::Done).then(|| escape(&status(&test.status)));
        let findings = test.findings.iter().map(|finding| escape(&finding.words()));
        let warnings = test
            .warnings
            .iter()
            .map(|w| format!("**Warning ({}).** {}", w.code().name(), escape(&w.words())));
        // With several drives, the notes on each would bury the tables.
        let notes = [each(&test.notes), each(&test.not_checked)].concat();
        let notes = notes.iter().filter(|_| export.results.len() == 1).map(|note| escape(note));
        points.extend(
            ending
                .into_iter()
                .chain(findings)
                .chain(warnings)
                .chain(notes)
                .map(|point| format!("{whose}{point}")),
        );
    }
    for point in &points {
        let _ = writeln!(text, "- {point}");
    }
    if !points.is_empty() {
        text.push('\n');
    }
}

fn write_group(text: &mut String, export: &Export, test: &str, group: &Group) {
    if !group.differences.is_empty() {
        let _ = writeln!(
            text,
            "**Not comparable with the first table:** {}.\n",
            escape(&group.differences.join("; "))
        );
    }
    let tests =
        || group.members.iter().filter_map(|index| Some((*index, export.results[*index].test(test)?)));
    let metrics = export.metrics_of(&group.members, test);
    let drive = |(index, test): (usize, &TestAnalysis)| {
        escape(
            &[export.full_name(index)]
                .into_iter()
                .chain(Label::names(&test.labels))
                .collect::<Vec<_>>()
                .join(", "),
        )
    };
    let heading: Vec<String> = ["Figure".to_owned()].into_iter().chain(tests().map(drive)).collect();
    let row = |first: &&Metric| {
        let figures = tests().map(|(_, test)| test.metric(&first.key).map_or_else(|| "–".to_owned(), figure));
        [escape(&first.label)].into_iter().chain(figures).collect()
    };
    if !metrics.is_empty() {
        write_table(text, &heading, metrics.iter().map(row), "---:");
    }
    if let [only] = export.results {
        for table in only.test(test).into_iter().flat_map(|test| &test.tables) {
            let escaped = |cells: &Vec<String>| cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>();
            let _ = writeln!(text, "### {}\n", escape(&table.title));
            write_table(text, &escaped(&table.columns), table.rows.iter().map(escaped), "---:");
        }
    }
}

fn margin(metric: &Metric) -> Option<f64> {
    let value = metric.as_number().filter(|value| *value != 0.0)?;
    Some((compare::interval(metric)?.high - value) / value.abs() * 100.0)
}

fn figure(metric: &Metric) -> String {
    let margin = margin(metric).map(|percent| format!(" ± {percent:.1}%")).unwrap_or_default();
    let warnings =
        if metric.warnings.is_empty() { String::new() } else { format!(" ({})", codes(&metric.codes())) };
    format!("{}{margin}{warnings}", metric.display())
}

/// The cells are already escaped.
fn write_table(
    text: &mut String,
    heading: &[String],
    rows: impl Iterator<Item = Vec<String>>,
    alignment: &str,
) {
    let rule =
        (0..heading.len()).map(|column| if column == 0 { "---" } else { alignment }.to_owned()).collect();
    for row in [heading.to_vec(), rule].into_iter().chain(rows) {
        let _ = writeln!(text, "| {} |", row.join(" | "));
    }
    text.push('\n');
}

/// Entities for what HTML would obey, since not every renderer takes a backslash there.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', c]),
            '-' | '+' if escaped.is_empty() => escaped.extend(['\\', c]),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}
