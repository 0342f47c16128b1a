//! Reads a test's steps, unrolled and with drive states spelled out.

mod states;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::fields::{Fields, choose};
use super::node::Entry;
use super::quantity::Quantity;
use super::streams::{self, STREAM_KEYS, WORKLOAD_KEYS};
use super::unroll::{self, Turn, unroll};
use super::{MAX_STEPS, too_many_steps};
use crate::error::{Error, Result};
use crate::plan::validate::check_span;
use crate::plan::{CopySource, PowerCut, Replay, Start, Step, Tag, Timing};
use crate::result::Promise;
use crate::text::suggest;
use crate::units::{Bytes, Extent, Nanos};

const MAX_NESTING: usize = 8;
const COMMON_KEYS: &[&str] = &["do", "repeat", "at", "preparation"];
/// A default label already shows these.
const DESCRIBED: [&str; 5] = ["bs", "qd", "threads", "read_percent", "random_percent"];

type Reader = fn(&mut Steps, &Fields, &Context) -> Result<Vec<Step>>;

/// Each value of `do`, with its own keys.
const KINDS: [(&str, (&[&str], Reader)); 16] = [
    ("workload", (&["id", "label"], Steps::workload)),
    ("group", (&["steps"], Steps::list)),
    ("until-steady", (&["steps", "judge", "max_rounds", "preconditioning"], Steps::until_steady)),
    (
        "state",
        (&["state", "data", "time", "qd", "steps", "judge", "max_rounds", "preconditioning"], Steps::state),
    ),
    ("erase", (&[], |_, _, _| Ok(vec![Step::Erase]))),
    ("trim", (&[], |_, _, _| Ok(vec![Step::Trim]))),
    ("fill", (&["span", "data", "passes"], Steps::fill)),
    ("idle", (&["id", "label", "time"], Steps::idle)),
    ("cool", (&["celsius", "timeout"], Steps::cool)),
    ("write-cache", (&["on"], Steps::write_cache)),
    ("replay", (&["id", "label", "trace", "timing", "span", "data", "start", "within"], Steps::replay)),
    ("copy", (&["id", "label", "source", "bytes", "files", "folders", "largest"], Steps::copy)),
    ("verify", (&["id", "label", "span"], Steps::verify)),
    ("prove", (&["id", "label", "span", "time"], Steps::prove)),
    ("scan", (&["id", "label"], Steps::scan)),
    (
        "power-cut",
        (&["id", "label", "span", "fill_time", "promise", "max_time", "cuts", "time"], Steps::power_cut),
    ),
];

/// What the groups around a step hand down to it.
#[derive(Clone, Default)]
struct Context {
    swept: Vec<(String, Quantity)>,
    at: BTreeMap<String, f64>,
    branch: Vec<usize>,
    preparation: bool,
    nesting: usize,
    in_rounds: bool,
}

#[derive(Default)]
pub(super) struct Steps {
    /// Of the measurements so far.
    pub ids: BTreeSet<String>,
    /// Of the whole plan so far.
    pub count: usize,
    /// The id made up for each step, as written, and variant.
    default_ids: HashMap<(*const Entry, Vec<usize>), String>,
    suffixes: HashMap<String, usize>,
}

