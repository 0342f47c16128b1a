//! The one job that the app runs at a time. It belongs to no tab, so any tab can follow it, answer it or stop it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde::Serialize;
use ssdlab_lab::*;

use super::locked;
use super::routes::Problem;
use crate::cli::output;

/// A question that nobody answers would hold the drive for ever.
const PATIENCE: Duration = Duration::from_secs(600);
/// As much as the main thread has, on which the command runs its jobs.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Desk {
    state: Mutex<State>,
    answered: Condvar,
}

#[derive(Default)]
struct State {
    job: Option<Job>,
    stop: Stop,
    thread: Option<JoinHandle<()>>,
    /// How many questions have been asked, so that an answer can name its own.
    questions: u64,
    answer: Option<String>,
}

/// The running job, or else the last.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Job {
    /// From 1.
    pub number: u64,
    /// Of its result in the library, which is there once it has begun to measure.
    pub id: String,
    pub is_active: bool,
    is_stopping: bool,
    question: Option<Asked>,
    /// What the user should know besides, such as the password of an erase.
    notices: Vec<String>,
    /// What ended it, if its result cannot tell that.
    problem: Option<Problem>,
}

#[derive(Debug, Clone, Serialize)]
struct Asked {
    number: u64,
    risk: Risk,
    /// After a no, the job goes on and only reads.
    reads_otherwise: bool,
}

impl Desk {
    pub fn job(&self) -> Option<Job> {
        locked(&self.state).job.clone()
    }

    /// Call this on a thread of normal priority, which the job inherits.
    pub fn start(self: &Arc<Self>, id: String, request: Request) -> Result<Job> {
        let mut state = locked(&self.state);
        if state.job.as_ref().is_some_and(|job| job.is_active) {
            return Err(Error::input(
                "another test is running, and two at once would spoil each other's figures",
            )
            .coded(ErrorCode::InUse)
            .fix("wait for its end, or stop it"));
        }
        let (desk, stop) = (Arc::clone(self), Stop::new());
        state.stop = stop.clone();
        let work = move || {
            let ended = catch_unwind(AssertUnwindSafe(|| desk.perform(&request, &stop)));
            let error = ended.unwrap_or_else(|_| Err(Error::failed("the test crashed"))).err();
            let is_wanted = |error: &Error| comes_of_stopping(error, &stop);
            desk.change(|job| {
                (job.is_active, job.problem) = (false, error.filter(|own| !is_wanted(own)).map(Problem::from))
            });
        };
        state.thread =
            Some(thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(Error::failed)?);
        let number = state.job.as_ref().map_or(1, |job| job.number + 1);
        let job = Job {
            number,
            id,
            is_active: true,
            is_stopping: false,
            question: None,
            notices: Vec::new(),
            problem: None,
        };
        Ok(state.job.insert(job).clone())
    }

    fn perform(&self, request: &Request, stop: &Stop) -> Result<()> {
        let reads_otherwise = matches!(request, Request::Check(check) if !check.thorough);
        let tell = |update: Update| {
            if let Update::Progress { progress: Progress { event: Event::Notice { text, .. }, .. }, .. } =
                update
            {
                output::note(&text);
                self.change(|job| job.notices.push(text));
            }
        };
        let ask = |question: &Question| self.ask(question, reads_otherwise);
        match request.perform(Some(&ask), stop, tell)? {
            Reply::Outcome(mut outcome) => {
                let is_recorded =
                    outcome.review().tests.iter().any(|test| matches!(test.status, Status::Failed(_)));
                outcome.restore().inspect_err(|own| output::note(&format!("warning: {own}.")))?;
                outcome
                    .failure()
                    .filter(|own| !is_recorded || own.code() == ErrorCode::NoRoom)
                    .cloned()
                    .map_or(Ok(()), Err)
            }
            Reply::BatchOutcome(outcome) => outcome.failure.map_or(Ok(()), Err),
            _ => Ok(()),
        }
    }

    /// Waits for a tab to answer. No answer stops the job.
    fn ask(&self, question: &Question, reads_otherwise: bool) -> Option<String> {
        let mut state = locked(&self.state);
        state.questions += 1;
        let asked = Asked { number: state.questions, risk: question.risk.clone(), reads_otherwise };
        (state.job.as_mut()?.question, state.answer) = (Some(asked), None);
        let is_open = |state: &mut State| state.answer.is_none() && !state.stop.is_requested();
        let (mut state, _) = self.answered.wait_timeout_while(state, PATIENCE, is_open).ok()?;
        state.job.as_mut()?.question = None;
        let answer = state.answer.take().filter(|_| !state.stop.is_requested());
        if answer.is_none() {
            state.stop.request();
        }
        answer
    }

    /// The guard judges what was typed.
    pub fn answer(&self, number: u64, typed: String) -> Result<()> {
        let mut state = locked(&self.state);
        let open = state.job.as_mut().and_then(|job| job.question.take_if(|asked| asked.number == number));
        open.ok_or_else(|| Error::input("that question is no longer open").coded(ErrorCode::InUse))?;
        state.answer = Some(typed);
        self.answered.notify_all();
        Ok(())
    }

    /// Only the job of this number, as a tab may be out of date.
    pub fn stop(&self, number: u64) {
        let state = &mut *locked(&self.state);
        if let Some(job) = state.job.as_mut().filter(|job| job.number == number && job.is_active) {
            job.is_stopping = true;
            state.stop.request();
            self.answered.notify_all();
        }
    }

    /// Stops the job, and waits for it.
    pub fn close(&self) {
        self.job().inspect(|job| self.stop(job.number));
        let thread = locked(&self.state).thread.take();
        let _ = thread.map(JoinHandle::join);
    }

    fn change(&self, change: impl FnOnce(&mut Job)) {
        locked(&self.state).job.as_mut().map(change);
    }
}

/// Stop also answers an open question with a no. Any other error, such as a setting that could not be put back, is news.
fn comes_of_stopping(error: &Error, stop: &Stop) -> bool {
    let is_refusal = matches!(error.code(), ErrorCode::NeedsConsent | ErrorCode::NeedsDestroy);
    error.kind() == ErrorKind::Interrupted || (is_refusal && stop.is_requested())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_that_was_not_put_back_is_told_after_stop() {
        let stop = Stop::new();
        stop.request();
        assert!(comes_of_stopping(&Error::interrupted(), &stop));
        assert!(comes_of_stopping(&Error::input("no").coded(ErrorCode::NeedsConsent), &stop));
        assert!(!comes_of_stopping(&Error::failed("its write cache may still be off"), &stop));
    }
}
