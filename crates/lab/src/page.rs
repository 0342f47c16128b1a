//! The page that lies beside a result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ssdlab_analysis::compare::find_folders;
use ssdlab_analysis::{Analysed, analyse};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::result::{self, Batch};
use ssdlab_report::html::{self, Extras};

use crate::Results;
use crate::destination::{Destination, Terms, is_earlier};
use crate::prepared::{SINGLE, STRIPE};

pub(crate) const NAME: &str = "report.html";

/// The place of the page of the result, or the results, that `path` lies beside.
pub(crate) fn claim(path: &Path) -> Result<Destination<'static>> {
    Destination::claim(path, html::PAGE, Terms { is_result_page: true, ..Terms::default() })
}

pub(crate) fn write(results: &[Analysed], path: &Path) -> Result<()> {
    let page = html::render(results, &Extras::default())?;
    claim(path).and_then(|place| place.write(page.as_bytes())).map_err(|error| {
        Error::failed(error.cause())
            .fix(message!("write the page elsewhere with `ssdlab report RESULT {Out} FILE.html`"))
    })
}

pub(crate) fn write_own(analysed: &Analysed, folder: &Path) -> Result<()> {
    write(std::slice::from_ref(analysed), &folder.join(NAME))
}

/// Writes a result's own page, and brings up to date the one that it shares with its batch or after `--scaling`.
pub(crate) fn write_all(analysed: &Analysed, folder: &Path) -> Result<()> {
    write_own(analysed, folder)?;
    if let Some(batch) = analysed.review.header.batch {
        let Some(above) = folder_of_batch(folder, batch) else { return Ok(()) };
        return write(&Results::of_batch(&above).load()?, &above.join(NAME));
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

/// The folder above a result, if it holds a page and several drives of that result's batch, and no other result. A
/// result may have been moved away from its batch, to lie beside some other page.
fn folder_of_batch(result: &Path, own: Batch) -> Option<PathBuf> {
    let above = result.canonicalize().ok()?.parent()?.to_owned();
    let (drives, mut numbers) = (Results::of_batch(&above).paths, BTreeSet::new());
    let is_of_batch = |folder: &PathBuf| {
        let batch = result::read_header(folder).ok().and_then(|header| header.batch);
        batch
            .is_some_and(|batch| Batch { number: own.number, ..batch } == own && numbers.insert(batch.number))
    };
    let is_its_folder = is_earlier(&above.join(NAME), html::PAGE)
        && drives.len() > 1
        && drives.iter().all(is_of_batch)
        && find_folders(std::slice::from_ref(&above)).is_ok_and(|all| all.len() == drives.len());
    is_its_folder.then_some(above)
}
