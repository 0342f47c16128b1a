//! The names of the files that fio would open for a job, as `add_job` in its init.c gives them.

use std::path::{Path, PathBuf};

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::MAX_FILES;
use walkdir::WalkDir;

use super::FioJob;
use super::existing::{MAX_EXISTING, several_targets, too_many};
use super::settings::Settings;
use super::source::Context;
use super::value::split_list;

const DEFAULT_FORMAT: &str = "$jobname.$jobnum.$filenum";

/// The files of one clone.
#[derive(PartialEq)]
pub(super) struct Names {
    /// Never empty.
    pub paths: Vec<PathBuf>,
    /// Otherwise they are the names that fio makes up, and nobody expects to find the files afterwards.
    pub are_chosen: bool,
}

/// Finds the files under `opendir`.
pub(super) fn open_folder(job: &mut Settings, context: Context) -> Result<()> {
    let Some(folder) = job.text("opendir").filter(|_| !context.is_sealed) else {
        return Ok(());
    };
    let found = match job.text("directory") {
        // Whether fio puts the one before the other depends on their order.
        Some(_) => {
            Err(Error::input("this cannot stand beside `directory`").fix("give `opendir` the whole path"))
        }
        None => files_under(Path::new(folder)),
    };
    job.found = found.map_err(|error| job.blame(&["opendir"], error))?;
    Ok(())
}

/// As in fio, links are not followed. An empty file has nothing to give.
fn files_under(root: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |error: walkdir::Error| {
        let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
        Error::input(format!("cannot list {}: {cause}", error.path().unwrap_or(root).display()))
            .fix("name a folder that you can read")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(root).min_depth(1) {
        let entry = entry.map_err(unreadable)?;
        if entry.file_type().is_file() && entry.metadata().map_err(unreadable)?.len() > 0 {
            files.push(entry.into_path());
        }
        if files.len() > MAX_EXISTING {
            return Err(too_many());
        }
    }
    if files.is_empty() {
        return Err(Error::input("the folder holds no file with data in it")
            .fix("name a folder with files, or use `directory` to have a test file made"));
    }
    files.sort();
    Ok(files)
}

/// `clone` counts from 0 within the job.
pub(super) fn of(job: &FioJob, clone: u32) -> Result<Names> {
    let settings = &job.settings;
    let folder = match &split_list(settings.text("directory").unwrap_or_default())[..] {
        [] => String::new(),
        [only] => format!("{only}/"),
        _ => return Err(settings.blame(&["directory"], several_targets())),
    };
    // fio puts the folder in front of any name, even one that starts at the root.
    let in_folder = |name: &str| PathBuf::from(format!("{folder}{name}"));
    let plain = |path: PathBuf| path.strip_prefix(".").map_or(path.clone(), Path::to_owned);
    let listed = split_list(settings.text("filename").unwrap_or_default());
    if listed.iter().any(|name| name == "-") {
        let error = Error::input("ssdlab cannot test standard input or output").fix("name a file or a drive");
        return Err(settings.blame(&["filename"], error));
    }
    let count = settings.file_count();
    let format = settings.text("filename_format");
    let is_device = |name: &str| {
        Path::new(name).symlink_metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    };
    let (mut paths, are_chosen): (Vec<PathBuf>, bool) = if !listed.is_empty() || !settings.found.is_empty() {
        let all = listed.iter().map(|name| in_folder(name)).chain(settings.found.iter().cloned());
        (all.take(count as usize).collect(), true)
    } else if count == 1 && is_device(job.name) {
        (vec![in_folder(job.name)], true)
    } else {
        let name = |file| formatted(format.unwrap_or(DEFAULT_FORMAT), job.name, clone, file);
        let names: Result<Vec<String>> = (0..count.min(MAX_FILES)).map(name).collect();
        let names = names.map_err(|error| settings.blame(&["filename_format"], error))?;
        // These two leave a file for a later command.
        let is_for_later =
            job.is_on("create_only") || (settings.verifies() && settings.is_on("do_verify") == Some(false));
        (names.iter().map(|name| in_folder(name)).collect(), format.is_some() || is_for_later)
    };
    paths.dedup();
    Ok(Names { paths: paths.into_iter().map(plain).collect(), are_chosen })
}

/// The keywords may be in any case.
fn formatted(format: &str, job: &str, clone: u32, file: u32) -> Result<String> {
    let keywords =
        [("jobname", job.to_owned()), ("jobnum", clone.to_string()), ("filenum", file.to_string())];
    let mut parts = format.split('$');
    let mut name = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let starts_with = |keyword: &str| {
            part.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
        };
        match keywords.iter().find(|(keyword, _)| starts_with(keyword)) {
            Some((keyword, value)) => name.extend([value, &part[keyword.len()..]]),
            None if starts_with("clientuid") => {
                return Err(Error::input("ssdlab has no clients").fix("leave `$clientuid` out"));
            }
            None => name.extend(["$", part]),
        }
    }
    Ok(name)
}
