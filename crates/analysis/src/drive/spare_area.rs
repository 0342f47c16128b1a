//! `spare-area`: what leaving part of the drive erased buys.

use ssdlab_model::result::TestRun;

use super::consistency::Course;
use super::level::{seconds, warn_not_steady};
use super::{chart, inconclusive, linear, mark, metric, say, series, time_axis};
use crate::{Axis, Better, Chart, ChartKind, MarkShape, Scale, Table, TestAnalysis, Tone, Unit};

/// A smaller ratio of steady levels is within their accuracy.
const LEAST_GAIN: f64 = 1.1;

pub(super) fn analyse(run: &TestRun, out: &mut TestAnalysis) {
    let courses = run.done("writes").filter_map(|m| Some((*m.tag.at.get("unused")?, Course::of(m, false))));
    let mut courses: Vec<(f64, Course)> = courses.filter(|(_, course)| course.level.mean > 0.0).collect();
    courses.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, base)) = courses.first() else { return };
    let unused = || linear("Left erased", Unit::Percent);
    let mut levels = chart("steady", "Steady IOPS by spare area", unused(), linear("Writes", Unit::Iops));
    let mut spreads =
        chart("spread", "Spread by spare area", unused(), linear("Deviation ÷ mean", Unit::Percent));
    let by_time =
        chart("whole", "IOPS each second", time_axis(), Axis::new("Writes", Unit::Iops, Scale::Log));
    let mut by_time = Chart { kind: ChartKind::Scatter, ..by_time };
    let columns = ["Left erased", "Steady IOPS", "Spread", "Against the first"].map(String::from).to_vec();
    let mut table = Table { title: "Steady state by spare area".to_owned(), columns, ..Table::default() };
    let mut spread_metrics = Vec::new();
    for (percent, Course { writes, level, .. }) in &courses {
        let label = |what| format!("{what}, {percent}% left erased");
        let key = format!("steady_iops_{percent}_percent");
        out.metrics.push(metric(&key, &label("Steady"), level.mean, Unit::Iops, writes));
        spread_metrics.extend(level.variation.map(|variation| {
            let key = format!("steady_cv_{percent}_percent");
            metric(&key, &label("Spread"), variation, Unit::Plain, writes).better(Better::Lower)
        }));
        by_time.series.push(series(&writes.tag.label, seconds(writes).collect()));
        [levels, spreads, by_time] = [levels, spreads, by_time].map(|chart| chart.audited(writes));
        table.rows.push(vec![
            format!("{percent}%"),
            Unit::Plain.display(level.mean.round()),
            level
                .variation
                .map_or(String::new(), |share| format!("±{}", Unit::Percent.display(100.0 * share))),
            Unit::Ratio.display(level.mean / base.level.mean),
        ]);
    }
    out.metrics.extend(spread_metrics);
    levels.series.push(series("Steady", courses.iter().map(|(x, course)| (*x, course.level.mean)).collect()));
    let spread = courses.iter().filter_map(|(x, course)| Some((*x, 100.0 * course.level.variation?)));
    spreads.series.push(series("Spread", spread.collect()));
    if let Some((percent, gain)) = conclude(&courses, out) {
        levels
            .marks
            .push(mark(format!("{} at {percent}%", Unit::Ratio.display(gain)), MarkShape::AtX(percent)));
    }
    out.charts.extend([levels, spreads, by_time]);
    out.tables.push(table);
    for (percent, course) in &courses {
        if let Some(doubt) = course.doubt() {
            let (level, spread) =
                (format!("steady_iops_{percent}_percent"), format!("steady_cv_{percent}_percent"));
            warn_not_steady(out, course.writes, &doubt, &[&level, &spread, "steady", "spread"]);
        }
    }
}

/// Returns the share that the finding leads with, and its gain.
fn conclude(courses: &[(f64, Course)], out: &mut TestAnalysis) -> Option<(f64, f64)> {
    let question = "What more spare area buys";
    let [(least, base), others @ ..] = courses else { return None };
    let Some((most, _)) = others.last() else {
        inconclusive(out, question, "only one share of the drive was measured");
        return None;
    };
    let gain = |course: &Course| course.level.mean / base.level.mean;
    let from = Unit::Iops.display(base.level.mean);
    if others.iter().all(|(_, course)| gain(course) < LEAST_GAIN) {
        match base.doubt() {
            Some(_) => {
                inconclusive(out, question, "the fullest drive did not reach steady state in the time given")
            }
            None => {
                let text = format!(
                    "Leaving up to {most}% erased buys nothing: no steady level is a tenth above the {from} with {least}%."
                );
                say(out, Tone::Neutral, text);
            }
        }
        return None;
    }
    let parts = others.iter().map(|(percent, course)| {
        let doubt = if course.doubt().is_some() { ", not yet steady" } else { "" };
        let (level, gain) = (Unit::Iops.display(course.level.mean), Unit::Ratio.display(gain(course)));
        format!("{percent}% gives {level} ({gain}{doubt})")
    });
    let doubt = if base.doubt().is_some() { " (not yet steady)" } else { "" };
    let parts = parts.collect::<Vec<_>>().join("; ");
    let text = format!("Spare area buys speed. Against {from}{doubt} with {least}% left erased, {parts}.");
    say(out, Tone::Neutral, text);
    let (percent, course) = others.iter().min_by(|a, b| (a.0 - 25.0).abs().total_cmp(&(b.0 - 25.0).abs()))?;
    Some((*percent, gain(course)))
}
