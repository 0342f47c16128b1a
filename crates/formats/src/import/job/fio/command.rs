//! fio's command line: job options, job files, and the options of the program itself.

use std::path::{Path, PathBuf};

use ssdlab_model::error::{Error, Result};

use super::super::{MAX_JOBS, excerpt};
use super::options;
use super::section::{Entry, Place, Section};
use super::value::choose;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Summary,
    Terse,
    Json,
    /// With each latency's histogram.
    JsonPlus,
}

#[derive(Debug, Default)]
pub struct CommandLine {
    /// The first is global. Their variables are not replaced yet.
    pub(super) sections: Vec<Section>,
    pub job_files: Vec<PathBuf>,
    /// `--section`.
    pub(super) only: Vec<String>,
    pub(super) ignored: Vec<&'static str>,
    pub output: Option<PathBuf>,
    /// Empty for the default.
    pub formats: Vec<OutputFormat>,
    pub read_only: bool,
    pub parse_only: bool,
    pub asks_for_version: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Program {
    Followed,
    Ignored,
    Refused(&'static str),
}

const ELSEWHERE: Program = Program::Refused("ssdlab tests only the machine that it runs on");
const OF_FIO: Program = Program::Refused("it is about fio itself");

/// Each with whether it takes a value.
#[rustfmt::skip]
const PROGRAM_OPTIONS: [(&str, bool, Program); 36] = [
    ("output", true, Program::Followed), ("output-format", true, Program::Followed), ("minimal", false, Program::Followed),
    ("append-terse", false, Program::Followed), ("terse-version", true, Program::Followed), ("section", true, Program::Followed),
    ("readonly", false, Program::Followed), ("parse-only", false, Program::Followed),
    ("eta", true, Program::Ignored), ("eta-newline", true, Program::Ignored), ("eta-interval", true, Program::Ignored),
    ("status-interval", true, Program::Ignored), ("alloc-size", true, Program::Ignored), ("max-jobs", true, Program::Ignored),
    ("warnings-fatal", false, Program::Ignored), ("debug", true, Program::Ignored), ("idle-prof", true, Program::Ignored),
    ("aux-path", true, Program::Ignored), ("bandwidth-log", false, Program::Ignored), ("latency-log", false, Program::Ignored),
    ("server", false, ELSEWHERE), ("client", true, ELSEWHERE), ("daemonize", true, ELSEWHERE), ("remote-config", true, ELSEWHERE),
    ("trigger", true, ELSEWHERE), ("trigger-file", true, ELSEWHERE), ("trigger-timeout", true, ELSEWHERE),
    ("trigger-remote", true, ELSEWHERE), ("merge-blktrace-only", false, OF_FIO),
    ("version", false, Program::Followed), ("cmdhelp", false, OF_FIO), ("enghelp", false, OF_FIO), ("showcmd", false, OF_FIO),
    ("cpuclock-test", false, OF_FIO), ("crctest", false, OF_FIO), ("inflate-log", true, OF_FIO),
];

fn place() -> Place {
    Place { file: Path::new("the command line").into(), line: None }
}

fn all_names() -> impl Iterator<Item = &'static str> {
    options::names().chain(PROGRAM_OPTIONS.map(|(name, ..)| name))
}

/// As fio does, takes the start of a name for the one name that starts so.
fn full_name(typed: &str) -> Result<&'static str> {
    let starting: Vec<&str> =
        all_names().filter(|name| name.starts_with(typed) && !typed.is_empty()).collect();
    match starting[..] {
        [] => Err(options::unknown(typed)),
        [only] => Ok(only),
        _ => starting.iter().copied().find(|name| *name == typed).ok_or_else(|| {
            Error::input("this could be several options")
                .fix(format!("write out one of: {}", starting[..starting.len().min(6)].join(", ")))
        }),
    }
}

