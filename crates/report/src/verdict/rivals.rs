//! The clear wins and losses among the key figures.

use ssdlab_analysis::Tone;

use super::{Claim, Figure, Subject, times};
use crate::flag::Flag;
use crate::standing::ordinal;

/// The wins, the losses, and a sentence that counts them.
pub(super) fn judge(subject: Subject) -> (Vec<Claim>, Vec<Claim>, Option<Claim>) {
    let (mut ranked, mut outcomes) = (0, Vec::new());
    for (across, entry) in subject.tests() {
        let figures =
            across.key_metrics().into_iter().filter_map(|metric| Figure::of(across, entry, &metric.key));
        let figures: Vec<Figure> = figures.filter(|figure| figure.standing().is_some()).collect();
        ranked += figures.len();
        let mut own: Vec<(f64, Claim)> =
            figures.into_iter().filter_map(|figure| outcome(subject, figure)).collect();
        own.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (index, (margin, claim)) in own.iter().enumerate() {
            let turn = own[..index].iter().filter(|(_, earlier)| earlier.tone == claim.tone).count();
            outcomes.push((turn, *margin, claim.clone()));
        }
    }
    // Each test has its say before any has a second.
    outcomes.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let (wins, losses): (Vec<Claim>, Vec<Claim>) =
        outcomes.into_iter().map(|(.., claim)| claim).partition(|claim| claim.tone == Tone::Strength);
    let tally = subject.lineup.is_comparison().then(|| tally(ranked, wins.len(), losses.len()));
    (wins, losses, tally)
}

fn tally(ranked: usize, wins: usize, losses: usize) -> Claim {
    let count = |count: usize| if count == 0 { "none".to_owned() } else { count.to_string() };
    let figures = if ranked == 1 { "1 key figure".to_owned() } else { format!("{ranked} key figures") };
    let text = match (ranked, wins + losses) {
        (0, _) => "No other result here has a key figure measured under the same conditions.".to_owned(),
        (_, 0) => format!(
            "Against the drives tested alike, it has no clear first place and no clear loss in {figures}."
        ),
        _ => format!(
            "Against the drives tested alike, it clearly wins {} of {figures} and loses {}.",
            count(wins),
            count(losses)
        ),
    };
    Claim::new("Rivals", Tone::Neutral, text).linked("bench", "Bench")
}

/// A win is clear of every rival. A loss is a place outside the better half, clearly behind the best.
/// With it comes the size of the gap as a log ratio, by which unlike figures can be sorted.
fn outcome(subject: Subject, figure: Figure) -> Option<(f64, Claim)> {
    let standing = figure.standing()?;
    let (place, of) = standing.place();
    let best = &standing.rivals[0];
    let gap = standing.gap_to(best).filter(|_| figure.value > 0.0 && best.value > 0.0)?;
    let is_win = standing.rivals.iter().all(|rival| standing.gap_to(rival).is_some_and(|gap| gap.is_ahead));
    let (topic, tone, rank) = match of {
        2 if is_win => ("Win", Tone::Strength, String::new()),
        _ if is_win => ("Win", Tone::Strength, format!(", the next best of {of}")),
        _ if gap.is_ahead || place * 2 <= of => return None,
        2 => ("Loss", Tone::Weakness, String::new()),
        _ if place == of => ("Loss", Tone::Weakness, format!("; last of {of}")),
        _ => ("Loss", Tone::Weakness, format!("; {} of {of}", ordinal(place))),
    };
    let (label, own, theirs) = (&figure.metric.label, figure.metric.display(), best.metric.display());
    let name = &subject.lineup.drives[best.drive].name;
    let text = format!("{label}: {own}, {} {name} ({theirs}){rank}.", times(figure.value, best.value));
    let claim = Claim { rival: Some(best.drive), ..Claim::new(topic, tone, text) };
    let claim = claim.resting_on(figure).flagged((!gap.has_error_bar).then(Flag::no_error_bar));
    Some(((figure.value / best.value).ln().abs(), claim))
}
