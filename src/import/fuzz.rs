//! Every parser on arbitrary bytes, for the fuzz targets and for a quick test of mutated files.

use std::path::Path;

use super::job;
use super::result::{self, Format};
use crate::text;

/// Runs the named parser on arbitrary bytes. It reaches no file.
pub fn fuzz(parser: &str, data: &[u8]) {
    let content = text::decode(data);
    let format = match parser {
        "fio_job" => return storable(job::read_sealed_fio(&content).ok().map(|job| job.plan)),
        "iometer_icf" => return storable(job::read_iometer(&content).ok().map(|job| job.plan)),
        "fio_json" => Format::FioJson,
        "fio_log" => Format::FioLog,
        "crystal_text" => Format::CrystalText,
        "iometer_csv" => Format::IometerCsv,
        "diskspd_xml" => Format::DiskspdXml,
        "diskspd_text" => Format::DiskspdText,
        other => panic!("there is no parser named {other}"),
    };
    // A log's name says what it holds.
    let path = Path::new(["a_bw.log", "a_iops.log", "a_lat.log"][data.len() % 3]);
    for format in [Some(format), None] {
        if let Ok(sheet) = result::read(&content, path, format) {
            let review = result::review(vec![(path, sheet)], None);
            review.runs.iter().for_each(|run| storable(Some(run.measurements.clone())));
            super::fio_json_document(&review);
            crate::analysis::analyse(review);
        }
    }
}

/// A value that is not a number would be stored as `null`, and the journal could not be read again.
fn storable<T: serde::Serialize + serde::de::DeserializeOwned>(value: Option<T>) {
    let stored = serde_json::to_vec(&value).expect("it can be written");
    serde_json::from_slice::<Option<T>>(&stored).expect("what was stored can be read");
}
