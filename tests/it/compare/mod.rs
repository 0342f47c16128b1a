//! `compare`, `export` and `power`, on real results.

mod differences;
mod export;
mod power;

use std::path::Path;
use std::process::Command;

use crate::support::{Expect, ssdlab};

const PLAN: &str = r#"
version = 1
name = "reads"
params = { time = "10s" }
steps = [{ id = "read", rw = "read", bs = "1MiB", span = "16MiB", rate = 50, time = "$time" }]
"#;

/// The command, run in `folder`.
fn within(folder: &Path, arguments: &str) -> Command {
    let mut command = ssdlab(arguments);
    command.current_dir(folder);
    command
}

/// Reviews a small simulated drive with a short plan, into `folder/out`.
fn simulate(folder: &Path, out: &str, label: &str, keys_and_flags: &str) {
    std::fs::write(folder.join("plan.toml"), PLAN).unwrap();
    let review = format!("review --plan plan.toml --out {out} sim:reference,capacity=256MiB{keys_and_flags}");
    within(folder, &review).arg(format!("--name={label}")).succeeds();
}
