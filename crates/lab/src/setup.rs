//! The request for a review.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_model::error::Result;
use ssdlab_model::target::TargetName;
use ssdlab_model::units::{Bytes, Nanos};

use crate::job::{Job, Purpose};
use crate::result_folder::named_or_dated;
use crate::review::{folder_of, read_one};
use crate::{Access, Ask, Forecast, Prepared, power_cut};

/// A review that is yet to run, with the choices of `ssdlab review`.
///
/// ```no_run
/// # use ssdlab_lab as ssdlab;
/// let prepared = ssdlab::Setup::new("/mnt/ssd").only("four-corners").out("result").prepare()?;
/// let review = prepared.run(&ssdlab::Stop::new(), |_| {})?.finish()?;
/// println!("{}", review.text());
/// # Ok::<(), ssdlab::Error>(())
/// ```
#[must_use]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(description = "A review that is yet to run, with the choices of `ssdlab review`.")]
#[non_exhaustive]
pub struct Setup {
    /// A folder, a file, a device, `null:`, `sim:PROFILE` or `raid0:A+B`.
    pub target: TargetName,
    /// What to run.
    pub choices: Choices,
    /// What becomes of the measurements.
    pub mode: Mode,
    /// Where watts come from: `hwmon:PATH`, `command:COMMAND`, or `log` to attach a meter's log afterwards.
    pub meter: Option<String>,
    /// How the target is reached, and what may be lost.
    pub access: Access,
}

/// What a review runs, on one drive or on each of a batch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Choices {
    /// A built-in plan (see `ssdlab plans`), a TOML plan, a fio job or an Iometer file [default: quick]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME|FILE"))]
    pub plan: Option<PathBuf>,
    /// Run only these tests; without --plan they come from the plan `full`
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEST,...", value_delimiter = ','))]
    pub only: Vec<String>,
    /// Change one parameter, such as consistency.time=20s
    #[cfg_attr(feature = "cli", arg(long, value_name = "KEY=VALUE"))]
    pub set: Vec<String>,
    /// Give a fio job one of its variables
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=VALUE"))]
    pub var: Vec<String>,
    /// Run the plan this many times, for error bars
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub repeats: Option<u32>,
    /// Shorten tests, and leave out the least telling, so that the review takes no longer than this
    #[cfg_attr(feature = "cli", arg(long, value_name = "DURATION"))]
    pub within: Option<Nanos>,
    /// Shorten and leave out tests so that the review writes no more than this; no write is sent past it
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE"))]
    pub max_write: Option<Bytes>,
    /// The drive's rated endurance, such as 600TB, to be told what share of it the review will write
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", value_parser = crate::Advertised::parse_endurance))]
    pub rated_tbw: Option<Bytes>,
    /// Skip whatever writes, so that an existing file or device is left as it is
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "destroy"))]
    pub read_only: bool,
    /// A file of minimums and maximums; the exit status is 1 unless every drive passes them
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub limits: Option<PathBuf>,
    /// For the plan power-cut: a command that switches the drive's power. It is run with `off` or `on` after it
    #[cfg_attr(feature = "cli", arg(long, value_name = "COMMAND"))]
    pub power_switch: Option<String>,
    /// The drive's name in reports; with --scaling, that of a member [default: its model]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LABEL"))]
    pub name: Option<String>,
    /// A remark for the report, such as the heatsink or the room's temperature
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub note: Vec<String>,
}

/// What becomes of a review's measurements. A new folder that is not named is named after the date and time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// A new result, in this folder, which must be new or empty.
    New(Option<PathBuf>),
    /// More tests for this result of the same drive.
    AddTo(PathBuf),
    /// Two new results in this folder: one of a stripe's first member alone, and one of the stripe.
    Scaling(Option<PathBuf>),
}

impl Default for Mode {
    fn default() -> Self {
        Self::New(None)
    }
}

impl Setup {
    /// The plan `quick` on a target, written as on the command line: a folder, a file, a device, `null:`,
    /// `sim:PROFILE` or `raid0:A+B`.
    pub fn new(target: impl Into<String>) -> Self {
        Self { target: TargetName::from(target.into()), ..Self::default() }
    }

    /// A built-in plan, or the path of a TOML plan, a fio job or an Iometer file.
    pub fn plan(mut self, plan: impl Into<String>) -> Self {
        self.choices.plan = Some(plan.into().into());
        self
    }

    /// Adds a test to those that run. Without a [plan](Self::plan), they come from `full`.
    pub fn only(mut self, test: impl Into<String>) -> Self {
        self.choices.only.push(test.into());
        self
    }

    /// Changes a parameter, such as `consistency.time` to `20s`.
    pub fn set(mut self, key: &str, value: &str) -> Self {
        self.choices.set.push(format!("{key}={value}"));
        self
    }

    /// Runs the plan this many times, for error bars.
    pub fn repeats(mut self, repeats: u32) -> Self {
        self.choices.repeats = Some(repeats);
        self
    }

    /// The drive's name in reports, in place of its model.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.choices.name = Some(name.into());
        self
    }

    /// Adds a remark for the report, such as the room's temperature.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.choices.note.push(note.into());
        self
    }

    /// Makes a new result in this folder, which must be new or empty. Without one, it is named after the date and time.
    pub fn out(mut self, folder: impl Into<PathBuf>) -> Self {
        self.mode = Mode::New(Some(folder.into()));
        self
    }

    /// Skips whatever writes, so that an existing file or device is left as it is. A folder is then refused.
    pub fn read_only(mut self) -> Self {
        self.choices.read_only = true;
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
        self.access.safety.destroy.push(id.into());
        self
    }

    /// Writes beside other files where that needs a yes, as `--yes` does. A fake drive can lose those files.
    pub fn write_beside_files(mut self) -> Self {
        self.access.safety.yes = true;
        self
    }

    /// What the review would cost. It changes nothing, and needs no consent.
    ///
    /// # Errors
    /// If the plan cannot be loaded, or the target cannot be opened.
    pub fn forecast(&self) -> Result<Forecast> {
        self.job()?.forecast()
    }

    /// Loads the plan, and opens the target through the guard, which holds it from here on.
    ///
    /// # Errors
    /// If the plan cannot be loaded, the target cannot be opened or is refused, or the result folder is in use.
    pub fn prepare(&self) -> Result<Prepared> {
        self.prepare_asking(None)
    }

    /// The same as [`prepare`](Self::prepare), with someone to ask for the consent that is missing.
    pub fn prepare_asking(&self, ask: Ask) -> Result<Prepared> {
        self.job()?.prepare(ask)
    }

    fn job(&self) -> Result<Job> {
        let (purpose, out) = match &self.mode {
            Mode::New(out) => {
                let targets = std::slice::from_ref(&self.target);
                (Purpose::Review, power_cut::result_folder(out.as_deref(), &self.choices, targets)?)
            }
            Mode::Scaling(out) => (Purpose::Scaling, named_or_dated(out.as_deref())?),
            Mode::AddTo(result) => {
                (Purpose::Addition, read_one(result).and_then(|_| folder_of(result)).map(Path::to_owned)?)
            }
        };
        let job = Job::new(purpose, self.target.clone(), self.choices.clone(), self.access.clone(), out)?;
        Ok(Job { meter: self.meter.clone(), ..job })
    }
}
