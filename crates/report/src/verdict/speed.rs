//! The best speeds that any of a drive's tests found: the figures to set against the box.

use ssdlab_analysis::findings::{CacheFact, Fact};
use ssdlab_analysis::{Tone, Unit};
use ssdlab_model::plan::{Access, Stream};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Outcome};
use ssdlab_model::units::Bytes;

use super::{Claim, Figure, Subject};

/// A request of this size is spread over the drive's flash even when it comes alone.
const FILLS_THE_DRIVE: Bytes = Bytes::mib(1);

/// What a test sent in one of its measurements.
#[derive(Clone, Copy)]
struct Load<'a> {
    stream: &'a Stream,
    access: &'a Access,
}

impl Load<'_> {
    fn is_sequential(self) -> bool {
        !self.access.random && self.access.size >= Bytes::kib(64)
    }

    fn is_small_and_random(self) -> bool {
        self.access.random && self.access.size == Bytes::kib(4)
    }

    fn is_alone(self) -> bool {
        self.stream.depth * self.stream.threads == 1
    }
}

/// One for each measurement of the figure's test that does `op`; `None` unless it did only that, flat out, with data
/// that does not compress.
fn loads<'a>(subject: Subject<'a>, figure: &Figure<'a>, op: Op) -> Vec<Option<Load<'a>>> {
    let review = &subject.result().review;
    let runs = review.runs.iter().filter(|run| review.test_of(run).name == figure.entry.test.name);
    let measured =
        runs.flat_map(|run| &run.measurements).filter(|m| m.outcome == Outcome::Done && !m.tag.preparation);
    let workloads = measured.filter_map(|measurement| match &measurement.activity {
        Activity::Workload(workload) | Activity::Imported { workload: Some(workload), .. } => Some(workload),
        _ => None,
    });
    let load = |streams: &'a [Stream]| match streams {
        [stream @ Stream { rate: None, pause: None, flush_every: None, .. }]
            if stream.data.compressible_percent() == 0 =>
        {
            let [access] = &stream.mix[..] else { return None };
            Some(Load { stream, access })
        }
        _ => None,
    };
    let doing = workloads.filter(|workload| workload.streams.iter().any(|stream| stream.does(op)));
    doing.map(|workload| load(&workload.streams)).collect()
}

/// The figures with these keys from tests that sent such a load. `{}` stands for the operation. A key that begins
/// with it says nothing of the load, so then the test must have sent no other.
fn candidates<'a>(
    subject: Subject<'a>,
    op: Op,
    keys: &[&str],
    is_wanted: fn(Load) -> bool,
) -> Vec<Figure<'a>> {
    let mut found = Vec::new();
    for key in keys {
        let is_vague = ["{}_mb_per_s", "{}_iops", "{}_mean_us"].contains(key);
        found.extend(subject.figures(&key.replace("{}", op.name())).filter(|figure| {
            let wanted: Vec<bool> =
                loads(subject, figure, op).iter().map(|load| load.is_some_and(is_wanted)).collect();
            wanted.contains(&true) && !(is_vague && wanted.contains(&false))
        }));
    }
    found
}

/// The first of those that are as fast as any. A figure that may be inflated counts only if there is no other.
fn fastest(mut figures: Vec<Figure>) -> Option<Figure> {
    if !figures.iter().all(Figure::may_be_inflated) {
        figures.retain(|figure| !figure.may_be_inflated());
    }
    let most = figures.iter().map(|figure| figure.value).fold(0.0, f64::max);
    figures.into_iter().find(|figure| figure.value >= most * 0.999)
}

pub(super) fn fastest_sequential(subject: Subject, op: Op) -> Option<Figure> {
    const KEYS: [&str; 7] = [
        "sequential_{}_mb_per_s",
        "best_{}_mb_per_s",
        "sequential_{}_incompressible_mb_per_s",
        "seq_{}_mb_per_s",
        "fresh_{}_mb_per_s",
        "{}_mb_per_s",
        "cached_mb_per_s",
    ];
    fastest(candidates(subject, op, &KEYS, |load| load.is_sequential()))
}

