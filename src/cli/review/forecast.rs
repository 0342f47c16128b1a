//! What a review will cost, said before it starts.

use serde_json::json;
use ssdlab_model::result::TargetKind;
use ssdlab_model::text::printable;
use ssdlab_model::units::{Bytes, Nanos};
use ssdlab_runner::Estimate;

use crate::cli::output;
use crate::{Forecast, Result};

pub(super) fn summary(forecast: &Forecast) -> String {
    let whole = |time: &std::time::Duration| Nanos::secs(time.as_secs_f64().ceil() as u64);
    let [least, likely, most] =
        [forecast.time_range.start(), &forecast.time, forecast.time_range.end()].map(whole);
    let time = if least == most {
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
    format!("{} on {} ({place}).\n{cost}{fallback}", forecast.header.scope("`"), forecast.target_label)
}

pub(super) fn print_dry_run(forecast: &Forecast, json: bool) -> Result<()> {
    let mut text = summary(forecast) + "\n\n";
    let mut tests = serde_json::Map::new();
    for test in forecast.runs.iter().take(forecast.header.plan.tests.len()) {
        let (Estimate { time, writes, .. }, reason) = (test.estimate, &test.skip_reason);
        let cost = match (reason, forecast.target_kind(), writes.0) {
            (Some(reason), ..) => format!("skipped: {reason}"),
            (_, TargetKind::Simulated | TargetKind::Null, _) => format!("{time:>12}"),
            (_, _, 0) => format!("{time:>12}   writes nothing"),
            _ => format!("{time:>12}   writes up to {}", writes.decimal()),
        };
        text += &format!("  {:<20} {cost}\n", test.name);
        let status = if reason.is_some() { "skipped" } else { "pending" };
        let entry = json!({ "status": status, "reason": reason, "estimated_seconds": time.as_secs(), "max_bytes_written": writes });
        tests.insert(test.name.clone(), entry);
    }
    if forecast.needs_destroy {
        text += "\nIt would destroy all data on the target, so it needs --destroy. To only read, add --read-only.";
    }
    if !json {
        return output::print(&printable(&text));
    }
    output::print_json(&json!({
        "drive": forecast.header.label,
        "simulated": forecast.target_kind() == TargetKind::Simulated,
        "complete": false,
        "dry_run": true,
        "estimated_seconds": Nanos::from(forecast.time).as_secs(),
        "least_seconds": forecast.time_range.start().as_secs_f64(),
        "most_seconds": forecast.time_range.end().as_secs_f64(),
        "max_bytes_written": forecast.max_bytes_written,
        "needs_destroy": forecast.needs_destroy,
        "notes": forecast.header.notes,
        "tests": tests,
    }))
}
