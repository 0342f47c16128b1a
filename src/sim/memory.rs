//! Refuses drives whose tables would not fit, before the system has to end the process.

use crate::error::{Error, Result};
use crate::units::Bytes;

/// The tables are touched only as the drive fills, so running out would otherwise come late in a review.
pub(super) fn check(needed: u64) -> Result<()> {
    let refusal = |cause: String| {
        Error::input(format!("the simulation needs {} of memory, {cause}", Bytes(needed)))
            .fix("simulate a smaller drive of the same kind, for example with `,capacity=16GiB`")
    };
    if let Some(available) = available().filter(|available| needed > *available) {
        return Err(refusal(format!("and only {} is available", Bytes(available))));
    }
    match usize::try_from(needed).map(|bytes| Vec::<u8>::new().try_reserve_exact(bytes)) {
        Ok(Ok(())) => Ok(()),
        _ => Err(refusal("which the system does not grant".to_owned())),
    }
}

#[cfg(target_os = "linux")]
fn available() -> Option<u64> {
    use std::fs::read_to_string;
    use std::path::Path;

    let machine = read_to_string("/proc/meminfo").ok().and_then(|text| {
        let line = text.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        Some(line.split_whitespace().next()?.parse::<u64>().ok()? << 10)
    });
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
    let limits = Path::new(group).ancestors().filter_map(|group| {
        read_to_string(Path::new("/sys/fs/cgroup").join(group).join("memory.max")).ok()?.trim().parse().ok()
    });
    limits.chain(machine).min()
}

#[cfg(not(target_os = "linux"))]
fn available() -> Option<u64> {
    None
}
