//! `scan`: what cannot be read, what reads slowly, and whether that goes with age.

use serde::{Deserialize, Serialize};
use ssdlab_model::result::{Activity, FileScan, Measurement, Outcome, ScanFacts, Timed, TimedFile, Zone};
use ssdlab_model::units::{Bytes, thousands};

use crate::findings::Judged;
use crate::{
    Axis, Better, Chart, ChartKind, Mark, MarkShape, Metric, Roles, Scale, Series, Table, TestAnalysis, Tone,
    Unit,
};

/// The ages, in days, at which files are parted into new and old. The 840 EVO's data slowed after 6 to 8 weeks.
const AGES: [f64; 6] = [14.0, 30.0, 60.0, 180.0, 365.0, 730.0];
/// On each side, so that a median is not one odd file.
const LEAST_FILES: usize = 3;
/// Old files count as slow under this share of the new ones' speed. New data may still lie in the faster cache.
const AGED: f64 = 0.5;
const MOST_ROWS: usize = 20;

/// Speeds are in MB/s, and ages in days.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ScanFact {
    AllRead { bytes: Bytes, files: Option<u64> },
    Unreadable { bytes: Bytes, places: usize, first: u64 },
    DamagedFiles { bytes: Bytes, count: u64, worst: String },
    Closed { count: u64 },
    Even { usual: f64, is_blank: bool },
    SlowRegions { bytes: Bytes, usual: f64, slowest: f64, at: u64 },
    SlowFiles { usual: f64, slowest: f64, name: String },
    OldIsSlow { age: f64, old: f64, new: f64 },
    OldIsFast { age: f64, old: f64, new: f64 },
    AgeUnclear,
}

impl Judged for ScanFact {
    fn id(&self) -> &'static str {
        match self {
            Self::AllRead { .. } => "readable",
            Self::Unreadable { .. } | Self::DamagedFiles { .. } => "unreadable",
            Self::Closed { .. } => "files-left-out",
            Self::Even { .. } => "even-reads",
            Self::SlowRegions { .. } | Self::SlowFiles { .. } => "slow-reads",
            Self::OldIsSlow { .. } => "old-data-slow",
            Self::OldIsFast { .. } => "old-data-fast",
            Self::AgeUnclear => "age-unclear",
        }
    }

    fn tone(&self) -> Tone {
        match self {
            Self::AllRead { .. } | Self::Closed { .. } | Self::Even { .. } | Self::OldIsFast { .. } => {
                Tone::Neutral
            }
            Self::AgeUnclear => Tone::Inconclusive,
            _ => Tone::Weakness,
        }
    }
}

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    for measurement in &roles.run.measurements {
        let Activity::Scan(facts) = &measurement.activity else { continue };
        let is_done = measurement.outcome == Outcome::Done;
        if !is_done && facts.unreadable.is_empty() {
            continue;
        }
        let bytes = |key, label, bytes: u64| Metric::number(key, label, bytes as f64, Unit::Bytes);
        out.metrics.push(
            bytes("unreadable_bytes", "Unreadable", facts.unreadable_bytes.0)
                .better(Better::Lower)
                .headline(),
        );
        match &facts.files {
            Some(files) => of_files(measurement, facts, files, out),
            None => of_zones(measurement, facts, is_done, out),
        }
    }
}

fn add_usual(usual: f64, measurement: &Measurement, out: &mut TestAnalysis) {
    out.metrics.push(
        Metric::number("usual_mb_per_s", "Usual read speed", usual, Unit::MbPerS)
            .audited(measurement)
            .headline(),
    );
}

fn speed_chart(id: &str, title: &str, x: Axis, points: Vec<(f64, f64)>, usual: f64) -> Chart {
    Chart {
        id: id.to_owned(),
        title: title.to_owned(),
        x,
        y: Axis::new("Speed", Unit::MbPerS, Scale::Linear),
        series: vec![Series { name: "Read".to_owned(), points }],
        marks: vec![Mark {
            label: format!("Usual {}", Unit::MbPerS.display(usual)),
            shape: MarkShape::AtY(usual),
        }],
        ..Chart::default()
    }
}

