//! The figures and charts that results have.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::text::nearest;
use ssdlab_report::html::{Listed, catalogue};
use ssdlab_report::style::STRONG;
use ssdlab_report::table::{Cell, Emphasis, Row, Table};
use ssdlab_report::terminal::Page;

use crate::{Results, ToText};

/// Lists and searches the figures and charts that results have, as `ssdlab metrics` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ListMetrics {
    /// Result folders, or folders of them
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "RESULT"))]
    pub results: Vec<PathBuf>,
    /// Only those with all of these words in their name, title or unit
    #[cfg_attr(feature = "cli", arg(long, value_name = "WORDS"))]
    pub search: Option<String>,
}

/// The figures and charts that results have.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MetricList {
    metrics: Vec<Listed>,
    #[serde(skip)]
    results: usize,
    #[serde(skip)]
    why_empty: Option<Error>,
}

impl ListMetrics {
    /// Reads the results, and searches them.
    ///
    /// # Errors
    /// If a result cannot be read.
    pub fn run(&self) -> Result<MetricList> {
        let results = Results::new(&self.results).load()?;
        let (all, words) = (catalogue(&results), self.search.as_deref().unwrap_or_default());
        let metrics: Vec<Listed> = all.iter().filter(|listed| listed.matches(words)).cloned().collect();
        let why_empty = metrics.is_empty().then(|| {
            let near = nearest(words, all.iter().map(|listed| listed.name.as_str()));
            match all.is_empty() {
                true => {
                    Error::input("these results have no figure").fix("give a result with a finished test")
                }
                false => Error::input(format!("nothing matches `{words}`"))
                    .fix(message!("{near}without {Search}, all are listed")),
            }
        });
        Ok(MetricList { metrics, results: results.len(), why_empty })
    }
}

impl MetricList {
    /// The names that [`Pictures::metric`](crate::Pictures::metric) takes.
    ///
    /// # Errors
    /// If there are none, with the nearest names as advice.
    pub fn names(&self) -> Result<Vec<&str>> {
        self.why_empty.clone().map_or(Ok(self.metrics.iter().map(|listed| &*listed.name).collect()), Err)
    }
}

impl ToText for MetricList {
    fn styled(&self) -> String {
        let mut page = Page::default();
        for of_test in self.metrics.chunk_by(|a, b| a.test == b.test) {
            page.line(&[(STRONG, &of_test[0].test)]);
            let row = |listed: &Listed| {
                let is_partial = listed.drives < self.results && listed.unit != "×";
                let having = is_partial.then(|| format!("{} of {} results", listed.drives, self.results));
                let kind = (listed.kind != "number").then(|| listed.kind.to_owned());
                let remarks: Vec<String> = kind.into_iter().chain(having).collect();
                let remarks =
                    if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
                Row::named(
                    &listed.name,
                    [Cell::text(format!("{}{remarks}", listed.title)).emphasis(Emphasis::Faint)],
                )
            };
            page.table(&Table::of_rows(of_test.iter().map(row)));
        }
        page.finish()
    }
}
