//! The time that is left of a long transfer, by its speed so far.

use ssdlab_model::result::Sample;
use ssdlab_model::units::Nanos;

pub(super) struct Pace {
    total: u64,
    done: u64,
    elapsed: Nanos,
}

impl Pace {
    pub fn of(total: u64) -> Self {
        Self { total, done: 0, elapsed: Nanos::ZERO }
    }

    pub fn left_after(&mut self, sample: &Sample) -> Option<Nanos> {
        self.done += sample.read_bytes + sample.write_bytes;
        self.elapsed += sample.length;
        let times_as_much = self.total.saturating_sub(self.done) as f64 / self.done as f64;
        (self.done > 0).then(|| Nanos::from_secs_f64(self.elapsed.as_secs() * times_as_much))
    }
}
