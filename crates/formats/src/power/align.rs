//! Puts a meter's log on a review's clock.

use ssdlab_model::energy::joules_at;
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::result::{Measurement, Origin, Outcome, PowerLog, Review};
use ssdlab_model::units::Nanos;

use super::{Log, pattern};

const MAX_STORED_POINTS: f64 = 100_000.0;
/// Alignments that give each measurement's watts to within this share are as good as each other. Our rule of thumb.
const AGREEMENT: f64 = 0.02;
const ALIGNMENTS_TRIED: u32 = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alignment {
    /// By the log's own time stamps, else by the load. With neither, only a log that needs no aligning is taken.
    Automatic,
    ByLoad,
    /// The seconds from the log's first row to the start of the review.
    Offset(f64),
    /// The time of the log's first row, in seconds since 1970.
    Start(f64),
}

/// The records that attach `log` to `review`: one for each stretch of it that the review needs.
pub fn attach(review: &Review, log: &Log, source: &str, alignment: Alignment) -> Result<Vec<PowerLog>> {
    let measurements: Vec<&Measurement> = (review.runs.iter().flat_map(|run| &run.measurements))
        .filter(|measurement| measurement.outcome == Outcome::Done && measurement.stats.elapsed > Nanos::ZERO)
        .collect();
    if matches!(review.header.origin, Origin::Imported { .. }) || measurements.is_empty() {
        return Err(Error::input("the result has no finished measurement whose time is known")
            .fix("attach the log to a review that ssdlab ran while the meter was recording"));
    }
    let began = if review.is_simulated() { 0.0 } else { review.header.started };
    let (first_row, how) = first_row(review, &measurements, log, alignment, began)?;
    let lead = began - first_row;
    let alignment = format!(
        "{how}: the log begins {:.3} s {} the review",
        lead.abs(),
        if lead < 0.0 { "after" } else { "before" }
    );
    let mut edges: Vec<f64> =
        measurements.iter().flat_map(|m| [m.started, m.started + m.stats.elapsed.as_secs()]).collect();
    edges.sort_by(f64::total_cmp);
    let stored = |stretch: &Vec<(f64, f64)>| {
        let energy = resample(stretch, first_row, &edges)?;
        Some(PowerLog { source: source.to_owned(), alignment: alignment.clone(), is_assumed: false, energy })
    };
    let logs: Vec<PowerLog> = log.stretches.iter().filter_map(stored).collect();
    let borrowed: Vec<&PowerLog> = logs.iter().collect();
    if !measurements
        .iter()
        .any(|m| ssdlab_model::energy::draw(m, &borrowed).is_some_and(|draw| draw.log.is_some()))
    {
        let [length, from, to] =
            [log.seconds(), edges[0] - began, edges[edges.len() - 1] - began].map(Nanos::from_secs_f64);
        return Err(Error::input(format!(
            "the log covers no measurement from start to end: it lasts {length}, the measurements run from {from} to \
             {to} into the review, and the clocks were aligned as follows ({alignment})"
        ))
        .fix(message!("check that it is the right log and its unit of time, or align it with {Offset}, {Start} or {ByLoad}")));
    }
    Ok(logs)
}

/// When the first row was taken, on the review's clock, and how that is known.
fn first_row(
    review: &Review,
    measurements: &[&Measurement],
    log: &Log,
    alignment: Alignment,
    began: f64,
) -> Result<(f64, String)> {
    let by_load = || {
        pattern::first_row(review, log, began)
            .map(|time| (time, "by the pattern of idle and load".to_owned()))
    };
    // A simulated drive's time is not the wall's.
    let stamped = log.began.filter(|_| !review.is_simulated());
    match (alignment, stamped) {
        (Alignment::Offset(lead), _) => Ok((began - lead, "by the offset given".to_owned())),
        (Alignment::Start(time), _) => {
            Ok((began + time - review.header.started, "by the start time given".to_owned()))
        }
        (Alignment::Automatic, Some(time)) => Ok((time, "by the log's time stamps".to_owned())),
        (Alignment::Automatic, None) => by_load().or_else(|why| match fits_anywhere(measurements, log, began) {
            true => Ok((began, "on the review's start, as any other would give the same watts".to_owned())),
            false => Err(Error::input(format!(
                "nothing shows when the log began: its times are not dates, and {why}"
            ))
            .fix(message!("say how long the meter had run when the review began, as with {Offset} 0s, or give {Start}"))),
        }),
        (Alignment::ByLoad, _) => by_load().map_err(|why| {
            Error::input(format!("the clocks cannot be aligned by the load, since {why}"))
                .fix(message!("give {Offset} or {Start}"))
        }),
    }
}

/// Whether the log is long enough for the review, and gives the same watts wherever in it the review lies.
fn fits_anywhere(measurements: &[&Measurement], log: &Log, began: f64) -> bool {
    let times = |m: &Measurement| (m.started - began, m.stats.elapsed.as_secs());
    let end = measurements.iter().map(|m| times(m).0 + times(m).1).fold(0.0, f64::max);
    let (curve, slack) = (log.stretches.concat(), log.seconds() - end);
    let agrees = |measurement: &&Measurement| {
        let (start, length) = times(measurement);
        let joules = |lead: f64| joules_at(&curve, lead + start + length) - joules_at(&curve, lead + start);
        let mut leads =
            (1..=ALIGNMENTS_TRIED).map(|step| slack.max(0.0) * f64::from(step) / f64::from(ALIGNMENTS_TRIED));
        leads.all(|lead| (joules(lead) - joules(0.0)).abs() <= AGREEMENT * joules(0.0).abs())
    };
    slack >= -AGREEMENT * end
        && measurements.iter().filter(|measurement| !measurement.tag.preparation).all(agrees)
}

/// Keeps the energy at the edges of every measurement, exactly, and about twice a second between them.
fn resample(stretch: &[(f64, f64)], first_row: f64, edges: &[f64]) -> Option<Vec<(f64, f64)>> {
    let from = (stretch.first()?.0 + first_row).max(*edges.first()?);
    let to = (stretch.last()?.0 + first_row).min(*edges.last()?);
    let inside = &edges[edges.partition_point(|edge| *edge < from)..];
    if to <= from || *inside.first()? > to {
        return None;
    }
    let step = ((to - from) / MAX_STORED_POINTS).max(0.5);
    let mut times: Vec<f64> =
        (0..((to - from) / step).ceil() as u32).map(|count| from + f64::from(count) * step).collect();
    times.extend(inside.iter().take_while(|edge| **edge < to).chain([&to]));
    times.sort_by(f64::total_cmp);
    times.dedup();
    let before = joules_at(stretch, from - first_row);
    Some(times.into_iter().map(|time| (time, joules_at(stretch, time - first_row) - before)).collect())
}