fn add_table(title: &str, columns: &[&str], rows: impl Iterator<Item = Vec<String>>, out: &mut TestAnalysis) {
    let (columns, rows) =
        (columns.iter().map(|name| (*name).to_owned()).collect(), rows.take(MOST_ROWS).collect::<Vec<_>>());
    out.tables.extend((!rows.is_empty()).then(|| Table {
        title: title.to_owned(),
        columns,
        rows,
        primary: false,
    }));
}

fn of_zones(measurement: &Measurement, facts: &ScanFacts, is_done: bool, out: &mut TestAnalysis) {
    let ScanFacts { zones, unreadable, unreadable_bytes, .. } = facts;
    let fact = match unreadable.first() {
        Some(first) => {
            ScanFact::Unreadable { bytes: *unreadable_bytes, places: unreadable.len(), first: first.start }
        }
        None => {
            ScanFact::AllRead { bytes: Bytes(zones.last().map_or(0, |zone| zone.range.end)), files: None }
        }
    };
    out.find(fact, ["unreadable_bytes"]);
    let rows = unreadable
        .iter()
        .map(|bad| vec![thousands(bad.start), Bytes(bad.end.saturating_sub(bad.start)).to_string()]);
    add_table("Unreadable places", &["At byte", "Length"], rows, out);

    let Some(usual) = Zone::usual_speed(zones).filter(|_| is_done) else { return };
    add_usual(usual, measurement, out);
    let slow: Vec<&Zone> = zones.iter().filter(|zone| zone.read.is_slow(usual)).collect();
    let bytes = Bytes(
        slow.iter().map(|zone| zone.range.end.saturating_sub(zone.range.start)).fold(0, u64::saturating_add),
    );
    out.metrics.push(
        Metric::number("slow_bytes", "In slow regions", bytes.0 as f64, Unit::Bytes).better(Better::Lower),
    );
    let speed = |zone: &Zone| zone.read.mb_per_s().unwrap_or(0.0);
    let fact = match slow.iter().min_by(|a, b| speed(a).total_cmp(&speed(b))) {
        Some(zone) => ScanFact::SlowRegions { bytes, usual, slowest: speed(zone), at: zone.range.start },
        None => ScanFact::Even { usual, is_blank: zones.iter().all(|zone| zone.has_blanks) },
    };
    out.find(fact, ["usual_mb_per_s", "slow_bytes"]);
    let regions = slow.chunk_by(|a, b| a.range.end == b.range.start).map(|region| {
        let (start, end) = (region[0].range.start, region[region.len() - 1].range.end);
        let slowest = region.iter().map(|zone| speed(zone)).fold(f64::MAX, f64::min);
        vec![thousands(start), Bytes(end.saturating_sub(start)).to_string(), Unit::MbPerS.display(slowest)]
    });
    add_table("Slow regions", &["At byte", "Length", "Slowest"], regions, out);

    let points =
        zones.iter().map(|zone| (zone.range.start.midpoint(zone.range.end) as f64, speed(zone))).collect();
    let position = Axis::new("Position", Unit::Bytes, Scale::Linear);
    let mut chart = speed_chart("by-position", "Read speed by position", position, points, usual);
    let first_bad = unreadable.first().map(|bad| MarkShape::AtX(bad.start as f64));
    chart.marks.extend(first_bad.map(|shape| Mark { label: "First unreadable block".to_owned(), shape }));
    out.charts.push(chart.audited(measurement));
}

