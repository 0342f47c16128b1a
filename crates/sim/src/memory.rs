//! Refuses drives whose tables would not fit, before the system has to end the process.

use ssdlab_device::available_memory;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Bytes;

/// The tables are touched only as the drive fills, so running out would otherwise come late in a review.
pub(super) fn check(needed: u64) -> Result<()> {
    let refusal = |cause: String| {
        Error::input(format!("the simulation needs {} of memory, {cause}", Bytes(needed)))
            .fix("simulate a smaller drive of the same kind, for example with `,capacity=16GiB`")
    };
    if let Some(available) = available_memory().filter(|available| needed > available.0) {
        return Err(refusal(format!("and only {available} is available")));
    }
    match usize::try_from(needed).map(|bytes| Vec::<u8>::new().try_reserve_exact(bytes)) {
        Ok(Ok(())) => Ok(()),
        _ => Err(refusal("which the system does not grant".to_owned())),
    }
}
