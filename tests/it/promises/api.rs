//! The library's API. A break of what a release offered stops this file from compiling. Every public member is also a
//! line of `tests/fixtures/promises/api.txt`, so an addition fails until it is promised there.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Display};
use std::fs;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ssdlab::{
    Error, ErrorKind, Event, Figures, Finding, Forecast, Measured, Outcome, Pattern, Prepared, Progress,
    Report, Result, Resume, Review, Setup, Status, Stop, Test, Tone, Warning, Workload,
};

use super::snapshot::assert_kept;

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

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

/// The public members of one file's types, as rustfmt lays them out. `exported` are the names that the library offers.
fn members(text: &str, exported: &[&str]) -> Vec<String> {
    let (mut owner, mut in_enum, mut members) = ("", false, Vec::new());
    let lines: Vec<&str> = text.lines().collect();
    for (index, line) in lines.iter().enumerate() {
        let attributes =
            || lines[..index].iter().rev().take_while(|line| line.trim().starts_with(['#', '/']));
        let has = |attribute: &str| attributes().any(|line| line.trim() == attribute);
        // A signature may take several lines.
        let declaration = || {
            let length = lines[index..].iter().position(|line| line.ends_with('{')).unwrap() + 1;
            let joined: Vec<&str> = lines[index..][..length].iter().map(|line| line.trim()).collect();
            joined
                .join(" ")
                .replace("( ", "(")
                .replace(", )", ")")
                .replace("(mut self", "(self")
                .replace(" mut ", " ")
        };
        let member = match words(line)[..] {
            _ if line.trim_start().starts_with(['/', '#']) => continue,
            // For the other crates of the workspace.
            ["impl" | "pub", ..] if has("#[doc(hidden)]") && !line.starts_with(' ') => {
                owner = "";
                continue;
            }
            ["pub", kind @ ("struct" | "enum"), name, ..] => {
                (owner, in_enum) = (name, kind == "enum");
                let mut body = lines[index + 1..].iter().take_while(|line| **line != "}");
                let is_opaque = line.ends_with(");")
                    || !in_enum && body.all(|line| !line.trim_start().starts_with("pub "));
                let can_grow = is_opaque || has("#[non_exhaustive]") || name == "FailedRequest";
                assert!(can_grow || !exported.contains(&name), "{name} could never grow");
                format!("is a{} {kind}", if in_enum { "n" } else { "" })
            }
            ["impl", name, ..] => {
                owner = name;
                continue;
            }
            ["pub", "fn", ..] if line.starts_with("    pub ") => declaration().replace("pub ", ""),
            ["pub", ..] if line.starts_with("    pub ") => line.replace("pub ", ""),
            [_, ..] if in_enum => (*line).to_owned(),
            _ => {
                (owner, in_enum) = if *line == "}" { ("", false) } else { (owner, in_enum) };
                continue;
            }
        };
        if exported.contains(&owner) {
            members.push(format!("{owner} {}", member.trim().trim_end_matches([',', '{', ' '])));
        }
    }
    members
}

#[test]
fn nothing_public_is_left_unpromised_and_every_type_can_grow() {
    fn files_in(path: PathBuf) -> Vec<PathBuf> {
        fs::read_dir(&path)
            .map_or(vec![path], |all| all.flat_map(|entry| files_in(entry.unwrap().path())).collect())
    }
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates");
    let door = fs::read_to_string(crates.join("lab/src/lib.rs")).unwrap();
    assert!(!door.contains("pub mod") && !door.contains('*'), "the front door offers its items one by one");
    let statements = door.split(';').filter(|one| one.contains("\npub use ") && !one.contains("doc(hidden)"));
    let items = statements.flat_map(|statement| statement.rsplit("::").next().unwrap().split(','));
    let exported: Vec<&str> = items.filter_map(|item| words(item).pop()).collect();

    let inner = ["model/src/error.rs", "device/src/consent.rs"].map(|path| crates.join(path));
    let files = files_in(crates.join("lab/src")).into_iter().chain(inner);
    let mut found: BTreeSet<String> =
        files.flat_map(|path| members(&fs::read_to_string(path).unwrap(), &exported)).collect();
    found.extend(exported.iter().map(|name| format!("{name} is offered")));
    assert_kept("api", &found);
}

#[test]
fn the_command_reaches_the_engine_only_through_the_front_door() {
    let manifest = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml")).unwrap();
    let manifest: toml::Table = manifest.parse().unwrap();
    let of_targets =
        manifest["target"].as_table().unwrap().values().filter_map(|one| one.get("dependencies"));
    let names =
        of_targets.chain([&manifest["dependencies"]]).flat_map(|list| list.as_table().unwrap().keys());
    let inner: Vec<&String> = names.filter(|name| name.starts_with("ssdlab")).collect();
    assert_eq!(inner, ["ssdlab-lab", "ssdlab-model"]);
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
