//! The answer in a few words, why it is so, and what to do: of a check, a scan, a batch and a review.

use ssdlab_analysis::check::{Check, Verdict};
use ssdlab_analysis::findings::{Fact, FitnessFact, ScanFact};
use ssdlab_analysis::judge::glance::{Character, Decision, Readability};
use ssdlab_analysis::judge::{Grade, Obstacle, Quantity, Suitability};
use ssdlab_analysis::qualify::{Oddity, Outcome, Qualification, Ruling, Standing, Trouble, Unknown};
use ssdlab_analysis::{Analysed, Finding};
use ssdlab_model::text::capitalised;

use super::check::{next_step, worst_first};
use super::qualify::{named, siblings, tally};
use super::uses::{remedy, sum_up};
use super::{Words, list};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Headline {
    pub mood: Mood,
    /// With no full stop. It is empty for a result of which nothing can be said.
    pub title: String,
    /// Each a paragraph.
    pub reasons: Vec<String>,
    pub next: Option<String>,
}

/// Shown by a sign as well as by a colour.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mood {
    Good,
    Doubt,
    Bad,
    /// A review passes no sentence on a drive that works.
    #[default]
    Plain,
}

impl Mood {
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Doubt => "doubt",
            Self::Bad => "bad",
            Self::Plain => "plain",
        }
    }
}

impl Headline {
    fn new(mood: Mood, title: &str, reasons: Vec<String>, next: Option<impl Into<String>>) -> Self {
        Self { mood, title: title.to_owned(), reasons, next: next.map(Into::into) }
    }
}

pub fn of_check(check: &Check) -> Headline {
    let (answers, decision) = (worst_first(check), check.decision());
    let (worst, is_of_report) = (answers[0], answers[0].is_of_report);
    let is_only_ill =
        answers.iter().all(|answer| answer.verdict() != Verdict::Fail || answer.question == "health");
    let (mood, title) = match decision {
        Decision::Keep if is_of_report => (Mood::Good, "The report looks good"),
        Decision::Keep => (Mood::Good, "Keep it"),
        Decision::LookCloser => (Mood::Doubt, "Look closer"),
        Decision::TooLittleChecked => {
            (Mood::Doubt, "Look closer: nothing is wrong so far, but too little was checked")
        }
        Decision::Return if is_of_report => (Mood::Bad, "Do not buy it, or return it"),
        Decision::Return if is_only_ill => (Mood::Bad, "Return it, or replace it"),
        Decision::Return => (Mood::Bad, "Return it"),
    };
    let unchecked = |question: &str| {
        answers.iter().find(|answer| answer.question == question && answer.verdict() == Verdict::NotChecked)
    };
    let (is_open, open) =
        (|question| unchecked(question).is_some(), |question| next_step(unchecked(question)?));
    let next = match decision {
        Decision::Return => next_step(worst).or(Some("Send this page to the seller.".to_owned())),
        Decision::LookCloser => next_step(worst).or(Some("Ask the seller to explain this.".to_owned())),
        // The advice on health is given with the history.
        Decision::TooLittleChecked => open("capacity").or_else(|| open("history")).or_else(|| open("health")),
        Decision::Keep if is_of_report => open("capacity"),
        Decision::Keep => Some(match open("capacity") {
            Some(advice) => format!("You can use it, but its whole capacity is not proved. {advice}"),
            None if is_open("health") => {
                let advice = open("history").or_else(|| open("health")).unwrap_or_default();
                format!("You can use it, but its wear and health are not known, so keep a backup. {advice}")
                    .trim_end()
                    .to_owned()
            }
            None => "You can use it.".to_owned(),
        }),
    };
    let evidence = (worst.verdict() > Verdict::Pass).then(|| worst.words());
    Headline::new(mood, title, evidence.into_iter().chain([check.words()]).collect(), next)
}

/// Whether a finding of a scan bears on what could be read, and is therefore in its headline.
pub fn is_of_readability(finding: &Finding) -> bool {
    use ScanFact::*;
    matches!(
        finding.fact,
        Fact::Scan(
            AllRead { .. }
                | FilesRead { .. }
                | Unreadable { .. }
                | DamagedFiles { .. }
                | LeftOut { .. }
                | Closed { .. }
                | OldIsSlow(_)
                | SlowRegions { doubt: None, .. }
        )
    )
}

