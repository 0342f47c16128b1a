//! Running a review that is ready.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::plan::Plan;
use ssdlab_model::result::{self, Header, Journal};
use ssdlab_model::units::Nanos;
use ssdlab_runner as runner;
use ssdlab_runner::meter::Meter;
use ssdlab_runner::target::Target;
use ssdlab_runner::{Cleanup, Controls, Ended, NextRound, OtherDrives};

use crate::fio::FioOutputs;
use crate::outcome::Save;
use crate::power_cut::Rounds;
use crate::progress::Relay;
use crate::{Forecast, Outcome, Progress, Safety, Stop, page};

/// Takes one target through its tests.
type Tests<'a> = Box<dyn FnOnce(&Target, &Controls) -> Ended + 'a>;

/// The folders of the two results of `--scaling`.
pub(crate) const SINGLE: &str = "single";
pub(crate) const STRIPE: &str = "stripe";

/// A review, a check or a scan whose target is open and held. Nothing has been written to it yet.
#[must_use]
pub struct Prepared {
    pub(crate) work: Work,
    pub(crate) forecast: Forecast,
    /// What a fio command is to write when it ends.
    pub(crate) fio_outputs: Option<Box<FioOutputs>>,
    /// Whether it gets a result folder.
    pub(crate) is_stored: bool,
    out: PathBuf,
    meter: Option<Arc<Mutex<Meter>>>,
    io_timeout: Nanos,
    /// The drives that run side by side with it.
    pub(crate) other_drives: Option<OtherDrives>,
    rounds: Option<Rounds>,
}

pub(crate) enum Work {
    /// One of a batch has its journal from the start, so that `resume` knows of every drive.
    Review(Part, Option<Journal>),
    Scaling {
        single: Box<Part>,
        stripe: Part,
    },
    Resume {
        target: Target,
        stored: result::Review,
        plan: Plan,
        journal: Journal,
        /// A power-cut test checks its last round, and begins no other.
        only_checks: bool,
    },
    /// More tests for a stored review. The part's header holds only those.
    Add {
        part: Part,
        stored: Box<result::Review>,
        journal: Journal,
    },
    /// The review is complete already.
    Nothing(result::Review),
}

/// What becomes one result folder.
pub(crate) struct Part {
    pub target: Target,
    pub header: Header,
    pub folder: PathBuf,
}

pub(crate) fn open_meter(spec: Option<&str>) -> Result<Option<Arc<Mutex<Meter>>>> {
    spec.map(|spec| Ok(Arc::new(Mutex::new(Meter::open(spec)?)))).transpose()
}

/// The meter that is given, or else the stored review's own.
pub(crate) fn meter_to_go_on<'a>(given: Option<&'a str>, stored: &'a Header) -> Result<Option<&'a str>> {
    match (given, stored.meter.as_deref()) {
        (None, Some(spec)) if spec.starts_with("command:") => {
            Err(Error::input(format!("the review read its watts from `{spec}`"))
                .fix(message!("give that again with {Meter}")))
        }
        (given, stored) => Ok(given.or(stored)),
    }
}

impl Work {
    /// All that it will touch.
    pub(crate) fn target(&self) -> Option<&Target> {
        match self {
            Self::Review(part, _) | Self::Scaling { stripe: part, .. } | Self::Add { part, .. } => {
                Some(&part.target)
            }
            Self::Resume { target, .. } => Some(target),
            Self::Nothing(_) => None,
        }
    }
}

impl Prepared {
    pub(crate) fn new(
        work: Work,
        forecast: Forecast,
        out: &Path,
        meter: Option<Arc<Mutex<Meter>>>,
        safety: &Safety,
    ) -> Self {
        let (out, io_timeout) = (out.to_owned(), safety.io_timeout());
        Self {
            work,
            forecast,
            fio_outputs: None,
            is_stored: true,
            out,
            meter,
            io_timeout,
            other_drives: None,
            rounds: None,
        }
    }

    /// With the command that switches the drive's power, if there is one.
    pub(crate) fn switched_by(self, command: Option<&str>) -> Self {
        let header = &self.forecast.header;
        Self { rounds: command.map(|command| Rounds::new(command, &header.plan, &header.target)), ..self }
    }

