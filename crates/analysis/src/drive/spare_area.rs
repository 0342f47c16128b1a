//! `spare-area`: what leaving part of the drive erased buys.

use super::consistency::LongRun;
use super::facts::{SpareAreaFact, SpareLevel};
use super::level::{not_steady, seconds};
use super::{chart, linear, mark, series, time_axis};
use crate::catalogue::{SPARE_AREA_IOPS, SPARE_AREA_SPREAD};
use crate::{Axis, Chart, ChartKind, MarkShape, Roles, Scale, Table, TestAnalysis, Unit};

/// A smaller ratio of steady levels is within their accuracy.
const LEAST_GAIN: f64 = 1.1;

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let runs = roles
        .done("load")
        .filter_map(|m| Some((*m.tag.at.get("unused")?, LongRun::of(m, &roles.review.header.target))));
    let mut runs: Vec<(f64, LongRun)> = runs.filter(|(_, long_run)| long_run.level.mean > 0.0).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, base)) = runs.first() else { return };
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
    for (percent, LongRun { run, level, .. }) in &runs {
        let writes = run.measurement;
        let label = |what| format!("{what}, {percent}% left erased");
        out.metrics.push(SPARE_AREA_IOPS.of(percent).measured(label("Steady"), level.mean, writes));
        let spread = |variation| SPARE_AREA_SPREAD.of(percent).measured(label("Spread"), variation, writes);
        spread_metrics.extend(level.variation.map(spread));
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
    levels
        .series
        .push(series("Steady", runs.iter().map(|(x, long_run)| (*x, long_run.level.mean)).collect()));
    let spread = runs.iter().filter_map(|(x, long_run)| Some((*x, 100.0 * long_run.level.variation?)));
    spreads.series.push(series("Spread", spread.collect()));
    if let Some((percent, gain)) = conclude(&runs, out) {
        levels
            .marks
            .push(mark(format!("{} at {percent}%", Unit::Ratio.display(gain)), MarkShape::AtX(percent)));
    }
    out.charts.extend([levels, spreads, by_time]);
    out.tables.push(table);
    for (percent, long_run) in &runs {
        if let Some(doubt) = long_run.doubt() {
            let warning = not_steady(long_run.run.measurement, doubt);
            out.warn(warning.clone(), [SPARE_AREA_IOPS.of(percent), SPARE_AREA_SPREAD.of(percent)]);
            out.warn(warning, ["steady", "spread"]);
        }
    }
}

/// Returns the share that the finding leads with, and its gain.
fn conclude(runs: &[(f64, LongRun)], out: &mut TestAnalysis) -> Option<(f64, f64)> {
    let level = |(percent, long_run): &(f64, LongRun)| SpareLevel {
        unused_percent: *percent,
        level: long_run.level.mean,
        is_steady: long_run.doubt().is_none(),
    };
    let (base, others): (SpareLevel, Vec<SpareLevel>) =
        (level(runs.first()?), runs[1..].iter().map(level).collect());
    let gain = |other: &SpareLevel| other.level / base.level;
    let buys = others.iter().any(|other| gain(other) >= LEAST_GAIN);
    // A quarter is what the classic reviews left unused.
    let from_a_quarter = |other: &&SpareLevel| (other.unused_percent - 25.0).abs();
    let marked =
        others.iter().min_by(|a, b| from_a_quarter(a).total_cmp(&from_a_quarter(b))).filter(|_| buys);
    let marked = marked.map(|other| (other.unused_percent, gain(other)));
    let fact = match others.last() {
        None => SpareAreaFact::OneShare,
        Some(_) if buys => SpareAreaFact::Buys { base, others },
        Some(most) if base.is_steady => {
            SpareAreaFact::BuysNothing { base, most_percent: most.unused_percent }
        }
        Some(_) => SpareAreaFact::NotSteady,
    };
    out.find(fact, runs.iter().map(|(percent, _)| SPARE_AREA_IOPS.of(percent)));
    marked
}
