//! Renaming a result, and adding notes to it.

use std::path::{Path, PathBuf};

use ssdlab_analysis::analyse;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result::{self, Journal, Record};

use super::review::{folder_of, read_one};
use crate::page;

const MAX_NAME: usize = 200;
const MAX_NOTE: usize = 10_000;

/// Appends to the journal, and draws the result's page again. Returns where that is.
pub fn edit(result: &Path, name: Option<String>, notes: Vec<String>) -> Result<PathBuf> {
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
    read_one(result)?;
    let folder = folder_of(result)?;
    let report = folder.join(page::NAME);
    page::claim(&report)?.draft()?;
    let mut journal = Journal::reopen(folder)?;
    journal.append(&Record::Edited { label: name.map(|name| name.trim().to_owned()), notes })?;
    journal.sync()?;
    page::write_all(&analyse(result::read(folder)?), folder).map(|()| report)
}
