//! Test files of our own.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use ssdlab_model::error::{Error, ErrorCode, Result, message};
use ssdlab_model::units::Bytes;

use super::platform::{self, FileDevice};
use super::{Consent, Opened};

/// A preallocated file in `folder` that vanishes with the process, however that ends.
pub fn create_scratch(folder: &Path, size: Bytes) -> Result<Opened> {
    if platform::holds_device_nodes(folder) {
        return Err(under_dev(folder));
    }
    let file = platform::create_vanishing(folder).map_err(|cause| cannot_create(folder, &cause))?;
    prepare(file, folder, size)
}

/// Refuses a folder in which no file could be made, as far as that shows without making one.
pub fn check_writable(folder: &Path) -> Result<()> {
    if platform::holds_device_nodes(folder) {
        return Err(under_dev(folder));
    }
    #[cfg(unix)]
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)
        .map_err(|cause| cannot_create(folder, &cause.into()))?;
    Ok(())
}

/// A new, preallocated file that is kept.
pub fn create_file(path: &Path, size: Bytes) -> Result<Opened> {
    let folder = folder_for(path)?;
    let file = platform::create_kept(path).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => {
            Error::input(format!("{} already exists, perhaps as a broken link", path.display()))
                .because(&cause)
                .about(path)
                .fix("choose another name")
        }
        _ => cannot_create(folder, &cause),
    })?;
    prepare(file, folder, size).inspect_err(|_| drop(fs::remove_file(path)))
}

/// A file that holds nothing of the user's, as it is empty or an earlier test file, made at least `size` long. The
/// guard still refuses one that is in use.
pub fn reuse_file(path: &Path, size: Bytes) -> Result<Opened> {
    let real = path.canonicalize().map_err(|cause| super::place::cannot_open(path, &cause))?;
    let ids = [super::decode::last_part(&real)];
    let claim = || super::claim(&real, &Consent { ids: &ids, ..Consent::default() });
    let opened = claim()?;
    if opened.device.capacity() >= size {
        return Ok(opened);
    }
    let file = opened.file.try_clone().map_err(|cause| super::place::cannot_open(path, &cause))?;
    drop((prepare(file, folder_for(&real)?, size)?, opened));
    claim()
}

/// Makes a new file and its name survive a power cut.
pub fn make_durable(opened: &Opened, folder: &Path) -> Result<()> {
    // Not every system can sync a folder. Those that cannot commit the name with the file.
    let synced = opened.file.sync_all().map(|()| _ = File::open(folder).and_then(|folder| folder.sync_all()));
    synced.map_err(|cause| cannot_create(folder, &cause))
}

/// The folder that would hold a new file at `path`, if one may be kept there.
pub fn folder_for(path: &Path) -> Result<&Path> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    match fs::metadata(folder).map_err(|cause| cannot_create(folder, &cause))? {
        metadata if !metadata.is_dir() => Err(cannot_create(folder, &io::ErrorKind::NotADirectory.into())),
        _ if fs::canonicalize(folder).is_ok_and(|real| real.starts_with("/dev"))
            || platform::holds_device_nodes(folder) =>
        {
            Err(under_dev(path))
        }
        _ => Ok(folder),
    }
}

/// The space that this user can still fill in `folder`; 0 where the filesystem does not say.
pub fn free_space(folder: &Path) -> Result<Bytes> {
    platform::free_space(folder).map(Option::unwrap_or_default).map_err(|cause| cannot_create(folder, &cause))
}

fn prepare(file: File, folder: &Path, size: Bytes) -> Result<Opened> {
    let impossible = |reason: String| {
        Error::input(format!("a test file of {size} does not fit in {}: {reason}", folder.display()))
            .coded(ErrorCode::NoRoom)
            .about(folder)
            .fix(message!("choose a smaller {Size}, or free some space"))
    };
    if size.0 == 0 {
        return Err(
            Error::input("a test file cannot have a size of 0").fix(message!("give a {Size} such as 1GiB"))
        );
    }
    // Some FUSE filesystems state no size at all; there, only trying tells.
    if let Some(free) = platform::free_space(folder).ok().flatten().filter(|free| size > *free) {
        return Err(impossible(format!("only {free} of space is free")));
    }
    // Going past this limit would kill the process with a signal.
    #[cfg(unix)]
    if let Some(limit) = super::unix::file_size_limit().filter(|limit| size > *limit) {
        return Err(impossible(format!("`ulimit -f` allows only {limit}")));
    }
    platform::allocate(&file, size).map_err(|cause| match cause.kind() {
        io::ErrorKind::FileTooLarge | io::ErrorKind::InvalidInput => {
            impossible("its filesystem allows no file that large".into())
        }
        io::ErrorKind::StorageFull => impossible("there is not enough free space".into()),
        io::ErrorKind::QuotaExceeded => impossible("it is over your quota".into()),
        _ => Error::failed(format!("cannot allocate the test file in {}: {cause}", folder.display()))
            .because(&cause)
            .about(folder),
    })?;
    FileDevice::opened(file)
}

fn under_dev(path: &Path) -> Error {
    Error::input(format!("{} is not a drive, and no file is ever created under /dev", path.display()))
        .fix("check the name; `ssdlab drives` lists the drives")
}

fn cannot_create(folder: &Path, cause: &io::Error) -> Error {
    let shown = folder.display();
    let (text, fix) = match cause.kind() {
        io::ErrorKind::NotFound => (format!("the folder {shown} does not exist"), "check the path"),
        io::ErrorKind::NotADirectory => (format!("{shown} is not a folder"), "check the path"),
        io::ErrorKind::PermissionDenied => (
            format!("no permission to create a test file in {shown}"),
            "name a folder on the same drive that you may write to",
        ),
        io::ErrorKind::ReadOnlyFilesystem => {
            (format!("{shown} is on a read-only filesystem"), "name a folder that can be written to")
        }
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            (format!("there is no space for a test file in {shown}"), "free some space")
        }
        _ => (format!("cannot create a test file in {shown}: {cause}"), "name another folder on the drive"),
    };
    Error::input(text).because(cause).about(folder).fix(fix)
}

/// A folder itself, opened only to describe the drive that holds it.
pub fn open_folder(folder: &Path) -> Result<Opened> {
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::custom_flags(
        &mut options,
        windows_sys::Win32::Storage::FileSystem::FILE_FLAG_BACKUP_SEMANTICS,
    );
    FileDevice::opened(
        options.read(true).open(folder).map_err(|cause| super::place::cannot_open(folder, &cause))?,
    )
}
