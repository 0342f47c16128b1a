//! Analysed results as pages, files and terminal text.

pub mod digest;
pub mod export;
#[cfg(test)]
#[path = "../../../tests/support/reviews.rs"]
mod fixtures;
pub mod html;
pub mod json;
pub mod style;
pub mod terminal;
pub mod words;
