//! `ssdlab scan`: what cannot be read, and what reads slowly.

use std::path::PathBuf;

use ssdlab_analysis::Analysed;
use ssdlab_analysis::findings::{Fact, ScanFact};
use ssdlab_model::result::{Hindrance, TargetKind};
use ssdlab_model::target::TargetName;
use ssdlab_model::units::Nanos;
use ssdlab_report::json::review_json;
use ssdlab_report::terminal::review_text;

use super::{Session, output, review};
use crate::api::{Access, ResultPlace, Scan};
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 1 if a block, a file or a folder cannot be read.")]
pub(super) struct Args {
    /// A device, a file, or a folder whose files are read. None of them is changed, though some filesystems note
    /// when a file was read
    path: TargetName,
    /// The result folder, which must be new or empty [default: ssdlab-DATE-TIME, on another drive]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Fail when a request to a device takes longer than this [default: 2min]
    #[arg(long, value_name = "DURATION")]
    io_timeout: Option<Nanos>,
}

pub(super) fn run(Args { path, out, json, io_timeout }: Args, session: &Session) -> Result<()> {
    let scan = Scan::prepare(path, out, Access { io_timeout, ..Access::default() })?;
    output::note(&announcement(&scan));
    review::run_then(scan.prepared, session, |outcome| {
        let analysed = outcome.review().analysed();
        if json {
            output::print_json(&review_json(analysed))?
        } else {
            output::print(&review_text(analysed))?
        }
        require_readable(analysed)
    })
}

/// A scan goes on past errors, so they are its findings and not its failure. It may also be resumed, or be part of a plan.
pub(super) fn require_readable(analysed: &Analysed) -> Result<()> {
    analysed.tests.iter().flat_map(|test| &test.findings).try_for_each(|finding| match &finding.fact {
        Fact::Scan(fact) if fact.is_damage() => Err(Error::failed("some data cannot be read")),
        Fact::Scan(ScanFact::LeftOut { why: Hindrance::Error(cause), .. }) => {
            Err(Error::failed(format!("some files could not be read: {cause}"))
                .fix("check the drive's connection and the kernel's log, and scan again"))
        }
        _ => Ok(()),
    })
}

/// What will be written, and where.
fn announcement(Scan { prepared, result, place }: &Scan) -> String {
    let (target, result) = (&prepared.forecast().header.target, result.display());
    let untouched = "ssdlab writes nothing to that drive";
    let writes = match place {
        _ if matches!(target.kind, TargetKind::Null | TargetKind::Simulated) => String::new(),
        ResultPlace::AsExpected => format!(" {untouched}."),
        ResultPlace::OnScannedDrive => {
            format!(
                " No file that it reads is changed, but the result is written to the same drive, in {result}."
            )
        }
        ResultPlace::Home => format!(" {untouched}, so the result goes to {result}."),
        ResultPlace::Temporary => format!(
            " {untouched}, so the result goes to {result}.\nThat folder may be emptied when the machine restarts. To keep \
             the result, copy it or use --out."
        ),
    };
    let is_behind_fuse = target.members.iter().any(|member| member.identity.is_behind_fuse());
    let access_times = match () {
        () if !target.kind.is_file_based() => "",
        () if !cfg!(target_os = "linux") || is_behind_fuse => {
            "\nThe system itself may note there when each file was last read, unless the drive is mounted read-only."
        }
        #[cfg(target_os = "linux")]
        () if !rustix::process::geteuid().is_root() => {
            "\nFor files that are not your own, the system itself may note there when they were last read."
        }
        () => "",
    };
    format!("Reading {}.{writes}{access_times}", target.capacity.decimal())
}