impl CommandLine {
    /// The words after `fio`.
    pub fn parse(words: &[String]) -> Result<Self> {
        let global = Section { name: "global".to_owned(), place: place(), entries: Vec::new() };
        let mut line = Self { sections: vec![global], ..Self::default() };
        // A lone backslash is what pasting leaves of a broken line.
        let mut words = words.iter().map(|word| word.trim()).filter(|word| !["", "\\", "--"].contains(word));
        while let Some(word) = words.next() {
            // One dash does as well as two, and web pages turn two into a long one.
            let option = word.trim_start_matches(['-', '–', '—']);
            if option == word || option.is_empty() {
                line.job_files.push(word.into());
                continue;
            }
            let (typed, value) =
                option.split_once('=').map_or((option, None), |(key, value)| (key, Some(value)));
            let typed = if typed == "v" { "version" } else { typed };
            // It may be an option of another engine, and then that engine is what to refuse.
            if let (Some(value), false) =
                (value, all_names().any(|name| name.starts_with(&typed.to_lowercase())))
            {
                line.job_option(typed, value)?;
                continue;
            }
            let taken = full_name(&typed.to_lowercase()).and_then(|name| {
                let program = PROGRAM_OPTIONS.iter().find(|known| known.0 == name);
                let needs_value = program.map_or(options::needs_value(name), |known| known.1);
                let value = value.or_else(|| if needs_value { words.next() } else { Some("") });
                let value = value.ok_or_else(|| {
                    Error::input("this needs a value").fix(format!("write it like --{name}=VALUE"))
                })?;
                match program {
                    Some((.., kind)) => line.program_option(name, value, *kind),
                    None => line.job_option(name, value),
                }
            });
            taken.map_err(|error| error.context(format!("`{}`", excerpt(word))))?;
        }
        // Guides sometimes leave the name out.
        if line.job_files.is_empty() && line.sections.len() == 1 && !line.sections[0].entries.is_empty() {
            line.job_option("name", "job")?;
        }
        Ok(line)
    }

    /// The command in a text that is one, as a guide prints it or a script holds it.
    pub(super) fn words_in(text: &str) -> Option<Vec<String>> {
        let words = shlex::split(text)?;
        let mut words = words.into_iter().skip_while(|word| ["$", "sudo"].contains(&word.as_str()));
        words.next().filter(|program| program.rsplit('/').next() == Some("fio")).map(|_| words.collect())
    }

    fn job_option(&mut self, name: &str, value: &str) -> Result<()> {
        if name == "name" {
            if self.sections.len() > MAX_JOBS {
                return Err(Error::input(format!("there are more than the limit of {MAX_JOBS} jobs"))
                    .fix("split them"));
            }
            self.sections.push(Section { name: value.to_owned(), place: place(), entries: Vec::new() });
        }
        if let Some(section) = self.sections.last_mut().filter(|_| (name, value) != ("name", "global")) {
            section.entries.push(Entry { place: place(), key: name.to_owned(), value: value.to_owned() });
        }
        Ok(())
    }

    fn program_option(&mut self, name: &'static str, value: &str, kind: Program) -> Result<()> {
        use OutputFormat::{Json, JsonPlus, Summary, Terse};
        match (kind, name) {
            (Program::Refused(reason), _) => return Err(Error::input(reason).fix("run fio itself for this")),
            (_, "idle-prof") if value == "calibrate" => return self.program_option(name, value, OF_FIO),
            (Program::Ignored, _) => self.ignored.push(name),
            (_, "output") => self.output = Some(value.into()),
            (_, "output-format") => {
                let known = [
                    ("normal", Summary),
                    ("terse", Terse),
                    ("minimal", Terse),
                    ("csv", Terse),
                    ("json", Json),
                    ("json+", JsonPlus),
                ];
                self.formats =
                    value.split(',').map(|format| choose(format.trim(), &known)).collect::<Result<_>>()?;
            }
            (_, "minimal") => self.formats = vec![Terse],
            (_, "append-terse") if self.formats.is_empty() => self.formats = vec![Summary, Terse],
            (_, "append-terse") => self.formats.push(Terse),
            (_, "terse-version") => choose(value, &[("3", ())])?,
            (_, "section") => self.only.push(value.to_owned()),
            (_, "version") => self.asks_for_version = true,
            (_, "readonly") => self.read_only = true,
            _ => self.parse_only = true,
        }
        Ok(())
    }
}
