//! One limit on one result. Only a figure that is there, finished and trusted can pass.

use ssdlab_model::limits::{ACCEPTABLE, Limit};
use ssdlab_model::result::Status;
use ssdlab_model::text::closest;

use crate::catalogue::POWER_CUTS;
use crate::{Analysed, Metric, TestAnalysis, Value, WarningCode};

#[derive(Debug, Clone)]
pub struct Judged<'a> {
    pub limit: &'a Limit,
    /// From a finished test, whether or not it is trusted.
    pub metric: Option<&'a Metric>,
    pub ruling: Ruling,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ruling {
    Pass,
    Fail,
    Missing(Unknown),
}

/// Why there is no figure to judge.
#[derive(Debug, Clone, PartialEq)]
pub enum Unknown {
    NoSuchMetric {
        nearest: Option<String>,
    },
    Unfinished,
    TestFailed,
    Skipped(String),
    Distrusted(Vec<WarningCode>),
    /// The limit asks for a yes or a no.
    IsANumber,
    /// How often its power was cut is no fault of a drive's.
    TooFewCuts,
}

impl Ruling {
    /// Programs read it, so it never changes.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Missing(_) => "missing",
        }
    }
}

/// Each of those that the result was reviewed with.
pub fn judge_limits(result: &Analysed) -> impl Iterator<Item = Judged<'_>> {
    result.review.header.limits.iter().map(|limit| match find(limit, result) {
        Ok(metric) => Judged { limit, metric: Some(metric), ruling: rule(limit, metric) },
        Err(why) => Judged { limit, metric: None, ruling: Ruling::Missing(why) },
    })
}

fn find<'a>(limit: &Limit, result: &'a Analysed) -> Result<&'a Metric, Unknown> {
    let no_such_metric = || {
        let names = |test: &'a TestAnalysis| {
            test.metrics.iter().map(|metric| format!("{}.{}", test.name, metric.key))
        };
        let names: Vec<String> = result.tests.iter().flat_map(names).collect();
        let nearest = closest(&limit.metric, names.iter().map(String::as_str));
        Unknown::NoSuchMetric { nearest: nearest.map(str::to_owned) }
    };
    let named = result.tests.iter().filter_map(|test| Some((test, limit.key_in(&test.name)?)));
    let (test, key) = named.max_by_key(|(test, _)| test.name.len()).ok_or_else(no_such_metric)?;
    match &test.status {
        Status::Done => test.metric(key).ok_or_else(no_such_metric),
        Status::Pending => Err(Unknown::Unfinished),
        Status::Failed(_) => Err(Unknown::TestFailed),
        Status::Skipped(reason) => Err(Unknown::Skipped(reason.to_string())),
    }
}

/// A lesser engine only costs CPU, and `host-limited` says when that mattered.
pub(super) fn doubts(metric: &Metric) -> impl Iterator<Item = WarningCode> {
    metric.codes().into_iter().filter(|code| *code != WarningCode::EngineFallback)
}

fn rule(limit: &Limit, metric: &Metric) -> Ruling {
    let is_accepted = |code: &WarningCode| limit.accept.iter().any(|accepted| accepted == code.name());
    let doubts: Vec<WarningCode> = doubts(metric).filter(|code| !is_accepted(code)).collect();
    let is_within =
        |number: f64| limit.min.is_none_or(|min| number >= min) && limit.max.is_none_or(|max| number <= max);
    let holds = match (metric.value, limit.equals) {
        (Value::Number(_), Some(_)) => return Ruling::Missing(Unknown::IsANumber),
        (Value::Number(number), None) => is_within(number),
        (Value::Flag(flag), Some(wanted)) => flag == wanted,
        (Value::Flag(flag), None) => is_within(f64::from(u8::from(flag))),
    };
    // A drive that falls short while it throttles has fallen short. One that the host held back may not have.
    let is_drives_own = doubts.iter().all(|code| ACCEPTABLE.contains(&code.name()));
    match holds {
        true if doubts.is_empty() => Ruling::Pass,
        false if POWER_CUTS.matches(&metric.key) => Ruling::Missing(Unknown::TooFewCuts),
        false if is_drives_own => Ruling::Fail,
        _ => Ruling::Missing(Unknown::Distrusted(doubts)),
    }
}
