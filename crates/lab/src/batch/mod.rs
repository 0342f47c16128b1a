//! Several drives in one review: each has its own result, thread and fate.

mod setup;

use std::path::PathBuf;
use std::thread;

pub use setup::BatchSetup;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result::{self, Journal};
use ssdlab_runner::OtherDrives;
use ssdlab_runner::target::Target;

use super::prepared::{Prepared, Work};
use super::{Forecast, Progress, Results, Resume, Stop};
use crate::page;

/// Every drive is open and held, and none has been written to.
pub struct PreparedBatch {
    drives: Vec<Prepared>,
    in_turn: bool,
    pub folder: PathBuf,
    /// The drives that cannot go on, each with the reason.
    pub left_behind: Vec<(String, Error)>,
}

/// How one drive's part ended.
pub struct Finished {
    pub name: String,
    /// Why it ended early, and what could not be put back afterwards.
    pub errors: Vec<Error>,
}

impl PreparedBatch {
    /// Takes up every drive of the batch in `resume`'s folder that is not done. `None` if that is no batch.
    pub fn resume(resume: &Resume) -> Result<Option<Self>> {
        let folders = Results::of_batch(&resume.folder).paths;
        let mut batch = Self {
            drives: Vec::new(),
            in_turn: false,
            folder: resume.folder.clone(),
            left_behind: Vec::new(),
        };
        for folder in &folders {
            let header = result::read_header(folder)?;
            batch.in_turn |= header.batch.is_some_and(|batch| batch.in_turn);
            match (Resume { folder: folder.clone(), is_one_of_several: true, ..resume.clone() }).prepare() {
                Ok(Prepared { work: Work::Nothing(_), .. }) => {}
                Ok(prepared) => batch.drives.push(prepared),
                Err(error) => batch.left_behind.push((header.label, error)),
            }
        }
        if batch.drives.is_empty() && !batch.left_behind.is_empty() {
            return Err(all_refusals(batch.left_behind.into_iter().map(|(_, error)| error).collect()));
        }
        Ok((!folders.is_empty()).then_some(batch))
    }

    pub fn forecasts(&self) -> Vec<&Forecast> {
        self.drives.iter().map(Prepared::forecast).collect()
    }

    pub fn is_in_turn(&self) -> bool {
        self.in_turn
    }

    /// `observer` makes what watches a drive, from its name. Each drive is put in order as soon as it is done.
    pub fn run<O: FnMut(&Progress) + Send>(
        self,
        stop: &Stop,
        mut observer: impl FnMut(&str) -> O,
    ) -> Result<Vec<Finished>> {
        let mut drives = self.drives.into_iter().map(begin).collect::<Result<Vec<_>>>()?;
        if !self.in_turn {
            let other_drives = OtherDrives::of_each(&drives.iter().filter_map(target).collect::<Vec<_>>());
            assert_eq!(other_drives.len(), drives.len(), "every drive that has work has a target");
            drives
                .iter_mut()
                .zip(other_drives)
                .for_each(|(drive, other_drives)| drive.other_drives = Some(other_drives));
        }
        let mut job = |drive: Prepared| {
            let name = drive.forecast.header.label.clone();
            let (observe, stop) = (observer(&name), Stop(stop.0.beside()));
            (name, move || run_one(drive, &stop, observe))
        };
        if self.in_turn {
            return Ok(drives
                .into_iter()
                .map(&mut job)
                .map(|(name, job)| Finished { name, errors: job() })
                .collect());
        }
        Ok(thread::scope(|scope| {
            let start = |(name, job)| (name, thread::Builder::new().spawn_scoped(scope, job));
            let threads: Vec<_> = drives.into_iter().map(&mut job).map(start).collect();
            let finish = |(name, thread): (String, std::io::Result<thread::ScopedJoinHandle<_>>)| {
                let errors = match thread.map(thread::ScopedJoinHandle::join) {
                    Ok(Ok(errors)) => errors,
                    Ok(Err(_)) => vec![Error::failed("its review crashed")],
                    Err(cause) => {
                        vec![Error::failed(format!("cannot start a thread: {cause}")).fix("use --in-turn")]
                    }
                };
                Finished { name, errors }
            };
            threads.into_iter().map(finish).collect()
        }))
    }
}

fn target(drive: &Prepared) -> Option<&Target> {
    match &drive.work {
        Work::Review(part) | Work::Begun(part, _) => Some(&part.target),
        Work::Resume { target, .. } => Some(target),
        Work::Scaling { .. } | Work::Add { .. } | Work::Nothing(_) => None,
    }
}

fn begin(drive: Prepared) -> Result<Prepared> {
    let Work::Review(part) = drive.work else { return Ok(drive) };
    let journal = Journal::create(&part.folder, &part.header)?;
    Ok(Prepared { work: Work::Begun(part, journal), ..drive })
}

fn run_one(drive: Prepared, stop: &Stop, observe: impl FnMut(&Progress)) -> Vec<Error> {
    let is_ready = stop.0.check().and_then(|()| target(&drive).map_or(Ok(()), Target::ready_for_writes));
    // The page of the whole batch waits for the end, as making it would take the processor from the others.
    match is_ready.and_then(|()| drive.run_and_save(stop, observe, page::write_own)) {
        Ok(mut outcome) => {
            outcome.failure.take().into_iter().chain(outcome.aftercare.perform().err()).collect()
        }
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
