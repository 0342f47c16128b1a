//! Pure functions from a stored review to metrics, findings, warnings and charts.

pub mod audit;
mod charts;
pub mod compare;
mod declared;
mod drive;
mod familiar;
pub mod figures;
#[cfg(test)]
#[path = "../../../tests/support/reviews.rs"]
mod fixtures;
mod model;
mod monitoring;
mod notes;
mod power;
mod repeats;
pub mod series;
#[cfg(test)]
mod tests;
mod traces;
mod undeclared;
pub mod warnings;

pub use model::*;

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
    let tests = tests.collect();
    Analysed { tests, review }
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
    warnings::collect(run, &mut out);
    if !matches!(run.status, Status::Skipped(_)) {
        notes::add(review, run, &mut out);
    }
    use Analysis::*;
    match presentation.analysis {
        None => undeclared::add(review, run, &mut out),
        Some(Compressibility | Consistency | SpareArea | Trim | WriteCache | HeatSoak | IdleWake | Snia) => {
            drive::analyse(review, run, &mut out);
        }
        Some(StorageBench | FillStates | DegradeRecover | DirectoryCopy) => {
            traces::analyse(review, run, &mut out)
        }
        Some(Crystal | AsSsd | Atto | Anvil | Hdtach | Imported) => familiar::analyse(review, run, &mut out),
        Some(Verify | Power) => {}
    }
    traces::describe(run, &mut out);
    monitoring::analyse(review, run, &mut out);
    power::analyse(review, run, &mut out);
    warnings::doubt_unsteady(run, &mut out);
    drop_undetermined(&mut out);
    out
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
