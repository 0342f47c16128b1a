//! Checks a measurement against the kernel's counters and our own CPU use.

use ssdlab_model::hardware::{KernelCounters, Layer, Traffic};
use ssdlab_model::plan::Timing;
use ssdlab_model::request::Op;
use ssdlab_model::result::{Activity, Evidence, Measurement};
use ssdlab_model::units::{Bytes, Nanos, mb_per_s};

use super::{Cache, Concern, Note, Reached, Unchecked, Warning};

/// Less of our bytes than this reaching the drive means that something else served the rest.
pub(crate) const LEAST_REACHING_DRIVE: f64 = 0.9;
const MOST_UNWRITTEN_PERCENT: f64 = 1.0;

/// A thread that is this busy has no time left to wait for the drive.
const SATURATED: f64 = 0.9;

const LEAST_BUSY: f64 = 0.8;

/// Of the depth asked. The drive's side is allowed less, as completions wait there for us to collect them.
const LEAST_DEPTH: f64 = 0.5;
const LEAST_DEPTH_AT_DRIVE: f64 = 0.125;

/// Others' traffic below either of these is a filesystem's housekeeping.
const FOREIGN_SHARE: f64 = 0.05;
const FOREIGN_FLOOR: Bytes = Bytes::mib(2);

/// CPU and queue times are too coarse to judge anything shorter.
const SHORTEST_JUDGED: Nanos = Nanos::millis(100);

#[derive(Debug, Default)]
pub struct Audit {
    pub warnings: Vec<Warning>,
    pub not_checked: Vec<Unchecked>,
    /// What bounds the figures without being a reason to doubt them.
    pub facts: Vec<Note>,
}

pub fn audit(measurement: &Measurement) -> Audit {
    let evidence = &measurement.evidence;
    let unwritten = unwritten(evidence);
    // Holes explain why reads did not reach the drive; blaming a cache too would be wrong.
    let cached = cached(measurement)
        .filter(|_| unwritten.is_none() || evidence.in_memory || evidence.through_page_cache);
    let is_all_at_drive = cached.is_none() && unwritten.is_none();
    // Shares of a time that holds a pause mean nothing.
    let ran_throughout = evidence.paused.is_none();
    let host_limited = host_limited(measurement).filter(|_| ran_throughout);
    // A processor that cannot fill the queue explains a shallow one, unless the page cache does.
    let is_explained = !ran_throughout || (host_limited.is_some() && !evidence.through_page_cache);
    let is_judged_at_drive = is_all_at_drive && ran_throughout && host_limited.is_none();
    let at_drive = low_depth_at_drive(measurement).filter(|_| is_judged_at_drive);
    // These work on each request before they pass it on, so it is no fault that requests wait in them.
    let is_slow = |layer: &&Layer| !matches!(layer, Layer::Volume | Layer::Overlay | Layer::DataJournal);
    let slow_layer = evidence.layers.iter().find(is_slow);
    let held_by_layer = at_drive.and(slow_layer).copied().map(Note::HeldByLayer);
    let shallow = shallow(measurement, at_drive.filter(|_| slow_layer.is_none())).filter(|_| !is_explained);
    let concerns = [
        cached,
        unwritten,
        evidence.filesystem_compresses.then_some(Concern::FilesystemCompression),
        evidence.paused.map(Concern::HostPaused),
        shallow,
        host_limited.or_else(|| link_shared(evidence)),
        evidence.kernel.and_then(|kernel| foreign(measurement, &kernel)),
        thermal(measurement),
        evidence.fallback.clone().map(Concern::EngineFallback),
    ];
    Audit {
        warnings: concerns.into_iter().flatten().map(Warning::from).collect(),
        not_checked: not_checked(measurement),
        facts: [interface_limit(evidence), held_by_layer, evidence.placement.clone().map(Note::Placed)]
            .into_iter()
            .flatten()
            .collect(),
    }
}

fn interface_limit(evidence: &Evidence) -> Option<Note> {
    evidence.interface_depth.filter(|depth| Some(*depth) < evidence.depth_asked).map(Note::InterfaceDepth)
}

