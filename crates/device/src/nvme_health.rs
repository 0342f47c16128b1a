//! NVMe's SMART / Health Information log, and the extended one of the OCP datacenter specification.

use std::ops::Range;

use ssdlab_model::hardware::{Health, Identity, Sensors};
use ssdlab_model::smart::{NvmeLog, Readings};
use ssdlab_model::units::{Bytes, Nanos};

use crate::answer::{Answer, Fault, is_printable};
use crate::decode::{little_endian, trimmed};

const SMART_LOG: u8 = 0x02;
const OCP_LOG: u8 = 0xc0;
/// Other vendors use the same page number for other things.
const OCP_GUID: u128 = 0xafd5_14c9_7c6f_4f9c_a4f2_bfea_2810_afc5;
const OCP_MEDIA_BYTES_WRITTEN: Range<usize> = 0..16;
const OCP_LOG_GUID: Range<usize> = 496..512;

// The bytes of Identify Controller.
const PCI_VENDOR: Range<usize> = 0..2;
const SERIAL: Range<usize> = 4..24;
const MODEL: Range<usize> = 24..64;
const FIRMWARE: Range<usize> = 64..72;
const OUI: Range<usize> = 73..76;
const MAJOR_VERSION: Range<usize> = 82..84;
const TOTAL_CAPACITY: Range<usize> = 280..296;
/// Host Controlled Thermal Management Attributes.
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
const UNSAFE_SHUTDOWNS: Range<usize> = 144..160;
const MEDIA_ERRORS: Range<usize> = 160..176;
// Each of these is counted for a lighter and a heavier level.
const MINUTES_OVERHEATED: [Range<usize>; 2] = [192..196, 196..200];
const THROTTLE_TRANSITIONS: [Range<usize>; 2] = [216..220, 220..224];
const SECONDS_THROTTLED: [Range<usize>; 2] = [224..228, 228..232];

/// The two admin commands that are enough for a drive's names and health. Both only read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Query {
    IdentifyController,
    HealthLog,
}

impl Query {
    pub fn opcode(self) -> u8 {
        match self {
            Self::IdentifyController => 0x06,
            Self::HealthLog => 0x02,
        }
    }

    pub fn namespace(self) -> u32 {
        match self {
            Self::IdentifyController => 0,
            Self::HealthLog => u32::MAX,
        }
    }

    /// What to identify; or the log, and its length in dwords less one.
    pub fn dword10(self) -> u32 {
        match self {
            Self::IdentifyController => 1,
            Self::HealthLog => (self.length() as u32 / 4 - 1) << 16 | u32::from(SMART_LOG),
        }
    }

    /// Of the answer.
    pub fn length(self) -> usize {
        match self {
            Self::IdentifyController => 4096,
            Self::HealthLog => 512,
        }
    }

    /// As an entry of a submission queue.
    pub fn submission(self) -> [u8; 64] {
        let mut entry = [0; 64];
        entry[0] = self.opcode();
        entry[4..8].copy_from_slice(&self.namespace().to_le_bytes());
        entry[40..44].copy_from_slice(&self.dword10().to_le_bytes());
        entry
    }
}

/// `listed`, with the names from the answer to Identify Controller.
fn named(controller: &[u8], listed: &Identity) -> Identity {
    let (listed, vendor) = (listed.clone(), little_endian(&controller[PCI_VENDOR]) as u16);
    Identity {
        model: trimmed(&controller[MODEL]).or(listed.model),
        serial: trimmed(&controller[SERIAL]).or(listed.serial),
        firmware: trimmed(&controller[FIRMWARE]).or(listed.firmware),
        pci_vendor: Some(vendor).filter(|vendor| *vendor != 0).or(listed.pci_vendor),
        oui: Some(little_endian(&controller[OUI]) as u32),
        ..listed
    }
}

