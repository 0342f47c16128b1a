//! An array against one of its members.

use std::fmt::Write;

use anstyle::Style;
use ssdlab_analysis::Better;
use ssdlab_analysis::compare::Scaling;
use ssdlab_model::text::printable;

use super::Page;
use crate::style::{CAUTION, FAINT, STRONG};

/// Each test's headline figures, or all of a test that has none.
pub fn scaling_text(scaling: &Scaling) -> String {
    let unsaid = scaling.origin.as_ref().filter(|origin| !scaling.array.contains(*origin));
    let origin = unsaid.map(|origin| format!(" ({origin})")).unwrap_or_default();
    let title =
        format!("Scaling over {} drives{origin}: {} ÷ {}", scaling.members, scaling.array, scaling.single);
    let mut text = format!("{STRONG}{}{STRONG:#}\n", printable(&title));
    for rows in scaling.rows.chunk_by(|a, b| a.test == b.test) {
        let _ = writeln!(text, "\n{STRONG}{}{STRONG:#}", printable(&rows[0].test_title));
        if !rows[0].unlike.is_empty() {
            let reasons = printable(&rows[0].unlike.join("; "));
            let _ = writeln!(text, "  {CAUTION}Not like with like: {reasons}{CAUTION:#}");
        }
        let has_headline = rows.iter().any(|row| row.headline);
        let shown = || rows.iter().filter(|row| row.headline || !has_headline);
        let mut table = vec![["", "single", "array", "ratio"].map(|name| (FAINT, name.to_owned())).to_vec()];
        for row in shown() {
            let [single, array] = [row.single, row.array].map(|value| row.unit.display(value));
            let figures = [row.label.clone(), single, array, format!("{:.2}×", row.ratio)];
            let mut cells = figures.map(|cell| (Style::new(), cell)).to_vec();
            let codes: Vec<&str> = row.warnings.iter().map(|warning| warning.name()).collect();
            cells.extend([
                (FAINT, row.interval.map(|(low, high)| format!("{low:.2} to {high:.2}")).unwrap_or_default()),
                (FAINT, if row.better == Better::Lower { "lower is better" } else { "" }.to_owned()),
                (CAUTION, codes.join("  ")),
            ]);
            table.push(cells);
        }
        text.push_str(&Page::table(&table, |column| (1..=3).contains(&column)));
    }
    if scaling.rows.is_empty() {
        text.push_str("The two results have no figure in common.\n");
    }
    text
}
