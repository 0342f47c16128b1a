//! The two forms of every outcome: text for people, and JSON for programs.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use ssdlab_model::text::printable;

use crate::destination::is_standard_output;

/// An outcome as the command prints it. The wording may change from release to release.
pub trait ToText {
    /// For a terminal, with ANSI colours. No text from a drive or a file can drive the terminal.
    fn styled(&self) -> String;

    /// The same without the colours.
    fn text(&self) -> String {
        plain(&self.styled())
    }
}

pub(crate) fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

/// Gives a type the JSON, and the schema, of the document that its method `document` makes.
macro_rules! serialise_as {
    ($owner:ty, $document:ty) => {
        impl serde::Serialize for $owner {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serde::Serialize::serialize(&self.document(), serializer)
            }
        }

        impl schemars::JsonSchema for $owner {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                <$document as schemars::JsonSchema>::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                <$document as schemars::JsonSchema>::json_schema(generator)
            }
        }
    };
}
pub(crate) use serialise_as;

/// A path need not be UTF-8, and an outcome must not be lost over that.
pub(crate) fn lossy_path<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(serializer)
}

/// The outcome of a request that writes a file, or a folder of files.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Written {
    /// That file or folder, unless the output went to standard output.
    #[serde(serialize_with = "lossy_path")]
    pub path: Option<PathBuf>,
    /// What was written, for people.
    pub message: String,
    /// What the output says in short, for a terminal.
    #[serde(skip)]
    gist: String,
}

impl Written {
    pub(crate) fn new(out: &Path, message: String) -> Self {
        Self { path: (!is_standard_output(out)).then(|| out.to_owned()), message, gist: String::new() }
    }

    pub(crate) fn with_gist(self, gist: String) -> Self {
        Self { gist, ..self }
    }
}

impl ToText for Written {
    /// Empty if the output itself went to standard output.
    fn styled(&self) -> String {
        self.path.as_ref().map(|_| format!("{}{}", self.gist, printable(&self.message))).unwrap_or_default()
    }
}