impl Steps {
    pub fn after(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    pub fn read(&mut self, test: &Fields) -> Result<Vec<Step>> {
        self.list(test, &Context::default())
    }

    pub fn check_id(&self, id: &str) -> Result<()> {
        if self.ids.contains(id) {
            return Ok(());
        }
        let advice = match self.ids.is_empty() {
            true => format!("add a step with id = \"{id}\" before this"),
            false => suggest(id, self.ids.iter().map(String::as_str)),
        };
        Err(Error::input(format!("no earlier step has the id `{id}`")).fix(advice))
    }

    fn list(&mut self, group: &Fields, outer: &Context) -> Result<Vec<Step>> {
        if outer.nesting > MAX_NESTING {
            let cause = format!("steps are nested deeper than the limit of {MAX_NESTING}");
            return Err(group.place.error(cause, "flatten them"));
        }
        if !group.has("steps") {
            return Err(group.missing("steps", "[{ rw = \"randread\", bs = \"4k\", time = \"10s\" }]"));
        }
        let mut steps = Vec::new();
        for table in group.tables("steps")? {
            let (kind, read) = kind_of(&table)?;
            for turn in unroll(&table)? {
                let unrolled = read(self, &turn.fields, &outer.enter(&turn)?)?;
                self.count += if kind == "group" { 0 } else { 1 };
                if self.count > MAX_STEPS {
                    return Err(too_many_steps(&table.place));
                }
                steps.extend(unrolled);
            }
        }
        Ok(steps)
    }

    fn tag(&mut self, fields: &Fields, context: &Context, usual_id: &str, what: String) -> Result<Tag> {
        let id = fields.name("id")?.unwrap_or_else(|| self.default_id(fields, context, usual_id));
        let label = fields.prose("label")?.unwrap_or_else(|| {
            let places = context.swept.iter().filter(|(name, _)| !DESCRIBED.contains(&name.as_str()));
            places.fold(what, |label, (name, value)| label + &Tag::place(name, value.for_people()))
        });
        self.ids.insert(id.clone());
        Ok(Tag { id, label, at: context.at.clone(), preparation: context.preparation })
    }

    /// The points of one sweep share an id; another step or variant gets a numbered one.
    fn default_id(&mut self, fields: &Fields, context: &Context, usual: &str) -> String {
        let step = (Rc::as_ptr(&fields.entries).cast(), context.branch.clone());
        let fresh = || {
            let suffix = self.suffixes.entry(usual.to_owned()).or_default();
            loop {
                *suffix += 1;
                let id = if *suffix == 1 { usual.to_owned() } else { format!("{usual}_{suffix}") };
                if !self.ids.contains(&id) {
                    return id;
                }
            }
        };
        self.default_ids.entry(step).or_insert_with(fresh).clone()
    }

    fn workload(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        let workload = streams::workload(fields, &|id| self.check_id(id))?;
        let rw = fields.name("rw")?.map(|rw| rw.trim().to_lowercase());
        let tag = self.tag(fields, context, rw.as_deref().unwrap_or("workload"), workload.describe())?;
        Ok(vec![Step::Workload { tag, workload }])
    }

    fn fill(&mut self, fields: &Fields, _: &Context) -> Result<Vec<Step>> {
        self.ids.insert("fill".to_owned());
        let passes = fields.count_up_to("passes", 100)?.unwrap_or(1);
        Ok(vec![Step::Fill { span: span(fields)?, data: fields.get("data")?.unwrap_or_default(), passes }])
    }

    fn idle(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        let time: Nanos = fields.get("time")?.ok_or_else(|| fields.missing("time", "\"5s\""))?;
        let is_recorded = fields.has("id") || fields.has("label");
        let tag = is_recorded.then(|| self.tag(fields, context, "idle", "Idle".to_owned())).transpose()?;
        Ok(vec![Step::Idle { tag, time }])
    }

    fn cool(&mut self, fields: &Fields, _: &Context) -> Result<Vec<Step>> {
        let timeout = fields.get("timeout")?.unwrap_or(Nanos::secs(600));
        Ok(vec![Step::Cool { celsius: fields.number("celsius")?, timeout }])
    }

    fn write_cache(&mut self, fields: &Fields, _: &Context) -> Result<Vec<Step>> {
        Ok(vec![Step::WriteCache { on: fields.flag("on")?.ok_or_else(|| fields.missing("on", "false"))? }])
    }

    fn replay(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        let timings = [("original", Timing::Original), ("no-idle", Timing::NoIdle), ("asap", Timing::Asap)];
        let trace = fields.read("trace", |trace| Ok(trace.to_owned()))?;
        let replay = Replay {
            trace: trace.ok_or_else(|| fields.missing("trace", "\"light-2010\""))?,
            timing: fields.choice("timing", &timings)?.unwrap_or(Timing::NoIdle),
            span: span(fields)?,
            data: fields.get("data")?.unwrap_or_default(),
            start: fields.choice("start", &Start::NAMES)?.unwrap_or_default(),
            within: fields.get("within")?,
        };
        let tag = self.tag(fields, context, "replay", format!("Replay of {}", replay.trace))?;
        Ok(vec![Step::Replay { tag, replay }])
    }

    fn copy(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        let source = match fields.read("source", |path| Ok(path.into()))? {
            Some(folder) => CopySource::Folder(folder),
            None => {
                let bytes: Bytes = fields.get("bytes")?.ok_or_else(|| fields.missing("bytes", "\"4GB\""))?;
                if bytes.0 == 0 {
                    return Err(fields.error("bytes", "a copy of no bytes measures nothing", "raise it"));
                }
                let files = fields.count_up_to("files", 1_000_000)?.unwrap_or(1);
                let largest = fields.get("largest")?.unwrap_or(Bytes(bytes.0.div_ceil(files.into())));
                CopySource::Generated {
                    bytes,
                    files,
                    folders: fields.count("folders")?.unwrap_or(1),
                    largest,
                }
            }
        };
        let tag = self.tag(fields, context, "copy", "Directory copy".to_owned())?;
        self.record_both_halves(&tag);
        Ok(vec![Step::Copy { tag, source }])
    }

    fn verify(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        let tag = self.tag(fields, context, "verify", "Verification".to_owned())?;
        self.record_both_halves(&tag);
        Ok(vec![Step::Verify { tag, span: span(fields)? }])
    }

    fn prove(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        let tag = self.tag(fields, context, "prove", "Proof of capacity".to_owned())?;
        Ok(vec![Step::Prove { tag, span: span(fields)?, time: fields.get("time")? }])
    }

    fn scan(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        Ok(vec![Step::Scan { tag: self.tag(fields, context, "scan", "Reading everything".to_owned())? }])
    }

    fn power_cut(&mut self, fields: &Fields, context: &Context) -> Result<Vec<Step>> {
        let [flush, fua] = Promise::NAMES.map(|(name, promise)| (name, Some(promise)));
        let time = |key: &str, usual: Nanos| match fields.get(key)?.unwrap_or(usual) {
            Nanos::ZERO => Err(fields.error(key, format!("a `{key}` of zero tests nothing"), "raise it")),
            time => Ok(time),
        };
        let spec = PowerCut {
            span: span(fields)?,
            fill_time: time("fill_time", Nanos::secs(2))?,
            promise: fields.choice("promise", &[("both", None), flush, fua])?.flatten(),
            max_time: time("max_time", Nanos::secs(3600))?,
            cuts: fields.count_up_to("cuts", 10_000)?.unwrap_or(1),
            time: time("time", Nanos::secs(5))?,
        };
        Ok(vec![Step::PowerCut { tag: self.tag(fields, context, "cut", "Power cut".to_owned())?, spec }])
    }

    fn record_both_halves(&mut self, tag: &Tag) {
        self.ids.extend(["write", "read"].map(|half| format!("{}_{half}", tag.id)));
    }
}

impl Context {
    fn enter(&self, turn: &Turn) -> Result<Self> {
        let mut inner = Self { nesting: self.nesting + 1, ..self.clone() };
        inner.swept.extend(turn.coordinates.iter().cloned());
        inner.at.extend(turn.coordinates.iter().map(|(name, quantity)| (name.clone(), quantity.value)));
        inner.at.extend(turn.fields.coordinates()?);
        inner.branch.extend(&turn.branch);
        inner.preparation = turn.fields.flag("preparation")?.unwrap_or(self.preparation);
        let size = inner.at.keys().map(|name| 1 + name.len() / 32).sum();
        turn.fields.scope.spend(size, &turn.fields.place)?;
        Ok(inner)
    }
}

/// Finds what a step does, and checks its keys, whether or not it is switched on.
fn kind_of(step: &Fields) -> Result<(&'static str, Reader)> {
    let implied = ["state", "steps"].into_iter().find(|key| step.has(key));
    let implied = implied.map_or("workload", |key| if key == "steps" { "group" } else { key });
    let name = step.name("do")?.unwrap_or_else(|| implied.to_owned());
    if let "sweep" | "repeat" = name.as_str() {
        let advice = format!("remove this line, and give `{name}` as a key of any step or group of `steps`");
        return Err(step.error("do", format!("`{name}` is not a kind of step"), advice));
    }
    let kinds = KINDS.map(|(name, rest)| (name, (name, rest)));
    let (kind, (keys, read)) =
        choose(&name, "do", &kinds).map_err(|error| step.place_of("do").locate(error))?;
    let (what, more): (String, [&[&str]; 2]) = match kind {
        "workload" if step.has("streams") => ("a workload with `streams`".into(), [WORKLOAD_KEYS, &[]]),
        "workload" => ("a workload".into(), [STREAM_KEYS, WORKLOAD_KEYS]),
        _ => (format!("the step `{kind}`"), [&[], &[]]),
    };
    step.allow(&what, &[more[0], more[1], keys, COMMON_KEYS, unroll::KEYS])?;
    Ok((kind, read))
}

fn span(fields: &Fields) -> Result<Extent> {
    let span = fields.get("span")?.unwrap_or(Extent::WHOLE);
    check_span(span).map_err(|fault| fields.locate(fault))?;
    Ok(span)
}
