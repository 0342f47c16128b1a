//! Refuses a limit that no drive could pass, before a review spends hours and wear on finding that out.

use ssdlab_analysis::{may_yield, yields};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::limits::Limit;
use ssdlab_model::plan::{Plan, Test};
use ssdlab_model::result::{Origin, Review};
use ssdlab_model::text::nearest;

use crate::Forecast;

fn gives(test: &Test, limit: &Limit, has_meter: bool) -> bool {
    limit.key_in(&test.name).is_some_and(|key| may_yield(&yields(test, has_meter), key))
}

/// Each limit names a metric of the plan, or of the result that the plan is added to.
pub(crate) fn check_names(limits: &[Limit], plan: &Plan, stored: Option<&Review>) -> Result<()> {
    let tests = || plan.tests.iter().chain(stored.iter().flat_map(|stored| &stored.header.plan.tests));
    let Some(limit) = limits.iter().find(|limit| !tests().any(|test| gives(test, limit, true))) else {
        return Ok(());
    };
    let name = &limit.metric;
    if tests().all(|test| limit.key_in(&test.name).is_none()) {
        let names: Vec<&str> = tests().map(|test| test.name.as_str()).collect();
        return Err(Error::input(format!(
            "the limit on `{name}` names a test that this review does not run"
        ))
        .fix(format!(
            "correct it, or choose another --plan or --only; the tests are: {}",
            names.join(", ")
        )));
    }
    let of_test = |test: &Test| {
        yields(test, false).into_iter().map(|key| format!("{}.{key}", test.name)).collect::<Vec<_>>()
    };
    let known: Vec<String> = tests().flat_map(of_test).collect();
    Err(Error::input(format!("the limit on `{name}` names a metric that its test does not give")).fix(
        format!(
            "{}`ssdlab metrics RESULT` lists those of an earlier review",
            nearest(name, known.iter().map(String::as_str))
        ),
    ))
}

/// Each limit's test will run on this target, and has the meter that it needs.
pub(crate) fn check_on_target(forecast: &Forecast) -> Result<()> {
    let header = &forecast.header;
    let has_meter = header.meter.is_some() || header.origin == Origin::Simulated;
    for limit in &header.limits {
        let Some(test) = header.plan.tests.iter().find(|test| gives(test, limit, true)) else { continue };
        let first_run = forecast.runs.iter().find(|run| run.name == test.name);
        let obstacle = match first_run.and_then(|run| run.skip_reason.as_deref()) {
            Some(reason) => format!("its test would be skipped: {reason}"),
            None if !gives(test, limit, has_meter) => "it needs a power meter".to_owned(),
            None => continue,
        };
        return Err(Error::input(format!(
            "the limit on `{}` cannot be judged on {}, as {obstacle}",
            limit.metric, header.target.spec
        ))
        .fix("take that limit out, or change the review so that it is measured"));
    }
    Ok(())
}
