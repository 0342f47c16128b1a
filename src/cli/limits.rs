//! `ssdlab limits`.

use std::path::PathBuf;

use ssdlab_analysis::qualify::{draft, qualify};
use ssdlab_report::qualification::{LIMITS, limits_file};
use ssdlab_report::words::Words;

use super::output;
use crate::api::Results;
use crate::destination::{Destination, Terms};
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab limits good --margin 15% --out limits.toml")]
pub(super) struct Args {
    /// The results of drives that are known to be good, or folders of them
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,
    /// How far a drive may fall short of the worst of them
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = percent)]
    margin: f64,
    /// The file to write; - is standard output
    #[arg(long, value_name = "FILE.toml", default_value = "-")]
    out: PathBuf,
    /// Replace a file that is read-only, or that is not an unedited draft
    #[arg(long)]
    force: bool,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number.filter(|percent| (0.0..100.0).contains(percent)).ok_or("give a percentage below 100, such as 10%")
}

pub(super) fn run(args: Args) -> Result<()> {
    let place = Destination::claim(&args.out, LIMITS, Terms { force: args.force, ..Terms::default() })?;
    let results = Results { paths: args.results, ..Results::default() }.load()?;
    let good = qualify(&results).drives;
    for drive in &good {
        let name = &drive.result.review.header.label;
        if let Some(trouble) = drive.troubles.first() {
            return Err(Error::input(format!("{name} is not known to be good. {}", trouble.words()))
                .fix("leave its result out"));
        }
        if let Some(oddity) = drive.oddities.iter().find(|oddity| oddity.is_worse()) {
            output::note(&format!("warning: {name} lowers the bar. {}", oddity.words()));
        }
    }
    let draft = draft(&good, args.margin / 100.0);
    let omitted: String =
        draft.omitted.iter().map(|(name, why)| format!("\n  {name}: {}", why.words())).collect();
    if draft.limits.is_empty() {
        return Err(Error::input(format!("the results have no key figure that could take a limit{omitted}"))
            .fix("review the drives with one plan, and mend what the audit warns of"));
    }
    if !omitted.is_empty() {
        output::note(&format!("These get no limit:{omitted}"));
    }
    place.write(limits_file(&draft, &good, args.margin).as_bytes())?;
    output::wrote(&args.out, &format!("Wrote {}. Read it before you rely on it.", args.out.display()))
}
