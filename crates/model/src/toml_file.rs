//! Reads plans, profiles and specifications, so that a mistake in any of them is shown in its line.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::de::DeserializeOwned;
use toml::de::DeTable;

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub struct TomlFile<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> TomlFile<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text }
    }

    /// The document, with the place of each key and value.
    pub fn parse(self) -> Result<DeTable<'a>> {
        DeTable::parse(self.text).map(toml::Spanned::into_inner).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let cause = Error::input(format!("this is not valid TOML: {}", error.message()));
            self.locate(span.clone(), cause.fix(self.syntax_advice(span.start)))
        })
    }

    /// `advice` is for valid TOML that does not have the keys or types of `T`.
    pub fn read<T: DeserializeOwned>(self, advice: &str) -> Result<T> {
        T::deserialize(toml::Deserializer::from(toml::Spanned::new(0..0, self.parse()?))).map_err(|error| {
            self.locate(error.span().unwrap_or_default(), Error::input(error.message()).fix(advice))
        })
    }

    /// Adds the file, the line and an excerpt to an error about these bytes.
    pub fn locate(self, span: Range<usize>, error: Error) -> Error {
        let text = self.text;
        let start = text.floor_char_boundary(span.start);
        let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        let span = start..text.floor_char_boundary(span.end).clamp(start, line_end);
        let excerpt = Snippet::source(text).annotation(AnnotationKind::Primary.span(span));
        let excerpt =
            Renderer::plain().term_width(100).render(&[Group::with_level(Level::ERROR).element(excerpt)]);
        error.context(self.place(start)).reworded(|cause| cause.and(format!("\n{excerpt}")))
    }

    /// `FILE, line N`.
    pub fn place(self, byte: usize) -> String {
        let line = 1 + self.text.bytes().take(byte).filter(|byte| *byte == b'\n').count();
        format!("{}, line {line}", self.name)
    }

    /// Names the usual causes, some of which cannot be seen in an excerpt.
    fn syntax_advice(self, at: usize) -> &'static str {
        let text = self.text;
        let start = text[..text.floor_char_boundary(at)].rfind('\n').map_or(0, |newline| newline + 1);
        match text[start..].lines().next().unwrap_or_default() {
            line if line.contains('\u{a0}') => "the line has a no-break space; type an ordinary one instead",
            line if line.starts_with("```") => "remove the Markdown fence around the text",
            line if line.contains('\\') => "put a path with backslashes in single quotes",
            _ => "sizes, times and words need straight quotes, like \"4k\", and a key is given once",
        }
    }
}
