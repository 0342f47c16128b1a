//! The Device Statistics log, which means the same on every vendor's drives.

use ssdlab_model::hardware::Health;
use ssdlab_model::units::Bytes;

use super::Sector;
use crate::decode::little_endian;

const DIRECTORY: u8 = 0x00;
const STATISTICS: u8 = 0x04;
const SUPPORTED_AND_VALID: u8 = 0xc0;

/// `read_log` takes a log and a page.
pub(super) fn read(read_log: &mut dyn FnMut(u8, u8) -> Option<Sector>, sector: u64) -> Option<Health> {
    // Asking for what a drive lacks adds to its error log, so both lists are read first.
    read_log(DIRECTORY, 0).filter(|directory| directory[2 * STATISTICS as usize..][..2] != [0, 0])?;
    let list = read_log(STATISTICS, 0)?;
    let [general, errors, temperature, flash] = [1, 4, 5, 7].map(|page| {
        let listed = list[9..][..list[8].into()].contains(&page);
        listed.then(|| read_log(STATISTICS, page)).flatten().filter(|data| data[2] == page)
    });
    let value = |page: &Option<Sector>, at: usize, width: usize| {
        let page = page.as_ref().filter(|page| page[at + 7] & SUPPORTED_AND_VALID == SUPPORTED_AND_VALID)?;
        Some(little_endian(&page[at..at + width]))
    };
    let bytes = |sectors: u64| Bytes(sectors.saturating_mul(sector));
    let host_written = value(&general, 24, 6).map(bytes);
    Some(Health {
        power_cycles: value(&general, 8, 4),
        power_on_hours: value(&general, 16, 4),
        host_written,
        written_step: host_written.map(|_| Bytes(sector)),
        host_read: value(&general, 40, 6).map(bytes),
        media_errors: value(&errors, 8, 4),
        celsius: value(&temperature, 8, 1).map(|byte| (byte as i8).into()),
        wear_percent: value(&flash, 8, 1).map(|percent| percent as f64),
        ..Health::default()
    })
}
