//! What a review says in the terminal when it has ended.

use std::path::Path;

use serde_json::json;
use ssdlab_analysis::compare::Scaling;
use ssdlab_analysis::qualify::qualify;
use ssdlab_device::as_argument;
use ssdlab_report::json::review_json;
use ssdlab_report::terminal::{review_text, scaling_text};

use crate::cli::judge::require_pass;
use crate::cli::junit::Junit;
use crate::cli::progress::ProgressView;
use crate::cli::scan::require_readable;
use crate::cli::{Session, output};
use crate::{Error, ErrorKind, Outcome, Prepared, Result};

/// Runs a review, prints all that was measured however it ended, and only then turns to the drive again.
pub(in crate::cli) fn run_and_print(
    prepared: Prepared,
    junit: &Junit,
    json: bool,
    session: &Session,
) -> Result<()> {
    run_then(prepared, session, |outcome| {
        let qualified = qualify(std::slice::from_ref(outcome.review().analysed()));
        print(outcome, json).and(junit.write(&qualified))?;
        require_readable(outcome.review().analysed()).and(require_pass(&qualified))
    })
}

/// The same with another way to print, whose error counts only if the review has none.
pub(in crate::cli) fn run_then(
    prepared: Prepared,
    session: &Session,
    print: impl FnOnce(&Outcome) -> Result<()>,
) -> Result<()> {
    let mut outcome = prepared.run(session.catch_interrupts(), ProgressView::observer())?;
    let printed = print(&outcome);
    if let Some(report) = outcome.report() {
        output::note(&format!("\nReport: {}", report.display()));
    }
    let failure = outcome.failure.take().or(printed.err());
    let undone = outcome.aftercare.perform().err();
    if let (Some(_), Some(undone)) = (&failure, &undone) {
        output::note(&format!("warning: {undone}."));
    }
    match failure.or(undone) {
        Some(error) if error.kind() == ErrorKind::Interrupted => Err(advise_resuming(error, &outcome.folder)),
        other => other.map_or(Ok(()), Err),
    }
}

pub(super) fn advise_resuming(error: Error, folder: &Path) -> Error {
    // A name that starts with a dash would pass for a flag.
    let is_dashed = folder.as_os_str().as_encoded_bytes().starts_with(b"-");
    let folder = if is_dashed { Path::new(".").join(folder) } else { folder.to_owned() };
    let folder = as_argument(&folder.display().to_string());
    error.fix(format!("what was measured is kept; go on with `ssdlab resume{folder}`"))
}

fn print(outcome: &Outcome, json: bool) -> Result<()> {
    let analysed = outcome.review().analysed();
    let single = outcome.single.as_ref().map(|single| single.analysed());
    let scaling = single.map(|single| Scaling::between(analysed, single));
    if !json {
        let scaling = scaling.map(|scaling| format!("\n{}", scaling_text(&scaling)));
        return output::print(&(review_text(analysed) + &scaling.unwrap_or_default()));
    }
    let mut document = review_json(analysed);
    if let Some(single) = single {
        (document["single"], document["scaling"]) = (review_json(single), json!(scaling));
    }
    output::print_json(&document)
}
