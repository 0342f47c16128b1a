//! The page that lies beside a result.

use std::path::Path;

use ssdlab_analysis::Analysed;
use ssdlab_model::error::{Error, Result};
use ssdlab_report::html::{self, Extras};

use crate::destination::{Destination, Terms};

/// The place of the page of the result, or the results, that `path` lies beside.
pub(crate) fn claim(path: &Path) -> Result<Destination<'static>> {
    Destination::claim(path, html::PAGE, Terms { is_result_page: true, ..Terms::default() })
}

pub(crate) fn write(results: &[Analysed], path: &Path) -> Result<()> {
    let page = html::render(results, &Extras::default())?;
    claim(path).and_then(|place| place.write(page.as_bytes())).map_err(|error| {
        Error::failed(error.cause())
            .fix("make room there, or write the page elsewhere with `ssdlab report RESULT --out FILE.html`")
    })
}
