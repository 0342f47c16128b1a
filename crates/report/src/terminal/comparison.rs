//! A comparison as text for a terminal.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::Style;
use ssdlab_analysis::compare::{Against, Comparison, Drive, MetricDifference, TestDifference};
use ssdlab_analysis::compare::{Basis, Verdict};
use ssdlab_model::text::printable;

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

fn write_against(text: &mut String, baseline: &Drive, against: &Against) {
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
    let labels =
        if test.labels.is_empty() { String::new() } else { format!(" ({})", test.labels.join(", ")) };
    let title = if test.title.is_empty() { &test.test } else { &test.title };
    let _ = writeln!(text, "\n{STRONG}{}{STRONG:#}{}", printable(title), printable(&labels));
    if !test.unlike.is_empty() {
        let _ = writeln!(
            text,
            "  {CAUTION}Not like with like. B: {}.{CAUTION:#}",
            printable(&test.unlike.join("; "))
        );
    }
    let heading = ["", "A", "B", "change", "95% interval"].map(String::from);
    let rows: Vec<[String; 5]> = test.metrics.iter().map(cells).collect();
    let width = |column: usize| {
        rows.iter().chain([&heading]).map(|row| row[column].chars().count()).max().unwrap_or(0)
    };
    let [w0, w1, w2, w3, w4] = [0, 1, 2, 3, 4].map(width);
    let line = |[label, a, b, change, interval]: &[String; 5]| {
        format!("  {label:w0$}  {a:>w1$}  {b:>w2$}  {change:>w3$}  {interval:w4$}")
    };
    let _ = writeln!(text, "{FAINT}{}{FAINT:#}", line(&heading).trim_end());
    for (row, metric) in rows.iter().zip(&test.metrics) {
        let verdict = metric.difference.verdict;
        let style = match verdict {
            Verdict::Better => GOOD,
            Verdict::Worse => BAD,
            Verdict::Tie | Verdict::Differs => Style::new(),
            Verdict::TooLittle | Verdict::Unlike => FAINT,
        };
        let _ = write!(text, "{}  {style}{}{style:#}", line(row), verdict.words());
        for (letter, side) in [("A", &metric.baseline), ("B", &metric.other)] {
            if !side.warnings.is_empty() {
                let codes: Vec<&str> = side.warnings.iter().map(|code| code.name()).collect();
                let _ = write!(text, "  {CAUTION}{letter}: {}{CAUTION:#}", codes.join(", "));
            }
        }
        text.push('\n');
    }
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
