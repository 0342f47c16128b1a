//! `ssdlab check`: is this drive what the box says?

use std::path::PathBuf;

use ssdlab_lab::{Advertised, Check, CheckSmartReport, Result, Safety, Stop, TargetName};

use super::{output, review};

const EXAMPLES: &str = "\
Examples:
  ssdlab check . --new --rated-read 7000 --rated-write 6000   the drive that holds this folder
  ssdlab check /media/stick --thorough                        prove all of its free space
  ssdlab check --smartctl paste.txt --new                     a seller's report, before you buy

A fake drive can lose its files when it is written to. So if the drive holds files, ssdlab asks before it writes, \
unless the system runs from that drive; --thorough asks there too. Without a yes, a check only reads.

Exit status: 1 if an answer is `fail`; 2 if --thorough gets no yes.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder on the drive, or its device, which is only read unless you add --destroy
    #[arg(required_unless_present = "smartctl")]
    target: Option<TargetName>,
    /// Judge pasted reports in place of a drive: smartctl's, CrystalDiskInfo's or nvme-cli's
    ///
    /// It reads what `smartctl -x`, `nvme smart-log` and `nvme id-ctrl` print, as text or JSON, and the text that
    /// CrystalDiskInfo copies. A message may hold up to 100 reports, and each gets its own answers. `-` is standard
    /// input.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["target", "thorough", "destroy", "rated_read", "rated_write"])]
    smartctl: Option<PathBuf>,
    #[command(flatten)]
    advertised: Advertised,
    /// Prove all of the device, or all of a folder's free space; that can take hours
    #[arg(long)]
    thorough: bool,
    /// The result folder, which must be new or empty [default: ssdlab-DATE-TIME; none with --smartctl]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    safety: Safety,
}

pub(super) fn run(args: Args, json: bool, stop: &Stop) -> Result<()> {
    if let Some(file) = args.smartctl {
        let mut check = CheckSmartReport::default();
        (check.file, check.advertised, check.out) = (file, args.advertised, args.out);
        let checks = check.run_all()?;
        let printed = match &checks.outcomes[..] {
            [only] => review::print(only, json),
            _ => output::show(&checks, json),
        };
        return printed.and_then(|()| checks.require_pass());
    }
    let mut check = Check::new(&args.target.unwrap_or_default());
    (check.advertised, check.thorough) = (args.advertised, args.thorough);
    (check.out, check.safety) = (args.out, args.safety);
    review::announce_and_run(check.prepare(output::ask())?, json, stop)
}
