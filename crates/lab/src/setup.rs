//! Describing a review, and getting it ready.

use std::path::{Path, PathBuf};

use ssdlab_device::Place;
use ssdlab_formats::import;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::limits::Limit;
use ssdlab_model::plan::{self, Budget, Plan, Selection, Step};
use ssdlab_model::result::{Batch, Folded, Header, Journal, Origin, Record, Review, TargetKind};
use ssdlab_model::target::TargetName;
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_runner as runner;
use ssdlab_runner::target::{Options, Target};

use super::access::Access;
use super::limits::{check_names, check_on_target};
use super::prepared::{Part, Prepared, SINGLE, STRIPE, Work, meter_to_go_on, open_meter};
use super::review::{folder_of, read_one};
use super::{Forecast, TestForecast, addition};
use crate::destination::check_result_folder;

/// A review that is yet to run, with the choices of `ssdlab review`.
///
/// ```no_run
/// let prepared = ssdlab::Setup::new("/mnt/ssd").only("four-corners").out("result").prepare()?;
/// let review = prepared.run(&ssdlab::Stop::new(), |_| {})?.finish()?;
/// println!("{}", review.text());
/// # Ok::<(), ssdlab::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Setup {
    pub target: TargetName,
    pub selection: Selection,
    /// A fio job's variables, as `NAME=VALUE`.
    pub variables: Vec<String>,
    pub name: Option<String>,
    pub notes: Vec<String>,
    pub out: Option<PathBuf>,
    /// A result to run the tests into, in place of `out`.
    pub add_to: Option<PathBuf>,
    /// Overrules the plan's own.
    pub budget: Budget,
    pub meter: Option<String>,
    pub read_only: bool,
    /// A folder gets no test file.
    pub keeps_folder_as_it_is: bool,
    /// Review a stripe's first member alone, and then the stripe.
    pub scaling: bool,
    pub access: Access,
    pub limits: Vec<Limit>,
    pub batch: Option<Batch>,
    /// In place of the selection.
    pub loaded: Option<LoadedPlan>,
}

/// A target that is open, and all that is known of its review before the first request.
struct Opened {
    target: Target,
    /// With `scaling`, the stripe's first member.
    single: Option<Target>,
    header: Header,
    forecast: Forecast,
}

impl Setup {
    /// The plan `quick` on a target, written as on the command line: a folder, a file, a device, `null:`,
    /// `sim:PROFILE` or `raid0:A+B`.
    pub fn new(target: impl Into<String>) -> Self {
        Self { target: TargetName::from(target.into()), ..Self::default() }
    }

    /// A built-in plan, or the path of a TOML plan, a fio job or an Iometer file.
    pub fn plan(mut self, plan: impl Into<String>) -> Self {
        self.selection.plan = Some(plan.into());
        self
    }

    /// Adds a test to those that run. Without a [plan](Self::plan), they come from `full`.
    pub fn only(mut self, test: impl Into<String>) -> Self {
        self.selection.only.push(test.into());
        self
    }

    /// Changes a parameter, such as `consistency.time` to `20s`.
    pub fn set(mut self, key: &str, value: &str) -> Self {
        self.selection.set.push(format!("{key}={value}"));
        self
    }

    /// Runs the plan this many times, for error bars.
    pub fn repeats(mut self, repeats: u32) -> Self {
        self.selection.repeats = Some(repeats);
        self
    }

    /// The drive's name in reports, in place of its model.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a remark for the report, such as the room's temperature.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// The result folder, which must be new or empty. Without one, it is named after the date and time.
    pub fn out(mut self, folder: impl Into<PathBuf>) -> Self {
        self.out = Some(folder.into());
        self
    }

    /// Skips whatever writes, so that an existing file or device is left as it is. A folder is then refused.
    pub fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    /// The size of the test file, or how much of an existing target to use.
    pub fn size(mut self, bytes: u64) -> Self {
        self.access.size = Some(Bytes(bytes));
        self
    }

    /// Makes the offsets and the data repeat from run to run.
    pub fn seed(mut self, seed: u64) -> Self {
        self.access.seed = Some(seed);
        self
    }

