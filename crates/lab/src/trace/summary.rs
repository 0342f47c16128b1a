//! Describing a trace.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_model::error::Result;
use ssdlab_model::text::printable;
use ssdlab_model::units::{Bytes, Nanos, figure, thousands};
use ssdlab_report::style::{CAUTION, FAINT, STRONG};
use ssdlab_trace::TraceStats;

use crate::{Stop, ToText, TraceInput};

const SIZES_SHOWN: usize = 8;
const BAR_WIDTH: f64 = 40.0;

/// A trace's counts, sizes, sequential share, queue depth, footprint and idle time.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TraceSummary {
    #[serde(skip)]
    name: String,
    #[serde(flatten)]
    stats: TraceStats,
}

impl TraceInput {
    /// Reads the trace through, as `ssdlab trace stats` does.
    ///
    /// # Errors
    /// If it cannot be read, or `stop` is requested.
    pub fn describe(&self, stop: &Stop) -> Result<TraceSummary> {
        let mut trace = self.selection.open(&self.files, stop)?;
        let stats = TraceStats::of(&mut *trace, &stop.0)?;
        Ok(TraceSummary { name: trace.description().name, stats })
    }
}

impl ToText for TraceSummary {
    fn styled(&self) -> String {
        let Self { name, stats } = self;
        let mark =
            if stats.synthesised { format!(", {CAUTION}synthesised{CAUTION:#}") } else { String::new() };
        let mut lines = vec![format!("{STRONG}{}{STRONG:#} ({}{mark})\n", printable(name), stats.format)];
        let mut row = |label: &str, value: String| lines.push(format!("  {label:<13}{value}"));
        let traffic = |count: u64, bytes: u64| format!("{:<13}{}", thousands(count), Bytes(bytes).decimal());
        row("reads", traffic(stats.reads, stats.bytes_read));
        row("writes", traffic(stats.writes, stats.bytes_written));
        if stats.durable_writes > 0 {
            row(
                "  durable",
                format!("{:<13}of those writes have the FUA flag", thousands(stats.durable_writes)),
            );
        }
        row("trims", traffic(stats.trims, stats.bytes_trimmed));
        row("flushes", thousands(stats.flushes));
        row("length", Nanos::from_secs_f64(stats.seconds).to_string());
        row("sequential", format!("{:.1}%", stats.sequential_percent));
        let about = if stats.footprint_is_estimate { "about " } else { "" };
        row("footprint", format!("{about}{}", stats.footprint_bytes.decimal()));
        match &stats.queue {
            Some(queue) => {
                let idle = 100.0 * queue.idle_seconds / (queue.idle_seconds + queue.busy_seconds);
                row("busy", Nanos::from_secs_f64(queue.busy_seconds).to_string());
                row("idle", format!("{} ({idle:.1}%)", Nanos::from_secs_f64(queue.idle_seconds)));
                row("queue depth", format!("{} on average while busy", figure(queue.mean_queue_depth)));
            }
            None => row("queue depth", "unknown, as is idle time: the trace has no completions".to_owned()),
        }
        lines.extend(bars("Reads and writes by size", commonest_sizes(&stats.size_percent)));
        if let Some(queue) = &stats.queue {
            lines.extend(bars("Requests by queue depth", depth_ranges(&queue.queue_depth_percent)));
        }
        lines.push(String::new());
        lines.extend(stats.notes.iter().map(|note| format!("{FAINT}note:{FAINT:#} {}", printable(note))));
        lines.join("\n")
    }
}

fn commonest_sizes(shares: &BTreeMap<u64, f64>) -> Vec<(String, f64)> {
    let mut sizes: Vec<(u64, f64)> = shares.iter().map(|(size, share)| (*size, *share)).collect();
    sizes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let others = sizes.split_off(sizes.len().min(SIZES_SHOWN));
    sizes.sort_by_key(|(size, _)| *size);
    let rest =
        (!others.is_empty()).then(|| ("other".to_owned(), others.iter().map(|(_, share)| share).sum()));
    sizes.into_iter().map(|(size, share)| (Bytes(size).to_string(), share)).chain(rest).collect()
}

fn depth_ranges(shares: &BTreeMap<u32, f64>) -> Vec<(String, f64)> {
    let mut ranges: BTreeMap<u32, f64> = BTreeMap::new();
    for (depth, share) in shares {
        *ranges.entry(depth.next_power_of_two()).or_default() += share;
    }
    let label = |top: u32| if top <= 2 { top.to_string() } else { format!("{}-{top}", top / 2 + 1) };
    ranges.into_iter().map(|(top, share)| (label(top), share)).collect()
}

fn bars(title: &str, rows: Vec<(String, f64)>) -> Vec<String> {
    let heading = (!rows.is_empty()).then(|| format!("\n{STRONG}{title}{STRONG:#}"));
    let bar = |(label, percent): (String, f64)| {
        let bar = "█".repeat((percent / 100.0 * BAR_WIDTH).round() as usize);
        format!("  {label:>9} {percent:>6.1}%  {bar}").trim_end().to_owned()
    };
    heading.into_iter().chain(rows.into_iter().map(bar)).collect()
}
