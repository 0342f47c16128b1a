//! How a review, a check, a scan or an import has ended.

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_analysis::findings::{Fact, ScanFact};
use ssdlab_analysis::{Analysed, analyse};
use ssdlab_device::as_argument;
use ssdlab_model::error::{Error, ErrorCode, ErrorKind, Result, message};
use ssdlab_model::result::{self, SkipCause, Status, TestRun};
use ssdlab_report::terminal::check_text;
use ssdlab_runner::target::Target;
use ssdlab_runner::{Cleanup, Ended};

use crate::shown::lossy_path;
use crate::{Review, ToText, Verdict, page};

/// Writes the pages of the result in a folder.
pub(crate) type Save = fn(&Analysed, &Path) -> Result<()>;

/// A review that has ended, with its result and its report saved. The drive is put in order when this is
/// [finished](Self::finish) or dropped, so that a drive that is stuck cannot keep the figures from being shown.
#[derive(Serialize, JsonSchema)]
#[must_use]
pub struct Outcome {
    /// All that was measured, however the review ended.
    result: Review,
    /// Where the result is stored.
    #[serde(serialize_with = "lossy_path")]
    folder: Option<PathBuf>,
    /// The HTML report, unless it could not be written.
    #[serde(serialize_with = "lossy_path")]
    report: Option<PathBuf>,
    /// Why it ended early, if it did.
    pub(crate) failure: Option<Error>,
    /// Why the drive did not pass, if it did not.
    pub(crate) not_passed: Option<Error>,
    /// What could not be put back afterwards.
    not_restored: Option<Error>,
    /// In place of the result's own text.
    #[serde(skip)]
    pub(crate) text: Option<String>,
    #[serde(skip)]
    cleanup: Cleanup,
    /// The guard's hold lasts until the cleanup is over.
    #[serde(skip)]
    hold: Option<Target>,
}

impl Outcome {
    /// Of a result that is not stored.
    pub(crate) fn new(analysed: Analysed) -> Self {
        let result = Review::new(analysed);
        Self {
            not_passed: require_sound(result.analysed()).and(result.judgement().require_pass()).err(),
            result,
            folder: None,
            report: None,
            failure: None,
            not_restored: None,
            text: None,
            cleanup: Cleanup::default(),
            hold: None,
        }
    }

    /// Of a result that was read rather than measured, and is now stored in `folder`.
    pub(crate) fn stored(review: result::Review, folder: &Path) -> Result<Self> {
        result::Journal::store(folder, &review)?;
        let ended = Ended { review, failure: None, cleanup: Cleanup::default() };
        Ok(Self::saved(ended, folder.to_owned(), None, page::write_own))
    }

    pub(crate) fn saved(ended: Ended, folder: PathBuf, hold: Option<Target>, save: Save) -> Self {
        let Ended { review, failure, cleanup } = ended;
        let failure = failure.or_else(|| lost_to_budget(&review)).or_else(|| lost_to_size(&review));
        let analysed = analyse(review);
        let failure = failure.or(save(&analysed, &folder).err()).map(|error| advise_resuming(error, &folder));
        let report = existing(folder.join(page::NAME));
        Self { folder: Some(folder), report, failure, cleanup, hold, ..Self::new(analysed) }
    }

    pub(crate) fn unsaved(Ended { review, failure, cleanup }: Ended, hold: Target) -> Self {
        let failure = failure.or_else(|| lost_to_size(&review));
        Self { failure, cleanup, hold: Some(hold), ..Self::new(analyse(review)) }
    }

    /// Sets a stripe against its first member, on a page in `folder`.
    pub(crate) fn beside(mut self, single: &Review, folder: &Path) -> Self {
        let report = folder.join(page::NAME);
        let written = page::write(&[self.result.analysed().clone(), single.analysed().clone()], &report);
        self.result.single = Some(Box::new(single.clone()));
        Self { report: existing(report), failure: self.failure.take().or(written.err()), ..self }
    }

    /// A check is told by its answers, and passes unless one of them is `fail`.
    pub(crate) fn of_check(self) -> Self {
        let analysed = self.result.analysed();
        let has_failed = self.result.check.as_ref().is_some_and(|check| check.verdict == Verdict::Fail);
        Self {
            text: analysed.check.as_ref().map(|check| check_text(analysed, check)),
            not_passed: has_failed.then(|| Error::failed("the drive failed the check")),
            ..self
        }
    }

    /// All that was measured, however the review ended.
    pub fn review(&self) -> &Review {
        &self.result
    }

