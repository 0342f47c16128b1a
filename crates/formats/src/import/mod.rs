//! Other tools' job files and results.

#[cfg(any(test, fuzzing))]
mod fuzz;
mod job;
mod paths;
mod result;

#[cfg(fuzzing)]
pub use fuzz::fuzz;
pub use job::{
    CommandLine, FioRun, FioTarget, OutputFormat, ReportedJob, Reporting, cut_sizes, is_job_file,
    load_command, load_job_with, may_not_create, needs_size,
};
pub use result::{LatencyUnit, ResultOptions, SeriesKind, SeriesOptions, load_results, load_series};
