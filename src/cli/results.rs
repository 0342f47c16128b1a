//! The results that a report or an export is made from.

use std::path::PathBuf;

use ssdlab_analysis::Analysed;
use ssdlab_analysis::compare::{self, digest_results};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::result::{self, Review};
use ssdlab_model::text;
use ssdlab_report::digest::{Detail, digest};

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
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        let mut folders = compare::find_folders(&self.results)?;
        if let Some(name) = &self.reviewed {
            let index = position(&digest_results(&folders, |_, review| header_of(review))?, name)?;
            folders[..=index].rotate_right(1);
        }
        Ok(folders)
    }

    /// For a page or a table of them all. Only the reviewed drive keeps every point of its charts.
    pub fn load(&self) -> Result<Vec<Analysed>> {
        let detail = |index| if index == 0 { Detail::EveryPoint } else { Detail::Drawn };
        digest_results(&self.folders()?, |index, review| digest(self.shown(review), detail(index)))
    }

    /// Each with only its header, after all have been read without an error.
    pub fn headers(&self, folders: &[PathBuf]) -> Result<Vec<Review>> {
        digest_results(folders, |_, review| self.shown(header_of(review)))
    }

    /// One at a time, whole.
    pub fn each(&self, folders: &[PathBuf]) -> impl Iterator<Item = Result<Review>> {
        folders.iter().map(|folder| result::read(folder).map(|review| self.shown(review)))
    }

    fn shown(&self, mut review: Review) -> Review {
        if self.anonymise {
            compare::anonymise(&mut review);
        }
        review
    }
}

fn header_of(review: Review) -> Review {
    Review { header: review.header, ..Review::default() }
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
