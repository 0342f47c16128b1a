//! A job's options as they were written, in a file or on the command line.

use std::fmt::{self, Display};
use std::path::Path;
use std::rc::Rc;

use ssdlab_model::error::Error;

use super::super::excerpt;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Place {
    pub file: Rc<Path>,
    pub line: Option<usize>,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ", line {line}"))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Entry {
    pub place: Place,
    /// As written, in lower case.
    pub key: String,
    /// Empty for a bare flag.
    pub value: String,
}

impl Entry {
    /// Puts the line and the option in front of an error about it.
    pub fn blame(&self, error: Error) -> Error {
        let equals = if self.value.is_empty() { "" } else { "=" };
        error.context(format!("{}: `{}{equals}{}`", self.place, excerpt(&self.key), excerpt(&self.value)))
    }
}

#[derive(Debug)]
pub(super) struct Section {
    pub name: String,
    pub place: Place,
    pub entries: Vec<Entry>,
}

impl Section {
    pub fn is_global(&self) -> bool {
        self.name.eq_ignore_ascii_case("global")
    }
}
