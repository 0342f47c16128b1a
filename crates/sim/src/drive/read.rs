//! Reads: the mapping cache, read-ahead, then the dies that hold the data.

use std::ops::Range;

use super::{Ssd, Time, later, touched};
use crate::layout::{GRAIN, Layout, UNIT, UNIT_GRAINS};
use crate::profile::Profile;

/// The units that one 4 KiB page of the map describes.
const SEGMENT_UNITS: u32 = 1024;

/// The pages of the map that are in the controller's memory, direct-mapped. Empty if all of them fit.
pub(super) struct MapCache(Vec<u32>);

impl MapCache {
    pub fn new(profile: &Profile, layout: &Layout) -> Self {
        let segments = f64::from(layout.units.div_ceil(SEGMENT_UNITS));
        let entries =
            if profile.map_cache < 1.0 { (segments * profile.map_cache).ceil().max(1.0) } else { 0.0 };
        Self(vec![u32::MAX; entries as usize])
    }
}

impl Ssd {
    #[inline]
    pub(super) fn read(&mut self, now: Time, bytes: Range<u64>) -> Time {
        let length = bytes.end - bytes.start;
        self.host_read += length;
        let mut units = touched(&bytes);
        let accepted = self.command(self.reads.command);
        let located = self.load_map(accepted, &units);
        let start = match self.read_ahead.replace((bytes.end, located)) {
            Some((end, began)) if end == bytes.start => began,
            _ => located,
        };
        let (mut first, mut last, mut last_units) = (Time::INFINITY, located, 0);
        let mut grains = 0;
        while !units.is_empty() {
            let run = self.map.locate(units.clone());
            let ready = run.page.map_or(start, |page| self.flash.read(start, page, run.grains));
            if ready < first {
                first = ready;
            }
            if ready > last {
                (last, last_units) = (ready, run.units);
            }
            units.start += run.units;
            grains += u64::from(run.grains);
        }
        if let Some(rate) = self.profile.decompress_rate {
            let unpacked = self.command((grains * GRAIN) as f64 * rate.nanos_per_byte());
            if unpacked > last {
                (last, last_units) = (unpacked, 0);
            }
        }
        // The link carries each page as it arrives, so it is done no sooner than any of these.
        let link = self.transfer(now, self.reads, length);
        let whole = link.end - link.start;
        let tail =
            (u64::from(last_units) * UNIT).min(length) as f64 * self.reads.per_byte * self.flash.slowdown;
        let sent = later(link.end, later(later(first, now) + whole, last + tail));
        sent + self.reads.latency * self.flash.slowdown
    }

    /// Reads the pages of the map that `units` need and the cache lacks, and returns when it has them.
    #[inline]
    pub(super) fn load_map(&mut self, at: Time, units: &Range<u32>) -> Time {
        let entries = &mut self.map_cache.0;
        if entries.is_empty() {
            return at;
        }
        let mut done = at;
        for segment in units.start / SEGMENT_UNITS..units.end.div_ceil(SEGMENT_UNITS) {
            let index = segment as usize % entries.len();
            if std::mem::replace(&mut entries[index], segment) != segment {
                done = later(done, self.flash.read(at, !segment, UNIT_GRAINS));
            }
        }
        done
    }
}
