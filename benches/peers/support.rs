//! Runs a program and takes its cost from the kernel.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

pub struct Run {
    pub stdout: String,
    pub wall_seconds: f64,
    /// User plus system, start-up included.
    pub cpu_seconds: f64,
    pub peak_mib: f64,
}

impl Run {
    /// fio may print notes before its JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout[self.stdout.find('{').expect("JSON on standard output")..]).unwrap()
    }
}

/// Arguments are split at spaces.
pub fn command(program: &str, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace());
    command
}

pub fn ssdlab(arguments: &str) -> Command {
    command(env!("CARGO_BIN_EXE_ssdlab"), arguments)
}

pub fn scratch() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

pub fn measure(command: &mut Command) -> Run {
    let start = Instant::now();
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap_or_else(|cause| panic!("cannot start {command:?}: {cause}"));
    let mut stdout = String::new();
    child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
    let end = child.wait4().unwrap();
    assert!(end.status.success(), "{command:?} failed");
    Run {
        stdout,
        wall_seconds: start.elapsed().as_secs_f64(),
        cpu_seconds: (end.rusage.utime + end.rusage.stime).as_secs_f64(),
        peak_mib: end.rusage.maxrss as f64 / f64::from(1 << 20),
    }
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

/// `1.23 (1.10 to 1.31)`: the median and the range.
pub fn spread(values: &[f64]) -> String {
    let (least, most) =
        values.iter().fold((f64::MAX, f64::MIN), |(least, most), v| (least.min(*v), most.max(*v)));
    format!("{:.2} ({least:.2} to {most:.2})", median(values))
}

/// Detached when it is dropped.
#[cfg(target_os = "linux")]
pub struct LoopDevice {
    pub path: String,
}

#[cfg(target_os = "linux")]
impl LoopDevice {
    /// Read-only. `None` without root.
    pub fn over(backing: &std::path::Path) -> Option<Self> {
        Self::attached(backing, "--read-only")
    }

    pub fn attached(backing: &std::path::Path, options: &str) -> Option<Self> {
        let attached = command("losetup", &format!("--find --show {options}")).arg(backing).output().ok()?;
        attached
            .status
            .success()
            .then(|| Self { path: String::from_utf8_lossy(&attached.stdout).trim().to_owned() })
    }
}

#[cfg(target_os = "linux")]
impl Drop for LoopDevice {
    fn drop(&mut self) {
        let _ = command("losetup", "--detach").arg(&self.path).status();
    }
}
