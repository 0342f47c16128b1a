//! Block devices and how they are stacked, as sysfs shows them. Nothing here opens a device.

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rustix::fs::{major, makedev, minor};
use ssdlab_model::units::Bytes;

use crate::ata::Identify;
use crate::decode::{last_part, trimmed};

/// The unit of sysfs's sizes and counters, whatever the drive's own sector.
pub(super) const KERNEL_SECTOR: u64 = 512;

/// The trimmed text of a small file; `None` if it is missing or empty.
pub(super) fn text(path: impl AsRef<Path>) -> Option<String> {
    fs::read(path).ok().and_then(|bytes| trimmed(&bytes))
}

/// What a folder holds, with `sda` before `sdaa` and `loop2` before `loop10`.
pub(super) fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| {
        let name = last_part(path);
        (name.chars().take(2).collect::<String>(), name.len(), name)
    });
    paths
}

/// `mq-deadline` from `none [mq-deadline] kyber`.
pub(super) fn selected(choices: &str) -> String {
    choices.split(['[', ']']).nth(1).unwrap_or(choices).to_owned()
}

/// A device number from `254:0`.
pub(super) fn parse_number(text: &str) -> Option<u64> {
    let (major, minor) = text.split_once(':')?;
    Some(makedev(major.parse().ok()?, minor.parse().ok()?))
}

/// A whole disk or a partition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Block {
    pub folder: PathBuf,
}

impl Block {
    /// From its folder in sysfs, or a link to that.
    pub fn at(link: impl AsRef<Path>) -> Option<Self> {
        fs::canonicalize(link).ok().map(|folder| Self { folder })
    }

    pub fn numbered(number: u64) -> Option<Self> {
        Self::at(format!("/sys/dev/block/{}:{}", major(number), minor(number)))
    }

    pub fn listed_in(folder: impl AsRef<Path>) -> Vec<Self> {
        entries(folder).into_iter().filter_map(Self::at).collect()
    }

    /// Every whole disk that has a medium and a node.
    pub fn disks() -> Vec<Self> {
        let mut disks = Self::listed_in("/sys/block");
        disks.retain(|disk| disk.size().0 > 0 && !disk.flag("hidden"));
        disks
    }

    pub fn name(&self) -> String {
        last_part(&self.folder)
    }

    pub fn path(&self) -> PathBuf {
        Path::new("/dev").join(self.name().replace('!', "/"))
    }

    pub fn text(&self, attribute: &str) -> Option<String> {
        text(self.folder.join(attribute))
    }

    pub fn value<T: FromStr>(&self, attribute: &str) -> Option<T> {
        self.text(attribute)?.parse().ok()
    }

    pub fn flag(&self, attribute: &str) -> bool {
        self.value(attribute) == Some(1)
    }

    pub fn number(&self) -> Option<u64> {
        parse_number(&self.text("dev")?)
    }

    pub fn size(&self) -> Bytes {
        Bytes(self.value("size").unwrap_or(0) * KERNEL_SECTOR)
    }

    pub fn sector(&self) -> Option<Bytes> {
        self.disk().value("queue/logical_block_size").map(Bytes)
    }

    pub fn can_discard(&self) -> bool {
        self.disk().value::<u64>("queue/discard_max_bytes").is_some_and(|bytes| bytes > 0)
    }

    /// Whether the drives below take trims and this does not, as dm-crypt by default.
    pub fn blocks_trim(&self) -> bool {
        !self.can_discard() && self.leaves().iter().all(Self::can_discard)
    }

    pub fn partition_number(&self) -> Option<u32> {
        self.value("partition")
    }

    pub fn is_partition(&self) -> bool {
        self.folder.join("partition").exists()
    }

    /// Itself, or the disk that it is a partition of.
    pub fn disk(&self) -> Self {
        match self.folder.parent() {
            Some(parent) if self.is_partition() => Self { folder: parent.to_owned() },
            _ => self.clone(),
        }
    }

    pub fn partitions(&self) -> Vec<Self> {
        entries(&self.folder).into_iter().map(|folder| Self { folder }).filter(Self::is_partition).collect()
    }

    pub fn with_partitions(&self) -> Vec<Self> {
        [vec![self.clone()], self.partitions()].concat()
    }

    /// The md, dm and bcache devices that are built on this one.
    pub fn holders(&self) -> Vec<Self> {
        Self::listed_in(self.folder.join("holders"))
    }

    /// The devices that this one is built on.
    pub fn members(&self) -> Vec<Self> {
        Self::listed_in(self.disk().folder.join("slaves"))
    }

