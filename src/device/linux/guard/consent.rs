//! The ID by which the user names what may be destroyed.

use super::super::identity::{identify, serial};
use super::super::node::Node;
use super::super::sysfs::{Block, last_part};
use super::super::system::joined;
use crate::device::content::Content;
use crate::device::{Consent, as_argument};
use crate::error::{Error, Result};
use crate::text::printable;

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

/// The first is the one that messages name.
fn accepted_ids(node: &Node) -> Vec<String> {
    let Some(block) = &node.block else { return vec![last_part(&node.path)] };
    let disks = Block::disks();
    // Whoever gives up a whole drive has given up its partitions.
    [Some(id_of(block, &disks)), own_serial(block, &disks), block.text("dm/name").map(|_| block.name())]
        .into_iter()
        .flatten()
        .collect()
}

pub(super) fn is_given(node: &Node, consent: &Consent) -> bool {
    accepted_ids(node).iter().any(|id| consent.ids.contains(id))
}

/// Asks at the prompt, or says which `--destroy` is needed.
pub(super) fn ask(node: &Node, content: &Content, consent: &Consent) -> Result<()> {
    let ids = accepted_ids(node);
    let target = format!("{} ({})", node.path.display(), describe(node));
    let advice = format!("if all of that may be lost, add --destroy{}", as_argument(&ids[0]));
    let cause = match (consent.prompt, consent.ids) {
        (Some(prompt), []) => {
            let question = format!(
                "This will destroy everything on {target}.\nIt holds {content}.\nType {} to go on: ",
                ids[0]
            );
            if prompt(&printable(&question)).is_some_and(|typed| ids.iter().any(|id| id == typed.trim())) {
                return Ok(());
            }
            format!("that is not the ID of {target}, so nothing was written; it holds {content}")
        }
        (None, []) => format!("writing would destroy everything on {target}, which holds {content}"),
        (_, given) => format!("--destroy {} does not name {target}, which holds {content}", given.join(", ")),
    };
    Err(Error::input(cause).fix(advice))
}

fn describe(node: &Node) -> String {
    let Some(block) = &node.block else { return format!("a file of {}", node.size()) };
    let drive = identify(block);
    let parts = [
        drive.partition.map(|number| format!("partition {number}")),
        block.text("dm/name").map(|name| format!("the volume {name}")),
        drive.model.or(drive.unique_id).or(drive.interface),
        drive.serial.map(|serial| format!("serial number {serial}")),
        Some(node.size().decimal()),
    ];
    joined(parts, ", ").unwrap_or_default()
}
