//! Pure functions from a stored review to metrics, findings, warnings and charts.

pub(crate) mod audit;
mod drive;
mod familiar;
mod model;
mod monitoring;
mod power;
pub(crate) mod steady;
mod traces;

pub(crate) use model::*;

use crate::result::Review;

pub(crate) fn analyse(review: Review) -> Analysed {
    Analysed { review, tests: Vec::new() }
}