pub fn of_scan(result: &Analysed, readability: Readability) -> Headline {
    let is_of_files = result.review.header.target.kind == ssdlab_model::result::TargetKind::Folder;
    let (mood, title, next) = match readability {
        Readability::Damaged if is_of_files => (
            Mood::Bad,
            "Some files cannot be read",
            "Copy what can still be read to another drive now, and stop using this one. Restore the damaged files from a backup. If you have none and they matter, ask a recovery service before you try anything else.",
        ),
        Readability::Damaged => (
            Mood::Bad,
            "Some of the data cannot be read",
            "Copy what you need to another drive now, and stop using this one. To learn which files are damaged, scan a folder on it.",
        ),
        Readability::Unfinished => (
            Mood::Doubt,
            "The scan has not finished",
            "If it is no longer running, go on with `ssdlab resume`, and this result's folder.",
        ),
        Readability::Errors => (
            Mood::Doubt,
            "Some files gave an error",
            "Check the drive's connection and the system's log, and scan again.",
        ),
        Readability::SomeLeftOut => (
            Mood::Doubt,
            "What was scanned could be read, but some things were left out",
            "If you need what was left out, scan it too.",
        ),
        Readability::NothingToRead => {
            (Mood::Doubt, "There was no file to read", "Scan a folder that holds files.")
        }
        Readability::Slow => (
            Mood::Doubt,
            "Everything could be read, but some of it slowly",
            "Make a backup, and scan again in a few weeks.",
        ),
        Readability::AllRead if is_of_files => (
            Mood::Good,
            "Every file in the folder could be read",
            "Nothing needs to be done. The rest of the drive was not read, and a scan shows only that the files can be read today, so keep a backup.",
        ),
        Readability::AllRead => (
            Mood::Good,
            "Everything could be read",
            "Nothing needs to be done. A scan shows only that the data can be read today, so keep a backup.",
        ),
    };
    let reasons = result.findings().filter(|finding| is_of_readability(finding)).map(Words::words);
    Headline::new(mood, title, reasons.collect(), Some(next))
}

pub fn of_batch(qualification: &Qualification) -> Headline {
    let with = |outcome: Outcome| named(qualification, |drive| drive.outcome() == outcome);
    let (failed, unproven) = (with(Outcome::Fail), with(Outcome::Unproven));
    let is_odd = |drive: &Standing| drive.has_passed() && drive.oddities.iter().any(Oddity::is_worse);
    let odd = named(qualification, is_odd);
    let is_uncut =
        |drive: &Standing| drive.result.power_cuts().is_some_and(|own| own.cuts == 0 && !own.is_loss());
    let (all, uncut) = (qualification.drives.len(), named(qualification, is_uncut));
    let (title, tallied) = match (&odd, failed.is_none() && unproven.is_none()) {
        (Some((_, 1)), true) => (format!("One of the {all} drives does worse than its siblings"), true),
        (Some((_, count)), true) => {
            (format!("{count} of the {all} drives do worse than their siblings"), true)
        }
        _ => (tally(qualification), false),
    };
    let is_alone = qualification.drives.len() == 1;
    let sentence = |drives: &Option<(String, usize)>, [one, many]: [&str; 2]| {
        drives
            .as_ref()
            .filter(|_| !is_alone)
            .map(|(names, count)| format!("{names} {}.", if *count == 1 { one } else { many }))
    };
    let reasons = [
        sentence(&failed, ["fails", "fail"]),
        sentence(&unproven, ["is not proven good or bad", "are not proven good or bad"]),
        tallied.then(|| format!("{}.", tally(qualification))),
        (!qualification.has_limits()).then(|| "No pass marks were set with `--limits`.".to_owned()),
        uncut.as_ref().map(|(names, _)| {
            format!("No power cut was seen on {names}, so that test proves nothing there.")
        }),
        siblings(qualification),
    ];
    let is_unfinished = qualification
        .drives
        .iter()
        .flat_map(|drive| &drive.troubles)
        .any(|trouble| matches!(trouble, Trouble::Unfinished { .. }));
    let mut limits = qualification.drives.iter().flat_map(|drive| &drive.limits);
    let needs_cuts = limits.any(|limit| limit.ruling == Ruling::Missing(Unknown::TooFewCuts));
    let steps = [
        failed.as_ref().map(|(names, _)| format!("Keep {names} out of service.")),
        unproven.as_ref().map(|(names, _)| match is_unfinished {
            true => "Finish the tests with `ssdlab resume`.".to_owned(),
            false if needs_cuts => "Add power cuts with `ssdlab resume --again`.".to_owned(),
            false => format!("Put right what kept a figure from counting, and test {names} again."),
        }),
        odd.as_ref().map(|(names, _)| {
            format!("Test {names} again on another port, and set aside what still does worse.")
        }),
    ];
    let mood = match () {
        () if failed.is_some() => Mood::Bad,
        () if unproven.is_some() || odd.is_some() || uncut.is_some() => Mood::Doubt,
        () => Mood::Good,
    };
    let paragraph = |sentences: &[Option<String>]| {
        Some(sentences.iter().flatten().cloned().collect::<Vec<_>>().join(" "))
            .filter(|text| !text.is_empty())
    };
    Headline::new(mood, &title, Vec::from_iter(paragraph(&reasons)), paragraph(&steps))
}

