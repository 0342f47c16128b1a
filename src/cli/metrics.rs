//! `ssdlab metrics`.

use std::path::PathBuf;

use anstyle::Style;
use serde_json::json;
use ssdlab_model::text::nearest;
use ssdlab_report::html::{Listed, catalogue};
use ssdlab_report::style::{FAINT, STRONG};
use ssdlab_report::terminal::Page;

use super::output;
use crate::api::Results;
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab metrics results/ --search 'random write'")]
pub(super) struct Args {
    /// Result folders, or folders of them
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,
    /// Only those with all of these words in their name, title or unit
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let results = Results { paths: args.results, ..Results::default() }.load()?;
    let all = catalogue(&results);
    let words = args.search.unwrap_or_default();
    let found: Vec<&Listed> = all.iter().filter(|listed| listed.matches(&words)).collect();
    if args.json {
        return output::print_json(&json!({ "metrics": found }));
    }
    if found.is_empty() {
        let near = nearest(&words, all.iter().map(|listed| listed.name.as_str()));
        return Err(match all.is_empty() {
            true => Error::input("these results have no figure").fix("give a result with a finished test"),
            false => Error::input(format!("nothing matches `{words}`"))
                .fix(format!("{near}without --search, all are listed")),
        });
    }
    let mut page = Page::default();
    for of_test in found.chunk_by(|a, b| a.test == b.test) {
        page.line(&[(STRONG, &of_test[0].test)]);
        let row = |listed: &&Listed| {
            let is_partial = listed.drives < results.len() && listed.unit != "×";
            let having = is_partial.then(|| format!("{} of {} results", listed.drives, results.len()));
            let kind = (listed.kind != "number").then(|| listed.kind.to_owned());
            let remarks: Vec<String> = kind.into_iter().chain(having).collect();
            let remarks =
                if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
            vec![(Style::new(), listed.name.clone()), (FAINT, format!("{}{remarks}", listed.title))]
        };
        page.columns(&of_test.iter().map(row).collect::<Vec<_>>(), |_| false);
    }
    output::print(&page.finish())
}
