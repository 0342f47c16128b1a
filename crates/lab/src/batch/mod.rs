//! Several drives in one review: each has its own result, thread and fate.

mod forecast;
mod outcome;
mod setup;

use std::path::PathBuf;
use std::thread;

pub use forecast::BatchForecast;
pub use outcome::{BatchOutcome, BatchResult};
pub use setup::Batch;
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::result::{self, Journal};
use ssdlab_runner::OtherDrives;

use crate::prepared::{Prepared, Work};
use crate::{Ask, Progress, Results, Resume, Stop, page};

/// A batch of which every drive is open and held, and none has been written to.
#[derive(Debug)]
#[must_use]
pub struct PreparedBatch {
    drives: Vec<Prepared>,
    in_turn: bool,
    folder: PathBuf,
    /// The drives that cannot go on.
    left_behind: Vec<Finished>,
}

/// How one drive's part ended.
#[derive(Debug)]
struct Finished {
    name: String,
    /// Why it ended early, and what could not be put back afterwards.
    errors: Vec<Error>,
}

impl Resume {
    /// Takes up every drive of a batch that is not done. `None` if the folder holds no batch, which
    /// [`prepare`](Self::prepare) is for.
    ///
    /// # Errors
    /// If some drives have work left, and none of them can go on.
    pub fn prepare_batch(&self, ask: Ask) -> Result<Option<PreparedBatch>> {
        let folders = Results::of_batch(&self.result).paths;
        let (mut drives, mut left_behind, mut in_turn) = (Vec::new(), Vec::new(), false);
        for folder in &folders {
            let header = result::read_header(folder)?;
            in_turn |= header.batch.is_some_and(|batch| batch.in_turn);
            let at_once = header.batch.map_or(1, result::Batch::at_once);
            match (Self { result: folder.clone(), ..self.clone() }).prepare_among(at_once, ask) {
                Ok(prepared) if prepared.work.target().is_none() => {}
                Ok(prepared) => drives.push(prepared),
                Err(error) => left_behind.push(Finished { name: header.label, errors: vec![error] }),
            }
        }
        if drives.is_empty() && !left_behind.is_empty() {
            return Err(all_refusals(left_behind.into_iter().flat_map(|drive| drive.errors).collect()));
        }
        Ok((!folders.is_empty()).then(|| PreparedBatch {
            drives,
            in_turn,
            folder: self.result.clone(),
            left_behind,
        }))
    }
}

impl PreparedBatch {
    /// What is left to run will cost this.
    pub fn forecast(&self) -> BatchForecast {
        let cannot_go_on = |drive: &Finished| format!("{} cannot go on: {}.", drive.name, drive.errors[0]);
        BatchForecast {
            drives: self.drives.iter().map(|drive| drive.forecast.clone()).collect(),
            in_turn: self.in_turn,
            notices: self.left_behind.iter().map(cannot_go_on).collect(),
        }
    }

    /// Runs every drive, and puts each in order as soon as it is done. `observer` makes what watches a drive, from
    /// the drive's name.
    ///
    /// # Errors
    /// Only if the results cannot be made or read back. What ends a drive's review early is in the outcome.
    pub fn run<O: FnMut(&Progress) + Send>(
        self,
        stop: &Stop,
        mut observer: impl FnMut(&str) -> O,
    ) -> Result<BatchOutcome> {
        let mut drives = self.drives;
        for drive in &mut drives {
            if let Work::Review(part, journal) = &mut drive.work {
                *journal = Some(Journal::create(&part.folder, &part.header)?);
            }
        }
        if !self.in_turn {
            let targets: Vec<_> = drives.iter().filter_map(|drive| drive.work.target()).collect();
            let other_drives = OtherDrives::of_each(&targets);
            assert_eq!(other_drives.len(), drives.len(), "every drive that has work has a target");
            drives.iter_mut().zip(other_drives).for_each(|(drive, others)| drive.other_drives = Some(others));
        }
        let jobs = drives.into_iter().map(|drive| {
            let name = drive.forecast.header.label.clone();
            let (observe, stop) = (observer(&name), Stop(stop.0.beside()));
            (name, move || run_one(drive, &stop, observe))
        });
        let mut finished: Vec<Finished> = match self.in_turn {
            true => jobs.map(|(name, job)| Finished { name, errors: job() }).collect(),
            false => side_by_side(jobs),
        };
        finished.extend(self.left_behind);
        BatchOutcome::new(&self.folder, &finished)
    }
}

fn side_by_side(jobs: impl Iterator<Item = (String, impl FnOnce() -> Vec<Error> + Send)>) -> Vec<Finished> {
    thread::scope(|scope| {
        let threads: Vec<_> =
            jobs.map(|(name, job)| (name, thread::Builder::new().spawn_scoped(scope, job))).collect();
        let finish = |(name, thread): (String, std::io::Result<thread::ScopedJoinHandle<_>>)| {
            let errors = match thread.map(thread::ScopedJoinHandle::join) {
                Ok(Ok(errors)) => errors,
                Ok(Err(_)) => vec![Error::failed("its review crashed")],
                Err(cause) => {
                    vec![
                        Error::failed(format!("cannot start a thread: {cause}"))
                            .fix(message!("use {InTurn}")),
                    ]
                }
            };
            Finished { name, errors }
        };
        threads.into_iter().map(finish).collect()
    })
}

fn run_one(drive: Prepared, stop: &Stop, observe: impl FnMut(&Progress)) -> Vec<Error> {
    // The page of the whole batch waits for the end, as making it would take the processor from the others.
    match stop.0.check().and_then(|()| drive.run_and_save(stop, observe, page::write_own)) {
        Ok(mut outcome) => outcome.failure.take().into_iter().chain(outcome.restore().err()).collect(),
        Err(error) => vec![error],
    }
}

/// So that one reading tells all that must be put right.
fn all_refusals(mut errors: Vec<Error>) -> Error {
    errors.dedup();
    if errors.len() == 1 {
        return errors.remove(0);
    }
    let lines: String = errors.iter().map(|error| format!("\n  {error}")).collect();
    Error::input(format!("nothing was written, as {} targets were refused:{lines}", errors.len()))
}