fn not_checked(measurement: &Measurement) -> Vec<Unchecked> {
    let evidence = &measurement.evidence;
    let did_io = evidence.sent_read.ios + evidence.sent_write.ios + evidence.sent_trim.ios > 0;
    if evidence.has_no_drive || evidence.in_memory || !did_io {
        return Vec::new();
    }
    let is_cpu_too_coarse = evidence.process_cpu.is_none()
        && !evidence.thread_cpu.is_empty()
        && evidence.elapsed >= SHORTEST_JUDGED;
    let checks = [
        (Unchecked::KernelCounters, evidence.kernel.is_none()),
        (
            Unchecked::Throttling,
            measurement.readings.iter().all(|reading| reading.sensors.throttled.is_none()),
        ),
        (Unchecked::Cpu, is_cpu_too_coarse),
        (Unchecked::UnwrittenBlocks, evidence.sent_read.ios > 0 && evidence.unwritten_percent.is_none()),
    ];
    checks.into_iter().filter_map(|(check, is_missing)| is_missing.then_some(check)).collect()
}

/// It only writes, and flushes each write, so the page cache can keep nothing from the drive.
fn is_all_flushed(measurement: &Measurement) -> bool {
    let stats = &measurement.stats;
    stats.read.ios == 0 && stats.flush.ios >= stats.write.ios.max(1)
}

fn cached(measurement: &Measurement) -> Option<Concern> {
    let evidence = &measurement.evidence;
    if evidence.has_no_drive {
        return None;
    }
    if evidence.in_memory {
        return Some(Concern::InMemory);
    }
    // A request that fails may never reach the drive, and a file that the cache had served would not have failed.
    if let Activity::Scan(facts) = &measurement.activity
        && facts.has_damage()
    {
        return None;
    }
    let by = match evidence.through_page_cache {
        _ if evidence.layers.contains(&Layer::DataJournal) => Cache::DataJournal,
        true => Cache::PageCache,
        false => Cache::BelowDirectIo,
    };
    let short = |is_of_reads, sent: Traffic, seen: u64| {
        let percent = 100.0 * seen as f64 / sent.bytes as f64;
        let concern = Concern::Cached { reached: Some(Reached { percent, is_of_reads }), by };
        ((seen as f64) < LEAST_REACHING_DRIVE * sent.bytes as f64).then_some(concern)
    };
    if let Some(kernel) = evidence.kernel {
        return short(true, evidence.sent_read, kernel.read.bytes)
            .or_else(|| short(false, evidence.sent_write, kernel.write.bytes));
    }
    // A workload of such writes is skipped, but a trace has them among its others.
    let replays_writes = matches!(measurement.activity, Activity::Replay(_)) && evidence.sent_write.ios > 0;
    let small_writes = evidence.caches_writes_under.filter(|_| replays_writes).map(Cache::SmallWrites);
    let may_be_held = (evidence.through_page_cache && !is_all_flushed(measurement)).then_some(by);
    (evidence.fetched.and_then(|fetched| short(true, evidence.sent_read, fetched.0)))
        .or(may_be_held.or(small_writes).map(|by| Concern::Cached { reached: None, by }))
}

fn unwritten(evidence: &Evidence) -> Option<Concern> {
    let percent = evidence.unwritten_percent.filter(|percent| *percent > MOST_UNWRITTEN_PERCENT)?;
    Some(Concern::Unwritten { percent })
}

/// How many threads to try, if the processor held this measurement back and has cores to spare.
pub fn more_threads(measurement: &Measurement) -> Option<u32> {
    match host_limited(measurement).filter(|_| measurement.evidence.paused.is_none())? {
        Concern::CpuBusy { more_threads, .. } => more_threads,
        _ => None,
    }
}

