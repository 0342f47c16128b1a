//! One drive's verdict: the answer at a glance, and then its points, headline figures and warnings.

use std::cmp::Reverse;

use askama::Template;
use ssdlab_analysis::judge::glance::Readability;
use ssdlab_analysis::judge::rivals::Place;
use ssdlab_analysis::judge::{Evidence, Grade, box_figures};
use ssdlab_analysis::{Metric, Tone, Unit, check};
use ssdlab_model::result::{Origin, TargetKind};

use super::hardware::byline;
use super::panel::{Tile, tone_class};
use super::sheet::Sheet;
use crate::flag::Flag;
use crate::lineup::{Entry, Lineup, ReportedDrive, TestLineup, dotted};
use crate::markup::listed;
use crate::table::{Content, Table};
use crate::verdict::glance::{Figure, Glance, Role};
use crate::verdict::{Line, Link, Summary};
use crate::words::check::worst_first;
use crate::words::headline::{Headline, Mood};
use crate::words::{Words, cuts, unchecked_label};

const MOST_TILES: usize = 12;
/// Of a scan's lists of what cannot be read. The test's own section has them whole.
const MOST_LISTED: usize = 8;
/// Of the figures in which it is ahead, and of those in which it is behind. The rest are folded away.
const MOST_SHOWN: usize = 4;

#[derive(Template)]
#[template(path = "report/verdict.html", blocks = ["heading", "summary", "points"])]
pub(super) struct FirstScreen<'a> {
    pub drive: &'a ReportedDrive<'a>,
    /// The page has a title above this drive's name.
    is_under_a_title: bool,
    eyebrow: String,
    byline: String,
    /// Unless the page says that of all its drives.
    origin: Option<&'a Flag>,
    banner: Option<Banner>,
    /// Its place among its rivals, and the sentences for it.
    standing: Option<(String, Point)>,
    figures: Vec<Figure>,
    said_once: &'a [Flag],
    extremes: Vec<Point>,
    cuts: Option<String>,
    /// Of a check.
    answers: Vec<Point>,
    /// Of a scan.
    damage: Vec<Sheet>,
    points: Vec<Point>,
    lists: Vec<List>,
    tiles: Vec<Tile>,
    overview: Option<Sheet>,
    trust: String,
    warnings: Vec<Point>,
}

/// The answer.
#[derive(Template)]
#[template(path = "report/banner.html")]
pub(super) struct Banner {
    headline: Headline,
    lines: Vec<Point>,
    uses: Vec<(&'static str, Grade)>,
}

impl Banner {
    pub fn of(headline: Headline) -> Self {
        Self { headline, lines: Vec::new(), uses: Vec::new() }
    }

    /// Its style class, and the sign that tells it without colour.
    fn mood(&self) -> (&'static str, &'static str) {
        let sign = match self.headline.mood {
            Mood::Good => "✓",
            Mood::Doubt => "!",
            Mood::Bad => "✕",
            Mood::Plain => "",
        };
        (self.headline.mood.name(), sign)
    }
}

/// Never empty.
struct List {
    anchor: &'static str,
    heading: &'static str,
    shown: Vec<Point>,
    folded: Vec<Point>,
}

#[derive(Default, Template)]
#[template(
    ext = "html",
    source = r##"{{ crate::markup::sentence(text)|safe }}{% for flag in flags %}{{ flag|safe }}{% endfor %}
{%- for link in links %}{% if !loop.first %}<span class="soft small">,</span>{% endif %} <a href="#{{ link.anchor }}"{% if let Some(figure) = link.figure %} data-figure="{{ figure }}"{% endif %}>{{ link.title }}</a>{% endfor %}"##
)]
struct Point {
    class: &'static str,
    topic: &'static str,
    text: String,
    flags: Vec<Flag>,
    links: Vec<Link>,
}

impl From<Line> for Point {
    fn from(Line { topic, tone, text, flags, links, .. }: Line) -> Self {
        Self { class: tone_class(tone), topic, text, flags, links }
    }
}

fn points(claims: Vec<Line>) -> Vec<Point> {
    claims.into_iter().map(Point::from).collect()
}

