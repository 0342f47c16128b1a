//! A short text for a forum or a seller. It is made from anonymised results.

use ssdlab_analysis::{Analysed, Label, TestAnalysis};
use ssdlab_model::output::Kind;
use ssdlab_model::result::{Origin, Status};
use ssdlab_model::text::{capitalised, printable};

use crate::html::Extras;
use crate::verdict::{Line, Summary};
use crate::words::{Words, cuts};

const OPENING: &str = "Tested with ssdlab";

pub const SUMMARY: Kind = Kind {
    name: "a summary that ssdlab wrote, still unedited",
    is_text: true,
    is_own: |head, path| {
        head.strip_prefix(OPENING.as_bytes()).is_some_and(|rest| matches!(rest, [b' ', b'0'..=b'9', ..]))
            && has_no_prose_added(&crate::seal::text_of(path))
    },
};

/// A post has no place for a checksum. After each result's opening paragraph, a summary has only points and their headings.
fn has_no_prose_added(text: &str) -> bool {
    text.trim_end().split("\n\n").all(|paragraph| {
        let lines: Vec<&str> = paragraph.lines().collect();
        match &lines[..] {
            // The drive, the verdict, and what a budget cut.
            [first, ..] if first.starts_with(OPENING) => lines.len() <= 3,
            [only] => only.starts_with("- "),
            [_heading, points @ ..] => points.iter().all(|point| point.starts_with("- ")),
            [] => false,
        }
    })
}

/// A line for each point, which is left to the forum to wrap.
pub fn summary(results: &[Analysed]) -> String {
    let one = |result| {
        lines(result).iter().map(|line| printable(&line.replace('\n', " ")) + "\n").collect::<String>()
    };
    results.iter().map(one).collect::<Vec<_>>().join("\n")
}

fn lines(result: &Analysed) -> Vec<String> {
    let header = &result.review.header;
    let drive = header.target.members.first().map(|member| member.identity.clone()).unwrap_or_default();
    let origin = match &header.origin {
        Origin::Real => None,
        Origin::Simulated => Some("SIMULATED".to_owned()),
        Origin::Imported { tool } => Some(format!("figures from {tool}")),
    };
    let name = header.label.replace(" ([serial])", "");
    let firmware = drive.firmware.map(|firmware| format!("firmware {firmware}"));
    let about = [
        Some(name.clone()),
        drive.capacity.map(|size| size.decimal()).filter(|size| !name.contains(size)),
        firmware,
        drive.link,
        origin,
    ];
    let mut lines = vec![format!(
        "{OPENING} {}: {}",
        header.ssdlab,
        about.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )];
    match &result.check {
        Some(check) => {
            lines.extend([check.words(), String::new()]);
            lines.extend(check.answers.iter().map(|answer| {
                format!(
                    "- {} ({}): {}",
                    capitalised(answer.question),
                    answer.verdict().words(),
                    answer.words()
                )
            }));
        }
        None => {
            let verdict = Summary::of(std::slice::from_ref(result), &Extras::default());
            let lead: Vec<String> = verdict.lead.iter().map(Line::plain_text).collect();
            lines
                .extend(Some(lead.join(" ")).filter(|lead| !lead.is_empty()).into_iter().chain(cuts(result)));
            lines.extend(result.tests.iter().flat_map(of_test));
        }
    }
    lines
}

fn of_test(test: &TestAnalysis) -> Vec<String> {
    let bracketed = |words: Vec<String>| {
        if words.is_empty() { String::new() } else { format!(" [{}]", words.join(", ")) }
    };
    let has_headline = test.metrics.iter().any(|metric| metric.headline);
    let shown = test.metrics.iter().filter(|metric| metric.headline || !has_headline).take(4);
    let figures = shown.map(|metric| {
        let warnings = metric.codes().iter().map(|code| format!("warning: {}", code.name())).collect();
        format!("- {}: {}{}", metric.label, metric.display(), bracketed(warnings))
    });
    let ending = match test.status {
        Status::Done => None,
        Status::Skipped(_) => return Vec::new(),
        Status::Pending => Some("- It did not finish.".to_owned()),
        Status::Failed(_) => Some("- It failed.".to_owned()),
    };
    let findings = test.findings.iter().map(|finding| format!("- {}", finding.words()));
    let heading = [String::new(), format!("{}{}", test.title, bracketed(Label::names(&test.labels)))];
    let points: Vec<String> = figures.chain(findings).chain(ending).collect();
    if points.is_empty() { points } else { heading.into_iter().chain(points).collect() }
}
