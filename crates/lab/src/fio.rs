//! A fio command as a review, and the files that such commands leave for each other.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_analysis::Analysed;
use ssdlab_device::{Volume, as_argument};
use ssdlab_formats::import::{self, CommandLine, FioRun, FioTarget, OutputFormat};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::output::Kind;
use ssdlab_model::result::Status;
use ssdlab_model::text::printable;
use ssdlab_model::units::Bytes;
use ssdlab_report::export::{FIO_LOG, FIO_OUTPUT, fio_command_json, fio_logs, fio_terse};
use ssdlab_report::terminal::{Length, review_text};

use crate::destination::{Destination, Terms, is_standard_output};
use crate::job::{Job, LoadedPlan, Purpose};
use crate::plans::pairs;
use crate::result_folder::named_or_dated;
use crate::shown::plain;
use crate::{Access, Ask, Choices, Engine, Forecast, Outcome, Prepared, Safety};

const FILE_ALIGNMENT: u64 = 4096;
/// The release of fio whose options and output are followed.
const FOLLOWED_VERSION: &str = "3.41";

/// Runs a fio command with the guard, the audit and a report, as `ssdlab fio` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Fio {
    /// What fio would be given: its options, jobs and job files
    #[cfg_attr(feature = "cli", arg(skip))]
    pub arguments: Vec<String>,
    /// The words after `ssdlab fio` as they were typed, if a refusal is to repeat them
    #[cfg_attr(feature = "cli", arg(skip))]
    pub typed: Vec<String>,
    /// Also keep a result, with its report, in this folder, which must be new or empty
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,
    /// Overrule an option in every job or in one, such as runtime=10 or writes.bs=1m
    #[cfg_attr(feature = "cli", arg(long, value_name = "KEY=VALUE"))]
    pub set: Vec<String>,
    /// Give the jobs one of their variables
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME=VALUE"))]
    pub var: Vec<String>,
    /// How requests reach the kernel, whatever the jobs' ioengine
    #[cfg_attr(feature = "cli", arg(long, value_enum))]
    pub engine: Option<Engine>,
    /// Let --output replace a file that neither ssdlab nor fio wrote
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,
    /// What may be lost
    #[cfg_attr(feature = "cli", command(flatten))]
    pub safety: Safety,
}

/// What a fio command leaves besides its result.
pub(crate) struct FioOutputs {
    run: FioRun,
    /// Of fio's `--output` and `--output-format`.
    output: Option<PathBuf>,
    formats: Vec<OutputFormat>,
    job_files: Vec<PathBuf>,
    force: bool,
    /// A file that holds nothing but test data, and stays for the next command.
    own_file: Option<PathBuf>,
    /// What was ignored, and where the run differs from fio's.
    notices: Vec<String>,
}

impl Fio {
    /// Whether the arguments ask for no run, with fio's `--parse-only`.
    ///
    /// # Errors
    /// If they cannot be parsed.
    pub fn is_parse_only(&self) -> Result<bool> {
        CommandLine::parse(&self.arguments).map(|line| line.parse_only)
    }

    /// What to print in place of a run, if the arguments ask for fio's `--version`. Callers look for `fio-3` in it.
    pub fn version(&self) -> Option<String> {
        let is_asked = CommandLine::parse(&self.arguments).is_ok_and(|line| line.asks_for_version);
        is_asked.then(|| format!("fio-{FOLLOWED_VERSION}-ssdlab-{}", env!("CARGO_PKG_VERSION")))
    }

    /// What the command would cost. It changes nothing, and needs no consent.
    ///
    /// # Errors
    /// If the jobs cannot be loaded, or their target cannot be opened.
    pub fn forecast(&self) -> Result<Forecast> {
        self.load()?.0.forecast()
    }

    /// Loads the jobs, and opens their target through the guard. The outcome's text is what fio would print.
    ///
    /// # Errors
    /// As for the forecast, and if the target is refused or an output may not be replaced.
    pub fn prepare(&self, ask: Ask) -> Result<Prepared> {
        let (job, mut outputs) = self.load()?;
        outputs.claim_output()?;
        for name in outputs.run.reporting.iter().flat_map(|reporting| reporting.logs.iter().flatten()) {
            outputs.claim(Path::new(name), FIO_LOG)?;
        }
        let mut prepared = job.prepare(ask)?;
        outputs.notices.clone_from(&prepared.forecast.notices);
        outputs.notices.extend(prepared.forecast.fallback.clone());
        prepared.is_stored = self.out.is_some();
        prepared.fio_outputs = Some(Box::new(outputs));
        Ok(prepared)
    }

