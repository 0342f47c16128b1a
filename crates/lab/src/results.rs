//! The results that a report or an export is made from.

use std::fs;
use std::path::{Path, PathBuf};

use ssdlab_analysis::Analysed;
use ssdlab_analysis::compare::{self, digest_results};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::limits::Limit;
use ssdlab_model::result::{self, Review};
use ssdlab_model::text;
use ssdlab_report::digest::{Detail, digest};

#[derive(Debug, Clone, Default)]
pub struct Results {
    /// Result folders, or folders of them.
    pub paths: Vec<PathBuf>,
    /// The name of the drive under review, if that is not the first.
    pub reviewed: Option<String>,
    pub anonymise: bool,
    /// In place of those that each was reviewed with.
    pub limits: Option<Vec<Limit>>,
}

impl Results {
    /// The results that lie directly in `folder` and belong to a batch. None if it is a result itself.
    pub fn of_batch(folder: &Path) -> Self {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let is_result = |folder: &Path| folder.join(result::JOURNAL_FILE).exists();
        let inside = entries.map(|entry| entry.path()).filter(|path| !is_result(folder) && is_result(path));
        // One that cannot be read must be an error later, and not a drive that goes missing.
        let may_belong =
            |path: &PathBuf| result::read_header(path).map_or(true, |header| header.batch.is_some());
        let mut paths: Vec<PathBuf> = inside.filter(may_belong).collect();
        paths.sort();
        Self { paths, ..Self::default() }
    }

    /// The reviewed drive's first.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        let mut folders = compare::find_folders(&self.paths)?;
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

    /// For a text that goes to a forum or a seller. A lone test that is not built in may be called after its file.
    pub fn load_for_strangers(&self) -> Result<Vec<Analysed>> {
        digest_results(&self.folders()?, |_, mut review| {
            let plan = &mut review.header.plan;
            let is_own = ssdlab_model::plan::builtin::text(&plan.name).is_none();
            for test in plan.tests.iter_mut().filter(|test| is_own && test.name == plan.name) {
                if test.title == test.name {
                    test.title = "Custom test".to_owned();
                }
                test.name = "custom".to_owned();
            }
            compare::anonymise(&mut review);
            digest(review, Detail::Drawn)
        })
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
        if let Some(limits) = &self.limits {
            review.header.limits.clone_from(limits);
        }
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
