//! How a profile's flash is divided, and whether such a drive can exist.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Bytes;

use super::profile::Profile;

/// The bytes of one entry of the map.
pub(super) const UNIT: u64 = 4096;
/// Stored data is counted in grains, so that a compressed unit can take less than a whole one.
pub(super) const UNIT_GRAINS: u32 = 128;
pub(super) const GRAIN: u64 = UNIT / UNIT_GRAINS as u64;
/// Beyond the spare area: one free block in reserve, and the one that collection is filling.
const WORKING_BLOCKS: u64 = 2;
const SMALLEST: Bytes = Bytes::mib(16);

#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    /// The units that the host can address.
    pub units: u32,
    pub blocks: u32,
    /// The incompressible units that fill a block.
    pub block_units: u32,
    /// The most units that a block can hold, as a multiple of 64.
    pub block_slots: u32,
    /// The units of a page on every plane of one die.
    pub page_units: u32,
    /// A block's size against the profile's; below 1 on a small drive.
    pub block_scale: f64,
    pub compresses: bool,
}

impl Layout {
    pub fn of(profile: &Profile) -> Result<Self> {
        let capacity = profile.capacity;
        if capacity < SMALLEST {
            return Err(Error::input(format!("a capacity of {capacity} is too small to simulate"))
                .fix(format!("give at least capacity={}", SMALLEST.exact())));
        }
        if profile.channels > profile.dies {
            return Err(Error::input(format!(
                "{} dies cannot fill {} channels",
                profile.dies, profile.channels
            ))
            .fix("give at least one die for each channel"));
        }
        let units = capacity.0 / UNIT;
        let page_units = profile.wide_page() / UNIT;
        let full_block = page_units * u64::from(profile.pages_per_block);
        let block_units = shrunk(full_block, units);
        let filled = units as f64 / block_units as f64;
        check_spare(profile.spare, filled)?;
        check_cache(profile)?;
        let blocks = (filled * (1.0 + profile.spare)).round() as u64 + WORKING_BLOCKS;
        let block_slots = (block_units * u64::from(profile.compression)).next_multiple_of(64);
        if (blocks + 1).saturating_mul(block_slots) > u32::MAX.into() {
            return Err(Error::input(format!(
                "a drive of {capacity} needs more memory than the simulator's tables can address"
            ))
            .fix("simulate a smaller drive of the same kind, for example with `,capacity=16GiB`"));
        }
        Ok(Self {
            units: units as u32,
            blocks: blocks as u32,
            block_units: block_units as u32,
            block_slots: block_slots as u32,
            page_units: page_units as u32,
            block_scale: block_units as f64 / full_block as f64,
            compresses: profile.compression > 1,
        })
    }

    pub fn capacity(&self) -> Bytes {
        Bytes(u64::from(self.units) * UNIT)
    }

    pub fn block_grains(&self) -> u32 {
        self.block_units * UNIT_GRAINS
    }

    /// Counts a block 0 that is never used, so that slot 0 can mean "nowhere".
    pub fn slots(&self) -> usize {
        (self.blocks as usize + 1) * self.block_slots as usize
    }

    /// The bytes of the map's tables once the drive is full.
    pub fn memory(&self) -> u64 {
        let slots = self.slots() as u64;
        let sizes = if self.compresses { slots } else { 0 };
        4 * u64::from(self.units) + 4 * slots + slots / 8 + sizes + 16 * u64::from(self.blocks)
    }
}

/// A small drive gets smaller blocks, since collection among a handful behaves like no real drive.
/// Below 256 units a block's size starts to change write amplification, so that is the last resort.
fn shrunk(mut block_units: u64, units: u64) -> u64 {
    for (enough_blocks, least_units) in [(4096, 256), (256, 16)] {
        while units / block_units < enough_blocks && block_units / 2 >= least_units {
            block_units /= 2;
        }
    }
    block_units
}

fn check_spare(spare: f64, filled_blocks: f64) -> Result<()> {
    let least = (2.0 / filled_blocks).max(0.005);
    if spare >= least {
        return Ok(());
    }
    let amount = if spare == 0.0 { "no" } else { "too little" };
    Err(Error::input(format!("with {amount} spare area, a full drive could never collect garbage"))
        .fix(format!("give at least spare={}%; real drives have 7% to 28%", (least * 1e3).ceil() / 10.0)))
}

fn check_cache(profile: &Profile) -> Result<()> {
    let Profile { slc, slc_cost, capacity, .. } = *profile;
    let largest = Bytes(capacity.0 / u64::from(slc_cost));
    if slc > largest {
        let cost = if slc_cost > 1 { format!(" and takes {slc_cost} times its size") } else { String::new() };
        return Err(Error::input(format!(
            "the SLC cache is larger than the flash: it holds {slc}{cost}, on a drive of {capacity}"
        ))
        .fix(format!("give a cache of at most {largest}, or a larger capacity")));
    }
    match profile.slc_program {
        Some(cached) if slc.0 > 0 && cached > profile.program => Err(Error::input(format!(
            "the SLC cache ({cached} a page) is slower than the flash behind it ({})",
            profile.program
        ))
        .fix("make slc_program shorter than program")),
        _ => Ok(()),
    }
}
