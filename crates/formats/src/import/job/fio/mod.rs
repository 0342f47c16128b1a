//! fio's job files and commands. The jobs between two stonewalls run together, as one test.

mod command;
mod distribution;
mod existing;
mod files;
mod names;
mod options;
mod reporting;
mod section;
mod settings;
mod source;
mod streams;
#[cfg(test)]
mod tests;
mod together;
mod value;
mod verify;

use std::collections::BTreeMap;
use std::path::Path;

pub use command::{CommandLine, OutputFormat};
pub use files::{FioTarget, may_not_create, needs_size};
use options::Treatment;
pub use reporting::{ReportedJob, Reporting};
use settings::Settings;
pub(super) use source::Context;
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::names::slug;
use ssdlab_model::plan::{Plan, Step, Workload};
use ssdlab_model::text::suggest;
use ssdlab_model::units::Nanos;
use together::end_of;

use super::{Builder, Job, excerpt};
use section::{Entry, Place, Section};

/// All that a fio command asks for.
#[derive(Debug, Clone)]
pub struct FioRun {
    /// A test for the jobs between each two stonewalls.
    pub plan: Plan,
    pub notices: Vec<String>,
    pub target: FioTarget,
    /// What comes first if the target is a new file.
    pub layout: Vec<Step>,
    /// For each test.
    pub reporting: Vec<Reporting>,
    pub global_options: Vec<(String, String)>,
    /// With `create_only`, the plan has no steps.
    pub only_creates: bool,
    /// `hipri` asks for the polled engine.
    pub wants_polling: bool,
}

struct FioJob<'a> {
    name: &'a str,
    section: &'a Section,
    settings: Settings<'a>,
}

impl FioJob<'_> {
    fn is_on(&self, name: &str) -> bool {
        self.settings.is_on(name) == Some(true)
    }
}

/// The first line of each ignored option.
type Ignored<'a> = BTreeMap<&'static options::Group, Vec<&'a Entry>>;

/// Whether the text is a fio command, or has a section, options of fio's, and none of our plans' tables.
pub(super) fn is_job(content: &str) -> bool {
    let lines = || content.lines().map(source::code_of);
    let is_option = |line: &str| {
        line.split_once('=')
            .is_some_and(|(key, value)| options::look_up(key.trim()).is_some() && !value.contains('"'))
    };
    let is_file = lines().any(|line| line.starts_with('['))
        && !lines().any(|line| line.starts_with("[["))
        && lines().any(is_option);
    is_file || CommandLine::words_in(content).is_some()
}

/// A job file, or a file that holds a fio command, as the plan of a review.
pub(super) fn read(
    content: &str,
    path: &Path,
    overrides: &[(String, String)],
    context: Context,
) -> Result<Job> {
    let in_file = |error: Error| error.context(path.display());
    let line = CommandLine::words_in(content)
        .map(|words| CommandLine::parse(&words))
        .transpose()
        .map_err(in_file)?;
    let sources = match &line {
        Some(line) => source::of_command(line, context).map_err(in_file)?,
        None => vec![source::read(content, path, &[], context)?],
    };
    let overrides: Vec<Section> = overrides.iter().map(|(key, value)| overriding(key, value)).collect();
    let mut builder = Builder::default();
    let jobs = jobs(&sources, &overrides, path, context, &mut builder)?;
    if jobs.is_empty() {
        let what =
            if sources[0].is_empty() { "is empty" } else { "has only [global] options, so it is a fragment" };
        return Err(Error::input(format!("{} {what}, and holds no job", path.display()))
            .fix("add a section like [name] for each job"));
    }
    let mut workloads = workloads(&jobs, context, &mut builder)?;
    if let Some(line) = &line {
        follow_program_options(line, &mut workloads, &mut builder).map_err(in_file)?;
        if line.output.is_some() || !line.formats.is_empty() {
            builder.notice("ignored, as a review has its own output: `--output` and `--output-format`");
        }
    }
    let file_size = workloads.iter().flat_map(|workload| &workload.streams).map(end_of).max().flatten();
    add_tests(&jobs, workloads, &mut builder)?;
    Ok(builder.finish("fio job", file_size))
}