impl<'a> FirstScreen<'a> {
    pub fn new(lineup: &'a Lineup, drive: usize, verdict: Summary, is_under_a_title: bool) -> Self {
        let (result, own) = (&lineup.results[drive], &lineup.drives[drive]);
        let others = match lineup.drives.len() - 1 {
            0 => String::new(),
            1 => "against 1 other result".to_owned(),
            count => format!("against {count} other results"),
        };
        let list = |(anchor, heading, claims, most): (_, _, Vec<Line>, usize)| {
            let mut shown = points(claims);
            let folded = shown.split_off(shown.len().min(most));
            (!shown.is_empty()).then_some(List { anchor, heading, shown, folded })
        };
        let lists = [
            ("uses", "What it suits", verdict.uses, usize::MAX),
            ("wins", "Where it is ahead", verdict.leads, MOST_SHOWN),
            ("losses", "Where it is behind", verdict.trails, MOST_SHOWN),
        ];
        let Glance { kind, headline, lines, uses, standing, figures, extremes } = verdict.glance;
        let is_scan = Readability::of(result).is_some();
        let has_banner = !headline.title.is_empty() || !lines.is_empty();
        let mut topics = points(verdict.points);
        for index in (1..topics.len()).rev() {
            if topics[index].topic == topics[index - 1].topic {
                topics[index].topic = "";
            }
        }
        let has_verdict_of_its_own = result.check.is_some()
            || result.data_loss().is_some()
            || is_scan
            || result.power_cuts().is_some();
        Self {
            drive: own,
            is_under_a_title,
            eyebrow: dotted(&[kind, &others]),
            origin: own.origin.as_ref().filter(|_| lineup.shared_origin().is_none()),
            byline: byline(&result.review),
            banner: has_banner.then(|| Banner { headline, lines: points(lines), uses }),
            standing: standing.map(|(place, line)| (place, line.into())),
            figures,
            said_once: &lineup.said_once,
            extremes: points(extremes),
            cuts: cuts(result),
            answers: result.check.iter().flat_map(worst_first).map(answer).collect(),
            damage: if is_scan { damage(lineup, drive) } else { Vec::new() },
            points: topics,
            lists: lists.into_iter().filter_map(list).collect(),
            tiles: if has_verdict_of_its_own { Vec::new() } else { tiles(lineup, drive) },
            overview: result
                .overview()
                .filter(|_| !own.is_only_a_grid())
                .map(|table| Sheet::overview(lineup, &table, own)),
            trust: if has_verdict_of_its_own { String::new() } else { trust(lineup, drive) },
            warnings: warnings(lineup, drive),
        }
    }

    /// A check that the audit could not make is no warning.
    fn has_warnings(&self) -> bool {
        self.warnings.iter().flat_map(|point| &point.flags).any(|flag| flag.kind != "plain")
    }
}

fn answer(answer: &check::Answer) -> Point {
    let verdict = answer.verdict();
    let (class, kind) = match verdict {
        check::Verdict::NotChecked => (tone_class(Tone::Inconclusive), "plain"),
        check::Verdict::Pass => ("passed", "good"),
        check::Verdict::Doubt => ("doubt", "caution"),
        check::Verdict::Fail => ("failed", "bad"),
    };
    let flag = Flag::new(kind, format!("{}: {}", answer.question, verdict.words()));
    Point { class, text: crate::words::check::in_full(answer), flags: vec![flag], ..Point::default() }
}

/// The beginning of each list of what a scan could not read, or left out.
fn damage(lineup: &Lineup, drive: usize) -> Vec<Sheet> {
    let tables = lineup.tests_of(drive).flat_map(|(_, entry)| &entry.test.tables);
    let beginning = |table: &ssdlab_analysis::Table| {
        let mut table: Table = table.labelled();
        if table.rows.len() > MOST_LISTED {
            table.rows.truncate(MOST_LISTED);
            table.note = format!("These are the first {MOST_LISTED}. The list goes on further down.");
        }
        table.into()
    };
    let is_of_speed = |table: &ssdlab_analysis::Table| {
        table
            .rows
            .iter()
            .flat_map(|row| &row.cells)
            .any(|cell| matches!(cell.content, Content::Number { unit: Unit::MbPerS, .. }))
    };
    tables.filter(|table| !is_of_speed(table)).map(beginning).collect()
}

