//! Reads all of a target in order, times each zone of it, and narrows a failed read down to its sectors.

use std::ops::Range;
use std::sync::mpsc::Sender;

use ssdlab_model::error::Result;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Damage, ScanFacts, Timed, Zone};
use ssdlab_model::units::{Bytes, Nanos};

use super::{Job, Next, Planned, Source, is_blank};

const MOST_ZONES: u64 = 1000;
/// One request at a time, so that its time is its own. The system splits one this long, and keeps the drive busy.
const LONGEST_REQUEST: u64 = 4 << 20;
const SHORTEST_ZONE: u64 = 1 << 20;
/// A failed request is read again in parts of this length, and a failed part by sectors.
const PART: u64 = 64 << 10;
/// Each failure can take a drive seconds. After this many, parts are no longer split; after twice as many, nor are
/// requests.
const MOST_FAILURES: u64 = 4096;

pub struct Scanner {
    sector: u64,
    /// The zone being read, and where in it the next request starts.
    zone: usize,
    position: u64,
    /// The zones to read after it, the next one last.
    waiting: Vec<usize>,
    is_second_try: bool,
    /// Parts of a failed request, the next one last.
    parts: Vec<Range<u64>>,
    /// When the request in flight was sent, and its length, unless it is such a part.
    sent: Option<(Nanos, u64)>,
    this_try: Timed,
    failures: u64,
    facts: ScanFacts,
    journal: Sender<Damage>,
}

impl Scanner {
    pub fn job(capacity: Bytes, sector: Bytes, journal: Sender<Damage>) -> Job<Self> {
        let length = capacity.0.div_ceil(MOST_ZONES).next_multiple_of(SHORTEST_ZONE);
        let zone = |start: u64| Zone { range: start..capacity.0.min(start + length), ..Zone::default() };
        let zones: Vec<Zone> = (0..capacity.0).step_by(length as usize).map(zone).collect();
        let source = Self {
            sector: sector.0,
            zone: 0,
            position: 0,
            waiting: (1..zones.len()).rev().collect(),
            is_second_try: false,
            parts: Vec::new(),
            sent: None,
            journal,
            this_try: Timed::default(),
            failures: 0,
            facts: ScanFacts { zones, ..ScanFacts::default() },
        };
        Job { longest_read: LONGEST_REQUEST, ..Job::new(source, 1, 0) }
    }

    pub fn into_facts(self) -> ScanFacts {
        self.facts
    }

    /// Keeps the better of a zone's tries, and moves on. False when nothing is left.
    fn next_zone(&mut self) -> bool {
        let (tried, best) = (std::mem::take(&mut self.this_try), &mut self.facts.zones[self.zone].read);
        if tried.mb_per_s() > best.mb_per_s() {
            *best = tried;
        }
        if self.waiting.is_empty() && !std::mem::replace(&mut self.is_second_try, true) {
            self.waiting = self.slow_zones();
        }
        let Some(zone) = self.waiting.pop() else { return false };
        (self.zone, self.position) = (zone, self.facts.zones[zone].range.start);
        true
    }

    /// They are read again, since another program or the host may have held up the first try. If more than a tenth
    /// are slow, that was no accident.
    fn slow_zones(&self) -> Vec<usize> {
        let zones = &self.facts.zones;
        let Some(speeds) = Zone::speeds(zones) else { return Vec::new() };
        let is_damaged = |zone: &Zone| {
            self.facts.unreadable.iter().any(|bad| bad.start < zone.range.end && zone.range.start < bad.end)
        };
        let slow = (0..zones.len())
            .filter(|index| zones[*index].read.is_slow(speeds) && !is_damaged(&zones[*index]));
        slow.take(MOST_ZONES as usize / 10).collect()
    }

    fn note_unreadable(&mut self, range: Range<u64>) {
        // Nobody listens once the run has given this thread up.
        let _ = self.journal.send(Damage::Blocks(range.clone()));
        self.facts.add(Damage::Blocks(range));
    }
}

impl Source for Scanner {
    const HANDLES_DATA: bool = true;

    fn next(&mut self, now: Nanos, _in_flight: u32, _tag: u32) -> Result<Next> {
        let read = |range: Range<u64>| {
            Next::Issue(Planned {
                op: Op::Read,
                offset: range.start,
                length: range.end - range.start,
                due: None,
            })
        };
        if let Some(part) = self.parts.pop() {
            self.sent = None;
            return Ok(read(part));
        }
        if self.position == self.facts.zones[self.zone].range.end && !self.next_zone() {
            return Ok(Next::Finished);
        }
        let start = self.position;
        self.position = self.facts.zones[self.zone].range.end.min(start + LONGEST_REQUEST);
        self.sent = Some((now, self.position - start));
        Ok(read(start..self.position))
    }

    fn inspect(&mut self, _offset: u64, buffer: &[u8]) {
        self.facts.zones[self.zone].has_blanks |= buffer.chunks(PART as usize).any(is_blank);
    }

    fn completed(&mut self, _tag: u32, now: Nanos) {
        if let Some((sent, length)) = self.sent {
            self.this_try.add(length, now - sent);
        }
    }

    fn survives_failure(&mut self, Planned { offset, length, .. }: Planned) -> bool {
        self.failures += 1;
        let (step, limit) =
            if length > PART { (PART, 2 * MOST_FAILURES) } else { (self.sector, MOST_FAILURES) };
        let end = offset + length;
        if length <= self.sector || self.failures > limit {
            self.note_unreadable(offset..end);
        } else {
            let starts = (0..length.div_ceil(step)).rev().map(|index| offset + index * step);
            self.parts.extend(starts.map(|start| start..end.min(start + step)));
        }
        true
    }
}
