//! The text that CrystalDiskMark 3 to 9 saves or copies, and that of KDiskMark and AmorphousDiskMark, which follow it.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;
use ssdlab_model::units::Bytes;

use super::pasted::{digits_before, integers, left_out, moment, number, phrase};
use super::row::{Row, Shape, Sheet};

const PATTERNS: [(&str, bool); 4] = [("sequential", false), ("seq", false), ("random", true), ("rnd", true)];
/// KDiskMark divides fio's KiB/s by 1,000 (`parseResult` in its `src/benchmark.cpp`), though its heading says that a MB
/// is 1,000,000 bytes.
const KDISKMARK_UNIT: f64 = 1.024;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Read,
    Write,
    Mix { read_percent: u32 },
}

/// They lay out their rows alike, but do not print the same statistic.
#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Crystal,
    KDiskMark,
    Amorphous,
}

impl Tool {
    fn name(self) -> &'static str {
        match self {
            Self::Crystal => "CrystalDiskMark",
            Self::KDiskMark => "KDiskMark",
            Self::Amorphous => "AmorphousDiskMark",
        }
    }

    /// The tool that a title line names, with its version.
    fn titled(line: &str) -> Option<(Self, String)> {
        [Self::Crystal, Self::KDiskMark, Self::Amorphous].into_iter().find_map(|tool| {
            let word = line.split_once(&tool.name().to_lowercase())?.1.split_whitespace().next()?;
            let word = word.trim_matches(['(', ')', ':']);
            let is_version = word.starts_with(|c: char| c.is_ascii_digit())
                && word.matches('.').count() >= if tool == Self::Crystal { 2 } else { 1 };
            is_version.then(|| (tool, phrase(word)))
        })
    }

    fn note_on_statistic(self, profile: Option<&str>) -> String {
        let statistic = match (self, profile) {
            (Self::Amorphous, _) => "the median of its runs",
            (Self::KDiskMark, None) => {
                "the mean of its runs in its Default profile, and the best in the others"
            }
            (Self::KDiskMark, Some(name)) if name.to_lowercase().starts_with("default") => {
                "the mean of its runs"
            }
            _ => "the best of its runs",
        };
        format!("{} prints {statistic}.", self.name())
    }
}

pub(super) fn recognises(text: &str) -> bool {
    let lower = text.to_lowercase();
    lower.contains("crystaldiskmark") || lower.lines().any(|line| split_row(line).is_some())
}

/// One run of the benchmark.
#[derive(Default)]
struct Run {
    sheet: Sheet,
    /// The tool that its title names, with the version.
    title: Option<(Tool, String)>,
    profile: Option<String>,
    /// Each that it has had, the last being the one that rows now stand under.
    headings: Vec<Side>,
    /// The lines under its rows have begun.
    has_footer: bool,
}

/// A sheet for each run. People often post runs without their titles, so whatever a run has only once marks the next.
pub(super) fn read(text: &str) -> Result<Vec<Sheet>> {
    let (mut sheets, mut run) = (Vec::new(), Run::default());
    let mut follows_row = false;
    for line in text.lines().flat_map(unjoined).map(str::trim).filter(|line| !line.is_empty()) {
        let lower = line.to_ascii_lowercase();
        let split = split_row(&lower);
        if let Some((random, workload, figures)) = split {
            let side = run.headings.last().copied();
            match row(random, workload, figures, side)? {
                Some(row) => {
                    // The settings allow one workload in two rows, which then stand together.
                    let is_repeat = run.sheet.rows.iter().any(|other| other.name == row.name)
                        && !(follows_row && run.title.is_some());
                    if is_repeat || run.has_footer {
                        let next = Run { headings: side.into_iter().collect(), ..Run::default() };
                        sheets.push(std::mem::replace(&mut run, next).finish());
                    }
                    run.sheet.rows.push(row);
                }
                None => run.sheet.notes.push(format!("This line holds no measured figure: {}", phrase(line))),
            }
        } else if let Some(side) = heading(&lower) {
            if run.has_footer || (run.headings.contains(&side) && !run.sheet.rows.is_empty()) {
                sheets.push(std::mem::take(&mut run).finish());
            }
            run.headings.push(side);
        } else if let Some(title) = Tool::titled(&lower) {
            sheets.push(std::mem::replace(&mut run, Run { title: Some(title), ..Run::default() }).finish());
        } else if lower.contains("(q=") || lower.contains("(qd=") {
            run.sheet.notes.push(left_out(line));
        } else if let Some((key, value)) = line.split_once(':').filter(|_| !run.sheet.rows.is_empty()) {
            run.take_footer(&key.trim().to_lowercase(), phrase(value));
        }
        follows_row = split.is_some();
        super::check_rows(sheets.len() + run.headings.len() + run.sheet.rows.len() + run.sheet.notes.len())?;
    }
    sheets.push(run.finish());
    Ok(sheets)
}

