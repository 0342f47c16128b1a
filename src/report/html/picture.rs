//! Charts as standalone pictures.

use crate::analysis::Analysed;
use crate::error::{Error, Result};

/// Every chart of the report as a safe file stem and a standalone SVG.
pub(crate) fn chart_pictures(_results: &[Analysed]) -> Vec<(String, String)> {
    Vec::new()
}

pub(crate) fn png(_svg: &str) -> Result<Vec<u8>> {
    Err(Error::failed("pictures are not available"))
}
