//! Is this drive what the box says? Six answers, each made of points that carry their evidence.
//!
//! docs/methods/checking.md has the rules and their thresholds.

pub(crate) mod capacity;
mod connection;
mod health;
mod history;
mod identity;
mod life;
pub mod models;
mod point;
mod reach;
mod smart;
pub(crate) mod speed;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_of_evidence;

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_model::hardware::{Identity, Layer};
use ssdlab_model::intermediary::Intermediary;
use ssdlab_model::plan::Analysis;
use ssdlab_model::result::{CheckRequest, Origin, Review, TestRun};

pub use self::health::HealthPoint;
pub use self::history::HistoryPoint;
pub use self::identity::IdentityPoint;
pub use self::life::{Basis, Life};
pub use self::point::{Loss, Point, Unknown};
use crate::TestAnalysis;

/// From the least to the most that it says against the drive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    NotChecked,
    Pass,
    Doubt,
    Fail,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    pub answers: [Answer; 6],
}

#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    /// Programs read it, so it never changes.
    pub question: &'static str,
    /// In the order in which they are told; never empty.
    pub points: Vec<(Verdict, Point)>,
    pub metrics: Vec<(&'static str, f64)>,
    /// It is of a pasted report, whose reader may not have bought the drive yet.
    pub is_of_report: bool,
}

impl Check {
    pub fn verdict(&self) -> Verdict {
        self.answers.iter().map(Answer::verdict).max().unwrap_or(Verdict::NotChecked)
    }
}

impl Answer {
    pub fn verdict(&self) -> Verdict {
        self.points.iter().map(|(verdict, _)| *verdict).max().unwrap_or(Verdict::NotChecked)
    }

    fn say(&mut self, verdict: Verdict, point: impl Into<Point>) {
        self.points.push((verdict, point.into()));
    }

    /// A point that neither clears nor accuses the drive.
    fn remark(&mut self, point: impl Into<Point>) {
        self.say(Verdict::NotChecked, point);
    }

    fn measure(&mut self, key: &'static str, value: Option<f64>) {
        self.metrics.extend(value.map(|value| (key, value)));
    }
}

/// All that the answers are made from.
struct Case<'a> {
    review: &'a Review,
    tests: &'a [TestAnalysis],
    request: &'a CheckRequest,
    drive: &'a Identity,
}

impl Case<'_> {
    fn test(&self, analysis: Analysis) -> Option<(&TestRun, &TestAnalysis)> {
        let run =
            self.review.runs.iter().find(|run| self.review.test_of(run).presentation.asks_for(analysis))?;
        Some((run, self.tests.get(run.test)?))
    }

    fn is_report(&self) -> bool {
        matches!(self.review.header.origin, Origin::Imported { .. })
    }

    /// As against a virtual drive, a loop device or an array.
    fn is_physical(&self) -> bool {
        matches!(self.drive.interface.as_deref(), Some("NVMe" | "SATA" | "SAS" | "USB"))
    }

    /// What stands between the test and the drive: one that hides the drive if there is one, or else the topmost.
    fn intermediary(&self) -> Option<Intermediary> {
        let mut all = self.drive.intermediaries();
        all.extend(self.request.is_encrypted.then_some(Intermediary::Layer(Layer::Encryption)));
        all.iter().find(|layer| layer.hides_the_drive()).or(all.first()).copied()
    }

    fn hidden_by(&self) -> Option<Intermediary> {
        self.intermediary().filter(|layer| layer.hides_the_drive())
    }

    /// Why nothing could be written, if that is so.
    fn cannot_write(&self) -> Option<Unknown> {
        match &self.request.obstacle {
            _ if self.is_report() => Some(Unknown::OnlyAReport),
            _ if self.request.lacks_yes && self.hidden_by() == Some(Intermediary::Memory) => {
                Some(Unknown::InMemory)
            }
            Some(cause) => Some(Unknown::NoTestFile(cause.to_string())),
            None if self.request.lacks_yes => Some(Unknown::NoYes),
            None => self.review.header.target.read_only.then_some(Unknown::ReadOnly),
        }
    }
}

pub(crate) fn answer(review: &Review, tests: &[TestAnalysis]) -> Option<Check> {
    let drive = &review.header.target.members.first()?.identity;
    let case = Case { review, tests, request: review.header.check.as_ref()?, drive };
    let ask = |question, answer_it: fn(&Case, &mut Answer)| {
        let mut answer =
            Answer { question, points: Vec::new(), metrics: Vec::new(), is_of_report: case.is_report() };
        answer_it(&case, &mut answer);
        assert!(!answer.points.is_empty(), "an answer says at least why it was not checked");
        answer
    };
    let answers = [
        ask("capacity", capacity::answer),
        ask("identity", identity::answer),
        ask("history", history::answer),
        ask("health", health::answer),
        ask("speed", speed::answer),
        ask("connection", connection::answer),
    ];
    Some(Check { answers })
}
