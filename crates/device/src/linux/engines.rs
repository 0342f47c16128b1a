//! What an open target offers the engines that only some drives have: poll queues, and NVMe's character device.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{OFlags, fcntl_getfl};
use ssdlab_model::error::{Error, Result, message};

use super::mounts::Mount;
use super::sysfs::{Block, parse_number, text};
use super::transport;
use crate::io::Member;
use crate::place::cannot_open;

const PAGE: u64 = 4096;

/// The member itself, or the devices that hold its filesystem.
pub(super) fn blocks_of(member: &Member) -> Vec<Block> {
    match member.is_block_device {
        true => {
            member.file.metadata().ok().and_then(|node| Block::numbered(node.rdev())).into_iter().collect()
        }
        false => Mount::of_file(&member.file).map(|mount| mount.storage().devices()).unwrap_or_default(),
    }
}

/// Without poll queues the kernel would quietly wait for interrupts instead.
pub fn check_poll_queues(member: &Member) -> Result<()> {
    let blocks = blocks_of(member);
    let lacking = blocks.iter().find(|block| !block.disk().flag("queue/io_poll"));
    if lacking.is_none() && !blocks.is_empty() {
        return Ok(());
    }
    let name = lacking.map_or("the target".to_owned(), |block| block.disk().path().display().to_string());
    let fix = match lacking.map(|block| (block.is_nvme(), block.leaves().iter().all(Block::is_nvme))) {
        Some((true, _)) => "boot with nvme.poll_queues=4 on the kernel's command line",
        Some((false, true)) => "test the NVMe drive below it, booted with nvme.poll_queues=4",
        _ => "use an NVMe drive, booted with nvme.poll_queues=4",
    };
    Err(Error::input(format!("the polled engine needs poll queues, and {name} has none"))
        .fix(message!("{fix}, or use {Engine} auto")))
}

/// An NVMe namespace, open for passthrough. Sizes are in bytes.
pub struct Namespace {
    pub file: File,
    pub id: u32,
    pub sector: u64,
    pub capacity: u64,
    pub longest_command: u64,
    /// Whether the guard opened its block device for writing.
    pub is_writable: bool,
}

impl Namespace {
    pub fn of(member: &Member) -> Result<Self> {
        let refusal = |cause: String, fix: &str| {
            Error::input(format!("the passthrough engine {cause}"))
                .fix(message!("{fix}, or use {Engine} auto"))
        };
        let block = blocks_of(member).pop().filter(|block| member.is_block_device && block.is_nvme());
        let block = block.ok_or_else(|| {
            refusal(
                "talks to an NVMe drive itself, and the target is none".to_owned(),
                "name one, such as /dev/nvme1n1",
            )
        })?;
        let path = block.path();
        let shown = path.display();
        if block.is_partition() {
            let cause = format!("knows nothing of partitions, and {shown} is one");
            return Err(refusal(cause, "name a whole drive that holds nothing of value"));
        }

        // The character device of nvme1n1 is ng1n1, and lies beside it in sysfs.
        let name = block.name().replacen("nvme", "ng", 1);
        let node = Path::new("/dev").join(&name);
        let missing =
            || refusal(format!("needs {}, which is missing", node.display()), "use Linux 6.1 or later");
        let number =
            text(block.folder.with_file_name(&name).join("dev")).and_then(|number| parse_number(&number));
        let is_it = |found: fs::Metadata| Some(found.rdev()) == number;
        if !fs::metadata(&node).is_ok_and(is_it) {
            return Err(missing());
        }
        let is_writable = fcntl_getfl(&*member.file).is_ok_and(|flags| flags.contains(OFlags::RDWR));
        let file = File::options()
            .read(true)
            .write(is_writable)
            .open(&node)
            .map_err(|cause| cannot_open(&node, &cause))?;
        // The block device is held, so while its folder still names this node, no other drive can have taken the number.
        if !file.metadata().is_ok_and(is_it) || blocks_of(member) != [block.clone()] {
            return Err(missing());
        }

        let unknown = || refusal(format!("cannot ask {shown} how it is formatted"), "run as root");
        let id = block.value("nsid").ok_or_else(unknown)?;
        if transport::metadata_bytes(Arc::clone(&member.file), id).ok_or_else(unknown)? > 0 {
            let cause = format!("sends no metadata, which each sector of {shown} has");
            return Err(refusal(cause, "format the drive without it"));
        }
        let sector = block.sector().ok_or_else(unknown)?.0;
        let limit = |name: &str| block.value::<u64>(name).ok_or_else(unknown);
        // At worst each page is a segment, and a buffer starts in the middle of one.
        let by_segments = limit("queue/max_segments")?.saturating_sub(1).max(1) * PAGE;
        let longest = (limit("queue/max_hw_sectors_kb")? << 10).min(by_segments).clamp(sector, sector << 16);
        Ok(Self {
            file,
            id,
            sector,
            capacity: block.size().0,
            longest_command: 1 << longest.ilog2(),
            is_writable,
        })
    }
}
