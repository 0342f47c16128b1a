//! The first screen: one drive's headline figures, strengths, weaknesses and warnings.

use std::cmp::Reverse;

use askama::Template;
use ssdlab_analysis::{Metric, Tone, WarningCode};
use ssdlab_analysis::{check, compare};
use ssdlab_model::result::{Origin, TargetKind};

use super::flag::Flag;
use super::hardware::byline;
use super::lineup::{Entry, Lineup, ReportedDrive, TestLineup, dotted};
use super::markup::listed;
use super::panel::{Tile, tone_class};
use super::standing::{Place, Standing};
use crate::words::Words;

const MOST_TILES: usize = 12;
/// Of the strengths, and of the weaknesses, that come from rankings.
const MOST_STANDINGS: usize = 4;

#[derive(Template)]
#[template(path = "report/verdict.html", blocks = ["heading", "summary", "points"])]
pub(super) struct Verdict<'a> {
    pub drive: &'a ReportedDrive<'a>,
    eyebrow: String,
    byline: String,
    summary: String,
    /// Of a check.
    answers: Vec<Point>,
    tiles: Vec<Tile>,
    /// Each with its heading; none is empty.
    lists: Vec<(&'static str, Vec<Point>)>,
}

struct Point {
    class: &'static str,
    text: String,
    flags: Vec<Flag>,
    /// The anchors and titles of its tests.
    sources: Vec<(String, String)>,
}

fn source(across: &TestLineup) -> (String, String) {
    (across.anchor.clone(), across.title().to_owned())
}

impl<'a> Verdict<'a> {
    pub fn new(lineup: &'a Lineup, drive: usize) -> Self {
        let (mut standings, mut places) = (Vec::new(), Vec::new());
        for (across, entry) in lineup.tests_of(drive) {
            for standing in across.key_metrics().iter().filter_map(|m| Standing::of(across, entry, &m.key)) {
                places.push(standing.place());
                standings.extend(standing.extreme(lineup).map(|extreme| (extreme, across, entry)));
            }
        }
        standings.sort_by(|(a, ..), (b, ..)| b.margin.total_cmp(&a.margin));
        let points = |tones: &[Tone], class| {
            let own =
                standings.iter().filter(|(extreme, ..)| tones.contains(&extreme.tone)).take(MOST_STANDINGS);
            let own = own.map(|(extreme, across, entry)| Point {
                class,
                text: extreme.text.clone(),
                flags: Flag::labels(entry.test).collect(),
                sources: vec![source(across)],
            });
            findings(lineup, drive, tones).into_iter().chain(own).collect()
        };
        let mut lists: Vec<(_, Vec<Point>)> = vec![
            ("Strengths", points(&[Tone::Strength], "strength")),
            ("Weaknesses", points(&[Tone::Weakness], "weakness")),
            ("Warnings", warnings(lineup, drive)),
        ];
        let check = lineup.results[drive].check.as_ref();
        if check.is_some() {
            // The answers say all that its findings do.
            lists.drain(..2);
        } else if lists[..2].iter().all(|(_, points)| points.is_empty()) {
            lists.insert(0, ("Findings", points(&[Tone::Neutral, Tone::Inconclusive], "")));
        }
        lists.retain(|(_, points)| !points.is_empty());
        let others = match lineup.drives.len() - 1 {
            0 => String::new(),
            1 => "against 1 other result".to_owned(),
            count => format!("against {count} other results"),
        };
        Self {
            drive: &lineup.drives[drive],
            eyebrow: dotted(&[if check.is_some() { "SSD check" } else { "SSD review" }, &others]),
            byline: byline(&lineup.results[drive].review),
            summary: match (check, lineup.results[drive].data_loss()) {
                (Some(check), _) => check.words(),
                (_, Some(loss)) => format!("The drive failed. {}", loss.words()),
                _ => standing(lineup, &places) + &trust(lineup, drive),
            },
            answers: check.iter().flat_map(|check| &check.answers).map(answer).collect(),
            tiles: tiles(lineup, drive),
            lists,
        }
    }
}

fn answer(answer: &check::Answer) -> Point {
    let verdict = answer.verdict();
    let (class, kind) = match verdict {
        check::Verdict::NotChecked => ("open", "plain"),
        check::Verdict::Pass => ("strength", "plain"),
        check::Verdict::Doubt => ("doubt", "caution"),
        check::Verdict::Fail => ("weakness", "bad"),
    };
    let flag = Flag::new(kind, format!("{}: {}", answer.question, verdict.words()));
    Point { class, text: crate::words::check::in_full(answer), flags: vec![flag], sources: Vec::new() }
}

/// `places` has one for each key figure.
fn standing(lineup: &Lineup, places: &[Place]) -> String {
    if !lineup.is_comparison() {
        return String::new();
    }
    if places.is_empty() {
        return "No other result here has a key figure measured under the same conditions. ".to_owned();
    }
    let firsts = places.iter().filter(|place| place.rank == 1).count();
    let lasts = places.iter().filter(|place| place.rank == place.of).count();
    let [first, last] =
        [firsts, lasts].map(|count| if count == 0 { "none".to_owned() } else { count.to_string() });
    let all = places.len();
    let doubt = |verdict, one: &str, many: &str| match places
        .iter()
        .filter(|place| place.gap == Some(verdict))
        .count()
    {
        0 => None,
        1 => Some(format!("1 {one}")),
        count => Some(format!("{count} {many}")),
    };
    let doubts: Vec<String> = [
        doubt(compare::Verdict::Tie, "is within the noise", "are within the noise"),
        doubt(
            compare::Verdict::TooLittle,
            "needs repeats to be told from noise",
            "need repeats to be told from noise",
        ),
    ]
    .into_iter()
    .flatten()
    .collect();
    let doubts =
        if doubts.is_empty() { String::new() } else { format!("Of those gaps, {}. ", doubts.join(" and ")) };
    format!(
        "Among the drives tested alike, it comes first in {first} of {all} key figures and last in {last}. {doubts}"
    )
}

