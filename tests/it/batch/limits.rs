//! `review --limits`, `judge` and `limits`.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{DRIVE, READS, SLOW, inside, journal, json_at, of_each, with_plan};
use crate::support::{Expect, number, tool};

pub fn write_limits(folder: &TempDir, limits: &[&str]) {
    let limits: String =
        limits.iter().map(|limit| format!("[[limit]]\n{}\n", limit.replace("; ", "\n"))).collect();
    fs::write(folder.path().join("limits.toml"), format!("ssdlab_limits = 1\n{limits}")).unwrap();
}

fn verdicts(drive: &Value) -> Vec<&str> {
    drive["limits"].as_array().unwrap().iter().map(|limit| limit["verdict"].as_str().unwrap()).collect()
}

#[test]
fn the_outcome_is_the_same_in_the_status_the_json_the_page_and_later() {
    let folder = with_plan(&[READS]);
    write_limits(&folder, &["metric = 'first.read_iops'; min = 1900; max = 2100"]);
    let review = |targets: &str, out: &str| {
        inside(&folder, &format!("review {targets} --plan plan.toml --limits limits.toml --out {out}"))
    };
    assert_eq!(json_at(0, review(DRIVE, "good"))["passed"], true);
    let slow = json_at(1, review(SLOW, "slow"));
    assert_eq!(
        (verdicts(&slow), &slow["limits"][0]["value"]),
        (vec!["fail"], &slow["tests"]["first"]["metrics"]["read_iops"])
    );
    assert!(
        fs::read_to_string(folder.path().join("slow/report.html"))
            .unwrap()
            .contains("The drive does not pass.")
    );
    inside(&folder, "resume slow").fails(1, &["did not pass"]);

    let tray = json_at(1, review(&format!("{DRIVE} {SLOW}"), "tray"));
    assert_eq!((&tray["passed"], of_each(&tray, "/passed")), (&json!(false), json!([true, false])));
    assert_eq!(of_each(&json_at(1, inside(&folder, "judge tray")), "/limits"), of_each(&tray, "/limits"));
    write_limits(&folder, &["metric = 'first.read_iops'; min = 1000"]);
    assert!(inside(&folder, "judge tray --limits limits.toml").succeeds().contains("All 2 drives pass."));
    assert!(
        inside(&folder, "report tray --limits limits.toml --out -").succeeds().contains("All 2 drives pass.")
    );
}

#[test]
fn a_figure_that_is_missing_mistyped_unfinished_or_distrusted_never_passes() {
    let cached = "{ rw = 'randread', bs = '4k', span = '1MiB', ios = 50000, buffered = true }";
    let folder = with_plan(&[READS, cached, READS]);
    inside(&folder, "review . --size 1MiB --plan plan.toml --out result").succeeds();
    let whole = journal(&folder.path().join("result"));
    fs::write(folder.path().join("result/journal.jsonl"), &whole[..whole.rfind("{\"test_ended").unwrap()])
        .unwrap();
    write_limits(
        &folder,
        &["first.read_ipos", "fourth.read_iops", "second.read_iops", "third.read_iops"]
            .map(|metric| format!("metric = '{metric}'; min = 0"))
            .each_ref()
            .map(String::as_str),
    );
    let judged = json_at(1, inside(&folder, "judge result --limits limits.toml"));
    let drive = &judged["drives"][0];
    assert_eq!(verdicts(drive), ["missing"; 4]);
    for (index, why) in
        ["`first.read_iops`", "has no `fourth", "warns of `cached`", "did not finish"].iter().enumerate()
    {
        assert!(drive["limits"][index]["text"].as_str().unwrap().contains(why), "{drive:#}");
    }
}

#[test]
fn a_drive_that_failed_or_warns_does_not_pass_on_its_other_figures() {
    let folder = with_plan(&[READS, READS]);
    write_limits(&folder, &["metric = 'first.read_iops'; min = 1"]);
    inside(&folder, &format!("review {DRIVE} --plan plan.toml --limits limits.toml --out result")).succeeds();
    let whole = journal(&folder.path().join("result"));
    let (before, after) = whole.rsplit_once("\"status\":\"done\"").unwrap();
    let failure = r#"{"failed":{"code":"media_error","private":"a read failed: media error"}}"#;
    let failed = format!("{before}\"status\":{failure}{after}");
    for (changed, problem) in
        [(whole.replace("\"alerts\":[]", "\"alerts\":[\"worn\"]"), "worn"), (failed, "media error")]
    {
        fs::write(folder.path().join("result/journal.jsonl"), changed).unwrap();
        let drive = json_at(1, inside(&folder, "judge result"))["drives"][0].take();
        assert!(verdicts(&drive) == ["pass"] && drive["problems"].to_string().contains(problem), "{drive:#}");
    }
    let resumed = json_at(1, inside(&folder, "resume result"));
    assert!(
        resumed["complete"] == true && resumed["problems"].to_string().contains("In an earlier try"),
        "{resumed:#}"
    );
}

