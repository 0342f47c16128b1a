//! The findings of many random drives against the truth. `SSDLAB_PROFILES=200` sets how many.

use std::collections::BTreeMap;

use serde_json::Value;

use super::random_drive::RandomDrive;
use super::{ids, review};
use crate::support::number;

#[derive(Default)]
struct Tally {
    right: u32,
    wrong: Vec<String>,
    inconclusive: Vec<String>,
}

#[derive(Default)]
struct Score {
    figures: BTreeMap<&'static str, Tally>,
    answers: BTreeMap<&'static str, Tally>,
    /// For each test that stops by itself: the share of the full-length test's writes that it saved on each drive.
    saved: BTreeMap<&'static str, Vec<f64>>,
}

impl Tally {
    fn add(&mut self, is_right: Option<bool>, case: String) {
        match is_right {
            Some(true) => self.right += 1,
            Some(false) => self.wrong.push(case),
            None => self.inconclusive.push(case),
        }
    }

    fn cases(&self) -> f64 {
        f64::from(self.right) + (self.wrong.len() + self.inconclusive.len()) as f64
    }
}

impl Score {
    fn figure(&mut self, key: &'static str, test: &Value, truth: f64, least_tolerance: f64, target: &str) {
        let found = test["metrics"][key].as_f64();
        let is_right = found.map(|found| (found - truth).abs() <= least_tolerance.max(truth / 10.0));
        self.figures.entry(key).or_default().add(is_right, format!("{found:?} for {truth:.1} on {target}"));
    }

    fn answer(&mut self, key: &'static str, found: Option<bool>, truth: bool, target: &str) {
        let case = format!("{found:?} for {truth} on {target}");
        self.answers.entry(key).or_default().add(found.map(|found| found == truth), case);
    }

