//! What a review leaves: its pages, and its figures in the terminal.

use std::path::{Path, PathBuf};

use serde_json::json;
use ssdlab_analysis::compare::Scaling;
use ssdlab_analysis::{Analysed, analyse};
use ssdlab_device::as_argument;
use ssdlab_model::error::{Error, ErrorKind, Result};
use ssdlab_model::result::{self, Review};
use ssdlab_report::json::review_json;
use ssdlab_report::terminal::review_text;
use ssdlab_runner::{Aftercare, Ended};

use crate::cli::output;

const PAGE: &str = "report.html";
/// The folders of the two results of `--scaling`.
pub(super) const SINGLE: &str = "single";
pub(super) const STRIPE: &str = "stripe";

/// A review that has ended, and whose page is written.
pub(in crate::cli) struct Reported {
    pub analysed: Analysed,
    pub failure: Option<Error>,
    pub aftercare: Aftercare,
}

pub(in crate::cli) fn write_report(Ended { review, failure, aftercare }: Ended, out: &Path) -> Reported {
    let analysed = analyse(review);
    let written = write_pages(&analysed, out);
    Reported { analysed, failure: failure.or(written.err()), aftercare }
}

/// Writes a result's own page, and brings up to date the one that it shares after `--scaling`.
pub(in crate::cli) fn write_pages(analysed: &Analysed, folder: &Path) -> Result<()> {
    crate::page::write(std::slice::from_ref(analysed), &folder.join(PAGE))?;
    match scaling_pair(folder) {
        Some((page, pair)) => crate::page::write(&pair, &page),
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
pub(in crate::cli) fn conclude(reported: Reported, out: &Path, json: bool) -> Result<()> {
    let Reported { analysed, failure, aftercare } = reported;
    let printed = if json {
        output::print_json(&review_json(&analysed))
    } else {
        output::print(&review_text(&analysed))
    };
    finish(failure.or(printed.err()), aftercare, out, out)
}

pub(super) fn conclude_scaling(stripe: Reported, single: Analysed, out: &Path, json: bool) -> Result<()> {
    let results = [stripe.analysed, single];
    let scaling = Scaling::between(&results[0], &results[1]);
    let written = crate::page::write(&results, &out.join(PAGE));
    let printed = if json {
        let mut document = review_json(&results[0]);
        document["single"] = review_json(&results[1]);
        document["scaling"] = json!(scaling);
        output::print_json(&document)
    } else {
        output::print(&format!(
            "{}\n{}",
            review_text(&results[0]),
            ssdlab_report::terminal::scaling_text(&scaling)
        ))
    };
    finish(stripe.failure.or(written.err()).or(printed.err()), stripe.aftercare, out, &out.join(STRIPE))
}

/// Says where the report is, and only then turns to the drive again.
fn finish(failure: Option<Error>, mut aftercare: Aftercare, out: &Path, resumable: &Path) -> Result<()> {
    let report = out.join(PAGE);
    if report.metadata().is_ok_and(|file| file.len() > 0) {
        output::note(&format!("\nReport: {}", report.display()));
    }
    let undone = aftercare.perform().err();
    if let (Some(_), Some(undone)) = (&failure, &undone) {
        output::note(&format!("warning: {undone}."));
    }
    match failure.or(undone) {
        Some(error) if error.kind() == ErrorKind::Interrupted => {
            // A name that starts with a dash would pass for a flag.
            let is_dashed = resumable.as_os_str().as_encoded_bytes().starts_with(b"-");
            let folder = if is_dashed { Path::new(".").join(resumable) } else { resumable.to_owned() };
            let folder = as_argument(&folder.display().to_string());
            Err(error.fix(format!("what was measured is kept; go on with `ssdlab resume{folder}`")))
        }
        other => other.map_or(Ok(()), Err),
    }
}