fn host_limited(measurement: &Measurement) -> Option<Concern> {
    let evidence = &measurement.evidence;
    // A thread with a timetable polls while it waits, and its lateness tells whether it kept up.
    let keeps_up = |late: &ssdlab_model::result::Latency| {
        late.percentile(50.0).is_some_and(|median| median < Nanos::millis(1))
    };
    let has_timetable =
        !matches!(&measurement.activity, Activity::Replay(facts) if facts.timing != Some(Timing::Original));
    let is_on_time = has_timetable && measurement.stats.lateness.as_ref().is_some_and(keeps_up);
    if evidence.elapsed < SHORTEST_JUDGED || is_on_time {
        return None;
    }
    let elapsed = evidence.elapsed.as_secs();
    let (threads, cores) = (evidence.thread_cpu.len() as u32, evidence.cpu_threads.max(1));
    // A polling thread never sleeps, so its waiting is told by the time for which it found nothing.
    let spin = || evidence.thread_spin.iter().copied().chain(std::iter::repeat(Nanos::ZERO));
    let working = evidence.thread_cpu.iter().zip(spin()).map(|(cpu, spin)| *cpu - spin);
    let awake = least_awake(measurement).filter(|_| evidence.thread_spin.is_empty());
    let busiest = (working.max()?.as_secs() / elapsed).max(awake.unwrap_or(0.0));
    let of_process = evidence.process_cpu? - spin().take(threads as usize).sum();
    let of_machine = of_process.as_secs() / elapsed / f64::from(cores);
    if busiest < SATURATED && of_machine < SATURATED {
        return starved(measurement);
    }
    if of_machine >= SATURATED && evidence.drives_at_once > 1 {
        return Some(Concern::CpuShared {
            percent: (100.0 * of_machine).min(100.0),
            drives: evidence.drives_at_once,
        });
    }
    let more_threads =
        Some((threads * 2).min(cores)).filter(|more| *more > threads && of_machine < SATURATED);
    Some(Concern::CpuBusy { percent: (100.0 * busiest.max(of_machine)).min(100.0), more_threads, cores })
}

/// A link that the drives of a batch filled together, and that this one would not have filled alone.
fn link_shared(evidence: &Evidence) -> Option<Concern> {
    let seconds = Some(evidence.elapsed).filter(|elapsed| *elapsed >= SHORTEST_JUDGED)?.as_secs();
    evidence.shared_links.iter().find_map(|link| {
        let ways =
            [(evidence.sent_read.bytes, link.others_read), (evidence.sent_write.bytes, link.others_written)];
        ways.into_iter().find_map(|(ours, theirs)| {
            let [ours, all] = [ours, ours.saturating_add(theirs.0)].map(|bytes| mb_per_s(bytes, seconds));
            let full = SATURATED * link.speed.mb_per_s();
            (ours > 0.0 && ours < full && all >= full)
                .then_some(Concern::LinkShared { speed: link.speed, mb_per_s: all })
        })
    })
}

/// The share of the time that the busiest thread cannot have slept. A kernel with `IRQ_TIME_ACCOUNTING` leaves
/// interrupts out of a thread's CPU time, so that alone would miss a saturated core. A thread sleeps only until
/// its next completion, so its N sleeps took no longer than the N slowest requests.
fn least_awake(measurement: &Measurement) -> Option<f64> {
    let (evidence, stats) = (&measurement.evidence, &measurement.stats);
    let mut sleeps = *evidence.thread_sleeps.iter().min().filter(|_| evidence.depth_asked.is_some())?;
    let mut latency = stats.latency();
    latency.merge(&stats.flush.latency);
    let mut asleep = (stats.elapsed - stats.busy).as_secs();
    for (time, count) in latency.buckets.iter().rev() {
        asleep += time.as_secs() * sleeps.min(*count) as f64;
        sleeps = sleeps.saturating_sub(*count);
    }
    (stats.ios() > 0).then(|| 1.0 - asleep / stats.elapsed.as_secs())
}

/// A workload that should always have a request outstanding, and often had none.
fn starved(measurement: &Measurement) -> Option<Concern> {
    let (evidence, stats) = (&measurement.evidence, &measurement.stats);
    let busy = stats.busy.as_secs() / stats.elapsed.as_secs();
    (evidence.depth_asked.is_some() && !evidence.has_no_drive && busy < LEAST_BUSY)
        .then_some(Concern::DriveStarved { idle_percent: 100.0 * (1.0 - busy) })
}

/// The depth asked, or the interface's if that is less. `None` if it is not above one.
fn depth_expected(evidence: &Evidence) -> Option<u32> {
    let asked = evidence.depth_asked?;
    Some(asked.min(evidence.interface_depth.unwrap_or(asked))).filter(|depth| *depth > 1)
}

