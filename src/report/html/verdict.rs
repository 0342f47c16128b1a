//! The first screen: the reviewed drive's headline figures, strengths, weaknesses and warnings.

use super::flag::Flag;
use super::lineup::{Contest, Entry, Lineup, by_merit};
use super::markup::listed;
use super::panel::{Tile, tone_class};
use crate::analysis::{Better, Metric, Tone, WarningCode};
use crate::compare::{self, difference};
use crate::result::{Origin, TargetKind};

const MOST_TILES: usize = 12;
/// Of the strengths, and of the weaknesses, that come from rankings.
const MOST_STANDINGS: usize = 4;

pub(super) struct Verdict {
    pub summary: String,
    pub tiles: Vec<Tile>,
    /// Each with its heading; none is empty.
    pub lists: Vec<(&'static str, Vec<Point>)>,
}

pub(super) struct Point {
    pub class: &'static str,
    pub text: String,
    pub flags: Vec<Flag>,
    /// The anchors and titles of its tests.
    pub sources: Vec<(String, String)>,
}

/// The reviewed drive against the like drives, by one metric.
struct Standing<'a> {
    metric: &'a Metric,
    /// The best first.
    rivals: Vec<(&'a Entry<'a>, &'a Metric, f64)>,
}

impl<'a> Standing<'a> {
    fn of(contest: &'a Contest, entry: &Entry<'a>, key: &'a str) -> Option<Self> {
        let metric =
            entry.test.metric(key).filter(|metric| metric.better != Better::Neither && entry.is_done())?;
        let is_rival = |other: &Entry| other.drive != 0 && other.group == entry.group && other.is_done();
        let mut rivals: Vec<_> = contest.figures(key).filter(|(other, ..)| is_rival(other)).collect();
        rivals.sort_by(|a, b| by_merit(metric.better, a.2, b.2));
        (!rivals.is_empty()).then_some(Self { metric, rivals })
    }

    /// Its place, and how many are ranked.
    fn place(&self) -> (usize, usize) {
        let own = self.metric.as_number().unwrap_or_default();
        let ahead = self.rivals.iter().filter(|rival| by_merit(self.metric.better, rival.2, own).is_lt());
        (ahead.count() + 1, self.rivals.len() + 1)
    }

    fn rank(&self) -> String {
        let (place, count) = self.place();
        let is_level = |rival: &(&Entry, &Metric, f64)| {
            difference(rival.1, self.metric).verdict == compare::Verdict::Tie
        };
        let level = match self.rivals.iter().filter(|rival| is_level(rival)).count() {
            0 => String::new(),
            count => format!(", tied with {count}"),
        };
        format!("{} of {count}{level}", ordinal(place))
    }

