//! `directory-copy`: a durable copy of a tree, and a read of its largest file.

use ssdlab_model::plan::Figure;
use ssdlab_model::result::{Activity, CopyFacts, Measurement, TestRun};
use ssdlab_model::units::{Bytes, thousands};

use super::{bars, finding};
use crate::{Axis, Chart, Metric, Scale, Series, TestAnalysis, Tone, Unit, series};

/// The source was the limit if the copy spent this share of its time waiting for it.
const SOURCE_LIMIT_PERCENT: f64 = 20.0;

pub(super) fn analyse(run: &TestRun, out: &mut TestAnalysis) {
    let [copy, read] = ["copy_write", "copy_read"].map(|id| run.done(id).last());
    let rate = |half: Option<&Measurement>| half.map(|half| half.stats.mb_per_s());
    let metric = |key, label, half: Option<&Measurement>| {
        Some(Metric::number(key, label, rate(half)?, Unit::MbPerS).audited(half?))
    };
    out.metrics.extend(metric("write_mb_per_s", "Directory copy, until durable", copy).map(Metric::headline));
    out.metrics.extend(metric("read_mb_per_s", "Reading the largest file", read));
    let names = ["Copy to the drive", "Read the largest file"].map(String::from).into();
    let speeds = bars(
        ("speed", "Copying and reading back"),
        ("Speed", Unit::MbPerS),
        names,
        vec![("Speed", vec![rate(copy), rate(read)])],
    );
    out.charts.push(copy.into_iter().chain(read).fold(speeds, Chart::audited));

    let Some(copy @ Measurement { activity: Activity::Copy(facts), .. }) = copy else { return };
    let seconds = copy.stats.elapsed.as_secs();
    out.metrics
        .push(Metric::number("copy_seconds", "Time until durable", seconds, Unit::Seconds).audited(copy));
    out.metrics.push(Metric::number("copied_bytes", "Copied", copy.stats.write.bytes as f64, Unit::Bytes));
    let waited = facts.source_wait.map(|wait| 100.0 * wait.as_secs() / seconds);
    if let Some(percent) = waited {
        out.metrics.push(Metric::flag(
            "source_limited",
            "The source was the limit",
            percent >= SOURCE_LIMIT_PERCENT,
        ));
    }
    out.findings.push(verdict(copy, facts, waited));
    if copy.samples.len() > 2 {
        out.charts.push(progress(copy));
    }
}

fn verdict(copy: &Measurement, facts: &CopyFacts, waited: Option<f64>) -> crate::Finding {
    let what = format!(
        "{} {} in {} {} takes {} until it is durable: {}.",
        if facts.modelled { "A modelled copy of" } else { "Copying" },
        Bytes(copy.stats.write.bytes).decimal(),
        thousands(facts.files),
        if facts.files == 1 { "file" } else { "files" },
        copy.stats.elapsed,
        Unit::MbPerS.display(copy.stats.mb_per_s())
    );
    match waited {
        Some(percent) if percent >= SOURCE_LIMIT_PERCENT => {
            let advice = if facts.source.is_some() {
                "; copy from a faster source, or leave `source` out"
            } else {
                ""
            };
            let doubt = format!(
                "That is inconclusive about the drive: {percent:.0}% of the time went on waiting for the source"
            );
            finding(Tone::Inconclusive, format!("{what} {doubt}{advice}."))
        }
        _ if facts.same_filesystem => finding(
            Tone::Neutral,
            format!("{what} The source is on the same drive, which also served the reads that no cache did."),
        ),
        Some(_) => finding(Tone::Neutral, format!("{what} The source was not the limit.")),
        None => finding(Tone::Neutral, what),
    }
}

fn progress(copy: &Measurement) -> Chart {
    let chart = Chart {
        id: "progress".to_owned(),
        title: "The copy, second by second (zero while it waits to be durable)".to_owned(),
        x: Axis::new("Time", Unit::Seconds, Scale::Linear),
        y: Axis::new("Data accepted", Unit::MbPerS, Scale::Linear),
        series: vec![Series { name: "Copy".to_owned(), points: series::by_time(copy, Figure::MbPerS, None) }],
        ..Chart::default()
    };
    chart.audited(copy)
}
