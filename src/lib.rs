//! Reviews an SSD as the best hardware reviewers do.
//!
//! Most people want the `ssdlab` command. This library is what the command itself uses: the same engine, behind
//! the same guard and with the same audit.
//!
//! | to | start with |
//! |---|---|
//! | forecast, run, watch and stop a review | [`Setup`] |
//! | go on with one that was interrupted | [`Resume`] |
//! | read a stored result's metrics and findings | [`Review::open`] |
//! | set drives side by side on a page | [`Report`] |
//! | measure one workload | [`Workload`] |
//!
//! ```
//! use std::time::Duration;
//! use ssdlab::{Pattern, Workload};
//!
//! let workload = Workload::new(Pattern::RandomRead, 4096).queue_depth(32).time(Duration::from_millis(200));
//! // A folder such as "." tests the real drive that holds it.
//! let measured = workload.run("sim:reference,capacity=256MiB")?;
//! assert!(measured.simulated && measured.read.iops > 1000.0);
//! assert!(measured.warnings.is_empty());
//! # Ok::<(), ssdlab::Error>(())
//! ```
//!
//! ```no_run
//! for test in ssdlab::Review::open("my-result")?.tests {
//!     println!("{}: {:?}", test.name, test.metrics);
//! }
//! # Ok::<(), ssdlab::Error>(())
//! ```

#![warn(missing_docs)]
// Without the command, what serves only it is left for the linker to drop.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

// Public only for the binary and its tests, and no part of the promised API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "cli")]
use ssdlab_lab::{self as api, destination, page};

pub use ssdlab_lab::{
    Event, Figures, Finding, Forecast, Measured, Outcome, Pattern, Prepared, Progress, Report, Resume,
    Review, Setup, Status, Stop, Test, Tone, Warning, Workload,
};
pub use ssdlab_model::error::{Error, ErrorCode, ErrorFields, ErrorKind, FailedRequest, Result, Setting};
