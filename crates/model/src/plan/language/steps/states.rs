//! Rounds until steady, and the drive states that are built from them.

use std::collections::BTreeSet;

use super::{Context, Steps};
use crate::error::Result;
use crate::plan::language::fields::{Fields, choose, parse_share};
use crate::plan::language::node::Value;
use crate::plan::{Access, Judge, Limit, Preconditioning, Step, Stream, Tag, Workload};
use crate::request::Op;
use crate::text::suggest;
use crate::units::{Bytes, Extent, Nanos};

const SNIA_MAX_ROUNDS: u32 = 25;

impl Steps {
    pub(super) fn until_steady(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        if context.in_rounds {
            return Err(fields
                .place
                .error("rounds until steady cannot be nested", "move this step out of them"));
        }
        let steps = self.list(fields, &Context { in_rounds: true, ..context.clone() })?;
        let workloads =
            steps.iter().filter(|step| matches!(step, Step::Workload { .. } | Step::Replay { .. }));
        let tags: Vec<&Tag> = workloads.filter_map(Step::tag).collect();
        let first =
            tags.first().ok_or_else(|| fields.place.error("a round measures nothing", "add a workload"))?;
        let judge = match fields.node("judge")? {
            None => Judge { id: first.id.clone(), at: first.at.clone(), latency: false },
            Some(node) if matches!(node.value, Value::Text(_)) => {
                Judge { id: node.display(), ..Judge::default() }
            }
            Some(node) => {
                let judge = Fields::of(&node, &fields.scope)?;
                judge.allow("`judge`", &[&["of", "at", "latency"]])?;
                let id = judge.name("of")?.unwrap_or_else(|| first.id.clone());
                Judge { id, at: judge.coordinates()?, latency: judge.is_set("latency")? }
            }
        };
        if !tags.iter().any(|tag| tag.matches(&judge.id, &judge.at)) {
            let ids: BTreeSet<&str> = tags.iter().map(|tag| tag.id.as_str()).collect();
            let advice = match ids.contains(judge.id.as_str()) {
                true => "give coordinates that the round's sweeps reach".to_owned(),
                false => suggest(&judge.id, ids),
            };
            return Err(fields.error("judge", "no workload of the round matches `judge`", advice));
        }
        let preconditioning = fields.choice("preconditioning", &Preconditioning::NAMES)?.unwrap_or_default();
        Ok(vec![Step::UntilSteady { steps, judge, max_rounds: max_rounds(fields)?, preconditioning }])
    }

    pub(super) fn state(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        let state =
            fields.read("state", parse_state)?.ok_or_else(|| fields.missing("state", "\"75% full\""))?;
        let data = fields.get("data")?.unwrap_or_default();
        // Rounds of the plan's own are a method of its own.
        let usual = if fields.has("steps") { Preconditioning::Classic } else { Preconditioning::Quick };
        let preconditioning = fields.choice("preconditioning", &Preconditioning::NAMES)?.unwrap_or(usual);
        let (span, passes) = match state {
            State::AsFound => return Ok(Vec::new()),
            State::Full(0.0) | State::Steady(0.0) => return Ok(vec![Step::Erase]),
            State::Full(percent) => (Extent::Percent(percent), 1),
            State::Steady(percent) => {
                (Extent::Percent(percent), 1 + u32::from(preconditioning == Preconditioning::Classic))
            }
        };
        self.ids.insert("fill".to_owned());
        let mut steps = vec![Step::Erase, Step::Fill { span, data, passes }];
        if let State::Steady(_) = state {
            let context = Context { preparation: true, ..context.clone() };
            let writes = Stream { span, data, ..Stream::default() };
            match fields.has("steps") {
                true => steps.extend(self.until_steady(fields, &context)?),
                false => steps.push(self.random_write_rounds(fields, &context, writes, preconditioning)?),
            }
        }
        Ok(steps)
    }

    fn random_write_rounds(
        &mut self,
        fields: &Fields,
        context: &Context,
        base: Stream,
        preconditioning: Preconditioning,
    ) -> Result<Step> {
        let stream = Stream {
            mix: vec![Access::new(Op::Write, Bytes::kib(4), true)],
            depth: fields.count("qd")?.unwrap_or(32),
            limit: Limit { time: fields.get("time")?.or(Some(Nanos::secs(60))), ..Limit::default() },
            ..base
        };
        stream.check().map_err(|fault| fields.locate(fault))?;
        let id = "steady".to_owned();
        self.ids.insert(id.clone());
        let label = format!("Towards steady state: {}", stream.describe());
        let tag = Tag { id: id.clone(), label, at: context.at.clone(), preparation: true };
        Ok(Step::UntilSteady {
            steps: vec![Step::Workload { tag, workload: Workload::single(stream) }],
            judge: Judge { id, at: context.at.clone(), latency: false },
            max_rounds: max_rounds(fields)?,
            preconditioning,
        })
    }
}

fn max_rounds(fields: &Fields) -> Result<u32> {
    Ok(fields.count_up_to("max_rounds", 10_000)?.unwrap_or(SNIA_MAX_ROUNDS))
}

#[derive(Clone, Copy)]
enum State {
    AsFound,
    Full(f64),
    Steady(f64),
}

fn parse_state(text: &str) -> Result<State> {
    let (share, word) = text
        .rsplit_once(['%', ' '])
        .filter(|_| text.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(("100", text));
    let percent = parse_share(share)?;
    let states = [
        ("fresh", State::Full(0.0)),
        ("empty", State::Full(0.0)),
        ("full", State::Full(percent)),
        ("steady", State::Steady(percent)),
        ("as found", State::AsFound),
    ];
    choose(word.trim(), "state", &states)
}
