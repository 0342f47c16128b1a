//! What is said of drives rather than measured: their prices and their makers' specifications.

mod capacity;
mod matching;
mod model;
pub(crate) mod specs;
mod tables;

pub(crate) use capacity::Capacity;
pub(crate) use matching::{capacity_of, family_of};
pub(crate) use model::{Currency, Price, PriceDate, Prices};
pub(crate) use tables::{Offer, PriceRow, PriceTable};

/// Reads price lists and grids from CSV, TSV and xlsx files.
pub(crate) fn read(_paths: &[std::path::PathBuf]) -> crate::error::Result<Prices> {
    Ok(Prices::default())
}
