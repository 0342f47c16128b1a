//! The drive against what its maker claims.

use ssdlab_model::rating::Rated;

use super::{Claim, Evidence, Quantity, Statement, Trust, limits};
use crate::{Analysed, Better, Tone};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Short,
    /// A warning may explain the figure.
    Doubted,
    /// Short, but it was not measured as makers do.
    Unlike,
    Met,
}

/// The figure that a rating is set against, and how it fares.
pub fn against<'a>(result: &'a Analysed, rated: &Rated) -> Option<(Evidence<'a>, Outcome)> {
    let named =
        Evidence::all(result).find(|own| own.test.name == rated.test && own.metric.key == rated.metric);
    // These four keys of a specifications file say what was rated, so any test's figure of that kind can meet them.
    let quantity = match (rated.test.as_str(), rated.metric.as_str()) {
        ("peak", "sequential_read_mb_per_s") => Some(Quantity::SequentialRead),
        ("peak", "sequential_write_mb_per_s") => Some(Quantity::SequentialWrite),
        ("peak", "random_read_iops") => Some(Quantity::RandomRead),
        ("peak", "random_write_iops") => Some(Quantity::RandomWrite),
        _ => None,
    };
    let evidence = named
        .or_else(|| Some(quantity?.read(result)?.evidence).filter(|own| own.metric.unit == rated.unit))?;
    let (share, least, trust) =
        (evidence.metric.as_number()? / rated.value, *limits().meets_rating, Trust::of(evidence.metric));
    let falls_short =
        if evidence.metric.better == Better::Lower { share > 2.0 - least } else { share < least };
    let outcome = match falls_short {
        false if trust.may_flatter => Outcome::Doubted,
        false => Outcome::Met,
        true if named.is_none() => Outcome::Unlike,
        true if trust.may_be_held_back => Outcome::Doubted,
        true => Outcome::Short,
    };
    Some((evidence, outcome))
}

/// One claim for each outcome that some of the ratings have.
pub fn claims<'a>(result: &'a Analysed, ratings: &'a [Rated]) -> Vec<Claim<'a>> {
    let measured: Vec<_> =
        ratings.iter().filter_map(|rated| Some((rated, against(result, rated)?))).collect();
    let claim = |(outcome, tone): (Outcome, Tone)| {
        let own = measured.iter().filter(|(_, (_, own))| *own == outcome);
        let (ratings, evidence): (Vec<&Rated>, Vec<Evidence>) =
            own.map(|(rated, (evidence, _))| (*rated, *evidence)).unzip();
        (!ratings.is_empty()).then(|| Claim::new(Statement::Rating { outcome, ratings }, tone, evidence))
    };
    let outcomes = [
        (Outcome::Short, Tone::Weakness),
        (Outcome::Doubted, Tone::Inconclusive),
        (Outcome::Unlike, Tone::Inconclusive),
        (Outcome::Met, Tone::Strength),
    ];
    outcomes.into_iter().filter_map(claim).collect()
}
