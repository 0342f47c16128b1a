//! A review of several drives in the terminal: what it will cost, how it goes, and which drives pass.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;
use ssdlab_analysis::qualify::qualify;
use ssdlab_model::result::TargetKind;
use ssdlab_model::text::printable;
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_report::json::review_json;
use ssdlab_report::qualification;
use ssdlab_report::terminal::qualification_text;

use super::forecast;
use super::outcome::advise_resuming;
use crate::api::{BatchSetup, Finished, PreparedBatch, Results, read_one};
use crate::cli::judge::require_pass;
use crate::cli::junit::Junit;
use crate::cli::progress::ProgressView;
use crate::cli::{Session, output};
use crate::{Error, ErrorKind, Forecast, Result, Review, page};

fn total_time(forecasts: &[&Forecast], in_turn: bool) -> Nanos {
    let times = forecasts.iter().map(|forecast| forecast.time.as_secs_f64().ceil() as u64);
    Nanos::secs(if in_turn { times.sum() } else { times.max().unwrap_or(0) })
}

fn summary(forecasts: &[&Forecast], in_turn: bool) -> String {
    let Some(first) = forecasts.first() else { return String::new() };
    let mut notices: Vec<String> = Vec::new();
    let of_drives = forecasts.iter().flat_map(|forecast| forecast.notices.iter().cloned());
    let fallbacks =
        forecasts.iter().filter_map(|forecast| Some(format!("Note: {}.", forecast.fallback.as_ref()?)));
    ssdlab_analysis::warnings::add_new(&mut notices, of_drives.chain(fallbacks));
    let is_real =
        |forecast: &&&Forecast| !matches!(forecast.target_kind(), TargetKind::Simulated | TargetKind::Null);
    let real = || forecasts.iter().filter(is_real);
    let drives: Vec<_> =
        real().filter_map(|forecast| forecast.header.target.members[0].identity.path.as_ref()).collect();
    if !in_turn && drives.iter().collect::<BTreeSet<_>>().len() < drives.len() {
        notices.push(
            "Some targets lie on one drive, so side by side they will slow each other. Use --in-turn."
                .to_owned(),
        );
    }
    let writes = match real().map(|forecast| forecast.max_bytes_written).max() {
        None => "writes to no real drive".to_owned(),
        Some(0) => "writes nothing".to_owned(),
        Some(bytes) => format!("may write up to {} to each", Bytes(bytes).decimal()),
    };
    let is_simulated = forecasts.iter().any(|forecast| forecast.target_kind() == TargetKind::Simulated);
    notices.push(format!(
        "{} on {} {}, {}.\nIt will take about {}{}, and {writes}.{}",
        first.header.scope("`"),
        forecasts.len(),
        if forecasts.len() == 1 { "drive" } else { "drives" },
        if in_turn { "in turn" } else { "side by side" },
        total_time(forecasts, in_turn),
        if is_simulated { " of simulated time" } else { "" },
        forecast::cuts(first)
    ));
    notices.join("\n")
}

pub(super) fn dry_run(setup: &BatchSetup, json: bool) -> Result<()> {
    let forecasts = setup.forecasts()?;
    let forecasts: Vec<&Forecast> = forecasts.iter().collect();
    if json {
        return output::print_json(&json!({
            "dry_run": true,
            "estimated_seconds": total_time(&forecasts, setup.in_turn).as_secs(),
            "drives": forecasts.iter().map(|forecast| forecast::dry_run(forecast).1).collect::<Vec<_>>(),
        }));
    }
    let mut text = summary(&forecasts, setup.in_turn) + "\n";
    // Drives of one model cost the same, and that is said once.
    for alike in forecasts.chunk_by(|a, b| forecast::dry_run(a).0 == forecast::dry_run(b).0) {
        text.extend(alike.iter().map(|forecast| format!("\n{}", forecast.header.label)));
        text += &format!("\n{}\n", forecast::dry_run(alike[0]).0.trim_end());
    }
    output::print(&printable(&text))
}

pub(in crate::cli) fn run_batch(
    mut batch: PreparedBatch,
    junit: &Junit,
    json: bool,
    session: &Session,
) -> Result<()> {
    let (folder, left_behind) = (batch.folder.clone(), std::mem::take(&mut batch.left_behind));
    left_behind.iter().for_each(|(name, error)| output::note(&format!("{name} cannot go on: {error}.")));
    let (forecasts, in_turn) = (batch.forecasts(), batch.is_in_turn());
    if !forecasts.is_empty() {
        output::note(&summary(&forecasts, in_turn));
    }
    let observers = ProgressView::observers(if in_turn { 1 } else { forecasts.len() as u32 });
    let mut finished = batch.run(session.catch_interrupts(), observers)?;
    finished.extend(left_behind.into_iter().map(|(name, error)| Finished { name, errors: vec![error] }));

    let results = Results::of_batch(&folder).load()?;
    let report = folder.join(page::NAME);
    let written = page::write(&results, &report);
    let qualified = qualify(&results);
    let printed = print_batch(&folder, &qualified, json).and(junit.write(&qualified));
    if written.is_ok() {
        output::note(&format!("\nReport: {}", report.display()));
    }
    finished.retain(|drive| !drive.errors.is_empty());
    let errors = || finished.iter().flat_map(|drive| drive.errors.iter().map(|error| (&drive.name, error)));
    let is_interrupted = |error: &Error| error.kind() == ErrorKind::Interrupted;
    let lines: String = errors()
        .filter(|(_, error)| !is_interrupted(error))
        .map(|(name, error)| format!("\n  {name}: {error}"))
        .collect();
    if errors().any(|(_, error)| is_interrupted(error)) {
        lines.lines().skip(1).for_each(|line| output::note(&format!("warning: {}.", line.trim())));
        return Err(advise_resuming(Error::interrupted(), &folder));
    }
    if !finished.is_empty() {
        return Err(Error::failed(format!(
            "{} of {} drives did not finish:{lines}",
            finished.len(),
            results.len()
        )));
    }
    written.and(printed).and_then(|()| require_pass(&qualified))
}

/// With `json`, each drive also has its whole result.
pub(in crate::cli) fn print_batch(
    folder: &Path,
    qualified: &ssdlab_analysis::qualify::Qualification,
    json: bool,
) -> Result<()> {
    if !json {
        return output::print(&qualification_text(qualified));
    }
    let mut document = qualification::json(qualified);
    document["complete"] = json!(qualified.drives.iter().all(|drive| drive.result.review.is_complete()));
    let drives = document["drives"].as_array_mut().into_iter().flatten();
    for (drive, folder) in drives.zip(Results::of_batch(folder).paths) {
        let review = Review::new(ssdlab_analysis::analyse(read_one(&folder)?));
        (drive["folder"], drive["result"]) =
            (json!(folder.display().to_string()), review_json(review.analysed()));
    }
    output::print_json(&document)
}
