//! The verdict, in a few lines.

use anstyle::Style;
use ssdlab_analysis::compare::origin_label;
use ssdlab_analysis::{Analysed, Tone};

use super::page::Page;
use crate::html::Extras;
use crate::style::{CAUTION, FAINT, GOOD, STRONG};
use crate::verdict::{Line, OTHER, Summary};

/// Of the figures in which it is ahead, and of those in which it is behind. The page has them all.
const MOST_NAMED: usize = 3;

/// Of the first result against the others, with a blank line after it; or nothing, if there is nothing to say.
pub fn verdict_text(results: &[Analysed], extras: &Extras) -> String {
    let mut page = Page::default();
    add(results, extras, &mut page);
    page.finish().strip_prefix('\n').map_or_else(String::new, |text| format!("{text}\n"))
}

pub(super) fn bullet(tone: Tone) -> (&'static str, Style) {
    match tone {
        Tone::Strength => ("  + ", GOOD),
        Tone::Weakness => ("  - ", CAUTION),
        Tone::Neutral => ("  * ", Style::new()),
        Tone::Inconclusive => ("  ? ", Style::new()),
    }
}

pub(super) fn add(results: &[Analysed], extras: &Extras, page: &mut Page) {
    let (verdict, review) = (Summary::of(results, extras), &results[0].review);
    if verdict.lines().next().is_none() {
        return;
    }
    page.blank();
    let heading = format!("Verdict on {}", review.header.label);
    page.line(&[
        (STRONG, &heading),
        (CAUTION, &origin_label(review).map(|origin| format!("[{origin}]")).unwrap_or_default()),
    ]);
    let lead: Vec<String> = verdict.lead.iter().map(Line::plain_text).collect();
    page.paragraph("  ", Style::new(), &lead.join(" "));
    let point = |claim: &Line, page: &mut Page| {
        let (bullet, style) = bullet(claim.tone);
        let topic = if claim.topic.is_empty() { String::new() } else { format!("{}: ", claim.topic) };
        page.labelled(bullet, style, &(topic + &claim.plain_text()));
    };
    // The lead has named the good uses, and the page has the unknown ones.
    let held_back = verdict.uses.iter().filter(|line| matches!(line.tone, Tone::Neutral | Tone::Weakness));
    held_back.for_each(|line| point(line, page));
    let is_needed = |claim: &&Line| claim.topic != OTHER || claim.tone == Tone::Weakness;
    verdict.points.iter().filter(is_needed).for_each(|claim| point(claim, page));
    for claims in [&verdict.leads, &verdict.trails] {
        claims.iter().take(MOST_NAMED).for_each(|claim| point(claim, page));
        if claims.len() > MOST_NAMED {
            page.paragraph("    ", FAINT, &format!("The report has {} more.", claims.len() - MOST_NAMED));
        }
    }
}
