//! Several results side by side: which may be ranked together, and what their differences can bear.

mod anonymise;
mod comparison;
mod difference;
mod find;
mod inputs;
mod interval;
mod likeness;
mod scaling;

#[cfg(test)]
mod tests;

pub use anonymise::anonymise;
pub use comparison::{Against, ComparedDrive, Comparison, Filter, MetricDifference, TestDifference};
pub use difference::{Difference, Verdict, difference};
pub use find::{digest_results, find_folders, names, origin_label};
pub use interval::{Basis, Interval, Spread, batches, interval};
pub use likeness::{Group, Likeness, likeness, parameter_name, unlike};
pub use scaling::{Scaling, ScalingRow, scalings};
