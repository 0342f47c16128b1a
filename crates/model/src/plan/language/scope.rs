//! The variables in force at one point of a plan, and their substitution.

use std::cell::Cell;
use std::rc::Rc;

use super::node::{Node, Place, Value};
use super::quantity::{Quantity, evaluate};
use crate::error::{Error, Result};
use crate::text::suggest;

/// In values read. It bounds the time and memory that any file can take, whatever it nests or repeats.
const BUDGET: usize = 2_000_000;
const BYTES_PER_VALUE: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Scope {
    innermost: Option<Rc<Variable>>,
    spent: Rc<Cell<usize>>,
}

struct Variable {
    name: String,
    node: Node,
    outer: Option<Rc<Variable>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Audience {
    Parser,
    People,
}

impl Scope {
    pub fn with(&self, name: &str, node: Node) -> Self {
        let variable = Variable { name: name.to_owned(), node, outer: self.innermost.clone() };
        Self { innermost: Some(Rc::new(variable)), spent: self.spent.clone() }
    }

    pub fn spend(&self, values: usize, place: &Place) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(values));
        if self.spent.get() > BUDGET {
            let cause = format!("the plan unrolls to more than the limit of {BUDGET} values");
            return Err(place.error(cause, "shorten its sweeps and repeats, or split it"));
        }
        Ok(())
    }

    /// Substitutes into one value. A value that is only `$name` becomes that variable, which may be a list.
    pub fn expand(&self, node: &Node, audience: Audience) -> Result<Node> {
        let node = match &node.value {
            Value::Template(template) => {
                let place = self.blame(template, &node.place);
                let locate = |error| place.locate(error);
                match sole_variable(template).filter(|_| audience == Audience::Parser) {
                    Some(name) => self.variable(name).map_err(locate)?.clone(),
                    None => Node::text(self.interpolate(template, audience).map_err(locate)?, place),
                }
            }
            _ => node.clone(),
        };
        let size = match &node.value {
            Value::Template(text) | Value::Text(text) => text.len() / BYTES_PER_VALUE,
            Value::List(items) => items.len(),
            Value::Table(entries) => entries.iter().map(|entry| 1 + entry.key.len() / BYTES_PER_VALUE).sum(),
        };
        self.spend(1 + size, &node.place)?;
        Ok(node)
    }

    /// If a value goes wrong, the likely cause is a parameter that was changed from outside the template's file.
    fn blame<'a>(&'a self, template: &str, written: &'a Place) -> &'a Place {
        const MAX_WORDS: usize = 16;
        let expressions = template.split_once('$').map_or("", |(_, rest)| rest);
        let words = expressions
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        let used =
            words.take(MAX_WORDS).filter_map(|word| self.variables().find(|variable| variable.name == word));
        used.map(|variable| &variable.node.place)
            .find(|place| !place.is_in_file_of(written))
            .unwrap_or(written)
    }

    fn variables(&self) -> impl Iterator<Item = &Variable> {
        std::iter::successors(self.innermost.as_deref(), |variable| variable.outer.as_deref())
    }

    fn variable(&self, name: &str) -> Result<&Node> {
        if let Some(variable) = self.variables().find(|variable| variable.name == name) {
            return Ok(&variable.node);
        }
        let advice = match self.innermost {
            Some(_) => suggest(name, self.variables().map(|variable| variable.name.as_str())),
            None => "define it under [params], or write $$ for a dollar sign".to_owned(),
        };
        Err(Error::input(format!("there is no parameter `{name}`")).fix(advice))
    }

    fn interpolate(&self, template: &str, audience: Audience) -> Result<String> {
        const MAX_GROWTH: usize = 1 << 16;
        let mut text = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once('$') {
            text.push_str(before);
            let (expression, tail) = match after.strip_prefix('{') {
                Some(inner) => inner.split_once('}').ok_or_else(|| {
                    Error::input("a `${` is not closed").fix("add the `}`, or write $$ for a dollar sign")
                })?,
                None => after.split_at(name_length(after)),
            };
            rest = tail;
            if expression.is_empty() {
                text.push('$');
                rest = rest.strip_prefix('$').unwrap_or(rest);
            } else {
                text.push_str(&self.value_of(expression.trim(), audience)?);
            }
            if text.len() > template.len() + MAX_GROWTH {
                return Err(Error::input(format!(
                    "the text grows by more than the limit of {MAX_GROWTH} bytes"
                )));
            }
        }
        Ok(text + rest)
    }

    fn value_of(&self, expression: &str, audience: Audience) -> Result<String> {
        let text = if name_length(expression) == expression.len() {
            self.variable(expression)?.display()
        } else {
            evaluate(expression, &|name| Quantity::require(&self.variable(name)?.display(), name))?
                .to_string()
        };
        Ok(match Quantity::parse(&text, expression) {
            Some(quantity) if audience == Audience::People => quantity.for_people(),
            _ => text,
        })
    }
}

/// The length of the variable's name that `text` starts with.
pub(super) fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

fn sole_variable(template: &str) -> Option<&str> {
    let name = template.strip_prefix('$')?;
    let name = name.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(name);
    (!name.is_empty() && name_length(name) == name.len()).then_some(name)
}
