//! Typed reading of one table's keys.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;
use std::str::FromStr;

use super::node::{Entry, Node, Place, Value};
use super::quantity::Quantity;
use super::scope::{Audience, Scope};
use crate::error::{Error, Result};
use crate::plan::validate::Fault;
use crate::text::suggest;
use crate::units::parse_percent;

/// What people who know other tools type, and our word for it.
const SYNONYMS: [(&str, &str); 18] = [
    ("iodepth", "qd"),
    ("depth", "qd"),
    ("queue_depth", "qd"),
    ("runtime", "time"),
    ("duration", "time"),
    ("size", "span"),
    ("blocksize", "bs"),
    ("block_size", "bs"),
    ("numjobs", "threads"),
    ("ramp_time", "ramp"),
    ("rwmixread", "read_percent"),
    ("fsync", "flush_every"),
    ("direct", "buffered"),
    ("description", "method"),
    ("type", "do"),
    ("kind", "do"),
    ("name", "label"),
    ("id", "of"),
];

#[derive(Clone)]
pub(super) struct Fields {
    pub entries: Rc<[Entry]>,
    pub place: Place,
    pub scope: Scope,
}

impl Fields {
    pub fn of(node: &Node, scope: &Scope) -> Result<Self> {
        let node = scope.expand(node, Audience::Parser)?;
        Ok(Self { entries: node.as_table()?.clone(), place: node.place, scope: scope.clone() })
    }

    pub fn within(&self, scope: Scope) -> Self {
        Self { scope, ..self.clone() }
    }

    /// Refuses any key that is in none of the groups. `what` names the table, as in "a fill".
    pub fn allow(&self, what: &str, groups: &[&[&str]]) -> Result<()> {
        let known = || groups.iter().flat_map(|keys| keys.iter().copied());
        let Some(stray) = self.entries.iter().find(|entry| known().all(|key| key != entry.key)) else {
            return Ok(());
        };
        let synonym =
            SYNONYMS.iter().find(|(typed, ours)| *typed == stray.key && known().any(|key| key == *ours));
        let advice = suggest(synonym.map_or(&stray.key, |(_, ours)| ours), known());
        Err(stray.key_place.error(format!("`{}` is not a key of {what}", stray.key), advice))
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub fn raw(&self, key: &str) -> Option<&Node> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    /// With its parameters substituted. An empty value and `none` leave a key out.
    pub fn node(&self, key: &str) -> Result<Option<Node>> {
        let node = self.raw(key).map(|node| self.scope.expand(node, Audience::Parser)).transpose()?;
        Ok(node
            .filter(|node| !matches!(&node.value, Value::Text(text) if matches!(text.trim(), "" | "none"))))
    }

    /// Where this key's value came from or, if it is absent, where the table is.
    pub fn place_of(&self, key: &str) -> Place {
        self.node(key).ok().flatten().map_or_else(|| self.place.clone(), |node| node.place)
    }

    /// An error that shows where this key's value is.
    pub fn error(&self, key: &str, cause: impl Display, fix: impl Display) -> Error {
        self.place_of(key).error(cause, fix)
    }

    pub fn locate(&self, (key, error): Fault) -> Error {
        self.place_of(key).locate(error)
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.node(key)?.map(|node| node.read(read)).transpose()
    }

    pub fn get<T: FromStr<Err = Error>>(&self, key: &str) -> Result<Option<T>> {
        self.read(key, str::parse)
    }

    pub fn missing(&self, key: &str, example: &str) -> Error {
        self.place.error(format!("`{key}` is missing"), format!("add it, like {key} = {example}"))
    }

    /// A name or a path, exactly as given.
    pub fn name(&self, key: &str) -> Result<Option<String>> {
        self.text(key, Audience::Parser)
    }

    /// Text for people, in which sizes and times are spelled out.
    pub fn prose(&self, key: &str) -> Result<Option<String>> {
        self.text(key, Audience::People)
    }

    fn text(&self, key: &str, audience: Audience) -> Result<Option<String>> {
        self.raw(key).map(|node| Ok(self.scope.expand(node, audience)?.as_text()?.to_owned())).transpose()
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, parse_flag)
    }

    pub fn is_set(&self, key: &str) -> Result<bool> {
        Ok(self.flag(key)?.unwrap_or(false))
    }

    pub fn count<T: TryFrom<u64>>(&self, key: &str) -> Result<Option<T>> {
        self.read(key, |text| {
            let number = text.replace('_', "").parse::<u64>().ok();
            let refusal = |cause, fix| Error::input(format!("`{text}` is {cause} for `{key}`")).fix(fix);
            let number =
                number.ok_or_else(|| refusal("not a whole number, which is needed", "write it like 32"))?;
            T::try_from(number).map_err(|_| refusal("too large", "use a smaller number"))
        })
    }

    pub fn count_up_to(&self, key: &str, most: u32) -> Result<Option<u32>> {
        match self.count(key)? {
            Some(count) if !(1..=most).contains(&count) => {
                Err(self.error(key, format!("`{key}` cannot be {count}"), format!("choose from 1 to {most}")))
            }
            count => Ok(count),
        }
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        self.read(key, parse_number)
    }

    pub fn percent(&self, key: &str) -> Result<Option<f64>> {
        self.read(key, parse_share)
    }

    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.read(key, |text| choose(text, key, choices))
    }

    pub fn table(&self, key: &str) -> Result<Option<Self>> {
        self.node(key)?.map(|node| Self::of(&node, &self.scope)).transpose()
    }

    pub fn tables(&self, key: &str) -> Result<Vec<Self>> {
        self.node(key)?.iter().flat_map(Node::items).map(|item| Self::of(item, &self.scope)).collect()
    }

    /// The table `at`.
    pub fn coordinates(&self) -> Result<BTreeMap<String, f64>> {
        let Some(at) = self.table("at")? else { return Ok(BTreeMap::new()) };
        let mut coordinates = BTreeMap::new();
        for Entry { key, .. } in at.entries.iter() {
            let quantity = at.read(key, |text| Quantity::require(text, key))?;
            coordinates.extend(quantity.map(|quantity| (key.clone(), quantity.value)));
        }
        Ok(coordinates)
    }
}

pub(super) fn choose<T: Copy>(text: &str, key: &str, choices: &[(&str, T)]) -> Result<T> {
    let plain = |word: &str| word.to_lowercase().replace(['_', ' '], "-");
    choices.iter().find(|(name, _)| plain(name) == plain(text)).map(|(_, value)| *value).ok_or_else(|| {
        Error::input(format!("`{text}` is not a choice for `{key}`"))
            .fix(suggest(text, choices.iter().map(|(name, _)| *name)))
    })
}

pub(super) fn parse_flag(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(Error::input(format!("`{text}` is neither true nor false")).fix("write true or false")),
    }
}

pub(super) fn parse_number(text: &str) -> Result<f64> {
    let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    number.ok_or_else(|| {
        Error::input(format!("`{}` is not a number", text.trim())).fix("write it like 2000 or 1.5")
    })
}

pub(super) fn parse_share(text: &str) -> Result<f64> {
    match parse_percent(text)? {
        percent if percent > 100.0 => {
            Err(Error::input(format!("`{text}` is more than 100%")).fix("use 0 to 100%"))
        }
        percent => Ok(percent),
    }
}
