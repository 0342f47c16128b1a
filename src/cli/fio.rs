//! `ssdlab fio`.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use ssdlab_device::as_argument;
use ssdlab_formats::import::{CommandLine, FioRun, OutputFormat};
use ssdlab_model::plan::Selection;
use ssdlab_model::result::Status;
use ssdlab_report::export::{FIO_LOG, FIO_OUTPUT, fio_command_json, fio_logs, fio_terse};
use ssdlab_report::terminal::review_text;

use super::review::{announce, print_dry_run, run_then};
use super::target::{EngineChoice, SafetyArgs};
use super::{Session, output};
use crate::api::{Access, FioSetup};
use crate::destination::{Destination, Terms, is_standard_output};
use crate::{Error, Outcome, Result, Setup};

const EXAMPLES: &str = "\
Examples:
  ssdlab fio --name=a --rw=randread --bs=4k --direct=1 --ioengine=libaio --iodepth=32 --size=1G
  ssdlab fio --filename=/dev/nvme1n1 jobs.fio --section=writes --output-format=json --destroy SERIAL";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    own: Own,
    /// What you would give fio: its options, jobs and job files. The flags below may stand anywhere among them
    #[arg(
        required = true,
        trailing_var_arg = true,
        allow_hyphen_values = true,
        value_name = "FIO_ARGUMENTS"
    )]
    arguments: Vec<String>,
}

#[derive(Debug, Parser)]
#[command(name = "ssdlab fio", no_binary_name = true, about = None, long_about = None)]
struct Own {
    /// The result folder, which must be new or empty [default: ssdlab-DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overrule an option in every job or in one, such as runtime=10 or writes.bs=1m
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Give the jobs one of their variables
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// How requests reach the kernel, whatever the jobs' ioengine
    #[arg(long, value_enum)]
    engine: Option<EngineChoice>,
    /// Say how long it would take and how much it may write, and stop
    #[arg(long)]
    dry_run: bool,
    /// Let --output replace a file that neither ssdlab nor fio wrote
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    safety: SafetyArgs,
}

/// Our own flags, and the rest.
fn separate(words: &[String]) -> (Vec<String>, Vec<String>) {
    let definition = Own::command();
    let (mut own, mut rest, mut words) = (Vec::new(), Vec::new(), words.iter().cloned());
    while let Some(word) = words.next() {
        let name = word.strip_prefix("--").and_then(|flag| flag.split('=').next());
        let Some(flag) = definition.get_arguments().find(|flag| name.is_some() && flag.get_long() == name)
        else {
            rest.push(word);
            continue;
        };
        let has_value_next = flag.get_action().takes_values() && !word.contains('=');
        own.extend([word].into_iter().chain(words.by_ref().take(has_value_next.into())));
    }
    (own, rest)
}

/// One word as a shell needs it.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_.+:@/=,%".contains(c)) && !word.is_empty();
    match word.split_once('=') {
        _ if is_plain => word.to_owned(),
        Some((name, value)) if name.starts_with('-') && quoted(name) == name => {
            format!("{name}={}", &as_argument(value)[1..])
        }
        _ => as_argument(word)[1..].to_owned(),
    }
}

pub(super) fn run(_: Args, session: &Session) -> Result<()> {
    // The parser has taken those of our flags that come first, and all must be read together.
    let words: Vec<String> =
        std::env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect();
    let (own, rest) = separate(&words);
    let (own, line) = (Own::parse_from(own), CommandLine::parse(&rest)?);
    let command = words.iter().fold("ssdlab fio".to_owned(), |command, word| command + " " + &quoted(word));
    let base = Setup {
        selection: Selection { set: own.set, ..Selection::default() },
        variables: own.var,
        out: own.out,
        access: Access {
            engine: own.engine.and_then(EngineChoice::engine),
            command: Some(command),
            ..own.safety.access()
        },
        ..Setup::default()
    };
    let fio = FioSetup::new(&line, base)?;
    if own.dry_run || line.parse_only {
        return print_dry_run(&fio.forecast()?, false);
    }
    let terms = Terms { force: own.force, inputs: &line.job_files, ..Terms::default() };
    let file = line.output.as_deref().filter(|path| !is_standard_output(path));
    let place = file.map(|path| Destination::claim(path, FIO_OUTPUT, terms)).transpose()?;
    let log = |name: &str| Destination::claim(Path::new(name), FIO_LOG, terms);
    fio.run
        .reporting
        .iter()
        .flat_map(|reporting| reporting.logs.iter().flatten())
        .try_for_each(|name| log(name).map(drop))?;

    let prepared = fio.prepare()?;
    announce(prepared.forecast());
    run_then(prepared, session, |outcome| {
        fio.seal();
        let (text, review) = (text(outcome, &fio.run, &line.formats), &outcome.review().analysed().review);
        match place {
            Some(place) => place.write(anstream::adapter::strip_str(&text).to_string().as_bytes())?,
            None => output::print(&text)?,
        }
        fio_logs(review, &fio.run)
            .iter()
            .try_for_each(|(name, content)| log(name)?.write(content.as_bytes()))?;
        review.runs.iter().try_for_each(|run| match &run.status {
            Status::Skipped(reason) => {
                Err(Error::failed(format!("`{}` did not run: {reason}", review.test_of(run).title)))
            }
            _ => Ok(()),
        })
    })
}

fn text(outcome: &Outcome, run: &FioRun, formats: &[OutputFormat]) -> String {
    let analysed = outcome.review().analysed();
    let json = |bins| fio_command_json(&analysed.review, run, bins);
    // As fio does, whatever order they were asked for in.
    let order = [OutputFormat::Terse, OutputFormat::Json, OutputFormat::JsonPlus, OutputFormat::Summary];
    let is_wanted = |format: &OutputFormat| {
        formats.contains(format) || (formats.is_empty() && *format == OutputFormat::Summary)
    };
    if !is_wanted(&OutputFormat::Summary) {
        let mut warnings = analysed.tests.iter().flat_map(|test| &test.warnings).collect::<Vec<_>>();
        warnings.dedup_by_key(|warning| warning.code());
        for warning in warnings {
            output::note(&format!(
                "warning: {}: {}",
                warning.code().name(),
                ssdlab_report::words::Words::words(warning)
            ));
        }
    }
    let each = order.into_iter().filter(is_wanted).map(|format| match format {
        OutputFormat::Summary => format!("ssdlab-{}\n{}", env!("CARGO_PKG_VERSION"), review_text(analysed)),
        OutputFormat::Terse => fio_terse(&json(false)),
        format => format!("{:#}\n", json(format == OutputFormat::JsonPlus)),
    });
    each.collect()
}
