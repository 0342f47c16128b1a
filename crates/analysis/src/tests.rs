//! Analysis of reviews whose measurements are made up, so that every figure is known.

use ssdlab_model::plan::{Selection, Step, parse};
use ssdlab_model::result::*;
use ssdlab_model::units::{Bytes, Nanos};

use super::*;
use crate::fixtures::measured;

/// One finished run for each list of rates.
fn review(plan: &str, rates: &[&[u64]]) -> Review {
    let mut plan = parse(plan, "mine.toml", &Selection::default()).unwrap();
    plan.repeats = rates.len() as u32;
    let run = |(repeat, rates): (usize, &&[u64])| {
        let steps = Step::flatten(&plan.tests[0].steps).into_iter().filter(|step| step.tag().is_some());
        let measurements = steps.zip(*rates).map(|(step, iops)| measured(step, *iops)).collect();
        TestRun { repeat: repeat as u32, status: Status::Done, measurements, ..TestRun::default() }
    };
    let runs = rates.iter().enumerate().map(run).collect();
    Review { header: Header { plan, ..Header::default() }, runs, ..Review::default() }
}

fn only_test(review: Review) -> TestAnalysis {
    analyse(review).tests.remove(0)
}

fn number(test: &TestAnalysis, key: &str) -> Option<f64> {
    test.metric(key)?.as_number()
}

const STEPS: &str =
    r#"steps = [{ sweep = { qd = "1,2,4" }, id = "r", rw = "randread", bs = "4k", qd = "$qd", time = 3 }]"#;
const DECLARED: &str = r#"
metrics = [
  { key = "qd1_mb_per_s", of = "r", at = { qd = 1 } },
  { key = "best_iops", of = "r", combine = "best" },
  { key = "best_mean_us", of = "r", combine = "best" },
  { key = "worst_percent", of = "r", combine = "worst", figure = "iops", percent_of = "best_iops" },
  { key = "all_iops", of = "r" },
  { key = "all_p50_us", of = "r" },
  { key = "all_p99.9_us", of = "r" },
  { key = "all_p99.99_us", of = "r" },
  { key = "write_iops", of = "r", op = "write" },
]
charts = [{ x = "qd", figure = "iops", series = [{ of = "r" }] }, { kind = "time", figure = "iops", series = [{ of = "r" }] }]"#;

fn sweep(rates: &[&[u64]]) -> Review {
    review(&format!("{STEPS}{DECLARED}"), rates)
}

#[test]
fn declared_figures_are_picked_pooled_and_ranked() {
    let test = only_test(sweep(&[&[1000, 4000, 2500]]));
    let figures: Vec<_> =
        test.metrics.iter().map(|metric| (metric.key.as_str(), metric.as_number().unwrap())).collect();
    // 22,500 requests bear p99.9 but not p99.99, and there were no writes.
    let expected = [
        ("qd1_mb_per_s", 4.096),
        ("best_iops", 4000.0),
        ("best_mean_us", 250.0),
        ("worst_percent", 25.0),
        ("all_iops", 2500.0),
        ("all_p50_us", 250.0),
        ("all_p99.9_us", 1000.0),
    ];
    assert_eq!(figures, expected);
    assert_eq!(test.metrics[1].series, [4000.0; 3]);
    assert_eq!(test.charts[0].series[0].points, [(1.0, 1000.0), (2.0, 4000.0), (4.0, 2500.0)]);
    assert_eq!(test.charts[1].series[0].points[2..4], [(3.0, 1000.0), (4.0, 4000.0)]);
}

#[test]
fn a_skipped_step_is_a_note_and_never_a_zero() {
    let mut review = sweep(&[&[1000, 4000, 2500]]);
    let first = &mut review.runs[0].measurements[0];
    *first = Measurement {
        tag: first.tag.clone(),
        outcome: Outcome::Skipped(Skip::EmptyTrace),
        ..Default::default()
    };
    let test = only_test(review);
    assert_eq!((number(&test, "qd1_mb_per_s"), number(&test, "worst_percent")), (None, Some(62.5)));
    assert_eq!(test.charts[0].series[0].points.len(), 2);
    assert!(
        test.notes.contains(&Note::Skipped {
            label: "4 KiB random read, QD1".into(),
            more: 0,
            reason: "the trace or its span is empty".into()
        }),
        "{:?}",
        test.notes
    );
}