/// The mean depth that the kernel counted at the drive, if that is far below what was expected.
fn low_depth_at_drive(measurement: &Measurement) -> Option<f64> {
    let evidence = &measurement.evidence;
    let kernel = evidence.kernel.filter(|_| evidence.elapsed >= SHORTEST_JUDGED)?;
    // Merged requests count once in the kernel's time, and only sequential ones merge.
    let is_random = matches!(&measurement.activity, Activity::Workload(workload)
        if workload.streams.iter().flat_map(|stream| &stream.mix).all(|access| access.random && access.op != Op::Trim));
    let depth = kernel.time_in_queue.as_secs() / evidence.elapsed.as_secs();
    let is_low = depth < LEAST_DEPTH_AT_DRIVE * f64::from(depth_expected(evidence)?);
    (is_random && kernel.time_in_queue > Nanos::ZERO && is_low).then_some(depth)
}

fn shallow(measurement: &Measurement, low_at_drive: Option<f64>) -> Option<Concern> {
    let expected = depth_expected(&measurement.evidence)?;
    let is_interface_limit = Some(expected) != measurement.evidence.depth_asked;
    let concern = |reached, is_at_drive| Concern::DepthNotReached {
        reached,
        expected,
        is_interface_limit,
        is_at_drive,
    };
    let reached = measurement.stats.mean_queue_depth;
    if reached < LEAST_DEPTH * f64::from(expected) && measurement.stats.ios() > 0 {
        return Some(concern(reached, false));
    }
    low_at_drive.map(|at_drive| concern(at_drive, true))
}

fn foreign(measurement: &Measurement, kernel: &KernelCounters) -> Option<Concern> {
    let evidence = &measurement.evidence;
    // Read-ahead, write-back and a filesystem's journal are our own doing, but cannot be told from others'.
    let causes_writes = measurement.stats.flush.ios > 0 || matches!(measurement.activity, Activity::Copy(_));
    let is_buffered = evidence.through_page_cache || evidence.layers.contains(&Layer::DataJournal);
    // A buffered write of part of a page reads the rest of it first.
    let hides_reads = evidence.through_page_cache || (is_buffered && evidence.sent_read.ios > 0);
    let reads = if hides_reads { Default::default() } else { kernel.read - evidence.sent_read };
    let hides_writes = (is_buffered && evidence.sent_write.ios > 0) || causes_writes;
    let writes = if hides_writes { Default::default() } else { kernel.write - evidence.sent_write };
    let bytes = reads.bytes + writes.bytes;
    let ours = evidence.sent_read.bytes + evidence.sent_write.bytes;
    (ours > 0 && bytes > FOREIGN_FLOOR.0 && bytes as f64 > FOREIGN_SHARE * ours as f64)
        .then_some(Concern::ForeignIo { theirs: Bytes(bytes), ours: Bytes(ours) })
}

