//! Charts as standalone pictures.

use std::collections::HashSet;

use ssdlab_analysis::Analysed;

use super::chart::{Bars, Drawing, HEIGHT, Mode, WIDTH, clip, text_width};
use super::flag::Flag;
use super::lineup::{Lineup, dotted};
use super::markup::{escape, slug, unique};
use super::{figures, theme, value};

const MARGIN: f64 = 24.0;
const PLOT_LEFT: f64 = MARGIN + 52.0;
const FULL_WIDTH: f64 = PLOT_LEFT + WIDTH + 40.0;
const TEXT_WIDTH: f64 = FULL_WIDTH - 2.0 * MARGIN;
const NAME_WIDTH: f64 = 290.0;
const STYLE: &str =
    "text { font-size: 12px; fill: var(--ink); } .title { font-size: 18px; font-weight: bold; }
.soft { fill: var(--soft); } .strong { font-weight: bold; } .flags { fill: var(--origin); font-weight: bold; }
.whisker { stroke: var(--ink); stroke-width: 1.5px; }";

/// Every chart of the report as a safe file stem and a standalone SVG. A plot that the page shows for one
/// drive at a time gives a picture for each drive, on their shared scales.
pub fn chart_pictures(results: &[Analysed]) -> Vec<(String, String)> {
    let lineup = Lineup::new(results);
    let (mut pictures, mut taken) = (Vec::new(), HashSet::new());
    for across in &lineup.tests {
        let mut add = |id: &str, drive: Option<usize>, svg: String| {
            let drive =
                drive.filter(|_| lineup.is_comparison()).map_or("", |drive| &lineup.drives[drive].name);
            let stem = slug(&format!("{} {id} {drive}", across.entries[0].test.name));
            pictures.push((unique(if stem.is_empty() { "chart".to_owned() } else { stem }, &mut taken), svg));
        };
        let mut plots = figures::plots(&lineup, across);
        if across.entries.len() > 1 || across.entries[0].test.charts.is_empty() {
            for metric in across.key_metrics() {
                add(&metric.key, None, bars(&figures::ranking(&lineup, across, metric)));
            }
        }
        plots.extend(value::against_power(&lineup, across));
        for (id, drawing) in plots.iter().map(|(id, plot)| (id, plot.lay_out())) {
            if drawing.mode == Mode::Switch {
                for (front, layer) in drawing.layers.iter().enumerate() {
                    add(id, Some(layer.drive), plot(&drawing, front, across.title()));
                }
            } else {
                add(id, None, plot(&drawing, 0, across.title()));
            }
        }
        for entry in &across.entries {
            for (id, chart) in figures::own_bars(&lineup, across, entry) {
                add(&id, Some(entry.drive), bars(&chart));
            }
        }
    }
    pictures
}

/// A picture that is filled from the top down.
struct Canvas {
    svg: String,
    y: f64,
}

impl Canvas {
    fn new(title: &str, subtitle: &str, flags: &[Flag]) -> Self {
        let mut canvas = Self { svg: format!("<title>{}</title>", escape(title)), y: MARGIN - 4.0 };
        canvas.line("title", &clip(title, TEXT_WIDTH / 1.55), &[]);
        canvas.y += 2.0;
        canvas.line("soft", subtitle, flags);
        canvas
    }

    fn text(&mut self, class: &str, x: f64, anchor: &str, text: &str, flags: &[Flag]) {
        let (y, text) = (self.y, escape(text));
        let flags = if flags.is_empty() {
            String::new()
        } else {
            format!(r#" <tspan class="flags">{}</tspan>"#, escape(&bracketed(flags)))
        };
        self.svg += &format!(
            r#"<text class="{class}" x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{text}{flags}</text>"#
        );
    }

    /// The text gives way to the flags, which must never be cut.
    fn line(&mut self, class: &str, text: &str, flags: &[Flag]) {
        self.y += 18.0;
        self.text(class, MARGIN, "start", &clip(text, TEXT_WIDTH - text_width(&bracketed(flags))), flags);
    }

    fn finish(mut self, note: &str) -> String {
        self.y += 22.0;
        self.text("soft", MARGIN, "start", note, &[]);
        self.text("soft", FULL_WIDTH - MARGIN, "end", "ssdlab", &[]);
        let (height, style) = (self.y + 16.0, theme::in_light(&[STYLE, theme::CHART_STYLE].concat()));
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{FULL_WIDTH}" height="{height}" viewBox="0 0 {FULL_WIDTH} {height}" font-family="Helvetica, Arial, 'Liberation Sans', sans-serif"><style>{style}</style><rect width="100%" height="100%" fill="#fff"/>{}</svg>"##,
            self.svg
        )
    }
}

