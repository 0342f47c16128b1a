//! How much of a measurement is known to have reached the drive, and not only a cache above it.

use ssdlab_model::intermediary::Intermediary;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Header, Measurement, TargetKind};
use ssdlab_model::units::Bytes;

use crate::audit::LEAST_REACHING_DRIVE;

/// Our rules of thumb. A proof counts whole from the first share, as counters lag a little. Below the second, what the
/// drive read may have been the filesystem's own records or another program's data.
const AS_GOOD_AS_ALL: f64 = 0.99;
const LEAST_THAT_COUNTS: f64 = 0.5;

/// Whether no count on this machine could be the drive's. A virtual disk is taken here as the drive that it claims to be.
fn is_hidden(header: &Header, measurement: &Measurement) -> bool {
    let mut between = header.target.members.iter().flat_map(|member| member.identity.intermediaries());
    measurement.evidence.in_memory
        || between.any(|layer| layer.hides_the_drive() && layer != Intermediary::VirtualDisk)
}

/// By the best evidence that the system gives. `None` if it gives none.
fn bytes_seen(header: &Header, measurement: &Measurement, op: Op) -> Option<u64> {
    let (evidence, target) = (&measurement.evidence, &header.target);
    let is_read = op == Op::Read;
    let sent = if is_read { evidence.sent_read } else { evidence.sent_write };
    let is_uncached = !evidence.through_page_cache
        && (target.kind == TargetKind::Device
            || target.members.iter().all(|member| member.identity.file_io.bypasses_cache));
    match (evidence.kernel, evidence.fetched.filter(|_| is_read && evidence.drives_at_once <= 1)) {
        (Some(kernel), _) => Some(if is_read { kernel.read.bytes } else { kernel.write.bytes }),
        (None, Some(fetched)) => Some(fetched.0),
        (None, None) => (is_uncached || evidence.has_no_drive).then_some(sent.bytes),
    }
}

/// Of the `good` bytes of a pass that read no block twice, those that must have come from the drive.
pub(super) fn from_drive(header: &Header, pass: &Measurement, good: Bytes) -> Bytes {
    let sent = pass.evidence.sent_read.bytes;
    // No cache holds more than the machine's memory.
    let beyond_memory = header.system.memory.map_or(0, |memory| sent.saturating_sub(memory.0));
    let seen = bytes_seen(header, pass, Op::Read).unwrap_or(beyond_memory);
    match seen as f64 / sent as f64 {
        _ if is_hidden(header, pass) => Bytes(0),
        AS_GOOD_AS_ALL.. => good,
        LEAST_THAT_COUNTS.. => Bytes(good.0.saturating_sub(sent - seen)),
        _ => Bytes(0),
    }
}

/// Whether a speed was the drive's work. `None` if nothing counted it.
pub(super) fn is_drives_work(header: &Header, measurement: &Measurement, op: Op) -> Option<bool> {
    let evidence = &measurement.evidence;
    let sent = if op == Op::Read { evidence.sent_read } else { evidence.sent_write };
    // Behind FUSE a write ends in the page cache, so only a time that includes a flush is the drive's.
    let is_behind_fuse = header.target.members.iter().any(|member| member.identity.is_behind_fuse());
    if is_hidden(header, measurement)
        || (op == Op::Write && is_behind_fuse && measurement.stats.flush.ios == 0)
    {
        return Some(false);
    }
    bytes_seen(header, measurement, op).map(|seen| seen as f64 >= LEAST_REACHING_DRIVE * sent.bytes as f64)
}
