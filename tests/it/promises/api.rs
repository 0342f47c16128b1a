//! The library's API. A break stops this file from compiling, and an addition fails until it is pinned here.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::fs;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ssdlab::{
    Error, ErrorKind, Event, Figures, Finding, Forecast, Measured, Outcome, Pattern, Prepared, Progress,
    Report, Result, Resume, Review, Setup, Status, Stop, Test, Tone, Warning, Workload,
};

/// The type of each function and variant.
macro_rules! values {
    ($($item:path: $kind:ty;)*) => { $(const _: $kind = $item;)* };
}

macro_rules! fields {
    ($($owner:ident::$field:ident: $kind:ty;)*) => { $(const _: fn($owner) -> $kind = |owner| owner.$field;)* };
}

macro_rules! traits {
    ($($owner:ident: $($bound:path),*;)*) => { $(const _: () = {
        const fn holds<T: $($bound +)* Debug + Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
        holds::<$owner>();
    };)* };
}

traits! {
    Error: std::error::Error, Display, Eq;
    ErrorKind: Copy, Eq;
    Figures: ;
    Measured: ;
    Pattern: Copy, Eq;
    Review: ;
    Status: Eq;
    Test: ;
    Warning: Eq;
    Workload: ;
    Event: PartialEq;
    Finding: Eq;
    Forecast: ;
    Progress: ;
    Report: Default;
    Resume: Default;
    Setup: Default;
    Stop: Default;
    Tone: Copy, Eq;
}

/// For what holds a drive, and so cannot be cloned.
macro_rules! handles {
    ($($owner:ident: ;)*) => { $(const _: () = {
        const fn holds<T: Debug + Send + 'static>() {}
        holds::<$owner>();
    };)* };
}

handles! {
    Outcome: ;
    Prepared: ;
}

/// Variants that can gain fields.
macro_rules! variants {
    ($($owner:ident::$variant:ident: { $($field:ident: $kind:ty),* };)*) => { $(const _: fn($owner) = |value| {
        if let $owner::$variant { $($field,)* .. } = value {
            $(let _: $kind = $field;)*
        }
    };)* };
}

variants! {
    Event::Notice: { text: String };
    Event::Second: { mb_per_s: f64, iops: f64 };
    Event::StepBegan: { label: String };
    Event::TestBegan: { name: String, title: String, number: usize, count: usize };
    Event::TestEnded: { status: Status };
}

type Observer = fn(&Progress);

const _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
const _: fn(Result<u8, ()>) -> std::result::Result<u8, ()> = |result| result;
const _: fn(&Path) -> Result<Review> = |folder| Review::open(folder);
const _: fn(Workload, &str) -> Workload = |workload, id| Workload::destroy(workload, id);