fn thermal(measurement: &Measurement) -> Option<Concern> {
    let throttled = measurement.readings.iter().find(|reading| reading.sensors.throttled == Some(true))?;
    let answers = measurement.readings.iter().filter(|reading| reading.sensors.throttled.is_some());
    Some(Concern::Throttled {
        at: throttled.at,
        is_onset_known: answers.count() > 1,
        celsius: throttled.sensors.celsius,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WarningCode;

    /// How many threads would help, if the host was the limit.
    fn host_warning(thread_millis: &[u64], cpu_threads: u32) -> Option<Option<u32>> {
        let thread_cpu: Vec<Nanos> = thread_millis.iter().copied().map(Nanos::millis).collect();
        let process_cpu = Some(thread_cpu.iter().copied().sum());
        let evidence =
            Evidence { elapsed: Nanos::SECOND, thread_cpu, process_cpu, cpu_threads, ..Evidence::default() };
        let warnings = audit(&Measurement { evidence, ..Measurement::default() }).warnings;
        warnings.into_iter().find_map(|warning| match warning.concern {
            Concern::CpuBusy { more_threads, .. } => Some(more_threads),
            _ => None,
        })
    }

    #[test]
    fn what_a_system_cannot_tell_is_not_checked_rather_than_passed() {
        let sent_read = Traffic { ios: 100, bytes: 409_600 };
        let (elapsed, thread_cpu) = (Nanos::millis(200), vec![Nanos::millis(203)]);
        let evidence = Evidence { elapsed, sent_read, thread_cpu, ..Evidence::default() };
        let Audit { warnings, not_checked, .. } = audit(&Measurement { evidence, ..Measurement::default() });
        use Unchecked::*;
        assert_eq!(
            (warnings.len(), not_checked),
            (0, vec![KernelCounters, Throttling, Cpu, UnwrittenBlocks])
        );
    }

    #[test]
    fn without_counters_what_the_process_fetched_shows_a_cache() {
        let is_cached = |fetched| {
            let sent_read = Traffic { ios: 100, bytes: 409_600 };
            let evidence = Evidence { sent_read, fetched: Some(Bytes(fetched)), ..Evidence::default() };
            cached(&Measurement { evidence, ..Measurement::default() }).is_some()
        };
        assert_eq!([4096, 409_600].map(is_cached), [true, false]);
    }

    /// Interrupts took a quarter of the core, and the kernel did not count that as the thread's time.
    #[test]
    fn a_thread_that_never_slept_is_saturated_whatever_its_cpu_time() {
        let is_limited = |sleeps| {
            let mut measurement = Measurement::default();
            let (elapsed, cpu) = (Nanos::SECOND, Nanos::millis(750));
            (measurement.stats.elapsed, measurement.stats.busy, measurement.stats.read.ios) =
                (elapsed, elapsed, 400_000);
            measurement.stats.read.latency.buckets = vec![(Nanos::micros(80), 400_000)];
            measurement.evidence = Evidence {
                elapsed,
                thread_cpu: vec![cpu],
                thread_sleeps: vec![sleeps],
                process_cpu: Some(cpu),
                cpu_threads: 8,
                depth_asked: Some(32),
                ..Evidence::default()
            };
            audit(&measurement).warnings.iter().any(|warning| warning.code() == WarningCode::HostLimited)
        };
        assert_eq!([0, 500, 30_000].map(is_limited), [true, true, false]);
    }

    /// PCIe 3.0 x4 carries about 3,550 MB/s each way.
    #[test]
    fn a_link_that_a_batch_fills_is_the_limit() {
        let concern = |ours: u64, others_read: u64, others_written: u64| {
            let link = ssdlab_model::result::SharedLink {
                speed: ssdlab_model::link::LinkSpeed::Pcie { generation: 3, lanes: 4 },
                others_read: Bytes(others_read * 1_000_000),
                others_written: Bytes(others_written * 1_000_000),
            };
            let sent_read = Traffic { ios: 1, bytes: ours * 1_000_000 };
            link_shared(&Evidence {
                elapsed: Nanos::SECOND,
                sent_read,
                shared_links: vec![link],
                ..Evidence::default()
            })
        };
        assert!(matches!(concern(900, 2600, 0), Some(Concern::LinkShared { mb_per_s: 3500.0, .. })));
        assert_eq!([concern(900, 1800, 0), concern(900, 0, 3500), concern(3500, 10, 0)], [None, None, None]);
    }

    #[test]
    fn a_processor_that_a_batch_fills_is_the_limit() {
        let (elapsed, thread_cpu, process_cpu) =
            (Nanos::SECOND, vec![Nanos::millis(240)], Some(Nanos::millis(1950)));
        let evidence = Evidence {
            elapsed,
            thread_cpu,
            process_cpu,
            cpu_threads: 2,
            drives_at_once: 8,
            ..Evidence::default()
        };
        let concern = host_limited(&Measurement { evidence, ..Measurement::default() });
        assert!(matches!(concern, Some(Concern::CpuShared { drives: 8, .. })), "{concern:?}");
    }

    #[test]
    fn a_saturated_core_says_how_many_threads_would_help() {
        assert_eq!(host_warning(&[600], 8), None);
        assert_eq!(host_warning(&[980], 8), Some(Some(2)));
        assert_eq!(host_warning(&[480, 480, 480, 480], 2), Some(None));
    }
}