#[test]
fn half_a_sweep_has_no_best_but_its_samples_are_drawn() {
    let mut review = sweep(&[&[1000, 4000]]);
    review.runs[0].status = Status::Pending;
    review.runs[0].measurements[1].outcome = Outcome::Unfinished;
    let test = only_test(review);
    assert_eq!(test.metrics.iter().map(|metric| metric.key.as_str()).collect::<Vec<_>>(), ["qd1_mb_per_s"]);
    assert_eq!((test.charts[0].series[0].points.len(), test.charts[1].series[0].points.len()), (1, 6));
}

#[test]
fn repeats_are_averaged_without_the_one_that_failed() {
    let mut review = sweep(&[&[1, 1, 1000], &[1, 1, 3000], &[1, 1, 9000]]);
    review.runs[2].status = Status::Failed(Failure::default());
    let test = only_test(review);
    assert_eq!(test.status, Status::Failed(Failure::default()));
    assert_eq!(number(&test, "best_iops"), Some(2000.0));
    assert_eq!(test.metric("best_iops").unwrap().repeats, [1000.0, 3000.0]);
}

#[test]
fn repeats_that_disagree_give_no_verdict() {
    let run = |flag| TestAnalysis {
        status: Status::Done,
        metrics: vec![Metric::flag("a", "A", flag)],
        ..Default::default()
    };
    let done = TestRun { status: Status::Done, ..TestRun::default() };
    let merge =
        |flags: [bool; 2]| repeats::merge(&Default::default(), flags.map(|flag| (&done, run(flag))).to_vec());
    assert_eq!(merge([true, true]).metrics[0].value, Value::Flag(true));
    assert!(merge([true, false]).metrics.is_empty());
}

#[test]
fn a_warning_reaches_only_the_figures_that_it_concerns() {
    let mut review = sweep(&[&[1000, 4000, 2500]]);
    review.runs[0].measurements[1].evidence.fallback = Some("io_uring is blocked".into());
    let test = only_test(review);
    let code = WarningCode::EngineFallback;
    let doubted = |key| test.metric(key).unwrap().has(code);
    assert!(doubted("best_iops") && doubted("worst_percent") && !doubted("qd1_mb_per_s"));
    let curve = &test.charts[0].series[0];
    assert_eq!([1.0, 2.0, 4.0].map(|depth| curve.warnings_at(depth).len()), [0, 1, 0]);
    let warning = test.warnings.iter().find(|warning| warning.code() == code).unwrap();
    assert_eq!(warning.measurements, ["4 KiB random read, QD2"]);
}

#[test]
fn with_nothing_declared_every_measurement_has_figures_and_a_chart() {
    let test = only_test(review(STEPS, &[&[1000, 4000, 2500]]));
    assert_eq!((number(&test, "r_qd2_iops"), number(&test, "r_qd4_mean_us")), (Some(4000.0), Some(400.0)));
    assert_eq!((test.charts[0].id.as_str(), test.charts[0].y.unit), ("by-qd", Unit::Iops));
    let cells: Vec<String> = test.tables[0].rows[0].cells.iter().map(crate::Cell::display).collect();
    assert_eq!(cells[..3], ["4 KiB random read, QD1", "4.10", "1,000"]);

    let single =
        only_test(review("steps = [{ rw = 'write', bs = '1m', time = 3, repeat = 2 }]", &[&[100, 300]]));
    assert_eq!(number(&single, "write_iops"), Some(200.0));
    assert!(single.metric("write_mb_per_s").unwrap().headline && !single.charts.is_empty());
}

#[test]
fn erasing_a_file_is_labelled_and_unsteady_rounds_are_doubted() {
    let mut review =
        review("steps = [{ state = 'steady' }, { rw = 'read', bs = '4k', time = 3 }]", &[&[10, 20]]);
    review.runs[0].events.push(Event::Rounds {
        judge: Default::default(),
        values: vec![1.0; 25],
        steady: false,
    });
    let on = |kind| {
        let mut review = review.clone();
        review.header.target.kind = kind;
        only_test(review)
    };
    assert_eq!(on(TargetKind::Folder).labels, [Label::FileBased]);
    let test = on(TargetKind::Device);
    assert!(test.labels.is_empty());
    assert!(test.metric("read_iops").unwrap().has(WarningCode::NotSteady));
}

#[test]
fn speed_by_position_survives_checkpoints_at_one_instant() {
    let checkpoints = [(1, 1), (1, 2), (2, 4), (4, 5)].map(|(second, megabytes)| Checkpoint {
        at: Nanos::secs(second),
        bytes: Bytes(megabytes * 1_000_000),
    });
    let measurement = Measurement { checkpoints: checkpoints.to_vec(), ..Measurement::default() };
    assert_eq!(series::by_position(&measurement), [(1e6, 1.0), (4e6, 3.0), (5e6, 0.5)]);
}
