//! Published results of real drives, against the same plans on their simulated profiles.
//!
//! The tests run this on small drives, and the benchmark at full size.

use serde_json::Value;

pub enum Kind {
    /// A parameter was set from this figure.
    Calibration,
    Prediction,
}

pub struct Row {
    pub finding: String,
    /// A single figure is a range of no width.
    pub published: (f64, f64),
    pub simulated: f64,
    /// Beyond either end of the range, in percent of that end.
    pub tolerance: f64,
    pub kind: Kind,
}

impl Row {
    pub fn holds(&self) -> bool {
        let ((low, high), share) = (self.published, self.tolerance / 100.0);
        (low * (1.0 - share)..=high * (1.0 + share)).contains(&self.simulated)
    }
}

const SEQUENTIAL: f64 = 15.0;
const RATIO: f64 = 20.0;
const STEADY: f64 = 30.0;

pub struct Lab<'a> {
    /// Runs the command with these arguments, and returns its JSON.
    pub ssdlab: &'a dyn Fn(&str) -> Value,
    pub is_full_size: bool,
}

fn row(finding: &str, published: (f64, f64), simulated: f64, tolerance: f64, kind: Kind) -> Row {
    Row { finding: finding.to_owned(), published, simulated, tolerance, kind }
}

fn figure(metrics: &Value, key: &str) -> f64 {
    metrics[key].as_f64().unwrap_or_else(|| panic!("no {key} in {metrics}"))
}