fn findings(lineup: &Lineup, drive: usize, tones: &[Tone]) -> Vec<Point> {
    let mut points = Vec::new();
    for (across, entry) in lineup.tests_of(drive) {
        let mut codes: Vec<WarningCode> = entry.test.warnings.iter().map(|warning| warning.code()).collect();
        codes.sort();
        codes.dedup();
        points.extend(entry.test.findings.iter().filter(|finding| tones.contains(&finding.tone())).map(
            |finding| Point {
                class: tone_class(finding),
                text: finding.words(),
                flags: Flag::labels(entry.test).chain(Flag::warnings(entry.test, &codes)).collect(),
                sources: vec![source(across)],
            },
        ));
    }
    points
}

/// One point for each trouble. Tests share a point only where its sentence, figures and all, is true of each.
fn warnings(lineup: &Lineup, drive: usize) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for (across, entry) in lineup.tests_of(drive) {
        let test = entry.test;
        let status = Flag::status(&test.status).filter(|flag| flag.kind != "plain");
        let warned =
            test.warnings.iter().map(|warning| Flag::caution(warning.code().name()).because(warning.words()));
        let unchecked =
            test.not_checked.iter().map(|check| Flag::plain("not checked").because(check.words()));
        for flag in status.into_iter().chain(warned).chain(unchecked) {
            match points.iter_mut().find(|point| flag.is_in(&point.flags) && point.text == flag.detail) {
                Some(point) if point.sources.contains(&source(across)) => {}
                Some(point) => point.sources.push(source(across)),
                None => points.push(Point {
                    class: if flag.kind == "plain" { "open" } else { "doubt" },
                    text: flag.detail.clone(),
                    flags: vec![flag.because("")],
                    sources: vec![source(across)],
                }),
            }
        }
    }
    points
}

/// How far the drive's figures can be trusted.
fn trust(lineup: &Lineup, drive: usize) -> String {
    let tests = &lineup.drives[drive].result.tests;
    let header = &lineup.drives[drive].result.review.header;
    let done = lineup.tests_of(drive).filter(|(_, entry)| entry.is_done()).count();
    let ran = match (done, tests.len()) {
        (_, 0) => return "This result holds no test.".to_owned(),
        (0, _) => return "No test finished.".to_owned(),
        (1, 1) => "Its one test finished".to_owned(),
        (2, 2) => "Both tests finished".to_owned(),
        (done, all) if done == all => format!("All {all} tests finished"),
        (done, all) => format!("{done} of {all} tests finished"),
    };
    let mut codes: Vec<&str> =
        tests.iter().flat_map(|test| &test.warnings).map(|warning| warning.code().name()).collect();
    codes.sort_unstable();
    codes.dedup();
    let is_audited = header.origin == Origin::Real && header.target.kind != TargetKind::Null;
    match &header.origin {
        _ if !codes.is_empty() => format!(
            "{ran}. Some figures carry a warning ({}); read those before you quote them.",
            listed(&codes, 10)
        ),
        Origin::Imported { .. } => "The figures are as the other tool printed them.".to_owned(),
        _ if tests.iter().any(|test| !test.not_checked.is_empty()) => {
            format!("{ran} with no warning, but some of the audit's checks could not be made.")
        }
        _ if is_audited => format!(
            "{ran}. The audit checked the measurements against the kernel's own counters and found no reason to doubt them."
        ),
        _ => format!("{ran} with no warning."),
    }
}

/// Where there are too many, each test gets its first before any gets its second.
fn tiles(lineup: &Lineup, drive: usize) -> Vec<Tile> {
    let mut chosen = Vec::new();
    let has_headline =
        lineup.tests_of(drive).any(|(_, entry)| entry.test.metrics.iter().any(|metric| metric.headline));
    for (order, (across, entry)) in lineup.tests_of(drive).enumerate() {
        let keys = across.key_metrics();
        let is_shown = |metric: &&Metric| {
            if has_headline { metric.headline } else { keys.iter().any(|key| key.key == metric.key) }
        };
        for (turn, metric) in entry.test.metrics.iter().filter(is_shown).enumerate() {
            // The first test and the four corners lead, and are shown whole. Then come tests with a finding,
            // the later first, since the long tests end a plan.
            let leads = (order == 0 || entry.test.name == "four-corners") && turn < 4;
            let claim = (!leads, turn, entry.test.findings.is_empty().then_some(order), Reverse(order));
            chosen.push((claim, chosen.len(), across, entry, metric));
        }
    }
    chosen.sort_by_key(|(claim, ..)| *claim);
    chosen.truncate(if chosen.len() > 9 { MOST_TILES.min(chosen.len() / 4 * 4) } else { MOST_TILES });
    chosen.sort_by_key(|(_, order, ..)| *order);
    let tile = |(_, _, across, entry, metric): (_, usize, &TestLineup, &Entry, &Metric)| {
        let mut tile = Tile::new(entry, metric);
        tile.details.insert(0, across.title().to_owned());
        tile.rank = Standing::of(across, entry, &metric.key).map(|standing| standing.rank());
        tile.anchor = Some(across.anchor.clone());
        tile
    };
    chosen.into_iter().map(tile).collect()
}
