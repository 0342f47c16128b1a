//! Write amplification under uniform random writes, by theory and as `ssdlab run` measures it.

use serde_json::Value;

/// Greedy collection with 256 pages a block: F(c·a) ÷ c, where F is the figure for FIFO.
pub fn greedy(spare_percent: f64) -> f64 {
    let c = 1.0 + 1.0 / 512.0;
    let a = c * (1.0 + spare_percent / 100.0);
    // The share of a FIFO victim that is still valid solves x = exp(-a(1 - x)), which is Lambert's equation.
    let valid = (0..10_000).fold(0.0, |x: f64, _| (-a * (1.0 - x)).exp());
    1.0 / (1.0 - valid) / c
}

/// A run starts on an empty drive, so the steady figure is that of the writes that a longer run adds.
pub fn measured(mib: u64, spare_percent: f64, ssdlab: impl Fn(&str) -> Value) -> f64 {
    let flash_writes = |drive_writes: u64| {
        let result = ssdlab(&format!(
            "run sim:reference,capacity={mib}MiB,spare={spare_percent}% --rw randwrite --bs 4k --qd 32 \
             --ios {} --seed 1 --json",
            drive_writes * mib * 256
        ));
        drive_writes as f64 * result["truth"]["write_amplification"].as_f64().unwrap()
    };
    (flash_writes(11) - flash_writes(8)) / 3.0
}
