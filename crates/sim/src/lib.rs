//! A simulated SSD behind the same traits as a real drive, in virtual time.
//!
//! `map` decides where data lies and what must be moved; `drive` decides how long that takes.

mod contents;
mod data_queue;
mod device;
mod drive;
mod layout;
mod map;
mod memory;
mod profile;
mod queue;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::device::SimulatedDevice;
use self::drive::Ssd;
use self::layout::Layout;
pub use self::profile::{profile_file, profiles};
use ssdlab_device::Device;
use ssdlab_device::io::Backend;
use ssdlab_model::error::Result;

use self::queue::{Enclosure, SimulatedBackend};

/// Drives that share one virtual clock. A request's `member` picks the drive.
pub struct Simulation {
    pub backend: Arc<dyn Backend>,
    pub devices: Vec<Arc<dyn Device>>,
}

/// Each spec is what follows `sim:`, such as `reference,capacity=4GiB`.
pub fn open(specs: &[&str], seed: u64) -> Result<Simulation> {
    let mut designs = Vec::new();
    for spec in specs {
        let profile = profile::resolve(spec)?;
        let layout = Layout::of(&profile).map_err(|error| error.context(format_args!("sim:{spec}")))?;
        designs.push((profile, layout));
    }
    memory::check(designs.iter().map(|(_, layout)| layout.memory()).sum())?;
    let drives = designs
        .into_iter()
        .zip(0u64..)
        .map(|((profile, layout), member)| Ssd::new(profile, layout, seed ^ (member << 56)));
    let enclosure = Arc::new(Enclosure::new(drives.collect()));
    let devices = (0..specs.len())
        .map(|member| Arc::new(SimulatedDevice { enclosure: enclosure.clone(), member }) as Arc<dyn Device>)
        .collect();
    Ok(Simulation { backend: Arc::new(SimulatedBackend(enclosure)), devices })
}
