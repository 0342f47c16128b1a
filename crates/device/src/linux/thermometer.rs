//! Drive temperatures. hwmon gives them with neither root nor an open device.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use ssdlab_model::hardware::Sensors;

use super::sysfs::{self, Block};

/// A SATA drive empties its queue to answer, which a test would feel if it happened every second.
const SATA_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Thermometer {
    inputs: Vec<PathBuf>,
    interval: Duration,
    last: Mutex<Option<(Instant, Sensors)>>,
}

impl Thermometer {
    pub fn of(block: &Block) -> Self {
        let drives = block.leaves();
        let interval = if drives.iter().any(Block::is_ata) { SATA_INTERVAL } else { Duration::ZERO };
        Self { inputs: drives.iter().filter_map(input).collect(), interval, last: Mutex::default() }
    }

    /// Of an array, its hottest member.
    pub fn celsius(&self) -> Option<f64> {
        let readings = self.inputs.iter().filter_map(|input| sysfs::text(input)?.parse::<i32>().ok());
        readings.max().map(|thousandths| (f64::from(thousandths) / 1000.0).round())
    }

    /// What `ask_drive` says, or else hwmon; the last reading while a new one is not due.
    pub fn read(&self, ask_drive: impl FnOnce() -> Sensors) -> Sensors {
        let Ok(mut last) = self.last.lock() else { return Sensors::default() };
        if let Some((_, sensors)) = last.filter(|(when, _)| when.elapsed() < self.interval) {
            return sensors;
        }
        let asked = ask_drive();
        let sensors = Sensors { celsius: asked.celsius.or_else(|| self.celsius()), ..asked };
        *last = Some((Instant::now(), sensors));
        sensors
    }
}

fn input(disk: &Block) -> Option<PathBuf> {
    let hardware = disk.hardware()?;
    // NVMe puts `hwmon3` in the controller's folder; drivetemp and older kernels add a level.
    let folders = [hardware.join("hwmon"), hardware.join("device/hwmon"), hardware];
    folders
        .iter()
        .flat_map(sysfs::entries)
        .map(|sensor| sensor.join("temp1_input"))
        .find(|input| input.exists())
}