impl Lab<'_> {
    /// The metrics of one test on one drive or a stripe. `small` is for `--set` on small drives only.
    fn review(&self, profiles: &[&str], test: &str, settings: &str, small: &str) -> Value {
        let (capacity, small) = if self.is_full_size { ("", "") } else { (",capacity=512MiB", small) };
        let members: Vec<_> = profiles.iter().map(|profile| format!("sim:{profile}{capacity}")).collect();
        let target = format!("{}{}", if members.len() > 1 { "raid0:" } else { "" }, members.join("+"));
        let settings = settings.split_whitespace().chain(small.split_whitespace());
        let settings: String = settings.map(|setting| format!(" --set {test}.{setting}")).collect();
        (self.ssdlab)(&format!("review {target} --only {test}{settings} --json"))["tests"][test]["metrics"]
            .take()
    }

    /// The time and the span shrink with the drive, so that as much collection is needed.
    fn corners(&self, profile: &str) -> Value {
        self.review(&[profile], "four-corners", "", "time=800ms span=36MB")
    }

    pub fn sequential(&self) -> Vec<Row> {
        use Kind::{Calibration, Prediction};
        let drives: [(&str, &[&str], _, _); 7] = [
            ("Neutron 120", &["neutron-120"], (555.0, Calibration), (211.0, Prediction)),
            ("Neutron 240", &["neutron-240"], (555.0, Calibration), (370.0, Prediction)),
            ("Neutron GTX 120", &["neutron-gtx-120"], (555.0, Calibration), (330.0, Calibration)),
            ("Neutron GTX 240", &["neutron-gtx-240"], (555.0, Calibration), (511.0, Calibration)),
            ("Neutron GTX 480", &["neutron-gtx-480"], (555.0, Calibration), (511.0, Calibration)),
            ("MX100", &["mx100-512"], (550.0, Calibration), (500.0, Calibration)),
            ("Two MX100s in RAID 0", &["mx100-512"; 2], (1028.0, Prediction), (968.0, Prediction)),
        ];
        let mut rows = Vec::new();
        for (name, profiles, read, write) in drives {
            let metrics = self.review(profiles, "peak", "threads=1", "time=300ms");
            for (op, (rated, kind)) in [("read", read), ("write", write)] {
                let speed = figure(&metrics, &format!("sequential_{op}_mb_per_s"));
                let finding = format!("{name}, `peak` sequential {op}, MB/s");
                rows.push(row(&finding, (rated, rated), speed, SEQUENTIAL, kind));
            }
        }
        rows
    }

    pub fn consistency(&self) -> Vec<Row> {
        let [neutron, tight] =
            ["neutron-240", "neutron-256"].map(|name| self.review(&[name], "consistency", "", "time=90s"));
        let steady = figure(&neutron, "steady_iops");
        assert!(figure(&neutron, "burst_iops") > 2.0 * steady && figure(&neutron, "cliff_seconds") > 0.0);
        let spread = 4.0 * figure(&neutron, "steady_cv") * steady;
        let tight = figure(&tight, "steady_iops");
        vec![
            row("Neutron 240, `consistency`: steady IOPS", (12e3, 13e3), steady, STEADY, Kind::Calibration),
            row("Their spread (simulated: ± 2 deviations)", (2e3, 3e3), spread, STEADY, Kind::Calibration),
            row("The same with 7% spare", (5e3, 8e3), tight, STEADY, Kind::Prediction),
        ]
    }

    pub fn low_depth(&self) -> Vec<Row> {
        let plain = ["neutron-120", "neutron-240"].map(|name| self.corners(name));
        let gtx = ["neutron-gtx-120", "neutron-gtx-240", "neutron-gtx-480"].map(|name| self.corners(name));
        let behind = |key| 100.0 * (1.0 - figure(&plain[0], key) / figure(&gtx[0], key));
        let range = |family: &[Value]| {
            let speeds = || family.iter().map(|metrics| figure(metrics, "random_read_mb_per_s"));
            100.0 * (speeds().fold(0.0, f64::max) / speeds().fold(f64::MAX, f64::min) - 1.0)
        };
        let (shallow, deep) = (behind("random_write_mb_per_s"), behind("random_write_qd32_mb_per_s"));
        let reads = range(&plain).max(range(&gtx));
        let finding = "Neutron 120 behind GTX 120, `four-corners` random write at QD3, %";
        vec![
            row(finding, (20.0, 20.0), shallow, RATIO, Kind::Calibration),
            row("The same at QD32, %", (40.0, 40.0), deep, RATIO, Kind::Prediction),
            row("Random reads at QD3, range across capacities, %", (0.0, 6.0), reads, 0.0, Kind::Prediction),
        ]
    }

    pub fn compression(&self) -> Vec<Row> {
        let metrics = self.review(&["sandforce-100"], "compressibility", "", "time=600ms span=32MiB");
        let mut rows = Vec::new();
        for (access, speed, percent, kind) in [
            ("random_write", 164.6, 74.0, Kind::Calibration),
            ("random_read", 52.1, 82.0, Kind::Prediction),
            ("sequential_read", 265.2, 80.0, Kind::Calibration),
            ("sequential_write", 251.7, 57.0, Kind::Calibration),
        ] {
            let finding = format!("SandForce, `compressibility` {}, MB/s", access.replace('_', " "));
            let best = figure(&metrics, &format!("{access}_compressible_mb_per_s"));
            let share = figure(&metrics, &format!("{access}_percent_of_max"));
            rows.push(row(&finding, (speed, speed), best, SEQUENTIAL, Kind::Calibration));
            rows.push(row("With random data, % of that", (percent, percent), share, RATIO, kind));
        }
        rows
    }

    pub fn trim(&self) -> Vec<Row> {
        let metrics = self.review(&["sandforce-100"], "trim", "sequential_pass=true", "time=20s");
        let dirty = figure(&metrics, "dirty_write_mb_per_s");
        let restored =
            100.0 * figure(&metrics, "trimmed_write_mb_per_s") / figure(&metrics, "fresh_write_mb_per_s");
        let finding = "SandForce, `trim` with the extra sequential pass: dirty write, MB/s";
        vec![
            row(finding, (100.0, f64::INFINITY), dirty, 0.0, Kind::Prediction),
            row("After TRIM, % of fresh", (100.0, 100.0), restored, RATIO, Kind::Prediction),
        ]
    }
}
