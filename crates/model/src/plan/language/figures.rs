//! Reads the metrics and charts that a test declares.

use std::collections::BTreeSet;

use super::fields::{Fields, choose};
use super::steps::Steps;
use super::unroll::{self, unroll};
use crate::error::{Error, Result};
use crate::plan::{
    ChartSpec, Combine, CoordinateUnit, Figure, MetricSpec, Pick, Plot, Presentation, SeriesSpec, Step,
};
use crate::request::Op;
use crate::text::suggest;

const PICK_KEYS: &[&str] = &["of", "at", "figure", "op", "stream", "peak"];
const CURVE_KEYS: &[&str] = &["x", "x_label", "x_unit", "log_x"];
const MAX_DECLARED: usize = 1000;

/// What a test's steps measure, against which its declarations are checked.
struct Measured<'a> {
    reader: &'a Steps,
    steps: Vec<&'a Step>,
}

pub(super) fn presentation(test: &Fields, reader: &Steps, steps: &[Step]) -> Result<Presentation> {
    let measured = Measured { reader, steps: Step::flatten(steps) };
    let mut presentation = Presentation::default();
    let metric_keys = ["key", "label", "combine", "percent_of", "headline"];
    for fields in unrolled(test, "metrics", "a metric", &[&metric_keys, PICK_KEYS, unroll::KEYS])? {
        presentation.metrics.push(metric(&fields, &measured, &presentation.metrics)?);
    }
    let chart_keys = ["id", "title", "kind", "log_y", "series"];
    for fields in
        unrolled(test, "charts", "a chart", &[&chart_keys, CURVE_KEYS, &PICK_KEYS[1..], unroll::KEYS])?
    {
        let chart = chart(&fields, &measured, presentation.charts.len())?;
        if presentation.charts.iter().any(|earlier| earlier.id == chart.id) {
            return Err(fields.error("id", format!("two charts have the id `{}`", chart.id), "rename one"));
        }
        presentation.charts.push(chart);
    }
    Ok(presentation)
}

fn unrolled(parent: &Fields, key: &str, what: &str, keys: &[&[&str]]) -> Result<Vec<Fields>> {
    let mut all = Vec::new();
    for table in parent.tables(key)? {
        table.allow(what, keys)?;
        all.extend(unroll(&table)?.into_iter().map(|turn| turn.fields));
        if all.len() > MAX_DECLARED {
            return Err(table
                .place
                .error(format!("there are more {key} than the limit of {MAX_DECLARED}"), "use fewer"));
        }
    }
    Ok(all)
}

fn metric(fields: &Fields, measured: &Measured<'_>, earlier: &[MetricSpec]) -> Result<MetricSpec> {
    let key = fields.name("key")?.ok_or_else(|| fields.missing("key", "\"random_read_iops\""))?;
    if earlier.iter().any(|metric| metric.key == key) {
        return Err(fields.error("key", format!("two metrics have the key `{key}`"), "rename one"));
    }
    let pick = pick(fields, &Pick { figure: figure_named_in(&key), ..Pick::default() }, measured)?;
    let percent_of = fields.name("percent_of")?;
    if let Some(base) = percent_of.as_deref().filter(|base| earlier.iter().all(|metric| metric.key != *base))
    {
        let advice = suggest(base, earlier.iter().map(|metric| metric.key.as_str()));
        return Err(fields.error("percent_of", format!("no earlier metric has the key `{base}`"), advice));
    }
    let ways = [
        ("together", Combine::Together),
        ("best", Combine::Best),
        ("worst", Combine::Worst),
        ("last", Combine::Last),
    ];
    Ok(MetricSpec {
        label: fields.prose("label")?.unwrap_or_else(|| key.replace('_', " ")),
        key,
        pick,
        combine: fields.choice("combine", &ways)?.unwrap_or_default(),
        percent_of,
        headline: fields.is_set("headline")?,
    })
}

/// So that a key never names one unit while its figure has another.
fn figure_named_in(key: &str) -> Figure {
    match key.strip_suffix("_us") {
        Some(rest) => rest.rsplit('_').find_map(|word| figure(word).ok()).unwrap_or(Figure::MeanLatency),
        None if key.ends_with("iops") => Figure::Iops,
        None => Figure::MbPerS,
    }
}

