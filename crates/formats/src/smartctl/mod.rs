//! What smartctl prints about a drive, as text or JSON, however it was pasted.

mod json;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;

use ssdlab_model::ata_attributes::Attributes;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::{Health, Identity, NVME_DATA_UNIT};
use ssdlab_model::link::{Link, LinkSpeed};
use ssdlab_model::units::Bytes;

/// A report with all its logs has about 100 KiB.
const LARGEST: Bytes = Bytes::mib(4);

#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    /// With its version, if the report has its first line.
    pub tool: String,
    pub identity: Identity,
    pub health: Option<Health>,
}

pub fn read(path: &Path) -> Result<Report> {
    parse(&ssdlab_model::text::read_text(path, LARGEST)?).map_err(|error| error.context(path.display()))
}

pub fn parse(content: &str) -> Result<Report> {
    let report = json::read(content).unwrap_or_else(|| text::read(content))?.into_report();
    if report.identity.model.is_none() && report.health.is_none() {
        return Err(Error::input("it holds no drive's model or counters as smartctl prints them")
            .fix("save all that `sudo smartctl -x DEVICE` prints; for a drive on USB, add -d sat"));
    }
    Ok(report)
}

fn several_drives() -> Error {
    Error::input("it holds more than one report").fix("give each drive's report in a file of its own")
}

/// What both forms hold.
#[derive(Default)]
struct Fields {
    version: Option<String>,
    identity: Identity,
    /// In megabits a second.
    sata_rate: Option<u32>,
    best_sata_rate: Option<u32>,
    passed: Option<bool>,
    /// NVMe's log, or a SATA drive's Device Statistics.
    standard: Health,
    critical_warning: Option<u64>,
    spare: Option<u64>,
    spare_threshold: Option<u64>,
    /// NVMe counts in data units, and SATA in sectors.
    units_read: Option<u64>,
    units_written: Option<u64>,
    sectors_written: Option<u64>,
    attributes: Attributes,
}

impl Fields {
    /// One of a SATA drive's Device Statistics.
    fn statistic(&mut self, page: u64, offset: u64, value: u64) {
        let health = &mut self.standard;
        match (page, offset) {
            (1, 8) => health.power_cycles = Some(value),
            (1, 16) => health.power_on_hours = Some(value),
            (1, 24) => self.sectors_written = Some(value),
            (4, 8) => health.media_errors = Some(value),
            (5, 8) => health.celsius = Some(value as f64),
            (7, 8) => health.wear_percent = Some(value as f64),
            _ => {}
        }
    }

    fn into_report(self) -> Report {
        let Self { mut identity, standard: mut health, .. } = self;
        let is_nvme = identity.pci_vendor.is_some() || self.critical_warning.is_some();
        let bytes = |count: Option<u64>, unit: Bytes| count.map(|count| Bytes(count.saturating_mul(unit.0)));
        if is_nvme {
            health.alerts = Health::nvme_alerts(self.critical_warning.unwrap_or(0) as u8);
            health.spare_percent =
                self.spare.and_then(|spare| Health::nvme_spare(spare, self.spare_threshold.unwrap_or(0)));
            health.host_read = bytes(self.units_read, NVME_DATA_UNIT);
            health.host_written = bytes(self.units_written, NVME_DATA_UNIT);
        } else {
            let sector = identity.logical_sector.unwrap_or(Bytes(512));
            (health.host_written, health.written_step) = (bytes(self.sectors_written, sector), Some(sector));
            health = self.attributes.health(identity.model.as_deref().unwrap_or_default(), health);
            health.alerts = self.attributes.alerts();
        }
        if self.passed == Some(false) && (!is_nvme || health.alerts.is_empty()) {
            health.alerts.insert(0, Health::PREDICTS_FAILURE.to_owned());
        }
        let sata = |megabits| LinkSpeed::Sata { megabits };
        identity.links.extend(
            self.sata_rate.map(|rate| Link { speed: sata(rate), best: self.best_sata_rate.map(sata) }),
        );
        identity.link = identity.links.first().map(|link| link.speed.to_string());
        identity.capacity = identity.total_capacity.or(identity.capacity);
        identity.interface.get_or_insert_with(|| if is_nvme { "NVMe" } else { "SATA" }.to_owned());
        let tool = self.version.map_or("smartctl".to_owned(), |version| format!("smartctl {version}"));
        Report { tool, identity, health: (health != Health::default()).then_some(health) }
    }
}
