//! What a real or simulated drive offers besides I/O.

use std::ops::Range;

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::Result;
use ssdlab_model::hardware::{EraseMethod, Health, Identity, KernelCounters, Sensors, Truth};
use ssdlab_model::no_health::NoHealth;
use ssdlab_model::result::Losses;
use ssdlab_model::units::{Bytes, Nanos};

use crate::Examination;

/// One member of a target: a block device, a file on one, or a simulated drive.
pub trait Device: Send + Sync {
    fn identity(&self) -> Identity;

    /// The bytes that can be addressed: of a file, its length.
    fn capacity(&self) -> Bytes;

    /// What the offset and length of direct I/O must be multiples of.
    fn sector(&self) -> Bytes;

    /// Removes what would make the first writes before `end` unlike later ones, without changing any data.
    fn ready_for_writes(&self, _end: Bytes, _cancel: &Cancel) -> Result<()> {
        Ok(())
    }

    /// Returns the bytes before `end` to their fresh state, and changes no other. `tell` shows a message to the
    /// user before it returns.
    fn erase(&self, end: Bytes, cancel: &Cancel, tell: &dyn Fn(&str)) -> Result<EraseMethod>;

    /// Tells the drive that the bytes before `end` hold nothing. Returns false if it does not take that.
    fn discard(&self, _end: Bytes, _cancel: &Cancel) -> Result<bool> {
        Ok(false)
    }

    /// What the narrowest link on the way to the drive carries.
    fn link_bytes_per_second(&self) -> Option<f64> {
        self.identity().links.iter().map(|link| link.speed.mb_per_s() * 1e6).reduce(f64::min)
    }

    fn counters(&self) -> Option<KernelCounters> {
        None
    }

    /// Where there are no counters: a count that rises with each of our reads that a drive answers.
    fn bytes_fetched(&self) -> Option<Bytes> {
        None
    }

    /// Forgets what the program behind a FUSE filesystem has cached of the drive, if this user may.
    fn drop_filesystem_cache(&self) {}

    /// Forgets what is cached of the file behind a loop device, if this user may.
    fn drop_backing_cache(&self) {}

    /// Whether the data lives in memory with no drive behind it, as on tmpfs.
    fn is_memory(&self) -> bool {
        false
    }

    /// The bytes of `range` that were never written, where that can be known without I/O.
    fn unwritten(&self, _range: Range<u64>) -> Option<Bytes> {
        None
    }

    fn health(&self) -> Option<Health> {
        None
    }

    /// For a check: asks the physical drive, also below a filesystem or behind a USB bridge. That can take seconds,
    /// and a stuck drive may never return.
    fn examine(&self) -> Examination {
        Examination::new(&self.identity(), &self.identity(), self.health().ok_or(NoHealth::NoDrive))
    }

    /// Called once a second during most tests, so it must not disturb one.
    fn sensors(&self) -> Sensors {
        Sensors::default()
    }

    /// Whether the drive's volatile write cache is on; `None` if we have no switch for it.
    fn write_cache(&self) -> Option<bool> {
        None
    }

    /// Turns the drive's volatile write cache on or off; `false` if it has no such switch.
    fn set_write_cache(&self, _on: bool) -> Result<bool> {
        Ok(false)
    }

    /// Zeroes both ends of a written block device, where random data could pass for a partition table.
    /// Only the bytes before `end` may change.
    fn clear_ends(&self, _end: Bytes) -> Result<()> {
        Ok(())
    }

    /// Makes a simulated drive's noise begin anew, with the sequence that belongs to this repeat. A test then meets the
    /// same chance in a suite as alone, and any difference is the work of the tests before it.
    fn restart_noise(&self, _repeat: u32) {}

    /// A simulated drive answers nothing from then on, until its power is restored.
    fn lose_power_at(&self, _at: Nanos) {}

    /// Returns a simulated drive's own count of the promises that it broke.
    fn restore_power(&self) -> Option<Losses> {
        None
    }

    fn truth(&self) -> Option<Truth> {
        None
    }
}
