//! The machine's drives. One that is in use is described without being opened.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use ssdlab_model::hardware::{EraseMethod, Health};

use super::erase::may_use_commands;
use super::guard::{Usage, id_of};
use super::identity::identify;
use super::mounts::Mount;
use super::sysfs::{Block, ata_identify};
use super::thermometer::Thermometer;
use super::{transport, udev};
use crate::Listing;
use crate::content::content_of;
use crate::decode::joined;

pub fn list() -> Vec<Listing> {
    let usage = Usage::now(None);
    let mounts = Mount::seen_by("/proc/self");
    let mut disks = Block::disks();
    // Optical and floppy drives are no candidates, and opening one moves its tray or its motor.
    disks.retain(|disk| !["sr", "fd"].iter().any(|kind| disk.name().starts_with(kind)));
    disks.sort_by_key(|disk| disk.hardware().is_none());
    disks.iter().map(|disk| describe(disk, &disks, &usage, &mounts)).collect()
}

fn describe(disk: &Block, all: &[Block], usage: &Usage, mounts: &[Mount]) -> Listing {
    let in_memory = || disk.is_memory().then(|| format!("{} is memory, not a drive", disk.path().display()));
    let refusal = usage.refusal(disk).map(|refusal| refusal.to_string()).or_else(in_memory);
    let file = refusal.is_none().then(|| open(disk)).flatten().map(Arc::new);
    let mut protocol = file.clone().and_then(|file| transport::connect(file, disk));

    let commands = match &protocol {
        _ if !disk.takes_commands() || !may_use_commands(disk) => Some(Vec::new()),
        Some(protocol) => Some(protocol.erase_methods()),
        None => ata_identify(disk)
            .map(|data| Vec::from_iter(data.security().is_supported.then_some(EraseMethod::AtaSecureErase))),
    };
    let temperature =
        || Some(Health { celsius: Some(Thermometer::of(disk).celsius()?), ..Health::default() });
    let health = protocol.as_mut().and_then(|protocol| protocol.health());
    let start = disk.value("loop/offset").unwrap_or(0);
    Listing {
        identity: identify(disk),
        id: id_of(disk, all),
        unasked: (protocol.is_none() && disk.takes_commands()).then_some(match refusal {
            Some(_) => "SMART is not read while it is in use",
            None => "SMART and the erase commands could not be read; that needs root",
        }),
        erase_methods: commands
            .into_iter()
            .flatten()
            .chain(disk.can_discard().then_some(EraseMethod::Discard))
            .collect(),
        erase_obstacle: protocol.and_then(|protocol| protocol.erase_obstacle()),
        health: health.or_else(temperature),
        contents: file
            .map(|file| content_of(&file, start, disk.size()).to_string())
            .or_else(|| from_tables(disk, mounts)),
        refusal,
    }
}

/// A loop device is read through its backing file, which leaves its own counters still.
fn open(disk: &Block) -> Option<File> {
    let path = match disk.backing_file() {
        Some(backing) => Some(backing).filter(|backing| backing.is_file())?,
        None => disk.path(),
    };
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()
}

/// What udev and the mount table know of a disk and its partitions.
fn from_tables(disk: &Block, mounts: &[Mount]) -> Option<String> {
    let volume = |block: &Block| {
        let facts = udev::Facts::of(block);
        let mount = mounts.iter().find(|mount| mount.devices().contains(block));
        let parts = [
            facts.get("ID_FS_TYPE").map(str::to_owned).or(mount.map(|mount| mount.filesystem.clone())),
            facts.get("ID_FS_LABEL").map(|label| format!("labelled \"{label}\"")),
            mount.map(|mount| format!("at {}", mount.point.display())),
            block
                .holders()
                .first()
                .map(|holder| format!("in {}", holder.text("dm/name").unwrap_or(holder.name()))),
        ];
        joined(parts, " ")
    };
    let partitions = disk.partitions().into_iter().map(|partition| {
        let heading = format!("partition {}, {}", partition.partition_number()?, partition.size());
        joined([Some(heading), volume(&partition)], ": ")
    });
    joined([volume(disk)].into_iter().chain(partitions), "; ")
}
