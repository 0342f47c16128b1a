//! The detector against series whose shape is known.

use rand::SeedableRng;
use rand_distr::{Distribution, LogNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use ssdlab_model::hardware::Sensors;
use ssdlab_model::result::{Measurement, Outcome, Reading, Sample, TargetInfo, TargetKind};
use ssdlab_model::units::{Bytes, Nanos};

use super::consistency::LongRun;
use super::described::stalls;
use super::fall::{Decline, Fall};
use crate::findings::{ConsistencyFact, Fact};

fn writes(rates: impl IntoIterator<Item = f64>) -> Measurement {
    let sample = |(rate, end): (f64, u64)| Sample {
        end: Nanos::secs(end),
        length: Nanos::SECOND,
        write_ios: rate as u64,
        ..Sample::default()
    };
    let samples = rates.into_iter().zip(1..).map(sample).collect();
    Measurement { outcome: Outcome::Done, samples, ..Measurement::default() }
}

/// Each level for its number of seconds.
fn levels(levels: &[(f64, usize)]) -> impl Iterator<Item = f64> {
    levels.iter().flat_map(|&(rate, seconds)| std::iter::repeat_n(rate, seconds))
}

fn cliff(measurement: &Measurement, is_file_based: bool) -> Option<Fall> {
    LongRun::of(measurement, &target(is_file_based)).run.fall()
}

fn target(is_file_based: bool) -> TargetInfo {
    let kind = if is_file_based { TargetKind::File } else { TargetKind::Device };
    TargetInfo { kind, capacity: Bytes::mib(100), ..TargetInfo::default() }
}

#[test]
fn the_first_fall_is_found_within_its_second() {
    let fall = cliff(&writes(levels(&[(8000.0, 5), (5000.0, 1), (4000.0, 30), (500.0, 60)])), false).unwrap();
    assert_eq!((fall.at.seconds, fall.before), (5.25, 8000.0));
}

#[test]
fn noise_is_no_cliff() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (is_file_based, deviation) in [(false, 0.08), (true, 0.35)] {
        let noise = LogNormal::new(9.0, deviation).unwrap();
        for run in 0..1000 {
            let series = writes(noise.sample_iter(&mut random).take(10 + run % 200));
            assert!(cliff(&series, is_file_based).is_none(), "run {run}");
        }
    }
}

#[test]
fn correlated_noise_is_rarely_a_level_a_cycle_or_uneven() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let (mut runs, mut alarms) = (0, 0);
    for deviation in [0.02, 0.05, 0.1, 0.15] {
        for correlation in [0.0f64, 0.5, 0.8, 0.9] {
            for length in [10, 20, 30, 60, 120, 300, 600, 2000].repeat(20) {
                let mut normal =
                    || deviation * Distribution::<f64>::sample(&rand_distr::StandardNormal, &mut random);
                let mut log = normal();
                let series = writes((0..length).map(|_| {
                    log = correlation * log + (1.0 - correlation.powi(2)).sqrt() * normal();
                    10_000.0 * f64::exp(log)
                }));
                let run = LongRun::of(&series, &target(false)).run;
                runs += 1;
                alarms += u32::from(
                    run.fall().is_some() || run.pattern().is_some() || run.shape.uneven_bands().is_some(),
                );
            }
        }
    }
    println!("{alarms} false alarms in {runs}");
    assert!(100 * alarms <= runs, "{alarms} of {runs}");
}

#[test]
fn a_square_wave_has_its_levels_and_its_period_and_no_cliff() {
    for start in [0, 25] {
        let series = writes(levels(&[(32_000.0, 25), (4000.0, 55)].repeat(7)).skip(start));
        let run = LongRun::of(&series, &target(false)).run;
        let cycle = run.cycle.unwrap();
        assert_eq!([cycle.period, cycle.low, cycle.high].map(f64::round), [80.0, 4000.0, 32_000.0]);
        assert!(run.fall().is_none());
    }
}

