//! The front door: all that the library offers, and all that the command does through it.
//!
//! What is `pub` here is promised for good. What is `pub(crate)` serves the command, and may change.

mod access;
mod addition;
#[cfg(feature = "cli")]
mod batch;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod edit;
#[cfg(feature = "cli")]
mod export;
mod figures;
#[cfg(feature = "cli")]
mod fio;
mod forecast;
mod limits;
#[cfg(feature = "cli")]
mod pictures;
mod prepared;
mod progress;
mod report;
mod results;
mod resume;
mod review;
#[cfg(feature = "cli")]
mod scan;
mod setup;
mod single;
#[cfg(feature = "cli")]
mod watch;
mod workload;

#[cfg(feature = "cli")]
pub(crate) use self::{
    access::Access,
    batch::{BatchSetup, Finished, PreparedBatch},
    check::{Check, check_report},
    edit::edit,
    export::{Export, ExportFormat},
    fio::FioSetup,
    pictures::Pictures,
    review::{folder_of, read_one},
    scan::{ResultPlace, Scan},
    setup::unused_folder,
    single::PreparedStep,
    watch::Watch,
};
pub use figures::{Figures, Measured, Warning};
pub use forecast::Forecast;
use forecast::TestForecast;
pub use prepared::{Outcome, Prepared};
pub(crate) use prepared::{SINGLE, STRIPE};
pub use progress::{Event, Progress, Stop};
pub use report::Report;
pub(crate) use results::Results;
pub use resume::Resume;
pub use review::{Finding, Review, Status, Test, Tone};
pub use setup::Setup;
pub use workload::{Pattern, Workload};