#[test]
fn a_limit_that_the_plan_cannot_give_is_refused_before_anything_is_made() {
    let folder = with_plan(&[READS]);
    for (plan, metric, cause) in [
        ("--plan plan.toml", "first.read_ipos", "first.read_iops"),
        ("--plan plan.toml", "first.write_iops", "does not give"),
        ("--plan plan.toml", "first.flush_p99_us", "does not give"),
        ("--plan quick", "consistency.steady_iops", "does not run"),
        ("--only consistency", "consistency.cache_bytes", "does not give"),
        ("--only four-corners", "four-corners.random_read_watts", "power meter"),
        ("--only spare-area", "spare-area.steady_iops_25_percent", "would be skipped"),
    ] {
        write_limits(&folder, &[&format!("metric = '{metric}'; min = 1")]);
        for targets in ["new", "new other"] {
            let review = format!("review {targets} --size 1MiB {plan} --limits limits.toml --out result");
            inside(&folder, &review).fails(2, &[metric, cause]);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        }
    }
}

#[test]
fn drafted_limits_pass_the_good_drives_and_fail_one_beyond_the_margin() {
    let folder = with_plan(&[READS]);
    let good = json_at(0, inside(&folder, &format!("review {DRIVE} {DRIVE} --plan plan.toml --out good")));
    inside(&folder, &format!("review {SLOW} --plan plan.toml --name a\u{1}b --out slow")).succeeds();
    inside(&folder, "limits good --out limits.toml").succeeds();
    let judged = json_at(1, inside(&folder, "judge good slow --limits limits.toml"));
    assert_eq!(of_each(&judged, "/passed"), json!([true, true, false]));
    let worst = number(&good["drives"][0]["result"]["tests"]["first"]["metrics"]["read_iops"]);
    assert!((0.89..=0.9).contains(&(number(&judged["drives"][0]["limits"][0]["min"]) / worst)));

    // A draft is ours until it is edited.
    inside(&folder, "limits good --margin 5 --out limits.toml").succeeds();
    let draft = fs::read_to_string(folder.path().join("limits.toml")).unwrap();
    fs::write(folder.path().join("limits.toml"), draft.replace("min = 1", "min = 2")).unwrap();
    inside(&folder, "limits good slow --margin 0 --out limits.toml").fails(2, &["--force"]);
    inside(&folder, "limits good slow --margin 0 --out limits.toml --force").succeeds();
    inside(&folder, "judge good slow --limits limits.toml").succeeds();
    assert!(fs::read_to_string(folder.path().join("limits.toml")).unwrap().contains("[simulated]"));
}

#[test]
#[ignore = "needs xmllint, and the schema that .ci/run names in JUNIT_SCHEMA"]
fn junit_is_valid_and_keeps_a_name_as_text() {
    const NAME: &str = "<b>\"A&B\"</b> ]]> <!-- \u{1b}";
    let folder = with_plan(&[READS]);
    write_limits(
        &folder,
        &["metric = 'first.read_iops'; min = 1900", "metric = 'first.read_p99_us'; equals = true"],
    );
    let review = format!(
        "review {DRIVE} {SLOW} --plan plan.toml --limits limits.toml --junit junit.xml --out tray --name"
    );
    inside(&folder, &review).arg(NAME).exits(1);
    let file = folder.path().join("junit.xml").display().to_string();
    tool("xmllint", ["--noout", "--schema", &std::env::var("JUNIT_SCHEMA").unwrap(), &file]);
    let ask = |path: &str| tool("xmllint", ["--xpath", path, &file]);
    assert!(ask("string(//testsuite[2]/@name)").starts_with(NAME.trim_end_matches('\u{1b}')));
    let counts = ["count(//testcase)", "count(//failure)", "count(//error)"].map(ask);
    assert_eq!(counts, ["6", "1", "2"]);
    assert_eq!(
        counts,
        ["tests", "failures", "errors"].map(|name| ask(&format!("string(/testsuites/@{name})")))
    );
    inside(&folder, &review).arg(NAME).exits(2);
    tool("xmllint", ["--noout", "--schema", &std::env::var("JUNIT_SCHEMA").unwrap(), &file]);
}
