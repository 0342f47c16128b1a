//! `power-cut`: what the drive kept of what it had promised, and how much that proves.

use serde::{Deserialize, Serialize};
use ssdlab_model::result::{Cut, CutCheck, CutEnd, PowerCounters, Promise};
use ssdlab_model::units::Nanos;

use crate::catalogue::{CHECKED_WRITES, CORRUPT_BLOCKS, FAULTY_WRITES, OLDEST_LOSS, POWER_CUTS};
use crate::judge::limits;
use crate::{Cell, Roles, Row, Table, TestAnalysis, Unit};

/// What shows that a round ended in a loss of power, from the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sign {
    /// Only the process ended, or the machine was shut down in good order.
    None,
    /// The writes broke off, but the drive's own counters say that it kept its power.
    KeptPower,
    /// The drive stopped answering or the machine restarted, and no counter says why.
    Likely,
    /// The same, and the drive counted a loss of power.
    Known,
}

/// Over all the rounds that have been checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PowerCutFact {
    pub rounds: u64,
    /// The rounds that are likely or known to have ended in a cut, and those that are known to.
    pub cuts: u64,
    pub known_cuts: u64,
    /// The strongest of any round.
    pub sign: Sign,
    /// What no cut has put to the test, although some cut was made.
    pub untested: Option<Promise>,
    pub rounds_with_loss: u64,
    /// Some of those are among the cuts.
    pub has_lost_at_cut: bool,
    pub checked: u64,
    pub lost: u64,
    pub torn: u64,
    pub out_of_order: u64,
    pub corrupt: u64,
    pub corrupt_at_rest: u64,
    pub oldest_loss: Option<Nanos>,
    pub is_file_gone: bool,
    pub is_file_based: bool,
}

impl PowerCutFact {
    pub fn is_loss(&self) -> bool {
        self.rounds_with_loss > 0
    }

    /// Whether the drive has kept all through so many known cuts that this speaks for it.
    pub fn is_convincing(&self) -> bool {
        !self.is_loss() && self.known_cuts as f64 >= *limits().convincing_cuts
    }

    /// The largest share of cuts in which a drive could lose data, and still pass all of these one time in twenty. It
    /// is the one-sided 95% Clopper-Pearson bound for no failure in so many trials.
    pub fn worst_failure_rate(&self) -> f64 {
        1.0 - 0.05f64.powf(1.0 / self.cuts as f64)
    }
}

