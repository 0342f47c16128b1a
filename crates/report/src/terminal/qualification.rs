//! Which drives pass, and why the others do not.

use anstyle::Style;
use ssdlab_analysis::Tone;
use ssdlab_analysis::compare::{likeness, names, origin_label};
use ssdlab_analysis::qualify::{Qualification, Ruling, Standing};
use ssdlab_model::distinct;

use super::page::Page;
use super::{Length, headline};
use crate::flag::Flag;
use crate::lineup::{direction, dotted};
use crate::style::{BAD, CAUTION, FAINT, GOOD, STRONG};
use crate::table::{Cell, Emphasis, Row, Table};
use crate::words::Words;
use crate::words::headline::of_batch;
use crate::words::qualify::{Reader, figure, outcome, particulars, reasons};

/// Of more drives than this, a screenful holds only those that need attention.
const FEW_DRIVES: usize = 6;
/// Of drives that have no siblings to stand with, and of a drive's oddities. The report has them all.
const MOST_FIGURES: usize = 4;

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Strength => GOOD,
        Tone::Weakness => BAD,
        Tone::Inconclusive => CAUTION,
        Tone::Neutral => Style::new(),
    }
}

/// The answer, and then the drives that need attention before the rest.
pub fn qualification_text(qualification: &Qualification, length: Length) -> String {
    let mut page = Page::default();
    let answer = of_batch(qualification);
    headline::add_answer(&answer, "", [].into_iter(), &mut page);
    headline::add_next_step(&answer, "", &mut page);
    page.blank();
    let names = names(qualification.drives.iter().map(|drive| &drive.result.review));
    let mut drives: Vec<_> = qualification.drives.iter().zip(&names).collect();
    drives.sort_by_key(|(drive, _)| drive.urgency());
    let is_long = length == Length::Screenful && drives.len() > FEW_DRIVES;
    for (drive, name) in
        drives.into_iter().filter(|(drive, _)| !is_long || !drive.has_passed() || !drive.oddities.is_empty())
    {
        let (word, tone) = outcome(drive);
        let origin = origin_label(&drive.result.review).filter(|origin| !name.contains(origin));
        let origin = origin.map(|origin| format!("[{origin}]")).unwrap_or_default();
        page.line(&[(style(tone), &word.to_uppercase()), (STRONG, name), (CAUTION, &origin)]);
        if qualification.drives.len() == 1 {
            each_limit(drive, &mut page);
        }
        explain(drive, &mut page);
    }
    if qualification.typical.is_empty() && !qualification.has_limits() {
        rankings(qualification, &names, &mut page);
    } else if length == Length::Whole {
        typical(qualification, &mut page);
    }
    page.finish()
}

/// Drives of different models, with no limits to pass, were tested together to learn which is best.
fn rankings(qualification: &Qualification, names: &[String], page: &mut Page) {
    let results = || qualification.drives.iter().map(|drive| drive.result);
    let figures = qualification
        .drives
        .iter()
        .flat_map(Standing::key_figures)
        .map(|(test, metric)| (&test.name, &metric.key));
    for (test, key) in distinct(figures).into_iter().take(MOST_FIGURES) {
        for group in likeness(results().map(|result| &result.review), test).groups {
            let figure = |drive: &usize| {
                let test = qualification.drives[*drive].result.test(test)?;
                Some((&names[*drive], test, test.metric(key)?))
            };
            let mut figures: Vec<_> = group.members.iter().filter_map(figure).collect();
            let Some(&(_, test, first)) = figures.first() else { continue };
            figures.sort_by(|a, b| {
                first.better.order(a.2.as_number().unwrap_or_default(), b.2.as_number().unwrap_or_default())
            });
            page.blank();
            page.line(&[
                (STRONG, &first.label),
                (FAINT, &dotted(&[test.heading(), direction(first.better)])),
            ]);
            if !group.differences.is_empty() {
                page.paragraph(
                    "  ",
                    CAUTION,
                    &format!("Ranked separately: {}.", group.differences.join("; ")),
                );
            }
            let row = |(name, test, metric): (&String, _, _)| {
                Row::named(name, [Cell::of(metric).flagged(Flag::labels(test))])
            };
            page.table(&Table::of_rows(figures.into_iter().map(row)));
        }
    }
}

/// The beginning of one review's text.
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
    reasons(drive, Reader::Engineer).iter().for_each(|reason| page.labelled("  - ", BAD, reason));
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
        page.blank();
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
    }
}
