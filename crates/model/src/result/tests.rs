//! The frozen journals. Most fields have defaults, so a renamed one would otherwise be lost without a sound.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::hardware::EraseMethod;
use crate::plan::{
    Analysis, Combine, CoordinateUnit, CopySource, Distribution, Figure, Needs, Plot, Rate, Step, Timing,
};
use crate::request::{Data, Op};
use crate::units::Extent;

const JOURNALS: &[&str] = &[
    include_str!("../../../../tests/fixtures/version-1/clean/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/damaged/files/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/damaged/blocks/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/peak/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/fio/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/batch/2-tray/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/grown/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/check/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/scan/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/until-known/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/simulated/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/device/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/stripe/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-1/imported/journal.jsonl"),
];

fn records() -> impl Iterator<Item = Value> {
    let lines = JOURNALS.iter().flat_map(|journal| journal.lines().skip(1));
    lines
        .filter(|line| !line.as_bytes().ends_with(journal::TORN_MARK))
        .map(|line| serde_json::from_str(line).unwrap())
}

/// Every value in a record, by its JSON pointer.
fn leaves(pointer: String, value: &Value) -> Vec<(String, &Value)> {
    let inside = |step: String, value| leaves(format!("{pointer}/{step}"), value);
    match value {
        Value::Object(object) => object.iter().flat_map(|(key, value)| inside(key.clone(), value)).collect(),
        Value::Array(items) => {
            (0..).zip(items).flat_map(|(index, item)| inside(index.to_string(), item)).collect()
        }
        _ => vec![(pointer, value)],
    }
}

#[test]
fn every_stored_value_is_read() {
    for stored in records() {
        let read = json!(serde_json::from_value::<Record>(stored.clone()).unwrap());
        for (pointer, value) in leaves(String::new(), &stored) {
            assert_eq!(read.pointer(&pointer), Some(value), "{pointer}");
        }
    }
}

/// Serde names the variants when it refuses one.
fn variants<T: DeserializeOwned>(unknown: Value) -> Vec<String> {
    let refusal = serde_json::from_value::<T>(unknown).err().unwrap().to_string();
    let (_, expected) = refusal.split_once("expected").unwrap();
    expected.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

#[test]
fn every_kind_of_everything_has_a_sample() {
    // Each name with the key that it stands under. A record stands under none.
    let mut sampled = BTreeSet::new();
    for record in records() {
        for (pointer, value) in leaves(String::new(), &record) {
            let is_name = |step: &&str| step.parse::<usize>().is_err() && !["kind", "do"].contains(step);
            let names: Vec<&str> = pointer.split('/').filter(is_name).chain(value.as_str()).collect();
            sampled
                .extend(names.windows(2).map(|pair| pair.join("/").replace("further_analyses", "analysis")));
        }
    }
    let plain = || json!("?");
    let kinds = [
        ("", variants::<Record>(plain())),
        ("activity", variants::<Activity>(json!({ "kind": "?" }))),
        ("event", variants::<Event>(json!({ "kind": "?" }))),
        ("steps", variants::<Step>(json!({ "do": "?" }))),
        ("outcome", variants::<Outcome>(plain())),
        ("state", variants::<DriveState>(plain())),
        ("origin", variants::<Origin>(plain())),
        ("members", variants::<TargetKind>(plain())),
        ("status", variants::<Status>(plain())),
        ("fault", variants::<BlockFault>(plain())),
        ("methods", variants::<EraseMethod>(plain())),
        ("needs", variants::<Needs>(plain())),
        ("timing", variants::<Timing>(plain())),
        ("source", variants::<CopySource>(plain())),
        ("distribution", variants::<Distribution>(plain())),
        ("rate", variants::<Rate>(plain())),
        ("span", variants::<Extent>(plain())),
        ("data", variants::<Data>(plain())),
        ("op", variants::<Op>(plain())),
        ("figure", variants::<Figure>(plain())),
        ("combine", variants::<Combine>(plain())),
        ("plot", variants::<Plot>(plain())),
        ("unit", variants::<CoordinateUnit>(plain())),
        ("analysis", variants::<Analysis>(plain())),
    ];
    assert!(kinds.iter().all(|(_, names)| names.len() > 1));
    let wanted = kinds.iter().flat_map(|(key, names)| names.iter().map(move |name| format!("{key}/{name}")));
    let missing: Vec<String> = wanted.filter(|name| !sampled.contains(name)).collect();
    assert!(missing.is_empty(), "no frozen journal holds {missing:?}");
}
