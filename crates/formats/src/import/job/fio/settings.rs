//! One job's options as typed values, starting from fio's defaults.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Distribution, MAX_DEPTH, MAX_THREADS, Settle};
use ssdlab_model::request::{Op, PriorityClass, Readahead};
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::super::{block_size, within};
use super::section::Entry;
use super::value::{self, Base, choose, flag, per_direction, range, time};
use super::{distribution, verify};

const MAX_SPLITS: usize = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Engine {
    /// One request at a time, whatever `iodepth` says.
    #[default]
    Synchronous,
    /// Queues only direct I/O.
    Libaio,
    Queued,
    /// Does no I/O.
    Null,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Pattern {
    Zeros,
    Repeating,
}

/// `fadvise_hint`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Hint {
    #[default]
    ByPattern,
    Off,
    Always(Readahead),
}

/// `file_service_type`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Service {
    #[default]
    InTurn,
    AtRandom,
    /// Each file to its end, and then the next.
    OneByOne,
    /// Some files more often than others.
    Skewed,
}

/// Arrays are for reads, writes and trims. `None` and zero leave fio's default.
#[derive(Debug, Clone, Default)]
pub(super) struct Settings<'a> {
    /// The line that last set each option.
    pub entries: BTreeMap<&'static str, &'a Entry>,
    /// The options whose last value cannot be followed.
    pub refusals: Vec<(&'static str, Error)>,
    pub base: Base,
    pub ops: Option<&'static [Op]>,
    pub random: bool,
    pub trim_first: bool,
    pub read_percent: Option<u32>,
    pub random_percent: [Option<u32>; 3],
    pub bs: [Option<Bytes>; 3],
    pub align: [Option<Bytes>; 3],
    pub bsrange: [Option<(Bytes, Bytes)>; 3],
    pub bssplit: [Option<Vec<(Bytes, f64)>>; 3],
    pub distribution: Option<Distribution>,
    pub no_random_map: bool,
    pub lfsr: bool,
    pub engine: Engine,
    pub depth: Option<u32>,
    pub clones: Option<u32>,
    pub direct: bool,
    pub keep_cache: bool,
    pub size: Option<Extent>,
    pub io_size: Option<Extent>,
    /// The least and the most.
    pub file_size: Option<(u64, u64)>,
    pub files: u32,
    /// The files under `opendir`, once a command has looked for them.
    pub found: Vec<PathBuf>,
    pub open_files: u32,
    pub service: Service,
    /// The requests in a file's turn.
    pub turn: u32,
    pub hint: Hint,
    /// How many completions fio waits for at once.
    pub least_reaped: u32,
    pub low_depth: u32,
    pub verify: Option<verify::Method>,
    pub verify_backlog: u32,
    pub offset_align: u64,
    pub priority_class: Option<PriorityClass>,
    pub priority_level: u8,
    pub offset: Option<Extent>,
    pub offset_increment: Option<Extent>,
    pub ios: u64,
    pub loops: u32,
    pub runtime: Nanos,
    pub time_based: bool,
    pub ramp: Nanos,
    /// The least and the most.
    pub start_delay: (Nanos, Nanos),
    pub think_time: Nanos,
    pub think_blocks: u32,
    pub rate: [Option<u64>; 3],
    pub rate_iops: [Option<u64>; 3],
    /// If writes are durable, whether with the file's times.
    pub synchronous_writes: Option<bool>,
    pub fsync: u32,
    pub fdatasync: u32,
    pub end_fsync: bool,
    pub fsync_on_close: bool,
    pub zero_buffers: bool,
    pub refill_buffers: bool,
    pub compress_percent: u32,
    pub pattern: Option<Pattern>,
    pub stonewall: bool,
    pub exit_all: bool,
    /// Whether `exitall` reaches past a `new_group`.
    pub exits_all_groups: bool,
    /// Without its window and delay, which are options of their own.
    pub steady_rule: Option<Settle>,
    pub steady_window: Nanos,
    pub steady_after: Nanos,
}

