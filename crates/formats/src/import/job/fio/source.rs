//! A job file's text as sections of options, with its includes read and its variables replaced.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::text;
use ssdlab_model::units::Bytes;

use super::super::{MAX_JOB_SIZE, MAX_JOBS, excerpt};
use super::CommandLine;
use super::options::{self, Treatment};
use super::section::{Entry, Place, Section};

const MAX_INCLUDE_DEPTH: usize = 8;
const MAX_INCLUDES: usize = 4096;
/// After its variables are replaced. fio has the same limit.
const MAX_LINE: usize = 8192;

/// What a job may reach outside its own text.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::import::job) struct Context<'a> {
    /// These come before the environment's.
    pub variables: &'a [(String, String)],
    /// The size of the machine's memory.
    pub memory: Option<Bytes>,
    /// It may open no file and not reach the environment, as when it is fuzzed.
    pub is_sealed: bool,
    /// `ssdlab fio` runs the jobs, and so their targets and their output count.
    pub is_command: bool,
}

impl Context<'_> {
    pub(super) fn ignores(self, treatment: Treatment) -> bool {
        treatment == Treatment::Ignored || (treatment == Treatment::ByCommand && !self.is_command)
    }
}

/// With any names in `only`, the other jobs have no options.
pub(super) fn read(content: &str, path: &Path, only: &[String], context: Context) -> Result<Vec<Section>> {
    let mut reader = Reader { context, only, bytes: content.len(), ..Reader::default() };
    reader.read_file(content, path.into(), 0)?;
    reader.finish()
}

/// The sections of the command line itself, and then those of each file that it names.
pub(super) fn of_command(line: &CommandLine, context: Context) -> Result<Vec<Vec<Section>>> {
    let mut reader = Reader { context, ..Reader::default() };
    for Section { name, place, entries } in &line.sections {
        let name = reader.expand(name, place)?;
        reader.sections.push(Section { name, place: place.clone(), entries: Vec::new() });
        entries.iter().try_for_each(|entry| reader.add(&format!("{}={}", entry.key, entry.value), place))?;
    }
    let mut sources = vec![reader.finish()?];
    for path in line.job_files.iter().filter(|_| !context.is_sealed) {
        let content = match path.to_str() {
            Some("-") => std::io::read_to_string(std::io::Read::take(std::io::stdin(), MAX_JOB_SIZE.0))
                .map_err(Error::input)?,
            _ => text::read_text(path, MAX_JOB_SIZE)?,
        };
        sources.push(read(&content, path, &line.only, context)?);
    }
    let names = || {
        sources.iter().flatten().filter(|section| !section.is_global()).map(|section| section.name.as_str())
    };
    if let Some(absent) = line.only.iter().find(|wanted| names().all(|name| name != *wanted)) {
        return Err(Error::input(format!("--section: there is no job `{}`", excerpt(absent)))
            .fix(text::suggest(absent, names())));
    }
    sources.iter_mut().for_each(|sections| sections.retain(|section| is_wanted(section, &line.only)));
    Ok(sources)
}

fn is_wanted(section: &Section, only: &[String]) -> bool {
    only.is_empty() || section.is_global() || only.contains(&section.name)
}

/// A line without its comment.
pub(super) fn code_of(line: &str) -> &str {
    line.split(['#', ';']).next().unwrap_or_default().trim()
}

#[derive(Default)]
struct Reader<'a> {
    context: Context<'a>,
    only: &'a [String],
    sections: Vec<Section>,
    missing: Vec<(Place, String)>,
    missing_names: BTreeSet<String>,
    bytes: usize,
    includes: usize,
}

