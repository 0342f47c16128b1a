//! Drive temperatures from hwmon, which needs neither root nor an open device.

use std::path::PathBuf;

use super::sysfs::{self, Block};

pub(super) struct Thermometer {
    inputs: Vec<PathBuf>,
}

impl Thermometer {
    pub fn of(block: &Block) -> Self {
        Self { inputs: block.leaves().iter().filter_map(input).collect() }
    }

    /// Of an array, its hottest member.
    pub fn celsius(&self) -> Option<f64> {
        let readings = self.inputs.iter().filter_map(|input| sysfs::text(input)?.parse::<i32>().ok());
        readings.max().map(|thousandths| (f64::from(thousandths) / 1000.0).round())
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