fn of_files(measurement: &Measurement, facts: &ScanFacts, files: &FileScan, out: &mut TestAnalysis) {
    out.metrics.push(Metric::number("files_read", "Files read", files.read as f64, Unit::Plain));
    let mut damaged: Vec<_> = files.damaged_files.iter().collect();
    damaged.sort_by_key(|file| std::cmp::Reverse(file.bytes));
    let fact = match damaged.first() {
        Some(worst) => ScanFact::DamagedFiles {
            bytes: facts.unreadable_bytes,
            count: files.damaged,
            worst: worst.name.clone(),
        },
        None => ScanFact::AllRead { bytes: Bytes(measurement.stats.read.bytes), files: Some(files.read) },
    };
    out.find(fact, ["unreadable_bytes", "files_read"]);
    let rows = damaged
        .iter()
        .map(|file| vec![file.name.clone(), file.bytes.to_string(), thousands(file.first_offset)]);
    add_table("Damaged files", &["File", "Unreadable", "First at byte"], rows, out);
    if files.closed > 0 {
        out.find(ScanFact::Closed { count: files.closed }, ["files_read"]);
    }

    let speed = |file: &TimedFile| file.read.mb_per_s().unwrap_or(0.0);
    let ages = by_age(&files.timed);
    let usual = Timed::usual_speed(files.timed.iter().map(|file| file.read));
    // Where most of the files are old and slow, the new ones show what the drive can do.
    let usual = if let ScanFact::OldIsSlow { new, .. } = ages { Some(new) } else { usual };
    out.find(ages, ["usual_mb_per_s"]);
    let Some(usual) = usual else { return };
    add_usual(usual, measurement, out);
    let slow = || files.slowest.iter().filter(|file| file.read.is_slow(usual));
    if let Some(file) = slow().next() {
        out.find(
            ScanFact::SlowFiles { usual, slowest: speed(file), name: file.name.clone() },
            ["usual_mb_per_s"],
        );
    }
    let rows = slow().map(|file| {
        vec![file.name.clone(), Unit::MbPerS.display(speed(file)), format!("{:.0}", file.age_days)]
    });
    add_table("The slowest files", &["File", "Speed", "Age in days"], rows, out);
    let points = files.timed.iter().map(|file| (file.age_days, speed(file))).collect();
    let age = Axis::new("Days since the file was written", Unit::Plain, Scale::Linear);
    let chart = speed_chart("by-age", "Each file's read speed by its age", age, points, usual);
    out.charts.push(Chart { kind: ChartKind::Scatter, ..chart }.audited(measurement));
}

/// Parts the files at the age that sets the old ones furthest below the rest, and compares their medians.
fn by_age(files: &[TimedFile]) -> ScanFact {
    let side = |is_old: bool, age: f64| {
        let side = files.iter().filter(|file| (file.age_days >= age) == is_old);
        let mut speeds: Vec<f64> = side.filter_map(|file| file.read.mb_per_s()).collect();
        speeds.sort_by(f64::total_cmp);
        (speeds.len() >= LEAST_FILES).then_some(speeds)
    };
    let mean_log = |speeds: &[f64]| speeds.iter().map(|speed| speed.ln()).sum::<f64>() / speeds.len() as f64;
    let splits = AGES.into_iter().rev().filter_map(|age| {
        let (old, new) = (side(true, age)?, side(false, age)?);
        Some((mean_log(&old) - mean_log(&new), (age, old[old.len() / 2], new[new.len() / 2])))
    });
    match splits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, split)| split) {
        Some((age, old, new)) if old < AGED * new => ScanFact::OldIsSlow { age, old, new },
        Some((age, old, new)) => ScanFact::OldIsFast { age, old, new },
        None => ScanFact::AgeUnclear,
    }
}

#[cfg(test)]
mod tests {
    use ssdlab_model::units::Nanos;

    use super::*;

    fn files(ages_and_speeds: &[(f64, u64)]) -> Vec<TimedFile> {
        let file = |&(age_days, mb_per_s): &(f64, u64)| TimedFile {
            name: String::new(),
            age_days,
            read: Timed { bytes: mb_per_s * 1_000_000, time: Nanos::SECOND },
        };
        ages_and_speeds.iter().flat_map(|each| [file(each), file(each), file(each)]).collect()
    }

    #[test]
    fn old_files_are_called_slow_only_against_enough_new_ones() {
        let aged = by_age(&files(&[(3.0, 500), (70.0, 80), (200.0, 60), (300.0, 70)]));
        assert_eq!(aged, ScanFact::OldIsSlow { age: 60.0, old: 70.0, new: 500.0 });
        assert!(matches!(by_age(&files(&[(3.0, 500), (400.0, 430)])), ScanFact::OldIsFast { .. }));
        assert_eq!(by_age(&files(&[(70.0, 80), (80.0, 60)])), ScanFact::AgeUnclear);
    }
}
