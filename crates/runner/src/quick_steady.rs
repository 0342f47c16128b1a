//! Steady state for a fraction of the writes: builds its spread of valid data directly, and then confirms it.
//!
//! Under uniform random writes every valid page is as likely as any other to be overwritten next. So all that garbage
//! collection depends on is how valid each block of flash is, and [`Spread`] makes that so. Its overwrites go on until the
//! free flash is used up, which the fall in speed shows, so the spare area need not be known. fio's SPRandom builds the
//! same spread during the fill, and must be told the spare area.

use ssdlab_model::error::Result;
use ssdlab_model::plan::{Limit, SPREAD_ID, Stream, Tag, Workload};
use ssdlab_model::result::{Activity, Measurement, TargetInfo};
use ssdlab_model::steady::{SNIA_WINDOW, snia_steady};
use ssdlab_model::units::{Bytes, Extent};

use super::contents::Contents;
use super::fit::{self, Fitted};
use super::{Conditions, Runner};
use crate::engine::{self, Spread, Timed};

// Shares are of the capacity. The limits are our own rules of thumb, tried on simulated drives.

/// A drive that has not slowed after this much, beyond what the fill left empty, is aged in the classic way.
pub(super) const MOST_SPARE: f64 = 0.6;
/// At least this much is written beyond what the fill left empty. If a fall had another cause, such as heat, garbage
/// collection then still begins within the confirmation on any drive with less spare area, and spoils it.
pub(super) const LEAST_WRITTEN: f64 = 0.45;
const STRETCHES_IN_CAPACITY: u64 = 200;
/// The speed has fallen when so many stretches together are under this share of the speed before.
const FALLEN_STRETCHES: usize = 2;
pub(super) const FALLEN: f64 = 0.8;

/// The writes that build the spread, up to the most that it may take. `plain` are the drive's usual random writes.
pub(super) fn spreading(plain: &Stream, target: &TargetInfo, contents: &Contents) -> Workload {
    let (capacity, filled) = (target.capacity.0 as f64, contents.written() as f64);
    writing(plain.clone(), capacity - filled + MOST_SPARE * capacity)
}

fn writing(stream: Stream, bytes: f64) -> Workload {
    let limit = Limit { bytes: Some(Extent::Exactly(Bytes(bytes as u64))), ..Limit::default() };
    Workload::single(Stream { limit, ..stream })
}

/// Of stretches with equal numbers of requests.
fn mean_rate(rates: &[f64]) -> f64 {
    rates.len() as f64 / rates.iter().map(|rate| 1.0 / rate).sum::<f64>()
}

/// In bytes a second, over the last tenth of a pass. By then the drive's SLC cache is long full.
fn final_speed(pass: &Measurement) -> Option<f64> {
    let (last, earlier) = (pass.checkpoints.last()?, pass.checkpoints.get(pass.checkpoints.len() * 9 / 10)?);
    Some((last.bytes.0 - earlier.bytes.0) as f64 / (last.at - earlier.at).as_secs())
        .filter(|speed| speed.is_finite())
}

impl Runner<'_> {
    /// The drive has just been filled. Returns whether steady state was built and has held.
    pub(super) fn build_steady_state(&mut self, tag: &Tag, plain: &Stream) -> Result<bool> {
        let target = &self.target.info;
        let (capacity, block) = (target.capacity.0 as f64, plain.mix[0].size.0);
        let unfilled = capacity - self.contents.written() as f64;
        let stretch = (target.capacity.0 / STRETCHES_IN_CAPACITY / block).max(1);
        // The flash that the fill left empty is free for certain, so a fall before it is used up has another cause.
        let sure = ((unfilled / (stretch * block) as f64) as usize).max(2 * FALLEN_STRETCHES);
        let mut earlier = self.log.current().into_iter().flat_map(|run| &run.measurements).rev();
        let of_fill = earlier.find(|own| own.tag.id.ends_with("fill")).and_then(final_speed);
        let before = move |rates: &[f64]| {
            let own = mean_rate(&rates[sure * 3 / 4..sure]);
            of_fill.map_or(own, |speed| own.min(speed / block as f64))
        };
        let has_fallen = move |rates: &[f64]| {
            rates.len() >= sure + FALLEN_STRETCHES
                && mean_rate(&rates[rates.len() - FALLEN_STRETCHES..]) < FALLEN * before(rates)
        };
        let label = "Overwriting old data more than new, as in steady state";
        let spread = Tag { id: SPREAD_ID.to_owned(), label: label.to_owned(), ..tag.clone() };
        let places = Spread::new(self.contents.written(), block, self.next_seed());
        let rates =
            self.timed(&spread, &spreading(plain, target, &self.contents), places, stretch, has_fallen)?;
        if !(0..=rates.len()).any(|count| has_fallen(&rates[..count])) {
            return Ok(false);
        }

        // Half as much again takes garbage collection through about a quarter of the flash.
        let free = (rates.len() as u64 * stretch * block) as f64;
        let part = ((free / 2.0).max(unfilled + LEAST_WRITTEN * capacity - free) as u64 / block)
            .div_ceil(SNIA_WINDOW as u64);
        let check = Tag {
            id: "confirmation".to_owned(),
            label: format!("Confirming steady state: {}", plain.describe()),
            ..tag.clone()
        };
        let parts = self.timed(
            &check,
            &writing(plain.clone(), (part * SNIA_WINDOW as u64 * block) as f64),
            None,
            part,
            |_| false,
        )?;
        Ok(snia_steady(&parts) && mean_rate(&parts) < FALLEN * before(&rates))
    }

    fn timed(
        &mut self,
        tag: &Tag,
        workload: &Workload,
        spread: Option<Spread>,
        stretch: u64,
        ends_when: impl Fn(&[f64]) -> bool + Send + 'static,
    ) -> Result<Vec<f64>> {
        let Ok::<Fitted, _>(fitted) = fit::fit(workload, &self.target.info, &|_| None) else {
            return Ok(Vec::new());
        };
        let plain = engine::jobs(&fitted, self.next_seed()).pop().expect("the writes have one thread");
        let (activity, mut rates) = (Activity::Workload(fitted.workload().clone()), Vec::new());
        let jobs = vec![Timed::job(plain, spread, stretch, Box::new(ends_when))];
        let stats = self.drive(tag, activity, jobs, Conditions::default(), |_, sources| {
            rates.extend(sources.into_iter().flat_map(|source| source.rates));
        })?;
        self.contents.ran(&fitted, stats.write.bytes);
        Ok(rates)
    }
}
