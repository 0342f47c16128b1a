//! What was measured, and the journal that stores it.

mod journal;
mod latency;
mod measurement;
mod read;
mod replay;
mod review;
#[cfg(test)]
mod tests;
mod verify;

pub(crate) use journal::{JOURNAL_FILE, Journal, Record, check_unused};
pub(crate) use latency::Latency;
pub(crate) use measurement::*;
pub(crate) use read::{Folded, read};
pub(crate) use replay::*;
pub(crate) use review::*;
pub(crate) use verify::*;