fn bracketed(flags: &[Flag]) -> String {
    flags.iter().map(|flag| format!("[{}]", flag.text)).collect::<Vec<_>>().join(" ")
}

fn plot(drawing: &Drawing, front: usize, test: &str) -> String {
    let layer = &drawing.layers[front];
    let mut canvas = match drawing.mode {
        Mode::Switch => Canvas::new(&drawing.title, &dotted(&[test, &layer.name]), &layer.flags),
        _ => Canvas::new(&drawing.title, test, &drawing.shared_flags()),
    };
    let mut x = FULL_WIDTH;
    canvas.y += 4.0;
    for key in drawing.key(front) {
        let name = clip(&key.name, 400.0);
        let width = 40.0 + text_width(&name) + text_width(&bracketed(&key.flags));
        if x + width > FULL_WIDTH - MARGIN {
            (x, canvas.y) = (MARGIN, canvas.y + 19.0);
        }
        let (class, y) = (&key.class, canvas.y - 4.0);
        canvas.svg += &format!(
            r#"<g class="data"><path class="line {class}" style="stroke-width:3px" d="M{x:.0} {y}h17"/></g>"#
        );
        canvas.text("", x + 24.0, "start", &name, &key.flags);
        x += width;
    }
    let top = canvas.y + 40.0 + drawing.headroom;
    canvas.svg += &format!(
        r#"<svg class="area" x="{PLOT_LEFT}" y="{top}" width="{WIDTH}" height="{HEIGHT}" overflow="visible">{}</svg>"#,
        drawing.area(front)
    );
    canvas.y = top + HEIGHT + 36.0;
    canvas.finish(layer.thinned.as_deref().unwrap_or_default())
}

fn bars(chart: &Bars) -> String {
    let mut canvas = Canvas::new(&chart.title, &chart.subtitle, &chart.flags);
    let name_width = chart.all().map(|bar| text_width(&bar.name)).fold(0.0, f64::max).min(NAME_WIDTH);
    let after =
        chart.all().map(|bar| text_width(&bar.text) + text_width(&bracketed(&bar.flags))).fold(0.0, f64::max);
    let left = MARGIN + name_width + 10.0;
    let length = (FULL_WIDTH - MARGIN - left - after - 12.0).max(100.0);
    canvas.y += 8.0;
    for group in &chart.groups {
        if !group.heading.is_empty() {
            canvas.y += 8.0;
            canvas.line("soft strong", &group.heading, &[]);
        }
        for bar in &group.bars {
            canvas.y += 25.0;
            let (class, top, at) =
                (&bar.class, canvas.y - 14.0, |value: &f64| left + chart.share(value) * length);
            let mut end = at(&bar.value);
            canvas.svg += &format!(
                r#"<rect class="{class}" fill="currentColor" x="{left:.0}" y="{top}" width="{:.1}" height="20"/>"#,
                (end - left).max(1.0)
            );
            if let Some((low, high)) = &bar.interval {
                end = at(high);
                canvas.svg += &format!(
                    r#"<path class="whisker" d="M{:.1} {}v8m0-4H{end:.1}m0-4v8"/>"#,
                    at(low),
                    top + 6.0
                );
            }
            let weight = if bar.drive == Some(0) { "strong" } else { "" };
            canvas.text(weight, left - 10.0, "end", &clip(&bar.name, NAME_WIDTH), &[]);
            canvas.text(weight, end + 6.0, "start", &bar.text, &bar.flags);
        }
    }
    canvas.y += 6.0;
    canvas.finish(if chart.has_intervals() {
        ssdlab_analysis::compare::Basis::Repeats.explanation()
    } else {
        ""
    })
}
