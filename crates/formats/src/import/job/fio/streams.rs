//! One fio job, with its clones, as streams.

use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{Access, Distribution, Files, Limit, MAX_FILES, Pause, Rate, Stream};
use ssdlab_model::request::{Data, Manner, Op, Priority, PriorityClass, Readahead};
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::super::{Builder, REPEATING_DATA};
use super::settings::{Engine, Hint, Pattern, Service, Settings};
use super::verify;

const MAX_SIZES_IN_RANGE: u64 = 4096;

/// One kind of operation in a job.
struct Direction {
    op: Op,
    /// Its relative share of the requests.
    weight: f64,
    /// With the share of each, adding up to 1.
    sizes: Vec<(Bytes, f64)>,
    smallest: Bytes,
}

/// A command reports each clone apart, so there each is a stream.
pub(super) fn streams(
    name: &str,
    job: &Settings,
    is_command: bool,
    builder: &mut Builder,
) -> Result<Vec<Stream>> {
    let mut directions = directions(job)?;
    let iops = cap_rates(job, &mut directions, builder)?;
    let mix = mix(job, &directions);
    let smallest = directions.iter().map(|direction| direction.smallest).min().unwrap_or_default();
    let writes = directions.iter().any(|direction| direction.op == Op::Write);
    let depth = depth(job, builder);
    let distribution = distribution(job, &mix, builder);
    let reads = directions.iter().any(|direction| direction.op == Op::Read);
    let stream = Stream {
        name: name.to_owned(),
        // In a review, the named files or drives all stand for the one target.
        files: match is_command || job.text("filename").is_none() {
            true if job.file_count() > 1 && !is_like_one_file(job, &mix) => Some(files(job)?),
            _ => None,
        },
        distribution,
        cursor_per_op: directions.len() > 1,
        depth,
        low_depth: low_depth(job, depth),
        data: if writes && !job.verifies() { data(job, builder) } else { Data::Random },
        pause: (job.think_time > Nanos::ZERO)
            .then(|| Pause { time: job.think_time, every: job.think_blocks.max(1) }),
        flush_every: [job.fsync, job.fdatasync].into_iter().filter(|count| writes && *count > 0).min(),
        loops: loops(job, smallest, writes),
        trim_first: job.trim_first,
        manner: Manner {
            small_pages: is_command && !asks_for_huge_pages(job),
            readahead: readahead(job).filter(|_| reads && !job.direct),
            ..manner(job, writes, builder)
        },
        flush_at_end: writes && (job.end_fsync || job.fsync_on_close),
        mix,
        ..Stream::default()
    };

    // A stream's threads divide a sequential span or a random map between them, which fio's clones do not.
    let clones = job.clones.unwrap_or(1);
    let can_be_threads = stream.mix.iter().all(|access| access.random)
        && stream.distribution != Distribution::Permutation
        && job.offset_increment.is_none()
        && job.start_delay.0 == job.start_delay.1
        && !is_command;
    if job.start_delay.0 < job.start_delay.1 {
        builder.notice(
            "the delays are spread evenly over the range of `startdelay`, where fio draws them at random",
        );
    }
    if directions.len() > 1
        && ["rwmixread", "rwmixwrite"]
            .iter()
            .any(|name| job.text(name).is_some_and(|text| text.ends_with('%')))
    {
        builder.notice("the mix is taken as it is written; fio misreads a `%` there, and goes only one way");
    }
    if job.file_count() > 1 && job.files > 1 && !is_command {
        builder.notice("the files of `nrfiles` are equal parts of the target");
    }
    if job.file_size.is_some_and(|(least, most)| least < most) {
        builder
            .notice("each file has the mean size of the range of `filesize`, where fio draws one at random");
    }
    let (count, threads) = if can_be_threads { (1, clones) } else { (clones, 1) };
    let parts = stream.files.as_ref().map_or(1, |files| files.count as usize);
    builder.reserve(stream.mix.len() * count as usize * parts)?;
    (0..count)
        .map(|index| {
            let offset = offset(job, index)?;
            let span = span(job, offset, smallest)?;
            let limit = limit(job, span, smallest, threads);
            let rate = iops.map(|iops| Rate::Iops(iops * f64::from(threads)));
            let (least, most) = job.start_delay;
            let start_delay =
                least + Nanos((most - least).0 / u64::from(2 * count) * u64::from(2 * index + 1));
            let drop_cache_every = invalidation(job, &stream.mix, limit);
            let mut own = Stream {
                start_delay,
                threads,
                offset,
                span,
                limit,
                rate,
                drop_cache_every,
                ..stream.clone()
            };
            verify::follow(job, &mut own, builder).map(|()| own)
        })
        .collect()
}

