//! Where the jobs of a fio command do their I/O. Several files that fio would make become regions of one.

use std::path::{Path, PathBuf};

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Access, Limit, Step, Stream, Tag, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::target::TargetSpec;
use ssdlab_model::units::{Bytes, Extent};

use super::super::Builder;
use super::existing::several_targets;
use super::names::{self, Names};
use super::settings::{Engine, Settings};
use super::{FioJob, end_of, existing};

/// Every block size and every sector divides a region's start.
const REGION_ALIGNMENT: u64 = 1 << 20;
const LAYOUT_BLOCK: Bytes = Bytes::kib(128);

#[derive(Debug, Clone, PartialEq)]
pub enum FioTarget {
    /// As `ssdlab review` would take it.
    Given(String),
    /// A device, or a file that may not exist yet. `length` is what the jobs need, if any says.
    /// With `fills`, a new file takes the free space in that case.
    Named { path: PathBuf, length: Option<Bytes>, may_create: bool, fills: bool },
    /// Several files or drives that exist.
    EndToEnd(Vec<PathBuf>),
    /// One file that vanishes afterwards.
    Scratch { folder: PathBuf, length: Bytes },
}

/// The files that some clones share.
struct Files {
    names: Names,
    length: Option<Bytes>,
    /// As fio does, it is written first if a job reads it or asks for that.
    needs_data: bool,
    start: u64,
}

/// Each clone is a job and its stream, whose offset is moved into its region. Also returns the steps that lay out a
/// file that is new.
pub(super) fn place(
    clones: &mut [(&FioJob, &mut Stream)],
    builder: &mut Builder,
) -> Result<(FioTarget, Vec<Step>)> {
    let first = &clones[0].0.settings;
    if clones.iter().any(|(job, _)| job.settings.engine == Engine::Null) {
        return match clones.iter().all(|(job, _)| job.settings.engine == Engine::Null) {
            true => Ok((FioTarget::Given("null:".to_owned()), Vec::new())),
            false => Err(several_targets()),
        };
    }
    let shared = first
        .text("filename")
        .filter(|name| clones.iter().all(|(job, _)| job.settings.text("filename") == Some(name)));
    if let Some(ours) = shared
        .filter(|name| name.starts_with("raid0:") || TargetSpec::parse(name).members[0].path().is_none())
    {
        return Ok((FioTarget::Given(ours.to_owned()), Vec::new()));
    }
    let (mut all, owners) = gather(clones, builder)?;
    let any = |holds: &dyn Fn(&Settings) -> bool| clones.iter().any(|(job, _)| holds(&job.settings));
    let may_create = !any(&|job| job.is_on("allow_file_create") == Some(false));
    let unlinks = any(&|job| job.is_on("unlink") == Some(true));
    let are_reused = clones.iter().all(|(_, stream)| stream.mix.iter().all(|access| access.op == Op::Read))
        && all.iter().all(Files::are_laid_out)
        && all.iter().map(|files| files.names.paths.len()).sum::<usize>() <= existing::MAX_EXISTING;
    // The files of fio's own names are ours to read if they are there, and otherwise no concern of ours.
    let is_meant = |files: &&Files| files.names.are_chosen || are_reused;
    let meant: Vec<&PathBuf> = all.iter().filter(is_meant).flat_map(|files| &files.names.paths).collect();
    let (found, missing): (Vec<&PathBuf>, Vec<&PathBuf>) = meant.iter().partition(|path| path.exists());
    if !found.is_empty() && (!missing.is_empty() || !all.iter().all(|files| is_meant(&files))) {
        return Err(several_targets());
    }
    for ((job, stream), owner) in clones.iter().zip(&owners) {
        match found.is_empty() {
            true if !all[*owner].needs_data => check_allocation(&job.settings)?,
            false if found.iter().any(|path| path.is_file()) => check_growth(&job.settings, stream)?,
            _ => {}
        }
    }
    if unlinks && !found.is_empty() {
        builder.notice("`unlink` removes only a file that this command makes, so the existing one stays");
    }
    if all.len() == 1 && meant.len() == 1 && (!found.is_empty() || !unlinks) {
        let (path, fills) = (meant[0].clone(), any(&|job| job.is_on("fill_device") == Some(true)));
        // A job with no size takes the file as the others have made it.
        all[0].length = clones.iter().filter_map(|(_, stream)| end_of(stream)).max();
        return Ok((FioTarget::Named { path, length: all[0].length, may_create, fills }, layout(&all)));
    }
    if !found.is_empty() {
        // What may lie on several drives is one target only if every job has all of it.
        if all.len() > 1 && !(found.iter().all(|path| path.is_file()) && folder_of(&all).is_ok()) {
            return Err(several_targets());
        }
        let names = owners.iter().map(|owner| &all[*owner].names.paths[..]);
        return Ok((FioTarget::EndToEnd(existing::place(clones, names, builder)?), Vec::new()));
    }
    let folder = folder_of(&all)?;
    if !may_create {
        return Err(may_not_create(&all[0].names.paths[0]));
    }
    let mut end = 0u64;
    for files in &mut all {
        files.start = end.checked_next_multiple_of(REGION_ALIGNMENT).unwrap_or(end);
        end = files.start.saturating_add(files.length.ok_or_else(needs_size)?.0);
    }
    for ((_, stream), owner) in clones.iter_mut().zip(owners) {
        stream.offset = Extent::Exactly(Bytes(all[owner].start.saturating_add(stream.offset.of(Bytes(0)).0)));
    }
    if all.len() > 1 || all[0].names.paths.len() > 1 {
        builder.notice(
            "the files that fio would make are regions of one test file, which is removed afterwards",
        );
    }
    Ok((FioTarget::Scratch { folder, length: Bytes(end) }, layout(&all)))
}

