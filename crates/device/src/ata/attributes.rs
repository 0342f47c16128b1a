//! SMART attributes. Their units are each vendor's own, so a model that is not known gives no byte counts.

use ssdlab_model::hardware::Health;
use ssdlab_model::units::Bytes;

use super::Sector;
use crate::decode::little_endian;

const SECTOR: Bytes = Bytes(512);
const MIB_32: Bytes = Bytes::mib(32);
const GIB: Bytes = Bytes::gib(1);

struct Attribute {
    id: u8,
    /// Falls from 100 or more towards the threshold.
    normalised: u8,
    raw: u64,
}

pub(super) struct Attributes(Vec<Attribute>);

/// Thirty entries of twelve bytes, in the data and in the thresholds alike.
fn entries(sector: &Sector) -> impl Iterator<Item = &[u8]> {
    sector[2..362].chunks(12).filter(|entry| entry[0] != 0)
}

impl Attributes {
    pub fn decode(data: &Sector) -> Self {
        let attribute = |entry: &[u8]| Attribute {
            id: entry[0],
            normalised: entry[3],
            raw: little_endian(&entry[5..11]),
        };
        Self(entries(data).map(attribute).collect())
    }

    fn get(&self, id: u8) -> Option<&Attribute> {
        self.0.iter().find(|attribute| attribute.id == id)
    }

    fn raw(&self, id: u8) -> Option<u64> {
        self.get(id).map(|attribute| attribute.raw)
    }

    fn normalised(&self, id: u8) -> Option<u64> {
        self.get(id).map(|attribute| attribute.normalised.into())
    }

    fn bytes(&self, id: u8, unit: Bytes) -> Option<Bytes> {
        self.raw(id).map(|count| Bytes(count.saturating_mul(unit.0)))
    }

    /// The higher bytes hold the lowest and highest temperature so far.
    pub fn celsius(&self) -> Option<f64> {
        [194, 190]
            .into_iter()
            .filter_map(|id| self.raw(id))
            .map(|raw| raw as i8)
            .find(|low| *low != 0)
            .map(f64::from)
    }

    pub fn alerts(&self, thresholds: &Sector) -> Vec<String> {
        let alert = |entry: &[u8]| {
            let (id, threshold) = (entry[0], entry[1]);
            let value = self.get(id)?.normalised;
            // Zero is no value, and no threshold.
            (1..=threshold)
                .contains(&value)
                .then(|| format!("SMART attribute {id} has fallen to {value}; its threshold is {threshold}"))
        };
        entries(thresholds).filter_map(alert).collect()
    }

    /// What the attributes say, with the gaps filled from the device statistics.
    pub fn health(&self, model: &str, standard: Health) -> Health {
        let vendor = self.by_vendor(&model.to_uppercase());
        let written = if vendor.host_written.is_some() { &vendor } else { &standard };
        Health {
            celsius: standard.celsius.or(self.celsius()),
            power_on_hours: standard.power_on_hours.or(self.raw(9).map(|raw| raw & 0xff_ffff)),
            media_errors: standard.media_errors.or(self.raw(187).or(self.raw(198)).map(|raw| raw & 0xffff)),
            wear_percent: standard.wear_percent.or(vendor.wear_percent),
            host_read: vendor.host_read.or(standard.host_read),
            host_written: written.host_written,
            written_step: written.written_step,
            ..vendor
        }
    }

    fn by_vendor(&self, model: &str) -> Health {
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| model.starts_with(prefix));
        let used = |left: Option<u64>| left.filter(|left| *left <= 100).map(|left| (100 - left) as f64);
        let spare = |id| self.normalised(id).filter(|left| *left <= 100).map(|left| left as f64);
        let counted_in = |unit| Health {
            host_written: self.bytes(241, unit),
            host_read: self.bytes(242, unit),
            written_step: Some(unit),
            ..Health::default()
        };
        if is(&["SAMSUNG"]) {
            Health {
                wear_percent: used(self.normalised(177)),
                spare_percent: spare(179),
                ..counted_in(SECTOR)
            }
        } else if self.is_intel_for_dell(model) {
            // 233 counts writes here, and 245 is the life that is left (smartmontools' drive database).
            Health {
                wear_percent: used(self.normalised(245)),
                spare_percent: spare(232),
                host_written: [241, 225, 233].into_iter().find_map(|id| self.bytes(id, MIB_32)),
                ..counted_in(MIB_32)
            }
        } else if is(&["INTEL SSDSC2K", "INTEL SSDSC2B", "SOLIDIGM SSDSC2K"]) && self.get(225).is_some() {
            Health {
                wear_percent: used(self.normalised(233)),
                spare_percent: spare(232),
                flash_written: self.bytes(243, MIB_32),
                // The first byte is how hard it throttles now.
                throttle_events: self.raw(234).map(|raw| raw >> 8 & 0xffff_ffff),
                ..counted_in(MIB_32)
            }
        } else if is(&["KINGSTON SA400"]) {
            Health {
                wear_percent: used(self.raw(231)),
                flash_written: self.bytes(233, GIB),
                ..counted_in(GIB)
            }
        } else if is(&["TS"]) && self.get(169).is_some() && self.get(161).is_some() {
            // Transcend, with the attributes of a Silicon Motion controller.
            Health {
                wear_percent: used(self.raw(169)),
                spare_percent: spare(232),
                flash_written: self.bytes(245, MIB_32),
                ..counted_in(MIB_32)
            }
        } else if is(&["MICRON", "MTFD", "CRUCIAL", "CT"]) {
            Health {
                wear_percent: used(self.normalised(202)),
                host_written: self.bytes(246, SECTOR),
                written_step: Some(SECTOR),
                flash_written: self.micron_flash_written(),
                ..Health::default()
            }
        } else {
            Health::default()
        }
    }

    /// Dell's models add an R to Intel's, as in `SSDSC2KB480G7R`, and only Dell's firmware has attribute 245.
    fn is_intel_for_dell(&self, model: &str) -> bool {
        let code = model.trim_start_matches("INTEL ").split(' ').next().unwrap_or_default();
        code.starts_with("SSDSC") && (code.get(13..14) == Some("R") || self.get(245).is_some())
    }

    /// Micron counts pages, programmed for the host and in the background, but does not give their
    /// size. It shows in the host's bytes per page, unless many pages were written part full.
    fn micron_flash_written(&self) -> Option<Bytes> {
        let (for_host, in_background) = (self.raw(247)?, self.raw(248)?);
        let mean = self.bytes(246, SECTOR)?.0.checked_div(for_host)?;
        let page = (12..=16).map(|power| 1u64 << power).find(|page| page.abs_diff(mean) <= page / 10)?;
        Some(Bytes((for_host + in_background).saturating_mul(page)))
    }
}
