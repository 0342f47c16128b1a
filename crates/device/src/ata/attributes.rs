//! SMART attributes, as the drive sends them.

use ssdlab_model::ata_attributes::{Attribute, Attributes};

use super::Sector;
use crate::decode::little_endian;

/// Thirty entries of twelve bytes, in the data and in the thresholds alike.
fn entries(sector: &Sector) -> impl Iterator<Item = &[u8]> {
    sector[2..362].chunks(12).filter(|entry| entry[0] != 0)
}

pub(super) fn decode(data: &Sector, thresholds: Option<&Sector>) -> Attributes {
    let threshold = |id: u8| Some(entries(thresholds?).find(|entry| entry[0] == id)?[1]);
    let attribute = |entry: &[u8]| Attribute {
        id: entry[0],
        name: String::new(),
        normalised: entry[3],
        threshold: threshold(entry[0]).unwrap_or(0),
        raw: little_endian(&entry[5..11]),
    };
    Attributes(entries(data).map(attribute).collect())
}
