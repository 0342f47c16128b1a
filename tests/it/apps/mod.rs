//! Replays of the recorded programs, and the plan `ai`. No test depends on the figures of one recording.

mod ai;
mod places;
mod verdicts;

use std::path::{Path, PathBuf};

use serde_json::Value;
use ssdlab_trace::Scenario;

use crate::support::{Expect, assert_within, number, scratch, ssdlab};

/// Large enough for every scenario to lie as it was recorded.
const MX100: &str = "sim:mx100-512,capacity=16GB";

fn review(arguments: &str) -> Value {
    let folder = scratch();
    ssdlab(&format!("review {arguments} --json")).current_dir(&folder).json()
}

/// The result's folder.
fn stored(folder: &Path, name: &str, arguments: &str) -> PathBuf {
    ssdlab(&format!("review {arguments} --name {name} --out {name}")).current_dir(folder).succeeds();
    folder.join(name)
}

fn measurements(test: &Value) -> impl Iterator<Item = &Value> {
    test["measurements"].as_array().unwrap().iter()
}

fn replays(test: &Value) -> impl Iterator<Item = &Value> {
    measurements(test).filter(|measurement| measurement["replay"]["scenario"].is_object())
}

fn busy_seconds(test: &Value, scenario: &str) -> f64 {
    number(&test["metrics"][format!("{scenario}_busy_seconds")])
}

#[test]
fn every_scenario_is_sent_as_it_was_recorded_and_the_score_follows_its_formula() {
    let test = &review(&format!("{MX100} --only apps"))["tests"]["apps"];
    assert!(Scenario::all().len() >= 12);
    assert_eq!(replays(test).count(), Scenario::all().len());
    let mut product = 1.0;
    for (scenario, replay) in Scenario::all().iter().zip(replays(test)) {
        let file = format!("crates/trace/apps/{}.ssdtrace", scenario.name);
        let recorded =
            ssdlab("trace stats --json").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).json();
        let sent = [&replay["read"]["bytes"], &replay["write"]["bytes"], &replay["flush"]["ios"]];
        let kept = ["bytes_read", "bytes_written", "flushes"].map(|key| number(&recorded[key]));
        assert_eq!(sent.map(|count| count.as_f64().unwrap_or(0.0)), kept, "{}", scenario.name);
        assert_eq!(replay["label"], scenario.title);
        assert_eq!(replay["replay"]["synthesised"], false);
        assert_eq!(replay["replay"]["scenario"]["suite_version"], Scenario::suite_version());
        product *= (kept[0] + kept[1]) / 1e6 / busy_seconds(test, &scenario.name);
    }
    let root = 1.0 / Scenario::all().len() as f64;
    assert_within(0.01, number(&test["metrics"]["score"]), product.powf(root));
    assert!(!test.to_string().contains("synthesised trace"));
    let written: f64 = measurements(test).filter_map(|own| own["write"]["bytes"].as_f64()).sum();
    assert!(written < 30e9, "{written}");
}

#[test]
fn a_scenario_takes_the_same_time_whatever_ran_before_it() {
    let time = |scenarios: &str| {
        let result =
            review(&format!("sim:qlc-dramless-500,capacity=16GB --only apps --set scenarios={scenarios}"));
        busy_seconds(&result["tests"]["apps"], "office")
    };
    assert_within(0.5, time("unpack,office"), time("office"));
}

/// The two drives differ in nothing but whether a flush waits for the flash.
#[test]
fn a_drive_with_slow_flushes_loses_where_programs_flush_and_not_where_they_do_not() {
    let [slow, fast] = ["off", "on"].map(|is_protected| {
        let scenarios = "database,software,search,model_load";
        let arguments =
            format!("{MX100},buffer_protected={is_protected} --only apps --set scenarios={scenarios}");
        review(&arguments)["tests"]["apps"].take()
    });
    let loss = |scenario| busy_seconds(&slow, scenario) / busy_seconds(&fast, scenario);
    assert!(loss("database") > 1.5 && loss("software") > 1.5, "{} {}", loss("database"), loss("software"));
    assert_within(2.0, loss("search"), 1.0);
    assert_within(2.0, loss("model_load"), 1.0);
}

