//! NVMe's SMART / Health Information log, and the extended one of the OCP datacenter specification.

use ssdlab_model::hardware::{Health, NVME_DATA_UNIT, Sensors};
use ssdlab_model::units::{Bytes, Nanos};

use crate::decode::little_endian;

const SMART_LOG: u8 = 0x02;
const OCP_LOG: u8 = 0xc0;
/// Other vendors use the same page number for other things.
const OCP_GUID: u128 = 0xafd5_14c9_7c6f_4f9c_a4f2_bfea_2810_afc5;

/// One drive's logs. Each method takes the means to fetch a page.
pub(super) struct Smart {
    counts_throttling: bool,
    /// Cleared once the drive has shown that it lacks the log, as asking adds to its error log.
    may_have_ocp_log: bool,
    last_heat: Option<Heat>,
}

impl Smart {
    /// From the answer to Identify Controller.
    pub fn new(controller: &[u8]) -> Self {
        Self { counts_throttling: controller[322] & 1 != 0, may_have_ocp_log: true, last_heat: None }
    }

    pub fn health(&mut self, mut log: impl FnMut(u8) -> Option<[u8; 512]>) -> Option<Health> {
        let mut health = decode(&log(SMART_LOG)?, self.counts_throttling);
        if self.may_have_ocp_log {
            health.flash_written = log(OCP_LOG).and_then(|log| flash_written(&log));
            self.may_have_ocp_log = health.flash_written.is_some();
        }
        Some(health)
    }

    pub fn sensors(&mut self, log: impl FnOnce(u8) -> Option<[u8; 512]>) -> Sensors {
        let Some(log) = log(SMART_LOG) else { return Sensors::default() };
        let heat = Heat::decode(&log);
        let rose = self.last_heat.replace(heat).map(|before| before != heat);
        // A drive that does not count its throttling cannot say that there was none.
        let throttled = rose.filter(|rose| *rose || self.counts_throttling);
        Sensors { celsius: celsius(&log), throttled, watts: None }
    }
}

fn decode(log: &[u8; 512], counts_throttling: bool) -> Health {
    let counter = |at: usize| little_endian(&log[at..at + 16]);
    let heat = Some(Heat::decode(log)).filter(|heat| counts_throttling || heat.transitions > 0);
    Health {
        alerts: Health::nvme_alerts(log[0]),
        celsius: celsius(log),
        spare_percent: Health::nvme_spare(log[3].into(), log[4].into()),
        wear_percent: Some(log[5].into()),
        host_read: Some(Bytes(counter(32).saturating_mul(NVME_DATA_UNIT.0))),
        host_written: Some(Bytes(counter(48).saturating_mul(NVME_DATA_UNIT.0))),

        written_step: Some(NVME_DATA_UNIT),
        power_cycles: Some(counter(112)),
        minutes_too_hot: Some(little_endian(&log[196..200])),
        power_on_hours: Some(counter(128)),
        media_errors: Some(counter(160)),
        throttle_events: heat.map(|heat| heat.transitions),
        throttled_time: heat.map(|heat| Nanos::secs(heat.seconds_throttled)),
        ..Health::default()
    }
}

fn celsius(log: &[u8; 512]) -> Option<f64> {
    Some(little_endian(&log[1..3])).filter(|kelvin| *kelvin > 0).map(|kelvin| kelvin as f64 - 273.0)
}

fn flash_written(log: &[u8; 512]) -> Option<Bytes> {
    (log[496..] == OCP_GUID.to_le_bytes()).then(|| Bytes(little_endian(&log[..16])))
}

/// Counts that rise only while a drive is too hot.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Heat {
    minutes_overheated: u64,
    transitions: u64,
    seconds_throttled: u64,
}

impl Heat {
    fn decode(log: &[u8; 512]) -> Self {
        // Each is counted for a lighter and a heavier level.
        let both = |at: usize| little_endian(&log[at..at + 4]) + little_endian(&log[at + 4..at + 8]);
        Self { minutes_overheated: both(192), transitions: both(216), seconds_throttled: both(224) }
    }
}
