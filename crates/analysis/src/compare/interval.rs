//! How far a measured figure may be from the drive's true one.

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_model::steady::{mean, variance};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::Metric;

/// The standard deviation between runs that is assumed for a single run, which cannot show its own.
const ASSUMED_RUN_TO_RUN: f64 = 0.02;
const MIN_SAMPLES: usize = 8;
const MIN_INDEPENDENT_SAMPLES: f64 = 3.0;
/// Longer series are averaged in batches first, which keeps the error of the mean and bounds the work.
const MAX_SAMPLES: usize = 512;

/// A 95% confidence interval, in the metric's unit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    pub basis: Basis,
}

/// What an interval was computed from, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    OneRun,
    Repeats,
}

impl Basis {
    /// For a caption.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Repeats => "95% confidence, from the spread between repeats",
            Self::OneRun => {
                "95% confidence, from one run's correlated samples and an assumed 2% spread between runs"
            }
        }
    }
}

/// `None` where one run is too little to tell.
pub fn interval(metric: &Metric) -> Option<Interval> {
    let value = metric.as_number()?;
    let (spread, basis) = Spread::of(metric)?;
    let margin = spread.margin();
    let floor = if value >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
    Some(Interval { low: (value - margin).max(floor), high: value + margin, basis })
}

/// The variance of an estimate, and the degrees of freedom with which that is known.
#[derive(Debug, Clone, Copy)]
pub struct Spread {
    pub variance: f64,
    pub freedom: f64,
}

impl Spread {
    pub fn of(metric: &Metric) -> Option<(Self, Basis)> {
        let value = metric.as_number()?;
        let (spread, basis) = if metric.repeats.len() >= 2 {
            let count = metric.repeats.len() as f64;
            (Self { variance: variance(&metric.repeats) / count, freedom: count - 1.0 }, Basis::Repeats)
        } else {
            let assumed = Self { variance: (value * ASSUMED_RUN_TO_RUN).powi(2), freedom: f64::INFINITY };
            (Self::within_run(&metric.series)?.plus(assumed), Basis::OneRun)
        };
        spread.variance.is_finite().then_some((spread, basis))
    }

    /// Of the mean of correlated samples, which are worth fewer independent ones.
    pub fn within_run(series: &[f64]) -> Option<Self> {
        if series.len() < MIN_SAMPLES {
            return None;
        }
        let batches = batches(series);
        let variance = variance(&batches);
        let independent = batches.len() as f64 / correlation_time(&batches);
        // Samples that hardly move leave no doubt, however slowly they wander.
        let is_level = variance.sqrt() <= mean(&batches).abs() * ASSUMED_RUN_TO_RUN / 2.0;
        if independent < MIN_INDEPENDENT_SAMPLES && !is_level {
            return None;
        }
        let spare = independent.max(MIN_INDEPENDENT_SAMPLES) - 1.0;
        // Half the freedom goes to the correlation, which was estimated from the same samples.
        Some(Self { variance: variance / spare, freedom: (spare / 2.0).max(2.0) })
    }

    /// Of the sum or difference of two independent estimates (Welch and Satterthwaite).
    pub fn plus(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let doubt = self.variance.powi(2) / self.freedom + other.variance.powi(2) / other.freedom;
        Self { variance, freedom: if doubt > 0.0 { variance.powi(2) / doubt } else { f64::INFINITY } }
    }

    pub fn relative_to(self, value: f64) -> Self {
        Self { variance: self.variance / value.powi(2), ..self }
    }

    /// Half the width of the 95% interval.
    pub fn margin(self) -> f64 {
        student(self.freedom) * self.variance.sqrt()
    }
}

/// All of a series that its interval depends on. Batching them again changes nothing.
pub fn batches(series: &[f64]) -> Vec<f64> {
    series.chunks_exact(series.len().div_ceil(MAX_SAMPLES).max(1)).map(mean).collect()
}

/// How many standard errors make half of a 95% interval.
fn student(freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom.clamp(1.0, 1000.0))
        .map_or(f64::NAN, |student| student.inverse_cdf(0.975))
}

/// How many consecutive samples are worth one independent sample: the larger of two estimates,
/// since a short series makes either too small.
fn correlation_time(series: &[f64]) -> f64 {
    let centre = mean(series);
    let covariance = |lag: usize| -> f64 {
        series.iter().zip(&series[lag..]).map(|(a, b)| (a - centre) * (b - centre)).sum()
    };
    let total = covariance(0);
    if total <= 0.0 {
        return 1.0;
    }
    // Geyer's initial positive sequence.
    let pairs = (0..series.len() / 2).map(|pair| (covariance(2 * pair) + covariance(2 * pair + 1)) / total);
    let summed = 2.0 * pairs.take_while(|pair| *pair > 0.0).sum::<f64>() - 1.0;
    // A first-order process, with Kendall's correction for the bias of its coefficient.
    let first = covariance(1) / total;
    let first = (first + (1.0 + 3.0 * first) / series.len() as f64).clamp(0.0, 0.999);
    summed.max((1.0 + first) / (1.0 - first))
}
