//! fio's bandwidth, IOPS and latency logs. Without `log_avg_msec`, each line is one request.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;
use ssdlab_model::request::Op;
use ssdlab_model::result::Sample;
use ssdlab_model::units::Nanos;

use super::clock;
use super::pasted::phrase;
use super::row::{PERCENTILES, Row, Sheet, count};

/// A longer log gets longer samples.
const MAX_SAMPLES: u64 = 20_000;
/// A time past this counts from 1970, as with `log_unix_epoch`.
const EPOCH_MS: u64 = 1_000_000_000_000;
/// In ms. Lines that are closer together, and have a block size, are single requests.
const SHORTEST_SIZED_WINDOW: u64 = 100;
const OPS: [Op; 3] = [Op::Read, Op::Write, Op::Trim];

/// What the second column holds. Only the file's name says so.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    KibPerSecond,
    Iops,
    Latency,
    /// The time to submit, which is no latency of the drive's.
    Submission,
}

/// What a latency log counts in. The log does not say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum LatencyUnit {
    /// Nanoseconds, as fio 3 logs
    Ns,
    /// Microseconds, as fio 2 logged
    Us,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    ms: u64,
    value: u64,
    size: u32,
    op: Op,
    /// It has the columns that follow the fourth since fio 3.18.
    is_long: bool,
}

pub(super) fn recognises(text: &str) -> bool {
    let lines = || text.lines().filter(|line| !line.trim().is_empty()).take(50);
    2 * lines().filter_map(entry).count() >= lines().count().max(1)
}

pub(super) fn read(text: &str, file_name: &str, unit: Option<LatencyUnit>) -> Result<Sheet> {
    let mut entries = entries(text)?;
    let are_ones = entries.iter().all(|entry| entry.value == 1 && entry.size > 0);
    let kind = kind_of(file_name).or(are_ones.then_some(Kind::Iops)).ok_or_else(|| {
        Error::input("this looks like a log of fio's, but only its name can say of what")
            .fix("name it as fio does: NAME_bw.log, NAME_iops.log or NAME_lat.log")
    })?;
    let first = entries.iter().map(|entry| entry.ms).min().unwrap_or(0);
    let gaps = gaps(&entries);
    let window = window(&gaps, first);
    let has_sizes = entries.iter().any(|entry| entry.size > 0);
    // Some versions print the block size on averaged lines too. Each request's own line of IOPS says 1, and the first
    // of any such log comes at once, where an averaged one comes after a window.
    let is_averaged = !has_sizes
        || match kind {
            Kind::Iops => !are_ones,
            Kind::KibPerSecond => !are_ones && window >= SHORTEST_SIZED_WINDOW && 2 * first >= window,
            Kind::Latency | Kind::Submission => false,
        };
    let lead = first.saturating_sub(window);
    let longest = Nanos::millis(gaps.iter().fold(0.0, |longest: f64, gap| longest.max(*gap)) as u64);
    let begins_with_stall = 2 * lead > window
        && first < EPOCH_MS
        && clock::begins_with_stall(
            Nanos::millis(lead),
            longest,
            Nanos::millis((end_of(&entries) - lead).min(EPOCH_MS)),
        );
    let origin = match is_averaged {
        true if begins_with_stall => 0,
        true => lead,
        false => first,
    };
    entries.iter_mut().for_each(|entry| entry.ms -= origin);

    let title = phrase(file_name.strip_suffix(".log").unwrap_or(file_name));
    let mut row = Row { name: slug(&title), title, ..Row::default() };
    if is_averaged && 2 * origin > window && first < EPOCH_MS {
        row.notes.push(clock::excerpt_note(Nanos::millis(origin)));
    }
    if matches!(kind, Kind::Latency | Kind::Submission) {
        let (unit, note) = match unit {
            Some(LatencyUnit::Ns) => (LatencyUnit::Ns, "Latencies are read as nanoseconds, as was asked."),
            Some(LatencyUnit::Us) => (LatencyUnit::Us, "Latencies are read as microseconds, as was asked."),
            None => likely_unit(&entries, kind == Kind::Latency && !is_averaged),
        };
        if unit == LatencyUnit::Us {
            entries.iter_mut().for_each(|entry| entry.value *= 1000);
        }
        row.notes.push(note.to_owned());
    }
    match kind {
        Kind::Latency | Kind::Submission if is_averaged => averaged_latencies(&entries, kind, &mut row),
        _ if is_averaged => {
            // fio 2 took each rate when a request completed, over all the time since the last (`add_bw_sample`).
            let long: Vec<f64> =
                gaps.into_iter().filter(|gap| *gap > clock::MISSING * window as f64).collect();
            let spans_gaps = has_sizes && !clock::keeps_time(&long, window as f64);
            averaged_rates(&entries, kind, window, spans_gaps, &mut row);
        }
        _ => requests(&entries, kind, &mut row),
    }
    row.param("window", is_averaged.then(|| Nanos::millis(window)));
    let started = (first >= EPOCH_MS).then_some(origin as f64 / 1e3);
    Ok(Sheet { tool: "fio".to_owned(), started, rows: vec![row], ..Sheet::default() })
}