    /// The whole disk that sees the same requests: below partitions, logical volumes and encryption.
    pub fn drive(&self) -> Self {
        let disk = self.disk();
        let uuid = disk.text("dm/uuid").unwrap_or_default();
        // These journal or deduplicate, so the device below does other work.
        let changes_requests =
            ["INTEGRITY", "SUBDEV", "VDO", "-vpool"].iter().any(|kind| uuid.contains(kind));
        match &disk.members()[..] {
            [only] if disk.folder.join("dm").exists() && !changes_requests => only.drive(),
            _ => disk,
        }
    }

    /// The whole disks at the bottom of the stack.
    pub fn leaves(&self) -> Vec<Self> {
        let members = self.members();
        if members.is_empty() { vec![self.disk()] } else { members.iter().flat_map(Self::leaves).collect() }
    }

    pub fn is_memory(&self) -> bool {
        let name = self.disk().name();
        name.starts_with("zram") || name.starts_with("ram")
    }

    pub fn is_nvme(&self) -> bool {
        self.disk().name().starts_with("nvme")
    }

    /// Whether it is an ATA drive behind the kernel's or an adapter's SCSI translation.
    pub fn is_ata(&self) -> bool {
        self.disk().text("device/vendor").as_deref() == Some("ATA")
    }

    /// Whether we send it NVMe or ATA commands. USB bridges are not asked: some hang on them, and
    /// some leave a drive locked after a secure erase.
    pub fn takes_commands(&self) -> bool {
        self.is_nvme() || self.is_ata() && usb_device(&self.folder).is_none()
    }

    pub fn backing_file(&self) -> Option<PathBuf> {
        self.disk().text("loop/backing_file").map(PathBuf::from)
    }

    /// The folder of the hardware: the SCSI device, or an NVMe drive's first controller.
    pub fn hardware(&self) -> Option<PathBuf> {
        let device = fs::canonicalize(self.disk().folder.join("device")).ok()?;
        match controllers(&device).first() {
            Some(controller) => fs::canonicalize(controller).ok(),
            None => Some(device),
        }
    }

    /// The hidden devices that carry the I/O of an NVMe namespace with several possible paths.
    pub fn nvme_paths(&self) -> Vec<Self> {
        let mut paths: Vec<_> =
            controllers(&self.folder.join("device")).iter().flat_map(Self::listed_in).collect();
        paths.retain(|path| path.flag("hidden") && path.text("nsid") == self.text("nsid"));
        paths
    }

    /// The other namespaces of the same NVMe drive.
    pub fn sibling_namespaces(&self) -> Vec<Self> {
        let Some(device) = fs::canonicalize(self.folder.join("device")).ok().filter(|_| self.is_nvme())
        else {
            return Vec::new();
        };
        // Shared namespaces hang below the subsystem, private ones below a controller.
        let subsystem = entries("/sys/class/nvme-subsystem")
            .into_iter()
            .find(|subsystem| subsystem.join(last_part(&device)).exists())
            .unwrap_or(device);
        let parents = controllers(&subsystem).into_iter().chain([subsystem]);
        let mut siblings: Vec<_> = parents.flat_map(Self::listed_in).collect();
        siblings.retain(|other| other != self && other.text("nsid").is_some() && !other.flag("hidden"));
        siblings
    }
}

/// The drive's answer to IDENTIFY DEVICE, as the kernel kept it in the ATA Information page. The SCSI strings are cut short.
pub(super) fn ata_identify(drive: &Block) -> Option<Identify> {
    fs::read(drive.folder.join("device/vpd_pg89")).ok()?.get(60..572)?.try_into().ok().map(Identify)
}

/// The nearest folder above the hardware that is called like `ata3` or `host2`.
pub(super) fn numbered_ancestor<'a>(hardware: &'a Path, stem: &str) -> Option<&'a Path> {
    hardware
        .ancestors()
        .find(|folder| last_part(folder).strip_prefix(stem).is_some_and(|n| n.parse::<u32>().is_ok()))
}

pub(super) fn usb_device(hardware: &Path) -> Option<&Path> {
    hardware.ancestors().find(|folder| folder.join("idVendor").exists())
}

/// The controllers of an NVMe subsystem; none for any other folder.
fn controllers(subsystem: &Path) -> Vec<PathBuf> {
    let mut paths = entries(subsystem);
    paths.retain(|path| last_part(path).strip_prefix("nvme").is_some_and(|rest| rest.parse::<u32>().is_ok()));
    paths
}
