//! A comparison as text for a terminal.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::Style;
use ssdlab_analysis::Label;
use ssdlab_analysis::compare::{Against, ComparedDrive, Comparison, MetricDifference, TestDifference};
use ssdlab_analysis::compare::{Basis, Verdict};
use ssdlab_model::text::printable;

use super::Page;

use crate::style::{BAD, CAUTION, FAINT, GOOD, STRONG};

pub fn comparison_text(comparison: &Comparison) -> String {
    let mut text = String::new();
    for against in &comparison.comparisons {
        write_against(&mut text, &comparison.baseline, against);
    }
    let differences = || comparison.comparisons.iter().flat_map(metrics).map(|metric| metric.difference);
    for basis in differences().filter_map(|difference| difference.basis).collect::<BTreeSet<Basis>>() {
        let _ =
            writeln!(text, "{FAINT}Intervals in {}: {}.{FAINT:#}", brackets(basis, " "), basis.explanation());
    }
    if differences()
        .any(|difference| difference.verdict == Verdict::TooLittle || difference.basis == Some(Basis::OneRun))
    {
        text.push_str(
            "One run is too little to tell a small difference from noise: review with --repeats 5.\n",
        );
    }
    text
}

fn metrics(against: &Against) -> impl Iterator<Item = &MetricDifference> {
    against.tests.iter().flat_map(|test| &test.metrics)
}

fn brackets(basis: Basis, inside: &str) -> String {
    if basis == Basis::Repeats { format!("[{inside}]") } else { format!("({inside})") }
}

fn write_against(text: &mut String, baseline: &ComparedDrive, against: &Against) {
    for (letter, drive, role) in [("A", baseline, ", the baseline"), ("B", &against.drive, "")] {
        let unsaid = drive.origin.as_ref().filter(|origin| !drive.drive.contains(*origin));
        let origin = unsaid.map(|origin| format!(" ({})", printable(origin))).unwrap_or_default();
        let _ = writeln!(
            text,
            "{letter}: {STRONG}{}{STRONG:#}{CAUTION}{origin}{CAUTION:#}{role}",
            printable(&drive.drive)
        );
    }
    for remark in &against.remarks {
        let _ = writeln!(text, "{CAUTION}{}{CAUTION:#}", printable(remark));
    }
    for test in &against.tests {
        write_test(text, test);
    }
    text.push('\n');
    for tests in against.not_compared.chunk_by(|a, b| a.reason == b.reason) {
        let names: Vec<&str> = tests.iter().map(|test| test.test.as_str()).collect();
        let line =
            format!("Not compared, since {}: {}.", tests[0].reason.trim_end_matches('.'), names.join(", "));
        let _ = writeln!(text, "{}", printable(&line));
    }
    let verdicts = [
        Verdict::Better,
        Verdict::Worse,
        Verdict::Tie,
        Verdict::Differs,
        Verdict::TooLittle,
        Verdict::Unlike,
    ];
    let counts = verdicts
        .map(|verdict| (verdict, metrics(against).filter(|m| m.difference.verdict == verdict).count()));
    let counts: Vec<String> = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(verdict, count)| format!("{count} {}", verdict.words()))
        .collect();
    let summary = if counts.is_empty() { "no figure in common".to_owned() } else { counts.join(", ") };
    let _ = writeln!(text, "{STRONG}B against A: {summary}.{STRONG:#}\n");
}

fn write_test(text: &mut String, test: &TestDifference) {
    let labels = if test.labels.is_empty() {
        String::new()
    } else {
        format!(" ({})", Label::names(&test.labels).join(", "))
    };
    let title = if test.title.is_empty() { &test.test } else { &test.title };
    let _ = writeln!(text, "\n{STRONG}{}{STRONG:#}{}", printable(title), printable(&labels));
    if !test.unlike.is_empty() {
        let _ = writeln!(
            text,
            "  {CAUTION}Not like with like. B: {}.{CAUTION:#}",
            printable(&test.unlike.join("; "))
        );
    }
    let mut rows =
        vec![["", "A", "B", "change", "95% interval"].map(|name| (FAINT, name.to_owned())).to_vec()];
    for metric in &test.metrics {
        let verdict = metric.difference.verdict;
        let style = match verdict {
            Verdict::Better => GOOD,
            Verdict::Worse => BAD,
            Verdict::Tie | Verdict::Differs => Style::new(),
            Verdict::TooLittle | Verdict::Unlike => FAINT,
        };
        let sides = [("A", &metric.baseline), ("B", &metric.other)];
        let warnings = sides.iter().filter(|(_, side)| !side.warnings.is_empty()).map(|(letter, side)| {
            let codes: Vec<&str> = side.warnings.iter().map(|code| code.name()).collect();
            format!("{letter}: {}", codes.join(", "))
        });
        let mut row = cells(metric).map(|cell| (Style::new(), cell)).to_vec();
        row.extend([(style, verdict.words().to_owned()), (CAUTION, warnings.collect::<Vec<_>>().join("  "))]);
        rows.push(row);
    }
    text.push_str(&Page::table(&rows, |column| (1..=3).contains(&column)));
}

fn cells(metric: &MetricDifference) -> [String; 5] {
    let percent =
        |value: f64| if value.abs() < 999.5 { format!("{value:+.1}%") } else { format!("{value:+.0}%") };
    let difference = &metric.difference;
    let interval = difference.interval.zip(difference.basis);
    [
        printable(&metric.label),
        metric.baseline.display.clone(),
        metric.other.display.clone(),
        difference.percent.map(percent).unwrap_or_default(),
        interval
            .map(|((low, high), basis)| brackets(basis, &format!("{} to {}", percent(low), percent(high))))
            .unwrap_or_default(),
    ]
}
