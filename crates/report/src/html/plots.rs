//! The curves and scatter plots of a test: overlaid, or switching between drives.

use std::borrow::Cow;

use ssdlab_analysis::{Axis, Chart, ChartKind, Series};

use super::chart::{Curve, Layer, Mode, Plot, Stroke};
use super::figures::{FEW_POINTS, charts, is_overlaid, plot_id, series_names, versions};
use super::theme::series_class;
use crate::lineup::{Entry, Lineup, TestLineup};

/// Each with an id.
pub(super) fn plots<'a>(lineup: &'a Lineup, test: &'a TestLineup) -> Vec<(String, Plot<'a>)> {
    let of_chart = |chart: &'a Chart| match is_overlaid(test, chart) {
        true => {
            let names = series_names(test, chart).into_iter();
            names
                .map(|name| (plot_id(test, chart, name), overlay(lineup, test, chart, &[name], true)))
                .collect()
        }
        false => vec![(chart.id.clone(), switching(lineup, test, chart))],
    };
    charts(test)
        .into_iter()
        .filter(|chart| !matches!(chart.kind, ChartKind::Bars(_)))
        .flat_map(of_chart)
        .collect()
}

/// One drive at a time, with all its series and the levels that were found in them.
pub(super) fn switching<'a>(lineup: &'a Lineup, test: &'a TestLineup, chart: &'a Chart) -> Plot<'a> {
    let names = series_names(test, chart);
    let layers = versions(test, chart).into_iter().map(|(entry, own)| {
        let colour = |index| if names.len() == 1 { lineup.colour(entry.drive) } else { series_class(index) };
        let curves = own.series.iter().enumerate().map(|(index, series)| curve(own, series, colour(index)));
        let levels = (!own.levels.is_empty()).then(|| Curve {
            name: "Levels found",
            class: Curve::LEVELS.to_owned(),
            stroke: Stroke::Line,
            points: own.levels.as_slice().into(),
        });
        layer(lineup, entry, own, curves.chain(levels).collect())
    });
    plot(test, chart, &names, Mode::Switch, layers.collect())
}

/// One or two of the series, of all drives at once, each in its drive's colour.
pub(super) fn overlay<'a>(
    lineup: &'a Lineup,
    test: &'a TestLineup,
    chart: &'a Chart,
    names: &[&str],
    has_marks: bool,
) -> Plot<'a> {
    let layers = versions(test, chart).into_iter().filter_map(|(entry, own)| {
        let curves = names.iter().enumerate().filter_map(|(index, name)| {
            let pattern = match (index, names.len()) {
                (0, 1) if entry.unlike.is_some() => " dashed",
                (0, _) => "",
                _ => Curve::SECOND,
            };
            let series = own.series.iter().find(|series| series.name == *name)?;
            Some(curve(own, series, lineup.colour(entry.drive) + pattern))
        });
        let layer = layer(lineup, entry, own, curves.collect());
        (!layer.curves.is_empty())
            .then_some(Layer { marks: if has_marks { layer.marks } else { &[] }, ..layer })
    });
    let mut layers: Vec<Layer> = layers.collect();
    // Large dots would outweigh another drive's cloud.
    if layers.iter().flat_map(|layer| &layer.curves).any(|curve| curve.stroke == Stroke::Cloud) {
        layers.iter_mut().flat_map(|layer| &mut layer.curves).for_each(|curve| curve.stroke = Stroke::Cloud);
    }
    plot(test, chart, names, Mode::Overlay, layers)
}

fn plot<'a>(
    test: &TestLineup,
    chart: &Chart,
    names: &[&str],
    mode: Mode,
    layers: Vec<Layer<'a>>,
) -> Plot<'a> {
    let reach = versions(test, chart).iter().filter_map(|(_, chart)| chart.y.reach).reduce(f64::max);
    let title = match names {
        [only] if chart.lost_series || series_names(test, chart).len() > 1 => {
            format!("{}: {only}", chart.title)
        }
        _ => chart.title.clone(),
    };
    Plot { title, mode, x: chart.x.clone(), y: Axis { reach, ..chart.y.clone() }, layers }
}

fn layer<'a>(lineup: &'a Lineup, entry: &Entry, chart: &'a Chart, curves: Vec<Curve<'a>>) -> Layer<'a> {
    let left_out = chart.left_out.iter().filter(|(name, _)| curves.iter().any(|curve| curve.name == name));
    Layer {
        left_out: left_out.map(|(_, count)| count).sum(),
        drive: entry.drive,
        name: &lineup.drives[entry.drive].name,
        colour: lineup.colour(entry.drive),
        flags: entry.flags_among_others(&chart.warnings),
        curves,
        marks: &chart.marks,
    }
}

fn curve<'a>(chart: &Chart, series: &'a Series, class: String) -> Curve<'a> {
    let stroke = match (chart.kind == ChartKind::Scatter, series.points.len() <= FEW_POINTS) {
        (true, true) => Stroke::Dots,
        (true, false) => Stroke::Cloud,
        (false, true) => Stroke::Beads,
        (false, false) => Stroke::Line,
    };
    Curve { name: &series.name, class, stroke, points: Cow::Borrowed(&series.points) }
}
