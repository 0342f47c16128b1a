//! `ssdlab fio`, whose own flags may stand anywhere among fio's.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::Path;

use clap::{CommandFactory, Parser};
use ssdlab_lab::{Error, ErrorCode, Fio, Result, Stop};
use ssdlab_model::text::printable;

use super::{output, review};

/// For a caller that cannot pass `--destroy` or `--yes`.
const DESTROY: &str = "SSDLAB_DESTROY";
const YES: &str = "SSDLAB_YES";

const EXAMPLES: &str = "\
Examples:
  ssdlab fio --name=a --rw=randread --bs=4k --direct=1 --ioengine=libaio --iodepth=32 --size=1G
  ssdlab fio --filename=/dev/nvme1n1 jobs.fio --section=writes --output-format=json --destroy SERIAL

Linked or copied under the name `fio`, ssdlab serves the programs that call fio. In place of --destroy and --yes, you can \
then set SSDLAB_DESTROY=ID,ID,... and SSDLAB_YES=1.";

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
    #[command(flatten)]
    request: Fio,
    /// Say how long it would take and how much it may write, and stop
    #[arg(long)]
    dry_run: bool,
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

/// Whether the program was started under the name `fio`, through a link or as a copy.
pub(super) fn is_stand_in(program: &OsStr) -> bool {
    Path::new(program).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("fio"))
}

/// `words` follow `fio`. The parser has taken those of our flags that come first, and all must be read together.
pub(super) fn run(words: &[OsString], stop: &Stop) -> Result<()> {
    let words: Vec<String> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let (own, rest) = separate(&words);
    let Own { mut request, dry_run } = Own::parse_from(own);
    (request.arguments, request.typed) = (rest, words);
    if let Some(version) = request.version() {
        return output::print(&version);
    }
    if dry_run || request.is_parse_only()? {
        let forecast = request.forecast()?;
        forecast
            .notices
            .iter()
            .try_for_each(|notice| output::print(&format!("note: {}", printable(notice))))?;
        return output::text(&forecast);
    }
    let ids = std::env::var(DESTROY).unwrap_or_default();
    request.safety.destroy.extend(ids.split(',').filter(|id| !id.is_empty()).map(str::to_owned));
    request.safety.yes |= std::env::var(YES).is_ok_and(|value| value == "1");
    let prepared = request.prepare(output::ask()).map_err(name_variable)?;
    if !io::stderr().is_terminal() {
        // Programs that call fio take anything on standard error for a failure.
        return review::run_quietly(prepared, stop);
    }
    review::run_fio_at_terminal(prepared, stop)
}

fn name_variable(error: Error) -> Error {
    let setting = match (error.code(), &error.fields().destroy_id) {
        (ErrorCode::NeedsDestroy, Some(id)) => format!("{DESTROY}={id}"),
        (ErrorCode::NeedsConsent, _) => format!("{YES}=1"),
        _ => return error,
    };
    error.reworded(|cause| {
        cause.and(format!(" (a program that calls fio gets your consent from the variable {setting})"))
    })
}
