//! fio's terse output, versions 2 to 5: a line for each job, with its fields between semicolons.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};
use ssdlab_model::error::{Error, Result};

use super::fio_json;
use super::pasted::{number, pattern, phrase, without_markup};
use super::row::Sheet;

/// Up to the first side. Version 2 does not name fio's version.
static START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(?<format>[345]);(?<tool>(?:fio|ssdlab)-[^;]*)|2);(?<name>[^;]*);(?<group>\d+);(?<error>\d+);(?<rest>\d+;\d+;\d+;.*)",
    )
});

/// A side has four totals, four figures each of `slat` and `clat`, 20 percentiles, four of `lat` and five of bandwidth.
const SIDE_FIELDS: usize = 41;
/// Version 5 adds the count of bandwidth samples, and five figures of IOPS.
const MORE_IN_VERSION_5: usize = 6;
const PERCENTILES: std::ops::Range<usize> = 12..32;
const LAT_MAX: usize = 33;
const LAT_MEAN: usize = 34;
const SHARE_OF_GROUP: usize = 38;

struct Line {
    job: Value,
    /// The job's share of its group's bandwidth, in percent; 0 in a run too short for fio to tell.
    share: f64,
    /// Whether the line before it was a job of the same name and group.
    follows_namesake: bool,
}

fn is_long(line: &&str) -> bool {
    line.matches(';').count() > 8
}

pub(super) fn recognises(text: &str) -> bool {
    text.lines().filter(is_long).any(|line| START.is_match(line))
}

pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    let mut sheet = Sheet { tool: "fio".to_owned(), ..Sheet::default() };
    let (mut lines, mut previous) = (Vec::<Line>::new(), None);
    for (index, text) in without_markup(text).lines().enumerate() {
        let Some(found) = Some(text).filter(is_long).and_then(|text| START.captures(text)) else {
            previous = None;
            continue;
        };
        if let Some(tool) = found.name("tool") {
            sheet.tool = phrase(tool.as_str()).replacen('-', " ", 1);
        }
        let format = found.name("format").map_or("2", |format| format.as_str());
        let width = SIDE_FIELDS + if format == "5" { MORE_IN_VERSION_5 } else { 0 };
        let names = &["read", "write", "trim"][..if format == "3" { 2 } else { 3 }];
        let fields: Vec<&str> = found["rest"].split(';').collect();
        let sides: Vec<&[&str]> = fields.chunks_exact(width).take(names.len()).collect();
        if sides.len() < 2 || sides[..2].iter().any(|side| !side[PERCENTILES.start].contains('=')) {
            return Err(Error::input(format!(
                "line {}: this line of fio's terse output is cut short or of fio 1",
                index + 1
            ))
            .fix("copy the whole of it, as one line"));
        }
        let mut job = json!({ "jobname": &found["name"], "error": found["error"].parse::<i64>().ok() });
        // fio 2 had no trims in version 2, and the figures of the processor stand there.
        names
            .iter()
            .zip(&sides)
            .filter(|(_, side)| side[PERCENTILES.start].contains('='))
            .for_each(|(name, fields)| job[name] = side(fields));
        let share = sides[..2]
            .iter()
            .filter_map(|side| number(side[SHARE_OF_GROUP].trim_end_matches('%')))
            .fold(0.0, f64::max);
        let identity = Some(format!("{};{}", &found["name"], &found["group"]));
        lines.push(Line { job, share, follows_namesake: identity == previous });
        previous = identity;
        super::check_rows(lines.len())?;
    }
    // Clones and repeated runs look alike, except that the shares of clones add up to the whole. Without
    // shares nothing shows that they ran together.
    let mut shares = 0.0;
    let are_clones = |line: &Line, next: &Line| {
        shares += line.share;
        let is_clone =
            next.follows_namesake && line.share.min(next.share) > 0.0 && shares + next.share / 2.0 < 100.0;
        shares *= f64::from(u8::from(is_clone));
        is_clone
    };
    for clones in lines.chunk_by(are_clones) {
        let mut row =
            fio_json::row(&clones.iter().map(|line| line.job.clone()).collect::<Vec<_>>(), &Value::Null);
        row.notes.insert(
            0,
            "The rates are fio's means over the run. Its terse output has no flush latencies.".to_owned(),
        );
        sheet.rows.push(row);
    }
    Ok(vec![sheet])
}

/// In the shape of fio 2's JSON, which also counts KiB and microseconds.
fn side(fields: &[&str]) -> Value {
    let at = |index: usize| number(fields[index]);
    let percentile = |field: &&str| {
        let (percent, time) = field.split_once("%=")?;
        Some((number(percent)?.to_string(), json!(number(time)?)))
    };
    let percentiles: Value = fields[PERCENTILES].iter().filter_map(percentile).collect();
    let mut side = json!({ "io_bytes": at(0), "bw": at(1), "iops": at(2), "runtime": at(3), "lat": { "max": at(LAT_MAX), "mean": at(LAT_MEAN) } });
    if at(0) > Some(0.0) {
        side["clat"] = json!({ "percentile": percentiles });
    }
    side
}