    /// Allows everything on the drive or file with this ID to be destroyed, as `--destroy` does.
    pub fn destroy(mut self, id: impl Into<String>) -> Self {
        self.access.destroy.push(id.into());
        self
    }

    /// Writes beside other files where that needs a yes, as `--yes` does. A fake drive can lose those files.
    pub fn write_beside_files(mut self) -> Self {
        self.access.yes = true;
        self
    }

    /// What the review would cost. It changes nothing, and needs no consent.
    ///
    /// # Errors
    /// If the plan cannot be loaded, or the target cannot be opened.
    pub fn forecast(&self) -> Result<Forecast> {
        let plan = self.load_plan()?;
        let stored = self.add_to.as_deref().map(read_one).transpose()?;
        self.open(plan, &self.folder()?, stored.as_ref(), true).map(|opened| opened.forecast)
    }

    /// Loads the plan, and opens the target through the guard, which holds it from here on.
    ///
    /// # Errors
    /// If the plan cannot be loaded, the target cannot be opened or is refused, or the result folder is in use.
    pub fn prepare(&self) -> Result<Prepared> {
        let (plan, out) = (self.load_plan()?, self.folder()?);
        // Before anyone is asked to give up a drive, and before a file is made.
        if !self.limits.is_empty() && self.batch.is_none() {
            self.forecast().map(drop)?;
        }
        // It is read under its lock, so that nothing else adds to it meanwhile.
        let held = |_| read_one(&out).and_then(|_| Ok((Journal::reopen(&out)?, read_one(&out)?)));
        let (journal, stored) = self.add_to.as_ref().map(held).transpose()?.unzip();
        let meter = open_meter(self.meter(stored.as_ref())?)?;
        let Opened { target, single, mut header, forecast } =
            self.open(plan, &out, stored.as_ref(), false)?;
        header.inputs = Some(runner::record_inputs(&header.plan, &target.info, &Cancel::default())?);
        let part = |target: Target, label: Option<String>, folder: PathBuf| {
            let label = label.unwrap_or_else(|| target.label());
            let header =
                Header { label, target: runner::note_settings(&header.plan, &target), ..header.clone() };
            Part { target, header, folder }
        };
        let work = match (single, stored.zip(journal)) {
            (_, Some((stored, journal))) => Work::Add {
                part: part(target, Some(header.label.clone()), out.clone()),
                stored: Box::new(stored),
                journal,
            },
            (None, None) => Work::Review(part(target, self.name.clone(), out.clone())),
            (Some(single), None) => {
                // A simulated stripe starts with new drives, as the single one did.
                let options = Options { seed: header.seed, ..self.options(&header.plan, &out) };
                let is_simulated = target.info.kind == TargetKind::Simulated;
                let target = if is_simulated { Target::open(&self.target, &options)? } else { target };
                let members = target.info.members.len();
                let label = self.name.as_ref().map(|name| format!("{members} × {name} in RAID 0"));
                Work::Scaling {
                    single: Box::new(part(single, self.name.clone(), out.join(SINGLE))),
                    stripe: part(target, label, out.join(STRIPE)),
                }
            }
        };
        Ok(Prepared { work, forecast, out, meter, io_timeout: self.access.io_timeout(), other_drives: None })
    }

    fn meter<'a>(&'a self, stored: Option<&'a Review>) -> Result<Option<&'a str>> {
        let given = self.meter.as_deref();
        stored.map_or(Ok(given), |stored| meter_to_go_on(given, &stored.header))
    }

    pub(super) fn folder(&self) -> Result<PathBuf> {
        if let Some(result) = &self.add_to {
            return read_one(result).and_then(|_| folder_of(result)).map(Path::to_owned);
        }
        let out = self.out.clone().unwrap_or_else(|| dated_folder(Path::new("")));
        check_result_folder(&out).map(|()| out)
    }

