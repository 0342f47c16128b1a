//! What a maker claims for a drive.

use crate::units::Unit;

/// A maker's figure, and the metric that it is set against.
#[derive(Debug, Clone, PartialEq)]
pub struct Rated {
    pub label: String,
    pub value: f64,
    pub unit: Unit,
    pub test: String,
    pub metric: String,
}
