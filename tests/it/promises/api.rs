//! The library's API. A break stops this file from compiling, and an addition fails until it is pinned here.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::fs;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ssdlab::{Error, ErrorKind, Figures, Measured, Pattern, Result, Review, Status, Test, Warning, Workload};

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
}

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
                let is_opaque = !in_enum && body.all(|line| !line.trim_start().starts_with("pub "));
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
    let api = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/api")).unwrap();
    let files = api.map(|entry| entry.unwrap().path()).chain(["../crates/model/src/error.rs".into()]);
    let members: usize = files.map(|path| check_types(&source(path))).sum();
    assert!(members > 50, "only {members} public members were found");

    let root = source("lib.rs");
    let exports: Vec<&str> =
        root.lines().filter(|line| line.starts_with("pub ") && !line.contains("fuzz")).collect();
    assert_eq!(
        exports,
        [
            "pub mod cli;",
            "pub use api::{Figures, Measured, Pattern, Review, Status, Test, Warning, Workload};",
            "pub use error::{Error, ErrorKind, Result};",
        ]
    );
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
