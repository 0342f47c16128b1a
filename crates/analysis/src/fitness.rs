//! Flush latency wherever there are flushes, and whether it is fit for software that waits on them.

use serde::{Deserialize, Serialize};
use ssdlab_model::plan::{Figure, Pick};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Measurement, Outcome, Review, TargetKind, TestRun};

use crate::catalogue::{FIT_FOR_ETCD, FLUSH_LATENCY};
use crate::findings::Fact;
use crate::judge::{Trust, limits};
use crate::{Metric, Roles, TestAnalysis};

/// Even the fastest flash, in its single-level mode, takes about this long to program a page.
const FASTEST_PROGRAM_US: f64 = 100.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum FitnessFact {
    Etcd {
        p99_us: f64,
        is_fit: bool,
    },
    Ceph {
        iops: f64,
        class: FitnessClass,
    },
    /// Of one client, by `fdatasync`.
    Postgres {
        commits: f64,
        p99_us: f64,
        class: FitnessClass,
    },
    /// The figure passes, but the audit saw that the writes may not have reached a drive.
    Unproven {
        job: String,
    },
    /// Reads and writes together, at the smallest and at the largest block size.
    Yabs {
        small_block: f64,
        small_iops: f64,
        small_mb_per_s: f64,
        large_block: f64,
        large_mb_per_s: f64,
    },
    FlushTooFast {
        median_us: f64,
        /// The same test has judged the drive by those flushes.
        is_relied_on: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FitnessClass {
    Good,
    Marginal,
    Poor,
}

pub(crate) fn etcd(roles: &Roles, out: &mut TestAnalysis) {
    let p99 = |m| Metric::from_measurement("", "", m, Figure::Percentile(99.0), Some(Op::Flush));
    let Some(p99) = roles.last("commit").and_then(p99) else { return };
    let Some(p99_us) = p99.as_number() else { return };
    let is_fit = p99_us < *limits().etcd_flush_us;
    if is_fit && Trust::of(&p99).may_flatter {
        return out.find(FitnessFact::Unproven { job: "etcd".to_owned() }, [FLUSH_LATENCY.of("p99")]);
    }
    out.metrics
        .push(Metric { warnings: p99.warnings, ..FIT_FOR_ETCD.flag("Fit for etcd", is_fit).headline() });
    out.find(FitnessFact::Etcd { p99_us, is_fit }, [FLUSH_LATENCY.of("p99"), FIT_FOR_ETCD]);
}

pub(crate) fn ceph_journal(roles: &Roles, out: &mut TestAnalysis) {
    let is_one_at_a_time = |m: &&Measurement| {
        matches!(&m.activity, Activity::Workload(workload)
            if matches!(&workload.streams[..], [only] if only.threads == 1 && only.flush_every == Some(1)))
    };
    let rate = |m| Metric::from_measurement("", "", m, Figure::Iops, Some(Op::Write));
    let commits = roles.done("commit").find(is_one_at_a_time);
    let Some(rate) = commits.and_then(rate) else { return };
    let Some(iops) = rate.as_number() else { return };
    let class = match iops {
        _ if iops >= *limits().ceph_good_iops => FitnessClass::Good,
        _ if iops >= *limits().ceph_poor_iops => FitnessClass::Marginal,
        _ => FitnessClass::Poor,
    };
    let fact = match class != FitnessClass::Poor && Trust::of(&rate).may_flatter {
        true => FitnessFact::Unproven { job: "a Ceph journal".to_owned() },
        false => FitnessFact::Ceph { iops, class },
    };
    out.find(fact, out.key_of(commits));
}

/// The latency of all the test's flushes, unless it has such figures of its own.
pub(crate) fn add_flushes(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    let has_flushes =
        |m: &&Measurement| m.outcome == Outcome::Done && !m.tag.preparation && m.stats.flush.ios > 0;
    let flushing: Vec<&Measurement> = run.measurements.iter().filter(has_flushes).collect();
    let over = if flushing.len() > 1 { " over all steps" } else { "" };
    for (name, figure) in [("mean", Figure::MeanLatency), ("p99", Figure::Percentile(99.0))] {
        let key = FLUSH_LATENCY.of(name).to_string();
        if out.metric(&key).is_none() && !flushing.is_empty() {
            let pick = Pick { figure, op: Some(Op::Flush), ..Pick::default() };
            out.metrics.extend(Metric::pooled(key, format!("Flush latency{over}, {name}"), &flushing, &pick));
        }
    }
    let mut members = review.header.target.members.iter();
    // A drive with power-loss protection says that it has no volatile cache.
    let may_be_volatile = review.header.target.kind != TargetKind::Null
        && members.any(|member| member.identity.write_cache != Some(false));
    let median_us = flushing.into_iter().find_map(too_fast).filter(|_| may_be_volatile);
    if let Some(median_us) = median_us {
        let is_relied_on = out.findings.iter().any(|own| {
            matches!(
                own.fact,
                Fact::Fitness(
                    FitnessFact::Etcd { .. } | FitnessFact::Ceph { .. } | FitnessFact::Postgres { .. }
                )
            )
        });
        out.find(FitnessFact::FlushTooFast { median_us, is_relied_on }, [FLUSH_LATENCY.of("mean")]);
    }
}

/// Fast flushes are a reason to cut the power, until cuts have given the answer.
pub(crate) fn drop_settled_doubts(tests: &mut [TestAnalysis]) {
    let mut facts = tests.iter().flat_map(|test| &test.findings).map(|finding| &finding.fact);
    if facts.any(|fact| matches!(fact, Fact::PowerCut(cuts) if cuts.is_loss() || cuts.is_convincing())) {
        for test in tests {
            test.findings.retain(|own| !matches!(own.fact, Fact::Fitness(FitnessFact::FlushTooFast { .. })));
        }
    }
}

/// The median flush, if a write and its flush together were too short for flash to be programmed.
fn too_fast(measurement: &Measurement) -> Option<f64> {
    // A trace may flush with nothing to write, which is rightly instant.
    let Activity::Workload(workload) = &measurement.activity else { return None };
    let stats = &measurement.stats;
    let [write, flush] = [&stats.write, &stats.flush].map(|op| op.latency.percentile(50.0));
    let is_committing =
        workload.streams.iter().all(|stream| stream.flush_every.is_some() && stream.pause.is_none());
    let is_too_fast = (write? + flush?).as_micros() < FASTEST_PROGRAM_US;
    (is_committing && is_too_fast && !measurement.evidence.in_memory).then_some(flush?.as_micros())
}
