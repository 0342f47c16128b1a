//! The differences between results.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_analysis::Analysed;
use ssdlab_analysis::compare::{self, Filter};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::text;
use ssdlab_report::digest::{Detail, digest};
use ssdlab_report::json::ComparisonDocument;
use ssdlab_report::terminal::comparison_text;

use crate::{Results, ToText};

/// Sets results against a baseline, with confidence intervals, as `ssdlab compare` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Compare {
    /// Results, or folders of them; each is set against the first
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "RESULT"))]
    pub results: Vec<PathBuf>,
    /// Exit with status 1 on a regression: a figure worse by more than this percentage, and than its noise
    #[cfg_attr(feature = "cli", arg(long, value_name = "PERCENT", value_parser = ssdlab_model::units::parse_percent))]
    pub threshold: Option<f64>,
    /// Compare only these tests
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEST,...", value_delimiter = ','))]
    pub only: Vec<String>,
    /// Compare only these metrics, by their JSON keys
    #[cfg_attr(feature = "cli", arg(long, value_name = "KEY,...", value_delimiter = ','))]
    pub metric: Vec<String>,
    /// Compare only the headline figures
    #[cfg_attr(feature = "cli", arg(long))]
    pub headline: bool,
}

/// How results differ from a baseline.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Comparison(ComparisonDocument);

/// One metric of one result, set against the baseline's.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The name of the drive that is not the baseline.
    pub drive: String,
    /// As `TEST.KEY`.
    pub metric: String,
    /// How far it is from the baseline. `None` for a yes or no, or a baseline of zero.
    pub percent: Option<f64>,
    /// The 95% confidence interval of `percent`, if the noise is known.
    pub interval_percent: Option<std::ops::RangeInclusive<f64>>,
    /// The name of the better drive, if the difference is beyond the noise.
    pub winner: Option<String>,
}

impl Compare {
    /// Of these results, or folders of them. The first is the baseline.
    pub fn new(results: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { results: Results::new(results).paths, ..Self::default() }
    }

    /// Reads the results, and compares them.
    ///
    /// # Errors
    /// If there are fewer than two, one cannot be read, or none has a test or a metric that was asked for.
    pub fn run(&self) -> Result<Comparison> {
        if let Some(threshold) = self.threshold.filter(|threshold| !(0.0..).contains(threshold)) {
            return Err(
                Error::input(format!("a threshold of {threshold}% is not possible")).fix("give 0 or more")
            );
        }
        let folders = Results::new(&self.results).folders()?;
        let mut results = compare::digest_results(&folders, |_, review| digest(review, Detail::Drawn))?;
        if results.len() == 1 {
            if self.results.len() == 1 {
                return Err(Error::input("there is only one result to compare")
                    .fix("name the baseline, then the results to set against it"));
            }
            results.push(results[0].clone());
        }
        let filter =
            Filter { tests: self.only.clone(), metrics: self.metric.clone(), headline: self.headline };
        check_names(&filter, &results)?;
        let comparison = compare::Comparison::new(&results[0], &results[1..], &filter);
        Ok(Comparison(ComparisonDocument::new(comparison, self.threshold, &filter)))
    }
}

impl Comparison {
    /// Each metric of each result that was set against the baseline.
    pub fn differences(&self) -> Vec<Difference> {
        let mut all = Vec::new();
        for against in &self.0.comparison.comparisons {
            for test in &against.tests {
                all.extend(test.metrics.iter().map(|metric| Difference {
                    drive: against.drive.drive.clone(),
                    metric: format!("{}.{}", test.test, metric.key),
                    percent: metric.difference.percent,
                    interval_percent: metric.difference.interval.map(|(low, high)| low..=high),
                    winner: metric.winner.clone(),
                }));
            }
        }
        all
    }

    /// Whether the results keep within the threshold, if there is one. `notice` hears how sure that is.
    ///
    /// # Errors
    /// If there is a regression, or a result has no figure that could show one.
    pub fn require_pass(&self, notice: impl Fn(&str)) -> Result<()> {
        let (Some(threshold), Some(regressions)) = (self.0.threshold_percent, &self.0.regressions) else {
            return Ok(());
        };
        if !regressions.is_empty() {
            return Err(Error::failed(format!(
                "regression past the threshold of {threshold}%:\n  {}",
                regressions.join("\n  ")
            )));
        }
        if !self.0.comparison.has_like_figures() {
            return Err(Error::input("a result has no figure that was measured like the baseline's, so the threshold cannot be checked")
                .fix("run the same plan, with the same parameters, on the same kind of target"));
        }
        notice(&format!("No regression past {threshold}% was found among the figures measured alike."));
        if let unsure @ 1.. = self.0.comparison.unsure(threshold) {
            notice(&format!(
                "warning: {unsure} of them are too noisy to rule one out. Use more repeats, or longer runs."
            ));
        }
        Ok(())
    }
}

impl ToText for Comparison {
    fn styled(&self) -> String {
        comparison_text(&self.0.comparison)
    }
}

fn check_names(filter: &Filter, results: &[Analysed]) -> Result<()> {
    let tests = || results.iter().flat_map(|result| &result.tests);
    let names: BTreeSet<&str> = tests().map(|test| test.name.as_str()).collect();
    let keys: BTreeSet<&str> =
        tests().flat_map(|test| &test.metrics).map(|metric| metric.key.as_str()).collect();
    for (what, wanted, known) in [("test", &filter.tests, names), ("metric", &filter.metrics, keys)] {
        if let Some(unknown) = wanted.iter().find(|name| !known.contains(name.as_str())) {
            return Err(Error::input(format!("no result has the {what} `{unknown}`"))
                .fix(text::suggest(unknown, known)));
        }
    }
    Ok(())
}
