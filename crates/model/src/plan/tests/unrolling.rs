//! Parameters, loops, states and suites.

use super::{valid, workloads};
use crate::plan::{Figure, Rate, Step};
use crate::request::Data;
use crate::units::{Bytes, Extent, Nanos};

#[test]
fn sweeps_give_coordinates_and_words_give_separate_curves() {
    let plan = valid(
        r#"[[steps]]
           sweep = { rw = "read, write", bs = "1MB..2MB x2" }
           repeat = 2
           rw = "$rw"
           bs = "$bs"
           ios = 1"#,
        &[],
    );
    let tags: Vec<_> = workloads(&plan).into_iter().map(|(tag, _)| tag).collect();
    let places: Vec<_> =
        tags.iter().map(|tag| (tag.id.as_str(), tag.at["bs"] as u64 >> 20, tag.at["run"])).collect();
    assert_eq!(
        places[..5],
        [("read", 1, 1.0), ("read", 1, 2.0), ("read", 2, 1.0), ("read", 2, 2.0), ("write", 1, 1.0)]
    );
    assert_eq!(tags[7].label, "2 MiB sequential write, QD1, run 2");
    assert_eq!(plan.name, "mine");
}

#[test]
fn two_like_steps_get_different_ids() {
    let plan =
        valid(r#"steps = [{ rw = "read", bs = "4k", ios = 1 }, { rw = "read", bs = "8k", ios = 1 }]"#, &[]);
    assert_eq!(
        workloads(&plan).iter().map(|(tag, _)| tag.id.as_str()).collect::<Vec<_>>(),
        ["read", "read_2"]
    );
}

const SPARE: &str = r#"
method = "Runs for $time; costs $$5."
[params]
time = "90s"
half = "${time / 2}"
spare = ["0%", "12%"]
again = false
[[steps]]
sweep = { spare = "$spare" }
rw = "randwrite"
bs = "4k"
span = "${100% - spare}"
time = "$half"
[[steps]]
when = "$again"
do = "trim""#;

#[test]
fn parameters_compute_and_read_well() {
    let plan = valid(SPARE, &[]);
    let (tag, stream) = workloads(&plan)[1];
    assert_eq!((stream.span, stream.limit.time), (Extent::Percent(88.0), Some(Nanos::secs(45))));
    assert_eq!(tag.label, "4 KiB random write, QD1, spare 12%");
    assert_eq!(plan.tests[0].method, "Runs for 1 min 30 s; costs $5.");
    assert_eq!(plan.tests[0].params["spare"], "0%, 12%");
    assert_eq!(plan.tests[0].steps.len(), 2);
}

#[test]
fn set_takes_values_as_people_type_them() {
    let plan = valid(SPARE, &["mine.time=10m", "spare = 0,25,50", "again=yes"]);
    let (_, stream) = workloads(&plan)[2];
    assert_eq!((stream.span, stream.limit.time), (Extent::Percent(50.0), Some(Nanos::secs(300))));
    assert_eq!(plan.tests[0].steps.last(), Some(&Step::Trim));
}

#[test]
fn a_value_from_the_command_line_is_never_substituted() {
    let plan =
        valid("params.trace = 'x'\nsteps = [{ do = 'replay', trace = '$trace' }]", &["trace=/a/$b=c.csv"]);
    assert!(matches!(&plan.tests[0].steps[0], Step::Replay { replay, .. } if replay.trace == "/a/$b=c.csv"));
}

#[test]
fn states_are_spelled_out() {
    let steps = |state: &str| valid(&format!("steps = [{{ state = '{state}' }}]"), &[]).tests.remove(0).steps;
    let fill = |percent, passes| Step::Fill { span: Extent::Percent(percent), data: Data::Random, passes };
    assert_eq!(steps("fresh"), [Step::Erase]);
    assert_eq!(steps("0% full"), [Step::Erase]);
    assert_eq!(steps("Full"), [Step::Erase, fill(100.0, 1)]);
    assert_eq!(steps("75 % full"), [Step::Erase, fill(75.0, 1)]);
    let steady = steps("75% steady");
    assert_eq!(steady[..2], [Step::Erase, fill(75.0, 1)]);
    let Step::UntilSteady {
        steps,
        judge,
        max_rounds: 25,
        preconditioning: crate::plan::Preconditioning::Quick,
    } = &steady[2]
    else {
        panic!("{steady:?}")
    };
    let Step::Workload { tag, workload } = &steps[0] else { panic!("{steps:?}") };
    assert!(tag.preparation && tag.matches(&judge.id, &judge.at));
    assert_eq!(workload.describe(), "4 KiB random write, QD32");
    assert_eq!(workload.streams[0].span, Extent::Percent(75.0));
}

#[test]
fn rates_are_in_iops_bytes_or_shares() {
    let plan = valid(
        r#"[[steps]]
           sweep = { rate = ["2000", "100MB/s", "1 MiB/s", "50% of first"] }
           id = "first"
           rw = "read"
           bs = "4k"
           rate = "$rate"
           ios = 1"#,
        &[],
    );
    let rates: Vec<_> = workloads(&plan).iter().filter_map(|(_, stream)| stream.rate.clone()).collect();
    let share = Rate::PercentOf { id: "first".to_owned(), percent: 50.0 };
    assert_eq!(
        rates,
        [Rate::Iops(2000.0), Rate::BytesPerSecond(1e8), Rate::BytesPerSecond(1_048_576.0), share]
    );
}

#[test]
fn a_metrics_key_implies_its_figure() {
    let plan = valid(
        r#"steps = [{ rw = "read", bs = "4k", ios = 1 }]
           metrics = [{ sweep = { unit = "mb_per_s, iops, us, p99.9_us, max_us" }, key = "a_$unit", of = "read" }]"#,
        &[],
    );
    let figures: Vec<_> =
        plan.tests[0].presentation.metrics.iter().map(|metric| metric.pick.figure).collect();
    use Figure::*;
    assert_eq!(figures, [MbPerS, Iops, MeanLatency, Percentile(99.9), MaxLatency]);
}

#[test]
fn a_suite_mixes_built_in_tests_with_its_own_and_set_has_the_last_word() {
    let plan = valid(
        r#"repeats = 3
           tests = [
             "peak",
             { use = "flush", name = "slow", params = { time = "1s", bs = "8k" } },
             { name = "own", file_size = "2GiB", steps = [{ do = "trim" }] },
           ]"#,
        &["slow.time=2s"],
    );
    assert_eq!(plan.tests.iter().map(|test| test.name.as_str()).collect::<Vec<_>>(), ["peak", "slow", "own"]);
    assert_eq!((plan.repeats, plan.file_size), (3, Some(Bytes::gib(2))));
    let (_, flush) = workloads(&plan).pop().unwrap();
    assert_eq!((flush.limit.time, flush.mix[0].size), (Some(Nanos::secs(2)), Bytes::kib(8)));
}
