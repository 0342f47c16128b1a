//! Analysed results as pages, files and terminal text.

pub mod digest;
pub mod export;
#[cfg(test)]
#[path = "../../../tests/support/reviews.rs"]
mod fixtures;
mod flag;
pub mod html;
pub mod json;
mod lineup;
mod markup;
pub mod qualification;
mod seal;
mod standing;
pub mod style;
pub mod terminal;
pub mod verdict;
pub mod words;
