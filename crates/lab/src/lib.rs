//! The front door of ssdlab: all that the library offers, and all that the command can do.
//!
//! Programs depend on the package `ssdlab`, which offers every item of this crate and documents the way in.
//!
//! A request is plain data. With the feature `cli` it is also the arguments of its command, so the comment on a field
//! is at once its documentation, its line in `--help` and its description in the schema.

#![warn(missing_docs)]

mod access;
mod addition;
mod advertised;
mod batch;
mod check;
mod compare;
mod demo;
mod destination;
mod drives;
mod edit;
mod export;
mod figures;
mod fio;
mod forecast;
mod import;
mod job;
mod judge;
mod junit;
mod library;
mod limits;
mod metrics;
mod outcome;
mod page;
mod pictures;
mod plans;
mod power;
mod power_cut;
mod prepared;
mod progress;
mod report;
mod request;
mod result_folder;
mod results;
mod resume;
mod review;
mod scan;
mod schema;
mod setup;
mod shown;
mod single;
mod smart_report;
mod trace;
mod watch;
mod workload;

pub use access::{Access, Ask, Engine, Safety};
pub use advertised::Advertised;
pub use batch::{Batch, BatchForecast, BatchOutcome, BatchResult, PreparedBatch};
pub use check::Check;
pub use compare::{Compare, Comparison, Difference};
pub use demo::Demo;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use destination::write_man_pages;
pub use drives::{Drive, DriveFolder, DriveHealth, Drives};
pub use edit::Edit;
pub use export::{Export, ExportFormat};
pub use figures::{Figures, Measured, Warning};
pub use fio::Fio;
pub use forecast::Forecast;
pub use import::Import;
pub use judge::{DraftLimits, Judge, Judgement};
pub use junit::Junit;
pub use library::{Library, LibraryEntry, Shelf};
pub use metrics::{ListMetrics, MetricList};
pub use outcome::Outcome;
pub use pictures::Pictures;
pub use plans::{BuiltIn, Plans, PrintPlan};
pub use power::{AttachPower, AttachedPower, PowerDraw};
pub use prepared::Prepared;
pub use progress::{Event, Progress, Stop};
pub use report::Report;
pub use request::{Reply, Request, Update};
pub use results::Results;
pub use resume::Resume;
pub use review::{Finding, Review, Show, Status, Test};
pub use scan::Scan;
pub use schema::Schema;
pub use setup::{Choices, Mode, Setup};
pub use shown::{ToText, Written};
pub use single::PreparedRun;
pub use smart_report::{CheckSmartReport, Checks};
#[cfg(all(feature = "cli", windows))]
#[doc(hidden)]
pub use ssdlab_device::has_console_to_itself;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use ssdlab_report::html::style as report_style;
pub use trace::{
    ConvertTrace, RecordTrace, Replay, SynthesiseTrace, TraceInput, TraceOutput, TraceSelection,
    TraceSummary, trace_profile, trace_profiles,
};
pub use watch::{Headline, Live, LiveDrive, Moment, RunState, Stretch, Watch};
pub use workload::{Pattern, Run, Workload};

// The errors, the questions of consent, and the values that requests and outcomes are made of.
pub use ssdlab_analysis::check::Verdict;
pub use ssdlab_analysis::judge::{Grade, Grounds, Quantity};
pub use ssdlab_analysis::{Tone, WarningCode};
pub use ssdlab_device::{Question, Risk};
pub use ssdlab_formats::import::{LatencyUnit, SeriesKind};
pub use ssdlab_model::error::{Error, ErrorCode, ErrorFields, ErrorKind, FailedRequest, Result, Setting};
pub use ssdlab_model::plan::{Rw, Timing};
pub use ssdlab_model::request::Data;
pub use ssdlab_model::target::TargetName;
pub use ssdlab_model::units::{Bytes, Extent, Nanos};
pub use ssdlab_report::json::{
    Answer, Assessment, ByName, CheckOutcome, Claim, MetricValue, Need, Support, Use,
};
pub use ssdlab_trace::{Format as TraceFormat, OutputFormat as TraceOutputFormat, Stage, TimeUnit};
