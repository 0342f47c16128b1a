//! A Linux hwmon sensor, such as an INA219 or INA226: a file that holds microwatts or microjoules.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ssdlab_model::error::{Error, Result};
use ssdlab_model::text;

use super::Feed;

const PERIOD: Duration = Duration::from_millis(50);
/// In order of preference: a counter misses nothing between two reads.
const FILES: [&str; 3] = ["energy1_input", "power1_input", "power1_average"];

pub(super) struct Sensor {
    file: PathBuf,
    counts_energy: bool,
}

impl Sensor {
    /// `path` is the sensor's folder, or one of its files.
    pub fn find(path: &Path) -> Result<Self> {
        let in_folder = FILES.iter().map(|name| path.join(name));
        let file = in_folder.chain([path.to_owned()]).find(|file| file.is_file()).ok_or_else(|| {
            Error::input(format!("there is no power sensor at `{}`", path.display())).fix(
                "give hwmon:/sys/class/hwmon/hwmonN (a folder with power1_input), command:COMMAND, \
                 or `log` to attach a meter's log afterwards",
            )
        })?;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let channel = name.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        if ["temp", "in", "curr", "fan"].contains(&channel) {
            return Err(Error::input(format!("{} does not measure power", file.display()))
                .fix("give a powerN_input or energyN_input file"));
        }
        Ok(Self { counts_energy: name.starts_with("energy"), file })
    }

    pub fn feed(&self, feed: &Feed) {
        let mut counter: Option<(Instant, f64)> = None;
        loop {
            match self.read() {
                Ok(joules) if self.counts_energy => {
                    let now = Instant::now();
                    // A counter that went down has wrapped, by an unknown amount.
                    if let Some((then, before)) =
                        counter.replace((now, joules)).filter(|(_, was)| joules >= *was)
                    {
                        let seconds = (now - then).as_secs_f64();
                        feed.reading((joules - before) / seconds, seconds);
                    }
                }
                Ok(watts) => feed.reading(watts, 1.0),
                Err(cause) => feed.failure(cause),
            }
            if !feed.pause(PERIOD) {
                return;
            }
        }
    }

    fn read(&self) -> Result<f64, String> {
        let content = text::read_text(&self.file, ssdlab_model::units::Bytes::kib(64))
            .map_err(|e| e.cause().to_owned())?;
        let millionths = content.trim().parse::<i64>();
        millionths.map(|count| count as f64 / 1e6).map_err(|_| "it does not hold a whole number".to_owned())
    }
}
