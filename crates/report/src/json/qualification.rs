//! Which drives pass their limits.

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_analysis::compare::names;
use ssdlab_analysis::qualify::{self, Judged, Qualification, Ruling, Standing};
use ssdlab_model::limits::Limit;

use super::{MetricValue, ResultDocument};
use crate::words::qualify::particulars;
use crate::words::{Words, each};

/// Which drives pass, as `judge` prints it, and `review`, `resume` and `show` for a batch.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct QualificationDocument {
    /// Every drive passed.
    pub passed: bool,
    pub drives: Vec<JudgedDrive>,
    /// Of a batch: every drive's review is complete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
}

/// One drive against the limits, and against the others of its model.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct JudgedDrive {
    /// The drive's name in reports.
    pub drive: String,
    /// The figures are of a simulated drive.
    pub simulated: bool,
    /// Every test was finished or skipped.
    pub complete: bool,
    #[serde(flatten)]
    pub outcome: LimitsOutcome,
    pub differences: Vec<Outlier>,
    /// As the user wrote it.
    pub target: String,
    pub serial: Option<String>,
    pub firmware: Option<String>,
    /// The drive's link, and any slower one on the way to the processor, in words.
    pub link: Option<String>,
    /// Its health data (SMART), in words.
    pub health: Option<String>,
    /// Of a batch: the folder that holds this drive's result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Of a batch: that result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<ResultDocument>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LimitsOutcome {
    /// The drive passed every limit, and has no problem.
    pub passed: bool,
    pub limits: Vec<JudgedLimit>,
    /// What keeps the drive from passing whatever its figures, such as lost data or a failed test.
    pub problems: Vec<String>,
}

/// One limit, and how the drive did against it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct JudgedLimit {
    #[serde(flatten)]
    pub limit: Limit,
    /// Null if no finished test has the metric.
    pub value: Option<MetricValue>,
    pub verdict: LimitVerdict,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LimitVerdict {
    Pass,
    Fail,
    /// There is no figure that can be trusted, so the drive does not pass.
    Missing,
}

/// A figure that stands apart from those of the other drives of its model. It fails no drive.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Outlier {
    /// `TEST.KEY`.
    pub metric: String,
    pub value: f64,
    /// Of the drives of its model.
    pub median: f64,
    pub worse: bool,
    pub text: String,
}

impl QualificationDocument {
    pub fn new(qualification: &Qualification) -> Self {
        let names = names(qualification.drives.iter().map(|drive| &drive.result.review));
        let drives =
            qualification.drives.iter().zip(names).map(|(drive, name)| JudgedDrive::new(drive, name));
        Self { passed: qualification.has_passed(), drives: drives.collect(), complete: None }
    }
}

impl JudgedDrive {
    fn new(drive: &Standing, name: String) -> Self {
        let (review, [firmware, link, health]) = (&drive.result.review, particulars(drive));
        let outlier = |oddity: &qualify::Oddity| Outlier {
            metric: format!("{}.{}", oddity.test.name, oddity.metric.key),
            value: oddity.value,
            median: oddity.median,
            worse: oddity.is_worse(),
            text: oddity.words(),
        };
        Self {
            drive: name,
            simulated: review.is_simulated(),
            complete: review.is_complete(),
            outcome: LimitsOutcome::new(drive),
            differences: drive.oddities.iter().map(outlier).collect(),
            target: review.header.target.spec.clone(),
            serial: review.header.target.members.first().and_then(|member| member.identity.serial.clone()),
            firmware,
            link,
            health,
            folder: None,
            result: None,
        }
    }
}

impl LimitsOutcome {
    pub(super) fn new(drive: &Standing) -> Self {
        let limit = |judged: &Judged| JudgedLimit {
            limit: judged.limit.clone(),
            value: judged.metric.map(|metric| metric.value.into()),
            verdict: match judged.ruling {
                Ruling::Pass => LimitVerdict::Pass,
                Ruling::Fail => LimitVerdict::Fail,
                Ruling::Missing(_) => LimitVerdict::Missing,
            },
            text: judged.words(),
        };
        let limits = drive.limits.iter().map(limit).collect();
        Self { passed: drive.has_passed(), limits, problems: each(&drive.troubles) }
    }
}
