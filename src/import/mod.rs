//! Other tools' job files and results.

mod fio_export;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod job;
mod names;
mod result;

pub(crate) use fio_export::{fio_json_document, fio_json_of};
#[cfg(fuzzing)]
pub use fuzz::fuzz;
pub(crate) use job::{cut_sizes, is_job_file, load_job_with};
pub(crate) use result::{LatencyUnit, load_results};
