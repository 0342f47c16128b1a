//! An array against one of its members.

use ssdlab_analysis::compare::{Scaling, ScalingRow};
use ssdlab_analysis::{Better, Unit};

use super::Page;
use crate::flag::Flag;
use crate::style::{CAUTION, STRONG};
use crate::table::{Cell, Emphasis, Row, Table};

/// Each test's headline figures, or all of a test that has none.
pub fn scaling_text(scaling: &Scaling) -> String {
    let unsaid = scaling.origin.as_ref().filter(|origin| !scaling.array.contains(*origin));
    let origin = unsaid.map(|origin| format!(" ({origin})")).unwrap_or_default();
    let title =
        format!("Scaling over {} drives{origin}: {} ÷ {}", scaling.members, scaling.array, scaling.single);
    let mut page = Page::default();
    page.line(&[(STRONG, &title)]);
    for rows in scaling.rows.chunk_by(|a, b| a.test == b.test) {
        page.blank();
        page.line(&[(STRONG, &rows[0].test_title)]);
        if !rows[0].unlike.is_empty() {
            page.paragraph("  ", CAUTION, &format!("Not like with like: {}", rows[0].unlike.join("; ")));
        }
        let has_headline = rows.iter().any(|row| row.headline);
        let shown = rows.iter().filter(|row| row.headline || !has_headline);
        page.table(&Table::new("", ["", "single", "array", "ratio"], shown.map(row).collect()));
    }
    if scaling.rows.is_empty() {
        page.paragraph("", anstyle::Style::new(), "The two results have no figure in common.");
    }
    page.finish()
}

fn row(row: &ScalingRow) -> Row {
    let warnings = row.warnings.iter().map(|code| Flag::caution(code.name()));
    let ratio =
        Cell::number(row.ratio, Unit::Ratio).written(|ratio| format!("{ratio:.2}×")).flagged(warnings);
    let range = row.interval.map(|(low, high)| format!("{low:.2} to {high:.2}")).unwrap_or_default();
    let direction = if row.better == Better::Lower { "lower is better" } else { "" };
    let figures = [Cell::number(row.single, row.unit), Cell::number(row.array, row.unit), ratio];
    let remarks = [&range, direction].map(|remark| Cell::text(remark).emphasis(Emphasis::Faint));
    Row::named(&row.label, figures.into_iter().chain(remarks))
}
