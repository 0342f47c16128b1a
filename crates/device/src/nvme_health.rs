//! NVMe's SMART / Health Information log, and the extended one of the OCP datacenter specification.

use std::ops::Range;

use ssdlab_model::hardware::{Health, NVME_DATA_UNIT, Sensors};
use ssdlab_model::units::{Bytes, Nanos};

use crate::decode::little_endian;

const SMART_LOG: u8 = 0x02;
const OCP_LOG: u8 = 0xc0;
/// Other vendors use the same page number for other things.
const OCP_GUID: u128 = 0xafd5_14c9_7c6f_4f9c_a4f2_bfea_2810_afc5;
const OCP_MEDIA_BYTES_WRITTEN: Range<usize> = 0..16;
const OCP_LOG_GUID: Range<usize> = 496..512;

/// In Identify Controller: Host Controlled Thermal Management Attributes.
const HCTMA: usize = 322;

// The bytes of the SMART log, as in the NVM Express Base Specification and Linux's `struct nvme_smart_log`.
const CRITICAL_WARNING: usize = 0;
const KELVIN: Range<usize> = 1..3;
const AVAILABLE_SPARE: usize = 3;
const SPARE_THRESHOLD: usize = 4;
const PERCENT_USED: usize = 5;
const DATA_UNITS_READ: Range<usize> = 32..48;
const DATA_UNITS_WRITTEN: Range<usize> = 48..64;
const POWER_CYCLES: Range<usize> = 112..128;
const POWER_ON_HOURS: Range<usize> = 128..144;
const MEDIA_ERRORS: Range<usize> = 160..176;
// Each of these is counted for a lighter and a heavier level.
const MINUTES_OVERHEATED: [Range<usize>; 2] = [192..196, 196..200];
const THROTTLE_TRANSITIONS: [Range<usize>; 2] = [216..220, 220..224];
const SECONDS_THROTTLED: [Range<usize>; 2] = [224..228, 228..232];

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
        Self { counts_throttling: controller[HCTMA] & 1 != 0, may_have_ocp_log: true, last_heat: None }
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
    let counter = |place: Range<usize>| little_endian(&log[place]);
    let [_, minutes_critical] = MINUTES_OVERHEATED.map(counter);
    let heat = Some(Heat::decode(log)).filter(|heat| counts_throttling || heat.transitions > 0);
    Health {
        alerts: Health::nvme_alerts(log[CRITICAL_WARNING]),
        celsius: celsius(log),
        spare_percent: Health::nvme_spare(log[AVAILABLE_SPARE].into(), log[SPARE_THRESHOLD].into()),
        wear_percent: Some(log[PERCENT_USED].into()),
        host_read: Some(Bytes(counter(DATA_UNITS_READ).saturating_mul(NVME_DATA_UNIT.0))),
        host_written: Some(Bytes(counter(DATA_UNITS_WRITTEN).saturating_mul(NVME_DATA_UNIT.0))),
        written_step: Some(NVME_DATA_UNIT),
        power_cycles: Some(counter(POWER_CYCLES)),
        minutes_too_hot: Some(minutes_critical),
        power_on_hours: Some(counter(POWER_ON_HOURS)),
        media_errors: Some(counter(MEDIA_ERRORS)),
        throttle_events: heat.map(|heat| heat.transitions),
        throttled_time: heat.map(|heat| Nanos::secs(heat.seconds_throttled)),
        ..Health::default()
    }
}

fn celsius(log: &[u8; 512]) -> Option<f64> {
    Some(little_endian(&log[KELVIN])).filter(|kelvin| *kelvin > 0).map(|kelvin| kelvin as f64 - 273.0)
}

fn flash_written(log: &[u8; 512]) -> Option<Bytes> {
    (log[OCP_LOG_GUID] == OCP_GUID.to_le_bytes()).then(|| Bytes(little_endian(&log[OCP_MEDIA_BYTES_WRITTEN])))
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
        let both = |levels: [Range<usize>; 2]| levels.map(|place| little_endian(&log[place])).iter().sum();
        Self {
            minutes_overheated: both(MINUTES_OVERHEATED),
            transitions: both(THROTTLE_TRANSITIONS),
            seconds_throttled: both(SECONDS_THROTTLED),
        }
    }
}
