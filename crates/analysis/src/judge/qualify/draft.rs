//! Limits that drives like some known good ones would pass.

use ssdlab_model::limits::{ACCEPTABLE, Limit};
use ssdlab_model::result::Status;

use super::Standing;
use super::limits::doubts;
use crate::catalogue::{CORRUPT_BLOCKS, FAULTY_WRITES, POWER_CUTS};
use crate::compare::likeness;
use crate::warnings::add_codes;
use crate::{Better, Metric, Value, WarningCode};

const SIGNIFICANT_DIGITS: i32 = 3;

pub struct Draft<'a> {
    pub limits: Vec<Drafted<'a>>,
    /// Each key figure that gets no limit, by its name.
    pub omitted: Vec<(String, Omission)>,
}

pub struct Drafted<'a> {
    pub limit: Limit,
    /// Of the drive that came nearest to the limit.
    pub worst: &'a Metric,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Omission {
    NotInAll,
    MeasuredDifferently,
    Distrusted(Vec<WarningCode>),
    /// The drives disagree on a yes or no, or neither more nor less is better.
    NoDirection,
}

/// For each key figure of the first drive. `margin` is a share of the worst drive's figure.
pub fn draft<'a>(good: &[Standing<'a>], margin: f64) -> Draft<'a> {
    let mut draft = Draft { limits: Vec::new(), omitted: Vec::new() };
    for (test, metric) in good.iter().take(1).flat_map(Standing::key_figures) {
        let name = format!("{}.{}", test.name, metric.key);
        match limit_on(good, &test.name, &metric.key, margin) {
            Ok(Drafted { limit, worst }) => {
                draft.limits.push(Drafted { limit: Limit { metric: name, ..limit }, worst })
            }
            Err(why) => draft.omitted.push((name, why)),
        }
    }
    draft
}

fn limit_on<'a>(good: &[Standing<'a>], test: &str, key: &str, margin: f64) -> Result<Drafted<'a>, Omission> {
    let of_drive = |drive: &Standing<'a>| {
        drive.result.test(test).filter(|test| test.status == Status::Done)?.metric(key)
    };
    let mut metrics: Vec<&Metric> =
        good.iter().map(of_drive).collect::<Option<_>>().ok_or(Omission::NotInAll)?;
    if likeness(good.iter().map(|drive| &drive.result.review), test).groups.len() > 1 {
        return Err(Omission::MeasuredDifferently);
    }
    let mut codes = Vec::new();
    add_codes(&mut codes, metrics.iter().flat_map(|metric| doubts(metric)));
    if codes.iter().any(|code| !ACCEPTABLE.contains(&code.name())) {
        return Err(Omission::Distrusted(codes));
    }
    let mut limit =
        Limit { accept: codes.iter().map(|code| code.name().to_owned()).collect(), ..Limit::default() };
    metrics.sort_by(|a, b| a.as_number().unwrap_or(0.0).total_cmp(&b.as_number().unwrap_or(0.0)));
    let worst = if metrics[0].better == Better::Lower { metrics[metrics.len() - 1] } else { metrics[0] };
    match (worst.value, worst.better) {
        (Value::Flag(flag), _) if metrics.iter().all(|other| other.value == worst.value) => {
            limit.equals = Some(flag)
        }
        (Value::Number(value), Better::Higher) => {
            limit.min = Some(rounded(value * (1.0 - margin), f64::floor))
        }
        (Value::Number(value), Better::Lower) => limit.max = Some(rounded(value * (1.0 + margin), f64::ceil)),
        // These rank no drives, since they depend on how often the power was cut.
        (Value::Number(cuts), _) if POWER_CUTS.matches(key) => limit.min = Some(cuts.max(1.0)),
        _ if FAULTY_WRITES.of("lost").matches(key) || CORRUPT_BLOCKS.matches(key) => limit.max = Some(0.0),
        _ => return Err(Omission::NoDirection),
    }
    Ok(Drafted { limit, worst })
}

/// Away from the drives' figures, so that even with no margin they pass.
fn rounded(value: f64, round: fn(f64) -> f64) -> f64 {
    if value <= 0.0 {
        return value;
    }
    let exponent = value.log10().floor() as i32 + 1 - SIGNIFICANT_DIGITS;
    let scale = 10f64.powi(exponent.abs());
    if exponent < 0 { round(value * scale) / scale } else { round(value / scale) * scale }
}
