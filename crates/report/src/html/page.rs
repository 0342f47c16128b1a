//! Puts the page together.

use askama::Template;
use ssdlab_model::result::{Origin, TargetKind};

use super::chart::{Bars, Drawing};
use super::flag::Flag;
use super::lineup::{Lineup, TestLineup};
use super::markup::listed;
use super::panel::Panel;
use super::sheet::Sheet;
use super::verdict::Verdict;
use super::{Extras, bench, figures, hardware, scaling, specifications, theme, value};
use ssdlab_analysis::Analysed;

/// In the order in which they need each other.
const SCRIPTS: [&str; 7] = [
    include_str!("../../templates/report/script/dom.js"),
    include_str!("../../templates/report/script/data.js"),
    include_str!("../../templates/report/script/view.js"),
    include_str!("../../templates/report/script/plot.js"),
    include_str!("../../templates/report/script/difference.js"),
    include_str!("../../templates/report/script/bench.js"),
    include_str!("../../templates/report/script/page.js"),
];
const STYLE: &str = include_str!("../../templates/report/page.css");

/// With more drives than this, the browser lays out only the sections in view, and only the reviewed drive
/// gets a verdict, since each is a comparison with all the others.
const CROWD: usize = 40;

#[derive(Template)]
#[template(path = "report/page.html")]
struct Page<'a> {
    lineup: &'a Lineup<'a>,
    notices: Vec<Flag>,
    /// The reviewed drive's first.
    verdicts: Vec<Verdict<'a>>,
    overviews: Vec<Sheet>,
    /// Before the tests, and after them.
    opening: Vec<Chapter>,
    tests: Vec<TestSection<'a>>,
    closing: Vec<Chapter>,
    /// The table, and the figures as JSON.
    bench: Option<(Sheet, String)>,
    systems: Vec<Sheet>,
    is_crowded: bool,
    style: String,
    script: String,
}

#[derive(Default, Template)]
#[template(path = "report/chapter.html")]
struct Chapter {
    anchor: &'static str,
    title: &'static str,
    notes: Vec<String>,
    sheets: Vec<Sheet>,
    bars: Vec<Bars>,
    plots: Vec<Drawing>,
}

struct TestSection<'a> {
    across: &'a TestLineup<'a>,
    panels: Vec<Panel<'a>>,
    /// The drives with no figure here, by their status.
    absent: Vec<(Flag, String)>,
    rankings: Vec<Bars>,
    plots: Vec<Drawing>,
}

pub(super) fn render(lineup: &Lineup, extras: &Extras) -> askama::Result<String> {
    let is_crowded = lineup.drives.len() > CROWD;
    let judged = if is_crowded { 1 } else { lineup.drives.len() };
    let overviews = lineup.drives.iter().take(CROWD).filter_map(|drive| {
        let tests = &drive.result.tests;
        let warned =
            tests.iter().flat_map(|test| &test.warnings).map(|warning| Flag::caution(warning.code().name()));
        let flags: Vec<Flag> = drive
            .origin
            .clone()
            .into_iter()
            .chain(tests.iter().flat_map(Flag::labels))
            .chain(warned)
            .collect();
        let sheet = Sheet::of(&drive.result.overview()?, Flag::summarise([flags.as_slice()].into_iter()));
        Some(Sheet { note: drive.name.clone(), ..sheet })
    });
    let tables = |anchor, title, sheets| Chapter { anchor, title, sheets, ..Chapter::default() };
    let filled =
        |chapters: Vec<Chapter>| chapters.into_iter().filter(|chapter| !chapter.sheets.is_empty()).collect();
    Page {
        lineup,
        notices: notices(lineup),
        verdicts: (0..judged).map(|drive| Verdict::new(lineup, drive)).collect(),
        overviews: overviews.collect(),
        opening: filled(vec![tables("hardware", "Hardware", specifications::sheets(lineup, extras))]),
        tests: lineup.tests.iter().map(|across| TestSection::new(lineup, across)).collect(),
        closing: filled(vec![
            tables("capacity", "Capacity scaling", scaling::by_capacity(lineup, extras)),
            tables("raid", "RAID scaling", scaling::by_members(lineup)),
            prices(lineup, extras),
        ]),
        bench: lineup.is_comparison().then(|| (bench::table(lineup), bench::json(lineup))),
        systems: hardware::systems(lineup),
        is_crowded,
        style: [&theme::variables(), STYLE, theme::CHART_STYLE].concat(),
        script: script(),
    }
    .render()
}