pub(super) fn read_command(
    line: &CommandLine,
    overrides: &[(String, String)],
    context: Context,
) -> Result<FioRun> {
    let sources = source::of_command(line, context)?;
    if sources.iter().flatten().all(Section::is_global) {
        return Err(
            Error::input("there is no job to run").fix("start one with --name=NAME, or name a job file")
        );
    }
    let overrides: Vec<Section> = overrides.iter().map(|(key, value)| overriding(key, value)).collect();
    let mut builder = Builder::default();
    let mut jobs = jobs(&sources, &overrides, Path::new(""), context, &mut builder)?;
    jobs.iter_mut().try_for_each(|job| names::open_folder(&mut job.settings, context))?;
    let mut workloads = workloads(&jobs, context, &mut builder)?;
    follow_program_options(line, &mut workloads, &mut builder)?;
    let of_each_clone =
        jobs.iter().flat_map(|job| std::iter::repeat_n(job, job.settings.clones.unwrap_or(1) as usize));
    let mut clones: Vec<_> =
        of_each_clone.zip(workloads.iter_mut().flat_map(|workload| &mut workload.streams)).collect();
    let (target, layout) = files::place(&mut clones, &mut builder)?;
    let mut counts = reporting::Counts::default();
    let reporting =
        groups(&jobs).map(|group| reporting::of(group, &mut counts, &mut builder)).collect::<Result<_>>()?;
    add_tests(&jobs, workloads, &mut builder)?;
    let globals = sources.iter().flatten().filter(|section| section.is_global());
    let global_options = globals.flat_map(reporting::as_written).collect();
    let creating = jobs.iter().find(|job| job.is_on("create_only"));
    if let Some(job) = creating.filter(|_| !jobs.iter().all(|job| job.is_on("create_only"))) {
        let error = Error::input("ssdlab cannot run some jobs while others only create their files");
        return Err(job.settings.blame(&["create_only"], error.fix("make them two commands")));
    }
    let (only_creates, is_scratch) = (creating.is_some(), matches!(target, FioTarget::Scratch { .. }));
    if only_creates && is_scratch {
        builder.notice("`create_only` has nothing to do, as ssdlab lays out these files anew for each run");
    }
    let Job { mut plan, notices } = builder.finish("fio command", None);
    plan.name = "fio".to_owned();
    plan.tests.iter_mut().filter(|_| only_creates).for_each(|test| test.steps.clear());
    let layout = if only_creates && is_scratch { Vec::new() } else { layout };
    let wants_polling = jobs.iter().any(|job| job.is_on("hipri"));
    Ok(FioRun { plan, notices, target, layout, reporting, global_options, only_creates, wants_polling })
}

fn follow_program_options(
    line: &CommandLine,
    workloads: &mut [Workload],
    builder: &mut Builder,
) -> Result<()> {
    if !line.ignored.is_empty() {
        builder.notice(format!(
            "ignored, as they are about how fio itself runs: `--{}`",
            line.ignored.join("`, `--")
        ));
    }
    if line.read_only && workloads.iter().any(Workload::changes_data) {
        return Err(Error::input("a job writes or trims, which --readonly forbids")
            .fix("change its `rw`, or leave out --readonly"));
    }
    // A review would otherwise write what is to be read.
    workloads.iter_mut().for_each(|workload| workload.as_found |= line.read_only);
    Ok(())
}

/// The global options of the first source hold for all. Each later one is a file, which waits for those before it.
fn jobs<'a>(
    sources: &'a [Vec<Section>],
    overrides: &'a [Section],
    path: &Path,
    context: Context,
    builder: &mut Builder,
) -> Result<Vec<FioJob<'a>>> {
    let (mut ignored, mut for_all, mut jobs) = (Ignored::new(), Settings::default(), Vec::new());
    for (index, sections) in sources.iter().enumerate() {
        let (mut defaults, first) = (for_all.clone(), jobs.len());
        for section in sections {
            if section.is_global() {
                apply(section, &mut defaults, &mut ignored)?;
                continue;
            }
            let mut settings = defaults.clone();
            apply(section, &mut settings, &mut ignored)?;
            settings.stonewall |= index > 1 && jobs.len() == first;
            jobs.push(FioJob { name: settings.text("name").unwrap_or(&section.name), section, settings });
        }
        if index == 0 {
            for_all = defaults;
        }
    }
    for section in overrides {
        apply_override(section, &mut jobs, &mut ignored)?;
    }
    let of_fragment = for_all.refusals.first().filter(|_| jobs.is_empty());
    if let Some((_, refusal)) = jobs.iter().find_map(|job| job.settings.refusals.first()).or(of_fragment) {
        return Err(refusal.clone());
    }
    ignored.retain(|group, _| context.ignores(group.treatment));
    list_ignored(&ignored, path, builder);
    Ok(jobs)
}

