//! Going on with a review, on the same drive wherever it now is.

use std::ffi::OsString;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_device::{Consent, ConsentRule, io};
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::result::{self, Journal, Member, Review, Status, TargetKind};
use ssdlab_runner as runner;
use ssdlab_runner::target::{Options, Target};

use crate::addition::{check_same_drive, size_to_reopen};
use crate::forecast::TestForecast;
use crate::prepared::{Work, meter_to_go_on, open_meter};
use crate::review::read_one;
use crate::{Ask, Engine, Forecast, Prepared, Results, Safety, power_cut};

/// A review that was interrupted, with the choices of `ssdlab resume`.
#[must_use]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Resume {
    /// The result folder of the review, or the folder of a whole batch
    #[cfg_attr(feature = "cli", arg(value_name = "DIR"))]
    pub result: PathBuf,
    /// The review's power meter, needed again if it is a command: a stored command is never run
    #[cfg_attr(feature = "cli", arg(long))]
    pub meter: Option<String>,
    /// How requests reach the kernel, if the review's own engine no longer works [default: that one]
    #[cfg_attr(feature = "cli", arg(long, value_enum))]
    pub engine: Option<Engine>,
    /// After checking a power-cut test, write again, for another cut
    #[cfg_attr(feature = "cli", arg(long))]
    pub again: bool,
    /// Make more cuts with this command, which is run with `off` or `on` after it: a stored command is never run
    #[cfg_attr(feature = "cli", arg(long, value_name = "COMMAND"))]
    pub power_switch: Option<String>,
    /// What may be lost
    #[cfg_attr(feature = "cli", command(flatten))]
    pub safety: Safety,
}

