//! The jobs that run together, as one workload and one test.

use std::collections::BTreeSet;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;
use ssdlab_model::plan::{MAX_THREADS, Stream, Tag, Test, Workload};
use ssdlab_model::units::{Bytes, Extent};

use super::super::{Builder, Params, method};
use super::options::{self, Treatment};
use super::section::Entry;
use super::settings::Engine;
use super::{FioJob, streams, value};

/// A command's jobs have a stream for each clone, and the target gets nothing but their requests.
pub(super) fn workload(group: &[FioJob], is_command: bool, builder: &mut Builder) -> Result<Workload> {
    let first = &group[0].settings;
    let mut streams = Vec::new();
    let mut threads = 0;
    for job in group {
        let settings = &job.settings;
        let at_section = |error: Error| error.context(&job.section.place);
        for (differs, names) in [
            (settings.direct != first.direct, &["direct", "buffered"][..]),
            (settings.ramp != first.ramp, &["ramp_time"]),
            (settings.settle() != first.settle(), &["steadystate"]),
        ] {
            if differs {
                let cause = format!("jobs that run together must agree on `{}`", names[0]);
                return Err(at_section(Error::input(cause).fix("set it in [global], or add `stonewall`")));
            }
        }
        threads += settings.clones.unwrap_or(1);
        if threads > MAX_THREADS {
            let cause = format!("more than the limit of {MAX_THREADS} jobs would run together");
            return Err(at_section(Error::input(cause).fix("lower `numjobs`, or add `stonewall`")));
        }
        if settings.engine == Engine::Null && !is_command {
            let error = Error::input("this engine does no I/O")
                .fix("use io_uring, libaio or psync on the target null:");
            return Err(settings.blame(&["ioengine"], error));
        }
        streams.extend(streams::streams(job.name, settings, is_command, builder)?);
        if settings.base == value::Base::Legacy
            && settings.entries.iter().any(|(name, e)| has_iec_unit(name, e))
        {
            builder.notice("as in fio, KiB, MiB and GiB are powers of 1000 and k, m and g of 1024, unless `kb_base=1000`");
        }
    }
    end_together(group, &mut streams)?;
    if threads > 1 && files_named(group) != 1 && !is_command {
        builder.notice(
            "fio would spread these jobs over several files; here they share the target, as with --filename",
        );
    }
    if threads > 1 && first.settle().is_some() {
        builder
            .notice("`steadystate` is judged on all the jobs that run together, as with `group_reporting`");
    }
    if !first.direct {
        builder.notice("as in fio, a job without `direct=1` goes through the page cache");
    }
    Ok(Workload {
        streams,
        ramp: first.ramp,
        buffered: !first.direct,
        settle: first.settle(),
        as_found: is_command,
        drop_cache: !first.direct && group.iter().any(|job| !job.settings.keep_cache),
        ..Workload::default()
    })
}

fn has_iec_unit(name: &str, entry: &Entry) -> bool {
    ["size", "io_size", "filesize", "offset", "bs", "rate"].contains(&name)
        && entry.value.to_lowercase().contains("ib")
}

fn files_named(group: &[FioJob]) -> usize {
    let lists = group.iter().filter_map(|job| job.settings.text("filename"));
    lists.flat_map(|list| list.split(':')).collect::<BTreeSet<_>>().len()
}

/// `exitall` ends every job with the first. That can be followed where it is known which one is first.
fn end_together(group: &[FioJob], streams: &mut [Stream]) -> Result<()> {
    let Some(asking) = group.iter().find(|job| job.settings.exit_all).filter(|_| streams.len() > 1) else {
        return Ok(());
    };
    if !asking.settings.exits_all_groups && group[1..].iter().any(|job| job.is_on("new_group")) {
        let error = Error::input("ssdlab cannot end one `new_group` while another runs on");
        return Err(asking
            .settings
            .blame(&["exitall"], error.fix("add `exit_what=stonewall` to end them all")));
    }
    let end = |stream: &Stream| {
        stream.limit.time.filter(|_| stream.limit.bytes.is_none()).map(|time| time + stream.start_delay)
    };
    let first_end = streams.iter().map(end).min().flatten();
    match first_end.filter(|end| streams.iter().all(|stream| stream.start_delay < *end)) {
        Some(end) if group.iter().all(|job| job.settings.exit_all) => {
            streams.iter_mut().for_each(|stream| stream.limit.time = Some(end - stream.start_delay));
            Ok(())
        }
        _ => Err(asking.settings.blame(
            &["exitall"],
            Error::input(
                "ssdlab can end jobs together only if all of them are `time_based` and have `exitall`",
            )
            .fix("set both, and a `runtime`, in [global]"),
        )),
    }
}

pub(super) fn end_of(stream: &Stream) -> Option<Bytes> {
    match (stream.offset, stream.span) {
        (Extent::Exactly(offset), Extent::UpTo(span)) => Some(Bytes(offset.0.saturating_add(span.0))),
        _ => None,
    }
}

pub(super) fn add_test(group: &[FioJob], workload: Workload, builder: &mut Builder) -> Result<()> {
    let mut names: Vec<&str> = group.iter().map(|job| job.name).collect();
    names.dedup();
    let title = names.join(" + ");
    let mut params = Params::new();
    for job in group {
        for (name, entry) in &job.settings.entries {
            if options::treatment(name) != Some(Treatment::Followed)
                || ["name", "description", "stonewall"].contains(name)
            {
                continue;
            }
            let is_shared = group
                .iter()
                .all(|other| other.settings.entries.get(name).is_some_and(|e| e.value == entry.value));
            let key = if is_shared { (*name).to_owned() } else { format!("{} {name}", job.section.name) };
            params.insert(key, if entry.value.is_empty() { "1".to_owned() } else { entry.value.clone() });
        }
    }
    let method = method(group[0].settings.text("description").unwrap_or_default(), "a fio job file");
    // The first job's name stands for the whole group only where it does in fio's own output.
    let is_one_report =
        group[0].is_on("group_reporting") && !group[1..].iter().any(|job| job.is_on("new_group"));
    let name = slug(if is_one_report { names[0] } else { &title });
    let tag = Tag { label: title.clone(), ..Tag::default() };
    builder.test(&name, Test { title, method, params, ..Test::default() }, tag, workload)
}
