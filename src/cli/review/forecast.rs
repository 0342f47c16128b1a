//! What a review will cost, said before it starts.

use serde_json::json;
use ssdlab_model::error::Result;
use ssdlab_model::result::{Header, TargetKind};
use ssdlab_runner::target::Target;
use ssdlab_runner::{self as runner, Estimate};

use super::Args;
use crate::cli::output;

pub(super) fn forecast(header: &Header, target: &Target, total: Estimate) -> String {
    let (info, time) = (&target.info, ssdlab_model::units::Nanos::secs(total.time.as_secs().ceil() as u64));
    let place = match info.kind {
        TargetKind::Folder => format!("through a temporary file of {}", info.capacity),
        _ => info.capacity.to_string(),
    };
    let cost = match (info.kind, total.writes.0) {
        (TargetKind::Simulated, _) => {
            format!("It covers about {time} of simulated time, and writes to no real drive.")
        }
        (TargetKind::Null, _) => format!("It will take about {time}, and writes to no drive."),
        (_, 0) => format!("It will take about {time}, and writes nothing."),
        _ => format!(
            "It will take about {time}, and may write up to {} on the fastest of drives.",
            total.writes.decimal()
        ),
    };
    let fallback = target.backend.fallback().map(|reason| format!("\nNote: {reason}.")).unwrap_or_default();
    format!("{} on {} ({place}).\n{cost}{fallback}", header.scope("`"), target.label())
}

pub(super) fn print_dry_run(
    args: &Args,
    header: &Header,
    target: &Target,
    estimates: &[Estimate],
    total: Estimate,
) -> Result<()> {
    let needs_destroy = !target.is_ours && !target.info.read_only;
    let mut text = forecast(header, target, total) + "\n\n";
    let mut tests = serde_json::Map::new();
    for (test, Estimate { time, writes }) in header.plan.tests.iter().zip(estimates) {
        let reason = runner::skip_reason(test, &target.info, args.meter.is_some());
        let cost = match writes.0 {
            _ if matches!(target.info.kind, TargetKind::Simulated | TargetKind::Null) => {
                format!("{time:>12}")
            }
            0 => format!("{time:>12}   writes nothing"),
            _ => format!("{time:>12}   writes up to {}", writes.decimal()),
        };
        text += &format!(
            "  {:<20} {}\n",
            test.name,
            reason.as_ref().map_or(cost, |reason| format!("skipped: {reason}"))
        );
        let status = if reason.is_some() { "skipped" } else { "pending" };
        let entry = json!({ "status": status, "reason": reason, "estimated_seconds": time.as_secs(), "max_bytes_written": writes });
        tests.insert(test.name.clone(), entry);
    }
    if needs_destroy {
        text += "\nIt would destroy all data on the target, so it needs --destroy. To only read, add --read-only.";
    }
    if !args.json {
        return output::print(&ssdlab_model::text::printable(&text));
    }
    output::print_json(&json!({
        "drive": args.name.clone().unwrap_or_else(|| target.label()),
        "simulated": target.info.kind == TargetKind::Simulated,
        "complete": false,
        "dry_run": true,
        "estimated_seconds": total.time.as_secs(),
        "max_bytes_written": total.writes,
        "needs_destroy": needs_destroy,
        "notes": header.notes,
        "tests": tests,
    }))
}