    /// Where the result is stored. The check of a SMART report is stored only on request.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The HTML report, unless it could not be written.
    pub fn report(&self) -> Option<&Path> {
        self.report.as_deref()
    }

    /// Whether the drive passed what was asked of it.
    ///
    /// # Errors
    /// If it failed a check or its limits, a scan found data that cannot be read, or a fio job did not run.
    pub fn require_pass(&self) -> Result<()> {
        self.not_passed.clone().map_or(Ok(()), Err)
    }

    /// Puts back the settings that the plan changed, and lets go of the drive. It is done only once.
    ///
    /// # Errors
    /// What could not be put back.
    pub fn restore(&mut self) -> Result<()> {
        if let Err(error) = self.cleanup.perform() {
            self.not_restored =
                Some(self.folder.iter().fold(error, |error, folder| advise_resuming(error, folder)));
        }
        self.hold = None;
        self.not_restored.clone().map_or(Ok(()), Err)
    }

    /// Why the review ended early, if it did.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// [Restores](Self::restore) the drive, and gives the review if all went well.
    ///
    /// # Errors
    /// Why the review ended early, if it did; or else what could not be put back.
    pub fn finish(mut self) -> Result<Review> {
        let restored = self.restore();
        self.failure.map_or(restored.map(|()| self.result), Err)
    }
}

fn existing(report: PathBuf) -> Option<PathBuf> {
    report.metadata().is_ok_and(|file| file.len() > 0).then_some(report)
}

/// The forecast had room for some test, but the drive proved slower.
fn lost_to_budget(review: &result::Review) -> Option<Error> {
    let runs = review.latest_runs();
    let is_lost =
        runs.iter().any(TestRun::was_over_budget) && runs.iter().all(|run| run.status != Status::Done);
    is_lost.then(|| {
        Error::failed(format!("no test could finish in {}", review.header.plan.budget))
            .fix(message!("start a new review with a larger {Within} or {MaxWrite}, or a smaller {Size}"))
    })
}

/// The target had room for none of the tests.
fn lost_to_size(review: &result::Review) -> Option<Error> {
    let reasons = review.latest_runs().iter().map(|run| match &run.status {
        Status::Skipped(reason) if reason.is_for_size() => Some(reason),
        _ => None,
    });
    let first = *reasons.collect::<Option<Vec<_>>>()?.first()?;
    Some(Error::failed(format!("nothing was measured, as {first}")).fix(message!(
        "name a larger target or {Size}, or make the test smaller with {Set}; a size needs its unit, as in 2GB"
    )))
}

/// A scan goes on past errors, so they are its findings and not its failure. It may also be resumed, or be part of a plan.
fn require_readable(analysed: &Analysed) -> Result<()> {
    analysed.tests.iter().flat_map(|test| &test.findings).try_for_each(|finding| match &finding.fact {
        Fact::Scan(fact) if fact.is_damage() => Err(Error::failed("some data cannot be read")),
        Fact::Scan(ScanFact::LeftOut { why: SkipCause::Error(cause), .. }) => {
            Err(Error::failed(format!("some files could not be read: {cause}"))
                .fix("check the drive's connection and the kernel's log, and scan again"))
        }
        _ => Ok(()),
    })
}

/// Lost data fails a drive, with or without limits.
pub(crate) fn require_sound(analysed: &Analysed) -> Result<()> {
    require_readable(analysed)?;
    match analysed.flushed_data_loss() {
        Some(_) => Err(Error::failed("the drive did not keep data that it had acknowledged as safe")
            .coded(ErrorCode::WrongData)),
        None => Ok(()),
    }
}

/// Only an interruption, and a power cut that a test was waiting for, get this advice.
pub(crate) fn advise_resuming(error: Error, folder: &Path) -> Error {
    let advice = match error.kind() {
        ErrorKind::Interrupted => "what was measured is kept; go on with",
        _ if error.code() == ErrorCode::Disconnected && error.advice().is_none() => {
            "that is how a round ends; give the drive its power back, and check it with"
        }
        _ => return error,
    };
    // A name that starts with a dash would pass for a flag.
    let is_dashed = folder.as_os_str().as_encoded_bytes().starts_with(b"-");
    let folder = if is_dashed { Path::new(".").join(folder) } else { folder.to_owned() };
    let folder = as_argument(&folder.display().to_string());
    error.fix(format!("{advice} `ssdlab resume{folder}`"))
}

impl ToText for Outcome {
    fn styled(&self) -> String {
        self.text.clone().unwrap_or_else(|| self.result.styled())
    }

    fn styled_briefly(&self) -> String {
        self.text.clone().unwrap_or_else(|| self.result.styled_briefly())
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
