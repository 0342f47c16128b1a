//! Charts as standalone pictures.

mod canvas;
#[cfg(feature = "png")]
mod png;
mod style;

#[cfg(feature = "png")]
pub use self::png::{PNG, Png, png};
use ssdlab_analysis::{Analysed, Chart, ChartKind};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::UniqueNames;
use ssdlab_model::output::{Kind, holds};
pub use style::{Style, StyleChoices, Theme};

use super::catalogue::{self, Item, Listed};
use super::chart::{Bars, Drawing, Mode};
use super::{bar_charts, figures, plots, value};
use crate::lineup::{Lineup, TestLineup};
use crate::markup::slug;
use canvas::Content;

/// Every release has begun its pictures so. An editor that saves one writes its start anew.
pub const SVG: Kind = Kind {
    name: "an SVG picture that ssdlab drew",
    is_text: true,
    is_own: |head, path| {
        head.starts_with(br#"<svg xmlns="http://www.w3.org/2000/svg" width=""#)
            && holds(head, r#" font-family="Helvetica, Arial, 'Liberation Sans', sans-serif"><style>"#)
            && holds(head, ".whisker {")
            && !crate::seal::is_edited_markup(path)
    },
};

pub struct Picture {
    /// A safe file stem that says what it shows.
    pub name: String,
    pub svg: String,
    /// The height that it needed, if the style's was too little.
    pub grown_to: Option<u32>,
}

/// Draws pictures in one style, and keeps their names distinct.
struct Album<'a> {
    lineup: &'a Lineup<'a>,
    style: &'a Style,
    /// Style rules for the colours that the user gave to drives.
    colours: String,
    taken: UniqueNames,
    pictures: Vec<Picture>,
}

impl<'a> Album<'a> {
    fn fill(
        results: &[Analysed],
        style: &Style,
        fill: impl FnOnce(&mut Album) -> Result<()>,
    ) -> Result<Vec<Picture>> {
        let mut lineup = Lineup::new(results);
        let colours = style.colour(&mut lineup.drives)?;
        let mut album =
            Album { lineup: &lineup, style, colours, taken: UniqueNames::default(), pictures: Vec::new() };
        fill(&mut album).map(|()| album.pictures)
    }

    fn add(&mut self, name: &str, drive: Option<usize>, content: Content) {
        let drive = drive.map_or("", |drive| &self.lineup.drives[drive].name);
        let stem = slug(&format!("{name} {drive}"));
        let name = self.taken.claim(if stem.is_empty() { "chart" } else { &stem });
        let (svg, grown_to) = canvas::draw(&content, self.style, &self.colours);
        self.pictures.push(Picture { name, svg, grown_to });
    }

    fn add_bars(&mut self, name: &str, drive: Option<usize>, bars: &Bars) {
        self.add(name, drive, Content::Bars(bars));
    }

    /// A plot that shows one drive at a time gives a picture for each, on their shared scales.
    fn add_plot(&mut self, name: &str, test: &TestLineup, drawing: &Drawing, names_drive: bool) {
        let shown = if drawing.mode == Mode::Switch { drawing.layers.len() } else { 1 };
        for (front, layer) in drawing.layers.iter().enumerate().take(shown) {
            let drive = (names_drive && drawing.mode == Mode::Switch).then_some(layer.drive);
            self.add(name, drive, Content::Plot { drawing, front, test: test.title() });
        }
    }

    fn add_item(&mut self, (listed, item): &(Listed, Item<'a>)) {
        let (lineup, name) = (self.lineup, &listed.name);
        let alone = (!lineup.is_comparison()).then_some(0);
        match *item {
            Item::Metric(test, metric) => {
                self.add_bars(name, alone, &bar_charts::ranking(lineup, test, metric))
            }
            Item::Chart(test, chart, series) if matches!(chart.kind, ChartKind::Bars(_)) => {
                self.add_bars(name, alone, &bar_charts::by_drive(lineup, test, chart, series));
            }
            Item::Chart(test, chart, series) => self.add_curves(name, test, chart, series),
            Item::Scatter(test, ref plot) => self.add_plot(name, test, &plot.lay_out(), false),
            Item::Arrays(ref arrays, test) => {
                arrays.iter().for_each(|array| {
                    self.add_bars(name, Some(array.0), &bar_charts::of_array(lineup, array, test))
                });
            }
        }
    }

    /// Colour tells the drives apart and a pattern two lines of each. Any more series get a picture each.
    fn add_curves(&mut self, name: &str, test: &'a TestLineup<'a>, chart: &'a Chart, series: Option<&str>) {
        let lineup = self.lineup;
        let names = series.map_or_else(|| figures::series_names(test, chart), |only| vec![only]);
        let overlay = |names: &[&str]| plots::overlay(lineup, test, chart, names, false).lay_out();
        match (figures::versions(test, chart).len(), series, names.len()) {
            (1, None, _) => self.add_plot(name, test, &plots::switching(lineup, test, chart).lay_out(), true),
            (.., 1) => self.add_plot(name, test, &overlay(&names), false),
            (.., 2) if chart.kind == ChartKind::Line => self.add_plot(name, test, &overlay(&names), false),
            _ => names
                .iter()
                .for_each(|one| self.add_plot(&format!("{name} {one}"), test, &overlay(&[one]), false)),
        }
    }
}

/// Every chart of the report's tests.
pub fn chart_pictures(results: &[Analysed], style: &Style) -> Result<Vec<Picture>> {
    Album::fill(results, style, |album| {
        let lineup = album.lineup;
        for test in &lineup.tests {
            let name = |id: &str| format!("{} {id}", test.name());
            if test.entries.len() > 1 || test.entries[0].test.charts.is_empty() {
                for metric in test.key_metrics() {
                    album.add_bars(&name(&metric.key), None, &bar_charts::ranking(lineup, test, metric));
                }
            }
            for (id, plot) in plots::plots(lineup, test).into_iter().chain(value::against_power(lineup, test))
            {
                album.add_plot(&name(&id), test, &plot.lay_out(), lineup.is_comparison());
            }
            for entry in &test.entries {
                for chart in &entry.test.charts {
                    let Some(bars) = bar_charts::own_bars(lineup, test, entry, chart) else { continue };
                    album.add_bars(&name(&chart.id), lineup.is_comparison().then_some(entry.drive), &bars);
                }
            }
        }
        Ok(())
    })
}

/// Each of `wanted` is a name from the catalogue, or several metrics with commas between them, for grouped bars.
pub fn named_pictures(results: &[Analysed], wanted: &[String], style: &Style) -> Result<Vec<Picture>> {
    Album::fill(results, style, |album| {
        let items = catalogue::items(album.lineup);
        for names in wanted {
            let chosen =
                names.split(',').map(|name| catalogue::find(&items, name)).collect::<Result<Vec<_>>>()?;
            if let [only] = chosen[..] {
                album.add_item(only);
                continue;
            }
            let refusal = |listed: &Listed| {
                Error::input(format!("`{}` cannot stand in one chart with the others", listed.name))
                    .fix("group only numbers of one unit, and give each other name a --metric of its own")
            };
            let mut metrics = Vec::new();
            for (listed, item) in &chosen {
                match *item {
                    Item::Metric(test, metric)
                        if metric.as_number().is_some() && listed.unit == chosen[0].0.unit =>
                    {
                        metrics.push((test, metric));
                    }
                    _ => return Err(refusal(listed)),
                }
            }
            let keys: Vec<&str> = metrics.iter().map(|(_, metric)| metric.key.as_str()).collect();
            let name = format!("{} {}", metrics[0].0.name(), keys.join(" and "));
            album.add_bars(
                &name,
                (!album.lineup.is_comparison()).then_some(0),
                &bar_charts::of_metrics(album.lineup, &metrics),
            );
        }
        Ok(())
    })
}
