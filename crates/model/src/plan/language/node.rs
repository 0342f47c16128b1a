//! A TOML document as a tree whose every part knows where it was written.

use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

use toml::de::DeValue;

use crate::error::{Error, Result};
use crate::toml_file::TomlFile;

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub value: Value,
    pub place: Place,
}

/// Numbers and booleans are text too: a key's own type decides how to read it.
#[derive(Debug, Clone)]
pub(super) enum Value {
    /// As written; it may hold `$name`.
    Template(Rc<str>),
    Text(Rc<str>),
    List(Rc<[Node]>),
    /// In the order written.
    Table(Rc<[Entry]>),
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub key: String,
    pub key_place: Place,
    pub node: Node,
}

#[derive(Debug, Clone)]
pub(super) enum Place {
    File(Rc<Source>, Range<usize>),
    /// A command-line argument.
    Argument(Rc<str>),
}

#[derive(Debug)]
pub(super) struct Source {
    name: String,
    text: String,
}

impl Place {
    pub fn error(&self, cause: impl Display, fix: impl Display) -> Error {
        self.locate(Error::input(cause).fix(fix))
    }

    pub fn is_in_file_of(&self, other: &Self) -> bool {
        matches!((self, other), (Self::File(ours, _), Self::File(theirs, _)) if Rc::ptr_eq(ours, theirs))
    }

    /// Adds the file, the line and an excerpt to an error.
    pub fn locate(&self, error: Error) -> Error {
        match self {
            Self::Argument(argument) => error.context(argument),
            Self::File(source, span) => TomlFile::new(&source.name, &source.text).locate(span.clone(), error),
        }
    }
}

impl Node {
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let source = Rc::new(Source { name: name.to_owned(), text: text.to_owned() });
        Ok(convert(&DeValue::Table(TomlFile::new(name, text).parse()?), 0..0, &source))
    }

    pub fn text(text: impl Into<Rc<str>>, place: &Place) -> Self {
        Self { value: Value::Text(text.into()), place: place.clone() }
    }

    pub fn as_text(&self) -> Result<&str> {
        match &self.value {
            Value::Template(text) | Value::Text(text) => Ok(text),
            _ => Err(self.place.error(
                "one value is needed here, not several",
                "to run a step for each of several values, give it a `sweep`",
            )),
        }
    }

    pub fn as_table(&self) -> Result<&Rc<[Entry]>> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.place.error("a table is needed here", "write it like { key = \"value\" }")),
        }
    }

    /// The items of a list. Anything else is a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Reads its text, and shows where it stands if that fails.
    pub fn read<T>(&self, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        read(self.as_text()?.trim()).map_err(|error| self.place.locate(error))
    }

    /// Whether any text in it may name a variable.
    pub fn substitutes(&self) -> bool {
        match &self.value {
            Value::Template(text) => text.replace("$$", "").contains('$'),
            Value::Text(_) => false,
            Value::List(items) => items.iter().any(Self::substitutes),
            Value::Table(entries) => entries.iter().any(|entry| entry.node.substitutes()),
        }
    }

    /// As a report prints a parameter.
    pub fn display(&self) -> String {
        match &self.value {
            Value::Template(text) | Value::Text(text) => text.to_string(),
            Value::List(items) => items.iter().map(Self::display).collect::<Vec<_>>().join(", "),
            Value::Table(entries) => {
                let pairs: Vec<_> =
                    entries.iter().map(|e| format!("{} = {}", e.key, e.node.display())).collect();
                format!("({})", pairs.join(", "))
            }
        }
    }
}

fn convert(value: &DeValue<'_>, span: Range<usize>, source: &Rc<Source>) -> Node {
    let value = match value {
        DeValue::String(text) => Value::Template(text.as_ref().into()),
        DeValue::Integer(integer) => Value::Text(
            i128::from_str_radix(integer.as_str(), integer.radix())
                .map_or_else(|_| integer.to_string(), |number| number.to_string())
                .into(),
        ),
        DeValue::Float(float) => Value::Text(
            float.as_str().parse::<f64>().map_or_else(|_| float.to_string(), |f| f.to_string()).into(),
        ),
        DeValue::Boolean(flag) => Value::Text(flag.to_string().into()),
        DeValue::Datetime(date) => Value::Text(date.to_string().into()),
        DeValue::Array(items) => {
            Value::List(items.iter().map(|item| convert(item.get_ref(), item.span(), source)).collect())
        }
        DeValue::Table(table) => {
            let mut pairs: Vec<_> = table.iter().collect();
            pairs.sort_by_key(|(key, _)| key.span().start);
            let entries = pairs.into_iter().map(|(key, value)| Entry {
                key: key.get_ref().to_string(),
                key_place: Place::File(source.clone(), key.span()),
                node: convert(value.get_ref(), value.span(), source),
            });
            Value::Table(entries.collect())
        }
    };
    Node { value, place: Place::File(source.clone(), span) }
}
