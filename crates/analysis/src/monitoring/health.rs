//! Temperature, SMART warnings, wear and write amplification.

use ssdlab_model::hardware::{Health, Identity};
use ssdlab_model::result::{Review, Status, TestRun};
use ssdlab_model::smart::{Caveat, Figure};
use ssdlab_model::units::{Bytes, Nanos};

use crate::catalogue::{PEAK_TEMPERATURE, WRITE_AMPLIFICATION};
use crate::{Concern, Note, TestAnalysis, WarningCode};

/// Write amplification is given only once the counters have risen by this many of their steps.
const LEAST_STEPS: u64 = 20;

/// Below this, what the drive still holds in its buffers distorts the ratio.
const LEAST_WRITTEN: Bytes = Bytes::mib(256);

pub(super) fn add(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    let temperatures =
        run.measurements.iter().flat_map(|m| &m.readings).filter_map(|reading| reading.sensors.celsius);
    if let Some(hottest) =
        temperatures.reduce(f64::max).filter(|_| out.metric(&PEAK_TEMPERATURE.to_string()).is_none())
    {
        out.metrics.push(PEAK_TEMPERATURE.number("Highest temperature", hottest));
    }
    let pairs = pairs(&run.health_before, &run.health_after);
    if let Some(ratio) = write_amplification(&pairs).filter(|_| run.status == Status::Done) {
        let label = "Write amplification, by the drive's counters";
        out.metrics.push(WRITE_AMPLIFICATION.number(label, ratio));
    }
    let throttled = rise(&pairs, |health| Some(health.throttled_time?.0)).filter(|time| *time > 0);
    if let Some(time) =
        throttled.filter(|_| out.warnings.iter().all(|warning| warning.code() != WarningCode::Thermal))
    {
        out.warnings.push(Concern::ThrottledByOwnCount(Nanos(time)).into());
    }
    warn_of_alerts(run, &pairs, out);
    if review
        .runs
        .iter()
        .rfind(|run| run.health_after.iter().any(Option::is_some))
        .is_some_and(|last| last.test == run.test)
    {
        out.notes.extend(wear(review));
    }
}

fn pairs<'a>(before: &'a [Option<Health>], after: &'a [Option<Health>]) -> Vec<(&'a Health, &'a Health)> {
    let pairs = before.iter().zip(after).map(|(before, after)| before.as_ref().zip(after.as_ref()));
    pairs.collect::<Option<_>>().unwrap_or_default()
}

/// How far a counter rose, over all members; `None` unless each has it.
fn rise(pairs: &[(&Health, &Health)], counter: impl Fn(&Health) -> Option<u64>) -> Option<u64> {
    let rises = pairs.iter().map(|(before, after)| counter(after)?.checked_sub(counter(before)?));
    rises.reduce(|a, b| Some(a?.saturating_add(b?))).flatten()
}

fn write_amplification(pairs: &[(&Health, &Health)]) -> Option<f64> {
    let host = rise(pairs, |health| Some(health.host_written?.0))?;
    let flash = rise(pairs, |health| Some(health.flash_written?.0))?;
    let step = pairs.iter().filter_map(|(_, after)| after.written_step).max().unwrap_or_default();
    // Some drives leave the flash counter at zero, or update it only every few minutes.
    (flash > 0 && host >= step.0.saturating_mul(LEAST_STEPS).max(LEAST_WRITTEN.0))
        .then(|| flash as f64 / host as f64)
}

fn warn_of_alerts(run: &TestRun, pairs: &[(&Health, &Health)], out: &mut TestAnalysis) {
    let healths = run.health_before.iter().chain(&run.health_after).flatten();
    let mut alerts: Vec<String> = healths.flat_map(|health| health.alerts.clone()).collect();
    alerts.sort();
    alerts.dedup();
    let new_media_errors = rise(pairs, |health| health.media_errors).filter(|errors| *errors > 0);
    if !alerts.is_empty() || new_media_errors.is_some() {
        out.warnings.push(Concern::DriveHealth { alerts, new_media_errors }.into());
    }
}

/// What the whole review cost the drive, by its own account.
fn wear(review: &Review) -> Option<Note> {
    // A simulated drive is made anew for each sitting, and each round of a power cut replaces the readings of the last.
    if review.resumes > 0 && (review.is_simulated() || review.header.plan.cuts_power()) {
        return None;
    }
    let is_read = |healths: &&Vec<Option<Health>>| healths.iter().any(Option::is_some);
    let first = review.runs.iter().map(|run| &run.health_before).find(is_read)?;
    let is_one_sitting = review.header.additions.is_empty();
    let pairs = match is_one_sitting {
        true => pairs(first, review.runs.iter().map(|run| &run.health_after).rfind(is_read)?),
        // What the drive did before tests were added is no part of the review.
        false => review.runs.iter().flat_map(|run| pairs(&run.health_before, &run.health_after)).collect(),
    };
    let written = Bytes(rise(&pairs, |health| Some(health.host_written?.0)).filter(|bytes| *bytes > 0)?);
    let used = pairs
        .iter()
        .filter_map(|(before, after)| Some(after.wear_percent? - before.wear_percent?))
        .reduce(f64::max);
    Some(Note::Wear { written, life_used_percent: used.filter(|_| is_one_sitting) })
}

/// A stored result may come from a release that took placeholders for figures.
pub(crate) fn believable(drive: &Identity, stored: &Health) -> Health {
    let mut health = stored.clone();
    health.drop_impossible(drive.total_capacity.or(drive.capacity));
    let is_sata = drive.interface.as_deref() == Some("SATA");
    if health.wear_percent.take_if(|percent| is_sata && *percent == 255.0).is_some() {
        health.caveats.push(Caveat::Impossible { figure: Figure::Wear });
    }
    health
}
