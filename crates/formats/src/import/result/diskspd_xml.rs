//! DiskSpd's XML output, which has counts by thread and no rates.

use roxmltree::{Document, Node};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::request::Op;
use ssdlab_model::result::Sample;
use ssdlab_model::units::{Bytes, Nanos};

use super::diskspd_text::{named, volume};
use super::pasted::{moment, number, phrase};
use super::row::{Row, Shape, Sheet, count};

const MAX_NESTING: usize = 64;
const START: &str = "<Results";
const END: &str = "</Results>";

pub(super) fn recognises(text: &str) -> bool {
    text.contains(START) && text.contains("<TimeSpan")
}

/// A sheet for each run.
pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    let malformed = |cause: &dyn std::fmt::Display| {
        Error::input(format!("DiskSpd's XML is malformed: {cause}")).fix("copy the whole of the output")
    };
    let (mut sheets, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(START) {
        let length = rest[start..].find(END).ok_or_else(|| malformed(&"it is cut short"))? + END.len();
        let xml;
        (xml, rest) = rest[start..].split_at(length);
        if nesting(xml) > MAX_NESTING {
            return Err(malformed(&format!("it nests deeper than the limit of {MAX_NESTING}")));
        }
        let document = Document::parse(xml).map_err(|cause| malformed(&cause))?;
        let root = document.root_element();
        let mut sheet = Sheet { tool: "DiskSpd".to_owned(), ..Sheet::default() };
        let paths = all(root, "TimeSpan/Thread/Target/Path");
        sheet.devices = paths.iter().filter_map(|path| volume(path.text()?)).collect();
        sheet.devices.sort_unstable();
        sheet.devices.dedup();
        if let Some(version) = text_at(root, "System/Tool/Version") {
            sheet.tool = format!("DiskSpd {}", phrase(version));
        }
        sheet.system.host = text_at(root, "System/ComputerName").map(phrase);
        sheet.started = text_at(root, "System/RunTime").and_then(moment);
        let mut profiles = all(root, "Profile/TimeSpans/TimeSpan").into_iter();
        for span in all(root, "TimeSpan") {
            sheet.rows.push(row(span, profiles.next())?);
            super::check_rows(sheet.rows.len())?;
        }
        sheets.push(sheet);
        super::check_rows(sheets.len())?;
    }
    Ok(sheets)
}

/// The parser recurses, so depth is checked first. DiskSpd writes nothing that could hide a tag from this.
fn nesting(xml: &str) -> usize {
    let (mut depth, mut deepest) = (0usize, 0);
    for tag in xml.split('<').skip(1) {
        let inside = tag.split('>').next().unwrap_or_default();
        if tag.starts_with(['!', '?']) && tag.find('>').is_none() {
            return usize::MAX;
        } else if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !(inside.ends_with('/') && inside.matches('"').count() % 2 == 0 && !inside.contains('\'')) {
            depth += 1;
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn all<'a, 'text>(node: Node<'a, 'text>, path: &str) -> Vec<Node<'a, 'text>> {
    path.split('/').fold(vec![node], |nodes, name| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
    })
}

fn text_at<'a>(node: Node<'a, '_>, path: &str) -> Option<&'a str> {
    all(node, path).first()?.text()
}

fn figure(node: Node, path: &str) -> Option<f64> {
    text_at(node, path).and_then(number)
}

fn row(span: Node, profile: Option<Node>) -> Result<Row> {
    let seconds = figure(span, "TestTimeSeconds").filter(|seconds| *seconds > 0.0).ok_or_else(|| {
        Error::input("a time span has no `TestTimeSeconds`, so the test did not run").fix("run DiskSpd again")
    })?;
    let mut row = Row::default();
    row.set_seconds(Some(seconds));
    let targets = all(span, "Thread/Target");
    for (op, side) in [(Op::Read, "Read"), (Op::Write, "Write")] {
        let total = |what: &str| {
            let sum: Option<f64> =
                targets.iter().map(|target| figure(*target, &format!("{side}{what}"))).sum();
            sum.ok_or_else(|| {
                Error::input(format!("a thread has no number for `{side}{what}`")).fix("save it again")
            })
        };
        let (ios, bytes) = (total("Count")?, total("Bytes")?);
        row.set_counts(op, Some(ios), Some(bytes));
        row.figures.set(op.name(), "mb_per_s", Some(bytes / seconds / 1e6));
        row.figures.set(op.name(), "iops", Some(ios / seconds));
        let mean = figure(span, &format!("Latency/Average{side}Milliseconds"));
        row.figures.set_latency(op.name(), "mean", mean.map(|ms| ms * 1e3));
        for bucket in all(span, "Latency/Bucket") {
            let microseconds = figure(bucket, &format!("{side}Milliseconds")).map(|ms| ms * 1e3);
            match figure(bucket, "Percentile") {
                Some(100.0) => row.figures.set_latency(op.name(), "max", microseconds),
                percent => row.figures.set_percentile(op.name(), percent.unwrap_or(0.0), microseconds),
            }
        }
    }
    row.samples = samples(span);
    let target = profile.and_then(|profile| match all(profile, "Targets/Target")[..] {
        [only] => Some(only),
        _ => None,
    });
    row.param(
        "file size",
        target.and_then(|target| figure(target, "FileSize")).map(|size| Bytes(size as u64)),
    );
    Ok(named(row, target.and_then(|target| shape(span, target))))
}

fn shape(span: Node, target: Node) -> Option<Shape> {
    Some(Shape {
        random: text_at(target, "Random").is_some(),
        read_percent: 100.0 - figure(target, "WriteRatio")?.min(100.0),
        size: Bytes(figure(target, "BlockSize")? as u64),
        depth: figure(target, "RequestCount")? as u32,
        threads: figure(span, "ThreadCount")? as u32,
    })
}

fn samples(span: Node) -> Vec<Sample> {
    let mut previous = Nanos::ZERO;
    let sample = |bucket: Node| {
        let attribute = |name: &str| bucket.attribute(name).and_then(number).map(count);
        let end = Some(Nanos::millis(attribute("SampleMillisecond")?)).filter(|end| *end > previous)?;
        let length = end - std::mem::replace(&mut previous, end);
        Some(Sample {
            end,
            length,
            read_ios: attribute("Read")?,
            write_ios: attribute("Write")?,
            ..Sample::default()
        })
    };
    all(span, "Iops/Bucket").into_iter().filter_map(sample).collect()
}
