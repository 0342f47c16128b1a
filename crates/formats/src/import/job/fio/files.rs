//! Where the jobs of a fio command do their I/O. Several files that fio would make become regions of one.

use std::path::{Path, PathBuf};

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Access, Limit, Step, Stream, Tag, Workload};
use ssdlab_model::request::Op;
use ssdlab_model::target::TargetSpec;
use ssdlab_model::units::{Bytes, Extent};

use super::super::Builder;
use super::settings::{Engine, Settings};
use super::{FioJob, end_of};

/// Every block size and every sector divides a region's start.
const REGION_ALIGNMENT: u64 = 1 << 20;
const LAYOUT_BLOCK: Bytes = Bytes::kib(128);

#[derive(Debug, Clone, PartialEq)]
pub enum FioTarget {
    /// As `ssdlab review` would take it.
    Given(String),
    /// A device, or a file that may not exist yet. `length` is what the jobs need, if they all say.
    Named { path: PathBuf, length: Option<Bytes>, may_create: bool },
    /// One file that vanishes afterwards.
    Scratch { folder: PathBuf, length: Bytes },
}

/// The files that some clones share.
struct Files {
    folder: PathBuf,
    /// Empty for those that fio names after one clone.
    names: Vec<String>,
    length: Option<Bytes>,
    /// As fio does, it is written first if a job reads it or asks for that.
    needs_data: bool,
    start: u64,
}

/// fio separates names by colons, unless a backslash comes first.
fn split_list(list: &str) -> Vec<String> {
    let names = list.replace("\\:", "\0");
    names.split(':').filter(|name| !name.is_empty()).map(|name| name.replace('\0', ":")).collect()
}

fn is_on(job: &Settings, name: &str) -> Option<bool> {
    job.entries.get(name).map(|entry| entry.value != "0")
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
    let (mut all, owners) = gather(clones)?;
    let paths = |files: &Files| files.names.iter().map(|name| files.folder.join(name)).collect::<Vec<_>>();
    let named: Vec<PathBuf> =
        all.iter().flat_map(paths).map(|path| path.strip_prefix(".").unwrap_or(&path).to_owned()).collect();
    match (&all[..], &named[..]) {
        ([only], [path]) if path.exists() || is_on(first, "unlink") != Some(true) => {
            let may_create = is_on(first, "allow_file_create") != Some(false);
            return Ok((
                FioTarget::Named { path: path.clone(), length: only.length, may_create },
                layout(&all),
            ));
        }
        ([_], [_, _, ..])
            if named.iter().all(|path| path.exists() && !path.to_string_lossy().contains('+')) =>
        {
            builder.notice(
                "the files of `filename` are tested as one RAID 0 stripe, where fio takes them in turn",
            );
            let members: Vec<String> = named.iter().map(|path| path.display().to_string()).collect();
            return Ok((FioTarget::Given(ssdlab_model::target::join(true, &members)), Vec::new()));
        }
        _ if named.iter().any(|path| path.exists()) => return Err(several_targets()),
        _ => {}
    }
    let holder = |path: &PathBuf| {
        path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")).to_owned()
    };
    let folders: Vec<PathBuf> = named
        .iter()
        .map(holder)
        .chain(all.iter().filter(|files| files.names.is_empty()).map(|files| files.folder.clone()))
        .collect();
    if let Some(missing) = folders.iter().find(|folder| !folder.is_dir()) {
        return Err(Error::input(format!("there is no folder {}", missing.display()))
            .fix("create it, or correct the path"));
    }
    if folders.iter().any(|folder| folder.canonicalize().ok() != folders[0].canonicalize().ok()) {
        return Err(several_targets());
    }
    let mut end = 0u64;
    for files in &mut all {
        files.start = end.checked_next_multiple_of(REGION_ALIGNMENT).unwrap_or(end);
        end = files.start.saturating_add(files.length.ok_or_else(needs_size)?.0);
    }
    for ((_, stream), owner) in clones.iter_mut().zip(owners) {
        stream.offset = Extent::Exactly(Bytes(all[owner].start.saturating_add(stream.offset.of(Bytes(0)).0)));
    }
    if all.len() > 1 || named.len() > 1 {
        builder.notice(
            "the files that fio would make are regions of one test file, which is removed afterwards",
        );
    }
    Ok((FioTarget::Scratch { folder: folders[0].clone(), length: Bytes(end) }, layout(&all)))
}

/// With the files of each clone.
fn gather(clones: &[(&FioJob, &mut Stream)]) -> Result<(Vec<Files>, Vec<usize>)> {
    let (mut all, mut owners) = (Vec::<Files>::new(), Vec::new());
    for (job, stream) in clones {
        let job = &job.settings;
        let folder = match &split_list(job.text("directory").unwrap_or("."))[..] {
            [only] => PathBuf::from(only),
            _ => return Err(job.blame(&["directory"], several_targets())),
        };
        let names = split_list(job.text("filename").unwrap_or_default());
        let known = all
            .iter()
            .position(|files| !names.is_empty() && (&files.folder, &files.names) == (&folder, &names));
        owners.push(known.unwrap_or(all.len()));
        all.extend(known.is_none().then_some(Files {
            folder,
            names,
            length: Some(Bytes(0)),
            needs_data: false,
            start: 0,
        }));
        let files = &mut all[owners[owners.len() - 1]];
        files.length = files.length.zip(end_of(stream)).map(|(known, own)| known.max(own));
        files.needs_data |= stream.does(Op::Read) || is_on(job, "overwrite") == Some(true);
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

fn several_targets() -> Error {
    Error::input("the jobs name several existing files, drives or folders, and one run tests one target").fix(
        "give all jobs the same --filename or --directory; to run them on several drives at once, use `ssdlab review DRIVE... --plan FILE`",
    )
}
