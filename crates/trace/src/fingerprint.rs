//! Knows a trace by what a replay of it sends, whatever its file's name, format or compression.

use std::hash::Hasher;

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::Result;
use ssdlab_model::plan::Timing;
use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;
use twox_hash::XxHash3_64;

use super::{Spool, for_each};

/// fio's iolog and the kernel's text keep no finer times.
const RESOLUTION: Nanos = Nanos::micros(1);

impl Spool {
    /// Two traces have the same fingerprint if a replay with this timing does the same with both. So what the timing
    /// makes no use of is left out. Results store it, and so the way it is made must never change.
    pub fn fingerprint(&self, timing: Timing, cancel: &Cancel) -> Result<String> {
        let (uses_times, uses_service) = (timing != Timing::Asap, timing == Timing::NoIdle);
        let mut hasher = XxHash3_64::new();
        // Where service times are known, a flush does not wait for the writes before it.
        let flushes_overtake =
            uses_times && self.totals.with_service > 0 && self.totals.requests(Op::Flush) > 0;
        hasher.write_u8(flushes_overtake.into());
        let as_one_device = self.layout.as_one_device();
        for_each(&mut self.play()?, cancel, |record| {
            let record = as_one_device(record);
            let words = [
                record.op as u64 | u64::from(record.durable) << 8,
                record.offset,
                record.length,
                if uses_times { record.at.0 / RESOLUTION.0 } else { 0 },
                record.service.filter(|_| uses_service).map_or(u64::MAX, |service| service.0 / RESOLUTION.0),
            ];
            hasher.write(words.map(u64::to_le_bytes).as_flattened());
            Ok(())
        })?;
        Ok(format!("{:016x}", hasher.finish()))
    }
}
