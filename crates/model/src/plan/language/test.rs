//! One test as written, and its resolution with the parameters that a suite and the user gave.

use std::collections::BTreeSet;

use super::fields::{Fields, choose, parse_flag};
use super::node::{Entry, Node, Place};
use super::quantity::Quantity;
use super::scope::{Audience, Scope};
use super::steps::Steps;
use super::{figures, roles, unroll};
use crate::error::Result;
use crate::plan::{CoordinateUnit, Needs, Start, Step, Test};
use crate::text::suggest;
use crate::units::Bytes;

pub(super) const KEYS: &[&str] = &[
    "name",
    "title",
    "titles",
    "method",
    "needs",
    "start",
    "reuse_state",
    "priority",
    "shorten_times",
    "shorten_spans",
    "params",
    "steps",
    "analysis",
    "roles",
    "metrics",
    "charts",
    "file_size",
];

pub(super) struct Draft {
    pub name: String,
    /// `None` unless the test, a suite or the user named one.
    pub start: Option<Start>,
    pub is_built_in: bool,
    fields: Fields,
    /// In the order written, since one may use those before it.
    params: Vec<Entry>,
    /// The suite entries that use it, innermost first. They may reword it.
    pub users: Vec<Fields>,
}

impl Draft {
    pub fn new(fields: Fields, usual_name: &str) -> Result<Self> {
        let params = fields.table("params")?.map(|params| params.entries.to_vec()).unwrap_or_default();
        unroll::check_variables(&params, unroll::MAX_VARIABLES)?;
        let name = fields.name("name")?.unwrap_or_else(|| usual_name.to_owned());
        let start = fields.choice("start", &Start::NAMES)?;
        Ok(Self { name, start, is_built_in: false, fields, params, users: Vec::new() })
    }

    fn parameters(&self) -> impl Iterator<Item = &str> {
        self.params.iter().map(|param| param.key.as_str())
    }

    fn set(&mut self, key: &str, node: &Node) -> Result<()> {
        let Some(param) = self.params.iter_mut().find(|param| param.key == key) else { return Ok(()) };
        // As in a plan that was printed resolved: the report would show a value that was not used.
        if !self.fields.entries.iter().any(|entry| entry.node.substitutes()) {
            let cause =
                format!("the steps of `{}` use no parameter, so this would change nothing", self.name);
            return Err(node
                .place
                .error(cause, format!("edit the steps, or write \"${key}\" where they should use it")));
        }
        let usual = param.node.display();
        if matches!(usual.as_str(), "true" | "false") {
            node.read(parse_flag)?;
        }
        let first = usual.split([',', '.']).next().unwrap_or_default();
        let is_time = Quantity::parse(first, key).is_some_and(|first| first.unit == CoordinateUnit::Seconds);
        param.node = match node.as_text() {
            Ok(text) if is_time && !text.contains('$') => Node::text(spell_minutes(text), &node.place),
            _ => node.clone(),
        };
        Ok(())
    }

    /// What its keys may use: the parameters, as they are now set. `each` sees every one.
    fn scope(&self, mut each: impl FnMut(&str, &Node)) -> Result<Scope> {
        let mut scope = self.fields.scope.clone();
        for param in &self.params {
            let node = scope.expand(&param.node, Audience::Parser)?;
            each(&param.key, &node);
            scope = scope.with(&param.key, node);
        }
        Ok(scope)
    }

    /// The size of test file that it asks for, which may follow from its parameters.
    pub fn file_size(&self) -> Result<Option<Bytes>> {
        if !self.fields.has("file_size") {
            return Ok(None);
        }
        self.fields.within(self.scope(|_, _| {})?).get("file_size")
    }

