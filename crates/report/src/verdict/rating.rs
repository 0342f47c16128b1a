//! The drive against what its maker claims.

use ssdlab_analysis::{Better, Tone, Unit};
use ssdlab_formats::prices::specs::{Rated, Specs};
use ssdlab_model::request::Op;

use super::speed::{fastest_random, fastest_sequential};
use super::{Claim, Figure, Subject};
use crate::markup::listed;

/// Makers rate with "up to", on a system of their choosing, so a tenth is allowed for ours.
const ALLOWANCE: f64 = 0.1;

/// `share` is the measured figure divided by the rated one.
pub(crate) fn falls_short(better: Better, share: f64) -> bool {
    if better == Better::Lower { share > 1.0 + ALLOWANCE } else { share < 1.0 - ALLOWANCE }
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Short,
    /// Short, but the audit doubts the figure, or it was not measured as makers do.
    Doubted,
    Unlike,
    Met,
}

pub(super) fn judge(subject: Subject, specs: &Specs) -> Vec<Claim> {
    let Some((_, model)) = specs.find(&subject.result().review) else { return Vec::new() };
    let measured: Vec<(&Rated, Figure, Outcome)> =
        model.rated.iter().filter_map(|rated| measure(subject, rated)).collect();
    let claim = |outcome: Outcome| {
        let own = || measured.iter().filter(move |(.., own)| *own == outcome);
        let each = own().map(|(rated, figure, _)| {
            let (value, rating) = (figure.metric.display(), rated.unit.display(rated.value));
            let share = if rated.unit == Unit::Watts {
                String::new()
            } else {
                format!(", {:.0}%", 100.0 * figure.value / rated.value)
            };
            format!("{} ({value} against {rating}{share})", rated.label.to_lowercase())
        });
        let each: Vec<String> = each.collect();
        let all = listed(&each.iter().map(String::as_str).collect::<Vec<_>>(), usize::MAX);
        let (tone, text) = match outcome {
            Outcome::Short => (Tone::Weakness, format!("It misses its rating in {all}.")),
            Outcome::Doubted => {
                (Tone::Inconclusive, format!("The audit doubts the figures for its rating in {all}."))
            }
            Outcome::Unlike => (
                Tone::Inconclusive,
                format!(
                    "It did not reach its rating in {all}, but only the test `peak` measures as makers do."
                ),
            ),
            Outcome::Met => (Tone::Strength, format!("It meets its rating, to within a tenth, in {all}.")),
        };
        let claim = Claim::new("Against the box", tone, text).linked("hardware", "Rated against measured");
        (!each.is_empty()).then(|| own().map(|(_, figure, _)| *figure).fold(claim, Claim::resting_on))
    };
    [Outcome::Short, Outcome::Doubted, Outcome::Unlike, Outcome::Met].into_iter().filter_map(claim).collect()
}

fn measure<'a>(subject: Subject<'a>, rated: &'a Rated) -> Option<(&'a Rated, Figure<'a>, Outcome)> {
    let own = subject.figures(&rated.metric).find(|figure| figure.entry.test.name == rated.test);
    let figure = own.or_else(|| match (rated.test.as_str(), rated.metric.as_str()) {
        ("peak", "sequential_read_mb_per_s") => fastest_sequential(subject, Op::Read),
        ("peak", "sequential_write_mb_per_s") => fastest_sequential(subject, Op::Write),
        ("peak", "random_read_iops") => fastest_random(subject, Op::Read),
        ("peak", "random_write_iops") => fastest_random(subject, Op::Write),
        _ => None,
    })?;
    let outcome = match falls_short(figure.metric.better, figure.value / rated.value) {
        _ if figure.may_be_inflated() => Outcome::Doubted,
        false => Outcome::Met,
        true if own.is_none() => Outcome::Unlike,
        true if !figure.metric.warnings.is_empty() => Outcome::Doubted,
        true => Outcome::Short,
    };
    Some((rated, figure, outcome))
}
