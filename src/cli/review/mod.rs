//! `ssdlab review`: a plan on a target, a result folder and a report.

mod batch;
mod forecast;
mod outcome;

use std::path::PathBuf;

pub(super) use batch::{print_batch, run_batch};
pub(super) use forecast::{announce, print_dry_run};
pub(super) use outcome::{run_and_print, run_then};
use ssdlab_model::plan::{Budget, Selection};
use ssdlab_model::target::TargetName;
use ssdlab_model::units::{Bytes, Nanos};

use super::Session;
use super::junit::{Junit, JunitArgs};
use super::target::{TARGET_HELP, TargetArgs};
use crate::api::BatchSetup;
use crate::{Result, Setup};

const BATCH_HELP: &str = "Several targets are reviewed side by side, each into a result of its own.";

const EXAMPLES: &str = "\
Examples:
  ssdlab review .                                   this folder's drive, in about a minute
  ssdlab review . --only mixed --set mixed.time=5s  one test, shortened
  ssdlab review /dev/nvme1n1 --plan evening --destroy SERIAL
  ssdlab review /dev/nvme1n1 --plan full --within 8h --max-write 20TB --dry-run
  ssdlab review /dev/sdb /dev/sdc --limits limits.toml --destroy SERIAL1 --destroy SERIAL2
  ssdlab review sim:tlc-nvme-1tb,capacity=16GiB --only write-cache";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[arg(required = true, help = TARGET_HELP.lines().next(), long_help = format!("{TARGET_HELP} {BATCH_HELP}"))]
    target: Vec<TargetName>,
    /// A built-in plan (see `ssdlab plans`), a TOML plan, a fio job or an Iometer file [default: quick]
    #[arg(long, value_name = "NAME|FILE")]
    plan: Option<PathBuf>,
    /// Run only these tests; without --plan they come from the plan `full`
    #[arg(long, value_name = "TEST,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Change one parameter, such as consistency.time=20s
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Give a fio job one of its variables
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// Run the plan this many times, for error bars
    #[arg(long, value_name = "N")]
    repeats: Option<u32>,
    /// Shorten tests, and leave out the least telling, so that the review takes no longer than this
    #[arg(long, value_name = "DURATION")]
    within: Option<Nanos>,
    /// Shorten and leave out tests so that the review writes no more than this; no write is sent past it
    #[arg(long, value_name = "SIZE")]
    max_write: Option<Bytes>,
    /// The drive's name in reports; with --scaling, that of a member [default: its model]
    #[arg(long, value_name = "LABEL")]
    name: Option<String>,
    /// A remark for the report, such as the heatsink or the room's temperature
    #[arg(long, value_name = "TEXT")]
    note: Vec<String>,
    /// The result folder, which must be new or empty [default: ssdlab-DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run the tests into this result of the same drive, rather than into a new one
    #[arg(long, value_name = "RESULT", conflicts_with_all = ["out", "scaling"])]
    add_to: Option<PathBuf>,
    /// Where watts come from: hwmon:PATH, command:COMMAND, or `log` to attach a meter's log afterwards
    #[arg(long)]
    meter: Option<String>,
    /// Skip whatever writes, so that an existing file or device is left as it is
    #[arg(long, conflicts_with = "destroy")]
    read_only: bool,
    /// Run the plan on a stripe's first member alone and then on the stripe, and report the scaling
    #[arg(long)]
    scaling: bool,
    /// Review several targets one after another, rather than side by side
    #[arg(long)]
    in_turn: bool,
    /// A file of minimums and maximums; the exit status is 1 unless every drive passes them
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
    #[command(flatten)]
    junit: JunitArgs,
    /// Say how long it would take and how much it may write, and stop
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: TargetArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    let junit = if args.dry_run { JunitArgs::default() } else { args.junit.clone() };
    junit.around(args.limits.clone(), |junit| review(args, junit, session))
}

fn review(args: Args, junit: &Junit, session: &Session) -> Result<()> {
    let setup = Setup {
        target: args.target[0].clone(),
        limits: args.limits.as_deref().map(ssdlab_model::limits::read).transpose()?.unwrap_or_default(),
        selection: Selection {
            only: args.only,
            set: args.set,
            repeats: args.repeats,
            ..Selection::of(args.plan)
        },
        variables: args.var,
        name: args.name,
        notes: args.note,
        out: args.out,
        add_to: args.add_to,
        budget: Budget { time: args.within, writes: args.max_write },
        meter: args.meter,
        read_only: args.read_only,
        scaling: args.scaling,
        access: args.access.access(),
        ..Setup::default()
    };
    if args.target.len() > 1 {
        let batch = BatchSetup { each: setup, targets: args.target, in_turn: args.in_turn };
        return match args.dry_run {
            true => batch::dry_run(&batch, args.json),
            false => run_batch(batch.prepare()?, junit, args.json, session),
        };
    }

    if args.dry_run {
        return print_dry_run(&setup.forecast()?, args.json);
    }
    let prepared = setup.prepare()?;
    announce(prepared.forecast());
    run_and_print(prepared, junit, args.json, session)
}
