//! Results as the JSON that `--json` prints.

use serde_json::{Map, Value, json};
use ssdlab_analysis::check::Answer;
use ssdlab_analysis::{Analysed, Finding, TestAnalysis, Warning, warnings};
use ssdlab_model::request::Op;
use ssdlab_model::result::percentile_us;
use ssdlab_model::result::{
    Activity, Event, Latency, Measurement, OpStats, Origin, Outcome, Stats, Status, TestRun,
};
use ssdlab_model::units::{mb_per_s, per_second};

use crate::words::check::in_full;
use crate::words::{Words, each};

pub(super) const PERCENTILES: [f64; 5] = [50.0, 95.0, 99.0, 99.9, 99.99];

pub fn review_json(analysed: &Analysed) -> Value {
    let review = &analysed.review;
    let header = &review.header;
    let mut tests = Map::new();
    for (index, (test, planned)) in analysed.tests.iter().zip(&header.plan.tests).enumerate() {
        let runs: Vec<&TestRun> = review.runs.iter().filter(|run| run.test == index).collect();
        let mut document = test_json(test, &runs);
        document["params"] = json!(planned.params);
        tests.insert(test.name.clone(), document);
    }
    let before = review.runs.iter().map(|run| &run.health_before).find(|health| !health.is_empty());
    let after = review.runs.iter().map(|run| &run.health_after).rfind(|health| !health.is_empty());
    let mut document = json!({
        "drive": header.label,
        "simulated": review.is_simulated(),
        "complete": review.is_complete(),
        "tests": tests,
        "plan": header.plan.name,
        "repeats": header.plan.repeats,
        "seed": header.seed,
        "started": header.started,
        "resumes": review.resumes,
        "ssdlab": header.ssdlab,
        "notes": header.notes,
        "target": header.target,
        "system": header.system,
        "health": { "before": before, "after": after },
    });
    if let Origin::Imported { tool } = &header.origin {
        document["imported_from"] = json!(tool);
    }
    if let Some(batch) = header.batch {
        document["batch"] = json!(batch);
    }
    if !header.limits.is_empty() {
        extend(
            &mut document,
            crate::qualification::outcome_json(&ssdlab_analysis::qualify::Standing::of(analysed)),
        );
    }
    if let Some(check) = &analysed.check {
        let answers: Value =
            check.answers.iter().map(|answer| (answer.question, answer_json(answer))).collect();
        let mut first = json!({ "verdict": check.verdict(), "text": check.words(), "answers": answers });
        extend(&mut first, document);
        return first;
    }
    document
}

fn answer_json(answer: &Answer) -> Value {
    let metrics = answer
        .metrics
        .iter()
        .map(|(key, value)| (*key, metric_value(ssdlab_analysis::Value::Number(*value))));
    json!({ "verdict": answer.verdict(), "text": in_full(answer), "metrics": metrics.collect::<Value>() })
}

fn test_json(test: &TestAnalysis, runs: &[&TestRun]) -> Value {
    let mut document = match &test.status {
        Status::Done => json!({ "status": "done" }),
        Status::Pending => json!({ "status": "pending" }),
        Status::Skipped(reason) => json!({ "status": "skipped", "reason": reason }),
        Status::Failed(reason) => json!({ "status": "failed", "reason": reason }),
    };
    let by_key = |value: &dyn Fn(&ssdlab_analysis::Metric) -> Option<Value>| -> Value {
        test.metrics.iter().filter_map(|metric| Some((metric.key.clone(), value(metric)?))).collect()
    };
    let events = || runs.iter().flat_map(|run| &run.events);
    let mut erase_methods: Vec<_> = events()
        .flat_map(|event| if let Event::Erased { methods } = event { &methods[..] } else { &[] })
        .collect();
    erase_methods.dedup();
    let measurements = runs.iter().flat_map(|run| run.measurements.iter().map(|m| step_json(m, run.repeat)));
    extend(
        &mut document,
        json!({
            "metrics": by_key(&|metric| Some(metric_value(metric.value))),
            "warnings": warnings_json(&test.warnings),
            "metric_warnings": by_key(&|metric| (!metric.warnings.is_empty()).then(|| json!(metric.codes()))),
            "metric_repeats": by_key(&|metric| (metric.repeats.len() > 1).then(|| json!(metric.repeats))),
            "not_checked": each(&test.not_checked),
            "title": test.title,
            "findings": test.findings.iter().map(finding_json).collect::<Value>(),
            "labels": test.labels,
            "notes": each(&test.notes),
            "erase_methods": erase_methods,
            "rounds": events().filter(|event| matches!(event, Event::Rounds { .. })).collect::<Vec<_>>(),
            "measurements": measurements.collect::<Vec<_>>(),
        }),
    );
    document
}

