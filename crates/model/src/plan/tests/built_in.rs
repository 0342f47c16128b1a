//! The plans that ship, and those that the manual shows.

use super::{valid, workloads};
use crate::plan::{Plan, Selection, builtin, load, to_toml};
use crate::request::Op;
use crate::units::{Bytes, Extent, Nanos};

#[track_caller]
fn built_in(name: &str) -> Plan {
    load(&Selection { plan: Some(name.to_owned()), ..Selection::default() })
        .unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn each_loads_under_its_name_explains_itself_and_prints_back() {
    for name in builtin::names() {
        let plan = built_in(name);
        assert_eq!(plan.name, name);
        for test in &plan.tests {
            assert!(test.title != test.name && !test.method.is_empty(), "{name}: {}", test.name);
        }
        assert!(valid(&to_toml(&plan), &[]) == plan, "{name}");
    }
}

#[test]
fn quick_is_the_default_and_only_picks_from_full() {
    assert_eq!(load(&Selection::default()), Ok(built_in("quick")));
    let only = load(&Selection { only: vec!["flush, peak".to_owned()], ..Selection::default() }).unwrap();
    assert_eq!(only.name, "full");
    assert_eq!(built_in("full").tests.len(), 26);
    assert_eq!(only.tests, [built_in("peak").tests, built_in("flush").tests].concat());
}

#[test]
fn only_apps_is_the_whole_test_whatever_the_plan() {
    let apps = built_in("apps");
    for plan in [None, Some("quick"), Some("evening"), Some("demo"), Some("etcd")] {
        let selection = Selection {
            plan: plan.map(str::to_owned),
            only: vec!["apps".to_owned()],
            ..Selection::default()
        };
        let only = load(&selection).unwrap();
        assert_eq!((&only.tests, only.file_size), (&apps.tests, apps.file_size), "{plan:?}");
    }
}

#[test]
fn only_the_synthesised_traces_are_titled_so() {
    assert_eq!(built_in("storage-bench").title, "Synthesised Storage Bench");
    let set = vec!["trace=work.ssdtrace".to_owned()];
    let own =
        load(&Selection { plan: Some("storage-bench".to_owned()), set, ..Selection::default() }).unwrap();
    assert_eq!(own.title, "Replay of your own trace");
}

#[test]
fn a_test_file_follows_the_size_of_the_model() {
    let set = vec!["size=20GB".to_owned()];
    let plan = load(&Selection { plan: Some("ai".to_owned()), set, ..Selection::default() }).unwrap();
    assert!((20_000_000_000..20_002_000_000).contains(&plan.file_size.unwrap().0));
}

#[test]
fn a_state_that_is_reused_is_printed_and_must_be_a_filled_one() {
    assert!(built_in("apps-used").tests[0].reuses_state);
    let text = "reuse_state = true\nsteps = [{ state = 'fresh' }]";
    let error = crate::plan::parse(text, "mine.toml", &Selection::default()).unwrap_err();
    assert!(error.to_string().contains("only a full or a steady state can be reused"), "{error}");
}

#[test]
fn quick_is_bounded_in_time_span_and_wear() {
    let plan = built_in("quick");
    let (mut time, mut written) = (Nanos::ZERO, 0);
    for (tag, stream) in workloads(&plan) {
        let span = stream.span.of(Bytes::gib(4096));
        assert!(matches!(stream.span, Extent::UpTo(_)) && span <= Bytes::gib(1), "{}", tag.label);
        assert!(stream.limit.time.is_some() || tag.preparation, "{}", tag.label);
        time += stream.limit.time.unwrap_or_default();
        if stream.does(Op::Write) {
            written += stream.limit.bytes.unwrap().of(span).0;
        }
    }
    assert!(time <= Nanos::secs(65), "{time}");
    assert!(written <= 45_000_000_000, "{written}");
}

#[test]
fn the_classic_tests_follow_their_published_methods() {
    let summary = |name| -> Vec<String> {
        let line = |stream: &crate::plan::Stream| {
            format!("{} over {} for {}", stream.describe(), stream.span, stream.limit.time.unwrap())
        };
        workloads(&built_in(name)).into_iter().map(|(_, stream)| line(stream)).collect()
    };
    assert_eq!(
        summary("four-corners"),
        [
            "128 KiB sequential read, QD1 over 100% for 1 min",
            "4 KiB random read, QD3 over up to 8 GB for 3 min",
            "128 KiB sequential write, QD1 over 100% for 1 min",
            "4 KiB random write, QD3 over up to 8 GB for 3 min",
            "4 KiB random write, QD32 over up to 8 GB for 3 min",
        ]
    );
    let sizes = summary("transfer-size");
    assert_eq!(sizes.len(), 36);
    assert!(
        sizes[0].starts_with("512 B sequential read, QD4")
            && sizes[35].starts_with("64 MiB sequential write")
    );
    assert!(summary("queue-depth")[17].starts_with("4 KiB random write, QD256"));
    assert_eq!(summary("mixed").len(), 22);
}

#[test]
fn the_manuals_whole_examples_load() {
    let blocks = include_str!("../../../../../docs/reference/plan-language.md").split("```toml\n").skip(1);
    let examples =
        blocks.filter_map(|rest| rest.split("```").next()).filter(|text| text.starts_with("version"));
    assert_eq!(
        examples.map(|text| valid(text, &[]).name).collect::<Vec<_>>(),
        ["database", "nightly", "pour"]
    );
}