impl Run {
    fn take_footer(&mut self, key: &str, value: String) {
        let sheet = &mut self.sheet;
        match key {
            "test" if !self.has_footer => {
                self.has_footer = true;
                sheet.rows.iter_mut().for_each(|row| describe(row, &value));
            }
            // Version 9 moved the mark from the line before.
            "mode" if is_zero_fill(&value) => sheet.rows.iter_mut().for_each(mark_zeros),
            "profile" => self.profile = Some(value),
            "date" => sheet.started = sheet.started.or(moment(&value)),
            "os" => sheet.system.os = Some(value),
            "comment" if !value.is_empty() => sheet.drive = Some(value),
            _ => {}
        }
    }

    fn finish(self) -> Sheet {
        let mut sheet = self.sheet;
        let shown = unit_shown_by(&sheet.rows);
        let tool = match self.title {
            Some((tool, _)) => tool,
            None if shown == Some(KDISKMARK_UNIT) => Tool::KDiskMark,
            None => Tool::Crystal,
        };
        let is_converted = tool == Tool::KDiskMark && shown != Some(1.0);
        for row in &mut sheet.rows {
            if is_converted {
                let speeds = row.figures.0.iter_mut().filter(|(key, _)| key.ends_with("mb_per_s"));
                speeds.for_each(|(_, speed)| *speed *= KDISKMARK_UNIT);
                row.notes.insert(
                    0,
                    "KDiskMark's MB/s are 1,024,000 bytes a second; here they are decimal.".to_owned(),
                );
            }
            row.notes.insert(0, tool.note_on_statistic(self.profile.as_deref()));
        }
        let version = self.title.map(|(_, version)| format!(" {version}")).unwrap_or_default();
        Sheet { tool: format!("{}{version}", tool.name()), ..sheet }
    }
}

/// What the printed MB/s must be multiplied by to agree with the IOPS, if every row with enough digits says the same.
fn unit_shown_by(rows: &[Row]) -> Option<f64> {
    let ratio = |row: &Row| {
        let figure =
            |unit: &str| row.figures.0.iter().find(|(key, _)| key.ends_with(unit)).map(|(_, value)| *value);
        let (speed, iops) = (figure("mb_per_s")?, figure("iops")?);
        let size = row.shape?.size.0 as f64;
        (speed >= 0.3 && iops >= 20.0).then_some(iops * size / 1e6 / speed)
    };
    let ratios: Vec<f64> = rows.iter().filter_map(ratio).collect();
    let fits = |unit: &f64| !ratios.is_empty() && ratios.iter().all(|ratio| (ratio - unit).abs() < 0.01);
    [1.0, KDISKMARK_UNIT].into_iter().find(fits)
}

fn is_zero_fill(text: &str) -> bool {
    text.to_lowercase().contains("0fill")
}

fn mark_zeros(row: &mut Row) {
    row.param("data", Some("zeros"));
    row.notes.push(
        "The data was zeros (0Fill), which a drive that compresses moves faster than real data.".to_owned(),
    );
}

/// From `1 GiB (x5) <0Fill> [C: 98% (109/111GiB)]`. Version 3's `MB` is binary too.
fn describe(row: &mut Row, test: &str) {
    let size = test.split(['(', '[', '<']).next().and_then(|size| Bytes::parse_block(size).ok());
    row.param("span", size);
    row.param("runs", test.split_once("(x").and_then(|(_, rest)| integers(rest).next()));
    row.param("data", Some("random"));
    row.notes.push(format!("Test: {test}"));
    if is_zero_fill(test) {
        mark_zeros(row);
    }
}