#[test]
fn a_smooth_dip_after_the_cliff_is_not_taken_for_noise() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let noise = LogNormal::new(0.0, 0.02).unwrap();
    // 30% under the steady level at first, 780 over its first 5 s, and within 10% of steady after 6 ln 3 = 6.6 s.
    let recovery = (0..55).map(|at| 1000.0 - 300.0 * f64::exp(-f64::from(at) / 6.0));
    for run in 0..50 {
        let rates = levels(&[(5000.0, 5)]).chain(recovery.clone());
        let series = writes(rates.map(|rate| rate * noise.sample(&mut random)));
        let long_run = LongRun::of(&series, &target(false));
        let (floor, settled) = (long_run.run.floor().unwrap(), long_run.settled().unwrap());
        assert!(
            (floor / 780.0 - 1.0).abs() < 0.1 && (9.5..16.0).contains(&settled),
            "{run}: {floor} {settled}"
        );
    }
}

#[test]
fn the_floor_of_a_noisy_climb_is_nearer_than_its_own_first_seconds() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let noise = LogNormal::new(-0.005, 0.1).unwrap();
    let climb = |at: i32| 600.0 * 1.015f64.powi(at);
    let truth = (0..5).map(climb).sum::<f64>() / 5.0;
    let (mut own, mut first_seconds) = (0.0, 0.0);
    for _ in 0..300 {
        let rates = levels(&[(5000.0, 5)]).chain((0..45).map(climb)).chain(levels(&[(1000.0, 100)]));
        let rates: Vec<f64> = rates.map(|rate| rate * noise.sample(&mut random)).collect();
        let floor = LongRun::of(&writes(rates.clone()), &target(false)).run.floor().unwrap();
        own += (floor / truth).ln().powi(2);
        first_seconds += (rates[5..10].iter().sum::<f64>() / 5.0 / truth).ln().powi(2);
    }
    // The start of a line through 45 samples has about 0.4 of the variance of a mean of five.
    assert!(own < 0.6 * first_seconds, "{own} against {first_seconds}");
}

#[test]
fn a_later_level_that_is_lower_is_the_floor() {
    let shape = [(9000.0, 10), (1000.0, 10), (1100.0, 10), (1500.0, 60), (700.0, 8), (1500.0, 60)];
    assert_eq!(LongRun::of(&writes(levels(&shape)), &target(false)).run.floor(), Some(700.0));
}

#[test]
fn a_dip_or_a_stall_that_passes_is_no_cliff() {
    let stalled = writes(levels(&[(8000.0, 20), (0.0, 15), (8000.0, 40)]));
    assert!(cliff(&stalled, false).is_none());
    assert_eq!(stalls(&stalled), [(20.0, 35.0)]);
}

#[test]
fn a_file_needs_a_lasting_fall_that_is_steep_or_clean() {
    let mut wavering = vec![(8000.0, 10)];
    wavering.extend([(6000.0, 20), (8000.0, 10), (6000.0, 20)]);
    for shape in [&wavering[..], &[(8000.0, 1), (2000.0, 50)]].map(|shape| writes(levels(shape))) {
        assert!(cliff(&shape, false).is_some() && cliff(&shape, true).is_none());
    }
    assert!(cliff(&writes(levels(&[(8000.0, 10), (6000.0, 50)])), true).is_some());
    assert!(cliff(&writes(levels(&[(8000.0, 10), (2000.0, 50)])), true).is_some());
}

#[test]
fn a_fall_with_heat_is_no_cliff() {
    let with = |sensors: fn(u64) -> Sensors| {
        let readings = (1..=60).map(|second| Reading { at: Nanos::secs(second), sensors: sensors(second) });
        Measurement { readings: readings.collect(), ..writes(levels(&[(8000.0, 20), (3000.0, 40)])) }
    };
    let throttled = with(|second| Sensors { throttled: Some(second > 20), ..Sensors::default() });
    assert!(matches!(LongRun::of(&throttled, &target(false)).run.decline, Decline::Flat));
    let hot = with(|_| Sensors { celsius: Some(78.0), ..Sensors::default() });
    assert!(matches!(LongRun::of(&hot, &target(false)).run.decline, Decline::Unclear(_)));
    assert!(cliff(&with(|_| Sensors { celsius: Some(45.0), ..Sensors::default() }), false).is_some());
}

