//! The best speeds that any of a drive's tests found: the figures to set against the box.

use ssdlab_model::intermediary::Intermediary;
use ssdlab_model::request::Op;
use ssdlab_model::result::{DriveState, Origin};
use ssdlab_model::units::Bytes;

use super::normal::Expectation;
use super::{Claim, Evidence, Quantity, Reading, Statement, Trust, limits};
use crate::{Analysed, Statistic, Tone};

/// So many bytes in flight are spread over all of a drive's flash, however they are asked for.
const FILLS_THE_DRIVE: Bytes = Bytes::mib(1);

/// What must be said in the same breath as the sequential speeds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Caveat {
    /// The audit doubts that they are the drive's own.
    Doubted,
    /// They were measured over a range that fits in the drive's own memory.
    TinySpan,
    /// They were measured with less in flight than makers use.
    LightLoad,
    /// They were measured on a drive that had been filled or aged.
    InState(DriveState),
    OnlyInCache,
}

/// The four that a box prints, as far as they were measured.
pub fn box_figures(result: &Analysed) -> Vec<Evidence<'_>> {
    let all =
        [Quantity::SequentialRead, Quantity::SequentialWrite, Quantity::RandomRead, Quantity::RandomWrite];
    readings(result, &all).into_iter().map(|reading| reading.evidence).collect()
}

pub(super) fn hidden_by(result: &Analysed) -> Option<Intermediary> {
    let drives = result.review.header.target.drives();
    drives.into_iter().flat_map(|drive| drive.intermediaries()).find(|layer| layer.hides_the_drive())
}

fn readings<'a>(result: &'a Analysed, quantities: &[Quantity]) -> Vec<Reading<'a>> {
    quantities.iter().filter_map(|quantity| quantity.read(result)).collect()
}

fn is_light(reading: &Reading) -> bool {
    reading
        .evidence
        .metric
        .meaning
        .requests
        .is_some_and(|sent| sent.size.0 * u64::from(sent.depth) < FILLS_THE_DRIVE.0)
}

/// The state of the drive, if it is one that slows such a figure. A read needs data, so only ageing counts against it.
fn slowing_state(result: &Analysed, reading: &Reading) -> Option<DriveState> {
    /// Our rule of thumb. Filling a test's own span takes less, and leaves a drive most of its cache.
    const WELL_FILLED_PERCENT: f64 = 50.0;
    let is_write_to_drive =
        reading.quantity == Quantity::SequentialWrite && !result.review.header.target.kind.is_file_based();
    Some(reading.evidence.metric.meaning.state).filter(|state| match state {
        DriveState::Filled { percent } => is_write_to_drive && *percent >= WELL_FILLED_PERCENT,
        state => matches!(state, DriveState::Steady { .. }),
    })
}

pub(super) fn claims(result: &Analysed) -> Vec<Claim<'_>> {
    let sequential = readings(result, &[Quantity::SequentialRead, Quantity::SequentialWrite]);
    let small = readings(result, &[Quantity::SmallRead, Quantity::RandomRead, Quantity::RandomWrite]);
    let trusted = sequential.iter().filter(|reading| !reading.trust.may_flatter);
    let fastest = trusted.map(|reading| reading.value).fold(0.0, f64::max);
    let mut claims = Vec::new();
    if !sequential.is_empty() {
        let statement =
            Statement::Sequential { caveat: caveat(result, &sequential), readings: sequential.clone() };
        claims.push(Claim::new(statement, Tone::Neutral, sequential.iter().map(|reading| reading.evidence)));
    }
    match hidden_by(result) {
        Some(layer) if sequential.len() + small.len() > 0 => {
            claims.push(Claim::new(Statement::NoDrive(layer), Tone::Inconclusive, []));
        }
        _ => claims.extend(sequential.iter().filter_map(|reading| normal(result, reading, fastest))),
    }
    if !small.is_empty() {
        let evidence = small.iter().map(|reading| reading.evidence);
        claims.push(Claim::new(Statement::SmallRequests(small.clone()), Tone::Neutral, evidence));
    }
    claims
}

fn caveat(result: &Analysed, readings: &[Reading]) -> Option<Caveat> {
    let state = readings.iter().find_map(|reading| slowing_state(result, reading));
    let write = readings.iter().find(|reading| reading.quantity == Quantity::SequentialWrite);
    let has_cache =
        Evidence::all(result).any(|evidence| evidence.metric.meaning.statistic == Statistic::CacheSize);
    let falls = write
        .zip(Quantity::AfterCache.read(result))
        .is_some_and(|(write, after)| after.value < *limits().holds_speed * write.value);
    match state {
        _ if readings.iter().any(|reading| Trust::of(reading.evidence.metric).may_flatter) => {
            Some(Caveat::Doubted)
        }
        _ if readings.iter().any(|reading| reading.evidence.has_tiny_span()) => Some(Caveat::TinySpan),
        Some(state) => Some(Caveat::InState(state)),
        _ if readings.iter().all(is_light) => Some(Caveat::LightLoad),
        // In a file, the fall may be the filesystem's.
        _ => (has_cache && falls && !result.review.header.target.kind.is_file_based())
            .then_some(Caveat::OnlyInCache),
    }
}

/// Reads show what class a drive is of. Writes differ so much within a class that they are told only if they are slow.
fn normal<'a>(result: &'a Analysed, reading: &Reading<'a>, fastest: f64) -> Option<Claim<'a>> {
    let header = &result.review.header;
    let unknown = Default::default();
    let drive = match header.target.drives()[..] {
        [only] if only.array.is_none() => only,
        [] if matches!(header.origin, Origin::Imported { .. }) => &unknown,
        _ => return None,
    };
    let op = reading.evidence.metric.meaning.requests?.op;
    let expectation = Expectation::of(drive, op, reading.value, fastest);
    let is_excused = is_light(reading)
        || slowing_state(result, reading).is_some()
        || reading.trust.may_be_held_back
        || !drive.intermediaries().is_empty();
    let tone = match (expectation.is_slow(), op) {
        (true, _) if !is_excused => Tone::Weakness,
        (false, Op::Read) if !reading.trust.may_flatter && !is_light(reading) => Tone::Neutral,
        _ => return None,
    };
    Some(Claim::new(Statement::Normal(expectation), tone, [reading.evidence]))
}
