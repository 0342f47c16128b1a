//! What a review leaves: its pages, and its figures in the terminal.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::analysis::{Analysed, analyse};
use crate::cli::output;
use crate::compare::Scaling;
use crate::error::{Error, ErrorKind, Result};
use crate::report::html::{self, Extras};
use crate::report::json::review_json;
use crate::report::terminal::review_text;
use crate::result::{self, Review};
use crate::runner::Ended;

const PAGE: &str = "report.html";
/// The folders of the two results of `--scaling`.
pub(super) const SINGLE: &str = "single";
pub(super) const STRIPE: &str = "stripe";

pub(in crate::cli) fn write_report(
    Ended { review, failure }: Ended,
    out: &Path,
) -> (Analysed, Option<Error>) {
    let analysed = analyse(review);
    let written = write_pages(&analysed, out);
    (analysed, failure.or(written.err()))
}

/// Writes a result's own page, and brings up to date the one that it shares after `--scaling`.
pub(in crate::cli) fn write_pages(analysed: &Analysed, folder: &Path) -> Result<()> {
    html::write(std::slice::from_ref(analysed), &Extras::default(), &folder.join(PAGE))?;
    match scaling_pair(folder) {
        Some((page, pair)) => html::write(&pair, &Extras::default(), &page),
        None => Ok(()),
    }
}

/// Reads the one result in a folder.
pub(in crate::cli) fn read_one(folder: &Path) -> Result<Review> {
    let [single, stripe] = [SINGLE, STRIPE].map(|name| folder.join(name));
    result::read(folder).map_err(|error| match single.join(result::JOURNAL_FILE).is_file() {
        true => Error::input(format!("{} holds the two results of --scaling", folder.display()))
            .fix(format!("give {} or {}", single.display(), stripe.display())),
        false => error,
    })
}

/// The page and the two results of a review with `--scaling`, if `folder` is one of those.
fn scaling_pair(folder: &Path) -> Option<(PathBuf, [Analysed; 2])> {
    let folder =
        folder.canonicalize().ok().filter(|path| path.ends_with(STRIPE) || path.ends_with(SINGLE))?;
    let page = Some(folder.with_file_name(PAGE)).filter(|page| page.is_file())?;
    let [stripe, single] = [STRIPE, SINGLE].map(|name| result::read(&folder.with_file_name(name)).ok());
    Some((page, [stripe?, single?].map(analyse)))
}

/// Prints all that was measured, however the review ended.
pub(in crate::cli) fn conclude(
    analysed: &Analysed,
    failure: Option<Error>,
    out: &Path,
    json: bool,
) -> Result<()> {
    if json { output::print_json(&review_json(analysed)) } else { output::print(&review_text(analysed)) }?;
    point_to_report(failure, out, out)
}

pub(super) fn conclude_scaling(
    results: [Analysed; 2],
    failure: Option<Error>,
    out: &Path,
    json: bool,
) -> Result<()> {
    let scaling = Scaling::between(&results[0], &results[1]);
    let written = html::write(&results, &Extras::default(), &out.join(PAGE));
    if json {
        let mut document = review_json(&results[0]);
        document["single"] = review_json(&results[1]);
        document["scaling"] = json!(scaling);
        output::print_json(&document)?;
    } else {
        output::print(&format!("{}\n{}", review_text(&results[0]), scaling.render()))?;
    }
    point_to_report(failure.or(written.err()), out, &out.join(STRIPE))
}

fn point_to_report(failure: Option<Error>, out: &Path, resumable: &Path) -> Result<()> {
    let report = out.join(PAGE);
    if report.metadata().is_ok_and(|file| file.len() > 0) {
        output::note(&format!("\nReport: {}", report.display()));
    }
    match failure {
        Some(error) if error.kind() == ErrorKind::Interrupted => Err(error
            .fix(format!("what was measured is kept; go on with `ssdlab resume {}`", resumable.display()))),
        other => other.map_or(Ok(()), Err),
    }
}
