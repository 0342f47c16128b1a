//! The logs that power meters save, and how they line up with a review.

mod align;
mod clock;
mod columns;
mod integral;
mod log;
mod pattern;
#[cfg(test)]
mod tests;

pub use align::{Alignment, attach};
pub use clock::parse_instant;
pub use log::{Log, LogOptions};
