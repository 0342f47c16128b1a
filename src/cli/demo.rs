//! `ssdlab demo`: three small simulated drives in one report.

use std::path::{Path, PathBuf};
use std::thread;

use ssdlab_analysis::Analysed;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{self, Plan, Selection};
use ssdlab_model::result::Journal;
use ssdlab_model::text;
use ssdlab_runner::target::{Options, Target};
use ssdlab_runner::{self as runner, Controls};
use ssdlab_sim as sim;

use super::review::{Reported, header_for, unused_folder, write_report};
use super::{Session, output};
use crate::destination;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The folder for the report and the results, which must be new or empty [default: ssdlab-demo]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only these tests of the plan `demo`
    #[arg(long, value_name = "TEST,...", value_delimiter = ',')]
    only: Vec<String>,
}

struct Specimen {
    folder: &'static str,
    label: &'static str,
    target: &'static str,
    character: &'static str,
}

/// The first is the reviewed drive. The labels name no product, since these drives are scaled and altered.
const SPECIMENS: [Specimen; 3] = [
    Specimen {
        folder: "tlc-nvme",
        label: "TLC NVMe",
        target: "sim:tlc-nvme-1tb,capacity=16GB,slc=4GB,heat_time=15s,read_iops=250000,write_iops=150000",
        character: "a modern drive: fast until its cache is full or it runs hot",
    },
    Specimen {
        folder: "mlc-sata",
        label: "MLC SATA",
        target: "sim:neutron-240,capacity=16GB",
        character: "a classic drive: no cache, and even once its spare area has run out",
    },
    Specimen {
        folder: "compressing-sata",
        label: "Compressing SATA",
        target: "sim:sandforce-100,capacity=16GB,spare=14%,trim=off",
        character: "an early drive: compresses its data, and ignores TRIM",
    },
];

pub(super) fn run(args: Args, session: &Session) -> Result<()> {
    let plan =
        plan::load(&Selection { plan: Some("demo".to_owned()), only: args.only, ..Selection::default() })?;
    let out = args.out.unwrap_or_else(|| unused_folder("ssdlab-demo"));
    destination::check_result_folder(&out)?;
    output::note(&format!("Reviewing {} simulated drives. No real drive is tested.", SPECIMENS.len()));
    for Specimen { label, character, .. } in &SPECIMENS {
        output::note(&format!("  {label:<17} {character}"));
    }

    let (cancel, plan, out) = (session.catch_interrupts(), &plan, &out);
    let results = thread::scope(|scope| {
        let reviews = SPECIMENS.each_ref().map(|drive| scope.spawn(move || review(drive, plan, out, cancel)));
        reviews.map(|review| review.join().unwrap_or_else(|_| Err(Error::failed("a simulation crashed"))))
    });
    let results = results.into_iter().collect::<Result<Vec<_>>>()?;

    let report = out.join("report.html");
    crate::page::write(&results, &report)?;
    let profiles: String =
        sim::profiles().iter().map(|(name, about)| format!("  sim:{name:<17} {about}\n")).collect();
    output::print(&text::printable(&format!(
        "`ssdlab review .` reviews your own drive. It also takes these simulated ones:\n{profiles}\n\
         One result in the terminal: ssdlab show {1}\nSimulated report: {0}",
        report.display(),
        out.join(SPECIMENS[0].folder).display()
    )))
}

fn review(drive: &Specimen, plan: &Plan, out: &Path, cancel: &Cancel) -> Result<Analysed> {
    let seed = runner::default_seed(drive.target);
    let target = Target::open(drive.target, &Options { writes: true, seed, ..Options::default() })?;
    let mut header = header_for(&target, plan.clone(), Some(drive.label.to_owned()), seed);
    header.notes.push(format!("A small simulation of {}.", drive.character));
    let folder = out.join(drive.folder);
    let journal = Journal::create(&folder, &header)?;
    let controls = Controls { cancel, watcher: &(), io_timeout: runner::DEFAULT_IO_TIMEOUT, meter: None };
    let Reported { analysed, failure, .. } =
        write_report(runner::review(&target, header, Some(journal), &controls), &folder);
    failure.map_or(Ok(()), |error| Err(error.context(drive.label)))?;
    output::note(&format!("Reviewed {}.", drive.label));
    Ok(analysed)
}
