//! The kernel's count of what a drive has done.

use ssdlab_model::hardware::{KernelCounters, Traffic};
use ssdlab_model::units::Nanos;

use super::sysfs::{Block, KERNEL_SECTOR};

/// Counts for the whole drive, so that a neighbour on another partition or volume shows too.
pub(super) struct Counters {
    sources: Vec<Block>,
}

impl Counters {
    pub fn behind(block: &Block) -> Self {
        let drive = block.drive();
        let paths = drive.nvme_paths();
        Self { sources: if paths.is_empty() { vec![drive] } else { paths } }
    }

    pub fn read(&self) -> Option<KernelCounters> {
        let mut sums = [0; FIELDS];
        for source in &self.sources {
            // With accounting off the counts stand still, which would look like a cache.
            let line = source.text("stat").filter(|_| source.value("queue/iostats") != Some(0))?;
            for (sum, field) in sums.iter_mut().zip(line.split_whitespace()) {
                *sum += field.parse::<u64>().ok()?;
            }
        }
        Some(decode(sums))
    }
}

/// Reads, writes and discards each have requests, merges, sectors and milliseconds.
const FIELDS: usize = 15;

fn decode(stat: [u64; FIELDS]) -> KernelCounters {
    let traffic = |at: usize| Traffic { ios: stat[at] + stat[at + 1], bytes: stat[at + 2] * KERNEL_SECTOR };
    KernelCounters {
        read: traffic(0),
        write: traffic(4),
        trim: traffic(11),
        time_in_queue: Nanos::millis(stat[10]),
    }
}
