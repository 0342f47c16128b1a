//! `spare-area`: what leaving part of the drive erased buys.

use super::consistency::LongRun;
use super::facts::{SpareAreaFact, SpareLevel};
use super::level::{not_steady, seconds};
use crate::catalogue::{Kind, SPARE_AREA_IOPS, SPARE_AREA_SPREAD};
use crate::warnings::merge;
use crate::{
    Axis, Cell, Chart, ChartKind, Mark, MarkShape, Roles, Row, Scale, Series, Table, TestAnalysis, Unit,
};

/// A smaller ratio of steady levels is within their accuracy.
const LEAST_GAIN: f64 = 1.1;

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let runs = roles
        .done("load")
        .filter_map(|m| Some((*m.tag.at.get("unused")?, LongRun::of(m, &roles.review.header.target))));
    let mut runs: Vec<(f64, LongRun)> = runs.filter(|(_, long_run)| long_run.level.mean > 0.0).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, base)) = runs.first() else { return };
    let unused = || Axis::linear("Left erased", Unit::Percent);
    let mut levels =
        Chart::new("steady", "Steady IOPS by spare area", unused(), Axis::linear("Writes", Unit::Iops));
    let mut spreads = Chart::new(
        "spread",
        "Spread by spare area",
        unused(),
        Axis::linear("Deviation ÷ mean", Unit::Percent),
    );
    let by_time =
        Chart::new("whole", "IOPS each second", Axis::time(), Axis::new("Writes", Unit::Iops, Scale::Log));
    let mut by_time = Chart { kind: ChartKind::Scatter, ..by_time };
    let columns = ["Left erased", "Steady IOPS", "Spread", "Against the first"];
    let mut table = Table::new("Steady state by spare area", columns, Vec::new());
    let (mut steady, mut spread) = (Series::new("Steady", Vec::new()), Series::new("Spread", Vec::new()));
    let (mut spread_metrics, mut of_base) = (Vec::new(), None);
    for (percent, long_run @ LongRun { run, level, .. }) in &runs {
        let writes = run.measurement;
        let doubt = long_run.doubt().map(|doubt| not_steady(writes, doubt));
        let metric = |kind: Kind, what, value| {
            let mut metric =
                kind.of(percent).measured(format!("{what}, {percent}% left erased"), value, writes);
            metric.warn(doubt.clone());
            metric
        };
        let iops = metric(SPARE_AREA_IOPS, "Steady", level.mean);
        let in_percent = level.variation.map(|share| metric(SPARE_AREA_SPREAD, "Spread", 100.0 * share));
        steady.add(*percent, &iops);
        in_percent.iter().for_each(|metric| spread.add(*percent, metric));
        by_time.series.push(Series::new(&writes.tag.label, seconds(writes).collect()).audited(writes));
        let mut of_both = iops.warnings.clone();
        merge(&mut of_both, of_base.get_or_insert_with(|| iops.warnings.clone()).clone());
        let figures = [
            Cell::of(&iops).written(|iops| Unit::Plain.display(iops.round())),
            Cell::of(&in_percent).written(|percent| format!("±{}", Unit::Percent.display(percent))),
            Cell::number(level.mean / base.level.mean, Unit::Ratio).flagged(of_both),
        ];
        table.rows.push(Row::named(format!("{percent}%"), figures));
        spread_metrics.extend(level.variation.map(|share| metric(SPARE_AREA_SPREAD, "Spread", share)));
        out.metrics.push(iops);
        merge(&mut out.warnings, doubt);
    }
    out.metrics.extend(spread_metrics);
    (levels.series, spreads.series) = (vec![steady], vec![spread]);
    if let Some((percent, gain)) = conclude(&runs, out) {
        levels
            .marks
            .push(Mark::new(format!("{} at {percent}%", Unit::Ratio.display(gain)), MarkShape::AtX(percent)));
    }
    out.charts.extend([levels, spreads, by_time]);
    out.tables.push(table);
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
