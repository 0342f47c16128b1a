//! What is left of a running review, by the speeds that the drive has shown so far.

use std::sync::Arc;

use ssdlab_model::error::Result;
use ssdlab_model::plan::Plan;
use ssdlab_model::result::{Outlook, Record};
use ssdlab_model::units::Nanos;

use super::budget::{Turn, admit};
use super::contents::Contents;
use super::estimate::{Estimator, Speeds};
use super::{Estimate, Runner};

/// Within a test, the forecast is made anew at most this often, as it may have to read the plan's traces.
const BETWEEN_REVISIONS: Nanos = Nanos::secs(20);

/// The work that is left as the running step began, and what the latest forecast of it rested on.
pub(super) struct Ahead {
    plan: Arc<Plan>,
    /// The running one, and those after it that are likely to fit the budget.
    turns: Vec<Turn>,
    steps_done: usize,
    contents: Contents,
    step_began: Nanos,
    speeds: Speeds,
    revised: Nanos,
}

impl Runner<'_> {
    fn speeds(&self) -> Speeds {
        Speeds::likely(self.target, &self.log.review().runs)
    }

    /// Of each turn. A test is taken to cost the same in every repeat.
    fn costs(&self, ahead: &Ahead) -> Vec<Estimate> {
        let Ahead { plan, turns, steps_done, .. } = ahead;
        let mut estimator = Estimator::new(self.target, ahead.speeds);
        estimator.contents = ahead.contents.clone();
        let has_meter = self.log.review().header.meter.is_some();
        let begun = (*steps_done > 0).then(|| estimator.rest_of(&plan.tests[turns[0].test], *steps_done));
        let mut by_test = vec![None; plan.tests.len()];
        let cost = |turn: &Turn| {
            *by_test[turn.test].get_or_insert_with(|| estimator.test(&plan.tests[turn.test], has_meter))
        };
        begun.into_iter().chain(turns[usize::from(begun.is_some())..].iter().map(cost)).collect()
    }

    /// Whether the first turn may run, and what each will cost. Gives the first its share of the budget.
    pub(super) fn fit_to_budget(&mut self, plan: &Arc<Plan>, turns: &[Turn]) -> (bool, Vec<Estimate>) {
        let now = self.target.backend.now();
        let mut ahead = Ahead {
            plan: Arc::clone(plan),
            turns: turns.to_vec(),
            steps_done: 0,
            contents: self.contents.clone(),
            step_began: now,
            speeds: self.speeds(),
            revised: now,
        };
        let (mut costs, mut fits) = (self.costs(&ahead), true);
        if !plan.budget.is_unlimited() {
            let shares = admit(plan, turns, &costs, self.spending.left(now));
            fits = shares[0].map(|share| self.spending.allow(share, now)).is_some();
            for (cost, _) in costs.iter_mut().zip(&shares).filter(|(_, share)| share.is_none()) {
                *cost = Estimate::default();
            }
            let mut shares = shares.iter();
            ahead.turns.retain(|_| shares.next().is_some_and(Option::is_some));
        }
        self.ahead = fits.then_some(ahead);
        (fits, costs)
    }

    /// The running test has now done so many of its steps.
    pub(super) fn step_ended(&mut self, steps_done: usize) -> Result<()> {
        if let Some(ahead) = &mut self.ahead {
            (ahead.steps_done, ahead.step_began) = (steps_done, self.target.backend.now());
            ahead.contents = self.contents.clone();
        }
        self.ahead.take_if(|ahead| steps_done == ahead.plan.tests[ahead.turns[0].test].steps.len());
        self.revise_outlook()
    }

    /// Makes the forecast anew in the middle of a test, if the drive has shown other speeds. That takes the processor's time,
    /// so it is done only between steps and while the drive is being prepared.
    pub(super) fn revise_outlook(&mut self) -> Result<()> {
        let now = self.target.backend.now();
        let Some(mut ahead) = self.ahead.take_if(|ahead| now - ahead.revised >= BETWEEN_REVISIONS) else {
            return Ok(());
        };
        let speeds = self.speeds();
        let outlook = (std::mem::replace(&mut ahead.speeds, speeds) != speeds).then(|| {
            let mut costs = self.costs(&ahead);
            costs[0] = costs[0].after(now - ahead.step_began);
            self.outlook(&costs)
        });
        self.ahead = Some(Ahead { revised: now, ..ahead });
        outlook.map_or(Ok(()), |outlook| {
            self.controls.watcher.foresee(&outlook);
            self.log.add(Record::Outlook(outlook))
        })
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