/// Uniformly random requests to equal files that are all open fall as they would in one file.
fn is_like_one_file(job: &Settings, mix: &[Access]) -> bool {
    mix.iter().all(|access| access.random)
        && job.distribution.is_none()
        && matches!(job.service, Service::InTurn | Service::AtRandom)
        && job.turn <= 1
        && !(1..job.file_count()).contains(&job.open_files)
}

pub(super) fn files(job: &Settings) -> Result<Files> {
    let count = super::super::within(job.file_count().into(), 1, MAX_FILES);
    let count = count.map_err(|error| job.blame(&["nrfiles"], error))?;
    let open = match job.service {
        Service::Skewed if count > 1 => {
            let error = super::options::refusal("ssdlab gives no file more turns than another");
            return Err(job.blame(&["file_service_type"], error));
        }
        Service::OneByOne => 1,
        _ if job.open_files > 0 => job.open_files.min(count),
        _ => count,
    };
    Ok(Files {
        count,
        regions: Vec::new(),
        open,
        turn: job.turn.max(1),
        at_random: job.service == Service::AtRandom,
    })
}

fn readahead(job: &Settings) -> Option<Readahead> {
    match job.hint {
        Hint::ByPattern => Some(if job.random { Readahead::Random } else { Readahead::Sequential }),
        Hint::Always(advice) => Some(advice),
        Hint::Off => None,
    }
}

/// fio drops the cache again whenever its sequential position or its random map runs out (`loop_cache_invalidate` in
/// io_u.c, and `td_io_open_file`). With no map that never happens, not even between loops.
fn invalidation(job: &Settings, mix: &[Access], limit: Limit) -> Option<Extent> {
    let runs_out = !job.random || (job.distribution.is_none() && (job.lfsr || !job.no_random_map));
    if job.direct || job.keep_cache || !runs_out || limit.bytes == Some(Extent::WHOLE) {
        return None;
    }
    if job.random || limit.bytes.is_some() {
        return Some(Extent::WHOLE);
    }
    // Sequential reads and writes each have a position, and the one that moves most runs out first.
    let bytes = Op::ALL.map(|op| {
        let of_kind = mix.iter().filter(|access| access.op == op);
        of_kind.map(|access| access.weight * access.size.0 as f64).sum::<f64>()
    });
    Some(Extent::Percent(100.0 * bytes.iter().sum::<f64>() / bytes.into_iter().fold(0.0, f64::max)))
}

fn directions(job: &Settings) -> Result<Vec<Direction>> {
    let ops = job.ops.unwrap_or(&[Op::Read]);
    let reads = f64::from(job.read_percent.unwrap_or(50));
    let weight = |op| match op {
        _ if ops.len() == 1 => 100.0,
        Op::Read => reads,
        _ => 100.0 - reads,
    };
    let used = ops.iter().filter(|op| weight(**op) > 0.0);
    used.map(|&op| {
        sizes(job, op).map(|(smallest, sizes)| Direction { op, weight: weight(op), sizes, smallest })
    })
    .collect()
}

