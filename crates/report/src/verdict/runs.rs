//! Another tool's results need not all be of one drive in one state, and a verdict must not mix two.

use std::collections::BTreeMap;

use ssdlab_analysis::Analysed;
use ssdlab_model::result::Activity;

/// Two runs that are further apart than this ratio cannot both stand for the drive. Our rule of thumb.
const ALIKE: f64 = 1.1;

/// What to say in place of a verdict, if one workload was imported twice with different speeds.
pub(super) fn disagreement(result: &Analysed) -> Option<String> {
    let measurements = result.review.runs.iter().flat_map(|run| &run.measurements);
    let imported: Vec<_> = measurements
        .filter_map(|measurement| match &measurement.activity {
            Activity::Imported { figures, workload: Some(workload) } => {
                Some((&measurement.tag.label, workload, figures))
            }
            _ => None,
        })
        .collect();
    let differ = |one: &BTreeMap<String, f64>, other: &BTreeMap<String, f64>| {
        let mut rates = one.iter().filter(|(key, _)| key.ends_with("_mb_per_s") || key.ends_with("_iops"));
        rates.any(|(key, own)| other.get(key).is_some_and(|other| own.max(*other) > ALIKE * own.min(*other)))
    };
    imported.iter().enumerate().find_map(|(index, (later, workload, figures))| {
        let (earlier, ..) = imported[..index].iter().find(|other| other.1 == *workload && differ(other.2, figures))?;
        Some(format!(
            "There is no verdict, because these results may be of different drives or runs: \"{earlier}\" and \"{later}\" ran the same workload at different speeds. To get one, import a single run."
        ))
    })
}
