//! A physical drive: described, counted and perhaps read, but never changed.

use std::fs::File;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::{EraseMethod, Health, Identity, KernelCounters, Sensors};
use ssdlab_model::units::Bytes;

use super::{properties, volume};
use crate::decode::trimmed;
use crate::io::windows::drive_path;
use crate::nvme_health::Smart;
use crate::{Device, Listing};

/// Windows gives each new drive the lowest number that is free.
const MOST_DRIVES: u32 = 128;

pub(super) struct WindowsDevice {
    number: u32,
    handle: File,
    identity: Identity,
    /// Only NVMe drives show their health without a handle that can write.
    smart: Option<Mutex<Smart>>,
}

impl WindowsDevice {
    pub fn numbered(number: u32) -> Option<Self> {
        let path = drive_path(number);
        let handle = volume::open_to_ask(&path)?;
        let mut identity = Identity { path: Some(path), ..properties::identify(&handle)? };
        let is_nvme = identity.interface.as_deref() == Some(properties::NVME);
        let controller = is_nvme.then(|| properties::nvme_controller(&handle)).flatten();
        if let Some(controller) = &controller {
            // The driver gives the namespace's ID as the serial number, and may cut the names short.
            identity.unique_id = std::mem::replace(&mut identity.serial, trimmed(&controller[4..24]));
            (identity.model, identity.firmware) =
                (trimmed(&controller[24..64]), trimmed(&controller[64..72]));
        }
        // The first question starts the counting, where it was off.
        properties::counters(&handle);
        Some(Self { number, handle, identity, smart: controller.map(|data| Mutex::new(Smart::new(&data))) })
    }

    fn all() -> impl Iterator<Item = Self> {
        (0..MOST_DRIVES).filter_map(Self::numbered)
    }

    fn smart(&self) -> Option<MutexGuard<'_, Smart>> {
        Some(self.smart.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

pub fn list() -> Vec<Listing> {
    let describe = |drive: WindowsDevice| {
        Listing::read_only(drive.identity(), drive.health(), volume::lettered_on(drive.number))
    };
    WindowsDevice::all().map(describe).collect()
}

pub(crate) fn identities() -> Vec<Identity> {
    WindowsDevice::all().map(|drive| drive.identity).collect()
}

impl Device for WindowsDevice {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn capacity(&self) -> Bytes {
        self.identity.capacity.unwrap_or_default()
    }

    fn sector(&self) -> Bytes {
        self.identity.logical_sector.unwrap_or(Bytes::kib(4))
    }

    fn erase(&self, _end: Bytes, _cancel: &Cancel, _tell: &dyn Fn(&str)) -> Result<EraseMethod> {
        Err(Error::input("the drive was opened only for reading"))
    }

    fn counters(&self) -> Option<KernelCounters> {
        properties::counters(&self.handle)
    }

    fn health(&self) -> Option<Health> {
        self.smart()?.health(|page| properties::nvme_log(&self.handle, page))
    }

    fn sensors(&self) -> Sensors {
        let read =
            |mut smart: MutexGuard<Smart>| smart.sensors(|page| properties::nvme_log(&self.handle, page));
        self.smart().map(read).unwrap_or_default()
    }
}