    fn load(&self) -> Result<(Job, FioOutputs)> {
        let (line, memory) = (CommandLine::parse(&self.arguments)?, ssdlab_device::system().memory);
        let run = import::load_command(&line, &pairs(&self.var)?, &pairs(&self.set)?, memory)?;
        let (mut safety, mut end_to_end) = (self.safety.clone(), Vec::new());
        let (mut own_file, mut reuses_file) = (None, false);
        let (target, new_length) = match &run.target {
            FioTarget::Given(target) => (target.clone(), None),
            FioTarget::EndToEnd(paths) => {
                end_to_end = paths.iter().map(|path| as_member(path)).collect();
                (name_of_several(paths), None)
            }
            FioTarget::Scratch { .. } if line.read_only => return Err(forbidden("a test file")),
            FioTarget::Scratch { folder, length } => (as_target(folder), Some(*length)),
            FioTarget::Named { path, length, may_create, fills } => {
                let found = path.metadata().ok();
                let is_ours = found.as_ref().is_some_and(has_seal);
                if found.as_ref().is_some_and(Metadata::is_dir) {
                    return Err(Error::input(format!("{} is a folder", path.display()))
                        .fix("name a folder with --directory"));
                }
                // An empty file, as `mktemp` makes it, has nothing to lose.
                reuses_file = found.as_ref().is_some_and(|found| {
                    (found.is_file() && found.len() == 0)
                        || (is_ours && length.is_some_and(|own| found.len() < own.0))
                });
                let is_new = found.is_none() || reuses_file;
                if is_new && line.read_only {
                    return Err(forbidden(path.display()));
                }
                if found.is_none() && !may_create {
                    return Err(import::may_not_create(path));
                }
                if is_ours {
                    let name = path
                        .canonicalize()
                        .ok()
                        .and_then(|real| Some(real.file_name()?.to_string_lossy().into_owned()));
                    safety.destroy.extend(name);
                }
                // Reading leaves the seal as it is.
                own_file = ((is_new || is_ours) && !line.read_only).then(|| path.clone());
                // A mistyped drive is not a file that lacks a size.
                let length = || match (ssdlab_device::folder_for(path)?, length) {
                    (_, Some(length)) => Ok(*length),
                    (folder, None) if *fills => {
                        Ok(Volume::of(folder).space()?.usable.round_down(Bytes::mib(1)))
                    }
                    _ => Err(import::needs_size()),
                };
                (as_target(path), is_new.then(length).transpose()?)
            }
        };
        let mut plan = run.plan.clone();
        if new_length.is_some() {
            plan.tests[0].steps.splice(..0, run.layout.iter().cloned());
        }
        let size = new_length
            .map(|length| Bytes(length.0.checked_next_multiple_of(FILE_ALIGNMENT).unwrap_or(length.0)));
        let words = self.typed.iter().map(|word| format!(" {}", quoted(word)));
        let purpose = Purpose::Fio {
            plan: Box::new(LoadedPlan { plan, job_notices: Some(run.notices.clone()) }),
            end_to_end,
            reuses_file,
            command: (!self.typed.is_empty()).then(|| format!("ssdlab fio{}", words.collect::<String>())),
        };
        let access = Access { size, engine: self.engine.unwrap_or_default(), safety, ..Access::default() };
        let out = self.out.as_deref().map(|named| named_or_dated(Some(named))).transpose()?;
        let mut job = Job::new(purpose, target.into(), Choices::default(), access, out.unwrap_or_default())?;
        if run.wants_polling && self.engine.is_none() {
            choose_polling(&mut job);
        }
        let CommandLine { output, formats, job_files, .. } = line;
        Ok((
            job,
            FioOutputs { run, output, formats, job_files, force: self.force, own_file, notices: Vec::new() },
        ))
    }
}

/// As with fio, a target that cannot be polled is tested all the same.
fn choose_polling(job: &mut Job) {
    job.access.engine = Engine::Polled;
    let obstacle = match job.forecast() {
        Ok(forecast) => forecast.runs.into_iter().find_map(|run| run.skip_reason),
        Err(error) => Some(error.cause().to_owned()),
    };
    if let (Some(obstacle), Purpose::Fio { plan, .. }) = (obstacle, &mut job.purpose) {
        job.access.engine = Engine::Auto;
        let notice = format!("`hipri` was not followed, and requests wait for interrupts: {obstacle}");
        plan.job_notices.get_or_insert_default().push(notice);
    }
}

impl FioOutputs {
    fn discards_output(&self) -> bool {
        self.output.as_deref() == Some(Path::new(if cfg!(windows) { "NUL" } else { "/dev/null" }))
    }

