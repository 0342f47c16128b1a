//! Adds up watts into joules. Every sample counts, but only a bounded number of points is kept.

const MAX_POINTS: usize = 1 << 20;
/// The samples from which the meter's usual interval is told.
const FIRST_SAMPLES: usize = 200;
/// A silence is a gap if it is this many usual intervals, and at least a second.
const GAP_INTERVALS: f64 = 10.0;

#[derive(Default)]
pub(super) struct Integral {
    /// The time of the latest sample.
    pub latest: f64,
    first_samples: Vec<(f64, f64)>,
    longest_silence: Option<f64>,
    /// The samples that share the latest time, as a coarse clock gives.
    instant: Option<Instant>,
    /// The time before that one, and the watts that followed it.
    previous: Option<(f64, f64)>,
    joules: f64,
    stretches: Vec<Vec<(f64, f64)>>,
    points: usize,
    spacing: f64,
}

#[derive(Clone, Copy)]
struct Instant {
    time: f64,
    first: f64,
    last: f64,
    sum: f64,
    count: f64,
}

impl Integral {
    /// Times never decrease.
    pub fn add(&mut self, time: f64, watts: f64) {
        self.latest = time;
        if self.longest_silence.is_none() {
            self.first_samples.push((time, watts));
            if self.first_samples.len() >= FIRST_SAMPLES {
                self.learn_interval();
            }
            return;
        }
        match &mut self.instant {
            Some(instant) if instant.time == time => {
                (instant.last, instant.sum, instant.count) =
                    (watts, instant.sum + watts, instant.count + 1.0);
            }
            _ => {
                self.close_instant();
                self.instant = Some(Instant { time, first: watts, last: watts, sum: watts, count: 1.0 });
            }
        }
    }

    pub fn finish(mut self) -> Vec<Vec<(f64, f64)>> {
        if self.longest_silence.is_none() {
            self.learn_interval();
        }
        self.close_instant();
        self.stretches.retain(|stretch| stretch.len() > 1);
        self.stretches
    }

    fn learn_interval(&mut self) {
        let samples = std::mem::take(&mut self.first_samples);
        let mut intervals: Vec<f64> =
            samples.windows(2).map(|two| two[1].0 - two[0].0).filter(|time| *time > 0.0).collect();
        intervals.sort_by(f64::total_cmp);
        let usual = intervals.get(intervals.len() * 3 / 4).copied().unwrap_or(1.0);
        self.longest_silence = Some((usual * GAP_INTERVALS).max(1.0));
        self.spacing = 1e-3;
        samples.into_iter().for_each(|(time, watts)| self.add(time, watts));
    }

    fn close_instant(&mut self) {
        let Some(Instant { time, first, last, sum, count }) = self.instant.take() else { return };
        // Two samples at one time are a step; more are a clock that ticks less often than the meter.
        let (before, after) = if count > 2.0 { (sum / count, sum / count) } else { (first, last) };
        let previous = self
            .previous
            .replace((time, after))
            .filter(|(then, _)| Some(time - then) <= self.longest_silence);
        match (previous, self.stretches.last_mut()) {
            (Some((then, watts)), Some(stretch)) => {
                self.joules += (watts + before) / 2.0 * (time - then);
                // The last point moves along until it is far enough from the one before.
                if matches!(stretch[..], [.., (kept, _), (moving, _)] if moving - kept < self.spacing) {
                    stretch.pop();
                    self.points -= 1;
                }
                stretch.push((time, self.joules));
            }
            _ => self.stretches.push(vec![(time, self.joules)]),
        }
        self.points += 1;
        if self.points > MAX_POINTS {
            self.halve();
        }
    }

    fn halve(&mut self) {
        for stretch in &mut self.stretches {
            let (last, mut index) = (stretch.len(), 0);
            stretch.retain(|_| {
                index += 1;
                index % 2 == 1 || index == last
            });
        }
        self.spacing = (self.spacing * 2.0).max(self.latest / MAX_POINTS as f64);
        self.points = MAX_POINTS / 2;
    }
}
