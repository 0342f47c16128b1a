//! What may answer in a drive's place, or hold it back. A drive gets neither the credit nor the blame for these.

use crate::hardware::{Identity, Layer};

/// Filesystems by the names that Linux and macOS give them.
const IN_MEMORY: [&str; 5] = ["tmpfs", "ramfs", "devtmpfs", "hugetlbfs", "rootfs"];
const SHARED: [&str; 16] = [
    "nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs", "ceph", "lustre", "9p", "virtiofs",
    "vboxsf", "vmhgfs", "prl_fs", "drvfs",
];

/// Interfaces that no physical drive has, by the names that `Identity::interface` gets on each system.
const VIRTUAL_INTERFACES: [&str; 6] =
    ["virtio", "Xen", "virtual", "virtual disk file", "Disk Image", "network"];
/// Parts of the model names of the drives that hypervisors and clouds emulate, in lower case.
const VIRTUAL_MODELS: [&str; 8] =
    ["qemu", "vbox", "vmware", "virtual", "virtio", "elastic block store", "persistentdisk", "nvme_card-pd"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intermediary {
    /// There is no drive at all, as on tmpfs.
    Memory,
    /// A folder that a server or a virtual machine's host shares.
    SharedFolder,
    /// A filesystem that a program runs, such as ntfs-3g. The program's own reads go through the page cache.
    Fuse {
        is_on_a_drive: bool,
    },
    /// It has a cache of its own, which direct I/O passes by only from version 2.3.
    Zfs,
    Compression,
    Layer(Layer),
    VirtualDisk,
}

impl Intermediary {
    /// Whether nothing on this machine can show what a physical drive did below it.
    pub fn hides_the_drive(self) -> bool {
        matches!(
            self,
            Self::Memory
                | Self::SharedFolder
                | Self::Fuse { is_on_a_drive: false }
                | Self::Layer(Layer::Cache)
                | Self::VirtualDisk
        )
    }

    /// It follows "through".
    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "a filesystem in memory (such as tmpfs)",
            Self::SharedFolder => "a network filesystem or a shared folder",
            Self::Fuse { is_on_a_drive: true } => "a FUSE filesystem (such as ntfs-3g or exfat-fuse)",
            Self::Fuse { is_on_a_drive: false } => "a FUSE filesystem",
            Self::Zfs => "ZFS",
            Self::Compression => "a filesystem that compresses",
            Self::Layer(layer) => layer.name(),
            Self::VirtualDisk => "a virtual disk",
        }
    }
}

impl Identity {
    /// A disk that a hypervisor, a cloud or a disk image provides. A loop device counts as a drive of its own.
    pub fn is_virtual(&self) -> bool {
        let model = self.model.as_deref().unwrap_or_default().to_lowercase();
        self.interface.as_deref().is_some_and(|name| VIRTUAL_INTERFACES.contains(&name))
            || VIRTUAL_MODELS.iter().any(|part| model.contains(part))
            || self.array.iter().flat_map(|array| &array.members).any(Self::is_virtual)
    }

    /// From the top down. An overlay and a logical volume pass requests on as they are, and are left out.
    pub fn intermediaries(&self) -> Vec<Intermediary> {
        let filesystem = match self.filesystem.as_deref().unwrap_or_default() {
            name if IN_MEMORY.contains(&name) || self.interface.as_deref() == Some("memory") => {
                Some(Intermediary::Memory)
            }
            name if SHARED.contains(&name) || self.file_io.is_remote => Some(Intermediary::SharedFolder),
            name if name.contains("fuse") => Some(Intermediary::Fuse { is_on_a_drive: self.path.is_some() }),
            "zfs" => Some(Intermediary::Zfs),
            _ => self.compresses_file.then_some(Intermediary::Compression),
        };
        let layers =
            self.layers.iter().flatten().filter(|layer| !matches!(layer, Layer::Overlay | Layer::Volume));
        let disk = self.is_virtual().then_some(Intermediary::VirtualDisk);
        filesystem.into_iter().chain(layers.copied().map(Intermediary::Layer)).chain(disk).collect()
    }

    pub fn is_behind_fuse(&self) -> bool {
        matches!(self.intermediaries().first(), Some(Intermediary::Fuse { .. }))
    }
}
