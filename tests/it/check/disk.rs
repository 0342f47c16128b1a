//! A formatted and mounted drive, honest or fake, which any user can reach.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::support::fake_drive::{FakeDrive, Flaw};
use crate::support::loop_device::{LoopDevice, random_file};
use crate::support::{ssdlab, tool};

pub const MIB: u64 = 1 << 20;
const NOBODY: u32 = 65534;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Ext4,
    ExfatOverFuse,
    NtfsOverFuse,
}

pub struct Disk {
    pub device: LoopDevice,
    _fake: Option<FakeDrive>,
    mount: TempDir,
    /// On another drive. It is the temporary folder of the commands that run here.
    pub elsewhere: TempDir,
}

fn open_to_all() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
    folder
}

impl Disk {
    pub fn honest(format: Format, mib: u64) -> Self {
        Self::on(LoopDevice::sparse(mib, ""), None, format)
    }

    /// `options` go to losetup.
    pub fn fake(format: Format, claimed: u64, flaw: Flaw, options: &str) -> Self {
        let fake = FakeDrive::claiming(claimed, flaw);
        Self::on(LoopDevice::over(&fake.folder().join("drive"), options), Some(fake), format)
    }

    fn on(device: LoopDevice, fake: Option<FakeDrive>, format: Format) -> Self {
        // Nothing is left for ext4 to write later, and all that it needs to mount lies in a fake's real flash.
        let (program, options, kind) = match format {
            Format::Ext4 => {
                ("mkfs.ext4", "-q -m0 -b4096 -N256 -O ^has_journal -E nodiscard,lazy_itable_init=0", "ext4")
            }
            Format::ExfatOverFuse => ("mkfs.exfat", "", "exfat-fuse"),
            Format::NtfsOverFuse => ("mkfs.ntfs", "--quick --quiet", "ntfs-3g"),
        };
        tool(program, options.split_whitespace().chain([device.path.as_str()]));
        let mount = open_to_all();
        tool("mount", ["-t", kind, &device.path, mount.path().to_str().unwrap()]);
        if format == Format::Ext4 {
            fs::set_permissions(mount.path(), fs::Permissions::from_mode(0o777)).unwrap();
        }
        Self { device, _fake: fake, mount, elsewhere: open_to_all() }
    }

    pub fn path(&self) -> &Path {
        self.mount.path()
    }

    pub fn with_photos(self) -> Self {
        fs::create_dir(self.path().join("DCIM")).unwrap();
        for (name, mib) in [("1.jpg", 1), ("2.jpg", 1), ("film.mov", 16)] {
            random_file(&self.path().join("DCIM").join(name), mib);
        }
        self
    }

    /// By the kernel's count, once all that the filesystem owes the drive has been written.
    pub fn bytes_written(&self) -> u64 {
        tool("sync", ["--file-system".as_ref(), self.path()]);
        File::open(&self.device.path).unwrap().sync_all().unwrap();
        self.device.counts().bytes_written
    }

    /// The command, with the drive as its working folder.
    pub fn run(&self, arguments: &str) -> Command {
        self.within(ssdlab(arguments))
    }

    pub fn run_as_a_user(&self, arguments: &str) -> Command {
        // The user may not enter the folders above the build.
        let program = self.elsewhere.path().join("ssdlab");
        tool("cp", [env!("CARGO_BIN_EXE_ssdlab").as_ref(), program.as_path()]);
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).uid(NOBODY).gid(NOBODY).stdin(Stdio::null());
        self.within(command)
    }

    /// In a mount namespace of its own, where `source` stands in the place of `hidden`.
    pub fn run_with_bound(&self, source: &Path, hidden: &str, arguments: &str) -> Command {
        let mut command = Command::new("unshare");
        command.args(["--mount", "sh", "-c", r#"mount --bind "$0" "$1" && shift && exec "$@""#]);
        command.arg(source).args([hidden, env!("CARGO_BIN_EXE_ssdlab")]).args(arguments.split_whitespace());
        command.stdin(Stdio::null());
        self.within(command)
    }

    pub fn within(&self, mut command: Command) -> Command {
        command.current_dir(self.path()).env("TMPDIR", self.elsewhere.path());
        command
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let unmount = |options: &[&str]| Command::new("umount").args(options).arg(self.path()).status();
        if !unmount(&[]).is_ok_and(|status| status.success()) {
            let _ = unmount(&["--lazy"]);
        }
    }
}
