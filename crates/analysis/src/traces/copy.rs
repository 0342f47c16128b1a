//! `directory-copy`: a durable copy of a tree, and a read of its largest file.

use ssdlab_model::plan::Figure;
use ssdlab_model::result::{Activity, CopyFacts, Measurement};
use ssdlab_model::units::Bytes;

use super::facts::{CopiedFrom, CopyFact};
use crate::catalogue::{COPIED, COPY_TIME, OP_SPEED, SOURCE_LIMITED};
use crate::roles::Half;
use crate::{Axis, Chart, Metric, Roles, Series, TestAnalysis, Unit, series};

/// The source was the limit if the copy spent this share of its time waiting for it.
const SOURCE_LIMIT_PERCENT: f64 = 20.0;

pub(crate) fn analyse(roles: &Roles, out: &mut TestAnalysis) {
    let [copy, read] = [Half::Write, Half::Read].map(|half| roles.half_of_copy("copy", half));
    let rate = |half: Option<&Measurement>| half.map(|half| half.stats.mb_per_s());
    let metric =
        |op, label, half: Option<&Measurement>| Some(OP_SPEED.of(op).measured(label, rate(half)?, half?));
    out.metrics.extend(metric("write", "Directory copy, until durable", copy).map(Metric::headline));
    out.metrics.extend(metric("read", "Reading the largest file", read));
    let mut speeds = Series::new("Speed", Vec::new());
    for (x, half) in [(0.0, copy), (1.0, read)] {
        half.into_iter().for_each(|half| speeds.extend([(x, half.stats.mb_per_s())], half));
    }
    let names = ["Copy to the drive", "Read the largest file"];
    out.charts.push(Chart::bars("speed", "Copying and reading back", Axis::speed(), names).with([speeds]));

    let Some(copy @ Measurement { activity: Activity::Copy(facts), .. }) = copy else { return };
    let seconds = copy.stats.elapsed.as_secs();
    out.metrics.push(COPY_TIME.measured("Time until durable", seconds, copy));
    out.metrics.push(COPIED.number("Copied", copy.stats.write.bytes as f64));
    let waited = facts.source_wait.map(|wait| 100.0 * wait.as_secs() / seconds);
    if let Some(percent) = waited {
        out.metrics.push(SOURCE_LIMITED.flag("The source was the limit", percent >= SOURCE_LIMIT_PERCENT));
    }
    out.find(fact(copy, facts, waited), [OP_SPEED.of("write"), COPY_TIME, COPIED, SOURCE_LIMITED]);
    if copy.samples.len() > 2 {
        out.charts.push(progress(copy));
    }
}

fn fact(copy: &Measurement, facts: &CopyFacts, waited: Option<f64>) -> CopyFact {
    let source = match waited {
        Some(percent @ SOURCE_LIMIT_PERCENT..) => {
            CopiedFrom::Limiting { percent, is_users_own: facts.source.is_some() }
        }
        _ if facts.same_filesystem => CopiedFrom::SameDrive,
        Some(_) => CopiedFrom::FastEnough,
        None => CopiedFrom::Nowhere,
    };
    CopyFact {
        bytes: Bytes(copy.stats.write.bytes),
        files: facts.files,
        time: copy.stats.elapsed,
        speed: copy.stats.mb_per_s(),
        is_modelled: facts.modelled,
        source,
    }
}

fn progress(copy: &Measurement) -> Chart {
    let title = "The copy, second by second (zero while it waits to be durable)";
    let speeds = Series::new("Copy", series::by_time(copy, Figure::MbPerS, None)).audited(copy);
    Chart::new("progress", title, Axis::time(), Axis::linear("Data accepted", Unit::MbPerS)).with([speeds])
}