    fn load_plan(&self) -> Result<LoadedPlan> {
        let mut loaded =
            self.loaded.clone().map_or_else(|| load_plan(&self.selection, &self.variables), Ok)?;
        let Budget { time, writes } = self.budget.or(loaded.plan.budget);
        let reviews = self.reviews();
        // Each drive of a batch may write as much as one alone, but those that take turns share the time.
        let turns = self.batch.filter(|batch| batch.in_turn).map_or(reviews, |batch| batch.drives.into());
        loaded.plan.budget = Budget {
            time: time.map(|time| Nanos(time.0 / turns)),
            writes: writes.map(|bytes| Bytes(bytes.0 / reviews)),
        };
        runner::check_inputs(&loaded.plan, &Cancel::default())?;
        if self.scaling && !self.target.text().starts_with("raid0:") {
            return Err(Error::input("--scaling compares a stripe with one of its members")
                .fix("use a raid0:A+B target"));
        }
        Ok(loaded)
    }

    /// A folder, and a path that does not exist yet, are tested through a file that must be written first.
    fn check_nothing_is_made(&self) -> Result<()> {
        let is_new = |path: &Path| Place::of(path, false) == Ok(Place::Missing) && self.access.size.is_some();
        match self.target.paths().iter().find(|path| path.is_dir() || is_new(path)) {
            Some(path) => Err(Error::input(format!(
                "{} can be tested only through a file that ssdlab writes, and the review is read-only",
                path.display()
            ))
            .fix("name an existing file or the drive's device, or leave out --read-only")),
            None => Ok(()),
        }
    }

    /// How many reviews share the budget.
    fn reviews(&self) -> u64 {
        if self.scaling { 2 } else { 1 }
    }

    /// The target of a stored result, after it has proved to be the same drive and before any consent is asked for.
    fn reopen(&self, stored: &Review, options: Options) -> Result<Target> {
        let then = &stored.header.target;
        let look = Options {
            dry_run: true,
            size: None,
            stripe: None,
            ..self.access.options(self.target.text(), options.writes, None)
        };
        let now = Target::open(&self.target, &look)?.info;
        addition::check_same_drive(stored, &now, ssdlab_device::system().host.as_deref())?;
        let size = options.size.or(addition::size_to_reopen(then));
        let options = Options { size, stripe: options.stripe.or(then.stripe), ..options };
        let mut target = Target::open(&self.target, &options)?;
        target.info.size_asked = then.size_asked;
        if (target.info.capacity, target.info.stripe) != (then.capacity, then.stripe) {
            return Err(Error::input(format!(
                "all tests of a result cover the same {}, laid out alike",
                then.capacity
            ))
            .fix("leave out --size and --stripe, or start a new review with --out"));
        }
        Ok(target)
    }

    fn options<'a>(&'a self, plan: &Plan, out: &'a Path) -> Options<'a> {
        let writes =
            !self.read_only && plan.tests.iter().flat_map(|test| &test.steps).any(Step::changes_data);
        let mut steps = plan.tests.iter().flat_map(|test| &test.steps);
        let seeks_cache_end = steps.any(|step| matches!(step, Step::Workload { workload, .. } if workload.until == Some(plan::Question::Sustained)));
        // A cache can take a third of the free space. A folder's file is cut to half of it, which is enough.
        let default_size = if seeks_cache_end { Some(Bytes(u64::MAX >> 8)) } else { plan.file_size };
        let mut steps = plan.tests.iter().flat_map(|test| &test.steps);
        let keeps_folder_as_it_is =
            self.keeps_folder_as_it_is || steps.all(|step| matches!(step, Step::Scan { .. }));
        Options {
            default_size,
            keeps_folder_as_it_is,
            is_one_of_several: self.batch.is_some(),
            ..self.access.options(self.target.text(), writes, Some(out))
        }
    }

