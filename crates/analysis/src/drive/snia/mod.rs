//! The six tests that follow SNIA's Performance Test Specification. Their steps' ids tell them apart.

mod recovery;
mod rounds;

use ssdlab_model::result::{Review, TestRun};

use super::{consistency, drawable, metric};
use crate::{TestAnalysis, Unit};

pub(super) fn analyse(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    rounds::analyse(run, out);
    recovery::after_idle(run, out);
    recovery::across_stimuli(run, out);
    if let Some(writes) = drawable(run, "saturation") {
        consistency::report(writes, super::is_file_based(review), out);
    }
    if let Some(writes) = run.done("saturation").last() {
        let fills = writes.stats.write.bytes as f64 / review.header.target.capacity.0 as f64;
        out.metrics.push(metric("drive_fills", "Capacities written", fills, Unit::Ratio, writes));
    }
}
