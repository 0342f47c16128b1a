//! Results as CSV, xlsx and Markdown. Labels and warnings go wherever the figures do.

mod csv;
mod markdown;
mod sheets;
mod xlsx;

pub(crate) use csv::{CSV, csv};
pub(crate) use markdown::{MARKDOWN, markdown};
pub(crate) use xlsx::{MAX_ROWS, XLSX, xlsx};