#[test]
fn a_slow_drive_does_not_hold_up_the_default_review_and_gets_no_score() {
    let result = review("sim:mx100-512,capacity=16GB,link_read=20MB/s --plan apps-short");
    let test = &result["tests"]["apps-short"];
    let seconds: f64 = measurements(test).filter_map(|own| own["seconds"].as_f64()).sum();
    assert!((20.0..27.0).contains(&seconds), "{seconds}");
    assert!(test["metrics"]["score"].is_null() && test["metrics"]["game_level_busy_seconds"].is_null());
    assert!(
        test["notes"].to_string().contains("had used up the 25 s that it is allowed"),
        "{}",
        test["notes"]
    );
    assert_eq!(result["assessment"]["uses"]["everyday"]["verdict"], "poor");
    assert_eq!(result["assessment"]["uses"]["games"]["lacks"], serde_json::json!(["apps"]));
}

#[test]
fn a_well_used_drive_is_aged_once_and_the_test_before_keeps_its_figures() {
    let drive = "sim:mx100-512,capacity=512MB";
    let settings = "--set time=1s --set max_rounds=5";
    let run =
        |only: &str, more: &str| review(&format!("{drive} --only {only} {settings} {more}"))["tests"].take();
    let office = "--set scenarios=office";
    let (together, first, second) =
        (run("fill-states,apps-used", office), run("fill-states", ""), run("apps-used", office));
    assert_eq!(together["fill-states"]["metrics"], first["fill-states"]["metrics"]);
    let ages = |tests: &Value| measurements(&tests["apps-used"]).any(|own| own["id"] == "spread");
    assert_eq!([ages(&together), ages(&second)], [false, true]);
    let fresh = review(&format!("{drive} --only apps {office}"));
    assert!(busy_seconds(&together["apps-used"], "office") > busy_seconds(&fresh["tests"]["apps"], "office"));

    // A drive that is as full, but was never written at random, is not well used.
    assert!(ages(&review(&format!("{drive} --only write-cache,apps-used {settings} {office}"))["tests"]));
}

#[test]
fn an_evening_has_time_for_both_states_of_a_large_drive() {
    let tests = &review("sim:tlc-nvme-1tb --plan evening --dry-run")["tests"];
    assert_eq!([&tests["apps"]["status"], &tests["apps-used"]["status"]], ["pending"; 2], "{tests:#}");
}

#[test]
fn a_scenario_can_be_inspected_and_a_mistyped_one_is_refused() {
    let stats = ssdlab("trace stats app:boot --json").json();
    assert!(number(&stats["reads"]) > 0.0 && stats["synthesised"] == false, "{stats}");
    let folder = scratch();
    ssdlab(&format!("review {MX100} --only apps --set scenarios=ofice"))
        .current_dir(&folder)
        .fails(2, &["no recorded scenario `ofice`", "`office`"]);
}

#[test]
fn the_score_of_a_target_that_is_too_small_says_so() {
    let result = review("sim:mx100-512,capacity=256MB --only apps --set scenarios=boot");
    let said = result["assessment"]["claims"].to_string();
    assert!(said.contains("squeezed into") && said.contains("only scores over the same scenarios"), "{said}");
}

#[test]
fn a_score_that_is_several_times_as_high_wins_without_repeats() {
    let folder = scratch();
    let [slow, fast] = [("slow", ",link_read=30MB/s"), ("fast", "")].map(|(name, link)| {
        stored(folder.path(), name, &format!("{MX100}{link} --only apps --set scenarios=browser_start"))
    });
    let said = ssdlab("compare").args([slow, fast]).succeeds();
    assert!(said.lines().any(|line| line.contains("Score over") && line.contains("better")), "{said}");
}
