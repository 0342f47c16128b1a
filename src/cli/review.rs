//! `ssdlab review` and `resume`, and what every command that does I/O prints before, during and after it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ssdlab_lab::*;

use super::TARGET_HELP;
use super::output::{self, note, show};
use super::progress::ProgressView;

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
    #[command(flatten)]
    choices: Choices,
    /// The result folder, which must be new or empty [default: ssdlab-DATE-TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run the tests into this result of the same drive, rather than into a new one
    #[arg(long, value_name = "RESULT", conflicts_with_all = ["out", "scaling"])]
    add_to: Option<PathBuf>,
    /// Where watts come from: hwmon:PATH, command:COMMAND, or `log` to attach a meter's log afterwards
    #[arg(long)]
    meter: Option<String>,
    /// Run the plan on a stripe's first member alone and then on the stripe, and report the scaling
    #[arg(long)]
    scaling: bool,
    /// Review several targets one after another, rather than side by side
    #[arg(long)]
    in_turn: bool,
    #[command(flatten)]
    junit: Junit,
    /// Say how long it would take and how much it may write, and stop
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    access: Access,
}

type WriteJunit<'a> = &'a dyn Fn(&Judgement) -> Result<()>;

pub(super) fn run(args: Args, json: bool, stop: &Stop) -> Result<()> {
    let junit = if args.dry_run { Junit::default() } else { args.junit.clone() };
    junit.around(args.choices.limits.as_deref(), |write_junit| match (&args.target[..], args.dry_run) {
        ([target], true) => dry_run(&args.setup(target).forecast()?, json),
        ([target], false) => {
            let prepared = args.setup(target).prepare_asking(output::ask())?;
            announce(prepared.forecast());
            run_and_print(prepared, write_junit, json, stop)
        }
        (_, true) => show(&args.batch()?.forecast()?, json),
        (_, false) => run_batch(args.batch()?.prepare(output::ask())?, write_junit, json, stop),
    })
}

impl Args {
    fn setup(&self, target: &TargetName) -> Setup {
        let mut setup = Setup::default();
        (setup.target, setup.choices) = (target.clone(), self.choices.clone());
        (setup.meter, setup.access) = (self.meter.clone(), self.access.clone());
        setup.mode = match &self.add_to {
            Some(result) => Mode::AddTo(result.clone()),
            None if self.scaling => Mode::Scaling(self.out.clone()),
            None => Mode::New(self.out.clone()),
        };
        setup
    }

    fn batch(&self) -> Result<Batch> {
        let lone_flags = [
            (self.meter.is_some(), "--meter"),
            (self.add_to.is_some(), "--add-to"),
            (self.scaling, "--scaling"),
        ];
        if let Some((_, flag)) = lone_flags.iter().find(|(is_given, _)| *is_given) {
            return Err(
                Error::input(format!("{flag} is for one target")).fix("review each by a command of its own")
            );
        }
        let mut batch = Batch::default();
        (batch.targets, batch.choices) = (self.target.clone(), self.choices.clone());
        (batch.out, batch.in_turn, batch.access) = (self.out.clone(), self.in_turn, self.access.clone());
        Ok(batch)
    }
}

pub(super) fn resume(resume: &Resume, junit: &Junit, json: bool, stop: &Stop) -> Result<()> {
    junit.around(None, |write_junit| match resume.prepare_batch(output::ask())? {
        Some(batch) => run_batch(batch, write_junit, json, stop),
        None => {
            let prepared = resume.prepare_asking(output::ask())?;
            prepared.forecast().notices.iter().for_each(|notice| note(notice));
            run_and_print(prepared, write_junit, json, stop)
        }
    })
}

#[derive(Debug, clap::Args)]
pub(super) struct ShowArgs {
    #[command(flatten)]
    request: Show,
    /// Print every test and figure, where a terminal would get only the answer
    #[arg(long)]
    all: bool,
}

pub(super) fn show_stored(ShowArgs { request, all }: &ShowArgs, json: bool) -> Result<()> {
    match (request.batch()?, all) {
        (Some(batch), true) => show(&batch, json),
        (Some(batch), false) => output::stored(&batch, &request.result, json),
        (None, true) => show(&Review::open(&request.result)?, json),
        (None, false) => output::stored(&Review::open(&request.result)?, &request.result, json),
    }
}

