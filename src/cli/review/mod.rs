//! `ssdlab review`: a plan on a target, a result folder and a report.

mod forecast;
mod outcome;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use forecast::{forecast, print_dry_run};
pub(super) use outcome::{Reported, conclude, read_one, write_pages, write_report};
use ssdlab_device as device;
use ssdlab_formats::import;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{self, Plan, Selection, Step};
use ssdlab_model::result::{Header, Journal, Origin, TargetKind};
use ssdlab_runner::meter::Meter;
use ssdlab_runner::target::{Options, Target};
use ssdlab_runner::{self as runner, Controls};

use super::progress::Progress;
use super::target::{SafetyArgs, TARGET_HELP, TargetArgs};
use super::{Session, output};
use crate::destination;
use outcome::{SINGLE, STRIPE, conclude_scaling};

const EXAMPLES: &str = "\
Examples:
  ssdlab review .                                   about a minute, on the drive that holds this folder
  ssdlab review . --only mixed --set mixed.time=5s  one test, shortened
  ssdlab review /dev/nvme1n1 --plan full --destroy SERIAL
  ssdlab review sim:tlc-nvme-1tb,capacity=16GiB --only write-cache";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[arg(help = TARGET_HELP.lines().next(), long_help = TARGET_HELP)]
    target: String,
    /// A built-in plan (see `ssdlab plans`), a TOML plan, a fio job or an Iometer file [default: quick]
    #[arg(long, value_name = "NAME|FILE")]
    plan: Option<String>,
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
    /// The drive's name in reports; with --scaling, that of a member [default: its model]
    #[arg(long, value_name = "LABEL")]
    name: Option<String>,
    /// A remark for the report, such as the heatsink or the room's temperature
    #[arg(long, value_name = "TEXT")]
    note: Vec<String>,
    /// The result folder, which must be new or empty [default: ssdlab-DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where watts come from: hwmon:PATH, command:COMMAND, or `log` to attach a meter's log afterwards
    #[arg(long)]
    meter: Option<String>,
    /// Skip whatever writes, so that an existing file or device is left as it is
    #[arg(long, conflicts_with = "destroy")]
    read_only: bool,
    /// Run the plan on a stripe's first member alone and then on the stripe, and report the scaling
    #[arg(long)]
    scaling: bool,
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
    let (plan, is_job) = load_plan(&args)?;
    runner::check_inputs(&plan, &session.cancel)?;
    if args.scaling && !args.target.starts_with("raid0:") {
        return Err(
            Error::input("--scaling compares a stripe with one of its members").fix("use a raid0:A+B target")
        );
    }
    let dated = || unused_folder(&jiff::ZonedDateTime::now().strftime("ssdlab-%Y-%m-%d-%H%M%S").to_string());
    let out = args.out.clone().unwrap_or_else(dated);
    destination::check_result_folder(&out)?;
    let writes = !args.read_only && plan.tests.iter().flat_map(|test| &test.steps).any(Step::changes_data);
    let options = Options {
        default_size: plan.file_size,
        dry_run: args.dry_run,
        ..args.access.options(&args.target, writes, Some(&out))
    };
    let meter = if args.dry_run { None } else { open_meter(args.meter.as_deref())? };
    let target = Target::open(&args.target, &options)?;
    runner::check_memory(&plan, &target.info)?;
    let cuts = if is_job { import::cut_sizes(&plan, target.info.capacity) } else { Vec::new() };
    cuts.iter().for_each(|notice| output::note(notice));
    let inputs =
        (!args.dry_run).then(|| runner::record_inputs(&plan, &target.info, &session.cancel)).transpose()?;
    let header = |target: &Target, label: Option<String>| Header {
        notes: [&args.note[..], &cuts].concat(),
        is_part_of_plan: !args.only.is_empty(),
        inputs: inputs.clone(),
        meter: args.meter.clone(),
        ..header_for(target, plan.clone(), label, options.seed)
    };
    let single = args.scaling.then(|| target.first_member());
    let estimates = runner::estimate(&plan, &target, args.meter.is_some());
    let of_single = single.iter().flat_map(|single| runner::estimate(&plan, single, args.meter.is_some()));
    let total = estimates.iter().copied().chain(of_single).sum();
    if args.dry_run {
        return print_dry_run(&args, &header(&target, None), &target, &estimates, total);
    }
    output::note(&forecast(&header(&target, None), &target, total));
    let perform = |target: &Target, label, out: &Path| {
        perform(target, header(target, label), out, meter.clone(), &args.access.safety, session)
    };
    let Some(single) = single else {
        return conclude(perform(&target, args.name.clone(), &out)?, &out, args.json);
    };
    let mut alone = perform(&single, args.name.clone(), &out.join(SINGLE))?;
    alone.failure = alone.failure.or_else(|| alone.aftercare.perform().err());
    if alone.failure.is_some() {
        return conclude(alone, &out.join(SINGLE), args.json);
    }
    // A simulated stripe starts with new drives, as the single one did.
    let target = if target.info.kind == TargetKind::Simulated {
        Target::open(&args.target, &options)?
    } else {
        target
    };
    let label = args.name.as_ref().map(|name| format!("{} × {name} in RAID 0", target.info.members.len()));
    conclude_scaling(perform(&target, label, &out.join(STRIPE))?, alone.analysed, &out, args.json)
}

