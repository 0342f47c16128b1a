//! Logs of real SSDs, whole, cut short and averaged, against what their plots show.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use super::ids;
use crate::support::{Expect, assert_within, number, sample, scratch, ssdlab, warning_codes};

struct Series {
    index: BTreeMap<String, String>,
    /// The end, the MB/s and the IOPS of each row.
    rows: Vec<[f64; 3]>,
}

fn all_series() -> Vec<Series> {
    let mut index = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .flexible(true)
        .from_path(sample("series/INDEX.tsv"))
        .unwrap();
    let series = |index: BTreeMap<String, String>| {
        let mut table = csv::Reader::from_path(sample(&format!("series/{}.csv", index["name"]))).unwrap();
        let row = |row: csv::StringRecord| [0, 1, 2].map(|column| row[column].parse().unwrap());
        Series { rows: table.records().map(Result::unwrap).map(row).collect(), index }
    };
    index.deserialize().map(Result::unwrap).map(series).collect()
}

impl Series {
    fn import(&self, rows: &[[f64; 3]]) -> Value {
        let folder = scratch();
        let lines: String =
            rows.iter().map(|[seconds, speed, iops]| format!("{seconds},{speed},{iops}\n")).collect();
        fs::write(folder.path().join("log.csv"), format!("seconds,mb_per_s,iops\n{lines}")).unwrap();
        let (kind, capacity) = (&self.index["kind"], &self.index["capacity"]);
        let mut command = ssdlab(&format!("import log.csv --as {kind} --out result --json"));
        command.args((!capacity.is_empty()).then(|| format!("--capacity={capacity}")));
        command.args((self.index["target"] == "file").then_some("--file-based"));
        command.current_dir(&folder).json()["tests"][kind].take()
    }
}

fn averaged(rows: &[[f64; 3]], by: usize) -> Vec<[f64; 3]> {
    let mean = |rows: &[[f64; 3]], column: usize| rows.iter().map(|row| row[column]).sum::<f64>() / by as f64;
    rows.chunks_exact(by).map(|rows| [rows[by - 1][0], mean(rows, 1), mean(rows, 2)]).collect()
}

/// Model-labelled readings of each plot: the findings, and figures that must be within 10%.
#[rustfmt::skip]
const READINGS: &[(&str, &str, &str)] = &[
    ("pe8110-rand", "cliff dip steady", "burst_iops=436e3 floor_iops=52.7e3 steady_iops=83.6e3"),
    ("pm9a3-rand", "cliff dip steady", "burst_iops=369e3 floor_iops=37.8e3 steady_iops=71.4e3"),
    ("7450pro-rand", "cliff dip steady", "burst_iops=354e3 cliff_seconds=150 floor_iops=56.6e3 steady_iops=94.3e3"),
    ("i4i-rand", "cliff dip steady", "burst_iops=209e3 cliff_seconds=880 floor_iops=61.4e3 steady_iops=104e3"),
    ("pe8110-fill", "no-cache", "sustained_mb_per_s=1800"),
    ("p5520-fill", "no-cache", "sustained_mb_per_s=2000"),
    ("p5520-zipf-empty", "cliff levels not-steady", "burst_iops=385e3 cliff_seconds=1450 floor_iops=155e3"),
    ("7450max-halffull", "cliff levels not-steady", "burst_iops=366e3 cliff_seconds=505 floor_iops=275e3 steady_iops=314e3"),
    ("mx200-mixed", "cliff levels not-steady", "burst_iops=4070 cliff_seconds=160 floor_iops=2850"),
    ("860pro-mixed", "cliff-unclear not-steady", "steady_iops=6270"),
    ("dc500m-mixed", "cliff-unclear levels not-steady", "floor_iops=3700 steady_iops=5100"),
    ("stonet-sawtooth", "cycle not-steady", "period_seconds=635"),
    ("sandisk-seq", "cache-not-reached", "mean_mb_per_s=500"),
    ("sandisk-rand", "cliff-unclear levels not-steady", "steady_iops=30e3"),
    ("sandisk-read", "throttling-unclear", "final_mb_per_s=550"),
    ("xg8-seq", "cache comeback", "cache_bytes=20.4e9 cached_mb_per_s=5400 typical_mb_per_s=1550"),
    ("970evoplus-seq", "cache-unclear levels", "floor_mb_per_s=950"),
    ("990evoplus-seq", "cache cycle", "cache_bytes=24e9 typical_mb_per_s=68 floor_mb_per_s=66 period_seconds=53"),
    ("990evoplus-rand", "cycle not-steady", "floor_iops=4000 period_seconds=80"),
    ("mzvlq128-seq", "cache", "cache_bytes=0.4e9 cached_mb_per_s=280 typical_mb_per_s=75"),
];