pub(super) fn dry_run(forecast: &Forecast, json: bool) -> Result<()> {
    forecast.notices.iter().for_each(|notice| note(notice));
    show(forecast, json)
}

fn announce(forecast: &Forecast) {
    forecast.notices.iter().chain([&forecast.summary]).for_each(|text| note(text));
}

pub(super) fn announce_and_run(prepared: Prepared, json: bool, stop: &Stop) -> Result<()> {
    announce(prepared.forecast());
    run_and_print(prepared, &|_| Ok(()), json, stop)
}

pub(super) fn print(outcome: &Outcome, json: bool) -> Result<()> {
    match outcome.folder() {
        _ if json => show(outcome.review(), json),
        Some(folder) => output::answer(outcome, &output::way_to_all(folder)),
        None => output::text(outcome),
    }
}

/// Prints all that was measured, however the review ended, and only then turns to the drive again.
fn run_and_print(prepared: Prepared, write_junit: WriteJunit, json: bool, stop: &Stop) -> Result<()> {
    let outcome = prepared.run(stop.on_signals(), ProgressView::observer())?;
    let printed = print(&outcome, json).and(write_junit(&outcome.review().judgement()));
    outcome.report().inspect(|report| note(&format!("\nReport: {}", report.display())));
    conclude(outcome, printed)
}

/// Its output holds the notices, so they are told beforehand only if that goes elsewhere.
pub(super) fn run_fio_at_terminal(prepared: Prepared, stop: &Stop) -> Result<()> {
    match std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        true => note(&prepared.forecast().summary),
        false => announce(prepared.forecast()),
    }
    run_and_print(prepared, &|_| Ok(()), false, stop)
}

pub(super) fn run_quietly(prepared: Prepared, stop: &Stop) -> Result<()> {
    let outcome = prepared.run(stop.on_signals(), |_| {})?;
    let printed = output::text(&outcome);
    conclude(outcome, printed)
}

fn conclude(mut outcome: Outcome, printed: Result<()>) -> Result<()> {
    let ended = outcome.failure().cloned().map_or(printed.and(outcome.require_pass()), Err);
    let restored = outcome.restore();
    if let (Err(_), Err(not_restored)) = (&ended, &restored) {
        note(&format!("warning: {not_restored}."));
    }
    ended.and(restored)
}

fn run_batch(batch: PreparedBatch, write_junit: WriteJunit, json: bool, stop: &Stop) -> Result<()> {
    let forecast = batch.forecast();
    forecast.notices.iter().for_each(|notice| note(notice));
    if !forecast.drives.is_empty() {
        note(&forecast.summary());
    }
    let observers = ProgressView::observers(if forecast.in_turn { 1 } else { forecast.drives.len() as u32 });
    let BatchOutcome { result, report, failure, warnings, .. } = batch.run(stop.on_signals(), observers)?;
    let folder = result.folders.first().and_then(|folder| folder.parent()).unwrap_or(Path::new("."));
    let printed = output::stored(&result, folder, json).and(write_junit(&result.judgement));
    report.inspect(|report| note(&format!("\nReport: {}", report.display())));
    warnings.iter().for_each(|warning| note(&format!("warning: {warning}.")));
    failure.map_or(printed.and(result.judgement.require_pass()), Err)
}

/// Runs one workload or replay, and prints what it measured however it ended.
pub(super) fn measure(prepared: PreparedRun, json: bool, stop: &Stop) -> Result<()> {
    let measured = prepared.run(stop.on_signals(), ProgressView::observer())?;
    let printed = show(&measured, json);
    measured.failure.map_or(printed, Err)
}

/// After a command line that could not be parsed, of which only the words are known.
pub(super) fn void_junit_after_misuse(words: &[OsString], reason: &str) {
    let named = words.windows(2).find(|pair| pair[0] == "--junit").map(|pair| PathBuf::from(&pair[1]));
    let joined = || words.iter().find_map(|word| word.to_str()?.strip_prefix("--junit=").map(PathBuf::from));
    let mut junit = Junit::default();
    junit.path = named.or_else(joined);
    let _ = junit.around(None, |_| Err(Error::input(reason)));
}