    fn open(
        &self,
        LoadedPlan { mut plan, job_notices }: LoadedPlan,
        out: &Path,
        stored: Option<&Review>,
        dry_run: bool,
    ) -> Result<Opened> {
        let mut already_held = None;
        if let Some(stored) = stored {
            addition::check_stored(stored, out)?;
            already_held = addition::keep_new_tests(&mut plan, stored, self.selection.repeats)?;
        }
        check_names(&self.limits, &plan, stored)?;
        let options = Options { dry_run, ..self.options(&plan, out) };
        if self.read_only && !options.keeps_folder_as_it_is {
            self.check_nothing_is_made()?;
        }
        let (seed, meter) = (options.seed, self.meter(stored)?.map(str::to_owned));
        let target = match stored {
            Some(stored) => self.reopen(stored, options)?,
            None => Target::open(&self.target, &options)?,
        };
        runner::check_memory(&plan, &target.info, self.batch.map_or(1, Batch::at_once))?;
        let reload = |settings: &[String]| {
            let selection =
                Selection { set: [&self.selection.set, settings].concat(), ..self.selection.clone() };
            job_notices.is_none().then(|| plan::load(&selection).ok())?
        };
        let plan = runner::shorten(plan, &target, meter.is_some(), &reload)?;
        let cuts =
            if job_notices.is_some() { import::cut_sizes(&plan, target.info.capacity) } else { Vec::new() };
        let header = Header {
            ssdlab: env!("CARGO_PKG_VERSION").to_owned(),
            label: (self.name.clone().or(stored.map(|stored| stored.header.label.clone())))
                .unwrap_or_else(|| target.label()),
            started: runner::wall_clock(),
            origin: if target.info.kind == TargetKind::Simulated { Origin::Simulated } else { Origin::Real },
            target: target.info.clone(),
            system: ssdlab_device::system(),
            notes: [&self.notes[..], &cuts].concat(),
            seed,
            plan,
            meter,
            is_part_of_plan: !self.selection.only.is_empty() || already_held.is_some(),
            batch: self.batch,
            limits: self.limits.clone(),
            ..Header::default()
        };
        let single = self.scaling.then(|| target.first_member());
        let mut to_run = Folded::default();
        to_run.apply(Record::Header(Box::new(header.clone())));
        let runs = [&target]
            .into_iter()
            .chain(&single)
            .flat_map(|target| TestForecast::each(&to_run.review, target));
        let mut forecast = Forecast::new(&header, &target, runs.collect(), self.reviews());
        forecast.notices.splice(..0, job_notices.into_iter().flatten().chain(cuts).chain(already_held));
        check_on_target(&forecast)?;
        Ok(Opened { target, single, header, forecast })
    }
}

#[derive(Debug, Clone)]
pub struct LoadedPlan {
    pub plan: Plan,
    /// Of another tool's job file: what was ignored, and where our run differs.
    pub job_notices: Option<Vec<String>>,
}

pub fn load_plan(selection: &Selection, variables: &[String]) -> Result<LoadedPlan> {
    let path = selection.path();
    let Some(path) = path.filter(|path| path.is_file() && import::is_job_file(path)) else {
        return Ok(LoadedPlan { plan: plan::load(selection)?, job_notices: None });
    };

    let memory = ssdlab_device::system().memory;
    let job = import::load_job_with(path, &pairs(variables)?, &pairs(&selection.set)?, memory)?;
    Ok(LoadedPlan { plan: selection.narrow(job.plan)?, job_notices: Some(job.notices) })
}

pub(super) fn pairs(texts: &[String]) -> Result<Vec<(String, String)>> {
    let pair = |text: &String| match text.split_once('=') {
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => Err(Error::input(format!("`{text}` has no value")).fix("write it as NAME=VALUE")),
    };
    texts.iter().map(pair).collect()
}

/// An unused one in `parent`, named after the date and time.
pub(super) fn dated_folder(parent: &Path) -> PathBuf {
    let name = jiff::ZonedDateTime::now().strftime("ssdlab-%Y-%m-%d-%H%M%S").to_string();
    unused_folder(&parent.join(name).to_string_lossy())
}

/// `name`, or `name-2` and so on if it exists.
pub fn unused_folder(name: &str) -> PathBuf {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered).map(PathBuf::from);
    names.find(|path| !path.exists()).unwrap_or_default()
}
