//! The page that lies beside a result.

use std::path::Path;

use ssdlab_analysis::{Analysed, analyse};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result;
use ssdlab_report::html::{self, Extras};

use crate::api::{SINGLE, STRIPE};
use crate::destination::{Destination, Terms};

pub(crate) const NAME: &str = "report.html";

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

/// Writes a result's own page, and brings up to date the one that it shares after `--scaling`.
pub(crate) fn write_all(analysed: &Analysed, folder: &Path) -> Result<()> {
    write(std::slice::from_ref(analysed), &folder.join(NAME))?;
    let shared = || {
        let folder =
            folder.canonicalize().ok().filter(|path| path.ends_with(STRIPE) || path.ends_with(SINGLE))?;
        let page = Some(folder.with_file_name(NAME)).filter(|page| page.is_file())?;
        let [stripe, single] = [STRIPE, SINGLE].map(|name| result::read(&folder.with_file_name(name)).ok());
        Some(write(&[stripe?, single?].map(analyse), &page))
    };
    shared().unwrap_or(Ok(()))
}
