//! `ssdlab trace replay`.

use std::path::{Path, PathBuf};

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Replay, Start, Step, Tag, Timing};
use ssdlab_model::request::Data;
use ssdlab_model::target::{TargetName, TargetSpec};
use ssdlab_model::units::{Extent, Nanos};
use ssdlab_trace::{self as trace, Spool};

use super::SelectionArgs;
use crate::cli::target::{TARGET_HELP, TargetArgs};
use crate::cli::{Session, output};

/// A replay that will take longer than this says so first.
const LONG: Nanos = Nanos::secs(30);

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab trace replay light-2010 . --timing no-idle")]
pub(super) struct Args {
    /// A trace (plain, gzip or zstd), a profile, or the name of a blktrace run
    file: PathBuf,
    #[arg(help = TARGET_HELP.lines().next(), long_help = TARGET_HELP)]
    target: TargetName,
    /// When each request goes
    #[arg(long, value_enum, default_value = "original", ignore_case = true)]
    timing: Timing,
    /// What writes contain: random, zeros or compressible:PERCENT
    #[arg(long, default_value = "random")]
    data: Data,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: TargetArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    let files = trace::files(std::slice::from_ref(&args.file));
    if args.target.paths().iter().any(|path| files.iter().any(|file| is_same_file(file, path))) {
        return Err(Error::input(format!("{} is the trace, and also the target", args.file.display()))
            .fix("name a folder or a drive as the target"));
    }
    // Nothing needs undoing yet, so Ctrl-C may simply end the process, here and at the guard's prompt.
    let cancel = Cancel::default();
    let spool = Spool::of(&mut *trace::open(&files, &args.selection.into(), &cancel)?, &cancel)?;
    if spool.totals.all_requests() == 0 {
        return Err(Error::input(format!("{} has no requests", args.file.display()))
            .fix("record again while the device is in use"));
    }
    let length = spool.description.length;
    if args.timing == Timing::Original
        && length > LONG
        && !TargetSpec::parse(args.target.text()).is_simulated()
    {
        output::note(&format!(
            "With its original timing the trace takes {length}; --timing no-idle removes the pauses."
        ));
    }
    // Consent also lets a trace that only reads have its blocks written first.
    let writes = spool.totals.changes_data() || !args.access.safety.destroy.is_empty();
    let tag = Tag {
        id: "replay".to_owned(),
        label: format!("Replay of {}", spool.description.name),
        ..Tag::default()
    };
    let name = args.file.to_string_lossy().into_owned();
    trace::shelve(&name, spool);
    let replay = Replay {
        trace: name,
        timing: args.timing,
        span: Extent::WHOLE,
        data: args.data,
        start: Start::AsFound,
    };
    args.access.measure(&args.target, &Step::Replay { tag, replay }, writes, args.json, session)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    #[cfg(unix)]
    let identity = |path: &Path| {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
    };
    #[cfg(not(unix))]
    let identity = |path: &Path| path.canonicalize().ok();
    identity(a).is_some_and(|a| Some(a) == identity(b))
}
