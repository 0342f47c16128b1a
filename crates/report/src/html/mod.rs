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
#[cfg(feature = "png")]
mod png;
mod scaling;
mod sheet;
mod specifications;
mod standing;
#[cfg(test)]
mod tests;
mod theme;
mod value;
mod verdict;

pub use chart::thin_out;
pub use picture::chart_pictures;
#[cfg(feature = "png")]
pub use png::png;

use ssdlab_analysis::Analysed;
use ssdlab_formats::prices::Prices;
use ssdlab_formats::prices::specs::Specs;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::output::{Kind, holds};

pub const PAGE: Kind = Kind {
    name: "a report that ssdlab wrote",
    is_text: true,
    endings: &[],
    is_own: |head, _| holds(head, r#"<meta name="generator" content="ssdlab "#),
};

/// What a report shows beyond the results.
#[derive(Debug, Default)]
pub struct Extras {
    pub prices: Prices,
    pub specs: Specs,
}

/// The whole page. The first result is the reviewed drive.
pub fn render(results: &[Analysed], extras: &Extras) -> Result<String> {
    if results.is_empty() {
        return Err(Error::input("a report needs at least one result"));
    }
    page::render(&lineup::Lineup::new(results), extras).map_err(Error::failed)
}