/// The smallest size, of which fio makes every other a multiple, and the share of each.
fn sizes(job: &Settings, op: Op) -> Result<(Bytes, Vec<(Bytes, f64)>)> {
    if let Some(split) = &job.bssplit[op as usize] {
        let smallest = split.iter().map(|(size, _)| *size).min().unwrap_or_default();
        let used = split.iter().filter(|(_, percent)| *percent > 0.0);
        return Ok((
            smallest,
            used.map(|(size, percent)| (size.round_down(smallest), percent / 100.0)).collect(),
        ));
    }
    let fixed = job.bs[op as usize].unwrap_or(Bytes::kib(4));
    let (smallest, largest) = job.bsrange[op as usize].unwrap_or((fixed, fixed));
    let count = largest.0 / smallest.0;
    if count > MAX_SIZES_IN_RANGE {
        let error =
            Error::input(format!("the range holds more than the limit of {MAX_SIZES_IN_RANGE} sizes"));
        return Err(job.blame(&["bsrange"], error.fix("raise its lower end, or use bssplit")));
    }
    Ok((smallest, (1..=count).map(|step| (Bytes(step * smallest.0), 1.0 / count as f64)).collect()))
}

/// The IOPS of one clone. fio caps each direction on its own, so the caps replace the mix.
fn cap_rates(job: &Settings, directions: &mut [Direction], builder: &mut Builder) -> Result<Option<f64>> {
    let refusal = |cause: &str, fix: &str| job.blame(&["rate", "rate_iops"], Error::input(cause).fix(fix));
    let mut caps = Vec::new();
    for direction in directions.iter() {
        let mean_size: f64 = direction.sizes.iter().map(|(size, share)| size.0 as f64 * share).sum();
        caps.push(match (job.rate[direction.op as usize], job.rate_iops[direction.op as usize]) {
            (Some(_), Some(_)) => {
                return Err(refusal("`rate` and `rate_iops` exclude each other", "remove one"));
            }
            (Some(bytes), None) => bytes as f64 / mean_size,
            (None, Some(iops)) => iops as f64 * (direction.smallest.0 as f64 / mean_size),
            (None, None) => continue,
        });
    }
    if caps.is_empty() {
        return Ok(None);
    }
    if caps.len() < directions.len() {
        return Err(refusal(
            "ssdlab cannot cap only one direction of a mixed job",
            "make its reads and writes two jobs",
        ));
    }
    let total: f64 = caps.iter().sum();
    for (direction, cap) in directions.iter_mut().zip(&caps) {
        direction.weight = 100.0 * cap / total;
    }
    if caps.len() > 1 {
        builder.notice("as in fio, a rate applies to reads and to writes separately, and so decides the mix");
    }
    builder
        .notice("under a rate, latency counts from when a request was due; fio counts from when it was sent");
    Ok(Some(total))
}

fn mix(job: &Settings, directions: &[Direction]) -> Vec<Access> {
    let mut mix = Vec::new();
    for direction in directions {
        let index = direction.op as usize;
        let random_share =
            if job.random { f64::from(job.random_percent[index].unwrap_or(100)) / 100.0 } else { 0.0 };
        let align = job.align[index].unwrap_or(direction.smallest);
        for (random, share) in [(true, random_share), (false, 1.0 - random_share)] {
            mix.extend(direction.sizes.iter().filter(|_| share > 0.0).map(|&(size, size_share)| Access {
                weight: direction.weight * share * size_share,
                op: direction.op,
                size,
                align,
                random,
            }));
        }
    }
    mix
}

fn distribution(job: &Settings, mix: &[Access], builder: &mut Builder) -> Distribution {
    if !mix.iter().any(|access| access.random) {
        return Distribution::Uniform;
    }
    if let Some(distribution) = &job.distribution {
        if !matches!(distribution, Distribution::Zoned(_)) {
            builder.notice(
                "`random_distribution` has the skew that fio documents, but its hot blocks lie elsewhere",
            );
        }
        return distribution.clone();
    }
    if job.no_random_map && !job.lfsr {
        return Distribution::Uniform;
    }
    if mix.iter().all(|access| access.random && access.size == mix[0].size && access.align == access.size) {
        return Distribution::Permutation;
    }
    if job.align == [None; 3] && job.verifies() && mix.iter().all(|access| access.random) {
        return Distribution::Permutation;
    }
    if job.align == [None; 3] {
        builder.notice(
            "with mixed sizes or patterns, offsets are drawn as with `norandommap`; \
             fio's random map would shorten more and more requests as it filled",
        );
    }
    Distribution::Uniform
}

