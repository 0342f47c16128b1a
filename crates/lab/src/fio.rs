//! A fio command as a review, and the files that such commands leave for each other.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ssdlab_formats::import::{self, CommandLine, FioRun, FioTarget};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Bytes;

use super::Setup;
use super::setup::{LoadedPlan, pairs};

const FILE_ALIGNMENT: u64 = 4096;

pub struct FioSetup {
    pub setup: Setup,
    pub run: FioRun,
    /// A file that holds nothing but test data, and stays for the next command.
    own_file: Option<PathBuf>,
    /// That file is there, and too short.
    is_outgrown: bool,
}

impl FioSetup {
    /// `base` has what was asked of ssdlab itself.
    pub fn new(line: &CommandLine, mut base: Setup) -> Result<Self> {
        let memory = ssdlab_device::system().memory;
        let run = import::load_command(line, &pairs(&base.variables)?, &pairs(&base.selection.set)?, memory)?;
        let (mut own_file, mut is_outgrown) = (None, false);
        let (target, new_length) = match &run.target {
            FioTarget::Given(target) => (target.clone(), None),
            FioTarget::EndToEnd(paths) => {
                base.access.end_to_end = paths.iter().map(|path| as_member(path)).collect();
                (name_of_several(paths), None)
            }
            FioTarget::Scratch { .. } if line.read_only => return Err(forbidden("a test file")),
            FioTarget::Scratch { folder, length } => (as_target(folder), Some(*length)),
            FioTarget::Named { path, length, may_create } => {
                let found = path.metadata().ok();
                let is_ours = found.as_ref().is_some_and(has_seal);
                if found.as_ref().is_some_and(Metadata::is_dir) {
                    return Err(Error::input(format!("{} is a folder", path.display()))
                        .fix("name a folder with --directory"));
                }
                is_outgrown = is_ours
                    && found.as_ref().zip(*length).is_some_and(|(found, length)| found.len() < length.0);
                let is_new = found.is_none() || is_outgrown;
                if is_new && line.read_only {
                    return Err(forbidden(path.display()));
                }
                if is_new && !may_create {
                    return Err(import::may_not_create(path));
                }
                if is_ours {
                    let name = path
                        .canonicalize()
                        .ok()
                        .and_then(|real| Some(real.file_name()?.to_string_lossy().into_owned()));
                    base.access.destroy.extend(name);
                }
                // Reading leaves the seal as it is.
                own_file = ((is_new || is_ours) && !line.read_only).then(|| path.clone());
                // A mistyped drive is not a file that lacks a size.
                let length = || ssdlab_device::folder_for(path).and(length.ok_or_else(import::needs_size));
                (as_target(path), is_new.then(length).transpose()?)
            }
        };
        let mut plan = run.plan.clone();
        if new_length.is_some() {
            plan.tests[0].steps.splice(..0, run.layout.iter().cloned());
        }
        base.access.size = new_length
            .map(|length| Bytes(length.0.checked_next_multiple_of(FILE_ALIGNMENT).unwrap_or(length.0)));
        let setup = Setup {
            target: target.into(),
            loaded: Some(LoadedPlan { plan, job_notices: Some(run.notices.clone()) }),
            ..base
        };
        Ok(Self { setup, run, own_file, is_outgrown })
    }

    pub fn forecast(&self) -> Result<super::Forecast> {
        match self.own_file.as_deref().filter(|_| self.is_outgrown) {
            Some(path) => {
                Setup { target: as_target(ssdlab_device::folder_for(path)?).into(), ..self.setup.clone() }
                    .forecast()
            }
            None => self.setup.forecast(),
        }
    }

    pub fn prepare(&self) -> Result<super::Prepared> {
        if let Some(path) = self.own_file.as_deref().filter(|_| self.is_outgrown) {
            ssdlab_device::check_not_in_use(path)?;
            fs::remove_file(path)
                .map_err(|cause| Error::input(format!("cannot replace {}: {cause}", path.display())))?;
        }
        self.setup.prepare()
    }

    /// Call it while the guard still holds the file. Without its seal, the file only needs `--destroy` next time.
    pub fn seal(&self) {
        let seal = |path: &PathBuf| {
            let file = File::options().write(true).open(path)?;
            let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
            file.set_modified(UNIX_EPOCH + Duration::new(seconds, seal_of(seconds, file.metadata()?.len())))
        };
        let _ = self.own_file.as_ref().map(seal);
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
