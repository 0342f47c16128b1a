//! `ssdlab report`.

use std::path::PathBuf;

use super::results::ResultArgs;
use super::{Session, output};
use crate::error::{Error, Result};
use crate::report::{export, html};
use crate::{analysis, prices, text};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab report mine rivals/ --prices prices.csv --out review.html")]
pub(super) struct Args {
    #[command(flatten)]
    chosen: ResultArgs,
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// A list or a grid of prices in CSV, TSV or xlsx; may be repeated
    #[arg(long, value_name = "FILE")]
    prices: Vec<PathBuf>,
    /// Makers' specifications and rated figures in TOML; may be repeated
    #[arg(long, value_name = "FILE")]
    specs: Vec<PathBuf>,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    check_out(&args)?;
    let mut extras =
        html::Extras { prices: prices::read(&args.prices)?, specs: prices::specs::read(&args.specs)? };
    extras.prices.notes.iter().for_each(|note| output::note(note));
    let results: Vec<_> = args.chosen.load()?.into_iter().map(analysis::analyse).collect();
    if !args.specs.is_empty() && results.iter().all(|result| extras.specs.find(&result.review).is_none()) {
        output::note("No drive in the specifications has the name and the capacity of a result.");
    }
    if args.chosen.anonymise {
        hide_paths(&mut extras.prices.notes, &args.prices);
    }
    if is_own_page(&args, results.len()) {
        html::write(&results, &extras, &args.out)?;
    } else {
        export::write_file(&args.out, html::render(&results, &extras)?.as_bytes())?;
    }
    output::print(&text::printable(&format!("Wrote {}", args.out.display())))
}

fn check_out(args: &Args) -> Result<()> {
    let out = args.out.canonicalize().ok();
    if args.prices.iter().chain(&args.specs).any(|input| out.is_some() && input.canonicalize().ok() == out) {
        return Err(Error::input(format!("{} is one of the inputs", args.out.display()))
            .fix("name another file with --out"));
    }
    let is_page = args
        .out
        .extension()
        .is_some_and(|ending| ["html", "htm"].iter().any(|html| ending.eq_ignore_ascii_case(html)));
    if args.out.is_file() && !is_page {
        return Err(Error::input(format!("{} exists, and is not an HTML file", args.out.display()))
            .fix("name a file that ends in .html with --out"));
    }
    Ok(())
}

/// A result's own page may be drawn again from that result alone.
fn is_own_page(args: &Args, results: usize) -> bool {
    let own = args.chosen.results[0].join("report.html");
    let folders = [&own, &args.out].map(|page| std::path::absolute(page).ok()?.parent()?.canonicalize().ok());
    results == 1
        && args.out.ends_with("report.html")
        && !args.out.is_dir()
        && folders[0].is_some()
        && folders[0] == folders[1]
}

fn hide_paths(notes: &mut [String], files: &[PathBuf]) {
    for note in notes {
        for (index, file) in files.iter().enumerate() {
            *note = note.replace(&file.display().to_string(), &format!("price file {}", index + 1));
        }
    }
}
