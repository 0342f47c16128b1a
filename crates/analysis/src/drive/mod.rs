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

use super::{Axis, Chart, Mark, MarkShape, Scale, Series, Unit};

fn mark(label: impl Into<String>, shape: MarkShape) -> Mark {
    Mark { label: label.into(), shape }
}

fn series(name: impl Into<String>, points: Vec<(f64, f64)>) -> Series {
    Series::new(name, points)
}

fn chart(id: &str, title: &str, x: Axis, y: Axis) -> Chart {
    Chart { id: id.to_owned(), title: title.to_owned(), x, y, ..Chart::default() }
}

fn linear(label: &str, unit: Unit) -> Axis {
    Axis::new(label, unit, Scale::Linear)
}

fn time_axis() -> Axis {
    linear("Time", Unit::Seconds)
}

fn speed_axis() -> Axis {
    linear("Speed", Unit::MbPerS)
}
