//! What one drive has to say in one test.

use std::collections::BTreeMap;

use askama::Template;
use ssdlab_analysis::{Metric, Tone, Warning};
use ssdlab_model::result::{MemberShare, Review, Status, TestRun};
use ssdlab_model::units::{Bytes, figure};

use super::bar_charts::{own_bars, repeat_interval};
use super::chart::Bars;
use super::sheet::{Cell, Row, Sheet};
use crate::flag::Flag;
use crate::lineup::{Entry, Lineup, TestLineup, direction};
use crate::words::{Words, each};

/// A figure in large type.
#[derive(Template)]
#[template(path = "report/tile.html")]
pub(super) struct Tile {
    pub name: String,
    number: String,
    unit: String,
    pub details: Vec<String>,
    flags: Vec<Flag>,
    pub rank: Option<String>,
    pub anchor: Option<String>,
}

#[derive(Template)]
#[template(path = "report/panel.html", blocks = ["summary", "figures", "details"])]
pub(super) struct Panel<'a> {
    pub drive: usize,
    pub name: &'a str,
    is_comparison: bool,
    entry: &'a Entry<'a>,
    method: &'a str,
    params: Option<&'a BTreeMap<String, String>>,
    tiles: Vec<Tile>,
    bars: Vec<Bars>,
    /// Shown at once, and on request.
    main_sheets: Vec<Sheet>,
    more_sheets: Vec<Sheet>,
}

impl Tile {
    pub fn new(entry: &Entry, metric: &Metric) -> Self {
        let text = metric.display();
        // `3 min 20 s` stays whole.
        let parts = text.split_once(' ').filter(|(_, unit)| !unit.contains(|c: char| c.is_ascii_digit()));
        let (number, unit) = parts.unwrap_or((&text, ""));
        Self {
            name: metric.label.clone(),
            number: number.to_owned(),
            unit: unit.to_owned(),
            details: interval_text(metric).into_iter().collect(),
            flags: entry.flags_with(&metric.codes()).into_iter().chain(unchecked(entry)).collect(),
            rank: None,
            anchor: None,
        }
    }

    /// How many stand side by side, so that the last row is as full as can be.
    pub fn across(tiles: &[Self]) -> usize {
        if matches!(tiles.len(), 3 | 5 | 6 | 9) { 3 } else { 4 }
    }
}

fn unchecked(entry: &Entry) -> Option<Flag> {
    let reasons = &entry.test.not_checked;
    (!reasons.is_empty()).then(|| Flag::plain("not checked").because(each(reasons).join(" ")))
}

fn interval_text(metric: &Metric) -> Option<String> {
    let (_, high) = repeat_interval(metric)?;
    let value = metric.as_number().filter(|value| *value > 0.0)?;
    Some(format!("± {:.1}% over {} runs", (high / value - 1.0) * 100.0, metric.repeats.len()))
}

pub(super) fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Strength => "strength",
        Tone::Weakness => "weakness",
        Tone::Neutral => "neutral",
        Tone::Inconclusive => "open",
    }
}

impl<'a> Panel<'a> {
    pub fn new(lineup: &'a Lineup, test: &'a TestLineup, entry: &'a Entry) -> Self {
        let drive = &lineup.drives[entry.drive];
        let review = &drive.result.review;
        let planned = review.header.plan.tests.iter().find(|planned| planned.name == entry.test.name);
        let sheets = |primary: bool| {
            let tables = entry.test.tables.iter().filter(move |table| table.primary == primary);
            let note = if primary && lineup.is_comparison() { drive.name.as_str() } else { "" };
            tables.map(|table| Sheet { note: note.to_owned(), ..Sheet::of(table, entry.flags.clone()) })
        };
        // In a comparison, the rankings show these figures.
        let keys = if test.entries.len() > 1 { Vec::new() } else { test.key_metrics() };
        Self {
            drive: entry.drive,
            name: &drive.name,
            is_comparison: lineup.is_comparison(),
            entry,
            method: planned.map_or("", |planned| &planned.method),
            params: planned.map(|planned| &planned.params).filter(|params| !params.is_empty()),
            tiles: keys.into_iter().map(|metric| Tile::new(entry, metric)).collect(),
            bars: own_bars(lineup, test, entry)
                .into_iter()
                .filter(|(_, is_grouped, _)| !is_grouped)
                .map(|(.., bars)| bars)
                .collect(),
            main_sheets: sheets(true).collect(),
            more_sheets: all_figures(entry)
                .into_iter()
                .chain(sheets(false))
                .chain(members(review, entry))
                .collect(),
        }
    }

