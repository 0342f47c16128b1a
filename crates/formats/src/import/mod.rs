//! Other tools' job files and results.

#[cfg(any(test, fuzzing))]
mod fuzz;
mod job;
mod result;

#[cfg(fuzzing)]
pub use fuzz::fuzz;
pub use job::{cut_sizes, is_job_file, load_job_with};
pub use result::{LatencyUnit, SeriesKind, SeriesOptions, load_results, load_series};
