//! How many requests were outstanding, from their times of issue and service.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ssdlab_model::units::Nanos;

/// The ends of the requests in flight.
pub struct Outstanding {
    ends: BinaryHeap<Reverse<Nanos>>,
    most: usize,
}

impl Outstanding {
    /// Depths above `most` read as `most`.
    pub fn up_to(most: u32) -> Self {
        Self { ends: BinaryHeap::new(), most: most.max(1) as usize }
    }

    /// The depth that the next request meets, itself included.
    #[inline]
    pub fn issue(&mut self, at: Nanos, service: Nanos) -> u32 {
        while self.ends.peek().is_some_and(|Reverse(end)| *end <= at) || self.ends.len() >= self.most {
            self.ends.pop();
        }
        self.ends.push(Reverse(at + service));
        self.ends.len() as u32
    }
}

/// The time with any request outstanding, and the mean depth over it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Occupancy {
    pub busy: Nanos,
    pub until: Nanos,
    total_service: f64,
}

impl Occupancy {
    pub fn add(&mut self, at: Nanos, service: Nanos) {
        self.busy += at + service - at.max(self.until);
        self.until = self.until.max(at + service);
        self.total_service += service.0 as f64;
    }

    pub fn mean_depth(&self) -> Option<f64> {
        (self.busy > Nanos::ZERO).then(|| self.total_service / self.busy.0 as f64)
    }
}
