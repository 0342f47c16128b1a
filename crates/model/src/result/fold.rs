//! Folds a journal's records into a review.

use super::{
    Activity, Addition, Cut, Header, Measurement, Outcome, Outlook, Record, Review, Status, TestRun,
};
use crate::units::Nanos;

const MAX_RUNS: usize = 1_000_000;

/// A review in the making, from stored records or from live ones.
#[derive(Default)]
pub struct Folded {
    pub review: Review,
    current: Option<usize>,
    measuring: bool,
    /// Some line of the current test is missing, so its figures cannot be vouched for.
    has_gap: bool,
}

impl Folded {
    pub fn apply(&mut self, record: Record) {
        match record {
            Record::Header(header) => {
                *self = Self::default();
                let tests: Vec<usize> = (0..header.plan.tests.len()).collect();
                self.review.runs = pending(&tests, header.plan.repeats).collect();
                self.review.header = *header;
            }
            Record::TestBegan { test, repeat, health, outlook } => {
                self.current =
                    self.review.runs.iter().position(|run| (run.test, run.repeat) == (test, repeat));
                (self.measuring, self.has_gap) = (false, false);
                // A power-cut test goes on where it was, since dying is a part of it.
                let goes_on =
                    self.review.header.plan.tests.get(test).is_some_and(|own| own.power_cut().is_some());
                self.with_run(|run| {
                    let measurements =
                        if goes_on { std::mem::take(&mut run.measurements) } else { Vec::new() };
                    *run = TestRun {
                        test,
                        repeat,
                        health_before: health,
                        outlook,
                        measurements,
                        ..TestRun::default()
                    }
                });
            }
            Record::Event(event) => self.with_run(|run| run.events.push(event)),
            Record::MeasurementBegan(measurement) => {
                self.has_gap |= std::mem::replace(&mut self.measuring, true);
                self.with_run(|run| run.measurements.push(*measurement));
            }
            Record::Sample(sample) => self.with_measurement(|open| open.samples.push(sample)),
            Record::Checkpoints(points) => self.with_measurement(|open| open.checkpoints.extend(points)),
            Record::Reading(reading) => self.with_measurement(|open| open.readings.push(reading)),
            // What had been spent as the test began stays, as a budget adds the test's own measurements to it.
            Record::Outlook(revised) => self.with_run(|run| {
                if let Some(first) = &mut run.outlook {
                    let this_test =
                        Nanos::from_secs_f64((revised.at - first.at).max(0.0)) + revised.this_test;
                    let Outlook { at, time_spent, written, .. } = *first;
                    *first = Outlook { at, this_test, time_spent, written, ..revised };
                }
            }),
            Record::Expected { left } => self.with_run(|run| {
                if let (Some(now), Some(outlook)) = (run.last_heard(), &mut run.outlook) {
                    outlook.this_test = Nanos::from_secs_f64((now - outlook.at).max(0.0)) + left;
                }
            }),
            Record::Damage(damage) => self.with_measurement(|open| {
                if let Activity::Scan(facts) = &mut open.activity {
                    facts.add(damage);
                }
            }),
            Record::CutBegan(cut) => {
                // The round before can no longer be checked.
                self.review.cuts.pop_if(|last| last.check.is_none());
                self.review.cuts.push(*cut);
            }
            Record::Acknowledged(mark) => self.with_open_cut(|cut| cut.marks.push(mark)),
            Record::CutEnded(end) => self.with_open_cut(|cut| cut.end = Some(end)),
            Record::CutChecked(check) => self.with_open_cut(|cut| cut.set_check(check)),
            Record::MeasurementEnded(ended) if self.is_measuring(&ended) && ended.superseded => {
                self.with_run(|run| {
                    run.measurements.pop();
                    // Its figures are void, but a budget still counts its writes.
                    if let Some(outlook) = &mut run.outlook {
                        outlook.written.0 = outlook.written.0.saturating_add(ended.evidence.sent_write.bytes);
                    }
                });
                self.measuring = false;
            }
            Record::MeasurementEnded(ended) if self.is_measuring(&ended) => {
                self.with_measurement(|open| {
                    let series = std::mem::replace(open, *ended);
                    (open.samples, open.checkpoints, open.readings) =
                        (series.samples, series.checkpoints, series.readings);
                    // A scan whose thread is stuck in the kernel ends without its facts.
                    if let (Activity::Scan(last), Activity::Scan(found)) =
                        (&mut open.activity, series.activity)
                        && found.has_damage()
                        && !last.has_damage()
                    {
                        *last = found;
                    }
                });
                self.measuring = false;
            }
            Record::MeasurementEnded(whole) => {
                self.has_gap |= std::mem::take(&mut self.measuring);
                self.with_run(|run| run.measurements.extend(Some(*whole).filter(|whole| !whole.superseded)));
            }
            Record::SetAside { measurement } => self.with_run(|run| {
                if let Some(Measurement { tag, .. }) = run.measurements.get_mut(measurement) {
                    (tag.id, tag.preparation) = (format!("try_{}", tag.id), true);
                }
            }),
            Record::TestEnded { status, health } => {
                let is_whole = !self.has_gap && !self.measuring;
                let status = if status == Status::Done && !is_whole { Status::Pending } else { status };
                self.with_run(|run| (run.status, run.health_after) = (status, health));
                // What follows without a beginning of its own belongs to no test.
                self.current = None;
            }
            Record::Resumed { .. } => self.review.resumes += 1,
            Record::PowerLog(log) => self.review.power_logs.push(log),
            Record::Edited { label, notes } => self.edit(label, notes),
            Record::Added(header) => self.add_tests(*header),
        }
    }