/// The modules as one: a page that is a single file cannot import.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// What a reader must know before any figure.
fn notices(lineup: &Lineup) -> Vec<Flag> {
    let mut notices = Vec::new();
    let mut note = |flag: Flag, text: &str, applies: fn(&Analysed) -> bool| {
        let drives = lineup.drives.iter().filter(|drive| applies(drive.result));
        let names: Vec<&str> = drives.map(|drive| drive.name.as_str()).collect();
        if names.len() == lineup.drives.len() {
            notices.push(flag.because(text));
        } else if !names.is_empty() {
            notices.push(flag.because(format!(
                "{}: {}{}",
                listed(&names, 4),
                text[..1].to_lowercase(),
                &text[1..]
            )));
        }
    };
    note(
        Flag::new("bad", "The drive failed"),
        "It did not give back the data that was written to it.",
        |result| result.data_loss().is_some(),
    );
    note(
        Flag::origin("Simulated"),
        "These figures come from ssdlab's model of an SSD, not from a real drive.",
        |result| result.review.is_simulated(),
    );
    note(
        Flag::origin("Imported"),
        "Another tool measured these figures, so ssdlab's audit has not checked them.",
        |result| matches!(result.review.header.origin, Origin::Imported { .. }),
    );
    note(
        Flag::origin("No drive"),
        "The null target completes every request at once; its figures are ssdlab's own cost.",
        |result| result.review.header.target.kind == TargetKind::Null,
    );
    note(Flag::caution("Incomplete"), "Not every test finished. Those that did not are marked.", |result| {
        !result.review.is_complete() && result.data_loss().is_none()
    });
    notices
}

fn prices(lineup: &Lineup, extras: &Extras) -> Chapter {
    let tables = extras.prices.tables(lineup.results.iter().map(|result| &result.review));
    Chapter {
        anchor: "prices",
        title: "Prices",
        notes: extras.prices.notes.clone(),
        sheets: tables.iter().map(value::price_sheet).collect(),
        bars: tables.iter().flat_map(|table| value::for_money(lineup, table)).collect(),
        plots: tables
            .iter()
            .filter_map(|table| Some(value::against_price(lineup, table)?.lay_out()))
            .collect(),
    }
}

impl<'a> TestSection<'a> {
    fn new(lineup: &'a Lineup, across: &'a TestLineup) -> Self {
        let ranked = if across.entries.len() > 1 { across.key_metrics() } else { Vec::new() };
        let plots = figures::plots(lineup, across).into_iter().chain(value::against_power(lineup, across));
        let mut absent: Vec<(Flag, Vec<&str>)> = Vec::new();
        for entry in &across.entries[1..] {
            let Some(flag) = Flag::status(&entry.test.status) else { continue };
            let name = lineup.drives[entry.drive].name.as_str();
            match absent.iter_mut().find(|(known, _)| *known == flag) {
                Some((_, names)) => names.push(name),
                None => absent.push((flag, vec![name])),
            }
        }
        Self {
            across,
            panels: across.entries.iter().map(|entry| Panel::new(lineup, across, entry)).collect(),
            absent: absent.into_iter().map(|(flag, names)| (flag, listed(&names, 6))).collect(),
            rankings: ranked.into_iter().map(|metric| figures::ranking(lineup, across, metric)).collect(),
            plots: plots.map(|(_, plot)| plot.lay_out()).collect(),
        }
    }
}