fn figure(text: &str) -> Result<Figure> {
    let percent = text.strip_prefix(['p', 'P']).and_then(|percent| percent.parse::<f64>().ok());
    match percent {
        Some(percent) if percent > 0.0 && percent < 100.0 => Ok(Figure::Percentile(percent)),
        _ => {
            let figures = [
                ("mb_per_s", Figure::MbPerS),
                ("iops", Figure::Iops),
                ("mean", Figure::MeanLatency),
                ("p99", Figure::Percentile(99.0)),
                ("max", Figure::MaxLatency),
            ];
            choose(text, "figure", &figures)
        }
    }
}

/// The keys that a chart may give once for all its series.
fn refine(fields: &Fields, usual: &Pick) -> Result<Pick> {
    let mut at = usual.at.clone();
    at.extend(fields.coordinates()?);
    Ok(Pick {
        id: String::new(),
        at,
        figure: fields.read("figure", figure)?.unwrap_or(usual.figure),
        op: fields.choice("op", &Op::ALL.map(|op| (op.name(), op)))?.or(usual.op),
        stream: fields.name("stream")?.or_else(|| usual.stream.clone()),
        peak: fields.flag("peak")?.unwrap_or(usual.peak),
    })
}

fn pick(fields: &Fields, usual: &Pick, measured: &Measured<'_>) -> Result<Pick> {
    let id = fields.name("of")?.ok_or_else(|| fields.missing("of", "\"the id of a step\""))?;
    measured.reader.check_id(&id).map_err(|error| fields.place_of("of").locate(error))?;
    fields.scope.spend(measured.steps.len() / 64, &fields.place)?;
    let pick = Pick { id, ..refine(fields, usual)? };
    if pick.peak && (pick.figure.is_latency() || pick.op.is_some() || pick.stream.is_some()) {
        let cause = "a peak is the speed of a whole workload";
        return Err(fields.error("peak", cause, "use figure `mb_per_s` or `iops`, with no `op` or `stream`"));
    }
    for name in pick.at.keys() {
        measured.check_coordinate(&pick.id, name).map_err(|error| fields.place_of("at").locate(error))?;
    }
    if let Some(name) = &pick.stream {
        measured.check_stream(&pick.id, name).map_err(|error| fields.place_of("stream").locate(error))?;
    }
    Ok(pick)
}

fn chart(fields: &Fields, measured: &Measured<'_>, index: usize) -> Result<ChartSpec> {
    let plot = plot(fields)?;
    let is_of_latency = matches!(plot, Plot::Percentiles | Plot::LatencyIops);
    let figure = if is_of_latency { Figure::MeanLatency } else { Figure::MbPerS };
    let usual = refine(fields, &Pick { figure, ..Pick::default() })?;
    let mut series: Vec<SeriesSpec> = Vec::new();
    for item in unrolled(fields, "series", "a series", &[&["name", "category"], PICK_KEYS, unroll::KEYS])? {
        let pick = pick(&item, &usual, measured)?;
        if let Plot::Curve { x, .. } = &plot {
            measured.check_coordinate(&pick.id, x).map_err(|error| fields.place_of("x").locate(error))?;
        }
        let unit = |figure: Figure| if figure.is_latency() { Figure::MeanLatency } else { figure };
        let fits = match plot {
            Plot::Position => pick.figure == Figure::MbPerS,
            Plot::Time => {
                !matches!(pick.figure, Figure::Percentile(percent) if percent != 50.0 && percent != 99.0)
                    && pick.stream.is_none()
            }
            _ => !is_of_latency || pick.figure.is_latency(),
        };
        if !fits || series.first().is_some_and(|first| unit(first.pick.figure) != unit(pick.figure)) {
            let advice = "give its series one unit; by time there are no streams and no percentiles but p50 and p99, by position only mb_per_s";
            return Err(item.place.error("this chart cannot draw that figure", advice));
        }
        if plot == Plot::Time {
            let place = if item.has("op") { item.place_of("op") } else { fields.place_of("op") };
            measured.check_by_time(&pick).map_err(|error| place.locate(error))?;
        }
        let name = item.prose("name")?.unwrap_or_else(|| pick.id.replace('_', " "));
        series.push(SeriesSpec { name, category: item.prose("category")?, pick });
    }
    if !fields.has("series") {
        return Err(fields.missing("series", "[{ of = \"the id of a step\", name = \"Read\" }]"));
    }
    let id = fields.name("id")?.unwrap_or_else(|| format!("chart-{}", index + 1));
    Ok(ChartSpec {
        title: fields.prose("title")?.unwrap_or_else(|| id.clone()),
        id,
        log_y: fields.flag("log_y")?.unwrap_or(is_of_latency),
        plot,
        series,
    })
}

