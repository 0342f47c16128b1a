//! The results that a report or an export is made from.

use std::fs;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_analysis::Analysed;
use ssdlab_analysis::compare::{self, digest_results};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::limits::Limit;
use ssdlab_model::result::{self, Review};
use ssdlab_model::text;
use ssdlab_report::digest::{Detail, digest};

use crate::destination::check_are_named;

/// The results that a report or an export is made from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Results {
    /// Result folders, or folders of them; the first result is the reviewed drive
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "RESULT"))]
    pub paths: Vec<PathBuf>,
    /// Review the drive with this name, and set the others against it
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub reviewed: Option<String>,
    /// Leave out serial numbers, paths and the names of hosts, users and files
    #[cfg_attr(feature = "cli", arg(long, alias = "anonymize"))]
    pub anonymise: bool,
}

impl Results {
    /// These result folders, or folders of them. The first result is the reviewed drive.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// The results that lie directly in `folder` and belong to a batch. None if it is a result itself.
    pub(crate) fn of_batch(folder: &Path) -> Self {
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
    pub(crate) fn folders(&self) -> Result<Vec<PathBuf>> {
        check_are_named(&self.paths)?;
        let mut folders = compare::find_folders(&self.paths)?;
        if let Some(name) = &self.reviewed {
            let index = position(&digest_results(&folders, |_, review| header_of(review))?, name)?;
            folders[..=index].rotate_right(1);
        }
        Ok(folders)
    }

    /// For a page or a table of them all. Only the reviewed drive keeps every point of its charts.
    pub(crate) fn load(&self) -> Result<Vec<Analysed>> {
        self.load_with(None)
    }

    /// `limits` take the place of those that each was reviewed with.
    pub(crate) fn load_with(&self, limits: Option<&[Limit]>) -> Result<Vec<Analysed>> {
        let detail = |index| if index == 0 { Detail::EveryPoint } else { Detail::Drawn };
        digest_results(&self.folders()?, |index, mut review| {
            if let Some(limits) = limits {
                review.header.limits = limits.to_vec();
            }
            digest(self.shown(review), detail(index))
        })
    }

    /// For a text that goes to a forum or a seller. A lone test that is not built in may be called after its file.
    pub(crate) fn load_for_strangers(&self) -> Result<Vec<Analysed>> {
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
    pub(crate) fn headers(&self, folders: &[PathBuf]) -> Result<Vec<Review>> {
        digest_results(folders, |_, review| self.shown(header_of(review)))
    }

    /// One at a time, whole.
    pub(crate) fn each(&self, folders: &[PathBuf]) -> impl Iterator<Item = Result<Review>> {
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
