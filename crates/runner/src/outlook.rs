//! What is left of a running review, by the speeds that the drive has shown so far.

use ssdlab_model::error::Result;
use ssdlab_model::plan::Plan;
use ssdlab_model::result::{Outlook, Record};
use ssdlab_model::units::Nanos;

use super::budget::{Turn, admit};
use super::estimate::{Estimator, Speeds};
use super::{Estimate, Runner};

/// Within a test, the forecast is made anew at most this often, as it may have to read the plan's traces.
const BETWEEN_REVISIONS: Nanos = Nanos::secs(20);

impl Runner<'_> {
    fn speeds(&self) -> Speeds {
        Speeds::likely(self.target, &self.log.review().runs)
    }

    /// Of each turn, from the drive's present contents. The first has done so many steps. A test is taken to cost the same
    /// in every repeat.
    fn costs(&self, plan: &Plan, turns: &[Turn], steps_done: usize) -> Vec<Estimate> {
        let mut estimator = Estimator::new(self.target, self.speeds());
        estimator.contents = self.contents.clone();
        let has_meter = self.log.review().header.meter.is_some();
        let begun = (steps_done > 0).then(|| estimator.rest_of(&plan.tests[turns[0].test], steps_done));
        let mut by_test = vec![None; plan.tests.len()];
        let cost = |turn: &Turn| {
            *by_test[turn.test].get_or_insert_with(|| estimator.test(&plan.tests[turn.test], has_meter))
        };
        begun.into_iter().chain(turns[usize::from(begun.is_some())..].iter().map(cost)).collect()
    }

    /// Whether the first turn may run. Gives it its share of the budget, and brings the estimates up to date.
    pub(super) fn fit_to_budget(&mut self, plan: &Plan, turns: &[Turn], estimates: &mut [Estimate]) -> bool {
        let costs = self.costs(plan, turns, 0);
        self.forecast_by = Some(self.speeds());
        if plan.budget.is_unlimited() {
            estimates.copy_from_slice(&costs);
            return true;
        }
        let now = self.target.backend.now();
        let shares = admit(plan, turns, &costs, self.spending.left(now));
        for ((estimate, cost), share) in estimates.iter_mut().zip(costs).zip(&shares) {
            *estimate = share.map_or_else(Estimate::default, |_| cost);
        }
        shares[0].map(|share| self.spending.allow(share, now)).is_some()
    }

    /// Makes the forecast anew in the middle of the first turn, if the drive has shown other speeds. `earlier` has no time
    /// for the turns that are likely to be left out.
    pub(super) fn revise_outlook(
        &mut self,
        plan: &Plan,
        turns: &[Turn],
        earlier: &[Estimate],
        steps_done: usize,
    ) -> Result<()> {
        let last = self.log.current().and_then(|run| run.outlook).map_or(0.0, |outlook| outlook.at);
        let is_due = self.time_stamp() - last >= BETWEEN_REVISIONS.as_secs();
        if !is_due || steps_done == plan.tests[turns[0].test].steps.len() {
            return Ok(());
        }
        let speeds = Some(self.speeds());
        if std::mem::replace(&mut self.forecast_by, speeds) == speeds {
            return Ok(());
        }
        let costs = self.costs(plan, turns, steps_done).into_iter().zip(earlier);
        let costs: Vec<Estimate> =
            costs.map(|(cost, earlier)| if earlier.time > Nanos::ZERO { cost } else { *earlier }).collect();
        let outlook = self.outlook(&costs);
        self.controls.watcher.foresee(&outlook);
        self.log.add(Record::Outlook(outlook))
    }

    pub(super) fn outlook(&self, estimates: &[Estimate]) -> Outlook {
        let all = Estimate::of_tests(estimates);
        let room = self.spending.left(self.target.backend.now()).time;
        let this_test = estimates[0].time.min(room);
        Outlook {
            at: self.time_stamp(),
            sooner: all.sooner - (all.time - room),
            later: all.later.min(room - all.time),
            this_test,
            later_tests: all.time.min(room) - this_test,
            time_spent: self.spending.time(self.target.backend.now()),
            written: self.spending.written,
        }
    }
}
