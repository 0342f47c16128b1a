//! Several existing files or drives as one target, in which they lie end to end.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Files, Stream, end_to_end};
use ssdlab_model::units::{Bytes, Extent};

use super::super::Builder;
use super::settings::Settings;
use super::{FioJob, streams};

/// All are open at once, for each thread, and Linux allows a process 1,024 open files unless it is told otherwise.
pub(super) const MAX_EXISTING: usize = 128;

pub(super) fn too_many() -> Error {
    Error::input(format!("the jobs have more than the limit of {MAX_EXISTING} existing files"))
        .fix("name fewer; to time the reading of all the files in a folder, use `ssdlab scan`")
}

pub(super) fn several_targets() -> Error {
    Error::input("the jobs name several drives or folders, or both new and existing files, and one run tests one target").fix(
        "give all jobs the same --filename or --directory; to run them on several drives at once, use `ssdlab review DRIVE... --plan FILE`",
    )
}

/// Points each clone's stream at its own files, which `names` gives. Returns all the files, in the target's order.
pub(super) fn place<'a>(
    clones: &mut [(&FioJob, &mut Stream)],
    names: impl Iterator<Item = &'a [PathBuf]> + Clone,
    builder: &mut Builder,
) -> Result<Vec<PathBuf>> {
    let mut all: Vec<PathBuf> = Vec::new();
    for path in names.clone().flatten() {
        if !all.contains(path) {
            all.push(path.clone());
        }
        if all.len() > MAX_EXISTING {
            return Err(too_many());
        }
    }
    let places = end_to_end(all.iter().map(|path| length_of(path)).collect::<Result<Vec<_>>>()?);
    for ((job, stream), names) in clones.iter_mut().zip(names) {
        let place_of = |path| all.iter().position(|known| known == path).map(|index| places[index].clone());
        let own: Vec<Range<u64>> = names.iter().filter_map(place_of).collect();
        let regions = regions(&job.settings, stream, &own, builder);
        let pass = Bytes(regions.iter().map(|region| region.end - region.start).sum());
        if regions.is_empty() {
            let error = Error::input("none of this job's files has room for one of its blocks");
            return Err(error.fix("use a smaller `bs` or `offset`").context(&job.section.place));
        }
        stream.limit.bytes = stream.limit.bytes.map(|bytes| Extent::Exactly(bytes.of(pass)));
        (stream.offset, stream.span) = (Extent::NOTHING, Extent::WHOLE);
        stream.files = Some(Files { count: regions.len() as u32, regions, ..streams::files(&job.settings)? });
    }
    Ok(all)
}

/// As in fio's `setup_files`, an offset and a percentage hold for each file, and a size is shared among them.
fn regions(job: &Settings, stream: &Stream, places: &[Range<u64>], builder: &mut Builder) -> Vec<Range<u64>> {
    let sizes = || stream.mix.iter().map(|access| access.size);
    let (block, largest) = (sizes().min().unwrap_or(Bytes(1)), sizes().max().unwrap_or_default());
    let mut regions = Vec::new();
    for place in places {
        let length = Bytes(place.end - place.start);
        let offset = match stream.offset {
            share @ Extent::Percent(_) => share.of(length).0.next_multiple_of(block.0),
            bytes => bytes.of(Bytes(u64::MAX)).0,
        };
        let room = length.0.saturating_sub(offset);
        let asked = match stream.span {
            Extent::Exactly(all) | Extent::UpTo(all) => all.0 / u64::from(job.file_count()),
            share => share.of(length).0.min(room),
        };
        if asked > room {
            builder.notice("a file that is shorter than its share of the job's size is used as it is, where fio would write it anew");
        }
        match Bytes(asked.min(room)).round_down(block) {
            span if span < largest => {
                builder.notice("a file with no room for a block is left out, as in fio")
            }
            span => regions.push(place.start + offset..place.start + offset + span.0),
        }
    }
    regions
}

fn length_of(path: &Path) -> Result<Bytes> {
    let measure = || match path.metadata()? {
        found if found.is_file() => Ok(found.len()),
        #[cfg(unix)]
        found if std::os::unix::fs::FileTypeExt::is_block_device(&found.file_type()) => {
            io::Seek::seek(&mut std::fs::File::open(path)?, io::SeekFrom::End(0))
        }
        _ => Err(io::Error::other("it is neither a file nor a block device")),
    };
    measure().map(Bytes).map_err(|cause| {
        Error::input(format!("cannot tell the length of {}: {cause}", path.display()))
            .fix("name files or drives that you may read; a drive needs root")
    })
}
