//! `ssdlab report`.

use std::path::PathBuf;

use ssdlab_analysis::compare;
use ssdlab_formats::prices;
use ssdlab_model::error::Result;
use ssdlab_report::html;

use super::results::ResultArgs;
use super::{Session, output};
use crate::destination::{Destination, Terms};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab report mine rivals/ --prices prices.csv --out review.html")]
pub(super) struct Args {
    #[command(flatten)]
    chosen: ResultArgs,
    /// The page to write; - is standard output
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Replace a file that ssdlab did not write
    #[arg(long)]
    force: bool,
    /// A list or a grid of prices in CSV, TSV or xlsx; may be repeated
    #[arg(long, value_name = "FILE")]
    prices: Vec<PathBuf>,
    /// Makers' specifications and rated figures in TOML; may be repeated
    #[arg(long, value_name = "FILE")]
    specs: Vec<PathBuf>,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    let inputs = [&args.prices[..], &args.specs].concat();
    let terms = Terms { inputs: &inputs, force: args.force, is_result_page: is_own_page(&args) };
    let page = Destination::claim(&args.out, html::PAGE, terms)?;
    let mut extras =
        html::Extras { prices: prices::read(&args.prices)?, specs: prices::specs::read(&args.specs)? };
    extras.prices.notes.iter().for_each(|note| output::note(note));
    let results = args.chosen.load()?;
    if !args.specs.is_empty() && results.iter().all(|result| extras.specs.find(&result.review).is_none()) {
        output::note("No drive in the specifications has the name and the capacity of a result.");
    }
    if args.chosen.anonymise {
        hide_paths(&mut extras.prices.notes, &args.prices);
    }
    page.write(html::render(&results, &extras)?.as_bytes())?;
    output::wrote(&args.out, &format!("Wrote {}", args.out.display()))
}

/// A result's own page may be drawn again from that result alone.
fn is_own_page(args: &Args) -> bool {
    let own = args.chosen.results[0].join("report.html");
    let folders = [&own, &args.out].map(|page| std::path::absolute(page).ok()?.parent()?.canonicalize().ok());
    let is_alone = || compare::find_folders(&args.chosen.results).is_ok_and(|results| results.len() == 1);
    folders[0].is_some() && folders[0] == folders[1] && is_alone()
}

fn hide_paths(notes: &mut [String], files: &[PathBuf]) {
    for note in notes {
        for (index, file) in files.iter().enumerate() {
            *note = note.replace(&file.display().to_string(), &format!("price file {}", index + 1));
        }
    }
}