/// The jobs between two stonewalls.
fn groups<'a>(jobs: &'a [FioJob<'a>]) -> impl Iterator<Item = &'a [FioJob<'a>]> {
    jobs.chunk_by(|_, next| !next.settings.stonewall)
}

fn workloads(jobs: &[FioJob], context: Context, builder: &mut Builder) -> Result<Vec<Workload>> {
    if groups(jobs).skip(1).flatten().any(|job| job.settings.start_delay.1 > Nanos::ZERO) {
        builder.notice(
            "after a `stonewall`, `startdelay` counts from the end of the jobs before it; fio counts from its \
             own start, and so waits less",
        );
    }
    groups(jobs).map(|group| together::workload(group, context.is_command, builder)).collect()
}

fn add_tests(jobs: &[FioJob], workloads: Vec<Workload>, builder: &mut Builder) -> Result<()> {
    groups(jobs).zip(workloads).try_for_each(|(group, workload)| {
        together::add_test(group, workload, builder).map_err(|error| error.context(&group[0].section.place))
    })
}

/// A value that cannot be followed is an error only if nothing later replaces it.
fn apply<'a>(section: &'a Section, settings: &mut Settings<'a>, ignored: &mut Ignored<'a>) -> Result<()> {
    // `kb_base` governs its whole section, wherever it stands, and an engine brings options of its own.
    let (first, rest): (Vec<_>, Vec<_>) =
        section.entries.iter().partition(|entry| ["kb_base", "ioengine"].contains(&entry.key.as_str()));
    for entry in first.into_iter().chain(rest) {
        let Some((name, group)) = options::look_up(&entry.key) else {
            let of_engine = settings
                .refusals
                .iter()
                .find(|(name, _)| *name == "ioengine")
                .map(|(_, error)| error.clone());
            return Err(of_engine.unwrap_or_else(|| entry.blame(options::unknown(&entry.key))));
        };
        let taken = match group.treatment {
            Treatment::Followed => settings.set(name, entry),
            Treatment::Refused if options::is_off(name, &entry.value) => Ok(()),
            Treatment::Refused => Err(options::refusal(group.reason)),
            Treatment::ByCommand | Treatment::Ignored => {
                settings.entries.insert(name, entry);
                let listed = ignored.entry(group).or_default();
                if listed.iter().all(|known| known.key != entry.key) {
                    listed.push(entry);
                }
                Ok(())
            }
        };
        settings.refusals.retain(|(refused, _)| *refused != name);
        settings.refusals.extend(taken.err().map(|error| (name, entry.blame(error))));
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
        return Err(Error::input(message!("{Set}: there is no job `{}`", excerpt(&section.name)))
            .fix(suggest(&section.name, names.iter().map(String::as_str))));
    }
    jobs.iter_mut().filter(|job| is_meant(job)).try_for_each(|job| apply(section, &mut job.settings, ignored))
}

fn list_ignored(ignored: &Ignored, path: &Path, builder: &mut Builder) {
    for (group, entries) in ignored {
        let reason = group.reason;
        let named = entries.iter().map(|Entry { key, place, .. }| match place.line {
            Some(line) if *place.file == *path => format!("`{key}` (line {line})"),
            Some(_) => format!("`{key}` ({place})"),
            None => format!("`{key}`"),
        });
        builder.notice(format!("ignored, as {reason}: {}", named.collect::<Vec<_>>().join(", ")));
    }
}
