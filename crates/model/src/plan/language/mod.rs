//! The plan language: TOML in, a resolved and validated [`Plan`] out.
//! `docs/reference/plan-language.md` describes it.

mod fields;
mod figures;
mod node;
mod quantity;
mod roles;
mod scope;
mod steps;
mod streams;
mod test;
mod unroll;

use std::path::Path;

use fields::Fields;
use node::{Node, Place, Value};
use scope::Scope;
use test::{Draft, choose_starts, set_parameter};

use super::selection::{MAX_REPEATS, check_test};
use super::{Budget, Plan, Selection, Start, builtin};
use crate::error::{Error, ErrorCode, Result};
use crate::text::{self, closest, suggest};
use crate::units::Bytes;

pub(super) const VERSION: u64 = 1;
/// Of a whole plan, once its sweeps and repeats are unrolled.
const MAX_STEPS: usize = 50_000;
const MAX_TESTS: usize = 1000;
const MAX_FILE: Bytes = Bytes::mib(4);
/// The test that `--only` finds whatever the plan, since the default plan has only a part of it.
const IN_EVERY_PLAN: &str = "apps";

/// The built-in plan or the file that the user chose.
pub fn load(selection: &Selection) -> Result<Plan> {
    let usual = if selection.wanted().next().is_some() { "full" } else { "quick" };
    let name = selection.plan.as_deref().unwrap_or(usual);
    if let Some(text) = builtin::text(name) {
        return read(text, &format!("{}.toml", name.to_lowercase()), selection, true).map_err(bad_plan);
    }
    let path = selection.path().unwrap_or(Path::new(name));
    if !path.exists() && path.components().count() <= 1 && path.extension().is_none() {
        let advice = match closest(name, builtin::names()) {
            Some(known) => format!("did you mean `{known}`?"),
            None => "`ssdlab plans` lists the built-in ones".to_owned(),
        };
        return Err(Error::input(format!("there is no built-in plan or file `{name}`"))
            .coded(ErrorCode::BadPlan)
            .fix(advice));
    }
    parse(&text::read_text(path, MAX_FILE)?, name, selection)
}

/// `origin` is the file's name: errors show it, and a plan that has no name takes it.
pub fn parse(text: &str, origin: &str, selection: &Selection) -> Result<Plan> {
    read(text, origin, selection, false).map_err(bad_plan)
}

fn bad_plan(error: Error) -> Error {
    error.or_coded(ErrorCode::BadPlan)
}

fn read(text: &str, origin: &str, selection: &Selection, is_built_in: bool) -> Result<Plan> {
    let file = open(text, origin, &Scope::default())?;
    let stem = Path::new(origin).file_stem().map_or(origin.into(), |stem| stem.to_string_lossy());
    let name = file.name("name")?.unwrap_or_else(|| stem.into_owned());
    let mut drafts = drafts(&file, &name)?;
    drafts.iter_mut().for_each(|draft| draft.is_built_in |= is_built_in);
    let is_lacking = !drafts.iter().any(|draft| draft.name.eq_ignore_ascii_case(IN_EVERY_PLAN));
    let mut least_file_size = None;
    if is_lacking && selection.wanted().any(|name| name.eq_ignore_ascii_case(IN_EVERY_PLAN)) {
        let added = built_in(&Node::text(IN_EVERY_PLAN, &file.place), &Scope::default())?;
        least_file_size = largest_file_size(&added)?;
        drafts.extend(added);
    }
    select(&mut drafts, &name, selection)?;
    let mut count = 0;
    let mut tests = drafts.iter().map(|draft| draft.resolve(&mut count)).collect::<Result<Vec<_>>>()?;
    choose_starts(&drafts, &mut tests);
    let title = match &tests[..] {
        [only] if !file.has("tests") => only.title.clone(),
        _ => file.prose("title")?.unwrap_or_else(|| name.clone()),
    };
    let of_suite = if file.has("tests") { file.get("file_size")? } else { None };
    let file_size = of_suite.or(largest_file_size(&drafts)?).max(least_file_size);
    if file_size == Some(Bytes(0)) {
        return Err(file.error("file_size", "the test file cannot be empty", "give a size like 1GiB"));
    }
    let repeats = selection.repeats_or(file.count_up_to("repeats", MAX_REPEATS)?.unwrap_or(1))?;
    let budget = Budget { time: file.get("within")?, writes: file.get("max_write")? };
    Ok(Plan { name, title, repeats, file_size, budget, tests })
}

fn largest_file_size(drafts: &[Draft]) -> Result<Option<Bytes>> {
    drafts.iter().try_fold(None, |largest, draft| Ok(draft.file_size()?.max(largest)))
}