/// Where a page has run the rows together on one line, parts them again.
fn unjoined(line: &str) -> Vec<&str> {
    if line.matches("MB/s").count() < 2 {
        return vec![line];
    }
    let starts = [
        "[Read]",
        "[Write]",
        "[Mix]",
        "SEQ ",
        "RND ",
        "Sequential ",
        "Random ",
        "Test",
        "Date",
        "OS",
        "Comm",
    ];
    let mut cuts: Vec<usize> =
        starts.iter().flat_map(|start| line.match_indices(start)).map(|(at, _)| at).collect();
    cuts.extend([0, line.len()]);
    cuts.sort_unstable();
    cuts.windows(2).map(|cut| &line[cut[0]..cut[1]]).collect()
}

fn heading(line: &str) -> Option<Side> {
    let read_percent = || integers(line).next().filter(|percent| *percent <= 100).unwrap_or(70);
    match line.trim_matches(['*', '`', ' ']) {
        line if line.ends_with("[read]") => Some(Side::Read),
        line if line.ends_with("[write]") => Some(Side::Write),
        line => line.starts_with("[mix]").then(|| Side::Mix { read_percent: read_percent() }),
    }
}

/// A row as whether it is random, the rest of its workload, and its figures.
fn split_row(line: &str) -> Option<(bool, &str, &str)> {
    // Decimals tell a row from a sentence that quotes a datasheet. CrystalDiskMark prints three.
    let (_, decimals) = digits_before(line, "mb/s")?.rsplit_once(['.', ','])?;
    if decimals.len() != 3 && !PATTERNS.iter().any(|(word, _)| line.trim_start().starts_with(word)) {
        return None;
    }
    let colon = line[..line.find("mb/s")?].rfind(':')?;
    let (label, figures) = (&line[..colon], &line[colon + 1..]);
    PATTERNS.iter().find_map(|(word, random)| Some((*random, label.rsplit_once(word)?.1, figures)))
}

fn row(random: bool, workload: &str, figures: &str, section: Option<Side>) -> Result<Option<Row>> {
    let named =
        [("read", Side::Read), ("write", Side::Write)].into_iter().find(|(word, _)| workload.contains(word));
    let side = named.map(|(_, side)| side).or(section).ok_or_else(|| {
        Error::input("a row has no [Read] or [Write] heading above it").fix("copy the whole of the result")
    })?;
    let figure = |unit| digits_before(figures, unit).and_then(number);
    if figure("mb/s") == Some(0.0) {
        return Ok(None);
    }
    let (key, word, read_percent) = match side {
        Side::Read => ("read", "read".to_owned(), 100),
        Side::Write => ("write", "write".to_owned(), 0),
        Side::Mix { read_percent } => ("total", format!("mix {read_percent}%"), read_percent),
    };
    let Some(shape) = shape(random, workload, read_percent) else { return Ok(None) };
    let title = format!("{} {word}", shape.title());
    let mut row = Row { name: slug(&title), title, shape: Some(shape), ..Row::default() };
    // By the names of the plan `crystal-row`, so that a comparison finds them alike.
    row.param("pattern", Some(if random { "RND" } else { "SEQ" }));
    row.param("op", Some(word));
    row.param("bs", Some(shape.size.exact()));
    row.param("qd", Some(shape.depth));
    row.param("threads", Some(shape.threads));
    row.figures.set(key, "mb_per_s", figure("mb/s"));
    row.figures.set(key, "iops", figure("iops"));
    row.figures.set_latency(key, "mean", figure("us"));
    Ok(Some(row))
}

/// From `1mib (q= 8, t= 1)`, `read 4kb (qd=32)` or just `read`.
fn shape(random: bool, workload: &str, read_percent: u32) -> Option<Shape> {
    let workload = workload.replace(char::is_whitespace, "");
    let (name, queues) = workload.split_once('(').unwrap_or((&workload, ""));
    let count = |key: &str| queues.split_once(key).and_then(|(_, rest)| integers(rest).next());
    let depth = count("q=").or(count("qd="));
    let size = match name.find(|c: char| c.is_ascii_digit()) {
        Some(start) => Bytes::parse_block(&name[start..]).ok()?,
        None if random => return None,
        // Versions 3 to 6 do not print the size of their sequential rows.
        None if depth.is_some() => Bytes::kib(128),
        None => Bytes::mib(1),
    };
    let (depth, threads) = (depth.unwrap_or(1), count("t=").unwrap_or(1));
    Some(Shape { random, read_percent: read_percent.into(), size, depth, threads })
}