#[test]
#[ignore = "needs the shared samples"]
fn samples_of_real_drives_are_read_as_their_plots_show() {
    let all = all_series();
    for (name, findings, figures) in READINGS {
        let series = all.iter().find(|series| series.index["name"] == *name).unwrap();
        let test = series.import(&series.rows);
        assert_eq!(ids(&test).join(" "), *findings, "{name}");
        for (key, truth) in figures.split(' ').filter_map(|figure| figure.split_once('=')) {
            assert_within(10.0, number(&test["metrics"][key]), truth.parse().unwrap());
        }
        if findings.contains("cycle") || *name == "970evoplus-seq" {
            assert!(warning_codes(&test).contains(&"uneven"), "{name}");
        }
    }
}

/// What a part of a series says with confidence and the whole denies. `sample` is the part's resolution, in seconds.
fn contradictions(part: &Value, whole: &Value, sample: f64) -> Vec<String> {
    let (found, true_ones) = (ids(part), ids(whole));
    let figure = |test: &Value, key: &str| test["metrics"][key].as_f64();
    let differs = |key: &str, slack: f64| match (figure(part, key), figure(whole, key)) {
        (Some(own), Some(truth)) => (own - truth).abs() > slack.max(truth / 10.0),
        _ => true,
    };
    let two_samples_of_cache = 2.0 * sample * 1e6 * figure(whole, "cached_mb_per_s").unwrap_or_default();
    let has_any = |ids: &[&str]| ids.iter().any(|id| true_ones.contains(id));
    let is_wrong = |id: &&str| match *id {
        "cliff" => differs("cliff_seconds", 2.0 * sample),
        "cache" => differs("cache_bytes", two_samples_of_cache),
        "steady" => differs("steady_iops", 0.0) || has_any(&["cycle"]),
        "dip" => differs("floor_iops", 0.0) && sample <= 60.0,
        // The period of a few cycles is the mean of those seen, and real ones vary by a fifth.
        "cycle" => differs("period_seconds", figure(whole, "period_seconds").unwrap_or_default() / 5.0),
        // In a file, that finding says that there may still be one.
        "no-cliff" => has_any(&["cliff", "cycle"]) && part["labels"][0] != "file-based",
        "no-cache" => !has_any(&["no-cache"]),
        _ => false,
    };
    found.into_iter().filter(is_wrong).map(|id| format!("{id}: {}", part["metrics"])).collect()
}

#[test]
#[ignore = "needs the shared samples"]
fn samples_cut_short_or_averaged_never_contradict_the_whole() {
    let (mut tried, mut wrong) = (0, Vec::new());
    for series in all_series() {
        let whole = series.import(&series.rows);
        for by in [1, 2, 5] {
            let rows = averaged(&series.rows, by);
            let mut lengths =
                [2, 4, 7, 12, 20, 33, 50, 75, 100].map(|percent| rows.len() * percent / 100).to_vec();
            lengths.dedup();
            for length in lengths.into_iter().filter(|length| *length >= 2) {
                tried += 1;
                let found = contradictions(&series.import(&rows[..length]), &whole, rows[1][0] - rows[0][0]);
                wrong.extend(
                    found
                        .into_iter()
                        .map(|found| format!("{}, {length} rows of {by}: {found}", series.index["name"])),
                );
            }
        }
    }
    println!("{tried} cuts");
    assert!(tried >= 400 && wrong.is_empty(), "{} of {tried}:\n{}", wrong.len(), wrong.join("\n"));
}
