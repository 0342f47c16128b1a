//! The one decoder of a drive's health (SMART), for live drives and for pasted reports.
//! docs/methods/checking.md has its rules.
//!
//! NVMe and SCSI have standard logs, which need only be held against what is possible. SATA has a standard log that
//! many drives get wrong, and attributes that each maker defines, so those are held against each other too.

mod ata;
mod caveat;
mod family;
mod possible;
mod readings;
#[cfg(test)]
mod tests;
mod traffic;
mod wear;

pub use self::caveat::{Caveat, Figure};
pub use self::family::matches_any;
pub use self::readings::{
    Attribute, NvmeLog, Readings, ScsiLogs, SelfTest, Statistics, Summary, SummaryStatus,
};
use self::traffic::times;
use crate::hardware::{Health, Identity, NVME_DATA_UNIT};

/// What each bit of NVMe's Critical Warning means.
const NVME_ALERTS: [&str; 8] = [
    "spare capacity is below its threshold",
    "the temperature is outside its limits",
    "reliability is degraded by media or internal errors",
    "the media has become read-only",
    "the power-loss protection has failed",
    "the persistent memory region is unreliable",
    "critical warning bit 6 is set",
    "critical warning bit 7 is set",
];
const NVME_TEMPERATURE_ALERT: u8 = 1 << 1;

impl Readings {
    /// `drive` gives the model, the firmware, the capacity and the sector size, as far as they are known.
    /// `None` if nothing was read.
    pub fn decode(&self, drive: &Identity) -> Option<Health> {
        let mut health = match (&self.nvme, &self.scsi) {
            (Some(log), _) => log.health(),
            (None, Some(logs)) => logs.health(),
            (None, None) => ata::Ata::new(self, drive).health(),
        };
        // For NVMe, smartctl only repeats the critical warning as its assessment.
        if self.passed == Some(false) && (self.nvme.is_none() || health.alerts.is_empty()) {
            health.alerts.insert(0, "the drive predicts its own failure".to_owned());
        }
        self.add_summary(&mut health);
        health.drop_impossible(drive.total_capacity.or(drive.capacity));
        if let Some(SelfTest { has_failed, hour }) = self.self_test {
            health.caveats.extend(has_failed.then_some(Caveat::SelfTestFailed));
            let is_later =
                |hour: &u64| health.power_on_hours.is_some_and(|now| *hour > now && !hours_agree(*hour, now));
            health.caveats.extend(hour.filter(is_later).map(|hour| Caveat::SelfTestLater { hour }));
        }
        (health != Health::default()).then_some(health)
    }

    /// Fills in what the counters themselves did not give.
    fn add_summary(&self, health: &mut Health) {
        let summary = &self.summary;
        health.celsius = health.celsius.or(summary.celsius);
        // The head of a report is worked out from its table, so where the two differ, one was edited.
        match (health.power_on_hours.filter(possible::hours), summary.power_on_hours.filter(possible::hours))
        {
            (Some(own), Some(head)) if !hours_agree(own, head) && !hours_agree(own / 60, head) => {
                health.power_on_hours = None;
                health.caveats.push(Caveat::HoursDisputed { least: own.min(head), most: own.max(head) });
            }
            (_, Some(head)) => health.power_on_hours = Some(head),
            (_, None) => {}
        }
        health.power_cycles = health.power_cycles.or(summary.power_cycles);
        health.host_read = health.host_read.or(summary.read);
        if health.host_written.is_none() && summary.written.is_some() {
            health.host_written = summary.written;
            health.caveats.retain(|caveat| *caveat != Caveat::WritesInUnknownUnit);
        }
        match (health.wear_percent, summary.life_left_percent.and_then(wear::used)) {
            _ if self.nvme.is_none() => {}
            (Some(own), Some(head)) if (own.min(100.0) - head).abs() > wear::AGREE_WITHIN => {
                health.wear_percent = None;
                health.caveats.push(Caveat::WearDisputed { least: own.min(head), most: own.max(head) });
            }
            (own, head) => health.wear_percent = own.or(head),
        }
        // With the counters at hand, we judge for ourselves. But a table that does not mark the pre-failure attributes
        // has lost the drive's own assessment, and then a tool's worst status is all that is left of it.
        let has_log = self.nvme.as_ref().is_some_and(|log| log.critical_warning.is_some());
        let has_fallen = |attribute: &Attribute| {
            attribute.normalised.is_some_and(|value| (1..=attribute.threshold).contains(&value))
        };
        match summary.status {
            _ if has_log || !health.alerts.is_empty() => {}
            Some(SummaryStatus::Bad)
                if self.attributes.is_empty() || self.attributes.iter().any(has_fallen) =>
            {
                health.alerts.push("the report rates its health as \"Bad\"".to_owned());
            }
            Some(SummaryStatus::Caution) if self.attributes.is_empty() => {
                health.caveats.push(Caveat::ToolAdvisesCaution);
            }
            _ => {}
        }
    }
}

/// Within a day and a tenth, as two counts are not always saved at the same moments.
fn hours_agree(hours: u64, reference: u64) -> bool {
    hours.abs_diff(reference) <= 24 + reference / 10
}

impl NvmeLog {
    fn health(&self) -> Health {
        let bits = self.critical_warning.unwrap_or(0);
        let alerts = (0..8).filter(|bit| bits >> bit & 1 != 0).map(|bit| NVME_ALERTS[bit].to_owned());
        let caveats = [
            (bits == NVME_TEMPERATURE_ALERT).then_some(Caveat::OnlyTemperature),
            // Every program prints the warning first, and the errors near the end.
            (self.critical_warning.is_some() && self.media_errors.is_none()).then_some(Caveat::CutShort),
        ];
        Health {
            alerts: alerts.collect(),
            caveats: caveats.into_iter().flatten().collect(),
            celsius: self.celsius,
            // A drive that leaves both at zero does not keep the figure.
            spare_percent: (self.spare_percent)
                .filter(|percent| *percent > 0 || self.spare_threshold > Some(0))
                .map(|percent| percent as f64),
            wear_percent: self.percent_used.filter(|percent| *percent <= 255).map(|percent| percent as f64),
            host_read: self.units_read.map(|count| times(count, NVME_DATA_UNIT)),
            host_written: self.units_written.map(|count| times(count, NVME_DATA_UNIT)),
            written_step: self.units_written.map(|_| NVME_DATA_UNIT),
            power_cycles: self.power_cycles,
            unsafe_shutdowns: self.unsafe_shutdowns,
            power_on_hours: self.power_on_hours,
            media_errors: self.media_errors,
            minutes_too_hot: self.minutes_critical,
            ..Health::default()
        }
    }
}

impl ScsiLogs {
    fn health(&self) -> Health {
        Health {
            celsius: self.celsius.filter(|degrees| *degrees != 0.0),
            wear_percent: self.percent_used.filter(|percent| *percent <= 255).map(|percent| percent as f64),
            host_read: self.read,
            host_written: self.written,
            power_cycles: self.start_stop_cycles,
            power_on_hours: self.power_on_hours,
            media_errors: self.uncorrected_errors,
            reallocated: self.grown_defects,
            ..Health::default()
        }
    }
}
