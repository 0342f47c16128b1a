//! Times a stream by equal stretches of its requests, and ends it when those times say so.
//!
//! A second is too coarse for that: a small drive fills its spare area in less.

use ssdlab_model::error::Result;
use ssdlab_model::units::Nanos;

use super::synthetic::Synthetic;
use super::{Job, Next, Planned, Source, Spread};

/// Is given the requests a second of each stretch so far.
type EndsWhen = Box<dyn Fn(&[f64]) -> bool + Send>;

pub struct Timed {
    inner: Synthetic,
    spread: Option<Spread>,
    stretch: u64,
    left: u64,
    began: Nanos,
    ends_when: EndsWhen,
    /// In requests a second.
    pub rates: Vec<f64>,
}

impl Timed {
    /// `stretch` is a number of requests.
    pub fn job(
        plain: Job<Synthetic>,
        spread: Option<Spread>,
        stretch: u64,
        ends_when: EndsWhen,
    ) -> Job<Self> {
        assert!(stretch > 0, "a stretch has requests");
        plain.map(|inner| Self {
            inner,
            spread,
            stretch,
            left: stretch,
            began: Nanos::ZERO,
            ends_when,
            rates: Vec::new(),
        })
    }
}

impl Source for Timed {
    #[inline]
    fn next(&mut self, now: Nanos, in_flight: u32, tag: u32) -> Result<Next> {
        Ok(match (self.inner.next(now, in_flight, tag)?, &mut self.spread) {
            (Next::Issue(write), Some(spread)) => {
                Next::Issue(Planned { offset: spread.next_offset(), ..write })
            }
            (next, _) => next,
        })
    }

    #[inline]
    fn completed(&mut self, _tag: u32, now: Nanos) {
        self.left -= 1;
        if self.left == 0 {
            self.rates.push(self.stretch as f64 / (now - self.began).max(Nanos(1)).as_secs());
            (self.left, self.began) = (self.stretch, now);
            if (self.ends_when)(&self.rates) {
                self.inner.wind_down();
            }
        }
    }

    fn wind_down(&mut self) {
        self.inner.wind_down();
    }
}
