//! fio job files. The jobs between two stonewalls run together, as one test.

mod distribution;
mod options;
mod settings;
mod source;
mod streams;
#[cfg(test)]
mod tests;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use options::Treatment;
use settings::Settings;
pub(super) use source::Surroundings;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;
use ssdlab_model::plan::{MAX_THREADS, Stream, Tag, Test, Workload};
use ssdlab_model::text::suggest;
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::{Builder, Job, Params, excerpt, method};
use source::{Entry, Place, Section};

struct FioJob<'a> {
    name: &'a str,
    section: &'a Section,
    settings: Settings<'a>,
}

/// The first line of each ignored option.
type Ignored<'a> = BTreeMap<Treatment, Vec<&'a Entry>>;

/// Whether the text has a section, options of fio's, and none of our plans' tables.
pub(super) fn is_job(content: &str) -> bool {
    let lines = || content.lines().map(source::code_of);
    let is_option = |line: &str| {
        line.split_once('=').is_some_and(|(key, value)| options::is_known(key.trim()) && !value.contains('"'))
    };
    lines().any(|line| line.starts_with('['))
        && !lines().any(|line| line.starts_with("[["))
        && lines().any(is_option)
}

pub(super) fn read(
    content: &str,
    path: &Path,
    variables: &[(String, String)],
    overrides: &[(String, String)],
    surroundings: Surroundings,
) -> Result<Job> {
    let sections = source::read(content, path, variables, surroundings)?;
    let overrides: Vec<Section> = overrides.iter().map(|(key, value)| overriding(key, value)).collect();
    let mut ignored = Ignored::new();
    let mut defaults = Settings::default();
    let mut jobs = Vec::new();
    for section in &sections {
        if section.name.eq_ignore_ascii_case("global") {
            apply(section, &mut defaults, &mut ignored)?;
        } else {
            let mut settings = defaults.clone();
            apply(section, &mut settings, &mut ignored)?;
            jobs.push(FioJob { name: settings.text("name").unwrap_or(&section.name), section, settings });
        }
    }
    if jobs.is_empty() {
        let what =
            if sections.is_empty() { "is empty" } else { "has only [global] options, so it is a fragment" };
        return Err(Error::input(format!("{} {what}, and holds no job", path.display()))
            .fix("add a section like [name] for each job"));
    }

    for section in &overrides {
        apply_override(section, &mut jobs, &mut ignored)?;
    }

    let mut builder = Builder::default();
    list_ignored(&ignored, path, &mut builder);
    let mut file_size = None;
    for group in jobs.chunk_by(|_, next| !next.settings.stonewall) {
        let workload = workload(group, &mut builder)?;
        if !builder.tests.is_empty() && group.iter().any(|job| job.settings.start_delay > Nanos::ZERO) {
            builder.notice(
                "after a `stonewall`, `startdelay` counts from the end of the jobs before it; fio counts from its \
                 own start, and so waits less",
            );
        }
        file_size = workload.streams.iter().map(end_of).max().flatten().max(file_size);
        add_test(group, workload, &mut builder).map_err(|error| error.context(&group[0].section.place))?;
    }
    Ok(builder.finish("fio job", file_size))
}

fn apply<'a>(section: &'a Section, settings: &mut Settings<'a>, ignored: &mut Ignored<'a>) -> Result<()> {
    // `kb_base` governs its whole section, wherever it stands.
    let (first, rest): (Vec<_>, Vec<_>) = section.entries.iter().partition(|entry| entry.key == "kb_base");
    for entry in first.into_iter().chain(rest) {
        match options::look_up(&entry.key) {
            None => Err(options::unknown(&entry.key)),
            Some((name, Treatment::Followed)) => settings.set(name, entry),
            Some((name, Treatment::Lacking)) if options::is_off(name, &entry.value) => Ok(()),
            Some((name, Treatment::Lacking)) => Err(options::lacking(name)),
            Some((name, treatment)) => {
                if ["filename", "group_reporting", "new_group"].contains(&name) {
                    settings.entries.insert(name, entry);
                }
                let listed = ignored.entry(treatment).or_default();
                if listed.iter().all(|known| known.key != entry.key) {
                    listed.push(entry);
                }
                Ok(())
            }
        }
        .map_err(|error| entry.blame(error))?;
    }
    Ok(())
}