/// One point for each trouble. Tests share a point only where its sentence, figures and all, is true of each.
fn warnings(lineup: &Lineup, drive: usize) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for (lined_up, entry) in lineup.tests_of(drive) {
        let test = entry.test;
        let link = Link {
            anchor: super::figures::test_anchor(lined_up),
            title: lined_up.title().to_owned(),
            figure: None,
        };
        // A check's answers say why its tests ended.
        let status = Flag::status(&test.status)
            .filter(|flag| flag.kind != "plain" && lineup.results[drive].check.is_none());
        let warned =
            test.warnings.iter().map(|warning| Flag::caution(warning.code().name()).because(warning.words()));
        let unchecked =
            test.not_checked.iter().map(|check| Flag::plain(unchecked_label(*check)).because(check.words()));
        for flag in status.into_iter().chain(warned).chain(unchecked) {
            match points.iter_mut().find(|point| flag.is_in(&point.flags) && point.text == flag.detail) {
                Some(point) if point.links.iter().any(|known| known.anchor == link.anchor) => {}
                Some(point) => point.links.push(link.clone()),
                None => points.push(Point {
                    class: if flag.kind == "plain" { "open" } else { "doubt" },
                    topic: "",
                    text: flag.detail.clone(),
                    flags: vec![flag],
                    links: vec![link.clone()],
                }),
            }
        }
    }
    // What is true of every test needs no list of them.
    let tests = lineup.results[drive].finished().count();
    points
        .iter_mut()
        .filter(|point| tests > 1 && point.links.len() >= tests)
        .for_each(|point| point.links.clear());
    points
}

/// How far the drive's figures can be trusted.
fn trust(lineup: &Lineup, drive: usize) -> String {
    let tests = &lineup.drives[drive].result.tests;
    let header = &lineup.drives[drive].result.review.header;
    let done = lineup.tests_of(drive).filter(|(_, entry)| entry.test.is_finished()).count();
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
        Origin::Imported { .. } => "The figures are those of the other tool.".to_owned(),
        _ if tests.iter().any(|test| !test.not_checked.is_empty()) => {
            format!("{ran} with no warning, but some of the audit's checks could not be made.")
        }
        _ if is_audited => format!(
            "{ran}. The audit checked the measurements against the kernel's own counters and found no reason to doubt them."
        ),
        _ => format!("{ran} with no warning."),
    }
}

/// The figures to set against the box lead. Of the other headline figures, each test gets its first before any gets
/// its second.
fn tiles(lineup: &Lineup, drive: usize) -> Vec<Tile> {
    let leading = box_figures(&lineup.results[drive]);
    let mut chosen = Vec::new();
    let has_headline =
        lineup.tests_of(drive).any(|(_, entry)| entry.test.metrics.iter().any(|metric| metric.headline));
    for (order, (lined_up, entry)) in lineup.tests_of(drive).enumerate() {
        let keys = lined_up.key_metrics();
        let is_shown = |metric: &&Metric| {
            let is_key =
                if has_headline { metric.headline } else { keys.iter().any(|key| key.key == metric.key) };
            is_key && !leading.iter().any(|figure| std::ptr::eq(figure.metric, *metric))
        };
        for (turn, metric) in entry.test.metrics.iter().filter(is_shown).enumerate() {
            // Tests with a finding come first, and the later of them, since the long tests end a plan.
            let claim = (turn, entry.test.findings.is_empty().then_some(order), Reverse(order));
            chosen.push((claim, chosen.len(), lined_up, entry, metric));
        }
    }
    chosen.sort_by_key(|(claim, ..)| *claim);
    let all = leading.len() + chosen.len();
    chosen.truncate(if all > 8 { MOST_TILES.min(all / 4 * 4) } else { all } - leading.len());
    chosen.sort_by_key(|(_, order, ..)| *order);
    let tile = |(lined_up, entry, metric): (&TestLineup, &Entry, &Metric)| {
        let mut tile = Tile::new(lineup, entry, metric);
        tile.details.insert(0, lined_up.title().to_owned());
        let place =
            Place::of(lineup.results, drive, Evidence { test: entry.test, metric }, &lined_up.likeness);
        tile.rank = place.map(|place| place.words());
        tile.anchor = Some(super::chart_anchor(lined_up, entry, Some(metric)));
        tile
    };
    let leading = leading.iter().filter_map(|figure| {
        let (test, entry) =
            lineup.tests_of(drive).find(|(_, entry)| std::ptr::eq(entry.test, figure.test))?;
        Some((test, entry, figure.metric))
    });
    leading
        .chain(chosen.into_iter().map(|(_, _, lined_up, entry, metric)| (lined_up, entry, metric)))
        .map(tile)
        .collect()
}
