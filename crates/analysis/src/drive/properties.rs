//! What must hold for any series, tried on seeded random ones.

use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;
use ssdlab_model::plan::{Selection, load};
use ssdlab_model::result::{Measurement, Outcome, Sample, Status, TargetKind, TestRun};
use ssdlab_model::units::Nanos;

use crate::{MarkShape, TestAnalysis, Unit};

/// The fields of findings that hold a rate.
const RATES: [&str; 17] = [
    "burst",
    "level",
    "floor",
    "overshoot",
    "low",
    "high",
    "rate",
    "from",
    "to",
    "Holds",
    "brief_peak",
    "cached",
    "after",
    "typical",
    "mean",
    "first",
    "last",
];

/// A burst, and then levels, straight and bent trends, spikes, waves and stalls, with any amount of noise.
fn random_rates(random: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    let mut rates = vec![random.random_range(2e4..1e5); random.random_range(0..12)];
    for _ in 0..random.random_range(1..6) {
        let length = [2, 5, 15, 40, 120][random.random_range(0..5)];
        let [from, to] = [(); 2].map(|()| 1000.0 * 30f64.powf(random.random()));
        let (kind, bend, period) =
            (random.random_range(0..8), random.random_range(0.2..4.0), random.random_range(3..20));
        rates.extend((0..length).map(|at| match kind {
            0 | 1 => from,
            2..=4 => from + (to - from) * (f64::from(at) / f64::from(length)).powf(bend),
            5 if at % period == 0 => to,
            5 => from,
            6 => from + (to - from) * f64::from(at % period) / f64::from(period),
            _ => {
                if at % period < 3 {
                    0.0
                } else {
                    from
                }
            }
        }));
    }
    let deviation = [0.0, 0.002, 0.02, 0.1, 0.3][random.random_range(0..5)];
    let mut noise = || (deviation * Distribution::<f64>::sample(&StandardNormal, random)).exp();
    rates.into_iter().map(|rate| (rate * noise()).round()).collect()
}

/// Requests are of 1 MB, so that IOPS and MB/s are the same number.
fn analysed(plan: &ssdlab_model::plan::Plan, rates: &[f64], seconds: u64, kind: TargetKind) -> TestAnalysis {
    let sample = |(rate, number): (&f64, u64)| Sample {
        end: Nanos::secs(number * seconds),
        length: Nanos::secs(seconds),
        write_ios: *rate as u64 * seconds,
        write_bytes: *rate as u64 * seconds * 1_000_000,
        ..Sample::default()
    };
    let samples: Vec<Sample> = rates.iter().zip(1..).map(sample).collect();
    let mut writes = Measurement { outcome: Outcome::Done, samples, ..Measurement::default() };
    writes.tag.id = plan.tests[0].bindings(plan.tests[0].presentation.analysis.unwrap())[0].id.to_owned();
    writes.stats.elapsed = Nanos::secs(rates.len() as u64 * seconds);
    writes.stats.write.ios = writes.samples.iter().map(|sample| sample.write_ios).sum();
    writes.stats.write.bytes = writes.stats.write.ios * 1_000_000;
    let mut review = crate::fixtures::review("Alpha", 1);
    (review.header.plan, review.header.target.kind) = (plan.clone(), kind);
    review.runs = vec![TestRun { status: Status::Done, measurements: vec![writes], ..TestRun::default() }];
    crate::analyse(review).tests.remove(0)
}

fn rates_in(tree: &Value, name: &str, found: &mut Vec<(String, f64)>) {
    match tree {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| rates_in(field, name, found)),
        Value::Array(items) => items.iter().for_each(|item| rates_in(item, name, found)),
        _ => {
            found.extend(tree.as_f64().filter(|_| RATES.contains(&name)).map(|rate| (name.to_owned(), rate)))
        }
    }
}

/// From its metrics, its findings, and the lines and marks on its charts.
fn levels(test: &TestAnalysis) -> Vec<(String, f64)> {
    let is_rate = |unit: Unit| matches!(unit, Unit::Iops | Unit::MbPerS);
    let metrics = test.metrics.iter().filter(|metric| is_rate(metric.unit));
    let mut found: Vec<_> =
        metrics.filter_map(|metric| Some((metric.key.clone(), metric.as_number()?))).collect();
    for finding in &test.findings {
        rates_in(&serde_json::to_value(&finding.fact).unwrap(), "", &mut found);
    }
    for chart in test.charts.iter().filter(|chart| is_rate(chart.y.unit)) {
        found.extend(chart.levels.iter().map(|(_, level)| (format!("a level of {}", chart.id), *level)));
        found.extend(chart.marks.iter().filter_map(|mark| match mark.shape {
            MarkShape::AtY(level) => Some((mark.label.clone(), level)),
            _ => None,
        }));
    }
    found
}

#[test]
fn no_level_lies_outside_the_samples() {
    let plans = ["consistency", "write-cache", "heat-soak"]
        .map(|name| load(&Selection { plan: Some(name.to_owned()), ..Selection::default() }).unwrap());
    let (mut floors, mut outside) = (0, Vec::new());
    for seed in 0..1000 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let rates = random_rates(&mut random);
        let (least, most) =
            rates.iter().fold((f64::MAX, 0.0), |(least, most), rate| (rate.min(least), rate.max(most)));
        let seconds = [1, 1, 5, 60][random.random_range(0..4)];
        let kind = if random.random_bool(0.3) { TargetKind::File } else { TargetKind::Device };
        for plan in &plans {
            for (name, level) in levels(&analysed(plan, &rates, seconds, kind)) {
                floors += usize::from(name.starts_with("floor"));
                if !(least * (1.0 - 1e-6)..=most * (1.0 + 1e-6)).contains(&level) {
                    outside.push(format!(
                        "seed {seed}, {}: {name} is {level}, outside {least} to {most}",
                        plan.name
                    ));
                }
            }
        }
    }
    assert!(floors > 1000, "only {floors} floors were tried");
    assert!(outside.is_empty(), "{} levels, such as {:#?}", outside.len(), &outside[..outside.len().min(20)]);
}