    /// Only a clear lead or a clear last place among figures that carry no warning counts.
    fn point(&self, lineup: &Lineup) -> Option<(Tone, f64, String)> {
        use compare::Verdict::{Better as Ahead, Worse as Behind};
        if !self.metric.warnings.is_empty() || self.rivals.iter().any(|rival| !rival.1.warnings.is_empty()) {
            return None;
        }
        let is =
            |verdict| self.rivals.iter().all(|rival| difference(rival.1, self.metric).verdict == verdict);
        let (tone, word, next) = match () {
            () if is(Ahead) => (Tone::Strength, "Best", self.rivals.first()?),
            () if is(Behind) => (Tone::Weakness, "Last", self.rivals.last()?),
            () => return None,
        };
        let (label, name) = (&self.metric.label, &lineup.drives[next.0.drive].name);
        let (own, theirs, count) = (self.metric.display(), next.1.display(), self.rivals.len() + 1);
        let gap = (self.metric.as_number()? / next.2).ln().abs();
        Some((tone, gap, format!("{label}: {own}. {word} of {count}; the nearest is {name}, at {theirs}.")))
    }
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

fn source(contest: &Contest) -> (String, String) {
    (contest.anchor.clone(), contest.title().to_owned())
}

impl Verdict {
    pub fn new(lineup: &Lineup) -> Self {
        let (mut standings, mut places) = (Vec::new(), Vec::new());
        for (contest, entry) in lineup.reviewed() {
            for standing in contest.key_metrics().iter().filter_map(|m| Standing::of(contest, entry, &m.key))
            {
                places.push(standing.place());
                standings.extend(standing.point(lineup).map(|point| (point, contest, entry)));
            }
        }
        standings.sort_by(|a, b| b.0.1.total_cmp(&a.0.1));
        let points = |tones: &[Tone], class| {
            let own = standings.iter().filter(|standing| tones.contains(&standing.0.0)).take(MOST_STANDINGS);
            let own = own.map(|((_, _, text), contest, entry)| Point {
                class,
                text: text.clone(),
                flags: Flag::labels(entry.test).collect(),
                sources: vec![source(contest)],
            });
            findings(lineup, tones).into_iter().chain(own).collect()
        };
        let mut lists: Vec<(_, Vec<Point>)> = vec![
            ("Strengths", points(&[Tone::Strength], "strength")),
            ("Weaknesses", points(&[Tone::Weakness], "weakness")),
            ("Warnings", warnings(lineup)),
        ];
        if lists[..2].iter().all(|(_, points)| points.is_empty()) {
            lists.insert(0, ("Findings", points(&[Tone::Neutral, Tone::Inconclusive], "")));
        }
        lists.retain(|(_, points)| !points.is_empty());
        Self {
            summary: standing(lineup, &places, standings.len()) + &trust(lineup),
            tiles: tiles(lineup),
            lists,
        }
    }
}

/// `places` holds each key figure's rank and the number ranked; `clear` of the firsts and lasts are beyond doubt.
fn standing(lineup: &Lineup, places: &[(usize, usize)], clear: usize) -> String {
    if !lineup.is_comparison() {
        return String::new();
    }
    if places.is_empty() {
        return "No other result here has a key figure measured under the same conditions. ".to_owned();
    }
    let firsts = places.iter().filter(|(place, _)| *place == 1).count();
    let lasts = places.iter().filter(|(place, of)| place == of).count();
    let words = |count: usize| if count == 0 { "none".to_owned() } else { count.to_string() };
    let (all, first, last) = (places.len(), words(firsts), words(lasts));
    let sure = match firsts + lasts {
        0 => String::new(),
        ends if ends == clear => ", by gaps beyond the noise".to_owned(),
        _ => format!("; the runs put {} of those gaps beyond doubt", words(clear)),
    };
    format!(
        "Among the drives tested alike, it comes first in {first} of {all} key figures and last in {last}{sure}. "
    )
}

fn findings(lineup: &Lineup, tones: &[Tone]) -> Vec<Point> {
    let mut points = Vec::new();
    for (contest, entry) in lineup.reviewed() {
        let mut codes: Vec<WarningCode> = entry.test.warnings.iter().map(|warning| warning.code).collect();
        codes.sort();
        codes.dedup();
        points.extend(entry.test.findings.iter().filter(|finding| tones.contains(&finding.tone)).map(
            |finding| Point {
                class: tone_class(finding),
                text: finding.text.clone(),
                flags: Flag::labels(entry.test).chain(Flag::warnings(entry.test, &codes)).collect(),
                sources: vec![source(contest)],
            },
        ));
    }
    points
}

/// One point for each kind of trouble, with all the tests that it touches.
fn warnings(lineup: &Lineup) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for (contest, entry) in lineup.reviewed() {
        let test = entry.test;
        let status = Flag::status(&test.status).filter(|flag| flag.kind != "plain");
        let warned =
            test.warnings.iter().map(|warning| Flag::caution(warning.code.name()).because(&warning.message));
        let unchecked = test.not_checked.iter().map(|reason| Flag::plain("not checked").because(reason));
        for flag in status.into_iter().chain(warned).chain(unchecked) {
            match points.iter_mut().find(|point| flag.is_in(&point.flags)) {
                Some(point) if point.sources.contains(&source(contest)) => {}
                Some(point) => point.sources.push(source(contest)),
                None => points.push(Point {
                    class: if flag.kind == "plain" { "open" } else { "doubt" },
                    text: flag.detail.clone(),
                    flags: vec![flag.because("")],
                    sources: vec![source(contest)],
                }),
            }
        }
    }
    points
}

/// How far the reviewed drive's figures can be trusted.
fn trust(lineup: &Lineup) -> String {
    let tests = &lineup.drives[0].result.tests;
    let header = &lineup.drives[0].result.review.header;
    let done = lineup.reviewed().filter(|(_, entry)| entry.is_done()).count();
    let ran = match (done, tests.len()) {
        (_, 0) => return "This result holds no test.".to_owned(),
        (0, _) => return "No test finished.".to_owned(),
        (1, 1) => "Its one test finished".to_owned(),
        (2, 2) => "Both tests finished".to_owned(),
        (done, all) if done == all => format!("All {all} tests finished"),
        (done, all) => format!("{done} of {all} tests finished"),
    };
    let mut codes: Vec<&str> =
        tests.iter().flat_map(|test| &test.warnings).map(|warning| warning.code.name()).collect();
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
fn tiles(lineup: &Lineup) -> Vec<Tile> {
    let mut chosen = Vec::new();
    let has_headline =
        lineup.reviewed().any(|(_, entry)| entry.test.metrics.iter().any(|metric| metric.headline));
    for (order, (contest, entry)) in lineup.reviewed().enumerate() {
        let keys = contest.key_metrics();
        let is_shown = |metric: &&Metric| {
            if has_headline { metric.headline } else { keys.iter().any(|key| key.key == metric.key) }
        };
        for (turn, metric) in entry.test.metrics.iter().filter(is_shown).enumerate() {
            // The plan's first test leads the review, and is shown whole.
            chosen.push((
                if order == 0 && turn < 4 { 0 } else { turn },
                chosen.len(),
                contest,
                entry,
                metric,
            ));
        }
    }
    chosen.sort_by_key(|(turn, ..)| *turn);
    chosen.truncate(if chosen.len() > 9 { MOST_TILES.min(chosen.len() / 4 * 4) } else { MOST_TILES });
    chosen.sort_by_key(|(_, order, ..)| *order);
    let tile = |(_, _, contest, entry, metric): (usize, usize, &Contest, &Entry, &Metric)| {
        let mut tile = Tile::new(entry, metric);
        tile.details.insert(0, contest.title().to_owned());
        tile.rank = Standing::of(contest, entry, &metric.key).map(|standing| standing.rank());
        tile.anchor = Some(contest.anchor.clone());
        tile
    };
    chosen.into_iter().map(tile).collect()
}