fn sign(cut: &Cut, check: &CutCheck) -> Sign {
    let rose = |counter: fn(&PowerCounters) -> Option<u64>| {
        Some(counter(&check.counters)? > counter(&cut.counters)?)
    };
    let (cycled, was_unsafe) = (rose(|own| own.power_cycles), rose(|own| own.unsafe_shutdowns));
    match (cut.end, cycled) {
        _ if cut.acknowledged().writes == 0 => Sign::None,
        (Some(CutEnd::Stopped), _) => Sign::None,
        (None, _) if !check.has_restarted => Sign::None,
        (Some(CutEnd::DriveStopped), _) if check.truth.is_some() => Sign::Known,
        (_, Some(false)) => Sign::KeptPower,
        (Some(CutEnd::DriveStopped), Some(true)) => Sign::Known,
        // A process that is killed before an orderly shutdown looks the same, but for this counter.
        (None, Some(true)) => was_unsafe.map_or(Sign::Likely, |is| if is { Sign::Known } else { Sign::None }),
        (_, None) => Sign::Likely,
    }
}

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let own = roles.review.cuts.iter().filter(|cut| cut.test == roles.run.test);
    let rounds: Vec<(&Cut, &CutCheck, Sign)> =
        own.filter_map(|cut| cut.check.as_ref().map(|check| (cut, check, sign(cut, check)))).collect();
    if rounds.is_empty() && !out.is_finished() {
        return;
    }
    let total =
        |count: fn(&CutCheck) -> u64| rounds.iter().map(|round| count(round.1)).fold(0, u64::saturating_add);
    let cuts = || rounds.iter().filter(|(.., sign)| *sign >= Sign::Likely);
    let is_untested =
        |promise: &Promise| cuts().count() > 0 && cuts().all(|(cut, ..)| cut.layout.promise != *promise);
    let fact = PowerCutFact {
        rounds: rounds.len() as u64,
        cuts: cuts().count() as u64,
        known_cuts: cuts().filter(|(.., sign)| *sign == Sign::Known).count() as u64,
        sign: rounds.iter().map(|(.., sign)| *sign).max().unwrap_or(Sign::None),
        untested: [Promise::Flush, Promise::Fua].into_iter().find(is_untested),
        rounds_with_loss: total(|check| check.has_loss().into()),
        has_lost_at_cut: cuts().any(|(_, check, _)| check.has_loss()),
        checked: total(|check| check.checked),
        lost: total(|check| check.lost),
        torn: total(|check| check.torn),
        out_of_order: total(|check| check.out_of_order),
        corrupt: total(|check| check.corrupt),
        corrupt_at_rest: total(|check| check.corrupt_at_rest),
        oldest_loss: rounds.iter().filter_map(|(_, check, _)| check.oldest_loss).max(),
        is_file_gone: rounds.iter().any(|(_, check, _)| check.is_file_gone),
        is_file_based: roles.is_file_based(),
    };
    let mut metrics = vec![
        POWER_CUTS.of("power").number("Power cuts", fact.cuts as f64).headline(),
        POWER_CUTS.of("confirmed").number("Cuts that the drive counted", fact.known_cuts as f64),
        CHECKED_WRITES.number("Acknowledged writes checked", fact.checked as f64),
        FAULTY_WRITES.of("lost").number("Lost writes", fact.lost as f64).headline(),
        FAULTY_WRITES.of("torn").number("Lost writes that were torn", fact.torn as f64),
        FAULTY_WRITES
            .of("out_of_order")
            .number("Lost writes that were out of order", fact.out_of_order as f64),
        CORRUPT_BLOCKS.number("Corrupt blocks", fact.corrupt as f64).headline(),
    ];
    let oldest = |age: Nanos| OLDEST_LOSS.number("Oldest lost write, before the cut", age.as_secs());
    metrics.extend(fact.oldest_loss.map(oldest));
    if !rounds.is_empty() {
        out.tables.push(table_of_rounds(&rounds));
    }
    if fact.lost > 0 {
        out.tables.push(table_of_ages(&rounds));
    }
    out.find(fact, metrics.iter().map(|metric| &metric.key));
    out.metrics.extend(metrics);
}

fn count(number: u64) -> Cell {
    Cell::number(number as f64, Unit::Plain).written(|number| ssdlab_model::units::thousands(number as u64))
}

fn table_of_rounds(rounds: &[(&Cut, &CutCheck, Sign)]) -> Table {
    let row = |(cut, check, sign): &(&Cut, &CutCheck, Sign)| {
        let words = [
            if cut.layout.promise == Promise::Flush { "flush" } else { "FUA" },
            ["no sign", "no", "likely", "yes"][*sign as usize],
        ];
        let counts = [check.checked, check.lost, check.torn, check.out_of_order, check.corrupt];
        Row::named(cut.layout.round.to_string(), words.map(Cell::text).into_iter().chain(counts.map(count)))
    };
    let headings = ["Round", "Promise", "Power lost", "Checked", "Lost", "Torn", "Out of order", "Corrupt"];
    Table::new("Each round", headings, rounds.iter().map(row).collect())
}

fn table_of_ages(rounds: &[(&Cut, &CutCheck, Sign)]) -> Table {
    let [short, middle, long] = CutCheck::AGES;
    let names = [
        format!("up to {short}"),
        format!("up to {middle}"),
        format!("up to {long}"),
        format!("over {long}"),
    ];
    let row = |(index, name): (usize, String)| {
        let lost = rounds.iter().map(|(_, check, _)| check.lost_by_age[index]).fold(0, u64::saturating_add);
        Row::named(name, [count(lost)])
    };
    let rows = names.into_iter().enumerate().map(row).collect();
    Table::new("How far back the losses reach", ["Before the cut", "Blocks"], rows)
}
