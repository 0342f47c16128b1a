//! The user's own command that switches a drive's power.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use ssdlab_model::error::{Error, Result, message};

use crate::meter::shell;

pub struct PowerSwitch {
    command: String,
    /// As the user named it, so that one script can serve each drive of a batch.
    target: String,
    is_off: AtomicBool,
    has_worked: AtomicBool,
}

impl PowerSwitch {
    pub fn new(command: &str, target: &str) -> Self {
        Self {
            command: command.to_owned(),
            target: target.to_owned(),
            is_off: AtomicBool::new(false),
            has_worked: AtomicBool::new(false),
        }
    }

    /// Whether it was last told to switch off, even if that failed.
    pub fn is_off(&self) -> bool {
        self.is_off.load(Ordering::Relaxed)
    }

    /// After a failure to switch off, a failure to switch on is no news.
    pub fn turn(&self, on: bool) -> Result<()> {
        self.is_off.store(!on, Ordering::Relaxed);
        let turned = self.run(on);
        let had_worked = self.has_worked.swap(turned.is_ok(), Ordering::Relaxed);
        if on && !had_worked { Ok(()) } else { turned }
    }

    fn run(&self, on: bool) -> Result<()> {
        let position = if on { "on" } else { "off" };
        let failure = |cause: &str| {
            Error::failed(format!("the command to switch the power {position} failed: {cause}"))
                .fix(message!("run the command of {PowerSwitch} by hand, with `{position}` after it"))
        };
        let mut command = shell(&format!("{} {position}", self.command));
        let output = command.env("SSDLAB_TARGET", &self.target).stdin(Stdio::null()).output();
        let output = output.map_err(|cause| failure(&cause.to_string()))?;
        match String::from_utf8_lossy(&output.stderr).lines().last() {
            _ if output.status.success() => Ok(()),
            Some(complaint) => Err(failure(complaint)),
            None => Err(failure(&output.status.to_string())),
        }
    }
}