impl Resume {
    /// The review whose result is in this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { result: folder.into(), ..Self::default() }
    }

    /// Gives up the drive or file with this ID again, as `--destroy` does.
    pub fn destroy(mut self, id: impl Into<String>) -> Self {
        self.safety.destroy.push(id.into());
        self
    }

    /// Writes beside other files where that needs a yes, as `--yes` does. A fake drive can lose those files.
    pub fn write_beside_files(mut self) -> Self {
        self.safety.yes = true;
        self
    }

    /// What is left to run would cost this: for the review, or for each drive of a batch that can go on. It changes
    /// nothing, and needs no consent.
    ///
    /// # Errors
    /// As for [`prepare`](Self::prepare), if no drive can go on.
    pub fn forecast(&self) -> Result<Vec<Forecast>> {
        let batch = Some(Results::of_batch(&self.result).paths).filter(|batch| !batch.is_empty());
        let look = |folder: &PathBuf| {
            let mut stored = read_one(folder)?;
            if stored.is_complete() || stored.header.target.members.is_empty() {
                return Ok(None);
            }
            stored.header.plan = runner::plan_to_resume(&stored, &Cancel::default())?;
            let target = self.reopen(&stored, None, true)?;
            Ok(Some(Forecast::new(&stored.header, &target, TestForecast::each(&stored, &target, &[]), 1)))
        };
        let all: Vec<Result<Option<Forecast>>> =
            batch.unwrap_or_else(|| vec![self.result.clone()]).iter().map(look).collect();
        let able: Vec<Forecast> = all.iter().flatten().flatten().cloned().collect();
        all.into_iter().find_map(Result::err).filter(|_| able.is_empty()).map_or(Ok(able), Err)
    }

    /// Finds the drive and the inputs that the review began with, and opens the drive through the guard. A review
    /// that is complete needs neither, and running it only writes its report again.
    ///
    /// # Errors
    /// If there is no result there, or the drive or an input is gone, has changed or is refused.
    pub fn prepare(&self) -> Result<Prepared> {
        self.prepare_asking(None)
    }

    /// The same as [`prepare`](Self::prepare), with someone to ask for the consent that is missing.
    pub fn prepare_asking(&self, ask: Ask) -> Result<Prepared> {
        self.prepare_among(1, ask)
    }

    /// `at_once` drives share the machine's memory.
    pub(crate) fn prepare_among(&self, at_once: u32, ask: Ask) -> Result<Prepared> {
        let prepared =
            |work, forecast, meter| Prepared::new(work, forecast, &self.result, meter, &self.safety);
        let stored = self.to_go_on(read_one(&self.result)?)?;
        if stored.is_complete() {
            let forecast = Forecast::of_nothing(&stored.header);
            return Ok(prepared(Work::Nothing(stored), forecast, None));
        }
        let journal = Journal::reopen(&self.result)?;
        // Read again under the lock, in case the review was still running a moment ago.
        let mut stored = self.to_go_on(result::read(&self.result)?)?;
        if stored.header.target.members.is_empty() {
            return Err(Error::input(format!(
                "{} does not say what was being tested",
                self.result.display()
            ))
            .fix("start a new review"));
        }
        let meter = open_meter(meter_to_go_on(self.meter.as_deref(), &stored.header)?)?;
        let plan = runner::plan_to_resume(&stored, &Cancel::default())?;
        let target = self.reopen(&stored, ask, false)?;
        runner::check_memory(&plan, &target.info, at_once)?;
        let only_checks = self.only_checks(&stored);
        // The forecast needs the inputs where they are now, and the result names them as it always has.
        let (mut forecast, plan) = if target.info.read_only && only_checks {
            (Forecast::of_nothing(&stored.header), plan)
        } else {
            let own_plan = std::mem::replace(&mut stored.header.plan, plan);
            let forecast =
                Forecast::new(&stored.header, &target, TestForecast::each(&stored, &target, &[]), 1);
            (forecast, std::mem::replace(&mut stored.header.plan, own_plan))
        };
        if !only_checks {
            forecast.notices.extend(power_cut::warnings(&plan, &target.info, &self.result));
        }
        let work = Work::Resume { target, stored, plan, journal, only_checks };
        Ok(prepared(work, forecast, meter).switched_by(self.power_switch.as_deref()))
    }

    fn wants_more_cuts(&self) -> bool {
        self.again || self.power_switch.is_some()
    }

    fn only_checks(&self, review: &Review) -> bool {
        review.awaits_cut_check() && !self.wants_more_cuts() && !review.is_simulated()
    }

    /// With its power-cut test open again, if more cuts are asked for.
    fn to_go_on(&self, mut review: Review) -> Result<Review> {
        if !self.wants_more_cuts() {
            return Ok(review);
        }
        let tests = &review.header.plan.tests;
        let last = review.runs.last_mut().filter(|run| tests[run.test].power_cut().is_some());
        let last = last.ok_or_else(|| {
            Error::input(format!("{} does not end with a power-cut test", self.result.display()))
                .fix(message!("leave out {Again} and {PowerSwitch}"))
        })?;
        last.status = Status::Pending;
        Ok(review)
    }

    fn reopen(&self, review: &Review, ask: Ask, dry_run: bool) -> Result<Target> {
        let stored = &review.header.target;
        let kept_in: Vec<Option<PathBuf>> = stored.members.iter().map(power_cut::find_folder).collect();
        let locate = |(member, kept_in): (&Member, &Option<PathBuf>)| match (member.kind, kept_in) {
            (TargetKind::Device, _) => ssdlab_device::find(member.identity.as_listed()).map(OsString::from),
            (TargetKind::Simulated, _) => {
                runner::simulation_to_resume(review, &member.spec, &Cancel::default()).map(OsString::from)
            }
            (TargetKind::Folder, Some(folder)) => Ok(folder.into()),
            (TargetKind::Folder | TargetKind::File, _) if !member.path().exists() => {
                Err(Error::input(format!("{}, which was being tested, is gone", member.spec))
                    .fix("mount or restore it first"))
            }
            _ => Ok(member.path().into()),
        };
        let members = stored.members.iter().zip(&kept_in).map(locate).collect::<Result<Vec<_>>>()?;
        let check = review.header.check.as_ref();
        let plan = &review.header.plan;
        let rule =
            check.map_or(power_cut::consent_rule(plan), |check| ConsentRule::of_check(check.is_thorough));
        let only_reads = self.only_checks(review) && runner::finished_runs(review) + 1 == review.runs.len();
        if plan.cuts_power() && !only_reads {
            let paths: Vec<PathBuf> =
                members.iter().filter(|_| !review.is_simulated()).map(PathBuf::from).collect();
            power_cut::check_setup(plan, &paths, &self.result, self.power_switch.is_some())?;
        }
        let options = Options {
            size: size_to_reopen(stored),
            stripe: stored.stripe,
            end_to_end: if stored.is_end_to_end() { &members } else { &[] },
            engine: self.engine.map_or_else(|| io::Engine::named(&stored.engine), Engine::chosen),
            writes: !stored.read_only && !only_reads,
            kept_file: stored.members.iter().find_map(|member| member.kept_file.clone()),
            keeps_folder_as_it_is: stored.read_only,
            consent: Consent { rule, ..self.safety.consent(Some(&self.result), ask) },
            seed: review.header.seed,
            dry_run,
            ..Options::default()
        };
        if stored
            .members
            .iter()
            .zip(&kept_in)
            .any(|(own, folder)| own.kept_file.is_some() && folder.is_none())
        {
            // An empty mount point must not pass for a drive that has lost the file.
            let look = Options {
                size: options.size,
                stripe: options.stripe,
                kept_file: options.kept_file.clone(),
                ..Options::default()
            };
            let now = Target::open_members(&stored.spec, &members, &look)?.info;
            check_same_drive(review, &now, ssdlab_device::system().host.as_deref()).map_err(|_| {
                Error::input(format!("the test file is not in {}, and that folder is not on the drive that was being tested", stored.spec))
                    .fix("mount that drive again; if it cannot be mounted, the power cut has damaged its filesystem")
            })?;
        }
        let mut target = Target::open_members(&stored.spec, &members, &options)?;
        target.info.size_asked = stored.size_asked;
        if target.info.capacity != stored.capacity {
            let (then, now) = (stored.capacity, target.info.capacity);
            return Err(Error::input(format!("{} held {then}, and now holds {now}", stored.spec))
                .fix("start a new review"));
        }
        for (then, now) in stored.members.iter().zip(&target.info.members) {
            let (was, is) = (then.identity.as_listed(), &now.identity);
            let is_same = then.kind == now.kind && was.serial == is.serial && was.model == is.model;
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