    fn edit(&mut self, label: Option<String>, notes: Vec<String>) {
        let header = &mut self.review.header;
        header.label = label.unwrap_or_else(|| std::mem::take(&mut header.label));
        header.notes.extend(notes);
    }

    /// A test takes the place of an earlier one of its name, which can only have been skipped.
    fn add_tests(&mut self, added: Header) {
        self.current = None;
        self.edit(Some(added.label), added.notes);
        let Review { header, runs, .. } = &mut self.review;
        let (then, now) = (&header.system, &added.system);
        header.additions.push(Addition {
            started: added.started,
            tests: added.plan.tests.iter().map(|test| test.name.clone()).collect(),
            is_on_another_system: (&then.host, &then.cpu, &then.kernel) != (&now.host, &now.cpu, &now.kernel),
        });
        let mut indices = Vec::new();
        for test in added.plan.tests {
            let tests = &mut header.plan.tests;
            let index = tests.iter().position(|known| known.name == test.name).unwrap_or(tests.len());
            tests.splice(index..(index + 1).min(tests.len()), [test]);
            indices.push(index);
        }
        runs.retain(|run| !indices.contains(&run.test));
        runs.extend(pending(&indices, header.plan.repeats).take(MAX_RUNS - runs.len()));
        // What resuming needs is that of the tests that are still to run.
        (header.plan.budget, header.seed, header.inputs) = (added.plan.budget, added.seed, added.inputs);
        (header.target.members, header.target.read_only) = (added.target.members, added.target.read_only);
        if !added.limits.is_empty() {
            header.limits = added.limits;
        }
        header.meter = added.meter.or(header.meter.take());
    }

    fn is_measuring(&self, ended: &Measurement) -> bool {
        let open = self.current().and_then(|run| run.measurements.last());
        self.measuring
            && open.is_some_and(|open| open.outcome == Outcome::Unfinished && open.tag == ended.tag)
    }

    /// The test that has begun and not ended.
    pub fn current(&self) -> Option<&TestRun> {
        self.review.runs.get(self.current?)
    }

    fn with_run(&mut self, change: impl FnOnce(&mut TestRun)) {
        if let Some(index) = self.current {
            change(&mut self.review.runs[index]);
        }
    }

    fn with_open_cut(&mut self, change: impl FnOnce(&mut Cut)) {
        self.review.cuts.last_mut().filter(|cut| cut.check.is_none()).map(change);
    }

    fn with_measurement(&mut self, change: impl FnOnce(&mut Measurement)) {
        self.has_gap |= !self.measuring;
        if self.measuring {
            self.with_run(|run| run.measurements.last_mut().into_iter().next().map_or((), change));
        }
    }
}

impl From<Review> for Folded {
    fn from(review: Review) -> Self {
        Self { review, ..Self::default() }
    }
}

/// All the tests, and then all of them again for each repeat.
fn pending(tests: &[usize], repeats: u32) -> impl Iterator<Item = TestRun> {
    let count = tests.len().saturating_mul(repeats.max(1) as usize).min(MAX_RUNS);
    (0..count).map(|index| TestRun {
        test: tests[index % tests.len()],
        repeat: (index / tests.len()) as u32,
        ..TestRun::default()
    })
}
