//! Results as CSV, xlsx and Markdown. Labels and warnings go wherever the figures do.

mod csv;
mod destination;
mod markdown;
mod sheets;
mod xlsx;

pub(crate) use csv::csv;
pub(crate) use destination::{check_folder, write_file};
pub(crate) use markdown::markdown;
pub(crate) use xlsx::xlsx;
