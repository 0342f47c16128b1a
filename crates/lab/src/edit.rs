//! Renaming a result, and adding notes to it.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_analysis::{Analysed, analyse};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result::{self, Journal, Record};

use crate::review::{folder_of, read_one};
use crate::{Written, page};

const MAX_NAME: usize = 200;
const MAX_NOTE: usize = 10_000;

/// Renames a result's drive, or adds notes to it, as `ssdlab edit` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "cli", command(group = clap::ArgGroup::new("change").required(true).multiple(true)))]
#[non_exhaustive]
pub struct Edit {
    /// The folder that --out named
    pub result: PathBuf,
    /// The drive's name in reports from now on
    #[cfg_attr(feature = "cli", arg(long, value_name = "LABEL", group = "change"))]
    pub name: Option<String>,
    /// A remark for the report; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", group = "change"))]
    pub note: Vec<String>,
}

impl Edit {
    /// Appends to the journal, and draws the result's page again.
    ///
    /// # Errors
    /// If a text is empty or too long, or the result cannot be read, is being written or is read-only.
    pub fn write(&self) -> Result<Written> {
        let Self { result, name, note: notes } = self.clone();
        let texts = name
            .iter()
            .map(|name| ("name", name, MAX_NAME))
            .chain(notes.iter().map(|note| ("note", note, MAX_NOTE)));
        for (what, text, most) in texts {
            if text.trim().is_empty() || text.chars().count() > most {
                return Err(Error::input(format!("a {what} must have 1 to {most} characters"))
                    .fix(format!("give another --{what}")));
            }
        }
        read_one(&result)?;
        let edited = Record::Edited { label: name.map(|name| name.trim().to_owned()), notes };
        let (_, report) = amend(folder_of(&result)?, [edited])?;
        Ok(Written::new(&report, format!("Saved.\nReport: {}", report.display())))
    }
}

/// Appends to a stored result, unless its page could not be drawn again. Returns the result, and where its page is.
pub(crate) fn amend(folder: &Path, records: impl IntoIterator<Item = Record>) -> Result<(Analysed, PathBuf)> {
    let report = folder.join(page::NAME);
    page::claim(&report)?.draft()?;
    let mut journal = Journal::reopen(folder)?;
    records.into_iter().try_for_each(|record| journal.append(&record))?;
    journal.sync()?;
    let analysed = analyse(result::read(folder)?);
    page::write_all(&analysed, folder).map(|()| (analysed, report))
}
