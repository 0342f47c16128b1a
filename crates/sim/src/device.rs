//! A simulated drive's identity, health and commands.

use std::ops::Range;

use ssdlab_device::Device;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::Result;
use ssdlab_model::hardware::{EraseMethod, Health, Identity, Sensors, Truth};
use ssdlab_model::result::Losses;
use ssdlab_model::units::{Bytes, Nanos};

use super::drive::Ssd;
use super::layout::UNIT;
use super::queue::{Enclosure, SECTOR};

pub(super) struct SimulatedDevice {
    pub enclosure: std::sync::Arc<Enclosure>,
    pub member: usize,
}

impl SimulatedDevice {
    fn with<T>(&self, action: impl FnOnce(&mut Ssd, Nanos) -> T) -> T {
        action(&mut self.enclosure.drives()[self.member], self.enclosure.now())
    }
}

impl Device for SimulatedDevice {
    fn identity(&self) -> Identity {
        self.with(|drive, _| {
            let profile = &drive.profile;
            let used = profile.power_states().into_iter().filter(|state| state.after != Nanos::NEVER);
            let states: Vec<_> =
                used.map(|state| format!("{} W after {}", state.watts, state.after)).collect();
            Identity {
                model: Some(format!("{} (simulated)", profile.model)),
                capacity: Some(drive.layout.capacity()),
                logical_sector: Some(Bytes(SECTOR)),
                physical_sector: Some(Bytes(UNIT)),
                interface: Some(profile.interface.clone()),
                write_cache: Some(drive.write_cache),
                // With `trim=off` too: such a drive accepts trims, and only a test can tell.
                supports_trim: Some(true),
                link_power: Some(if states.is_empty() {
                    "no low-power states".into()
                } else {
                    states.join(", ")
                }),
                ..Identity::default()
            }
        })
    }

    fn capacity(&self) -> Bytes {
        self.with(|drive, _| drive.layout.capacity())
    }

    fn sector(&self) -> Bytes {
        Bytes(SECTOR)
    }

    fn erase(&self, _end: Bytes, _cancel: &Cancel, _tell: &dyn Fn(&str)) -> Result<EraseMethod> {
        self.with(Ssd::erase);
        Ok(EraseMethod::Simulated)
    }

    fn link_bytes_per_second(&self) -> Option<f64> {
        Some(self.with(|drive, _| 1e9 / drive.profile.link_read.nanos_per_byte()))
    }

    fn unwritten(&self, range: Range<u64>) -> Option<Bytes> {
        Some(self.with(|drive, _| drive.unwritten(range)))
    }

    fn health(&self) -> Option<Health> {
        Some(self.with(Ssd::health))
    }

    fn sensors(&self) -> Sensors {
        self.with(Ssd::sensors)
    }

    fn set_write_cache(&self, on: bool) -> Result<bool> {
        self.with(|drive, _| drive.write_cache = on);
        Ok(true)
    }

    fn restart_noise(&self, repeat: u32) {
        self.with(|drive, _| drive.restart_noise(repeat));
    }

    fn lose_power_at(&self, at: Nanos) {
        self.with(|drive, _| drive.contents.lose_power_at(at));
    }

    fn restore_power(&self) -> Option<Losses> {
        Some(self.with(|drive, now| drive.contents.restore_power(now)))
    }

    fn truth(&self) -> Option<Truth> {
        Some(self.with(Ssd::truth))
    }
}