    fn claim(&self, path: &Path, kind: Kind) -> Result<Destination<'_>> {
        let terms = Terms { force: self.force, inputs: &self.job_files, ..Terms::default() };
        Destination::claim(path, kind, terms)
    }

    /// Of fio's `--output`, if that names a file.
    fn claim_output(&self) -> Result<Option<Destination<'_>>> {
        let file = self.output.as_deref().filter(|path| !is_standard_output(path) && !self.discards_output());
        file.map(|path| self.claim(path, FIO_OUTPUT)).transpose()
    }

    /// Writes the output and the logs, while the guard still holds the target.
    pub fn write(&self, mut outcome: Outcome) -> Outcome {
        self.seal();
        let analysed = outcome.review().analysed();
        let review = &analysed.review;
        let mut text = if self.discards_output() { String::new() } else { self.text(analysed) };
        let mut write = || {
            if let Some(place) = self.claim_output()? {
                place.write(plain(&std::mem::take(&mut text)).as_bytes())?;
            }
            let mut logs = fio_logs(review, &self.run).into_iter();
            logs.try_for_each(|(name, log)| self.claim(Path::new(&name), FIO_LOG)?.write(log.as_bytes()))
        };
        let written = write();
        let not_passed = review.runs.iter().find_map(|run| match &run.status {
            Status::Skipped(reason) if !self.run.only_creates => {
                Some(Error::failed(format!("`{}` did not run: {reason}", review.test_of(run).title)))
            }
            _ => None,
        });
        outcome.failure = outcome.failure.take().or(written.err());
        (outcome.text, outcome.not_passed) = (Some(text), not_passed);
        outcome
    }

    /// Each format holds the notices and the audit's warnings, since callers take any standard error for a failure.
    fn text(&self, analysed: &Analysed) -> String {
        let formats = &self.formats;
        let json = |bins| fio_command_json(&analysed.review, &self.run, &self.notices, bins);
        // As fio does, whatever order they were asked for in.
        let order = [OutputFormat::Terse, OutputFormat::Json, OutputFormat::JsonPlus, OutputFormat::Summary];
        let is_wanted = |format: &OutputFormat| {
            formats.contains(format) || (formats.is_empty() && *format == OutputFormat::Summary)
        };
        let each = order.into_iter().filter(is_wanted).map(|format| match format {
            OutputFormat::Summary => {
                let notes: String =
                    self.notices.iter().map(|own| format!("note: {}\n", printable(own))).collect();
                let figures = match self.run.only_creates {
                    true => "With `create_only`, nothing was measured.\n".to_owned(),
                    false => review_text(analysed, Length::Whole),
                };
                format!("ssdlab-{}\n{notes}{figures}", env!("CARGO_PKG_VERSION"))
            }
            OutputFormat::Terse => fio_terse(&json(false)),
            format => format!("{:#}\n", json(format == OutputFormat::JsonPlus)),
        });
        each.collect()
    }

    /// Without its seal, the file only needs `--destroy` next time.
    fn seal(&self) {
        let seal = |path: &PathBuf| {
            let file = File::options().write(true).open(path)?;
            let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
            file.set_modified(UNIX_EPOCH + Duration::new(seconds, seal_of(seconds, file.metadata()?.len())))
        };
        let _ = self.own_file.as_ref().map(seal);
    }
}

/// One word as a shell needs it.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_.+:@/=,%".contains(c)) && !word.is_empty();
    match word.split_once('=') {
        _ if is_plain => word.to_owned(),
        Some((name, value)) if name.starts_with('-') && quoted(name) == name => {
            format!("{name}={}", &as_argument(value)[1..])
        }
        _ => as_argument(word)[1..].to_owned(),
    }
}

fn forbidden(file: impl Display) -> Error {
    Error::input(format!("{file} would have to be written before it could be read, which --readonly forbids"))
        .fix(
            "name a drive, or an existing file that is long enough, with --filename; or leave out --readonly",
        )
}

fn name_of_several(paths: &[PathBuf]) -> String {
    match paths {
        [first, second] => format!("{} and {}", as_target(first), second.display()),
        _ => format!("{} and {} others", as_target(&paths[0]), paths.len() - 1),
    }
}

/// A name from a folder's listing need not be text, and must not pass for `null:` or the like.
fn as_member(path: &Path) -> OsString {
    Path::new(".").join(path).into_os_string()
}

/// So that no name passes for `null:` or the like.
fn as_target(path: &Path) -> String {
    let text = path.display().to_string();
    if path.is_relative() && text.contains(':') { format!("./{text}") } else { text }
}

/// A file that we laid out has a time of modification whose nanoseconds follow from its seconds and its length. Any
/// write by another program sets a new time, and so breaks the seal. The kernel's clock gives such a time by chance
/// once in a thousand million, and NTFS's, which counts in steps of 100 ns, once in ten million.
fn seal_of(seconds: u64, length: u64) -> u32 {
    const STEP: u64 = 100;
    let hash = twox_hash::XxHash3_64::oneshot(&[seconds.to_le_bytes(), length.to_le_bytes()].concat());
    // Never a whole microsecond, which is all that archives and coarser filesystems keep.
    (((hash % (1_000_000_000 / STEP)) | 1) * STEP) as u32
}

fn has_seal(file: &Metadata) -> bool {
    let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    file.is_file() && modified.is_some_and(|time| time.subsec_nanos() == seal_of(time.as_secs(), file.len()))
}