impl<'a> Settings<'a> {
    pub fn set(&mut self, name: &'static str, entry: &'a Entry) -> Result<()> {
        self.entries.insert(name, entry);
        let (text, base) = (entry.value.as_str(), self.base);
        let count = |text: &str, least, most| within(base.number(text)?, least, most);
        let block = |text: &str| block_size(base.number(text)?);
        let seconds = |text: &str| time(text, Nanos::SECOND);
        let extent = || base.extent(text).map(|size| Some(size).filter(|size| size.of(Bytes(100)).0 > 0));
        let share = || match extent()? {
            Some(Extent::Percent(percent)) if percent > 100.0 => {
                Err(Error::input("this is more than the whole target").fix("use at most 100%"))
            }
            extent => Ok(extent),
        };
        let rates = || Ok(per_direction(text, |part| base.number(part))?.map(|rate| rate.filter(|r| *r > 0)));
        match name {
            // On a drive, `fill_device` is what a job without a size does anyway. On a file it is refused later.
            "name" | "description" | "fill_device" => {}
            "verify_pattern" => {}
            "do_verify" | "verify_only" => _ = flag(text)?,
            "verify" => self.verify = Some(verify::method(text)?),
            "verify_backlog" => self.verify_backlog = count(text, 0, u32::MAX)?,
            "iodepth_low" => self.low_depth = count(text, 0, u32::MAX)?,
            "kb_base" => self.base = choose(text, &[("1024", Base::Legacy), ("1000", Base::Standard)])?,
            "rw" => {
                (self.ops, self.random) = direction(text).map(|(ops, random)| (Some(ops), random))?;
                self.trim_first = text.to_lowercase().ends_with("trimwrite");
            }
            "nrfiles" => self.files = count(text, 1, u32::MAX)?,
            "openfiles" => self.open_files = count(text, 0, u32::MAX)?,
            "file_service_type" => {
                let (kind, turn) = text.split_once(':').unwrap_or((text, "1"));
                self.service = service(kind)?;
                let takes_turns = matches!(self.service, Service::InTurn | Service::AtRandom);
                self.turn = if takes_turns { count(turn, 1, u32::MAX)? } else { 1 };
            }
            "fadvise_hint" => self.hint = hint(text)?,
            "iodepth_batch_complete_min" => self.least_reaped = count(text, 0, u32::MAX)?,
            "offset_align" => self.offset_align = base.number(text)?,
            "exit_what" if text.eq_ignore_ascii_case("all") => {
                return Err(super::options::refusal("ssdlab always runs the jobs after a `stonewall`"));
            }
            "exit_what" => self.exits_all_groups = choose(text, &[("group", false), ("stonewall", true)])?,
            "prio" => self.priority_level = count(text, 0, 7)? as u8,
            "prioclass" => {
                let class = count(text, 0, 3)?.checked_sub(1);
                self.priority_class = class.map(|index| PriorityClass::NAMES[index as usize].1);
            }
            "rwmixread" => self.read_percent = Some(count(text, 0, 100)?),
            "rwmixwrite" => self.read_percent = Some(100 - count(text, 0, 100)?),
            "percentage_random" => self.random_percent = per_direction(text, |part| count(part, 0, 100))?,
            "bs" => self.bs = per_direction(text, block)?,
            "ba" => self.align = per_direction(text, block)?,
            "bsrange" => self.bsrange = per_direction(&text.replace('/', ","), |part| range(part, block))?,
            "bssplit" => self.bssplit = per_direction(text, |part| size_split(part, base))?,
            "random_distribution" => self.distribution = distribution::parse(text, base)?,
            "norandommap" => self.no_random_map = flag(text)?,
            "random_generator" => {
                self.lfsr = choose(text, &[("tausworthe", false), ("tausworthe64", false), ("lfsr", true)])?;
            }
            "ioengine" => self.engine = engine(text)?,
            "iodepth" => self.depth = Some(count(text, 1, MAX_DEPTH)?),
            "numjobs" => self.clones = Some(count(text, 1, MAX_THREADS)?),
            "direct" => self.direct = flag(text)?,
            "buffered" => self.direct = !flag(text)?,
            "invalidate" => self.keep_cache = !flag(text)?,
            "size" => self.size = share()?,
            "io_size" => self.io_size = extent()?,
            "filesize" => {
                self.file_size = Some(range(text, |part| base.number(part))?).filter(|(_, most)| *most > 0)
            }
            "offset" => self.offset = share()?,
            "offset_increment" => self.offset_increment = share()?,
            "number_ios" => self.ios = base.number(text)?,
            "loops" => self.loops = count(text, 0, u32::MAX)?,
            "runtime" => self.runtime = seconds(text)?,
            "time_based" => self.time_based = flag(text)?,
            "ramp_time" => self.ramp = seconds(text)?,
            "startdelay" => self.start_delay = range(text, seconds)?,
            "thinktime" => self.think_time = time(text, Nanos::micros(1))?,
            "thinktime_blocks" => self.think_blocks = count(text, 0, u32::MAX)?,
            "rate" => self.rate = rates()?,
            "rate_iops" => self.rate_iops = rates()?,
            "sync" => {
                let kinds = [
                    ("0", None),
                    ("none", None),
                    ("1", Some(true)),
                    ("sync", Some(true)),
                    ("dsync", Some(false)),
                ];
                self.synchronous_writes = if text.is_empty() { Some(true) } else { choose(text, &kinds)? };
            }
            "fsync" => self.fsync = count(text, 0, u32::MAX)?,
            "fdatasync" => self.fdatasync = count(text, 0, u32::MAX)?,
            "end_fsync" => self.end_fsync = flag(text)?,
            "fsync_on_close" => self.fsync_on_close = flag(text)?,
            "zero_buffers" => self.zero_buffers = flag(text)?,
            "refill_buffers" => self.refill_buffers = flag(text)?,
            "buffer_compress_percentage" => self.compress_percent = count(text, 0, 100)?,
            "buffer_pattern" => self.pattern = Some(pattern(text)?),
            "stonewall" => self.stonewall = flag(text)?,
            "exitall" => self.exit_all = flag(text)?,
            "steadystate" => self.steady_rule = Some(steady_rule(text, base)?),
            "steadystate_duration" => self.steady_window = seconds(text)?,
            "steadystate_ramp_time" => self.steady_after = seconds(text)?,
            _ => unreachable!("`{name}` is in the table as followed"),
        }
        Ok(())
    }

