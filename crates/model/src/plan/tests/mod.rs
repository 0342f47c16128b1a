//! The language as a whole: text in, a plan or an error out.

mod built_in;
mod refusals;
mod round_trip;
mod unrolling;

use super::{Plan, Selection, Step, Stream, Tag, parse};
use crate::error::Result;

fn read(text: &str, set: &[&str]) -> Result<Plan> {
    parse(
        text,
        "mine.toml",
        &Selection { set: set.iter().map(ToString::to_string).collect(), ..Selection::default() },
    )
}

#[track_caller]
fn valid(text: &str, set: &[&str]) -> Plan {
    read(text, set).unwrap_or_else(|error| panic!("{error}"))
}

/// The tag and first stream of each workload.
fn workloads(plan: &Plan) -> Vec<(&Tag, &Stream)> {
    let steps = plan.tests.iter().flat_map(|test| Step::flatten(&test.steps));
    steps
        .filter_map(|step| match step {
            Step::Workload { tag, workload } => Some((tag, &workload.streams[0])),
            _ => None,
        })
        .collect()
}
