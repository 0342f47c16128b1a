//! How a drive is named to the user, and by the user.

use super::super::identity::{identify, serial};
use super::super::node::Node;
use super::super::sysfs::Block;
use crate::consent::Stake;
use crate::decode::joined;

/// The ID that `--destroy` needs for `block`, on a machine with these `disks`.
pub(in super::super) fn id_of(block: &Block, disks: &[Block]) -> String {
    let serial = own_serial(block, disks).filter(|_| !block.is_partition());
    // A volume's name says more than `dm-3`, whose number changes from boot to boot.
    serial.or_else(|| block.text("dm/name")).unwrap_or_else(|| block.name())
}

/// The disk's serial number, unless another drive has it too, as cheap USB enclosures do.
fn own_serial(block: &Block, disks: &[Block]) -> Option<String> {
    let disk = block.disk();
    let number =
        serial(&disk).filter(|number| !number.contains(|c: char| c.is_control() || c == '\u{fffd}'))?;
    let namespaces = disk.sibling_namespaces();
    let mut others = disks.iter().filter(|other| **other != disk && !namespaces.contains(other));
    others.all(|other| serial(other).as_ref() != Some(&number)).then_some(number)
}

pub(super) fn stake(node: &Node) -> Stake {
    let Some(block) = &node.block else { return Stake::file(&node.path, node.size()) };
    let (disks, drive) = (Block::disks(), identify(block));
    let parts = [
        drive.partition.map(|number| format!("partition {number}")),
        block.text("dm/name").map(|name| format!("the volume {name}")),
        drive.model.or(drive.unique_id).or(drive.interface),
        drive.serial.map(|serial| format!("serial number {serial}")),
        Some(node.size().decimal()),
    ];
    // Whoever gives up a whole drive has given up its partitions.
    let ids =
        [Some(id_of(block, &disks)), own_serial(block, &disks), block.text("dm/name").map(|_| block.name())];
    Stake {
        description: format!("{} ({})", node.path.display(), joined(parts, ", ").unwrap_or_default()),
        ids: ids.into_iter().flatten().collect(),
    }
}
