//! What analysis hands to reports: metrics, findings, warnings, charts and tables, with no markup.

pub use ssdlab_model::units::Unit;

use ssdlab_model::hardware::Health;
use ssdlab_model::plan::Analysis;
use ssdlab_model::result::{Measurement, Review, Status};

use crate::findings::{Fact, Finding, PowerCutFact};
use crate::remarks::{Label, Note, Unchecked, Warning};
use crate::{Better, Chart, Metric, Table};

/// A review with its analysis.
#[derive(Debug, Clone)]
pub struct Analysed {
    pub review: Review,
    /// In the plan's order.
    pub tests: Vec<TestAnalysis>,
    /// If the review is a check.
    pub check: Option<crate::check::Check>,
}

/// One test over all its repeats: latencies are of all their requests, other metrics and the figures of findings
/// are their means, and the rest is of the first finished run.
#[derive(Debug, Clone, Default)]
pub struct TestAnalysis {
    pub name: String,
    pub title: String,
    pub status: Status,
    pub metrics: Vec<Metric>,
    pub findings: Vec<Finding>,
    /// Each distinct warning of its measurements.
    pub warnings: Vec<Warning>,
    pub not_checked: Vec<Unchecked>,
    pub labels: Vec<Label>,
    pub notes: Vec<Note>,
    pub charts: Vec<Chart>,
    pub tables: Vec<Table>,
}

impl Analysed {
    /// The finding that the drive did not give back what was written, which outweighs all else.
    pub fn data_loss(&self) -> Option<&Finding> {
        self.findings().find(|finding| matches!(&finding.fact, Fact::Verify(fact) if fact.is_loss()))
    }

    /// What a power-cut test has found so far. Of several, one with a loss comes first.
    pub fn power_cuts(&self) -> Option<&PowerCutFact> {
        let facts = self
            .findings()
            .filter_map(|own| if let Fact::PowerCut(fact) = &own.fact { Some(fact) } else { None });
        facts.min_by_key(|fact| !fact.is_loss())
    }

    /// The finding that the drive did not keep what it had promised to.
    pub fn flushed_data_loss(&self) -> Option<&Finding> {
        self.findings().find(|finding| matches!(&finding.fact, Fact::PowerCut(fact) if fact.is_loss()))
    }

    /// The finding of a scan that something cannot be read.
    pub fn unreadable_data(&self) -> Option<&Finding> {
        self.findings().find(|finding| matches!(&finding.fact, Fact::Scan(fact) if fact.is_damage()))
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.tests.iter().flat_map(|test| &test.findings)
    }

    /// The latest that the drive told, if it is one drive.
    pub fn health(&self) -> Option<Health> {
        let (header, runs) = (&self.review.header, &self.review.runs);
        let told = runs.iter().flat_map(|run| [&run.health_before, &run.health_after]);
        let latest =
            told.rev().find_map(|members| if let [only] = &members[..] { only.as_ref() } else { None });
        let health = latest.or(header.check.as_ref().and_then(|check| check.health.as_ref()))?;
        Some(crate::monitoring::believable(&header.target.members.first()?.identity, health))
    }

    pub fn finished(&self) -> impl Iterator<Item = &TestAnalysis> {
        self.tests.iter().filter(|test| test.is_finished())
    }

    pub fn tests_with(&self, analysis: Analysis) -> impl Iterator<Item = &TestAnalysis> {
        let planned = self.review.header.plan.tests.iter().zip(&self.tests);
        planned.filter(move |(test, _)| test.presentation.analysis == Some(analysis)).map(|(_, test)| test)
    }

    pub fn test(&self, name: &str) -> Option<&TestAnalysis> {
        self.tests.iter().find(|test| test.name == name)
    }
}

impl TestAnalysis {
    pub fn is_finished(&self) -> bool {
        self.status == Status::Done
    }

    pub fn heading(&self) -> &str {
        if self.title.is_empty() { &self.name } else { &self.title }
    }

    pub fn key_metrics(&self, few: usize) -> Vec<&Metric> {
        key_metrics(self.metrics.iter().collect(), few)
    }

    /// The key of the first metric that is taken from this measurement alone.
    pub(crate) fn key_of(&self, measurement: Option<&Measurement>) -> Option<String> {
        let tag = &measurement?.tag;
        self.metrics
            .iter()
            .find(|metric| metric.meaning.measurements.iter().eq([tag]))
            .map(|own| own.key.clone())
    }

    pub fn metric(&self, key: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.key == key)
    }
}

/// The headline figures among these or, if there are none, the first few of which more or less is better.
pub fn key_metrics(metrics: Vec<&Metric>, few: usize) -> Vec<&Metric> {
    match metrics.iter().any(|metric| metric.headline) {
        true => metrics.into_iter().filter(|metric| metric.headline).collect(),
        false => metrics.into_iter().filter(|metric| metric.better != Better::Neither).take(few).collect(),
    }
}