/// With whether it is another tool's job file.
fn load_plan(args: &Args) -> Result<(Plan, bool)> {
    let selection = Selection {
        plan: args.plan.clone(),
        only: args.only.clone(),
        set: args.set.clone(),
        repeats: args.repeats,
    };
    let Some(path) =
        args.plan.as_deref().map(Path::new).filter(|path| path.is_file() && import::is_job_file(path))
    else {
        return Ok((plan::load(&selection)?, false));
    };
    let pair = |text: &String| match text.split_once('=') {
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => Err(Error::input(format!("`{text}` has no value")).fix("write it as NAME=VALUE")),
    };
    let pairs = |texts: &[String]| texts.iter().map(pair).collect::<Result<Vec<_>>>();
    let job = import::load_job_with(path, &pairs(&args.var)?, &pairs(&args.set)?, device::system().memory)?;
    job.notices.iter().for_each(|notice| output::note(notice));
    Ok((selection.narrow(job.plan)?, true))
}

/// `name`, or `name-2` and so on if it exists.
pub(super) fn unused_folder(name: &str) -> PathBuf {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned())
        .chain(numbered)
        .map(PathBuf::from)
        .find(|path| !path.exists())
        .unwrap_or_default()
}

pub(super) fn open_meter(spec: Option<&str>) -> Result<Option<Arc<Mutex<Meter>>>> {
    spec.map(|spec| Ok(Arc::new(Mutex::new(Meter::open(spec)?)))).transpose()
}

pub(super) fn header_for(target: &Target, plan: Plan, label: Option<String>, seed: u64) -> Header {
    Header {
        ssdlab: env!("CARGO_PKG_VERSION").to_owned(),
        label: label.unwrap_or_else(|| target.label()),
        started: runner::wall_clock(),
        origin: if target.info.kind == TargetKind::Simulated { Origin::Simulated } else { Origin::Real },
        target: runner::note_settings(&plan, target),
        system: device::system(),
        seed,
        plan,
        ..Header::default()
    }
}

/// Runs the header's plan into the new result folder `out`.
pub(super) fn perform(
    target: &Target,
    header: Header,
    out: &Path,
    meter: Option<Arc<Mutex<Meter>>>,
    safety: &SafetyArgs,
    session: &Session,
) -> Result<Reported> {
    let journal = Journal::create(out, &header)?;
    let progress = Progress::new(target);
    let ended = runner::review(
        target,
        header,
        Some(journal),
        &Controls { meter, ..safety.controls(session, &progress) },
    );
    Ok(write_report(ended, out))
}
