//! Puts events in the order of time, and gives each request its completion, within windows of fixed size.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use ssdlab_model::request::Op;
use ssdlab_model::units::Nanos;

use super::Record;
use super::events::{Event, Stage};

/// How many events an event may be out of place, and how many requests may pass an unfinished one.
const WINDOW: usize = 32_768;

/// Sorts a stream that is nearly in order. Events of the same time keep their order.
#[derive(Default)]
pub(super) struct Sorter {
    in_order: VecDeque<Event>,
    /// By time, then arrival.
    stragglers: BTreeMap<(Nanos, u64), Event>,
    newest: Nanos,
    released: Nanos,
    pub moved: u64,
    pub furthest: Nanos,
    /// Events too far out of place, which were given the time of the one before.
    pub clamped: u64,
}

impl Sorter {
    #[inline]
    pub fn push(&mut self, mut event: Event) {
        let at = event.record.at;
        if at >= self.newest {
            self.newest = at;
            return self.in_order.push_back(event);
        }
        self.furthest = self.furthest.max(self.newest - at);
        if at < self.released {
            self.clamped += 1;
            event.record.at = self.newest;
            return self.in_order.push_back(event);
        }
        self.moved += 1;
        self.stragglers.insert((at, self.moved), event);
    }

    /// Gives, in order, the events that the window has no room for; at the end, all.
    #[inline]
    pub fn release(&mut self, ended: bool, mut give: impl FnMut(&Event)) {
        let held = self.in_order.len() + self.stragglers.len();
        let mut in_order = self.in_order.iter().peekable();
        let mut give = |event: &Event| {
            self.released = event.record.at;
            give(event);
        };
        for _ in (if ended { 0 } else { WINDOW })..held {
            let is_next = |at: Nanos| in_order.peek().is_none_or(|next| at < next.record.at);
            if self.stragglers.first_key_value().map(|((at, _), _)| *at).is_some_and(is_next) {
                self.stragglers.pop_first().iter().for_each(|(_, event)| give(event));
            } else if let Some(event) = in_order.next() {
                give(event);
            }
        }
        let given = self.in_order.len() - in_order.len();
        self.in_order.drain(..given);
    }
}

/// A request by its device, kind and offset, then its number.
type Key = (u32, Op, u64, u64);

#[derive(Default)]
pub(super) struct Pairing {
    /// `None` where a request was taken back.
    waiting: VecDeque<Option<Record>>,
    /// The number of the first of `waiting`.
    first: u64,
    unfinished: BTreeSet<Key>,
    pub requeued: u64,
}

impl Pairing {
    pub fn push(&mut self, Event { stage, record }: Event, counted: Stage) {
        if stage == counted {
            self.unfinished.insert(key(&record, self.first + self.waiting.len() as u64));
            self.waiting.push_back(Some(record));
        } else if stage == Stage::Completed {
            if let Some(Some(request)) = self.finish(&record) {
                request.service = Some(record.at - request.at);
            }
        } else if (stage, counted) == (Stage::Requeued, Stage::Issued) {
            self.requeued += u64::from(self.finish(&record).and_then(Option::take).is_some());
        }
    }

    /// The latest match, so that one lost completion does not shift all those after it.
    fn finish(&mut self, event: &Record) -> Option<&mut Option<Record>> {
        let found = *self.unfinished.range(key(event, 0)..=key(event, u64::MAX)).next_back()?;
        self.unfinished.remove(&found);
        self.waiting.get_mut((found.3 - self.first) as usize)
    }

    pub fn pop(&mut self, ended: bool) -> Option<Record> {
        loop {
            let front = *self.waiting.front()?;
            if let Some(request) = front.filter(|request| request.service.is_none()) {
                if !ended && self.waiting.len() <= WINDOW {
                    return None;
                }
                self.unfinished.remove(&key(&request, self.first));
            }
            self.waiting.pop_front();
            self.first += 1;
            if front.is_some() {
                return front;
            }
        }
    }
}

fn key(record: &Record, number: u64) -> Key {
    (record.device, record.op, record.offset, number)
}
