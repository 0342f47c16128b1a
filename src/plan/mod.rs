//! What to do: workloads, drive states and stop rules, validated before any I/O.

mod model;
mod presentation;
mod workload;

pub(crate) use model::*;
pub(crate) use presentation::*;
pub(crate) use workload::*;
