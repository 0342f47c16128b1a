//! Watts from outside the drive: live meters, and the logs that meters save.

mod align;
mod clock;
mod columns;
mod command;
mod energy;
mod hwmon;
mod integral;
mod log;
mod meter;
mod pattern;
#[cfg(test)]
mod tests;

pub(crate) use align::{ASSUMED, Alignment, attach};
pub(crate) use clock::parse_instant;
pub(crate) use energy::{Draw, current_logs, draw};
pub(crate) use log::{Log, LogOptions};
pub(crate) use meter::Meter;