    /// Puts the line of the first of these options that was set in front of an error.
    pub fn blame(&self, names: &[&str], error: Error) -> Error {
        match names.iter().find_map(|name| self.entries.get(name)) {
            Some(entry) => entry.blame(error),
            None => error,
        }
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.entries.get(name).map(|entry| entry.value.as_str()).filter(|text| !text.is_empty())
    }

    /// `None` if the option is not set.
    pub fn is_on(&self, name: &str) -> Option<bool> {
        self.entries.get(name).map(|entry| entry.value != "0")
    }

    /// A pattern alone turns it on, as in fio.
    pub fn verifies(&self) -> bool {
        self.verify.map_or(self.text("verify_pattern").is_some(), |method| method != verify::Method::Off)
    }

    /// `nrfiles` makes files only for a job that names none, and can otherwise only shorten the list.
    pub fn file_count(&self) -> u32 {
        let named = self.text("filename").map_or(0, |list| super::value::split_list(list).len());
        match (named + self.found.len()) as u32 {
            0 => self.files.max(1),
            listed if self.files > 0 && self.found.is_empty() => listed.min(self.files),
            listed => listed,
        }
    }

    /// The mean of `filesize`.
    pub fn file_length(&self) -> Option<Bytes> {
        self.file_size.map(|(least, most)| Bytes(least.midpoint(most)))
    }

    pub fn settle(&self) -> Option<Settle> {
        let rule = self.steady_rule.filter(|_| self.steady_window > Nanos::ZERO)?;
        Some(Settle { window: self.steady_window, after: self.steady_after, ..rule })
    }
}

fn direction(text: &str) -> Result<(&'static [Op], bool)> {
    const BOTH: &[Op] = &[Op::Read, Op::Write];
    if text.contains(':') {
        return Err(super::options::refusal("ssdlab cannot skip or group offsets"));
    }
    choose(
        text,
        &[
            ("read", (&[Op::Read][..], false)),
            ("write", (&[Op::Write], false)),
            ("trim", (&[Op::Trim], false)),
            ("randread", (&[Op::Read], true)),
            ("randwrite", (&[Op::Write], true)),
            ("randtrim", (&[Op::Trim], true)),
            ("trimwrite", (&[Op::Write], false)),
            ("randtrimwrite", (&[Op::Write], true)),
            ("rw", (BOTH, false)),
            ("readwrite", (BOTH, false)),
            ("randrw", (BOTH, true)),
        ],
    )
}

