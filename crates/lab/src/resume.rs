//! Going on with a review, on the same drive wherever it now is.

use std::ffi::OsString;
use std::path::PathBuf;

use ssdlab_device::io::Engine;
use ssdlab_device::{Consent, Wariness};
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result::{self, Journal, Member, Review, TargetKind};
use ssdlab_runner as runner;
use ssdlab_runner::target::{Options, Target};

use super::access::Access;
use super::addition::size_to_reopen;
use super::prepared::{Prepared, Work, meter_to_go_on, open_meter};
use super::review::read_one;
use super::{Forecast, TestForecast};

/// A review that was interrupted, with the choices of `ssdlab resume`.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Resume {
    pub folder: PathBuf,
    /// Needed again if it is a command: a stored command is never run.
    pub meter: Option<String>,
    /// Use the engine of `access` rather than the review's own.
    pub changes_engine: bool,
    pub access: Access,
    /// It goes on together with the rest of its batch.
    pub is_one_of_several: bool,
}

impl Resume {
    /// The review whose result is in this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    /// Gives up the drive or file with this ID again, as `--destroy` does.
    pub fn destroy(mut self, id: impl Into<String>) -> Self {
        self.access.destroy.push(id.into());
        self
    }

    /// Writes beside other files where that needs a yes, as `--yes` does. A fake drive can lose those files.
    pub fn write_beside_files(mut self) -> Self {
        self.access.yes = true;
        self
    }

    /// Finds the drive and the inputs that the review began with, and opens the drive through the guard. A review
    /// that is complete needs neither, and running it only writes its report again.
    ///
    /// # Errors
    /// If there is no result there, or the drive or an input is gone, has changed or is refused.
    pub fn prepare(&self) -> Result<Prepared> {
        let prepared = |work, forecast, meter| Prepared {
            work,
            forecast,
            out: self.folder.clone(),
            meter,
            io_timeout: self.access.io_timeout(),
            other_drives: None,
        };
        let stored = read_one(&self.folder)?;
        if stored.is_complete() {
            let forecast = Forecast::of_nothing(&stored.header);
            return Ok(prepared(Work::Nothing(stored), forecast, None));
        }
        let journal = Journal::reopen(&self.folder)?;
        // Read again under the lock, in case the review was still running a moment ago.
        let mut stored = result::read(&self.folder)?;
        if stored.header.target.members.is_empty() {
            return Err(Error::input(format!(
                "{} does not say what was being tested",
                self.folder.display()
            ))
            .fix("start a new review"));
        }
        let meter = open_meter(meter_to_go_on(self.meter.as_deref(), &stored.header)?)?;
        let plan = runner::plan_to_resume(&stored, &Cancel::default())?;
        let target = self.reopen(&stored)?;
        let at_once =
            stored.header.batch.filter(|_| self.is_one_of_several).map_or(1, result::Batch::at_once);
        runner::check_memory(&plan, &target.info, at_once)?;
        // The forecast needs the inputs where they are now, and the result names them as it always has.
        let own_plan = std::mem::replace(&mut stored.header.plan, plan);
        let forecast = Forecast::new(&stored.header, &target, TestForecast::each(&stored, &target), 1);
        let plan = std::mem::replace(&mut stored.header.plan, own_plan);
        Ok(prepared(Work::Resume { target, stored, plan, journal }, forecast, meter))
    }

    fn reopen(&self, review: &Review) -> Result<Target> {
        let stored = &review.header.target;
        let locate = |member: &Member| match member.kind {
            TargetKind::Device => ssdlab_device::find(&member.identity).map(OsString::from),
            TargetKind::Simulated => {
                runner::simulation_to_resume(review, &member.spec, &Cancel::default()).map(OsString::from)
            }
            TargetKind::Folder | TargetKind::File if !member.path().exists() => {
                Err(Error::input(format!("{}, which was being tested, is gone", member.spec))
                    .fix("mount or restore it first"))
            }
            _ => Ok(member.path().into()),
        };
        let members = stored.members.iter().map(locate).collect::<Result<Vec<_>>>()?;
        let own_engine = Engine::named(&stored.engine);
        let check = review.header.check.as_ref();
        let wariness = check.map(|check| Wariness::of_check(check.is_thorough)).unwrap_or_default();
        let options = Options {
            size: size_to_reopen(stored),
            stripe: stored.stripe,
            end_to_end: if stored.is_end_to_end() { &members } else { &[] },
            engine: if self.changes_engine { self.access.engine } else { own_engine },
            writes: !stored.read_only,
            keeps_folder_as_it_is: stored.read_only,
            consent: Consent { wariness, ..self.access.consent(Some(&self.folder)) },
            seed: review.header.seed,
            is_one_of_several: self.is_one_of_several,
            ..Options::default()
        };
        let mut target = Target::open_members(&stored.spec, &members, &options)?;
        target.info.size_asked = stored.size_asked;
        if target.info.capacity != stored.capacity {
            let (then, now) = (stored.capacity, target.info.capacity);
            return Err(Error::input(format!("{} held {then}, and now holds {now}", stored.spec))
                .fix("start a new review"));
        }
        for (then, now) in stored.members.iter().zip(&target.info.members) {
            let is_same = then.kind == now.kind
                && then.identity.serial == now.identity.serial
                && then.identity.model == now.identity.model;
            if !is_same {
                return Err(Error::input(format!(
                    "{} is no longer on the drive that was being tested",
                    now.spec
                ))
                .fix("connect and mount that drive again, or start a new review"));
            }
        }
        Ok(target)
    }
}
