//! fio and Iometer job files, as plans. No command that a job names is ever run, and only a fio command has a target.

mod fio;
mod iometer;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

pub use fio::{
    CommandLine, FioRun, FioTarget, OutputFormat, ReportedJob, Reporting, may_not_create, needs_size,
};
use ssdlab_model::error::{Error, ErrorCode, Result};
use ssdlab_model::plan::{Analysis, Plan, Presentation, Step, Tag, Test, Workload};
use ssdlab_model::request::Data;
use ssdlab_model::text;
use ssdlab_model::units::{Bytes, Extent, thousands};

use super::paths::{extension, file_name, file_stem};

/// Of a job file together with everything that it includes.
const MAX_JOB_SIZE: Bytes = Bytes::mib(1);
const MAX_JOBS: usize = 1024;
/// Kinds of request, summed over every stream of the plan.
const MAX_ACCESSES: usize = 100_000;
/// Stands for one byte or pattern repeated: it compresses as well, and is not taken for a trim as zeros can be.
const REPEATING_DATA: Data = Data::Compressible(99);

#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    pub plan: Plan,
    /// The options that were ignored, and where our run differs from the other tool's.
    pub notices: Vec<String>,
}

/// A notice for each job of `plan` whose size a target of this capacity cuts short.
pub fn cut_sizes(plan: &Plan, capacity: Bytes) -> Vec<String> {
    let workloads = plan.tests.iter().flat_map(|test| &test.steps).filter_map(|step| match step {
        Step::Workload { workload, .. } => Some(workload),
        _ => None,
    });
    let mut notices = Builder::default();
    for stream in workloads.flat_map(|workload| &workload.streams) {
        let room = Bytes(capacity.0.saturating_sub(stream.offset.of(capacity).0));
        match stream.span {
            Extent::UpTo(asked) if asked > room => notices
                .notice(format!("a job's size of {asked} is cut to the {room} that the target has for it")),
            _ => {}
        }
    }
    notices.notices
}

/// Whether `path` is a fio or Iometer job rather than a plan of ours.
pub fn is_job_file(path: &Path) -> bool {
    match extension(path).as_str() {
        "fio" | "ini" | "job" | "icf" => return true,
        "toml" => return false,
        _ => {}
    }
    // Looking into a pipe would use up what it holds.
    let mut start = Vec::new();
    path.is_file()
        && text::open_file(path).is_ok_and(|file| file.take(64 << 10).read_to_end(&mut start).is_ok())
        && is_job(&text::decode(&start))
}

/// `variables` come before the environment's, and `memory` is what fio's `$mb_memory` stands for.
///
/// A setting's key is `OPTION` or `global.OPTION` for every job, or `JOB.OPTION`. It overrides the file.
pub fn load_job_with(
    path: &Path,
    variables: &[(String, String)],
    settings: &[(String, String)],
    memory: Option<Bytes>,
) -> Result<Job> {
    let content = text::read_text(path, MAX_JOB_SIZE)?;
    // The name decides only where the content does not.
    let is_iometer =
        iometer::is_configuration(&content) || (extension(path) == "icf" && !fio::is_job(&content));
    let job = if is_iometer {
        iometer::read(&content, &[variables, settings].concat())
            .map_err(|error| error.context(path.display()))
    } else {
        fio::read(&content, path, settings, fio::Context { variables, memory, ..Default::default() })
    };
    let mut job = job.map_err(|error| error.or_coded(ErrorCode::BadPlan))?;
    job.plan.name = ssdlab_model::names::slug(&file_stem(path));
    job.plan.title = format!("{} {}", job.plan.title, file_name(path));
    Ok(job)
}

/// The same for the jobs of a command, with their targets.
pub fn load_command(
    line: &CommandLine,
    variables: &[(String, String)],
    settings: &[(String, String)],
    memory: Option<Bytes>,
) -> Result<FioRun> {
    fio::read_command(line, settings, fio::Context { variables, memory, is_sealed: false, is_command: true })
}

