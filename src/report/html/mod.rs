//! One offline HTML file from one or more analysed results, and its charts as pictures.

mod picture;

use std::path::Path;

pub(crate) use picture::{chart_pictures, png};

use crate::analysis::Analysed;
use crate::error::{Error, Result};

/// What a report shows beyond the results.
#[derive(Debug, Default)]
pub(crate) struct Extras {}

/// Writes the report. The first result is the reviewed drive.
pub(crate) fn write(results: &[Analysed], _extras: &Extras, path: &Path) -> Result<()> {
    std::fs::write(path, format!("<!doctype html><title>ssdlab</title><p>{} results", results.len()))
        .map_err(|cause| Error::failed(format!("cannot write {}: {cause}", path.display())))
}
