//! `ssdlab fio`, whose own flags may stand anywhere among fio's.

use clap::{CommandFactory, Parser};
use ssdlab_lab::{Fio, Result, Stop};

use super::{output, review};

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

pub(super) fn run(stop: &Stop) -> Result<()> {
    // The parser has taken those of our flags that come first, and all must be read together.
    let words: Vec<String> =
        std::env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect();
    let (own, rest) = separate(&words);
    let Own { mut request, dry_run } = Own::parse_from(own);
    (request.arguments, request.typed) = (rest, words);
    if dry_run || request.is_parse_only()? {
        return review::dry_run(&request.forecast()?, false);
    }
    review::announce_and_run(request.prepare(output::ask())?, false, stop)
}