/// The samples and the notes of a log of bandwidth or IOPS. A log of latency, which `*.log` names too, gives none.
pub(super) fn read_rates(text: &str, file_name: &str) -> Result<Option<Row>> {
    if matches!(kind_of(file_name), Some(Kind::Latency | Kind::Submission)) {
        return Ok(None);
    }
    Ok(read(text, file_name, None)?.rows.pop())
}

/// The unit, and the note that says why. By Little's law, the latencies of all requests over the log's time are
/// the mean queue depth, which is at least 1 unless the job had a set rate.
fn likely_unit(entries: &[Entry], has_each_request: bool) -> (LatencyUnit, &'static str) {
    /// No system call returns sooner, in nanoseconds.
    const FASTEST_CALL: f64 = 50.0;
    /// No drive answers sooner, in nanoseconds. The page cache can, but not with the queue this empty.
    const FASTEST_DRIVE: f64 = 2000.0;
    const NEARLY_IDLE: f64 = 0.1;

    let total: f64 = entries.iter().map(|entry| entry.value as f64).sum();
    let (mean, depth) = (total / entries.len() as f64, total / 1e6 / end_of(entries) as f64);
    let may_be_old = entries.iter().all(|entry| !entry.is_long);
    let fits_only_microseconds =
        may_be_old && has_each_request && (NEARLY_IDLE / 1000.0..NEARLY_IDLE).contains(&depth);
    let is_too_fast = may_be_old && mean < FASTEST_DRIVE;
    if mean < FASTEST_CALL || (fits_only_microseconds && is_too_fast) {
        let note = "Latencies are read as microseconds, as fio 2 logged them: as nanoseconds, no drive could have \
                    given them. If fio 3 wrote this log, import it with --latency-unit ns.";
        (LatencyUnit::Us, note)
    } else if fits_only_microseconds || (is_too_fast && !has_each_request) {
        let note = "These latencies may be 1,000 times too short. They are read as nanoseconds, as fio 3 logs them, \
                    but would also fit fio 2's microseconds. If fio 2 wrote this log, import it with --latency-unit us.";
        (LatencyUnit::Ns, note)
    } else {
        (
            LatencyUnit::Ns,
            "Latencies are read as nanoseconds, as fio 3 logs them; for fio 2, use --latency-unit us.",
        )
    }
}

/// The end of a name such as `run_bw.2.log`, which says whose log it is and of what. One run has each only once.
pub(super) fn numbered_ending(file_name: &str) -> Option<String> {
    let (_, ending) = file_name.rsplit_once('_')?;
    ending.split('.').nth(1)?.parse::<u32>().ok().map(|_| ending.to_lowercase())
}

fn kind_of(file_name: &str) -> Option<Kind> {
    file_name.to_lowercase().rsplit(['_', '.', '-', ' ']).find_map(|word| match word {
        "bw" => Some(Kind::KibPerSecond),
        "iops" => Some(Kind::Iops),
        "lat" | "clat" => Some(Kind::Latency),
        "slat" => Some(Kind::Submission),
        _ => None,
    })
}

/// Text may stand around the log, but not inside it.
fn entries(text: &str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut stray = None;
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        match (entry(line), stray) {
            (Some(entry), None) => entries.push(entry),
            (Some(_), Some(line)) => {
                return Err(Error::input(format!("line {line} is not an entry of a fio log"))
                    .fix("each line needs a time, a value, a direction and a block size"));
            }
            (None, None) if !entries.is_empty() => stray = Some(index + 1),
            (None, _) => {}
        }
    }
    if entries.is_empty() {
        return Err(Error::input("the log has no entries").fix("check that it is the right file"));
    }
    Ok(entries)
}

