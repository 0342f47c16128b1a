//! `ssdlab report`.

use std::path::PathBuf;

use super::{Session, output};
use crate::error::{Error, Result};
use crate::report::{export, html};
use crate::result::Review;
use crate::{analysis, compare, prices, text};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab report mine rivals/ --prices prices.csv --out review.html")]
pub(super) struct Args {
    /// Result folders, or folders of them; the first result is the reviewed drive
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Review the drive with this name, and set the others against it
    #[arg(long, value_name = "NAME")]
    reviewed: Option<String>,
    /// A list or a grid of prices in CSV, TSV or xlsx; may be repeated
    #[arg(long, value_name = "FILE")]
    prices: Vec<PathBuf>,
    /// Makers' specifications and rated figures in TOML; may be repeated
    #[arg(long, value_name = "FILE")]
    specs: Vec<PathBuf>,
    /// Leave out serial numbers, host names and paths
    #[arg(long, alias = "anonymize")]
    anonymise: bool,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    check_out(&args)?;
    let extras =
        html::Extras { prices: prices::read(&args.prices)?, specs: prices::specs::read(&args.specs)? };
    extras.prices.notes.iter().for_each(|note| output::note(note));
    let mut reviews = compare::find_results(&args.results)?;
    if let Some(name) = &args.reviewed {
        let index = position(&reviews, name)?;
        reviews[..=index].rotate_right(1);
    }
    if args.anonymise {
        reviews.iter_mut().for_each(compare::anonymise);
    }
    let results: Vec<_> = reviews.into_iter().map(analysis::analyse).collect();
    if !args.specs.is_empty() && results.iter().all(|result| extras.specs.find(&result.review).is_none()) {
        output::note("No drive in the specifications has the name and the capacity of a result.");
    }
    let mut extras = extras;
    if args.anonymise {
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
    let own = args.results[0].join("report.html");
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

fn position(reviews: &[Review], wanted: &str) -> Result<usize> {
    let names = compare::names(reviews);
    let exact = names.iter().position(|name| name == wanted);
    exact
        .or_else(|| reviews.iter().position(|review| review.header.label.eq_ignore_ascii_case(wanted)))
        .ok_or_else(|| {
            Error::input(format!("no result is named `{wanted}`"))
                .fix(text::suggest(wanted, names.iter().map(String::as_str)))
        })
}
