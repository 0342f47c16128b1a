//! Mistakes, and files past the limits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::read;
use crate::error::ErrorKind;
use crate::plan::builtin;

#[track_caller]
fn assert_refused(text: &str, set: &[&str], phrases: &[&str]) {
    let error = read(text, set).err().unwrap_or_else(|| panic!("this was accepted:\n{text}"));
    assert_eq!(error.kind(), ErrorKind::Input);
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "`{phrase}` is not in:\n{error}");
    }
}

const STEP: &str = "[[steps]]\nrw = 'read'\nbs = '4k'\ntime = '1s'\n";

#[test]
fn a_mistake_is_shown_with_its_line_and_a_way_out() {
    for (line, advice) in [
        ("spam = '1g'", "did you mean `span`?"),
        ("iodepth = 4", "did you mean `qd`?"),
        ("qd = 0", "choose from 1 to 16384"),
        ("qd = 1.5", "not a whole number"),
        ("qd = [1, 2]", "give it a `sweep`"),
        ("qd = '$depth'", "define it under [params]"),
        ("span = '101%'", "up to 100%"),
        ("span = 4k", "straight quotes"),
        ("ramp = '5 parsecs'", "not a duration"),
        ("data = 'rnadom'", "not a kind of data"),
        ("do = 'wrokload'", "did you mean `workload`?"),
        ("do = 'sweep'", "as a key of any step"),
        ("read_percent = 70", "randrw"),
        ("align = 1000", "multiple of 512 B"),
        ("rate = '50% of nothing'", "no earlier step has the id `nothing`"),
        ("distribution = 'pareto:2'", "between 0 and 1"),
        ("sweep = { qd = '8..1 x2' }", "never reaches its end"),
        ("sweep = { qd = [] }", "has no values"),
        ("repeat = 0", "choose from 1 to"),
        ("background = true", "would never end"),
    ] {
        assert_refused(&format!("{STEP}{line}"), &[], &["mine.toml, line 5", line, advice]);
    }
}

#[test]
fn declarations_must_fit_the_steps() {
    for (declaration, advice) in [
        ("[[metrics]]\nkey = 'a'\nof = 'raed'", "did you mean `read`?"),
        ("[[metrics]]\nkey = 'a'\nof = 'read'\nat = { qd = 1 }", "has no coordinate `qd`"),
        ("[[metrics]]\nkey = 'a'\nof = 'read'\nstream = 'x'", "no stream named `x`"),
        ("[[metrics]]\nkey = 'a'\nof = 'read'\npercent_of = 'b'", "no earlier metric"),
        ("[[metrics]]\nkey = 'a'\nof = 'read'\nsweep = { n = '1..2' }", "two metrics"),
        ("[[charts]]\nseries = [{ of = 'read' }, { of = 'read', figure = 'iops' }]", "one unit"),
    ] {
        assert_refused(&format!("{STEP}{declaration}"), &[], &[advice]);
    }
    assert_refused(&format!("analysis = 'consistancy'\n{STEP}"), &[], &["did you mean `consistency`?"]);
}

#[test]
fn files_that_are_no_plan_or_a_newer_one() {
    assert_refused("", &[], &["`steps` is missing"]);
    assert_refused("steps = []", &[], &["no steps to run"]);
    assert_refused("[[steps]]\nrw = 'read'\nbs = '4k'", &[], &["line 1", "has no limit"]);
    assert_refused("version = 2\nfuture = true", &[], &["format version 2", "upgrade ssdlab"]);
    assert_refused("tests = ['peak', 'paek']", &[], &["did you mean `peak`?"]);
    assert_refused("tests = ['peak', 'peak']", &[], &["two tests are named `peak`"]);
    assert_refused("tests = [{ use = 'peak', params = { tmie = 1 } }]", &[], &["did you mean `time`?"]);
}

#[test]
fn a_bad_setting_is_quoted() {
    let suite = "tests = ['peak', 'flush']";
    assert_refused(suite, &["paek.time=1s"], &["--set paek.time=1s", "did you mean `peak`?"]);
    assert_refused(suite, &["peak.tmie=1s"], &["--set peak.tmie=1s", "did you mean `time`?"]);
    assert_refused(suite, &["flush.time=soon"], &["--set flush.time=soon", "`soon`"]);
    assert_refused(suite, &["flush.bs=100"], &["--set flush.bs=100", "block size"]);
    assert_refused(suite, &["flush.time"], &["TEST.KEY=VALUE"]);
    let unused = format!("params.extra = false\n{STEP}");
    assert_refused(&unused, &["extra=true"], &["would change nothing"]);
    assert_refused(&format!("{unused}unless = '$extra'"), &["extra=flase"], &["neither true nor false"]);
}

#[test]
fn nothing_unrolls_without_bound() {
    let nested = |depth: usize, keys: &str| {
        let inner = (0..depth)
            .fold("{ do = 'trim' }".to_owned(), |inner, _| format!("{{ {keys} steps = [{inner}] }}"));
        format!("steps = [{inner}]")
    };
    assert!(read(&nested(8, ""), &[]).is_ok());
    assert_refused(&nested(9, ""), &[], &["limit of 8"]);
    assert_refused(&nested(4, "repeat = 100,"), &[], &["limit of 50000 steps"]);
    assert_refused(
        &format!("{STEP}sweep = {{ a = '1..9999', b = '1..9999' }}"),
        &[],
        &["limit of 50000 steps"],
    );
    assert_refused("params.own = [{ steps = '$own' }]\nsteps = '$own'", &[], &["limit of 8"]);
    let doubling: String = (0..40).map(|n| format!("p{} = '$p{n}$p{n}'\n", n + 1)).collect();
    assert_refused(&format!("[params]\np0 = 'xx'\n{doubling}{STEP}"), &[], &["limit"]);
    let wordy = format!("{STEP}repeat = 40000\nid = '{}'", "x".repeat(1 << 18));
    assert_refused(&wordy, &[], &["limit of 2000000 values"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_plan_never_panics(
        name in prop::sample::select(vec!["flush", "working-set", "response-time"]),
        at: prop::sample::Index,
        removed in 0..6usize,
        inserted in r#"[-$\{\}\[\]"=.,%x0-9é€\n ]{0,3}"#,
    ) {
        let mut text = builtin::text(name).unwrap().to_owned();
        let start = text.floor_char_boundary(at.index(text.len()));
        text.replace_range(start..text.floor_char_boundary(start + removed), &inserted);
        prop_assert!(read(&text, &[]).err().is_none_or(|error| error.kind() == ErrorKind::Input));
    }
}
