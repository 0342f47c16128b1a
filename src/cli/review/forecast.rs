//! What a review will cost, said before it starts.

use serde_json::json;
use ssdlab_analysis::Shortening;
use ssdlab_model::result::TargetKind;
use ssdlab_model::text::printable;
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_report::words::Words;
use ssdlab_runner::Estimate;

use crate::cli::output;
use crate::{Forecast, Result};

pub(super) fn summary(forecast: &Forecast) -> String {
    let whole = |time: &std::time::Duration| Nanos::secs(time.as_secs_f64().ceil() as u64);
    let [least, likely, most] =
        [forecast.time_range.start(), &forecast.time, forecast.time_range.end()].map(whole);
    let time = if least.to_string() == most.to_string() {
        likely.to_string()
    } else {
        format!("{likely} ({least} to {most}, as some tests run until they know)")
    };
    let capacity = forecast.header.target.capacity;
    let place = match forecast.target_kind() {
        TargetKind::Folder => format!("through a temporary file of {capacity}"),
        _ => capacity.to_string(),
    };
    let cost = match (forecast.target_kind(), forecast.max_bytes_written) {
        (TargetKind::Simulated, _) => {
            format!("It covers about {time} of simulated time, and writes to no real drive.")
        }
        (TargetKind::Null, _) => format!("It will take about {time}, and writes to no drive."),
        (_, 0) => format!("It will take about {time}, and writes nothing."),
        (_, bytes) => {
            format!(
                "It will take about {time}, and may write up to {} on the fastest of drives.",
                Bytes(bytes).decimal()
            )
        }
    };
    let fallback = forecast.fallback.as_ref().map(|reason| format!("\nNote: {reason}.")).unwrap_or_default();
    format!(
        "{} on {} ({place}).\n{cost}{}{fallback}",
        forecast.header.scope("`"),
        forecast.target_label,
        cuts(forecast)
    )
}

pub(super) fn cuts(forecast: &Forecast) -> String {
    let plan = &forecast.header.plan;
    let tests = || plan.tests.iter().zip(&forecast.runs);
    let shortened =
        tests().filter(|(test, run)| !test.shortened_from.is_empty() && run.skip_reason.is_none()).count();
    let left_out = forecast.runs.iter().filter(|run| !run.fits).count();
    if shortened + left_out == 0 {
        return String::new();
    }
    format!(
        "\nTo fit in {}: {shortened} shortened, {left_out} likely to be left out. What fits is decided again before \
         each test, by the drive's own speed.",
        plan.budget
    )
}

/// Before the first request.
pub(in crate::cli) fn announce(forecast: &Forecast) {
    forecast.notices.iter().chain([&summary(forecast)]).for_each(|text| output::note(text));
}

pub(in crate::cli) fn print_dry_run(forecast: &Forecast, json: bool) -> Result<()> {
    forecast.notices.iter().for_each(|notice| output::note(notice));
    let (tests, document) = dry_run(forecast);
    if json {
        output::print_json(&document)
    } else {
        output::print(&printable(&format!("{}\n\n{tests}", summary(forecast))))
    }
}

/// A line for each test, and all of the forecast as JSON.
pub(super) fn dry_run(forecast: &Forecast) -> (String, serde_json::Value) {
    let mut text = String::new();
    let mut tests = serde_json::Map::new();
    for (test, planned) in forecast.runs.iter().zip(&forecast.header.plan.tests) {
        let (Estimate { time, writes, .. }, reason) = (test.estimate, &test.skip_reason);
        let cost = match (reason, forecast.target_kind(), writes.0) {
            _ if !test.fits => format!("{:>12}", "left out"),
            (Some(reason), ..) => format!("skipped: {reason}"),
            (_, TargetKind::Simulated | TargetKind::Null, _) => format!("{time:>12}"),
            (_, _, 0) => format!("{time:>12}   writes nothing"),
            _ => format!("{time:>12}   writes up to {}", writes.decimal()),
        };
        text += &format!("  {:<20} {cost}\n", test.name);
        let shortened = Shortening::of(planned).filter(|_| reason.is_none()).map(|cut| cut.words());
        text.extend(shortened.iter().map(|cut| format!("{:23}{cut}\n", "")));
        let status = if reason.is_some() { "skipped" } else { "pending" };
        let entry = json!({ "status": status, "reason": reason, "estimated_seconds": time.as_secs(), "max_bytes_written": writes, "shortened": shortened });
        tests.insert(test.name.clone(), entry);
    }
    if forecast.needs_destroy {
        text += "\nIt would destroy all data on the target, so it needs --destroy. To only read, add --read-only.";
    }
    if forecast.needs_yes {
        text += "\nIt would write beside the files on a removable drive, which a fake drive can lose, so it needs --yes.";
    }
    let document = json!({
        "drive": forecast.header.label,
        "simulated": forecast.target_kind() == TargetKind::Simulated,
        "complete": false,
        "dry_run": true,
        "estimated_seconds": Nanos::from(forecast.time).as_secs(),
        "least_seconds": forecast.time_range.start().as_secs_f64(),
        "most_seconds": forecast.time_range.end().as_secs_f64(),
        "max_bytes_written": forecast.max_bytes_written,
        "needs_destroy": forecast.needs_destroy,
        "needs_yes": forecast.needs_yes,
        "notes": forecast.header.notes,
        "tests": tests,
    });
    (text, document)
}