fn finding_json(finding: &Finding) -> Value {
    json!({ "id": finding.id(), "tone": finding.tone(), "text": finding.words(), "metrics": finding.metrics })
}

pub(crate) fn warnings_json(warnings: &[Warning]) -> Value {
    let one = |warning: &Warning| {
        let mut document = json!({ "code": warning.code(), "message": warning.words() });
        if !warning.measurements.is_empty() {
            document["measurements"] = json!(warning.measurements);
        }
        document
    };
    warnings.iter().map(one).collect()
}

/// Counts are printed without a fraction, for readers that tell integers from floats.
pub(crate) fn metric_value(value: ssdlab_analysis::Value) -> Value {
    match value {
        ssdlab_analysis::Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            json!(number as i64)
        }
        value => json!(value),
    }
}

/// One measurement of a review. Only a finished one has figures.
fn step_json(measurement: &Measurement, repeat: u32) -> Value {
    let tag = &measurement.tag;
    let mut document = json!({
        "id": tag.id,
        "label": tag.label,
        "at": tag.at,
        "repeat": repeat,
        "preparation": tag.preparation,
        "drive_state": measurement.state.to_string(),
        "bytes_written_before": measurement.written_before,
    });
    let outcome = match &measurement.outcome {
        Outcome::Done => json!({ "status": "done" }),
        Outcome::Unfinished => json!({ "status": "unfinished", "samples": measurement.samples.len() }),
        Outcome::Skipped(reason) => json!({ "status": "skipped", "reason": reason }),
        Outcome::Failed(reason) => json!({ "status": "failed", "reason": reason }),
    };
    extend(&mut document, outcome);
    match &measurement.activity {
        // Damage is a fact, whether or not the scan finished.
        Activity::Scan(facts) if measurement.outcome != Outcome::Done => {
            extend(&mut document, scan_json(facts))
        }
        _ if measurement.outcome != Outcome::Done => {}
        Activity::Imported { figures, .. } => document["figures"] = json!(figures),
        Activity::Idle => document["seconds"] = json!(measurement.stats.elapsed.as_secs()),
        _ => extend(&mut document, figures_json(measurement)),
    }
    document
}

/// What `run` and `trace replay` print.
pub fn measurement_json(measurement: &Measurement, engine: &str, simulated: bool) -> Value {
    let mut document = json!({ "engine": engine, "simulated": simulated });
    extend(&mut document, figures_json(measurement));
    document["complete"] = json!(measurement.outcome == Outcome::Done);
    if let Outcome::Failed(reason) | Outcome::Skipped(reason) = &measurement.outcome {
        document["reason"] = json!(reason);
    }
    document
}

/// The zones and the timed files are the data of its charts.
fn scan_json(facts: &ssdlab_model::result::ScanFacts) -> Value {
    let places = facts.unreadable.iter();
    let unreadable =
        places.map(|bad| json!({ "offset": bad.start, "bytes": bad.end.saturating_sub(bad.start) }));
    let mut document = json!({ "unreadable": unreadable.collect::<Value>() });
    if let Some(files) = &facts.files {
        let lists = json!({ "damaged_files": files.damaged_files, "slowest_files": files.slowest, "left_out": files.left_out });
        extend(&mut document, lists);
    }
    document
}