fn open(text: &str, origin: &str, scope: &Scope) -> Result<Fields> {
    let file = Fields::of(&Node::parse(text, origin)?, scope)?;
    if let Some(version) = file.count::<u64>("version")?.filter(|version| *version != VERSION) {
        let place = file.place_of("version");
        return Err(match version {
            0 => place.error("there is no format version 0", "write version = 1"),
            _ => place.locate(Error::newer_format(version, VERSION)),
        });
    }
    match file.has("tests") {
        true => file.allow(
            "a suite",
            &[&["version", "repeats", "name", "title", "file_size", "within", "max_write", "start", "tests"]],
        )?,
        false => file.allow("a test", &[&["version", "repeats", "tests"], test::KEYS])?,
    }
    Ok(file)
}

/// The tests of a file, which is a suite or a single test.
fn drafts(file: &Fields, name: &str) -> Result<Vec<Draft>> {
    if !file.has("tests") {
        return Ok(vec![Draft::new(file.clone(), name)?]);
    }
    let mut drafts: Vec<Draft> = Vec::new();
    for entry in file.node("tests")?.iter().flat_map(Node::items) {
        for draft in suite_entry(entry, &file.scope, drafts.len())? {
            if drafts.iter().any(|earlier| earlier.name.eq_ignore_ascii_case(&draft.name)) {
                let cause = format!("two tests are named `{}`", draft.name);
                return Err(entry.place.error(cause, "give one of them another `name`"));
            }
            drafts.push(draft);
        }
        if drafts.len() > MAX_TESTS {
            return Err(entry
                .place
                .error(format!("there are more than the limit of {MAX_TESTS} tests"), "split the suite"));
        }
    }
    if drafts.is_empty() {
        return Err(file.error("tests", "the suite has no tests", "list some, like tests = [\"peak\"]"));
    }
    let start = file.choice("start", &Start::NAMES)?;
    drafts.iter_mut().for_each(|draft| draft.start = draft.start.or(start));
    Ok(drafts)
}

/// A built-in plan's name, a table that `use`s one, or a test written in place.
fn suite_entry(entry: &Node, scope: &Scope, index: usize) -> Result<Vec<Draft>> {
    if !matches!(entry.value, Value::Table(_)) {
        return built_in(entry, scope);
    }
    let fields = Fields::of(entry, scope)?;
    let Some(used) = fields.node("use")? else {
        fields.allow("a test", &[test::KEYS, &["use"]])?;
        return Ok(vec![Draft::new(fields, &format!("test-{}", index + 1))?]);
    };
    let mut drafts = built_in(&used, scope)?;
    if let [only] = &mut drafts[..] {
        fields
            .allow("a built-in test in a suite", &[&["use", "params", "start", "name", "title", "method"]])?;
        only.name = fields.name("name")?.unwrap_or_else(|| only.name.clone());
        only.users.push(fields.clone());
    } else {
        fields.allow("a built-in suite in a suite", &[&["use", "params", "start"]])?;
    }
    let start = fields.choice("start", &Start::NAMES)?;
    drafts.iter_mut().for_each(|draft| draft.start = start.or(draft.start));
    for param in fields.table("params")?.iter().flat_map(|params| params.entries.iter()) {
        set_parameter(&mut drafts.iter_mut().collect::<Vec<_>>(), &param.key, &param.key_place, &param.node)?;
    }
    Ok(drafts)
}

fn built_in(name: &Node, scope: &Scope) -> Result<Vec<Draft>> {
    let typed = name.as_text()?;
    let text = builtin::text(typed).ok_or_else(|| {
        name.place.error(format!("there is no built-in test `{typed}`"), suggest(typed, builtin::names()))
    })?;
    let mut drafts = drafts(&open(text, &format!("{typed}.toml"), scope)?, typed)?;
    drafts.iter_mut().for_each(|draft| draft.is_built_in = true);
    Ok(drafts)
}

/// Applies `--set` and `--only`.
fn select(drafts: &mut Vec<Draft>, plan: &str, selection: &Selection) -> Result<()> {
    let names: Vec<String> = drafts.iter().map(|draft| draft.name.clone()).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    selection.check_only(plan, &names)?;
    for setting in selection.settings()? {
        let place = Place::Argument(format!("--set {}", setting.typed).into());
        if let Some(test) = setting.test {
            check_test(test, plan, &names).map_err(|error| place.locate(error))?;
        }
        let is_meant =
            |name: &str| setting.test.map_or(selection.keeps(name), |test| test.eq_ignore_ascii_case(name));
        let mut meant: Vec<&mut Draft> = drafts.iter_mut().filter(|draft| is_meant(&draft.name)).collect();
        set_parameter(&mut meant, &setting.key, &place, &Node::text(setting.value, &place))?;
    }
    drafts.retain(|draft| selection.keeps(&draft.name));
    Ok(())
}

fn too_many_steps(place: &Place) -> Error {
    let cause = format!("the plan unrolls to more than the limit of {MAX_STEPS} steps");
    place.error(cause, "shorten its sweeps and repeats, or split it")
}