impl Reader<'_> {
    fn finish(self) -> Result<Vec<Section>> {
        let Some((first_place, first_name)) = self.missing.first() else { return Ok(self.sections) };
        let names: Vec<String> = self.missing.iter().take(32).map(|(_, name)| excerpt(name)).collect();
        let (what, each) = if names.len() == 1 { ("variable", "it") } else { ("variables", "each") };
        Err(Error::input(format!("{first_place}: the job needs the {what} {}", names.join(", ")))
            .fix(message!("give {each} like {Var} {}=VALUE, or in the environment", excerpt(first_name))))
    }

    fn read_file(&mut self, content: &str, file: Rc<Path>, depth: usize) -> Result<()> {
        for (index, line) in content.lines().enumerate() {
            let place = Place { file: file.clone(), line: Some(index + 1) };
            let line = code_of(line);
            if line.is_empty() {
                continue;
            }
            match line.split_once(char::is_whitespace) {
                Some((word, name)) if word.eq_ignore_ascii_case("include") => {
                    self.include(name.trim(), &place, depth)?;
                }
                _ if line.starts_with('[') => {
                    self.section(line, &place, depth).map_err(|e| e.context(&place))?
                }
                _ => self.option(line, &place).map_err(|error| error.context(&place))?,
            }
        }
        Ok(())
    }

    fn section(&mut self, line: &str, place: &Place, depth: usize) -> Result<()> {
        if depth > 0 {
            return Err(Error::input("an included file may not hold a [section]")
                .fix("move the section into the job file itself"));
        }
        let name = line[1..].strip_suffix(']').ok_or_else(|| {
            Error::input(format!("`{}` is not a section's name", excerpt(line))).fix("write it like [name]")
        })?;
        if self.sections.len() >= MAX_JOBS {
            return Err(Error::input(format!("the file has more than the limit of {MAX_JOBS} sections"))
                .fix("split it"));
        }
        let name = self.expand(name.trim(), place)?;
        self.sections.push(Section { name, place: place.clone(), entries: Vec::new() });
        Ok(())
    }

    fn option(&mut self, line: &str, place: &Place) -> Result<()> {
        if line.contains("{{") || line.contains("{%") || line.contains("<%") {
            return Err(Error::input(format!("`{}` belongs to a template, not to a job", excerpt(line)))
                .fix(message!("fill the template in first, or write ${{NAME}} and give {Var} NAME=VALUE")));
        }
        if self.sections.is_empty() {
            let cause = format!("`{}` comes before any [section]", excerpt(line));
            return Err(if options::look_up(&split(line).0).is_some() {
                Error::input(format!("{cause}, so this is a fragment and not a job"))
                    .fix("name the job file that includes it, or put a line like [name] above it")
            } else {
                Error::input(format!("{cause}, so this is not a fio job"))
                    .fix("check that it is the right file")
            });
        }
        match self.sections.last().is_some_and(|section| is_wanted(section, self.only)) {
            true => self.add(line, place),
            false => Ok(()),
        }
    }

    fn add(&mut self, line: &str, place: &Place) -> Result<()> {
        // An ignored option, such as `filename=${DISK}` in a review, needs none of its variables.
        let is_ignored =
            options::treatment(&split(line).0).is_some_and(|treatment| self.context.ignores(treatment));
        let (key, value) = if is_ignored { split(line) } else { split(&self.expand(line, place)?) };
        if let Some(section) = self.sections.last_mut().filter(|_| !key.is_empty() || !value.is_empty()) {
            section.entries.push(Entry { place: place.clone(), key, value });
        }
        Ok(())
    }

    fn include(&mut self, name: &str, place: &Place, depth: usize) -> Result<()> {
        let missing_before = self.missing.len();
        let name = self.expand(name, place).map_err(|error| error.context(place))?;
        if self.missing.len() > missing_before {
            return Ok(());
        }
        let (path, content) = self.included(&name, place, depth).map_err(|error| error.context(place))?;
        self.read_file(&content, path.into(), depth + 1)
    }

    fn included(&mut self, name: &str, place: &Place, depth: usize) -> Result<(PathBuf, String)> {
        self.includes += 1;
        if depth >= MAX_INCLUDE_DEPTH {
            return Err(Error::input(format!("includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}"))
                .fix("check that no file includes itself"));
        }
        if self.includes > MAX_INCLUDES {
            return Err(Error::input(format!("there are more includes than the limit of {MAX_INCLUDES}"))
                .fix("move shared options into a [global] section"));
        }
        let beside = place.file.parent().unwrap_or(Path::new("")).join(name);
        let path = [beside, PathBuf::from(name)]
            .into_iter()
            .find(|path| !self.context.is_sealed && path.is_file())
            .ok_or_else(|| {
                Error::input(format!("there is no file `{}` to include", excerpt(name)))
                    .fix("put it beside the job file")
            })?;
        let content = text::read_text(&path, MAX_JOB_SIZE)?;
        self.grow(content.len())?;
        Ok((path, content))
    }

    fn grow(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes as u64 <= MAX_JOB_SIZE.0 {
            return Ok(());
        }
        Err(Error::input(format!(
            "with its includes and variables, the job passes the limit of {MAX_JOB_SIZE}"
        ))
        .fix("move shared options into a [global] section"))
    }

    /// Replaces `${NAME}` and fio's keywords. What a variable holds is not expanded again.
    fn expand(&mut self, line: &str, place: &Place) -> Result<String> {
        let mut expanded = String::new();
        let mut rest = line;
        while let Some((before, after)) = rest.split_once('$').filter(|_| expanded.len() <= MAX_LINE) {
            expanded.push_str(before);
            let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
            let keyword = KEYWORDS.iter().find_map(|word| Some((*word, after.strip_prefix(word)?)));
            let Some((name, tail)) = braced.or(keyword) else {
                expanded.push('$');
                rest = after;
                continue;
            };
            match self.value_of(name, braced.is_none()) {
                Some(value) => expanded.push_str(&value),
                None if self.missing_names.insert(name.to_owned()) => {
                    self.missing.push((place.clone(), name.to_owned()));
                }
                None => {}
            }
            rest = tail;
        }
        expanded.push_str(rest);
        if expanded.len() > MAX_LINE {
            return Err(Error::input(format!("the line is longer than the limit of {MAX_LINE} bytes"))
                .fix("shorten it, or its variables"));
        }
        self.grow(expanded.len().saturating_sub(line.len()))?;
        Ok(expanded)
    }

    fn value_of(&self, name: &str, is_keyword: bool) -> Option<String> {
        let given =
            self.context.variables.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.clone());
        given.or_else(|| match is_keyword {
            true => keyword(name, self.context.memory).map(|value| value.to_string()),
            false if self.context.is_sealed => None,
            false => std::env::var(name).ok(),
        })
    }
}

fn split(line: &str) -> (String, String) {
    let (key, value) = line.split_once('=').unwrap_or((line, ""));
    let (key, value) = (key.trim().to_lowercase(), value.trim());
    // Quotes mean something only in a pattern.
    let value = if key == "buffer_pattern" { value } else { value.trim_matches('"') };
    (key, value.to_owned())
}

const KEYWORDS: [&str; 3] = ["pagesize", "mb_memory", "ncpus"];

fn keyword(name: &str, memory: Option<Bytes>) -> Option<u64> {
    match name {
        "ncpus" => std::thread::available_parallelism().ok().map(|count| count.get() as u64),
        #[cfg(unix)]
        "pagesize" => Some(rustix::param::page_size() as u64),
        #[cfg(windows)]
        "pagesize" => Some(4096),
        "mb_memory" => memory.map(|memory| memory.0 >> 20),
        _ => None,
    }
}
