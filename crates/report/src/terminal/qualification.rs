//! Which drives pass, and why the others do not.

use anstyle::Style;
use ssdlab_analysis::Tone;
use ssdlab_analysis::compare::{names, origin_label};
use ssdlab_analysis::qualify::{Qualification, Ruling, Standing};

use super::page::Page;
use crate::style::{BAD, CAUTION, FAINT, GOOD, STRONG};
use crate::table::{Cell, Emphasis, Row, Table};
use crate::words::Words;
use crate::words::qualify::{figure, outcome, particulars, reasons};

/// Of a drive that has no siblings to stand with, and of a drive's oddities. The report has them all.
const MOST_FIGURES: usize = 4;

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Strength => GOOD,
        Tone::Weakness => BAD,
        Tone::Inconclusive => CAUTION,
        Tone::Neutral => Style::new(),
    }
}

pub fn qualification_text(qualification: &Qualification) -> String {
    let mut page = Page::default();
    let names = names(qualification.drives.iter().map(|drive| &drive.result.review));
    typical(qualification, &mut page);
    for (drive, name) in qualification.drives.iter().zip(&names) {
        let (word, tone) = outcome(drive);
        let origin = origin_label(&drive.result.review).filter(|origin| !name.contains(origin));
        let origin = origin.map(|origin| format!("[{origin}]")).unwrap_or_default();
        page.line(&[(style(tone), &word.to_uppercase()), (STRONG, name), (CAUTION, &origin)]);
        if qualification.drives.len() == 1 {
            each_limit(drive, &mut page);
        } else if qualification.typical.is_empty() && drive.limits.is_empty() {
            let figures = drive.key_figures().take(MOST_FIGURES);
            page.table(&Table::of_rows(
                figures.map(|(_, metric)| Row::named(&metric.label, [Cell::of(metric)])),
            ));
        }
        explain(drive, &mut page);
    }
    page.blank();
    page.paragraph("", STRONG, &qualification.words());
    page.finish()
}

/// The end of one review's text.
pub(super) fn add_limits(drive: &Standing, page: &mut Page) {
    let (word, tone) = outcome(drive);
    page.blank();
    page.line(&[(STRONG, "Limits"), (style(tone), &word.to_uppercase())]);
    each_limit(drive, page);
    explain(drive, page);
}

fn each_limit(drive: &Standing, page: &mut Page) {
    let rows = drive.limits.iter().map(|judged| {
        let emphasis = if judged.ruling == Ruling::Pass { Emphasis::Good } else { Emphasis::Bad };
        let value = Cell::of(judged.metric).written(|_| figure(judged).unwrap_or_default());
        let limit = Cell::text(judged.limit.words()).emphasis(Emphasis::Faint);
        Row::new([
            Cell::text(judged.ruling.name()).emphasis(emphasis),
            Cell::text(&judged.limit.metric),
            value,
            limit,
        ])
    });
    page.table(&Table::of_rows(rows));
}

fn explain(drive: &Standing, page: &mut Page) {
    reasons(drive).iter().for_each(|reason| page.labelled("  - ", BAD, reason));
    for oddity in drive.oddities.iter().take(MOST_FIGURES) {
        page.labelled("  odd: ", if oddity.is_worse() { CAUTION } else { FAINT }, &oddity.words());
    }
    if let more @ 1.. = drive.oddities.len().saturating_sub(MOST_FIGURES) {
        page.labelled("  odd: ", CAUTION, &format!("The report has {more} more."));
    }
    let [firmware, link, health] = particulars(drive);
    let known: Vec<String> =
        [firmware.map(|name| format!("firmware {name}")), link, health].into_iter().flatten().collect();
    page.paragraph("  ", FAINT, &known.join("; "));
}

fn typical(qualification: &Qualification, page: &mut Page) {
    for family in qualification.typical.chunk_by(|a, b| a.first == b.first) {
        page.line(&[(STRONG, &crate::words::qualify::model(&qualification.drives[family[0].first]))]);
        let mut rows = Vec::new();
        let has_several_tests = family.iter().any(|figure| figure.test.name != family[0].test.name);
        for (index, figure) in family.iter().enumerate() {
            if has_several_tests && (index == 0 || family[index - 1].test.name != figure.test.name) {
                rows.push(Row::new([Cell::text(format!("{}:", figure.test.name)).emphasis(Emphasis::Faint)]));
            }
            let values = [figure.least, figure.median, figure.most];
            rows.push(Row::named(
                &figure.metric.label,
                values.map(|value| Cell::number(value, figure.metric.unit)),
            ));
        }
        page.table(&Table::new("", ["", "least", "median", "most"], rows));
        page.blank();
    }
}
