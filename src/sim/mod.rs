//! A simulated SSD behind the same traits as a real drive, in virtual time.

use std::sync::Arc;

use crate::device::Device;
use crate::error::{Error, Result};
use crate::io::Backend;

/// Drives that share one virtual clock. A request's `member` picks the drive.
pub(crate) struct Simulation {
    pub backend: Arc<dyn Backend>,
    pub devices: Vec<Arc<dyn Device>>,
}

/// Each spec is what follows `sim:`, such as `reference,capacity=4GiB`.
pub(crate) fn open(_specs: &[&str], _seed: u64) -> Result<Simulation> {
    Err(Error::input("the simulator is not available"))
}
