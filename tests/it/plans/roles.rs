//! Any plan can ask for any analysis, whatever its steps are called.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use ssdlab_model::plan::{self, Analysis, Selection};

use crate::support::{Expect, scratch, shortened_tests, ssdlab};

const DRIVE: &str = "sim:reference,capacity=256MiB";

/// The only test of this plan, reviewed with a fixed seed.
fn reviewed(plan: &str, flags: &str) -> Value {
    let folder = scratch();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    let mut command =
        ssdlab(&format!("review {DRIVE} --plan plan.toml --seed 7 --json --out result {flags}"));
    command.current_dir(&folder).json()["tests"].as_object().unwrap().values().next().unwrap().clone()
}

fn refused(plan: &str, phrases: &[&str]) {
    let folder = scratch();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    ssdlab("plans plan.toml").current_dir(&folder).fails(2, phrases);
}

/// Gives every step a meaningless id, and binds the roles that the old ids played.
fn renamed(plan: &plan::Plan) -> String {
    let test = &plan.tests[0];
    let ids =
        plan::Step::flatten(&test.steps).into_iter().filter_map(|step| step.tag()).map(|tag| tag.id.as_str());
    let new_ids: BTreeMap<&str, String> =
        ids.enumerate().map(|(number, id)| (id, format!("step{number}"))).collect();
    let mut bound = plan.clone();
    let roles = &mut bound.tests[0].presentation.roles;
    for binding in test.presentation.analyses().flat_map(|analysis| test.bindings(analysis)) {
        roles.insert(binding.role.name.to_owned(), new_ids[binding.id].clone());
    }
    if test.presentation.asks_for(Analysis::Power) {
        roles.extend(new_ids.iter().map(|(old, new)| ((*old).to_owned(), new.clone())));
    }
    let mut text = plan::to_toml(&bound);
    for (old, new) in &new_ids {
        let (start, end) = text.split_at(text.find("[[tests.steps]]").unwrap());
        let end = end
            .replace(&format!("\nid = \"{old}\"\nlabel"), &format!("\nid = \"{new}\"\nlabel"))
            .replace(&format!(" of = \"{old}\""), &format!(" of = \"{new}\""))
            .replace(&format!("\nof = \"{old}\""), &format!("\nof = \"{new}\""))
            .replace(&format!("% of {old}\""), &format!("% of {new}\""));
        text = format!("{start}{end}");
    }
    // What is left names the two halves of a copy or a verification.
    for ((old, new), half) in new_ids.iter().flat_map(|ids| [(ids, "write"), (ids, "read")]) {
        text = text.replace(&format!("of = \"{old}_{half}\""), &format!("of = \"{new}_{half}\""));
    }
    text
}

#[test]
fn every_shipped_test_gives_the_same_with_its_steps_renamed_and_bound() {
    let mut findings = 0;
    for (name, set) in shortened_tests() {
        let plan = plan::load(&Selection { plan: Some(name.clone()), set, ..Selection::default() }).unwrap();
        let flags = if name == "power" { "--meter log" } else { "" };
        let [original, copy] = [plan::to_toml(&plan), renamed(&plan)].map(|text| reviewed(&text, flags));
        let ids = copy["measurements"]
            .as_array()
            .unwrap()
            .iter()
            .map(|measurement| measurement["id"].as_str().unwrap());
        assert!(
            ids.filter(|id| !["fill", "trim_all", "spread", "confirmation", "ageing"].contains(id))
                .all(|id| id.starts_with("step")),
            "{name} kept an id"
        );
        assert!(
            original["status"] == "skipped" || original["metrics"] != json!({}),
            "{name} gives nothing to compare"
        );
        let [ours, theirs] = [&original, &copy].map(|test| test["metrics"].as_object().unwrap());
        assert!(ours.values().eq(theirs.values()), "{name}: {ours:?} against {theirs:?}");
        // The power of a step that plays no role is named after its id.
        let is_power = |key: &str| ["_watts", "_joules", "_per_watt"].iter().any(|unit| key.ends_with(unit));
        assert!(
            ours.keys().zip(theirs.keys()).all(|(a, b)| a == b || name != "power" && is_power(a)),
            "{name}"
        );
        for key in ["status", "findings", "warnings"] {
            assert_eq!(original[key], copy[key], "{key} of {name}");
        }
        findings += original["findings"].as_array().unwrap().len();
    }
    assert!(findings >= 15, "only {findings} findings were compared");
}

const MIXED: &str = r#"version = 1
analysis = "consistency"
steps = [{ id = "mine", rw = "randrw", read_percent = 70, bs = "4k", qd = 4, rate = 2000, time = "10s" }]
"#;

#[test]
fn a_single_workload_needs_no_binding_and_is_labelled_by_what_ran() {
    let folder = scratch();
    fs::write(folder.path().join("plan.toml"), MIXED).unwrap();
    let text =
        ssdlab(&format!("review {DRIVE} --plan plan.toml --out result")).current_dir(&folder).succeeds();
    assert!(
        text.contains("Steady random I/O with 70% reads") && !text.contains("Steady random write"),
        "{text}"
    );
}

#[test]
fn one_test_can_ask_for_several_analyses() {
    let test = reviewed(&MIXED.replace(r#""consistency""#, r#"["consistency", "heat-soak"]"#), "");
    assert!(
        test["metrics"]["steady_iops"].is_number() && test["metrics"]["final_mb_per_s"].is_number(),
        "{test}"
    );
}

#[test]
fn a_mistake_in_the_roles_is_refused_with_its_line() {
    let plan = |head: &str| {
        let step = |id, rw| format!("[[steps]]\nid = \"{id}\"\nrw = \"{rw}\"\nbs = \"4k\"\ntime = \"1s\"\n");
        format!("version = 1\n{head}\n{}{}", step("a", "read"), step("b", "write"))
    };
    refused(&plan(r#"analysis = "consistency""#), &["line 2", "no step plays the role `load`"]);
    let bound = |roles: &str| plan(&format!("analysis = \"write-cache\"\nroles = {{ {roles} }}"));
    refused(&bound(r#"emtpy = "b""#), &["line 3", "did you mean `empty`?"]);
    refused(&bound(r#"empty = "c""#), &["line 3", "`c`"]);
    refused(&bound(r#"empty = "a""#), &["line 3", "that takes writes"]);
    refused(&bound(r#"empty = "b", burst = "b""#), &["line 3", "no coordinate `idle`"]);
}

#[test]
fn a_chart_by_time_draws_one_kind_of_request_or_is_refused() {
    let chart = |figure: &str| {
        let series = r#"[{ of = "mine", name = "Reads" }]"#;
        format!(
            "{MIXED}charts = [{{ id = \"mine\", title = \"Reads alone\", kind = \"time\", {figure}, op = \"read\", series = {series} }}]"
        )
    };
    let folder = scratch();
    fs::write(folder.path().join("plan.toml"), chart(r#"figure = "iops""#)).unwrap();
    ssdlab(&format!("review {DRIVE} --plan plan.toml --out result")).current_dir(&folder).succeeds();
    assert!(fs::read_to_string(folder.path().join("result/report.html")).unwrap().contains("Reads alone"));
    refused(&chart(r#"figure = "mean""#), &["line 4"]);
}

#[test]
fn the_list_names_each_analysis_with_its_roles() {
    let list = ssdlab("plans").succeeds();
    for description in plan::ANALYSES {
        let mut words = description.roles.iter().map(|role| role.name).chain([description.name]);
        assert!(words.all(|word| list.contains(word)), "{} is not in:\n{list}", description.name);
    }
}