impl Files {
    /// Whether all exist, and are as long as the jobs need.
    fn are_laid_out(&self) -> bool {
        let needed = self.length.unwrap_or_default().0 / self.names.paths.len() as u64;
        let is_long_enough = |path: &PathBuf| {
            path.metadata().is_ok_and(|found| found.is_file() && found.len() >= needed.max(1))
        };
        self.names.paths.iter().all(is_long_enough)
    }
}

/// A folder on the one filesystem on which all the new files would be.
fn folder_of(all: &[Files]) -> Result<PathBuf> {
    let paths = all.iter().flat_map(|files| &files.names.paths);
    let mut folders: Vec<&Path> = paths
        .map(|path| path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")))
        .collect();
    folders.dedup();
    if let Some(missing) = folders.iter().find(|folder| !folder.is_dir()) {
        return Err(Error::input(format!("there is no folder {}", missing.display()))
            .fix("create it, or correct the path"));
    }
    if folders.iter().any(|folder| filesystem_of(folder) != filesystem_of(folders[0])) {
        return Err(several_targets());
    }
    Ok(folders[0].to_owned())
}

#[cfg(unix)]
fn filesystem_of(folder: &Path) -> Option<u64> {
    folder.metadata().ok().map(|found| std::os::unix::fs::MetadataExt::dev(&found))
}

/// Its drive letter or its share.
#[cfg(not(unix))]
fn filesystem_of(folder: &Path) -> Option<PathBuf> {
    folder.canonicalize().ok()?.ancestors().last().map(Path::to_owned)
}

/// For a job that writes a new file which nothing lays out first.
fn check_allocation(job: &Settings) -> Result<()> {
    let is_unallocated =
        |mode: &str| ["none", "0", "truncate"].iter().any(|off| off.eq_ignore_ascii_case(mode));
    let option = match job.text("fallocate") {
        Some(mode) if is_unallocated(mode) => "fallocate",
        _ if job.is_on("create_on_open") == Some(true) => "create_on_open",
        _ => return Ok(()),
    };
    let error = Error::input(
        "this makes the filesystem allocate blocks as the job writes, and ssdlab allocates a new file first",
    );
    Err(job.blame(
        &[option],
        error.fix("remove it, or run this job with fio and bring the result with `ssdlab import`"),
    ))
}

/// For a job on a file that exists.
fn check_growth(job: &Settings, stream: &Stream) -> Result<()> {
    if job.is_on("fill_device") != Some(true) || !stream.does(Op::Write) || end_of(stream).is_some() {
        return Ok(());
    }
    let error = Error::input("this grows the file until the filesystem is full, and ssdlab grows no file");
    Err(job.blame(&["fill_device"], error.fix("remove it to write the file as it is")))
}

/// With the files of each clone.
fn gather(clones: &[(&FioJob, &mut Stream)], builder: &mut Builder) -> Result<(Vec<Files>, Vec<usize>)> {
    let (mut all, mut owners) = (Vec::<Files>::new(), Vec::new());
    let numbered = clones.chunk_by(|a, b| std::ptr::eq(a.0, b.0)).flat_map(|of_job| of_job.iter().zip(0..));
    for ((job, stream), number) in numbered {
        let names = names::of(job, number)?;
        builder.reserve(if stream.files.is_some() { 0 } else { names.paths.len() - 1 })?;
        let owner = all.iter().position(|files| files.names == names).unwrap_or_else(|| {
            all.push(Files { names, length: Some(Bytes(0)), needs_data: false, start: 0 });
            all.len() - 1
        });
        owners.push(owner);
        let files = &mut all[owner];
        files.length = files.length.zip(end_of(stream)).map(|(known, own)| known.max(own));
        // What a job is only to check must have been written by another.
        let only_checks = stream.verify.is_some() && !stream.does(Op::Write);
        files.needs_data |= (stream.does(Op::Read) && !only_checks) || job.is_on("overwrite");
    }
    Ok((all, owners))
}

fn layout(all: &[Files]) -> Vec<Step> {
    let fill = |run: &[Files]| {
        let last = &run[run.len() - 1];
        let length =
            (last.start.saturating_add(last.length?.0) - run[0].start).checked_next_multiple_of(4096)?;
        let stream = Stream {
            mix: vec![Access::new(Op::Write, LAYOUT_BLOCK.min(Bytes(length)), false)],
            depth: 32,
            offset: Extent::Exactly(Bytes(run[0].start)),
            span: Extent::UpTo(Bytes(length)),
            limit: Limit { bytes: Some(Extent::WHOLE), ..Limit::default() },
            flush_at_end: true,
            ..Stream::default()
        };
        let label = format!("Laying out {}", Bytes(length));
        let tag = Tag { id: "layout".to_owned(), label, preparation: true, ..Tag::default() };
        Some(Step::Workload { tag, workload: Workload { as_found: true, ..Workload::single(stream) } })
    };
    all.chunk_by(|a, b| a.needs_data == b.needs_data)
        .filter(|run| run[0].needs_data)
        .filter_map(fill)
        .collect()
}

pub fn needs_size() -> Error {
    Error::input("a job has no file yet, and does not say how large to make it")
        .fix("give it a --size such as 1G, with any --offset in bytes; or name an existing file or device with --filename")
}

pub fn may_not_create(path: &Path) -> Error {
    Error::input(format!("{} would have to be made", path.display())).fix("remove allow_file_create=0")
}