pub(super) fn fastest_random(subject: Subject, op: Op) -> Option<Figure> {
    let keys = ["random_{}_iops", "best_{}_iops", "{}_iops"];
    fastest(candidates(subject, op, &keys, |load| load.is_small_and_random() && !load.is_alone()))
}

/// How long one small read takes when nothing else is queued, in microseconds, and the figure that shows it.
pub(super) fn lone_read(subject: Subject) -> Option<(f64, Figure)> {
    let keys = ["{}_mean_us", "{}_qd1_iops", "{}_iops"];
    let figures = candidates(subject, Op::Read, &keys, |load| load.is_small_and_random() && load.is_alone());
    let figure = figures
        .into_iter()
        .filter(|figure| figure.value > 0.0)
        .min_by_key(|figure| !figure.metric.warnings.is_empty())?;
    Some((if figure.metric.unit == Unit::Iops { 1e6 / figure.value } else { figure.value }, figure))
}

/// The four that a box prints, as far as they were measured.
pub(crate) fn box_figures(subject: Subject) -> Vec<Figure> {
    let ops = [Op::Read, Op::Write];
    let sequential = ops.map(|op| fastest_sequential(subject, op));
    sequential.into_iter().chain(ops.map(|op| fastest_random(subject, op))).flatten().collect()
}

pub(super) fn sequential(subject: Subject) -> Option<Claim> {
    let figures: Vec<(Op, Figure)> = [Op::Read, Op::Write]
        .into_iter()
        .filter_map(|op| Some((op, fastest_sequential(subject, op)?)))
        .collect();
    let speeds: Vec<String> = figures
        .iter()
        .map(|(op, figure)| format!("{}s at up to {}", op.name(), figure.metric.display()))
        .collect();
    let is_light = |(op, figure): &(Op, Figure)| {
        let mut sequential =
            loads(subject, figure, *op).into_iter().flatten().filter(|load| load.is_sequential());
        sequential.all(|load| load.is_alone() && load.access.size < FILLS_THE_DRIVE)
    };
    let (last_op, last) = figures.last()?;
    let after_cache = subject.findings().find_map(|found| match found.finding.fact {
        Fact::Cache(CacheFact::Ends { after, is_file_based: false, .. }) => Some(after),
        _ => None,
    });
    let opening =
        if subject.result().review.header.target.kind.is_file_based() { "Through a file, it" } else { "It" };
    let speeds = speeds.join(" and ");
    let text = match () {
        () if figures.iter().any(|(_, figure)| figure.may_be_inflated()) => {
            format!("It seems that it {speeds}, but the audit doubts that this is the drive's own speed.")
        }
        () if figures.iter().all(is_light) => {
            format!(
                "{opening} {speeds} with one request at a time. Makers rate drives with many, as the test `peak` does."
            )
        }
        () if *last_op == Op::Write && after_cache.is_some_and(|after| after < 0.9 * last.value) => {
            format!("{opening} {speeds}, though it writes that fast only while its cache lasts.")
        }
        () => format!("{opening} {speeds}."),
    };
    Some(
        figures
            .into_iter()
            .map(|(_, figure)| figure)
            .fold(Claim::new("Speed", Tone::Neutral, text), Claim::resting_on),
    )
}

pub(super) fn random(subject: Subject) -> Option<Claim> {
    let lone = lone_read(subject);
    let deep: Vec<(Op, Figure)> =
        [Op::Read, Op::Write].into_iter().filter_map(|op| Some((op, fastest_random(subject, op)?))).collect();
    let rates: Vec<String> =
        deep.iter().map(|(op, figure)| format!("{} in {}s", figure.metric.display(), op.name())).collect();
    let sentences = [
        lone.map(|(micros, _)| {
            format!("A random 4 KiB read takes {} on its own.", Unit::Microseconds.display(micros))
        }),
        (!deep.is_empty()).then(|| format!("With many at once, it reaches {}.", rates.join(" and "))),
    ];
    let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let figures =
        lone.map(|(_, figure)| figure).into_iter().chain(deep.into_iter().map(|(_, figure)| figure));
    (!text.is_empty())
        .then(|| figures.fold(Claim::new("Small requests", Tone::Neutral, text), Claim::resting_on))
}
