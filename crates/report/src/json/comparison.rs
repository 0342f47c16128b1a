//! What `compare` prints.

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_analysis::compare::{Comparison, Filter};

/// Results set against a baseline, figure by figure, as `compare` prints them.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ComparisonDocument {
    #[serde(flatten)]
    pub comparison: Comparison,
    /// The loss that `--threshold` allows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold_percent: Option<f64>,
    /// With a threshold: a sentence for each figure that got worse by more than that, and by more than its noise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regressions: Option<Vec<String>>,
}

impl ComparisonDocument {
    pub fn new(comparison: Comparison, threshold_percent: Option<f64>, filter: &Filter) -> Self {
        let regressions = threshold_percent.map(|threshold| comparison.regressions(threshold, filter));
        Self { comparison, threshold_percent, regressions }
    }
}
