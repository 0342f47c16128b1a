//! Rules for when a series has stopped changing.

use crate::plan::Settle;
use crate::result::Sample;

/// SNIA's rule looks at this many rounds.
pub const SNIA_WINDOW: usize = 5;

/// Over the last five rounds, the range is within 20% of the mean and the fitted line moves by at most 10%.
pub fn snia_steady(rounds: &[f64]) -> bool {
    let Some(window) = rounds.last_chunk::<SNIA_WINDOW>() else { return false };
    let mean = mean(window);
    let range =
        window.iter().copied().fold(f64::MIN, f64::max) - window.iter().copied().fold(f64::MAX, f64::min);
    mean > 0.0 && range <= 0.2 * mean && slope(window).abs() * (SNIA_WINDOW - 1) as f64 <= 0.1 * mean
}

/// fio's rule, over the latest window of one-second samples.
pub fn has_settled(rule: &Settle, samples: &[Sample]) -> bool {
    let judged = &samples[samples.partition_point(|sample| sample.end <= rule.after)..];
    let Some(first) = judged.len().checked_sub((rule.window.as_secs() as usize).max(2)) else { return false };
    let rate = |sample: &Sample| if rule.bandwidth { sample.mb_per_s() * 1e6 } else { sample.iops() };
    let rates: Vec<f64> = judged[first..].iter().map(rate).collect();
    let mean = mean(&rates);
    let movement = if rule.slope {
        slope(&rates).abs()
    } else {
        rates.iter().map(|rate| (rate - mean).abs()).fold(0.0, f64::max)
    };
    mean > 0.0 && movement <= if rule.relative { rule.tolerance / 100.0 * mean } else { rule.tolerance }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// The least-squares slope, per step.
pub fn slope(values: &[f64]) -> f64 {
    let middle = (values.len() as f64 - 1.0) / 2.0;
    let (covariance, variance) =
        values.iter().enumerate().fold((0.0, 0.0), |(covariance, variance), (index, value)| {
            let distance = index as f64 - middle;
            (covariance + distance * value, variance + distance * distance)
        });
    if variance > 0.0 { covariance / variance } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_the_range_and_the_slope_must_be_small() {
        assert!(snia_steady(&[900.0, 100.0, 109.0, 91.0, 105.0, 100.0]));
        assert!(!snia_steady(&[100.0, 112.0, 88.0, 110.0, 100.0]), "a range of 24%");
        assert!(!snia_steady(&[106.0, 103.0, 100.0, 97.0, 94.0]), "a drift of 12%");
        assert!(!snia_steady(&[100.0; 4]), "too few rounds");
    }
}