fn service(text: &str) -> Result<Service> {
    use Service::{AtRandom, InTurn, OneByOne, Skewed};
    let skewed = ["zipf", "pareto", "normal", "gauss"].map(|name| (name, Skewed));
    choose(
        text,
        &[&[("roundrobin", InTurn), ("random", AtRandom), ("sequential", OneByOne)][..], &skewed].concat(),
    )
}

fn hint(text: &str) -> Result<Hint> {
    if text.eq_ignore_ascii_case("noreuse") {
        return Err(super::options::refusal("ssdlab advises the kernel only on reading ahead"));
    }
    let [random, sequential] = Readahead::NAMES.map(|(name, advice)| (name, Hint::Always(advice)));
    choose(
        if text.is_empty() { "1" } else { text },
        &[("0", Hint::Off), ("1", Hint::ByPattern), random, sequential],
    )
}

fn engine(text: &str) -> Result<Engine> {
    match text.to_lowercase().as_str() {
        "sync" | "psync" | "pvsync" | "pvsync2" | "vsync" => Ok(Engine::Synchronous),
        "null" => Ok(Engine::Null),
        "libaio" | "aio" => Ok(Engine::Libaio),
        "io_uring" | "posixaio" | "windowsaio" | "solarisaio" => Ok(Engine::Queued),
        _ => Err(value::placeholder(text).unwrap_or_else(|| {
            Error::input("ssdlab has no such engine: it sends ordinary reads and writes to its target")
                .fix("use io_uring, libaio or psync")
        })),
    }
}

/// `4k/50:1k/:32k/`, as sizes and percentages.
fn size_split(text: &str, base: Base) -> Result<Vec<(Bytes, f64)>> {
    let mut parts = Vec::new();
    for part in value::split(text, &[':']).into_iter().filter(|part| !part.is_empty()) {
        let (size, percent) = part.split_once('/').unwrap_or((part, ""));
        let percent = (!percent.is_empty()).then(|| base.number(percent)).transpose()?;
        parts.push((block_size(base.number(size)?)?, percent.map(|percent| percent as f64)));
    }
    if !(1..=MAX_SPLITS).contains(&parts.len()) {
        return Err(
            Error::input(format!("this needs 1 to {MAX_SPLITS} sizes")).fix("write it like 4k/60:64k/40")
        );
    }
    // What a split leaves unassigned goes to its largest share, as in fio.
    if let Some(given) =
        parts.iter().map(|(_, percent)| *percent).sum::<Option<f64>>().filter(|sum| *sum < 100.0)
    {
        let shares = parts.iter_mut().filter_map(|(_, percent)| percent.as_mut());
        shares.max_by(|a, b| a.total_cmp(b)).into_iter().for_each(|largest| *largest += 100.0 - given);
    }
    distribution::complete_shares(parts)
}

fn pattern(text: &str) -> Result<Pattern> {
    if text.contains(['\'', '%']) {
        return Err(super::options::refusal("ssdlab cannot take its data from a file or a format"));
    }
    let digits = text.strip_prefix("0x").unwrap_or(text);
    Ok(if digits.chars().all(|digit| digit == '0') { Pattern::Zeros } else { Pattern::Repeating })
}

/// `iops_slope:0.1%` or `bw:4m`.
fn steady_rule(text: &str, base: Base) -> Result<Settle> {
    let (criterion, limit) = text.split_once(':').unwrap_or((text, ""));
    let criteria = [
        ("iops", (false, false)),
        ("iops_slope", (false, true)),
        ("bw", (true, false)),
        ("bw_slope", (true, true)),
    ];
    let (bandwidth, slope) = choose(criterion.trim(), &criteria)?;
    let tolerance = match limit.strip_suffix('%') {
        Some(percent) => value::fraction(percent)?,
        None if bandwidth => base.number(limit)? as f64,
        None => value::fraction(limit)?,
    };
    let relative = limit.ends_with('%');
    Ok(Settle { bandwidth, slope, tolerance, relative, window: Nanos::ZERO, after: Nanos::ZERO })
}
