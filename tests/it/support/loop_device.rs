//! Loop devices and mounts of a test's own, undone when dropped. They need root.

use std::fs::{self, File};
use std::io::{Read, copy};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{scratch, tool};

pub struct LoopDevice {
    /// Such as `/dev/loop7`.
    pub path: String,
    /// Such as `loop7`, which is also its ID for `--destroy`.
    pub name: String,
    pub backing: PathBuf,
    _folder: Option<TempDir>,
}

/// Requests (merged ones included) and bytes, from the kernel's counters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Counts {
    pub reads: u64,
    pub bytes_read: u64,
    pub writes: u64,
    pub bytes_written: u64,
    pub trims: u64,
    pub flushes: u64,
}

pub fn random_file(path: &Path, mib: u64) {
    let mut file = File::create(path).unwrap();
    copy(&mut File::open("/dev/urandom").unwrap().take(mib << 20), &mut file).unwrap();
    file.sync_all().unwrap();
}

impl LoopDevice {
    /// Over a file of random bytes. `options` go to losetup, such as `-b 4096`.
    pub fn random(mib: u64, options: &str) -> Self {
        Self::made_by(options, |path| random_file(path, mib))
    }

    pub fn sparse(mib: u64, options: &str) -> Self {
        Self::made_by(options, |path| File::create(path).unwrap().set_len(mib << 20).unwrap())
    }

    pub fn over(backing: &Path, options: &str) -> Self {
        let arguments = options.split_whitespace().chain(["--find", "--show", backing.to_str().unwrap()]);
        let path = tool("losetup", arguments);
        Self {
            name: path.trim_start_matches("/dev/").to_owned(),
            path,
            backing: backing.to_owned(),
            _folder: None,
        }
    }

    fn made_by(options: &str, make: impl FnOnce(&Path)) -> Self {
        let folder = scratch();
        let backing = folder.path().join("backing.img");
        make(&backing);
        let mut device = Self::over(&backing, options);
        device._folder = Some(folder);
        device
    }

    pub fn attribute(&self, name: &str) -> String {
        fs::read_to_string(format!("/sys/block/{}/{name}", self.name)).unwrap().trim().to_owned()
    }

    pub fn counts(&self) -> Counts {
        let stat: Vec<u64> =
            self.attribute("stat").split_whitespace().map(|field| field.parse().unwrap()).collect();
        Counts {
            reads: stat[0] + stat[1],
            bytes_read: stat[2] * 512,
            writes: stat[4] + stat[5],
            bytes_written: stat[6] * 512,
            trims: stat[11] + stat[12],
            flushes: stat[15],
        }
    }

    pub fn counts_since(&self, before: Counts) -> Counts {
        let now = self.counts();
        Counts {
            reads: now.reads - before.reads,
            bytes_read: now.bytes_read - before.bytes_read,
            writes: now.writes - before.writes,
            bytes_written: now.bytes_written - before.bytes_written,
            trims: now.trims - before.trims,
            flushes: now.flushes - before.flushes,
        }
    }
}

impl Drop for LoopDevice {
    fn drop(&mut self) {
        let _ = Command::new("losetup").args(["--detach", &self.path]).status();
    }
}

pub struct Mount {
    folder: TempDir,
}

impl Mount {
    /// `arguments` go to mount before the mount point, such as `-t tmpfs -o size=1m none`.
    pub fn new(arguments: &str) -> Self {
        let folder = scratch();
        tool("mount", arguments.split_whitespace().chain([folder.path().to_str().unwrap()]));
        Self { folder }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(self.path()).status();
    }
}