/// One `--set`, as a section of its own.
fn overriding(key: &str, value: &str) -> Section {
    let (job, option) = key.rsplit_once('.').unwrap_or(("global", key));
    // Our own plans call these `time` and `qd`.
    let key = match option.trim().to_lowercase().replace('-', "_").as_str() {
        "time" => "runtime".to_owned(),
        "qd" => "iodepth".to_owned(),
        "ramp" => "ramp_time".to_owned(),
        other => other.to_owned(),
    };
    let place = Place { file: Path::new("--set").into(), line: None };
    let entry = Entry { place: place.clone(), key, value: value.trim().to_owned() };
    Section { name: slug(job), place, entries: vec![entry] }
}

fn apply_override<'a>(
    section: &'a Section,
    jobs: &mut [FioJob<'a>],
    ignored: &mut Ignored<'a>,
) -> Result<()> {
    let is_meant =
        |job: &FioJob| ["global", &slug(job.name), &slug(&job.section.name)].contains(&&*section.name);
    if !jobs.iter().any(is_meant) {
        let names: Vec<String> = jobs.iter().map(|job| slug(job.name)).collect();
        return Err(Error::input(format!("--set: there is no job `{}`", excerpt(&section.name)))
            .fix(suggest(&section.name, names.iter().map(String::as_str))));
    }
    jobs.iter_mut().filter(|job| is_meant(job)).try_for_each(|job| apply(section, &mut job.settings, ignored))
}

fn list_ignored(ignored: &Ignored, path: &Path, builder: &mut Builder) {
    for (treatment, entries) in ignored {
        let reason = match treatment {
            Treatment::Target => "the target comes only from the command line",
            Treatment::Command => "a job's commands are never run",
            _ => "the workload is the same without",
        };
        let named = entries.iter().map(|Entry { key, place, .. }| match place.line {
            Some(line) if *place.file == *path => format!("`{key}` (line {line})"),
            _ => format!("`{key}` ({place})"),
        });
        builder.notice(format!("ignored, as {reason}: {}", named.collect::<Vec<_>>().join(", ")));
    }
}

fn workload(group: &[FioJob], builder: &mut Builder) -> Result<Workload> {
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
        streams.extend(streams::streams(job.name, settings, builder)?);
        if settings.base == value::Base::Legacy
            && settings.entries.iter().any(|(name, e)| has_iec_unit(name, e))
        {
            builder.notice("as in fio, KiB, MiB and GiB are powers of 1000 and k, m and g of 1024, unless `kb_base=1000`");
        }
    }
    end_together(group, &mut streams)?;
    if threads > 1 && files_named(group) != 1 {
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
        until: None,
        unprepared: false,
        new_file: false,
        drop_cache: !first.direct && group.iter().any(|job| !job.settings.keep_cache),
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

fn end_of(stream: &Stream) -> Option<Bytes> {
    match (stream.offset, stream.span) {
        (Extent::Exactly(offset), Extent::UpTo(span)) => Some(Bytes(offset.0.saturating_add(span.0))),
        _ => None,
    }
}

fn add_test(group: &[FioJob], workload: Workload, builder: &mut Builder) -> Result<()> {
    let mut names: Vec<&str> = group.iter().map(|job| job.name).collect();
    names.dedup();
    let title = names.join(" + ");
    let mut params = Params::new();
    for job in group {
        for (name, entry) in &job.settings.entries {
            if options::is_ignored(name) || ["name", "description", "stonewall"].contains(name) {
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
    let is_on = |job: &FioJob, name| job.settings.entries.get(name).is_some_and(|entry| entry.value != "0");
    let is_one_report =
        is_on(&group[0], "group_reporting") && !group[1..].iter().any(|job| is_on(job, "new_group"));
    let name = slug(if is_one_report { names[0] } else { &title });
    let tag = Tag { label: title.clone(), ..Tag::default() };
    builder.test(&name, Test { title, method, params, ..Test::default() }, tag, workload)
}