fn figures_json(measurement: &Measurement) -> Value {
    let audit = warnings::of(measurement);
    let mut document = stats_json(&measurement.stats);
    extend(
        &mut document,
        json!({ "warnings": warnings_json(&audit.warnings), "not_checked": each(&audit.not_checked), "bytes_touched": measurement.touched() }),
    );
    if !audit.facts.is_empty() {
        document["notes"] = json!(each(&audit.facts));
    }
    if let Some(span) = measurement.span() {
        document["span_bytes"] = json!(span);
    }
    if let Activity::Workload(workload) = &measurement.activity {
        document["threads"] = json!(workload.streams.iter().map(|stream| stream.threads).sum::<u32>());
    }
    if let Some(placement) = &measurement.evidence.placement {
        document["placement"] = json!(placement);
    }
    match &measurement.activity {
        Activity::Workload(workload) if !measurement.streams.is_empty() => {
            let streams = workload.streams.iter().zip(&measurement.streams).map(|(stream, stats)| {
                let mut document = json!({ "name": stream.name, "workload": stream.describe() });
                extend(&mut document, stats_json(stats));
                document
            });
            document["streams"] = streams.collect();
        }
        Activity::Replay(facts) => {
            extend(&mut document, json!({ "synthesised": facts.synthesised, "replay": facts }));
            if measurement.outcome == Outcome::Done {
                document["latency_us"] = latency_json(&measurement.latency());
            }
        }
        Activity::Copy(facts) => document["copy"] = json!(facts),
        Activity::Proof(facts) => document["proof"] = json!(facts),
        Activity::Scan(facts) => extend(&mut document, scan_json(facts)),
        Activity::Verify(facts) => document["verify"] = json!(facts),
        _ => {}
    }
    if !measurement.members.is_empty() {
        let seconds = measurement.stats.elapsed.as_secs();
        let members = measurement.members.iter().map(|member| {
            json!({
                "read": rates(member.read.ios, member.read.bytes, seconds),
                "write": rates(member.write.ios, member.write.bytes, seconds),
            })
        });
        document["members"] = members.collect();
    }
    if let Some(truth) = measurement.evidence.truth {
        let (host, flash) = (truth.host_written.0, truth.flash_written.0);
        let amplification = (host > 0).then(|| flash as f64 / host as f64);
        document["truth"] = json!({ "write_amplification": amplification, "host_bytes_written": host, "flash_bytes_written": flash });
    }
    document
}

fn stats_json(stats: &Stats) -> Value {
    let seconds = stats.elapsed.as_secs();
    let mut document = json!({ "seconds": seconds, "busy_seconds": stats.busy.as_secs(), "mean_queue_depth": stats.mean_queue_depth });
    document["data_rate_mb_per_s"] = json!(mb_per_s(stats.bytes(), stats.busy.as_secs()));
    for op in Op::ALL {
        document[op.name()] = op_json(stats.op(op), seconds);
    }
    if let Some(lateness) = &stats.lateness {
        document["lateness_us"] = latency_json(lateness);
    }
    document
}

fn rates(ios: u64, bytes: u64, seconds: f64) -> Value {
    json!({ "ios": ios, "bytes": bytes, "iops": per_second(ios, seconds), "mb_per_s": mb_per_s(bytes, seconds) })
}

fn op_json(stats: &OpStats, seconds: f64) -> Value {
    let mut document = rates(stats.ios, stats.bytes, seconds);
    document["busy_seconds"] = json!(stats.busy.as_secs());
    document["data_rate_mb_per_s"] = json!(mb_per_s(stats.bytes, stats.busy.as_secs()));
    document["latency_us"] = latency_json(&stats.latency);
    let rough = PERCENTILES.into_iter().filter(|percent| percentile_us(&stats.latency, *percent).is_none());
    if stats.ios > 0 {
        document["too_few_ios_for"] = rough.map(|percent| format!("p{percent}")).collect();
    }
    document
}

/// Always has every key; with no requests, they are zero.
fn latency_json(latency: &Latency) -> Value {
    let mut document = json!({ "mean": latency.mean_us().unwrap_or_default() });
    for percent in PERCENTILES {
        document[format!("p{percent}")] = json!(latency.percentile(percent).unwrap_or_default().as_micros());
    }
    document["max"] = json!(latency.max.as_micros());
    document
}

pub(crate) fn extend(document: &mut Value, more: Value) {
    if let (Value::Object(document), Value::Object(more)) = (document, more) {
        document.extend(more);
    }
}
