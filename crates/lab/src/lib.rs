//! The front door: all that the library offers, and all that the command does through it.
//!
//! Programs name the package `ssdlab`, which offers these items.

mod access;
mod addition;
mod batch;
mod check;
pub mod destination;
mod edit;
mod export;
mod figures;
mod fio;
mod forecast;
mod limits;
pub mod page;
mod pictures;
mod prepared;
mod progress;
mod report;
mod results;
mod resume;
mod review;
mod scan;
mod setup;
mod single;
mod watch;
mod workload;

pub use self::{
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
pub use prepared::{SINGLE, STRIPE};
pub use progress::{Event, Progress, Stop};
pub use report::Report;
pub use results::Results;
pub use resume::Resume;
pub use review::{Finding, Review, Status, Test, Tone};
pub use setup::Setup;
pub use workload::{Pattern, Workload};
