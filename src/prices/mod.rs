//! What is said of drives rather than measured: their prices and their makers' specifications.

mod capacity;
mod dating;
mod layout;
mod matching;
mod model;
mod money;
mod read;
pub(crate) mod specs;
mod tables;
#[cfg(test)]
mod tests;

use capacity::Capacity;
pub(crate) use matching::{capacity_of, family_of};
pub(crate) use model::Prices;
use model::{Currency, Price, PriceDate};
pub(crate) use read::read;
pub(crate) use tables::PriceTable;
