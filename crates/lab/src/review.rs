//! Reading a stored result.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_analysis::compare::Scaling;
use ssdlab_analysis::{Analysed, TestAnalysis, Tone, Value, analyse};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::result;
use ssdlab_report::json::{Assessment, CheckOutcome, ResultDocument};
use ssdlab_report::terminal::{self, Length};
use ssdlab_report::words::{Words, each};

use crate::destination::check_is_named;
use crate::prepared::{SINGLE, STRIPE};
use crate::shown::serialise_as;
use crate::{BatchResult, Judgement, Results, ToText, Warning};

/// Reads a stored result, as `ssdlab show` does. It may be of one drive, or of a batch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Show {
    /// The folder that --out named
    pub result: PathBuf,
}

impl Show {
    /// `None` if the folder holds no batch.
    ///
    /// # Errors
    /// If a result of the batch cannot be read.
    pub fn batch(&self) -> Result<Option<BatchResult>> {
        let batch = Results::of_batch(&self.result);
        (!batch.paths.is_empty()).then(|| BatchResult::open(batch)).transpose()
    }
}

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
    /// Of a check, its answers.
    pub check: Option<CheckOutcome>,
    /// Of a stripe whose scaling has just been reviewed, its first member alone.
    pub single: Option<Box<Review>>,
    analysed: Arc<[Analysed; 1]>,
}

serialise_as!(Review, ResultDocument);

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

/// How far a [`Test`] got.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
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

    /// What `ssdlab show --all` prints, without its colours.
    pub fn text(&self) -> String {
        ToText::text(self)
    }

    /// What `ssdlab show --json` prints, with every measurement.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a result's keys are strings")
    }

    /// What the figures say about the drive, and which uses it suits, each with its evidence and with what it lacks.
    pub fn assessment(&self) -> Assessment {
        Assessment::new(self.analysed())
    }

    /// Whether the drive passes the limits that it was reviewed with.
    pub fn judgement(&self) -> Judgement {
        Judgement { results: self.analysed.clone() }
    }

    pub(crate) fn document(&self) -> ResultDocument {
        match &self.single {
            Some(single) => ResultDocument::with_scaling(self.analysed(), single.analysed()),
            None => ResultDocument::new(self.analysed()),
        }
    }

    pub(crate) fn new(analysed: Analysed) -> Self {
        Self {
            drive: analysed.review.header.label.clone(),
            simulated: analysed.review.is_simulated(),
            complete: analysed.review.is_complete(),
            tests: analysed.tests.iter().map(Test::new).collect(),
            check: analysed.check.as_ref().map(CheckOutcome::new),
            single: None,
            analysed: Arc::new([analysed]),
        }
    }

    fn at_length(&self, length: Length) -> String {
        let scaling = self.single.as_ref().map(|single| Scaling::between(self.analysed(), single.analysed()));
        let scaling = scaling.map(|scaling| format!("\n{}", terminal::scaling_text(&scaling)));
        terminal::review_text(self.analysed(), length) + &scaling.unwrap_or_default()
    }

    pub(crate) fn analysed(&self) -> &Analysed {
        &self.analysed[0]
    }
}

impl ToText for Review {
    fn styled(&self) -> String {
        self.at_length(Length::Whole)
    }

    fn styled_briefly(&self) -> String {
        self.at_length(Length::Screenful)
    }
}

/// Reads the one result in a folder.
pub(crate) fn read_one(folder: &Path) -> Result<result::Review> {
    check_is_named(folder)?;
    let [single, stripe] = [SINGLE, STRIPE].map(|name| folder.join(name));
    result::read(folder).map_err(|error| match single.join(result::JOURNAL_FILE).is_file() {
        true => Error::input(message!("{} holds the two results of {Scaling}", folder.display()))
            .fix(format!("give {} or {}", single.display(), stripe.display())),
        false => match Results::of_batch(folder).paths.first() {
            Some(first) => Error::input(format!("{} holds the results of a batch", folder.display()))
                .fix(format!("give one of them, such as {}", first.display())),
            None => error,
        },
    })
}

/// The folder of a result that is to be added to, which may be named by its journal.
pub(crate) fn folder_of(result: &Path) -> Result<&Path> {
    match result.parent() {
        _ if result.is_dir() => Ok(result),
        Some(folder) if result.ends_with(result::JOURNAL_FILE) => Ok(folder),
        _ => Err(Error::input(format!("{} is not a result's folder", result.display()))
            .fix(message!("give the folder that {Out} named"))),
    }
}

impl Status {
    pub(crate) fn new(status: &result::Status) -> Self {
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
        Self {
            id: finding.id(),
            tone: finding.tone(),
            text: finding.words(),
            metrics: finding.metrics.clone(),
        }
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
