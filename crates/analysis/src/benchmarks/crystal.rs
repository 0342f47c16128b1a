//! One of CrystalDiskMark's figures: the best run, with the median beside it.

use ssdlab_model::result::{Measurement, Status};
use statrs::statistics::{Data, Median};

use super::speeds;
use crate::catalogue::*;
use crate::{Axis, Chart, Metric, Roles, TestAnalysis};

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let runs: Vec<&Measurement> = roles.done("run").collect();
    let best = runs.iter().max_by(|a, b| a.stats.mb_per_s().total_cmp(&b.stats.mb_per_s()));
    // The best of only some of the runs would be another figure.
    let Some(best) = best.filter(|_| roles.run.status == Status::Done) else { return };
    let (side, name) = if best.stats.write.ios > 0 { ("write", "Write") } else { ("read", "Read") };
    let median = Data::new(runs.iter().map(|run| run.stats.mb_per_s()).collect::<Vec<_>>()).median();
    let metric = |kind: Kind, what: &str, value| {
        runs.iter().copied().fold(kind.number(format!("{name} {what}"), value), Metric::mean_of)
    };
    out.metrics.extend([
        metric(OP_SPEED.of(side), "speed, best run", best.stats.mb_per_s()).headline(),
        metric(MEDIAN_SPEED.of(side), "speed, median run", median),
        metric(OP_IOPS.of(side), "IOPS", best.stats.iops()),
    ]);
    let latency = |mean| metric(OP_LATENCY.of(side).of("mean"), "latency, mean", mean);
    out.metrics.extend(best.stats.latency().mean_us().map(latency));
    if runs.len() > 1 {
        let names = (1..=runs.len()).map(|number| format!("Run {number}"));
        let series = speeds("Speed", runs.iter().copied().map(Some));
        out.charts.push(Chart::bars("runs", "Speed of each run", Axis::speed(), names).with([series]));
    }
}