fn depth(job: &Settings, builder: &mut Builder) -> u32 {
    let depth = job.depth.unwrap_or(1);
    let reason = match job.engine {
        Engine::Synchronous if depth > 1 => {
            "fio's default and other synchronous engines send one request at a time"
        }
        Engine::Libaio if depth > 1 && !job.direct => "libaio sends one request at a time without `direct=1`",
        _ => return depth,
    };
    builder.notice(format!("`iodepth` is taken as 1: {reason}"));
    1
}

/// How far a full queue drains before it is filled again.
fn low_depth(job: &Settings, depth: u32) -> Option<u32> {
    let by_reaping = (job.least_reaped > 1).then(|| depth.saturating_sub(job.least_reaped));
    let asked = Some(job.low_depth).filter(|low| (1..depth).contains(low));
    by_reaping.into_iter().chain(asked).min().filter(|_| depth > 1)
}

/// A job that verifies runs each loop as a pass of its own.
fn loops_in_limit(job: &Settings) -> u32 {
    if job.verifies() { 1 } else { job.loops.max(1) }
}

fn data(job: &Settings, builder: &mut Builder) -> Data {
    match job.pattern {
        _ if job.compress_percent > 0 => Data::Compressible(job.compress_percent as u8),
        Some(Pattern::Zeros) => Data::Zeros,
        Some(Pattern::Repeating) => {
            builder.notice(format!(
                "`buffer_pattern` is written as `{REPEATING_DATA}` data, which compresses as well"
            ));
            REPEATING_DATA
        }
        None if job.zero_buffers => Data::Zeros,
        None if job.refill_buffers => Data::Random,
        None => {
            builder.notice(
                "as in fio, writes reuse their buffers; add `refill_buffers` for data that never repeats",
            );
            Data::Reused
        }
    }
}

/// fio flushes before a write, and so not after its last. Only if the size is not whole blocks does it try one more.
fn loops(job: &Settings, block: Bytes, writes: bool) -> u32 {
    let flushes = writes && (job.fsync > 0 || job.fdatasync > 0 || job.end_fsync || job.fsync_on_close);
    let tries_one_more = job.ios == 0
        && matches!(job.io_size.or(job.size), Some(Extent::Exactly(size)) if size.0 % block.0 > 0);
    if flushes && !job.time_based && !(tries_one_more && job.loops <= 1) { loops_in_limit(job) } else { 0 }
}

fn asks_for_huge_pages(job: &Settings) -> bool {
    ["mem", "iomem"].iter().any(|name| job.text(name).is_some_and(|kind| kind.contains("huge")))
}

fn manner(job: &Settings, writes: bool, builder: &mut Builder) -> Manner {
    // A level alone is one of the usual class.
    let class = job.priority_class.or((job.priority_level > 0).then_some(PriorityClass::BestEffort));
    if class.is_some() && !cfg!(target_os = "linux") {
        builder.notice("I/O priorities are set only on Linux");
    }
    let flushes_all = job.fsync > 0 || (job.fdatasync == 0 && (job.end_fsync || job.fsync_on_close));
    Manner {
        durable: writes && job.synchronous_writes.is_some(),
        sync_metadata: writes && job.synchronous_writes.unwrap_or(flushes_all),
        priority: class.map(|class| Priority { class, level: job.priority_level }),
        ..Manner::default()
    }
}