fn plot(fields: &Fields) -> Result<Plot> {
    let kinds = [
        ("bars", Some(&Plot::Bars)),
        ("curve", None),
        ("time", Some(&Plot::Time)),
        ("position", Some(&Plot::Position)),
        ("percentiles", Some(&Plot::Percentiles)),
        ("latency-iops", Some(&Plot::LatencyIops)),
    ];
    let implied = if fields.has("x") { None } else { Some(&Plot::Bars) };
    if let Some(plot) = fields.choice("kind", &kinds)?.unwrap_or(implied) {
        return match CURVE_KEYS.iter().find(|key| fields.has(key)) {
            Some(key) => Err(fields.error(key, format!("only a curve has `{key}`"), "remove it, or `kind`")),
            None => Ok(plot.clone()),
        };
    }
    let mut plot = Plot::curve(&fields.name("x")?.ok_or_else(|| fields.missing("x", "\"qd\""))?);
    if let Plot::Curve { label, unit, log, .. } = &mut plot {
        let units = [
            ("plain", CoordinateUnit::Plain),
            ("bytes", CoordinateUnit::Bytes),
            ("seconds", CoordinateUnit::Seconds),
            ("percent", CoordinateUnit::Percent),
        ];
        *label = fields.prose("x_label")?.unwrap_or_else(|| label.clone());
        *unit = fields.choice("x_unit", &units)?.unwrap_or(*unit);
        *log = fields.flag("log_x")?.unwrap_or(*log);
    }
    Ok(plot)
}

impl Measured<'_> {
    fn with_id(&self, id: &str) -> impl Iterator<Item = &Step> {
        self.steps.iter().copied().filter(move |step| step.tag().is_some_and(|tag| tag.id == id))
    }

    fn check_coordinate(&self, id: &str, name: &str) -> Result<()> {
        let swept = self.with_id(id).filter_map(Step::tag).flat_map(|tag| tag.at.keys().map(String::as_str));
        let known: BTreeSet<&str> = swept.chain(["round", "span"]).collect();
        // The halves of a copy or a verification have ids of their own, and the step's coordinates.
        if known.contains(name) || self.with_id(id).next().is_none() {
            return Ok(());
        }
        Err(Error::input(format!("`{id}` has no coordinate `{name}`")).fix(suggest(name, known)))
    }

    /// Each second counts reads, writes and trims apart, but has one latency for them all.
    fn check_by_time(&self, pick: &Pick) -> Result<()> {
        let Some(op) = pick.op else { return Ok(()) };
        let streams = || self.with_id(&pick.id).flat_map(Step::streams);
        let is_replay = self.with_id(&pick.id).any(|step| matches!(step, Step::Replay { .. }));
        let is_mixed = is_replay || streams().flat_map(|stream| &stream.mix).any(|access| access.op != op);
        let (id, name) = (&pick.id, op.name());
        let (cause, advice) = match op {
            Op::Flush => ("flushes are not recorded by time".to_owned(), "chart them as bars or percentiles"),
            _ if streams().next().is_some() && !streams().any(|stream| stream.does(op)) => {
                (format!("`{id}` has no {name}s to draw"), "change `op`, or leave it out")
            }
            Op::Trim if pick.figure == Figure::MbPerS => {
                ("trims move no data, so they have no speed".to_owned(), "use figure = \"iops\"")
            }
            _ if pick.figure.is_latency() && is_mixed => (
                format!("by time, the latency of the {name}s of `{id}` is not kept apart from the rest"),
                "leave `op` out, or chart percentiles",
            ),
            _ => return Ok(()),
        };
        Err(Error::input(cause).fix(advice))
    }

    fn check_stream(&self, id: &str, name: &str) -> Result<()> {
        let streams = self.with_id(id).map(Step::streams).find(|streams| !streams.is_empty());
        let known = || streams.into_iter().flatten().map(|stream| stream.name.as_str());
        if known().any(|stream| stream == name) {
            return Ok(());
        }
        Err(Error::input(format!("`{id}` has no stream named `{name}`")).fix(suggest(name, known())))
    }
}