    /// `count` is the number of steps in the plan so far.
    pub fn resolve(&self, count: &mut usize) -> Result<Test> {
        let mut test = Test { name: self.name.clone(), title: self.name.clone(), ..Test::default() };
        let scope = self.scope(|key, node| _ = test.params.insert(key.to_owned(), node.display()))?;
        let fields = self.fields.within(scope.clone());
        for wording in
            [&self.fields].into_iter().chain(&self.users).map(|fields| fields.within(scope.clone()))
        {
            test.title = wording.prose("title")?.unwrap_or(test.title);
            for other in wording.tables("titles")? {
                other.allow("a title", &[&["title", "when", "unless"]])?;
                for turn in unroll::unroll(&other)? {
                    test.title = turn.fields.prose("title")?.unwrap_or(test.title);
                }
            }
            test.method = wording.prose("method")?.map_or(test.method, |method| method.trim().to_owned());
        }
        let needs = [
            ("anything", Needs::Anything),
            ("whole-drive", Needs::WholeDrive),
            ("power-meter", Needs::PowerMeter),
        ];
        test.needs = fields.choice("needs", &needs)?.unwrap_or_default();
        test.cuts.priority = fields.count("priority")?;
        let known: Vec<(&str, &str)> = self.parameters().map(|name| (name, name)).collect();
        for (key, names) in [("shorten_times", &mut test.cuts.times), ("shorten_spans", &mut test.cuts.spans)]
        {
            let Some(node) = fields.node(key)? else { continue };
            let name = |item: &Node| item.read(|name| choose(name, "parameter", &known).map(str::to_owned));
            *names = node.items().iter().map(name).collect::<Result<_>>()?;
        }
        let mut reader = Steps::after(*count);
        test.steps = reader.read(&fields)?;
        if test.steps.is_empty() {
            let cause = format!("the test `{}` has no steps to run", self.name);
            return Err(fields.error("steps", cause, "add one, or check the parameters that switch them on"));
        }
        let cuts_power = Step::flatten(&test.steps).iter().any(|step| matches!(step, Step::PowerCut { .. }));
        if cuts_power && test.power_cut().is_none() {
            let advice = "make the other steps a test of their own";
            return Err(fields.error("steps", "a power cut must be its test's only step", advice));
        }
        test.reuses_state = fields.is_set("reuse_state")?;
        if test.reuses_state && !test.begins_with_fill() {
            let advice = "begin the test with a step such as state = \"75% steady\", or leave this key out";
            return Err(fields.error("reuse_state", "only a full or a steady state can be reused", advice));
        }
        test.presentation = figures::presentation(&fields, &reader, &test.steps)?;
        roles::read(&fields, &reader, &mut test)?;
        *count = reader.count;
        Ok(test)
    }
}

/// Gives each test its start. It is clean unless the plan asks for another, or a test of the user's own has set a state
/// for those after it. The user's own tests go on from such a state; built-in ones only if that test measures nothing,
/// and so can have no other purpose.
pub(super) fn choose_starts(drafts: &[Draft], tests: &mut [Test]) {
    let (mut own_go_on, mut all_go_on) = (false, false);
    for (draft, test) in drafts.iter().zip(tests) {
        let goes_on = all_go_on || (own_go_on && !draft.is_built_in) || test.examines_contents();
        test.start = draft.start.unwrap_or(if goes_on { Start::AsFound } else { Start::Clean });
        if draft.is_built_in && (test.start == Start::AsFound || test.begins_with_erase()) {
            // The clean starts of its steps would undo the state that it was asked to run in.
            test.steps.iter_mut().filter_map(Step::start_mut).for_each(|start| *start = Start::AsFound);
        }
        if test.start == Start::Clean || (draft.is_built_in && test.begins_with_erase()) {
            (own_go_on, all_go_on) = (false, false);
        }
        if !draft.is_built_in && test.steps.iter().any(Step::sets_state) {
            (own_go_on, all_go_on) = (true, !test.measures());
        }
    }
}

/// Changes a parameter in each of these tests that has it. At least one must.
pub(super) fn set_parameter(
    drafts: &mut [&mut Draft],
    key: &str,
    key_place: &Place,
    node: &Node,
) -> Result<()> {
    let known: BTreeSet<&str> = drafts.iter().flat_map(|draft| draft.parameters()).collect();
    if known.contains(key) {
        return drafts.iter_mut().try_for_each(|draft| draft.set(key, node));
    }
    if key == "start" {
        let start = node.read(|text| choose(text, "start", &Start::NAMES))?;
        drafts.iter_mut().for_each(|draft| draft.start = Some(start));
        return Ok(());
    }
    let cause = match &*drafts {
        [only] => format!("the test `{}` has no parameter `{key}`", only.name),
        _ => format!("no test has a parameter `{key}`"),
    };
    let advice = if known.is_empty() { "declare it under [params]".to_owned() } else { suggest(key, known) };
    Err(key_place.error(cause, advice))
}

/// `10m` as `10min`, since in sums and sweeps it would be 10 MiB.
fn spell_minutes(text: &str) -> String {
    let mut spelled = String::new();
    for (at, c) in text.char_indices() {
        spelled.push(c);
        let follows_number = text[..at].trim_end().ends_with(|c: char| c.is_ascii_digit());
        if c == 'm' && follows_number && !text[at + 1..].starts_with(char::is_alphabetic) {
            spelled.push_str("in");
        }
    }
    spelled
}
