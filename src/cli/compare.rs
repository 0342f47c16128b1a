//! `ssdlab compare`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ssdlab_analysis::Analysed;
use ssdlab_analysis::compare::{self, Comparison, Filter};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::text;
use ssdlab_model::units::parse_percent;
use ssdlab_report::digest::{Detail, digest};

use super::{Session, output};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Results, or folders of them; each is set against the first
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,
    /// Exit with status 1 on a regression: a figure worse by more than this percentage, and than its noise
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    threshold: Option<f64>,
    /// Compare only these tests
    #[arg(long, value_name = "TEST,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Compare only these metrics, by their JSON keys
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    metric: Vec<String>,
    /// Compare only the headline figures
    #[arg(long)]
    headline: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    let folders = compare::find_folders(&args.results)?;
    let mut results = compare::digest_results(&folders, |_, review| digest(review, Detail::Drawn))?;
    if results.len() == 1 {
        if args.results.len() == 1 {
            return Err(Error::input("there is only one result to compare")
                .fix("name the baseline, then the results to set against it"));
        }
        results.push(results[0].clone());
    }
    let filter = Filter { tests: args.only, metrics: args.metric, headline: args.headline };
    check_names(&filter, &results)?;
    let comparison = Comparison::new(&results[0], &results[1..], &filter);
    let regressions = args.threshold.map(|threshold| comparison.regressions(threshold, &filter));
    if args.json {
        let mut document = serde_json::to_value(&comparison).map_err(Error::failed)?;
        if let Some(regressions) = &regressions {
            document["threshold_percent"] = args.threshold.into();
            document["regressions"] = regressions.clone().into();
        }
        output::print_json(&document)?;
    } else {
        output::print(&ssdlab_report::terminal::comparison_text(&comparison))?;
    }
    let (Some(threshold), Some(regressions)) = (args.threshold, regressions) else { return Ok(()) };
    if !regressions.is_empty() {
        return Err(Error::failed(format!(
            "regression past the threshold of {threshold}%:\n  {}",
            regressions.join("\n  ")
        )));
    }
    if !comparison.has_like_figures() {
        return Err(Error::input("a result has no figure that was measured like the baseline's, so the threshold cannot be checked")
            .fix("run the same plan, with the same parameters, on the same kind of target"));
    }
    output::note(&format!("No regression past {threshold}% was found among the figures measured alike."));
    if let unsure @ 1.. = comparison.unsure(threshold) {
        output::note(&format!(
            "warning: {unsure} of them are too noisy to rule one out. Use more repeats, or longer runs."
        ));
    }
    Ok(())
}

fn check_names(filter: &Filter, results: &[Analysed]) -> Result<()> {
    let tests = || results.iter().flat_map(|result| &result.tests);
    let names: BTreeSet<&str> = tests().map(|test| test.name.as_str()).collect();
    let keys: BTreeSet<&str> =
        tests().flat_map(|test| &test.metrics).map(|metric| metric.key.as_str()).collect();
    for (what, wanted, known) in [("test", &filter.tests, names), ("metric", &filter.metrics, keys)] {
        if let Some(unknown) = wanted.iter().find(|name| !known.contains(name.as_str())) {
            return Err(Error::input(format!("no result has the {what} `{unknown}`"))
                .fix(text::suggest(unknown, known)));
        }
    }
    Ok(())
}
