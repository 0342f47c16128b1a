//! Reads a whole target, or the files in a folder, and writes nothing.

mod files;

use ssdlab_model::error::Result;
use ssdlab_model::plan::Tag;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, ScanFacts};

pub use self::files::{bytes_in, largest_file};
use super::copy::watch::watch;
use super::pace::Pace;
use super::{Conditions, Runner};
use crate::engine::Scanner;

impl Runner<'_> {
    pub(super) fn run_scan(&mut self, tag: &Tag) -> Result<()> {
        let (info, activity) = (&self.target.info, Activity::Scan(ScanFacts::default()));
        self.pace = Some(Pace::of(info.capacity.0));
        let scanned = match self.target.folder() {
            Some(folder) => self.record(tag, activity, &Conditions::default(), |recording| {
                let facts = watch(recording, Op::Read, move |progress| files::scan(&folder, progress))?;
                recording.measurement.activity = Activity::Scan(facts);
                // Files with holes are not timed.
                recording.measurement.evidence.unwritten_percent = Some(0.0);
                Ok(())
            }),
            None => {
                let jobs = vec![Scanner::job(info.capacity, info.sector)];
                self.drive(tag, activity, jobs, Conditions::default(), |measurement, sources| {
                    let facts = sources.into_iter().next().map(Scanner::into_facts);
                    measurement.activity = Activity::Scan(facts.unwrap_or_default());
                })
            }
        };
        self.pace = None;
        scanned.map(drop)
    }
}
