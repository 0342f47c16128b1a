//! What a drive is good for. A use rests on everything that it needs, so one poor need spoils it, and one that was not
//! measured leaves it unknown. An optional need counts only where it was measured.

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_model::distinct;
use ssdlab_model::intermediary::Intermediary;
use ssdlab_model::result::TargetKind;

use super::{Evidence, Need, Quantity, Reading, Use, thresholds};
use crate::{Analysed, Tone, WarningCode};

/// How well a drive suits a use. It is unknown where too little was measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    // Of two needs, the one that comes first here decides.
    Poor,
    Unknown,
    Fair,
    Good,
}

#[derive(Debug)]
pub struct Suitability<'a> {
    pub purpose: &'static Use,
    pub grade: Grade,
    /// Its own come first. None has a reading where there is an obstacle, and no optional one is unknown.
    pub needs: Vec<WeighedNeed<'a>>,
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, Clone, Copy)]
pub struct WeighedNeed<'a> {
    pub need: &'static Need,
    /// A need can be unknown in spite of a reading, if that may be wrong in the way that matters.
    pub reading: Option<Reading<'a>>,
    pub grade: Grade,
}

/// What decides every use, whatever the speeds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    LosesData,
    /// It decides only the uses that wait for their flushes.
    LosesFlushedData,
    FailedCheck,
    /// The drive's own SMART data warns.
    Unhealthy,
    /// `None` for the null target.
    NoDrive(Option<Intermediary>),
    NotOneDrive,
}

impl Grade {
    pub fn tone(self) -> Tone {
        match self {
            Self::Good => Tone::Strength,
            Self::Fair => Tone::Neutral,
            Self::Poor => Tone::Weakness,
            Self::Unknown => Tone::Inconclusive,
        }
    }
}

impl Obstacle {
    pub(super) fn of(result: &Analysed, is_of_several_drives: bool) -> Option<Self> {
        let mut warnings = result.tests.iter().flat_map(|test| &test.warnings);
        let has_failed = |check: &crate::check::Check| check.verdict() == crate::check::Verdict::Fail;
        Some(match super::speed::hidden_by(result) {
            _ if result.review.header.target.kind == TargetKind::Null => Self::NoDrive(None),
            Some(layer) => Self::NoDrive(Some(layer)),
            _ if result.data_loss().or(result.unreadable_data()).is_some() => Self::LosesData,
            _ if result.check.as_ref().is_some_and(has_failed) => Self::FailedCheck,
            _ if warnings.any(|warning| warning.code() == WarningCode::DriveHealth) => Self::Unhealthy,
            _ if is_of_several_drives => Self::NotOneDrive,
            _ => return None,
        })
    }
}

impl<'a> Suitability<'a> {
    /// The needs that gave it its grade.
    pub fn deciding(&self) -> impl Iterator<Item = &WeighedNeed<'a>> {
        // Optional ones, and those of a use that it includes, are told only if they hold it back.
        let is_main =
            |need: &Need| !need.optional && self.purpose.needs.iter().any(|own| std::ptr::eq(own, need));
        self.needs
            .iter()
            .filter(move |own| own.grade == self.grade && (self.grade != Grade::Good || is_main(own.need)))
    }

    pub fn evidence(&self) -> Vec<Evidence<'a>> {
        self.deciding().filter_map(|need| Some(need.reading?.evidence)).collect()
    }

    pub fn lacks(&self) -> Vec<Quantity> {
        self.needs.iter().filter(|need| need.grade == Grade::Unknown).map(|need| need.need.quantity).collect()
    }
}

pub(super) fn weigh(result: &Analysed, obstacle: Option<Obstacle>) -> Vec<Suitability<'_>> {
    let uses = &thresholds().uses;
    // Uses share needs, and reading one goes through all the metrics.
    let needed = distinct(uses.iter().flat_map(|purpose| &purpose.needs).map(|need| need.quantity));
    let readings: Vec<Reading> = needed
        .into_iter()
        .filter(|_| obstacle.is_none())
        .filter_map(|quantity| quantity.read(result))
        .collect();
    let reading = |need: &Need| readings.iter().copied().find(|reading| reading.quantity == need.quantity);
    // Reading and writing may be slowed by encryption or by a filesystem that a program runs.
    let is_behind_a_layer =
        result.review.header.target.drives().iter().any(|drive| !drive.intermediaries().is_empty());
    let suitability = |purpose: &'static Use| {
        let included = uses.iter().filter(|other| purpose.includes.as_ref() == Some(&other.name));
        let all = purpose.needs.iter().chain(included.flat_map(|other| &other.needs));
        let mut needs: Vec<WeighedNeed> =
            all.map(|need| weigh_need(need, reading(need), is_behind_a_layer)).collect();
        needs.retain(|own| !(own.need.optional && own.grade == Grade::Unknown));
        let worst = needs.iter().map(|need| need.grade).min().expect("a use has needs");
        let breaks_promises = purpose.relies_on_flushes && result.flushed_data_loss().is_some();
        let obstacle = if breaks_promises { Some(Obstacle::LosesFlushedData) } else { obstacle };
        let loses_data = breaks_promises || obstacle == Some(Obstacle::LosesData);
        let grade = if loses_data { Grade::Poor } else { worst };
        Suitability { purpose, grade, needs, obstacle }
    };
    uses.iter().map(suitability).collect()
}

fn weigh_need<'a>(
    need: &'static Need,
    mut reading: Option<Reading<'a>>,
    is_behind_a_layer: bool,
) -> WeighedNeed<'a> {
    let grade = reading.as_mut().map_or(Grade::Unknown, |Reading { value, trust, .. }| {
        trust.may_be_held_back |= is_behind_a_layer;
        // From 0 at the poor threshold to 1 at the good one, whichever way is better.
        match (*value - need.poor) / (need.good - need.poor) {
            1.0.. if !trust.may_flatter => Grade::Good,
            ..=0.0 if !trust.may_be_held_back => Grade::Poor,
            _ if trust.may_flatter || trust.may_be_held_back => Grade::Unknown,
            _ => Grade::Fair,
        }
    });
    WeighedNeed { need, reading, grade }
}
