//! Running a review that is ready.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ssdlab_analysis::{Analysed, analyse};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::Plan;
use ssdlab_model::result::{self, Header, Journal, Status, TestRun};
use ssdlab_model::units::Nanos;
use ssdlab_runner as runner;
use ssdlab_runner::meter::Meter;
use ssdlab_runner::target::Target;
use ssdlab_runner::{Aftercare, Controls, Ended, OtherDrives};

use super::progress::Relay;
use super::{Forecast, Progress, Review, Stop};
use crate::page;

/// Takes one target through its tests.
type Job<'a> = Box<dyn FnOnce(&Target, &Controls) -> Ended + 'a>;

/// The folders of the two results of `--scaling`.
pub const SINGLE: &str = "single";
pub const STRIPE: &str = "stripe";

/// A review whose target is open and held. Nothing has been written to it yet.
#[must_use]
pub struct Prepared {
    pub(super) work: Work,
    pub(super) forecast: Forecast,
    pub(super) out: PathBuf,
    pub(super) meter: Option<Arc<Mutex<Meter>>>,
    pub(super) io_timeout: Nanos,
    /// The drives that run side by side with it.
    pub(super) other_drives: Option<OtherDrives>,
}

pub(super) enum Work {
    Review(Part),
    /// One of a batch, whose result is there from the start so that `resume` knows of every drive.
    Begun(Part, Journal),
    Scaling {
        single: Box<Part>,
        stripe: Part,
    },
    Resume {
        target: Target,
        stored: result::Review,
        plan: Plan,
        journal: Journal,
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

type Save = fn(&Analysed, &Path) -> Result<()>;

/// What becomes one result folder.
pub(super) struct Part {
    pub(super) target: Target,
    pub(super) header: Header,
    pub(super) folder: PathBuf,
}

pub(super) fn open_meter(spec: Option<&str>) -> Result<Option<Arc<Mutex<Meter>>>> {
    spec.map(|spec| Ok(Arc::new(Mutex::new(Meter::open(spec)?)))).transpose()
}

/// The meter that is given, or else the stored review's own.
pub(super) fn meter_to_go_on<'a>(given: Option<&'a str>, stored: &'a Header) -> Result<Option<&'a str>> {
    match (given, stored.meter.as_deref()) {
        (None, Some(spec)) if spec.starts_with("command:") => {
            Err(Error::input(format!("the review read its watts from `{spec}`"))
                .fix("give that again with --meter"))
        }
        (given, stored) => Ok(given.or(stored)),
    }
}

/// A review that has ended, with its result and its report saved. The drive is put in order when this is
/// [finished](Self::finish) or dropped, so that a drive that is stuck cannot keep the figures from being shown.
#[must_use]
pub struct Outcome {
    review: Review,
    /// With `--scaling`, the stripe's first member alone.
    pub single: Option<Review>,
    /// The result that `resume` would go on with.
    pub folder: PathBuf,
    report: PathBuf,
    /// Why it ended early, if it did.
    pub failure: Option<Error>,
    pub aftercare: Aftercare,
    /// The guard's hold lasts until the aftercare is over.
    _target: Option<Target>,
}

impl Prepared {
    /// What is left to run will cost this.
    pub fn forecast(&self) -> &Forecast {
        &self.forecast
    }

    /// Runs until the plan is done, a request fails or `stop` is requested, and tells `observe` how it goes.
    ///
    /// # Errors
    /// Only if the result folder cannot be made. What ends a review early is in the [`Outcome`], with all that was
    /// measured until then.
    pub fn run(self, stop: &Stop, mut observe: impl FnMut(&Progress)) -> Result<Outcome> {
        self.run_and_save(stop, &mut observe, page::write_all)
    }

    /// `save` writes the pages.
    pub(super) fn run_and_save(
        self,
        stop: &Stop,
        mut observe: impl FnMut(&Progress),
        save: Save,
    ) -> Result<Outcome> {
        let Self { work, out, meter, io_timeout, mut other_drives, .. } = self;
        let mut run = |target: Target, folder: PathBuf, work: Job<'_>| {
            let relay = Relay::new(&target, &mut observe);
            let controls = Controls {
                cancel: &stop.0,
                is_answered: ssdlab_analysis::is_answered,
                more_threads: ssdlab_analysis::audit::more_threads,
                watcher: &relay,
                io_timeout,
                meter: meter.clone(),
                other_drives: other_drives.as_ref(),
            };
            let ended = work(&target, &controls);
            other_drives = None;
            Outcome::saved(ended, folder, Some(target), save)
        };
        let mut review = |Part { target, header, folder }: Part| {
            let header = Header { started: runner::wall_clock(), ..header };
            let journal = Journal::create(&folder, &header)?;
            Ok(run(
                target,
                folder,
                Box::new(|target, controls| runner::review(target, header, Some(journal), controls)),
            ))
        };
        match work {
            Work::Review(part) => review(part),
            Work::Begun(Part { target, header, folder }, journal) => Ok(run(
                target,
                folder,
                Box::new(|target, controls| runner::review(target, header, Some(journal), controls)),
            )),
            Work::Scaling { single, stripe } => {
                let mut alone = review(*single)?;
                alone.failure = alone.failure.take().or_else(|| alone.aftercare.perform().err());
                if alone.failure.is_some() {
                    return Ok(alone);
                }
                let mut both = review(stripe)?;
                both.report = out.join(page::NAME);
                let written = page::write(
                    &[both.review.analysed().clone(), alone.review.analysed().clone()],
                    &both.report,
                );
                (both.single, both.failure) =
                    (Some(alone.review.clone()), both.failure.take().or(written.err()));
                Ok(both)
            }
            Work::Resume { target, stored, plan, journal } => Ok(run(
                target,
                out,
                Box::new(|target, controls| runner::resume(target, stored, &plan, journal, controls)),
            )),
            Work::Add { part: Part { target, header, folder }, stored, journal } => Ok(run(
                target,
                folder,
                Box::new(|target, controls| runner::add(target, *stored, header, journal, controls)),
            )),
            Work::Nothing(review) => Ok(Outcome::saved(
                Ended { review, failure: None, aftercare: Aftercare::default() },
                out,
                None,
                save,
            )),
        }
    }
}

/// The forecast had room for some test, but the drive proved slower.
fn lost_to_budget(review: &result::Review) -> Option<Error> {
    let runs = review.latest_runs();
    let is_lost =
        runs.iter().any(TestRun::was_over_budget) && runs.iter().all(|run| run.status != Status::Done);
    is_lost.then(|| {
        Error::failed(format!(
            "nothing was measured, as no test could finish in {}",
            review.header.plan.budget
        ))
        .fix("start a new review with a larger --within or --max-write, or a smaller --size")
    })
}

impl Outcome {
    fn saved(
        Ended { review, failure, aftercare }: Ended,
        folder: PathBuf,
        target: Option<Target>,
        save: Save,
    ) -> Self {
        let failure = failure.or_else(|| lost_to_budget(&review));
        let analysed = analyse(review);
        let written = save(&analysed, &folder);
        Self {
            review: Review::new(analysed),
            single: None,
            report: folder.join(page::NAME),
            folder,
            failure: failure.or(written.err()),
            aftercare,
            _target: target,
        }
    }

    /// All that was measured, however the review ended.
    pub fn review(&self) -> &Review {
        &self.review
    }

    /// The HTML report, unless it could not be written.
    pub fn report(&self) -> Option<&Path> {
        Some(self.report.as_path()).filter(|report| report.metadata().is_ok_and(|file| file.len() > 0))
    }

    /// Puts back the settings that the plan changed, and lets go of the drive.
    ///
    /// # Errors
    /// Why the review ended early, if it did; or else what could not be put back.
    pub fn finish(mut self) -> Result<Review> {
        let undone = self.aftercare.perform().err();
        self.failure.or(undone).map_or(Ok(self.review), Err)
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared").field("out", &self.out).finish_non_exhaustive()
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("folder", &self.folder)
            .field("failure", &self.failure)
            .finish_non_exhaustive()
    }
}