#[cfg(any(test, fuzzing))]
const SEALED: fio::Context =
    fio::Context { variables: &[], memory: Some(Bytes::gib(1)), is_sealed: true, is_command: false };

/// Reads a fio job that may open no file and not reach the environment.
#[cfg(any(test, fuzzing))]
pub(super) fn read_sealed_fio(content: &str) -> Result<Job> {
    fio::read(content, Path::new("job.fio"), &[], SEALED)
}

#[cfg(any(test, fuzzing))]
pub(super) fn read_sealed_command(content: &str) -> Result<FioRun> {
    let words: Vec<String> = content.split_whitespace().skip(1).map(str::to_owned).collect();
    fio::read_command(&CommandLine::parse(&words)?, &[], fio::Context { is_command: true, ..SEALED })
}

#[cfg(any(test, fuzzing))]
pub(super) fn read_iometer(content: &str) -> Result<Job> {
    iometer::read(content, &[])
}

pub(super) fn is_job(content: &str) -> bool {
    iometer::is_configuration(content) || fio::is_job(content)
}

/// Gathers a job's tests and notices, and keeps the plan within its limits.
#[derive(Default)]
struct Builder {
    tests: Vec<Test>,
    names: ssdlab_model::names::UniqueNames,
    notices: Vec<String>,
    accesses: usize,
}

impl Builder {
    fn notice(&mut self, notice: impl Into<String>) {
        let notice = notice.into();
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    /// Call before making `count` more kinds of request.
    fn reserve(&mut self, count: usize) -> Result<()> {
        self.accesses += count;
        if self.accesses <= MAX_ACCESSES {
            return Ok(());
        }
        let limit = thousands(MAX_ACCESSES as u64);
        Err(Error::input(format!("the jobs expand past the limit of {limit} kinds of request"))
            .fix("use fewer jobs or block sizes, or split the file"))
    }

    fn test(&mut self, name: &str, test: Test, tag: Tag, workload: Workload) -> Result<()> {
        if self.tests.len() >= MAX_JOBS {
            return Err(Error::input(format!("the file makes more than the limit of {MAX_JOBS} tests"))
                .fix("split it"));
        }
        workload.validate().map_err(|error| error.context(format!("`{}`", excerpt(&test.title))))?;
        self.tests.push(Test {
            name: self.names.claim(name),
            steps: vec![Step::Workload { tag: Tag { id: "job".to_owned(), ..tag }, workload }],
            presentation: Presentation { analysis: Some(Analysis::Imported), ..Presentation::default() },
            ..test
        });
        Ok(())
    }

    fn finish(self, title: &str, file_size: Option<Bytes>) -> Job {
        let plan =
            Plan { title: title.to_owned(), repeats: 1, file_size, tests: self.tests, ..Plan::default() };
        Job { plan, notices: self.notices }
    }
}

type Params = BTreeMap<String, String>;

/// The file's own description, if it has one, and where the test came from.
fn method(description: &str, source: &str) -> String {
    match description.trim_end_matches('.') {
        "" => format!("Follows {source}."),
        description => format!("{description}. Follows {source}."),
    }
}

/// The user's text, short enough to quote in a message.
fn excerpt(text: &str) -> String {
    let short: String = text::printable(text).chars().take(60).collect();
    if text.chars().nth(60).is_some() { format!("{short}…") } else { short }
}

/// A request's size or alignment. Whether it must be whole sectors depends on the workload, which is checked later.
fn block_size(bytes: u64) -> Result<Bytes> {
    use ssdlab_model::plan::MAX_BLOCK;
    if (1..=MAX_BLOCK.0).contains(&bytes) {
        return Ok(Bytes(bytes));
    }
    Err(Error::input(format!("{} bytes is not a possible block size", thousands(bytes)))
        .fix(format!("use from 1 byte to {MAX_BLOCK}")))
}

fn within(value: u64, least: u32, most: u32) -> Result<u32> {
    u32::try_from(value).ok().filter(|value| (least..=most).contains(value)).ok_or_else(|| {
        Error::input(format!("{value} is out of range")).fix(format!("use {least} to {}", thousands(most)))
    })
}
