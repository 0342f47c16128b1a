//! What a report of many results keeps of each, so that its memory follows the largest and not their sum.

use ssdlab_analysis::compare::batches;
use ssdlab_analysis::{Analysed, analyse};
use ssdlab_model::request::Op;
use ssdlab_model::result::Review;

use super::html::thin_out;

/// How much of the charts is wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    EveryPoint,
    /// As many points as a page draws.
    Drawn,
}

/// Analyses a review, and drops the series and histograms that only the analysis needed.
pub fn digest(review: Review, detail: Detail) -> Analysed {
    let mut analysed = analyse(review);
    analysed.review.power_logs = Vec::new();
    for measurement in analysed.review.runs.iter_mut().flat_map(|run| &mut run.measurements) {
        (measurement.samples, measurement.checkpoints, measurement.readings) = Default::default();
        measurement.streams = Vec::new();
        measurement.stats.lateness = None;
        Op::ALL.into_iter().for_each(|op| measurement.stats.op_mut(op).latency.buckets = Vec::new());
    }
    for test in &mut analysed.tests {
        test.metrics.iter_mut().for_each(|metric| metric.series = batches(&metric.series));
        if detail == Detail::Drawn {
            test.charts.iter_mut().for_each(thin_out);
        }
    }
    analysed
}
