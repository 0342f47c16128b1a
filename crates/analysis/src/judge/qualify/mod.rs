//! Which drives may go into service: limits, what went wrong, and the odd one out among siblings.

mod draft;
mod limits;
mod siblings;
#[cfg(test)]
mod tests;

pub use draft::{Draft, Drafted, Omission, draft};
pub(super) use limits::judge_limits;
pub use limits::{Judged, Ruling, Unknown};
pub use siblings::{Oddity, Typical};

use ssdlab_model::result::{Failure, Review, Status};

use crate::{Analysed, Finding, Metric, TestAnalysis, Warning, WarningCode};

/// A test with no headline figure is known by its first few.
const FIGURES_WITHOUT_HEADLINE: usize = 4;

#[derive(Debug)]
pub struct Qualification<'a> {
    /// In the order of the results.
    pub drives: Vec<Standing<'a>>,
    /// Of each model that has enough drives to compare.
    pub typical: Vec<Typical<'a>>,
}

#[derive(Debug)]
pub struct Standing<'a> {
    pub result: &'a Analysed,
    /// Each of the result's own limits.
    pub limits: Vec<Judged<'a>>,
    /// What keeps a drive from passing, whatever its figures.
    pub troubles: Vec<Trouble<'a>>,
    /// These are for the engineer to weigh, and fail no drive.
    pub oddities: Vec<Oddity<'a>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Trouble<'a> {
    LostData(&'a Finding),
    Failed {
        test: &'a str,
        cause: &'a Failure,
    },
    /// A later attempt at the test replaced the one that met it.
    EarlierMediaError {
        test: &'a str,
        cause: &'a Failure,
    },
    Health(&'a Warning),
    Unfinished {
        tests: usize,
    },
    /// Every test was skipped.
    NothingMeasured,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Without a fault, and with no limit to pass.
    Done,
    Pass,
    Fail,
    Unproven,
}

impl Trouble<'_> {
    /// The others only leave the drive unproven.
    pub fn is_a_fault(&self) -> bool {
        !matches!(self, Self::Unfinished { .. } | Self::NothingMeasured)
    }
}

pub fn qualify(results: &[Analysed]) -> Qualification<'_> {
    let mut drives: Vec<Standing> = results.iter().map(Standing::of).collect();
    let typical = siblings::compare(&mut drives);
    Qualification { drives, typical }
}

impl Qualification<'_> {
    pub fn has_limits(&self) -> bool {
        self.drives.iter().any(|drive| !drive.limits.is_empty())
    }

    pub fn has_passed(&self) -> bool {
        self.drives.iter().all(Standing::has_passed)
    }
}

impl<'a> Standing<'a> {
    /// Alone, and so with no oddities.
    pub fn of(result: &'a Analysed) -> Self {
        Self {
            result,
            limits: judge_limits(result).collect(),
            troubles: troubles(result),
            oddities: Vec::new(),
        }
    }

    pub fn has_passed(&self) -> bool {
        self.troubles.is_empty() && self.limits.iter().all(|limit| limit.ruling == Ruling::Pass)
    }

    /// A drive that only lacks a figure has not been shown to be bad.
    pub fn outcome(&self) -> Outcome {
        let has_fault = self.troubles.iter().any(Trouble::is_a_fault);
        match self.has_passed() {
            true if self.limits.is_empty() => Outcome::Done,
            true => Outcome::Pass,
            false if has_fault || self.limits.iter().any(|limit| limit.ruling == Ruling::Fail) => {
                Outcome::Fail
            }
            false => Outcome::Unproven,
        }
    }

    /// By which the drives that need attention come first: those that fail, are unproven, are worse than their
    /// siblings, or differ from them.
    pub fn urgency(&self) -> impl Ord + use<> {
        let (outcome, is_worse) = (self.outcome(), self.oddities.iter().any(Oddity::is_worse));
        (outcome != Outcome::Fail, outcome != Outcome::Unproven, !is_worse, self.oddities.is_empty())
    }

    /// The figures by which the drive is known, from its finished tests.
    pub fn key_figures(&self) -> impl Iterator<Item = (&'a TestAnalysis, &'a Metric)> + use<'a> {
        self.result.finished().flat_map(|test| {
            test.key_metrics(FIGURES_WITHOUT_HEADLINE).into_iter().map(move |metric| (test, metric))
        })
    }
}

fn troubles(result: &Analysed) -> Vec<Trouble<'_>> {
    let loss = result.data_loss().or(result.unreadable_data()).or(result.flushed_data_loss());
    let mut troubles = Vec::from_iter(loss.map(Trouble::LostData));
    for test in result.tests.iter().filter(|_| result.data_loss().is_none()) {
        if let Status::Failed(cause) = &test.status {
            troubles.push(Trouble::Failed { test: &test.name, cause });
        }
    }
    if troubles.is_empty() {
        troubles.extend(earlier_media_error(&result.review));
        let tests = result.tests.iter().filter(|test| test.status == Status::Pending).count();
        troubles.extend((tests > 0).then_some(Trouble::Unfinished { tests }));
        // A seller's report is a check with no test to run.
        let is_all_skipped = result.tests.iter().all(|test| matches!(test.status, Status::Skipped(_)));
        troubles.extend((is_all_skipped && result.check.is_none()).then_some(Trouble::NothingMeasured));
    }
    let mut warnings = result.tests.iter().rev().flat_map(|test| &test.warnings);
    troubles.extend(warnings.find(|warning| warning.code() == WarningCode::DriveHealth).map(Trouble::Health));
    troubles
}

/// A cable or a full disk can be put right, and the review resumed. Flash that has failed once cannot.
fn earlier_media_error(review: &Review) -> Option<Trouble<'_>> {
    review.runs.iter().find_map(|run| {
        let cause = run.media_error()?;
        Some(Trouble::EarlierMediaError { test: &review.test_of(run).name, cause })
    })
}
