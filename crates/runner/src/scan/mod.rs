//! Reads a whole target, or the files in a folder, and writes nothing.

mod files;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod folder;
mod tree;

use std::sync::Arc;

use ssdlab_model::error::Result;
use ssdlab_model::plan::Tag;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, ScanFacts};

pub use self::tree::bytes_in;
use super::copy::watch::watch;
use super::pace::Pace;
use super::{Conditions, Runner};
use crate::engine::Scanner;

impl Runner<'_> {
    pub(super) fn run_scan(&mut self, tag: &Tag) -> Result<()> {
        let (info, activity) = (&self.target.info, Activity::Scan(ScanFacts::default()));
        self.pace = Some(Pace::of(info.capacity.0));
        let journal = self.log.listen_for_damage();
        let scanned = match self.target.folder() {
            Some(folder) => self.record(tag, activity, &Conditions::default(), |recording| {
                let device = Arc::clone(&recording.runner.target.devices[0]);
                let scanned = watch(recording, Op::Read, move |progress| {
                    Ok(files::scan(&folder, &*device, progress, journal))
                })?;
                let measurement = &mut recording.measurement;
                (measurement.activity, measurement.evidence.sent_read) =
                    (Activity::Scan(scanned.facts), scanned.sent);
                // Files with holes are not timed.
                measurement.evidence.unwritten_percent = Some(0.0);
                scanned.ending
            }),
            None => {
                let jobs = vec![Scanner::job(info.capacity, info.sector, journal)];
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
