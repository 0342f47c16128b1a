//! An array against one of its members.

use std::fmt::Write;

use ssdlab_analysis::Better;
use ssdlab_analysis::compare::Scaling;
use ssdlab_model::text::printable;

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
        let width = shown().map(|row| row.label.chars().count()).max().unwrap_or(0);
        let _ = writeln!(
            text,
            "  {FAINT}{:width$}  {:>14}  {:>14}  {:>6}{FAINT:#}",
            "", "single", "array", "ratio"
        );
        for row in shown() {
            let [single, array] = [row.single, row.array].map(|value| row.unit.display(value));
            let label = printable(&row.label);
            let _ = write!(text, "  {label:width$}  {single:>14}  {array:>14}  {:>5.2}×", row.ratio);
            if let Some((low, high)) = row.interval {
                let _ = write!(text, "  {FAINT}{low:.2} to {high:.2}{FAINT:#}");
            }
            if row.better == Better::Lower {
                let _ = write!(text, "  {FAINT}lower is better{FAINT:#}");
            }
            for warning in &row.warnings {
                let _ = write!(text, "  {CAUTION}{}{CAUTION:#}", warning.name());
            }
            text.push('\n');
        }
    }
    if scaling.rows.is_empty() {
        text.push_str("The two results have no figure in common.\n");
    }
    text
}