pub fn of_lost_data(loss: &Finding) -> Headline {
    Headline::new(
        Mood::Bad,
        "The drive failed",
        vec![loss.words()],
        Some("Keep no data on it, and return it or replace it."),
    )
}

/// `uses` is empty if the result is not of a kind to tell them.
pub fn of_review(result: &Analysed, character: &Character, uses: &[Suitability]) -> Headline {
    let (kind, summed_up) = (kind(character), sum_up(uses));
    let (mood, title, kind) = match (uses.first().and_then(|own| own.obstacle), summed_up) {
        (Some(Obstacle::Unhealthy), _) => {
            (Mood::Bad, Some("Its own health data (SMART) warns of a fault".to_owned()), kind)
        }
        (_, Some(sentence)) => (Mood::Plain, Some(sentence), kind),
        (_, None) => (Mood::Plain, kind, None),
    };
    let unknown: Vec<&Suitability> = uses.iter().filter(|own| own.grade == Grade::Unknown).collect();
    let next = match () {
        () if mood == Mood::Bad => Some("Copy your data off it, and run `ssdlab check` on it.".to_owned()),
        () if !result.review.is_complete() => Some("If the review is no longer running, finish it with `ssdlab resume`, and this result's folder.".to_owned()),
        () if result.findings().any(relies_on_fast_flushes) => Some("Its flushes are too fast for flash, so they may not be real. Before you trust it with data, review it with the plan `power-cut`.".to_owned()),
        () if result.review.is_simulated() => Some("To review a real drive, open a terminal in a folder on it, and type `ssdlab review .`".to_owned()),
        () if character.hidden_by.is_some() => Some("To learn what a real drive is good for, run `ssdlab review` on the computer that it is plugged into, with a folder on that drive.".to_owned()),
        () if character.is_slow => Some("Run `ssdlab check` on it, which looks for a slow port and for a counterfeit.".to_owned()),
        () if unknown.is_empty() => None,
        () => {
            let lacks: Vec<Quantity> = unknown.iter().flat_map(|own| own.lacks()).collect();
            let titles = list(unknown.iter().map(|own| own.purpose.title.clone()).collect());
            Some(format!("Test it further if you need it for {titles}. {}", remedy(&lacks, result)))
        }
    };
    Headline::new(mood, title.unwrap_or_default().trim_end_matches('.'), Vec::from_iter(kind), next)
}

fn relies_on_fast_flushes(finding: &Finding) -> bool {
    matches!(finding.fact, Fact::Fitness(FitnessFact::FlushTooFast { is_relied_on: true, .. }))
}

/// Such as "This is an NVMe drive that reads about as fast as PCIe 4.0 x4 allows, and has an SLC write cache."
fn kind(character: &Character) -> Option<String> {
    if let Some(layer) = character.hidden_by {
        return Some(format!("These are the speeds of {}, not of a physical drive.", layer.name()));
    }
    let speed = match (character.is_slow, character.fills, character.link) {
        (true, ..) => Some("is far slower than an SSD should be".to_owned()),
        (_, Some(link), _) => Some(format!("reads about as fast as {link} allows")),
        (_, _, Some(link)) => Some(format!("is connected by {link}")),
        _ => None,
    };
    let cache = character
        .has_cache
        .map(|has_it| if has_it { "has a fast write cache (SLC)" } else { "shows no write cache" });
    let compresses = character.compresses.then_some("compresses data");
    let traits: Vec<String> =
        speed.into_iter().chain([cache, compresses].into_iter().flatten().map(str::to_owned)).collect();
    let what = match (character.drives, character.interface) {
        (count @ 2.., interface) => format!(
            "an array of {count} {}drives",
            interface.map(|name| format!("{name} ")).unwrap_or_default()
        ),
        (_, Some("NVMe")) => "an NVMe drive".to_owned(),
        (_, Some(name @ ("SATA" | "SAS" | "USB"))) => format!("a {name} drive"),
        _ if traits.is_empty() => return None,
        _ => "a drive".to_owned(),
    };
    let that = if traits.is_empty() { String::new() } else { format!(" that {}", list(traits)) };
    Some(format!("This is {what}{that}."))
}

/// What a newcomer would call it. It holds whatever the unit of the figure.
pub fn plain_name(quantity: Quantity) -> String {
    match quantity {
        Quantity::SequentialRead => "Reading large files",
        Quantity::SequentialWrite => "Writing large files",
        Quantity::AfterCache => "Writing past any cache",
        Quantity::BrowserStart => "Busy time to start a browser",
        Quantity::GameLoad => "Busy time to load a game's level",
        Quantity::RandomRead => "Many small reads",
        Quantity::RandomWrite => "Small writes",
        Quantity::SmallRead => "One small read at a time",
        Quantity::SteadyWrite => "Small writes, all day",
        Quantity::FlushedWrite => "A database's commits",
        other => return capitalised(super::uses::question(other)),
    }
    .to_owned()
}
