//! Findings about a drive, against simulated drives whose insides are known and against a real file.

mod accuracy;
mod drives;
mod folder;
mod imported;
pub mod random_drive;
mod readings;
mod real_drives;
mod snia;

use serde_json::Value;

use crate::support::{Expect, scratch, ssdlab};

/// One test's part of the JSON. `settings` are its parameters, separated by spaces.
fn review(target: &str, test: &str, settings: &str) -> Value {
    let settings: String =
        settings.split_whitespace().map(|setting| format!(" --set {test}.{setting}")).collect();
    let folder = scratch();
    let mut command = ssdlab(&format!("review {target} --plan {test}{settings} --json"));
    let result = command.current_dir(folder.path()).json()["tests"][test].take();
    assert_eq!(result["status"], "done", "{target}: {result}");
    result
}

fn ids(test: &Value) -> Vec<&str> {
    test["findings"].as_array().unwrap().iter().map(|finding| finding["id"].as_str().unwrap()).collect()
}

/// The tone of the finding that has this phrase.
#[track_caller]
fn tone<'a>(test: &'a Value, phrase: &str) -> &'a str {
    let findings = test["findings"].as_array().unwrap();
    let found = findings.iter().find(|finding| finding["text"].as_str().unwrap().contains(phrase));
    found.unwrap_or_else(|| panic!("no `{phrase}` in {findings:#?}"))["tone"].as_str().unwrap()
}
