//! What to do: workloads, drive states and stop rules, validated before any I/O.

mod analyses;
mod budget;
pub mod builtin;
mod describe;
mod inputs;
mod language;
mod mix;
mod model;
mod presentation;
mod print;
mod selection;
mod start;
#[cfg(test)]
mod tests;
mod validate;
mod workload;

pub use analyses::{ANALYSES, Analysis, Binding, Does, Role};
pub use budget::{Budget, Cuts};
pub use language::load;
pub use language::parse;
pub use mix::{Rw, mix, parse_sizes};
pub use model::*;
pub use presentation::*;
pub use print::to_toml;
pub use selection::Selection;
pub use start::{Start, first_work};
pub use workload::*;