values! {
    Error::advice: fn(&Error) -> Option<&str>;
    Error::cause: fn(&Error) -> &str;
    Error::kind: fn(&Error) -> ErrorKind;
    ErrorKind::Failed: ErrorKind;
    ErrorKind::Input: ErrorKind;
    ErrorKind::Interrupted: ErrorKind;
    Figures::has_enough_for_percentile: fn(&Figures, f64) -> bool;
    Figures::latency_percentile: fn(&Figures, f64) -> Option<Duration>;
    Pattern::RandomMix: fn(u8) -> Pattern;
    Pattern::RandomRead: Pattern;
    Pattern::RandomWrite: Pattern;
    Pattern::SequentialRead: Pattern;
    Pattern::SequentialWrite: Pattern;
    Review::open: fn(PathBuf) -> Result<Review>;
    Status::Done: Status;
    Status::Failed: fn(String) -> Status;
    Status::Pending: Status;
    Status::Skipped: fn(String) -> Status;
    Workload::destroy: fn(Workload, String) -> Workload;
    Workload::ios: fn(Workload, u64) -> Workload;
    Workload::new: fn(Pattern, u64) -> Workload;
    Workload::queue_depth: fn(Workload, u32) -> Workload;
    Workload::rate: fn(Workload, f64) -> Workload;
    Workload::run: fn(&Workload, &str) -> Result<Measured>;
    Workload::seed: fn(Workload, u64) -> Workload;
    Workload::size: fn(Workload, u64) -> Workload;
    Workload::threads: fn(Workload, u32) -> Workload;
    Workload::time: fn(Workload, Duration) -> Workload;
    Workload::write_beside_files: fn(Workload) -> Workload;
    Outcome::finish: fn(Outcome) -> Result<Review>;
    Outcome::report: fn(&Outcome) -> Option<&Path>;
    Outcome::review: fn(&Outcome) -> &Review;
    Prepared::forecast: fn(&Prepared) -> &Forecast;
    Prepared::run: fn(Prepared, &Stop, Observer) -> Result<Outcome>;
    Report::against: fn(Report, PathBuf) -> Report;
    Report::anonymise: fn(Report) -> Report;
    Report::new: fn(PathBuf) -> Report;
    Report::prices: fn(Report, PathBuf) -> Report;
    Report::specs: fn(Report, PathBuf) -> Report;
    Report::write: fn(&Report, &Path) -> Result<Vec<String>>;
    Resume::destroy: fn(Resume, String) -> Resume;
    Resume::new: fn(PathBuf) -> Resume;
    Resume::prepare: fn(&Resume) -> Result<Prepared>;
    Resume::write_beside_files: fn(Resume) -> Resume;
    Review::json: fn(&Review) -> String;
    Review::text: fn(&Review) -> String;
    Setup::destroy: fn(Setup, String) -> Setup;
    Setup::write_beside_files: fn(Setup) -> Setup;
    Setup::forecast: fn(&Setup) -> Result<Forecast>;
    Setup::name: fn(Setup, String) -> Setup;
    Setup::new: fn(String) -> Setup;
    Setup::note: fn(Setup, String) -> Setup;
    Setup::only: fn(Setup, String) -> Setup;
    Setup::out: fn(Setup, PathBuf) -> Setup;
    Setup::plan: fn(Setup, String) -> Setup;
    Setup::prepare: fn(&Setup) -> Result<Prepared>;
    Setup::read_only: fn(Setup) -> Setup;
    Setup::repeats: fn(Setup, u32) -> Setup;
    Setup::seed: fn(Setup, u64) -> Setup;
    Setup::set: fn(Setup, &str, &str) -> Setup;
    Setup::size: fn(Setup, u64) -> Setup;
    Stop::new: fn() -> Stop;
    Stop::request: fn(&Stop);
    Tone::Inconclusive: Tone;
    Tone::Neutral: Tone;
    Tone::Strength: Tone;
    Tone::Weakness: Tone;
}

fields! {
    Figures::bytes: u64;
    Figures::iops: f64;
    Figures::ios: u64;
    Figures::mb_per_s: f64;
    Measured::elapsed: Duration;
    Measured::mean_queue_depth: f64;
    Measured::not_checked: Vec<String>;
    Measured::read: Figures;
    Measured::simulated: bool;
    Measured::warnings: Vec<Warning>;
    Measured::write: Figures;
    Review::complete: bool;
    Review::drive: String;
    Review::simulated: bool;
    Review::tests: Vec<Test>;
    Test::flags: BTreeMap<String, bool>;
    Test::labels: Vec<String>;
    Test::metrics: BTreeMap<String, f64>;
    Test::name: String;
    Test::not_checked: Vec<String>;
    Test::status: Status;
    Test::warnings: Vec<Warning>;
    Warning::code: &'static str;
    Warning::message: String;
    Finding::id: &'static str;
    Finding::metrics: Vec<String>;
    Finding::text: String;
    Finding::tone: Tone;
    Forecast::max_bytes_written: u64;
    Forecast::needs_destroy: bool;
    Forecast::needs_yes: bool;
    Forecast::notices: Vec<String>;
    Forecast::time: Duration;
    Forecast::time_range: std::ops::RangeInclusive<Duration>;
    Progress::event: Event;
    Progress::share_done: f64;
    Progress::simulated: bool;
    Progress::time_left: Duration;
    Test::findings: Vec<Finding>;
}

