//! Disks in the states that the guard must recognise, and commands that try to change them.

use std::ffi::OsStr;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::loop_device::LoopDevice;
pub use crate::support::{Background, wait_until};
use crate::support::{Expect, scratch, ssdlab, tool};

pub const WRITE: &str = "--rw write --bs 64k --qd 1 --ios 8";
pub const MIB: usize = 1 << 20;

pub fn shell(script: &str) -> String {
    tool("sh", ["-ec", script])
}

/// 34 MiB of random data, with partitions of 16 MiB at 1 MiB and at 17 MiB.
pub fn partitioned(table: &str) -> LoopDevice {
    let disk = LoopDevice::random(34, "--partscan");
    let layout = format!(r"label: {table}\n2048,32768\n34816,32768\n");
    // sfdisk's own attempt to tell the kernel needs a parser for the table, which a kernel may lack.
    shell(&format!(
        "printf '{layout}' | sfdisk -q --no-reread --no-tell-kernel {0}; partx -u {0}",
        disk.path
    ));
    disk
}

/// Nothing is left for the kernel to write in the background once it is mounted.
pub fn make_ext4(path: &str) {
    shell(&format!("mkfs.ext4 -qF -L photos -E nodiscard,lazy_itable_init=0,lazy_journal_init=0 {path}"));
}

pub fn with_ext4() -> LoopDevice {
    let disk = LoopDevice::random(8, "");
    make_ext4(&disk.path);
    disk
}

pub fn fingerprint(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(&fs::read(path).unwrap());
    hasher.finish()
}

pub fn run(target: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = ssdlab("run");
    command.arg(target).args(arguments.split_whitespace());
    command
}

/// A review of one test with these steps. Its plan goes into `folder`, and its result below that.
pub fn review(target: impl AsRef<OsStr>, steps: &str, folder: &Path) -> Command {
    let plan = folder.join("plan.toml");
    fs::write(&plan, format!("version = 1\nname = \"probe\"\nsteps = [{steps}]\n")).unwrap();
    let mut command = ssdlab("review --json");
    command.arg(target).arg("--plan").arg(plan).arg("--out").arg(folder.join("result"));
    command
}

pub const ERASE: &str =
    r#"{ do = "erase" }, { rw = "write", bs = "4k", ios = 1, offset = "4MiB", span = "4k" }"#;

/// Writing, trimming and erasing must each be refused, with the right ID, and leave `data` as it was.
#[track_caller]
pub fn assert_refused(target: impl AsRef<Path>, data: &Path, phrases: &[&str]) {
    let (target, folder) = (target.as_ref(), scratch());
    let real = fs::canonicalize(target).unwrap();
    let before = fingerprint(data);
    let trim = "--rw trim --bs 1m --qd 1 --ios 2";
    for mut command in [run(target, WRITE), run(target, trim), review(target, ERASE, folder.path())] {
        command.arg("--destroy").arg(real.file_name().unwrap());
        command.fails(2, &[&["refusing to write to"], phrases].concat());
    }
    assert_eq!(fingerprint(data), before, "{} was changed", data.display());
}

impl Background {
    /// Returns once `command` has printed a line.
    pub fn when_ready(command: &mut Command) -> Self {
        let mut process = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert!(!line.is_empty(), "{command:?} ended early");
        process
    }

    /// A run of ours that has begun to issue I/O to `disk`.
    pub fn running_on(disk: &LoopDevice, arguments: &str) -> Self {
        let before = disk.counts();
        let mut command = run(&disk.path, &format!("{arguments} --bs 4k --qd 1 --rate 20 --time 120s"));
        let process = Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        wait_until(|| disk.counts() != before);
        process
    }
}

pub struct Swap(PathBuf);

impl Swap {
    pub fn on(path: &Path) -> Self {
        shell(&format!("chmod 600 '{0}'; mkswap -q '{0}'; sync '{0}'; swapon '{0}'", path.display()));
        Self(path.to_owned())
    }
}

impl Drop for Swap {
    fn drop(&mut self) {
        let _ = Command::new("swapoff").arg(&self.0).status();
    }
}
