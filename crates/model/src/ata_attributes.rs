//! What a SATA drive's SMART attributes mean. Their units are each vendor's own, so a count whose unit is not known
//! is left out. The facts about vendors are those of smartmontools' drive database.

use crate::hardware::Health;
use crate::units::Bytes;

const SECTOR: Bytes = Bytes(512);
const MIB_32: Bytes = Bytes::mib(32);
const GIB: Bytes = Bytes::gib(1);
/// Silicon Motion's and Lite-On's firmware keeps only 32 bits of the standard count of sectors.
const WRAP: u64 = SECTOR.0 << 32;
/// In any larger unit than sectors this would be petabytes.
const SURELY_SECTORS: u64 = 100_000_000;
/// In sectors this would be under a gigabyte, which formatting a drive writes.
const SURELY_NOT_SECTORS: u64 = 2_000_000;

#[derive(Debug, Clone)]
pub struct Attribute {
    pub id: u8,
    /// As smartctl calls it; empty if it came straight from the drive.
    pub name: String,
    /// Falls from 100 or more towards the threshold.
    pub normalised: u8,
    /// Zero is none.
    pub threshold: u8,
    pub raw: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Attributes(pub Vec<Attribute>);

impl Attributes {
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

    pub fn alerts(&self) -> Vec<String> {
        // Zero is no value.
        let fallen =
            self.0.iter().filter(|attribute| (1..=attribute.threshold).contains(&attribute.normalised));
        let alert = |Attribute { id, normalised, threshold, .. }: &Attribute| {
            format!("SMART attribute {id} has fallen to {normalised}; its threshold is {threshold}")
        };
        fallen.map(alert).collect()
    }

    /// What the attributes and the `standard` Device Statistics say together.
    pub fn health(&self, model: &str, standard: Health) -> Health {
        let vendor = self.by_vendor(&model.to_uppercase());
        let (host_written, written_step) = self.written(&vendor, &standard).unzip();
        let count = |id| self.raw(id).map(|raw| raw & 0xffff);
        let hours = self.raw(9).map(|raw| raw & 0xff_ffff);
        // Some drives count minutes there. Where smartctl has named the attribute, it has also converted it.
        let sure_hours = hours.filter(|_| self.get(9).is_some_and(|attribute| !attribute.name.is_empty()));
        let life_left =
            self.named(231, "life_left").map(|life| life.raw).filter(|left| (1..=100).contains(left));
        let wears = [standard.wear_percent, vendor.wear_percent, life_left.map(|left| (100 - left) as f64)];
        Health {
            celsius: standard.celsius.or(self.celsius()),
            power_on_hours: sure_hours.or(standard.power_on_hours).or(hours),
            power_cycles: self.raw(12).map(|raw| raw & 0xffff_ffff).or(standard.power_cycles),
            // Phison's firmware counts corrected errors too in the standard figure.
            media_errors: count(187).or(standard.media_errors).or(count(198)),
            reallocated: count(5),
            pending: count(197),
            link_errors: count(199),
            wear_percent: wears.into_iter().flatten().reduce(f64::max),
            host_read: vendor.host_read.or(standard.host_read),
            host_written,
            written_step,
            ..vendor
        }
    }

    fn named(&self, id: u8, part: &str) -> Option<&Attribute> {
        self.get(id).filter(|attribute| attribute.name.to_lowercase().contains(part))
    }

    /// The bytes that the host has written, and the step in which they rise.
    fn written(&self, vendor: &Health, standard: &Health) -> Option<(Bytes, Bytes)> {
        let counted_in = |id, unit| Some((self.bytes(id, unit)?, unit));
        let unit_in_name =
            [("32mib", MIB_32), ("_g", GIB)].into_iter().find(|(part, _)| self.named(241, part).is_some());
        let own = unit_in_name
            .and_then(|(_, unit)| counted_in(241, unit))
            .or(vendor.host_written.zip(vendor.written_step));
        // A standard count that stays at zero is not kept.
        let standard = standard.host_written.zip(standard.written_step).filter(|(bytes, _)| bytes.0 > 0);
        let Some((kept, step)) = standard.filter(|_| own.is_none()) else {
            return own.or_else(|| counted_in(241, SECTOR).filter(|_| self.raw(241) >= Some(SURELY_SECTORS)));
        };
        // The coarse count says how often the exact one has wrapped, in the unit in which the two agree.
        let unwrapped = [MIB_32, GIB].into_iter().find_map(|unit| {
            let coarse = self.bytes(241, unit)?.0;
            let exact =
                (coarse.saturating_add(WRAP / 2).checked_sub(kept.0)? / WRAP * WRAP).checked_add(kept.0)?;
            (kept.0 < WRAP && exact.abs_diff(coarse) <= 2 * unit.0).then_some(Bytes(exact))
        });
        Some((unwrapped.unwrap_or(kept), step))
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
        } else if is(&["WD ", "WDC ", "SANDISK"]) && self.raw(241).is_some_and(|raw| raw < SURELY_NOT_SECTORS)
        {
            counted_in(GIB)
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
