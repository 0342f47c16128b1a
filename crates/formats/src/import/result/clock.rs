//! The clock by which a log was written. Where a line is due and missing, nothing completed.

use ssdlab_model::units::Nanos;

/// How far from its time a line may come, as a share of the interval. Our rule of thumb, as are the shares below.
const LATE: f64 = 0.1;
/// A gap of more than this many intervals has a line missing.
pub(super) const MISSING: f64 = 1.5;
/// Linux gives up on a request after this long (`nvme_core.io_timeout`, and `timeout` of a SCSI disk).
const LONGEST_STALL: Nanos = Nanos::secs(30);

/// Whether nine in ten of the gaps are whole intervals.
pub(super) fn keeps_time(gaps: &[f64], interval: f64) -> bool {
    let is_whole = |gap: &&f64| (*gap / interval - (*gap / interval).round().max(1.0)).abs() <= LATE;
    10 * gaps.iter().filter(is_whole).count() >= 9 * gaps.len()
}

/// The shortest gap between lines that is no accident. The median would not do: with stalls, most gaps are longer.
pub(super) fn shortest_usual(gaps: &[f64]) -> Option<f64> {
    let mut sorted: Vec<f64> = gaps.iter().copied().filter(|gap| *gap > 0.0).collect();
    sorted.sort_by(f64::total_cmp);
    let alike = |start: usize| {
        let end = sorted.partition_point(|gap| *gap <= sorted[start] * (1.0 + 2.0 * LATE));
        &sorted[start..end]
    };
    let enough = (sorted.len() / 20).max(2);
    (0..sorted.len()).map(alike).find(|alike| alike.len() >= enough).map(|alike| alike[alike.len() / 2])
}

/// Whether the time before a log's first line is a stall. If it is too long for that, the log is an excerpt.
pub(super) fn begins_with_stall(lead: Nanos, longest_gap: Nanos, length: Nanos) -> bool {
    lead <= longest_gap.max(LONGEST_STALL.min(length))
}

pub(super) fn excerpt_note(lead: Nanos) -> String {
    format!("The log begins {:.0} s into its run. Times here are counted from there.", lead.as_secs())
}