#[test]
fn a_level_that_still_moves_is_doubted() {
    let after_a_burst =
        |rise: f64| writes(levels(&[(9000.0, 5)]).chain((0..95).map(|at| 1000.0 + rise * f64::from(at))));
    assert!(matches!(
        LongRun::of(&after_a_burst(10.0), &target(false)).doubt(),
        Some(crate::Unsettled::Drifting(0.1..))
    ));
    assert_eq!(LongRun::of(&after_a_burst(0.5), &target(false)).doubt(), None);
}

#[test]
fn a_last_sliver_of_a_second_changes_nothing() {
    let mut series = writes(levels(&[(8000.0, 5), (2000.0, 25)]));
    let length = Nanos::millis(2);
    series.samples.push(Sample { end: Nanos::secs(30) + length, length, write_ios: 32, ..Sample::default() });
    let level = LongRun::of(&series, &target(false)).level;
    assert!((level.mean - 2000.0).abs() < 5.0 && level.variation == Some(0.0) && level.drift.is_none());
}

#[test]
fn empty_and_tiny_runs_are_unclear() {
    for seconds in 0..4 {
        assert!(matches!(
            LongRun::of(&writes(levels(&[(100.0, seconds)])), &target(false)).run.decline,
            Decline::Unclear(_)
        ));
    }
    assert!(matches!(LongRun::of(&writes([0.0; 9]), &target(false)).run.decline, Decline::Unclear(_)));
}

/// A review of `consistency` with one repeat for each of these runs.
fn repeated(runs: &[&[(f64, usize)]]) -> crate::TestAnalysis {
    use ssdlab_model::plan::{Selection, load};
    use ssdlab_model::result::{Status, TestRun};
    let mut review = crate::fixtures::review("Alpha", 1);
    review.header.plan =
        load(&Selection { plan: Some("consistency".to_owned()), ..Selection::default() }).unwrap();
    review.header.plan.repeats = runs.len() as u32;
    let run = |(shape, repeat): (&&[(f64, usize)], u32)| {
        let mut writes = writes(levels(shape));
        writes.tag.id = "writes".to_owned();
        writes.stats.elapsed = Nanos::secs(writes.samples.len() as u64);
        writes.stats.write.ios = writes.samples.iter().map(|sample| sample.write_ios).sum();
        writes.stats.write.bytes = writes.stats.write.ios * 4096;
        TestRun { repeat, status: Status::Done, measurements: vec![writes], ..TestRun::default() }
    };
    review.runs = runs.iter().zip(0..).map(run).collect();
    crate::analyse(review).tests.remove(0)
}

#[test]
fn findings_are_of_all_repeats_and_say_when_those_differ() {
    let falling = |seconds| [(20_000.0, seconds), (8000.0, 100)];
    let alike = repeated(&[&falling(10), &falling(12)]);
    assert_eq!(alike.findings.iter().map(crate::Finding::id).collect::<Vec<_>>(), ["cliff", "steady"]);
    assert!(matches!(
        alike.findings[0].fact,
        Fact::Consistency(ConsistencyFact::Cliff { seconds: 11.0, .. })
    ));

    let unlike = repeated(&[&[(8000.0, 110)], &falling(10), &falling(12)]);
    let runs_of =
        |id| unlike.findings.iter().find(|found| found.id() == id)?.only_in.clone().map(|some| some.runs);
    assert_eq!(unlike.findings[0].id(), "repeats-differ");
    assert_eq!((runs_of("no-cliff"), runs_of("cliff")), (Some(vec![1]), Some(vec![2, 3])));
}