    /// The test that stops by itself against the one of full length.
    fn early(
        &mut self,
        name: &'static str,
        keys: &[(&str, &'static str)],
        [early, full]: [&Value; 2],
        target: &str,
    ) {
        for (key, row) in keys {
            let Some(truth) = full["metrics"][key].as_f64() else { continue };
            let found = early["metrics"][key].as_f64();
            let is_right = found.map(|found| (found - truth).abs() <= (truth / 10.0).max(1.0));
            self.figures
                .entry(row)
                .or_default()
                .add(is_right, format!("{found:?} for {truth:.1} on {target}"));
        }
        let written = |test: &Value| {
            test["measurements"].as_array().unwrap().iter().map(|m| number(&m["write"]["bytes"])).sum::<f64>()
        };
        self.saved.entry(name).or_default().push(1.0 - written(early) / written(full));
    }

    fn examine(&mut self, drive: &RandomDrive) {
        let (target, hot, steady) = (drive.target(), drive.hot_target(), drive.steady_iops());
        // As long as the drive takes to write its capacity, which is about what 2,000 s is to a real one.
        let time = (drive.units() as f64 / steady).max(30.0).ceil();
        let consistency = review(&target, "consistency", &format!("time={time}s"));
        self.figure("steady_iops", &consistency, steady, 0.0, &target);
        self.figure("cliff_seconds", &consistency, drive.cliff_seconds(), 1.0, &target);
        // A cliff in the first second leaves only a lower bound, and the report calls it that.
        if consistency["metrics"]["cliff_seconds"].as_f64().is_some_and(|cliff| cliff < 1.05) {
            let holds = number(&consistency["metrics"]["burst_iops"]) <= 1.1 * drive.burst_iops();
            self.answer("\"burst, at least\" holds", Some(holds), true, &target);
        } else {
            self.figure("burst_iops", &consistency, drive.burst_iops(), 0.0, &target);
        }
        self.figure("floor_iops", &consistency, drive.floor_iops(time), 0.0, &target);
        self.answer("cycles", Some(ids(&consistency).contains(&"cycle")), false, &target);
        // The default length, as on a real drive, would write these small drives tens of times; this is SNIA's four.
        let [early, full] = ["until_known=true".to_owned(), format!("time={}s", 4.0 * time)]
            .map(|settings| review(&target, "consistency", &settings));
        let keys =
            [("steady_iops", "until known: steady_iops"), ("cliff_seconds", "until known: cliff_seconds")];
        self.early("consistency", &keys, [&early, &full], &target);

        let cache = review(&hot, "write-cache", "time=20s");
        let keys = [
            ("cache_bytes", "until known: cache_bytes"),
            ("sustained_mb_per_s", "until known: sustained_mb_per_s"),
            ("filled_cache_bytes", "until known: filled_cache_bytes"),
        ];
        self.early(
            "write-cache",
            &keys,
            [&review(&hot, "write-cache", "time=20s until_known=true"), &cache],
            &hot,
        );
        let has_cache =
            cache["metrics"].get("sustained_mb_per_s").map(|_| cache["metrics"].get("cache_bytes").is_some());
        if let Some(truth) = drive.comes_back() {
            // A report that cannot tell whether there is a cache does not say that it stays away.
            let found = has_cache.map(|_| ids(&cache).iter().any(|id| ["comeback", "cycle"].contains(id)));
            self.answer("the cache comes back", found, truth, &hot);
        }
        self.answer("has a cache", has_cache, drive.cache_bytes.is_some(), &hot);
        if let Some(bytes) = drive.cache_bytes {
            self.figure("cache_bytes", &cache, bytes as f64, 0.0, &hot);
            if drive.has_usual_speed() {
                let [cached, after] = drive.cache_speeds(bytes);
                self.figure("cached_mb_per_s", &cache, cached, 0.0, &hot);
                self.figure("typical_mb_per_s", &cache, after, 0.0, &hot);
            }
        }
        let mut flag = |target: &str, test, settings: &str, key, truth| {
            self.answer(key, review(target, test, settings)["metrics"][key].as_bool(), truth, target);
        };
        flag(&target, "trim", &format!("time={}s", (time * 0.6).ceil()), "trim_restores", drive.trims);
        flag(&target, "compressibility", "time=3s span=64MiB", "compresses", drive.compresses);
        flag(&hot, "heat-soak", "time=60s bs=128k qd=1", "throttles", drive.throttles);
    }
}

#[test]
fn random_drives_with_timing_noise() {
    let count = std::env::var("SSDLAB_PROFILES").map_or(4, |count| count.parse().unwrap());
    let first = std::env::var("SSDLAB_FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut score = Score::default();
    (first..first + count).for_each(|seed| score.examine(&RandomDrive::new(seed)));

    println!("| finding | cases | right | wrong | inconclusive | target |\n|---|---|---|---|---|---|");
    let figures = score.figures.iter().map(|row| (row, "95% right"));
    let rows: Vec<_> =
        figures.chain(score.answers.iter().map(|row| (row, "none wrong, 10% inconclusive"))).collect();
    for ((name, tally), target) in &rows {
        let Tally { right, wrong, inconclusive } = tally;
        println!(
            "| {name} | {} | {right} | {} | {} | {target} |",
            tally.cases(),
            wrong.len(),
            inconclusive.len()
        );
    }
    for (name, shares) in &score.saved {
        println!(
            "{name}, until known: {:.0}% of the writes saved",
            100.0 * shares.iter().sum::<f64>() / shares.len() as f64
        );
    }
    for ((name, tally), _) in &rows {
        tally.wrong.iter().chain(&tally.inconclusive).for_each(|case| println!("{name}: {case}"));
    }
    for (name, tally) in &score.figures {
        assert!(f64::from(tally.right) >= 0.95 * tally.cases(), "{name}");
    }
    for (name, tally) in &score.answers {
        assert!(tally.wrong.is_empty() && tally.inconclusive.len() as f64 <= 0.1 * tally.cases(), "{name}");
    }
}
