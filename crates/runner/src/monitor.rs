//! Reads temperature, throttling and power once a second, off the I/O threads.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ssdlab_device::Device;
use ssdlab_device::io::Backend;
use ssdlab_model::hardware::Sensors;
use ssdlab_model::result::Reading;
use ssdlab_model::units::Nanos;

use crate::meter::Meter;
use crate::target::Target;

/// A drive that does not answer must not hold up the test.
const READING_WAIT: Duration = Duration::from_millis(200);

/// When the drive's own sensors are asked. A meter is outside the drive, and is always read each second.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Sensing {
    #[default]
    EachSecond,
    /// Some drives hold requests back while they answer, which would pass for their tail latency.
    BeforeAndAfter,
    /// The drive's idling is what is measured.
    Never,
}

pub(super) struct Probe {
    backend: Arc<dyn Backend>,
    devices: Vec<Arc<dyn Device>>,
    meter: Option<Arc<Mutex<Meter>>>,
    start: Nanos,
}

pub(super) enum Monitor {
    /// In virtual time the caller reads between steps.
    Stepped { probe: Probe, last: Nanos },
    Threaded {
        /// Says whether the drive may be asked once more.
        stop: Sender<bool>,
        readings: Receiver<Reading>,
    },
}

/// Of a stripe: the hottest member, whether any throttled, and the watts of all.
pub(super) fn read_sensors(devices: &[Arc<dyn Device>]) -> Sensors {
    let all: Vec<Sensors> = devices.iter().map(|device| device.sensors()).collect();
    Sensors {
        celsius: all.iter().filter_map(|sensors| sensors.celsius).reduce(f64::max),
        throttled: all.iter().filter_map(|sensors| sensors.throttled).max(),
        watts: all.iter().map(|sensors| sensors.watts).reduce(|a, b| Some(a? + b?)).flatten(),
    }
}

impl Probe {
    fn read(&self, asks_drive: bool) -> Option<Reading> {
        let mut sensors = if asks_drive { read_sensors(&self.devices) } else { Sensors::default() };
        if let Some(meter) = &self.meter {
            // A failing meter leaves a gap, and analysis gives no figure for what is not covered.
            sensors.watts = meter.lock().unwrap_or_else(PoisonError::into_inner).watts().ok().flatten();
        }
        (sensors != Sensors::default()).then(|| Reading { at: self.backend.now() - self.start, sensors })
    }
}

impl Monitor {
    pub fn start(target: &Target, meter: Option<Arc<Mutex<Meter>>>, ramp: Nanos, sensing: Sensing) -> Self {
        let backend = Arc::clone(&target.backend);
        let is_virtual = backend.engine().is_virtual();
        let devices = target.devices.clone();
        let mut probe = Probe { start: backend.now() + ramp, backend, devices, meter };
        if is_virtual {
            // A reading covers the time since the one before, so the first only draws the line.
            probe.read(true);
            return Self::Stepped { last: probe.backend.now(), probe };
        }
        let (stop, stopped) = mpsc::channel();
        let (report, readings) = mpsc::channel();
        let (is_ready, ready) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            if sensing == Sensing::BeforeAndAfter {
                read_sensors(&probe.devices);
                probe.start = probe.backend.now() + ramp;
            }
            drop(is_ready);
            for second in 0.. {
                let wait = probe.start + Nanos::secs(second) - probe.backend.now();
                let (is_last, asks_drive) = match stopped.recv_timeout(wait.into()) {
                    Err(RecvTimeoutError::Timeout) => (false, sensing == Sensing::EachSecond),
                    last => (true, last == Ok(true) && sensing != Sensing::Never),
                };
                let has_drawn_line = second > 0 || sensing == Sensing::BeforeAndAfter && is_last;
                if let Some(reading) = probe.read(asks_drive).filter(|_| has_drawn_line) {
                    let _ = report.send(reading);
                }
                if is_last {
                    return;
                }
            }
        });
        let _ = ready.recv_timeout(READING_WAIT);
        Self::Threaded { stop, readings }
    }

    pub fn take(&mut self) -> Vec<Reading> {
        match self {
            Self::Stepped { probe, last } => {
                let now = probe.backend.now();
                if std::mem::replace(last, now) < now {
                    probe.read(true).into_iter().collect()
                } else {
                    Vec::new()
                }
            }
            Self::Threaded { readings, .. } => readings.try_iter().collect(),
        }
    }

    /// Takes a last reading, of the drive too if it still answers.
    pub fn finish(mut self, drive_answers: bool) -> Vec<Reading> {
        let Self::Threaded { stop, readings } = self else { return self.take() };
        let _ = stop.send(drive_answers);
        std::iter::from_fn(|| readings.recv_timeout(READING_WAIT).ok()).collect()
    }
}
