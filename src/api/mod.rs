//! The public library: run a workload, and read a stored result. It wraps the inner types, so they can change.

mod figures;
mod review;
mod workload;

pub use figures::{Figures, Measured, Warning};
pub use review::{Review, Status, Test};
pub use workload::{Pattern, Workload};
