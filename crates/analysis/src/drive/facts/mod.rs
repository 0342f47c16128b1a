//! What the tests of a drive's behaviour can show, and whether each is a strength or a weakness.

mod cache;
mod consistency;
mod controller;
mod heat;
mod shape;
mod snia;

pub use super::trim_stall::{TrimDelay, TrimStallFact};
pub use cache::*;
pub use consistency::*;
pub use controller::*;
pub use heat::*;
pub use shape::*;
pub use snia::*;

pub use super::fall::Unclear;
pub use super::load::{Load, Ops};
