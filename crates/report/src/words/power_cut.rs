//! What a drive kept through power cuts, and how much that proves.

use ssdlab_analysis::Analysed;
use ssdlab_analysis::findings::{PowerCutFact, Sign};
use ssdlab_analysis::judge::limits;
use ssdlab_model::result::Promise;
use ssdlab_model::units::thousands;

use super::headline::{Headline, Mood};
use super::{Words, counted, time};

const ANOTHER_ROUND: &str = "run `ssdlab resume --again` with this result's folder";

impl Words for PowerCutFact {
    fn words(&self) -> String {
        [findings(self), evidence(self)].concat().join(" ")
    }
}

fn is_or_are(count: u64) -> String {
    format!("{} {}", thousands(count), if count == 1 { "is" } else { "are" })
}

fn findings(fact: &PowerCutFact) -> Vec<String> {
    let checked = counted(fact.checked, "write");
    if fact.checked == 0 && !fact.is_loss() {
        return vec![
            "The test ended before the drive had acknowledged any write, so there was nothing to check."
                .to_owned(),
        ];
    }
    if !fact.is_loss() {
        return vec![format!(
            "The drive kept what it had acknowledged as safe: {checked} checked, and the data that was at rest."
        )];
    }
    let rounds = match fact.rounds {
        1 => String::new(),
        all => format!(", in {} of {all} rounds", fact.rounds_with_loss),
    };
    let sentences = [
        Some(format!("The drive did not keep data that it had acknowledged as safe{rounds}.")),
        fact.is_file_gone.then(|| "The test file itself is missing or cut short, although it had been flushed. If you removed it, disregard this result.".to_owned()),
        (fact.lost > 0).then(|| format!("Of {checked} checked, {} lost.", is_or_are(fact.lost))),
        (fact.torn > 0).then(|| format!("Of those, {} torn: only a part of the block arrived.", is_or_are(fact.torn))),
        (fact.out_of_order > 0).then(|| format!("Of the lost ones, {} out of order: a later write was kept.", is_or_are(fact.out_of_order))),
        fact.oldest_loss.map(|age| format!("The oldest lost write was acknowledged at most {} before the last write that was acknowledged.", time(age.as_secs()))),
        (fact.corrupt > 0).then(|| {
            let blocks = format!("{} {}", counted(fact.corrupt, "block"), if fact.corrupt == 1 { "is" } else { "are" });
            match fact.corrupt_at_rest {
                0 => format!("{blocks} corrupt or unreadable."),
                resting => format!("{blocks} corrupt or unreadable, and {} of those had been at rest.", thousands(resting)),
            }
        }),
    ];
    sentences.into_iter().flatten().collect()
}

fn evidence(fact: &PowerCutFact) -> Vec<String> {
    let power = match (fact.sign, fact.is_loss()) {
        _ if fact.checked == 0 && !fact.is_loss() => return Vec::new(),
        (_, true) if !fact.has_lost_at_cut => "ssdlab saw no sign that the power was cut then, so make sure that nothing else wrote to the drive before it was checked.".to_owned(),
        (Sign::None, _) => "That proves nothing about a power cut, because nothing shows that the drive lost power while it was writing. When a program is stopped or killed, the drive keeps its cache.".to_owned(),
        (Sign::KeptPower, _) => "That proves nothing about a power cut, because the drive's own counters say that it never lost power. A reset or a pulled data cable leaves its cache intact.".to_owned(),
        (Sign::Likely, _) => format!("The writes broke off {} as in a power cut, but no counter of the drive's confirms that it lost power.", if fact.cuts == 1 { "once".to_owned() } else { format!("{} times", fact.cuts) }),
        _ if fact.known_cuts == fact.cuts => format!("It is known to have lost power in {}.", counted(fact.cuts, "round")),
        _ => format!("It is known to have lost power in {}, and is likely to have in {} more.", counted(fact.known_cuts, "round"), fact.cuts - fact.known_cuts),
    };
    let strength = match fact.cuts {
        _ if fact.is_loss() => fact.is_file_based.then(|| "The test went through a filesystem, so the fault may lie there, or in any layer above the drive.".to_owned()),
        0 => None,
        1 => Some("One clean cut proves little, since many faulty drives lose data only in some cuts.".to_owned()),
        cuts => Some(format!(
            "After {cuts} clean cuts, a drive that loses data in more than {:.0}% of its cuts is ruled out with 95% confidence. A rarer fault is not.",
            (100.0 * fact.worst_failure_rate()).ceil()
        )),
    };
    let untested = fact.untested.filter(|_| !fact.is_loss()).map(|promise| match promise {
        Promise::Flush => "No cut has tested its flushes yet.".to_owned(),
        Promise::Fua => {
            "No cut has tested its FUA writes yet, with which a program asks for one write to be safe."
                .to_owned()
        }
    });
    [power].into_iter().chain(strength).chain(untested).collect()
}

/// `None` unless the drive lost data at a cut, or the result is of nothing else.
pub fn headline(result: &Analysed) -> Option<Headline> {
    let review = &result.review;
    let is_only_test = review.header.plan.tests.iter().all(|test| test.power_cut().is_some());
    let fact = result.power_cuts().filter(|fact| fact.is_loss() || is_only_test);
    let is_waiting = is_only_test && review.awaits_cut_check();
    let (mood, title, next) = match fact {
        Some(fact) if fact.is_loss() => (
            Mood::Bad,
            if fact.has_lost_at_cut { "It loses flushed data when its power is cut" } else { "Flushed data is missing or damaged" },
            format!(
                "{} not use it for a database or a server. On any machine, a power cut may damage the files on it, so keep a backup.",
                if fact.has_lost_at_cut { "Do" } else { "If nothing else wrote to it, do" }
            ),
        ),
        _ if is_waiting && review.is_simulated() => return None,
        _ if is_waiting => (
            Mood::Doubt,
            "The drive has not been checked yet",
            "When the drive has its power back, run `ssdlab resume` with this result's folder. Let nothing write to the drive before that.".to_owned(),
        ),
        None => return None,
        Some(fact) if fact.cuts == 0 => (
            Mood::Doubt,
            "Nothing was lost, but no power cut was seen",
            format!("To test it, {ANOTHER_ROUND}, and cut the drive's power while it writes."),
        ),
        Some(fact) if fact.is_convincing() => (Mood::Good, "It kept its data through every power cut", "Nothing needs to be done.".to_owned()),
        Some(_) => (
            Mood::Doubt,
            "It kept its data so far, but the evidence is weak",
            format!("To add a cut, {ANOTHER_ROUND}. ssdlab asks for {} clean cuts that the drive has counted.", *limits().convincing_cuts),
        ),
    };
    let kept = review.header.target.members.iter().any(|member| member.kept_file.is_some()) && !is_waiting;
    let litter =
        " When you are done, delete the file in the tested folder whose name starts with `ssdlab-power-cut`.";
    let reasons =
        fact.into_iter().flat_map(|fact| [findings(fact), evidence(fact)]).map(|part| part.join(" "));
    Some(Headline {
        mood,
        title: title.to_owned(),
        reasons: reasons.filter(|text| !text.is_empty()).collect(),
        next: Some(if kept { next + litter } else { next }),
    })
}
