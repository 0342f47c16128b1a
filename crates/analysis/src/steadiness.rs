//! Whether rounds that were run for steady state reached it, and which figures are in doubt if they did not.

use ssdlab_model::result::{Event, Measurement, Review, TestRun};
use ssdlab_model::steady::{Shortfall, shortfall, shortfall_after};

use super::warnings::{add_codes, merge};
use super::{Concern, Roles, TestAnalysis, Warning, WarningCode};

/// How one series of rounds ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RoundsEnd {
    pub count: usize,
    /// The last rounds were level, and nothing was lacking.
    pub is_steady: bool,
    pub shortfall: Option<Shortfall>,
}

/// One for each [`Event::Rounds`] of the run, in order. What was written is counted here and not taken on trust, since
/// a stored result may call level rounds steady too early.
pub(crate) fn of(review: &Review, run: &TestRun) -> Vec<RoundsEnd> {
    let mut searched = 0;
    let mut ends = Vec::new();
    for event in &run.events {
        let Event::Rounds { judge, values, steady } = event else { continue };
        let last_round = values.len() as f64;
        let rest = &run.measurements[searched..];
        let judged = rest.iter().position(|measurement| {
            measurement.tag.at.get("round") == Some(&last_round)
                && measurement
                    .tag
                    .at
                    .iter()
                    .filter(|(name, value)| judge.at.get(*name) == Some(value))
                    .count()
                    == judge.at.len()
                && measurement.tag.id.strip_prefix("restore_").unwrap_or(&measurement.tag.id) == judge.id
        });
        let shortfall = judged.and_then(|judged| {
            let in_last_round = rest[judged..]
                .iter()
                .take_while(|measurement| measurement.tag.at.get("round") == Some(&last_round));
            searched += judged + in_last_round.count();
            shortfall(&run.measurements[..searched], &review.header.target)
        });
        ends.push(RoundsEnd { count: values.len(), is_steady: *steady && shortfall.is_none(), shortfall });
    }
    ends
}

/// Says on these metrics and charts that too little had been written before `first`, the first of the measurements that
/// stand for steady state after random writes.
pub(crate) fn doubt_early(roles: &Roles, first: &Measurement, concerned: &[&str], out: &mut TestAnalysis) {
    let all = &roles.run.measurements;
    let before =
        all.iter().position(|measurement| std::ptr::eq(measurement, first)).map_or(&[][..], |at| &all[..at]);
    let Some(shortfall) = shortfall_after(before, true, &roles.review.header.target) else { return };
    merge(
        &mut out.warnings,
        [Warning { concern: Concern::NotAged(shortfall), measurements: vec![first.tag.label.clone()] }],
    );
    mark_not_steady(concerned, out);
}

/// Puts the warning's code on the metrics and charts whose key or id is listed.
pub(crate) fn mark_not_steady(concerned: &[&str], out: &mut TestAnalysis) {
    let metrics = out.metrics.iter_mut().map(|metric| (&metric.key, &mut metric.warnings));
    let charts = out.charts.iter_mut().map(|chart| (&chart.id, &mut chart.warnings));
    for (_, warnings) in metrics.chain(charts).filter(|(name, _)| concerned.contains(&name.as_str())) {
        add_codes(warnings, [WarningCode::NotSteady]);
    }
}

/// Rounds that never settled put in doubt whatever the test measured, unless its own analysis said which figures.
pub(crate) fn doubt_unsteady(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    let Some(end) = of(review, run).into_iter().find(|end| !end.is_steady) else { return };
    let code = WarningCode::NotSteady;
    let concern = end.shortfall.map_or(Concern::RoundsNotSteady { rounds: end.count }, Concern::NotAged);
    merge(&mut out.warnings, [concern.into()]);
    if out.metrics.iter().all(|metric| !metric.warnings.contains(&code)) {
        out.metrics.iter_mut().for_each(|metric| add_codes(&mut metric.warnings, [code]));
        out.charts.iter_mut().for_each(|chart| add_codes(&mut chart.warnings, [code]));
    }
}
