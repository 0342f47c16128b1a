//! Several results side by side: which may be ranked together, and what their differences can bear.

mod anonymise;
mod comparison;
mod difference;
mod find;
#[cfg(test)]
pub(crate) mod fixtures;
mod interval;
mod likeness;
mod paths;
mod scaling;
mod terminal;
#[cfg(test)]
mod tests;

pub(crate) use anonymise::anonymise;
pub(crate) use comparison::{Comparison, Filter};
pub(crate) use difference::{Difference, Verdict, difference};
pub(crate) use find::{digest_results, find_folders, names, origin_label};
pub(crate) use interval::{Basis, Interval, Spread, batches, interval, student_table};
pub(crate) use likeness::{Group, Likeness, likeness, unlike};
pub(crate) use scaling::{Scaling, ScalingRow, scalings};
