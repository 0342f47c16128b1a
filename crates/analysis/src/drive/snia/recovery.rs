//! SNIA's host idle recovery and cross-stimulus recovery.

use ssdlab_model::plan::{Figure, Pick};
use ssdlab_model::result::{Measurement, Outcome, TestRun};

use crate::drive::curve::Curve;
use crate::drive::level::{Level, seconds, warn_not_steady};
use crate::drive::{chart, drawable, inconclusive, linear, mark, metric, say, series, speed_axis, time_axis};
use crate::series::by_time;
use crate::{Chart, ChartKind, MarkShape, Metric, TestAnalysis, Tone, Unit};

/// Levels within this share of each other are the same.
const SAME: f64 = 0.1;

pub(super) fn after_idle(run: &TestRun, out: &mut TestAnalysis) {
    let idle = |m: &Measurement| m.tag.at.get("idle").copied().unwrap_or_default();
    let iops = Pick { figure: Figure::Iops, ..Pick::default() };
    let bursts: Vec<&Measurement> = run.done("burst").collect();
    let continuous: Vec<&Measurement> = run.done("continuous").collect();
    let Some(base) = Metric::pooled("no_idle_iops", "Writes with no idle", &continuous, &iops) else {
        return;
    };
    let level = base.as_number().unwrap_or_default();
    let mut points = vec![(0.0, level)];
    out.metrics.push(base.headline());
    for group in bursts.chunk_by(|a, b| idle(a) == idle(b)) {
        let time = idle(group[0]);
        let label = format!("Writes between idles of {}", Unit::Seconds.display(time));
        // No idle precedes a group's first burst.
        let found = Metric::pooled(format!("idle_{time}s_iops"), label, &group[1..], &iops);
        points.extend(found.as_ref().and_then(Metric::as_number).map(|rate| (time, rate)));
        out.metrics.extend(found);
    }
    let without = Unit::Iops.display(level);
    match points[1..].iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
        None => inconclusive(out, "What idle time recovers", "no burst followed an idle"),
        Some(&(time, best)) if best > level * (1.0 + SAME) => {
            let (time, rate, gain) =
                (Unit::Seconds.display(time), Unit::Iops.display(best), Unit::Ratio.display(best / level));
            let text = format!(
                "The drive uses idle time: between idles of {time} it writes at {rate}, {gain} its {without} with none."
            );
            say(out, Tone::Strength, text);
        }
        Some(_) => say(
            out,
            Tone::Neutral,
            format!("Idle time recovers nothing: no idle lifts writes a tenth above {without}."),
        ),
    }
    let (mut clock, mut timeline) =
        (0.0, [series("Between idles", Vec::new()), series("No idle", Vec::new())]);
    for m in run.measurements.iter().filter(|m| m.outcome == Outcome::Done) {
        match m.tag.id.as_str() {
            "burst" => timeline[0].points.push((clock + m.stats.elapsed.as_secs(), m.stats.iops())),
            "continuous" => timeline[1].points.extend(seconds(m).map(|(at, rate)| (clock + at, rate))),
            _ => continue,
        }
        clock += m.stats.elapsed.as_secs() + if m.tag.id == "burst" { idle(m) } else { 0.0 };
    }
    let (y, marks) =
        (|| linear("Writes", Unit::Iops), vec![mark(format!("No idle {without}"), MarkShape::AtY(level))]);
    let by_idle = chart("by-idle", "IOPS by idle time", linear("Idle between bursts", Unit::Seconds), y());
    let by_time = chart("by-time", "IOPS through the test", time_axis(), y());
    let charts = [
        Chart { series: vec![series("Writes", points)], marks: marks.clone(), ..by_idle },
        Chart { kind: ChartKind::Scatter, series: timeline.into(), marks, ..by_time },
    ];
    out.charts
        .extend(charts.map(|plot| bursts.iter().chain(&continuous).fold(plot, |plot, m| plot.audited(m))));
}

pub(super) fn across_stimuli(run: &TestRun, out: &mut TestAnalysis) {
    const PHASES: [(&str, &str); 3] =
        [("before", "sequential_mb_per_s"), ("between", "random_mb_per_s"), ("after", "recovered_mb_per_s")];
    let mut plot = chart("phases", "Write speed through the three phases", time_axis(), speed_axis());
    let (mut clock, mut levels) = (0.0, Vec::new());
    for (phase, key) in PHASES.into_iter().filter_map(|(id, key)| Some((drawable(run, id)?, key))) {
        let points = by_time(phase, Figure::MbPerS, None).into_iter().map(|(at, speed)| (clock + at, speed));
        plot.series.push(series(&phase.tag.label, points.collect()));
        plot = plot.audited(phase);
        let curve = Curve::of_megabytes(phase);
        let length = curve.end().seconds;
        if phase.outcome == Outcome::Done {
            let level = Level::of(phase, &curve, None);
            out.metrics.push(metric(key, &phase.tag.label, level.mean, Unit::MbPerS, phase));
            if let Some(doubt) = level.doubt(None) {
                warn_not_steady(out, phase, &doubt, &[key]);
            }
            levels.push((level.mean, phase, curve, clock));
        }
        clock += length;
    }
    if let [(before, ..), (between, ..), (after, phase, curve, start)] = &levels[..] {
        let [was, fell, now] = [before, between, after].map(|speed| Unit::MbPerS.display(*speed));
        plot.marks.push(mark(format!("Before {was}"), MarkShape::AtY(*before)));
        let (end, goal) = (curve.end().seconds, before * (1.0 - SAME));
        let window = (end / 100.0).max(5.0).min(end);
        let is_back =
            |at: &f64| curve.rate(*at, at + 1.0) >= goal && curve.rate(*at, (at + window).min(end)) >= goal;
        match (0..end as u32).map(f64::from).find(is_back).filter(|_| *after >= goal) {
            Some(at) => {
                let label = "Sequential speed back after";
                out.metrics.push(metric("recovery_seconds", label, at, Unit::Seconds, phase).headline());
                plot.marks.push(mark("Recovered", MarkShape::AtX(start + at)));
                let when = if at > 0.0 {
                    format!("after {}", Unit::Seconds.display(at))
                } else {
                    "at once".to_owned()
                };
                let text = format!(
                    "After random writes at {fell}, sequential writes are back within 10% of their {was} {when}."
                );
                say(out, Tone::Neutral, text);
            }
            None => {
                let time = Unit::Seconds.display(end.round());
                let text = format!(
                    "After random writes at {fell}, sequential writes do not regain their {was} in {time}: they end at {now}."
                );
                say(out, Tone::Weakness, text);
            }
        }
    }
    out.charts.push(plot);
}
