//! Error rates against known truth, under seeded noise.

use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::compare::interval::Spread;
use crate::compare::{Basis, Verdict, difference, interval};
use crate::{Better, Metric, Unit};

const TRIALS: usize = 2000;

struct Noise {
    random: Xoshiro256PlusPlus,
    between_runs: f64,
    within_run: f64,
    /// Of one second with the next.
    correlation: f64,
}

impl Noise {
    fn new(between_runs: f64, within_run: f64, correlation: f64) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(6), between_runs, within_run, correlation }
    }

    fn normal(&mut self) -> f64 {
        StandardNormal.sample(&mut self.random)
    }

    fn run(&mut self, truth: f64) -> Vec<f64> {
        let level = truth * (1.0 + self.between_runs * self.normal());
        let mut drift = self.normal();
        let second = |_| {
            drift = self.correlation * drift + (1.0 - self.correlation.powi(2)).sqrt() * self.normal();
            level * (1.0 + self.within_run * drift)
        };
        (0..60).map(second).collect()
    }

    fn metric(&mut self, truth: f64, repeats: usize) -> Metric {
        let runs: Vec<Vec<f64>> = (0..repeats).map(|_| self.run(truth)).collect();
        Metric { series: runs[0].clone(), ..repeated(&runs.iter().map(|run| mean(run)).collect::<Vec<_>>()) }
    }

    fn percent_of_trials(&mut self, mut holds: impl FnMut(&mut Self) -> bool) -> f64 {
        (0..TRIALS).filter(|_| holds(self)).count() as f64 / TRIALS as f64 * 100.0
    }

    /// How often a drive `factor` times as fast gets one of these verdicts.
    fn verdicts(&mut self, factor: f64, repeats: usize, counted: &[Verdict]) -> f64 {
        let percent = self.percent_of_trials(|noise| {
            counted.contains(
                &difference(&noise.metric(500.0, repeats), &noise.metric(500.0 * factor, repeats)).verdict,
            )
        });
        println!("× {factor}, {repeats} runs, correlation {}: {counted:?} in {percent}%", self.correlation);
        percent
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn repeated(values: &[f64]) -> Metric {
    Metric { repeats: values.to_vec(), ..Metric::number("speed", "Speed", mean(values), Unit::MbPerS) }
}

#[test]
fn five_repeats_of_one_drive_rarely_name_a_winner() {
    for (between_runs, correlation) in [(0.02, 0.9), (0.0, 0.99)] {
        assert!(
            Noise::new(between_runs, 0.05, correlation).verdicts(1.0, 5, &[Verdict::Better, Verdict::Worse])
                <= 6.5
        );
    }
}

#[test]
fn five_repeats_find_a_tenth() {
    assert!(Noise::new(0.02, 0.05, 0.9).verdicts(1.1, 5, &[Verdict::Better]) >= 90.0);
    assert!(Noise::new(0.02, 0.05, 0.9).verdicts(0.9, 5, &[Verdict::Worse]) >= 90.0);
}

#[test]
fn one_run_of_one_drive_rarely_names_a_winner_but_finds_a_large_difference() {
    assert!(Noise::new(0.02, 0.05, 0.9).verdicts(1.0, 1, &[Verdict::Better, Verdict::Worse]) <= 6.5);
    assert!(Noise::new(0.02, 0.05, 0.5).verdicts(1.25, 1, &[Verdict::Better]) >= 90.0);
}

#[test]
fn an_interval_within_a_run_allows_for_correlation() {
    // Taken as independent, these samples would miss the truth about half of the time.
    let missed = Noise::new(0.0, 0.2, 0.8).percent_of_trials(|noise| {
        let run = noise.run(500.0);
        Spread::within_run(&run).is_some_and(|spread| (mean(&run) - 500.0).abs() > spread.margin())
    });
    assert!(missed <= 6.5, "{missed}");
}

#[test]
fn an_interval_from_repeats_is_students() {
    // The mean is 30, its standard error 7.071, and t for 4 degrees of freedom 2.776.
    let found = interval(&repeated(&[10.0, 20.0, 30.0, 40.0, 50.0])).unwrap();
    assert_eq!(found.basis, Basis::Repeats);
    assert!((found.low - 10.368).abs() < 0.01 && (found.high - 49.632).abs() < 0.01, "{found:?}");
}

#[test]
fn a_short_or_drifting_run_is_too_little_to_tell() {
    let falling: Vec<f64> = (0..600).map(|second| if second < 300 { 900.0 } else { 100.0 }).collect();
    for series in [vec![], vec![499.0, 501.0, 500.0], falling] {
        let single = Metric { series, ..repeated(&[500.0]) };
        assert_eq!(difference(&single, &repeated(&[400.0, 401.0])).verdict, Verdict::TooLittle);
        assert_eq!(difference(&single, &single).verdict, Verdict::Tie);
    }
}

#[test]
fn direction_zeros_and_trifles() {
    let verdict = |before: f64, after: f64, better| {
        difference(&repeated(&[before; 3]).better(better), &repeated(&[after; 3])).verdict
    };
    assert_eq!(verdict(100.0, 100.2, Better::Higher), Verdict::Tie);
    assert_eq!(verdict(100.0, 110.0, Better::Lower), Verdict::Worse);
    assert_eq!(verdict(100.0, 110.0, Better::Neither), Verdict::Differs);
    assert_eq!(verdict(0.0, 5.0, Better::Higher), Verdict::Better);
    assert_eq!(verdict(5.0, 0.0, Better::Higher), Verdict::Worse);
    let restores = |value| Metric::flag("restores", "Restores", value).better(Better::Higher);
    assert_eq!(difference(&restores(true), &restores(false)).verdict, Verdict::Worse);
}
