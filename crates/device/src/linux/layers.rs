//! What stands between a target and its drive, and has a share in every figure.

use std::fs::File;

use rustix::fs::{AtFlags, IFlags, StatxAttributes, StatxFlags, ioctl_getflags, statx};
use ssdlab_model::distinct;
use ssdlab_model::hardware::Layer;

use super::mapper;
use super::mounts::Mount;
use super::sysfs::{Block, text};

/// From the top down.
pub(super) fn of_block(block: &Block) -> Vec<Layer> {
    let disk = block.disk();
    let below = disk.members().into_iter().flat_map(|member| of_block(&member));
    distinct(layer_of(&disk).into_iter().chain(below))
}

/// `mount` is the one that the file was opened through.
pub(super) fn of_file(file: &File, mount: &Mount) -> Vec<Layer> {
    let storage = mount.clone().storage();
    let devices = storage.devices();
    let is_encrypted = statx(file, "", AtFlags::EMPTY_PATH, StatxFlags::empty())
        .is_ok_and(|facts| facts.stx_attributes.contains(StatxAttributes::ENCRYPTED))
        || ["ecryptfs", "fuse.gocryptfs", "fuse.encfs", "fuse.cryfs"].contains(&storage.filesystem.as_str());
    // The mount table leaves out an option that the superblock makes the default.
    let ext4_options =
        devices.first().and_then(|device| text(format!("/proc/fs/ext4/{}/options", device.name())));
    let journals_data = storage.option("data") == Some("journal")
        || ext4_options.is_some_and(|options| options.lines().any(|option| option == "data=journal"))
        || ioctl_getflags(file).is_ok_and(|flags| flags.contains(IFlags::JOURNALING));
    let own = [
        (mount.is_overlay(), Layer::Overlay),
        (is_encrypted, Layer::Encryption),
        (journals_data, Layer::DataJournal),
    ];
    let own = own.into_iter().filter_map(|(is_there, layer)| is_there.then_some(layer));
    distinct(own.chain(devices.iter().flat_map(of_block)))
}

fn layer_of(disk: &Block) -> Option<Layer> {
    if disk.name().starts_with("bcache") {
        return Some(Layer::Cache);
    }
    disk.text("dm/name")?;
    // Only root may read the table. The UUID names the tool that made the volume.
    let kinds: Vec<String> = mapper::table(disk).into_iter().flatten().map(|target| target.kind).collect();
    let uuid = disk.text("dm/uuid").unwrap_or_default();
    let is = |names: &[&str]| kinds.iter().any(|kind| names.contains(&kind.as_str()));
    Some(match () {
        () if is(&["integrity", "verity"])
            || ["INTEGRITY", "VERITY", "SUBDEV"].iter().any(|kind| uuid.contains(kind)) =>
        {
            Layer::Integrity
        }
        () if is(&["crypt"]) || uuid.starts_with("CRYPT-") => Layer::Encryption,
        () if is(&["vdo"]) || uuid.contains("VDO") || uuid.ends_with("-vpool") => Layer::Deduplication,
        () if is(&["cache", "writecache"]) => Layer::Cache,
        () => Layer::Volume,
    })
}