fn entry(line: &str) -> Option<Entry> {
    let fields = line.split([',', ';', '\t', ' ', '"']).filter(|field| !field.is_empty());
    let mut numbers = fields.map(|field| field.parse::<u64>().ok().filter(|number| *number < 1 << 48));
    let (ms, value, third, fourth) = (numbers.next()??, numbers.next()??, numbers.next()??, numbers.next()??);
    let more = numbers.count();
    // `log_window_value=both` puts the window's maximum before the direction.
    let has_maximum = more >= 2 && third >= value && fourth <= 2 && (third > 2 || fourth > 0);
    let (direction, size) = if has_maximum { (fourth, 0) } else { (third, fourth) };
    let op = *OPS.get(direction as usize).filter(|_| more <= 4)?;
    Some(Entry { ms, value, size: u32::try_from(size).ok()?, op, is_long: more > 0 })
}

/// The times between the lines of one direction, in ms.
fn gaps(entries: &[Entry]) -> Vec<f64> {
    let mut last = [None; 3];
    let gap = |entry: &Entry| entry.ms.checked_sub(last[entry.op as usize].replace(entry.ms)?);
    entries.iter().take(10_000).filter_map(gap).map(|gap| gap as f64).collect()
}

/// The time that a line averages over, in ms. The log does not say, but every line comes at a multiple of it.
fn window(gaps: &[f64], first: u64) -> u64 {
    let mut sorted = gaps.to_vec();
    sorted.sort_by(f64::total_cmp);
    let Some(median) = sorted.get(sorted.len().saturating_sub(1) / 2) else {
        return if first < EPOCH_MS { first.max(1) } else { 1000 };
    };
    // The last line may be of part of a window.
    let whole = &gaps[..gaps.len() - usize::from(gaps.len() > 2)];
    let shortest = clock::shortest_usual(whole).unwrap_or(*median);
    // A drive may stall after every line, so that no gap is a single window.
    let is_first_a_window = first >= SHORTEST_SIZED_WINDOW && clock::MISSING * first as f64 <= shortest;
    let candidates = is_first_a_window
        .then_some(first as f64)
        .into_iter()
        .chain([1.0, 2.0, 3.0].map(|parts| shortest / parts));
    let window = candidates.filter(|_| *median > 0.0).find(|window| clock::keeps_time(whole, *window));
    (window.unwrap_or(*median).round() as u64).max(1)
}

/// Empty samples over the log's whole time, so that a stall is drawn as zeros, and their length in ms.
fn timeline(end_ms: u64, window: u64) -> (Vec<Sample>, u64) {
    let step = ((window + 500) / 1000).max(end_ms.div_ceil(MAX_SAMPLES * 1000)).max(1) * 1000;
    let sample = |index: u64| {
        let end = end_ms.min((index + 1) * step);
        Sample { end: Nanos::millis(end), length: Nanos::millis(end - index * step), ..Sample::default() }
    };
    ((0..end_ms.div_ceil(step)).map(sample).collect(), step)
}

fn add(sample: &mut Sample, op: Op, ios: u64, bytes: u64) {
    let (ios_so_far, bytes_so_far) = match op {
        Op::Read => (&mut sample.read_ios, &mut sample.read_bytes),
        Op::Write => (&mut sample.write_ios, &mut sample.write_bytes),
        _ => (&mut sample.trim_ios, &mut 0),
    };
    *ios_so_far += ios;
    *bytes_so_far += bytes;
}

fn end_of(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| entry.ms).max().unwrap_or(0).max(1)
}