    fn status(&self) -> Option<(Flag, &'static str)> {
        let word = match self.entry.test.status {
            Status::Skipped(_) => "Skipped",
            Status::Failed(_) => "Failed",
            _ => "Incomplete",
        };
        Some((Flag::status(&self.entry.test.status)?, word))
    }

    fn concerns(&self, warning: &Warning) -> String {
        const NAMED: usize = 4;
        match warning.measurements.split_at_checked(NAMED) {
            Some((named, rest)) if !rest.is_empty() => {
                format!("{}; and {} more", named.join("; "), rest.len())
            }
            _ => warning.measurements.join("; "),
        }
    }
}

fn all_figures(entry: &Entry) -> Option<Sheet> {
    let row = |metric: &Metric| {
        let name = Cell::new(&metric.label).flagged(Flag::warnings(entry.test, &metric.codes()));
        let value = Cell::new(metric.display()).detail(interval_text(metric).unwrap_or_default());
        Row::new([
            name,
            value,
            Cell { class: "soft", ..Cell::new(direction(metric.better).split(' ').next().unwrap_or("")) },
        ])
    };
    let rows: Vec<Row> = entry.test.metrics.iter().map(row).collect();
    let sheet = Sheet {
        rows,
        flags: entry.flags.clone(),
        ..Sheet::new("All figures", ["Figure", "Value", "Better"])
    };
    (!sheet.rows.is_empty()).then_some(sheet)
}

/// How a stripe's work fell on its members, in the first finished run.
fn members(review: &Review, entry: &Entry) -> Option<Sheet> {
    let is_it = |run: &&TestRun| run.status == Status::Done && review.test_of(run).name == entry.test.name;
    let run = review.runs.iter().find(is_it)?;
    let measured = || run.measurements.iter().filter(|m| !m.tag.preparation && m.members.len() > 1);
    let seconds: f64 = measured().map(|measurement| measurement.stats.elapsed.as_secs()).sum();
    let total = |member: usize, bytes: fn(&MemberShare) -> u64| -> f64 {
        measured()
            .filter_map(|measurement| measurement.members.get(member))
            .map(|share| bytes(share) as f64)
            .sum()
    };
    let totals: Vec<[f64; 2]> = (0..review.header.target.members.len())
        .map(|member| [total(member, |share| share.read.bytes), total(member, |share| share.write.bytes)])
        .collect();
    let all: f64 = totals.iter().flatten().sum();
    let rows = totals.iter().zip(&review.header.target.members).enumerate().map(
        |(index, ([read, written], member))| {
            let name = Cell::new(format!(
                "{}. {}",
                index + 1,
                member.identity.model.as_ref().unwrap_or(&member.spec)
            ));
            let sizes = [read, written].map(|bytes| Bytes(*bytes as u64).to_string());
            let rates =
                [figure((read + written) / 1e6 / seconds), format!("{:.1}%", (read + written) / all * 100.0)];
            Row::named(name, sizes.into_iter().chain(rates).map(Cell::new))
        },
    );
    let columns = ["Member", "Read", "Written", "Mean MB/s", "Share"];
    let each = if review.header.target.is_end_to_end() { "file" } else { "member of the stripe" };
    let sheet = Sheet::new(format!("Each {each}, over the whole test"), columns);
    (all > 0.0 && seconds > 0.0).then(|| Sheet { rows: rows.collect(), flags: entry.flags.clone(), ..sheet })
}
