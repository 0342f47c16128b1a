//! What was measured, and the journal that stores it.

mod check;
mod cut;
mod faults;
mod figures;
mod fold;
mod journal;
mod latency;
mod measurement;
mod note;
mod peak;
mod read;
mod replay;
mod review;
mod scan;
mod skip;
#[cfg(test)]
mod tests;
mod verify;

pub use check::*;
pub use cut::*;
pub use faults::{Failure, OsErrors};
pub use figures::{Pool, percentile_us};
pub use fold::Folded;
pub use journal::{JOURNAL_FILE, Journal, Record, check_unused};
pub use latency::Latency;
pub use measurement::*;
pub use note::RunNote;
pub use read::{Follower, read, read_header};
pub use replay::*;
pub use review::*;
pub use scan::*;
pub use skip::Skip;
pub use verify::*;
