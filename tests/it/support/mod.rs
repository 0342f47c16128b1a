//! Running the command, and reading what it printed.
//!
//! A test that needs root, another program or the shared samples is `#[ignore]`d with that reason.
//! `.ci/run` provides them and runs those tests too.

#[cfg(target_os = "linux")]
pub mod fake_drive;
#[cfg(target_os = "linux")]
pub mod loop_device;
pub mod schema;
#[cfg(target_os = "linux")]
pub mod volatile_drive;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// The command, with no terminal. Arguments are split at spaces; add others with `arg`.
pub fn ssdlab(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ssdlab"));
    command.args(arguments.split_whitespace()).stdin(Stdio::null());
    command
}

/// An empty folder on a real filesystem, which the system's temporary folder may not be.
pub fn scratch() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).or_else(|_| TempDir::new()).unwrap()
}

/// A real file from the shared samples. Tests that call this have `samples` in their name.
pub fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/samples").join(path)
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// Each shipped test, with the settings that make it short.
pub fn shortened_tests() -> Vec<(String, Vec<String>)> {
    let trace = fixture("version-1/synthesised.ssdtrace").display().to_string();
    let short = [
        ("time", "4ms"),
        ("rest", "0s"),
        ("pause", "0s"),
        ("trace", &trace),
        ("traces", &trace),
        ("runs", "1"),
        ("cycles", "2"),
        ("max_rounds", "5"),
        ("bytes", "2MB"),
        ("size", "48MiB"),
        ("scenarios", "boot"),
    ];
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/model/plans")).unwrap();
    let plans = files
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap().parse::<toml::Table>().unwrap());
    let tests = plans.filter(|plan| plan.contains_key("steps")).map(|plan| {
        let settings = short
            .iter()
            .filter(|(key, _)| plan.get("params").is_some_and(|params| params.get(key).is_some()));
        (
            plan["name"].as_str().unwrap().to_owned(),
            settings.map(|(key, value)| format!("{key}={value}")).collect(),
        )
    });
    let mut tests: Vec<_> = tests.collect();
    tests.sort();
    tests
}

/// Runs another program, which must succeed, and returns what it printed.
#[track_caller]
pub fn tool(program: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    Command::new(program).args(arguments).succeeds().trim().to_owned()
}

pub trait Expect {
    /// Also holds what `--json` printed to its schema.
    fn exits(&mut self, status: i32) -> Output;

    /// Returns standard output.
    #[track_caller]
    fn succeeds(&mut self) -> String {
        String::from_utf8_lossy(&self.exits(0).stdout).into_owned()
    }

    #[track_caller]
    fn json(&mut self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }

    /// Expects this exit status and each of `phrases` on standard error.
    #[track_caller]
    fn fails(&mut self, status: i32, phrases: &[&str]) -> Output {
        let output = self.exits(status);
        let message = String::from_utf8_lossy(&output.stderr);
        for phrase in phrases {
            assert!(message.contains(phrase), "`{phrase}` is not in:\n{message}");
        }
        output
    }
}

impl Expect for Command {
    #[track_caller]
    fn exits(&mut self, status: i32) -> Output {
        let output = self.output().unwrap_or_else(|cause| panic!("cannot start {self:?}: {cause}"));
        assert_eq!(
            output.status.code(),
            Some(status),
            "{self:?}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        schema::check_output(&format!("{self:?}"), &output);
        output
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn assert_within(percent: f64, measured: f64, truth: f64) {
    assert!(
        (measured - truth).abs() <= truth.abs() * percent / 100.0,
        "{measured} is not within {percent}% of {truth}"
    );
}

pub fn warning_codes(document: &Value) -> Vec<&str> {
    document["warnings"].as_array().unwrap().iter().map(|warning| warning["code"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(90), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A process that is killed when the test ends.
pub struct Background(pub Child);

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
