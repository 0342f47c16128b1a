//! Reading a stored result.

use std::collections::BTreeMap;
use std::path::Path;

use ssdlab_analysis::{TestAnalysis, Value, analyse};
use ssdlab_model::error::Result;
use ssdlab_model::result;

use super::Warning;

/// A stored review, analysed as `ssdlab show` does it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Review {
    /// The drive's name in reports.
    pub drive: String,
    /// Whether the figures come from the simulator. Say so wherever you show them.
    pub simulated: bool,
    /// Whether every test is done or skipped.
    pub complete: bool,
    /// In the plan's order.
    pub tests: Vec<Test>,
}

/// One test of a [`Review`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Test {
    /// Such as `four-corners`.
    pub name: String,
    /// How far it got.
    pub status: Status,
    /// Figures, each with its unit in its name. One that could not be determined is absent.
    pub metrics: BTreeMap<String, f64>,
    /// Yes-or-no findings, such as `trim_restores`.
    pub flags: BTreeMap<String, bool>,
    /// To be shown with its figures, such as `file-based` or `synthesised trace`.
    pub labels: Vec<String>,
    /// Reasons to doubt its figures.
    pub warnings: Vec<Warning>,
    /// The audit's checks that could not be made, each as a sentence.
    pub not_checked: Vec<String>,
}

/// How far a [`Test`] got.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Not begun, or not finished.
    Pending,
    /// Finished.
    Done,
    /// Not run, for this reason.
    Skipped(String),
    /// Ended early, for this reason.
    Failed(String),
}

impl Review {
    /// Opens a result folder. One that is still being written, or was cut short, gives what it holds.
    ///
    /// # Errors
    /// If there is no result there, or it is damaged or of a newer format.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let analysed = analyse(result::read(folder.as_ref())?);
        Ok(Self {
            drive: analysed.review.header.label.clone(),
            simulated: analysed.review.is_simulated(),
            complete: analysed.review.is_complete(),
            tests: analysed.tests.iter().map(Test::new).collect(),
        })
    }
}

impl Test {
    fn new(test: &TestAnalysis) -> Self {
        let (mut metrics, mut flags) = (BTreeMap::new(), BTreeMap::new());
        for metric in &test.metrics {
            match metric.value {
                Value::Number(number) => _ = metrics.insert(metric.key.clone(), number),
                Value::Flag(flag) => _ = flags.insert(metric.key.clone(), flag),
            }
        }
        let status = match test.status.clone() {
            result::Status::Pending => Status::Pending,
            result::Status::Done => Status::Done,
            result::Status::Skipped(reason) => Status::Skipped(reason),
            result::Status::Failed(reason) => Status::Failed(reason),
        };
        let warnings = test.warnings.iter().map(Warning::new).collect();
        Self {
            name: test.name.clone(),
            status,
            metrics,
            flags,
            labels: test.labels.clone(),
            warnings,
            not_checked: test.not_checked.clone(),
        }
    }
}
