//! The results that a report or an export is made from.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::result::Review;
use crate::{compare, text};

#[derive(Debug, clap::Args)]
pub(super) struct ResultArgs {
    /// Result folders, or folders of them; the first result is the reviewed drive
    #[arg(required = true, value_name = "RESULT")]
    pub results: Vec<PathBuf>,
    /// Review the drive with this name, and set the others against it
    #[arg(long, value_name = "NAME")]
    reviewed: Option<String>,
    /// Leave out serial numbers, host names and paths
    #[arg(long, alias = "anonymize")]
    pub anonymise: bool,
}

impl ResultArgs {
    /// The reviewed drive's first.
    pub fn load(&self) -> Result<Vec<Review>> {
        let mut reviews = compare::find_results(&self.results)?;
        if let Some(name) = &self.reviewed {
            let index = position(&reviews, name)?;
            reviews[..=index].rotate_right(1);
        }
        if self.anonymise {
            reviews.iter_mut().for_each(compare::anonymise);
        }
        Ok(reviews)
    }
}

fn position(reviews: &[Review], wanted: &str) -> Result<usize> {
    let names = compare::names(reviews);
    let exact = names.iter().position(|name| name == wanted);
    exact
        .or_else(|| reviews.iter().position(|review| review.header.label.eq_ignore_ascii_case(wanted)))
        .ok_or_else(|| {
            Error::input(format!("no result is named `{wanted}`"))
                .fix(text::suggest(wanted, names.iter().map(String::as_str)))
        })
}
