//! The sentences on what a drive's own counters say: its use, its health and how long it will last.

use ssdlab_analysis::check::{Basis, HealthPoint, HistoryPoint, Life};
use ssdlab_model::smart::{Caveat, Figure};
use ssdlab_model::units::thousands;

use super::{Words, counted, list};

const HOURS_IN_YEAR: f64 = 8766.0;
/// Beyond this, other parts of a drive are as likely to end it, and a figure would only look exact.
const MOST_YEARS: f64 = 10.0;

impl Words for HistoryPoint {
    fn words(&self) -> String {
        match *self {
            Self::Use { hours, cycles, written } => {
                let counts = [
                    hours.map(|hours| format!("{} of use", counted(hours, "hour"))),
                    cycles.map(|cycles| counted(cycles, "power cycle")),
                    written.map(|written| format!("{} written", written.decimal())),
                ];
                format!("It counts {}.", list(counts.into_iter().flatten().collect()))
            }
            Self::Caveat(caveat) => caveat.words(),
            Self::AsNew => "That fits a new drive, though counters can be reset.".to_owned(),
            Self::HasRead(read) => format!("Yet it has read {}.", read.decimal()),
            Self::MayBeReset => "So its counters may have been reset, or the report edited.".to_owned(),
            Self::SlightlyUsed => "That is more than a factory's test leaves.".to_owned(),
            Self::NotNew => "It is not new.".to_owned(),
            Self::WornButYoung { wear_percent } => format!(
                "Yet it says that {wear_percent:.0}% of its rated life is used, so the counters may have been reset."
            ),
        }
    }
}

impl Words for HealthPoint {
    fn words(&self) -> String {
        match *self {
            Self::Alert { ref alert, .. } => format!("It gives a warning: {alert}."),
            Self::FailedFirmware => "Its firmware shows that it has failed.".to_owned(),
            Self::WarnsOfWear => "That is probably because its rated life is used up.".to_owned(),
            Self::NothingToJudge => {
                "Its health data has no figure for wear or errors that ssdlab can read.".to_owned()
            }
            // The standards let the figure stop there.
            Self::Wear { percent: 255.0, .. } => "255% or more of its rated life is used.".to_owned(),
            Self::Wear { percent, .. } => format!("{percent:.0}% of its rated life is used."),
            Self::Spare { percent, .. } => format!("{percent:.0}% of its spare blocks are left."),
            Self::MediaErrors { count: 0, .. } => "It counts no media errors.".to_owned(),
            Self::MediaErrors { count, is_confirmed: true } => {
                format!("It has had {}, in which data could not be read.", counted(count, "media error"))
            }
            Self::MediaErrors { count, is_confirmed: false } => format!(
                "It counts {}, in which data could not be read, though no other counter bears that out.",
                counted(count, "media error")
            ),
            Self::BadBlocks { replaced: 0, pending: 0 } => "No block has gone bad.".to_owned(),
            Self::BadBlocks { replaced, pending } => {
                let counts =
                    [(replaced, "replaced"), (pending, "that it could not read and has yet to replace")];
                let counts = counts.into_iter().filter(|(count, _)| *count > 0);
                let counts = counts.map(|(count, state)| format!("{} {state}", thousands(count)));
                format!("Blocks or sectors have gone bad: it counts {}.", list(counts.collect()))
            }
            Self::Temperature { celsius, is_high } => {
                format!("It is at {celsius:.0} °C{}.", if is_high { ", which is hot" } else { "" })
            }
            Self::WasTooHot { minutes } => {
                format!("It has spent {} above its critical temperature.", counted(minutes, "minute"))
            }
            Self::Caveat { caveat, .. } => caveat.words(),
        }
    }
}

impl Words for Caveat {
    fn words(&self) -> String {
        match *self {
            Self::WearDisputed { least, most } => format!(
                "Its two gauges of wear disagree: one says that {least:.0}% of its rated life is used, and the other {most:.0}%."
            ),
            Self::WearUnexplained { percent } => format!(
                "Its wear cannot be told: a gauge says {percent:.0}%, but it has written far too little for that."
            ),
            Self::WearStuck { drive_writes } => format!(
                "Its wear cannot be told: its gauge stands at 0%, though it has written its own size {} times.",
                thousands(drive_writes)
            ),
            Self::HoursDisputed { least, most } => {
                format!("Its two counts of hours disagree: {} and {}.", thousands(least), thousands(most))
            }
            Self::WritesDisputed { least, most } => {
                format!("Its two counts of writes disagree: {} and {}.", least.decimal(), most.decimal())
            }
            Self::WritesInUnknownUnit => {
                "It counts its writes in a unit that ssdlab does not know.".to_owned()
            }
            Self::ErrorsDisputed { most } => {
                format!(
                    "Its two counts of media errors disagree: one is 0, and the other {}.",
                    thousands(most)
                )
            }
            Self::ErrorsUnconfirmed => "No other counter bears out its count of media errors.".to_owned(),
            Self::AtThreshold { id, value, threshold } => format!(
                "SMART attribute {id} has fallen to {value}, and its threshold for failure is {threshold}, yet the drive says that it is healthy."
            ),
            Self::OnlyTemperature => "Its only warning is of its temperature.".to_owned(),
            Self::ToolAdvisesCaution => {
                "Its status in the report is \"Caution\", but the report does not show why.".to_owned()
            }
            Self::SelfTestFailed => "The last test that it ran on itself failed.".to_owned(),
            Self::SelfTestLater { hour } => {
                format!("Yet its log has a self-test at hour {}.", thousands(hour))
            }
            Self::CutShort => "The report is cut short: its count of media errors is missing.".to_owned(),
            Self::Impossible { figure } => {
                let what = match figure {
                    Figure::Wear => "figure for wear",
                    Figure::Hours => "count of hours",
                    Figure::PowerCycles => "count of power cycles",
                    Figure::Writes => "count of writes",
                    Figure::Temperature => "temperature",
                };
                format!("Its {what} cannot be true, and is left out.")
            }
            _ => String::new(),
        }
    }
}