const PINS: &str = include_str!("api.rs");

fn source(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path)).unwrap()
}

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

/// Checks the types of one file, as rustfmt lays them out, and counts their public members.
fn check_types(text: &str) -> usize {
    let (mut owner, mut in_enum, mut members) = ("", false, 0);
    let lines: Vec<&str> = text.lines().collect();
    for (index, line) in lines.iter().enumerate() {
        let is_public = line.trim_start().starts_with("pub ");
        let member = match words(line)[..] {
            _ if line.trim_start().starts_with(['/', '#']) => continue,
            // For the other crates of the workspace.
            _ if index > 0 && lines[index - 1].trim() == "#[doc(hidden)]" => continue,
            ["pub", kind @ ("struct" | "enum"), name, ..] => {
                (owner, in_enum) = (name, kind == "enum");
                let mut body = lines[index + 1..].iter().take_while(|line| **line != "}");
                let is_opaque = line.ends_with(");")
                    || !in_enum && body.all(|line| !line.trim_start().starts_with("pub "));
                assert!(is_opaque || lines[index - 1] == "#[non_exhaustive]", "{name} could never grow");
                assert!(PINS.contains(&format!("    {name}: ")), "pin the traits of {name}");
                continue;
            }
            ["pub", "type" | "use", ..] => continue,
            ["impl", .., name] => {
                owner = name;
                continue;
            }
            ["pub", "fn" | "const", name, ..] | ["pub", name, ..] if is_public => name,
            // A variant's fields are pinned with it.
            [_, ..] if in_enum && line.starts_with("        ") => continue,
            [name, ..] if in_enum => name,
            _ => {
                in_enum &= *line != "}";
                continue;
            }
        };
        assert!(PINS.contains(&format!("    {owner}::{member}: ")), "pin {owner}::{member}");
        members += 1;
    }
    members
}

#[test]
fn nothing_public_is_left_unpinned_and_every_type_can_grow() {
    fn files_in(path: std::path::PathBuf) -> Vec<std::path::PathBuf> {
        fs::read_dir(&path)
            .map_or(vec![path], |all| all.flat_map(|entry| files_in(entry.unwrap().path())).collect())
    }
    let api = files_in(Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/lab/src"));
    let files = api.into_iter().chain(["../crates/model/src/error.rs".into()]);
    let members: usize = files.map(|path| check_types(&source(path))).sum();
    assert!(members > 50, "only {members} public members were found");

    let root = source("lib.rs");
    let statements = root.split("\npub ").skip(1).filter_map(|rest| rest.split(';').next());
    let mut exported = statements.flat_map(words).filter(|word| word.starts_with(char::is_uppercase));
    assert_eq!(exported.find(|name| *name != "Result" && !PINS.contains(&format!("    {name}: "))), None);
    assert_eq!(root.lines().filter(|line| line.starts_with("pub mod")).collect::<Vec<_>>(), ["pub mod cli;"]);
}

#[test]
fn a_workload_runs_as_described_and_an_impossible_one_is_refused() {
    let target = "sim:reference,capacity=256MiB";
    let mixed = |reads| Workload::new(Pattern::RandomMix(reads), 8192).ios(4000).rate(1000.0).run(target);
    let measured = mixed(75).unwrap();
    assert_eq!(measured.read.bytes + measured.write.bytes, 4000 * 8192);
    assert!(measured.simulated && (measured.read.iops - 750.0).abs() < 30.0, "{measured:?}");
    assert_eq!(mixed(101).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(Workload::new(Pattern::RandomRead, 4096).run(target).unwrap_err().kind(), ErrorKind::Input);
}
