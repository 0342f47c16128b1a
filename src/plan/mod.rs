//! What to do: workloads, drive states and stop rules, validated before any I/O.

pub(crate) mod builtin;
mod describe;
mod language;
mod mix;
mod model;
mod presentation;
mod print;
mod selection;
#[cfg(test)]
mod tests;
mod validate;
mod workload;

pub(crate) use language::load;
#[cfg(test)]
pub(crate) use language::parse;
pub(crate) use mix::{Rw, mix, parse_sizes};
pub(crate) use model::*;
pub(crate) use presentation::*;
pub(crate) use print::to_toml;
pub(crate) use selection::Selection;
pub(crate) use workload::*;
