//! Findings that explain a drive: its cliff, spare area, TRIM, cache, compression and heat.
//!
//! They come from the measurements alone, so a simulated drive is judged as a real one is.

pub mod compression;
pub mod consistency;
mod curve;
mod described;
pub mod facts;
mod fall;
mod floor;
mod heat;
pub mod heat_soak;
pub mod idle_wake;
mod level;
mod load;
#[cfg(test)]
mod properties;
pub mod questions;
mod shape;
pub mod snia;
pub mod spare_area;
#[cfg(test)]
mod tests;
pub mod trim;
pub mod trim_stall;
pub mod uneven;
pub mod write_cache;
