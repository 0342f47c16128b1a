//! A seeded random profile, with the truth about it from its parameters and from runs without noise.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Expect, fixture, number, scratch, ssdlab};

const MIB: u64 = 1 << 20;

/// Small and slow, so that its cliff takes seconds to come and few requests to simulate.
pub struct RandomDrive {
    capacity: u64,
    spare_percent: u64,
    /// With no noise, cache or heat.
    plain: String,
    noise: String,
    cache_cost: u64,
    pub cache_bytes: Option<u64>,
    pub trims: bool,
    pub compresses: bool,
    pub throttles: bool,
    heat_seconds: u64,
    /// The keys that make its cache fold under load, if it does.
    folding: String,
}

impl RandomDrive {
    pub fn new(seed: u64) -> Self {
        Self::scaled(seed, 1, 1)
    }

    /// With the capacity and the speed of a small SATA drive.
    pub fn life_size(seed: u64) -> Self {
        let mut drive = Self::scaled(seed, 256, 16);
        drive.plain += ",link_read=550MB/s,link_write=520MB/s,read_iops=30000,write_iops=30000";
        drive
    }

    fn scaled(seed: u64, times: u64, faster: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut draw = |low: u64, high: u64| random.random_range(low..=high);
        let (capacity, spare_percent, dies) = (times * 64 * draw(4, 7), draw(7, 40), faster << draw(1, 3));
        let (trims, compresses, throttles) = (draw(0, 2) > 0, draw(0, 2) == 0, draw(0, 3) == 0);
        let mut plain = format!(
            "sim:reference,capacity={capacity}MiB,spare={spare_percent}%,dies={dies},channels={},page={}KiB,\
             program={}us,read={}us,erase={}ms,gc_efficiency={}%,idle_gc={}%,trim={},compression={}",
            (dies / draw(1, 2)).min(64),
            4 << draw(0, 1),
            draw(500, 2500),
            draw(40, 120),
            draw(2, 8),
            draw(50, 100),
            25 * draw(0, 2),
            if trims { "on" } else { "off" },
            if compresses { draw(2, 4).to_string() } else { "off".to_owned() },
        );
        let noise =
            format!("noise={}%,noise_period={}ms,gc_variation={}%", draw(2, 10), draw(50, 500), draw(0, 15));
        let cache_bytes = Some(capacity * draw(8, 30) / 100 * MIB).filter(|_| draw(0, 3) > 0);
        plain += if draw(0, 1) == 0 { ",gc_oldest_first=on" } else { "" };
        let folds = draw(0, 1) == 0;
        let folding =
            format!(",slc_fold={}%,slc_resume={}%,slc_floor={}%", draw(40, 120), draw(30, 80), draw(50, 100));
        Self {
            folding: if folds { folding } else { String::new() },
            capacity: capacity * MIB,
            spare_percent,
            plain,
            noise,
            cache_cost: if draw(0, 3) == 0 { 3 } else { 1 },
            cache_bytes,
            trims,
            compresses,
            throttles,
            heat_seconds: draw(3, 12),
        }
    }

    pub fn target(&self) -> String {
        let cache = self.cache_bytes.map_or(String::new(), |bytes| format!(",slc={bytes}"));
        format!("{},{}{cache}", self.plain, self.noise)
    }

    /// For `write-cache` and `heat-soak`: a cache that may slow twice, and a limit that any work reaches.
    pub fn hot_target(&self) -> String {
        let limit = if self.throttles { "32,throttle_hysteresis=1" } else { "95" };
        let (cost, time) = (self.cache_cost, self.heat_seconds);
        format!("{},slc_cost={cost},heat_time={time}s,throttle_at={limit}{}", self.target(), self.folding)
    }

    pub fn folds(&self) -> bool {
        self.cache_bytes.is_some() && !self.folding.is_empty()
    }

    /// Whether the speed after the cache is one level, or one level between the cache's returns.
    pub fn has_usual_speed(&self) -> bool {
        self.cache_cost == 1 && !self.throttles
    }

    /// A drive that throttles, or whose cache takes more flash, hides that or does it anyway.
    pub fn comes_back(&self) -> Option<bool> {
        self.cache_bytes.filter(|_| self.has_usual_speed()).map(|_| !self.folding.is_empty())
    }

    /// The MB/s in the cache and just past it, by plain counting without noise.
    pub fn cache_speeds(&self, cache: u64) -> [f64; 2] {
        let seconds = |bytes: u64| {
            let target = format!("{},slc={cache}{}", self.plain, self.folding);
            number(
                &ssdlab(&format!("run {target} --rw write --bs 128k --qd 4 --ios {} --json", bytes >> 17))
                    .json()["seconds"],
            )
        };
        let (half, past) = (cache / MIB / 2 * MIB, cache / MIB * MIB + 2 * MIB);
        [
            half as f64 / 1e6 / seconds(half),
            (4 * MIB) as f64 / 1e6 / (seconds(past + 4 * MIB) - seconds(past)),
        ]
    }

    /// The slowest stretch that is long enough to count as held, without noise.
    pub fn floor_iops(&self, time: f64) -> f64 {
        let folder = scratch();
        let mut command =
            ssdlab(&format!("review {} --plan consistency --set time={time}s --out r", self.plain));
        command.current_dir(&folder).succeeds();
        let journal = std::fs::read_to_string(folder.path().join("r/journal.jsonl")).unwrap();
        let lines = journal
            .rsplit("measurement_began")
            .next()
            .unwrap()
            .lines()
            .filter(|line| line.starts_with("{\"sample"));
        let ios: Vec<f64> = lines
            .map(|line| number(&line.parse::<serde_json::Value>().unwrap()["sample"]["write_ios"]))
            .collect();
        let held = (ios.len() / 10).min(5);
        ios.windows(held).map(|each| each.iter().sum::<f64>() / held as f64).fold(f64::MAX, f64::min)
    }

    pub fn units(&self) -> u64 {
        self.capacity / 4096
    }

    /// The time that the spare area takes to fill, at the speed of an empty drive with no cache.
    pub fn cliff_seconds(&self) -> f64 {
        let writes = self.units() * self.spare_percent / 100;
        let command = format!("run {} --rw randwrite --bs 4k --qd 32 --ios {writes} --json", self.plain);
        number(&ssdlab(&command).json()["seconds"])
    }

    pub fn burst_iops(&self) -> f64 {
        (self.units() * self.spare_percent / 100) as f64 / self.cliff_seconds()
    }

    /// From a run three times as long as the test, with no noise and no detector.
    pub fn steady_iops(&self) -> f64 {
        let folder = scratch();
        let mut command = ssdlab(&format!("review {} --plan", self.plain));
        command.arg(fixture("findings/steady-truth.toml")).arg("--json").current_dir(folder.path());
        number(&command.json()["tests"]["truth"]["metrics"]["mean_iops"])
    }
}
