//! Reviews an SSD as the best hardware reviewers do.

#![allow(dead_code, unused_imports)]

mod analysis;
mod cancel;
#[doc(hidden)]
pub mod cli;
mod compare;
mod device;
mod engine;
mod error;
mod hardware;
mod import;
mod io;
mod plan;
mod power;
mod prices;
mod report;
mod request;
mod result;
mod runner;
mod sim;
mod target;
mod table;
mod text;
mod trace;
mod units;

pub use error::{Error, ErrorKind, Result};
#[cfg(fuzzing)]
pub use {import::fuzz as fuzz_import, trace::fuzz as fuzz_trace};