    /// What is left to run will cost this.
    pub fn forecast(&self) -> &Forecast {
        &self.forecast
    }

    /// Runs until the plan is done, a request fails or `stop` is requested, and tells `observe` how it goes.
    ///
    /// # Errors
    /// Only if the run cannot begin, as when the result folder cannot be made. What ends a review early is in the
    /// [`Outcome`], with all that was measured until then.
    pub fn run(mut self, stop: &Stop, mut observe: impl FnMut(&Progress)) -> Result<Outcome> {
        let fio_outputs = self.fio_outputs.take();
        let outcome = self.run_and_save(stop, &mut observe, page::write_all)?;
        Ok(match fio_outputs {
            None if outcome.review().check.is_some() => outcome.of_check(),
            None => outcome,
            Some(outputs) => outputs.write(outcome),
        })
    }

    /// `save` writes the pages.
    pub(crate) fn run_and_save(
        self,
        stop: &Stop,
        mut observe: impl FnMut(&Progress),
        save: Save,
    ) -> Result<Outcome> {
        let Self { work, out, meter, io_timeout, mut other_drives, mut rounds, is_stored, .. } = self;
        let only_checks = matches!(work, Work::Resume { only_checks: true, .. });
        work.target().map_or(Ok(()), |target| target.ready_for_writes(&stop.0))?;
        let mut run = |mut target: Target, folder: PathBuf, mut tests: Tests<'_>| loop {
            let relay = Relay::new(&target, &mut observe);
            let next_round = match &rounds {
                Some(Rounds { left: 1.., switch }) => NextRound::Switched(switch),
                None if !only_checks => NextRound::ByHand,
                _ => NextRound::None,
            };
            let controls = Controls {
                meter: meter.clone(),
                other_drives: other_drives.as_ref(),
                next_round,
                ..relay.controls(stop, io_timeout)
            };
            let mut ended = tests(&target, &controls);
            drop(relay);
            other_drives = None;
            let Some(rounds) = rounds.as_mut().filter(|rounds| rounds.switch.is_off()) else {
                return match is_stored {
                    true => Outcome::saved(ended, folder, Some(target), save),
                    false => Outcome::unsaved(ended, target),
                };
            };
            // The system gives a drive its old name again only if nothing holds that.
            drop(target);
            match rounds.come_back(&folder, &ended, stop) {
                Ok(Some(Work::Resume { target: reopened, stored, plan, journal, .. })) => {
                    target = reopened;
                    tests = Box::new(move |target, controls| {
                        runner::resume(target, stored, &plan, journal, controls)
                    });
                }
                back => {
                    ended.failure = back.err().or(ended.failure);
                    return Outcome::saved(ended, folder, None, save);
                }
            }
        };
        let mut review = |Part { target, mut header, folder }: Part, journal: Option<Journal>| {
            let journal = match journal {
                Some(journal) => Some(journal),
                None => {
                    header.started = runner::wall_clock();
                    is_stored.then(|| Journal::create(&folder, &header)).transpose()?
                }
            };
            let tests: Tests = Box::new(|target, controls| runner::review(target, header, journal, controls));
            Ok::<_, Error>(run(target, folder, tests))
        };
        match work {
            Work::Review(part, journal) => review(part, journal),
            Work::Scaling { single, stripe } => {
                let mut alone = review(*single, None)?;
                if alone.failure.is_some() || alone.restore().is_err() {
                    return Ok(alone);
                }
                Ok(review(stripe, None)?.beside(alone.review(), &out))
            }
            Work::Resume { target, stored, plan, journal, .. } => Ok(run(
                target,
                out,
                Box::new(|target, controls| runner::resume(target, stored, &plan, journal, controls)),
            )),
            Work::Add { part: Part { target, header, folder }, stored, journal } => Ok(run(
                target,
                folder,
                Box::new(|target, controls| runner::add(target, *stored, header, journal, controls)),
            )),
            Work::Nothing(review) => {
                let ended = Ended { review, failure: None, cleanup: Cleanup::default() };
                Ok(Outcome::saved(ended, out, None, save))
            }
        }
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared").field("out", &self.out).finish_non_exhaustive()
    }
}
