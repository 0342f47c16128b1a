//! Which drives pass, and why the others do not.

use anstyle::Style;
use ssdlab_analysis::Tone;
use ssdlab_analysis::compare::{names, origin_label};
use ssdlab_analysis::qualify::{Qualification, Ruling, Standing};

use super::page::{Cell, Page};
use crate::style::{BAD, CAUTION, FAINT, GOOD, STRONG};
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
            let row = |(_, metric): (_, &ssdlab_analysis::Metric)| {
                let codes: Vec<&str> = metric.codes().iter().map(|code| code.name()).collect();
                vec![plain(&metric.label), plain(metric.display()), (CAUTION, codes.join(", "))]
            };
            page.columns(&drive.key_figures().take(MOST_FIGURES).map(row).collect::<Vec<_>>(), |column| {
                column == 1
            });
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

fn plain(text: impl Into<String>) -> Cell {
    (Style::new(), text.into())
}

fn each_limit(drive: &Standing, page: &mut Page) {
    let rows = drive.limits.iter().map(|judged| {
        let style = if judged.ruling == Ruling::Pass { GOOD } else { BAD };
        let value = plain(figure(judged).unwrap_or_default());
        vec![
            (style, judged.ruling.name().to_owned()),
            plain(&judged.limit.metric),
            value,
            (FAINT, judged.limit.words()),
        ]
    });
    page.columns(&rows.collect::<Vec<_>>(), |column| column == 2);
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
        let mut rows =
            vec![["", "least", "median", "most"].map(|heading| (FAINT, heading.to_owned())).to_vec()];
        let has_several_tests = family.iter().any(|figure| figure.test.name != family[0].test.name);
        for (index, figure) in family.iter().enumerate() {
            if has_several_tests && (index == 0 || family[index - 1].test.name != figure.test.name) {
                rows.push(vec![(FAINT, format!("{}:", figure.test.name))]);
            }
            let values = [figure.least, figure.median, figure.most]
                .map(|value| plain(figure.metric.unit.display(value)));
            rows.push([plain(&figure.metric.label)].into_iter().chain(values).collect());
        }
        page.columns(&rows, |column| column > 0);
        page.blank();
    }
}
