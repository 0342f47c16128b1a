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

use std::path::Path;

pub(crate) use chart::thin_out;
pub(crate) use picture::{chart_pictures, png};

use crate::analysis::Analysed;
use crate::destination::{Destination, Kind, Terms, holds};
use crate::error::{Error, Result};
use crate::prices::Prices;
use crate::prices::specs::Specs;

pub(crate) const PAGE: Kind = Kind {
    name: "a report that ssdlab wrote",
    is_text: true,
    endings: &[],
    is_own: |head, _| holds(head, r#"<meta name="generator" content="ssdlab "#),
};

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

/// The place of the page of the result, or the results, that `path` lies beside.
pub(crate) fn claim_beside(path: &Path) -> Result<Destination<'static>> {
    Destination::claim(path, PAGE, Terms { is_result_page: true, ..Terms::default() })
}

/// Writes that page.
pub(crate) fn write(results: &[Analysed], path: &Path) -> Result<()> {
    let page = render(results, &Extras::default())?;
    claim_beside(path).and_then(|place| place.write(page.as_bytes())).map_err(|error| {
        Error::failed(error.cause())
            .fix("make room there, or write the page elsewhere with `ssdlab report RESULT --out FILE.html`")
    })
}