fn offset(job: &Settings, clone: u32) -> Result<Extent> {
    let refusal =
        |cause: &str, fix: &str| job.blame(&["offset_increment", "offset"], Error::input(cause).fix(fix));
    let step = job.offset_increment.filter(|_| clone > 0).map(|step| times(step, clone.into()));
    let offset = match (job.offset, step) {
        (None, None) => Extent::NOTHING,
        (Some(only), None) | (None, Some(only)) => only,
        (Some(Extent::Percent(start)), Some(Extent::Percent(step))) => Extent::Percent(start + step),
        (Some(Extent::Exactly(start)), Some(Extent::Exactly(step))) => {
            Extent::Exactly(Bytes(start.0.saturating_add(step.0)))
        }
        _ => {
            return Err(refusal(
                "ssdlab cannot add a percentage to a size",
                "write both offsets in the same way",
            ));
        }
    };
    match offset {
        Extent::Percent(_) if job.offset_align > 0 => {
            let error = Error::input("ssdlab cannot align an offset that is a percentage");
            Err(job.blame(&["offset_align"], error.fix("give `offset` in bytes")))
        }
        Extent::Percent(percent) if percent >= 100.0 => {
            Err(refusal("a job would start past the end of the target", "use a smaller offset or fewer jobs"))
        }
        _ => Ok(offset),
    }
}

fn span(job: &Settings, offset: Extent, block: Bytes) -> Result<Extent> {
    let bytes = match (job.file_length(), job.size) {
        (Some(file), _) => {
            Bytes(file.0.saturating_sub(offset.of(file).0).saturating_mul(job.file_count().into()))
        }
        (None, Some(Extent::Exactly(size))) => size,
        (None, share) => return Ok(share.unwrap_or(Extent::WHOLE)),
    };
    if bytes < block {
        let error = Error::input(format!("this leaves less than one block of {block}")).fix("make it larger");
        return Err(job.blame(&["filesize", "size"], error));
    }
    Ok(Extent::UpTo(bytes.round_down(block)))
}

fn limit(job: &Settings, span: Extent, block: Bytes, threads: u32) -> Limit {
    let time = Some(job.runtime).filter(|time| *time > Nanos::ZERO);
    if job.time_based && time.is_some() {
        return Limit { time, ..Limit::default() };
    }
    // `size` is the region, which a smaller target cuts short. Beside `filesize`, it is only an amount, and
    // one pass over the file is the most that it can ask for.
    let size = match (job.size.filter(|_| job.file_size.is_some()), span) {
        (Some(Extent::Exactly(size)), Extent::UpTo(file)) if job.io_size.is_none() && size >= file => {
            Extent::WHOLE
        }
        (Some(Extent::Exactly(size)), _) => Extent::Exactly(size.round_down(block).max(block)),
        (share, _) => share.unwrap_or(Extent::WHOLE),
    };
    let pass = match (job.io_size, size) {
        (None, _) => size,
        (Some(Extent::Percent(percent)), Extent::Percent(size)) => Extent::Percent(percent * size / 100.0),
        (Some(amount), _) => Extent::Exactly(amount.of(size.of(Bytes(0))).max(block)),
    };
    // After its first pass, fio counts the trims towards `io_size` too, and only between passes.
    let pass = match (pass, span) {
        (Extent::Exactly(asked), Extent::UpTo(region)) if job.trim_first && asked > region => {
            Extent::Exactly(Bytes(asked.0.div_ceil(2 * region.0) * region.0))
        }
        _ => pass,
    };
    let passes = u64::from(loops_in_limit(job)) * u64::from(threads);
    Limit {
        time,
        ios: (job.ios > 0).then(|| job.ios.saturating_mul(passes)),
        bytes: Some(times(pass, passes)),
    }
}

fn times(extent: Extent, count: u64) -> Extent {
    match extent {
        Extent::Percent(percent) => Extent::Percent(percent * count as f64),
        Extent::Exactly(bytes) | Extent::UpTo(bytes) => Extent::Exactly(Bytes(bytes.0.saturating_mul(count))),
    }
}
