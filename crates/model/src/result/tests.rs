//! The frozen journals. Most fields have defaults, so a renamed one would otherwise be lost without a sound.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::error::{ErrorCode, Message};
use crate::hardware::EraseMethod;
use crate::plan::{
    Analysis, Combine, CoordinateUnit, CopySource, Distribution, Figure, Needs, Plot, Rate, Step, Timing,
};
use crate::request::{Data, Op};
use crate::units::Extent;

const TROUBLES: &str = include_str!("../../../../tests/fixtures/version-2/troubles/journal.jsonl");

const SCAN: &str = include_str!("../../../../tests/fixtures/version-2/scan/journal.jsonl");

const REVISED: &str = include_str!("../../../../tests/fixtures/version-2/revised/journal.jsonl");

const PROGRAMS: [&str; 7] = [
    REVISED,
    include_str!("../../../../tests/fixtures/version-2/quick/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-2/postgres/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-2/power-cut/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-2/verified/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-2/apps/journal.jsonl"),
    include_str!("../../../../tests/fixtures/version-2/ai/journal.jsonl"),
];

const VERSION_1: &[&str] = &[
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

fn lines(journal: &str) -> impl Iterator<Item = &str> {
    journal.lines().skip(1).filter(|line| !line.as_bytes().ends_with(journal::TORN_MARK))
}

fn records() -> impl Iterator<Item = Value> {
    VERSION_1
        .iter()
        .chain([&TROUBLES, &SCAN])
        .chain(&PROGRAMS)
        .flat_map(|journal| lines(journal))
        .map(|line| line.parse().unwrap())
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
    for line in [TROUBLES].into_iter().chain(PROGRAMS).flat_map(lines) {
        let read = json!(serde_json::from_str::<Record>(line).unwrap());
        for (pointer, value) in leaves(String::new(), &line.parse().unwrap()) {
            assert_eq!(read.pointer(&pointer), Some(value), "{pointer}");
        }
    }
}

/// What version 1 stored at `pointer`, from today's record.
fn as_in_version_1(record: &Value, pointer: &str) -> Option<Value> {
    fn typed<T: DeserializeOwned>(stored: &Value) -> T {
        T::deserialize(stored).unwrap()
    }
    let pointer = pointer.replace("/skip/", "/outcome/skipped/").replace("/event/text", "/event");
    let stored = record.pointer(&pointer)?;
    Some(match pointer.rsplit('/').next() {
        _ if stored.is_array() => json!(typed::<Message>(stored).text()),
        Some("skipped") => json!(typed::<Skip>(stored).to_string()),
        Some("failed" | "cause" | "obstacle") if stored.is_object() => {
            json!(typed::<Failure>(stored).to_string())
        }
        Some("event") => json!(typed::<RunNote>(stored).to_string()),
        _ => stored.clone(),
    })
}

#[test]
fn every_value_and_sentence_of_version_1_survives_the_upgrade() {
    for journal in VERSION_1 {
        let mut upgrade = crate::upgrade::Upgrade::default();
        for line in lines(journal) {
            let Some(record) = upgrade.record(line.as_bytes()).unwrap() else {
                assert!(line.contains("over_budget"));
                continue;
            };
            let record = json!(record);
            for (pointer, value) in leaves(String::new(), &line.parse().unwrap()) {
                let is_filled_in = value.is_null() && pointer.ends_with("/inputs");
                assert!(
                    is_filled_in || as_in_version_1(&record, &pointer).as_ref() == Some(value),
                    "{pointer}"
                );
            }
        }
    }
}

/// The first run of a version 1 journal of a Linux machine, in which `records` follow the start of a test.
fn upgraded(records: &[Value]) -> TestRun {
    let start = VERSION_1[11].lines().take(3).map(str::to_owned);
    let journal: Vec<String> = start.chain(records.iter().map(Value::to_string)).collect();
    read::fold(journal.join("\n").as_bytes()).unwrap().runs.remove(0)
}

/// Today's words are still those of version 1. If they change, the old ones have to be written out here.
#[test]
fn each_old_skip_and_note_becomes_its_own_kind() {
    let today = read::fold(TROUBLES.as_bytes()).unwrap().runs;
    let budget =
        json!({ "event": { "kind": "over_budget", "budget": { "time": 3e9 as u64, "writes": 1_000_000 } } });
    for measurement in &today[0].measurements {
        let Outcome::Skipped(skip) = &measurement.outcome else { panic!() };
        let ended = json!({ "test_ended": { "status": { "skipped": skip.to_string() }, "health": [] } });
        assert_eq!(upgraded(&[budget.clone(), ended]).status, Status::Skipped(skip.clone()));
    }
    for event in &today[1].events {
        let Event::Note(note) = event else { panic!() };
        let expected = match note {
            RunNote::Told { message } => RunNote::Told { message: Message::private(message.text()) },
            known => known.clone(),
        };
        let old = json!({ "event": { "kind": "note", "text": note.to_string() } });
        assert_eq!(upgraded(&[old]).events, [Event::Note(expected)]);
    }
}

#[test]
fn an_old_failure_gets_its_code_and_keeps_its_words() {
    for (sentence, code) in [
        ("a read of 4 KiB at offset 0 failed: Input/output error (os error 5)", ErrorCode::MediaError),
        ("cannot read /photos/a.jpg: Input/output error (os error 5)", ErrorCode::Other),
        (
            "the drive was disconnected: a read failed: Input/output error (os error 5)",
            ErrorCode::Disconnected,
        ),
        ("a write of 1 MiB at offset 0 failed: No space left on device (os error 28)", ErrorCode::NoRoom),
        ("a flush hung: it did not complete within 2 min", ErrorCode::Hung),
        ("the drive did not keep what was written", ErrorCode::WrongData),
    ] {
        let run = upgraded(&[json!({ "test_ended": { "status": { "failed": sentence }, "health": [] } })]);
        let Status::Failed(failure) = run.status else { panic!() };
        assert_eq!((failure.code, failure.to_string().as_str()), (code, sentence));
    }
}

#[test]
fn a_journal_of_both_versions_opens_wherever_it_is_cut() {
    let old: Vec<&str> = VERSION_1[11].lines().take(3).collect();
    let ended = r#"{"test_ended":{"status":{"skipped":{"reason":"no_io"}},"health":[]}}"#;
    let whole = format!("{}\n{{\"ssdlab_journal\":2}}\n{ended}\n", old.join("\n"));
    for length in (0..30).chain(whole.len() - 100..whole.len()) {
        read::fold(&whole.as_bytes()[..length]).unwrap();
    }
    assert_eq!(read::fold(whole.as_bytes()).unwrap().runs[0].status, Status::Skipped(Skip::NoIo));
    assert!(read::fold(whole.replace('\n', "\r").as_bytes()).is_err(), "it must not pass for an empty one");
    let newer = read::fold(whole.replace("journal\":2", "journal\":3").as_bytes());
    assert_eq!(newer.unwrap_err().code(), ErrorCode::NewerFormat);
}

#[test]
fn a_revised_forecast_does_not_count_against_the_budget_twice() {
    let outlook = read::fold(REVISED.as_bytes()).unwrap().runs[0].outlook.unwrap();
    assert_eq!((outlook.at, outlook.time_spent.0, outlook.this_test.0), (0.0, 0, 23_080_000_000));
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
            let is_name = |step: &&str| {
                step.parse::<usize>().is_err() && !["kind", "do", "reason", "note"].contains(step)
            };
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
        ("skipped", variants::<Skip>(json!({ "reason": "?" }))),
        ("event", variants::<RunNote>(json!({ "note": "?" }))),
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
