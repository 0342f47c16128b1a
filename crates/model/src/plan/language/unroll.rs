//! Variants, sweeps, repeats and conditions: one table of a plan becomes none or many.

use super::MAX_STEPS;
use super::fields::{Fields, parse_flag};
use super::node::{Entry, Node, Value};
use super::quantity::{Quantity, range};
use super::scope::{Audience, name_length};
use crate::error::Result;

pub(super) const KEYS: &[&str] = &["variants", "sweep", "when", "unless"];
/// Of one `[params]`, variant or sweep.
pub(super) const MAX_VARIABLES: usize = 100;
const MAX_SWEPT: usize = 8;

/// One turn of the loops around a table.
#[derive(Clone)]
pub(super) struct Turn {
    pub fields: Fields,
    /// The swept values that are numbers.
    pub coordinates: Vec<(String, Quantity)>,
    /// Which variant, and which of the swept words: these tell curves apart.
    pub branch: Vec<usize>,
}

/// Variants are the outermost loop, then each sweep in the order written, then `repeat`.
pub(super) fn unroll(fields: &Fields) -> Result<Vec<Turn>> {
    let mut turns = variants(fields)?;
    if let Some(sweep) = fields.table("sweep")? {
        check_variables(&sweep.entries, MAX_SWEPT)?;
        for entry in sweep.entries.iter() {
            turns = multiply(turns, &entry.key, |turn| values(entry, &turn.fields))?;
        }
    }
    if fields.has("repeat") {
        turns = multiply(turns, "run", |turn| {
            let times = turn.fields.count_up_to("repeat", MAX_STEPS as u32)?.unwrap_or(1);
            let place = &turn.fields.place;
            Ok((1..=times).map(|run| Node::text(run.to_string(), place)).collect())
        })?;
    }
    let mut kept = Vec::new();
    for turn in turns {
        if (!fields.has("when") || holds(&turn.fields, "when")?) && !holds(&turn.fields, "unless")? {
            kept.push(turn);
        }
    }
    Ok(kept)
}

pub(super) fn check_variables(entries: &[Entry], most: usize) -> Result<()> {
    let Some(entry) = entries.get(most) else { return Ok(()) };
    Err(entry.key_place.error(format!("there are more than the limit of {most} names here"), "use fewer"))
}

fn variants(fields: &Fields) -> Result<Vec<Turn>> {
    let turn = |fields, branch| Turn { fields, coordinates: Vec::new(), branch };
    if !fields.has("variants") {
        return Ok(vec![turn(fields.clone(), Vec::new())]);
    }
    let mut turns = Vec::new();
    for (index, variant) in fields.tables("variants")?.iter().enumerate() {
        check_variables(&variant.entries, MAX_VARIABLES)?;
        let mut scope = fields.scope.clone();
        for entry in variant.entries.iter() {
            scope = scope.with(&entry.key, scope.expand(&entry.node, Audience::Parser)?);
        }
        turns.push(turn(fields.within(scope), vec![index]));
    }
    Ok(turns)
}

fn multiply(turns: Vec<Turn>, name: &str, values: impl Fn(&Turn) -> Result<Vec<Node>>) -> Result<Vec<Turn>> {
    let mut product = Vec::new();
    for turn in turns {
        let values = values(&turn)?;
        if product.len() + values.len() > MAX_STEPS {
            return Err(super::too_many_steps(&turn.fields.place));
        }
        turn.fields.scope.spend(values.len(), &turn.fields.place)?;
        for (index, value) in values.into_iter().enumerate() {
            let mut inner = turn.clone();
            match Quantity::parse(value.as_text()?, name) {
                Some(quantity) => inner.coordinates.push((name.to_owned(), quantity)),
                None => inner.branch.push(index),
            }
            inner.fields.scope = turn.fields.scope.with(name, value);
            product.push(inner);
        }
    }
    Ok(product)
}

/// A list, or text with commas; any item may be a range.
fn values(entry: &Entry, fields: &Fields) -> Result<Vec<Node>> {
    const MAX_NAME: usize = 64;
    if entry.key.is_empty() || name_length(&entry.key) != entry.key.len() || entry.key.len() > MAX_NAME {
        let advice = format!("use up to {MAX_NAME} letters, digits and underscores");
        return Err(entry.key_place.error("a sweep cannot have this name", advice));
    }
    let list = fields.scope.expand(&entry.node, Audience::Parser)?;
    let mut values = Vec::new();
    for item in list.items() {
        let item = fields.scope.expand(item, Audience::Parser)?;
        let text = match item.value {
            Value::List(_) => item.display(),
            _ => item.as_text()?.to_owned(),
        };
        let is_whole = matches!(list.value, Value::List(_)) && !matches!(item.value, Value::List(_));
        for part in text.split(|c| c == ',' && !is_whole).map(str::trim).filter(|part| !part.is_empty()) {
            match range(part, &entry.key).map_err(|error| item.place.locate(error))? {
                Some(steps) => {
                    values.extend(steps.iter().map(|step| Node::text(step.to_string(), &item.place)))
                }
                None => values.push(Node::text(part, &item.place)),
            }
            if values.len() > MAX_STEPS {
                return Err(super::too_many_steps(&item.place));
            }
        }
    }
    if values.is_empty() {
        return Err(list
            .place
            .error(format!("the sweep of `{}` has no values", entry.key), "give it at least one"));
    }
    Ok(values)
}

/// A count, or the greatest of those that a sweep over the same value would take.
pub(super) fn greatest(fields: &Fields, key: &str) -> Result<Option<u32>> {
    let Some(entry) = fields.entries.iter().find(|entry| entry.key == key) else { return Ok(None) };
    let count = |value: &Node| {
        let text = value.display();
        text.parse::<u32>()
            .map_err(|_| value.place.error(format!("`{text}` is not a count"), "use a whole number"))
    };
    Ok(values(entry, fields)?.iter().map(count).collect::<Result<Vec<_>>>()?.into_iter().max())
}

/// False, zero, `none` and nothing do not hold. `A == B` and `A != B` compare.
fn holds(fields: &Fields, key: &str) -> Result<bool> {
    let Some(text) = fields.node(key)?.map(|node| node.display()) else { return Ok(false) };
    let same = |(left, right): (&str, &str)| match (Quantity::parse(left, ""), Quantity::parse(right, "")) {
        (Some(left), Some(right)) => left.value == right.value,
        _ => left.trim().eq_ignore_ascii_case(right.trim()),
    };
    Ok(text
        .split_once("==")
        .map(same)
        .or_else(|| text.split_once("!=").map(|sides| !same(sides)))
        .or_else(|| parse_flag(text.trim()).ok())
        .unwrap_or_else(|| Quantity::parse(&text, "").is_none_or(|quantity| quantity.value != 0.0)))
}
