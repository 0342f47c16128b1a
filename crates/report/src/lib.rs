//! Analysed results as pages, files and terminal text.

pub mod digest;
pub mod export;
#[cfg(test)]
#[path = "../../../tests/support/reviews.rs"]
mod fixtures;
mod flag;
pub mod html;
pub mod json;
#[cfg(test)]
mod label_tests;
mod lineup;
mod markup;
pub mod qualification;
mod seal;
#[cfg(test)]
mod snapshot_tests;
pub mod style;
pub mod table;
pub mod terminal;
pub mod verdict;
pub mod words;
