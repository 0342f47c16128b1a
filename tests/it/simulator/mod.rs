//! The simulated SSD, through the command.

mod amplification;
mod closed_form;
mod demo;
mod profiles;
mod published;
mod real_drives;

use serde_json::Value;

use crate::support::{Expect, ssdlab};

fn run(target: &str, arguments: &str) -> Value {
    ssdlab("run").arg(target).args(arguments.split_whitespace()).arg("--json").json()
}
