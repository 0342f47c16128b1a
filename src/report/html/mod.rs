//! One offline HTML file from one or more analysed results, and its charts as pictures.

mod bench;
mod chart;
mod figures;
mod flag;
mod hardware;
mod lineup;
mod markup;
mod page;
mod panel;
mod picture;
mod scaling;
mod sheet;
mod specifications;
mod standing;
#[cfg(test)]
mod tests;
mod theme;
mod value;
mod verdict;

use std::io::Write;
use std::path::Path;

pub(crate) use picture::{chart_pictures, png};

use crate::analysis::Analysed;
use crate::error::{Error, Result};
use crate::prices::Prices;
use crate::prices::specs::Specs;

/// What a report shows beyond the results.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    pub prices: Prices,
    pub specs: Specs,
}

/// The whole page. The first result is the reviewed drive.
pub(crate) fn render(results: &[Analysed], extras: &Extras) -> Result<String> {
    if results.is_empty() {
        return Err(Error::input("a report needs at least one result"));
    }
    page::render(&lineup::Lineup::new(results), extras).map_err(Error::failed)
}

/// Writes the page whole or not at all, in place of any file at `path`.
pub(crate) fn write(results: &[Analysed], extras: &Extras, path: &Path) -> Result<()> {
    let page = render(results, extras)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let written = builder.tempfile_in(folder).and_then(|mut file| {
        file.write_all(page.as_bytes())?;
        file.persist(path).map_err(|failure| failure.error)
    });
    written.map(drop).map_err(|cause| {
        Error::failed(format!("cannot write {}: {cause}", path.display()))
            .fix("make room there, or write the page elsewhere with `ssdlab report RESULT --out FILE.html`")
    })
}
