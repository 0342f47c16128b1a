//! `ssdlab demo`: three small simulated drives in one report.

use std::path::PathBuf;
use std::thread;

use ssdlab_model::text;
use ssdlab_report::html::Extras;
use ssdlab_report::terminal::verdict_text;

use super::{Session, output};
use crate::api::unused_folder;
use crate::{Error, Prepared, Result, Setup, Stop, destination, page};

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
    let out = args.out.unwrap_or_else(|| unused_folder("ssdlab-demo"));
    destination::check_result_folder(&out)?;
    let prepare = |drive: &Specimen| {
        let setup = args.only.iter().fold(Setup::new(drive.target).plan("demo"), Setup::only);
        let note = format!("A small simulation of {}.", drive.character);
        setup.name(drive.label).note(note).out(out.join(drive.folder)).prepare()
    };
    let prepared = SPECIMENS.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    output::note(&format!("Reviewing {} simulated drives. No real drive is tested.", SPECIMENS.len()));
    for Specimen { label, character, .. } in &SPECIMENS {
        output::note(&format!("  {label:<17} {character}"));
    }

    let stop = session.catch_interrupts();
    let results = thread::scope(|scope| {
        let begin = |(drive, prepared)| scope.spawn(move || review(drive, prepared, stop));
        let reviews: Vec<_> = SPECIMENS.iter().zip(prepared).map(begin).collect();
        let ended = reviews.into_iter().map(|review| review.join());
        ended
            .map(|ended| ended.unwrap_or_else(|_| Err(Error::failed("a simulation crashed"))))
            .collect::<Vec<_>>()
    });
    let results =
        results.into_iter().map(|review| Ok(review?.analysed().clone())).collect::<Result<Vec<_>>>()?;

    let report = out.join(page::NAME);
    page::write(&results, &report)?;
    let profiles: String =
        ssdlab_sim::profiles().iter().map(|(name, about)| format!("  sim:{name:<17} {about}\n")).collect();
    let places = text::printable(&format!(
        "One result in the terminal: ssdlab show {}\nSimulated report: {}",
        out.join(SPECIMENS[0].folder).display(),
        report.display()
    ));
    output::print(&format!(
        "`ssdlab review .` reviews your own drive. It also takes these simulated ones:\n{profiles}\n{}{places}",
        verdict_text(&results, &Extras::default())
    ))
}

fn review(drive: &Specimen, prepared: Prepared, stop: &Stop) -> Result<crate::Review> {
    let review = prepared.run(stop, |_| {})?.finish().map_err(|error| error.context(drive.label))?;
    output::note(&format!("Reviewed {}.", drive.label));
    Ok(review)
}