/// For a way to the drive that may send rubbish, as a USB bridge or a RAID driver. NVMe has no checksums, so each
/// answer is held against what the specification allows. `fetch` gives as many bytes as a query's answer has.
pub(super) fn ask_through_bridge(
    mut fetch: impl FnMut(Query) -> Result<Vec<u8>, Fault>,
    listed: &Identity,
) -> Result<Answer, Fault> {
    let controller = Some(fetch(Query::IdentifyController)?).filter(|data| is_controller(data));
    let controller = controller.ok_or(Fault::Refused)?;
    let log = fetch(Query::HealthLog)?.first_chunk().copied().filter(is_health_log).ok_or(Fault::Refused)?;
    let smart = Smart::new(&controller, listed);
    let size = Some(Bytes(little_endian(&controller[TOTAL_CAPACITY]))).filter(|size| size.0 > 0);
    Ok(Answer { health: smart.decode(&log).ok_or(Fault::Refused)?, drive: smart.drive, size })
}

fn is_controller(data: &[u8]) -> bool {
    [SERIAL, MODEL, FIRMWARE].into_iter().all(|name| is_printable(&data[name]))
        && trimmed(&data[MODEL]).is_some()
        // Text would pass for the names, but not for this.
        && little_endian(&data[MAJOR_VERSION]) < 10
}

fn is_health_log(log: &[u8; 512]) -> bool {
    /// From -40 °C to 150 °C. Our rule of thumb for a drive that still answers.
    const POSSIBLE_KELVIN: Range<u64> = 233..424;
    let counters = [DATA_UNITS_READ, DATA_UNITS_WRITTEN, POWER_CYCLES, POWER_ON_HOURS];
    // No drive fills the upper half of these counters' 128 bits.
    POSSIBLE_KELVIN.contains(&little_endian(&log[KELVIN]))
        && counters.into_iter().all(|counter| log[counter][8..] == [0; 8])
}

/// One drive's logs. Each method takes the means to fetch a page.
pub(super) struct Smart {
    /// With its own names.
    pub drive: Identity,
    counts_throttling: bool,
    /// Cleared once the drive has shown that it lacks the log, as asking adds to its error log.
    may_have_ocp_log: bool,
    last_heat: Option<Heat>,
}

impl Smart {
    /// From the answer to Identify Controller, and the drive as the system shows it.
    pub fn new(controller: &[u8], listed: &Identity) -> Self {
        Self {
            drive: named(controller, listed),
            counts_throttling: controller[HCTMA] & 1 != 0,
            may_have_ocp_log: true,
            last_heat: None,
        }
    }

    fn decode(&self, log: &[u8; 512]) -> Option<Health> {
        let heat = Some(Heat::decode(log)).filter(|heat| self.counts_throttling || heat.transitions > 0);
        Some(Health {
            throttle_events: heat.map(|heat| heat.transitions),
            throttled_time: heat.map(|heat| Nanos::secs(heat.seconds_throttled)),
            ..Readings { nvme: Some(readings(log)), ..Readings::default() }.decode(&self.drive)?
        })
    }

    pub fn health(&mut self, mut log: impl FnMut(u8) -> Result<[u8; 512], Fault>) -> Result<Health, Fault> {
        let mut health = self.decode(&log(SMART_LOG)?).ok_or(Fault::Refused)?;
        if self.may_have_ocp_log {
            health.flash_written = log(OCP_LOG).ok().and_then(|log| flash_written(&log));
            self.may_have_ocp_log = health.flash_written.is_some();
        }
        Ok(health)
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

fn readings(log: &[u8; 512]) -> NvmeLog {
    let counter = |place: Range<usize>| Some(little_endian(&log[place]));
    let [_, minutes_critical] = MINUTES_OVERHEATED.map(counter);
    NvmeLog {
        critical_warning: Some(log[CRITICAL_WARNING]),
        celsius: celsius(log),
        spare_percent: Some(log[AVAILABLE_SPARE].into()),
        spare_threshold: Some(log[SPARE_THRESHOLD].into()),
        percent_used: Some(log[PERCENT_USED].into()),
        units_read: counter(DATA_UNITS_READ),
        units_written: counter(DATA_UNITS_WRITTEN),
        power_cycles: counter(POWER_CYCLES),
        power_on_hours: counter(POWER_ON_HOURS),
        unsafe_shutdowns: counter(UNSAFE_SHUTDOWNS),
        media_errors: counter(MEDIA_ERRORS),
        minutes_critical,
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
