//! Getting a scan ready, with its result kept off the drive that it reads.

use std::env;
use std::path::{Path, PathBuf};

use ssdlab_device::is_on_drive_of;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::target::TargetName;
use ssdlab_model::units::Bytes;

use super::setup::dated_folder;
use super::{Access, Prepared, Setup};

/// For the journal and the page.
const ROOM: Bytes = Bytes::mib(8);

pub struct Scan {
    pub prepared: Prepared,
    pub result: PathBuf,
    pub place: ResultPlace,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ResultPlace {
    /// The working folder or `--out`, on another drive.
    AsExpected,
    /// The user's own choice.
    OnScannedDrive,
    Home,
    /// The system may clear it when the machine restarts.
    Temporary,
}

impl Scan {
    pub fn prepare(target: TargetName, out: Option<PathBuf>, access: Access) -> Result<Self> {
        let scanned = Some(Path::new(&target)).filter(|path| path.exists());
        let is_on_it = |place: &Path| scanned.is_some_and(|scanned| is_on_drive_of(place, scanned));
        let (mut result, place) = match out {
            Some(out) if is_on_it(&out) => (out, ResultPlace::OnScannedDrive),
            Some(out) => (out, ResultPlace::AsExpected),
            None => {
                // Trying a folder writes to it, so the drive is asked about first.
                let found = places().into_iter().find(|(folder, _)| !is_on_it(folder) && is_usable(folder));
                let (folder, place) = found.ok_or_else(|| {
                    Error::input("the scan needs a folder for its result, and found none on another drive").fix(
                        "name one with --out: best on another drive, such as a USB stick, or else on this one",
                    )
                })?;
                (dated_folder(folder.strip_prefix(".").unwrap_or(&folder)), place)
            }
        };
        let private = (place == ResultPlace::Temporary).then(|| private_folder(&result)).transpose()?;
        if let Some(private) = &private {
            result = private.path().to_owned();
        }
        let setup =
            Setup { target, access, out: Some(result.clone()), ..Setup::default().plan("scan").read_only() };
        let prepared = setup.prepare()?;
        drop(private.map(tempfile::TempDir::keep));
        Ok(Self { prepared, result, place })
    }
}

/// The best first. The last two are in memory, which is all that a Linux machine with one drive has besides.
fn places() -> Vec<(PathBuf, ResultPlace)> {
    let temporary = [
        Some(env::temp_dir()),
        env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from),
        cfg!(target_os = "linux").then(|| "/dev/shm".into()),
    ];
    let lasting = [
        Some((PathBuf::from("."), ResultPlace::AsExpected)),
        env::home_dir().map(|home| (home, ResultPlace::Home)),
    ];
    lasting
        .into_iter()
        .flatten()
        .chain(temporary.into_iter().flatten().map(|folder| (folder, ResultPlace::Temporary)))
        .collect()
}

fn is_usable(folder: &Path) -> bool {
    ssdlab_device::free_space(folder).is_ok_and(|free| free >= ROOM) && tempfile::tempfile_in(folder).is_ok()
}

/// A result names the user's files, and other users can look into a temporary folder.
fn private_folder(like: &Path) -> Result<tempfile::TempDir> {
    let prefix = format!("{}-", like.file_name().unwrap_or_default().display());
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(&prefix).tempdir_in(like.with_file_name("")).map_err(|cause| {
        Error::failed(format!("cannot make a folder for the result: {cause}")).fix("name one with --out")
    })
}
