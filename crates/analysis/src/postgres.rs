//! `postgres`: commits per second by each way of syncing, and whether that is fit for a database.

use ssdlab_model::plan::Figure;
use ssdlab_model::request::Op;
use ssdlab_model::result::Measurement;

use crate::catalogue::{COMMITS, COMMITS_BY_METHOD, FLUSH_LATENCY};
use crate::findings::{FitnessClass, FitnessFact};
use crate::judge::{Trust, limits};
use crate::{Axis, Cell, Chart, Metric, Roles, Row, Series, Table, TestAnalysis, Unit};

/// The values of `wal_sync_method`. The first is PostgreSQL's default on Linux.
const METHODS: [&str; 4] = ["fdatasync", "fsync", "open_datasync", "open_sync"];

fn clients(measurement: &Measurement) -> f64 {
    measurement.tag.at.get("clients").copied().unwrap_or(1.0)
}

/// Each write carries a commit of every client.
fn commits(method: &str, measurement: &Measurement) -> Metric {
    let count = clients(measurement);
    let label = format!(
        "Commits per second by {method}, {count} {}",
        if count == 1.0 { "client" } else { "clients" }
    );
    let kind = COMMITS_BY_METHOD.of(format_args!("{method}_{count}"));
    kind.measured(label, measurement.stats.iops() * count, measurement)
}

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let by_method: Vec<(&str, Vec<(f64, Metric)>)> = METHODS
        .into_iter()
        .map(|method| (method, roles.done(method).map(|own| (clients(own), commits(method, own))).collect()))
        .filter(|(_, figures): &(_, Vec<_>)| !figures.is_empty())
        .collect();
    let counts = ssdlab_model::distinct(by_method.iter().flat_map(|(_, figures)| figures).map(|own| own.0));
    add_verdict(roles, out);
    let row = |(method, figures): &(&str, Vec<(f64, Metric)>)| {
        let cell = |count: &f64| Cell::of(figures.iter().find(|own| own.0 == *count).map(|own| &own.1));
        Row::named(*method, counts.iter().map(cell))
    };
    let names = counts.iter().map(|count| format!("{count} at once"));
    let headings: Vec<String> = ["wal_sync_method".to_owned()].into_iter().chain(names.clone()).collect();
    if !by_method.is_empty() {
        out.tables.push(Table::new("Commits per second", headings, by_method.iter().map(row).collect()));
    }
    let series = |(method, figures): &(&str, Vec<(f64, Metric)>)| {
        let place = |count: f64| counts.iter().position(|own| *own == count).unwrap_or(0) as f64;
        Series::of_metrics(*method, figures.iter().map(|(count, metric)| (place(*count), metric)))
    };
    let axis = Axis::linear("Commits per second", Unit::Plain);
    let chart = Chart::bars("commits", "Commits per second, by the number of clients", axis, names);
    out.charts.push(chart.with(by_method.iter().map(series)));
    out.metrics.extend(by_method.into_iter().flat_map(|(_, figures)| figures).map(|(_, metric)| metric));
}

fn add_verdict(roles: &Roles, out: &mut TestAnalysis) {
    let Some(alone) = roles.done(METHODS[0]).find(|own| clients(own) == 1.0) else { return };
    let figure =
        |key: String, label, figure, op| Metric::from_measurement(key, label, alone, figure, Some(op));
    let rate = figure(COMMITS.to_string(), "Commits per second, one client", Figure::Iops, Op::Write);
    let (kind, flushes) = (FLUSH_LATENCY.of("p99"), &alone.stats.flush);
    let tail =
        figure(kind.to_string(), "Flush latency for one client, p99", Figure::Percentile(99.0), Op::Flush);
    // A slow drive makes too few flushes for an exact percentile, and needs its answer most.
    let tail = tail.or_else(|| {
        let label = format!("Flush latency for one client, p99 of only {} flushes", flushes.ios);
        Some(kind.measured(label, flushes.latency.percentile(99.0)?.as_micros(), alone))
    });
    let Some((rate, tail)) = rate.zip(tail) else { return };
    let Some((commits, p99_us)) = rate.as_number().zip(tail.as_number()) else { return };
    let class = match () {
        () if commits < *limits().postgres_poor_commits => FitnessClass::Poor,
        () if commits < *limits().postgres_good_commits || p99_us >= *limits().etcd_flush_us => {
            FitnessClass::Marginal
        }
        () => FitnessClass::Good,
    };
    let fact = match class != FitnessClass::Poor && Trust::of(&rate).may_flatter {
        true => FitnessFact::Unproven { job: "a database".to_owned() },
        false => FitnessFact::Postgres { commits, p99_us, class },
    };
    out.find(fact, [&rate.key, &tail.key]);
    out.metrics.extend([rate.headline(), tail.headline()]);
}
