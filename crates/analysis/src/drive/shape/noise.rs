//! How much a series moves by chance.

/// Even a series with no jitter is known only this well, since logs are rounded and clocks drift.
const LEAST_JITTER: f64 = 0.005;
/// Beyond this, noise could not be told from a trend.
const MOST_CORRELATION: f64 = 0.9;

/// The standard deviation of white noise whose neighbours would differ as these do. Only the few differences that
/// span a step are changed by it, so their median ignores steps.
pub(super) fn jitter(values: &[f64]) -> f64 {
    /// The median of the size of a standard normal value.
    const NORMAL_MEDIAN: f64 = 0.6745;
    let pairs = values.windows(2).filter(|pair| !pair.iter().copied().any(super::is_stall));
    let mut sizes: Vec<f64> = pairs.map(|pair| (pair[1] - pair[0]).abs()).collect();
    let middle = sizes.len().saturating_sub(1) / 2;
    let median = if sizes.is_empty() { 0.0 } else { *sizes.select_nth_unstable_by(middle, f64::total_cmp).1 };
    (median / NORMAL_MEDIAN / 2f64.sqrt()).max(LEAST_JITTER)
}

/// The squared error that is left in residuals once each is predicted from the one before it, as in a first-order
/// autoregressive process. So noise that wanders costs no more than noise that does not.
pub(super) fn unexplained(residuals: &[f64]) -> f64 {
    let (mut squares, mut products, mut previous) = (0.0, 0.0, 0.0);
    for &residual in residuals {
        squares += residual * residual;
        products += residual * previous;
        previous = residual;
    }
    let rho = if squares > 0.0 { (products / squares).clamp(0.0, MOST_CORRELATION) } else { 0.0 };
    // The first has none before it, and is weighted as Prais and Winsten (1954) do.
    let ends = residuals.first().map_or(0.0, |first| first * first) + previous * previous;
    squares - 2.0 * rho * products + rho * rho * (squares - ends)
}