impl Words for Life {
    fn words(&self) -> String {
        let untold = |why: &str| format!("How long it will last cannot be told, {why}.");
        match *self {
            Self::OfRating { written, rated } => format!(
                "By now it has written {}, which is {} of its rated {}{}.",
                written.decimal(),
                match 100.0 * written.0 as f64 / rated.0 as f64 {
                    ..1.0 => "under 1%".to_owned(),
                    // Rounding must not say that the rating is reached.
                    99.0..100.0 => "99%".to_owned(),
                    percent => format!("{percent:.0}%"),
                },
                rated.decimal(),
                if written >= rated { "; most warranties end at that rating" } else { "" }
            ),
            Self::Left { by: Basis::Gauge, least, most } => format!(
                "If it is used as it has been, its rated life should last for {} of being switched on.",
                time_left(least, most)
            ),
            Self::Left { by: Basis::Rating, least, most } => format!(
                "At its rate of writing so far, the rated endurance should last for {} of being switched on.",
                time_left(least, most)
            ),
            Self::OtherWaysToDie => {
                "Flash often outlasts its rating, but wear is not the only way that a drive dies.".to_owned()
            }
            Self::HarmfulFirmware => untold("since its firmware may end it first"),
            Self::UsedUp => {
                "It may go on working, but it is at the end of what its maker rates it for.".to_owned()
            }
            Self::HasFaults => untold("since wear says nothing about a drive that has faults"),
            Self::TooYoung => untold("since it has run for too short a time"),
            Self::NoHours => untold("since its hours of use are not known"),
            Self::NoWear { would_rating_tell: true } => {
                untold("since its wear is not known, unless you give its rated endurance with --rated-tbw")
            }
            Self::NoWear { would_rating_tell: false } => {
                untold("since neither its wear nor its writes are known")
            }
        }
    }
}

/// From hours. Both ends are rounded outwards, so the range never claims more than the figures.
fn time_left(least: f64, most: Option<f64>) -> String {
    let most = most.filter(|hours| *hours <= MOST_YEARS * HOURS_IN_YEAR);
    let (unit, name) = match most.unwrap_or(least) / HOURS_IN_YEAR {
        2.0.. => (HOURS_IN_YEAR, "year"),
        0.17.. => (HOURS_IN_YEAR / 12.0, "month"),
        _ => (24.0, "day"),
    };
    let least = (least.min(MOST_YEARS * HOURS_IN_YEAR) / unit).floor() as u64;
    match (least, most.map(|most| counted((most / unit).ceil() as u64, name))) {
        (0, Some(most)) => format!("at most another {most}"),
        (least, Some(most)) => format!("another {least} to {most}"),
        (0, None) => "anything from no time at all to many years".to_owned(),
        (least, None) => format!("at least another {}", counted(least, name)),
    }
}

pub(super) fn advice_on_history(point: &HistoryPoint, is_of_report: bool) -> Option<&'static str> {
    let is_not_new =
        matches!(point, HistoryPoint::NotNew | HistoryPoint::WornButYoung { .. } | HistoryPoint::MayBeReset);
    match point {
        _ if is_not_new && is_of_report => Some("Do not pay for it as new."),
        _ if is_not_new => Some("Show the seller these figures."),
        HistoryPoint::SlightlyUsed => Some("Unless that use was yours, ask the seller."),
        _ => None,
    }
}

pub(super) fn advice(point: &HealthPoint, is_of_report: bool) -> Option<&'static str> {
    Some(match point {
        HealthPoint::Alert { is_of_temperature: true, .. } => {
            "Let it cool, give it more air, and check again."
        }
        HealthPoint::Alert { .. }
        | HealthPoint::FailedFirmware
        | HealthPoint::MediaErrors { count: 1.., is_confirmed: true }
        | HealthPoint::BadBlocks { pending: 2.., .. }
        | HealthPoint::Caveat { caveat: Caveat::SelfTestFailed, .. } => match is_of_report {
            true => "Do not buy it. If it is yours, copy your data off it, and return or replace it.",
            false => "Copy your data off it, and return or replace it.",
        },
        HealthPoint::Caveat { caveat: Caveat::CutShort, .. } => "Ask for the whole report.",
        HealthPoint::MediaErrors { count: 1.., .. }
        | HealthPoint::BadBlocks { replaced: 1.., .. }
        | HealthPoint::BadBlocks { pending: 1.., .. } => {
            "Keep a backup, and check again in a few weeks: a count that rises means that the drive is failing."
        }
        HealthPoint::Caveat { caveat: Caveat::ToolAdvisesCaution, .. } => {
            "Ask for the whole report, with its table of attributes."
        }
        HealthPoint::Wear { is_high: true, .. }
        | HealthPoint::Spare { is_low: true, .. }
        | HealthPoint::Caveat { is_grave: true, .. } => "Keep a backup, and expect to replace it.",
        HealthPoint::Temperature { is_high: true, .. } | HealthPoint::WasTooHot { .. } => {
            "Give it a heatsink or more air."
        }
        _ => return None,
    })
}
