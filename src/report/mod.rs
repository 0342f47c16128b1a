//! Analysed results as pages, files and terminal text.

pub(crate) mod digest;
pub(crate) mod export;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod terminal;
