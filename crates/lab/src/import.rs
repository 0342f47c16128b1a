//! Another tool's output as a result.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_formats::import::{
    LatencyUnit, ResultOptions, SeriesKind, SeriesOptions, load_results, load_series,
};
use ssdlab_model::error::Result;
use ssdlab_model::result::Input;
use ssdlab_model::units::Bytes;

use crate::Outcome;
use crate::destination::{check_are_named, check_result_folder};

/// Turns another tool's output into a result, as `ssdlab import` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Import {
    /// One drive's results: fio's output or logs, the text of CrystalDiskMark, AS SSD or yabs, Iometer's CSV, or
    /// DiskSpd's XML or text
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "FILE"))]
    pub files: Vec<PathBuf>,
    /// A new or empty folder for the result and its report
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub out: PathBuf,
    /// The drive's name in reports [default: as the file names it, else the file's name]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LABEL"))]
    pub name: Option<String>,
    /// Of a file with several drives or runs: which to import, counted from 1 [default: all, if they are of one drive]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_delimiter = ',', conflicts_with = "kind"))]
    pub part: Vec<usize>,
    /// Analyse speed over time as this test does: from fio's bandwidth or IOPS logs, or from a table with `seconds` and `mb_per_s` or `iops`
    #[cfg_attr(
        feature = "cli",
        arg(long = "as", value_name = "TEST", ignore_case = true, conflicts_with = "latency_unit")
    )]
    #[serde(rename = "as")]
    pub kind: Option<SeriesKind>,
    /// With --as: the range that was written, against which steady state is judged
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", requires = "kind"))]
    pub capacity: Option<Bytes>,
    /// With --as: the size of the requests, for a log that has only MB/s or only IOPS
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", requires = "kind"))]
    pub bs: Option<Bytes>,
    /// With --as: the log is of a file, not of a whole drive
    #[cfg_attr(feature = "cli", arg(long, requires = "kind"))]
    pub file_based: bool,
    /// The unit of fio's latency logs [default: ns, unless the figures can only be us]
    #[cfg_attr(feature = "cli", arg(long, value_name = "UNIT", ignore_case = true))]
    pub latency_unit: Option<LatencyUnit>,
}

impl Import {
    /// Reads the files, and stores their result with its report.
    ///
    /// # Errors
    /// If the folder is in use, or the files are not one drive's results in a format that ssdlab reads.
    pub fn run(&self) -> Result<Outcome> {
        check_are_named(&self.files)?;
        check_result_folder(&self.out)?;
        let (label, capacity, block, is_file_based) =
            (self.name.as_deref(), self.capacity, self.bs, self.file_based);
        let mut review = match self.kind {
            Some(kind) => {
                load_series(&self.files, SeriesOptions { kind, label, capacity, block, is_file_based })?
            }
            None => load_results(
                &self.files,
                ResultOptions { label, latency_unit: self.latency_unit, parts: &self.part },
            )?,
        };
        // So that anonymising knows which of the result's words are the names of files.
        let input = |file: &PathBuf| Input { name: file.display().to_string(), ..Input::default() };
        review.header.inputs = Some(self.files.iter().map(input).collect());
        Outcome::stored(review, &self.out)
    }
}