/// fio writes no line for a window in which nothing completed (`__add_samples` in its `stat.c`).
fn averaged_rates(entries: &[Entry], kind: Kind, window: u64, spans_gaps: bool, row: &mut Row) {
    let end = end_of(entries);
    let (mut samples, step) = timeline(end, window);
    let per_ms = if kind == Kind::KibPerSecond { 1.024 } else { 1e-3 };
    let mut has_several_jobs = false;
    for op in OPS {
        let mut amounts = vec![0.0; samples.len()];
        let mut previous = 0;
        for entry in entries.iter().filter(|entry| entry.op == op) {
            has_several_jobs |= entry.ms < previous;
            let is_next = entry.ms.checked_sub(previous).is_some_and(|gap| {
                (spans_gaps && previous > 0) || gap as f64 <= clock::MISSING * window as f64
            });
            let start = if is_next { previous } else { entry.ms.saturating_sub(window) };
            for index in start / step..entry.ms.div_ceil(step) {
                let overlap = entry.ms.min((index + 1) * step) - start.max(index * step);
                amounts[index as usize] += entry.value as f64 * per_ms * overlap as f64;
            }
            previous = entry.ms;
        }
        let per_second = amounts.iter().sum::<f64>() / end as f64 * 1e3;
        for (sample, amount) in samples.iter_mut().zip(amounts) {
            let (ios, bytes) = if kind == Kind::Iops { (count(amount), 0) } else { (0, count(amount)) };
            add(sample, op, ios, bytes);
        }
        match kind {
            Kind::Iops => row.figures.set(op.name(), "iops", Some(per_second)),
            _ => row.figures.set(op.name(), "mb_per_s", Some(per_second / 1e6)),
        }
    }
    if has_several_jobs {
        row.notes.push("The log holds several jobs, which are added up as if they ran together.".to_owned());
    }
    row.stats.elapsed = Nanos::millis(end);
    row.samples = samples;
}

fn latency_side(op: Op, kind: Kind) -> String {
    if kind == Kind::Submission { format!("{}_submission", op.name()) } else { op.name().to_owned() }
}

fn averaged_latencies(entries: &[Entry], kind: Kind, row: &mut Row) {
    for op in OPS {
        let values = || entries.iter().filter(|entry| entry.op == op).map(|entry| entry.value as f64 / 1e3);
        let mean = values().sum::<f64>() / values().count() as f64;
        row.figures.set_latency(&latency_side(op, kind), "mean", Some(mean));
    }
    row.notes.push("The log has no counts, so this mean gives each window the same weight.".to_owned());
}

/// The value on a line of a rate log is then no rate of the job's: only the count and the sizes matter.
fn requests(entries: &[Entry], kind: Kind, row: &mut Row) {
    let end = end_of(entries);
    let (mut samples, step) = timeline(end, 0);
    let is_timed = entries.iter().any(|entry| entry.ms > 0);
    if end < 100 {
        row.notes
            .push(format!("The log covers only {end} ms in whole milliseconds, so its rates are rough."));
    }
    let last = samples.len() - 1;
    for entry in entries {
        let sample = &mut samples[last.min((entry.ms / step) as usize)];
        add(sample, entry.op, 1, entry.size.into());
        let stats = row.stats.op_mut(entry.op);
        stats.ios += 1;
        stats.bytes += u64::from(entry.size);
    }
    for op in OPS {
        let per_second = |count: u64| is_timed.then(|| count as f64 / end as f64 * 1e3);
        row.figures.set(op.name(), "iops", per_second(row.stats.op(op).ios));
        row.figures.set(op.name(), "mb_per_s", per_second(row.stats.op(op).bytes).map(|rate| rate / 1e6));
        if matches!(kind, Kind::Latency | Kind::Submission) {
            let values = entries.iter().filter(|entry| entry.op == op).map(|entry| entry.value);
            add_latencies(row, &latency_side(op, kind), values.collect());
        }
    }
    row.stats.elapsed = Nanos::millis(end);
    row.samples = samples;
}

fn add_latencies(row: &mut Row, side: &str, mut nanoseconds: Vec<u64>) {
    nanoseconds.sort_unstable();
    let count = nanoseconds.len() as f64;
    let at = |percent: f64| {
        let rank = (percent / 100.0 * count - 1e-6).ceil().max(1.0) as usize;
        nanoseconds.get(rank - 1).map(|value| *value as f64 / 1e3)
    };
    let total: f64 = nanoseconds.iter().map(|value| *value as f64).sum();
    row.figures.set_latency(side, "mean", Some(total / count / 1e3));
    row.figures.set_latency(side, "max", at(100.0));
    for (percent, name) in PERCENTILES {
        row.figures.set_latency(side, name, at(percent));
    }
}
