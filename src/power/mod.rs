//! Watts from outside the drive: live meters, and the logs that meters save.

mod command;
mod hwmon;
mod meter;

pub(crate) use meter::Meter;
