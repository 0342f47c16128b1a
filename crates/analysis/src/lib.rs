//! Pure functions from a stored review to metrics, findings, warnings and charts.

mod ai;
pub mod audit;
mod benchmarks;
mod chart;
mod charts;
pub mod compare;
mod declared;
mod drive;
pub mod findings;
mod fitness;
#[cfg(test)]
#[path = "../../../tests/support/reviews.rs"]
mod fixtures;
pub mod judge;
mod metric;
mod model;
mod monitoring;
mod notes;
mod postgres;
mod power;
mod power_cut;
mod remarks;
mod repeats;
mod roles;
mod scan;
pub mod series;
mod steadiness;
pub mod table;
#[cfg(test)]
mod tests;
mod traces;
mod undeclared;
pub mod warnings;

pub use chart::*;
pub use drive::questions::is_answered;
pub use findings::{Finding, Tone};
pub use judge::{check, qualify};
use metric::catalogue;
pub use metric::*;
pub use model::*;
pub use remarks::*;
use roles::Roles;
pub use table::Table;
use table::{Cell, Row};
pub use traces::trace_sizes;

use ssdlab_model::plan::Analysis;
use ssdlab_model::result::{Review, Status, TestRun};

pub fn analyse(review: Review) -> Analysed {
    let mut runs: Vec<Vec<(&TestRun, TestAnalysis)>> = vec![Vec::new(); review.header.plan.tests.len()];
    for run in &review.runs {
        if let Some(repeats) = runs.get_mut(run.test) {
            repeats.push((run, analyse_run(&review, run)));
        }
    }
    let tests =
        runs.into_iter().zip(&review.header.plan.tests).map(|(runs, test)| repeats::merge(test, runs));
    let mut tests: Vec<TestAnalysis> = tests.collect();
    fitness::drop_settled_doubts(&mut tests);
    Analysed { check: check::answer(&review, &tests), tests, review }
}

fn analyse_run(review: &Review, run: &TestRun) -> TestAnalysis {
    let test = review.test_of(run);
    let presentation = &test.presentation;
    let mut out = TestAnalysis {
        name: test.name.clone(),
        title: test.title.clone(),
        status: run.status.clone(),
        metrics: declared::metrics(test, run),
        charts: presentation.charts.iter().map(|spec| charts::draw(spec, run)).collect(),
        ..TestAnalysis::default()
    };
    let rounds = steadiness::of(review, run);
    warnings::collect(run, &mut out);
    if !matches!(run.status, Status::Skipped(_)) {
        notes::add(review, run, &rounds, &mut out);
    }
    if presentation.analysis.is_none() {
        undeclared::add(review, run, &mut out);
    }
    for analysis in presentation.analyses() {
        let earlier = out.charts.len();
        analyser(analysis)(&Roles::new(review, run, analysis), &mut out);
        let (earlier, own) = out.charts.split_at_mut(earlier);
        for chart in own.iter_mut().filter(|chart| earlier.iter().any(|other| other.id == chart.id)) {
            chart.id = format!("{}-{}", analysis.description().name, chart.id);
        }
    }
    fitness::add_flushes(review, run, &mut out);
    traces::describe(run, &mut out);
    monitoring::analyse(review, run, &mut out);
    power::analyse(review, run, &mut out);
    steadiness::doubt_unsteady(&rounds, &mut out);
    warnings::gather_uneven(&mut out);
    drop_undetermined(&mut out);
    out
}

/// Each adds to the test's analysis what one run shows, finished or not.
fn analyser(analysis: Analysis) -> fn(&Roles, &mut TestAnalysis) {
    match analysis {
        Analysis::Compressibility => drive::compression::analyse,
        Analysis::Consistency => drive::consistency::analyse,
        Analysis::SpareArea => drive::spare_area::analyse,
        Analysis::Trim => drive::trim::analyse,
        Analysis::TrimStall => drive::trim_stall::analyse,
        Analysis::WriteCache => drive::write_cache::analyse,
        Analysis::HeatSoak => drive::heat_soak::analyse,
        Analysis::IdleWake => drive::idle_wake::analyse,
        Analysis::Snia => drive::snia::analyse,
        Analysis::Apps => traces::apps::analyse,
        Analysis::Ai => ai::analyse,
        Analysis::StorageBench => traces::storage_bench::analyse,
        Analysis::FillStates => traces::fill_states::analyse,
        Analysis::DegradeRecover => traces::degrade::analyse,
        Analysis::DirectoryCopy => traces::copy::analyse,
        Analysis::Capacity => check::capacity::analyse,
        Analysis::RatedSpeed => check::speed::analyse,
        Analysis::Scan => scan::analyse,
        Analysis::Crystal => benchmarks::crystal::analyse,
        Analysis::AsSsd => benchmarks::as_ssd::analyse,
        Analysis::Atto => benchmarks::atto::analyse,
        Analysis::Anvil => benchmarks::anvil::analyse,
        Analysis::Hdtach => benchmarks::hdtach::analyse,
        Analysis::Etcd => fitness::etcd,
        Analysis::CephJournal => fitness::ceph_journal,
        Analysis::Postgres => postgres::analyse,
        Analysis::PowerCut => power_cut::analyse,
        Analysis::Yabs => benchmarks::yabs::analyse,
        Analysis::Imported => benchmarks::imported::analyse,
        // Every test gets these two, wherever it verifies or has a meter; asking makes them its main figures.
        Analysis::Verify | Analysis::Power => |_, _| {},
    }
}

/// What could not be determined is absent, so that no report has to draw a NaN or an empty chart.
fn drop_undetermined(out: &mut TestAnalysis) {
    out.metrics.retain(|metric| metric.as_number().is_none_or(f64::is_finite));
    for chart in &mut out.charts {
        for series in &mut chart.series {
            series.points.retain(|(x, y)| x.is_finite() && y.is_finite());
        }
        chart.lost_series = chart.series.iter().any(|series| series.points.is_empty());
        chart.series.retain(|series| !series.points.is_empty());
    }
    out.charts.retain(|chart| !chart.series.is_empty());
}
