//! One offline HTML file from one or more analysed results, and its charts as pictures.

mod bar_charts;
mod bench;
mod catalogue;
mod chart;
mod figures;
mod hardware;
mod live;
mod page;
mod panel;
mod picture;
mod plots;
mod qualification;
mod scaling;
mod sheet;
mod specifications;
#[cfg(test)]
mod tests;
pub(crate) mod theme;
mod value;
mod verdict;

pub use crate::seal::seal_markup;
pub use catalogue::{Listed, catalogue};
pub use chart::thin_out;
pub(crate) use figures::chart_anchor;
pub use live::{live_page, live_panel};
#[cfg(feature = "png")]
pub use picture::{PNG, Png, png};
pub use picture::{Picture, SVG, Style, StyleChoices, Theme, chart_pictures, named_pictures};

use ssdlab_analysis::Analysed;
use ssdlab_formats::prices::specs::Specs;
use ssdlab_formats::prices::{PriceTable, Prices};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::output::{Kind, holds};

pub const PAGE: Kind = Kind {
    name: "a report that ssdlab wrote, still unedited",
    is_text: true,
    is_own: |head, path| {
        holds(head, r#"<meta name="generator" content="ssdlab "#) && !crate::seal::is_edited_markup(path)
    },
};

/// What a report shows beyond the results.
#[derive(Debug, Default)]
pub struct Extras {
    pub prices: Prices,
    pub specs: Specs,
}

impl Extras {
    pub(crate) fn price_tables(&self, results: &[Analysed]) -> Vec<PriceTable> {
        self.prices.tables(results.iter().map(|result| &result.review))
    }
}

/// The whole page. The first result is the reviewed drive.
pub fn render(results: &[Analysed], extras: &Extras) -> Result<String> {
    if results.is_empty() {
        return Err(Error::input("a report needs at least one result"));
    }
    page::render(&crate::lineup::Lineup::new(results), extras).map_err(Error::failed)
}
