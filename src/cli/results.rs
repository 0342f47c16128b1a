//! The flags that choose the results of a report or an export.

use std::path::PathBuf;

use crate::api::Results;

#[derive(Debug, clap::Args)]
pub(super) struct ResultArgs {
    /// Result folders, or folders of them; the first result is the reviewed drive
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,
    /// Review the drive with this name, and set the others against it
    #[arg(long, value_name = "NAME")]
    reviewed: Option<String>,
    /// Leave out serial numbers, paths and the names of hosts, users and files
    #[arg(long, alias = "anonymize")]
    anonymise: bool,
}

impl From<ResultArgs> for Results {
    fn from(ResultArgs { results, reviewed, anonymise }: ResultArgs) -> Self {
        Self { paths: results, reviewed, anonymise, limits: None }
    }
}
