//! The other drives of a batch, as far as the audit must know of them: how many are at work, and what they move over
//! the links that they share with this one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ssdlab_device::Device;
use ssdlab_model::hardware::KernelCounters;
use ssdlab_model::link::{Junction, LinkSpeed};
use ssdlab_model::result::SharedLink;
use ssdlab_model::units::Bytes;

use crate::target::Target;

/// One drive's view of the others. The drive counts as at work until this is dropped.
pub struct OtherDrives {
    at_work: Arc<AtomicU32>,
    /// Each link, with the other drives below it.
    links: Vec<(LinkSpeed, Vec<Arc<dyn Device>>)>,
}

/// What each of those drives had moved at one moment.
pub(super) type Totals = Vec<Vec<Option<KernelCounters>>>;

impl OtherDrives {
    /// One for each target.
    pub fn of_each(targets: &[&Target]) -> Vec<Self> {
        let at_work = Arc::new(AtomicU32::new(targets.len() as u32));
        let mut drives: Vec<_> =
            targets.iter().flat_map(|target| target.info.members.iter().zip(&target.devices)).collect();
        // Folders on one drive have the same counters.
        drives.sort_by_key(|(member, _)| &member.identity.path);
        drives.dedup_by_key(|(member, _)| &member.identity.path);
        let view = |target: &&Target| {
            let own = &target.info.members;
            let link = |junction: &Junction| {
                let others = drives.iter().filter(|(member, _)| {
                    member.identity.junctions.contains(junction)
                        && own.iter().all(|own| own.identity.path != member.identity.path)
                });
                (junction.speed, others.map(|(_, device)| Arc::clone(device)).collect::<Vec<_>>())
            };
            let junctions = own[0].identity.junctions.iter();
            let above_all =
                junctions.filter(|junction| own.iter().all(|own| own.identity.junctions.contains(junction)));
            let mut links: Vec<_> = above_all.map(link).filter(|(_, others)| !others.is_empty()).collect();
            // Both ends of a link report it.
            links.dedup_by_key(|(speed, others)| (*speed, others.len()));
            Self { at_work: Arc::clone(&at_work), links }
        };
        targets.iter().map(view).collect()
    }

    pub(super) fn at_work(&self) -> u32 {
        self.at_work.load(Ordering::Relaxed)
    }

    /// From the kernel's tables, so a drive that hangs cannot hold this up.
    pub(super) fn totals(&self) -> Totals {
        self.links.iter().map(|(_, others)| others.iter().map(|device| device.counters()).collect()).collect()
    }

    pub(super) fn moved_since(&self, before: Totals) -> Vec<SharedLink> {
        let mut links = Vec::new();
        for ((speed, others), before) in self.links.iter().zip(before) {
            let mut link = SharedLink { speed: *speed, others_read: Bytes(0), others_written: Bytes(0) };
            for (then, now) in
                before.into_iter().zip(others).filter_map(|(then, drive)| then.zip(drive.counters()))
            {
                link.others_read.0 += (now.read - then.read).bytes;
                link.others_written.0 += (now.write - then.write).bytes;
            }
            links.push(link);
        }
        links
    }
}

impl Drop for OtherDrives {
    fn drop(&mut self) {
        self.at_work.fetch_sub(1, Ordering::Relaxed);
    }
}
