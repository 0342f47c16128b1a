//! Picks the length of each test, so that the forecast fits the plan's budget.

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::plan::{Plan, Step, Test};
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::Room;
use super::spending::usable;
use crate::estimate::{Estimate, Estimator, Speeds};
use crate::target::Target;

/// What a test's `time` may be divided by.
const DIVISORS: [f64; 9] = [1.5, 2.0, 3.0, 4.0, 6.0, 10.0, 20.0, 40.0, 100.0];
/// A test that wears the drive in says little when it is cut further, so then it is rather left out.
const MOST_FOR_WEARING: f64 = 4.0;
/// What is read must be written first. This is past any drive's RAM, and fills in a minute or two.
const LARGEST_SPAN: Bytes = Bytes::gib(64);
const SMALLEST_SPAN: Bytes = Bytes::mib(16);

/// Whether it brings the drive into a state first, rather than measure it as it is.
fn is_wearing(test: &Test) -> bool {
    let only_measures = |step: &&Step| {
        matches!(step, Step::Workload { .. } | Step::Idle { .. } | Step::Replay { .. } | Step::Copy { .. })
    };
    !Step::flatten(&test.steps).iter().all(only_measures)
}

/// `reload` gives the plan with more `--set` settings, or `None` if it has no parameters to set.
pub fn shorten(
    mut plan: Plan,
    target: &Target,
    has_meter: bool,
    reload: &dyn Fn(&[String]) -> Option<Plan>,
) -> Result<Plan> {
    let (room, repeats) = (usable(plan.budget, &target.info), plan.repeats.max(1));
    let speeds = Speeds::likely(target, &[]);
    let costs = |tests: &[Test]| Estimator::new(target, speeds).each(tests, has_meter).collect::<Vec<_>>();
    let total = |costs: &mut dyn Iterator<Item = Estimate>| costs.sum::<Estimate>().times(repeats);
    if plan.budget.is_unlimited() || room.holds(total(&mut costs(&plan.tests).into_iter())) {
        return Ok(plan);
    }
    let span = span_within(room, speeds);
    let shortened = |divisor: &f64| {
        let settings = plan.tests.iter().flat_map(|test| settings(test, *divisor, span, target));
        let tests = reload(&settings.collect::<Vec<_>>())?.tests;
        let tests =
            plan.tests.iter().map(|asked| Some(marked(tests.iter().find(|t| t.name == asked.name)?, asked)));
        Some((*divisor, tests.collect::<Option<Vec<Test>>>()?))
    };
    let lengths: Vec<(f64, Vec<Test>)> =
        [(1.0, plan.tests.clone())].into_iter().chain(DIVISORS.iter().filter_map(shortened)).collect();
    let costs_at: Vec<Vec<Estimate>> = lengths.iter().map(|(_, tests)| costs(tests)).collect();
    let (wearing, plain): (Vec<usize>, Vec<usize>) =
        (0..plan.tests.len()).partition(|test| is_wearing(&plan.tests[*test]));
    let cost_of =
        |tests: &[usize], length: usize| total(&mut tests.iter().map(|test| costs_at[length][*test]));

    // The plain measurements give way first, until all fits or they take half of the budget. One that is too long at
    // any length will be left out, and is no reason to cut the others.
    let shortest = lengths.len() - 1;
    let half = Room { time: Nanos(room.time.0 / 2), writes: Bytes(room.writes.0 / 2) };
    let share = if wearing.iter().any(|test| costs_at[0][*test].time > Nanos::ZERO) { half } else { room };
    let counted: Vec<usize> =
        plain.into_iter().filter(|test| share.holds(cost_of(&[*test], shortest))).collect();
    let is_enough = |length: &usize| {
        share.holds(cost_of(&counted, *length))
            || room.holds(cost_of(&counted, *length) + cost_of(&wearing, 0))
    };
    let plain_length = (0..shortest).find(is_enough).filter(|_| !counted.is_empty()).unwrap_or(shortest);

    // Then each test, the most telling first, takes the greatest length that still fits.
    let mut by_worth: Vec<usize> = (0..plan.tests.len()).collect();
    by_worth.sort_by_key(|test| plan.tests[*test].cuts.priority);
    let mut left = room;
    for test in by_worth {
        let allowed = match wearing.contains(&test) {
            true => 0..lengths.iter().filter(|(divisor, _)| *divisor <= MOST_FOR_WEARING).count(),
            false => plain_length..plain_length + 1,
        };
        let cost = |length: usize| cost_of(&[test], length);
        let fitting = allowed.clone().find(|length| left.holds(cost(*length)));
        left = fitting.map_or(left, |length| left.less(cost(length)));
        // One that does not fit stays in the plan, as the drive may be faster than the forecast.
        let length = fitting.unwrap_or(allowed.end - 1);
        plan.tests[test] = lengths[length].1[test].clone();
    }
    // Each is costed alone: a test that only reads is cheap after one that has written, but not once that is left out.
    let alone = plan.tests.iter().map(|test| (costs(std::slice::from_ref(test))[0], test));
    let runnable: Vec<_> = alone.filter(|(cost, _)| cost.time > Nanos::ZERO).collect();
    let cheapest = runnable.iter().min_by_key(|(cost, _)| (cost.time.max(room.time), cost.writes));
    let Some((cost, test)) = cheapest.filter(|(cost, _)| !room.holds(*cost)) else { return Ok(plan) };
    let (time, writes) = (Nanos::secs(cost.time.as_secs().ceil() as u64), cost.writes.decimal());
    Err(Error::input(format!(
        "no test fits in {}: at its shortest, `{}` takes about {time} and writes about {writes}",
        plan.budget, test.name
    ))
    .fix(message!("raise {Within} or {MaxWrite}, test less of the drive with {Size}, or choose other tests")))
}

/// The largest power of two that can be filled with a small part of the room.
fn span_within(room: Room, speeds: Speeds) -> Bytes {
    let by_time = (room.time.as_secs() / 20.0 * speeds.sustained_bytes_per_second()) as u64;
    Bytes(1 << by_time.min(room.writes.0 / 8).clamp(SMALLEST_SPAN.0, LARGEST_SPAN.0).ilog2())
}

fn settings(test: &Test, divisor: f64, span: Bytes, target: &Target) -> Vec<String> {
    let setting = |(key, value): (&String, &String)| {
        let shorter = match () {
            () if test.cuts.times.contains(key) => {
                round(Nanos((value.parse::<Nanos>().ok()?.0 as f64 / divisor) as u64)).exact()
            }
            () if test.cuts.spans.contains(key) && !is_wearing(test) => {
                let is_larger = value.parse::<Extent>().ok()?.of(target.info.capacity) > span;
                is_larger.then(|| format!("up to {}", span.exact()))?
            }
            _ => return None,
        };
        Some(format!("{}.{key}={shorter}", test.name))
    };
    test.params.iter().filter_map(setting).collect()
}

/// To two digits of milliseconds or, from a second on, to whole seconds.
fn round(time: Nanos) -> Nanos {
    let step =
        if time >= Nanos::SECOND { Nanos::SECOND.0 } else { 10u64.pow(time.0.max(1).ilog10().max(7) - 1) };
    Nanos((time.0 / step).max(1) * step)
}

fn marked(shorter: &Test, asked: &Test) -> Test {
    let changed = asked.params.iter().filter(|(key, value)| shorter.params.get(*key) != Some(value));
    let shortened_from = changed.map(|(key, value)| (key.clone(), value.clone())).collect();
    if shorter.steps == asked.steps { asked.clone() } else { Test { shortened_from, ..shorter.clone() } }
}
