//! The page that lies beside a result.

use std::path::{Path, PathBuf};

use ssdlab_analysis::{Analysed, analyse};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::output::holds;
use ssdlab_model::result;
use ssdlab_report::html::{self, Extras};

use crate::destination::{Destination, Terms};
use crate::{Results, SINGLE, STRIPE};

pub const NAME: &str = "report.html";

/// The place of the page of the result, or the results, that `path` lies beside.
pub fn claim(path: &Path) -> Result<Destination<'static>> {
    Destination::claim(path, html::PAGE, Terms { is_result_page: true, ..Terms::default() })
}

pub fn write(results: &[Analysed], path: &Path) -> Result<()> {
    let page = html::render(results, &Extras::default())?;
    claim(path).and_then(|place| place.write(page.as_bytes())).map_err(|error| {
        Error::failed(error.cause())
            .fix("write the page elsewhere with `ssdlab report RESULT --out FILE.html`")
    })
}

pub fn write_own(analysed: &Analysed, folder: &Path) -> Result<()> {
    write(std::slice::from_ref(analysed), &folder.join(NAME))
}

/// Writes a result's own page, and brings up to date the one that it shares with its batch or after `--scaling`.
pub fn write_all(analysed: &Analysed, folder: &Path) -> Result<()> {
    write_own(analysed, folder)?;
    if analysed.review.header.batch.is_some() {
        let batch = folder.canonicalize().ok().and_then(|folder| folder.parent().map(Path::to_owned));
        // A result may have been moved away from its batch, to lie beside some other page.
        let is_its_page = |batch: &PathBuf| {
            std::fs::read(batch.join(NAME)).is_ok_and(|page| holds(&page, "id=\"qualification\""))
        };
        let Some(batch) = batch.filter(is_its_page) else { return Ok(()) };
        return write(&Results::of_batch(&batch).load()?, &batch.join(NAME));
    }
    let shared = || {
        let folder =
            folder.canonicalize().ok().filter(|path| path.ends_with(STRIPE) || path.ends_with(SINGLE))?;
        let page = Some(folder.with_file_name(NAME)).filter(|page| page.is_file())?;
        let [stripe, single] = [STRIPE, SINGLE].map(|name| result::read(&folder.with_file_name(name)).ok());
        Some(write(&[stripe?, single?].map(analyse), &page))
    };
    shared().unwrap_or(Ok(()))
}
