//! Reading a stored result.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use ssdlab_analysis::{Analysed, TestAnalysis, Value, analyse};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result;
use ssdlab_report::{json, terminal};

use super::{SINGLE, STRIPE, Warning};
use ssdlab_report::words::{Words, each};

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
    analysed: Arc<Analysed>,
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
    /// What the figures say about the drive.
    pub findings: Vec<Finding>,
    /// To be shown with its figures, such as `file-based` or `synthesised trace`.
    pub labels: Vec<String>,
    /// Reasons to doubt its figures.
    pub warnings: Vec<Warning>,
    /// The audit's checks that could not be made, each as a sentence.
    pub not_checked: Vec<String>,
}

/// Something that a test found out about the drive.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What kind of finding it is, such as `cliff`. It stays the same from release to release.
    pub id: &'static str,
    /// Whether it speaks for the drive.
    pub tone: Tone,
    /// For people. Its wording may change.
    pub text: String,
    /// The keys of the test's metrics and flags that it rests on.
    pub metrics: Vec<String>,
}

/// What a [`Finding`] means for the drive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// It speaks for the drive.
    Strength,
    /// It speaks against the drive.
    Weakness,
    /// It only describes the drive.
    Neutral,
    /// The test could not tell, and the text says why.
    Inconclusive,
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
        Ok(Self::new(analyse(read_one(folder.as_ref())?)))
    }

    /// What `ssdlab show` prints, without its colours.
    pub fn text(&self) -> String {
        anstream::adapter::strip_str(&terminal::review_text(&self.analysed)).to_string()
    }

    /// What `ssdlab show --json` prints, with every measurement.
    pub fn json(&self) -> String {
        format!("{:#}", json::review_json(&self.analysed))
    }

    pub fn new(analysed: Analysed) -> Self {
        Self {
            drive: analysed.review.header.label.clone(),
            simulated: analysed.review.is_simulated(),
            complete: analysed.review.is_complete(),
            tests: analysed.tests.iter().map(Test::new).collect(),
            analysed: Arc::new(analysed),
        }
    }

    pub fn analysed(&self) -> &Analysed {
        &self.analysed
    }
}

/// Reads the one result in a folder.
pub fn read_one(folder: &Path) -> Result<result::Review> {
    let [single, stripe] = [SINGLE, STRIPE].map(|name| folder.join(name));
    result::read(folder).map_err(|error| match single.join(result::JOURNAL_FILE).is_file() {
        true => Error::input(format!("{} holds the two results of --scaling", folder.display()))
            .fix(format!("give {} or {}", single.display(), stripe.display())),
        false => match super::Results::of_batch(folder).paths.first() {
            Some(first) => Error::input(format!("{} holds the results of a batch", folder.display()))
                .fix(format!("give one of them, such as {}", first.display())),
            None => error,
        },
    })
}

/// The folder of a result that is to be added to, which may be named by its journal.
pub fn folder_of(result: &Path) -> Result<&Path> {
    match result.parent() {
        _ if result.is_dir() => Ok(result),
        Some(folder) if result.ends_with(result::JOURNAL_FILE) => Ok(folder),
        _ => Err(Error::input(format!("{} is not a result's folder", result.display()))
            .fix("give the folder that --out named")),
    }
}

impl Status {
    pub(super) fn new(status: &result::Status) -> Self {
        match status.clone() {
            result::Status::Pending => Self::Pending,
            result::Status::Done => Self::Done,
            result::Status::Skipped(reason) => Self::Skipped(reason.to_string()),
            result::Status::Failed(reason) => Self::Failed(reason.to_string()),
        }
    }
}

impl Finding {
    fn new(finding: &ssdlab_analysis::Finding) -> Self {
        let tone = match finding.tone() {
            ssdlab_analysis::Tone::Strength => Tone::Strength,
            ssdlab_analysis::Tone::Weakness => Tone::Weakness,
            ssdlab_analysis::Tone::Neutral => Tone::Neutral,
            ssdlab_analysis::Tone::Inconclusive => Tone::Inconclusive,
        };
        Self { id: finding.id(), tone, text: finding.words(), metrics: finding.metrics.clone() }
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
        let warnings = test.warnings.iter().map(Warning::new).collect();
        Self {
            name: test.name.clone(),
            status: Status::new(&test.status),
            findings: test.findings.iter().map(Finding::new).collect(),
            metrics,
            flags,
            labels: ssdlab_analysis::Label::names(&test.labels),
            warnings,
            not_checked: each(&test.not_checked),
        }
    }
}
